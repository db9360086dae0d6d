//! Checking a dialect's names, enums and parameters, and working out how each is spelled in text.

use std::collections::{HashMap, HashSet};

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};
use syn::LitStr;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::ast::{Body, Case, CaseTerm, Dialect, Enum, Field, Item, Keyword};
use super::signature;
use crate::diagnostics::{Diagnostics, did_you_mean};
use crate::shape::{ConstraintSyntax, DialectShape, EnumShape};

/// What an item may refer to.
pub struct Scope {
    pub module: Ident,
    pub name: String,
    /// The items, in order, by their Rust names.
    pub items: Vec<(String, Keyword)>,
    keywords: HashMap<String, Keyword>,
    pub enums: HashMap<String, usize>,
    /// The declared types that have no parameters.
    pub plain_types: HashSet<String>,
    pub formats: Vec<(Ident, LitStr)>,
}

impl Scope {
    pub fn keyword(&self, path: &syn::Path) -> Option<Keyword> {
        self.keywords.get(&path.get_ident()?.to_string()).copied()
    }
}

pub fn check(dialect: &mut Dialect) -> DialectShape {
    let name = text_name(dialect.name.as_ref(), &dialect.ident, None, &mut dialect.errors);
    if let Some(written) = dialect.name.as_ref().filter(|_| name.contains('.')) {
        dialect.errors.error(written.span(), "a dialect's name cannot hold `.`");
    }
    check_item_names(dialect, &name);
    let items: Vec<_> =
        dialect.items.iter().map(|item| (item.ident.to_string(), item.keyword)).collect();
    let enums = dialect.items.iter().filter(|item| matches!(item.body, Some(Body::Enum(_))));
    let enums = enums.map(|item| item.ident.to_string()).zip(0..).collect();
    check_members(dialect.formats.iter().map(|(ident, _)| ident), &[], &mut dialect.errors);
    let formats = std::mem::take(&mut dialect.formats);
    let is_plain =
        |item: &&Item| matches!(&item.body, Some(Body::Parametric(body)) if body.params.is_empty());
    let plain_types =
        dialect.items.iter().filter(is_plain).map(|item| item.ident.to_string()).collect();
    let scope = Scope {
        module: dialect.ident.clone(),
        name,
        keywords: items.iter().cloned().collect(),
        items,
        enums,
        formats,
        plain_types,
    };

    let mut shape = DialectShape {
        name: scope.name.clone(),
        has_errors: false,
        compatible: dialect.compatible.is_some(),
        has_constants: dialect.constants.is_some(),
        enums: Vec::new(),
        types: Vec::new(),
        ops: Vec::new(),
    };
    for item in &mut dialect.items {
        item.rename_all = item.rename_all.or(dialect.rename_all);
        check_item(item, &scope, &mut shape);
    }
    shape.has_constants |= shape.ops.iter().any(|op| op.constant.is_some());
    shape.has_errors =
        !dialect.errors.is_empty() || dialect.items.iter().any(|item| !item.errors.is_empty());
    shape
}

fn check_item(item: &mut Item, scope: &Scope, shape: &mut DialectShape) {
    let Item { ident, full_name, rename_all, keyword, body, errors, .. } = item;
    match body {
        Some(Body::Op(op)) => {
            for field in &mut op.fields {
                let names_symbol = field.ident == "sym_name" || field.ident == "sym_visibility";
                check_field(field, rename_all.filter(|_| !names_symbol), scope, errors);
            }
            let checked = signature::check(ident, full_name, op, scope, errors);
            op.compiled = signature::check_format(op, &checked, scope, errors);
            op.shape = Some(checked);
            shape.ops.extend(op.shape.clone());
        }
        Some(Body::Enum(body)) => {
            check_enum(ident, body, *keyword == Keyword::Flags, errors);
            let cases = body.cases.iter().map(|case| case.ident.to_string()).collect();
            shape.enums.push(EnumShape { ident: ident.to_string(), cases });
        }
        Some(Body::Parametric(body)) => {
            body.params.iter_mut().for_each(|param| check_field(param, *rename_all, scope, errors));
            check_members(body.params.iter().map(|param| &param.ident), &["new", "get"], errors);
            check_text_names(&body.params, &[], errors);
            for param in
                body.params.iter().rev().skip(1).rev().filter(|param| param.optional && !body.named)
            {
                errors.error(
                    param.ident.span(),
                    "only the last parameter can be optional, unless they are in braces",
                );
            }
            shape.types.extend((*keyword == Keyword::Type).then(|| ident.to_string()));
        }
        None => {}
    }
}

/// Gives each item its name in text, and drops those whose Rust name is taken.
fn check_item_names(dialect: &mut Dialect, prefix: &str) {
    let (mut idents, mut names) = (HashSet::from(["Dialect".to_owned()]), HashMap::new());
    dialect.items.retain_mut(|item| {
        let ident = item.ident.unraw().to_string();
        if !idents.insert(ident.clone()) {
            let problem =
                if ident == "Dialect" { "names the dialect itself" } else { "is declared twice" };
            dialect.errors.error(item.ident.span(), format!("`{ident}` {problem}"));
            dialect.errors.append(std::mem::take(&mut item.errors));
            return false;
        }
        let name = text_name(item.name.as_ref(), &item.ident, Some(Case::Snake), &mut item.errors);
        item.full_name = format!("{prefix}.{name}");
        let namespace = if matches!(item.keyword, Keyword::Enum | Keyword::Flags) {
            Keyword::Attr
        } else {
            item.keyword
        };
        if let Some(first) = names.insert((namespace, name), ident) {
            let message = format!("`{first}` is already called `{}` in text", item.full_name);
            item.errors.error(name_span(item.name.as_ref(), &item.ident), message);
        }
        true
    });
}

fn name_span(written: Option<&LitStr>, ident: &Ident) -> Span {
    written.map_or(ident.span(), LitStr::span)
}

/// The name that `#[name = ".."]` gives, or else the Rust name in some case.
fn text_name(
    written: Option<&LitStr>,
    ident: &Ident,
    case: Option<Case>,
    errors: &mut Diagnostics,
) -> String {
    let rust_name = ident.unraw().to_string();
    let name = written.map(LitStr::value).unwrap_or_else(|| match case {
        Some(Case::Snake) => rust_name.to_snake_case(),
        Some(Case::Camel) => rust_name.to_lower_camel_case(),
        Some(Case::Pascal) => rust_name.to_upper_camel_case(),
        None => rust_name,
    });
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    if !starts_well || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c)) {
        let message = "a name in text starts with an ASCII letter or `_`, and goes on with those, digits, `$` and `.`";
        errors.error(name_span(written, ident), message);
    }
    name
}

fn check_field(field: &mut Field, case: Option<Case>, scope: &Scope, errors: &mut Diagnostics) {
    field.text_name = text_name(field.name.as_ref(), &field.ident, case, errors);
    field.ty.declared = scope.keyword(&field.ty.path).filter(|keyword| *keyword != Keyword::Op);
    if let Some(default) = field.default.as_ref().filter(|_| field.optional) {
        errors.push(syn::Error::new_spanned(
            default,
            "a field is either optional or has a default, not both",
        ));
    }
    let name = field.ty.path.get_ident().map(ToString::to_string).unwrap_or_default();
    let is_constraint = ConstraintSyntax::is_scalar_name(&name)
        || ConstraintSyntax::builtin_names().any(|n| n == name);
    if field.ty.declared.is_none() && is_constraint && !field.ty.is_builtin() {
        let message = format!(
            "`{name}` is for operands, which go in parentheses; as a field try `Type`, `Int` or `DenseElements`"
        );
        errors.error(field.ty.path.span(), message);
    }
}

/// Checks that names differ from each other, and from the methods that the view gets anyway.
pub fn check_members<'a>(
    idents: impl Iterator<Item = &'a Ident>,
    reserved: &[&str],
    errors: &mut Diagnostics,
) {
    let mut seen = HashSet::new();
    for ident in idents {
        let name = ident.unraw().to_string();
        if reserved.iter().any(|reserved| reserved.eq_ignore_ascii_case(&name)) {
            errors.error(
                ident.span(),
                format!("the generated code needs the name `{name}`; choose another"),
            );
        } else if !seen.insert(name.clone()) {
            errors.error(ident.span(), format!("`{name}` is declared twice"));
        }
    }
}

/// Checks that fields with distinct Rust names have distinct names in text, and as constants.
pub fn check_text_names(fields: &[Field], reserved: &[&str], errors: &mut Diagnostics) {
    let (mut names, mut constants) = (HashMap::new(), HashMap::new());
    for field in fields {
        let span = name_span(field.name.as_ref(), &field.ident);
        let other = |first: &&Ident| **first != field.ident;
        if reserved.contains(&field.text_name.as_str()) {
            errors.error(span, format!("`{}` is kept for the sizes of groups", field.text_name));
        } else if let Some(first) = names.insert(&field.text_name, &field.ident).filter(other) {
            errors
                .error(span, format!("`{first}` is already called `{}` in text", field.text_name));
        } else if let Some(first) =
            constants.insert(constant_name(&field.ident), &field.ident).filter(other)
        {
            errors.error(field.ident.span(), format!("this name is too like `{first}`"));
        }
    }
}

/// The name of the constant that stands for a field.
pub fn constant_name(field: &Ident) -> String {
    let name = field.unraw().to_string().to_shouty_snake_case();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.is_ascii() {
        name
    } else {
        format!("FIELD_{}", field.unraw())
    }
}

fn check_enum(ident: &Ident, body: &mut Enum, flags: bool, errors: &mut Diagnostics) {
    if body.cases.is_empty() {
        errors.error(ident.span(), format!("`{ident}` needs at least one case"));
    }
    if let Some(separator) = body
        .separator
        .as_ref()
        .filter(|separator| !matches!(separator.value().trim_matches(' '), "," | "|"))
    {
        errors.error(separator.span(), "flags are separated by `,` or `|`, with any spaces");
    }
    let reserved = ["bits", "from_bits", "empty", "all", "is_empty", "contains", "intersects"];
    let clashes = |case: &&Ident| flags && reserved.iter().any(|name| case == name);
    check_members(
        body.cases.iter().map(|case| &case.ident).filter(|case| !clashes(case)),
        &[],
        errors,
    );
    check_members(body.cases.iter().map(|case| &case.ident).filter(clashes), &reserved, errors);

    let width = body.repr.unwrap_or(u64::BITS);
    let (mut values, mut owners, mut keywords) =
        (Vec::<(String, u64)>::new(), HashMap::new(), HashMap::new());
    let mut next = Some(u64::from(flags));
    for case in &mut body.cases {
        case.keyword = text_name(case.name.as_ref(), &case.ident, Some(Case::Snake), errors);
        // Collecting straight into an `Option` would stop at the first unknown case.
        let terms: Vec<Option<u64>> =
            case.terms.iter().map(|term| errors.ok(term_value(term, &values))).collect();
        let terms: Option<Vec<u64>> = terms.into_iter().collect();
        let value =
            terms.as_ref().and_then(|terms| terms.iter().copied().reduce(|a, b| a | b).or(next));
        case.value = value.unwrap_or_default();
        values.push((case.ident.to_string(), case.value));
        if terms.is_none() {
            continue;
        }
        let other = |first: &Ident| *first != case.ident;
        if value.is_none_or(|value| value.unbounded_shr(width) != 0) {
            return errors.error(
                case.ident.span(),
                format!("the value of `{}` does not fit in {width} bits", case.ident),
            );
        } else if let Some(first) = owners.insert(case.value, case.ident.clone()).filter(other) {
            errors.error(
                case.ident.span(),
                format!("`{first}` already has the value {}", case.value),
            );
        } else if let Some(first) =
            keywords.insert(case.keyword.clone(), case.ident.clone()).filter(other)
        {
            let span = name_span(case.name.as_ref(), &case.ident);
            errors.error(span, format!("`{first}` is already called `{}` in text", case.keyword));
        }
        let following = case.value.checked_add(1);
        next = if flags {
            next.zip(following.and_then(u64::checked_next_power_of_two)).map(|(a, b)| a.max(b))
        } else {
            following
        };
    }
}

fn term_value(term: &CaseTerm, earlier: &[(String, u64)]) -> syn::Result<u64> {
    match term {
        CaseTerm::Number(number) => number
            .base10_parse()
            .map_err(|_| syn::Error::new(number.span(), "the value of a case must fit a `u64`")),
        CaseTerm::Case(ident) => earlier
            .iter()
            .find(|(name, _)| ident == name)
            .map(|(_, value)| *value)
            .ok_or_else(|| {
                let hint = did_you_mean(&ident.to_string(), earlier.iter().map(|(name, _)| name));
                syn::Error::new(ident.span(), format!("no earlier case is called `{ident}`{hint}"))
            }),
    }
}
