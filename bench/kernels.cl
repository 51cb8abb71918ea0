// kernels.cu in OpenCL C. Each kernel is built alone, so that its compile time is its own.

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

#ifdef BUILD_saxpy
kernel void saxpy(global const float *restrict x, global float *restrict y, int n, float a)
{
    int i = get_global_id(0);
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}
#endif

#ifdef BUILD_grid_stride
kernel void grid_stride(global const float *restrict a, global const float *restrict b,
                        global float *restrict out, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        out[i] = fmax(a[i] + b[i], 0.0f);
    }
}
#endif

#ifdef BUILD_blend_float4
kernel void blend_float4(global const float4 *restrict front, global const float4 *restrict back,
                         global float4 *restrict out, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        float4 f = front[i];
        out[i] = f + (1.0f - f.w) * back[i];
    }
}
#endif

#ifdef BUILD_convolution
#define RADIUS 3

kernel void convolution(global const float *restrict in, global const float *restrict filter,
                        global float *restrict out, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height) {
        return;
    }
    float sum = 0.0f;
    // nvcc unrolls these loops unasked.
#pragma unroll
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
#pragma unroll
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
#endif

#ifdef BUILD_stencil
kernel void stencil(global const float *restrict in, global float *restrict out, int width,
                    int height, float rate)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1) {
        int i = y * width + x;
        float around = in[i - 1] + in[i + 1] + in[i - width] + in[i + width];
        out[i] = in[i] + rate * (around - 4.0f * in[i]);
    }
}
#endif

#ifdef BUILD_matmul_naive
kernel void matmul_naive(global const float *restrict a, global const float *restrict b,
                         global float *restrict c, int n)
{
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (row < n && column < n) {
        float sum = 0.0f;
        for (int k = 0; k < n; k++) {
            sum += a[row * n + k] * b[k * n + column];
        }
        c[row * n + column] = sum;
    }
}
#endif

#ifdef BUILD_matmul_tiled
#define TILE 16

kernel void matmul_tiled(global const float *restrict a, global const float *restrict b,
                         global float *restrict c, int n)
{
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int column = get_group_id(0) * TILE + tx;
    int row = get_group_id(1) * TILE + ty;
    float sum = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        a_tile[ty][tx] = a[row * n + start + tx];
        b_tile[ty][tx] = b[(start + ty) * n + column];
        SYNC();
#pragma unroll
        for (int k = 0; k < TILE; k++) {
            sum += a_tile[ty][k] * b_tile[k][tx];
        }
        SYNC();
    }
    c[row * n + column] = sum;
}
#endif

#ifdef BUILD_transpose
#define TILE 32
#define ROWS 8

kernel void transpose(global const float *restrict in, global float *restrict out, int width,
                      int height)
{
    local float tile[TILE][TILE + 1];
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int x = get_group_id(0) * TILE + tx;
    int y = get_group_id(1) * TILE + ty;
#pragma unroll
    for (int j = 0; j < TILE; j += ROWS) {
        tile[ty + j][tx] = in[(y + j) * width + x];
    }
    SYNC();
    x = get_group_id(1) * TILE + tx;
    y = get_group_id(0) * TILE + ty;
#pragma unroll
    for (int j = 0; j < TILE; j += ROWS) {
        out[(y + j) * height + x] = tile[tx][ty + j];
    }
}
#endif

#ifdef BUILD_softmax
// Portable OpenCL has no warp of 32, so a row's first work-item combines the row's partial results.
kernel void softmax(global const float *restrict in, global float *restrict out, int rows,
                    int columns)
{
    local float partial[256];
    local float combined[256 / 32];
    int tid = get_local_id(0);
    int lane = tid % 32;
    int row = get_global_id(0) / 32;
    int length = row < rows ? columns : 0;
    global const float *x = in + (size_t)row * columns;
    global float *y = out + (size_t)row * columns;

    float peak = -FLT_MAX;
    for (int i = lane; i < length; i += 32) {
        peak = fmax(peak, x[i]);
    }
    partial[tid] = peak;
    SYNC();
    if (lane == 0) {
        for (int i = 1; i < 32; i++) {
            peak = fmax(peak, partial[tid + i]);
        }
        combined[tid / 32] = peak;
    }
    SYNC();
    peak = combined[tid / 32];
    float sum = 0.0f;
    for (int i = lane; i < length; i += 32) {
        float e = exp(x[i] - peak);
        y[i] = e;
        sum += e;
    }
    partial[tid] = sum;
    SYNC();
    if (lane == 0) {
        for (int i = 1; i < 32; i++) {
            sum += partial[tid + i];
        }
        combined[tid / 32] = 1.0f / sum;
    }
    SYNC();
    float scale = combined[tid / 32];
    for (int i = lane; i < length; i += 32) {
        y[i] *= scale;
    }
}
#endif

#ifdef BUILD_black_scholes
float normal_cdf(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = k * (0.31938153f +
                        k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

kernel void black_scholes(global const float *restrict price, global const float *restrict strike,
                          global const float *restrict years, global float *restrict call,
                          global float *restrict put, int n, float rate, float volatility)
{
    int i = get_global_id(0);
    if (i < n) {
        float s = price[i];
        float x = strike[i];
        float t = years[i];
        float spread = volatility * sqrt(t);
        float d1 = (log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
        float n1 = normal_cdf(d1);
        float n2 = normal_cdf(d1 - spread);
        float discounted = x * exp(-rate * t);
        call[i] = s * n1 - discounted * n2;
        put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
    }
}
#endif

#ifdef BUILD_nbody
#define TILE 256

kernel void nbody(global const float4 *restrict bodies, global float4 *restrict accelerations,
                  int n, float softening)
{
    local float4 tile[TILE];
    int i = get_global_id(0);
    int tid = get_local_id(0);
    float4 self = bodies[i];
    float sum_x = 0.0f;
    float sum_y = 0.0f;
    float sum_z = 0.0f;
    for (int start = 0; start < n; start += TILE) {
        tile[tid] = bodies[start + tid];
        SYNC();
#pragma unroll 8
        for (int j = 0; j < TILE; j++) {
            float4 other = tile[j];
            float dx = other.x - self.x;
            float dy = other.y - self.y;
            float dz = other.z - self.z;
            float inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
            float pull = other.w * inverse * inverse * inverse;
            sum_x += dx * pull;
            sum_y += dy * pull;
            sum_z += dz * pull;
        }
        SYNC();
    }
    accelerations[i] = (float4)(sum_x, sum_y, sum_z, 0.0f);
}
#endif

#ifdef BUILD_mandelbrot
kernel void mandelbrot(global int *counts, int width, int height, int limit)
{
    int column = get_global_id(0);
    int row = get_global_id(1);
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
#endif

#ifdef BUILD_sparse_product
kernel void sparse_product(global const int *restrict starts, global const int *restrict columns,
                           global const float *restrict values, global const float *restrict x,
                           global float *restrict y, int rows)
{
    int row = get_global_id(0);
    if (row < rows) {
        float sum = 0.0f;
        for (int j = starts[row]; j < starts[row + 1]; j++) {
            sum += values[j] * x[columns[j]];
        }
        y[row] = sum;
    }
}
#endif

#ifdef BUILD_histogram
kernel void histogram(global const uchar *restrict bytes, global uint *restrict bins, int n)
{
    local uint block_bins[256];
    int tid = get_local_id(0);
    block_bins[tid] = 0;
    SYNC();
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        atomic_inc(&block_bins[bytes[i]]);
    }
    SYNC();
    atomic_add(&bins[tid], block_bins[tid]);
}
#endif

#ifdef BUILD_reduction
kernel void reduction(global const float *restrict in, global float *restrict sums, int n)
{
    local float partial[256];
    uint tid = get_local_id(0);
    uint size = get_local_size(0);
    uint i = get_group_id(0) * size * 2 + tid;
    float sum = i < n ? in[i] : 0.0f;
    if (i + size < n) {
        sum += in[i + size];
    }
    partial[tid] = sum;
    SYNC();
    for (uint stride = size / 2; stride > 0; stride >>= 1) {
        if (tid < stride) {
            partial[tid] += partial[tid + stride];
        }
        SYNC();
    }
    if (tid == 0) {
        sums[get_group_id(0)] = partial[0];
    }
}
#endif

#ifdef BUILD_scan
kernel void scan(global const int *restrict in, global int *restrict out, int n)
{
    local int sums[256];
    int tid = get_local_id(0);
    int i = get_global_id(0);
    sums[tid] = i < n ? in[i] : 0;
    SYNC();
    for (int offset = 1; offset < get_local_size(0); offset *= 2) {
        int earlier = tid >= offset ? sums[tid - offset] : 0;
        SYNC();
        sums[tid] += earlier;
        SYNC();
    }
    if (i < n) {
        out[i] = sums[tid];
    }
}
#endif

#ifdef BUILD_bitonic_sort
kernel void bitonic_sort(global const int *restrict in, global int *restrict out, int n)
{
    local int keys[512];
    uint tid = get_local_id(0);
    int i = get_global_id(0);
    keys[tid] = i < n ? in[i] : INT_MAX;
    SYNC();
    for (uint size = 2; size <= get_local_size(0); size *= 2) {
        for (uint stride = size / 2; stride > 0; stride /= 2) {
            uint partner = tid ^ stride;
            if (partner > tid) {
                int mine = keys[tid];
                int other = keys[partner];
                bool ascending = (tid & size) == 0;
                if ((mine > other) == ascending) {
                    keys[tid] = other;
                    keys[partner] = mine;
                }
            }
            SYNC();
        }
    }
    if (i < n) {
        out[i] = keys[tid];
    }
}
#endif

#ifdef BUILD_empty
kernel void empty(void)
{
}
#endif
