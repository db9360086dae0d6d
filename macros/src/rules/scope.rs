//! The names that all rules of one `rules!` share: dialects, ops and named patterns.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Path;

use super::ast::{ConstantKind, Head, NamedPattern, Struct, Use};
use crate::diagnostics::{Diagnostics, did_you_mean};
use crate::shape::{Constraint, ConstraintSyntax, DialectShape, Field, OpShape};
use crate::tokens::{is_capitalised, placed, plain_name};

#[derive(Clone, Copy)]
pub struct Dialect<'s> {
    pub shape: &'s DialectShape,
    pub path: &'s Path,
    name: Option<&'s Ident>,
}

#[derive(Clone, Copy)]
pub struct Op<'s> {
    pub dialect: Dialect<'s>,
    pub shape: &'s OpShape,
}

/// An identifier with that name, which may be a keyword.
pub fn ident(name: &str, span: Span) -> Ident {
    let mut ident = syn::parse_str::<Ident>(name).unwrap_or_else(|_| format_ident!("r#{name}"));
    ident.set_span(span);
    ident
}

impl Op<'_> {
    /// The path of its typed view.
    pub fn path(self) -> TokenStream {
        let (dialect, name) = (self.dialect.path, ident(&self.shape.ident, Span::call_site()));
        quote!(#dialect::#name)
    }

    /// The function that reads or writes a field.
    pub fn accessor(self, verb: &str, field: &Field, span: Span) -> TokenStream {
        let (op, name) = (self.path(), format_ident!("__{verb}_{}", field.name, span = span));
        // `$crate` means something only with its own span.
        if op.to_string().starts_with('$') {
            return quote!(#op::#name);
        }
        placed(quote!(#op::#name), |_| span)
    }

    pub fn is(self, other: Op<'_>) -> bool {
        self.shape.name == other.shape.name
    }
}

pub struct Scope<'s> {
    pub krate: &'s TokenStream,
    pub dialects: Vec<Dialect<'s>>,
    /// By the name that a rule writes. More than one makes it ambiguous.
    ops: HashMap<String, Vec<Op<'s>>>,
    pub patterns: HashMap<String, &'s NamedPattern>,
    /// The dialect that builds all constants, if the struct names one.
    pub constants: Option<Dialect<'s>>,
    pub float_like: Constraint,
}

impl<'s> Scope<'s> {
    pub fn new(
        krate: &'s TokenStream,
        uses: &'s [Use],
        shapes: &'s [DialectShape],
        structs: &[Struct],
        patterns: &'s [NamedPattern],
        errors: &mut Diagnostics,
    ) -> Scope<'s> {
        let dialects = uses.iter().zip(shapes).map(|(it, shape)| Dialect {
            shape,
            path: &it.path,
            name: it.name.as_ref(),
        });
        let float_like = syn::parse_str::<ConstraintSyntax>("FloatLike")
            .map_or(Constraint::Any, |it| it.shape());
        let (ops, named) = (HashMap::new(), HashMap::new());
        let mut scope = Scope {
            krate,
            dialects: dialects.collect(),
            ops,
            patterns: named,
            constants: None,
            float_like,
        };
        for &dialect in &scope.dialects {
            // A dialect's own name works as a prefix after `::*` too, to tell two ops of one name apart.
            let prefix = dialect
                .name
                .or(dialect.path.segments.last().map(|last| &last.ident))
                .map(plain_name);
            for shape in &dialect.shape.ops {
                let op = Op { dialect, shape };
                let prefixed = prefix.iter().map(|prefix| format!("{prefix}::{}", shape.ident));
                for name in prefixed.chain(dialect.name.is_none().then(|| shape.ident.clone())) {
                    let known = scope.ops.entry(name).or_default();
                    if !known.iter().any(|other| other.is(op)) {
                        known.push(op);
                    }
                }
            }
        }
        for pattern in patterns {
            scope.add_pattern(pattern, errors);
        }
        for path in structs.iter().filter_map(|it| it.constants.as_ref()) {
            let dialect = errors.ok(scope.constants_dialect(path));
            if scope
                .constants
                .zip(dialect)
                .is_some_and(|(first, second)| first.shape.name != second.shape.name)
            {
                errors.push(syn::Error::new_spanned(
                    path,
                    "both structs must build constants with the same dialect",
                ));
            }
            scope.constants = scope.constants.or(dialect);
        }
        scope
    }

    fn add_pattern(&mut self, pattern: &'s NamedPattern, errors: &mut Diagnostics) {
        let (name, path) = (plain_name(&pattern.name), Path::from(pattern.name.clone()));
        let is_builtin =
            ConstantKind::named(&path).is_some() || ["Some", "None"].contains(&name.as_str());
        if is_builtin || !is_capitalised(&pattern.name) {
            let reason = if is_builtin {
                "that name is taken"
            } else {
                "its name must start with a capital"
            };
            errors.error(pattern.name.span(), format!("`{name}` cannot be a pattern: {reason}"));
        } else if self.patterns.insert(name, pattern).is_some() {
            errors.error(
                pattern.name.span(),
                format!("there is already a pattern named `{}`", pattern.name),
            );
        }
    }

    fn constants_dialect(&self, path: &Path) -> syn::Result<Dialect<'s>> {
        let last = |path: &Path| {
            path.segments.last().map(|last| plain_name(&last.ident)).unwrap_or_default()
        };
        let name_of =
            |dialect: &Dialect<'_>| dialect.name.map_or_else(|| last(dialect.path), plain_name);
        let message = match self.dialects.iter().find(|dialect| name_of(dialect) == last(path)) {
            Some(dialect) if dialect.shape.has_constants => return Ok(*dialect),
            Some(_) => format!("`{}` has no `#[constant]` op", last(path)),
            None => {
                let hint = did_you_mean(&last(path), self.dialects.iter().map(name_of));
                format!("no `use` here names a dialect `{}`{hint}", last(path))
            }
        };
        Err(syn::Error::new_spanned(path, message))
    }

    pub fn pattern(&self, head: &Head) -> Option<&'s NamedPattern> {
        match head {
            Head::Path(path) if !self.patterns.is_empty() => {
                self.patterns.get(&plain_name(path.get_ident()?)).copied()
            }
            _ => None,
        }
    }

    pub fn op(&self, path: &Path) -> syn::Result<Op<'s>> {
        let name = path
            .segments
            .iter()
            .map(|segment| plain_name(&segment.ident))
            .collect::<Vec<_>>()
            .join("::");
        let message = match self.ops.get(&name).map(Vec::as_slice) {
            Some([only]) => return Ok(*only),
            Some([first, second, ..]) => {
                format!(
                    "`{name}` could be '{}' or '{}'; write its dialect before it",
                    first.shape.name, second.shape.name
                )
            }
            _ if self.dialects.is_empty() => {
                format!("unknown op `{name}`: name its dialect with `use path::dialect::*;`")
            }
            _ => {
                let mut known: Vec<&str> =
                    self.ops.keys().chain(self.patterns.keys()).map(String::as_str).collect();
                known.extend(["Int", "Float", "Const", "either"]);
                known.sort_unstable();
                let prefixed = known
                    .iter()
                    .find(|other| other.strip_suffix(&name).is_some_and(|it| it.ends_with("::")));
                let hint = prefixed.map_or_else(
                    || did_you_mean(&name, &known),
                    |it| format!("; did you mean `{it}`?"),
                );
                let last = name.rsplit("::").next().unwrap_or_default();
                if hint.is_empty() && last.len() > 1 && !last.contains(char::is_lowercase) {
                    format!(
                        "unknown op or pattern `{name}`; a Rust constant goes in `Int(..)` or `Float(..)`"
                    )
                } else {
                    format!("unknown op or pattern `{name}`{hint}")
                }
            }
        };
        Err(syn::Error::new_spanned(path, message))
    }

    /// The Rust path of the dialect's type that `path` names in a constraint.
    pub fn declared_type(&self, path: &Path) -> Option<Path> {
        let name = &path.segments.last()?.ident;
        let prefix = path.segments.iter().rev().nth(1).map(|segment| &segment.ident);
        let has_type = |dialect: &&Dialect<'_>| {
            dialect.name == prefix && dialect.shape.types.contains(&plain_name(name))
        };
        let dialect =
            self.dialects.iter().find(has_type).filter(|_| path.segments.len() <= 2)?.path;
        syn::parse2(quote!(#dialect::#name).into_token_stream()).ok()
    }
}
