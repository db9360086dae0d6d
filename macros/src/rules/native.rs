//! The pieces of Rust code in a rule: what each takes from the rule's steps, and what it gives back.

use proc_macro2::{Ident, TokenStream};

use super::ast::{Condition, ConstantKind};

/// How Rust code sees a word.
#[derive(Clone)]
pub enum View {
    /// By the machine's method of that name.
    Plain(&'static str),
    /// By the machine's method of that name, which cannot fail here but returns an `Option`.
    Checked(&'static str),
    /// As the typed view of the op at that path.
    Op(TokenStream),
    /// As that result of the op.
    Result(u32),
    /// Through the function at that path, and as an `Option` if it may be absent.
    Field(TokenStream, bool),
    /// As the handle of that view, which borrows nothing.
    Handle(Box<View>),
    /// As an `Option` of the handle of that view.
    OptionalHandle(Box<View>),
    /// As a `Vec` of the handles in that view.
    Handles(Box<View>),
}

/// One piece of Rust code in a rule: what a `NativeCall` of that number runs.
pub struct Native {
    /// The name and the view of each of the call's first arguments.
    pub inputs: Vec<(Ident, View)>,
    /// The Rust values that it takes from patterns, each with the slot that holds it.
    pub slots: Vec<(Ident, usize)>,
    /// It reads nothing that the rule builds. So it runs before all building, while a guard's borrows still hold.
    pub is_early: bool,
    /// The variables from early code that it reads, if it is not early itself.
    pub carried: Vec<Ident>,
    /// The names in it that the macro made up, each with what the user wrote there.
    pub aliases: Vec<(Ident, TokenStream)>,
    pub code: Code,
}

/// Where a Rust value from a pattern goes.
pub struct Output {
    pub value: TokenStream,
    pub ty: Option<TokenStream>,
    pub slot: usize,
    /// The slot is filled already, and the two must be equal.
    pub is_repeat: bool,
}

pub enum Code {
    /// Conditions from inside a pattern. What they bind is gone after them, but for the outputs.
    Check(Vec<Condition>, Vec<Output>),
    /// The rule's guard. What it binds, and its slots, stay in scope.
    Guard(Vec<Condition>),
    Let(Ident, TokenStream),
    /// Gives an attribute, for a declared field by its function, or else for any other.
    Attr {
        expr: TokenStream,
        write: Option<TokenStream>,
        is_option: bool,
    },
    /// Gives a constant's attribute. Unless it is a `Const`, the last argument is its type.
    Constant(ConstantKind, TokenStream),
    Types {
        expr: TokenStream,
        is_one: bool,
    },
    /// Gives a list of values.
    Values(TokenStream),
    /// Gives a list of values. The last argument is the location.
    Helper(TokenStream, Vec<TokenStream>),
    /// Gives that item of its argument, a list that must have that many if a number is given.
    Item(u32, Option<u32>),
    Closure(TokenStream),
}
