//! The `use`s and structs, which are read before any dialect is known.

use proc_macro2::Span;
use syn::UseTree;
use syn::punctuated::Punctuated;

use super::{Item, is_inert};
use crate::depth::check_depth;
use crate::diagnostics::Diagnostics;
use crate::rules::ast::{Struct, Use};
use crate::tokens::is_capitalised;

fn parse_item<T: syn::parse::Parse>(item: &Item) -> syn::Result<T> {
    check_depth(&item.tokens)?;
    syn::parse2(item.tokens.clone())
}

pub fn uses(items: &[Item], errors: &mut Diagnostics) -> Vec<Use> {
    fn flatten(tree: UseTree, mut path: syn::Path, found: &mut Vec<Use>) {
        let (last, name) = match tree {
            UseTree::Path(inner) => {
                path.segments.push(inner.ident.into());
                return flatten(*inner.tree, path, found);
            }
            UseTree::Group(group) => {
                return group.items.into_iter().for_each(|it| flatten(it, path.clone(), found));
            }
            UseTree::Glob(_) if path.segments.is_empty() => return,
            UseTree::Glob(_) => return found.push(Use { path, name: None }),
            UseTree::Name(name) => (name.ident, None),
            UseTree::Rename(rename) => (rename.ident, Some(rename.rename)),
        };
        if last != "self" || path.segments.is_empty() {
            path.segments.push(last.into());
        }
        let name = name.or_else(|| path.segments.last().map(|last| last.ident.clone()));
        found.push(Use { path, name });
    }

    let mut found = Vec::new();
    for item in items.iter().filter(|item| item.is("use")) {
        if let Some(item) = errors.ok(parse_item::<syn::ItemUse>(item)) {
            if let Some(attribute) = item.attrs.iter().find(|attribute| !is_inert(attribute)) {
                errors.push(syn::Error::new_spanned(
                    attribute,
                    "a `use` in `rules!` takes only `#[cfg]`",
                ));
            }
            flatten(
                item.tree,
                syn::Path { leading_colon: item.leading_colon, segments: Punctuated::new() },
                &mut found,
            );
        }
    }
    found.retain(|it| errors.ok(check_is_module(&it.path)).is_some());
    found
}

pub fn structs(items: &[Item], errors: &mut Diagnostics) -> Vec<Struct> {
    let mut found: Vec<Struct> = Vec::new();
    for item in items.iter().filter(|item| item.is("struct") && !item.is_off) {
        let Some(mut item) = errors.ok(parse_item::<syn::ItemStruct>(item)) else { continue };
        let mut take = |name: &str| item.attrs.extract_if(.., |it| it.path().is_ident(name)).last();
        let is_bytecode = take("bytecode").is_some();
        let constants = take("constants").and_then(|attribute| errors.ok(attribute.parse_args()));
        if found.iter().any(|other| other.is_bytecode == is_bytecode) {
            errors.error(
                item.ident.span(),
                "one `rules!` can declare one static struct and one `#[bytecode]` struct",
            );
        }
        found.push(Struct { item, is_bytecode, constants });
    }
    if !items.iter().any(|item| item.is("struct")) {
        errors.error(
            Span::call_site(),
            "`rules!` needs a struct to hold the rules, such as `pub struct Simplify;`",
        );
    }
    found
}

/// Refuses what is plainly no dialect's module. For anything else, rustc can only say that it lacks the hidden macro.
fn check_is_module(path: &syn::Path) -> syn::Result<()> {
    let mut names = path.segments.iter().map(|segment| &segment.ident);
    let is_standard = |name: &&syn::Ident| ["std", "core", "alloc"].iter().any(|it| name == it);
    let Some(name) =
        names.clone().next().filter(is_standard).or_else(|| names.find(|it| is_capitalised(it)))
    else {
        return Ok(());
    };
    let message = "a `use` in `rules!` names a whole dialect, as in `use path::toy::*;`; import other Rust names outside the macro";
    Err(syn::Error::new(name.span(), message))
}
