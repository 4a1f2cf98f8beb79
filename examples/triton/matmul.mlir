// c = max(a × b, 0) for a of M×K and b of K×N, in tiles of 4×4. Each length is a multiple of 4. The
// cube core multiplies, and the vector core takes the maximum.
//
//   limn launch matmul.mlir --grid 2x3 --print a.npy b.npy zeros:8x12 16 12 --save c=c.npy

!tile = tensor<4x4xf32>
!part = memref<4x4xf32, strided<[?, 1], offset: ?>>

func.func private @triton_print_0(!tile) attributes {hex = false, prefix = " a: "}
func.func private @triton_print_1(!tile) attributes {hex = false, prefix = " so far: "}
func.func private @triton_print_2(!tile) attributes {hex = false, prefix = " c: "}

func.func @matmul(%workspace: memref<?xi8>, %a: memref<?xf32> loc("a"), %b: memref<?xf32> loc("b"),
                  %c: memref<?xf32> loc("c"), %k_length: i32 loc("K"), %n_length: i32 loc("N"),
                  %size_x: i32, %size_y: i32, %size_z: i32, %id_x: i32, %id_y: i32, %id_z: i32)
    attributes {WorkspaceArgIdx = 0 : i64, global_kernel = "local", mix_mode = "mix"} {
  %first = arith.constant 0 : index
  %side = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %K = arith.index_cast %k_length : i32 to index
  %N = arith.index_cast %n_length : i32 to index
  %x = arith.index_cast %id_x : i32 to index
  %y = arith.index_cast %id_y : i32 to index
  %row = arith.muli %x, %side : index
  %column = arith.muli %y, %side : index
  %empty = tensor.empty() : !tile
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !tile) -> !tile

  %product = scf.for %k = %first to %K step %side iter_args(%sum = %zeros) -> !tile {
    %a_row = arith.muli %row, %K : index
    %a_start = arith.addi %a_row, %k : index
    %a_part = memref.reinterpret_cast %a to offset: [%a_start], sizes: [4, 4], strides: [%K, 1]
        : memref<?xf32> to !part
    %a_buffer = memref.alloc() : memref<4x4xf32>
    memref.copy %a_part, %a_buffer : !part to memref<4x4xf32>
    %a_tile = bufferization.to_tensor %a_buffer restrict writable : memref<4x4xf32>

    %b_row = arith.muli %k, %N : index
    %b_start = arith.addi %b_row, %column : index
    %b_part = memref.reinterpret_cast %b to offset: [%b_start], sizes: [4, 4], strides: [%N, 1]
        : memref<?xf32> to !part
    %b_buffer = memref.alloc() : memref<4x4xf32>
    memref.copy %b_part, %b_buffer : !part to memref<4x4xf32>
    %b_tile = bufferization.to_tensor %b_buffer restrict writable : memref<4x4xf32>

    %next = linalg.matmul ins(%a_tile, %b_tile : !tile, !tile) outs(%sum : !tile) -> !tile
    func.call @triton_print_0(%a_tile) : (!tile) -> ()
    func.call @triton_print_1(%next) : (!tile) -> ()
    scf.yield %next : !tile
  }

  %result = arith.maxnumf %product, %zeros : !tile
  call @triton_print_2(%result) : (!tile) -> ()
  %c_row = arith.muli %row, %N : index
  %c_start = arith.addi %c_row, %column : index
  %c_part = memref.reinterpret_cast %c to offset: [%c_start], sizes: [4, 4], strides: [%N, 1]
      : memref<?xf32> to !part
  bufferization.materialize_in_destination %result in writable %c_part : (!tile, !part) -> ()
  return
}
