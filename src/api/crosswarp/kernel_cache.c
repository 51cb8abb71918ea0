/* The kernel cache of crosswarp.h. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "api/crosswarp/outcome.h"
#include "devices/gpu/vendor.h"

typedef struct loaded_module {
    const char *name;
    int gpu;
    uint64_t handle;
    struct loaded_module *next;
} loaded_module;

struct crosswarp_kernel_cache {
    const crosswarp_code_object *objects;
    size_t count;
    pthread_mutex_t lock;
    const cw_vendor *hip;
    loaded_module *modules;
};

crosswarp_status crosswarp_kernel_cache_create(const crosswarp_code_object *objects, size_t count,
                                               crosswarp_kernel_cache **cache)
{
    if (!cache || (count && !objects)) {
        return cw_refuse_null();
    }
    *cache = NULL;
    const cw_vendor *hip = NULL;
    if (cw_load_hip(&hip, &cw_public_failure) != CW_OK) {
        return CROSSWARP_ERROR_NO_DEVICE;
    }
    *cache = malloc(sizeof **cache);
    if (!*cache) {
        return cw_outcome(
            cw_fail(&cw_public_failure, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory"));
    }
    **cache = (crosswarp_kernel_cache){objects, count, PTHREAD_MUTEX_INITIALIZER, hip, NULL};
    return CROSSWARP_OK;
}

void crosswarp_kernel_cache_destroy(crosswarp_kernel_cache *cache)
{
    while (cache && cache->modules) {
        loaded_module *first = cache->modules;
        cache->modules = first->next;
        (void)cache->hip->unload(first->handle);
        free(first);
    }
    free(cache);
}

static cw_status load_object(const crosswarp_kernel_cache *cache, const char *name,
                             loaded_module *module)
{
    char architecture[CW_ARCHITECTURE_NAME_SIZE];
    CW_TRY(cw_hip_architecture_of(module->gpu, architecture, &cw_public_failure));
    bool is_known = false;
    for (size_t i = 0; i < cache->count; i++) {
        const crosswarp_code_object *object = &cache->objects[i];
        bool is_named = strcmp(object->module, name) == 0;
        if (is_named && strcmp(object->architecture, architecture) == 0) {
            module->name = object->module;
            return cw_vendor_check(cache->hip, cache->hip->load(&module->handle, object->data),
                                   "load a code object", &cw_public_failure);
        }
        is_known |= is_named;
    }
    return is_known ? cw_fail(&cw_public_failure, CW_NOT_FOUND, CW_NOWHERE,
                              "module '%s' has no code for this GPU; translate it with --arch %s",
                              name, architecture)
                    : cw_fail(&cw_public_failure, CW_NOT_FOUND, CW_NOWHERE,
                              "there is no module named '%s'", name);
}

/* Needs the lock. */
static cw_status find_module(crosswarp_kernel_cache *cache, const char *name, void **handle)
{
    int gpu = 0;
    CW_TRY(cw_current_hip_gpu(&gpu, &cw_public_failure));
    loaded_module *module = cache->modules;
    while (module && (module->gpu != gpu || strcmp(module->name, name) != 0)) {
        module = module->next;
    }
    if (!module) {
        module = malloc(sizeof *module);
        if (!module) {
            return cw_fail(&cw_public_failure, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
        }
        *module = (loaded_module){.gpu = gpu, .next = cache->modules};
        cw_status status = load_object(cache, name, module);
        if (status != CW_OK) {
            free(module);
            return status;
        }
        cache->modules = module;
    }
    *handle = (void *)(uintptr_t)module->handle;
    return CW_OK;
}

crosswarp_status crosswarp_kernel_cache_module(crosswarp_kernel_cache *cache, const char *module,
                                               void **handle)
{
    if (!cache || !module || !handle) {
        return cw_refuse_null();
    }
    *handle = NULL;
    pthread_mutex_lock(&cache->lock);
    cw_status status = find_module(cache, module, handle);
    pthread_mutex_unlock(&cache->lock);
    return cw_outcome(status);
}

crosswarp_status crosswarp_kernel_cache_function(crosswarp_kernel_cache *cache, const char *module,
                                                 const char *kernel, void **handle)
{
    crosswarp_status status =
        kernel ? crosswarp_kernel_cache_module(cache, module, handle) : cw_refuse_null();
    if (status != CROSSWARP_OK) {
        return status;
    }
    uint64_t function = 0;
    char action[256];
    (void)snprintf(action, sizeof action, "find '%s' in module '%s'", kernel, module);
    int result = cache->hip->find_kernel(&function, (uintptr_t)*handle, kernel);
    *handle = result ? NULL : (void *)(uintptr_t)function;
    return cw_outcome(cw_vendor_check(cache->hip, result, action, &cw_public_failure));
}
