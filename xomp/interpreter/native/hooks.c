/* Linked into the interpreter's copy of flang-rt with `--wrap`, so that the runtime
 * allocates in the program's memory and ends the program, not Python.
 * `libraries.py` sets each hook once the library is loaded. */
#include <stddef.h>
#include <unistd.h>

void *__real_malloc(size_t);
void *__real_realloc(void *, size_t);
void __real_free(void *);

void *(*xomp_hook_malloc)(size_t) = __real_malloc;
void *(*xomp_hook_realloc)(void *, size_t) = __real_realloc;
void (*xomp_hook_free)(void *) = __real_free;
void (*xomp_hook_exit)(int);
void (*xomp_hook_abort)(void);
int (*xomp_hook_atexit)(void (*)(void));

static pid_t interpreter;
__attribute__((constructor)) static void remember_process(void) { interpreter = getpid(); }

void *__wrap_malloc(size_t size) { return xomp_hook_malloc(size); }
void *__wrap_realloc(void *old, size_t size) { return xomp_hook_realloc(old, size); }
void __wrap_free(void *old) { xomp_hook_free(old); }
void __wrap_abort(void) { xomp_hook_abort(); }
int __wrap_atexit(void (*handler)(void)) { return xomp_hook_atexit(handler); }

void __wrap_exit(int status) {
  /* EXECUTE_COMMAND_LINE forks, and its child has no program to end. */
  if (getpid() != interpreter)
    _exit(status);
  xomp_hook_exit(status);
}

/* Static destructors would run after the program's memory is gone. */
int __wrap___cxa_atexit(void (*destructor)(void *), void *object, void *library) { return 0; }
