// Runs matmul.cl as C++, with a thread for each tile.
#include "matmul.cl"
#include "matrices.hpp"

int main() {
  Matrices matrices;
  limn::PrintBuffers buffers(Matrices::tiles);
  const auto kernel = [&](limn_print_buffer* out, std::size_t core) {
    multiply_tile(out, matrices.a.data(), matrices.b.data(), matrices.c.data(), Matrices::n,
                  static_cast<int>(core));
  };
  if (!buffers.run(kernel)) {
    return 1;
  }
  finish(buffers, matrices);
}
