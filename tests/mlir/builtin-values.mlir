// RUN: drr-opt %s --allow-unregistered-dialect | FileCheck %s

// CHECK-DAG: #[[MAP:.*]] = affine_map<(d0, d1)[s0] -> (d0 * 2 + s0, d1 floordiv 4)>
// CHECK-DAG: #[[SET:.*]] = affine_set<(d0) : (d0 - 1 >= 0)>
#tile = affine_map<(i, j)[n] -> (2 * i + n, j floordiv 4)>
!row = memref<?x4xf32, #tile, 1>

// CHECK: %0:2 = "demo.pair"(%1) <{kept = [1, "e"]}>
%pair:2 = "demo.pair"(%later) <{kept = [1, "e"]}> : (!row) -> (i1, vector<[4]xf8E4M3FN>)
// CHECK-NEXT: %1 = "demo.row"(%0#1) {bounds = #[[SET]]} : (vector<[4]xf8E4M3FN>) -> memref<?x4xf32, #[[MAP]], 1>
%later = "demo.row"(%pair#1) {bounds = affine_set<(i) : (i >= 1)>} : (vector<[4]xf8E4M3FN>) -> !row

// CHECK-NEXT: a = dense<{{\[\[}}1.500000e+00], [0xFF800000]]> : tensor<2x1xf32>
// CHECK-SAME: b = sparse<1, -3> : tensor<4xi8>, c = array<i64: 1, -2>, d = distinct[0]<>
// CHECK-SAME: e = #demo.mode<"a>b", (x) -> y> : i32, f = @a::@"b c", g = "\C3\A9\0A"
"demo.values"() {
  a = dense<[[1.5], [0xFF800000]]> : tensor<2x1xf32>,
  b = sparse<[[1]], [-3]> : tensor<4xi8>,
  c = array<i64: 1, -2>,
  d = distinct[9]<>,
  e = #demo.mode<"a>b", (x) -> y> : i32,
  f = @a::@"b c",
  g = "é\n",
  h = dense_resource<weights> : tensor<2xi8>
} : () -> () loc(callsite("inner"("a.py":1:2 to 3:4) at fused<"pass">[unknown, "b.py":5:6]))

// CHECK: weights: "0x010000000102"
{-# dialect_resources: { builtin: { weights: "0x010000000102" } } #-}
