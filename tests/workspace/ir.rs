//! Handles, views, walking, locations, and programs that are very long or deep.

use drr::{At, Context, Greedy, IrError, Mapping, Module, NewOp, Op, OpId, TypeId};
use drr_dialects::{arith, cf, func, scf};

pub fn parse(text: &str) -> Module {
    let cx = Context::new()
        .with(func::Dialect)
        .with(arith::Dialect)
        .with(cf::Dialect)
        .with(scf::Dialect);
    Module::parse(&cx, text).unwrap_or_else(|error| panic!("{error}"))
}

pub fn find<'m>(module: &'m Module, name: &str) -> Op<'m> {
    module.walk().find(|op| op.name() == name).unwrap_or_else(|| panic!("there is no {name}"))
}

const TWO_FUNCTIONS: &str = r#"
func.func @f(%a: i32, %b: i64) {
  %r:2 = "u.two"(%a, %b, %a) ({ "u.first"() : () -> () }, {}, { "u.second"() : () -> () }) : (i32, i64, i32) -> (i1, i8) loc("f":3:4)
  "u.use"(%r#1) : (i8) -> ()
  return
}
func.func @g() {
  %0 = "u.other"() : () -> i32
  return
}"#;

fn two_functions() -> Module {
    parse(TWO_FUNCTIONS)
}

#[test]
fn values_know_their_place() {
    let module = two_functions();
    let op = find(&module, "u.two");
    let (argument, result) = (op.operand(1).unwrap(), op.result(1).unwrap());
    assert_eq!(
        (argument.index(), argument.defining_op(), argument.ty().id()),
        (1, None, TypeId::I64)
    );
    assert_eq!((result.index(), result.defining_op(), result.ty().id()), (1, Some(op), TypeId::I8));
    assert!(argument.is_argument() && !result.is_argument());
    assert_eq!(
        (Some(argument.block()), Some(result.parent_region())),
        (op.block(), op.parent_region())
    );
    assert_eq!(result.location(), op.location());
    assert!(result.users().eq([find(&module, "u.use")]) && !op.result(0).unwrap().is_used());
    assert_eq!(op.operand(0).unwrap().uses().map(|it| 1 << it.index()).sum::<u32>(), 0b101);
    assert!(op.operand(3).is_none() && op.result(2).is_none() && op.region(3).is_none());
    assert!(op.operand(usize::MAX).is_none() && op.result(usize::MAX).is_none());
}

#[test]
fn walking_goes_through_empty_regions_and_stays_inside() {
    let module = two_functions();
    let names = |op: Op<'_>| op.walk().map(Op::name).collect::<Vec<_>>().join(" ");
    assert_eq!(names(find(&module, "u.two")), "u.two u.first u.second");
    assert_eq!(
        names(module.root()),
        "builtin.module func.func u.two u.first u.second u.use func.return func.func u.other func.return"
    );
    assert!(find(&module, "u.second").ancestors().map(Op::name).eq([
        "u.two",
        "func.func",
        "builtin.module"
    ]));
}

#[test]
fn stale_handles_are_caught_however_often_their_place_is_reused() {
    let mut module = two_functions();
    let (op, at) = (find(&module, "u.two"), At::Before(find(&module, "func.return").id()));
    let (region, value) = (op.region(0).unwrap(), op.result(1).unwrap().id());
    let (op, block, region) = (op.id(), region.entry().unwrap().id(), region.id());
    assert_eq!(module.erase_op(op), Err(IrError::StillUsed { user: "u.use".into() }));
    module.erase_op(find(&module, "u.use").id()).unwrap();
    module.erase_op(op).unwrap();
    // More often than a node counts generations.
    for _ in 0..70_000 {
        let new =
            module.build(at, NewOp::named("u.new").results([TypeId::I1; 2]).regions(1)).unwrap();
        let errors = [
            module.op(op).err(),
            module.value(value).err(),
            module.block(block).err(),
            module.region(region).err(),
        ];
        assert_eq!(errors, [const { Some(IrError::Stale) }; 4]);
        module.erase_op(new).unwrap();
    }
    assert_eq!(module.build(at, NewOp::named("u.new").operands([value])), Err(IrError::Stale));
}

#[test]
fn handles_stay_within_their_module_and_function() {
    let mut module = two_functions();
    let (user, other) = (find(&module, "u.use").id(), find(&module, "u.other"));
    let (function, value, other) =
        (other.parent().unwrap().id(), other.result(0).unwrap().id(), other.id());
    assert_eq!(module.clone().op(user).err(), Some(IrError::Foreign));
    assert_eq!(Module::new(module.context()).op(user).err(), Some(IrError::Foreign));
    assert_eq!(module.set_operand(user, 0, value), Err(IrError::OtherFunction));
    assert_eq!(module.move_op(other, At::Before(user)), Err(IrError::OtherFunction));
    assert_eq!(
        module.clone_op(user, At::Before(other), &mut Mapping::default()),
        Err(IrError::OtherFunction)
    );
    assert_eq!(module.erase_op(module.root().id()), Err(IrError::Root));
    let imported = module.import_op(
        find(&two_functions(), "u.other"),
        At::Before(user),
        &mut Mapping::default(),
    );
    assert_eq!(imported, Err(IrError::OtherContext));
    assert_eq!(module.to_string(), two_functions().to_string());

    module.erase_op(function).unwrap();
    let first = find(&module, "func.func").id();
    module.clone_op(first, At::After(first), &mut Mapping::default()).unwrap();
    assert_eq!(module.op(other).err(), Some(IrError::Foreign));
}

drr::rules! {
    use drr_dialects::arith::*;
    struct Gather;
    rule gather: AddI(AddI(x, Int(a)), Int(b)) => AddI(x, Int(a + b));
}

fn on_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_long_chain_is_rewritten_and_keeps_every_location() {
    on_small_stack(|| {
        let length = 100_000;
        let adds: String = (1..=length)
            .map(|n| format!("%{n} = arith.addi %{}, %c : i32 loc(\"f\":{n}:1)\n", n - 1))
            .collect();
        let start = "func.func @f(%0: i32) -> i32 { %c = arith.constant 1 : i32 loc(\"f\":0:1)";
        let mut module = parse(&format!("{start} {adds} return %{length} : i32 }}"));
        let mut unused = module.clone();
        assert_eq!(
            Greedy::new(Gather).fold(false).run(&mut module).unwrap().rewrites(),
            length - 1
        );
        let location = find(&module, "arith.addi").location().to_string();
        assert!(location.starts_with("loc(fused["));
        assert_eq!(location.matches("\"f\":").count() as u64, length + 1);

        let end = find(&unused, "func.return");
        let argument = end.block().unwrap().argument(0).unwrap().id();
        unused.set_operand(end.id(), 0, argument).unwrap();
        assert_eq!(Greedy::new(()).run(&mut unused).unwrap().removed(), length + 1);
    });
}

#[test]
fn deep_nesting_is_walked_cloned_rewritten_and_erased() {
    on_small_stack(|| {
        let mut module = Module::new(&Context::new());
        let mut block = module.body().unwrap().id();
        let nest = |_| {
            let op = module.build(At::End(block), NewOp::named("u.nest").regions(1)).unwrap();
            block = module.add_block(module.op(op).unwrap().region(0).unwrap().id(), &[]).unwrap();
            op
        };
        let ops: Vec<OpId> = (0..50_000).map(nest).collect();
        assert_eq!(module.move_op(ops[0], At::End(block)), Err(IrError::IntoItself));
        module.clone_op(ops[0], At::End(block), &mut Mapping::default()).unwrap();
        assert_eq!(module.walk().count(), 100_001);
        assert!(!Greedy::new(Gather).run(&mut module).unwrap().changed());
        drop(module.clone());
        module.erase_op(ops[0]).unwrap();
        assert_eq!(module.walk().count(), 1);
    });
}
