/* Launching a plan. Each run of steps for the device is one piece of work in the stream. */
#include "runtime/graphs/plan.h"
#include "runtime/process.h"
#include "runtime/streams.h"

/* Running */

static void run_steps(const cw_step *steps, uint32_t count);

static void run_conditional(const cw_step *step)
{
    const uint32_t *value = cw_pointer_to(step->resource->handle);
    cw_condition_kind kind = step->task->operation.conditional.kind;
    do {
        uint32_t chosen = kind == CW_CONDITION_SWITCH ? *value : *value == 0;
        if (chosen >= step->bodies.count || cw_pending_fault() != CW_SUCCESS) {
            return;
        }
        run_steps(step->bodies.items[chosen].items, step->bodies.items[chosen].count);
    } while (kind == CW_CONDITION_WHILE);
}

static void run_steps(const cw_step *steps, uint32_t count)
{
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        do {
            end++;
        } while (end < count && steps[end].is_fused);
        if (end - first > 1) {
            cw_run_fused(&steps[first], end - first);
        } else if (steps[first].bodies.count > 0) {
            run_conditional(&steps[first]);
        } else {
            cw_task_run(steps[first].task);
        }
    }
}

typedef struct {
    cw_work work;
    cw_plan *plan;
    uint32_t first;
    uint32_t count;
} piece;

static void run_piece(cw_work *work)
{
    const piece *self = (piece *)work;
    run_steps(&self->plan->steps.items[self->first], self->count);
}

static void begin_launch(cw_work *work)
{
    CW_EACH (hold, ((piece *)work)->plan->holds) {
        const cw_resource *resource = hold->resource;
        if (resource->kind == CW_RESOURCE_CONDITION && resource->condition.is_reset) {
            *(uint32_t *)cw_pointer_to(resource->handle) = resource->condition.value;
        }
    }
}

static void end_launch(cw_work *work)
{
    cw_plan_release(((piece *)work)->plan);
}

/* Checking */

static cw_error check_steps(const cw_step_list *steps)
{
    CW_EACH (step, *steps) {
        CW_CHECK(cw_task_check(step->task));
        CW_EACH (body, step->bodies) {
            CW_CHECK(check_steps(body));
        }
    }
    return CW_SUCCESS;
}

static bool is_of(const cw_step *step, unsigned kinds)
{
    return (kinds >> step->task->operation.kind & 1) && !cw_is_routine(&step->task->operation);
}

/* Only memory that is live can be freed, and only memory that is not can be allocated. */
static cw_error check_memory(const cw_plan *plan, bool frees_first)
{
    CW_EACH (hold, plan->holds) {
        if (hold->resource->kind == CW_RESOURCE_MEMORY) {
            hold->resource->memory.will_be_live = hold->resource->memory.is_live;
        }
    }
    CW_EACH (step, plan->steps) {
        if (is_of(step, CW_MEMORY_KINDS)) {
            bool allocates = step->task->operation.kind == CW_OPERATION_ALLOCATE;
            if (step->resource->memory.will_be_live == allocates && !(allocates && frees_first)) {
                return CW_ERROR_INVALID_VALUE;
            }
            step->resource->memory.will_be_live = allocates;
        }
    }
    return CW_SUCCESS;
}

/* Submitting */

static cw_error append_piece(cw_queue *queue, cw_work work, cw_plan *plan, uint32_t first,
                             uint32_t count)
{
    piece *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *fresh = (piece){work, plan, first, count};
    cw_scheduler_append(queue, &fresh->work);
    return CW_SUCCESS;
}

static cw_error append_host_step(cw_plan *plan, uint32_t index, cw_queue *queue)
{
    const cw_step *step = &plan->steps.items[index];
    const cw_operation *operation = &step->task->operation;
    switch (operation->kind) {
    case CW_OPERATION_HOST:
        return append_piece(queue, (cw_work){CW_WORK_HOST, .run = run_piece}, plan, index, 1);
    case CW_OPERATION_WAIT: return cw_event_append_wait(operation->event, queue);
    case CW_OPERATION_RECORD: return cw_event_append_record(operation->event, queue);
    default:
        cw_resource_set_live(step->resource, operation->kind == CW_OPERATION_ALLOCATE);
        return CW_SUCCESS;
    }
}

static cw_error append_steps(cw_plan *plan, cw_queue *queue, cw_mark after)
{
    CW_CHECK(
        append_piece(queue, (cw_work){CW_WORK_INSTANT, begin_launch, .after = after}, plan, 0, 0));
    const cw_step_list *steps = &plan->steps;
    for (uint32_t first = 0, end = 0; first < steps->count; first = end) {
        while (end < steps->count && !is_of(&steps->items[end], CW_HOST_KINDS)) {
            end++;
        }
        CW_CHECK(end > first ? append_piece(queue, (cw_work){CW_WORK_DEVICE, .run = run_piece},
                                            plan, first, end - first)
                             : append_host_step(plan, end++, queue));
    }
    return CW_SUCCESS;
}

cw_error cw_plan_launch(cw_plan *plan, cw_queue *queue, bool frees_first, cw_mark *latest)
{
    CW_CHECK(check_steps(&plan->steps));
    CW_CHECK(check_memory(plan, frees_first));
    piece *last = malloc(sizeof *last);
    if (!last) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    *last = (piece){{CW_WORK_INSTANT, .run = end_launch}, .plan = plan};
    plan->users++;
    cw_error error = append_steps(plan, queue, *latest);
    *latest = cw_scheduler_append(queue, &last->work);
    cw_scheduler_throttle(queue);
    return error;
}
