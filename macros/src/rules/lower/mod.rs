//! From the AST to the compiler's rules, with every check that needs the ops' shapes.
//!
//! A mistake is reported where it is found, and lowering goes on with `Item::Error`, which suits any place. So each
//! mistake is reported once, and all in one build.

mod binding;
mod build;
mod capture;
mod constant;
mod fields;
mod helper;
mod item;
mod named;
mod named_result;
mod new_fields;
mod op_pattern;
mod pattern;
mod pool;
mod replace;
mod result;
mod result_types;
mod schedule;
mod statement;
mod types;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use drr_compiler::pattern::{Checks, Mark, Pat, Rule, Sort, Var};
use drr_compiler::plan::{Does, Plan, PlanError};
use drr_compiler::summary::Summary;
use proc_macro2::{Ident, Span};

use self::item::{Item, Name, OpItem};
pub use self::pool::Pool;
use super::ast;
use super::scope::{Op, Scope};
use crate::diagnostics::Diagnostics;
use crate::rules::native::Native;
use crate::tokens::plain_name;

/// Named patterns can multiply a rule's size, so it is limited after they are expanded.
const MAX_SIZE: u32 = 2000;
const MAX_DEPTH: u32 = 100;
/// Each choice is a nested loop in a static matcher.
const MAX_CHOICES: usize = 100;

/// The rules of one `rules!` that have no mistakes.
pub struct Set<'s> {
    pub rules: Vec<Lowered<'s>>,
    pub pool: Pool<'s>,
}

pub struct Lowered<'s> {
    pub source: &'s ast::Rule,
    pub model: Rule,
    /// Where each test of its patterns is written.
    pub tests: Vec<Span>,
    pub plan: Plan,
    pub summary: Summary,
    /// By the number in each `NativeCall`.
    pub natives: Vec<Native>,
    /// How many Rust values its patterns give.
    pub slots: usize,
    pub unused: Vec<Ident>,
    /// Its Rust code can decline a match.
    pub is_guarded: bool,
    /// It checks types or new ops as it runs.
    pub has_open_checks: bool,
    /// What is known of what its Rust code gives.
    pub known: Vec<(Var, Pat)>,
}

impl<'s> Set<'s> {
    pub fn new(scope: &'s Scope<'s>, source: &'s ast::Source, errors: &mut Diagnostics) -> Set<'s> {
        let (mut pool, mut rules, mut found) = (Pool::new(scope.krate), Vec::new(), Vec::new());
        let mut expanded = HashSet::new();
        for rule in &source.rules {
            rules.extend(Lowerer::new(scope, &mut pool, &mut found, &mut expanded).rule(rule));
        }
        for pattern in &source.patterns {
            named::check_parameters(pattern, &mut found);
            let is_accepted = scope.patterns.contains_key(&plain_name(&pattern.name));
            if is_accepted && !expanded.contains(&pattern.name.to_string()) {
                Lowerer::new(scope, &mut pool, &mut found, &mut expanded)
                    .check_unused_pattern(pattern);
            }
        }

        // Each member of a family, and each use of a named pattern, finds the same mistakes.
        let mut seen = HashSet::new();
        for error in
            found.into_iter().filter(|it| seen.insert((format!("{:?}", it.span()), it.to_string())))
        {
            errors.push(error);
        }
        Set { rules, pool }
    }
}

/// Which pattern's names are meant: the rule's own, or those of one use of a named pattern.
type Env = usize;
const RULE: Env = 0;

/// A matched op, for the check that no field is lost.
struct Matched<'s> {
    op: Op<'s>,
    mentioned: Vec<String>,
    /// A field is misspelled, and may have meant any of the others.
    has_unknown_field: bool,
}

struct Lowerer<'s, 'a> {
    scope: &'s Scope<'s>,
    pool: &'a mut Pool<'s>,
    errors: &'a mut Vec<syn::Error>,
    /// The named patterns that some rule uses.
    expanded: &'a mut HashSet<String>,
    failed: bool,
    has_conflict: bool,
    size: u32,
    depth: u32,

    rule: Rule,
    /// By mark.
    spans: Vec<Span>,
    types: types::Types,
    /// What is bound on the way through the alternatives that is being lowered. A later one shadows an earlier.
    names: Vec<Name<'s>>,
    /// All alternatives bind a name to one variable.
    vars: HashMap<(Env, String, bool), Var>,
    slots: Vec<(Env, String)>,
    used: HashSet<String>,
    uses: Vec<named::Use<'s>>,
    matched: Vec<Matched<'s>>,
    roots: Vec<OpItem<'s>>,

    natives: Vec<Native>,
    is_guarded: bool,
    known: Vec<(Var, Pat)>,
    rewrite: result::Rewrite<'s>,
}

impl<'s, 'a> Lowerer<'s, 'a> {
    fn new(
        scope: &'s Scope<'s>,
        pool: &'a mut Pool<'s>,
        errors: &'a mut Vec<syn::Error>,
        expanded: &'a mut HashSet<String>,
    ) -> Self {
        Lowerer {
            scope,
            pool,
            errors,
            expanded,
            failed: false,
            has_conflict: false,
            size: 0,
            depth: 0,
            rule: Rule::new(String::new()),
            spans: Vec::new(),
            types: types::Types::default(),
            names: Vec::new(),
            vars: HashMap::new(),
            slots: Vec::new(),
            used: HashSet::new(),
            uses: vec![named::Use::default()],
            matched: Vec::new(),
            roots: Vec::new(),
            natives: Vec::new(),
            is_guarded: false,
            known: Vec::new(),
            rewrite: result::Rewrite::default(),
        }
    }

    fn error(&mut self, span: Span, message: impl Display) {
        self.report(syn::Error::new(span, message));
    }

    fn report(&mut self, error: syn::Error) {
        // Past the limit, all that follows is a consequence of stopping short.
        if self.size <= MAX_SIZE {
            self.errors.push(error);
        }
        self.failed = true;
    }

    /// Runs `lower` one level deeper, unless the rule is too large.
    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.size >= MAX_SIZE || self.depth >= MAX_DEPTH {
            self.error(
                span,
                format!(
                    "this rule is too large: the limit is {MAX_SIZE} parts, nested {MAX_DEPTH} deep"
                ),
            );
            self.size = MAX_SIZE + 1;
            return None;
        }
        (self.size, self.depth) = (self.size + 1, self.depth + 1);
        let result = lower(self);
        self.depth -= 1;
        Some(result)
    }

    fn marked(&mut self, pat: Pat, span: Span) -> Pat {
        self.spans.push(span);
        pat.marked(Mark(self.spans.len() as u32 - 1))
    }

    /// Takes the marks out of the roots, and returns where each of their tests is written.
    fn unmark(&mut self, name: Span) -> Vec<Span> {
        let span_of = |pat: &Pat| {
            if let Pat::At(mark, _) = pat { Some(self.spans[mark.0 as usize]) } else { None }
        };
        let mut tests = Vec::new();
        for root in &mut self.rule.roots {
            root.place_tests(name, &span_of, &mut tests);
            root.unmark();
        }
        tests
    }

    fn rule(mut self, source: &'s ast::Rule) -> Option<Lowered<'s>> {
        self.rule.name = plain_name(&source.name);
        for root in &source.roots {
            let var = self.rule.var(Sort::Op);
            let (pat, item) = self.op_pattern(root, RULE, op_pattern::Wanted::Root);
            self.rule.roots.push(Pat::all([pat, Pat::Var(var)]));
            self.rewrite.root_aliases.extend(item.vars.iter().map(|alias| (*alias, var)));
            self.roots.push(OpItem { var, ..item.op });
        }
        let (options, tests) = (&source.options, self.unmark(source.name.span()));
        let ops = self.rule.roots.iter().map(Pat::op_count).sum::<u32>().cast_signed();
        self.rule.benefit = options.benefit.unwrap_or(ops).saturating_add(options.extra_benefit);

        self.guard(&source.guard);
        self.statements(source);
        if self.failed {
            return None;
        }
        let plan = self.plan(source)?;
        let is_unused = |name: &&Name<'_>| {
            name.env == RULE
                && !matches!(name.item, Item::Rust { .. })
                && !self.used.contains(&name.text)
        };
        let unused = self.names.iter().filter(is_unused).map(|name| name.ident.clone()).collect();
        let has_open_checks = self.rewrite.has_open_checks
            || self.rule.checks.is_some_and(|it| it.has(Checks::DOMINANCE));
        let summary = Summary::new(&self.rule, 0);
        let Lowerer { rule: model, natives, slots, is_guarded, known, .. } = self;
        Some(Lowered {
            source,
            model,
            tests,
            plan,
            summary,
            natives,
            slots: slots.len(),
            unused,
            is_guarded,
            has_open_checks,
            known,
        })
    }

    fn plan(&mut self, source: &ast::Rule) -> Option<Plan> {
        let is_choice = |step: &&drr_compiler::plan::Step| matches!(step.does, Does::Choose { .. });
        match Plan::new(&self.rule) {
            Ok(plan) if plan.matching.iter().filter(is_choice).count() <= MAX_CHOICES => {
                return Some(plan);
            }
            Ok(_) => {
                let message = format!(
                    "this rule has more than {MAX_CHOICES} alternatives and commutative ops"
                );
                self.error(source.name.span(), message);
            }
            Err(PlanError::Disconnected(root)) => {
                self.error(
                    source.roots[root].span,
                    "this root shares no value with the others, so it cannot be found",
                );
            }
            Err(PlanError::Unbound(_)) => {
                self.error(source.name.span(), "this rule reads a name before it is bound")
            }
        }
        None
    }
}
