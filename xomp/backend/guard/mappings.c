/* Stand-ins for libomptarget's functions, which note what a call has mapped.
 *
 * Left mapped after a stop, that would hide the host's data from every later kernel. */
#include "guard.h"

#include <stdlib.h>
#include <string.h>

/* These follow abi/map_types.py and abi/offload.py. */
enum { FROM = 0x2, PRIVATE = 0x80, LITERAL = 0x100, PRESENT = 0x1000, ATTACH = 0x4000 };
enum { BASES, BEGINS, SIZES, TYPES, NAMES, MAPPERS, ARRAYS };
enum { DEFAULT_DEVICE = -1 };
struct kernel_arguments {
  int version, count;
  int64_t *arrays[ARRAYS];
};

typedef void Data(void *ident, int64_t device, int count, int64_t *, int64_t *, int64_t *,
                  int64_t *, int64_t *, int64_t *);
Data __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper;
int __tgt_target_kernel(void *, int64_t, int, int, void *, struct kernel_arguments *);
int omp_get_default_device(void), omp_get_num_devices(void), omp_target_is_present(void *, int);

struct mapping {
  struct mapping *earlier;
  void *ident;
  int64_t device;
  int count;
  int64_t entries[]; /* The arrays, one after another. */
};

static int64_t *array(struct mapping *m, int which) { return m->entries + which * m->count; }

static void note(void *ident, int64_t device, int count, int64_t **arrays) {
  struct call *call = own_call();
  if (!call || !count)
    return;
  struct mapping *m = calloc(1, sizeof *m + ARRAYS * count * sizeof(int64_t));
  m->ident = ident;
  m->device = device == DEFAULT_DEVICE ? omp_get_default_device() : device;
  m->count = count;
  for (int i = 0; i < ARRAYS; i++)
    if (arrays[i])
      memcpy(array(m, i), arrays[i], count * sizeof(int64_t));
  pthread_mutex_lock(&call->mappings_lock);
  m->earlier = call->mappings;
  call->mappings = m;
  pthread_mutex_unlock(&call->mappings_lock);
}

static void forget(int count, int64_t *begins) {
  struct call *call = own_call();
  if (!call || !count)
    return;
  pthread_mutex_lock(&call->mappings_lock);
  for (struct mapping **link = &call->mappings, *m; (m = *link); link = &m->earlier)
    if (m->count == count && !memcmp(array(m, BEGINS), begins, count * sizeof *begins)) {
      *link = m->earlier;
      free(m);
      break;
    }
  pthread_mutex_unlock(&call->mappings_lock);
}

/* libomptarget maps entries in order, so a failure leaves those before the first absent one. */
static int count_mapped(struct mapping *m) {
  if (m->device < 0 || m->device >= omp_get_num_devices())
    return 0;
  for (int i = 0; i < m->count; i++) {
    char *begin = (char *)array(m, BEGINS)[i];
    int64_t size = array(m, SIZES)[i];
    if (size <= 0 || array(m, TYPES)[i] & (PRIVATE | LITERAL | ATTACH) || array(m, MAPPERS)[i])
      continue;
    if (!omp_target_is_present(begin, m->device) ||
        !omp_target_is_present(begin + size - 1, m->device))
      return i;
  }
  return m->count;
}

void release_mappings(struct call *call, int is_needed) {
  for (struct mapping *m; (m = call->mappings); free(m)) {
    call->mappings = m->earlier;
    int count = is_needed ? count_mapped(m) : 0;
    for (int i = 0; i < count; i++)
      array(m, TYPES)[i] &= ~(FROM | PRESENT);
    if (count)
      __tgt_target_data_end_mapper(m->ident, m->device, count, array(m, BASES), array(m, BEGINS),
                                   array(m, SIZES), array(m, TYPES), NULL, array(m, MAPPERS));
  }
}

EXPORTED void __wrap___tgt_target_data_begin_mapper(void *ident, int64_t device, int count,
                                                    int64_t *bases, int64_t *begins, int64_t *sizes,
                                                    int64_t *types, int64_t *names,
                                                    int64_t *mappers) {
  note(ident, device, count, (int64_t *[]){bases, begins, sizes, types, names, mappers});
  __tgt_target_data_begin_mapper(ident, device, count, bases, begins, sizes, types, names, mappers);
}

EXPORTED void __wrap___tgt_target_data_end_mapper(void *ident, int64_t device, int count,
                                                  int64_t *bases, int64_t *begins, int64_t *sizes,
                                                  int64_t *types, int64_t *names,
                                                  int64_t *mappers) {
  __tgt_target_data_end_mapper(ident, device, count, bases, begins, sizes, types, names, mappers);
  forget(count, begins);
}

EXPORTED int __wrap___tgt_target_kernel(void *ident, int64_t device, int teams, int threads,
                                        void *region, struct kernel_arguments *arguments) {
  struct kernel_arguments given = *arguments;
  note(ident, device, given.count, given.arrays);
  own_strand()->depth++;
  int failure = __tgt_target_kernel(ident, device, teams, threads, region, arguments);
  own_strand()->depth--;
  forget(given.count, given.arrays[BEGINS]);
  return failure;
}
