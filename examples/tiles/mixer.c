// The middle tile gets a gain from the west and samples from the east, and prints their mean.
// It has three bugs, which docs/tutorial.md finds.
#include <limn/device/tile.h>

float samples[N];
float gain;
int count;

LIMN_TASK(report, idle) {
  float sum;
  for (int i = 0; i <= count; ++i) {
    sum += samples[i];
  }
  LIMN_PRINT(limn_tile_output(), " mean: ", sum / N);
}

LIMN_HANDLER(on_sample, LIMN_EAST) {
  samples[count++] = gain * limn_receive_f32(LIMN_EAST);
  if (count == N) {
    limn_activate(report);
  }
}

LIMN_HANDLER(on_gain, LIMN_WEST) {
  gain = limn_receive_f32(LIMN_WEST);
}

int main(void) {
  if (limn_tile_x() == 0) {
    limn_send_f32(LIMN_EAST, 0.5f);
  }
  if (limn_tile_x() == 2) {
    for (int i = 1; i <= N; ++i) {
      limn_send_f32(LIMN_WEST, 100.0f / i);
    }
  }
  return 0;
}
