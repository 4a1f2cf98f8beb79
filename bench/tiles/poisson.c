// Conjugate gradients for Poisson's equation, with 8 by 8 points on each tile. Each round exchanges
// edges and adds up two numbers over the whole grid.
#include <limn/device/tile.h>

enum { side = 8 };

float solution[side][side], residual[side][side], image[side][side];
float direction[side + 2][side + 2];  // It has a border for the neighbours' edges.

#define FOR_EACH_POINT           \
  for (int y = 0; y < side; ++y) \
    for (int x = 0; x < side; ++x)

static void pass_edge(int to, const float* own, float* border, int stride) {
  const int from = to ^ 2;
  for (int point = 0; point < side * stride; point += stride) {
    if (limn_has_neighbour(to)) {
      limn_send_f32(to, own[point]);
    }
    if (limn_has_neighbour(from)) {
      border[point] = limn_receive_f32(from);
    }
  }
}

// The sum goes out along a row or a column, and comes back whole.
static float add_along(int out, float sum) {
  const int back = out ^ 2;
  sum += limn_has_neighbour(back) ? limn_receive_f32(back) : 0;
  if (limn_has_neighbour(out)) {
    limn_send_f32(out, sum);
    sum = limn_receive_f32(out);
  }
  if (limn_has_neighbour(back)) {
    limn_send_f32(back, sum);
  }
  return sum;
}

static float add_over_grid(float own) {
  return add_along(LIMN_SOUTH, add_along(LIMN_EAST, own));
}

int main(void) {
  FOR_EACH_POINT residual[y][x] = direction[y + 1][x + 1] = 1;
  float norm = add_over_grid(side * side);
  for (int round = 0; round < ROUNDS; ++round) {
    pass_edge(LIMN_EAST, &direction[1][side], &direction[1][0], side + 2);
    pass_edge(LIMN_WEST, &direction[1][1], &direction[1][side + 1], side + 2);
    pass_edge(LIMN_SOUTH, &direction[side][1], &direction[0][1], 1);
    pass_edge(LIMN_NORTH, &direction[1][1], &direction[side + 1][1], 1);
    float curvature = 0;
    FOR_EACH_POINT {
      const float here = direction[y + 1][x + 1];
      image[y][x] = 4 * here - direction[y][x + 1] - direction[y + 2][x + 1] - direction[y + 1][x] -
                    direction[y + 1][x + 2];
      curvature += here * image[y][x];
    }
    const float step = norm / add_over_grid(curvature);
    float next_norm = 0;
    FOR_EACH_POINT {
      solution[y][x] += step * direction[y + 1][x + 1];
      residual[y][x] -= step * image[y][x];
      next_norm += residual[y][x] * residual[y][x];
    }
    next_norm = add_over_grid(next_norm);
    const float kept = next_norm / norm;
    FOR_EACH_POINT direction[y + 1][x + 1] = residual[y][x] + kept * direction[y + 1][x + 1];
    norm = next_norm;
  }
  return 0;
}
