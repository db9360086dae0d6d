//! `#[cfg]` and `#[cfg_attr]` in both macros.

use drr::{Context, Described, Module};

drr::dialect! {
    mod target {
        #[cfg(not(test))] const UNARY: &str = "no format";
        #[cfg(test)] const UNARY: &str = "$input attr-dict `:` type($input)";
        enum Unit { #[cfg(not(test))] Gpu, Cpu, #[cfg(test)] Dsp }
        #[cfg(not(test))] type Texture(format: no::Such);
        attr Place { #[cfg(not(test))] device: no::Such, core: i64 }

        #[cfg(not(test))] #[verify(no_such_function)] op Copy(from: Texture);
        #[cfg_attr(test, pure, format = UNARY)]
        #[cfg_attr(not(test), terminator)]
        #[cfg(test)]
        op Copy<T>(#[cfg(not(test))] stream: index, input: T) {
            #[cfg(not(test))] device: no::Such,
            #[cfg(not(test))] body: Region,
            #[cfg_attr(test, cfg(all()))] unit: Unit = Unit::Cpu,
        } -> (#[cfg(not(test))] event: index, output: T);
    }
}

drr::dialect! {
    #[cfg(not(test))]
    mod target { op Other(input: no::Such); }
}

#[test]
fn cfg_leaves_out_parts_of_a_dialect() {
    let cx = Context::new().with(target::Dialect);
    let module = Module::parse(&cx, "%x = target.copy %x : i32").unwrap();
    let copy = module.walk().find_map(target::Copy::new).unwrap();
    assert_eq!((copy.input(), copy.unit()), (copy.output(), target::Unit::Cpu));
    assert!(target::Copy::DEF.pure && !target::Copy::DEF.terminator);
    assert_eq!((target::Unit::Cpu.bits(), target::Unit::Dsp.bits()), (0, 1));
    assert_eq!(target::Place::get(&cx, 2).unwrap().to_string(), "#target.place<core = 2>");
    assert!(target::Dialect::DEF.types.is_empty());
}

#[test]
fn cfg_leaves_out_items_of_a_set() {
    both! {
        #[cfg(not(test))] use no::such::*;
        #[cfg(not(test))] pattern Same(x) = NoSuchOp(x);
        #[cfg(test)] pattern Same(x) = Id(x);

        #[cfg(any())]
        rule id: NoSuchOp(x) if no_such_function(x) => Neg(x);
        #[cfg(test)]
        rule id: Same(x) => x;
        #[cfg(any())]
        for Op in [Sin, Cos] { rule off: Op(x) => x; }
        for Op in [Cos] { #[cfg(not(test))] rule off: Op(x) => x; }

        rule first: Pair(x, _) => x;
        #[cfg_attr(test, benefit(+1))]
        rule second: Pair(_, y) if { #[cfg(test)] let holds = true; holds } => y;
    }
    rewrites! { "id(x)" => "x", "sin(x)", "cos(x)", "pair(x, y)" => "y" }
}

#[test]
fn cfg_attr_chooses_the_back_end() {
    macro_rules! set {
        (#[$option:meta] $name:ident) => {
            drr::rules! {
                use crate::language::toy::*;
                #[$option] struct $name;
                rule id: Id(x) => x;
            }
        };
    }
    set!(
        #[cfg_attr(test, bytecode)]
        Interpreted
    );
    set!(
        #[cfg_attr(not(test), bytecode)]
        Compiled
    );
    assert!(Interpreted::bytecode().is_some() && Compiled::bytecode().is_none());
    super::harness::check(Compiled, Interpreted, "id(x)", "x");
}
