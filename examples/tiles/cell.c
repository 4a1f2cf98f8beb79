// A cell of the systolic array. Pieces of A's columns come from the west, and pieces of B's rows
// from the north. It hands both on, and adds their outer product to its piece of the result.
#include <limn/device/tile.h>

float c[BLOCK][BLOCK];

static float pass_on(int from, int to) {
  const float value = limn_receive_f32(from);
  if (limn_has_neighbour(to)) {
    limn_send_f32(to, value);
  }
  return value;
}

static void add_outer_product(const float* column, const float* row) {
  for (int i = 0; i < BLOCK; ++i) {
    for (int j = 0; j < BLOCK; ++j) {
      c[i][j] += column[i] * row[j];
    }
  }
}

int main(void) {
  for (int k = 0; k < K; ++k) {
    float column[BLOCK];
    float row[BLOCK];
    for (int i = 0; i < BLOCK; ++i) {
      column[i] = pass_on(LIMN_WEST, LIMN_EAST);
      row[i] = pass_on(LIMN_NORTH, LIMN_SOUTH);
    }
    add_outer_product(column, row);
  }
  LIMN_CHECK_FINITE(limn_tile_output(), " c: ", c, BLOCK * BLOCK);
  return 0;
}
