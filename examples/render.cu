// A path tracer in ordinary CUDA: 32 spheres, one for each lane of a warp, around three large ones.
//
//     crosswarp run -lpng examples/render.cu picture.png [WIDTH [SAMPLES]]
#include <png.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr float PI = 3.14159265f;
constexpr float FAR = 1e9f;
constexpr int SPHERE_COUNT = 35;
constexpr int MAX_BOUNCES = 6;

struct Vector {
    float x, y, z;
};

enum Material { MATTE, LACQUER, METAL, GLASS };

struct Sphere {
    Vector centre;
    float radius;
    Vector colour;
    Material material;
};

struct Ray {
    Vector origin, direction;
};

__constant__ Sphere spheres[SPHERE_COUNT];

__device__ Vector operator+(Vector a, Vector b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

__device__ Vector operator-(Vector a, Vector b)
{
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

__device__ Vector operator*(Vector a, Vector b)
{
    return {a.x * b.x, a.y * b.y, a.z * b.z};
}

__device__ Vector operator*(Vector a, float scale)
{
    return {a.x * scale, a.y * scale, a.z * scale};
}

__device__ float dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__device__ Vector cross(Vector a, Vector b)
{
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

__device__ Vector unit(Vector a)
{
    return a * rsqrtf(dot(a, a));
}

// Uniform in [0, 1).
__device__ float random_number(unsigned &state)
{
    state = state * 747796405u + 2891336453u;
    unsigned bits = (state ^ (state >> 15)) * 2246822519u;
    return ((bits ^ (bits >> 13)) >> 8) * 0x1p-24f;
}

__device__ Vector random_direction(unsigned &state)
{
    float z = 2 * random_number(state) - 1;
    float angle = 2 * PI * random_number(state);
    float radius = sqrtf(1 - z * z);
    return {radius * __cosf(angle), radius * __sinf(angle), z};
}

// Returns the distance to the nearest surface, or FAR. `nearest` is its sphere, or -1 for the
// floor.
__device__ float intersect(Ray ray, int &nearest)
{
    const float near = 2e-3f;
    float distance = ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : FAR;
    nearest = -1;
    for (int i = 0; i < SPHERE_COUNT; i++) {
        Vector to_centre = spheres[i].centre - ray.origin;
        float along = dot(to_centre, ray.direction);
        float inside =
            along * along - dot(to_centre, to_centre) + spheres[i].radius * spheres[i].radius;
        if (inside > 0) {
            float half_chord = sqrtf(inside);
            float hit = along - half_chord > near ? along - half_chord : along + half_chord;
            if (hit > near && hit < distance) {
                distance = hit;
                nearest = i;
            }
        }
    }
    return distance;
}

__device__ Vector sun_direction()
{
    return unit({-0.75f, 0.55f, 0.3f});
}

// Matte surfaces sample the sun directly, so a ray that has left one must not see it again.
__device__ Vector sky(Vector direction, bool with_sun)
{
    float height = sqrtf(fmaxf(direction.y, 0));
    float glow = with_sun ? __expf(120 * (dot(direction, sun_direction()) - 1)) : 0;
    return Vector{0.85f, 0.66f, 0.52f} * (1 - height) + Vector{0.10f, 0.24f, 0.58f} * height +
           Vector{16, 13, 9} * glow;
}

__device__ Vector sunlight(Vector point, Vector normal, unsigned &state)
{
    Vector direction = unit(sun_direction() + random_direction(state) * 0.06f);
    float facing = dot(normal, direction);
    int blocker;
    bool lit = facing > 0 && intersect({point, direction}, blocker) == FAR;
    return Vector{2.2f, 1.8f, 1.3f} * (lit ? facing : 0);
}

__device__ Vector floor_colour(Vector point)
{
    bool dark = (__float2int_rd(point.x) + __float2int_rd(point.z)) & 1;
    return dark ? Vector{0.13f, 0.14f, 0.16f} : Vector{0.42f, 0.41f, 0.40f};
}

// Schlick's estimate of how much light a clear surface reflects.
__device__ float reflectance(float cosine)
{
    float away = 1 - cosine;
    return 0.05f + 0.95f * away * away * away * away * away;
}

__device__ Vector reflect(Vector direction, Vector normal)
{
    return direction - normal * (2 * dot(direction, normal));
}

__device__ Vector through_glass(Vector direction, Vector outward, unsigned &state)
{
    bool entering = dot(direction, outward) < 0;
    Vector normal = outward * (entering ? 1 : -1);
    float ratio = entering ? 1 / 1.5f : 1.5f;
    float cosine = -dot(direction, normal);
    float exit_squared = 1 - ratio * ratio * (1 - cosine * cosine);
    if (exit_squared < 0 || random_number(state) < reflectance(cosine)) {
        return reflect(direction, normal);
    }
    return direction * ratio + normal * (ratio * cosine - sqrtf(exit_squared));
}

__device__ Vector trace(Ray ray, unsigned &state)
{
    Vector light = {0, 0, 0};
    Vector filter = {1, 1, 1};
    bool scattered = false;
    for (int bounce = 0; bounce < MAX_BOUNCES; bounce++) {
        int index;
        float distance = intersect(ray, index);
        if (distance == FAR) {
            return light + filter * sky(ray.direction, !scattered);
        }
        Vector point = ray.origin + ray.direction * distance;
        Vector normal = index < 0 ? Vector{0, 1, 0} : unit(point - spheres[index].centre);
        Vector colour = index < 0 ? floor_colour(point) : spheres[index].colour;
        Material material = index < 0 ? MATTE : spheres[index].material;

        Vector direction;
        if (material == GLASS) {
            direction = through_glass(ray.direction, normal, state);
        } else if (material == METAL) {
            direction = reflect(ray.direction, normal);
            filter = filter * colour;
        } else if (material == LACQUER &&
                   random_number(state) < reflectance(-dot(ray.direction, normal))) {
            direction = reflect(ray.direction, normal);
        } else {
            filter = filter * colour;
            light = light + filter * sunlight(point, normal, state);
            direction = normal + random_direction(state) * 0.999f;
            scattered = true;
        }
        ray = {point, unit(direction)};
    }
    return light;
}

// `x` and `y` are measured from the picture's centre, in picture widths.
__device__ Ray camera_ray(float x, float y, unsigned &state)
{
    const Vector eye = {1.5f, 3.3f, 10};
    const Vector target = {0, 0.45f, 0.6f};
    const float focus = 9;
    Vector forward = unit(target - eye);
    Vector right = unit(cross(forward, {0, 1, 0}));
    Vector up = cross(right, forward);
    Vector sharp = eye + (forward + right * x + up * y) * focus;
    Vector origin = eye + random_direction(state) * 0.05f;
    return {origin, unit(sharp - origin)};
}

// Rolls off the highlights, then applies the display's gamma.
__device__ unsigned char encode(float light)
{
    return (unsigned char)(255 * __powf(1 - __expf(-1.5f * light * sqrtf(sqrtf(light))), 1 / 2.2f));
}

__global__ void render(uchar3 *picture, int width, int height, int samples)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    unsigned state = (row * width + column) * 2654435761u;
    Vector sum = {0, 0, 0};
    for (int i = 0; i < samples; i++) {
        float x = (column + random_number(state) - 0.5f * width) / width;
        float y = (0.5f * height - row - random_number(state)) / width;
        sum = sum + trace(camera_ray(x, y, state), state);
    }
    sum = sum * (1.0f / samples);
    picture[row * width + column] = {encode(sum.x), encode(sum.y), encode(sum.z)};
}

static float hue_channel(float angle)
{
    return 0.02f + 0.85f * powf(0.5f + 0.5f * cosf(angle), 3);
}

static std::vector<Sphere> make_scene()
{
    std::vector<Sphere> scene = {
        {{0.2f, 0.9f, 1.2f}, 0.9f, {1, 1, 1}, GLASS},
        {{-1.4f, 1.1f, -0.8f}, 1.1f, {0.9f, 0.9f, 0.92f}, METAL},
        {{1.5f, 1, -0.7f}, 1, {0.95f, 0.62f, 0.25f}, METAL},
    };
    for (int lane = 0; lane < 32; lane++) {
        float angle = 2 * PI * lane / 32;
        Vector centre = {3.6f * cosf(angle), 0.32f, 3.6f * sinf(angle)};
        Vector colour = {hue_channel(2 * angle), hue_channel(2 * angle - 2 * PI / 3),
                         hue_channel(2 * angle + 2 * PI / 3)};
        scene.push_back({centre, 0.32f, colour, LACQUER});
    }
    return scene;
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
}

// Returns the time taken, in seconds.
static float timed_render(uchar3 *picture, int width, int height, int samples)
{
    dim3 block(8, 8);
    dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    check(cudaEventRecord(start));
    render<<<grid, block>>>(picture, width, height, samples);
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    return milliseconds / 1000;
}

static void write_png(const char *path, const uchar3 *picture, int width, int height)
{
    png_image image = {};
    image.version = PNG_IMAGE_VERSION;
    image.format = PNG_FORMAT_RGB;
    image.width = width;
    image.height = height;
    if (!png_image_write_to_file(&image, path, 0, picture, 0, nullptr)) {
        fprintf(stderr, "cannot write %s: %s\n", path, image.message);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    int width = argc > 2 ? atoi(argv[2]) : 960;
    int samples = argc > 3 ? atoi(argv[3]) : 32;
    if (argc < 2 || width < 2 || width > 16384 || samples < 1) {
        fprintf(stderr, "usage: %s PICTURE.png [WIDTH [SAMPLES]]\n", argv[0]);
        return 2;
    }
    int height = width * 9 / 16;

    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    check(cudaMemcpyToSymbol(spheres, make_scene().data(), sizeof spheres));
    uchar3 *picture;
    check(cudaMallocManaged(&picture, sizeof(uchar3) * width * height));

    // The first launch of a kernel also compiles it, so it is timed apart.
    float loading = timed_render(picture, 1, 1, 1);
    float rendering = timed_render(picture, width, height, samples);
    write_png(argv[1], picture, width, height);
    check(cudaFree(picture));

    printf("Device:   %s\n", device.name);
    printf("Loaded:   the kernel in %.2f s\n", loading);
    printf("Rendered: %d x %d pixels, %d paths each, in %.2f s (%.1f million paths a second)\n",
           width, height, samples, rendering, 1e-6 * width * height * samples / rendering);
    printf("Wrote:    %s\n", argv[1]);
    return EXIT_SUCCESS;
}
