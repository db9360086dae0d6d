//! What is known of the types in a rule, as classes of equal types.
//!
//! A class of matched types has a *source*: a variable from which the rewrite can read the type. The class of a new
//! value gets one by joining a class that has one. Two classes that both have a source stay apart, and whatever needs
//! them equal is checked as the rule runs.

use drr_compiler::pattern::Var;

use crate::shape::Constraint;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ty(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Derivation {
    ElementOf,
    BoolLike,
}

#[derive(Clone, Default)]
struct Class {
    parent: Option<Ty>,
    /// What holds of the type.
    known: Vec<Constraint>,
    /// What new ops need of it.
    wanted: Vec<Constraint>,
    source: Option<Var>,
    derived: Vec<(Derivation, Ty)>,
}

/// Two constraints that no type meets.
pub struct Conflict(pub String, pub String);

#[derive(Clone, Default)]
pub struct Types(Vec<Class>);

impl Types {
    pub fn fresh(&mut self) -> Ty {
        self.0.push(Class::default());
        Ty(self.0.len() - 1)
    }

    /// Forgets what was learnt since `earlier` was cloned. Newer classes stay valid, with nothing known of them.
    pub fn restore(&mut self, earlier: &Types) {
        let count = self.0.len();
        self.0.clone_from(&earlier.0);
        self.0.resize(count, Class::default());
    }

    fn find(&self, mut ty: Ty) -> Ty {
        while let Some(parent) = self.0[ty.0].parent {
            ty = parent;
        }
        ty
    }

    fn class(&self, ty: Ty) -> &Class {
        &self.0[self.find(ty).0]
    }

    fn class_mut(&mut self, ty: Ty) -> &mut Class {
        let root = self.find(ty);
        &mut self.0[root.0]
    }

    pub fn source(&self, ty: Ty) -> Option<Var> {
        self.class(ty).source
    }

    /// Gives the class a source, unless it has one.
    pub fn offer_source(&mut self, ty: Ty, source: Var) {
        self.class_mut(ty).source.get_or_insert(source);
    }

    pub fn derive(&mut self, ty: Ty, how: Derivation, from: Ty) {
        self.class_mut(ty).derived.push((how, from));
    }

    fn constraints(&self, ty: Ty) -> impl Iterator<Item = &Constraint> {
        self.class(ty).known.iter().chain(&self.class(ty).wanted)
    }

    fn check(&self, ty: Ty, constraint: &Constraint) -> Result<(), Conflict> {
        let clash = self.constraints(ty).find(|other| other.disjoint(constraint));
        clash.map_or(Ok(()), |other| Err(Conflict(other.to_string(), constraint.to_string())))
    }

    pub fn assume(&mut self, ty: Ty, constraint: &Constraint) -> Result<(), Conflict> {
        self.check(ty, constraint)?;
        if !self.proves(ty, constraint) {
            self.class_mut(ty).known.push(constraint.clone());
        }
        Ok(())
    }

    pub fn want(&mut self, ty: Ty, constraint: &Constraint) -> Result<(), Conflict> {
        self.check(ty, constraint)?;
        if !self.proves(ty, constraint) {
            self.class_mut(ty).wanted.push(constraint.clone());
        }
        Ok(())
    }

    /// Notes that two types are equal.
    pub fn equate(&mut self, a: Ty, b: Ty) -> Result<(), Conflict> {
        self.can_agree(a, b).map(|()| self.merge(a, b))
    }

    /// Makes two types equal if one of them is still open.
    pub fn unify(&mut self, a: Ty, b: Ty) -> Result<(), Conflict> {
        self.can_agree(a, b)?;
        if self.source(a).is_none() || self.source(b).is_none() {
            self.merge(a, b);
        }
        Ok(())
    }

    fn can_agree(&self, a: Ty, b: Ty) -> Result<(), Conflict> {
        self.constraints(b).try_for_each(|constraint| self.check(a, constraint))
    }

    fn merge(&mut self, a: Ty, b: Ty) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            let other =
                std::mem::replace(&mut self.0[b.0], Class { parent: Some(a), ..Class::default() });
            let class = &mut self.0[a.0];
            class.known.extend(other.known);
            class.wanted.extend(other.wanted);
            class.derived.extend(other.derived);
            class.source = class.source.or(other.source);
        }
    }

    pub fn proves(&self, ty: Ty, constraint: &Constraint) -> bool {
        *constraint == Constraint::Any
            || self.class(ty).known.iter().any(|known| known.implies(constraint))
    }

    /// Whether the type surely does, or surely does not, meet a constraint, going by what is wanted of it too.
    pub fn must_meet(&self, ty: Ty, constraint: &Constraint) -> Option<bool> {
        let verdict = |other: &Constraint| {
            other
                .implies(constraint)
                .then_some(true)
                .or(other.disjoint(constraint).then_some(false))
        };
        self.constraints(ty).find_map(verdict)
    }

    pub fn proves_equal(&self, a: Ty, b: Ty) -> bool {
        let exact = |ty: Ty| self.class(ty).known.iter().find_map(Constraint::exact);
        let is_plainly = |a: Ty, b: Ty| {
            self.find(a) == self.find(b) || exact(a).is_some_and(|name| exact(b) == Some(name))
        };
        let is_alike = |x: &(Derivation, Ty)| {
            self.class(b).derived.iter().any(|y| x.0 == y.0 && is_plainly(x.1, y.1))
        };
        is_plainly(a, b) || self.class(a).derived.iter().any(is_alike)
    }
}
