// The softmax of each row of a matrix with up to 16 columns, a row to a program.
//
//   limn launch softmax.mlir --grid 4 --print x.npy zeros:4x10 10 --save out=out.npy

func.func private @triton_print_0(f32) attributes {hex = false, prefix = " largest: "}
func.func private @triton_print_1(tensor<16xf32>) attributes {hex = false, prefix = " softmax: "}

func.func @softmax(%workspace: memref<?xi8>, %x: memref<?xf32> loc("x"),
                   %out: memref<?xf32> loc("out"), %columns: i32 loc("columns"),
                   %size_x: i32, %size_y: i32, %size_z: i32, %id_x: i32, %id_y: i32, %id_z: i32)
    attributes {WorkspaceArgIdx = 0 : i64, global_kernel = "local", mix_mode = "aiv"} {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %row = arith.index_cast %id_x : i32 to index
  %width = arith.index_cast %columns : i32 to index
  %start = arith.muli %row, %width : index

  %x_row = memref.reinterpret_cast %x to offset: [%start], sizes: [%width], strides: [1]
      : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %buffer = memref.alloc() : memref<16xf32>
  linalg.fill ins(%lowest : f32) outs(%buffer : memref<16xf32>)
  %valid = memref.subview %buffer[0] [%width] [1] : memref<16xf32> to memref<?xf32, strided<[1]>>
  memref.copy %x_row, %valid : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1]>>
  %values = bufferization.to_tensor %buffer restrict writable : memref<16xf32>

  %scalar = tensor.empty() : tensor<f32>
  %vector = tensor.empty() : tensor<16xf32>
  %no_largest = linalg.fill ins(%lowest : f32) outs(%scalar : tensor<f32>) -> tensor<f32>
  %reduced = linalg.reduce { arith.maxnumf } ins(%values : tensor<16xf32>)
      outs(%no_largest : tensor<f32>) dimensions = [0]
  %largest = tensor.extract %reduced[] : tensor<f32>
  call @triton_print_0(%largest) : (f32) -> ()

  %shifts = linalg.fill ins(%largest : f32) outs(%vector : tensor<16xf32>) -> tensor<16xf32>
  %shifted = arith.subf %values, %shifts : tensor<16xf32>
  %powers = math.exp %shifted : tensor<16xf32>
  %no_sum = linalg.fill ins(%zero : f32) outs(%scalar : tensor<f32>) -> tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%powers : tensor<16xf32>) outs(%no_sum : tensor<f32>)
      dimensions = [0]
  %sums = linalg.broadcast ins(%sum : tensor<f32>) outs(%vector : tensor<16xf32>) dimensions = [0]
  %shares = arith.divf %powers, %sums : tensor<16xf32>
  call @triton_print_1(%shares) : (tensor<16xf32>) -> ()

  %out_row = memref.reinterpret_cast %out to offset: [%start], sizes: [%width], strides: [1]
      : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %valid_shares = tensor.extract_slice %shares[0] [%width] [1] : tensor<16xf32> to tensor<?xf32>
  bufferization.materialize_in_destination %valid_shares in writable %out_row
      : (tensor<?xf32>, memref<?xf32, strided<[1], offset: ?>>) -> ()
  return
}
