/*
 * Textures and surfaces, against the appendix on texture fetching in the CUDA programming guide.
 * Coordinates are multiples of 1/8 of a texel and texels are small integers, so results are exact.
 */
#include "../harness/cases.cuh"

#include <algorithm>
#include <cmath>
#include <cuda_fp16.h>
#include <vector>

constexpr int POINTS = 600;

float texel(int x, int y, int z)
{
    return float(scramble((z * 64 + y) * 64 + x) % 200);
}

/* From -2 to 3 times the size, in texels. */
HOST_DEVICE float coordinate(int point, int axis, int size)
{
    return int(scramble(point * 3 + axis) % (40 * size)) / 8.0f - 2 * size;
}

template <class T> void upload(cudaArray_t array, const T *texels, cudaExtent extent)
{
    cudaMemcpy3DParms copy = {};
    copy.extent = {extent.width, std::max<size_t>(extent.height, 1),
                   std::max<size_t>(extent.depth, 1)};
    copy.srcPtr = {const_cast<T *>(texels), extent.width * sizeof(T), extent.width,
                   copy.extent.height};
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    REQUIRE_SUCCESS(cudaMemcpy3D(&copy));
}

template <class T>
cudaResourceDesc array_of(const T *texels, cudaExtent extent, unsigned flags = 0,
                          cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
{
    cudaResourceDesc resource = {};
    REQUIRE_SUCCESS(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
    upload(resource.res.array.array, texels, extent);
    return resource;
}

std::vector<float> usual_texels(int width, int height, int depth)
{
    std::vector<float> texels;
    for (int i = 0; i < width * std::max(height, 1) * std::max(depth, 1); i++) {
        texels.push_back(
            texel(i % width, i / width % std::max(height, 1), i / width / std::max(height, 1)));
    }
    return texels;
}

cudaResourceDesc usual_array(size_t width, size_t height, size_t depth, unsigned flags = 0)
{
    return array_of(usual_texels(width, height, depth).data(), {width, height, depth}, flags);
}

cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc sampling = {},
                               const cudaResourceViewDesc *view = nullptr)
{
    cudaTextureObject_t texture = 0;
    REQUIRE_SUCCESS(cudaCreateTextureObject(&texture, &resource, &sampling, view));
    return texture;
}

constexpr float BORDER = 77;

cudaTextureDesc sampling_with(cudaTextureAddressMode mode, bool filters, bool is_normalised)
{
    cudaTextureDesc sampling = {};
    std::fill_n(sampling.addressMode, 3, mode);
    sampling.filterMode = filters ? cudaFilterModeLinear : cudaFilterModePoint;
    sampling.normalizedCoords = is_normalised;
    sampling.borderColor[0] = BORDER;
    return sampling;
}

/* Gives -1 for the border. */
int address(int index, int size, cudaTextureAddressMode mode)
{
    int mirrored = (index % (2 * size) + 2 * size) % (2 * size);
    switch (mode) {
    case cudaAddressModeWrap: return mirrored % size;
    case cudaAddressModeMirror: return mirrored < size ? mirrored : 2 * size - 1 - mirrored;
    case cudaAddressModeClamp: return std::clamp(index, 0, size - 1);
    default: return index >= 0 && index < size ? index : -1;
    }
}

float model(int point, int axes, const int *sizes, const cudaTextureDesc &sampling, int layer = 0)
{
    bool filters = sampling.filterMode == cudaFilterModeLinear;
    double sum = 0;
    for (int corner = 0; corner < (filters ? 1 << axes : 1); corner++) {
        int at[3] = {0, 0, layer};
        double weight = 1;
        for (int axis = 0; axis < axes; axis++) {
            double x = coordinate(point, axis, sizes[axis]) - (filters ? 0.5 : 0),
                   fraction = x - std::floor(x);
            at[axis] = address(int(std::floor(x)) + (corner >> axis & 1), sizes[axis],
                               sampling.addressMode[axis]);
            weight *= !filters ? 1 : corner >> axis & 1 ? fraction : 1 - fraction;
        }
        sum += weight * (*std::min_element(at, at + 3) < 0 ? BORDER : texel(at[0], at[1], at[2]));
    }
    return float(sum);
}

template <int AXES, bool IS_LAYERED>
__global__ void sample(cudaTextureObject_t texture, bool is_normalised, float *out)
{
    int i = thread_in_grid();
    float x = coordinate(i, 0, 8) / (is_normalised ? 8 : 1),
          y = coordinate(i, 1, 4) / (is_normalised ? 4 : 1),
          z = coordinate(i, 2, 2) / (is_normalised ? 2 : 1);
    if constexpr (IS_LAYERED) {
        out[i] = AXES == 1 ? tex1DLayered<float>(texture, x, i % 4)
                           : tex2DLayered<float>(texture, x, y, i % 4);
    } else {
        out[i] = AXES == 1   ? tex1D<float>(texture, x)
                 : AXES == 2 ? tex2D<float>(texture, x, y)
                             : tex3D<float>(texture, x, y, z);
    }
}

/* There are three layers, so the fourth is clamped. */
template <int AXES, bool IS_LAYERED = false> void check_modes(cudaResourceDesc resource)
{
    const int sizes[] = {8, 4, 2};
    Buffer<float> out(POINTS);
    for (int choice = 0; choice < 16; choice++) {
        auto mode = cudaTextureAddressMode(choice % 4);
        bool is_normalised = choice & 8,
             repeats = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
        cudaTextureDesc sampling = sampling_with(mode, choice & 4, is_normalised);
        sample<AXES, IS_LAYERED>
            <<<POINTS / 60, 60>>>(texture_of(resource, sampling), is_normalised, out);
        finish();
        sampling = sampling_with(repeats && !is_normalised ? cudaAddressModeClamp : mode,
                                 choice & 4, is_normalised);
        EXPECT_EACH(POINTS, out[i],
                    model(i, AXES, sizes, sampling, IS_LAYERED ? std::min(i % 4, 2) : 0));
    }
}

CASE(address_and_filter_modes)
{
    check_modes<1>(usual_array(8, 0, 0));
    check_modes<2>(usual_array(8, 4, 0));
    check_modes<3>(usual_array(8, 4, 2));
}

CASE(layers)
{
    check_modes<1, true>(usual_array(8, 0, 3, cudaArrayLayered));
    check_modes<2, true>(usual_array(8, 4, 3, cudaArrayLayered));
}

__global__ void fetch_shorts(cudaTextureObject_t texture, short2 *out)
{
    out[threadIdx.x] = tex1Dfetch<short2>(texture, int(threadIdx.x) - 2);
}

CASE(pitched_and_linear_memory)
{
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    auto &rows = resource.res.pitch2D;
    rows = {nullptr, cudaCreateChannelDesc<float>(), 8, 4};
    REQUIRE_SUCCESS(cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, 32, 4));
    REQUIRE_SUCCESS(cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, usual_texels(8, 4, 0).data(), 32,
                                 32, 4, cudaMemcpyHostToDevice));
    check_modes<2>(resource);

    Buffer<short2> in(5), out(9);
    for (short i = 0; i < 5; i++) {
        in[i] = {short(-1 - i), i};
    }
    resource = {cudaResourceTypeLinear};
    resource.res.linear = {in, cudaCreateChannelDesc<short2>(), 5 * sizeof(short2)};
    fetch_shorts<<<1, 9>>>(texture_of(resource), out);
    finish();
    EXPECT_EACH(9, out[i].x, i >= 2 && i < 7 ? 1 - i : 0);
    EXPECT_EACH(9, out[i].y, i >= 2 && i < 7 ? i - 2 : 0);
}

template <class T> __global__ void read_at(cudaTextureObject_t texture, float x, T *out)
{
    *out = tex1D<T>(texture, x);
}

template <class Result> Result read(cudaTextureObject_t texture, float x)
{
    Buffer<Result> out(1);
    read_at<Result><<<1, 1>>>(texture, x, out);
    finish();
    return out[0];
}

CASE(formats)
{
    cudaTextureDesc fractions = {}, srgb = {};
    fractions.readMode = srgb.readMode = cudaReadModeNormalizedFloat;
    srgb.sRGB = 1;
    uchar4 bytes = {0, 51, 255, 128};
    float4 colour = read<float4>(texture_of(array_of(&bytes, {1}), fractions), 0);
    EXPECT(colour.x == 0 && colour.y == 0.2f && colour.z == 1 && colour.w == 128 / 255.0f);
    colour = read<float4>(texture_of(array_of(&bytes, {1}), srgb), 0);
    EXPECT(std::abs(colour.y - 0.0331f) < 2e-4 && colour.z == 1 && colour.w == 128 / 255.0f);
    EXPECT_EQUAL(read<uchar4>(texture_of(array_of(&bytes, {1})), 0).w, 128);

    short shorts[] = {-32768, -32767, 32767};
    EXPECT_EACH(3, read<float>(texture_of(array_of(shorts, {3}), fractions), i), i < 2 ? -1 : 1);
    EXPECT_EQUAL(read<short>(texture_of(array_of(shorts, {3})), 1), -32767);
    half halves[] = {-1.5f};
    EXPECT_EQUAL(read<float>(texture_of(array_of(halves, {1}, 0, cudaCreateChannelDescHalf())), 0),
                 -1.5f);

    cudaResourceViewDesc view = {cudaResViewFormatUnsignedInt1, 1};
    EXPECT_EQUAL(read<unsigned>(texture_of(array_of(&bytes, {1}), {}, &view), 0), 0x80ff3300u);
}

CASE(weights_have_eight_bits)
{
    float ends[] = {0, 256};
    cudaTextureObject_t texture =
        texture_of(array_of(ends, {2}), sampling_with(cudaAddressModeClamp, true, false));
    EXPECT_EQUAL(read<float>(texture, 0.8f), 77);
    EXPECT_EQUAL(read<float>(texture, INFINITY), 256);
}

/* The guide's table of faces, from a texel's place back to a direction. */
HOST_DEVICE float3 direction(int face, float s, float t)
{
    float3 all[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
    return all[face];
}

__global__ void sample_cubes(cudaTextureObject_t cube, cudaTextureObject_t cubes, float2 *out)
{
    float3 d = direction(threadIdx.z, threadIdx.x / 2.0f - 0.75f, threadIdx.y / 2.0f - 0.75f);
    out[thread_in_block()] = {texCubemap<float>(cube, 3 * d.x, 3 * d.y, 3 * d.z),
                              texCubemapLayered<float>(cubes, d.x, d.y, d.z, 1)};
}

__global__ void sample_cube_at(cudaTextureObject_t cube, float3 d, float *out)
{
    *out = texCubemap<float>(cube, d.x, d.y, d.z);
}

CASE(cube_maps)
{
    Buffer<float2> out(96);
    cudaResourceDesc cube = usual_array(4, 4, 6, cudaArrayCubemap);
    cudaTextureDesc sampling = sampling_with(cudaAddressModeClamp, true, true);
    sample_cubes<<<1, dim3(4, 4, 6)>>>(
        texture_of(cube, sampling),
        texture_of(usual_array(4, 4, 12, cudaArrayCubemap | cudaArrayLayered), sampling), out);
    finish();
    EXPECT_EACH(96, out[i].x, texel(i % 4, i / 4 % 4, i / 16));
    EXPECT_EACH(96, out[i].y, texel(i % 4, i / 4 % 4, 6 + i / 16));

    /* An eighth of a texel inside the edge between +x and -z. */
    Buffer<float> edge(1);
    sampling.seamlessCubemap = 1;
    sample_cube_at<<<1, 1>>>(texture_of(cube, sampling), direction(0, 0.9375f, 0.25f), edge);
    finish();
    EXPECT_EQUAL(edge[0], texel(3, 2, 0) * 0.625f + texel(0, 2, 5) * 0.375f);
}

__global__ void sample_levels(cudaTextureObject_t texture, float2 *out)
{
    float step = float(1 << threadIdx.x / 4) / 8;
    out[threadIdx.x] = {tex2DLod<float>(texture, 0.3f, 0.6f, threadIdx.x / 4.0f),
                        tex2DGrad<float>(texture, 0.3f, 0.6f, {step, 0}, {0, step / 2})};
}

CASE(mipmaps)
{
    cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    REQUIRE_SUCCESS(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {8, 8}, 4));
    for (int level = 0; level < 4; level++) {
        cudaArray_t array;
        REQUIRE_SUCCESS(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
        upload(array, std::vector<float>(64, 100 * level).data(), {8u >> level, 8u >> level});
    }
    Buffer<float2> out(16);
    for (bool blends : {false, true}) {
        cudaTextureDesc sampling = sampling_with(cudaAddressModeWrap, false, true);
        sampling.mipmapFilterMode = blends ? cudaFilterModeLinear : cudaFilterModePoint;
        sampling.maxMipmapLevelClamp = 2;
        sample_levels<<<1, 16>>>(texture_of(resource, sampling), out);
        finish();
        EXPECT_EACH(16, out[i].x, std::min(blends ? 25 * i : (i + 2) / 4 * 100, 200));
        EXPECT_EACH(16, out[i].y, std::min(i / 4 * 100, 200));
    }
}

__global__ void gather_and_query(cudaTextureObject_t texture, float4 *out, int *sizes)
{
    *out = tex2Dgather<float4>(texture, 3.1f, 1.9f, 0);
    asm("txq.width.b32 %0, [%1];" : "=r"(sizes[0]) : "l"(texture));
    asm("txq.height.b32 %0, [%1];" : "=r"(sizes[1]) : "l"(texture));
    asm("tex.2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %5}], {%6, %7};"
        : "=f"(out[1].x), "=f"(out[1].y), "=f"(out[1].z), "=f"(out[1].w)
        : "l"(texture), "f"(1.5f), "r"(4), "r"(-1));
}

CASE(gathers_offsets_and_queries)
{
    Buffer<float4> out(2);
    Buffer<int> sizes(2);
    gather_and_query<<<1, 1>>>(texture_of(usual_array(8, 4, 0, cudaArrayTextureGather)), out,
                               sizes);
    finish();
    EXPECT(out[0].x == texel(2, 2, 0) && out[0].y == texel(3, 2, 0));
    EXPECT(out[0].z == texel(3, 1, 0) && out[0].w == texel(2, 1, 0));
    EXPECT_EQUAL(out[1].x, texel(5, 0, 0));
    EXPECT(sizes[0] == 8 && sizes[1] == 4);
}

cudaSurfaceObject_t surface_of(cudaResourceDesc resource)
{
    cudaSurfaceObject_t surface = 0;
    REQUIRE_SUCCESS(cudaCreateSurfaceObject(&surface, &resource));
    return surface;
}

/* The threads reach one texel beyond each side. */
__global__ void double_texels(cudaSurfaceObject_t from, cudaSurfaceObject_t to, float2 *out)
{
    int x = 4 * (int(threadIdx.x) - 1), y = int(threadIdx.y) - 1, z = int(threadIdx.z) - 1;
    float clamped = surf3Dread<float>(from, x, y, z, cudaBoundaryModeClamp);
    out[thread_in_block()] = {clamped, surf3Dread<float>(from, x, y, z, cudaBoundaryModeZero)};
    surf2DLayeredwrite(2 * clamped + (x < 0), to, x, y, z, cudaBoundaryModeZero);
}

CASE(surfaces)
{
    cudaResourceDesc target = usual_array(8, 4, 2, cudaArraySurfaceLoadStore | cudaArrayLayered);
    Buffer<float2> out(240);
    double_texels<<<1, dim3(10, 6, 4)>>>(
        surface_of(usual_array(8, 4, 2, cudaArraySurfaceLoadStore)), surface_of(target), out);
    finish();
    auto near = [](int i) {
        return texel(std::clamp(i % 10 - 1, 0, 7), std::clamp(i / 10 % 6 - 1, 0, 3),
                     std::clamp(i / 60 - 1, 0, 1));
    };
    EXPECT_EACH(240, out[i].x, near(i));
    EXPECT_EACH(240, out[i].y, i % 10 % 9 && i / 10 % 6 % 5 && i / 60 % 3 ? near(i) : 0);
    float written[64];
    cudaMemcpy3DParms copy = {target.res.array.array};
    copy.dstPtr = {written, 32, 8, 4};
    copy.extent = {8, 4, 2};
    copy.kind = cudaMemcpyDeviceToHost;
    REQUIRE_SUCCESS(cudaMemcpy3D(&copy));
    EXPECT_EACH(64, written[i], 2 * texel(i % 8, i / 8 % 4, i / 32));
}

__global__ void reduce_and_format(cudaSurfaceObject_t words, cudaSurfaceObject_t shorts)
{
    asm volatile("sured.b.add.1d.u32.trap [%0, {%1}], %2;" ::"l"(words), "r"(0), "r"(threadIdx.x));
    asm volatile("sured.p.min.1d.b32.trap [%0, {%1}], %2;" ::"l"(words), "r"(1), "r"(-threadIdx.x));
    asm volatile("sust.p.1d.v2.b32.trap [%0, {%1}], {%2, %3};" ::"l"(shorts), "r"(1), "r"(-5),
                 "r"(300));
}

CASE(reductions_and_formatted_stores)
{
    int words[2] = {};
    short2 shorts[2] = {};
    cudaResourceDesc first = array_of(words, {2}, cudaArraySurfaceLoadStore),
                     second = array_of(shorts, {2}, cudaArraySurfaceLoadStore);
    reduce_and_format<<<1, 40>>>(surface_of(first), surface_of(second));
    REQUIRE_SUCCESS(
        cudaMemcpy2DFromArray(words, 8, first.res.array.array, 0, 0, 8, 1, cudaMemcpyDeviceToHost));
    REQUIRE_SUCCESS(cudaMemcpy2DFromArray(shorts, 8, second.res.array.array, 0, 0, 8, 1,
                                          cudaMemcpyDeviceToHost));
    EXPECT(words[0] == 780 && words[1] == -39);
    EXPECT(shorts[0].y == 0 && shorts[1].x == -5 && shorts[1].y == 300);
}

__global__ void write_beyond(cudaSurfaceObject_t surface)
{
    surf1Dwrite(1.0f, surface, 32);
}

CASE(a_surface_traps_by_default)
{
    write_beyond<<<1, 1>>>(surface_of(usual_array(8, 0, 0, cudaArraySurfaceLoadStore)));
    EXPECT_EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}
