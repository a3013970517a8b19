// Every kind of control flow in `scf` and `cf`, with arithmetic that has no single `llvm` op.

func.func @collatz(%start: i64) -> (i64, i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %last, %steps, %peak = scf.while (%n = %start, %count = %c0, %top = %start) : (i64, i64, i64) -> (i64, i64, i64) {
    %more = arith.cmpi ne, %n, %c1 : i64
    scf.condition(%more) %n, %count, %top : i64, i64, i64
  } do {
  ^bb0(%m: i64, %so_far: i64, %highest: i64):
    %odd = arith.trunci %m : i64 to i1
    %next = scf.if %odd -> (i64) {
      %thrice = arith.muli %m, %c3 : i64
      %up = arith.addi %thrice, %c1 : i64
      scf.yield %up : i64
    } else {
      %down = arith.shrui %m, %c1 : i64
      scf.yield %down : i64
    }
    %counted = arith.addi %so_far, %c1 : i64
    %higher = arith.maxsi %highest, %next : i64
    scf.yield %next, %counted, %higher : i64, i64, i64
  }
  return %steps, %peak : i64, i64
}

func.func @classify(%i: index) -> i32 {
  %code = scf.index_switch %i -> i32
  case 1 {
    %ten = arith.constant 10 : i32
    scf.yield %ten : i32
  }
  default {
    %flag = arith.index_cast %i : index to i32
    %chosen = scf.execute_region -> (i32) {
      %other = arith.constant -1 : i32
      cf.switch %flag : i32, [default: ^done(%other : i32), 2: ^done(%flag : i32), 3: ^three]
    ^three:
      %thirty = arith.constant 30 : i32
      scf.yield %thirty : i32
    ^done(%value: i32):
      scf.yield %value : i32
    }
    scf.yield %chosen : i32
  }
  return %code : i32
}

func.func @main() -> i32 {
  %c27 = arith.constant 27 : i64
  %steps, %peak = func.call @collatz(%c27) : (i64) -> (i64, i64)
  printf.print_format "{} steps, peak {}\n", %steps : i64, %peak : i64

  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %code = func.call @classify(%i) : (index) -> i32
    printf.print_format "{} -> {}\n", %i : index, %code : i32
  }

  %sum = "scf.parallel"(%c0, %c1, %c4, %c4, %c1, %c1, %c0) <{operandSegmentSizes = array<i32: 2, 2, 2, 1>}> ({
  ^bb0(%row: index, %column: index):
    %product = arith.muli %row, %column : index
    scf.reduce(%product : index) {
    ^bb1(%total: index, %term: index):
      %more = arith.addi %total, %term : index
      scf.reduce.return %more : index
    }
  }) : (index, index, index, index, index, index, index) -> index
  "vector.print"(%sum) : (index) -> ()

  %a = arith.constant -7 : i32
  %b = arith.constant 2 : i32
  %floor = arith.floordivsi %a, %b : i32
  %ceiling = arith.ceildivsi %a, %b : i32
  %low, %high = arith.mului_extended %a, %b : i32
  %cube = math.ipowi %a, %b : i32
  printf.print_format "{} {} {} {} {}\n", %floor : i32, %ceiling : i32, %low : i32, %high : i32, %cube : i32

  %z = complex.constant [3.0, 4.0] : complex<f64>
  %square = complex.mul %z, %z : complex<f64>
  %back = complex.div %square, %z : complex<f64>
  %length = complex.abs %square : complex<f64>
  %im = complex.im %back : complex<f64>
  %root = math.rsqrt %im : f64
  printf.print_format "{} {}\n", %length : f64, %root : f64

  %status = arith.constant 0 : i32
  return %status : i32
}
