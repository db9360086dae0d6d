//! A tensor dialect and its rules, as the author of a compiler for neural networks would write them.
//!
//! Each line of a `.cases` file is `term => term`, or a term that must stay as it is. A term is an argument, a constant
//! `elements:sizes`, or `op(terms){fields}`. Equal terms are one op.

mod dialect;
mod meaning;
mod rules;

use std::collections::{BTreeMap, HashMap};

use drr::{At, Context, Greedy, Module, NewOp, RuleSet, Value, ValueId};
use drr_dialects::func;

use crate::language::harness::{cut, print_op};

const ARGUMENTS: [(&str, &str); 12] = [
    ("x", "2x3"),
    ("y", "2x3"),
    ("z", "3x2"),
    ("square", "2x2"),
    ("row", "1x3"),
    ("empty", "0x3"),
    ("cube", "2x3x4"),
    ("image", "1x5x2"),
    ("filter", "3x2x3"),
    ("a", "3"),
    ("b", "3"),
    ("c", "3"),
];

/// A function that uses the value of one term.
struct Program {
    module: Module,
    at: At,
    values: HashMap<String, ValueId>,
}

impl Program {
    fn of(cx: &Context, term: &str) -> Module {
        let arguments = ARGUMENTS.map(|(name, sizes)| format!("%{name}: tensor<{sizes}xf32>"));
        let module =
            Module::parse(cx, &format!("func.func @f({}) {{ return }}", arguments.join(", ")))
                .unwrap();
        let end = module.walk().find_map(func::Return::new).unwrap();
        let arguments = ARGUMENTS.iter().zip(end.block().unwrap().arguments());
        let values = arguments.map(|((name, _), value)| ((*name).to_owned(), value.id())).collect();
        let mut program = Program { at: At::Before(end.id()), values, module };
        let value = program.build(cx, term);
        program.module.build(program.at, NewOp::named("test.use").operands([value])).unwrap();
        program.module.verify().unwrap();
        program.module
    }

    fn build(&mut self, cx: &Context, term: &str) -> ValueId {
        if let Some(value) = self.values.get(term) {
            return *value;
        }
        let (call, fields) = cut(term, '{');
        let op = match (cut(call, ':'), cut(call, '(')) {
            ((_, ""), (name, operands)) => {
                let (mut rest, mut values) = (operands.strip_suffix(')').expect(term), Vec::new());
                while let (operand, later) = cut(rest, ',')
                    && !operand.is_empty()
                {
                    values.push(self.build(cx, operand));
                    rest = later;
                }
                let fields =
                    cx.parse_attr(&format!("{{{}}}", fields.trim_end_matches('}'))).unwrap();
                let op = NewOp::named(format!("nn.{name}")).operands(values);
                fields.as_dictionary().unwrap().iter().fold(op, |op, (name, value)| {
                    let value = match name {
                        "axis" => cx.index_attr(value.as_i64().unwrap()),
                        "activation" => cx
                            .parse_attr(&format!("#nn.activation<{}>", value.as_str().unwrap()))
                            .unwrap(),
                        _ => value
                            .to_i64s()
                            .filter(|_| value.as_array().is_some())
                            .map_or(value, |items| cx.i64_array(&items)),
                    };
                    op.attr(name.to_owned(), value)
                })
            }
            ((elements, sizes), _) => {
                let value =
                    cx.parse_attr(&format!("dense<{elements}> : tensor<{sizes}xf32>")).unwrap();
                dialect::nn::Constant::build(cx, value)
            }
        };
        let value = self.module.build_value(self.at, op).expect(term);
        *self.values.entry(term.to_owned()).or_insert(value)
    }
}

fn output(module: &Module) -> Value<'_> {
    module.walk().find(|op| op.name() == "test.use").unwrap().operand(0).unwrap()
}

fn print(module: &Module) -> String {
    print_op(output(module).users().next().unwrap())
}

/// Each case must give its expected term and the same numbers as before, and each rule must fire in some case.
fn check(rules: &dyn RuleSet, cases: &str) {
    let cx = Context::new().with(func::Dialect).with(dialect::nn::Dialect);
    let mut fired = BTreeMap::new();
    for case in cases.lines().filter(|line| !line.is_empty()) {
        let (input, expected) = case.split_once(" => ").unwrap_or((case, case));
        let mut module = Program::of(&cx, input);
        let before = meaning::elements(output(&module));
        let report = Greedy::new(rules).fold(false).run(&mut module).expect(case);
        module.verify().expect(case);
        assert_eq!(print(&module), print(&Program::of(&cx, expected)), "{case}");

        let after = meaning::elements(output(&module));
        let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-5 * a.abs().max(1.0);
        assert!(
            before.len() == after.len() && before.iter().zip(&after).all(is_near),
            "{case}: {before:?} became {after:?}"
        );
        for (rank, (name, count)) in report.rules().enumerate() {
            *fired.entry((name.to_owned(), rank)).or_insert(0) += count;
        }
    }
    fired.retain(|_, count| *count == 0);
    assert!(fired.is_empty(), "never fired: {:?}", fired.keys());
}

#[test]
fn simplifies_with_a_static_matcher() {
    check(&rules::Simplify, include_str!("simplify.cases"));
}

#[test]
fn simplifies_with_bytecode() {
    check(&rules::SimplifyBytecode, include_str!("simplify.cases"));
}

#[test]
fn decomposes_with_a_static_matcher() {
    check(&rules::Decompose, include_str!("decompose.cases"));
}

#[test]
fn decomposes_with_bytecode() {
    check(&rules::DecomposeBytecode, include_str!("decompose.cases"));
}
