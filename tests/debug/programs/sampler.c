#include <limn/debug.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
void* __libc_malloc(size_t);
static volatile int count, in_handler;
static limn_backtrace traces[300];

#ifdef __GLIBC__
void* malloc(size_t size) {
  if (in_handler) {
    _exit(7);
  }
  return __libc_malloc(size);
}
#endif

// A repeating timer would take the same instruction again and again if the handler were slower.
static void ask_for_sample(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 700}}, NULL);
}

static void sample(int number) {
  in_handler = 1;
  if (count < 300) {
    limn_capture(&traces[count++]);
  }
  if (count == 1) {
    limn_backtrace_print(&traces[0], 2, 0);
  }
  in_handler = 0;
  ask_for_sample();
}

static bool note(const limn_stack_frame* frame, void* last) {
  strcpy(last, frame->function);
  return true;
}

static int compare(const void* left, const void* right) {
  return strcmp(left, right);
}

int main(void) {
  signal(SIGALRM, sample);
  ask_for_sample();
  while (count < 300) {
    char words[40][24];
    for (int i = 0; i < 40; ++i) {
      snprintf(words[i], 24, "%g %lx", rand() / 3.0, clock() % 7);
    }
    qsort(words, 40, 24, compare);
    free(strdup(words[0]));
  }
  int whole = 0;
  for (int i = 0; i < 300; ++i) {
    char last[999];
    limn_backtrace_frames(&traces[i], 0, note, last);
    whole += strcmp(last, "main") == 0 && !limn_backtrace_truncated(&traces[i]);
  }
  printf("%d", whole);
}
