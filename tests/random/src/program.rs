//! Random programs, made of instances of the rules' patterns and of near misses.

use std::collections::HashMap;

use fastrand::Rng;

use crate::generator::{FIELDS, FieldPat, Kind, Name, OpPat, Pat, Rule, Ty};
use crate::reference::orders;

#[derive(Clone, Copy)]
struct Value {
    number: usize,
    result: usize,
    width: u32,
}

struct Writer<'r> {
    rules: &'r [Rule],
    rng: Rng,
    count: usize,
    lines: Vec<String>,
    /// What can be used here.
    values: Vec<Value>,
    bound: HashMap<Name, Value>,
    numbers: HashMap<Name, i64>,
}

/// The text of one function, with nested regions, graph regions, and blocks that are not in order of dominance.
pub fn function(rules: &[Rule], seed: u64) -> String {
    let values =
        [(0, 32), (1, 32), (2, 8)].map(|(number, width)| Value { number, result: 0, width }).into();
    let (bound, numbers) = Default::default();
    let mut writer = Writer {
        rules,
        rng: Rng::with_seed(seed),
        count: 3,
        lines: Vec::new(),
        values,
        bound,
        numbers,
    };
    let [entry, middle, last] = [(); 3].map(|()| writer.block(2).join("\n"));
    format!(
        "\"t.func\"() ({{\n^entry(%v0: i32, %v1: i32, %v2: i8):\n{entry}\n\"t.jump\"()[^middle] : () -> ()\n\
         ^last:\n{last}\n\"t.jump\"() : () -> ()\n^middle:\n{middle}\n\"t.jump\"()[^middle, ^last] : () -> ()\n}}) : () -> ()\n"
    )
}

impl Writer<'_> {
    fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }

    fn block(&mut self, depth: u32) -> Vec<String> {
        let outer = std::mem::take(&mut self.lines);
        for _ in 0..4 {
            if depth > 0 && self.one_in(5) {
                self.region(depth - 1);
            } else {
                self.instance();
            }
        }
        std::mem::replace(&mut self.lines, outer)
    }

    fn region(&mut self, depth: u32) {
        let visible = self.values.len();
        let mut lines = self.block(depth);
        self.values.truncate(visible);
        let is_graph = self.rng.bool();
        if is_graph {
            self.rng.shuffle(&mut lines);
        }
        let name = if is_graph { "t.graph" } else { "t.scope" };
        self.lines.push(format!("\"{name}\"() ({{\n{}\n}}) : () -> ()", lines.join("\n")));
    }

    fn instance(&mut self) {
        let rule = &self.rules[self.rng.usize(..self.rules.len())];
        self.bound.clear();
        self.numbers.clear();
        let width = if self.one_in(6) { 8 } else { 32 };
        let root = self.exact(&rule.pattern, width);
        for (result, name) in rule.results.iter().enumerate() {
            if name.is_some() || self.one_in(4) {
                self.op("u.sink", &[Value { result, ..root }], "", 0, 0);
            }
        }
        if let Some(&value) = rule.marked.and_then(|name| self.bound.get(&name)) {
            let value = self.disguised(value);
            let mark = self.op("t.mark", &[value], "", 1, value.width);
            self.op("u.sink", &[mark], "", 0, 0);
        }
    }

    fn op(
        &mut self,
        name: &str,
        operands: &[Value],
        fields: &str,
        results: usize,
        width: u32,
    ) -> Value {
        let list =
            |show: fn(&Value) -> String| operands.iter().map(show).collect::<Vec<_>>().join(", ");
        let (uses, types) = (
            list(|it| format!("%v{}#{}", it.number, it.result)),
            list(|it| format!("i{}", it.width)),
        );
        self.count += 1;
        let defined =
            if results == 0 { String::new() } else { format!("%v{}:{results} = ", self.count) };
        let results = vec![format!("i{width}"); results].join(", ");
        self.lines
            .push(format!("{defined}\"{name}\"({uses}) {{{fields}}} : ({types}) -> ({results})"));
        Value { number: self.count, result: 0, width }
    }

    fn old_value(&mut self, width: u32) -> Value {
        let fitting: Vec<&Value> = self.values.iter().filter(|it| it.width == width).collect();
        *fitting[self.rng.usize(..fitting.len())]
    }

    /// Sometimes hides a value behind an op that a rule removes, so that a match appears only later.
    fn disguised(&mut self, value: Value) -> Value {
        if self.one_in(8) { self.op("t.id", &[value], "", 1, value.width) } else { value }
    }

    fn operand(&mut self, pat: &Pat, width: u32) -> Value {
        let width = if self.one_in(40) { 40 - width } else { width };
        let value = if self.one_in(25) { self.old_value(width) } else { self.exact(pat, width) };
        self.disguised(value)
    }

    fn number(&mut self, name: Name) -> i64 {
        let fresh = self.rng.i64(0..3);
        if self.one_in(10) { fresh } else { *self.numbers.entry(name).or_insert(fresh) }
    }

    fn exact(&mut self, pat: &Pat, width: u32) -> Value {
        let constant = match pat {
            Pat::Any => return self.old_value(width),
            Pat::Value(name) => {
                let fresh = self.old_value(width);
                return *self.bound.entry(*name).or_insert(fresh);
            }
            Pat::Op(op) => return self.exact_op(op, width),
            Pat::Or(both) => {
                let option = &both[self.rng.usize(..2)];
                return self.exact(option, width);
            }
            Pat::Typed(inner, Ty::Width(width)) => return self.exact(inner, *width),
            Pat::Typed(inner, Ty::Named(_)) => return self.exact(inner, width),
            Pat::Literal(value) => value + i64::from(self.one_in(12)),
            Pat::Int(name) => self.number(*name),
        };
        let value = self.op("t.num", &[], &format!("value = {constant} : i{width}"), 1, width);
        self.values.push(value);
        value
    }

    fn exact_op(&mut self, pat: &OpPat, width: u32) -> Value {
        let written: Vec<Value> = pat.operands.iter().map(|it| self.operand(it, width)).collect();
        let mut operands: Vec<Value> =
            self.rng.choice(orders(pat)).unwrap().iter().map(|at| written[*at]).collect();
        if pat.rest.is_some() || (pat.kind.is_variadic() && self.one_in(8)) {
            operands.extend((0..self.rng.u8(..3)).map(|_| self.old_value(width)));
        }
        if self.one_in(15) {
            self.rng.shuffle(&mut operands);
        }
        let width = if pat.kind.infers() { operands[0].width } else { width };
        if pat.kind == Kind::Same && operands[1].width != width {
            operands[1] = self.old_value(width);
        }
        let mut fields = Vec::new();
        for field in FIELDS.into_iter().filter(|_| pat.kind == Kind::Tag) {
            let value = match pat.fields.iter().find(|it| it.0 == field && !self.one_in(12)) {
                Some((_, FieldPat::Absent)) => continue,
                Some((_, FieldPat::Is(value))) => *value,
                Some((_, FieldPat::Bind(name))) => self.number(*name),
                None => self.rng.i64(0..3),
            };
            if !(field == "depth" && value == 1 && self.rng.bool()) {
                fields.push(format!("{field} = {value}"));
            }
        }
        let results = if pat.kind == Kind::Pair { 2 } else { 1 };
        let op = self.op(&pat.kind.name(), &operands, &fields.join(", "), results, width);
        self.values.extend((0..results).map(|result| Value { result, ..op }));
        Value { result: pat.result, ..op }
    }
}
