/* Ends a call from Python, not the process, when the code in it stops. See __init__.py. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
#define EXPORTED __attribute__((visibility("default")))

/* One for each runner. It is never freed, since idle workers still point to it. */
struct call {
  sem_t over;
  atomic_int has_stopped;
  int status; /* As a shell gives it, or minus a signal. */
  int may_unwind, has_unwound;
  char message[2048];
  pthread_mutex_t mappings_lock;
  struct mapping *mappings;
};

/* A lock that a thread must give up if it is halted. */
struct held {
  void (*release)(void *lock, int thread);
  void *lock;
  int thread;
};

/* One for each thread that has worked on a call. */
struct strand {
  struct strand *next;
  pthread_t thread;
  struct call *_Atomic call;
  void *_Atomic region; /* What it works for: a parallel region, its call, or nothing. */
  void *code;           /* An address in the program. */
  int depth;            /* Of forks and offloading, whose frames cannot be abandoned. */
  int strikes, held_count;
  struct held held[32];
};

struct strand *own_strand(void);
struct call *own_call(void);
void hold(struct held);
void let_go(void *lock);
void halt_if_stopped(void);
void dismiss_workers(void *region);
void release_mappings(struct call *, int is_needed);

#pragma GCC visibility pop
