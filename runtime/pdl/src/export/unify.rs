//! Making terms one.

use super::terms::{Id, OpTerm, Outcome, Stop, Term, Way, cannot};
use crate::natives::Standard;
use drr_compiler::pattern::Sort;

impl Way<'_> {
    pub(super) fn unify(&mut self, left: Id, right: Id) -> Outcome {
        let (left, right) = (self.find(left), self.find(right));
        if left == right {
            return Ok(());
        }
        if let (Term::Types, Term::Types) = (&self.terms[left], &self.terms[right]) {
            // MLIR does not compare a range of types that a pattern names twice.
            self.call(Standard::SAME_TYPES, vec![left, right]);
            return Ok(());
        }
        let (kept, other) =
            (self.terms[left].clone(), std::mem::replace(&mut self.terms[right], Term::Same(left)));
        match (kept, other) {
            (Term::Absent, Term::Absent) => {}
            (Term::Absent, _) | (_, Term::Absent) => return Err(Stop::Never),
            (Term::Type(a), Term::Type(b)) => self.terms[left] = Term::Type(agree(a, b)?),
            (hidden @ Term::Hidden(_), Term::Type(None))
            | (Term::Type(None), hidden @ Term::Hidden(_)) => {
                self.terms[left] = hidden;
            }
            (Term::Attr { value: a, ty: a_type }, Term::Attr { value: b, ty: b_type }) => {
                self.terms[left] = Term::Attr { value: agree(a, b)?, ty: a_type.or(b_type) };
                a_type.zip(b_type).map_or(Ok(()), |(a, b)| self.unify(a, b))?;
            }
            (Term::Value { ty, result_of: a }, Term::Value { ty: other_type, result_of: b }) => {
                self.terms[left] = Term::Value { ty, result_of: a.or(b) };
                self.unify_types(ty, other_type)?;
                if let Some(((a, a_part), (b, b_part))) = a.zip(b) {
                    agree(Some(a_part), Some(b_part))?;
                    self.unify(a, b)?;
                }
            }
            (Term::Op(a), Term::Op(b)) => self.unify_ops(left, a, b)?,
            (Term::List(_, a), Term::List(_, b))
                if a.iter().chain(&b).all(|item| !self.is_range(*item)) =>
            {
                agree(Some(a.len()), Some(b.len()))?;
                a.into_iter().zip(b).try_for_each(|(a, b)| self.unify(a, b))?;
            }
            (Term::Length(a), Term::Length(b)) => match (self.size(a), self.size(b)) {
                (Some(a), Some(b)) => _ = agree(Some(a), Some(b))?,
                _ if self.flatten(&[a]) == self.flatten(&[b]) => {}
                // An op that may have any results turns out to need that many.
                (None, Some(count)) if self.lengthen(&[a], count, false) => {}
                // Those come from Rust code, and `require_replaces` counts them.
                _ if self.is_hidden(b) => {}
                _ => self.require_same_length(a, b),
            },
            _ => {
                return cannot(
                    "it compares something that it computes, or lists of different forms",
                );
            }
        }
        Ok(())
    }

    /// Makes the types of one value one. Unlike two ranges of types that happen to be equal, that takes no test.
    pub(super) fn unify_types(&mut self, left: Id, right: Id) -> Outcome {
        let (left, right) = (self.find(left), self.find(right));
        match (&self.terms[left], &self.terms[right]) {
            _ if left == right => {}
            (Term::Types, _) if self.is_range(right) => self.terms[left] = Term::Same(right),
            (_, Term::Types) if self.is_range(left) => self.terms[right] = Term::Same(left),
            _ => self.unify(left, right)?,
        }
        Ok(())
    }

    /// If `types` end in a range that may be any, gives them `count` single types, and then with `has_rest` a range.
    pub(super) fn lengthen(&mut self, types: &[Id], count: usize, has_rest: bool) -> bool {
        let types = self.flatten(types);
        let Some((&last, front)) = types.split_last() else { return false };
        let is_open = matches!(self.term(last), Term::Types)
            && front.len() + usize::from(has_rest) <= count
            && front.iter().all(|ty| !self.is_range(*ty));
        if is_open {
            let more = (front.len()..count).map(|_| Term::Type(None));
            let more = more.chain(has_rest.then_some(Term::Types)).map(|ty| self.add(ty)).collect();
            self.set(last, Term::List(Sort::Types, more));
        }
        is_open
    }

    fn unify_ops(&mut self, id: Id, mut kept: OpTerm, other: OpTerm) -> Outcome {
        if other.name.is_none() && other.types.is_empty() {
            return Ok(());
        }
        if kept.name.is_none() && kept.types.is_empty() {
            self.terms[id] = Term::Op(other);
            return Ok(());
        }
        agree(kept.name, other.name)?;
        let forms = |ids: &[Id]| ids.iter().map(|id| self.sort(*id)).collect::<Vec<_>>();
        if forms(&kept.operands) != forms(&other.operands)
            || forms(&kept.types) != forms(&other.types)
        {
            return cannot("it takes one op apart in two ways");
        }
        let mut pairs: Vec<_> = kept.operands.iter().copied().zip(other.operands).collect();
        for (name, attr) in other.attributes {
            match kept.attributes.iter().find(|(known, _)| *known == name) {
                Some((_, known)) => pairs.push((*known, attr)),
                None => kept.attributes.push((name, attr)),
            }
        }
        let types: Vec<_> = kept.types.iter().copied().zip(other.types).collect();
        self.terms[id] = Term::Op(kept);
        types.into_iter().try_for_each(|(a, b)| self.unify_types(a, b))?;
        pairs.into_iter().try_for_each(|(a, b)| self.unify(a, b))
    }
}

fn agree<T: PartialEq>(left: Option<T>, right: Option<T>) -> Outcome<Option<T>> {
    if left.is_some() && right.is_some() && left != right {
        Err(Stop::Never)
    } else {
        Ok(left.or(right))
    }
}
