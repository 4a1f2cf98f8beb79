// Evens out a camera's picture, which is cut into a patch for each tile. Each tile stretches its
// patch to the full range of brightness, and a blur then runs along the rows from west to east.
//
// This example has a bug, on purpose. docs/tutorial.md finds it.
#include <limn/device/tile.h>

float picture[N][N];

// A dim scene with a lamp in it. The sensor saturates at 1.
static float sense(int x, int y) {
  const int distance = ((x - LAMP_X) * (x - LAMP_X)) + ((y - LAMP_Y) * (y - LAMP_Y));
  const float light = (0.002F * (float)(x + y)) + (50 / (float)(distance + 15));
  return light < 1 ? light : 1;
}

static void capture(void) {
  for (int row = 0; row < N; ++row) {
    for (int column = 0; column < N; ++column) {
      picture[row][column] = sense((limn_tile_x() * N) + column, (limn_tile_y() * N) + row);
    }
  }
}

static void stretch(void) {
  float darkest = 1;
  float brightest = 0;
  for (int row = 0; row < N; ++row) {
    for (int column = 0; column < N; ++column) {
      const float pixel = picture[row][column];
      darkest = pixel < darkest ? pixel : darkest;
      brightest = pixel > brightest ? pixel : brightest;
    }
  }
  const float gain = 1 / (brightest - darkest);
  for (int row = 0; row < N; ++row) {
    for (int column = 0; column < N; ++column) {
      picture[row][column] = (picture[row][column] - darkest) * gain;
    }
  }
}

// Each pixel is mixed with the blurred one to its west.
static void blur(int row) {
  float carry = limn_has_neighbour(LIMN_WEST) ? limn_receive_f32(LIMN_WEST) : 0;
  for (int column = 0; column < N; ++column) {
    carry = (carry + picture[row][column]) / 2;
    picture[row][column] = carry;
  }
  if (limn_has_neighbour(LIMN_EAST)) {
    limn_send_f32(LIMN_EAST, carry);
  }
}

static void publish(float edge) {
  LIMN_PRINT(limn_tile_output(), " edge: ", edge);
  LIMN_DEVICE_ASSERT(limn_tile_output(), edge >= 0 && edge <= 1, "not a brightness");
}

int main(void) {
  capture();
  stretch();
  for (int row = 0; row < N; ++row) {
    blur(row);
  }
  if (!limn_has_neighbour(LIMN_EAST)) {
    publish(picture[N - 1][N - 1]);
  }
  return 0;
}
