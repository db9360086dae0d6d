// RUN: drr-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: drr-opt %s --allow-unregistered-dialect --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: drr-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s --check-prefix=LOC

// CHECK-LABEL: func.func @first(%arg0: i1) -> i32 {
// GENERIC: ^bb0(%arg1: i1):
// LOC: func.func @first(%arg0: i1 loc("flag"))
func.func @first(%flag: i1 loc("flag")) -> i32 {
  // CHECK-NEXT: %c1_i32 = arith.constant 1 : i32
  // CHECK-NEXT: %c1_i32_0 = arith.constant 1 : i32
  // LOC-NEXT: arith.constant 1 : i32 loc(#[[ONE:.*]])
  %a = arith.constant 1 : i32 loc(#one)
  %b = arith.constant 1 : i32
  // CHECK-NEXT: %0 = scf.if
  // CHECK-NEXT: %2 = arith.addi
  // CHECK: else
  // CHECK-NEXT: %2 = arith.muli
  %c = scf.if %flag -> i32 {
    %d = arith.addi %a, %b : i32
    scf.yield %d : i32
  } else {
    %d = arith.muli %a, %b : i32
    scf.yield %d : i32
  }
  cf.cond_br %flag, ^end(%a : i32), ^end(%c : i32)
// CHECK: ^bb1(%1: i32): // 2 preds: ^bb0, ^bb0
^end(%result: i32):
  // CHECK-NEXT: {{^ *}}return %1 : i32
  func.return %result : i32
}

// CHECK-LABEL: func.func @second(%arg0: i1) {
// GENERIC: ^bb0(%arg0: i1):
func.func @second(%flag: i1) {
  // The default dialect does not reach inside another op.
  // CHECK: func.call @second
  scf.if %flag {
    func.call @second(%flag) : (i1) -> ()
  }
  return
}

// LOC: #[[ONE]] = loc("one.py":1:1)
#one = loc("one.py":1:1)
