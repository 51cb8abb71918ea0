/* Compares compiled code with trials. The inputs are chosen first, and a mismatch is never retried.
 */
#include <math.h>

#include "corpus/runner.h"
#include "corpus/trial.h"

enum { TRIALS = 3 };

/* A number may be off by `own` times its size, and `shared` times 1 more than its array's largest.
 */
typedef struct {
    double own;
    double shared;
} tolerance;

static const tolerance for_values = {2e-4, 5e-5};
static const tolerance for_gradients = {2e-3, 2e-4};

static const size_t number_sizes[] = {[CW_PY_BOOL] = sizeof(bool),
                                      [CW_PY_INT] = sizeof(int32_t),
                                      [CW_PY_FLOAT] = sizeof(float),
                                      [CW_PY_DOUBLE] = sizeof(double)};

static cw_buffer pack(cw_arena *arena, cw_py_type type, const double *numbers, size_t count)
{
    size_t size = number_sizes[type.scalar];
    void *data = cw_arena_allocate(arena, count, size);
    for (size_t i = 0; i < count; i++) {
        switch (type.scalar) {
        case CW_PY_BOOL: ((bool *)data)[i] = numbers[i] != 0; break;
        case CW_PY_INT: ((int32_t *)data)[i] = (int32_t)numbers[i]; break;
        case CW_PY_FLOAT: ((float *)data)[i] = (float)numbers[i]; break;
        default: ((double *)data)[i] = numbers[i];
        }
    }
    return (cw_buffer){data, count * size, type.dimensions != 0};
}

static double unpack(cw_py_type type, const void *data, size_t at)
{
    switch (type.scalar) {
    case CW_PY_BOOL: return ((const bool *)data)[at];
    case CW_PY_INT: return ((const int32_t *)data)[at];
    case CW_PY_FLOAT: return ((const float *)data)[at];
    default: return ((const double *)data)[at];
    }
}

static cw_status compare(const cw_pair *pair, const cw_py_variable *array, const void *found,
                         const cw_trial_argument *argument, bool is_backward,
                         cw_diagnostic *diagnostic)
{
    const double *wanted = is_backward ? argument->gradient : argument->after;
    tolerance allowed = !cw_py_is_real(array->type) ? (tolerance){0}
                        : is_backward               ? for_gradients
                                                    : for_values;
    double largest = 0;
    for (size_t at = 0; at < argument->count; at++) {
        largest = fmax(largest, fabs(wanted[at]));
    }
    for (size_t at = 0; at < argument->count; at++) {
        double number = unpack(array->type, found, at);
        if (!(fabs(number - wanted[at]) <=
              allowed.own * fabs(wanted[at]) + allowed.shared * (1 + largest))) {
            return cw_fail(
                diagnostic, CW_ASSERTION_FAILED, CW_NOWHERE,
                "pair %ju, '%s', is wrong: its %s kernel leaves %.7g in number %zu of '%s%s', and "
                "%s %.7g",
                (uintmax_t)pair->index, pair->kernel->name, is_backward ? "backward" : "forward",
                number, at, is_backward ? "adj_" : "", array->name,
                is_backward ? "finite differences give" : "the Python source gives", wanted[at]);
        }
    }
    return CW_OK;
}

/* `arrays` are the parameters as the forward kernel left them, or are set to those. */
static cw_status check(const cw_runner *runner, const cw_pair *pair, const cw_trial *trial,
                       bool is_backward, cw_buffer *arrays, cw_diagnostic *diagnostic)
{
    cw_arena *arena = runner->arena;
    const cw_py_routine *kernel = pair->kernel;
    cw_buffer extent = pack(arena, CW_PY_TYPE(INT), &(double){trial->extent}, 1);
    cw_buffers arguments = {0};
    for (uint32_t axis = 0; axis < kernel->dimensions; axis++) {
        CW_PUSH(arena, arguments, extent);
    }
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        const cw_py_variable *parameter = kernel->parameters.items[i];
        if (!is_backward || parameter->is_restored) {
            arrays[i] =
                pack(arena, parameter->type, trial->arguments[i].before, trial->arguments[i].count);
        }
        CW_PUSH(arena, arguments, arrays[i]);
        for (unsigned axis = 0; parameter->has_shape && axis < parameter->type.dimensions; axis++) {
            CW_PUSH(arena, arguments, extent);
        }
    }
    for (uint32_t i = 0; is_backward && i < kernel->parameters.count; i++) {
        const cw_trial_argument *argument = &trial->arguments[i];
        arrays[i] = (cw_buffer){0};
        if (argument->weights) {
            arrays[i] =
                pack(arena, kernel->parameters.items[i]->type, argument->weights, argument->count);
            CW_PUSH(arena, arguments, arrays[i]);
        }
    }
    CW_TRY(cw_runner_launch(
        runner, cw_py_symbol(arena, is_backward ? kernel->adjoint : kernel, runner->device),
        arguments, diagnostic));
    for (uint32_t i = 0; i < kernel->parameters.count; i++) {
        if (arrays[i].is_array) {
            CW_TRY(compare(pair, kernel->parameters.items[i], arrays[i].data, &trial->arguments[i],
                           is_backward, diagnostic));
        }
    }
    return CW_OK;
}

static cw_status verify(const cw_runner *runner, const cw_pair *pair, cw_diagnostic *diagnostic)
{
    cw_buffer *arrays = CW_NEW_ARRAY(runner->arena, cw_buffer, pair->kernel->parameters.count);
    for (unsigned i = 0; i < TRIALS; i++) {
        cw_trial trial;
        CW_TRY(cw_trial_make(runner->arena, pair, i, &trial, diagnostic));
        CW_TRY(check(runner, pair, &trial, false, arrays, diagnostic));
        if (pair->backward.length) {
            CW_TRY(check(runner, pair, &trial, true, arrays, diagnostic));
        }
    }
    return CW_OK;
}

cw_status cw_pairs_verify(cw_arena *arena, cw_py_device device, const cw_pair *pairs,
                          uint32_t count, cw_diagnostic *diagnostic)
{
    cw_runner runner = {.arena = arena, .device = device};
    CW_TRY(cw_runner_open(&runner, pairs, count, diagnostic));
    cw_status status = CW_OK;
    for (uint32_t i = 0; i < count && status == CW_OK; i++) {
        runner.arena = cw_arena_child(arena);
        status = verify(&runner, &pairs[i], diagnostic);
        cw_arena_destroy(runner.arena);
    }
    cw_runner_close(&runner);
    return status;
}
