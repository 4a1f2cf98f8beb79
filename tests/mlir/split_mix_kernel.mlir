// RUN: limn-opt %s --convert-hfusion-to-hivm --hivm-split-mix-kernel --hivm-split-mix-kernel | FileCheck %s --implicit-check-not=hivm.hir.debug --implicit-check-not=sync_block

!t = tensor<2x2xf32>

// CHECK-LABEL: @cores_mix_aic
// CHECK-SAME: #hivm.func_core_type<AIC>
// CHECK: %[[P:.*]] = hivm.hir.mmadL1
// CHECK-NEXT: %[[OUT:.*]] = memref_ext.alloc_workspace() {slot = 0 : i64}
// CHECK-NEXT: hivm.hir.fixpipe {enable_nz2nd} ins(%[[P]] : {{.*}} outs(%[[OUT]]
// CHECK-NEXT: sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_MTE2>] flag = 0
// CHECK-NEXT: sync_block_wait[<CUBE>,
// CHECK-NEXT: hivm.hir.debug {{.*}} "by producer", tcoretype = #hivm.tcore_type<CUBE>
// CHECK-NEXT: hivm.hir.debug {{.*}} "by user", tcoretype = #hivm.tcore_type<CUBE>
// CHECK-NEXT: return

// CHECK-LABEL: @cores_mix_aiv
// CHECK-SAME: #hivm.func_core_type<AIV>
// CHECK-NEXT: %[[IN:.*]] = memref_ext.alloc_workspace() {slot = 0 : i64}
// CHECK-NEXT: sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_MTE2>] flag = 0
// CHECK: hivm.hir.load ins(%[[IN]]
// CHECK: sync_block_set[<VECTOR>,
// CHECK-NEXT: math.exp
// CHECK-NEXT: hivm.hir.debug {{.*}} "computed", tcoretype = #hivm.tcore_type<VECTOR>
// CHECK-NEXT: hivm.hir.debug {{.*}} "by attribute", tcoretype = #hivm.tcore_type<VECTOR>
// CHECK-NEXT: hivm.hir.debug {{.*}} "by default", tcoretype = #hivm.tcore_type<VECTOR>
func.func @cores(%a: !t, %c: !t, %n: i32) attributes {mix_mode = "mix"} {
  %p = linalg.matmul ins(%a, %a : !t, !t) outs(%c : !t) -> !t
  %e = math.exp %p : !t
  hfusion.print "by producer" {hex = false} %p : !t
  hfusion.print "by user" {hex = false} %a : !t
  hfusion.print "computed" {hex = false} %e : !t
  hivm.hir.debug {debugtype = "print", hex = false, prefix = "by attribute",
                  tcoretype = #hivm.tcore_type<VECTOR>} %a : !t
  hfusion.print "by default" {hex = false} %n : i32
  return
}

// A write that the kernel's own flags order gets no more.
// CHECK-LABEL: @flags_mix_aic
// CHECK-NEXT: hivm.hir.fixpipe
// CHECK-NEXT: sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 3
// CHECK-NEXT: return
// CHECK-LABEL: @flags_mix_aiv
// CHECK-NEXT: sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_S>] flag = 3
// CHECK-NEXT: memref.copy
// CHECK-NEXT: return
func.func @flags(%p: !t, %shared: memref<2x2xf32>, %out: memref<2x2xf32>)
    attributes {hivm.func_core_type = #hivm.func_core_type<MIX>} {
  hivm.hir.fixpipe ins(%p : !t) outs(%shared : memref<2x2xf32>)
  hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 3
  hivm.hir.sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_S>] flag = 3
  memref.copy %shared, %out : memref<2x2xf32> to memref<2x2xf32>
  return
}

// CHECK-LABEL: @unchanged(
// CHECK-NEXT: hivm.hir.debug {{.*}}<CUBE_OR_VECTOR>
func.func @unchanged(%a: !t) attributes {mix_mode = "aiv"} {
  hfusion.print "a" {hex = false} %a : !t
  return
}
