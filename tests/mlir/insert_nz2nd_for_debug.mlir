// RUN: limn-opt %s --convert-hfusion-to-hivm --hivm-insert-nz2nd-for-debug --hivm-insert-nz2nd-for-debug | FileCheck %s

!t = tensor<2x2xf32>

// CHECK-LABEL: @input
// CHECK-NEXT: %[[A:.*]] = bufferization.to_tensor %arg0
// CHECK-NEXT: %[[ROOM:.*]] = memref_ext.alloc_workspace() : memref<2x2xf32>
// CHECK-NEXT: %[[TARGET:.*]] = bufferization.to_tensor %[[ROOM]] restrict writable
// CHECK-NEXT: %[[COPY:.*]] = hivm.hir.nz2nd ins(%[[A]] : tensor<2x2xf32>) outs(%[[TARGET]] :
// CHECK-NOT: nz2nd
// CHECK: hivm.hir.mmadL1 ins(%[[A]], %arg1,
// CHECK-COUNT-2: hivm.hir.debug {{.*}} %[[COPY]] :
func.func @input(%memory: memref<2x2xf32>, %b: !t, %c: !t) {
  %a = bufferization.to_tensor %memory restrict writable : memref<2x2xf32>
  %p = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  hfusion.print "a" {hex = false} %a : !t
  hfusion.print "again" {hex = false} %a : !t
  return
}

// CHECK-LABEL: @unchanged
// CHECK-NOT: nz2nd
func.func @unchanged(%a: !t, %c: !t, %other: !t) {
  %p = linalg.matmul ins(%a, %a : !t, !t) outs(%c : !t) -> !t
  hfusion.print "c" {hex = false} %c : !t
  hfusion.print "p" {hex = false} %p : !t
  hfusion.print "other" {hex = false} %other : !t
  return
}
