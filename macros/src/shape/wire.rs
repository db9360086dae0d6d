//! Shapes as one string literal, which passes between macros far faster than a tree of tokens.

use proc_macro2::{Literal, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};

use super::constraint::Atom;
use super::{Arity, Constraint, DialectShape, Presence, TypeExpr};

pub(super) trait Wire: Sized {
    fn write(&self, out: &mut String);
    fn read(input: &mut &str) -> Option<Self>;
}

impl ToTokens for DialectShape {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let mut text = String::new();
        self.write(&mut text);
        Literal::string(&text).to_tokens(tokens);
    }
}

impl Parse for DialectShape {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let literal: syn::LitStr = input.parse()?;
        Self::read(&mut literal.value().as_str()).ok_or_else(|| {
            syn::Error::new(literal.span(), "this dialect was built with another version of drr")
        })
    }
}

macro_rules! wire_structs {
    ($($(#[$doc:meta])* pub struct $name:ident { $($(#[$field_doc:meta])* pub $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $ty,)*
        }

        impl wire::Wire for $name {
            fn write(&self, out: &mut String) {
                $(self.$field.write(out);)*
            }

            fn read(input: &mut &str) -> Option<Self> {
                Some($name { $($field: wire::Wire::read(input)?,)* })
            }
        }
    )*};
}
pub(super) use wire_structs;

macro_rules! wire_enums {
    ($($name:ty { $($tag:literal: $case:ident $(($($part:ident),*))?),* })*) => {$(
        impl Wire for $name {
            fn write(&self, out: &mut String) {
                match self {
                    $(Self::$case $(($($part),*))? => {
                        usize::write(&$tag, out);
                        $($($part.write(out);)*)?
                    })*
                }
            }

            fn read(input: &mut &str) -> Option<Self> {
                match usize::read(input)? {
                    $($tag => {
                        $($(let $part = Wire::read(input)?;)*)?
                        Some(Self::$case $(($($part),*))?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

wire_enums! {
    Arity { 0: One, 1: Optional, 2: Variadic }
    Presence { 0: Required, 1: Optional, 2: Default }
    Option<usize> { 0: None, 1: Some(value) }
    TypeExpr { 0: Param(index), 1: ElementOf(index), 2: BoolLike(index), 3: TypeOf(index), 4: Constraint(inner) }
    Constraint { 0: Any, 1: Union(text, atoms) }
    Atom { 0: Exact(name, class), 1: Classes(classes, element), 2: Opaque(name) }
}

impl Wire for usize {
    fn write(&self, out: &mut String) {
        out.push_str(&self.to_string());
        out.push(' ');
    }

    fn read(input: &mut &str) -> Option<Self> {
        let (digits, rest) = input.split_once(' ')?;
        *input = rest;
        digits.parse().ok()
    }
}

impl Wire for bool {
    fn write(&self, out: &mut String) {
        usize::from(*self).write(out);
    }

    fn read(input: &mut &str) -> Option<Self> {
        Some(usize::read(input)? != 0)
    }
}

impl Wire for String {
    fn write(&self, out: &mut String) {
        self.len().write(out);
        out.push_str(self);
    }

    fn read(input: &mut &str) -> Option<Self> {
        let len = usize::read(input)?;
        let (text, rest) = input.split_at_checked(len)?;
        *input = rest;
        Some(text.to_owned())
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut String) {
        self.len().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &str) -> Option<Self> {
        (0..usize::read(input)?).map(|_| T::read(input)).collect()
    }
}
