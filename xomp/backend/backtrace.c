/* Linked under -g, with GCC's libbacktrace: a crash prints the source lines that led to it. */
#define _GNU_SOURCE
#include <backtrace.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_FRAMES 40
#define HELD_DESCRIPTORS 256 /* As in HOLD_OWN_FILE. */
#define SECONDS_TO_REPORT 10

static struct backtrace_state *state;
static char own_stack[1 << 18];

int __real_backtrace_open(const char *path, backtrace_error_callback, void *, int *is_missing);

/* A CPU device image has removed its file, but holds it open. */
int __wrap_backtrace_open(const char *path, backtrace_error_callback complain, void *data,
                          int *is_missing) {
  char held[32], target[64], wanted[64];
  int length = snprintf(wanted, sizeof wanted, "%s (deleted)", path);
  for (int number = 0; number < HELD_DESCRIPTORS && length < (int)sizeof wanted; number++) {
    snprintf(held, sizeof held, "/proc/self/fd/%d", number);
    if (readlink(held, target, sizeof target) == length && !memcmp(target, wanted, length))
      return __real_backtrace_open(held, complain, data, is_missing);
  }
  return __real_backtrace_open(path, complain, data, is_missing);
}

static void ignore(void *data, const char *message, int error) {}

static int print_frame(void *shown, uintptr_t pc, const char *file, int line, const char *name) {
  if (!file || !name)
    return 0;
  char text[1024];
  int length = snprintf(text, sizeof text, "  %.200s at %.700s:%d\n", name, file, line);
  return write(STDERR_FILENO, text, length) < 0 || ++*(int *)shown == MOST_FRAMES;
}

static void report(int number) {
  static int is_taken;
  /* Other threads may crash in the same loop. One report is enough, and it ends the process. */
  if (__atomic_exchange_n(&is_taken, 1, __ATOMIC_SEQ_CST))
    sleep(SECONDS_TO_REPORT);
  else {
    char text[128];
    int shown = 0;
    int length = snprintf(text, sizeof text, "\nProgram received SIG%s (%s) in:\n",
                          sigabbrev_np(number), sigdescr_np(number));
    if (write(STDERR_FILENO, text, length) > 0)
      backtrace_full(state, 0, print_frame, ignore, &shown);
  }
  signal(number, SIG_DFL);
  raise(number);
}

/* gdb reopens an image's file whenever it unwinds through a kernel. */
__attribute__((constructor(101))) static void keep_images_for_debugger(void) {
  char line[256];
  int tracer = 0;
  FILE *status = fopen("/proc/self/status", "re");
  if (!status)
    return;
  while (fgets(line, sizeof line, status))
    sscanf(line, "TracerPid: %d", &tracer);
  fclose(status);
  if (tracer)
    setenv("XOMP_KEEP_IMAGES", "1", 0);
}

__attribute__((constructor)) static void catch_crashes(void) {
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  struct sigaction action = {.sa_handler = report, .sa_flags = SA_ONSTACK}, earlier;
  state = backtrace_create_state(NULL, 0, ignore, NULL);
  sigaltstack(&(stack_t){.ss_sp = own_stack, .ss_size = sizeof own_stack}, NULL);
  for (size_t index = 0; state && index < sizeof crashes / sizeof *crashes; index++)
    if (sigaction(crashes[index], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      sigaction(crashes[index], &action, NULL);
}
