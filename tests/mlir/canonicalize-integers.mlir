// RUN: drr-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: index, %y: index) -> index {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %0 = arith.addi %zero, %x : index
  %1 = arith.ceildivsi %0, %one : index
  %2 = arith.xori %y, %1 : index
  %3 = arith.xori %2, %y : index
  %4 = arith.maxui %3, %zero : index
  return %4 : index
}

// CHECK-LABEL: @flags_stay_only_where_the_constant_is_exact
// CHECK: arith.addi %arg0, %c-56_i8 overflow<nuw> : i8
func.func @flags_stay_only_where_the_constant_is_exact(%x: i8) -> i8 {
  %k = arith.constant 100 : i8
  %0 = arith.addi %x, %k overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %k overflow<nsw, nuw> : i8
  return %1 : i8
}

// CHECK-LABEL: @division_needs_the_matching_flag
// CHECK: %[[Q:.*]] = arith.divsi
// CHECK-NEXT: return %arg0, %[[Q]]
func.func @division_needs_the_matching_flag(%x: i8, %y: i8) -> (i8, i8) {
  %0 = arith.muli %y, %x overflow<nuw> : i8
  %1 = arith.divui %0, %y : i8
  %2 = arith.divsi %0, %y : i8
  return %1, %2 : i8, i8
}

// CHECK-LABEL: @undefined_does_not_fold
// CHECK: arith.divui
// CHECK: arith.shli
func.func @undefined_does_not_fold() -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %nine = arith.constant 9 : i8
  %0 = arith.divui %nine, %zero : i8
  %1 = arith.shli %nine, %nine : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @extended
// CHECK-DAG: %[[SUM:.*]] = arith.addi %arg0, %arg0
// CHECK-DAG: %[[SIGN:.*]] = arith.cmpi slt, %arg0, %c0_i8
// CHECK-DAG: %[[HIGH:.*]] = arith.extsi %[[SIGN]] : i1 to i8
// CHECK-DAG: arith.mulsi_extended %arg1, %true
// CHECK: return %[[SUM]], %[[HIGH]]
func.func @extended(%x: i8, %bit: i1) -> (i8, i8, i1) {
  %one = arith.constant 1 : i8
  %true = arith.constant true
  %sum, %carry = arith.addui_extended %x, %x : i8, i1
  %low, %high = arith.mulsi_extended %x, %one : i8
  %low1, %high1 = arith.mulsi_extended %true, %bit : i1
  return %sum, %high, %high1 : i8, i8, i1
}

// CHECK-LABEL: @extend_then_truncate
// CHECK-NEXT: %0 = arith.extsi %arg0 : i8 to i16
// CHECK-NEXT: %1 = arith.trunci %arg0 : i8 to i4
// CHECK-NEXT: return %arg0, %0, %1
func.func @extend_then_truncate(%x: i8) -> (i8, i16, i4) {
  %wide = arith.extsi %x : i8 to i32
  %0 = arith.trunci %wide : i32 to i8
  %1 = arith.trunci %wide : i32 to i16
  %2 = arith.trunci %wide : i32 to i4
  return %0, %1, %2 : i8, i16, i4
}

// CHECK-LABEL: @index_round_trips
// CHECK: %[[BACK:.*]] = arith.index_cast %{{.*}} : i16 to index
// CHECK-NEXT: return %[[BACK]], %arg1
func.func @index_round_trips(%x: index, %y: i16) -> (index, i16) {
  %0 = arith.index_cast %x : index to i16
  %1 = arith.index_cast %0 : i16 to index
  %2 = arith.index_cast %y : i16 to index
  %3 = arith.index_cast %2 : index to i16
  return %1, %3 : index, i16
}

// CHECK-LABEL: @high_half
// CHECK-NEXT: %low, %high = arith.mulsi_extended %arg0, %arg1 : i8
// CHECK-NEXT: return %high
func.func @high_half(%x: i8, %y: i8) -> i8 {
  %eight = arith.constant 8 : i16
  %0 = arith.extsi %x : i8 to i16
  %1 = arith.extsi %y : i8 to i16
  %2 = arith.muli %0, %1 : i16
  %3 = arith.shrsi %2, %eight : i16
  %4 = arith.trunci %3 : i16 to i8
  return %4 : i8
}

// CHECK-LABEL: @select_of_compare
// CHECK: %[[TEST:.*]] = arith.cmpi sle, %arg0, %cst
// CHECK-NEXT: arith.extui %[[TEST]] : vector<4xi1> to vector<4xi8>
func.func @select_of_compare(%x: vector<4xi8>) -> vector<4xi8> {
  %zero = arith.constant dense<0> : vector<4xi8>
  %one = arith.constant dense<1> : vector<4xi8>
  %0 = arith.cmpi slt, %one, %x : vector<4xi8>
  %1 = arith.select %0, %zero, %one : vector<4xi1>, vector<4xi8>
  return %1 : vector<4xi8>
}
