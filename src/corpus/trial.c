#include "corpus/trial.h"

#include <math.h>

#include "base/random.h"

enum { ATTEMPTS = 400 };
static const double step = 1e-6;          /* of the central differences */
static const double safe_margin = 5e-4;   /* from any branch point */
static const double safe_rounding = 2e-5; /* how far float32 may stray from float64 */
static const double largest_result = 1e3; /* larger ones would drown the differences */

/* Each trial starts with a range of its own, and goes on to the others if that is of no use. */
static const double ranges[][2] = {{-1.5, 1.5}, {-3, 3}, {-0.8, 0.8}, {-0.25, 0.25}, {0.1, 1.5}};

typedef struct {
    const cw_pair *pair;
    cw_trial *trial;
    uint32_t count;
    cw_py_launch launch;
} bench;

static const cw_py_variable *parameter_at(const bench *self, uint32_t position)
{
    return self->pair->kernel->parameters.items[position];
}

static double uniform(cw_random *random, double low, double high)
{
    return (float)(low + (high - low) * (double)(cw_random_bits(random) >> 11) * 0x1p-53);
}

/* An integer in an array is a valid index, and one alone is a valid count. */
static void draw_inputs(const bench *self, cw_random *random, const double *range)
{
    for (uint32_t i = 0; i < self->count; i++) {
        cw_py_type type = parameter_at(self, i)->type;
        const cw_trial_argument *argument = &self->trial->arguments[i];
        for (size_t at = 0; at < argument->count; at++) {
            argument->before[at] =
                cw_py_is_real(type) ? uniform(random, range[0], range[1])
                : type.scalar == CW_PY_BOOL
                    ? cw_random_below(random, 2)
                    : cw_random_below(random, self->trial->extent) + !type.dimensions;
        }
    }
}

/* Leaves the arrays' final numbers in the launch. */
static cw_status evaluate(bench *self, bool rounds, cw_diagnostic *diagnostic)
{
    for (uint32_t i = 0; i < self->count; i++) {
        const cw_trial_argument *argument = &self->trial->arguments[i];
        memcpy(self->launch.arguments[i].numbers, argument->before,
               argument->count * sizeof(double));
    }
    self->launch.rounds = rounds;
    return cw_py_evaluate(self->pair->module, self->pair->kernel, &self->launch, diagnostic);
}

/* Whether the results are finite, and neither a branch point nor rounding could change them much.
 */
static bool is_stable(bench *self, double slack, cw_diagnostic *diagnostic)
{
    for (uint32_t i = 0; i < self->count; i++) {
        const cw_trial_argument *argument = &self->trial->arguments[i];
        memcpy(argument->after, self->launch.arguments[i].numbers,
               argument->count * sizeof(double));
    }
    bool stable =
        self->launch.margin >= safe_margin * slack && evaluate(self, true, diagnostic) == CW_OK;
    for (uint32_t i = 0; i < self->count && stable; i++) {
        const cw_trial_argument *argument = &self->trial->arguments[i];
        for (size_t at = 0; at < argument->count; at++) {
            double error = fabs(self->launch.arguments[i].numbers[at] - argument->after[at]);
            stable &= error < safe_rounding * (1 + fabs(argument->after[at])) &&
                      (!argument->weights || fabs(argument->after[at]) < largest_result / slack);
        }
    }
    return stable;
}

static cw_status choose_inputs(bench *self, unsigned number, cw_random *random,
                               cw_diagnostic *diagnostic)
{
    cw_status status = CW_OK;
    for (unsigned attempt = 0, faults = 0; attempt < ATTEMPTS && faults < ATTEMPTS / 10;
         attempt++) {
        draw_inputs(self, random, ranges[(number + attempt / 4) % CW_COUNT_OF(ranges)]);
        status = evaluate(self, false, diagnostic);
        faults += status != CW_OK;
        if (status == CW_OK && is_stable(self, attempt < ATTEMPTS / 2 ? 1 : 0.1, diagnostic)) {
            return CW_OK;
        }
    }
    const cw_py_routine *kernel = self->pair->kernel;
    cw_diagnostic cause = *diagnostic;
    return cw_fail(diagnostic, CW_UNSUPPORTED,
                   (cw_location){self->pair->module->file,
                                 status == CW_OK || !cause.line ? kernel->line : cause.line, 0},
                   "'%s' cannot be verified on random arrays of extent %u: %s", kernel->name,
                   self->trial->extent,
                   status == CW_OK ? "none gives finite results away from its branch points"
                                   : cause.message);
}

/* The weighted sum of all arrays, less its value at the chosen inputs, with one number moved. */
static cw_status change_after(bench *self, double *number, double amount, double *change,
                              cw_diagnostic *diagnostic)
{
    double kept = *number;
    *number += amount;
    cw_status status = evaluate(self, false, diagnostic);
    *number = kept;
    *change = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const cw_trial_argument *argument = &self->trial->arguments[i];
        for (size_t at = 0; argument->weights && at < argument->count; at++) {
            *change += argument->weights[at] *
                       (self->launch.arguments[i].numbers[at] - argument->after[at]);
        }
    }
    return status;
}

static cw_status find_gradients(bench *self, cw_diagnostic *diagnostic)
{
    for (uint32_t i = 0; i < self->count; i++) {
        const cw_trial_argument *argument = &self->trial->arguments[i];
        for (size_t at = 0; argument->gradient && at < argument->count; at++) {
            double up = 0;
            double down = 0;
            CW_TRY(change_after(self, &argument->before[at], step, &up, diagnostic));
            CW_TRY(change_after(self, &argument->before[at], -step, &down, diagnostic));
            argument->gradient[at] = (up - down) / (2 * step);
        }
    }
    return CW_OK;
}

static uint32_t extent_for(const cw_py_routine *kernel)
{
    static const uint32_t extents[CW_PY_MAX_DIMENSIONS] = {8, 4, 3, 2};
    uint32_t dimensions = kernel->dimensions;
    CW_EACH (parameter, kernel->parameters) {
        dimensions = CW_MAX(dimensions, (*parameter)->type.dimensions);
    }
    return extents[dimensions - 1];
}

cw_status cw_trial_make(cw_arena *arena, const cw_pair *pair, unsigned number, cw_trial *trial,
                        cw_diagnostic *diagnostic)
{
    cw_random random = {pair->index << 8 | number};
    uint32_t count = pair->kernel->parameters.count;
    uint32_t extent = extent_for(pair->kernel);
    *trial = (cw_trial){extent, CW_NEW_ARRAY(arena, cw_trial_argument, count)};
    bench self = {pair,
                  trial,
                  count,
                  {{extent, extent, extent, extent},
                   .arguments = CW_NEW_ARRAY(arena, cw_py_argument, count)}};
    for (uint32_t i = 0; i < count; i++) {
        cw_py_type type = parameter_at(&self, i)->type;
        cw_trial_argument *argument = &trial->arguments[i];
        argument->count = cw_py_number_count(type);
        for (unsigned axis = 0; axis < type.dimensions; axis++) {
            argument->count *= self.launch.arguments[i].extents[axis] = extent;
        }
        self.launch.arguments[i].numbers = CW_NEW_ARRAY(arena, double, argument->count);
        argument->before = CW_NEW_ARRAY(arena, double, argument->count);
        argument->after = CW_NEW_ARRAY(arena, double, argument->count);
        if (pair->backward.length && type.dimensions && cw_py_is_real(type)) {
            argument->weights = CW_NEW_ARRAY(arena, double, argument->count);
            argument->gradient = CW_NEW_ARRAY(arena, double, argument->count);
            for (size_t at = 0; at < argument->count; at++) {
                argument->weights[at] = uniform(&random, 0.5, 1.5);
            }
        }
    }
    CW_TRY(choose_inputs(&self, number, &random, diagnostic));
    return find_gradients(&self, diagnostic);
}
