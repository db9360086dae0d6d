//! Definitions of dialects, and of their types and attributes.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::OpDef;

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
}

/// A type or attribute that a dialect declares. An instance holds one attribute for each parameter.
pub struct ParametricDef {
    /// The name in text, with the dialect and without the `!` or `#`.
    pub name: &'static str,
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
