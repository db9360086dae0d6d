//! Native functions for what only drr's commit or a dialect's Rust code can decide, each described in words.
//!
//! MLIR cannot undo a rewrite, so whatever may decline has to be a constraint, which runs before the new ops exist. A
//! description therefore writes those out, in terms of the function's arguments `$0`, `$1` and so on.

use drr_compiler::pattern::{Part, Sort};

use super::terms::{Call, Id, OpTerm, Outcome, Term, Way, cannot};

/// The text of a function's meaning, and the arguments that it names.
#[derive(Default)]
struct Sketch {
    /// They are described to a rewrite, which can be given new ops too.
    is_rewrite: bool,
    arguments: Vec<Id>,
    /// The new ops that it has written out, each with its text.
    ops: Vec<(Id, String)>,
}

impl Sketch {
    fn of(&mut self, way: &Way<'_>, id: Id) -> Outcome<String> {
        let id = way.find(id);
        Ok(match way.term(id) {
            Term::Absent => "nothing".to_owned(),
            Term::List(_, parts) => format!("[{}]", self.all(way, &way.flatten(parts))?),
            _ if self.is_rewrite || !way.is_late(id) => {
                let known = self.arguments.iter().position(|known| *known == id);
                let at = known.unwrap_or(self.arguments.len());
                self.arguments.extend(known.is_none().then_some(id));
                format!("${at}")
            }
            Term::Op(op) => {
                if self.ops.iter().all(|(known, _)| *known != id) {
                    let text = self.op(way, op)?;
                    self.ops.push((id, text));
                }
                format!("%{}", self.ops.iter().take_while(|(known, _)| *known != id).count())
            }
            Term::Value { result_of: Some((op, part)), .. } => match (self.of(way, *op)?, part) {
                (op, Part::At(index)) => format!("{op}#{index}"),
                (op, Part::Group(index) | Part::InGroup(index)) => format!("group {index} of {op}"),
                (op, _) => op,
            },
            _ => {
                return cannot(
                    "it may decline after a helper has built ops, which MLIR cannot undo",
                );
            }
        })
    }

    fn all(&mut self, way: &Way<'_>, ids: &[Id]) -> Outcome<String> {
        Ok(ids.iter().map(|id| self.of(way, *id)).collect::<Outcome<Vec<_>>>()?.join(", "))
    }

    fn op(&mut self, way: &Way<'_>, op: &OpTerm) -> Outcome<String> {
        let mut text = format!("{}({})", op.name.unwrap_or_default(), self.all(way, &op.operands)?);
        // The groups show their sizes.
        for (name, attr) in op.attributes.iter().filter(|it| !it.0.ends_with("SegmentSizes")) {
            text += &format!(" {{{name} = {}}}", self.of(way, *attr)?);
        }
        if !op.types.is_empty() {
            text += &format!(" -> ({})", self.all(way, &op.types)?);
        }
        Ok(text)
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
    /// Calls a function whose meaning `describe` gives, and returns its results.
    fn described(
        &mut self,
        name: String,
        results: Vec<Sort>,
        describe: impl FnOnce(&mut Sketch, &Self) -> Outcome<String>,
    ) -> Outcome<Vec<Id>> {
        let mut sketch = Sketch::default();
        let meaning = describe(&mut sketch, self)?;
        Ok(self.push_call(sketch.into_call(name, meaning, results)))
    }

    pub(super) fn require_verifies(&mut self, op: &OpTerm) -> Outcome {
        let name = format!("verifies.{}", op.name.unwrap_or_default());
        let describe = |sketch: &mut Sketch, way: &Self| {
            let (root, op) = (sketch.of(way, way.root())?, sketch.op(way, op)?);
            Ok(format!("before {root}, a new {op} would verify"))
        };
        self.described(name, Vec::new(), describe).map(drop)
    }

    /// The result types of a new op, with one sort for each group.
    pub(super) fn inferred(&mut self, op: &OpTerm, sorts: Vec<Sort>) -> Outcome<Vec<Id>> {
        self.described(format!("infer.{}", op.name.unwrap_or_default()), sorts, |sketch, way| {
            Ok(format!("the result types that are inferred for a new {}", sketch.op(way, op)?))
        })
    }

    /// Has the dialect of the op that defines `old` decide whether `types` may stand for its own.
    pub(super) fn require_compatible(&mut self, dialect: &str, old: Id, types: Id) -> Outcome {
        let describe = |sketch: &mut Sketch, way: &Self| {
            let (old, types) = (sketch.of(way, old)?, sketch.of(way, types)?);
            Ok(format!(
                "{old} has the type {types}, or one that is compatible with it and with which all its users verify"
            ))
        };
        self.described(format!("compatible.{dialect}"), Vec::new(), describe).map(drop)
    }

    pub(super) fn require_same_length(&mut self, left: Id, right: Id) -> Outcome {
        let describe = |sketch: &mut Sketch, way: &Self| {
            Ok(format!("{} and {} are equally long", sketch.of(way, left)?, sketch.of(way, right)?))
        };
        self.described("same_length".to_owned(), Vec::new(), describe).map(drop)
    }

    /// The attribute that holds the size of each group.
    pub(super) fn counted_sizes(&mut self, groups: &[Id]) -> Outcome<Id> {
        let mut sketch = Sketch { is_rewrite: true, ..Sketch::default() };
        let meaning = format!("an `array<i32>` of the sizes of {}", sketch.all(self, groups)?);
        Ok(self.push_call(sketch.into_call("sizes".to_owned(), meaning, vec![Sort::Attr]))[0])
    }

    pub(super) fn locate(&mut self, op: Id, name: Option<Id>, sources: &[Id]) -> Outcome {
        let mut sketch = Sketch { is_rewrite: true, ..Sketch::default() };
        let (op, sources) = (sketch.of(self, op)?, sketch.all(self, sources)?);
        let mut meaning = format!("gives {op} the fused locations of [{sources}]");
        if let Some(name) = name {
            meaning += &format!(", under the name {}", sketch.of(self, name)?);
        }
        self.push_call(sketch.into_call("locate".to_owned(), meaning, Vec::new()));
        Ok(())
    }

    /// Replaces and erases ops other than the root, or several: `removals` has each op with its new values. MLIR would
    /// do that one at a time, and with no regard to dominance.
    pub(super) fn commit(&mut self, removals: &[(Id, Vec<Id>)]) -> Outcome {
        let list = |sketch: &mut Sketch, way: &Self| {
            let removal = |(op, values): &(Id, Vec<Id>)| {
                let (op, values) = (sketch.of(way, *op)?, sketch.all(way, values)?);
                Ok(format!("{op} with ({values})"))
            };
            Ok(removals.iter().map(removal).collect::<Outcome<Vec<_>>>()?.join(" and "))
        };
        let (rule, built) = (&self.scope.source.rule.name, self.built());
        self.described(format!("{rule}.fits"), Vec::new(), |sketch, way| {
            let (removals, built) = (list(sketch, way)?, sketch.all(way, &built)?);
            Ok(format!(
                "the new ops [{built}] have a place at which, after replacing {removals}, nothing erased is used \
                 and each definition dominates its uses"
            ))
        })?;
        let mut sketch = Sketch { is_rewrite: true, ..Sketch::default() };
        let (removals, built) = (list(&mut sketch, self)?, sketch.all(self, &built)?);
        let meaning = format!("moves [{built}] to that place, and replaces {removals} all at once");
        self.push_call(sketch.into_call(format!("{rule}.commit"), meaning, Vec::new()));
        Ok(())
    }
}
