//! Proving that a rule can never fire, or never stop. Both answer "no" when unsure.

use crate::pattern::{
    Action, AttrKey, Build, Count, Expr, ListPat, OpPat, Part, Pat, Piece, Rule, Var,
};

/// How many pairs of patterns one proof may compare. Operand orders could otherwise take exponential time.
const FUEL: u32 = 10_000;

/// Whether `better` rewrites every op at which `worse` matches, given that it never declines a match.
pub fn shadows(better: &Rule, worse: &Rule) -> bool {
    match (better.roots.as_slice(), worse.roots.first()) {
        ([general], Some(specific)) => covers(general, specific),
        _ => false,
    }
}

/// Whether a rule's pattern matches some op that the rule builds, given that it never declines a match.
///
/// `natives` says what is known of the results of its native calls.
pub fn matches_own_result(rule: &Rule, natives: &[(Var, Pat)]) -> bool {
    let [root] = rule.roots.as_slice() else { return false };
    let mut known: Vec<Pat> = (0..rule.vars.len() as u32).map(|var| Pat::Var(Var(var))).collect();
    for (var, fact) in natives {
        known[var.0 as usize] = Pat::all([Pat::Var(*var), fact.clone()]);
    }
    let mut sizes = vec![1_u32; known.len()];
    for action in &rule.actions {
        let Action::Let(var, expr) = action else { continue };
        let mut size = 1_u32;
        let mut of = |var: Var| {
            size = size.saturating_add(sizes[var.0 as usize]);
            if size < FUEL { known[var.0 as usize].clone() } else { Pat::Any }
        };
        let fact = match expr {
            Expr::Constant(constant) => Pat::Equals(*constant),
            Expr::Int(value, _) => Pat::Int(Some(*value)),
            Expr::Float(value, _) => Pat::Float(Some(*value)),
            Expr::BuildConstant { attr, .. } => Pat::Constant(Box::new(of(*attr))),
            Expr::Results(op, part) => Pat::ResultOf(*part, Box::new(of(*op))),
            Expr::Build(build) => built(build, &mut of),
            _ => continue,
        };
        if matches!(expr, Expr::Build(_)) && covers(root, &fact) {
            return true;
        }
        known[var.0 as usize] = Pat::all([Pat::Var(*var), fact]);
        sizes[var.0 as usize] = size;
    }
    false
}

fn built(build: &Build, of: &mut impl FnMut(Var) -> Pat) -> Pat {
    let mut op = OpPat { name: Some(build.name), ..OpPat::default() };
    for (index, piece) in (0..).zip(&build.operands) {
        let Piece::One(operand) = piece else { break };
        op.operands.push((Part::At(index), of(*operand)));
    }
    op.attributes.extend(build.attributes.iter().map(|(key, attr)| (*key, of(*attr))));
    Pat::Op(Box::new(op))
}

/// Whether all that `specific` matches is matched by `general`.
fn covers(general: &Pat, specific: &Pat) -> bool {
    match specific
        .conjuncts()
        .iter()
        .find_map(|pat| if let Pat::Or(options) = pat { Some(options) } else { None })
    {
        Some(options) => options.iter().all(|option| covers(general, option)),
        None => Proof { bound: Vec::new(), fuel: FUEL }.covers(general, specific),
    }
}

struct Proof<'p> {
    /// What each name of the general pattern stands for in the specific one.
    bound: Vec<(Var, &'p Pat)>,
    fuel: u32,
}

impl<'p> Proof<'p> {
    fn attempt(&mut self, prove: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = self.bound.len();
        prove(self) || {
            self.bound.truncate(before);
            false
        }
    }

    fn covers(&mut self, general: &Pat, specific: &'p Pat) -> bool {
        let Some(fuel) = self.fuel.checked_sub(1) else { return false };
        self.fuel = fuel;
        match general {
            Pat::Any => true,
            Pat::All(parts) => parts.iter().all(|part| self.covers(part, specific)),
            Pat::Or(options) => {
                options.iter().any(|option| self.attempt(|proof| proof.covers(option, specific)))
            }
            Pat::Var(var) => match self.bound.iter().find(|(bound, _)| bound == var) {
                Some((_, earlier)) => {
                    let is_shared = |pat: &Pat| {
                        matches!(pat, Pat::Var(_)) && specific.conjuncts().contains(pat)
                    };
                    earlier.conjuncts().iter().any(is_shared)
                }
                None => {
                    self.bound.push((*var, specific));
                    true
                }
            },
            Pat::Results(_, inner) | Pat::Typed(inner)
                if self.attempt(|proof| proof.covers(inner, &Pat::Any)) =>
            {
                true
            }
            _ => specific
                .conjuncts()
                .iter()
                .any(|fact| self.attempt(|proof| proof.follows(general, fact))),
        }
    }

    fn follows(&mut self, general: &Pat, fact: &'p Pat) -> bool {
        match (general, fact) {
            (Pat::Present(general), Pat::Present(fact))
            | (Pat::Constant(general), Pat::Constant(fact))
            | (Pat::Typed(general), Pat::Typed(fact)) => self.covers(general, fact),
            (Pat::Results(a, general), Pat::Results(b, fact))
            | (Pat::ResultOf(a, general), Pat::ResultOf(b, fact)) => {
                a == b && self.covers(general, fact)
            }
            (Pat::Op(general), Pat::Op(fact)) => self.op(general, fact),
            (Pat::Int(None), Pat::Int(_)) | (Pat::Float(None), Pat::Float(_)) => true,
            (Pat::Float(Some(a)), Pat::Float(Some(b))) => a.to_bits() == b.to_bits(),
            (Pat::List(general), Pat::List(fact)) => {
                let shape =
                    |list: &ListPat| (list.front.len(), list.rest.is_some(), list.back.len());
                let items =
                    |list: &'p ListPat| list.front.iter().chain(&list.rest).chain(&list.back);
                let mut pairs =
                    general.front.iter().chain(&general.rest).chain(&general.back).zip(items(fact));
                shape(general) == shape(fact)
                    && general.any_order >= fact.any_order
                    && pairs.all(|(general, fact)| self.covers(general, fact))
            }
            (Pat::Where(_), _) => false,
            _ => general.children().is_empty() && general == fact,
        }
    }

    fn op(&mut self, general: &OpPat, fact: &'p OpPat) -> bool {
        fn find<K: PartialEq + Copy>(parts: &[(K, Pat)], key: K) -> &Pat {
            parts.iter().find(|(other, _)| *other == key).map_or(&Pat::Any, |(_, pat)| pat)
        }

        let counts = [
            (general.operand_count, fact.operand_count),
            (general.result_count, fact.result_count),
        ];
        let swapped =
            |op: &OpPat| op.either.iter().map(|index| op.operands[*index].0).collect::<Vec<_>>();
        let attribute =
            |(key, pat): &(AttrKey, Pat)| self.covers(pat, find(&fact.attributes, *key));
        if general.name.is_some_and(|name| fact.name != Some(name))
            || counts.iter().any(|(general, fact)| *general != Count::Any && general != fact)
            || !general.attributes.iter().all(attribute)
        {
            return false;
        }
        // Where only the specific pattern swaps two operands, nothing is known of either.
        let unknown: Vec<Part> = (fact.either.iter())
            .filter(|index| !swapped(general).contains(&fact.operands[**index].0))
            .flat_map(|index| [fact.operands[*index].0, fact.operands[index + 1].0])
            .collect();
        let known = |part: Part| {
            if unknown.contains(&part) { &Pat::Any } else { find(&fact.operands, part) }
        };

        let mut operands = general.operands.iter().enumerate();
        while let Some((index, (part, pat))) = operands.next() {
            let holds = match general.either.contains(&index).then(|| operands.next()).flatten() {
                Some((_, (other_part, other))) => {
                    [(*part, *other_part), (*other_part, *part)].into_iter().any(|(a, b)| {
                        self.attempt(|proof| {
                            proof.covers(pat, known(a)) && proof.covers(other, known(b))
                        })
                    })
                }
                None => self.covers(pat, known(*part)),
            };
            if !holds {
                return false;
            }
        }
        general
            .regions
            .iter()
            .chain(&general.successors)
            .all(|(_, pat)| self.covers(pat, &Pat::Any))
    }
}
