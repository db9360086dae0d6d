module {
  module @m attributes {a.b = 1 : i64, sym_visibility = "private"} {
    func.func private @d(i32 {a.b}, f32) -> (i32 {a.c = 1 : i64}) attributes {foo, no_inline}
    func.func nested @e() -> (() -> ())
    func.func @f(%arg0: index, %arg1: i1, %arg2: i32 {a.b}, %arg3: tensor<4xf32>, %arg4: f32, %arg5: vector<4xi1>, %arg6: vector<4xf32>) -> (i32, i32) {
      %c-3_i32 = arith.constant -3 : i32
      %cst = arith.constant {foo} dense<1> : vector<4xi32>
      %c3 = arith.constant 3 : index
      %true = arith.constant true
      %0 = arith.select %arg5, %arg6, %arg6 {foo} : vector<4xi1>, vector<4xf32>
      %1 = arith.select %arg1, %arg6, %arg6 : vector<4xf32>
      %f = constant @e : () -> (() -> ())
      %2 = call_indirect %f() : () -> (() -> ())
      %3 = call @d(%arg2, %arg4) {arg_attrs = [{}, {a.b}], no_inline} : (i32, f32) -> i32
      %4:2 = builtin.unrealized_conversion_cast %arg2, %arg4 : i32, f32 to i1, i2 {foo}
      %5 = builtin.unrealized_conversion_cast to i1
      %6 = arith.truncf %arg4 downward fastmath<nnan,ninf> : f32 to f16
      %7 = arith.truncf %arg4 fastmath<none> : f32 to f16
      %8 = arith.addi %arg2, %arg2 : i32
      %low, %high = arith.mulsi_extended %arg2, %arg2 : i32
      %9 = arith.divsi %arg2, %arg2 exact : i32
      %10 = arith.cmpi eq, %arg2, %arg2 : i32
      cf.assert %arg1, "hi"
      %11 = scf.for unsigned %arg7 = %arg2 to %arg2 step %arg2 iter_args(%arg8 = %arg4) -> (f32)  : i32 {
        scf.yield %arg8 : f32
      } {foo}
      scf.if %arg1 {
      } else {
      } {foo}
      %12 = scf.if %arg1 -> (i32) {
        scf.yield %arg2 : i32
      } else {
        scf.yield %arg2 : i32
      }
      %13 = scf.execute_region -> i32 no_inline {
        scf.yield %arg2 : i32
      } {foo}
      scf.execute_region {
        scf.yield
      }
      %14 = scf.while (%arg7 = %arg2) : (i32) -> i32 {
        scf.condition(%arg1) {foo} %arg7 : i32
      } do {
      ^bb0(%arg7: i32):
        scf.yield %arg7 : i32
      } attributes {foo}
      scf.while : () -> () {
        scf.condition(%arg1)
      } do {
        scf.yield
      }
      %15 = scf.parallel (%arg7, %arg8) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) init (%arg4) -> f32 {
        scf.reduce(%arg4 : f32) {
        ^bb0(%arg9: f32, %arg10: f32):
          scf.reduce.return %arg9 : f32
        } {foo}
      } {foo}
      scf.parallel (%arg7) = (%arg0) to (%arg0) step (%arg0) {
        scf.reduce 
      }
      %16 = scf.forall (%arg7, %arg8) in (%arg0, 4) shared_outs(%arg9 = %arg3) -> (tensor<4xf32>) {
        scf.forall.in_parallel {
        } {foo}
      } {foo}
      scf.forall (%arg7) = (1) to (%arg0) step (2) {
      }
      scf.forall (%arg7) in (%arg0) {
      }
      %17 = scf.index_switch %arg0 {foo} -> i32 
      case 2 {
        scf.yield %arg2 : i32
      }
      case -5 {
        scf.yield %arg2 : i32
      }
      default {
        scf.yield %arg2 : i32
      }
      scf.index_switch %arg0 
      case 2 {
        scf.yield
      }
      default {
      }
      scf.index_switch %arg0 
      default {
      }
      cf.cond_br %arg1 weights([1, 2]), ^bb1(%arg2 : i32), ^bb2 {foo}
    ^bb1(%18: i32):  // 2 preds: ^bb0, ^bb1
      cf.switch %arg2 : i32, [
        default: ^bb2,
        7: ^bb1(%arg2 : i32),
        3: ^bb2
      ] {foo}
    ^bb2:  // 3 preds: ^bb0, ^bb1, ^bb1
      cf.switch %arg2 : i32, [
        default: ^bb3(%arg2, %arg2 : i32, i32)]
    ^bb3(%19: i32, %20: i32):  // pred: ^bb2
      return {foo} %arg2, %arg2 : i32, i32
    }
  }
  module {
  }
}
