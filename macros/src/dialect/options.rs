//! The `#[..]` in front of anything in a dialect. The parser takes those that it knows; the rest are errors.

use proc_macro2::{Delimiter, Group, Ident, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, LitStr, Token};

use super::ast::Case;
use super::parse::parse_group;
use crate::cfg;
use crate::diagnostics::{Diagnostics, did_you_mean};
use crate::tokens::comma_separated;

enum Value {
    None,
    /// `name(tokens)`
    List(Group),
    /// `name = token`
    Assigned(TokenTree),
}

#[derive(Default)]
pub struct Options {
    /// `#[cfg]` leaves out what follows.
    pub is_off: bool,
    docs: Vec<Attribute>,
    entries: Vec<(Ident, Value)>,
    /// The names that were asked for, to suggest.
    known: Vec<&'static str>,
    errors: Vec<syn::Error>,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut options = Options::default();
        while input.peek(Token![#]) {
            let ahead = input.fork();
            let (hash, group): (TokenTree, TokenTree) = (input.parse()?, input.parse()?);
            let TokenTree::Group(brackets) = &group else {
                return Err(ahead.error("expected `[` after `#`"));
            };
            if let Some(is_on) = cfg::outcome(&group) {
                options.is_off |= !is_on;
                continue;
            }
            if matches!(brackets.stream().into_iter().next(), Some(TokenTree::Ident(first)) if first == "doc")
            {
                options
                    .docs
                    .extend(Attribute::parse_outer.parse2([hash, group].into_iter().collect())?);
                continue;
            }
            match parse_group(brackets, |input| comma_separated(input, parse_entry)) {
                Ok(entries) => options.entries.extend(entries),
                Err(error) => options.errors.push(error),
            }
        }
        Ok(options)
    }
}

fn parse_entry(input: ParseStream<'_>) -> syn::Result<(Ident, Value)> {
    let name = input.call(Ident::parse_any)?;
    if name == "cfg" || name == "cfg_attr" {
        return Err(syn::Error::new(
            name.span(),
            format!("`{name}(..)` needs a `#[..]` of its own"),
        ));
    }
    if input.parse::<Option<Token![=]>>()?.is_some() {
        return Ok((name, Value::Assigned(input.parse()?)));
    }
    Ok((
        name,
        if input.peek(syn::token::Paren) { Value::List(input.parse()?) } else { Value::None },
    ))
}

impl Options {
    pub fn docs(&mut self) -> Vec<Attribute> {
        std::mem::take(&mut self.docs)
    }

    fn take(&mut self, name: &'static str) -> Option<(Ident, Value)> {
        self.known.push(name);
        let mut found = self.entries.extract_if(.., |(ident, _)| ident == name);
        let first = found.next();
        self.errors.extend(
            found.map(|(again, _)| {
                syn::Error::new(again.span(), format!("`{name}` is given twice"))
            }),
        );
        first
    }

    fn misspelled<T>(&mut self, name: &Ident, form: &str) -> Option<T> {
        self.errors.push(syn::Error::new(name.span(), format!("write this as `#[{name}{form}]`")));
        None
    }

    /// `#[name]`
    pub fn flag(&mut self, name: &'static str) -> Option<Ident> {
        match self.take(name)? {
            (ident, Value::None) => Some(ident),
            (ident, _) => self.misspelled(&ident, ""),
        }
    }

    /// `#[name(..)]`, where `example` shows what goes inside.
    pub fn list<T>(
        &mut self,
        name: &'static str,
        example: &str,
        parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
    ) -> Option<T> {
        match self.take(name)? {
            (_, Value::List(group))
                if group.delimiter() == Delimiter::Parenthesis && !group.stream().is_empty() =>
            {
                parse_group(&group, parser).map_err(|error| self.errors.push(error)).ok()
            }
            (ident, _) => self.misspelled(&ident, &format!("({example})")),
        }
    }

    /// `#[name(function)]`
    pub fn hook(&mut self, name: &'static str) -> Option<syn::Expr> {
        self.list(name, "function", syn::Expr::parse)
    }

    /// `#[name = "text"]`
    pub fn string(&mut self, name: &'static str) -> Option<LitStr> {
        self.assigned(name)
    }

    /// `#[name = value]`, where the value is usually a string.
    pub fn assigned<T: Parse>(&mut self, name: &'static str) -> Option<T> {
        match self.take(name)? {
            (_, Value::Assigned(token)) => {
                syn::parse2(token.into_token_stream()).map_err(|e| self.errors.push(e)).ok()
            }
            (ident, _) => self.misspelled(&ident, " = \"..\""),
        }
    }

    pub fn rename_all(&mut self) -> Option<Case> {
        const CASES: [(&str, Case); 3] =
            [("snake_case", Case::Snake), ("camelCase", Case::Camel), ("PascalCase", Case::Pascal)];
        let written = self.string("rename_all")?;
        let case = CASES.iter().find(|(name, _)| *name == written.value()).map(|(_, case)| *case);
        if case.is_none() {
            self.errors.push(syn::Error::new(
                written.span(),
                r#"expected "camelCase", "PascalCase" or "snake_case""#,
            ));
        }
        case
    }

    /// Reports all that was not taken. `place` is such as "an op".
    pub fn finish(self, place: &str, errors: &mut Diagnostics) {
        self.errors.into_iter().for_each(|error| errors.push(error));
        for (name, _) in &self.entries {
            let hint = did_you_mean(&name.to_string(), &self.known);
            errors.error(name.span(), format!("`#[{name}]` means nothing on {place}{hint}"));
        }
    }
}
