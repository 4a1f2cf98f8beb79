// Each tile has the bug whose number is its x.
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

volatile int zero, four = 4;
float before = 1, row[4] = {1, 2, 3, 4}, after = 1;
float* to_row = row;
float* const rows[] = {&before, row};
const short table[3] = {1, 2, 3};
extern int elsewhere[];
int result;
struct Cell {
  char tag;
  int count;
  unsigned low : 3, high : 5;
} cell;

KEEP void fill(float* to, int count) {
  for (int i = 0; i < count; ++i) {
    to[i] = i;  // fill
  }
}

KEEP void use(const void* pointer) {
  __asm__ volatile("" : : "r"(pointer) : "memory");
}

KEEP void past_global(void) {
  row[four] = 7;  // past_global
}

KEEP void before_global(void) {
  result = row[zero - 1];  // before_global
}

KEEP void into_another(void) {
  row[four + 2] = 7;  // into_another
}

KEEP void through_argument(void) {
  fill(row, four + 1);  // through_argument
}

KEEP void past_local(void) {
  float first[4], second[4];
  use(second);
  fill(first, four + 1);  // past_local
}

KEEP void past_unrolled(void) {
  int small[4];
  for (int i = 0; i <= 4; ++i) {
    small[i] = zero + i;  // past_unrolled
  }
  result = small[0] + small[3];
}

KEEP void past_variable_length(void) {
  float some[four];
  fill(some, four + 1);  // past_variable_length
}

KEEP void through_memory(void) {
  struct {
    float* pointer;
  } holder = {row};
  use(&holder);
  holder.pointer[4] = 1;  // through_memory
}

KEEP void through_initializer(void) {
  to_row[four] = 1;  // through_initializer
}

KEEP void through_constant(void) {
  rows[zero + 1][four] = 1;  // through_constant
}

KEEP void past_constant(void) {
  result = table[four - 1];  // past_constant
}

KEEP void past_literal(void) {
  result = "abc"[four];  // past_literal
}

KEEP void past_other_source(void) {
  elsewhere[four] = 1;  // past_other_source
}

KEEP void in_library(void) {
  char name[4];
  const char* text = "four";
  use(&text);
  strcpy(name, text);  // in_library
  use(name);
}

KEEP void in_branch(void) {
  int flag;  // flag
  if (zero) {
    flag = 1;
  }
  if (flag) {  // in_branch
    use(0);
  }
}

KEEP void in_choice(void) {
  int sign;  // sign
  if (zero) {
    sign = zero;
  }
  result = sign > 2 ? four : 7 * four;  // in_choice
}

KEEP void in_address(void) {
  int indexes[8];  // indexes
  use(indexes);
  result = row[indexes[zero] & 3];  // in_address
}

KEEP void in_send(void) {
  float sum;  // sum
  for (int i = 0; i < four; ++i) {
    sum += row[i];
  }
  limn_send_f32(LIMN_WEST, sum);  // in_send
}

KEEP void in_double(void) {
  double total;  // total
  for (int i = 0; i < four; ++i) {
    total += row[i];
  }
  limn_send_f32(LIMN_WEST, total / 3);  // in_double
}

KEEP void in_print(void) {
  short parts[3];  // parts
  parts[0] = parts[2] = zero;
  LIMN_PRINT_TENSOR(limn_tile_output(), " parts: ", parts, 3);  // in_print
}

KEEP void in_global(void) {
  int never;              // never
  result = never + four;  // in_global
}

KEEP void in_bit_field(void) {
  struct Cell own;  // own
  own.tag = own.count = own.low = zero;
  use(&own);
  cell = own;  // in_bit_field
}

KEEP void after_copy(void) {
  int from[16], to[16];  // from
  for (int i = 0; i < 15; ++i) {
    from[i] = i;
  }
  memcpy(to, from, 4 * 4 * four);
  limn_send_i32(LIMN_WEST, to[14] + to[zero]);
  limn_send_i32(LIMN_WEST, to[15]);  // after_copy
}

KEEP void in_later_round(void) {
  for (int round = 0; round < four; ++round) {
    int fresh[2];  // fresh
    if (round == 0) {
      fresh[zero] = 1;
    }
    limn_send_i32(LIMN_WEST, fresh[zero]);  // in_later_round
  }
}

KEEP void in_status(void) {
  int status;  // status
  use(&status);
  exit(status);  // in_status
}

KEEP void after_jump(void) {
  if (zero) {
    goto done;
  }
  float later;  // later
  later += four;
  limn_send_f32(LIMN_WEST, later);  // after_jump
done:
  use(0);
}

void (*const bugs[])(void) = {
    past_global,   before_global,        into_another,      through_argument,    past_local,
    past_unrolled, past_variable_length, through_memory,    through_initializer, through_constant,
    past_constant, past_literal,         past_other_source, in_library,          in_branch,
    in_choice,     in_address,           in_send,           in_double,           in_print,
    in_global,     in_bit_field,         after_copy,        in_later_round,      in_status,
    after_jump,
};

int main(void) {
  bugs[limn_tile_x()]();
}
