// error: 'arith.addi' op takes 2 operands, but has 1
%x = "test.def"() : () -> i32
%y = "arith.addi"(%x) : (i32) -> i32

// -----

// error: 'arith.addi' op takes 1 result, but has 0
%x = "test.def"() : () -> i32
"arith.addi"(%x, %x) : (i32, i32) -> ()

// -----

// error: 'arith.addi' op needs `IntLike` for operand #0 (`lhs`), but has `f32`
%x = "test.def"() : () -> f32
%y = arith.addi %x, %x : f32

// -----

// error: 'arith.addi' op needs `i32` for result #0 (`result`), but has `i64`
%x = "test.def"() : () -> i32
%y = "arith.addi"(%x, %x) : (i32, i32) -> i64

// -----

// error: 'arith.cmpi' op needs `vector<2xi1>` for result #0 (`result`), but has `i1`
%x = "test.def"() : () -> vector<2xi8>
%y = "arith.cmpi"(%x, %x) <{predicate = 0}> : (vector<2xi8>, vector<2xi8>) -> i1

// -----

// error: 'arith.cmpi' op needs the attribute `predicate`
%x = "test.def"() : () -> i8
%y = "arith.cmpi"(%x, %x) : (i8, i8) -> i1

// -----

// error: 'arith.cmpi' op needs `IntPredicate` for the attribute `predicate`, but has `10 : i64`
%x = "test.def"() : () -> i8
%y = "arith.cmpi"(%x, %x) <{predicate = 10}> : (i8, i8) -> i1

// -----

// error: 'arith.constant' op needs `i64` for result #0 (`result`), but has `i32`
%x = "arith.constant"() <{value = 1}> : () -> i32

// -----

// error: 'arith.constant' op needs a signless type for an integer
%x = arith.constant 1 : si8

// -----

// error: 'arith.constant' op takes 0 regions, but has 1
%x = "arith.constant"() <{value = 1}> ({}) : () -> i64

// -----

// error: 'arith.extui' op cannot cast `i8` to `i8`: the result must be wider
%x = "test.def"() : () -> i8
%y = arith.extui %x : i8 to i8

// -----

// error: 'arith.sitofp' op cannot cast `vector<2xi8>` to `tensor<2xf32>`: the shapes must be the same
%x = "test.def"() : () -> vector<2xi8>
%y = arith.sitofp %x : vector<2xi8> to tensor<2xf32>

// -----

// error: 'arith.select' op needs a condition that is `i1` or has the result's shape
%x = "test.def"() : () -> vector<2xi1>
%y = "test.def"() : () -> i8
%z = arith.select %x, %y, %y : vector<2xi1>, i8

// -----

// In a graph region a use may come first.
%a = arith.addi %b, %a : i32
%b = arith.addi %a, %a : i32

// -----

// error: 'arith.addi' op has operand #0, whose definition does not dominate this use
func.func @f() {
  %a = arith.addi %a, %a : i32
  return
}

// -----

// Order does not matter in an unreachable block.
func.func @f() {
  return
^dead:
  %a = arith.addi %a, %b : i32
  cf.br ^dead
^also_dead(%b: i32):
  return
}

// -----

// error: 'test.use' op has operand #0, whose definition does not dominate this use
func.func @f() {
  %a = "test.holder"() ({
    "test.use"(%a) : (i1) -> ()
  }) : () -> i1
  return
}

// -----

// error: 'arith.constant' op is the last op in its block, but is not a terminator
func.func @f() {
  %a = arith.constant 1
}

// -----

// error: 'func.return' op ends its block, so it must be the last op there
func.func @f() {
  return
  return
}

// -----

// error: 'func.func' op has an empty block in region #0, which needs a terminator
func.func @f() {
  return
^empty:
}

// -----

// error: 'cf.br' op branches to the entry block of its region
func.func @f() {
^entry:
  cf.br ^entry
}

// -----

// error: 'cf.cond_br' op passes (i1) to successor #1, which takes ()
func.func @f(%c: i1) {
  cf.cond_br %c, ^a, ^a(%c : i1)
^a:
  return
}

// -----

// error: 'cf.cond_br' op has 1 operands, which `operandSegmentSizes` does not divide among its 3 groups
func.func @f(%c: i1) {
  "cf.cond_br"(%c)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, -1>}> : (i1) -> ()
^a:
  return
}

// -----

// error: 'cf.switch' op needs the arguments of a case (i8) to match those of its block ()
func.func @f(%c: i8) {
  cf.switch %c : i8, [default: ^a, 1: ^a(%c : i8)]
^a:
  return
}

// -----

// error: 'func.func' op redefines the symbol `@f`
func.func private @f()
func.func private @f()

// -----

// Each table has names of its own.
func.func private @f()
module {
  func.func private @f()
}

// -----

// error: 'func.func' op has no body, so it cannot be public
func.func @f()

// -----

// error: 'func.func' op is a symbol, so it must be directly inside a symbol table
func.func @f() {
  func.func private @g()
  return
}

// -----

// error: 'func.call' op refers to `@g`, which is not a function here
func.func @f() {
  call @g() : () -> ()
  return
}

// -----

// error: 'func.call' op needs its results (i1) to match the callee's ()
func.func @f() {
  %a = call @f() : () -> i1
  return
}

// -----

// error: 'func.return' op needs its operands () to match the function's results (i1)
func.func @f() -> i1 {
  return
}

// -----

// error: 'func.return' op must be directly inside 'func.func'
func.return

// -----

// error: 'builtin.module' op needs a dialect's prefix on the attribute "plain"
module attributes {plain} {
}

// -----

// error: 'scf.if' op has results, so it needs an `else` block
%x = "test.def"() : () -> i1
%y = scf.if %x -> i1 {
  scf.yield %x : i1
}

// -----

// error: 'scf.yield' op needs its operands () to match the results of the op around it (index)
%x = "test.def"() : () -> index
%y = scf.for %i = %x to %x step %x iter_args(%a = %x) -> index {
}

// -----

// error: 'scf.index_switch' op has the case 1 twice
%x = "test.def"() : () -> index
scf.index_switch %x case 1 { scf.yield } case 1 { scf.yield } default {}

// -----

// error: 'scf.while' op needs its results () to match the values of its condition (i1)
%x = "test.def"() : () -> i1
scf.while : () -> () {
  scf.condition(%x) %x : i1
} do {
  scf.yield
}

// -----

// error: 'scf.parallel' op needs steps that are positive
%x = arith.constant 0 : index
scf.parallel (%i) = (%x) to (%x) step (%x) {
}
