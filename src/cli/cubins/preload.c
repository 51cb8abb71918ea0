/*
 * `crosswarp run` preloads this. A cubin holds its PTX only if it is built with -lineinfo, so this
 * gives that flag to the compilers that a program calls while it runs: nvcc -cubin, and NVRTC.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define FLAG "-lineinfo"

/* `crosswarp run` has ended nvcc's flags with a -gencode, which it refuses along with -cubin. */
__attribute__((constructor)) static void adjust_nvcc(int argc, char **argv)
{
    char *flags =
        argc > 0 && strcmp(basename(argv[0]), "nvcc") == 0 ? getenv("NVCC_APPEND_FLAGS") : NULL;
    char *ours = flags ? strstr(flags, "-cudart=shared -gencode") : NULL;
    for (int i = 1; ours && i < argc; i++) {
        if (strcmp(argv[i], "-cubin") == 0 || strcmp(argv[i], "--cubin") == 0) {
            memcpy(ours, FLAG, sizeof FLAG);
        }
    }
}

typedef int compiler(void *program, int count, const char *const *options);

static compiler *find_nvrtc(void)
{
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
    void *function = dlsym(RTLD_NEXT, "nvrtcCompileProgram");
    for (size_t i = 0; !function && i < sizeof names / sizeof *names; i++) {
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_NOLOAD);
        function = library ? dlsym(library, "nvrtcCompileProgram") : NULL;
    }
    return (compiler *)function;
}

__attribute__((visibility("default"))) compiler nvrtcCompileProgram;

int nvrtcCompileProgram(void *program, int count, const char *const *options)
{
    enum { OUT_OF_MEMORY = 1, INTERNAL_ERROR = 11 };
    compiler *compile = find_nvrtc();
    if (!compile) {
        return INTERNAL_ERROR;
    }
    int wants_cubin = 0;
    for (int i = 0; options && i < count; i++) {
        const char *option = options[i] ? options[i] : "";
        if (strstr(option, "line-info") || strcmp(option, FLAG) == 0 || strcmp(option, "-G") == 0) {
            return compile(program, count, options);
        }
        wants_cubin |= strstr(option, "sm_") != NULL;
    }
    if (!wants_cubin) {
        return compile(program, count, options);
    }
    const char **all = (const char **)calloc((size_t)count + 1, sizeof *all);
    if (!all) {
        return OUT_OF_MEMORY;
    }
    memcpy((void *)all, (const void *)options, (size_t)count * sizeof *all);
    all[count] = FLAG;
    int result = compile(program, count + 1, all);
    free((void *)all);
    return result;
}
