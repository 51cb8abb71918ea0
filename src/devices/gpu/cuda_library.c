/*
 * Finds NVIDIA's driver. Ours has the same name and may be loaded already, so each of the loader's
 * folders is tried by its path.
 */
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "devices/gpu/vendor.h"

static void *open_in(const char *folder)
{
    char path[PATH_MAX];
    if (!cw_path_format(path, "%s/libcuda.so.1", folder) || access(path, R_OK) != 0) {
        return NULL;
    }
    /* Its calls to its own functions must not reach ours. AddressSanitizer forbids the flag for
     * that. */
    int binding = dlsym(RTLD_DEFAULT, "__asan_init") ? 0 : RTLD_DEEPBIND;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | binding);
    if (library && dlsym(library, "cw_runtime_claim")) {
        dlclose(library);
        return NULL;
    }
    return library;
}

static void *open_on_search_path(void)
{
    void *program = dlopen(NULL, RTLD_NOW);
    Dl_serinfo size;
    Dl_serinfo *folders =
        dlinfo(program, RTLD_DI_SERINFOSIZE, &size) == 0 ? malloc(size.dls_size) : NULL;
    void *library = NULL;
    if (folders && dlinfo(program, RTLD_DI_SERINFOSIZE, folders) == 0 &&
        dlinfo(program, RTLD_DI_SERINFO, folders) == 0) {
        const Dl_serpath *paths = folders->dls_serpath;
        for (unsigned i = 0; !library && i < folders->dls_cnt; i++) {
            library = open_in(paths[i].dls_name);
        }
    }
    free(folders);
    return library;
}

void *cw_open_nvidia_driver(void)
{
    /* Where containers, WSL and NixOS put it. The loader knows these only from its cache. */
    static const char *const others[] = {"/usr/lib64", "/usr/local/nvidia/lib64",
                                         "/usr/lib/wsl/lib", "/run/opengl-driver/lib"};
    void *library = open_on_search_path();
    for (size_t i = 0; !library && i < CW_COUNT_OF(others); i++) {
        library = open_in(others[i]);
    }
    return library;
}
