// RUN: limn-opt %s --convert-hfusion-to-hivm | FileCheck %s

// CHECK-LABEL: @debug
// CHECK-NEXT: hivm.hir.debug {debugtype = "print", hex = true, prefix = " x: ", tcoretype = #hivm.tcore_type<CUBE_OR_VECTOR>} %arg0 : tensor<8xi64>
// CHECK-NEXT: hivm.hir.debug {debugtype = "assert", hex = false, prefix = "no", tcoretype = #hivm.tcore_type<CUBE_OR_VECTOR>} %arg1 : i1
func.func @debug(%x: tensor<8xi64>, %ok: i1) {
  hfusion.print " x: " {hex = true} %x : tensor<8xi64>
  hfusion.assert "no" %ok : i1
  return
}

// CHECK-LABEL: @product
// CHECK: hivm.hir.mmadL1 ins(%arg0, %arg1, %false, %c2, %c3, %c4 : {{.*}}) outs(%arg2
func.func @product(%a: tensor<2x3xf16>, %b: tensor<3x4xf16>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %p = linalg.matmul ins(%a, %b : tensor<2x3xf16>, tensor<3x4xf16>) outs(%c : tensor<2x4xf32>)
      -> tensor<2x4xf32>
  return %p : tensor<2x4xf32>
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: memref.copy
// CHECK-NEXT: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
func.func @unchanged(%m: memref<4xf32>, %a: tensor<2x2xi8>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
  memref.copy %m, %m : memref<4xf32> to memref<4xf32>
  %p = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %p : tensor<2x2xi32>
}
