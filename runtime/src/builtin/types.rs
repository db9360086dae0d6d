//! Reading and making types.

use std::borrow::Cow;

use super::list::{ids, narrow_view, view};
use super::storage::{OpaqueData, TypeData};
use super::{AttrId, Attribute, Attributes, TypeId, Types};
use crate::Context;
use crate::def::ParametricDef;
use crate::num::FloatKind;

/// The size, stride or offset that is written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// How an integer type says that its bits are read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Signedness {
    /// `i32`: each op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

/// A type, ready to be read.
///
/// ```
/// use drr::{Context, DYNAMIC, TypeId};
///
/// let cx = Context::new();
/// let ty = cx.parse_type("tensor<?x4xf32>")?;
/// assert_eq!(ty.shape(), Some(&[DYNAMIC, 4][..]));
/// assert_eq!(ty.with_element(TypeId::I1).to_string(), "tensor<?x4xi1>");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Type<'c> {
    cx: &'c Context,
    id: TypeId,
}
view!(Type, TypeId, ty);

/// What a type is, with its parts. A shape is `None` where the rank is unknown, and may hold [`DYNAMIC`].
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the fields are named as in MLIR")]
pub enum TypeKind<'c> {
    /// `none`
    None,
    /// `index`
    Index,
    /// `i32`, `si8`, `ui64`
    Integer { width: u32, signedness: Signedness },
    /// `f32`, `bf16`
    Float(FloatKind),
    /// `complex<f32>`
    Complex(Type<'c>),
    /// `(i32) -> i32`
    Function(FunctionType<'c>),
    /// `tuple<i32, f32>`
    Tuple(Types<'c>),
    /// `vector<2x[4]xf32>`
    Vector { shape: &'c [i64], scalable: &'c [bool], element: Type<'c> },
    /// `tensor<2x?xf32>`, `tensor<*xf32>`
    Tensor { shape: Option<&'c [i64]>, element: Type<'c>, encoding: Option<Attribute<'c>> },
    /// `memref<2xf32, strided<[2]>, 1>`
    MemRef {
        shape: Option<&'c [i64]>,
        element: Type<'c>,
        layout: Option<Attribute<'c>>,
        space: Option<Attribute<'c>>,
    },
    /// A type that a dialect declares.
    Dialect { def: &'static ParametricDef, params: Attributes<'c> },
    /// Any other type. `!llvm.ptr<1>` has the dialect `llvm` and the body `ptr<1>`.
    Opaque { dialect: &'c str, body: &'c str },
}

/// The type of a function.
#[derive(Clone, Copy)]
pub struct FunctionType<'c> {
    ty: Type<'c>,
    inputs: &'c [TypeId],
    results: &'c [TypeId],
}
narrow_view!(FunctionType.ty: Type, TypeId);

impl<'c> FunctionType<'c> {
    /// The types of the arguments.
    pub fn inputs(self) -> Types<'c> {
        Types::new(self.ty.cx, self.inputs)
    }

    /// The types of the results.
    pub fn results(self) -> Types<'c> {
        Types::new(self.ty.cx, self.results)
    }
}

impl<'c> Type<'c> {
    #[inline]
    pub(crate) fn data(self) -> Option<&'c TypeData<'static>> {
        self.cx.storage().type_data(self.id)
    }

    /// What this type is, with its parts.
    pub fn kind(self) -> TypeKind<'c> {
        let cx = self.cx;
        let attr = |id: &Option<AttrId>| id.map(|id| cx.attr(id));
        let Some(data) = self.data() else {
            return match (self.id.as_integer(), self.id.as_float()) {
                (Some((width, signedness)), _) => TypeKind::Integer { width, signedness },
                (_, Some(kind)) => TypeKind::Float(kind),
                _ if self.is_index() => TypeKind::Index,
                _ => TypeKind::None,
            };
        };
        match data {
            TypeData::Function { types, inputs } => {
                let (inputs, results) = types.split_at(*inputs);
                TypeKind::Function(FunctionType { ty: self, inputs, results })
            }
            TypeData::Tuple(types) => TypeKind::Tuple(Types::new(cx, types)),
            TypeData::Complex(element) => TypeKind::Complex(cx.ty(*element)),
            TypeData::Vector { shape, scalable, element } => {
                TypeKind::Vector { shape, scalable, element: cx.ty(*element) }
            }
            TypeData::Tensor { shape, element, encoding } => TypeKind::Tensor {
                shape: shape.as_deref(),
                element: cx.ty(*element),
                encoding: attr(encoding),
            },
            TypeData::MemRef { shape, element, layout, space } => TypeKind::MemRef {
                shape: shape.as_deref(),
                element: cx.ty(*element),
                layout: attr(layout),
                space: attr(space),
            },
            TypeData::Dialect(def, params) => {
                TypeKind::Dialect { def, params: Attributes::new(cx, params) }
            }
            TypeData::Opaque(data) => TypeKind::Opaque { dialect: &data.dialect, body: &data.body },
        }
    }

    /// Whether this is an integer type of any signedness. `index` is not one.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.id.as_integer().is_some()
    }

    /// The signedness of an integer type.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        Some(self.id.as_integer()?.1)
    }

    /// Whether this is `index`.
    #[inline]
    pub fn is_index(self) -> bool {
        self.id == TypeId::INDEX
    }

    /// Whether this is a float type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.id.as_float().is_some()
    }

    /// The kind of a float type.
    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        self.id.as_float()
    }

    /// Whether this is a tensor, ranked or not.
    #[inline]
    pub fn is_tensor(self) -> bool {
        matches!(self.data(), Some(TypeData::Tensor { .. }))
    }

    /// Whether this is a vector.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.data(), Some(TypeData::Vector { .. }))
    }

    /// Whether this is a memref, ranked or not.
    #[inline]
    pub fn is_memref(self) -> bool {
        matches!(self.data(), Some(TypeData::MemRef { .. }))
    }

    /// Whether this is a tensor, a vector or a memref.
    #[inline]
    pub fn is_shaped(self) -> bool {
        self.element_type() != self
    }

    /// Whether this is a vector with a scalable dimension.
    pub fn is_scalable(self) -> bool {
        matches!(self.data(), Some(TypeData::Vector { scalable, .. }) if scalable.contains(&true))
    }

    /// The bits in an integer or a float, or in each element of a shaped type. `None` for `index`, whose width
    /// depends on the target.
    #[inline]
    pub fn bit_width(self) -> Option<u32> {
        let element = self.element_type().id;
        element.as_integer().map(|(width, _)| width).or_else(|| Some(element.as_float()?.width()))
    }

    /// The element of a tensor, vector or memref. Any other type is its own element.
    #[inline]
    pub fn element_type(self) -> Self {
        use TypeData::{MemRef, Tensor, Vector};
        match self.data() {
            Some(Vector { element, .. } | Tensor { element, .. } | MemRef { element, .. }) => {
                self.cx.ty(*element)
            }
            _ => self,
        }
    }

    /// The sizes of a ranked tensor, vector or memref, with [`DYNAMIC`] for `?`.
    #[inline]
    pub fn shape(self) -> Option<&'c [i64]> {
        match self.data()? {
            TypeData::Vector { shape, .. } => Some(shape),
            TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => shape.as_deref(),
            _ => None,
        }
    }

    /// The shape, if all of it is known.
    pub fn static_shape(self) -> Option<&'c [i64]> {
        self.shape().filter(|shape| shape.iter().all(|&size| size >= 0))
    }

    /// Whether there is a shape and all of it is known.
    pub fn has_static_shape(self) -> bool {
        self.static_shape().is_some()
    }

    /// The number of dimensions, if known.
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// The size of one dimension, if there is such a dimension and its size is known.
    pub fn dim(self, index: usize) -> Option<i64> {
        self.shape()?.get(index).copied().filter(|&size| size >= 0)
    }

    /// The number of elements, if the shape is static and that number fits.
    pub fn element_count(self) -> Option<u64> {
        let shape = self.static_shape()?;
        if shape.contains(&0) {
            return Some(0);
        }
        shape.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64))
    }

    /// This shaped type with another element. For any other type, `element` itself.
    #[must_use]
    pub fn with_element(self, element: impl Into<TypeId>) -> Self {
        let element = element.into();
        self.rebuild(self.shape(), element).unwrap_or(self.cx.ty(element))
    }

    /// This shaped type with another shape. Any other type becomes the element of a tensor. What depends on the rank
    /// (a layout, scalable dimensions) is dropped if the rank changes.
    #[must_use]
    pub fn with_shape(self, shape: impl AsRef<[i64]>) -> Self {
        let shape = shape.as_ref();
        self.rebuild(Some(shape), self.element_type().id)
            .unwrap_or_else(|| self.cx.tensor_type(shape, self))
    }

    fn rebuild(self, shape: Option<&[i64]>, element: TypeId) -> Option<Self> {
        let same_rank = shape.map(<[i64]>::len) == self.rank();
        Some(match self.data()? {
            TypeData::Vector { scalable, .. } => self.cx.scalable_vector_type(
                shape?,
                if same_rank { scalable } else { &[] },
                element,
            ),
            TypeData::Tensor { encoding, .. } => self.cx.intern_type(TypeData::Tensor {
                shape: shape.map(Cow::from),
                element,
                encoding: *encoding,
            }),
            TypeData::MemRef { layout, space, .. } => {
                self.cx.memref_type(shape, element, layout.filter(|_| same_rank), *space)
            }
            _ => return None,
        })
    }

    /// This type, if it is that of a function.
    pub fn as_function(self) -> Option<FunctionType<'c>> {
        if let TypeKind::Function(function) = self.kind() { Some(function) } else { None }
    }

    /// The parameters, if `def` declares this type.
    pub fn params_of(self, def: &'static ParametricDef) -> Option<Attributes<'c>> {
        match self.data()? {
            TypeData::Dialect(own, params) if *own == def => Some(Attributes::new(self.cx, params)),
            _ => None,
        }
    }
}

/// Types. These take their parts on trust; the parser is what refuses a vector of tensors.
impl Context {
    /// A signless integer type, or `None` past [`TypeId::MAX_INTEGER_WIDTH`].
    pub fn int_type(&self, width: u32) -> Option<Type<'_>> {
        Some(self.ty(TypeId::integer(width, Signedness::Signless)?))
    }

    /// A float type.
    pub fn float_type(&self, kind: FloatKind) -> Type<'_> {
        self.ty(TypeId::float(kind))
    }

    /// `complex<element>`
    pub fn complex_type(&self, element: impl Into<TypeId>) -> Type<'_> {
        self.intern_type(TypeData::Complex(element.into()))
    }

    /// `tuple<types>`
    pub fn tuple_type(&self, types: impl IntoIterator<Item = impl Into<TypeId>>) -> Type<'_> {
        self.intern_type(TypeData::Tuple(Cow::Borrowed(&ids(types))))
    }

    /// `(inputs) -> results`
    pub fn function_type(
        &self,
        inputs: impl IntoIterator<Item = impl Into<TypeId>>,
        results: impl IntoIterator<Item = impl Into<TypeId>>,
    ) -> Type<'_> {
        let mut types = ids(inputs);
        let inputs = types.len();
        types.extend(results.into_iter().map(Into::into));
        self.intern_type(TypeData::Function { types: Cow::Borrowed(&types), inputs })
    }

    /// A ranked tensor.
    pub fn tensor_type(&self, shape: impl AsRef<[i64]>, element: impl Into<TypeId>) -> Type<'_> {
        self.encoded_tensor_type(shape, element, None)
    }

    /// A ranked tensor that may have an encoding.
    pub fn encoded_tensor_type(
        &self,
        shape: impl AsRef<[i64]>,
        element: impl Into<TypeId>,
        encoding: Option<AttrId>,
    ) -> Type<'_> {
        self.intern_type(TypeData::Tensor {
            shape: Some(shape.as_ref().into()),
            element: element.into(),
            encoding,
        })
    }

    /// `tensor<*xelement>`
    pub fn unranked_tensor_type(&self, element: impl Into<TypeId>) -> Type<'_> {
        self.intern_type(TypeData::Tensor { shape: None, element: element.into(), encoding: None })
    }

    /// A vector of fixed size.
    pub fn vector_type(&self, shape: impl AsRef<[i64]>, element: impl Into<TypeId>) -> Type<'_> {
        self.scalable_vector_type(shape, &[], element)
    }

    /// A vector whose dimensions are scalable where `scalable` says so.
    pub fn scalable_vector_type(
        &self,
        shape: impl AsRef<[i64]>,
        scalable: &[bool],
        element: impl Into<TypeId>,
    ) -> Type<'_> {
        let shape = shape.as_ref();
        let scalable =
            ids::<bool>((0..shape.len()).map(|index| scalable.get(index) == Some(&true)));
        let (scalable, element) = (Cow::Borrowed(&scalable[..]), element.into());
        self.intern_type(TypeData::Vector { shape: shape.into(), scalable, element })
    }

    /// A memref, unranked if it has no shape. An identity layout and the memory space 0 are the same as none.
    pub fn memref_type(
        &self,
        shape: Option<&[i64]>,
        element: impl Into<TypeId>,
        layout: Option<AttrId>,
        space: Option<AttrId>,
    ) -> Type<'_> {
        let is_identity =
            |layout| self.attr(layout).as_affine_map().is_some_and(|map| map.is_identity());
        let layout = layout.filter(|&layout| shape.is_some() && !is_identity(layout));
        let space = space.filter(|&space| self.attr(space).as_i64() != Some(0));
        self.intern_type(TypeData::MemRef {
            shape: shape.map(Cow::from),
            element: element.into(),
            layout,
            space,
        })
    }

    /// A type that a dialect declares. The parameters must suit `def`.
    pub(crate) fn dialect_type(&self, def: &'static ParametricDef, params: &[AttrId]) -> Type<'_> {
        self.intern_type(TypeData::Dialect(def, params.into()))
    }

    /// A type that no dialect declares, as [`TypeKind::Opaque`] describes it.
    pub fn opaque_type(&self, dialect: &str, body: &str) -> Type<'_> {
        let data =
            OpaqueData { dialect: dialect.into(), body: body.into(), aliases: Box::default() };
        self.intern_type(TypeData::Opaque(Box::new(data)))
    }
}
