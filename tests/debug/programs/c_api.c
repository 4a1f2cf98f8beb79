#include <limn/debug.h>
#include <stdio.h>
#include <stdlib.h>

static bool show(const limn_stack_frame* frame, void* out) {
  fprintf((FILE*)out, "%s %u %d\n", frame->function, frame->line, frame->inlined);
  return false;
}

static void inner(int which) {
  limn_backtrace trace, empty = {0, 0, 0, {0}};
  size_t count;
  char* text;
  limn_capture(&trace);  // capture
  if (which == 1) {
    limn_panic("no tiles");  // panic
  }
  LIMN_ASSERT(which != 2);           // plain
  LIMN_ASSERT(which != 3, "three");  // worded
  if (which == 4) {
    *(volatile int*)8 = 0;  // fault
  }
  text = limn_backtrace_to_string(&trace, 0);
  fputs(text, stdout);
  free(text);
  limn_backtrace_frames(&trace, 0, show, stdout);
  limn_backtrace_frames(&empty, LIMN_TRACE_FULL, show, stdout);
  limn_backtrace_addresses(&empty, &count);
  printf("%d %d %d\n", (int)count, limn_backtrace_truncated(&trace), limn_is_debugger_attached());
  limn_output("done");
}

int main(int count, char** words) {
  if (count > 2 && !(limn_install_crash_handler(NULL) && limn_prepare_thread())) {
    return 1;
  }
  inner(atoi(words[1]));  // main
  return 0;
}
