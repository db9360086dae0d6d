//! Rust in rules: guards, expressions, helpers and closures.

use std::sync::atomic::{AtomicUsize, Ordering};

use drr::{Builder, NewOp, Type, ValueId};

use super::harness::check;
use super::toy;

fn shifted(b: &mut Builder<'_, '_>, x: ValueId, amount: i64) -> Option<ValueId> {
    (amount > 0).then(|| b.build_value(toy::Shift::build(b.context(), x, amount)))
}

fn cast(b: &mut Builder<'_, '_>, x: ValueId, ty: Type<'_>) -> ValueId {
    b.build_value(NewOp::named("foo.cast").operands([x]).results([ty]))
}

#[test]
fn guards_chain_conditions_and_lets() {
    both! {
        rule chain: Id(x) if x.has_one_use() && let Some(shape) = x.ty().shape() && let [rows, _] = shape && (*rows == 2 || *rows == 9)
            => Shift(x) { amount: *rows };
        rule temporary: Neg(x) if let Some(user) = x.users().find(|op| op.name() == "toy.sin") && let n = user.operands().len()
            => Pair(x, Int(n));
        rule owned: Concat(xs) if let [first, _] = xs.iter().collect::<Vec<_>>().as_slice() => Id({ *first });
        rule view: op @ Tile(x) if op.defining_op().is_some() && !x.is_argument() => x;
    }
    rewrites! {
        "id(t)" => "shift(t){amount = 2}", "id(t), t", "id(v)", "neg(x)", "neg(x), sin(x)" => "pair(x, 1), sin(x)",
        "concat(y, x)" => "id(y)", "tile(cos(x))" => "cos(x)", "tile(x)",
    }
}

#[test]
fn a_guard_runs_only_once_the_rest_has_matched() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    both! {
        pattern Counted(x) = Id(x) if CALLS.fetch_add(1, Ordering::Relaxed) < 100;
        rule counted: Pair(Counted(x), Neg(x)) if CALLS.fetch_add(1, Ordering::Relaxed) < 100 => x;
    }
    rewrites! { "pair(id(x), neg(y))" }
    assert_eq!(CALLS.load(Ordering::Relaxed), 0);
    rewrites! { "pair(id(x), neg(x))" => "x" }
    assert_eq!(CALLS.load(Ordering::Relaxed), 4);
}

#[test]
fn helpers_build_return_and_decline() {
    fn swap(_: &mut Builder<'_, '_>, a: ValueId, b: ValueId) -> (ValueId, ValueId) {
        (b, a)
    }
    fn last(_: &mut Builder<'_, '_>, all: &[ValueId]) -> Option<ValueId> {
        all.last().copied()
    }
    fn constant<const N: i64>(b: &mut Builder<'_, '_>, x: ValueId) -> Option<ValueId> {
        shifted(b, x, N)
    }
    fn pick(
        _: &mut Builder<'_, '_>,
        all: Vec<ValueId>,
        at: Option<usize>,
        or: fn(usize) -> usize,
    ) -> ValueId {
        all[at.unwrap_or(or(all.len()))]
    }
    const AMOUNT: i64 = 4;
    both! {
        rule nested: Tile(x) { axis } => Neg(shifted(shifted(Id(x), { axis - 1 }), 2));
        rule several: SinCos(x) => swap(x, Neg(x));
        rule tuple: Pair(x, y) => { let (a, b) = swap(x, y); SubI(a, b) }
        rule range: Concat(xs) => last(xs);
        rule list: Fma(a, b, _) => last([a, b]);
        rule ty: Cast(x): t => cast(x, t);
        rule path: Sin(x) => { let v = self::shifted(x, AMOUNT); cast(v, { v.ty() }) }
        rule inferred: Id(Sum(xs)) => pick({ xs.iter().map(|it| it.id()).collect() }, { None }, { |n| n - 1 });
        rule generic: Cos(x) => constant::<5>(x)?;
    }
    rewrites! {
        "tile(x){axis = 4}" => "neg(shift(shift(id(x)){amount = 3}){amount = 2})", "tile(x){axis = 1}", "tile(x){axis = 9}",
        "sin_cos(x):(i32,i32)" => "neg(x)", "pair(x, y)" => "subi(y, x)", "concat(x, y)" => "y", "concat",
        "fma(x, y, z)" => "y", "cast(x):i8" => "foo.cast(x):i8", "cos(x)" => "shift(x){amount = 5}", "id(sum(x, y))" => "y",
        "sin(x)" => "foo.cast(shift(x){amount = 4})",
    }
}

#[test]
fn what_a_guard_or_expression_reads_outlives_building() {
    fn rank(b: &mut Builder<'_, '_>, x: ValueId, shape: &[i64]) -> Option<ValueId> {
        shifted(b, x, shape.len() as i64)
    }
    both! {
        rule argument: Id(x) => cast(Neg(x), { x.ty() });
        rule shape: Sin(x) if let Some(shape) = x.ty().shape() => rank(Neg(x), shape);
        rule value: Cos(x) if let Some(y) = x.defining_op()?.operand(0) => shifted(y, 1);
        rule late: Tile(x) => { let n = Neg(x); let ty = { n.ty() }; cast(Neg(n), ty) }
        rule mixed: Pair(x, _) if let ty = x.ty() => { let n = Neg(x); Shift(n) { amount: i64::from(n.ty() == ty) } }
        rule shadowed: Fma(x, ..) => { let n = { 1 }; let x = shifted(x, n); let n = { n + 1 }; shifted(x, n) }
    }
    rewrites! {
        "id(x)" => "foo.cast(neg(x))", "sin(t)" => "shift(neg(t)){amount = 2}", "cos(neg(y))" => "shift(y){amount = 1}",
        "tile(x)" => "foo.cast(neg(neg(x)))", "pair(x, y)" => "shift(neg(x)){amount = 1}",
        "fma(x, y, z)" => "shift(shift(x){amount = 1}){amount = 2}",
    }
}

#[test]
fn closures_get_the_whole_rewriter() {
    both! {
        rule whole: op @ Id(x) => |rw| { rw.replace_op(op, [x]); };
        rule last: op @ Pair(x, y) => { let n = Neg(x); |rw| { let sum = rw.build_value(toy::Fma::build(cx, n, y, y)); rw.replace_op(op, [sum]) } }
        rule in_place: op @ Sin(_) { "seen": None } => |rw| rw.set_attr(op, "seen", cx.unit_attr());
        rule no_result: op @ Store(_, x) if let ty = x.ty() => |rw| { cast(rw, x, ty); rw.erase_op(op) };
    }
    rewrites! {
        "id(x)" => "x", "pair(x, y)" => "fma(neg(x), y, y)", "sin(x)" => "sin(x){seen}",
    }
    let module = super::harness::run(Static, Bytecode, &super::harness::mlir("store(x, h):()"));
    assert!(
        module.walk().any(|op| op.name() == "foo.cast")
            && module.walk().all(|op| op.name() != "toy.store")
    );
}

#[test]
fn rules_read_the_fields_of_their_struct() {
    drr::rules! {
        use super::toy::*;
        struct Static<'a> { limit: i64, label: &'a str }
        #[bytecode]
        #[derive(Clone)]
        struct Bytecode<T: AsRef<str> + Sync> { limit: i64, label: T }

        rule limit: Shift(x) { amount } if amount > self.limit => Named(x) { label: AsRef::<str>::as_ref(&self.label) };
        rule argument: Id(x) => shifted(x, self.limit);
    }
    let (first, second) = (Static { limit: 2, label: "big" }, Bytecode { limit: 2, label: "big" });
    check(
        &first,
        &second,
        "shift(x){amount = 3}, id(y)",
        r#"named(x){label = "big"}, shift(y){amount = 2}"#,
    );
}
