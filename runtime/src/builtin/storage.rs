//! What a context keeps for each interned value. The data borrows while it is looked up, and is copied only if new.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::affine::{AffineId, AffineNode};
use super::handle::INLINE_FILES;
use super::interner::Interner;
use super::{AttrId, Attribute, Type, TypeId};
use crate::Context;
use crate::def::ParametricDef;

#[derive(Default)]
pub(crate) struct Storage {
    types: Interner<(TypeData<'static>, Extent)>,
    attributes: Interner<(AttrData<'static>, Extent)>,
    pub(super) affine: Interner<AffineNode>,
    /// The first files that locations name. Positions in them fit in a handle.
    pub(super) files: [OnceLock<AttrId>; INLINE_FILES],
    pub(super) distinct_count: AtomicU64,
    any_special: AtomicBool,
}

/// A type or an attribute.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Item {
    Type(TypeId),
    Attr(AttrId),
}

/// What the printer must know of a value without walking it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// Roughly the bytes that it takes to write out in full.
    pub size: u32,
    pub depth: u16,
    /// It holds something that may be printed through an alias, or that is numbered across a module.
    pub special: bool,
}

impl Extent {
    /// A larger value is written once, however often it is used.
    pub const LARGE: u32 = 4096;
    /// A deeper value is written through aliases, so that the text stays within the parser's limit.
    pub const DEEP: u16 = 500;

    fn around(bytes: usize, special: bool) -> Self {
        Self { size: u32::try_from(bytes + 4).unwrap_or(u32::MAX), depth: 1, special }
    }

    fn add(&mut self, child: Self) {
        self.size = self.size.saturating_add(child.size);
        self.depth = self.depth.max(child.depth.saturating_add(1));
        self.special |= child.special;
    }
}

/// A type or attribute that no dialect declares.
#[derive(PartialEq, Hash)]
pub(crate) struct OpaqueData {
    pub dialect: Box<str>,
    pub body: Box<str>,
    /// The aliases that `body` mentions: where each name starts and ends, and what it stood for.
    pub aliases: Box<[(usize, usize, Item)]>,
}

impl OpaqueData {
    fn extent(&self) -> Extent {
        Extent::around(self.body.len(), !self.aliases.is_empty() || self.mentions_distinct())
    }

    pub fn mentions_distinct(&self) -> bool {
        self.body.contains("distinct[")
    }
}

#[derive(PartialEq, Hash)]
pub(crate) enum TypeData<'a> {
    Function {
        types: Cow<'a, [TypeId]>,
        inputs: usize,
    },
    Tuple(Cow<'a, [TypeId]>),
    Complex(TypeId),
    Vector {
        shape: Cow<'a, [i64]>,
        scalable: Cow<'a, [bool]>,
        element: TypeId,
    },
    Tensor {
        shape: Option<Cow<'a, [i64]>>,
        element: TypeId,
        encoding: Option<AttrId>,
    },
    MemRef {
        shape: Option<Cow<'a, [i64]>>,
        element: TypeId,
        layout: Option<AttrId>,
        space: Option<AttrId>,
    },
    Dialect(&'static ParametricDef, Cow<'a, [AttrId]>),
    Opaque(Box<OpaqueData>),
}

#[derive(PartialEq, Hash)]
pub(crate) enum AttrData<'a> {
    /// An integer of at most 128 bits or a float, low word first.
    Number(TypeId, [u64; 2]),
    /// A wider integer: the shortest two's complement of its value, low byte first.
    WideInteger(TypeId, Cow<'a, [u8]>),
    String(Cow<'a, str>, Option<TypeId>),
    /// A string that is not UTF-8.
    Bytes(Cow<'a, [u8]>, Option<TypeId>),
    Type(TypeId),
    Array(Cow<'a, [AttrId]>),
    /// Sorted by name.
    Dictionary(Cow<'a, [(AttrId, AttrId)]>),
    SymbolRef(Cow<'a, [AttrId]>),
    DenseArray(TypeId, Cow<'a, [i64]>),
    DenseElements(TypeId, Cow<'a, [u8]>),
    DenseStrings(TypeId, Cow<'a, [AttrId]>),
    DenseResource(TypeId, AttrId),
    Sparse {
        ty: TypeId,
        indices: AttrId,
        values: AttrId,
    },
    AffineMap {
        dims: u32,
        symbols: u32,
        results: Cow<'a, [AffineId]>,
    },
    IntegerSet {
        dims: u32,
        symbols: u32,
        constraints: Cow<'a, [(AffineId, bool)]>,
    },
    Strided {
        strides: Cow<'a, [i64]>,
        offset: i64,
    },
    /// `label` is the number that it had in the text it was read from.
    Distinct {
        identity: u64,
        label: Option<u64>,
        value: AttrId,
    },
    Dialect(&'static ParametricDef, Cow<'a, [AttrId]>),
    Opaque(Box<OpaqueData>, Option<TypeId>),
    FileLoc {
        file: AttrId,
        start: (u32, u32),
        end: (u32, u32),
    },
    NameLoc {
        name: AttrId,
        child: AttrId,
    },
    CallSiteLoc {
        callee: AttrId,
        caller: AttrId,
    },
    FusedLoc(Cow<'a, [AttrId]>, Option<AttrId>),
}

fn own<T: ToOwned + ?Sized>(data: Cow<'_, T>) -> Cow<'static, T> {
    Cow::Owned(data.into_owned())
}

impl TypeData<'_> {
    fn into_owned(self) -> TypeData<'static> {
        use TypeData::*;
        match self {
            Function { types, inputs } => Function { types: own(types), inputs },
            Tuple(types) => Tuple(own(types)),
            Complex(element) => Complex(element),
            Vector { shape, scalable, element } => {
                Vector { shape: own(shape), scalable: own(scalable), element }
            }
            Tensor { shape, element, encoding } => {
                Tensor { shape: shape.map(own), element, encoding }
            }
            MemRef { shape, element, layout, space } => {
                MemRef { shape: shape.map(own), element, layout, space }
            }
            Dialect(def, params) => Dialect(def, own(params)),
            Opaque(data) => Opaque(data),
        }
    }

    fn own_extent(&self) -> Extent {
        use TypeData::*;
        match self {
            Vector { shape, .. }
            | Tensor { shape: Some(shape), .. }
            | MemRef { shape: Some(shape), .. } => Extent::around(shape.len() * 2, false),
            Tuple(types) => Extent::around(0, types.len() > 16),
            Opaque(data) => data.extent(),
            _ => Extent::around(0, false),
        }
    }

    /// Visits what this is made of, in the order of its text.
    pub fn for_each_child(&self, visit: &mut dyn FnMut(Item)) {
        use TypeData::*;
        match self {
            Function { types, .. } | Tuple(types) => {
                types.iter().for_each(|&ty| visit(Item::Type(ty)))
            }
            Complex(element) | Vector { element, .. } => visit(Item::Type(*element)),
            Tensor { element, encoding, .. } => {
                visit(Item::Type(*element));
                encoding.iter().for_each(|&attr| visit(Item::Attr(attr)));
            }
            MemRef { element, layout, space, .. } => {
                visit(Item::Type(*element));
                layout.iter().chain(space).for_each(|&attr| visit(Item::Attr(attr)));
            }
            Dialect(_, params) => params.iter().for_each(|&attr| visit(Item::Attr(attr))),
            Opaque(data) => data.aliases.iter().for_each(|alias| visit(alias.2)),
        }
    }
}

impl AttrData<'_> {
    fn into_owned(self) -> AttrData<'static> {
        use AttrData::*;
        match self {
            Number(ty, words) => Number(ty, words),
            WideInteger(ty, bytes) => WideInteger(ty, own(bytes)),
            String(text, ty) => String(own(text), ty),
            Bytes(bytes, ty) => Bytes(own(bytes), ty),
            Type(ty) => Type(ty),
            Array(items) => Array(own(items)),
            Dictionary(entries) => Dictionary(own(entries)),
            SymbolRef(path) => SymbolRef(own(path)),
            DenseArray(ty, words) => DenseArray(ty, own(words)),
            DenseElements(ty, bytes) => DenseElements(ty, own(bytes)),
            DenseStrings(ty, strings) => DenseStrings(ty, own(strings)),
            DenseResource(ty, name) => DenseResource(ty, name),
            Sparse { ty, indices, values } => Sparse { ty, indices, values },
            AffineMap { dims, symbols, results } => {
                AffineMap { dims, symbols, results: own(results) }
            }
            IntegerSet { dims, symbols, constraints } => {
                IntegerSet { dims, symbols, constraints: own(constraints) }
            }
            Strided { strides, offset } => Strided { strides: own(strides), offset },
            Distinct { identity, label, value } => Distinct { identity, label, value },
            Dialect(def, params) => Dialect(def, own(params)),
            Opaque(data, ty) => Opaque(data, ty),
            FileLoc { file, start, end } => FileLoc { file, start, end },
            NameLoc { name, child } => NameLoc { name, child },
            CallSiteLoc { callee, caller } => CallSiteLoc { callee, caller },
            FusedLoc(parts, metadata) => FusedLoc(own(parts), metadata),
        }
    }

    fn own_extent(&self) -> Extent {
        use AttrData::*;
        match self {
            String(text, _) => Extent::around(text.len(), false),
            WideInteger(_, bytes) | Bytes(bytes, _) | DenseElements(_, bytes) => {
                Extent::around(bytes.len(), false)
            }
            DenseArray(_, words) | Strided { strides: words, .. } => {
                Extent::around(words.len() * 3, false)
            }
            AffineMap { .. } | IntegerSet { .. } | Distinct { .. } => Extent::around(0, true),
            Opaque(data, _) => data.extent(),
            _ => Extent::around(0, false),
        }
    }

    /// Visits what this is made of, in the order of its text.
    pub fn for_each_child(&self, visit: &mut dyn FnMut(Item)) {
        use AttrData::*;
        let mut attrs = |attrs: &[AttrId]| attrs.iter().for_each(|&attr| visit(Item::Attr(attr)));
        match self {
            Array(items) | SymbolRef(items) | DenseStrings(_, items) | Dialect(_, items) => {
                attrs(items)
            }
            Dictionary(entries) => entries.iter().for_each(|&(name, value)| attrs(&[name, value])),
            DenseResource(_, one) | Distinct { value: one, .. } | FileLoc { file: one, .. } => {
                attrs(&[*one])
            }
            NameLoc { name, child: AttrId::UNKNOWN_LOC } => attrs(&[*name]),
            Sparse { indices: a, values: b, .. }
            | NameLoc { name: a, child: b }
            | CallSiteLoc { callee: a, caller: b } => attrs(&[*a, *b]),
            FusedLoc(parts, metadata) => {
                attrs(metadata.as_slice());
                attrs(parts);
            }
            Opaque(data, _) => data.aliases.iter().for_each(|alias| visit(alias.2)),
            Type(ty) => visit(Item::Type(*ty)),
            _ => {}
        }
        self.ty().into_iter().for_each(|ty| visit(Item::Type(ty)));
    }

    #[inline]
    pub fn ty(&self) -> Option<TypeId> {
        use AttrData::*;
        match *self {
            Number(ty, _) | WideInteger(ty, _) | DenseElements(ty, _) | DenseStrings(ty, _) => {
                Some(ty)
            }
            DenseResource(ty, _) | Sparse { ty, .. } => Some(ty),
            String(_, ty) | Bytes(_, ty) | Opaque(_, ty) => ty,
            _ => None,
        }
    }

    pub fn is_location(&self) -> bool {
        matches!(
            self,
            Self::FileLoc { .. }
                | Self::NameLoc { .. }
                | Self::CallSiteLoc { .. }
                | Self::FusedLoc(..)
        )
    }
}

impl Storage {
    #[inline]
    pub fn type_data(&self, id: TypeId) -> Option<&TypeData<'static>> {
        Some(&self.types.get(id.index()?)?.0)
    }

    #[inline]
    pub fn attr_data(&self, id: AttrId) -> Option<&AttrData<'static>> {
        Some(&self.attributes.get(id.index()?)?.0)
    }

    #[inline]
    pub fn extent(&self, item: Item) -> Extent {
        let stored = match item {
            Item::Type(id) => {
                id.index().and_then(|index| self.types.get(index)).map(|entry| entry.1)
            }
            Item::Attr(id) => {
                id.index().and_then(|index| self.attributes.get(index)).map(|entry| entry.1)
            }
        };
        stored.unwrap_or(Extent { size: 4, depth: 0, special: false })
    }

    pub fn for_each_child(&self, item: Item, visit: &mut dyn FnMut(Item)) {
        match item {
            Item::Type(id) => {
                self.type_data(id).into_iter().for_each(|data| data.for_each_child(visit))
            }
            Item::Attr(id) => {
                self.attr_data(id).into_iter().for_each(|data| data.for_each_child(visit))
            }
        }
    }

    /// Whether any value in the context is [special](Extent::special).
    pub fn any_special(&self) -> bool {
        self.any_special.load(Ordering::Relaxed)
    }

    fn finish(&self, mut extent: Extent) -> Extent {
        extent.special |= extent.size > Extent::LARGE || extent.depth > Extent::DEEP;
        if extent.special {
            self.any_special.store(true, Ordering::Relaxed);
        }
        extent
    }
}

impl Context {
    pub(crate) fn intern_type(&self, data: TypeData<'_>) -> Type<'_> {
        let storage = self.storage();
        let make = |data: TypeData<'_>| {
            let mut extent = data.own_extent();
            data.for_each_child(&mut |child| extent.add(storage.extent(child)));
            (data.into_owned(), storage.finish(extent))
        };
        self.ty(TypeId::interned(storage.types.intern(data, |entry, data| entry.0 == *data, make)))
    }

    pub(crate) fn intern_attr(&self, data: AttrData<'_>) -> Attribute<'_> {
        let storage = self.storage();
        let make = |data: AttrData<'_>| {
            let mut extent = data.own_extent();
            // A location gets an alias where it stands as an attribute, but not as a part of another location.
            let aliases_locations = !data.is_location();
            data.for_each_child(&mut |child| {
                extent.add(storage.extent(child));
                extent.special |= aliases_locations
                    && matches!(child, Item::Attr(id) if self.attr(id).is_location());
            });
            (data.into_owned(), storage.finish(extent))
        };
        self.attr(AttrId::interned(storage.attributes.intern(
            data,
            |entry, data| entry.0 == *data,
            make,
        )))
    }
}
