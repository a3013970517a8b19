/* What flang-rt gets in place of libc's names, so that it outlives a stop. */
#include "guard.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Messages go to standard error, and into the exception. */

static ssize_t tell(void *cookie, const char *text, size_t size) {
  (void)cookie;
  struct call *call = own_call();
  if (call && !call->has_stopped) {
    size_t room = sizeof call->message - strlen(call->message) - 1;
    strncat(call->message, text, size < room ? size : room);
  }
  return write(STDERR_FILENO, text, size);
}

FILE *__wrap_stderr;

__attribute__((constructor)) static void open_messages(void) {
  __wrap_stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = tell});
  setvbuf(__wrap_stderr, NULL, _IONBF, 0);
}

EXPORTED int __wrap_dprintf(int file, const char *format, ...) {
  va_list list;
  va_start(list, format);
  int size =
      file == STDERR_FILENO ? vfprintf(__wrap_stderr, format, list) : vdprintf(file, format, list);
  va_end(list);
  return size;
}

/* An error in an I/O statement must not leave its unit locked. */

int __real_pthread_mutex_lock(pthread_mutex_t *), __real_pthread_mutex_unlock(pthread_mutex_t *);

static void unlock(void *mutex, int thread) {
  (void)thread;
  __real_pthread_mutex_unlock(mutex);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  int failure = __real_pthread_mutex_lock(mutex);
  hold((struct held){unlock, mutex, 0});
  return failure;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) {
  let_go(mutex);
  return __real_pthread_mutex_unlock(mutex);
}

/* STOP would close every unit, but other calls may still use them. This replaces closing.c's. */

void _ZN7Fortran7runtime2io16ExternalFileUnit8FlushAllERNS1_14IoErrorHandlerE(void *);

void __wrap__ZN7Fortran7runtime2io16ExternalFileUnit8CloseAllERNS1_14IoErrorHandlerE(void *handler) {
  _ZN7Fortran7runtime2io16ExternalFileUnit8FlushAllERNS1_14IoErrorHandlerE(handler);
}
