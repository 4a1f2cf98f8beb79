// Tile (1,0) commits the fault whose number `which` is set to.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

int which;
int reached;
int* pointer;
int* volatile odd;
void (*function)(void);
int zero;
const int table[4] = {1, 2, 3, 4};
int* to_table = (int*)table;
int last[4];

static inline __attribute__((always_inline)) void poke(int* place) {
  *place = 1;  // poke
}

__attribute__((noinline)) int recurse(int depth) {
  volatile int room[8];
  room[0] = depth;
  return recurse(depth + 1) + room[0];  // recurse
}

__attribute__((noinline)) int huge_frame(void) {
  volatile char room[1 << 20];
  room[zero] = 1;
  return room[1];
}

static void plain(void) {
  ++reached;
}

__attribute__((noinline)) void commit(void) {
  switch (which) {
    case 1:
      poke(pointer);  // null
      break;
    case 2:
      reached = last[zero + 1000];  // beyond
      break;
    case 3:
      poke(to_table);  // constant
      break;
    case 4:
      function();  // call
      break;
    case 5:
      __asm__ volatile(".word 0xffffffff");  // illegal
      break;
    case 6:
      __builtin_trap();  // trap
    case 7:
      reached = recurse(0);  // recursion
      break;
    case 8:
      reached = huge_frame();  // huge
      break;
    case 9:
      LIMN_DEVICE_ASSERT(limn_tile_output(), zero == 1, "first");  // first
      break;
    case 10:
      LIMN_DEVICE_ASSERT(limn_tile_output(), zero == 2, "second");  // second
      break;
    case 11:
      assert(zero > 3);  // assert
      break;
    case 12:
      limn_send_i32(LIMN_EAST, 1);  // send
      break;
    case 13:
      reached = limn_receive_i32(LIMN_NORTH);  // receive
      break;
    case 14:
      limn_send_i32(zero + 4, 1);  // direction
      break;
    case 15:
      limn_activate(plain);  // activate
      break;
    case 16:
      memcpy(pointer, last, zero + 16);  // copy
      break;
    case 17:
      LIMN_PRINT_TENSOR(limn_tile_output(), " wild: ", pointer, 2);  // print
      break;
    case 18:
      __asm__ volatile("wfi");  // wfi
      break;
    case 19:
      abort();  // abort
    case 20:
      ((void (*)(void))last)();  // data
      break;
    case 21:
      reached = *(int*)(zero + 0x10001000);  // wild
      break;
    case 22:
      odd = (int*)((char*)last + 1);
      __atomic_fetch_add(odd, 1, __ATOMIC_RELAXED);  // atomic
      break;
    default:
      break;
  }
  ++reached;
}

int main(void) {
  reached = 7;
  LIMN_PRINT(limn_tile_output(), " before: ", limn_tile_x());
  if (limn_tile_x() == 1) {
    commit();  // main
  }
  reached = 8;
  return 0;
}
