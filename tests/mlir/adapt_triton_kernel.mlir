// RUN: limn-opt %s --adapt-triton-kernel | FileCheck %s --implicit-check-not=triton_print_0

func.func private @triton_print_0(tensor<8xi64>) attributes {hex = false, prefix = " x: "}
func.func private @triton_print_1(i32, i8) attributes {hex = true, prefix = "p", isSigned = array<i32: 1, 0>}
func.func private @triton_assert_0(i1) attributes {msg = "too large"}

// CHECK-LABEL: @calls
// CHECK-NEXT: hfusion.print " x: " {hex = false} %arg0 : tensor<8xi64>
// CHECK-NEXT: hfusion.print "p" {hex = true} %arg1 : i32
// CHECK-NEXT: hfusion.print "p" {hex = true, is_unsigned} %arg2 : i8
// CHECK-NEXT: hfusion.assert "too large" %arg3 : i1
// CHECK-NEXT: return
func.func @calls(%x: tensor<8xi64>, %n: i32, %byte: i8, %ok: i1) {
  call @triton_print_0(%x) : (tensor<8xi64>) -> ()
  call @triton_print_1(%n, %byte) : (i32, i8) -> ()
  call @triton_assert_0(%ok) : (i1) -> ()
  return
}

// Another declaration, and a function of that name that has a body, stay.
// CHECK-LABEL: @unchanged
// CHECK-NEXT: call @other
// CHECK-NEXT: call @triton_print_own
func.func @unchanged(%n: i32) {
  call @other(%n) : (i32) -> ()
  call @triton_print_own(%n) : (i32) -> ()
  return
}
func.func private @other(i32) attributes {prefix = "p"}
func.func private @triton_print_own(%n: i32) {
  return
}
