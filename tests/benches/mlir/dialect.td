// The dialect of workloads.rs, for MLIR.
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Demo_Dialect : Dialect { let name = "demo"; let cppNamespace = "::demo"; }

class Unary<string name> : Op<Demo_Dialect, name, [Pure]> { let arguments = (ins AnyType:$x); }

def ConcatOp : Op<Demo_Dialect, "concat", [Pure]> {
  let arguments = (ins Variadic<AnyType>:$inputs, DefaultValuedAttr<I64Attr, "0">:$axis);
  let results = (outs AnyType:$result);
}
def SinOp : Unary<"sin"> { let results = (outs AnyType:$result); }
def CosOp : Unary<"cos"> { let results = (outs AnyType:$result); }
def SinCosOp : Unary<"sin_cos"> { let results = (outs AnyType:$sin, AnyType:$cos); }
def SinkOp : Op<Demo_Dialect, "sink"> { let arguments = (ins Variadic<AnyType>:$values); }
