#include "cli/input.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

static const char *without_prefix(const char *name)
{
    bool has_one = strncmp(name, "sm_", 3) == 0 || strncmp(name, "compute_", 8) == 0;
    return has_one ? strchr(name, '_') + 1 : name;
}

/* Accepts 80, sm_80, compute_80 and sm_90a. */
static cw_status parse_architecture(const char *name, unsigned *architecture,
                                    cw_diagnostic *diagnostic)
{
    const char *digits = without_prefix(name);
    size_t count = strspn(digits, "0123456789");
    const char *variant = digits + count;
    if (count < 2 || count > 3 || (*variant && (variant[1] || !strchr("af", *variant)))) {
        return CW_MISUSE(diagnostic, "'%s' names no architecture; try sm_80", name);
    }
    *architecture = (unsigned)strtoul(digits, NULL, 10);
    return CW_OK;
}

cw_status cw_input_architecture(const cw_options *options, unsigned *architecture,
                                cw_diagnostic *diagnostic)
{
    const cw_architecture *reported = NULL;
    CW_TRY(cw_chosen_architecture(&reported, diagnostic));
    *architecture = reported->number;
    return options->architectures.count
               ? parse_architecture(CW_LAST(options->architectures), architecture, diagnostic)
               : CW_OK;
}

static cw_status load(cw_arena *arena, const cw_options *options, cw_file *file,
                      cw_diagnostic *diagnostic)
{
    cw_words flags = options->nvcc_flags;
    if (options->architectures.count) {
        CW_PUSH(arena, flags,
                cw_arena_format(arena, "-arch=compute_%s",
                                without_prefix(CW_LAST(options->architectures))));
    }
    return cw_is_cuda_source(options->file)
               ? cw_source_to_ptx(arena, options->file, flags, file, diagnostic)
               : cw_file_map(options->file, file, diagnostic);
}

typedef struct {
    cw_arena *arena;
    cw_image file;
    unsigned architecture;
    cw_module_visitor *visit;
    void *context;
} module_tour;

static cw_status visit_group(const module_tour *tour, cw_image_list images,
                             cw_diagnostic *diagnostic)
{
    cw_ptx_module *module = NULL;
    CW_TRY(cw_ptx_module_open(images.items, images.count, tour->architecture, &module, diagnostic));
    cw_input_module input = {module, images, tour->architecture};
    cw_status status = tour->visit(&input, tour->context, diagnostic);
    cw_ptx_module_close(module);
    return status;
}

static cw_status visit_groups(const module_tour *tour, cw_diagnostic *diagnostic)
{
    if (tour->file.size >= SARMAG && memcmp(tour->file.data, ARMAG, SARMAG) == 0) {
        return cw_fail(diagnostic, CW_UNSUPPORTED, (cw_location){.file = tour->file.name},
                       "this is a static library; name one of its objects, which 'ar x' unpacks");
    }
    cw_image_groups groups = {0};
    CW_TRY(cw_images_of_file(tour->arena, tour->file, &groups, diagnostic));
    if (groups.count == 0) {
        return cw_fail(diagnostic, CW_NOT_FOUND, (cw_location){.file = tour->file.name},
                       "the file holds no CUDA device code");
    }
    uint32_t without_ptx = 0;
    CW_EACH (group, groups) {
        cw_status status = visit_group(tour, *group, diagnostic);
        if (status == CW_NO_PTX) {
            without_ptx++;
        } else {
            CW_TRY(status);
        }
    }
    return without_ptx == groups.count ? CW_NO_PTX : CW_OK;
}

cw_status cw_visit_modules(cw_arena *arena, const cw_options *options, cw_module_visitor *visit,
                           void *context, cw_diagnostic *diagnostic)
{
    module_tour tour = {.arena = arena, .visit = visit, .context = context};
    /* Line numbers in diagnostics are then the PTX's, and must not pass for the source's. */
    const char *name = cw_is_cuda_source(options->file)
                           ? cw_arena_format(arena, "%s (as PTX)", options->file)
                           : options->file;
    cw_file file = {0};
    CW_TRY(cw_input_architecture(options, &tour.architecture, diagnostic));
    CW_TRY(load(arena, options, &file, diagnostic));
    tour.file = (cw_image){name, file.data, file.size};
    cw_status status = visit_groups(&tour, diagnostic);
    cw_file_release(&file);
    return status;
}

cw_status cw_check_for_ptx(cw_arena *arena, cw_image_groups groups, cw_diagnostic *diagnostic)
{
    const cw_architecture *reported = NULL;
    CW_TRY(cw_chosen_architecture(&reported, diagnostic));
    cw_status status = CW_OK;
    CW_EACH (group, groups) {
        CW_EACH (image, *group) {
            cw_ptx_text ptx;
            status = cw_image_extract_ptx(arena, *image, reported->number, &ptx, diagnostic);
            if (status != CW_NO_PTX) {
                return status;
            }
        }
    }
    return status;
}
