//! One `pdl.pattern` as a rule.

use drr::{Location, Op, Value, ValueId};
use drr_compiler::description::{Layout, Place, SourceRule};
use drr_compiler::pattern::{Checks, Pat, Rule, Var};
use drr_compiler::plan::{Does, Plan, PlanError};
use drr_compiler::summary::Summary;
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::Problem;
use super::{Loaded, Loader, MAX_PATTERN_SIZE};
use crate::dialects::handles::sort_of;
use crate::pdl;

/// A pattern on its way to being a rule.
pub(super) struct Translation<'l, 'm> {
    pub(super) loader: &'l mut Loader<'m>,
    pub(super) rule: Rule,
    /// The values that the match binds, or that an action so far has computed.
    pub(super) vars: FxHashMap<ValueId, Var>,
    /// The `pdl.operation`s that the match has reached.
    pub(super) matched: FxHashSet<ValueId>,
    /// Where the `pdl.operation` that binds a name is written.
    pub(super) places: FxHashMap<Var, Place>,
    /// The `pdl.operation` of each of the rule's roots.
    pub(super) roots: Vec<Op<'m>>,
    /// The default location, once something needs it.
    pub(super) location: Option<Var>,
    /// It may use a value where that is not yet defined, or move a use to there.
    pub(super) may_break_dominance: bool,
}

pub(super) fn load<'m>(loader: &mut Loader<'m>, pattern: pdl::Pattern<'m>) -> Loaded {
    let ops: Vec<Op<'m>> = pattern.body().blocks().flat_map(|block| block.ops()).collect();
    let Some((rewrite, matching)) =
        ops.split_last().and_then(|(last, rest)| Some((pdl::Rewrite::new(*last)?, rest)))
    else {
        return Err(Problem::NoRoot.at(*pattern));
    };
    let all = ops.iter().copied().chain(rewrite.body().blocks().flat_map(|block| block.ops()));
    if all.map(|op| 1 + op.operands().len()).sum::<usize>() > MAX_PATTERN_SIZE {
        return Err(Problem::TooLarge.at(*pattern));
    }
    let rule = Rule { benefit: pattern.benefit().into(), ..Rule::new(name(pattern)) };
    let (mut vars, mut matched, roots): (FxHashMap<_, _>, FxHashSet<_>, _) = Default::default();
    vars.reserve(ops.len());
    matched.reserve(ops.len() / 2);
    let mut translation = Translation {
        loader,
        rule,
        vars,
        matched,
        places: FxHashMap::default(),
        roots,
        location: None,
        may_break_dominance: false,
    };
    translation.match_roots(matching, rewrite)?;
    translation.constraints(matching)?;
    translation.rewrite(rewrite)?;

    let Translation { mut rule, places, roots, may_break_dominance, .. } = translation;
    // New ops go before the root, where its own results are not defined yet.
    let extracts = |user: Op<'_>| {
        user.def().is_some_and(|def| def == pdl::ResultOp::DEF || def == pdl::Results::DEF)
    };
    let takes_results = |root: &Op<'_>| root.results().flat_map(Value::users).any(extracts);
    let dominance = if roots.len() > 1 {
        Checks::DOMINANCE.and(Checks::SEVERAL_ROOTS)
    } else if may_break_dominance || roots.iter().any(takes_results) {
        Checks::DOMINANCE
    } else {
        Checks::default()
    };
    rule.checks = Some(Checks::VERIFY.and(Checks::STRICT).and(dominance));
    let plan = Plan::new(&rule).map_err(|error| match error {
        PlanError::Disconnected(root) => Problem::Disconnected.at(roots[root]),
        PlanError::Unbound(_) => Problem::Unbound.at(*pattern),
    })?;
    let summary = Summary::new(&rule, 0);
    let routine = loader.start(&summary).followed_by(&plan);
    let entry = loader.add_rule(rule.name.clone(), summary, &routine);

    let place = pattern.location().file_range();
    let place = place.and_then(|it| Some((it.file.as_str()?.to_owned(), it.line, it.column)));
    let (file, line, column) = place.unwrap_or_default();
    let natives = plan.rewriting.iter().filter_map(|step| match step.does {
        Does::Native(number, ..) => Some((number, loader.signatures[number as usize].name.clone())),
        _ => None,
    });
    let natives = natives.collect();
    let mut layout = Layout { result: place_of(*rewrite), ..Layout::default() };
    let place_of_op = |pat: &Pat| match pat.conjuncts() {
        [Pat::Var(op), Pat::Op(_), ..] => places.get(op).copied(),
        _ => None,
    };
    rule.roots
        .iter()
        .for_each(|root| root.place_tests(Place::default(), &place_of_op, &mut layout.tests));
    loader.written.push((entry, SourceRule { rule, file, line, column, natives, layout }));
    Ok(())
}

pub(super) fn place_of(op: Op<'_>) -> Place {
    match op.location().as_location() {
        Some(Location::File(range)) => Place { line: range.line, column: range.column },
        _ => Place::default(),
    }
}

fn name(pattern: pdl::Pattern<'_>) -> String {
    let location = pattern.location();
    match (pattern.sym_name(), location.file_range()) {
        (Some(name), _) => name.to_owned(),
        (None, Some(place)) => {
            format!("{}:{}", place.file.as_str().unwrap_or_default(), place.line)
        }
        (None, None) => location.to_string(),
    }
}

impl Translation<'_, '_> {
    /// The name of a value, for something that is about to bind it.
    pub(super) fn bind(&mut self, value: Value<'_>) -> Var {
        *self.vars.entry(value.id()).or_insert_with(|| self.rule.var(sort_of(value)))
    }
}
