//! Rust functions that patterns call by name.

mod convert;
mod standard;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use drr::Rewriter;
use drr::rewrite::Machine;
use drr_compiler::Word;
use drr_compiler::pattern::Sort;

use convert::{Argument, Detached, Outcome};
pub(crate) use standard::Standard;

/// Reads its arguments from words, and writes its results as words. `None` if it fails.
type Erased = dyn Fn(&mut Machine<'_>, &[Word], &mut [Word]) -> Option<()> + Send + Sync;

/// A registered function.
#[derive(Clone)]
pub struct Function {
    pub(crate) arguments: Vec<Sort>,
    pub(crate) results: Vec<Sort>,
    /// Through that it may read any of the IR.
    pub(crate) takes_rewriter: bool,
    pub(crate) call: Arc<Erased>,
}

/// As in MLIR, constraints and rewrites have their names apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Constraint,
    Rewrite,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Role::Constraint { "constraint" } else { "rewrite" })
    }
}

/// The functions that loaded patterns may call. Each is a closure, whose types say what it takes and gives.
///
/// | In `pdl` | A constraint or expression takes | A rewrite takes | Either returns |
/// |---|---|---|---|
/// | `!pdl.operation` | `Op`, `OpId` | `OpId` | `OpId` |
/// | `!pdl.value` | `Value`, `ValueId` | `ValueId` | `ValueId` |
/// | `!pdl.type` | `Type`, `TypeId` | the same | `TypeId` |
/// | `!pdl.attribute` | `Attribute`, `AttrId`, `Int`, `Float`, `i64`, `&str` | the same | `AttrId` |
/// | `!pdl.range<..>` | a `Vec` of those | a `Vec` of those | a `Vec` of those |
///
/// Several results are a tuple, and none is `()`. A function declines the match by returning `false` or `None`, as it
/// does if an argument is null or an attribute is not of the kind that it takes. `Err` stops the driver with an error
/// that names the rule.
///
/// ```
/// use drr::{Int, NewOp, OpId, Rewriter, Type, ValueId};
///
/// let natives = drr_pdl::Natives::new()
///     .constraint("is_odd", |c: Int| c.to_u128() % 2 == 1)
///     .constraint("element_type", |ty: Type| ty.is_shaped().then(|| ty.element_type().id()))
///     .expression("as_attribute", |ty: Type| ty.context().type_attr(ty).id())
///     .rewrite("negate", |rw: &mut Rewriter, root: OpId, x: ValueId| {
///         let ty = rw.ty(x);
///         let negated = rw.build_value(NewOp::named("demo.neg").operands([x]).results([ty]));
///         rw.replace_op(root, [negated]);
///     });
/// ```
#[derive(Clone, Default)]
pub struct Natives {
    functions: [BTreeMap<String, Function>; 2],
}

impl Natives {
    /// No functions.
    pub fn new() -> Natives {
        Natives::default()
    }

    /// Adds or replaces a function for `pdl.apply_native_constraint`. It sees the IR, and cannot change it.
    #[must_use]
    pub fn constraint<Types>(
        mut self,
        name: impl Into<String>,
        function: impl Constraint<Types>,
    ) -> Natives {
        self.functions[Role::Constraint as usize].insert(name.into(), function.erase());
        self
    }

    /// Adds or replaces a function for `pdl.apply_native_rewrite` and `pdl.rewrite with`. It gets a [`Rewriter`]
    /// before its arguments.
    #[must_use]
    pub fn rewrite<Types>(
        mut self,
        name: impl Into<String>,
        function: impl Rewrite<Types>,
    ) -> Natives {
        self.functions[Role::Rewrite as usize].insert(name.into(), function.erase());
        self
    }

    /// Adds or replaces a function for `pdl.apply_native_rewrite` that only computes from its arguments, as a
    /// constraint does. Its patterns run faster than with [`rewrite`](Self::rewrite), since the driver knows what it
    /// can see.
    #[must_use]
    pub fn expression<Types>(
        mut self,
        name: impl Into<String>,
        function: impl Constraint<Types>,
    ) -> Natives {
        self.functions[Role::Rewrite as usize].insert(name.into(), function.erase());
        self
    }

    pub(crate) fn get(&self, role: Role, name: &str) -> Option<&Function> {
        self.functions[role as usize].get(name)
    }
}

impl fmt::Debug for Natives {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [constraints, rewrites] = self.functions.each_ref().map(BTreeMap::keys);
        f.debug_struct("Natives")
            .field("constraints", &constraints)
            .field("rewrites", &rewrites)
            .finish()
    }
}

/// A closure that can be a native constraint.
#[diagnostic::on_unimplemented(
    message = "this cannot be a native constraint",
    note = "write the type of each argument, and return `bool` or handles such as `AttrId`; `Natives` lists them"
)]
pub trait Constraint<Types> {
    fn erase(self) -> Function;
}

/// A closure that can be a native rewrite.
#[diagnostic::on_unimplemented(
    message = "this cannot be a native rewrite",
    note = "take `&mut Rewriter` first, then handles such as `OpId`, and return `()` or handles; `Natives` lists them"
)]
pub trait Rewrite<Types> {
    fn erase(self) -> Function;
}

/// The first bound on `F` lets rustc infer the argument types. The second calls it with views of any lifetime.
macro_rules! closures {
    ($($type:ident)*) => {
        #[allow(non_snake_case, unused, reason = "each argument is named after its type, and there may be none")]
        impl<F, Out: Outcome, $($type: Argument),*> Constraint<(Out, $($type,)*)> for F
        where
            F: Fn($($type),*) -> Out + for<'a> Fn($($type::View<'a>),*) -> Out + Send + Sync + 'static,
        {
            fn erase(self) -> Function {
                fn call<Out, $($type),*>(function: impl Fn($($type),*) -> Out, ($($type,)*): ($($type,)*)) -> Out {
                    function($($type),*)
                }
                let call = move |machine: &mut Machine<'_>, words: &[Word], results: &mut [Word]| {
                    let mut words = words.iter().copied();
                    let outcome = call(&self, ($($type::view(machine, words.next()?)?,)*));
                    outcome.store(machine, results)
                };
                Function { arguments: vec![$($type::SORT),*], results: Out::sorts(), takes_rewriter: false, call: Arc::new(call) }
            }
        }

        #[allow(non_snake_case, unused, reason = "each argument is named after its type, and there may be none")]
        impl<F, Out: Outcome, $($type: Detached),*> Rewrite<(Out, $($type,)*)> for F
        where
            F: Fn(&mut Rewriter<'_, '_>, $($type),*) -> Out + Send + Sync + 'static,
            F: for<'a> Fn(&mut Rewriter<'_, '_>, $($type::View<'a>),*) -> Out,
        {
            fn erase(self) -> Function {
                fn call<Out, $($type),*>(
                    function: impl Fn(&mut Rewriter<'_, '_>, $($type),*) -> Out,
                    mut rewriter: Rewriter<'_, '_>,
                    ($($type,)*): ($($type,)*),
                ) -> Out {
                    function(&mut rewriter, $($type),*)
                }
                let call = move |machine: &mut Machine<'_>, words: &[Word], results: &mut [Word]| {
                    let mut words = words.iter().copied();
                    let arguments = ($($type::detach(machine, words.next()?)?,)*);
                    call(&self, machine.rewriter(), arguments).store(machine, results)
                };
                Function { arguments: vec![$($type::SORT),*], results: Out::sorts(), takes_rewriter: true, call: Arc::new(call) }
            }
        }
    };
}

macro_rules! all_closures {
    () => { closures!(); };
    ($first:ident $($rest:ident)*) => {
        closures!($first $($rest)*);
        all_closures!($($rest)*);
    };
}

all_closures!(A B C D E G H I J K L M N O P Q);
