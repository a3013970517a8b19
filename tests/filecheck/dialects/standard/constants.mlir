// RUN: XDSL_ROUNDTRIP

%tenth = arith.constant 1.000000e-01 : f128
// CHECK: %tenth = arith.constant 1.000000e-01 : f128
%huge = arith.constant 1.18973149535723176502E+4932 : f80
// CHECK: %huge = arith.constant 1.18973149535723176502E+4932 : f80
%above_one = arith.constant 0x3FFF0000000000000000000000000001 : f128
// CHECK: %above_one = arith.constant 0x3FFF0000000000000000000000000001 : f128
%signalling = arith.constant 0x7F800001 : f32
// CHECK: %signalling = arith.constant 0x7F800001 : f32
%infinite = arith.constant dense<[1.0, 0x7F800000]> : tensor<2xf32>
// CHECK: dense<[1.000000e+00, 0x7f800000]>
%wide = arith.constant dense<[170141183460469231731687303715884105727, -5]> : tensor<2xi128>
// CHECK: %wide = arith.constant dense<[170141183460469231731687303715884105727, -5]> : tensor<2xi128>
%terabyte = arith.constant dense<1.5> : tensor<125000000000xf64>
// CHECK: %terabyte = arith.constant dense<1.5> : tensor<125000000000xf64>
