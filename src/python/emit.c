/* A translation unit: one kernel, with the functions and helpers that it uses. */
#include "python/emitter.h"

enum { LINE_WIDTH = 100 };

static void add(const cw_py_emitter *self, const char *text)
{
    cw_text_add(self->out, text);
}

const char *cw_py_symbol(cw_arena *arena, const cw_py_routine *kernel, cw_py_device device)
{
    cw_text symbol = {.arena = arena};
    cw_text_add(&symbol, cw_py_identifier(arena, kernel->name));
    cw_text_add(&symbol, device == CW_PY_CUDA ? "_cuda" : "_cpu");
    cw_text_add(&symbol, kernel->primal ? "_kernel_backward" : "_kernel_forward");
    return symbol.data;
}

/* A backslash or its trigraph at the end would take the next line into the comment. */
static void emit_summary(const cw_py_emitter *self)
{
    const char *summary = self->routine->summary;
    if (!summary) {
        return;
    }
    add(self, self->routine->primal ? "// The adjoint of: " : "// ");
    size_t start = self->out->length;
    add(self, summary);
    for (char *at = self->out->data + start; *at; at++) {
        bool is_unsafe = *at == '\\' || (uint8_t)*at < ' ' || (at[-1] == '?' && *at == '/');
        *at = (char)(is_unsafe ? ' ' : *at);
    }
    add(self, "\n");
}

static void emit_conditions(const cw_py_emitter *self)
{
    CW_EACH (each, self->routine->parameters) {
        const cw_py_variable *array = *each;
        if (self->routine->primal &&
            (array->is_restored || (array->is_extremum && array->adjoint))) {
            cw_text_format(self->out, "// Pass `%s` as %s.\n", array->spelling,
                           array->is_restored ? "it was before the forward kernel"
                                              : "the forward kernel left it");
        }
    }
}

static void name_parameters(cw_py_emitter *self)
{
    CW_EACH (parameter, self->routine->parameters) {
        (*parameter)->spelling = cw_py_claim_name(self, (*parameter)->name);
    }
    CW_EACH (each, self->routine->parameters) {
        cw_py_variable *array = *each;
        for (unsigned axis = 0; array->has_shape && axis < array->type.dimensions; axis++) {
            array->extent_spellings[axis] = cw_py_claim_name(
                self, cw_arena_format(self->arena, "%s_shape%u", array->name, axis));
        }
    }
}

static void emit_parameter(cw_py_emitter *self, const cw_py_variable *parameter)
{
    bool is_array = parameter->type.dimensions != 0;
    bool is_written =
        self->routine->primal ? parameter->original != parameter : parameter->writes != 0;
    add(self, is_array && !is_written ? "const " : "");
    cw_py_emit_type(self, parameter->type);
    add(self, is_array ? " *" : parameter->is_reference ? " &" : " ");
    add(self, parameter->spelling);
    for (unsigned axis = 0; parameter->has_shape && axis < parameter->type.dimensions; axis++) {
        add(self, ", int ");
        add(self, parameter->extent_spellings[axis]);
    }
}

/* `first` declares the parameters that come before the routine's own. */
static void emit_signature(cw_py_emitter *self, size_t line_start, const char *first)
{
    cw_text *out = self->out;
    cw_text list = {.arena = self->arena};
    self->out = &list;
    add(self, first);
    CW_EACH (parameter, self->routine->parameters) {
        add(self, list.length ? ",\n    " : "");
        emit_parameter(self, *parameter);
    }
    self->out = out;
    size_t break_size = strlen("\n    ");
    size_t saved = (break_size - 1) * self->routine->parameters.count;
    bool is_long = out->length - line_start + list.length + strlen("()") > LINE_WIDTH + saved;
    add(self, is_long ? "(\n    " : "(");
    const char *rest = cw_text_string(&list);
    for (const char *end; !is_long && (end = strchr(rest, '\n')); rest = end + break_size - 1) {
        cw_text_append(out, rest, (size_t)(end - rest));
    }
    add(self, rest);
    add(self, ")\n{\n");
}

static void emit_function(cw_py_emitter *self, cw_py_callee *callee)
{
    uint32_t mark = self->in_scope.count;
    self->routine = callee->routine;
    self->out = &callee->text;
    name_parameters(self);
    emit_summary(self);
    size_t line_start = self->out->length;
    add(self, self->device == CW_PY_CUDA ? "__device__ " : "inline ");
    cw_py_emit_type(self, self->routine->result);
    add(self, " ");
    add(self, callee->spelling);
    emit_signature(self, line_start, "");
    cw_py_emit_block(self, self->routine->body);
    add(self, "}\n\n");
    cw_py_leave_scope(self, mark);
}

/* The last index varies fastest. */
static void emit_indices(cw_py_emitter *self, const char *thread, const char *const *extents)
{
    const cw_py_routine *kernel = self->routine;
    for (uint32_t axis = 0; axis < kernel->dimensions; axis++) {
        cw_text_format(self->out, "        int %s = %s", kernel->indices[axis]->spelling, thread);
        for (uint32_t later = kernel->dimensions - 1; later > axis; later--) {
            cw_text_format(self->out, " / %s", extents[later]);
        }
        cw_text_format(self->out, "%s%s;\n", axis ? " % " : "", axis ? extents[axis] : "");
    }
}

static void emit_kernel(cw_py_emitter *self, const char *symbol)
{
    static const char *const names[CW_PY_MAX_DIMENSIONS] = {"dim0", "dim1", "dim2", "dim3"};
    const cw_py_routine *kernel = self->routine;
    bool is_flat = kernel->dimensions == 1;
    bool is_cuda = self->device == CW_PY_CUDA;
    name_parameters(self);
    const char *extents[CW_PY_MAX_DIMENSIONS] = {0};
    cw_text first = {.arena = self->arena};
    cw_text count = {.arena = self->arena};
    for (uint32_t axis = 0; axis < kernel->dimensions; axis++) {
        kernel->indices[axis]->spelling = cw_py_claim_name(self, kernel->indices[axis]->name);
        extents[axis] = cw_py_claim_name(self, is_flat ? "dim" : names[axis]);
        cw_text_add(&first, axis ? ", int " : "int ");
        cw_text_add(&first, extents[axis]);
        cw_text_add(&count, axis ? " * " : "");
        cw_text_add(&count, extents[axis]);
    }
    emit_summary(self);
    emit_conditions(self);
    size_t line_start = self->out->length;
    add(self, is_cuda ? "extern \"C\" __global__ void " : "extern \"C\" void ");
    add(self, symbol);
    emit_signature(self, line_start, cw_text_string(&first));
    const char *thread = is_flat ? kernel->indices[0]->spelling : cw_py_claim_name(self, "tid");
    cw_text_format(self->out,
                   is_cuda ? "    for (int %s = blockIdx.x * blockDim.x + threadIdx.x; %s < %s; "
                             "%s += blockDim.x * gridDim.x) {\n"
                           : "    for (int %s = 0; %s < %s; ++%s) {\n",
                   thread, thread, count.data, thread);
    if (!is_flat) {
        emit_indices(self, thread, extents);
    }
    self->depth = 1;
    cw_py_emit_block(self, kernel->returns_from_loop ? kernel->straight_body : kernel->body);
    self->depth = 0;
    add(self, "    }\n}\n");
}

void cw_py_emit(cw_text *out, const cw_py_module *module, const cw_py_routine *kernel,
                cw_py_device device)
{
    cw_arena *arena = cw_arena_child(module->arena);
    uint32_t callee_count = 2 * module->functions.count;
    cw_text kernel_text = {.arena = arena};
    cw_py_emitter self = {arena,
                          device,
                          kernel->has_extremum,
                          kernel,
                          &kernel_text,
                          .callees = CW_NEW_ARRAY(arena, cw_py_callee, callee_count),
                          .names.arena = arena};
    for (uint32_t i = 0; i < callee_count; i++) {
        const char *name = module->functions.items[i / 2]->name;
        self.callees[i].spelling =
            cw_py_claim_name(&self, i % 2 ? cw_arena_format(arena, "adj_%s", name) : name);
        self.callees[i].text.arena = arena;
    }
    const char *symbol = cw_py_symbol(arena, kernel, device);
    uint32_t mark = self.in_scope.count;
    emit_kernel(&self, symbol);
    cw_py_leave_scope(&self, mark);
    /* Callers come later in the module, so each has been written before its callees' turn. */
    for (uint32_t i = callee_count; i-- > 0;) {
        if (self.callees[i].routine) {
            emit_function(&self, &self.callees[i]);
        }
    }

    cw_text support = {.arena = arena};
    self.out = &support;
    cw_py_emit_helpers(&self);
    for (uint32_t i = 0; i < callee_count; i++) {
        add(&self, cw_text_string(&self.callees[i].text));
    }
    self.out = out;
    add(&self, "#include <cmath>\n\n");
    if (support.length) {
        const char *space = cw_arena_format(arena, "%s_%s", cw_py_identifier(arena, kernel->name),
                                            kernel->primal ? "backward" : "forward");
        const char *parts[] = {"namespace ",
                               space,
                               " {\n\n",
                               support.data,
                               kernel_text.data,
                               "\n} // namespace ",
                               space,
                               "\n\nusing ",
                               space,
                               "::",
                               symbol,
                               ";\n"};
        for (size_t i = 0; i < CW_COUNT_OF(parts); i++) {
            add(&self, parts[i]);
        }
    } else {
        add(&self, kernel_text.data);
    }
    cw_arena_destroy(arena);
}
