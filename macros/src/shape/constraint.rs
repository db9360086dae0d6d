//! What can be proved about a type constraint at compile time.

use std::fmt;

/// Disjoint classes of types, as bits of a set.
pub(super) mod class {
    pub const SIGNLESS: usize = 1;
    pub const SIGNED: usize = 1 << 1;
    pub const UNSIGNED: usize = 1 << 2;
    pub const INDEX: usize = 1 << 3;
    pub const FLOAT: usize = 1 << 4;
    pub const NONE: usize = 1 << 5;
    pub const FUNCTION: usize = 1 << 6;
    pub const TUPLE: usize = 1 << 7;
    pub const COMPLEX: usize = 1 << 8;
    pub const VECTOR: usize = 1 << 9;
    pub const MEMREF: usize = 1 << 10;
    pub const STATIC_TENSOR: usize = 1 << 11;
    pub const DYNAMIC_TENSOR: usize = 1 << 12;
    pub const UNRANKED_TENSOR: usize = 1 << 13;
    pub const TENSOR: usize = STATIC_TENSOR | DYNAMIC_TENSOR | UNRANKED_TENSOR;
}

/// A set of types.
#[derive(Clone, Debug, PartialEq)]
pub enum Constraint {
    Any,
    /// The text as written, and the alternatives.
    Union(String, Vec<Atom>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    /// One scalar type, and its class.
    Exact(String, usize),
    /// The types of these classes, with such elements if they have any.
    Classes(usize, Constraint),
    /// Whatever a Rust type accepts. Equal names stand for the same Rust type.
    Opaque(String),
}

impl Constraint {
    /// The type's text, if the constraint allows only one.
    pub fn exact(&self) -> Option<&str> {
        match self {
            Constraint::Union(_, atoms) => match atoms.as_slice() {
                [Atom::Exact(name, _)] => Some(name),
                _ => None,
            },
            Constraint::Any => None,
        }
    }

    /// Whether it is one Rust type, of which nothing is known here.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Constraint::Union(_, atoms) if matches!(atoms.as_slice(), [Atom::Opaque(_)]))
    }

    /// Whether `other` surely allows every type that `self` allows.
    pub fn implies(&self, other: &Constraint) -> bool {
        match (self, other) {
            (_, Constraint::Any) => true,
            (Constraint::Any, _) => false,
            (Constraint::Union(_, ours), Constraint::Union(_, theirs)) => {
                ours.iter().all(|atom| atom.is_within(theirs))
            }
        }
    }

    /// Whether surely no type satisfies both.
    pub fn disjoint(&self, other: &Constraint) -> bool {
        match (self, other) {
            (Constraint::Union(_, ours), Constraint::Union(_, theirs)) => {
                ours.iter().all(|a| theirs.iter().all(|b| a.disjoint(b)))
            }
            _ => false,
        }
    }
}

impl Atom {
    fn is_within(&self, union: &[Atom]) -> bool {
        let classes_with = |element: &Constraint| {
            union.iter().fold(0, |covered, atom| match atom {
                Atom::Classes(classes, allowed) if element.implies(allowed) => covered | classes,
                _ => covered,
            })
        };
        union.contains(self)
            || match self {
                Atom::Exact(_, class) => class & !classes_with(&Constraint::Any) == 0,
                Atom::Classes(classes, element) => classes & !classes_with(element) == 0,
                Atom::Opaque(_) => false,
            }
    }

    fn disjoint(&self, other: &Atom) -> bool {
        match (self, other) {
            (Atom::Opaque(_), _) | (_, Atom::Opaque(_)) => false,
            (Atom::Exact(a, _), Atom::Exact(b, _)) => a != b,
            (Atom::Classes(a, ours), Atom::Classes(b, theirs)) => {
                a & b == 0 || ours.disjoint(theirs)
            }
            (Atom::Exact(_, a), Atom::Classes(b, _)) | (Atom::Classes(a, _), Atom::Exact(_, b)) => {
                a & b == 0
            }
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constraint::Any => f.write_str("Any"),
            Constraint::Union(text, _) => f.write_str(text),
        }
    }
}
