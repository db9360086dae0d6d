// ((x + 3) + 4) * 8 + (y - y)
func.func @f(%x: i32, %y: i32) -> i32 {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %eight = arith.constant 8 : i32
  %a = arith.addi %x, %three : i32
  %b = arith.addi %a, %four : i32
  %c = arith.muli %eight, %b : i32
  %zero = arith.subi %y, %y : i32
  %d = arith.addi %zero, %c : i32
  return %d : i32
}
