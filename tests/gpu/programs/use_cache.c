/* Runs the kernel of test_embedding.py through the kernel cache, on each GPU. */
#include <crosswarp.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>

CROSSWARP_DECLARE_CODE_OBJECTS(my_kernels);

static int run(crosswarp_kernel_cache *cache, const char *module, const char *name)
{
    void *function = NULL;
    crosswarp_status status = crosswarp_kernel_cache_function(cache, module, name, &function);
    if (status != CROSSWARP_OK) {
        return printf("%d %s\n", status, crosswarp_error_message()) < 0;
    }
    int *out = NULL;
    int result = 0;
    struct {
        char tag;
        double amount;
    } request = {3, 4.0};
    void *arguments[] = {&request, (void *)&out};
    return hipMalloc((void **)&out, sizeof *out) ||
           hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL) ||
           hipMemcpy(&result, out, sizeof result, hipMemcpyDeviceToHost) ||
           printf("%d\n", result) < 0;
}

int main(void)
{
    crosswarp_kernel_cache *cache = NULL;
    crosswarp_status status =
        crosswarp_kernel_cache_create(my_kernels_objects, my_kernels_object_count, &cache);
    if (status != CROSSWARP_OK) {
        return printf("%d %s\n", status, crosswarp_error_message()) < 0;
    }
    int failed = run(cache, "absent", "count") || run(cache, "sub/\"é?\\", "absent");
    for (int gpu = 0; hipSetDevice(gpu) == hipSuccess; gpu++) {
        failed |= run(cache, "sub/\"é?\\", "count") || run(cache, "sub/\"é?\\", "count");
    }
    crosswarp_kernel_cache_destroy(cache);
    return failed;
}
