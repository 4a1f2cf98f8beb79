// RUN: limn-opt %s --split-input-file --verify-diagnostics --adapt-triton-kernel --hivm-split-mix-kernel

func.func @narrow(%x: tensor<4xi4>) {
  // expected-error @+1 {{not 'tensor<4xi4>'}}
  hfusion.print "x" {hex = false} %x : tensor<4xi4>
  return
}

// -----

func.func @float_assert(%x: f32) {
  // expected-error @+1 {{asserts booleans or integers}}
  hfusion.assert "x" %x : f32
  return
}

// -----

func.func @kind(%x: i1) {
  // expected-error @+1 {{has the debugtype "print" or "assert"}}
  hivm.hir.debug {debugtype = "log", hex = false, prefix = ""} %x : i1
  return
}

// -----

func.func @shapes(%x: tensor<4xf32>, %y: memref<5xf32>) {
  // expected-error @+1 {{copies between different shapes}}
  hivm.hir.store ins(%x : tensor<4xf32>) outs(%y : memref<5xf32>)
  return
}

// -----

func.func @flag() {
  // expected-error @+1 {{has the flags 0 to 15}}
  hivm.hir.sync_block_set[<CUBE>, <PIPE_FIX>, <PIPE_S>] flag = 16
  return
}

// -----

func.func private @triton_print_0(i32)
func.func @no_prefix(%x: i32) {
  // expected-error @+1 {{the declaration of @triton_print_0 has no `prefix`}}
  call @triton_print_0(%x) : (i32) -> ()
  return
}

// -----

func.func @local(%x: tensor<2x2xf32>, %out: memref<2x2xf32>) attributes {mix_mode = "mix"} {
  %own = memref.alloc() : memref<2x2xf32>
  // expected-error @+1 {{this writes one core's local buffer, which the other core uses}}
  hivm.hir.fixpipe ins(%x : tensor<2x2xf32>) outs(%own : memref<2x2xf32>)
  memref.copy %own, %out : memref<2x2xf32> to memref<2x2xf32>
  return
}
