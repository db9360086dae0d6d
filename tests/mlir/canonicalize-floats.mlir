// RUN: drr-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @signed_zeros
// CHECK: %0 = arith.addf %arg0
// CHECK-NEXT: %1 = arith.subf %arg0
// CHECK-NEXT: return %0, %arg0, %arg0, %1
func.func @signed_zeros(%x: f32) -> (f32, f32, f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %0 = arith.addf %x, %plus : f32
  %1 = arith.addf %minus, %x : f32
  %2 = arith.subf %x, %plus : f32
  %3 = arith.subf %x, %minus : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: @times_zero
// CHECK: %0 = arith.mulf %arg0, %cst fastmath<nnan>
// CHECK-NEXT: return %0, %cst
func.func @times_zero(%x: f32) -> (f32, f32) {
  %zero = arith.constant 0.0 : f32
  %0 = arith.mulf %x, %zero fastmath<nnan> : f32
  %1 = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @round_trips
// CHECK: %[[LOSSY:.*]] = arith.truncf %{{.*}} : f16 to f8E8M0FNU
// CHECK-NEXT: return %arg0, %[[LOSSY]]
func.func @round_trips(%x: f16, %scale: f8E8M0FNU) -> (f16, f8E8M0FNU) {
  %0 = arith.extf %x : f16 to f64
  %1 = arith.truncf %0 : f64 to f16
  %2 = arith.extf %scale : f8E8M0FNU to f16
  %3 = arith.truncf %2 : f16 to f8E8M0FNU
  return %1, %3 : f16, f8E8M0FNU
}

// 16777217 rounds to 16777216, so two integers equal that float.
// CHECK-LABEL: @compare_converted
// CHECK: %[[BELOW:.*]] = arith.cmpi slt, %arg0, %c5_i32
// CHECK-NEXT: %[[ABOVE:.*]] = arith.cmpi sgt, %arg0, %c16777217_i32
// CHECK-NEXT: %[[EQUAL:.*]] = arith.cmpf oeq
// CHECK-NEXT: return %[[BELOW]], %false, %[[ABOVE]], %[[EQUAL]]
func.func @compare_converted(%x: i32) -> (i1, i1, i1, i1) {
  %small = arith.constant 4.5 : f32
  %large = arith.constant 16777216.0 : f32
  %f = arith.sitofp %x : i32 to f32
  %0 = arith.cmpf olt, %f, %small : f32
  %1 = arith.cmpf oeq, %f, %small : f32
  %2 = arith.cmpf ugt, %f, %large : f32
  %3 = arith.cmpf oeq, %f, %large : f32
  return %0, %1, %2, %3 : i1, i1, i1, i1
}
