#include <pthread.h>
#include <stdio.h>
#include <threads.h>

int dive(int depth) {
  volatile char room[100];
  room[0] = depth;
  return dive(depth + 1) + room[0];
}

void* posix_thread(void* unused) {
  return (void*)(long)dive(0);  // posix_thread
}

int c_thread(void* unused) {
  return dive(0);  // c_thread
}

void* leaving(void* value) {
  pthread_exit(value);
}

int main(int count, char** words) {
  pthread_t thread;
  void* result;
  pthread_create(&thread, NULL, leaving, "left");
  pthread_join(thread, &result);
  if (count == 1) {
    return puts(result) < 0;
  }
  if (words[1][0] == 'p') {
    pthread_create(&thread, NULL, posix_thread, NULL);
  } else {
    thrd_create(&thread, c_thread, NULL);
  }
  return pthread_join(thread, NULL);
}
