module {
  pdl.pattern @in_place : benefit(2) {
    %0 = type
    %1 = type : i32
    %2 = types
    %3 = types : [i32, f32]
    %4 = operand : %0
    %5 = operand
    %6 = operands : %3
    %7 = operands
    %8 = attribute : %1
    %9 = attribute = "c"
    %10 = operation "u.source"(%4, %6 : !pdl.value, !pdl.range<value>)  {"k" = %8, "c" = %9} -> (%0, %2 : !pdl.type, !pdl.range<type>)
    %11 = result 0 of %10
    %12 = results 1 of %10  -> !pdl.range<value>
    %13 = operation(%11, %5, %7 : !pdl.value, !pdl.value, !pdl.range<value>)  -> (%1 : !pdl.type)
    %14 = apply_native_constraint "type_of"(%5 : !pdl.value) : !pdl.type
    apply_native_constraint "is_used"(%10 : !pdl.operation) {isNegated = true}
    rewrite %13 {
      %15 = results of %10 
      %16 = range %5, %12, %15 : !pdl.value, !pdl.range<value>, !pdl.range<value> 
      %17 = range : !pdl.range<type>
      %18 = apply_native_rewrite "wrap"(%16 : !pdl.range<value>) : !pdl.operation
      %19 = operation "u.new"  -> (%17, %14 : !pdl.range<type>, !pdl.type)
      replace %13 with %19
      replace %19 with(%5 : !pdl.value)
      erase %18
    }
  }
  pdl.pattern @by_name : benefit(0) {
    %0 = attribute
    %1 = operation "u.a"  {"k" = %0}
    rewrite %1 with "finish"(%0 : !pdl.attribute)
  }
}
