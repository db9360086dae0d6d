//! Native functions for what only drr's commit or a dialect's Rust code can decide, each described in words.
//!
//! MLIR cannot undo a rewrite, so whatever may decline should be a constraint, which runs before the new ops exist. A
//! description therefore writes those out, in terms of the function's arguments `$0`, `$1` and so on.

use drr_compiler::pattern::{Part, Sort};

use super::terms::{Call, Id, OpTerm, Term, Way};

/// The text of a function's meaning, and the arguments that it names.
#[derive(Default)]
struct Sketch {
    /// The function is a rewrite, and so can be given new ops.
    is_rewrite: bool,
    arguments: Vec<Id>,
    /// The new ops that it has written out, each with its text.
    ops: Vec<(Id, String)>,
}

impl Sketch {
    fn of(&mut self, way: &Way<'_>, id: Id) -> String {
        let id = way.find(id);
        let is_yet_to_build = !self.is_rewrite && way.is_late(id);
        match way.term(id) {
            Term::Absent => "nothing".to_owned(),
            Term::List(_, parts) => format!("[{}]", self.all(way, &way.flatten(parts))),
            Term::Op(op) if is_yet_to_build => {
                if self.ops.iter().all(|(known, _)| *known != id) {
                    let text = self.op(way, op);
                    self.ops.push((id, text));
                }
                format!("%{}", self.ops.iter().take_while(|(known, _)| *known != id).count())
            }
            Term::Value { result_of: Some((op, part)), .. } if is_yet_to_build => {
                match (self.of(way, *op), part) {
                    (op, Part::At(index)) => format!("{op}#{index}"),
                    (op, Part::Group(at) | Part::InGroup(at)) => format!("group {at} of {op}"),
                    (op, _) => op,
                }
            }
            _ => {
                if !self.arguments.contains(&id) {
                    self.arguments.push(id);
                }
                format!("${}", self.arguments.iter().take_while(|known| **known != id).count())
            }
        }
    }

    fn all(&mut self, way: &Way<'_>, ids: &[Id]) -> String {
        ids.iter().map(|id| self.of(way, *id)).collect::<Vec<_>>().join(", ")
    }

    fn op(&mut self, way: &Way<'_>, op: &OpTerm) -> String {
        let mut text = format!("{}({})", op.name.unwrap_or_default(), self.all(way, &op.operands));
        // The groups show their sizes.
        for (name, attr) in op.attributes.iter().filter(|it| !it.0.ends_with("SegmentSizes")) {
            text += &format!(" {{{name} = {}}}", self.of(way, *attr));
        }
        if !op.types.is_empty() {
            text += &format!(" -> ({})", self.all(way, &op.types));
        }
        text
    }

    fn into_call(self, name: String, mut meaning: String, results: Vec<Sort>) -> Call {
        for (at, (_, text)) in self.ops.iter().enumerate() {
            meaning += &format!("; %{at} is a new {text}");
        }
        let Sketch { arguments, is_rewrite, .. } = self;
        Call { name, meaning, arguments, results, is_rewrite, is_rule_code: false }
    }
}

impl Way<'_> {
    /// Calls a function whose meaning `describe` gives, and returns its results. It is a constraint, unless it needs
    /// what a helper has built.
    fn described(
        &mut self,
        name: String,
        results: Vec<Sort>,
        describe: impl Fn(&mut Sketch, &Self) -> String,
    ) -> Vec<Id> {
        let mut sketch = Sketch::default();
        let meaning = describe(&mut sketch, self);
        if sketch.arguments.iter().any(|id| self.is_late(*id)) {
            return self.described_rewrite(name, results, describe);
        }
        self.push_call(sketch.into_call(name, meaning, results))
    }

    fn described_rewrite(
        &mut self,
        name: String,
        results: Vec<Sort>,
        describe: impl Fn(&mut Sketch, &Self) -> String,
    ) -> Vec<Id> {
        let mut sketch = Sketch { is_rewrite: true, ..Sketch::default() };
        let meaning = describe(&mut sketch, self);
        self.push_call(sketch.into_call(name, meaning, results))
    }

    pub(super) fn require_verifies(&mut self, op: &OpTerm) {
        let name = format!("verifies.{}", op.name.unwrap_or_default());
        self.described(name, Vec::new(), |sketch, way| {
            let (root, op) = (sketch.of(way, way.root()), sketch.op(way, op));
            format!("before {root}, a new {op} would verify")
        });
    }

    /// The result types of a new op, with one sort for each group.
    pub(super) fn inferred(&mut self, op: &OpTerm, sorts: Vec<Sort>) -> Vec<Id> {
        self.described(format!("infer.{}", op.name.unwrap_or_default()), sorts, |sketch, way| {
            format!("the result types that are inferred for a new {}", sketch.op(way, op))
        })
    }

    /// Tests that `new` can replace `old`, whose op is of a dialect with a `compatible` function if that is named.
    pub(super) fn require_replaces(&mut self, old: Id, new: Id, lenient: Option<&str>) {
        let name = lenient.map_or("replaces".to_owned(), |dialect| format!("compatible.{dialect}"));
        let or = lenient.map(|_| ", or compatible ones with which all their users verify");
        self.described(name, Vec::new(), |sketch, way| {
            let (old, new) = (sketch.of(way, old), sketch.of(way, new));
            format!("{old} and {new} have the same types{}", or.unwrap_or_default())
        });
    }

    pub(super) fn require_same_length(&mut self, left: Id, right: Id) {
        self.described("same_length".to_owned(), Vec::new(), |sketch, way| {
            format!("{} and {} are equally long", sketch.of(way, left), sketch.of(way, right))
        });
    }

    /// The attribute that holds the size of each group.
    pub(super) fn counted_sizes(&mut self, groups: &[Id]) -> Id {
        self.described_rewrite("sizes".to_owned(), vec![Sort::Attr], |sketch, way| {
            format!("an `array<i32>` of the sizes of {}", sketch.all(way, groups))
        })[0]
    }

    pub(super) fn locate(&mut self, op: Id, name: Option<Id>, sources: &[Id]) {
        self.described_rewrite("locate".to_owned(), Vec::new(), |sketch, way| {
            let (op, sources) = (sketch.of(way, op), sketch.all(way, sources));
            let name = name.map(|name| format!(", under the name {}", sketch.of(way, name)));
            format!("gives {op} the fused locations of [{sources}]{}", name.unwrap_or_default())
        });
    }

    /// Replaces and erases ops other than the root, or several: `removals` has each op with its new values. MLIR would
    /// do that one at a time, and with no regard to dominance.
    pub(super) fn commit(&mut self, removals: &[(Id, Vec<Id>)]) {
        let parts = |sketch: &mut Sketch, way: &Self| {
            let removal = |(op, values): &(Id, Vec<Id>)| {
                format!("{} with ({})", sketch.of(way, *op), sketch.all(way, values))
            };
            let removals = removals.iter().map(removal).collect::<Vec<_>>().join(" and ");
            (removals, sketch.all(way, &way.built()))
        };
        let rule = &self.scope.source.rule.name;
        self.described(format!("{rule}.fits"), Vec::new(), |sketch, way| {
            let (removals, built) = parts(sketch, way);
            format!(
                "the new ops [{built}] have a place at which, after replacing {removals}, nothing erased is used \
                 and each definition dominates its uses"
            )
        });
        self.described_rewrite(format!("{rule}.commit"), Vec::new(), |sketch, way| {
            let (removals, built) = parts(sketch, way);
            format!("moves [{built}] to that place, and replaces {removals} all at once")
        });
    }
}
