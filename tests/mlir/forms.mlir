// Each form parses, verifies, and is printed as it was written.
// RUN: limn-opt %s | limn-opt | FileCheck %s --match-full-lines
// RUN: mlir-opt --load-dialect-plugin=%plugin %s | FileCheck %s --match-full-lines

// CHECK: module {{.*}}#hacc.target_device_spec<#dlti.dl_entry<"UB_SIZE", 8 : i32>>{{.*}}#hacc.target<"A">{{.*}}
module attributes {
    dlti.target_system_spec =
        #dlti.target_system_spec<"NPU" : #hacc.target_device_spec<#dlti.dl_entry<"UB_SIZE", 8 : i32>>>,
    hacc.target = #hacc.target<"A">, hivm.module_core_type = #hivm.module_core_type<MIX>} {
  func.func @forms(%base: i64 {hacc.arg_type = #hacc.arg_type<ffts_base_address>}, %yes: i1, %n: index,
                   %t: tensor<2x2xf32>, %m: memref<2x2xf32>,
                   %strided: memref<2x2xf32, strided<[?, 1], offset: ?>>,
                   %gm: memref<2x2xf32, #hivm.address_space<gm>>,
                   %l1: memref<?x?x?x?xf32, #hivm.address_space<cbuf>>,
                   %cc: memref<?x?x?x?xf32, #hivm.address_space<cc>>) {
    // CHECK: hfusion.print " x: " {hex = false} %{{[a-z0-9]+}} : tensor<2x2xf32>
    hfusion.print " x: " {hex = false} %t : tensor<2x2xf32>
    // CHECK: hfusion.assert "too large" %{{[a-z0-9]+}} : i1
    hfusion.assert "too large" %yes : i1
    // CHECK: hivm.hir.debug {debugtype = "print", hex = true, prefix = " x: ", tcoretype = #hivm.tcore_type<CUBE_OR_VECTOR>} %{{[a-z0-9]+}} : tensor<2x2xf32>
    hivm.hir.debug {debugtype = "print", hex = true, prefix = " x: ", tcoretype = #hivm.tcore_type<CUBE_OR_VECTOR>} %t : tensor<2x2xf32>
    // CHECK: hivm.hir.debug {debugtype = "print", finishInserted = 0 : i32, hex = false, prefix = " g: ", tcoretype = #hivm.tcore_type<CUBE>} %{{[a-z0-9]+}} : memref<2x2xf32, #hivm.address_space<gm>>
    hivm.hir.debug {debugtype = "print", finishInserted = 0 : i32, hex = false, prefix = " g: ", tcoretype = #hivm.tcore_type<CUBE>} %gm : memref<2x2xf32, #hivm.address_space<gm>>
    // CHECK: hivm.hir.init_debug
    hivm.hir.init_debug
    // CHECK: hivm.hir.finish_debug
    hivm.hir.finish_debug
    // CHECK: hivm.hir.load ins(%{{[a-z0-9]+}} : memref<2x2xf32, strided<[?, 1], offset: ?>>) outs(%{{[a-z0-9]+}} : memref<2x2xf32>) init_out_buffer = false may_implicit_transpose_with_last_axis = false
    hivm.hir.load ins(%strided : memref<2x2xf32, strided<[?, 1], offset: ?>>) outs(%m : memref<2x2xf32>) init_out_buffer = false may_implicit_transpose_with_last_axis = false
    // CHECK: hivm.hir.store ins(%{{[a-z0-9]+}} : tensor<2x2xf32>) outs(%{{[a-z0-9]+}} : memref<2x2xf32>)
    hivm.hir.store ins(%t : tensor<2x2xf32>) outs(%m : memref<2x2xf32>)
    // CHECK: %{{[a-z0-9]+}} = memref_ext.alloc_workspace() : memref<1x4xf32>
    %w = memref_ext.alloc_workspace() : memref<1x4xf32>
    // CHECK: %{{[a-z0-9]+}} = hivm.hir.nz2nd ins(%{{[a-z0-9]+}} : tensor<2x2xf32>) outs(%{{[a-z0-9]+}} : tensor<2x2xf32>) -> tensor<2x2xf32>
    %nd = hivm.hir.nz2nd ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
    // CHECK: %{{[a-z0-9]+}} = hivm.hir.mmadL1 {fixpipe_already_inserted = true} ins(%{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}} : tensor<2x2xf32>, tensor<2x2xf32>, i1, index, index, index) outs(%{{[a-z0-9]+}} : tensor<2x2xf32>) -> tensor<2x2xf32>
    %p = hivm.hir.mmadL1 {fixpipe_already_inserted = true} ins(%t, %t, %yes, %n, %n, %n : tensor<2x2xf32>, tensor<2x2xf32>, i1, index, index, index) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>
    // CHECK: hivm.hir.mmadL1 ins(%{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}}, %{{[a-z0-9]+}} : memref<?x?x?x?xf32, #hivm.address_space<cbuf>>, memref<?x?x?x?xf32, #hivm.address_space<cbuf>>, i1, index, index, index) outs(%{{[a-z0-9]+}} : memref<?x?x?x?xf32, #hivm.address_space<cc>>) sync_related_args(%{{[a-z0-9]+}}, %{{[a-z0-9]+}} : i64, i64)
    hivm.hir.mmadL1 ins(%l1, %l1, %yes, %n, %n, %n : memref<?x?x?x?xf32, #hivm.address_space<cbuf>>, memref<?x?x?x?xf32, #hivm.address_space<cbuf>>, i1, index, index, index) outs(%cc : memref<?x?x?x?xf32, #hivm.address_space<cc>>) sync_related_args(%base, %base : i64, i64)
    // CHECK: hivm.hir.fixpipe {enable_nz2nd} ins(%{{[a-z0-9]+}} : memref<?x?x?x?xf32, #hivm.address_space<cc>>) outs(%{{[a-z0-9]+}} : memref<2x2xf32, #hivm.address_space<gm>>)
    hivm.hir.fixpipe {enable_nz2nd} ins(%cc : memref<?x?x?x?xf32, #hivm.address_space<cc>>) outs(%gm : memref<2x2xf32, #hivm.address_space<gm>>)
    // CHECK: hivm.hir.fixpipe {dma_mode = #hivm.dma_mode<nz2nd>} ins(%{{[a-z0-9]+}} : tensor<2x2xf32>) outs(%{{[a-z0-9]+}} : memref<2x2xf32>)
    hivm.hir.fixpipe {dma_mode = #hivm.dma_mode<nz2nd>} ins(%t : tensor<2x2xf32>) outs(%m : memref<2x2xf32>)
    // CHECK: hivm.hir.set_flag[<PIPE_M>, <PIPE_FIX>, <EVENT_ID0>]
    hivm.hir.set_flag[<PIPE_M>, <PIPE_FIX>, <EVENT_ID0>]
    // CHECK: hivm.hir.wait_flag[<PIPE_M>, <PIPE_FIX>, <EVENT_ID7>]
    hivm.hir.wait_flag[<PIPE_M>, <PIPE_FIX>, <EVENT_ID7>]
    // CHECK: hivm.hir.pipe_barrier[<PIPE_ALL>]
    hivm.hir.pipe_barrier[<PIPE_ALL>]
    // CHECK: hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 0 ffts_base_addr = %{{[a-z0-9]+}}
    hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 0 ffts_base_addr = %base
    // CHECK: hivm.hir.sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_S>] flag = 15
    hivm.hir.sync_block_wait[<VECTOR>, <PIPE_FIX>, <PIPE_S>] flag = 15
    // CHECK: hivm.hir.sync_block[<ALL>, 9 : index] tcube_pipe = <PIPE_ALL> tvector_pipe = <PIPE_ALL>
    hivm.hir.sync_block[<ALL>, 9 : index] tcube_pipe = <PIPE_ALL> tvector_pipe = <PIPE_ALL>
    // CHECK: %{{[0-9]+}} = hivm.hir.pointer_cast(%{{[a-z0-9]+}}) [%{{[a-z0-9]+}}] : memref<?xf16>
    %at = hivm.hir.pointer_cast(%base) [%n] : memref<?xf16>
    // CHECK: hfusion.atomic_rmw ins({{.*}}) outs({{.*}}) atomic_kind = <max>
    hfusion.atomic_rmw ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>) atomic_kind = <max>
    // CHECK: hfusion.store {atomic_kind = #hfusion.atomic_kind<max>} ins({{.*}}) outs({{.*}})
    hfusion.store {atomic_kind = #hfusion.atomic_kind<max>} ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>)
    // CHECK: hfusion.atomic_xchg ins({{.*}}) outs({{.*}})
    hfusion.atomic_xchg ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>)
    %values = tensor.empty() : tensor<4xi32>
    // CHECK: %{{[0-9]+}} = hfusion.histogram %{{[0-9]+}}, 2 : tensor<4xi32> -> tensor<2xi32>
    %counts = hfusion.histogram %values, 2 : tensor<4xi32> -> tensor<2xi32>
    // CHECK: annotation.mark %{{[a-z0-9]+}} {hint} : tensor<2x2xf32>
    annotation.mark %t {hint} : tensor<2x2xf32>
    return
  }
}
