// sum = x + y, 8 elements to a program, in the form that Triton's adapter gives.
//
//   limn launch add.mlir --grid 3 --print x.npy y.npy zeros:20 20 --save sum=sum.npy

func.func private @triton_print_0(tensor<8xf32>) attributes {hex = false, prefix = " sum: "}
func.func private @triton_assert_0(i1) attributes {msg = "the grid is too large"}

func.func @add(%workspace: memref<?xi8>, %x: memref<?xf32> loc("x"), %y: memref<?xf32> loc("y"),
               %sum: memref<?xf32> loc("sum"), %count: i32 loc("count"),
               %size_x: i32, %size_y: i32, %size_z: i32, %id_x: i32, %id_y: i32, %id_z: i32)
    attributes {WorkspaceArgIdx = 0 : i64, global_kernel = "local", mix_mode = "aiv"} {
  %block = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %id = arith.index_cast %id_x : i32 to index
  %end = arith.index_cast %count : i32 to index
  %start = arith.muli %id, %block : index
  %has_work = arith.cmpi slt, %start, %end : index
  call @triton_assert_0(%has_work) : (i1) -> ()

  // The mask: the last program has fewer elements.
  %last = arith.maxsi %end, %start : index
  %left = arith.subi %last, %start : index
  %valid = arith.minsi %left, %block : index

  %x_block = memref.reinterpret_cast %x to offset: [%start], sizes: [%valid], strides: [1]
      : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %x_buffer = memref.alloc() : memref<8xf32>
  linalg.fill ins(%zero : f32) outs(%x_buffer : memref<8xf32>)
  %x_valid = memref.subview %x_buffer[0] [%valid] [1] : memref<8xf32> to memref<?xf32, strided<[1]>>
  memref.copy %x_block, %x_valid
      : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1]>>
  %x_values = bufferization.to_tensor %x_buffer restrict writable : memref<8xf32>

  %y_block = memref.reinterpret_cast %y to offset: [%start], sizes: [%valid], strides: [1]
      : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %y_buffer = memref.alloc() : memref<8xf32>
  linalg.fill ins(%zero : f32) outs(%y_buffer : memref<8xf32>)
  %y_valid = memref.subview %y_buffer[0] [%valid] [1] : memref<8xf32> to memref<?xf32, strided<[1]>>
  memref.copy %y_block, %y_valid
      : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1]>>
  %y_values = bufferization.to_tensor %y_buffer restrict writable : memref<8xf32>

  %sums = arith.addf %x_values, %y_values : tensor<8xf32>
  call @triton_print_0(%sums) : (tensor<8xf32>) -> ()

  %sum_block = memref.reinterpret_cast %sum to offset: [%start], sizes: [%valid], strides: [1]
      : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %valid_sums = tensor.extract_slice %sums[0] [%valid] [1] : tensor<8xf32> to tensor<?xf32>
  bufferization.materialize_in_destination %valid_sums in writable %sum_block
      : (tensor<?xf32>, memref<?xf32, strided<[1], offset: ?>>) -> ()
  return
}
