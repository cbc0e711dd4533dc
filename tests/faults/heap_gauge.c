// Preloaded into the daemon by the soak. Keeps the bytes that its heap has in use in the file $HEAP_GAUGE.
// Resident memory alone would hide a leak for as long as that fits into what an earlier peak left free.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int file;

static void* keep_writing(void* unused) {
  for (;; usleep(200000)) {
    const struct mallinfo2 heap = mallinfo2();
    char line[32];
    if (pwrite(file, line, snprintf(line, sizeof line, "%20zu\n", heap.uordblks + heap.hblkhd), 0) < 0) break;
  }
  return unused;
}

__attribute__((constructor)) static void start(void) {
  if (strcmp(program_invocation_short_name, "allotd") != 0) return;
  file = open(getenv("HEAP_GAUGE"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  pthread_t thread;
  pthread_create(&thread, NULL, keep_writing, NULL);
}
