//! For MLIR's ODS and DRR.

use super::{operand_list, operator, type_name};
use crate::rules::{Set, Term, arith, bench_ops, has_flags};

pub fn dialect() -> String {
    let head = r#"include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
def Bench_Dialect : Dialect { let name = "bench"; let cppNamespace = "::bench"; }
def SinkOp : Op<Bench_Dialect, "sink"> { let arguments = (ins AnyType:$a); }
"#;
    let op = |(name, arity): (String, usize)| {
        let (class, operands) =
            (type_name(&name), operand_list(arity, |name| format!("AnyType:${name}")));
        format!(
            "def {class}Op : Op<Bench_Dialect, \"{name}\", [Pure, SameOperandsAndResultType]> {{ \
             let arguments = (ins {operands}); let results = (outs AnyType:$result); }}\n"
        )
    };
    bench_ops().into_iter().map(op).fold(head.to_owned(), |text, op| text + &op)
}

pub fn rules(set: &Set) -> String {
    let head = r#"include "mlir/IR/PatternBase.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"
include "dialect.td"
def NoFlags : ConstantEnumCase<Arith_IntegerOverflowAttr, "none">;
"#;
    set.commuted().iter().fold(head.to_owned(), |text, (lhs, rhs)| {
        let result = if let Term::Var(name) = rhs {
            format!("(replaceWithValue ${name})")
        } else {
            term(rhs, true)
        };
        text + &format!("def : Pat<{}, {result}>;\n", term(lhs, false))
    })
}

fn term(whole: &Term, building: bool) -> String {
    let constant = |attribute: String| format!("(Arith_ConstantOp {attribute})");
    match whole {
        Term::Op(name, args) => {
            let flags = has_flags(name).then(|| if building { "NoFlags" } else { "$_" }.to_owned());
            let args: Vec<String> =
                args.iter().map(|arg| term(arg, building)).chain(flags).collect();
            format!(
                "({}{}Op {})",
                if arith(name).is_some() { "Arith_" } else { "" },
                type_name(name),
                args.join(", ")
            )
        }
        Term::Var(name) => format!("${name}"),
        Term::Int(value) if building => {
            constant(format!("(NativeCodeCall<\"$_builder.getI32IntegerAttr({value})\">)"))
        }
        Term::Int(value) => constant(format!("Attr<CPred<\"isInt($_self, {value})\">>")),
        Term::Const(name) => constant(format!("APIntAttr:${name}")),
        Term::Fold(op, lhs, rhs) => constant(format!(
            "(NativeCodeCall<\"fold($0, $1, [](auto a, auto b) {{ return a {} b; }})\"> ${lhs}, ${rhs})",
            operator(op)
        )),
    }
}
