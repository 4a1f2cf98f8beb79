// RUN: limn-opt %s --convert-hivm-to-std --convert-hivm-to-llvm | FileCheck %s
// RUN: limn-opt %s --convert-hivm-to-std --convert-hivm-to-llvm | mlir-translate --mlir-to-llvmir | FileCheck %s --check-prefix=IR

// CHECK-DAG: llvm.func extern_weak @_mlir_ciface_init_debug()
// CHECK-DAG: llvm.func extern_weak @_mlir_ciface_print_1d_float_gm(
// CHECK-DAG: llvm.func weak_odr @print_1d_float_gm(
// IR: declare extern_weak void @_mlir_ciface_print_1d_float_gm(

// The kernel's own functions keep their linkage.
// CHECK-DAG: llvm.func @kernel(
// CHECK-DAG: llvm.func @print_report()
func.func private @print_report()
func.func @kernel(%g: memref<4xf32, #hivm.address_space<gm>>) {
  hivm.hir.init_debug
  hivm.hir.debug {debugtype = "print", hex = false, prefix = "g"} %g
      : memref<4xf32, #hivm.address_space<gm>>
  call @print_report() : () -> ()
  return
}
