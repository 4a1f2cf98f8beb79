// Two loops that use no tile's features, so QEMU runs them too. WORK names one.
enum { side = 32, slots = 4096 };

float left[side][side], right[side][side], product[side][side];
unsigned table[slots];

void floats(void) {
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      left[row][column] = 0.3F * row + column;
      right[row][column] = 0.7F * column - row;
    }
  }
  for (int round = 0; round < 1600; ++round) {
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        float sum = 0;
        for (int inner = 0; inner < side; ++inner) {
          sum += left[row][inner] * right[inner][column];
        }
        product[row][column] = sum;
      }
    }
    __asm__ volatile("" ::: "memory");
  }
}

// It adds the numbers of Marsaglia's xorshift generator into a table.
void integers(void) {
  unsigned state = 1;
  for (int round = 0; round < 16000000; ++round) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    table[state % slots] += state;
  }
}

int main(void) {
  WORK();
  return 0;
}
