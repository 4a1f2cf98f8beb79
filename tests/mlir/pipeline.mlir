// RUN: limn-opt %examples/matmul.mlir --limn-triton-pipeline | FileCheck %s
// RUN: mlir-opt --load-dialect-plugin=%plugin --load-pass-plugin=%plugin %examples/matmul.mlir \
// RUN:     --pass-pipeline='builtin.module(limn-triton-pipeline)' | FileCheck %s
// RUN: limn-opt %examples/matmul.mlir --limn-triton-pipeline='print=false split=false' \
// RUN:     | FileCheck %s --check-prefix=PLAIN --implicit-check-not=print_ --implicit-check-not=sync_

// CHECK-LABEL: llvm.func @matmul_mix_aic(
// CHECK: llvm.call @init_debug
// CHECK: llvm.call @print_2d_float_gm
// CHECK: llvm.call @sync_block_set
// CHECK-LABEL: llvm.func @matmul_mix_aiv(
// CHECK: llvm.call @sync_block_wait
// CHECK: llvm.call @print_2d_float_ubuf

// PLAIN: llvm.func @matmul(
