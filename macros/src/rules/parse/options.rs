//! The attributes of rules and families.

use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Token, parse_quote_spanned};

use crate::diagnostics::did_you_mean;
use crate::rules::ast::Options;

const KNOWN: [&str; 9] =
    ["benefit", "retype", "keep_attrs", "cfg", "doc", "allow", "expect", "warn", "deny"];

/// `outer` with what the attributes at the start of `input` add.
pub(super) fn parse(input: ParseStream<'_>, outer: &Options) -> syn::Result<Options> {
    let mut options = outer.clone();
    for attribute in Attribute::parse_outer(input)? {
        let name = attribute.path().to_token_stream().to_string();
        match name.as_str() {
            "doc" | "cfg" => {}
            "benefit" => {
                attribute.parse_args_with(|input: ParseStream<'_>| benefit(input, &mut options))?
            }
            "retype" => options.retype = attribute.meta.require_path_only().map(|_| true)?,
            "keep_attrs" => {
                options.keep_attrs = attribute.meta.require_path_only().map(|_| true)?
            }
            "allow" => allow(&attribute, &mut options)?,
            "expect" | "warn" | "deny" => options.lints.push(attribute),
            _ => {
                let message =
                    format!("a rule takes no attribute `{name}`{}", did_you_mean(&name, KNOWN));
                return Err(syn::Error::new_spanned(attribute.path(), message));
            }
        }
    }
    Ok(options)
}

fn benefit(input: ParseStream<'_>, options: &mut Options) -> syn::Result<()> {
    let is_relative = input.parse::<Option<Token![+]>>()?.is_some() || input.peek(Token![-]);
    let amount: i32 = input.parse::<syn::LitInt>()?.base10_parse()?;
    if is_relative {
        options.extra_benefit = options.extra_benefit.saturating_add(amount);
    } else {
        options.benefit = Some(amount);
    }
    Ok(())
}

fn allow(attribute: &Attribute, options: &mut Options) -> syn::Result<()> {
    let mut others = Vec::new();
    for lint in attribute.parse_args_with(Punctuated::<syn::Meta, Token![,]>::parse_terminated)? {
        match lint.path() {
            path if path.is_ident("unreachable") => options.allow_unreachable = true,
            path if path.is_ident("endless") => options.allow_endless = true,
            _ => others.push(lint),
        }
    }
    if others.iter().any(|lint| !lint.path().is_ident("reason")) {
        options.lints.push(parse_quote_spanned!(attribute.span()=> #[allow(#(#others),*)]));
    }
    Ok(())
}
