// The Fortran programs of this folder in CUDA C. The argument names one.
// Like a target region, each launch is waited for. The first repetition is not timed.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

using Vector = std::vector<double>;
constexpr int BLOCK = 256, DOT_BLOCKS = 2048;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(error));
  exit(1);
}

void wait() { check(cudaGetLastError()), check(cudaDeviceSynchronize()); }

double *upload(const Vector &host) {
  double *device;
  check(cudaMalloc(&device, host.size() * sizeof(double)));
  check(cudaMemcpy(device, host.data(), host.size() * sizeof(double), cudaMemcpyDefault));
  return device;
}

double sum(const double *device, size_t count) {
  Vector host(count);
  check(cudaMemcpy(host.data(), device, count * sizeof(double), cudaMemcpyDefault));
  return std::accumulate(host.begin(), host.end(), 0.0);
}

Vector sawtooth(double scale, int period) {
  Vector values(LENGTH);
  for (int i = 0; i < LENGTH; i++) values[i] = scale * ((i + 1) % period);
  return values;
}

template <typename Step> void repeat(Step step) {
  step(0);
  auto start = std::chrono::steady_clock::now();
  for (int r = 1; r <= REPETITIONS; r++) step(r);
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  printf("seconds %f\n", elapsed.count());
}

__global__ void triad_kernel(int n, double *a, const double *b, const double *c, double s) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = b[i] + s * c[i];
}

double triad() {
  double *a = upload(Vector(LENGTH)), *b = upload(sawtooth(1, 7)), *c = upload(Vector(LENGTH, 2));
  repeat([&](int r) {
    triad_kernel<<<(LENGTH + BLOCK - 1) / BLOCK, BLOCK>>>(LENGTH, a, b, c, 1e-4 * r);
    wait();
  });
  return sum(a, LENGTH);
}

__device__ double warp_sum(double value) {
  for (int distance = 16; distance; distance /= 2) value += __shfl_down_sync(~0u, value, distance);
  return value;
}

__global__ void dot_kernel(int n, const double *x, const double *y, double *result) {
  __shared__ double warps[BLOCK / 32];
  double own = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) own += x[i] * y[i];
  own = warp_sum(own);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  own = warp_sum(threadIdx.x < BLOCK / 32 ? warps[threadIdx.x] : 0);
  if (threadIdx.x == 0) atomicAdd(result, own);
}

double dot() {
  double *x = upload(sawtooth(0.5, 11)), *y = upload(sawtooth(0.25, 5)), *s = upload(Vector(1));
  double total = 0;
  repeat([&](int r) {
    double start = r;
    check(cudaMemcpy(s, &start, sizeof start, cudaMemcpyDefault));
    dot_kernel<<<DOT_BLOCKS, BLOCK>>>(LENGTH, x, y, s);
    check(cudaGetLastError());
    total += sum(s, 1);
  });
  return total;
}

__global__ void sweep_kernel(int n, const double *old, double *next) {
  int i = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  size_t at = (1 + blockIdx.y) * size_t(n) + i;
  if (i < n - 1) next[at] = 0.25 * (old[at - 1] + old[at + 1] + old[at - n] + old[at + n]);
}

double jacobi() {
  Vector start(size_t(SIDE) * SIDE, 1);
  for (size_t j = 0; j < SIDE; j++) start[j * SIDE] = 100;
  double *u = upload(start), *v = upload(start);
  dim3 grid((SIDE - 2 + BLOCK - 1) / BLOCK, SIDE - 2);
  repeat([&](int) {
    sweep_kernel<<<grid, BLOCK>>>(SIDE, u, v), wait();
    sweep_kernel<<<grid, BLOCK>>>(SIDE, v, u), wait();
  });
  return sum(u, start.size());
}

int main(int argc, char **argv) {
  std::string name = argc == 2 ? argv[1] : "";
  auto run = name == "triad" ? triad : name == "dot" ? dot : name == "jacobi" ? jacobi : nullptr;
  if (!run) return fprintf(stderr, "usage: %s triad|dot|jacobi\n", argv[0]), 2;
  printf("checksum %.8e\n", run());
}
