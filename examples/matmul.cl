// A tiled matrix product, C = A B, that prints its tiles. It is OpenCL C and C at once: a
// work-group, or a thread, computes one tile of C. The matrices are n by n, and n is a multiple of
// TILE.
#include <limn/device/print.h>

enum { TILE = 4 };

static void multiply_tile(LIMN_GLOBAL limn_print_buffer* out, const LIMN_GLOBAL float* a,
                          const LIMN_GLOBAL float* b, LIMN_GLOBAL float* c, int n, int tile) {
  const int top = tile / (n / TILE) * TILE;
  const int left = tile % (n / TILE) * TILE;
  LIMN_DEVICE_ASSERT(out, n % TILE == 0, "the tiles must cover the matrix");
  LIMN_PRINTF(out, "tile {} starts at row {}, column {}", tile, top, left);
  LIMN_PRINT_STRIDED(out, " rows of a: ", &a[top * n], (TILE, n), (n, 1));

  float sums[TILE][TILE] = {{0}};
  for (int start = 0; start < n; start += TILE) {
    for (int row = 0; row < TILE; ++row) {
      for (int column = 0; column < TILE; ++column) {
        for (int k = start; k < start + TILE; ++k) {
          sums[row][column] += a[((top + row) * n) + k] * b[(k * n) + left + column];
        }
      }
    }
    LIMN_CHECK_FINITE(out, " sums: ", &sums[0][0], TILE * TILE);
  }

  for (int row = 0; row < TILE; ++row) {
    for (int column = 0; column < TILE; ++column) {
      c[((top + row) * n) + left + column] = sums[row][column];
    }
  }
  LIMN_PRINT_STRIDED(out, " c: ", &c[(top * n) + left], (TILE, TILE), (n, 1));
}

#ifdef __OPENCL_C_VERSION__
__kernel void multiply(__global limn_print_buffer* out, const __global float* a,
                       const __global float* b, __global float* c, int n) {
  multiply_tile(out, a, b, c, n, get_group_id(0));
}
#endif
