//! A type constraint as the user wrote it: its grammar, what it proves, and the Rust type that tests it.

use std::fmt;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Path, Token};

use super::Constraint;
use super::constraint::{Atom, class};

const MAX_NESTING: usize = 6;
const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

/// The float types, in the order of the runtime's `FloatKind`.
const FLOATS: &str = "f16 bf16 tf32 f32 f64 f80 f128 f8E5M2 f8E4M3 f8E3M4 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ \
                      f8E4M3B11FNUZ f8E8M0FNU f6E2M3FN f6E3M2FN f4E2M1FN";

/// What a name in `drr::constraint` allows.
#[derive(Clone, Copy)]
enum Builtin {
    Any,
    Plain(usize),
    /// Takes an optional constraint on the elements.
    Container(usize),
    /// Its argument, or a vector or tensor of that.
    Like,
    /// `Like` of the scalars of these classes.
    LikeClasses(usize),
    BoolLike,
}

const BUILTINS: [(&str, Builtin); 17] = [
    ("Any", Builtin::Any),
    ("Integer", Builtin::Plain(class::SIGNLESS | class::SIGNED | class::UNSIGNED)),
    ("SignlessInteger", Builtin::Plain(class::SIGNLESS)),
    ("Float", Builtin::Plain(class::FLOAT)),
    ("Function", Builtin::Plain(class::FUNCTION)),
    ("Tuple", Builtin::Plain(class::TUPLE)),
    ("Complex", Builtin::Container(class::COMPLEX)),
    ("Vector", Builtin::Container(class::VECTOR)),
    ("MemRef", Builtin::Container(class::MEMREF)),
    ("Tensor", Builtin::Container(class::TENSOR)),
    ("RankedTensor", Builtin::Container(class::STATIC_TENSOR | class::DYNAMIC_TENSOR)),
    ("StaticTensor", Builtin::Container(class::STATIC_TENSOR)),
    ("Shaped", Builtin::Container(class::TENSOR | class::VECTOR | class::MEMREF)),
    ("Like", Builtin::Like),
    ("IntLike", Builtin::LikeClasses(class::SIGNLESS | class::INDEX)),
    ("FloatLike", Builtin::LikeClasses(class::FLOAT)),
    ("BoolLike", Builtin::BoolLike),
];

/// A union of one or more terms.
#[derive(Clone)]
pub struct ConstraintSyntax {
    terms: Vec<Term>,
}

/// A name with its arguments.
#[derive(Clone)]
struct Term {
    /// As written.
    path: Path,
    arguments: Vec<Argument>,
    /// The dialect type that the name stands for, which wins over a builtin constraint.
    declared: Option<Path>,
}

#[derive(Clone)]
enum Argument {
    Constraint(ConstraintSyntax),
    Literal(syn::Lit),
}

enum Meaning<'a> {
    /// A scalar type: its class, the Rust type that tests for it, and that type's argument.
    Scalar(usize, &'static str, Option<u32>),
    Builtin(&'a Ident, Builtin),
    Rust(&'a Path),
}

impl Parse for ConstraintSyntax {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Self::parse_union(input, 0)
    }
}

impl ConstraintSyntax {
    /// Parses a constraint that has `|` only inside brackets.
    pub fn parse_single(input: ParseStream<'_>) -> syn::Result<Self> {
        Self::parse_operand(input, 0)
    }

    fn parse_union(input: ParseStream<'_>, depth: usize) -> syn::Result<Self> {
        let mut union = Self::parse_operand(input, depth)?;
        while input.parse::<Option<Token![|]>>()?.is_some() {
            union.terms.extend(Self::parse_operand(input, depth)?.terms);
        }
        Ok(union)
    }

    fn parse_operand(input: ParseStream<'_>, depth: usize) -> syn::Result<Self> {
        if depth > MAX_NESTING {
            return Err(
                input.error(format!("a constraint can be nested at most {MAX_NESTING} deep"))
            );
        }
        if input.peek(syn::token::Paren) {
            let inner;
            syn::parenthesized!(inner in input);
            return Self::parse_union(&inner, depth + 1);
        }
        if input.fork().call(Path::parse_mod_style).is_err() {
            return Err(input.error("expected a type or a constraint, such as `i32` or `Tensor`"));
        }
        let mut term = Term {
            path: input.call(Path::parse_mod_style)?,
            arguments: Vec::new(),
            declared: None,
        };
        if input.parse::<Option<Token![<]>>()?.is_some() {
            while !input.peek(Token![>]) {
                term.arguments.push(match input.peek(syn::Lit) {
                    true => Argument::Literal(input.parse()?),
                    false => Argument::Constraint(Self::parse_union(input, depth + 1)?),
                });
                if input.parse::<Option<Token![,]>>()?.is_none() {
                    break;
                }
            }
            input.parse::<Token![>]>()?;
        }
        term.check_arguments()?;
        Ok(ConstraintSyntax { terms: vec![term] })
    }

    /// The names of the constraints that need no import.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        BUILTINS.iter().map(|(name, _)| *name).chain(["index", "none"]).chain(FLOATS.split(' '))
    }

    /// Whether this is the name of one scalar type, such as `i32` or `index`.
    pub fn is_scalar_name(name: &str) -> bool {
        scalar(name).is_some()
    }

    /// The span of the first name.
    pub fn span(&self) -> Span {
        self.terms.first().map_or_else(Span::call_site, |term| term.path.span())
    }

    /// Offers each name to `declared`, which gives the Rust path of the dialect type that it stands for, if any.
    pub fn resolve(&mut self, declared: &mut dyn FnMut(&Path) -> Option<Path>) {
        for term in &mut self.terms {
            term.declared = declared(&term.path);
            for argument in &mut term.arguments {
                if let Argument::Constraint(inner) = argument {
                    inner.resolve(declared);
                }
            }
        }
    }

    /// What a constraint written in a rule proves.
    pub fn shape(&self) -> Constraint {
        self.shape_in("")
    }

    /// What the constraint proves. Rust paths are equal only within one `scope`.
    pub fn shape_in(&self, scope: &str) -> Constraint {
        let atoms: Option<Vec<_>> = self.terms.iter().map(|term| term.atoms(scope)).collect();
        atoms.map_or(Constraint::Any, |atoms| Constraint::Union(self.to_string(), atoms.concat()))
    }

    /// An expression that coerces to `fn(Type<'_>) -> bool`.
    pub fn predicate(&self, krate: &TokenStream) -> TokenStream {
        let ty = self.rust_type(krate);
        self.with_suggestions(krate, quote!(<#ty as #krate::constraint::TypeConstraint>::accepts))
    }

    /// Puts the builtin names in scope around `expression` if it names others, so that rustc suggests them for a typo.
    pub fn with_suggestions(&self, krate: &TokenStream, expression: TokenStream) -> TokenStream {
        if !self.has_rust_path() {
            return expression;
        }
        let names = BUILTINS.iter().map(|(name, _)| Ident::new(name, Span::call_site()));
        quote!({
            #[allow(unused_imports)]
            use #krate::constraint::{#(#names),*};
            #expression
        })
    }

    fn has_rust_path(&self) -> bool {
        let in_argument = |argument: &Argument| matches!(argument, Argument::Constraint(inner) if inner.has_rust_path());
        self.terms.iter().any(|term| {
            matches!(term.meaning(), Meaning::Rust(_)) || term.arguments.iter().any(in_argument)
        })
    }

    /// The Rust type that implements `TypeConstraint`.
    pub fn rust_type(&self, krate: &TokenStream) -> TokenStream {
        union_type(&self.terms, krate)
    }
}

/// A balanced tree, so that a long union stays within rustc's recursion limit.
fn union_type(terms: &[Term], krate: &TokenStream) -> TokenStream {
    if let [term] = terms {
        return term.rust_type(krate);
    }
    let (left, right) = terms.split_at(terms.len() / 2);
    let (left, right) = (union_type(left, krate), union_type(right, krate));
    quote!(#krate::constraint::Or<#left, #right>)
}

fn scalar(name: &str) -> Option<Meaning<'static>> {
    if let Some(index) =
        FLOATS.split(' ').zip(0..).find_map(|(float, index)| (float == name).then_some(index))
    {
        return Some(Meaning::Scalar(class::FLOAT, "FloatOfKind", Some(index)));
    }
    let (prefix, digits) =
        name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let width = digits
        .parse()
        .ok()
        .filter(|width: &u32| *width <= MAX_INTEGER_WIDTH && width.to_string() == digits);
    match (prefix, digits) {
        ("index", "") => Some(Meaning::Scalar(class::INDEX, "Index", None)),
        ("none", "") => Some(Meaning::Scalar(class::NONE, "NoneType", None)),
        ("i", _) => Some(Meaning::Scalar(class::SIGNLESS, "Signless", Some(width?))),
        ("si", _) => Some(Meaning::Scalar(class::SIGNED, "Signed", Some(width?))),
        ("ui", _) => Some(Meaning::Scalar(class::UNSIGNED, "Unsigned", Some(width?))),
        _ => None,
    }
}

impl Term {
    fn meaning(&self) -> Meaning<'_> {
        let builtin = self.path.get_ident().filter(|_| self.declared.is_none()).and_then(|ident| {
            let name = ident.to_string();
            let listed = BUILTINS.iter().find(|(builtin, _)| *builtin == name);
            listed.map(|(_, builtin)| Meaning::Builtin(ident, *builtin)).or_else(|| scalar(&name))
        });
        builtin.unwrap_or(Meaning::Rust(self.declared.as_ref().unwrap_or(&self.path)))
    }

    fn check_arguments(&self) -> syn::Result<()> {
        let problem = match (self.meaning(), self.arguments.as_slice()) {
            (
                Meaning::Builtin(_, Builtin::Container(_) | Builtin::Like),
                [Argument::Constraint(_)],
            ) => return Ok(()),
            (Meaning::Builtin(_, Builtin::Like), _)
            | (Meaning::Builtin(_, Builtin::Container(_)), [_, ..]) => {
                "takes one constraint on its elements, such as `<f32>`"
            }
            (Meaning::Rust(_), _) | (_, []) => return Ok(()),
            _ => "takes no arguments here",
        };
        Err(syn::Error::new_spanned(&self.path, format!("`{}` {problem}", path_text(&self.path))))
    }

    /// `None` if any type will do.
    fn atoms(&self, scope: &str) -> Option<Vec<Atom>> {
        let element = || match self.arguments.first() {
            Some(Argument::Constraint(element)) => element.shape_in(scope),
            _ => Constraint::Any,
        };
        let like = |mut atoms: Vec<Atom>| {
            let element = Constraint::Union(String::new(), atoms.clone());
            atoms.push(Atom::Classes(class::VECTOR | class::TENSOR, element));
            atoms
        };
        Some(match self.meaning() {
            Meaning::Scalar(class, ..) => vec![Atom::Exact(self.to_string(), class)],
            Meaning::Rust(_) => vec![Atom::Opaque(format!("{scope} {self}"))],
            Meaning::Builtin(_, builtin) => match builtin {
                Builtin::Any => return None,
                Builtin::Plain(classes) | Builtin::Container(classes) => {
                    vec![Atom::Classes(classes, element())]
                }
                Builtin::LikeClasses(classes) => {
                    like(vec![Atom::Classes(classes, Constraint::Any)])
                }
                Builtin::BoolLike => like(vec![Atom::Exact("i1".to_owned(), class::SIGNLESS)]),
                Builtin::Like => match element() {
                    Constraint::Any => return None,
                    Constraint::Union(_, atoms) => like(atoms),
                },
            },
        })
    }

    fn rust_type(&self, krate: &TokenStream) -> TokenStream {
        let span = self.path.span();
        let arguments = self.arguments.iter().map(|argument| match argument {
            Argument::Constraint(inner) => inner.rust_type(krate),
            Argument::Literal(literal) => literal.to_token_stream(),
        });
        let arguments =
            (!self.arguments.is_empty()).then(|| quote_spanned!(span=> <#(#arguments),*>));
        match self.meaning() {
            Meaning::Scalar(_, name, argument) => {
                let name = Ident::new(name, Span::call_site());
                let argument = argument
                    .map(|value| TokenTree::from(proc_macro2::Literal::u32_unsuffixed(value)));
                let argument = argument.map(|value| quote!(<#value>));
                quote!(#krate::constraint::#name #argument)
            }
            Meaning::Builtin(name, _) => quote!(#krate::constraint::#name #arguments),
            Meaning::Rust(path) => quote!(#path #arguments),
        }
    }
}

fn path_text(path: &Path) -> String {
    path.to_token_stream().to_string().replace(' ', "")
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&path_text(&self.path))?;
        let arguments = self.arguments.iter().map(|argument| match argument {
            Argument::Constraint(inner) => inner.to_string(),
            Argument::Literal(literal) => literal.to_token_stream().to_string(),
        });
        match arguments.collect::<Vec<_>>().as_slice() {
            [] => Ok(()),
            arguments => write!(f, "<{}>", arguments.join(", ")),
        }
    }
}

impl fmt::Display for ConstraintSyntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.terms.iter().map(Term::to_string).collect::<Vec<_>>().join(" | "))
    }
}
