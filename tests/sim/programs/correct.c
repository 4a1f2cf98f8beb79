// Correct code that does what a careless check would take for a bug.
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))
#define EXPECT(condition) LIMN_DEVICE_ASSERT(limn_tile_output(), condition, "wrong")

volatile int zero, one = 1;
volatile float no_size;
float a[16], b[16];
float* const end_of_a = a + 16;
struct Padded {
  char tag;
  int count;
  unsigned low : 3, : 4, high : 5;
  union {
    char letter;
    double real;
  } either;
} padded[2];
int scratch[8];
char pool[64];
_Float16 narrow;

KEEP void use(const void* pointer) {
  __asm__ volatile("" : : "r"(pointer) : "memory");
}

KEEP void pointers_beyond_the_ends(void) {
  for (float* each = end_of_a; each != a;) {
    *--each = one;
  }
  const float* from_one = a - one;
  for (int i = 1; i <= 16; ++i) {
    b[i - 1] = from_one[i];
  }
  const uintptr_t distance = (uintptr_t)b - (uintptr_t)a;
  EXPECT(*(float*)((uintptr_t)a + distance * one) == 1);
  EXPECT(*(float*)(((uintptr_t)a ^ (uintptr_t)b) * one ^ (uintptr_t)a) == 1);
  EXPECT(b[end_of_a - (a + one)] == 1);
  char bytes[40];
  char* aligned = (char*)(((uintptr_t)bytes + 15) & ~(uintptr_t)15);
  memset(aligned, 1, 24);
  use(aligned);
}

KEEP struct Padded make_padded(void) {
  struct Padded own;
  own.tag = own.count = own.low = own.high = one;
  own.either.letter = 'x';
  return own;
}

KEEP void padding_and_bit_fields(void) {
  padded[zero] = make_padded();
  struct Padded copy;
  memcpy(&copy, padded, sizeof copy * one);
  EXPECT(copy.low == 1 && copy.high == 1 && copy.either.letter == 'x');
  struct {
    unsigned set : 1, unset : 7, other : 9;
  } flags;
  flags.set = one, flags.other = 300;
  use(&flags);
  EXPECT(flags.set && flags.other > 299);
}

KEEP void copies_and_sums_that_are_dropped(void) {
  int half_set[8];
  double unused[4];
  for (int i = 0; i < 4; ++i) {
    half_set[i] = i;
  }
  use(half_set), use(unused);
  memcpy(scratch, half_set, sizeof scratch);
  EXPECT(scratch[3] == 3);
  memset(scratch, 0, sizeof scratch * one);
  unused[1] = unused[0] * 3 + unused[2];
  use(unused);
}

KEEP void strings_in_larger_buffers(void) {
  for (int length = 0; length < 13; ++length) {
    for (int start = 0; start < 4; ++start) {
      char first[20], second[20], exact[length + 1];
      memset(first + start, 'x', length);
      first[start + length] = 0;
      use(first);
      strcpy(second + start, first + start);
      memmove(exact, first + start, length + 1);
      use(strcpy(second + start, exact));
      EXPECT(strlen(second + start) == (size_t)length && strlen(exact) == (size_t)length);
      EXPECT(strcmp(first + start, second + start) == 0 && strncmp(exact, first + start, 19) == 0);
      EXPECT(strcmp(first + start, "xxxxxxy") != 0 && strchr(first + start, 'y') == 0);
      EXPECT(memchr(first + start, 0, 16) == first + start + length);
      strncpy(second, first + start, 16);
      EXPECT(strlen(strcat(second, "ab")) == length + 2u &&
             strstr(second, "ab") == second + length);
    }
  }
}

KEEP int find(int wanted, int* found, float* weight, long long* wide, double* real) {
  if (wanted > 2) {
    *found = wanted, *weight = wanted, *wide = wanted, *real = wanted;
  }
  return wanted > 2;
}

// The optimiser may test or use these values before their guards.
KEEP void values_that_are_guarded(void) {
  int sum = 0;
  for (int i = 0; i < 6 * one; ++i) {
    int found;
    float weight;
    long long wide;
    double real;
    const int has = find(i, &found, &weight, &wide, &real);
    if (has && found > 3) {
      sum += 1;
    }
    sum += has ? (found > 4 ? 10 : found * 2) : 0;
    sum += has && (weight < 4 || wide == 5) ? 100 : 0;
    sum += has ? (wide < 4 ? found : weight > 4) : 0;
    if (has & (i > 0) && real * 2 > 7 && found != 9) {
      sum += 1000;
    }
  }
  EXPECT(sum == 2230);
}

KEEP void divisions_that_are_guarded(void) {
  const float size = no_size;
  for (int i = 0; i < 16 * one; ++i) {
    if (size != 0 && a[i] > 0) {
      a[i] *= 1 / size;
    }
    b[i] = size > 0 ? logf(size) + sqrtf(size - 1) : 0;
  }
  float largest = -INFINITY;
  for (int i = 0; i < 16; ++i) {
    largest = fmaxf(largest, a[i]);
  }
  EXPECT(expf(-INFINITY * one) == 0 && tanhf(1e30f * one) == 1 && atan2f(1e30f, 1e-30f * one) > 1);
  EXPECT(isnan(NAN * one + largest) && hypot(1e200, 1e200 * one) > 1);
}

KEEP void tests_and_calls_that_a_loop_guards(void) {
  int length;
  float weight;
  long long wide;
  double cap;
  const int has = find(zero, &length, &weight, &wide, &cap);
  const int size = length;
  const double limit = cap;
  const float large = 1e30f * one;
  for (int i = 0; i < 16; ++i) {
    a[i] = has ? b[i] + floor(limit) : b[i] * 2;
    if (zero) {
      for (int j = 0; j < size; ++j) {
        use(&b[j]);
      }
      narrow = large;
    } else {
      use(&a[i]);
    }
  }
}

KEEP void parts_of_words_and_of_doubles(void) {
#ifdef __riscv_atomic
  static char flag;
  char own[4];
  own[1] = 0;
  EXPECT(!__atomic_exchange_n(&flag, 1, __ATOMIC_SEQ_CST));
  __atomic_fetch_or(&own[one], 2, __ATOMIC_SEQ_CST);
  EXPECT(own[1] == 2);
#endif
  union {
    double real;
    int whole;
  } first, second;
  first.whole = one;
  use(&first);
  second = first;
  use(&second);
  EXPECT(second.whole == 1);
  const struct Padded kept = make_padded();
  memcpy(pool, &kept, sizeof kept);
}

KEEP int sum_of(int count, ...) {
  va_list rest;
  va_start(rest, count);
  int sum = 0;
  while (count--) {
    sum += va_arg(rest, int);
  }
  va_end(rest);
  return sum;
}

static int compare(const void* left, const void* right) {
  return *(const short*)left - *(const short*)right;
}

KEEP void leave(jmp_buf to) {
  int deep[30];
  use(deep);
  longjmp(to, 1);
}

KEEP void the_c_library(void) {
  short keys[9] = {5, 3, 8, 1, 9, 2, 7, 4, 6};
  qsort(keys, 9, sizeof *keys, compare);
  EXPECT(bsearch(&keys[4], keys, 9, sizeof *keys, compare) == keys + 4 && sum_of(3, 1, 2, 3) == 6);
  char text[40];
  int number;
  snprintf(text, sizeof text, "%d %.3f %s", 12 * one, 0.5, "end");
  EXPECT(sscanf(text, "%d", &number) == 1 && number == 12 && strtod(text + 2, 0) == 0.5);
  LIMN_PRINT_TENSOR(limn_tile_output(), " text: ", text, 5);
  jmp_buf back;
  if (!setjmp(back)) {
    leave(back);
  }
}

int main(void) {
  pointers_beyond_the_ends();
  padding_and_bit_fields();
  copies_and_sums_that_are_dropped();
  strings_in_larger_buffers();
  values_that_are_guarded();
  divisions_that_are_guarded();
  tests_and_calls_that_a_loop_guards();
  parts_of_words_and_of_doubles();
  the_c_library();
}
