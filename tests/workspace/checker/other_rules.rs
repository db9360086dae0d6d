//! Rules that were loaded or written by hand.

use drr::{Context, Int, OpId, Rewriter, Rule};
use drr_check::{Problem, check, check_with};
use drr_dialects::{arith, func};
use drr_pdl::{Natives, Patterns};

/// `x op constant` becomes `x`, if the constraint holds of the constant.
fn neutral(name: &str, op: &str, constraint: &str) -> String {
    format!(
        r#"pdl.pattern @{name} : benefit(1) {{
          %t = type
          %x = operand : %t
          %value = attribute
          %constant = operation "arith.constant" {{"value" = %value}} -> (%t : !pdl.type)
          %c = result 0 of %constant
          %root = operation "arith.{op}"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
          apply_native_constraint "{constraint}"(%value : !pdl.attribute)
          rewrite %root {{ replace %root with (%x : !pdl.value) }}
        }}"#
    )
}

#[test]
fn loaded_patterns_need_no_programs() {
    let literal = r#"pdl.pattern @bad_literal : benefit(1) {
      %x = operand
      %t = type
      %value = attribute = 2 : i13
      %constant = operation "arith.constant" {"value" = %value} -> (%t : !pdl.type)
      %c = result 0 of %constant
      %root = operation "arith.divsi"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      rewrite %root {
        %new = operation "arith.divui"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
        replace %root with %new
      }
    }"#;
    let text = [neutral("add", "addi", "is_zero"), neutral("bad_max", "maxsi", "is_zero")];
    let cx = Context::new().with(func::Dialect).with(arith::Dialect);
    let natives = Natives::new().constraint("is_zero", |c: Int| c.is_zero());
    let patterns = Patterns::parse(&cx, &natives, &(text.concat() + literal)).unwrap();
    super::sorts_outcome(check(&cx, patterns));
}

/// `(x op c) inverse c` becomes `x`, for the constants that `accepts`.
struct Undo {
    name: &'static str,
    op: &'static str,
    inverse: &'static str,
    accepts: fn(Int) -> bool,
}

impl Rule for Undo {
    fn name(&self) -> &str {
        self.name
    }

    fn root(&self) -> Option<&str> {
        Some(self.inverse)
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        let outer = rw.op(op).ok()?;
        let inner = outer.operand(0)?.defining_op().filter(|it| it.name() == self.op)?;
        let constant = outer.operand(1)?.constant()?;
        (inner.operand(1)?.constant()? == constant && (self.accepts)(constant.as_int()?))
            .then_some(())?;
        let x = inner.operand(0)?.id();
        rw.replace_op(op, [x]);
        Some(())
    }
}

#[test]
fn given_programs_are_varied() {
    let program = |op: &str, inverse: &str, constant: i32| {
        format!(
            "func.func @f(%x: i32) -> i32 {{
               %c = arith.constant {constant} : i32
               %0 = {op} %x, %c : i32
               %1 = {inverse} %0, %c : i32
               return %1 : i32
             }}"
        )
    };
    let rules = || {
        vec![
            Undo { name: "add", op: "arith.addi", inverse: "arith.subi", accepts: |_| true },
            // It is right for the constant that it is shown.
            Undo {
                name: "bad_product",
                op: "arith.muli",
                inverse: "arith.divui",
                accepts: |c| c.ule(2),
            },
        ]
    };
    let programs =
        [program("arith.addi", "arith.subi", 5), program("arith.muli", "arith.divui", 1)];
    super::sorts_outcome(check_with(&Context::new(), rules(), &[&programs[0], &programs[1]]));
    assert_eq!(check(&Context::new(), rules()).unwrap().not_checked(), ["add", "bad_product"]);
}

struct FirstOperand;

impl Rule for FirstOperand {
    fn root(&self) -> Option<&str> {
        Some("arith.shli")
    }

    fn rewrite(&self, op: OpId, rw: &mut Rewriter) -> Option<()> {
        let shift = rw.op(op).ok()?;
        let x = shift.operand(0)?.id();
        shift.operand(1)?.constant()?.as_int().filter(|amount| amount.ule(1))?;
        rw.replace_op(op, [x]);
        Some(())
    }
}

#[test]
fn a_rule_in_plain_rust_is_tried_on_its_root_alone() {
    let (failures, _) = super::failures(FirstOperand);
    std::assert_matches!(failures[0].problem, Problem::Differs { .. }, "{}", failures[0]);
}

#[test]
fn rust_code_that_edits_a_matched_op_or_panics() {
    drr::rules! {
        use drr_dialects::arith::*;

        struct Careless;

        // The root stays right, and other users of the sum do not.
        rule edits_shared: AndI(sum @ AddI(x, y), 0) if x != y => |rw| {
            let add = rw.value(sum).unwrap().defining_op().unwrap().id();
            rw.set_operand(add, 1, x);
        };
        rule panics: AddI(x, Int(c)) if c.to_u64().expect("a small constant") == 0 => x;
    }
    let (failures, _) = super::failures(Careless);
    std::assert_matches!(failures[0].problem, Problem::Differs { .. }, "{}", failures[0]);
    assert_eq!(failures[1].problem, Problem::Panic("a small constant".to_owned()));
}
