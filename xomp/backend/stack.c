/* With OpenMP, Fortran's local arrays lie on the stack, and soon outgrow the usual 8 MiB. */
#include <sys/resource.h>

/* Linux keeps 128 MiB free below the stack of a process, whatever limit it started with. */
#define STACK_BYTES (120u << 20)

__attribute__((constructor)) static void grow_stack(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < STACK_BYTES) {
    limit.rlim_cur = limit.rlim_max < STACK_BYTES ? limit.rlim_max : STACK_BYTES;
    setrlimit(RLIMIT_STACK, &limit);
  }
}
