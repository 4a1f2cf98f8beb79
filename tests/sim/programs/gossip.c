// Each word is passed on a few times, to a side and after a delay that it chooses. A task goes on
// beside the handlers. What a tile ends with depends on the order of all that it has run.
unsigned digest;
int chores = 3;

static void pass_on(unsigned word) {
  const int to = word >> 28 & 3;
  for (volatile unsigned i = 0; i < (word >> 12 & 15); ++i) {
  }
  if (word % 16 != 0 && limn_has_neighbour(to)) {
    limn_send_u32(to, (word >> 4) * 40503 << 4 | (word - 1) % 16);
  }
}

static void take(int direction) {
  const unsigned word = limn_receive_u32(direction);
  digest = digest * 31 + word;
  pass_on(word);
}

LIMN_HANDLER(on_north, LIMN_NORTH) {
  take(LIMN_NORTH);
}
LIMN_HANDLER(on_east, LIMN_EAST) {
  take(LIMN_EAST);
}
LIMN_HANDLER(on_south, LIMN_SOUTH) {
  take(LIMN_SOUTH);
}
LIMN_HANDLER(on_west, LIMN_WEST) {
  take(LIMN_WEST);
}

LIMN_TASK(chore, active) {
  digest = digest * 31 + 1;
  pass_on((limn_tile_x() * 977 + limn_tile_y() * 131 + chores) * 2654435761U | 15);
  if (--chores != 0) {
    limn_activate(chore);
  }
}

int main(void) {
  return 0;
}
