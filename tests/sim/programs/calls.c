// Frames of many shapes, which a test stops at every instruction.
volatile int sink;

#define FUNCTION __attribute__((noinline)) int

FUNCTION leaf(int n) {
  return n + sink;
}

FUNCTION early_exit(int n) {
  if (n == 0) {
    return 1;
  }
  return leaf(n) + leaf(n + 1);
}

FUNCTION large_frame(int n) {
  volatile int room[2000];
  room[n] = early_exit(n);
  return room[n] + 1;
}

FUNCTION variable_frame(int n) {
  volatile int room[n + 1];
  room[n] = large_frame(n);
  return room[n] + 1;
}

int (*volatile pointer)(int) = leaf;

FUNCTION tail_call(int n) {
  return pointer(leaf(n));
}

int main(void) {
  sink = variable_frame(sink);
  sink = variable_frame(1);
  sink = tail_call(1);
  return 0;
}
