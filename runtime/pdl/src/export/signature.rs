//! What declarations say of types: it is known of matched ops, and has to be tested for new ones.

use drr::Type;
use drr::def::{GroupDef, OpDef, TypeRule, TypeSet};

use super::terms::{Call, Id, OpTerm, Outcome, Stop, Term, Way, cannot};
use crate::natives::Standard;

impl<'a> Way<'a> {
    /// The type or types of each declared group. An op whose results are not told apart has only its operands here.
    fn group_types(
        &mut self,
        op: &OpTerm,
        def: &'static OpDef,
    ) -> Outcome<Vec<(&'static GroupDef, Id)>> {
        let operands = op
            .operands
            .iter()
            .map(|operand| self.type_of(*operand))
            .collect::<Outcome<Vec<_>>>()?;
        let results = def
            .results
            .iter()
            .zip(op.types.iter().copied())
            .filter(|_| def.results.len() == op.types.len());
        let mut groups: Vec<_> = def.operands.iter().zip(operands).chain(results).collect();
        // A parameter gets its type before another is derived from it.
        groups.sort_by_key(|(group, _)| !matches!(group.ty, TypeRule::Param(_)));
        Ok(groups)
    }

    pub(super) fn assume_valid(&mut self, op: &OpTerm) -> Outcome {
        let Some(def) = op.def else { return Ok(()) };
        let mut params = vec![None; def.params.len()];
        for (group, ty) in self.group_types(op, def)? {
            let set = set_of(def, group);
            self.bounds.extend(set.map(|set| (ty, set.text)));
            if self.is_range(ty) || def.dialect.compatible.is_some() {
                continue;
            }
            if let Some(exact) = set.and_then(|set| self.only_type(set)) {
                self.unify(ty, exact)?;
            }
            if let TypeRule::Param(param) = group.ty {
                self.unify(*params[param].get_or_insert(ty), ty)?;
            } else if let Some((function, param)) = derivation(&group.ty) {
                self.derived.extend(params[param].map(|from| (function.name, from, ty)));
            }
        }
        Ok(())
    }

    /// Makes the match test all that a new op needs to verify.
    pub(super) fn require_valid(&mut self, op: &OpTerm) -> Outcome {
        let Some(def) = op.def else { return Ok(()) };
        let is_from_rust = |id: &Id| matches!(self.term(*id), Term::Output(..));
        if def.dialect.compatible.is_some()
            || def.results.len() != op.types.len()
            || self.flatten(&op.operands).iter().any(is_from_rust)
        {
            self.require_verifies(op);
            return Ok(());
        }
        let mut is_open = def.verify.is_some() || !def.parents.is_empty();
        let mut params = vec![None; def.params.len()];
        for (group, types) in self.group_types(op, def)? {
            for ty in self.flatten(&[types]) {
                if let Some(set) = set_of(def, group) {
                    match self.only_type(set).filter(|_| !self.is_range(ty)) {
                        Some(exact) => self.require_same(ty, exact)?,
                        None => self.require_meets(ty, set.text, set.accepts)?,
                    }
                }
                let implied = match (&group.ty, derivation(&group.ty)) {
                    (TypeRule::In(_), _) => continue,
                    _ if self.is_range(ty) => {
                        is_open = true;
                        continue;
                    }
                    (TypeRule::Param(param), _) => Some(*params[*param].get_or_insert(ty)),
                    (TypeRule::TypeOf(field), _) => {
                        let attr =
                            op.attributes.iter().find(|(name, _)| *name == def.fields[*field].name);
                        attr.map(|(_, attr)| self.type_of(*attr)).transpose()?
                    }
                    (_, derivation) => {
                        let source = derivation.and_then(|(by, param)| Some((by, params[param]?)));
                        is_open |= source.is_none();
                        source.map(|(function, from)| self.derive(function, from)).transpose()?
                    }
                };
                implied.map_or(Ok(()), |implied| self.require_same(implied, ty))?;
            }
        }
        if is_open {
            self.require_verifies(op);
        }
        Ok(())
    }

    fn only_type(&mut self, set: &TypeSet) -> Option<Id> {
        set.exact
            .or_else(|| Some(set.only?(self.scope.cx)))
            .map(|ty| self.add(Term::Type(Some(ty))))
    }

    pub(super) fn derive(&mut self, function: Standard, from: Id) -> Outcome<Id> {
        self.pin(from)?;
        let is_known = |(name, of, _): &&(&str, Id, Id)| {
            *name == function.name && self.find(*of) == self.find(from)
        };
        if let Some((.., known)) = self.derived.iter().find(is_known) {
            return Ok(*known);
        }
        let derived = self.add(Term::Derived(function, from));
        self.derived.push((function.name, from, derived));
        Ok(derived)
    }

    /// Works out each derived type whose source has turned out to be known.
    pub(super) fn settle_derived(&mut self) -> Outcome {
        while let Some((at, from)) =
            self.derived.iter().enumerate().find_map(|(at, it)| Some((at, self.known_type(it.1)?)))
        {
            let ((name, _, derived), from) = (self.derived.swap_remove(at), self.scope.cx.ty(from));
            let ty = if name == Standard::BOOL_LIKE.name {
                from.with_element(drr::TypeId::I1)
            } else {
                from.element_type()
            };
            let known = self.add(Term::Type(Some(ty.id())));
            match self.term(derived) {
                Term::Derived(..) => self.set(derived, Term::Same(known)),
                _ => self.unify(derived, known)?,
            }
        }
        Ok(())
    }

    /// Makes the match test that two types, or ranges of them, are the same.
    pub(super) fn require_same(&mut self, left: Id, right: Id) -> Outcome {
        self.settle_derived()?;
        let (left, right) = (self.flatten(&[left]), self.flatten(&[right]));
        if left.len() != right.len() {
            return cannot("it needs lists of types of different forms to be the same");
        }
        for (left, right) in left.into_iter().zip(right) {
            let is_computed = |ty: Id| {
                matches!(self.term(ty), Term::Derived(..) | Term::Output(..)) && !self.is_range(ty)
            };
            match self.find(left) != self.find(right) && (is_computed(left) || is_computed(right)) {
                true => self.call(Standard::SAME_TYPE, vec![left, right]),
                false if (self.is_hidden(left) || self.is_hidden(right)) && left != right => {
                    return cannot("it compares a type that PDL cannot ask for");
                }
                false => self.unify(left, right)?,
            }
        }
        Ok(())
    }

    /// Makes the match test that a type, or each of a range, meets the constraint that is written as `text`.
    pub(super) fn require_meets(
        &mut self,
        types: Id,
        text: &'a str,
        accepts: fn(Type<'_>) -> bool,
    ) -> Outcome {
        self.settle_derived()?;
        for ty in self.flatten(&[types]) {
            let is_bound = |(of, known): &(Id, &str)| self.find(*of) == ty && *known == text;
            if text == "Any" || (self.known_type(ty).is_none() && self.bounds.iter().any(is_bound))
            {
                continue;
            }
            self.pin(ty)?;
            if let Some(known) = self.known_type(ty) {
                accepts(self.scope.cx.ty(known)).then_some(()).ok_or(Stop::Never)?;
                continue;
            }
            let quantity = if self.is_range(ty) { "all" } else { "is" };
            self.push_call(Call {
                name: format!("{quantity}.{}", text.replace(' ', "")),
                meaning: format!("the constraint on types `{text}`"),
                arguments: vec![ty],
                ..Call::default()
            });
            self.bounds.push((ty, text));
        }
        Ok(())
    }
}

fn set_of(def: &'static OpDef, group: &'static GroupDef) -> Option<&'static TypeSet> {
    match &group.ty {
        TypeRule::In(set) => Some(set),
        TypeRule::Param(param) => def.params.get(*param),
        _ => None,
    }
}

/// The function that derives a type, and the parameter that it derives it from.
fn derivation(rule: &TypeRule) -> Option<(Standard, usize)> {
    match *rule {
        TypeRule::ElementOf(param) => Some((Standard::ELEMENT_OF, param)),
        TypeRule::BoolLike(param) => Some((Standard::BOOL_LIKE, param)),
        _ => None,
    }
}
