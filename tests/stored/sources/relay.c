// The west tile sends the reciprocals of its weights, and the east tile scales them. A weight of 0
// makes a NaN there, so the east tile fails and the west tile waits for its answer in vain.
#include <limn/device/tile.h>

float weights[2] = {1, 1};
float scales[2] = {SCALE, 0};
float results[2];
int count;

__attribute__((noinline, optnone)) static float reciprocal(float weight) {
  const float inverse = 1 / weight;
  return inverse;
}

LIMN_TASK(finish, idle) {
  LIMN_PRINT(limn_tile_output(), " first: ", results[0]);
  LIMN_DEVICE_ASSERT(limn_tile_output(), results[1] == 0, "not a number");
  limn_send_i32(LIMN_WEST, count);
}

LIMN_HANDLER(on_word, LIMN_WEST) {
  const float word = limn_receive_f32(LIMN_WEST);
  results[count] = word * scales[count];
  if (++count == 2) {
    limn_activate(finish);
  }
}

int main(void) {
  if (limn_tile_x() == 0) {
    for (int index = 0; index < 2; ++index) {
      limn_send_f32(LIMN_EAST, reciprocal(weights[index]));
    }
    count = limn_receive_i32(LIMN_EAST);
  }
  return 0;
}
