// A ray tracer: glossy spheres that bounce in a ring. index.html shows it live. As a program, it
// writes the frame at a given time to stdout, in the PPM format.
#include <cstdio>
#include <cstdlib>
#include <vector>

struct Vector {
    float x, y, z;
};

__device__ Vector operator+(Vector a, Vector b)
{
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

__device__ Vector operator*(Vector a, float factor)
{
    return {a.x * factor, a.y * factor, a.z * factor};
}

__device__ Vector operator-(Vector a, Vector b)
{
    return a + b * -1;
}

__device__ float dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__device__ Vector unit(Vector a)
{
    return a * (1 / sqrtf(dot(a, a)));
}

struct Sphere {
    Vector centre;
    float radius;
    Vector colour;
    float gloss;
};

constexpr int SPHERES = 8, BOUNCES = 3;
constexpr float FAR = 1e6f, TURN = 6.2831853f;

__device__ Sphere scene[SPHERES];

__global__ void animate(float time)
{
    int i = threadIdx.x;
    float place = TURN * i / (SPHERES - 1), angle = place + 0.4f * time;
    Vector centre = {2.2f * cosf(angle), 0.5f + fabsf(sinf(2 * time + 1.5f * place)),
                     2.2f * sinf(angle)};
    Vector hue = {cosf(place), cosf(place - TURN / 3), cosf(place + TURN / 3)};
    scene[i] = i ? Sphere{centre, 0.5f, Vector{0.5f, 0.5f, 0.5f} + hue * 0.48f, 0.15f}
                 : Sphere{{0, 1.1f, 0}, 1.1f, {0.9f, 0.9f, 0.9f}, 0.85f};
}

// Returns the distance to the first sphere on the ray.
__device__ float find_hit(Vector from, Vector way, Sphere &hit)
{
    float nearest = FAR;
    for (const Sphere &sphere : scene) {
        Vector offset = sphere.centre - from;
        float along = dot(offset, way);
        float depth = sphere.radius * sphere.radius + along * along - dot(offset, offset);
        if (depth > 0 && along > 0 && along - sqrtf(depth) < nearest) {
            nearest = along - sqrtf(depth);
            hit = sphere;
        }
    }
    return nearest;
}

__device__ Vector trace(Vector from, Vector way)
{
    const Vector sun = {0.48f, 0.8f, -0.36f}, haze = {0.8f, 0.86f, 0.95f};
    Vector light = {0, 0, 0};
    float share = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        Sphere hit = {}, blocker;
        float distance = find_hit(from, way, hit);
        bool is_floor = distance == FAR;
        if (is_floor && way.y > -0.001f) {
            return light + (haze - Vector{0.9f, 0.7f, 0.25f} * (0.8f * way.y)) * share;
        }
        distance = is_floor ? -from.y / way.y : distance;
        from = from + way * distance;
        Vector normal = is_floor ? Vector{0, 1, 0} : (from - hit.centre) * (1 / hit.radius);
        from = from + normal * 0.002f;
        if (is_floor) {
            float shade = int(floorf(from.x) + floorf(from.z)) % 2 ? 0.15f : 0.75f;
            hit = {{}, 0, {shade, shade, shade}, 0.15f};
        }
        float sunshine = find_hit(from, sun, blocker) == FAR ? fmaxf(dot(normal, sun), 0) : 0;
        float clarity = 1 / (1 + 1e-5f * distance * distance * distance * distance);
        light = light + (hit.colour * ((0.2f + sunshine) * (1 - hit.gloss) * clarity) +
                         haze * (1 - clarity)) *
                            share;
        share *= hit.gloss * clarity;
        way = way - normal * (2 * dot(way, normal));
    }
    return light;
}

__device__ unsigned char to_byte(float light)
{
    return 255 * sqrtf(fminf(light, 1));
}

__global__ void render(uchar4 *pixels, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        float right = (x - 0.5f * width + 0.5f) / height, up = (0.5f * height - y) / height;
        Vector light = trace({0, 2.6f, -6.5f}, unit({right, up - 0.3f, 1.2f + 0.25f * up}));
        pixels[y * width + x] = {to_byte(light.x), to_byte(light.y), to_byte(light.z), 255};
    }
}

int main(int count, char **arguments)
{
    constexpr int WIDTH = 640, HEIGHT = 360;
    std::vector<uchar4> frame(WIDTH * HEIGHT);
    size_t size = frame.size() * sizeof(uchar4);
    uchar4 *pixels = nullptr;
    cudaMalloc(&pixels, size);
    animate<<<1, SPHERES>>>(count > 1 ? atof(arguments[1]) : 0);
    render<<<dim3((WIDTH + 15) / 16, (HEIGHT + 15) / 16), dim3(16, 16)>>>(pixels, WIDTH, HEIGHT);
    if (cudaError_t error = cudaMemcpy(frame.data(), pixels, size, cudaMemcpyDeviceToHost)) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
    printf("P6 %d %d 255\n", WIDTH, HEIGHT);
    for (uchar4 pixel : frame) {
        fwrite(&pixel, 3, 1, stdout);
    }
}
