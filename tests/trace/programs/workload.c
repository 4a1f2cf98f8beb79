// Real code with no use of the tile, so that qemu-riscv32 runs it too: the C library's sorting and
// maths, soft doubles and 64-bit division.
#include <math.h>
#include <stdlib.h>
#include <string.h>

float reals[24];
double total;
long long wide = 1;
char text[32] = "the quick brown fox";

static int compare(const void* left, const void* right) {
  return *(const float*)left < *(const float*)right ? -1 : 1;
}

int main(void) {
  for (int i = 0; i < 24; ++i) {
    reals[i] = sinf((float)(i * i)) * 10;
  }
  qsort(reals, 24, sizeof reals[0], compare);
  for (int i = 0; i < 24; i += 4) {
    total += exp(reals[i]) / (i + 1);
    wide = wide * 1000003 / (text[i] + 1);
  }
  memmove(text + 3, text, strlen(text));
  return 0;
}
