/* Starting a call, and stopping it with all of its threads. */
#include "guard.h"

#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define HALT_SIGNAL (SIGRTMAX - 3)
enum { MOST_STRIKES = 50, STRIKE_MICROSECONDS = 1000, SIGNAL_STACK_BYTES = 1 << 17 };

static const int faults[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
static struct sigaction earlier_actions[NSIG];
static struct strand *_Atomic strands;
static _Thread_local struct strand *self __attribute__((tls_model("initial-exec")));
static _Thread_local fenv_t environment;

struct strand *own_strand(void) {
  if (!self) {
    self = calloc(1, sizeof *self);
    self->thread = pthread_self();
    while (!atomic_compare_exchange_weak(&strands, &self->next, self))
      ;
  }
  return self;
}

struct call *own_call(void) { return self && self->region ? self->call : NULL; }

void dismiss_workers(void *region) {
  for (struct strand *strand = strands; strand; strand = strand->next) {
    void *expected = region;
    if (strand->region == region)
      atomic_compare_exchange_strong(&strand->region, &expected, NULL);
  }
}

void hold(struct held held) {
  if (own_call() && self->held_count < (int)(sizeof self->held / sizeof held))
    self->held[self->held_count++] = held;
}

void let_go(void *lock) {
  for (int i = self ? self->held_count : 0; i--;)
    if (self->held[i].lock == lock) {
      self->held[i] = self->held[--self->held_count];
      return;
    }
}

static void release_locks(void) {
  while (self->held_count) {
    struct held held = self->held[--self->held_count];
    held.release(held.lock, held.thread);
  }
}

/* Sleeps for good. Nothing can take a thread out of libomp's frames. */
static _Noreturn void halt(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  release_locks();
  self->region = NULL;
  for (;;)
    pause();
}

void halt_if_stopped(void) {
  if (own_call() && self->call->has_stopped)
    halt();
}

/* The way in and out. xomp_enter stands for a procedure of any signature: it notes the registers
 * that a callee must keep, and jumps to it. unwind then returns in that procedure's place. */

static _Thread_local void *registers[8]
    __attribute__((used, tls_model("initial-exec"))); /* The first is the procedure. */
_Noreturn void xomp_unwind(void);

#define EACH_REGISTER(move)                                                                        \
  "movq registers@gottpoff(%rip), %r11\n" move("rbx", "8") move("rbp", "16") move("r12", "24")     \
      move("r13", "32") move("r14", "40") move("r15", "48") move("rsp", "56")
#define SAVE(name, offset) "movq %" name ", %fs:" offset "(%r11)\n"
#define RESTORE(name, offset) "movq %fs:" offset "(%r11), %" name "\n"

__asm__(".pushsection .text\n.globl xomp_enter\n.type xomp_enter, @function\n"
        "xomp_enter:\n" EACH_REGISTER(SAVE) "jmp *%fs:(%r11)\n"
        "xomp_unwind:\n" EACH_REGISTER(RESTORE) "ret\n.popsection");

static _Noreturn void stop(int status) {
  struct call *call = self->call;
  if (atomic_exchange(&call->has_stopped, 1))
    halt();
  call->status = status;
  /* flang-rt remembers which thread locked a unit, and would refuse that one as recursive. */
  int is_free = self->region == call && !self->depth && !self->held_count;
  if (call->may_unwind && is_free && status >= 0) {
    fesetenv(&environment);
    call->has_unwound = 1;
    xomp_unwind();
  }
  sem_post(&call->over);
  halt();
}

_Noreturn void __real_exit(int);
_Noreturn void __real_abort(void);
static pid_t process;

EXPORTED _Noreturn void __wrap_exit(int status) {
  /* EXECUTE_COMMAND_LINE forks, and its child has no call to end. */
  if (own_call() && getpid() != process)
    _exit(status);
  if (own_call())
    stop(status & 0xFF);
  __real_exit(status);
}

EXPORTED _Noreturn void __wrap_abort(void) {
  if (own_call())
    stop(128 + SIGABRT);
  __real_abort();
}

static void on_fault(int number, siginfo_t *info, void *context) {
  (void)context;
  if (own_call() && getpid() == process)
    stop(-number);
  sigaction(number, &earlier_actions[number], NULL);
  if (info->si_code <= 0 || number == SIGTRAP)
    raise(number);
}

static void *library_of(void *address) {
  Dl_info info;
  return dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* In the program's own code a thread holds no lock of libc or libomp. One that is never found
 * there is waiting, and so holds none either. */
static void on_halt_signal(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  void *place = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
  if (own_call() && (library_of(place) == library_of(self->code) || ++self->strikes > MOST_STRIKES))
    halt_if_stopped();
}

static void halt_threads(struct call *call) {
  for (int some_run = 1; some_run; usleep(STRIKE_MICROSECONDS)) {
    some_run = 0;
    for (struct strand *strand = strands; strand; strand = strand->next)
      if (strand->region && strand->call == call)
        some_run |= !pthread_kill(strand->thread, HALT_SIGNAL);
  }
}

__attribute__((constructor)) static void install_handlers(void) {
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
    sigaction(faults[i], &action, &earlier_actions[faults[i]]);
  action.sa_sigaction = on_halt_signal;
  action.sa_flags |= SA_RESTART;
  sigaction(HALT_SIGNAL, &action, NULL);
}

/* For Python */

EXPORTED struct call *xomp_new_call(void) {
  struct call *call = calloc(1, sizeof *call);
  sem_init(&call->over, 0, 0);
  pthread_mutex_init(&call->mappings_lock, NULL);
  process = getpid();
  return call;
}

/* On the runner, before and after xomp_enter. */

EXPORTED void xomp_begin(struct call *call, void *procedure, int may_unwind) {
  if (!self) {
    /* So that an overflow of the stack can be handled. */
    stack_t spare = {.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    sigaltstack(&spare, NULL);
  }
  call->has_stopped = call->has_unwound = call->message[0] = 0;
  call->may_unwind = may_unwind;
  fegetenv(&environment);
  own_strand()->code = registers[0] = procedure;
  self->call = self->region = call;
}

EXPORTED void xomp_end(struct call *call) {
  if (self)
    self->region = NULL;
  sem_post(&call->over);
}

/* On the caller. */

EXPORTED int xomp_is_lost(struct call *call) { return call->has_stopped && !call->has_unwound; }

EXPORTED int xomp_wait(struct call *call, int *status, const char **message) {
  while (sem_wait(&call->over))
    ;
  if (xomp_is_lost(call))
    halt_threads(call);
  release_mappings(call, call->has_stopped);
  *status = call->status;
  *message = call->message;
  return call->has_stopped;
}
