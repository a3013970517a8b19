/* Linked with flang-rt, using `--wrap`, so that a full disk ends a program instead of hanging it.
 *
 * flang-rt holds a lock while it closes or flushes all units. If a write then fails, it takes the
 * same lock to flush standard output before it aborts. So that flush is skipped there. */
#define FLUSH_ON_CRASH(side) side##_ZN7Fortran7runtime2io18FlushOutputOnCrashERKNS0_10TerminatorE
#define END_UNITS(side) side##_ZN7Fortran7runtime2io16ExternalFileUnit8CloseAllERNS1_14IoErrorHandlerE
#define CLOSE_UNITS(side) side##_ZN7Fortran7runtime2io7UnitMap8CloseAllERNS1_14IoErrorHandlerE
#define FLUSH_UNITS(side) side##_ZN7Fortran7runtime2io7UnitMap8FlushAllERNS1_14IoErrorHandlerE

void FLUSH_ON_CRASH(__real_)(void *terminator);
void END_UNITS(__real_)(void *handler);
void CLOSE_UNITS(__real_)(void *units, void *handler);
void FLUSH_UNITS(__real_)(void *units, void *handler);

static _Thread_local int holds_lock;

/* The lock is never released, so whoever outlives the abort must leave the units alone. */
int xomp_units_are_lost;

void FLUSH_ON_CRASH(__wrap_)(void *terminator) {
  if (holds_lock)
    xomp_units_are_lost = 1;
  else
    FLUSH_ON_CRASH(__real_)(terminator);
}

/* Standard output goes first, so that a file that cannot be written does not cost it too. */
__attribute__((weak)) void END_UNITS(__wrap_)(void *handler) {
  FLUSH_ON_CRASH(__real_)(handler);
  END_UNITS(__real_)(handler);
}

void FLUSH_UNITS(__wrap_)(void *units, void *handler) {
  holds_lock = 1;
  FLUSH_UNITS(__real_)(units, handler);
  holds_lock = 0;
}

void CLOSE_UNITS(__wrap_)(void *units, void *handler) {
  holds_lock = 1;
  CLOSE_UNITS(__real_)(units, handler);
  holds_lock = 0;
}
