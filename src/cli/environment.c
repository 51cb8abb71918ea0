#include "cli/environment.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/walk.h"
#include "cli/cli.h"

static cw_status add_to_list(cw_arena *arena, const char *variable, const char *item, bool first,
                             cw_diagnostic *diagnostic)
{
    const char *rest = getenv(variable);
    if (rest && rest[0]) {
        item = cw_arena_format(arena, "%s:%s", first ? item : rest, first ? rest : item);
    }
    return setenv(variable, item, true) == 0 ? CW_OK : cw_fail_errno(diagnostic, "set", variable);
}

/* The folder of our libraries, by a name that has none of the loader's separators in it. */
static cw_status find_libraries(char *folder, cw_diagnostic *diagnostic)
{
    if (!cw_install_path(folder, PATH_MAX, "lib/" CW_DROP_IN_RUNTIME)) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE, "'%s' is missing; run './dev build'",
                       folder);
    }
    folder[strlen(folder) - strlen("/" CW_DROP_IN_RUNTIME)] = '\0';
    if (!strpbrk(folder, " :;$")) {
        return CW_OK;
    }
    /* This stays open in the program, where its children can reach it too. */
    int descriptor = open(folder, O_PATH | O_DIRECTORY);
    if (descriptor < 0) {
        return cw_fail_errno(diagnostic, "open", folder);
    }
    cw_path_format(folder, "/proc/%d/fd/%d", (int)getpid(), descriptor);
    return CW_OK;
}

cw_status cw_redirect_libraries(cw_arena *arena, cw_linkage linkage, cw_diagnostic *diagnostic)
{
    char folder[PATH_MAX];
    CW_TRY(find_libraries(folder, diagnostic));
    const char *search_path = cw_arena_format(arena, "%s/crosswarp:%s", folder, folder);
    CW_TRY(add_to_list(arena, "LD_LIBRARY_PATH", search_path, true, diagnostic));
    char stand_ins[PATH_MAX];
    if (cw_install_path(stand_ins, sizeof stand_ins, "libexec/crosswarp")) {
        CW_TRY(add_to_list(arena, "PATH", stand_ins, true, diagnostic));
    }
    /* AddressSanitizer refuses to follow a preloaded library, though ours hides nothing of its. */
    CW_TRY(add_to_list(arena, "ASAN_OPTIONS", "verify_asan_link_order=0", true, diagnostic));
    /*
     * An RPATH outranks LD_LIBRARY_PATH, but the loader does not search at all for a name that is
     * already loaded.
     */
    static const char *const names[] = {
        "cudart.so.13", "cudart.so.12",   "cuda.so.1",      "cublas.so.13",
        "cublas.so.12", "cublasLt.so.13", "cublasLt.so.12", "curand.so.10",
    };
    cw_text libraries = {.arena = arena};
    cw_text_format(&libraries, "%s/crosswarp/libcrosswarp-cubins.so", folder);
    for (size_t i = 0; linkage != CW_LINKAGE_CROSSWARP && i < CW_COUNT_OF(names); i++) {
        cw_text_format(&libraries, ":%s/crosswarp/lib%s", folder, names[i]);
    }
    return add_to_list(arena, "LD_PRELOAD", libraries.data, false, diagnostic);
}

static cw_status add_nvcc_flags(cw_arena *arena, cw_diagnostic *diagnostic)
{
    const cw_architecture *reported = NULL;
    CW_TRY(cw_chosen_architecture(&reported, diagnostic));
    unsigned number = CW_MAX(reported->number, CW_OLDEST_ARCHITECTURE);
    const char *own = getenv("NVCC_APPEND_FLAGS");
    const char *flags =
        cw_arena_format(arena, "%s -cudart=shared -gencode arch=compute_%u,code=compute_%u",
                        own ? own : "", number, number);
    return setenv("NVCC_APPEND_FLAGS", flags, true) == 0
               ? CW_OK
               : cw_fail_errno(diagnostic, "set", "NVCC_APPEND_FLAGS");
}

/* CMake needs nothing of its own: it learns from nvcc which runtime to link to. */
cw_status cw_prepare_for_builds(cw_arena *arena, cw_diagnostic *diagnostic)
{
    CW_TRY(add_nvcc_flags(arena, diagnostic));
    char path[PATH_MAX];
    if (cw_install_path(path, sizeof path, "lib/crosswarp/driver")) {
        CW_TRY(add_to_list(arena, "LIBRARY_PATH", path, false, diagnostic));
        CW_TRY(add_to_list(arena, "CMAKE_LIBRARY_PATH", path, false, diagnostic));
    }
    cw_diagnostic ignored;
    if (cw_find_nvcc(path, &ignored) != CW_OK) {
        return CW_OK;
    }
    *strrchr(path, '/') = '\0';
    return add_to_list(arena, "PATH", path, false, diagnostic);
}

/* NVRTC loads a second library by name. */
cw_status cw_prepare_for_nvrtc(cw_arena *arena, cw_diagnostic *diagnostic)
{
    char nvcc[PATH_MAX];
    CW_TRY(cw_find_nvcc(nvcc, diagnostic));
    CW_TRY(cw_redirect_libraries(arena, CW_LINKAGE_CROSSWARP, diagnostic));
    const char *folder = cw_arena_format(arena, "%s/../lib64", cw_folder_of(arena, nvcc));
    return add_to_list(arena, "LD_LIBRARY_PATH", folder, false, diagnostic);
}
