//! Definitions of dialects, and of their types and attributes.

use std::fmt;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use super::{FieldDef, OpDef};
use crate::{AttrId, Attribute, Attributes, Context, Type, TypeId};

/// Something that names a dialect, such as the `Dialect` struct that `dialect!` emits.
pub trait Dialect {
    /// The dialect's definition.
    fn def(&self) -> &'static DialectDef;
}

impl Dialect for &'static DialectDef {
    fn def(&self) -> &'static DialectDef {
        self
    }
}

/// A dialect: a namespace of ops, types and attributes.
pub struct DialectDef {
    /// The prefix of its names in text.
    pub name: &'static str,
    /// Its ops.
    pub ops: &'static [&'static OpDef],
    /// Its types.
    pub types: &'static [&'static ParametricDef],
    /// Its attributes, enums and flags among them.
    pub attrs: &'static [&'static ParametricDef],
    /// The op that builds its constants, which may belong to another dialect.
    pub constants: Option<&'static OpDef>,
    /// Whether its ops take two types that differ as the same.
    pub compatible: Option<fn(Type<'_>, Type<'_>) -> bool>,
}

/// A type or attribute that a dialect declares. An instance holds one attribute for each parameter.
pub struct ParametricDef {
    /// The name in text, with the dialect and without the `!` or `#`.
    pub name: &'static str,
    /// The parameters. An optional one is stored as an array of none or one.
    pub params: &'static [FieldDef],
    /// Whether text spells the parameters as `name = value`, and not by position.
    pub named: bool,
}

/// Instances are made only here and by the parser, so each has the parameters that its view reads.
impl ParametricDef {
    /// The type with these parameters, or `None` if one is missing or has the wrong type.
    #[doc(hidden)]
    pub fn make_type<'c>(
        &'static self,
        cx: &'c Context,
        values: &[Option<AttrId>],
    ) -> Option<Type<'c>> {
        Some(cx.dialect_type(self, &self.store(cx, values)?))
    }

    /// The attribute with these parameters, or `None` if one is missing or has the wrong type.
    #[doc(hidden)]
    pub fn make_attr<'c>(
        &'static self,
        cx: &'c Context,
        values: &[Option<AttrId>],
    ) -> Option<Attribute<'c>> {
        Some(cx.dialect_attr(self, &self.store(cx, values)?))
    }

    /// The parameter at `index`, unless it is optional and absent.
    #[doc(hidden)]
    pub fn param<'c>(&self, params: Attributes<'c>, index: usize) -> Option<Attribute<'c>> {
        let stored = params.get(index)?;
        if self.params.get(index)?.optional { stored.as_array()?.get(0) } else { Some(stored) }
    }

    /// Parameters as they are stored, or `None` if one is missing or has the wrong type.
    pub(super) fn store(
        &self,
        cx: &Context,
        values: &[Option<AttrId>],
    ) -> Option<SmallVec<AttrId, 4>> {
        let store = |(def, value): (&FieldDef, &Option<AttrId>)| {
            let value = value.or_else(|| Some(def.default?(cx)));
            value.is_none_or(|value| (def.accepts)(cx.attr(value))).then_some(())?;
            if def.optional { Some(cx.array_attr(value).id()) } else { value }
        };
        (values.len() == self.params.len())
            .then(|| self.params.iter().zip(values).map(store).collect())?
    }
}

/// An enum or a set of flags, which is stored as an integer.
#[derive(Debug)]
pub struct EnumDef {
    /// The keyword and value of each case. A group of flags comes after its members.
    pub cases: &'static [(&'static str, u64)],
    /// For flags, what is printed between two of them.
    pub separator: Option<&'static str>,
    /// The type of the integer.
    pub ty: TypeId,
}

impl EnumDef {
    /// The value of an integer attribute, if it is a case or a set of the flags.
    #[inline]
    pub fn read(&self, attr: Attribute<'_>) -> Option<u64> {
        let value = match attr.id().as_small_integer() {
            Some((ty, small @ 0..)) => (ty == self.ty).then_some(small as u64)?,
            _ => (attr.ty()? == self.ty).then(|| attr.as_int())??.to_u64()?,
        };
        let mut cases = self.cases.iter().map(|&(_, value)| value);
        let valid = match self.separator {
            Some(_) => cases.fold(value, |rest, flag| rest & !flag) == 0,
            None => cases.any(|case| case == value),
        };
        valid.then_some(value)
    }

    /// A value as an integer attribute.
    #[inline]
    pub fn write(&self, cx: &Context, value: u64) -> AttrId {
        cx.number_from_bits(self.ty, value.into()).id()
    }

    /// Writes the keyword of a case, or those of a set of flags.
    pub fn spell(&self, value: u64, out: &mut dyn fmt::Write) -> fmt::Result {
        if let Some((keyword, _)) = self.cases.iter().find(|(_, case)| *case == value) {
            return out.write_str(keyword);
        }
        let within = |inner: u64, outer: u64| inner & !outer == 0;
        let present = || self.cases.iter().filter(|&&(_, flag)| flag != 0 && within(flag, value));
        let widest = present().filter(|&&(_, flag)| {
            !present().any(|&(_, other)| other != flag && within(flag, other))
        });
        for (index, (keyword, _)) in widest.enumerate() {
            write!(out, "{}{keyword}", self.separator.filter(|_| index > 0).unwrap_or_default())?;
        }
        Ok(())
    }
}

/// How an attribute is spelled where its field's type is known.
#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    /// In full.
    Attribute,
    /// As a number without its type.
    Number(TypeId),
    /// As a string, which no type follows.
    String,
    /// As a type.
    Type,
    /// By being there at all.
    Unit,
    /// As `[a, b]`.
    List(&'static Spelling),
    /// As the keywords of an enum that is stored as a bare integer.
    Keywords(&'static EnumDef),
    /// As the `<parameters>` of a declared attribute. The function lets a definition refer to itself.
    Parametric(fn() -> &'static ParametricDef),
}

impl Spelling {
    /// The attribute for a list of items that are spelled so: a dense array, if there can be one.
    #[doc(hidden)]
    pub fn list_of<'c>(self, cx: &'c Context, items: &[AttrId]) -> Attribute<'c> {
        let dense = match self {
            Spelling::Number(ty) if ty != TypeId::INDEX => {
                cx.dense_array(ty, items.iter().copied())
            }
            _ => None,
        };
        dense.unwrap_or_else(|| cx.array_attr(items.iter().copied()))
    }
}

/// Definitions are statics, and are the same only if their addresses are.
macro_rules! identified_by_address {
    ($($def:ty),*) => {$(
        impl PartialEq for $def {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $def {}

        impl Hash for $def {
            fn hash<H: Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl fmt::Debug for $def {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name)
            }
        }
    )*};
}

identified_by_address!(DialectDef, OpDef, ParametricDef);
