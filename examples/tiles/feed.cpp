// A tile at the edge of the systolic array. It holds BLOCK rows of A or BLOCK columns of B, which
// `limn mem set` gives it, and sends them in one step along K at a time.
#include <limn/device/tile.h>

#if FEEDS_A
float a[BLOCK][K];

static void send(int k, int i) {
  limn_send_f32(LIMN_EAST, a[i][k]);
}
#else
float b[K][BLOCK];

static void send(int k, int i) {
  limn_send_f32(LIMN_SOUTH, b[k][i]);
}
#endif

int main() {
  for (int k = 0; k < K; ++k) {
    for (int i = 0; i < BLOCK; ++i) {
      send(k, i);
    }
  }
}
