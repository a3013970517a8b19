/* A libcuda.so with no GPU behind it. Device memory is the heap, and a launch is only printed.
   STUB_GPUS is the number of devices, and STUB_ARCH their compute capability, such as 90. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, NO_DEVICE = 100, NOT_FOUND = 500 };

static int setting(const char *name, int otherwise) {
  const char *text = getenv(name);
  return text ? atoi(text) : otherwise;
}

int cuInit(unsigned flags) { return setting("STUB_GPUS", 1) ? SUCCESS : NO_DEVICE; }
int cuDeviceGetCount(int *count) { return *count = setting("STUB_GPUS", 1), SUCCESS; }
int cuDeviceGet(int *device, int number) { return *device = number, SUCCESS; }
int cuDeviceGetUuid(char *uuid, int device) { return memset(uuid, 1, 16), SUCCESS; }
int cuDriverGetVersion(int *version) { return *version = 13000, SUCCESS; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { return *bytes = 1ul << 34, SUCCESS; }
int cuCtxGetLimit(size_t *value, int limit) { return *value = 1 << 20, SUCCESS; }
int cuCtxSetLimit(int limit, size_t value) {
  return fprintf(stderr, "limit %d is %zu\n", limit, value), SUCCESS;
}
int cuGetErrorString(int error, const char **text) { return *text = "stub error", SUCCESS; }
int cuFuncGetAttribute(int *value, int attribute, void *kernel) { return *value = 1024, SUCCESS; }
int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
  return *flags = *active = 0, SUCCESS;
}
int cuMemGetAllocationGranularity(size_t *bytes, void *properties, int option) {
  return *bytes = 1 << 21, SUCCESS;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  switch (attribute) {
  case 5: *value = 0x7fffffff; break;                    /* blocks in a grid */
  case 10: *value = 32; break;                           /* threads in a warp */
  case 16: *value = 132; break;                          /* multiprocessors */
  case 75: *value = setting("STUB_ARCH", 90) / 10; break;
  case 76: *value = setting("STUB_ARCH", 90) % 10; break;
  default: *value = 1024;
  }
  return SUCCESS;
}

/* A kernel's handle is its name. */
int cuModuleGetFunction(char **kernel, void *module, const char *name) {
  return *kernel = strdup(name), SUCCESS;
}
int cuModuleGetGlobal_v2(void **address, size_t *size, void *module, const char *name) {
  return NOT_FOUND;
}
int cuFuncGetParamInfo(char *kernel, size_t index, size_t *offset, size_t *size) {
  return *offset = 8 * index, *size = 8, index < 2 ? SUCCESS : 1;
}
int cuLaunchKernel(const char *kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                   unsigned by, unsigned bz, unsigned shared, void *stream, void **unused,
                   long **buffer) {
  fprintf(stderr, "launch %s grid %u,%u,%u block %u,%u,%u first parameter %ld\n", kernel, gx, gy,
          gz, bx, by, bz, *buffer[1]);
  return SUCCESS;
}

#define HANDLE(name) int name(void **handle) { return *handle = malloc(1), SUCCESS; }
HANDLE(cuDevicePrimaryCtxRetain) HANDLE(cuEventCreate) HANDLE(cuModuleLoadDataEx)
HANDLE(cuStreamCreate)

#define ALLOCATE(name) int name(void **at, size_t size) { return *at = calloc(size, 1), SUCCESS; }
ALLOCATE(cuMemAlloc_v2) ALLOCATE(cuMemAllocAsync) ALLOCATE(cuMemAllocHost_v2)
ALLOCATE(cuMemAllocManaged)

#define RELEASE(name) int name(void *address) { return free(address), SUCCESS; }
RELEASE(cuMemFree_v2) RELEASE(cuMemFreeAsync) RELEASE(cuMemFreeHost)

#define COPY(name) int name(void *to, void *from, size_t n) { return memcpy(to, from, n), SUCCESS; }
COPY(cuMemcpyDtoDAsync_v2) COPY(cuMemcpyDtoH_v2) COPY(cuMemcpyDtoHAsync_v2) COPY(cuMemcpyHtoD_v2)
COPY(cuMemcpyHtoDAsync_v2)

/* libomptarget wants to find these, but needs nothing of them. */
#define IGNORE(name) int name(void) { return SUCCESS; }
IGNORE(cuCtxEnablePeerAccess) IGNORE(cuCtxGetDevice) IGNORE(cuCtxSetCurrent)
IGNORE(cuDeviceCanAccessPeer) IGNORE(cuDeviceGetName) IGNORE(cuDevicePrimaryCtxRelease_v2)
IGNORE(cuDevicePrimaryCtxSetFlags_v2) IGNORE(cuEventDestroy) IGNORE(cuEventQuery)
IGNORE(cuEventRecord) IGNORE(cuEventSynchronize) IGNORE(cuFuncSetAttribute) IGNORE(cuLaunchHostFunc)
IGNORE(cuMemAddressFree) IGNORE(cuMemAddressReserve) IGNORE(cuMemCreate) IGNORE(cuMemGetInfo)
IGNORE(cuMemMap) IGNORE(cuMemRelease) IGNORE(cuMemSetAccess) IGNORE(cuMemUnmap)
IGNORE(cuMemcpyPeerAsync) IGNORE(cuMemsetD16Async) IGNORE(cuMemsetD2D16Async)
IGNORE(cuMemsetD2D32Async) IGNORE(cuMemsetD2D8Async) IGNORE(cuMemsetD32Async)
IGNORE(cuMemsetD8Async) IGNORE(cuModuleUnload) IGNORE(cuOccupancyMaxPotentialBlockSize)
IGNORE(cuStreamAddCallback) IGNORE(cuStreamDestroy_v2) IGNORE(cuStreamQuery)
IGNORE(cuStreamSynchronize) IGNORE(cuStreamWaitEvent)
