// CUDA's words, and the instructions of instructions.cu, for the processor.
//
// Threads run one after another. A warp's matrix product needs all of its threads' operands, so a
// warp that has one runs twice: first to note the operands, and then to use them.

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <vector>

#define __device__
#define __global__

struct uint2 { unsigned x, y; };
struct uint4 { unsigned x, y, z, w; };
struct Index { unsigned x, y; };
static thread_local Index threadIdx, blockIdx, blockDim, gridDim;
typedef unsigned short Half;

static inline int min(int a, int b) { return a < b ? a : b; }

static inline Half narrowed(float x) {
  _Float16 value = x;
  Half half;
  memcpy(&half, &value, 2);
  return half;
}

static inline float widened(Half half) {
  _Float16 value;
  memcpy(&value, &half, 2);
  return value;
}

struct Operands { float left[16][16], right[8][16]; };
static thread_local Operands* products;
static thread_local size_t capacity, next_product;
static thread_local bool noting;

// The layout is that of mma.m16n8k16 in NVIDIA's PTX manual.
static inline void multiply_add(float (&sums)[4], uint2 upper, uint2 lower, uint2 right) {
  int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  if (next_product == capacity)
    products = (Operands*)realloc(products, (capacity = 2 * capacity + 64) * sizeof(Operands));
  Operands& all = products[next_product++];
  auto note = [t](float* row, uint2 words) {
    row[2 * t] = widened(words.x), row[2 * t + 1] = widened(words.x >> 16);
    row[2 * t + 8] = widened(words.y), row[2 * t + 9] = widened(words.y >> 16);
  };
  if (noting) {
    note(all.left[g], upper), note(all.left[g + 8], lower), note(all.right[g], right);
    return;
  }
  for (int i = 0; i < 4; i++) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < 16; k++) sum += all.left[g + i / 2 * 8][k] * all.right[2 * t + i % 2][k];
    sums[i] += sum;
  }
}

typedef void Kernel(void*, void*, void*, void*);

// It returns 1 if the threads of a warp did not all make the same number of products.
extern "C" int launch(Kernel* kernel, unsigned width, unsigned height, unsigned threads, void** a) {
  int diverged = 0;
#pragma omp parallel for schedule(dynamic) reduction(| : diverged)
  for (unsigned warp = 0; warp < width * height * threads / 32; warp++) {
    gridDim = {width, height}, blockDim = {threads, 1};
    blockIdx = {warp * 32 / threads % width, warp * 32 / threads / width};
    size_t count = 0;
    for (int pass = 0; pass < 1 + (count > 0); pass++)
      for (unsigned lane = 0; lane < 32; lane++) {
        threadIdx = {warp * 32 % threads + lane, 0}, noting = !pass, next_product = 0;
        kernel(a[0], a[1], a[2], a[3]);
        diverged |= (pass || lane) && next_product != count;
        count = next_product;
      }
  }
  return diverged;
}
