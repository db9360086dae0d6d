//! The constants of a set, each with the Rust that makes it.

use drr_compiler::pattern::{ConstId, Constant, Constants};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use crate::rules::scope::{Dialect, Op};
use crate::shape::ConstraintSyntax;

pub struct Pool<'s> {
    krate: &'s TokenStream,
    pub constants: Constants,
    /// For each constant that is not a plain word, a `drr::__private::Constant`.
    makers: Vec<Option<TokenStream>>,
    /// Each op's name as a rule writes it, for an editor to follow.
    pub mentions: Vec<(&'s syn::Path, Ident)>,
}

impl<'s> Pool<'s> {
    pub(super) fn new(krate: &'s TokenStream) -> Pool<'s> {
        Pool { krate, constants: Constants::default(), makers: Vec::new(), mentions: Vec::new() }
    }

    fn add(&mut self, constant: Constant, maker: impl FnOnce() -> TokenStream) -> ConstId {
        let id = self.constants.add(constant);
        self.makers.resize(self.constants.as_slice().len(), None);
        self.makers[id.0 as usize].get_or_insert_with(maker);
        id
    }

    /// An expression for each constant, by id.
    pub fn makers(&self) -> impl Iterator<Item = TokenStream> {
        let krate = self.krate;
        self.constants.as_slice().iter().enumerate().map(move |(id, constant)| match constant {
            Constant::Word(word) => quote!(#krate::__private::Constant::Word(#word)),
            _ => {
                let maker = &self.makers[id];
                quote!(#krate::__private::Constant::#maker)
            }
        })
    }

    pub(super) fn absent(&mut self) -> ConstId {
        self.constants.add(Constant::Word(drr_compiler::NONE))
    }

    pub(super) fn op(&mut self, op: Op<'s>, written: &syn::Path) -> ConstId {
        self.mentions
            .extend(written.segments.last().map(|last| (op.dialect.path, last.ident.clone())));
        self.add(Constant::Op(op.shape.name.clone()), || {
            let path = op.path();
            quote!(Op(#path::DEF))
        })
    }

    pub(super) fn undeclared(&mut self, name: &str) -> ConstId {
        self.add(Constant::Op(name.to_owned()), || quote!(Undeclared(#name)))
    }

    pub(super) fn constant_op(&mut self, dialect: Dialect<'_>) -> ConstId {
        let path = dialect.path;
        self.add(
            Constant::ConstantOp(dialect.shape.name.clone()),
            || quote!(ConstantOp(#path::Dialect::DEF)),
        )
    }

    pub(super) fn string(&mut self, text: &str) -> ConstId {
        self.add(Constant::String(text.to_owned()), || quote!(String(#text)))
    }

    /// The attribute that `write`, or else the conversion for undeclared attributes, makes of `value`.
    /// `field` says whose field it is for.
    pub(super) fn attr(
        &mut self,
        field: &str,
        write: Option<TokenStream>,
        value: &TokenStream,
    ) -> ConstId {
        let (krate, cx, text) =
            (self.krate, Ident::new("cx", Span::mixed_site()), format!("{field}: {value}"));
        self.add(Constant::Attr(text.clone()), || match write {
            Some(write) => quote!(Attr(#text, |#cx| #write(#cx, #value))),
            None => quote!(Attr(#text, |#cx| #krate::__private::AttrValue::into_attr(#value, #cx))),
        })
    }

    /// The one type that a constraint such as `i32` allows.
    pub(super) fn scalar_type(&mut self, name: &str) -> ConstId {
        let krate = self.krate;
        self.add(Constant::Type(name.to_owned()), || {
            let ty = syn::parse_str::<ConstraintSyntax>(name).map(|it| it.rust_type(krate)).unwrap_or_default();
            quote!(Type(|_| <#ty as #krate::constraint::TypeConstraint>::EXACT.unwrap_or(#krate::TypeId::NONE)))
        })
    }

    pub(super) fn constraint(&mut self, syntax: &ConstraintSyntax) -> ConstId {
        let krate = self.krate;
        self.add(Constant::Constraint(syntax.to_string()), || {
            let predicate = syntax.predicate(krate);
            quote!(Constraint(#predicate))
        })
    }
}
