// A batch goes through `copy_in`, then `activate` and `convolve` for each layer, then `copy_out`.
//
// Each kernel reads how much work there is from the batch's tables, and loops until it is done. So
// the launches are the same for every batch, and are recorded once. No value depends on what else
// is in the batch. tables.py defines the structs and the constants.
//
// Values are float16, but an exact layer works in float32, and has `convolve_exact`.

constexpr int CHUNK = 8;  // values that a thread loads at once
constexpr float MAX_HALF = 65504;

union Chunk {
  uint4 whole;
  uint2 pairs[2];
  Half halves[CHUNK];
};

template <typename T>
__device__ inline T* at(const void* base, long long bytes) {
  return (T*)((const char*)base + bytes);
}

__device__ inline void* value_in(long long state, const Ring& ring, int step, int channel) {
  int place = (step + (int)ring.crop) % (int)ring.steps;
  return at<char>((void*)state, ring.state_at + (place * ring.width + channel) * ring.value_bytes);
}

// A value beyond float16's range would become infinite, and make NaN of all that follows it.
__device__ inline Half saturated(float x) {
  return narrowed(x > MAX_HALF ? MAX_HALF : x < -MAX_HALF ? -MAX_HALF : x);
}

__device__ inline Chunk loaded(const Half* from) {
  Chunk chunk;
  chunk.whole = *(const uint4*)from;
  return chunk;
}

__device__ inline void load(float (&x)[CHUNK], const void* from, int value_bytes) {
  if (value_bytes == 4) {
    for (int i = 0; i < CHUNK; i++) x[i] = ((const float*)from)[i];
  } else {
    Chunk chunk = loaded((const Half*)from);
    for (int i = 0; i < CHUNK; i++) x[i] = widened(chunk.halves[i]);
  }
}

__device__ inline void store(const float (&x)[CHUNK], void* to, int value_bytes) {
  if (value_bytes == 4) {
    for (int i = 0; i < CHUNK; i++) ((float*)to)[i] = x[i];
  } else {
    Chunk chunk;
    for (int i = 0; i < CHUNK; i++) chunk.halves[i] = saturated(x[i]);
    *(uint4*)to = chunk.whole;
  }
}

// The tile that has a packed row or step.
__device__ inline int tile_of(const Span* spans, int tiles, long long Span::*before, int index) {
  int first = 0;
  for (int end = tiles; end - first > 1;) {
    int middle = (first + end) / 2;
    if (spans[middle].*before <= index) first = middle;
    else end = middle;
  }
  return first;
}

__device__ inline const Span* spans_of(const Batch* batch, const Layer& layer) {
  return at<Span>(batch, batch->spans_at) + layer.index * (batch->tiles + 1);
}

// Each line of the grid takes one copy at a time.
extern "C" __global__ void copy_in(const Batch* batch) {
  for (int index = blockIdx.y; index < batch->copies_in; index += gridDim.y) {
    const Copy copy = at<Copy>(batch, batch->copies_at)[index];
    const float* floats = at<float>(batch, copy.floats_at);
    int width = copy.ring.width, size = copy.count * width;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
      int step = i / width, channel = i % width;
      float x = channel < copy.channels ? floats[step * copy.channels + channel] : 0.0f;
      void* to = value_in(copy.state, copy.ring, copy.start + step, channel);
      if (copy.ring.value_bytes == 4) *(float*)to = x;
      else *(Half*)to = saturated(x);
    }
  }
}

extern "C" __global__ void copy_out(const Batch* batch, float* results) {
  for (int index = blockIdx.y; index < batch->copies_out; index += gridDim.y) {
    const Copy copy = at<Copy>(batch, batch->copies_at)[batch->copies_in + index];
    float* floats = at<float>(results, copy.floats_at);
    int channels = copy.channels, size = copy.count * channels;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
      const void* from = value_in(copy.state, copy.ring, copy.start + i / channels, i % channels);
      floats[i] = copy.ring.value_bytes == 4 ? *(const float*)from : widened(*(const Half*)from);
    }
  }
}

// A chunk of a step, times the conditioning (at the start of the state) and the gains.
__device__ inline void adapt(float (&x)[CHUNK], const Layer& layer, const char* weights,
                             long long state, int step, int channel) {
  load(x, value_in(state, layer.source, step, channel), layer.source.value_bytes);
  const float* gains = at<float>(weights, layer.gain_at) + channel;
  const float* scales = (const float*)state + layer.conditioning_at + channel;
  for (int i = 0; i < CHUNK; i++) {
    if (layer.conditioning_at >= 0) x[i] = x[i] * scales[i] + scales[layer.conditioning_size + i];
    x[i] *= gains[i];
  }
}

// The functions of activations.py, for a chunk of their output.
__device__ inline void activated(float (&x)[CHUNK], const Layer& layer, const char* weights,
                                 long long state, int step, int channel) {
  int half = layer.source.width / 2, kind = layer.activation;
  int own = kind == POLAR ? channel % half : channel;
  float other[CHUNK] = {}, slope = layer.slope;
  adapt(x, layer, weights, state, step, own);
  if (kind == GATE || kind == POLAR) adapt(other, layer, weights, state, step, own + half);
  for (int i = 0; i < CHUNK; i++) {
    float y;
    if (kind == LEAKY) y = x[i] > 0 ? x[i] : slope * x[i];
    else if (kind == SNAKE) y = x[i] + 2 * sinf(x[i] / 2) * sinf(x[i] / 2);
    else if (kind == GATE) y = tanhf(x[i]) * (1 + tanhf(other[i] / 2)) / 2;
    else y = expf(x[i]) * (channel < half ? cosf(sinf(other[i])) : sinf(sinf(other[i])));
    x[i] = y;
  }
}

// Lay the steps that each tile's rows read end to end. Those beyond an input's ends are zero.
extern "C" __global__ void activate(const Batch* batch, const Layer* layers, const char* weights,
                                    char* packed) {
  const Layer& layer = *layers;
  const Span* spans = spans_of(batch, layer);
  int tiles = batch->tiles, chunks = layer.channels / CHUNK;
  int size = spans[tiles].steps_before * chunks, value_bytes = layer.exact ? 4 : 2;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    int tile = tile_of(spans, tiles, &Span::steps_before, i / chunks);
    const Stream stream = at<Stream>(batch, batch->streams_at)[tile];
    int step = spans[tile].start * layer.stride + layer.first + i / chunks - spans[tile].steps_before;
    float x[CHUNK] = {};
    if (0 <= step && step < stream.frames * layer.source_rate)
      activated(x, layer, weights, stream.state, step, i % chunks * CHUNK);
    store(x, packed + (long long)i * CHUNK * value_bytes, value_bytes);
  }
}

// Scale LANES of a row's sums, add the bias and the residuals, and put them in the target's ring.
__device__ inline void finish(float (&y)[LANES], const Layer& layer, const char* weights,
                              long long state, int row, int output) {
  int width = layer.target.width, channel = output % width;
  int step = row * layer.spread - layer.target.crop + output / width;
  const float* scales = at<float>(weights, layer.scales_at) + output;
  const float* bias = at<float>(weights, layer.bias_at) + output;
#pragma unroll
  for (int part = 0; part < LANES; part += CHUNK) {
    float sum[CHUNK], residual[CHUNK];
    for (int i = 0; i < CHUNK; i++) sum[i] = y[part + i] * scales[part + i] + bias[part + i];
    for (int index = 0; index < layer.residual_count; index++) {
      const Ring& ring = layer.residuals[index];
      load(residual, value_in(state, ring, step, channel + part), ring.value_bytes);
      for (int i = 0; i < CHUNK; i++) sum[i] += residual[i];
    }
    store(sum, value_in(state, layer.target, step, channel + part), layer.target.value_bytes);
  }
}

// A thread makes LANES outputs of one row. Exact layers are few and narrow, so this is plain.
extern "C" __global__ void convolve_exact(const Batch* batch, const Layer* layers,
                                          const char* weights, const float* packed) {
  const Layer& layer = *layers;
  const Span* spans = spans_of(batch, layer);
  int tiles = batch->tiles, channels = layer.channels, outputs = layer.outputs;
  int groups = outputs / LANES, size = spans[tiles].rows_before * groups;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    int tile = tile_of(spans, tiles, &Span::rows_before, i / groups), output = i % groups * LANES;
    int row = i / groups - spans[tile].rows_before;  // within its tile
    const float* values = at<float>(weights, layer.values_at) + output;  // [taps, channels, outputs]
    float y[LANES] = {};
    for (int tap = 0; tap < layer.taps; tap++) {
      long long step = spans[tile].steps_before + row * layer.stride + tap * layer.dilation;
      for (int channel = 0; channel < channels; channel++, values += outputs)
        for (int o = 0; o < LANES; o++) y[o] += packed[step * channels + channel] * values[o];
    }
    long long state = at<Stream>(batch, batch->streams_at)[tile].state;
    finish(y, layer, weights, state, spans[tile].start + row, output);
  }
}

// The convolution as one matrix product, whose depth runs over all taps and channels.
//
// A warp makes TASK_ROWS x TASK_OUTPUTS at a time. The order in which a product is summed does not
// matter, so each thread loads a whole chunk straight into its registers. packing.py orders the
// weights to match, and so that a thread's sums are LANES neighbouring outputs.
extern "C" __global__ void convolve(const Batch* batch, const Layer* layers, const char* weights,
                                    const Half* packed) {
  constexpr int ROWS = TASK_ROWS / 8, COLUMNS = TASK_OUTPUTS / 8;  // that a thread has a part in
  const Layer& layer = *layers;
  const Span* spans = spans_of(batch, layer);
  int tiles = batch->tiles, rows = spans[tiles].rows_before;
  int taps = layer.taps, channels = layer.channels, tap_halves = layer.dilation * channels;
  int passes = (taps * channels + TASK_DEPTH - 1) / TASK_DEPTH;
  int down = (rows + TASK_ROWS - 1) / TASK_ROWS;
  int tasks = down * ((layer.outputs + TASK_OUTPUTS - 1) / TASK_OUTPUTS);
  int lane = threadIdx.x % WARP, warps = gridDim.x * blockDim.x / WARP;
  // Neighbouring warps take the same outputs, so that they share the weights in their cache.
  for (int task = (blockIdx.x * blockDim.x + threadIdx.x) / WARP; task < tasks; task += warps) {
    int first_row = task % down * TASK_ROWS + lane / 4;
    int tile[ROWS], first_step[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      int row = min(first_row + 8 * r, rows - 1);
      const Span& span = spans[tile[r] = tile_of(spans, tiles, &Span::rows_before, row)];
      first_step[r] = span.steps_before + (row - span.rows_before) * layer.stride;
    }
    const uint4* right = at<uint4>(weights, layer.values_at) + lane;
    right += task / down * passes * COLUMNS * WARP;
    float sums[ROWS / 2][COLUMNS][4] = {};
    for (int pass = 0, tap = 0, channel = lane % 4 * CHUNK; pass < passes; pass++) {
      for (; channel >= channels; channel -= channels) tap++;
      Chunk left[ROWS] = {}, columns[COLUMNS];
#pragma unroll
      for (int r = 0; r < ROWS; r++)
        if (tap < taps)
          left[r] = loaded(packed + first_step[r] * channels + tap * tap_halves + channel);
#pragma unroll
      for (int c = 0; c < COLUMNS; c++) columns[c].whole = right[c * WARP];
#pragma unroll
      for (int half = 0; half < 2; half++)
#pragma unroll
        for (int c = 0; c < COLUMNS; c++)
#pragma unroll
          for (int r = 0; r < ROWS; r += 2)
            multiply_add(sums[r / 2][c], left[r].pairs[half], left[r + 1].pairs[half],
                         columns[c].pairs[half]);
      channel += TASK_DEPTH;
      right += COLUMNS * WARP;
    }
    int output = task / down * TASK_OUTPUTS + lane % 4 * LANES;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
      if (first_row + 8 * r >= rows || output >= layer.outputs) continue;
      float y[LANES];
#pragma unroll
      for (int i = 0; i < LANES; i++) y[i] = sums[r / 2][i / 2][r % 2 * 2 + i % 2];
      int row = spans[tile[r]].start + first_row + 8 * r - spans[tile[r]].rows_before;
      finish(y, layer, weights, at<Stream>(batch, batch->streams_at)[tile[r]].state, row, output);
    }
  }
}
