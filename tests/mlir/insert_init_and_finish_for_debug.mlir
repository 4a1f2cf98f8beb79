// RUN: limn-opt %s --hivm-insert-init-and-finish-for-debug --hivm-insert-init-and-finish-for-debug | FileCheck %s

// CHECK-LABEL: @prints
// CHECK-NEXT: hivm.hir.init_debug
// CHECK-NEXT: hivm.hir.debug {debugtype = "print", finishInserted = 0 : i32,
// CHECK-NEXT: hivm.hir.finish_debug
// CHECK-NEXT: scf.if
// CHECK-NEXT: hivm.hir.debug {debugtype = "assert", finishInserted = 0 : i32,
// CHECK-NEXT: hivm.hir.finish_debug
// CHECK-NEXT: }
func.func @prints(%ok: i1) {
  hivm.hir.debug {debugtype = "print", hex = false, prefix = "a"} %ok : i1
  scf.if %ok {
    hivm.hir.debug {debugtype = "assert", hex = false, prefix = "b"} %ok : i1
  }
  return
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: return
func.func @unchanged() {
  return
}
