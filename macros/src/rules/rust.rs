//! The Rust code in a rule, as tokens: which names it mentions and binds, and how it joins the rule's steps.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use super::ast::{Condition, ConstantKind};

pub fn is_punct(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == wanted)
}

pub fn is_group(token: Option<&TokenTree>, wanted: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == wanted)
}

/// A `:` that is not half of a `::`.
pub fn is_lone_colon(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == ':' && punct.spacing() == Spacing::Alone)
}

/// Whether the token at `at` follows the `.` of a field or method, or a `::`.
pub fn is_member(tokens: &[TokenTree], at: usize) -> bool {
    let before = |distance: usize| at.checked_sub(distance).and_then(|at| tokens.get(at));
    (is_punct(before(1), '.') && !is_punct(before(2), '.'))
        || (is_punct(before(1), ':') && is_punct(before(2), ':'))
}

pub fn plain_name(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

/// As in Rust, a name that starts with a capital is not one to bind.
pub fn is_capitalised(ident: &Ident) -> bool {
    plain_name(ident).starts_with(char::is_uppercase)
}

pub fn with_stream(group: &Group, stream: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), stream);
    new.set_span(group.span());
    new.into()
}

/// A path, with each token's span changed.
pub fn placed(path: TokenStream, span: impl Fn(Span) -> Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        token.set_span(span(token.span()));
        token
    };
    path.into_iter().map(place).collect()
}

fn each_token(tokens: TokenStream, visit: &mut impl FnMut(&[TokenTree], usize)) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => each_token(group.stream(), visit),
            _ => visit(&tokens, at),
        }
    }
}

/// Every name that the code may read, those in format strings included.
pub fn mentioned(code: TokenStream) -> Vec<String> {
    let mut names = Vec::new();
    each_token(code, &mut |tokens, at| match &tokens[at] {
        TokenTree::Ident(ident) if !is_member(tokens, at) => names.push(plain_name(ident)),
        TokenTree::Literal(literal) => {
            let name = |after_brace: &str| after_brace.split(['}', ':']).next().map(str::to_owned);
            names.extend(literal.to_string().split('{').skip(1).filter_map(name));
        }
        _ => {}
    });
    names.sort_unstable();
    names.dedup();
    names
}

/// The names that a Rust pattern binds.
pub fn bound_by(pattern: TokenStream) -> Vec<Ident> {
    let mut names = Vec::new();
    each_token(pattern, &mut |tokens, at| {
        let next = tokens.get(at + 1);
        if let TokenTree::Ident(ident) = &tokens[at]
            && !is_capitalised(ident)
            && !["_", "ref", "mut", "true", "false"].iter().any(|word| ident == word)
            && !is_member(tokens, at)
            && !(is_punct(next, ':')
                || is_punct(next, '!')
                || matches!(next, Some(TokenTree::Group(_))))
            && !names.contains(ident)
        {
            names.push(ident.clone());
        }
    });
    names
}

/// The first use of `word`. A binding that the macro makes must have its span to be seen from it.
pub fn span_of(word: &str, code: TokenStream) -> Option<Span> {
    let mut found = None;
    each_token(code, &mut |tokens, at| match &tokens[at] {
        TokenTree::Ident(ident) if found.is_none() && ident == word => found = Some(ident.span()),
        _ => {}
    });
    found
}

/// Whether the code can leave early, and so decline the match.
pub fn can_decline(code: TokenStream) -> bool {
    let mut found = false;
    each_token(code, &mut |tokens, at| {
        found |= is_punct(tokens.get(at), '?')
            || matches!(&tokens[at], TokenTree::Ident(it) if it == "return");
    });
    found
}

/// Whether the code ends in a call whose type comes from where its value goes.
pub fn is_open_ended(code: &TokenStream) -> bool {
    let tokens: Vec<TokenTree> = code.clone().into_iter().collect();
    matches!(tokens.as_slice(), [.., TokenTree::Ident(method), TokenTree::Group(_)]
        if ["into", "collect", "sum", "product"].iter().any(|it| method == it))
}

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
