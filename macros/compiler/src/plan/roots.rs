//! Finding a rule's further roots, by going up from what is matched already through its users.

use super::{Arg, Does, PlanError, Planner, Reg};
use crate::pattern::{Pat, Sort, Var};
use crate::primitive::Primitive as P;

/// A bound name in a root's pattern, and how many ops lie between it and the root, the root included.
type Anchor = (usize, Var);

impl<'r> Planner<'r> {
    pub(super) fn match_roots(&mut self) -> Result<(), PlanError> {
        let rule = self.rule;
        let mut roots = vec![Arg::Reg(Reg::ROOT)];
        rule.roots.iter().take(1).for_each(|first| self.pattern(first, roots[0], Sort::Op));

        let mut waiting: Vec<usize> = (1..rule.roots.len()).collect();
        while let Some(&first) = waiting.first() {
            let found = waiting
                .iter()
                .enumerate()
                .find_map(|(at, root)| Some((at, self.anchor(&rule.roots[*root])?)));
            let (at, anchor) = found.ok_or(PlanError::Disconnected(first))?;
            let pat = &rule.roots[waiting[at]];
            if let Some(Pat::At(mark, _)) = pat.conjuncts().first() {
                self.mark = *mark;
            }
            let root = self.climb(anchor)?;
            for other in &roots {
                self.call(P::Differ, &[root, *other]);
            }
            self.pattern(&rule.roots[waiting.remove(at)], root, Sort::Op);
            roots.push(root);
        }
        Ok(())
    }

    /// The nearest anchor. A list is the last resort, since an empty one has no users.
    fn anchor(&self, pat: &Pat) -> Option<Anchor> {
        let is_list = |var: Var| self.rule.sort(var) == Sort::Values;
        self.anchors(pat).into_iter().min_by_key(|&(height, var)| (is_list(var), height, var))
    }

    /// The anchors that every match of `pat` has.
    fn anchors(&self, pat: &Pat) -> Vec<Anchor> {
        match pat {
            Pat::Var(var) if self.bound[var.0 as usize].is_some() => match self.rule.sort(*var) {
                Sort::Op | Sort::Value | Sort::Values => vec![(0, *var)],
                _ => Vec::new(),
            },
            Pat::Or(options) => {
                let each = options.iter().map(|option| self.anchors(option));
                each.reduce(|common, next| {
                    common.into_iter().filter(|anchor| next.contains(anchor)).collect()
                })
                .unwrap_or_default()
            }
            Pat::Op(op) => {
                let below = op.operands.iter().flat_map(|(_, operand)| self.anchors(operand));
                below.map(|(height, var)| (height + 1, var)).collect()
            }
            Pat::Results(_, inner) => {
                self.anchors(inner).into_iter().filter(|(height, _)| *height == 0).collect()
            }
            _ => pat.children().into_iter().flat_map(|child| self.anchors(child)).collect(),
        }
    }

    /// Goes through every op that is at the anchor's height above it.
    fn climb(&mut self, (height, var): Anchor) -> Result<Arg, PlanError> {
        let (mut here, mut sort) = (self.read(var)?, self.rule.sort(var));
        if sort == Sort::Values {
            (here, sort) = (self.get(P::Item, &[here, Arg::Word(0)]), Sort::Value);
        }
        for _ in 0..height {
            let value = if sort == Sort::Op { self.each_result(here) } else { here };
            let first = self.get(P::FirstUse, &[value, Arg::Reg(Reg::ROOT)]);
            let choice = self.register();
            self.push(Does::Choose { choice, first, next: P::NextUse, limit: first });
            (here, sort) = (self.get(P::User, &[Arg::Reg(choice)]), Sort::Op);
        }
        Ok(if sort == Sort::Op { here } else { self.get(P::DefiningOp, &[here]) })
    }

    fn each_result(&mut self, op: Arg) -> Arg {
        let results = self.get(P::Results, &[op]);
        let count = self.get(P::Length, &[results]);
        self.call(P::AtLeast, &[count, Arg::Word(1)]);
        let index = self.choose(count);
        self.get(P::Item, &[results, Arg::Reg(index)])
    }
}
