/* Translates, inspects, loads and launches source that is held in memory, through crosswarp.h. */
#include <crosswarp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define SUCCEEDS(call) EXPECT((call) == CROSSWARP_OK)

static const char text[] = "__device__ int launches = 40;\n"
                           "extern \"C\" __global__ void scale(float *values, float factor)\n"
                           "{ values[threadIdx.x] *= factor * GAIN; atomicAdd(&launches, 1); }\n";
static const crosswarp_file source = {"scale.cu", text, sizeof text - 1};
static const char *const options[] = {"-DGAIN=2", NULL};

static void expect(int holds, const char *condition, int line)
{
    if (!holds) {
        (void)fprintf(stderr, "line %d: %s is false: %s\n", line, condition,
                      crosswarp_error_message());
        exit(EXIT_FAILURE);
    }
}

static void launch_from(const crosswarp_file *input, const char *const *flags)
{
    crosswarp_module *module = NULL;
    void *memory = NULL;
    float values[] = {1, 2, 3};
    const float factor = 1.5F;
    SUCCEEDS(crosswarp_module_load(input, flags, &module));
    SUCCEEDS(crosswarp_allocate(sizeof values, CROSSWARP_DEVICE_MEMORY, &memory));
    SUCCEEDS(crosswarp_copy(memory, values, sizeof values));
    SUCCEEDS(crosswarp_clear(memory, sizeof *values));

    const crosswarp_shape shape = {.grid = {1, 1, 1}, .block = {3, 1, 1}};
    const crosswarp_argument arguments[] = {{&memory, sizeof memory}, {&factor, sizeof factor}};
    EXPECT(crosswarp_launch(module, "scale", &shape, arguments, 1) ==
           CROSSWARP_ERROR_INVALID_ARGUMENT);
    EXPECT(crosswarp_launch(module, "absent", &shape, arguments, 2) == CROSSWARP_ERROR_NOT_FOUND);
    SUCCEEDS(crosswarp_launch(module, "scale", &shape, arguments, 2));
    SUCCEEDS(crosswarp_copy(values, memory, sizeof values));
    EXPECT(values[0] == 0 && values[1] == 6 && values[2] == 9);

    void *variable = NULL;
    size_t size = 0;
    int launches = 0;
    SUCCEEDS(crosswarp_module_variable(module, "launches", &variable, &size));
    SUCCEEDS(crosswarp_copy(&launches, variable, sizeof launches));
    EXPECT(size == sizeof launches && launches == 43);
    SUCCEEDS(crosswarp_free(memory));
    crosswarp_module_unload(module);
}

static void print_translation(const crosswarp_file *input, const char *target)
{
    crosswarp_files *files = NULL;
    SUCCEEDS(crosswarp_translate(input, target, input == &source ? options : NULL, &files));
    for (size_t i = 0; i < files->count; i++) {
        EXPECT(files->items[i].size > 0);
        printf("%s %s\n", target, files->items[i].name);
    }
    crosswarp_files_destroy(files);
}

static void check_failures(void)
{
    crosswarp_files *files = NULL;
    crosswarp_module *module = NULL;
    const crosswarp_file damaged = {"bad.ptx", ".version 7.0\n.entry {", 21};
    EXPECT(crosswarp_translate(&source, "rust", NULL, &files) == CROSSWARP_ERROR_TRANSLATION);
    EXPECT(strstr(crosswarp_error_message(), "GAIN") != NULL);
    EXPECT(crosswarp_translate(&source, "cobol", options, &files) ==
           CROSSWARP_ERROR_INVALID_ARGUMENT);
    EXPECT(crosswarp_translate(NULL, "rust", NULL, &files) == CROSSWARP_ERROR_INVALID_ARGUMENT);
    EXPECT(crosswarp_module_load(&damaged, NULL, &module) == CROSSWARP_ERROR_PARSE);
    EXPECT(crosswarp_open("abacus") != CROSSWARP_OK);
}

int main(int count, char **arguments)
{
    EXPECT(count == 2);
    SUCCEEDS(crosswarp_open(arguments[1]));
    crosswarp_files *ptx = NULL;
    crosswarp_files *report = NULL;
    SUCCEEDS(crosswarp_translate(&source, "ptx", options, &ptx));
    EXPECT(ptx->count == 1);
    SUCCEEDS(crosswarp_inspect(ptx->items, NULL, &report));
    printf("%s\n--\n", (const char *)report->items[0].data);

    launch_from(&source, options);
    launch_from(ptx->items, NULL);
    print_translation(&source, "hip");
    print_translation(&source, "rust");
    print_translation(ptx->items, "hsaco");
    print_translation(ptx->items, "wgsl");
    print_translation(ptx->items, "wasm");
    check_failures();
    crosswarp_files_destroy(ptx);
    crosswarp_files_destroy(report);
    return EXIT_SUCCESS;
}
