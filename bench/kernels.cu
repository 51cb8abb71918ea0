// The benchmarks as they are written for a GPU. Nothing here may be tuned for Crosswarp.

__global__ void saxpy(const float *x, float *y, int n, float a)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}

// A residual connection and a ReLU.
__global__ void grid_stride(const float *a, const float *b, float *out, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        out[i] = fmaxf(a[i] + b[i], 0.0f);
    }
}

// Lays one image of premultiplied RGBA pixels over another.
__global__ void blend_float4(const float4 *__restrict__ front, const float4 *__restrict__ back,
                             float4 *__restrict__ out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float4 f = front[i];
        float4 b = back[i];
        float rest = 1.0f - f.w;
        out[i] =
            make_float4(f.x + rest * b.x, f.y + rest * b.y, f.z + rest * b.z, f.w + rest * b.w);
    }
}

constexpr int RADIUS = 3;

__global__ void convolution(const float *in, const float *filter, float *out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }
    float sum = 0.0f;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            int column = x + dx;
            int row = y + dy;
            if (column >= 0 && column < width && row >= 0 && row < height) {
                sum += in[row * width + column] *
                       filter[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
            }
        }
    }
    out[y * width + x] = sum;
}

// One step of the heat equation.
__global__ void stencil(const float *in, float *out, int width, int height, float rate)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        int i = y * width + x;
        float around = in[i - 1] + in[i + 1] + in[i - width] + in[i + width];
        out[i] = in[i] + rate * (around - 4.0f * in[i]);
    }
}

__global__ void matmul_naive(const float *a, const float *b, float *c, int n)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < n && column < n) {
        float sum = 0.0f;
        for (int k = 0; k < n; k++) {
            sum += a[row * n + k] * b[k * n + column];
        }
        c[row * n + column] = sum;
    }
}

__global__ void matmul_tiled(const float *a, const float *b, float *c, int n)
{
    constexpr int TILE = 16;
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int column = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        a_tile[ty][tx] = a[row * n + start + tx];
        b_tile[ty][tx] = b[(start + ty) * n + column];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            sum += a_tile[ty][k] * b_tile[k][tx];
        }
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void transpose(const float *in, float *out, int width, int height)
{
    constexpr int TILE = 32;
    constexpr int ROWS = 8;
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS) {
        tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * width + x];
    }
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += ROWS) {
        out[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
    }
}

// A warp for each row.
__global__ void softmax(const float *in, float *out, int rows, int columns)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows) {
        return;
    }
    const float *x = in + (size_t)row * columns;
    float *y = out + (size_t)row * columns;

    float peak = -INFINITY;
    for (int i = lane; i < columns; i += 32) {
        peak = fmaxf(peak, x[i]);
    }
    for (int offset = 16; offset > 0; offset /= 2) {
        peak = fmaxf(peak, __shfl_xor_sync(0xffffffff, peak, offset));
    }
    float sum = 0.0f;
    for (int i = lane; i < columns; i += 32) {
        float e = expf(x[i] - peak);
        y[i] = e;
        sum += e;
    }
    for (int offset = 16; offset > 0; offset /= 2) {
        sum += __shfl_xor_sync(0xffffffff, sum, offset);
    }
    float scale = 1.0f / sum;
    for (int i = lane; i < columns; i += 32) {
        y[i] *= scale;
    }
}

// Abramowitz and Stegun's formula 26.2.17.
__device__ float normal_cdf(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float series = k * (0.31938153f +
                        k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

__global__ void black_scholes(const float *price, const float *strike, const float *years,
                              float *call, float *put, int n, float rate, float volatility)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float s = price[i];
        float x = strike[i];
        float t = years[i];
        float spread = volatility * sqrtf(t);
        float d1 = (logf(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
        float n1 = normal_cdf(d1);
        float n2 = normal_cdf(d1 - spread);
        float discounted = x * expf(-rate * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
    }
}

// A body's w is its mass.
__global__ void nbody(const float4 *bodies, float4 *accelerations, int n, float softening)
{
    constexpr int TILE = 256;
    __shared__ float4 tile[TILE];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[i];
    float3 sum = {0.0f, 0.0f, 0.0f};
    for (int start = 0; start < n; start += TILE) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < TILE; j++) {
            float4 other = tile[j];
            float dx = other.x - self.x;
            float dy = other.y - self.y;
            float dz = other.z - self.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
            float pull = other.w * inverse * inverse * inverse;
            sum.x += dx * pull;
            sum.y += dy * pull;
            sum.z += dz * pull;
        }
        __syncthreads();
    }
    accelerations[i] = make_float4(sum.x, sum.y, sum.z, 0.0f);
}

__global__ void mandelbrot(int *counts, int width, int height, int limit)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    float cx = -2.0f + 2.5f * column / width;
    float cy = -1.125f + 2.5f * row / height;
    float x = 0.0f;
    float y = 0.0f;
    int count = 0;
    while (count < limit && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        count++;
    }
    counts[row * width + column] = count;
}

// A thread for each row of a CSR matrix.
__global__ void sparse_product(const int *starts, const int *columns, const float *values,
                               const float *x, float *y, int rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        for (int j = starts[row]; j < starts[row + 1]; j++) {
            sum += values[j] * x[columns[j]];
        }
        y[row] = sum;
    }
}

__global__ void histogram(const unsigned char *bytes, unsigned *bins, int n)
{
    __shared__ unsigned block_bins[256];
    block_bins[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&block_bins[bytes[i]], 1);
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], block_bins[threadIdx.x]);
}

// The sum of each 512 elements.
__global__ void reduction(const float *in, float *sums, int n)
{
    __shared__ float partial[256];
    unsigned tid = threadIdx.x;
    unsigned i = blockIdx.x * blockDim.x * 2 + tid;
    float sum = i < n ? in[i] : 0.0f;
    if (i + blockDim.x < n) {
        sum += in[i + blockDim.x];
    }
    partial[tid] = sum;
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride >>= 1) {
        if (tid < stride) {
            partial[tid] += partial[tid + stride];
        }
        __syncthreads();
    }
    if (tid == 0) {
        sums[blockIdx.x] = partial[0];
    }
}

// The running sums of each 256 elements, by Hillis and Steele's method.
__global__ void scan(const int *in, int *out, int n)
{
    __shared__ int sums[256];
    int tid = threadIdx.x;
    int i = blockIdx.x * blockDim.x + tid;
    sums[tid] = i < n ? in[i] : 0;
    __syncthreads();
    for (int offset = 1; offset < blockDim.x; offset *= 2) {
        int earlier = tid >= offset ? sums[tid - offset] : 0;
        __syncthreads();
        sums[tid] += earlier;
        __syncthreads();
    }
    if (i < n) {
        out[i] = sums[tid];
    }
}

// Sorts each 512 keys.
__global__ void bitonic_sort(const int *in, int *out, int n)
{
    __shared__ int keys[512];
    unsigned tid = threadIdx.x;
    int i = blockIdx.x * blockDim.x + tid;
    keys[tid] = i < n ? in[i] : INT_MAX;
    __syncthreads();
    for (unsigned size = 2; size <= blockDim.x; size *= 2) {
        for (unsigned stride = size / 2; stride > 0; stride /= 2) {
            unsigned partner = tid ^ stride;
            if (partner > tid) {
                int mine = keys[tid];
                int other = keys[partner];
                bool ascending = (tid & size) == 0;
                if ((mine > other) == ascending) {
                    keys[tid] = other;
                    keys[partner] = mine;
                }
            }
            __syncthreads();
        }
    }
    if (i < n) {
        out[i] = keys[tid];
    }
}

__global__ void empty()
{
}
