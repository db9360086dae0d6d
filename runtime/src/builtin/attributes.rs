//! Reading and making attributes, apart from numbers, dense data, affine maps and locations.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use super::list::{ids, narrow_view, view};
use super::storage::{AttrData, OpaqueData};
use super::{
    AffineMap, AttrId, Attributes, DenseArray, DenseElements, IntegerSet, Location, Type, TypeId,
};
use crate::Context;
use crate::def::ParametricDef;
use crate::num::{Float, Int};

/// An attribute or a location, ready to be read.
///
/// ```
/// let cx = drr::Context::new();
/// let attr = cx.parse_attr(r#"{name = "conv", strides = [1, 2]}"#)?;
/// assert_eq!(attr.get("name").unwrap().as_str(), Some("conv"));
/// assert_eq!(attr.get("strides").unwrap().to_i64s(), Some(vec![1, 2]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Attribute<'c> {
    cx: &'c Context,
    id: AttrId,
}
view!(Attribute, AttrId, attr);

/// What an attribute is, with its parts. [`Attribute::ty`] gives the type of those that have one.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the fields are named as in MLIR")]
pub enum AttrKind<'c> {
    /// `unit`
    Unit,
    /// `1 : i32`, `true`
    Integer(Int),
    /// An integer of more than 128 bits: the two's complement of its value, low byte first, in as few bytes as hold it.
    WideInteger(&'c [u8]),
    /// `1.5 : f32`
    Float(Float),
    /// `"text"`, which need not be UTF-8.
    String(&'c [u8]),
    /// `i32`
    Type(Type<'c>),
    /// `[1, "two"]`
    Array(Attributes<'c>),
    /// `{key = 1}`
    Dictionary(Dictionary<'c>),
    /// `@outer::@inner`
    SymbolRef(SymbolRef<'c>),
    /// `array<i32: 1, 2>`
    DenseArray(DenseArray<'c>),
    /// `dense<[1, 2]> : tensor<2xi32>`
    DenseElements(DenseElements<'c>),
    /// `dense<["a", "b"]> : tensor<2x!my.string>`. A splat has one string.
    DenseStrings(Attributes<'c>),
    /// `dense_resource<name> : tensor<2xi32>`, whose data the module holds.
    DenseResource(&'c str),
    /// `sparse<[[0]], [7]> : tensor<2xi32>`
    Sparse { indices: Attribute<'c>, values: Attribute<'c> },
    /// `affine_map<(d0) -> (d0 + 1)>`
    AffineMap(AffineMap<'c>),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(IntegerSet<'c>),
    /// `strided<[4, 1], offset: ?>`
    Strided { strides: &'c [i64], offset: i64 },
    /// `distinct[0]<value>`, which is equal to itself alone.
    Distinct(Attribute<'c>),
    /// `loc("file":1:2)`
    Location(Location<'c>),
    /// An attribute that a dialect declares.
    Dialect { def: &'static ParametricDef, params: Attributes<'c> },
    /// Any other attribute. `#gpu.dim<x>` has the dialect `gpu` and the body `dim<x>`.
    Opaque { dialect: &'c str, body: &'c str },
}

impl<'c> Attribute<'c> {
    #[inline]
    pub(crate) fn data(self) -> Option<&'c AttrData<'static>> {
        self.cx.storage().attr_data(self.id)
    }

    /// What this attribute is, with its parts.
    pub fn kind(self) -> AttrKind<'c> {
        let cx = self.cx;
        let parts = match self.data() {
            Some(AttrData::WideInteger(_, bytes)) => Some(AttrKind::WideInteger(bytes)),
            Some(AttrData::String(..) | AttrData::Bytes(..)) => {
                self.as_bytes().map(AttrKind::String)
            }
            Some(AttrData::Type(ty)) => Some(AttrKind::Type(cx.ty(*ty))),
            Some(AttrData::Array(_)) => self.as_array().map(AttrKind::Array),
            Some(AttrData::SymbolRef(_)) => self.as_symbol_ref().map(AttrKind::SymbolRef),
            Some(AttrData::DenseArray(..)) => self.as_dense_array().map(AttrKind::DenseArray),
            Some(AttrData::DenseElements(..)) => self.as_dense().map(AttrKind::DenseElements),
            Some(AttrData::DenseStrings(_, strings)) => {
                Some(AttrKind::DenseStrings(Attributes::new(cx, strings)))
            }
            Some(AttrData::DenseResource(_, name)) => {
                cx.attr(*name).as_str().map(AttrKind::DenseResource)
            }
            Some(AttrData::Sparse { indices, values, .. }) => {
                Some(AttrKind::Sparse { indices: cx.attr(*indices), values: cx.attr(*values) })
            }
            Some(AttrData::AffineMap { .. }) => self.as_affine_map().map(AttrKind::AffineMap),
            Some(AttrData::IntegerSet { .. }) => self.as_integer_set().map(AttrKind::IntegerSet),
            Some(AttrData::Strided { strides, offset }) => {
                Some(AttrKind::Strided { strides, offset: *offset })
            }
            Some(AttrData::Distinct { value, .. }) => Some(AttrKind::Distinct(cx.attr(*value))),
            Some(AttrData::Dialect(def, params)) => {
                Some(AttrKind::Dialect { def, params: Attributes::new(cx, params) })
            }
            Some(AttrData::Opaque(data, _)) => {
                Some(AttrKind::Opaque { dialect: &data.dialect, body: &data.body })
            }
            _ => (self.as_int().map(AttrKind::Integer))
                .or_else(|| self.as_float().map(AttrKind::Float))
                .or_else(|| self.as_dictionary().map(AttrKind::Dictionary))
                .or_else(|| self.as_location().map(AttrKind::Location)),
        };
        parts.unwrap_or(AttrKind::Unit)
    }

    /// The type of a number or of dense or sparse elements, or the one written after a string or an undeclared
    /// attribute.
    #[inline]
    pub fn ty(self) -> Option<Type<'c>> {
        let ty = match self.id.as_small_integer() {
            Some((ty, _)) => ty,
            None => self.data()?.ty()?,
        };
        Some(self.cx.ty(ty))
    }

    /// Whether this is `unit`.
    pub fn is_unit(self) -> bool {
        self.id == AttrId::UNIT
    }

    /// The text of a string, if it is UTF-8.
    #[inline]
    pub fn as_str(self) -> Option<&'c str> {
        if let AttrData::String(text, _) = self.data()? { Some(text) } else { None }
    }

    /// The bytes of a string.
    #[inline]
    pub fn as_bytes(self) -> Option<&'c [u8]> {
        match self.data()? {
            AttrData::String(text, _) => Some(text.as_bytes()),
            AttrData::Bytes(bytes, _) => Some(bytes),
            _ => None,
        }
    }

    /// The type that a type attribute holds.
    #[inline]
    pub fn as_type(self) -> Option<Type<'c>> {
        if let AttrData::Type(ty) = self.data()? { Some(self.cx.ty(*ty)) } else { None }
    }

    /// The items of `[a, b]`.
    pub fn as_array(self) -> Option<Attributes<'c>> {
        if let AttrData::Array(items) = self.data()? {
            Some(Attributes::new(self.cx, items))
        } else {
            None
        }
    }

    /// This attribute, if it is a dictionary.
    #[inline]
    pub fn as_dictionary(self) -> Option<Dictionary<'c>> {
        match self.data() {
            Some(AttrData::Dictionary(entries)) => Some(Dictionary { attr: self, entries }),
            _ => (self.id == AttrId::EMPTY_DICTIONARY)
                .then_some(Dictionary { attr: self, entries: &[] }),
        }
    }

    /// The entry `name`, if this is a dictionary that has one.
    pub fn get(self, name: &str) -> Option<Self> {
        self.as_dictionary()?.get(name)
    }

    /// This attribute, if it refers to a symbol.
    pub fn as_symbol_ref(self) -> Option<SymbolRef<'c>> {
        if let AttrData::SymbolRef(path) = self.data()? {
            Some(SymbolRef { attr: self, path })
        } else {
            None
        }
    }

    /// The parameters, if `def` declares this attribute.
    #[inline]
    pub fn params_of(self, def: &'static ParametricDef) -> Option<Attributes<'c>> {
        match self.data()? {
            AttrData::Dialect(own, params) if *own == def => Some(Attributes::new(self.cx, params)),
            _ => None,
        }
    }
}

/// Attributes by name, in the order of their names.
#[derive(Clone, Copy)]
pub struct Dictionary<'c> {
    attr: Attribute<'c>,
    entries: &'c [(AttrId, AttrId)],
}
narrow_view!(Dictionary.attr: Attribute, AttrId);

impl<'c> Dictionary<'c> {
    /// The handles of each name, which is a string attribute, and its value.
    pub fn entries(self) -> &'c [(AttrId, AttrId)] {
        self.entries
    }

    /// The number of entries.
    pub fn len(self) -> usize {
        self.entries.len()
    }

    /// Whether it has no entries.
    pub fn is_empty(self) -> bool {
        self.entries.is_empty()
    }

    /// The entry `name`.
    pub fn get(self, name: &str) -> Option<Attribute<'c>> {
        let cx = self.attr.cx;
        let index = self
            .entries
            .binary_search_by_key(&Some(name.as_bytes()), |entry| cx.attr(entry.0).as_bytes());
        Some(cx.attr(self.entries[index.ok()?].1))
    }

    /// Each name and value. A name that is not UTF-8 reads as empty here; [`entries`](Self::entries) has its bytes.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (&'c str, Attribute<'c>)> + Clone + use<'c> {
        let cx = self.attr.cx;
        self.entries
            .iter()
            .map(|&(name, value)| (cx.attr(name).as_str().unwrap_or_default(), cx.attr(value)))
    }

    /// This dictionary with the entry `name` set, or removed if `value` is `None`.
    #[must_use]
    pub fn with(self, name: &str, value: Option<AttrId>) -> Attribute<'c> {
        let name = self.attr.cx.string_attr(name).id;
        let others = self.entries.iter().copied().filter(|entry| entry.0 != name);
        self.attr.cx.dictionary_of(others.chain(value.map(|value| (name, value))))
    }
}

/// A reference to a symbol, through any symbol tables around it.
#[derive(Clone, Copy)]
pub struct SymbolRef<'c> {
    attr: Attribute<'c>,
    path: &'c [AttrId],
}
narrow_view!(SymbolRef.attr: Attribute, AttrId);

impl<'c> SymbolRef<'c> {
    /// The names as string attributes, outermost first. There is at least one.
    pub fn path(self) -> Attributes<'c> {
        Attributes::new(self.attr.cx, self.path)
    }

    /// The name, if the reference has just one.
    pub fn as_flat(self) -> Option<&'c str> {
        if let [name] = self.path { self.attr.cx.attr(*name).as_str() } else { None }
    }
}

/// Attributes.
impl Context {
    /// `unit`
    pub fn unit_attr(&self) -> Attribute<'_> {
        self.attr(AttrId::UNIT)
    }

    /// A string.
    pub fn string_attr(&self, text: &str) -> Attribute<'_> {
        self.intern_attr(AttrData::String(text.into(), None))
    }

    /// A string of any bytes, which may have a type.
    pub fn bytes_attr(&self, bytes: &[u8], ty: Option<TypeId>) -> Attribute<'_> {
        let ty = ty.filter(|&ty| ty != TypeId::NONE);
        self.intern_attr(match str::from_utf8(bytes) {
            Ok(text) => AttrData::String(text.into(), ty),
            Err(_) => AttrData::Bytes(bytes.into(), ty),
        })
    }

    /// A type as an attribute.
    pub fn type_attr(&self, ty: impl Into<TypeId>) -> Attribute<'_> {
        self.intern_attr(AttrData::Type(ty.into()))
    }

    /// `[a, b]`
    pub fn array_attr(&self, items: impl IntoIterator<Item = impl Into<AttrId>>) -> Attribute<'_> {
        self.intern_attr(AttrData::Array(Cow::Borrowed(&ids(items))))
    }

    /// A dictionary. Of entries with one name, the last counts.
    pub fn dictionary(
        &self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, impl Into<AttrId>)>,
    ) -> Attribute<'_> {
        self.dictionary_of(
            entries
                .into_iter()
                .map(|(name, value)| (self.string_attr(name.as_ref()).id, value.into())),
        )
    }

    /// A dictionary whose names are already string attributes.
    pub fn dictionary_of(
        &self,
        entries: impl IntoIterator<Item = (AttrId, AttrId)>,
    ) -> Attribute<'_> {
        let mut entries = ids::<(AttrId, AttrId)>(entries);
        if entries.is_empty() {
            return self.attr(AttrId::EMPTY_DICTIONARY);
        }
        entries.reverse();
        entries.sort_by_key(|entry| self.attr(entry.0).as_bytes());
        entries.dedup_by_key(|entry| entry.0);
        self.intern_attr(AttrData::Dictionary(Cow::Borrowed(&entries)))
    }

    /// `@name`
    pub fn symbol_ref(&self, name: &str) -> Attribute<'_> {
        self.nested_symbol_ref(self.string_attr(name).id, &[])
    }

    /// `@root::@nested`, from string attributes.
    pub fn nested_symbol_ref(&self, root: AttrId, nested: &[AttrId]) -> Attribute<'_> {
        let path = ids::<AttrId>([root].iter().chain(nested).copied());
        self.intern_attr(AttrData::SymbolRef(Cow::Borrowed(&path)))
    }

    /// `strided<[strides], offset: offset>`
    pub fn strided_layout(&self, strides: &[i64], offset: i64) -> Attribute<'_> {
        self.intern_attr(AttrData::Strided { strides: strides.into(), offset })
    }

    /// A new attribute that holds `value` and is equal to no other.
    pub fn distinct_attr(&self, value: impl Into<AttrId>) -> Attribute<'_> {
        self.labelled_distinct_attr(None, value.into())
    }

    pub(crate) fn labelled_distinct_attr(
        &self,
        label: Option<u64>,
        value: AttrId,
    ) -> Attribute<'_> {
        let identity = self.storage().distinct_count.fetch_add(1, Ordering::Relaxed);
        self.intern_attr(AttrData::Distinct { identity, label, value })
    }

    /// An attribute that a dialect declares. The parameters must suit `def`.
    pub(crate) fn dialect_attr(
        &self,
        def: &'static ParametricDef,
        params: &[AttrId],
    ) -> Attribute<'_> {
        self.intern_attr(AttrData::Dialect(def, params.into()))
    }

    /// An attribute that no dialect declares, as [`AttrKind::Opaque`] describes it.
    pub fn opaque_attr(&self, dialect: &str, body: &str, ty: Option<TypeId>) -> Attribute<'_> {
        let data =
            OpaqueData { dialect: dialect.into(), body: body.into(), aliases: Box::default() };
        self.intern_attr(AttrData::Opaque(Box::new(data), ty.filter(|&ty| ty != TypeId::NONE)))
    }
}
