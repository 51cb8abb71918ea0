/*
 * Joins the device code of the objects that clang built with -rdc. Each hands over its part as it
 * starts. This file is linked last, so it starts after them and registers the parts as one module.
 */
#include <stdlib.h>

typedef struct {
    unsigned magic;
    unsigned version;
    const void *data;
    const void **parts;
} wrapper;

typedef void registrar(void **module);

void **__cudaRegisterFatBinary(wrapper *image);
void __cudaRegisterFatBinaryEnd(void **module);
/* An object with managed variables defines this. */
__attribute__((weak, visibility("hidden"))) void __crosswarp_open_module(void **module);

static wrapper linked = {.version = 2};
static registrar **registrars;
/* Volatile, or the optimiser runs the constructor below as it compiles, and finds no parts. */
static volatile size_t count;

/* The linker gives this the name that each object calls. */
__attribute__((visibility("hidden"))) void __crosswarp_add_part(registrar *callback,
                                                                const wrapper *part)
{
    linked.parts = realloc(linked.parts, (count + 2) * sizeof *linked.parts);
    registrars = realloc(registrars, (count + 1) * sizeof *registrars);
    if (!linked.parts || !registrars) {
        abort();
    }
    linked.magic = part->magic;
    linked.data = linked.parts[count] = part->data;
    registrars[count++] = callback;
    linked.parts[count] = NULL;
}

__attribute__((constructor)) static void register_parts(void)
{
    if (count) {
        void **module = __cudaRegisterFatBinary(&linked);
        for (size_t i = 0; i < count; i++) {
            registrars[i](module);
        }
        __cudaRegisterFatBinaryEnd(module);
        if (__crosswarp_open_module) {
            __crosswarp_open_module(module);
        }
    }
}
