// RUN: drr-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s

// CHECK-LABEL: @each_branch_decides_the_next
// CHECK-NEXT: return %arg0
// CHECK-NEXT: }
func.func @each_branch_decides_the_next(%x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %two = arith.constant 2 : i8
  cf.assert %true, "holds"
  cf.cond_br %true, ^choose(%two : i8), ^other
^other:
  %flag = "my.read"() : () -> i8
  cf.br ^choose(%flag : i8)
^choose(%case: i8):
  cf.switch %case : i8, [default: ^exit(%y : i32), 1: ^exit(%y : i32), 2: ^exit(%x : i32)]
^exit(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @cut_off_loop
// CHECK-NEXT: return
// CHECK-NEXT: }
func.func @cut_off_loop(%x: i8) {
  %false = arith.constant false
  %step = arith.constant 3 : i8
  cf.cond_br %false, ^loop(%x : i8), ^exit
^loop(%n: i8):
  %next = arith.addi %n, %step : i8
  cf.br ^loop(%next : i8)
^exit:
  return
}

// CHECK-LABEL: @known_regions
// CHECK-NEXT: %0 = "my.taken"(%arg0)
// CHECK-NEXT: return %0
func.func @known_regions(%x: i32) -> i32 {
  %false = arith.constant false
  %five = arith.constant 5 : index
  scf.if %false {
    "my.skipped"() : () -> ()
  }
  %0 = scf.if %false -> i32 {
    scf.yield %x : i32
  } else {
    %1 = scf.index_switch %five -> i32
    case 5 {
      %2 = "my.taken"(%x) : (i32) -> i32
      scf.yield %2 : i32
    }
    default {
      scf.yield %x : i32
    }
    scf.yield %1 : i32
  }
  return %0 : i32
}

// CHECK-LABEL: @negated_condition
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT: "my.second"
func.func @negated_condition(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %not {
    "my.first"() : () -> ()
  } else {
    "my.second"() : () -> ()
  }
  return
}

// CHECK-LABEL: @short_loops
// CHECK-NEXT: %c1 = arith.constant 1
// CHECK-NEXT: %0 = "my.step"(%c1, %arg0)
// CHECK-NEXT: return %0
func.func @short_loops(%x: i32) -> i32 {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %0 = scf.for %i = %two to %one step %one iter_args(%a = %x) -> i32 {
    %1 = "my.skipped"(%a) : (i32) -> i32
    scf.yield %1 : i32
  }
  %2 = scf.for %i = %one to %two step %two iter_args(%a = %0) -> i32 {
    %3 = "my.step"(%i, %a) : (index, i32) -> i32
    scf.yield %3 : i32
  }
  return %2 : i32
}

// CHECK-LABEL: @diamond
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %0
func.func @diamond(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left(%x : i32), ^right
^left(%passed: i32):
  cf.br ^exit(%passed : i32)
^right:
  cf.cond_br %c, ^exit(%x : i32), ^exit(%y : i32)
^exit(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @loop_of_jumps
// CHECK: cf.br ^bb1
func.func @loop_of_jumps(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// CHECK-LABEL: @only_yields
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %0
func.func @only_yields(%c: i1, %x: index, %y: index) -> index {
  %one = arith.constant 1 : index
  %0 = scf.if %c -> index {
    %1 = scf.if %c -> index {
      scf.yield %x : index
    } else {
      %2 = "my.skipped"() : () -> index
      scf.yield %2 : index
    }
    scf.yield %1 : index
  } else {
    scf.yield %y : index
  }
  %3 = scf.for %i = %x to %y step %one iter_args(%a = %0) -> index {
    scf.yield %a : index
  }
  return %3 : index
}

// CHECK-LABEL: @known_callee
// CHECK-NEXT: %0 = call @known_callee(%arg0)
// CHECK-NEXT: return %0
func.func @known_callee(%x: i32) -> i32 {
  %0:2 = builtin.unrealized_conversion_cast %x : i32 to i16, i16
  %1 = builtin.unrealized_conversion_cast %0#0, %0#1 : i16, i16 to i32
  %f = func.constant @known_callee : (i32) -> i32
  %2 = func.call_indirect %f(%1) : (i32) -> i32
  return %2 : i32
}
