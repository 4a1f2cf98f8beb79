// RUN: limn-opt %s --convert-hivm-to-std | FileCheck %s
// RUN: limn-opt %s --convert-hivm-to-std | FileCheck %s --check-prefix=TEXT

// TEXT-DAG: llvm.mlir.global private constant @_debug_prefix_0(" x: \00")
// TEXT-DAG: llvm.mlir.global private constant @_debug_prefix_1("no\00")
// TEXT-DAG: llvm.mlir.global private constant @_debug_file_0("kernel.py\00")

// CHECK-LABEL: @calls
// CHECK-NEXT: call @init_debug()
// CHECK: %[[LINE:.*]] = arith.constant 12 : i32
// CHECK-NEXT: call @print_2d_float_ubuf({{.*}}, %[[LINE]])
// CHECK-NEXT: call @finish_debug()
// CHECK: call @print_1d_bfloat16_t_gm(
// CHECK: call @print_scalar_uint16_t_gm(
// CHECK: call @assert_1d_bool_ubuf(
// CHECK: call @sync_block_set(
func.func @calls(%t: tensor<2x3xf32>, %g: memref<4xbf16, #hivm.address_space<gm>>, %n: i16,
                 %ok: tensor<4xi1>) {
  hivm.hir.init_debug
  hivm.hir.debug {debugtype = "print", hex = false, prefix = " x: "} %t : tensor<2x3xf32>
      loc(callsite("x"("kernel.py":12:4) at "caller.py":30:0))
  hivm.hir.finish_debug
  hivm.hir.debug {debugtype = "print", hex = false, prefix = " x: "} %g
      : memref<4xbf16, #hivm.address_space<gm>>
  hivm.hir.debug {debugtype = "print", hex = false, is_unsigned, prefix = " x: "} %n : i16
  hivm.hir.debug {debugtype = "assert", hex = false, prefix = "no"} %ok : tensor<4xi1>
  hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 2
  return
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: hivm.hir.load
func.func @unchanged(%m: memref<4xf32>) {
  hivm.hir.load ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}
