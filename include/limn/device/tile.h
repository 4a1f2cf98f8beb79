/* For C11 and C++17 kernels that `limn build` places on a grid of tiles. docs/layouts.md tells
 * more.
 *
 *   limn_tile_x(), limn_tile_y()               x grows to the east, y to the south
 *   limn_grid_width(), limn_grid_height()
 *   limn_has_neighbour(LIMN_EAST)              whether a tile with a kernel is there
 *   limn_send_f32(LIMN_EAST, value)            waits while the queue is full; also _i32 and _u32
 *   limn_receive_f32(LIMN_WEST)                waits while it is empty
 *   LIMN_PRINT(limn_tile_output(), " n: ", n)  and all else in print.h
 *
 *   LIMN_TASK(name, idle) { ... }              or active, block, active_block
 *   LIMN_HANDLER(name, LIMN_WEST) { ... }      runs between tasks, when a word is waiting
 *   limn_activate(name), limn_block(name), limn_unblock(name)
 *
 * Names with "detail" in them are not for users. */
#ifndef LIMN_DEVICE_TILE_H
#define LIMN_DEVICE_TILE_H

#include "print.h"

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-no-int-to-ptr): this is C. */

enum { LIMN_NORTH, LIMN_EAST, LIMN_SOUTH, LIMN_WEST };

/* A tile talks to the grid by loads and stores of words at these addresses. Stored kernels have
 * them built in, so they never change. */
enum {
  LIMN_DETAIL_TILE_OUTPUT = 0x20040000,
  LIMN_DETAIL_PORT_X = 0x40080000,
  LIMN_DETAIL_PORT_Y = 0x40080004,
  LIMN_DETAIL_PORT_WIDTH = 0x40080008,
  LIMN_DETAIL_PORT_HEIGHT = 0x4008000c,
  LIMN_DETAIL_PORT_NEIGHBOURS = 0x40080010, /* A bit for each direction. */
  LIMN_DETAIL_PORT_ACTIVATE = 0x40080020,
  LIMN_DETAIL_PORT_BLOCK = 0x40080024,
  LIMN_DETAIL_PORT_UNBLOCK = 0x40080028,
  LIMN_DETAIL_PORT_LINKS = 0x40080040, /* A word for each direction, and one for a wrong one. */
  LIMN_DETAIL_DIRECTIONS = 4
};

/* Without debug info of their own, their instructions count as the line that calls them. */
#ifdef __clang__
#define LIMN_DETAIL_TILE_FUNCTION __attribute__((always_inline, nodebug, unused)) static inline
#else
#define LIMN_DETAIL_TILE_FUNCTION __attribute__((always_inline, artificial, unused)) static inline
#endif

#define LIMN_DETAIL_PORT(type, address) (*(type*)(limn_detail_address)(address))

LIMN_DETAIL_TILE_FUNCTION int limn_tile_x(void) {
  return LIMN_DETAIL_PORT(const int, LIMN_DETAIL_PORT_X);
}

LIMN_DETAIL_TILE_FUNCTION int limn_tile_y(void) {
  return LIMN_DETAIL_PORT(const int, LIMN_DETAIL_PORT_Y);
}

LIMN_DETAIL_TILE_FUNCTION int limn_grid_width(void) {
  return LIMN_DETAIL_PORT(const int, LIMN_DETAIL_PORT_WIDTH);
}

LIMN_DETAIL_TILE_FUNCTION int limn_grid_height(void) {
  return LIMN_DETAIL_PORT(const int, LIMN_DETAIL_PORT_HEIGHT);
}

LIMN_DETAIL_TILE_FUNCTION limn_print_buffer* limn_tile_output(void) {
  return &LIMN_DETAIL_PORT(limn_print_buffer, LIMN_DETAIL_TILE_OUTPUT);
}

LIMN_DETAIL_TILE_FUNCTION limn_word limn_detail_checked(int limn_direction) {
  const limn_word limn_count = LIMN_DETAIL_DIRECTIONS;
  return (limn_word)limn_direction < limn_count ? (limn_word)limn_direction : limn_count;
}

LIMN_DETAIL_TILE_FUNCTION int limn_has_neighbour(int limn_direction) {
  const int limn_all = LIMN_DETAIL_PORT(const int, LIMN_DETAIL_PORT_NEIGHBOURS);
  return limn_all >> limn_detail_checked(limn_direction) & 1;
}

/* The barrier keeps variables up to date in memory, where they can be read if the wait never ends.
 */
LIMN_DETAIL_TILE_FUNCTION limn_word limn_detail_link(int limn_direction) {
  __asm__ volatile("" ::: "memory");
  return LIMN_DETAIL_PORT_LINKS + (4 * limn_detail_checked(limn_direction));
}

LIMN_DETAIL_TILE_FUNCTION void limn_send_f32(int limn_direction, float limn_value) {
  LIMN_DETAIL_PORT(volatile float, limn_detail_link(limn_direction)) = limn_value;
}

LIMN_DETAIL_TILE_FUNCTION void limn_send_i32(int limn_direction, int limn_value) {
  LIMN_DETAIL_PORT(volatile int, limn_detail_link(limn_direction)) = limn_value;
}

LIMN_DETAIL_TILE_FUNCTION void limn_send_u32(int limn_direction, unsigned limn_value) {
  LIMN_DETAIL_PORT(volatile unsigned, limn_detail_link(limn_direction)) = limn_value;
}

LIMN_DETAIL_TILE_FUNCTION float limn_receive_f32(int limn_direction) {
  return LIMN_DETAIL_PORT(volatile float, limn_detail_link(limn_direction));
}

LIMN_DETAIL_TILE_FUNCTION int limn_receive_i32(int limn_direction) {
  return LIMN_DETAIL_PORT(volatile int, limn_detail_link(limn_direction));
}

LIMN_DETAIL_TILE_FUNCTION unsigned limn_receive_u32(int limn_direction) {
  return LIMN_DETAIL_PORT(volatile unsigned, limn_detail_link(limn_direction));
}

/* ---- Tasks and handlers ---- */

typedef void (*limn_task)(void);

LIMN_DETAIL_TILE_FUNCTION void limn_activate(limn_task limn_which) {
  LIMN_DETAIL_PORT(volatile limn_task, LIMN_DETAIL_PORT_ACTIVATE) = limn_which;
}

LIMN_DETAIL_TILE_FUNCTION void limn_block(limn_task limn_which) {
  LIMN_DETAIL_PORT(volatile limn_task, LIMN_DETAIL_PORT_BLOCK) = limn_which;
}

LIMN_DETAIL_TILE_FUNCTION void limn_unblock(limn_task limn_which) {
  LIMN_DETAIL_PORT(volatile limn_task, LIMN_DETAIL_PORT_UNBLOCK) = limn_which;
}

enum {
  LIMN_DETAIL_TASK_VERSION = 1,
  LIMN_DETAIL_STATUS_idle = 0,
  LIMN_DETAIL_STATUS_active = 1,
  LIMN_DETAIL_STATUS_block = 2,
  LIMN_DETAIL_STATUS_active_block = 3
};

/* One for each use of the macros, in the section `.limn_tasks`. */
typedef struct limn_detail_task {
  limn_word limn_version;
  limn_word limn_order; /* A compiler may emit the records in any order. */
  limn_word limn_status;
  limn_word limn_directions; /* A handler's, a bit for each; 0 for a task. */
  limn_task limn_entry;
} limn_detail_task;

/* `limn build` gives each source of a kernel its own range of orders. */
#ifndef LIMN_DETAIL_FIRST_ORDER
#define LIMN_DETAIL_FIRST_ORDER 0
#endif

#define LIMN_DETAIL_DECLARE(name, order, status, directions)                                    \
  void name(void);                                                                              \
  __attribute__((used, section(".limn_tasks"))) static const limn_detail_task LIMN_DETAIL_JOIN( \
      limn_detail_task_, order) = {LIMN_DETAIL_TASK_VERSION, LIMN_DETAIL_FIRST_ORDER + (order), \
                                   status, directions, name};                                   \
  void name(void)

/* The function's body follows these, or a semicolon if it is elsewhere. */
#define LIMN_TASK(name, status) \
  LIMN_DETAIL_DECLARE(name, __COUNTER__, LIMN_DETAIL_STATUS_##status, 0)
#define LIMN_HANDLER(name, direction)                                                   \
  LIMN_DETAIL_REQUIRE((limn_word)(direction) < (limn_word)LIMN_DETAIL_DIRECTIONS,       \
                      "a direction is LIMN_NORTH, LIMN_EAST, LIMN_SOUTH or LIMN_WEST"); \
  LIMN_DETAIL_DECLARE(name, __COUNTER__, LIMN_DETAIL_STATUS_idle, 1U << (direction))

/* NOLINTEND(modernize-*,readability-identifier-naming,performance-no-int-to-ptr) */
#endif
