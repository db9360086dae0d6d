// x /u 2^n => x >> n
pdl.pattern @divide_by_shift : benefit(2) {
  %type = type
  %x = operand
  %divisor = attribute
  %constant = operation "arith.constant" {"value" = %divisor} -> (%type : !pdl.type)
  %y = result 0 of %constant
  %root = operation "arith.divui"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %log = apply_native_constraint "exact_log2"(%divisor : !pdl.attribute) : !pdl.attribute
  rewrite %root {
    %n = apply_native_rewrite "constant"(%log : !pdl.attribute) : !pdl.value
    %shift = operation "arith.shrui"(%x, %n : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %root with %shift
  }
}

// (x + y) - y => x
pdl.pattern @add_then_sub : benefit(2) {
  %type = type
  %x = operand
  %y = operand
  %add = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  %sum = result 0 of %add
  %root = operation "arith.subi"(%sum, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}
