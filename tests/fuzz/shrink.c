/* Cuts a failing kernel down, one greedy step at a time, until no step keeps the failure. */
#include "fuzz/kernel.h"

typedef struct {
    cw_fuzz_kernel *kernel;
    bool (*still_fails)(const cw_fuzz_kernel *kernel, void *context);
    void *context;
    bool changed;
} shrinker;

static bool keeps_failure(shrinker *self)
{
    bool fails = self->still_fails(self->kernel, self->context);
    self->changed |= fails;
    return fails;
}

/* Puts a list, which may be empty, in the place of a statement. */
static bool try_replacing(shrinker *self, cw_fuzz_statement **link, cw_fuzz_statement *list)
{
    cw_fuzz_statement *old = *link;
    cw_fuzz_statement **end = link;
    for (*link = list; *end;) {
        end = &(*end)->next;
    }
    *end = old->next;
    if (keeps_failure(self)) {
        return true;
    }
    *end = NULL;
    *link = old;
    return false;
}

static bool try_removing(shrinker *self, cw_fuzz_statement **link)
{
    cw_fuzz_statement *const *bodies = (*link)->bodies;
    return try_replacing(self, link, NULL) || (bodies[0] && try_replacing(self, link, bodies[0])) ||
           (bodies[1] && try_replacing(self, link, bodies[1]));
}

static void shrink_list(shrinker *self, cw_fuzz_statement **link)
{
    while (*link) {
        if (!try_removing(self, link)) {
            shrink_list(self, &(*link)->bodies[0]);
            shrink_list(self, &(*link)->bodies[1]);
            link = &(*link)->next;
        }
    }
}

static void shrink_shape(shrinker *self, cw_dim3 *shape, cw_dim3 simpler)
{
    cw_dim3 old = *shape;
    if (simpler.x * simpler.y * simpler.z < old.x * old.y * old.z) {
        *shape = simpler;
        if (!keeps_failure(self)) {
            *shape = old;
        }
    }
}

void cw_fuzz_shrink(cw_fuzz_kernel *kernel,
                    bool (*still_fails)(const cw_fuzz_kernel *kernel, void *context), void *context)
{
    shrinker self = {kernel, still_fails, context, true};
    while (self.changed) {
        self.changed = false;
        shrink_shape(&self, &kernel->grid, (cw_dim3){1, 1, 1});
        shrink_shape(&self, &kernel->block, (cw_dim3){CW_WARP_SIZE, 1, 1});
        shrink_shape(&self, &kernel->block, (cw_dim3){2 * CW_WARP_SIZE, 1, 1});
        for (uint32_t i = 0; i < CW_FUZZ_FUNCTION_COUNT; i++) {
            shrink_list(&self, &kernel->functions[i]);
        }
    }
}
