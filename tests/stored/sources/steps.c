// A program with an inlined call, a global array, a loop and a function that nothing calls.
struct cell {
  int heat, age;
} cells[4];

static inline __attribute__((always_inline)) void warm(struct cell* cell) {
  cell->heat = 9;
}

void step(void) {
  for (int index = 0; index < 4; ++index) {
    warm(&cells[index]);
  }
}

void spare(void) {}

int main(void) {
  step();
  return cells[0].age;
}
