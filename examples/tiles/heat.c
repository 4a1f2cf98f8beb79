// The heat equation on a plate that is cut into tiles. At each step a tile swaps the cells along
// its edges with its neighbours, and then updates its own. Beyond the plate the temperature is 0.
#include <limn/device/tile.h>

float field[N][N];
float rate = 0.2F;
float hot_spot = 100;  // Added near the plate's centre before the first step.

// The cells, with a rim of the neighbours' cells around them.
static float framed[N + 2][N + 2];

static void send_if_there(int direction, float value) {
  if (limn_has_neighbour(direction)) {
    limn_send_f32(direction, value);
  }
}

static float receive_or_zero(int direction) {
  return limn_has_neighbour(direction) ? limn_receive_f32(direction) : 0;
}

// Queues are short, so sending a whole edge before receiving any would deadlock.
static void swap_edges(void) {
  for (int i = 0; i < N; ++i) {
    send_if_there(LIMN_NORTH, field[0][i]);
    send_if_there(LIMN_SOUTH, field[N - 1][i]);
    send_if_there(LIMN_WEST, field[i][0]);
    send_if_there(LIMN_EAST, field[i][N - 1]);
    framed[0][i + 1] = receive_or_zero(LIMN_NORTH);
    framed[N + 1][i + 1] = receive_or_zero(LIMN_SOUTH);
    framed[i + 1][0] = receive_or_zero(LIMN_WEST);
    framed[i + 1][N + 1] = receive_or_zero(LIMN_EAST);
  }
}

static float next_value(int row, int column) {
  const float around = framed[row - 1][column] + framed[row + 1][column] + framed[row][column - 1] +
                       framed[row][column + 1];
  return framed[row][column] + (rate * (around - (4 * framed[row][column])));
}

static void update(void) {
  for (int row = 0; row < N; ++row) {
    for (int column = 0; column < N; ++column) {
      framed[row + 1][column + 1] = field[row][column];
    }
  }
  for (int row = 0; row < N; ++row) {
    for (int column = 0; column < N; ++column) {
      field[row][column] = next_value(row + 1, column + 1);
    }
  }
}

int main(void) {
  const int is_centre =
      limn_tile_x() == limn_grid_width() / 2 && limn_tile_y() == limn_grid_height() / 2;
  field[0][0] += is_centre ? hot_spot : 0;
  for (int step = 0; step < STEPS; ++step) {
    swap_edges();
    update();
  }
  LIMN_CHECK_FINITE(limn_tile_output(), " field: ", field, N * N);
  if (is_centre) {
    LIMN_PRINT(limn_tile_output(), " at the hot spot: ", field[0][0]);
  }
  return 0;
}
