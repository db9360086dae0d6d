//! Patterns for attributes, regions and successors.

use drr_compiler::pattern::{AttrKey, OpPat, Part, Pat, Sort};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::item::part_of;
use super::pattern::{AttrSubject, Subject, constant_kind, inside_some};
use super::{Env, Lowerer, Matched};
use crate::diagnostics::did_you_mean;
use crate::rules::ast::{
    self, CallPat, Condition, FieldKey, FieldPat, Head, LiteralValue, PatKind,
};
use crate::rules::native::View;
use crate::rules::rust::{bound_by, mentioned};
use crate::rules::scope::{Op, ident};
use crate::shape::{Arity, EnumShape, Field, OpShape, Presence};
use crate::tokens::{is_capitalised, plain_name};

/// What a key in an op's braces names.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Field(usize),
    Region(usize),
    Successor(usize),
    /// An attribute that no declaration lists.
    Undeclared,
}

/// The name of each field, region and successor of an op.
pub fn targets(shape: &OpShape) -> impl Iterator<Item = (&String, Target)> + Clone {
    let fields =
        shape.fields.iter().enumerate().map(|(index, it)| (&it.name, Target::Field(index)));
    let regions =
        shape.regions.iter().enumerate().map(|(index, it)| (&it.name, Target::Region(index)));
    let successors =
        shape.successors.iter().enumerate().map(|(index, it)| (&it.name, Target::Successor(index)));
    fields.chain(regions).chain(successors)
}

pub fn target(op: Option<Op<'_>>, key: &FieldKey) -> syn::Result<Target> {
    let (Some(Op { shape, .. }), text) = (op, key.text()) else { return Ok(Target::Undeclared) };
    if matches!(key, FieldKey::Quoted(_)) {
        return Ok(shape
            .fields
            .iter()
            .position(|field| field.text_name == text)
            .map_or(Target::Undeclared, Target::Field));
    }
    let all = targets(shape);
    all.clone().find(|(name, _)| **name == text).map(|(_, target)| target).ok_or_else(|| {
        let hint = match did_you_mean(&text, all.map(|(name, _)| name)) {
            _ if shape.operands.iter().any(|group| group.name == text) => {
                "; that is an operand".to_owned()
            }
            _ if let Some(field) = shape.fields.iter().find(|it| it.text_name == text) => {
                format!("; did you mean `{}`?", field.name)
            }
            hint if hint.is_empty() => format!("; for a discardable attribute, write `\"{text}\"`"),
            hint => hint,
        };
        syn::Error::new(key.span(), format!("`{}` has no field `{text}`{hint}", shape.ident))
    })
}

/// Where a region or successor of a declared op is, and its sort. A group that is not one alone reads as a list.
pub fn place(op: Op<'_>, target: Target) -> Option<(Part, Sort)> {
    let (arities, index, sorts): (Vec<Arity>, _, _) = match target {
        Target::Region(index) => (
            op.shape.regions.iter().map(|it| it.arity).collect(),
            index,
            [Sort::Region, Sort::Regions],
        ),
        Target::Successor(index) => (
            op.shape.successors.iter().map(|it| it.arity).collect(),
            index,
            [Sort::Block, Sort::Blocks],
        ),
        _ => return None,
    };
    let as_lists: Vec<Arity> =
        arities.iter().map(|it| if *it == Arity::One { *it } else { Arity::Variadic }).collect();
    let part = Some(part_of(&as_lists, index))
        .filter(|part| !matches!(part, Part::Group(_) | Part::InGroup(_)))?;
    Some((part, sorts[usize::from(part.is_list())]))
}

fn enum_of<'s>((op, field): (Op<'s>, &Field)) -> Option<&'s EnumShape> {
    op.dialect.shape.enums.get(field.enum_index?)
}

/// The Rust path of the case of a field's enum that `path` names, with or without the enum before it.
pub fn enum_case(field: (Op<'_>, &Field), path: &syn::Path) -> Option<syn::Result<TokenStream>> {
    let (shape, mut segments) =
        (enum_of(field)?, path.segments.iter().rev().map(|segment| &segment.ident));
    let case = segments.next().filter(|case| is_capitalised(case))?;
    let is_prefixed = segments.next().map(|prefix| *prefix == shape.ident);
    if is_prefixed != Some(false) && shape.cases.contains(&plain_name(case)) {
        let (dialect, name) = (field.0.dialect.path, ident(&shape.ident, case.span()));
        return Some(Ok(quote!(#dialect::#name::#case)));
    }
    // A name in capitals throughout may be the user's own constant.
    let is_meant_as_case = is_prefixed == Some(true)
        || (is_prefixed.is_none() && case.to_string().contains(char::is_lowercase));
    let hint = did_you_mean(&plain_name(case), &shape.cases);
    is_meant_as_case.then(|| {
        Err(syn::Error::new(case.span(), format!("`{}` has no case `{case}`{hint}", shape.ident)))
    })
}

/// `code` with the cases of a field's enum in scope.
pub fn with_cases(
    field: Option<(Op<'_>, &Field)>,
    mentions: TokenStream,
    code: TokenStream,
) -> TokenStream {
    let Some((dialect, shape)) =
        field.and_then(|field| Some((field.0.dialect.path, enum_of(field)?)))
    else {
        return code;
    };
    let name = ident(&shape.ident, Span::call_site());
    let cases = mentioned(mentions).into_iter().filter(|word| shape.cases.contains(word));
    let cases: Vec<Ident> = cases.map(|case| ident(&case, Span::call_site())).collect();
    if cases.is_empty() {
        return code;
    }
    quote!({ #(const #cases: #dialect::#name = #dialect::#name::#cases;)* #code })
}

impl<'s> Lowerer<'s, '_> {
    pub(super) fn fields(&mut self, pat: &mut OpPat, op: Option<Op<'s>>, call: &CallPat, env: Env) {
        let (mut mentioned, mut has_unknown_field) = (Vec::new(), false);
        for field in &call.fields {
            let (span, text, target) = (field.key.span(), field.key.text(), target(op, &field.key));
            // A field may go by its Rust name, or by its name in text.
            let name = match (&target, op) {
                (Ok(Target::Field(index)), Some(op)) => op.shape.fields[*index].name.clone(),
                _ => text.clone(),
            };
            if mentioned.contains(&name) {
                self.error(span, format!("`{text}` is given twice"));
            }
            mentioned.push(name);
            match (target, op) {
                (Ok(Target::Field(index)), Some(op)) => {
                    let declared = &op.shape.fields[index];

                    pat.attributes.push((
                        AttrKey::Field(index as u32),
                        self.declared_field(field, (op, declared), env),
                    ));
                }
                (Ok(target @ (Target::Region(_) | Target::Successor(_))), Some(op)) => {
                    let Some((part, sort)) = place(op, target) else {
                        self.error(
                            span,
                            format!(
                                "`{text}` cannot be told apart from the op's other variadic group"
                            ),
                        );
                        continue;
                    };
                    let lowered = self.field_pattern(field, env, &Subject::Other(sort));
                    let parts = if matches!(target, Target::Region(_)) {
                        &mut pat.regions
                    } else {
                        &mut pat.successors
                    };
                    parts.push((part, lowered));
                }
                (Ok(_), _) => {
                    let key = AttrKey::Named(self.pool.string(&text));
                    pat.attributes.push((key, self.undeclared_attribute(field, env)));
                }
                (Err(error), _) => {
                    self.report(error);
                    self.field_pattern(field, env, &Subject::Error);
                    has_unknown_field = true;
                }
            }
        }
        self.matched.extend(op.map(|op| Matched { op, mentioned, has_unknown_field }));
    }

    fn field_pattern(&mut self, field: &FieldPat, env: Env, subject: &Subject<'s>) -> Pat {
        match &field.ours {
            Ok(pat) => self.pattern(pat, env, subject),
            Err(error) => {
                self.report(error.clone());
                Pat::Any
            }
        }
    }

    /// It must be there, unless the pattern says `Some` or `None`.
    fn undeclared_attribute(&mut self, field: &FieldPat, env: Env) -> Pat {
        fn is_option(pat: &ast::Pat) -> bool {
            match &pat.kind {
                PatKind::Call(call) => call.head.is("Some") || call.head.is("None"),
                PatKind::Or(options) => options.iter().any(is_option),
                PatKind::Bind(_, inner) => is_option(inner),
                _ => false,
            }
        }
        if field.ours.as_ref().is_ok_and(is_option) {
            let optional =
                AttrSubject { field: None, view: View::Plain("attr"), is_optional: true };
            return self.field_pattern(field, env, &Subject::Attr(optional));
        }
        Pat::Present(Box::new(self.field_pattern(
            field,
            env,
            &Subject::plain_attr(View::Checked("attr")),
        )))
    }

    fn declared_field(&mut self, pat: &FieldPat, field: (Op<'s>, &'s Field), env: Env) -> Pat {
        let is_optional = field.1.presence == Presence::Optional;
        let view = View::Field(field.0.accessor("read", field.1, pat.key.span()), is_optional);
        let is_ours = pat.ours.as_ref().is_ok_and(|pat| self.is_attr_pattern(pat, field));
        let Some(rust) = pat.rust.clone().filter(|_| !is_ours) else {
            return self.field_pattern(
                pat,
                env,
                &Subject::Attr(AttrSubject { field: Some(field), view, is_optional }),
            );
        };

        // Any other pattern is Rust's, on the field's value.
        let (var, value) = (self.rule.var(Sort::Attr), Ident::new("field", Span::mixed_site()));
        let names = bound_by(rust.clone());
        let scrutinee = quote_spanned!(pat.key.span()=> #value);
        let test = quote!(match #scrutinee { #rust => ::core::option::Option::Some((#(#names,)*)), _ => ::core::option::Option::None });
        let condition = Condition {
            pattern: Some(quote!(::core::option::Option::Some((#(#names,)*)))),
            expr: with_cases(Some(field), rust, test),
        };
        let outputs =
            names.iter().map(|name| self.output(env, name, name.to_token_stream(), None)).collect();
        Pat::all([Pat::Var(var), self.check_on(var, value, view, condition, outputs)])
    }

    /// Whether a pattern has only the forms that need no Rust.
    fn is_attr_pattern(&self, pat: &ast::Pat, field: (Op<'s>, &Field)) -> bool {
        match &pat.kind {
            PatKind::Wild | PatKind::Name(_) | PatKind::Literal(_) | PatKind::Typed(..) => true,
            PatKind::Bind(_, inner) => self.is_attr_pattern(inner, field),
            PatKind::Or(options) => {
                options.iter().all(|option| self.is_attr_pattern(option, field))
            }
            PatKind::Call(_) if let Some(inner) = inside_some(pat) => {
                self.is_attr_pattern(inner, field)
            }
            PatKind::Call(call) => {
                call.head.is("None")
                    || constant_kind(call).is_some()
                    || self.scope.pattern(&call.head).is_some()
                    || matches!(&call.head, Head::Path(path) if enum_case(field, path).is_some() || self.scope.op(path).is_ok())
            }
            _ => false,
        }
    }

    pub(super) fn attr_pattern(
        &mut self,
        pat: &ast::Pat,
        env: Env,
        subject: &AttrSubject<'s>,
    ) -> Pat {
        if subject.is_optional {
            if matches!(&pat.kind, PatKind::Call(call) if call.head.is("None")) {
                return Pat::Absent;
            }
            let view = match &subject.view {
                View::Field(read, _) => View::Field(read.clone(), false),
                _ => View::Checked("attr"),
            };
            let present =
                Subject::Attr(AttrSubject { field: subject.field, view, is_optional: false });
            return Pat::Present(Box::new(self.pattern(
                inside_some(pat).unwrap_or(pat),
                env,
                &present,
            )));
        }
        // A field that takes any attribute is matched by value, whatever the type.
        let typed = subject.field.filter(|(_, field)| {
            !["Attribute", "Typed", "DenseElements", "Int", "Float"].contains(&field.ty.as_str())
        });
        match &pat.kind {
            PatKind::Literal(literal) => match literal.value {
                LiteralValue::Int(value) if typed.is_none() => Pat::Int(Some(value)),
                LiteralValue::Float(value) if typed.is_none() => Pat::Float(Some(value)),
                _ => Pat::Equals(self.attr_constant(typed, &literal.tokens, pat.span)),
            },
            PatKind::Call(call) if constant_kind(call).is_some() => self.constant_attr(call, env),
            PatKind::Call(call)
                if let (Head::Path(path), Some(field)) = (&call.head, subject.field)
                    && let Some(case) = enum_case(field, path) =>
            {
                let case = case.map_err(|error| self.report(error));
                case.map_or(Pat::Any, |case| {
                    Pat::Equals(self.attr_constant(Some(field), &case, pat.span))
                })
            }
            PatKind::Call(call)
                if let (Some(path), View::Checked(view @ ("view_int" | "view_float"))) =
                    (self.rust_constant_in(call), &subject.view) =>
            {
                let (var, value) =
                    (self.rule.var(Sort::Attr), Ident::new("constant", Span::mixed_site()));
                let expr = match *view {
                    "view_int" => quote_spanned!(pat.span=> #value == #path),
                    _ => quote_spanned!(pat.span=> #value.stands_for(#path)),
                };
                let condition = Condition { pattern: None, expr };
                Pat::all([
                    Pat::Var(var),
                    self.check_on(var, value, subject.view.clone(), condition, Vec::new()),
                ])
            }
            PatKind::Call(_) if self.is_op(pat, 0) => {
                self.error(pat.span, "expected an attribute, but this matches a value");
                self.skip(pat, env)
            }
            _ => self.wrong_pattern(pat, env, &Subject::Attr(subject.clone())),
        }
    }

    /// The path of a pattern that is nothing but a path, and names no op.
    fn rust_constant_in<'c>(&self, call: &'c CallPat) -> Option<&'c syn::Path> {
        let Head::Path(path) = &call.head else { return None };
        (call.args.is_none() && call.fields.is_empty() && self.scope.op(path).is_err())
            .then_some(path)
    }

    pub(super) fn attr_constant(
        &mut self,
        field: Option<(Op<'s>, &Field)>,
        value: &TokenStream,
        span: Span,
    ) -> drr_compiler::pattern::ConstId {
        let owner = field.map_or("attribute".to_owned(), |(op, field)| {
            format!("{}::{}", op.dialect.shape.name, field.ty)
        });
        self.pool.attr(&owner, field.map(|(op, field)| op.accessor("write", field, span)), value)
    }
}
