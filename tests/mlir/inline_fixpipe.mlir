// RUN: limn-opt %s --convert-hfusion-to-hivm --hivm-inline-fixpipe --hivm-inline-fixpipe | FileCheck %s

!t = tensor<2x2xf32>

// CHECK-LABEL: @in_loop
// CHECK: %[[ALL:.*]] = scf.for
// CHECK: %[[SUM:.*]] = hivm.hir.mmadL1
// CHECK: %[[COPY:.*]] = hivm.hir.fixpipe {enable_nz2nd} ins(%[[SUM]] :
// CHECK-NEXT: hivm.hir.debug {{.*}} %[[COPY]] :
// CHECK-NEXT: scf.yield %[[SUM]]
// CHECK: %[[LAST:.*]] = hivm.hir.fixpipe {enable_nz2nd} ins(%[[ALL]] :
// CHECK-NEXT: hivm.hir.debug {{.*}} %[[LAST]] :
func.func @in_loop(%a: !t, %start: !t, %n: index) {
  %all = scf.for %i = %n to %n step %n iter_args(%sum = %start) -> !t {
    %next = linalg.matmul ins(%a, %a : !t, !t) outs(%sum : !t) -> !t
    hfusion.print "next" {hex = false} %next : !t
    scf.yield %next : !t
  }
  hfusion.print "all" {hex = false} %all : !t
  return
}

// The product is not printed, but its input and what is made of it.
// CHECK-LABEL: @unchanged
// CHECK-NOT: fixpipe
func.func @unchanged(%a: !t, %c: !t) {
  %p = linalg.matmul ins(%a, %a : !t, !t) outs(%c : !t) -> !t
  %twice = arith.addf %p, %p : !t
  hfusion.print "a" {hex = false} %a : !t
  hfusion.print "twice" {hex = false} %twice : !t
  return
}
