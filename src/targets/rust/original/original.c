/* The steps from a file's functions to their text, in order. */
#include "targets/rust/original/writer.h"

static bool has_routine(const cw_source_function *function)
{
    return cw_find_library_rule(function) != NULL;
}

static cw_routine *open_routine(cw_rust_originals *self, cw_source_function *source)
{
    cw_routine *routine = CW_NEW(self->arena, cw_routine);
    *routine = (cw_routine){self->arena, &self->imported, source, .code = source->code};
    routine->parameters = CW_NEW_ARRAY(self->arena, cw_routine_parameter, source->parameters.count);
    CW_EACH_VALUE (value, routine) {
        const cw_source_function *callee = cw_noted(routine, value)->callee;
        const cw_value *stored = value->op == CW_OP_STORE ? cw_source(value, 1) : NULL;
        if (stored && stored->op == CW_OP_ARGUMENT) {
            routine->parameters[stored->attributes.immediate].name =
                cw_noted(routine, cw_source(value, 0))->name;
        } else if (callee && !callee->own && cw_ignores_arguments(callee)) {
            value->sources.count = 0;
        }
    }
    return routine;
}

static void finish_routine(cw_routine *routine)
{
    cw_source_function *source = routine->source;
    cw_replace_references(routine);
    cw_tidy_routine(routine);
    cw_fold_conditions(routine);
    cw_gather_literals(routine);
    cw_settle_types(routine);
    for (uint32_t i = 0; i < source->parameters.count; i++) {
        const cw_source_type **type = &source->parameters.items[i];
        if ((*type)->kind == CW_KIND_POINTER) {
            *type = cw_pointer_type(routine->imported, (*type)->element,
                                    !(routine->parameters[i].marks & CW_MARK_WRITTEN));
        }
    }
}

static void prepare(cw_rust_originals *self, uint32_t kernel_count)
{
    cw_imported *imported = &self->imported;
    CW_EACH (function, imported->functions) {
        (*function)->own = open_routine(self, *function);
        cw_find_written_pointers((*function)->own);
    }
    for (uint32_t i = 0; i < kernel_count; i++) {
        const cw_routine *kernel = imported->kernels[i]->own;
        for (uint32_t k = 0; kernel && k < kernel->source->parameters.count; k++) {
            unsigned *marks = &kernel->parameters[k].marks;
            *marks |= (*marks & CW_MARK_WRITTEN) ? CW_MARK_CONTENDED : 0;
        }
    }
    for (uint32_t i = imported->functions.count; i-- > 0;) {
        cw_find_contended_pointers(imported->functions.items[i]->own);
    }
    CW_EACH (function, imported->functions) {
        finish_routine((*function)->own);
    }
}

cw_status cw_rust_read_originals(cw_arena *arena, cw_import_request request, cw_map *names,
                                 cw_rust_originals **result, cw_diagnostic *diagnostic)
{
    cw_rust_originals *self = *result = CW_NEW(arena, cw_rust_originals);
    *self = (cw_rust_originals){arena, .names = names, .type_names.arena = arena,
                                .structures.arena = arena, .owners.arena = arena};
    request.has_routine = has_routine;
    cw_status status = cw_import_source(arena, &request, &self->imported, diagnostic);
    if (status == CW_UNSUPPORTED) {
        self->refusal = cw_arena_copy(arena, diagnostic, sizeof *diagnostic);
        return CW_OK;
    }
    CW_TRY(status);
    prepare(self, request.symbols.count);
    return CW_OK;
}

/* Writes its callees first, and takes on the refusal of any of them. */
static void write_all(cw_writer common, cw_routine *routine, const char *name)
{
    if (routine->text) {
        return;
    }
    CW_EACH_VALUE (call, routine) {
        cw_routine *callee = cw_routine_called_by(routine, call);
        if (callee && !routine->source->refusal) {
            write_all(common, callee, NULL);
            routine->source->refusal = callee->source->refusal;
        }
    }
    if (!routine->source->refusal) {
        common.routine = routine;
        cw_write_routine(&common, name);
    }
}

static void add_to_file(cw_writer *writer, cw_routine *routine, cw_text *out)
{
    if (routine->is_in_file) {
        return;
    }
    routine->is_in_file = true;
    CW_EACH_VALUE (call, routine) {
        if (cw_routine_called_by(routine, call)) {
            add_to_file(writer, cw_routine_called_by(routine, call), out);
        }
    }
    writer->routine = routine;
    for (uint32_t i = 0; i < routine->structures.count; i++) {
        cw_write_structure(writer, routine->structures.items[i], out);
    }
    cw_text_format(out, "\n%s", routine->text);
}

static bool has_parameters_of(const cw_source_function *kernel, const cw_program *program)
{
    uint32_t count = 0;
    bool agrees = true;
    CW_EACH (variable, program->variables) {
        if (variable->space == CW_SPACE_PARAMETER) {
            agrees &= count < kernel->parameters.count &&
                      kernel->parameters.items[count]->size == variable->size;
            count++;
        }
    }
    return agrees && count == kernel->parameters.count;
}

cw_status cw_rust_write_original(cw_rust_originals *originals, uint32_t number,
                                 const cw_program *program, const cw_rust_options *options,
                                 cw_rust_traits traits, cw_text *out, cw_diagnostic *diagnostic)
{
    if (originals->refusal) {
        *diagnostic = *originals->refusal;
        return CW_UNSUPPORTED;
    }
    const cw_source_function *source = originals->imported.kernels[number];
    if (source->refusal) {
        *diagnostic = *source->refusal;
        return CW_UNSUPPORTED;
    }
    cw_routine *kernel = source->own;
    cw_writer writer = {cw_arena_child(originals->arena), originals, .program = program,
                        .variables = options->variables};
    if (traits.spins) {
        cw_refuse_routine(kernel, source->location, "a loop may wait for other threads");
    } else if (!has_parameters_of(source, program)) {
        cw_refuse_routine(kernel, source->location, "clang and nvcc differ on its parameters");
    } else {
        write_all(writer, kernel, options->name);
    }
    if (kernel->is_unsafe && !traits.is_unsafe) {
        cw_refuse_routine(kernel, source->location,
                          "a pointer that it keeps in memory would lose its bounds");
    }
    if (source->refusal) {
        *diagnostic = *source->refusal;
    } else {
        add_to_file(&writer, kernel, out);
    }
    cw_arena_destroy(writer.arena);
    return source->refusal ? CW_UNSUPPORTED : CW_OK;
}
