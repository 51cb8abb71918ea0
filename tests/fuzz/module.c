/* Puts the statements of each function between its set-up and its results. */
#include "fuzz/writer.h"

/* Beyond this, the shared memory is always dynamic. */
enum { LARGEST_STATIC_SHARED = 48 << 10 };

static bool has_exit(const cw_fuzz_statement *statement)
{
    for (; statement; statement = statement->next) {
        if (statement->kind->write == cw_fuzz_exit || statement->kind->write == cw_fuzz_guard ||
            has_exit(statement->bodies[0]) || has_exit(statement->bodies[1])) {
            return true;
        }
    }
    return false;
}

static uint32_t shared_size(const cw_fuzz_module *module)
{
    return module->uses_shared ? module->array_size + module->cell_size : 0;
}

static void write_statements(cw_fuzz_writer *writer)
{
    cw_fuzz_scope scope = {.level = cw_fuzz_level_of_function(writer->function)};
    if (writer->function != CW_FUZZ_ENTRY) {
        scope.exits[0] = cw_fuzz_new_label(writer);
    }
    cw_fuzz_write_body(writer, writer->module->kernel->functions[writer->function], scope);
    if (scope.exits[0]) {
        cw_fuzz_place_label(writer, scope.exits[0]);
    }
}

static void write_signature(cw_text *out, uint32_t function)
{
    static const char *const buffers = ".param .b64 input, .param .b64 output, .param .b32 seed";
    if (function == CW_FUZZ_ENTRY) {
        cw_text_format(out, "\n.visible .entry fuzz(%s)", buffers);
    } else {
        cw_text_format(out,
                       "\n.func (.param .b64 result) function%u(%s, .param .b32 value, "
                       ".param .b32 levels)",
                       function, buffers);
    }
}

static void write_declarations(cw_fuzz_writer *writer)
{
    cw_text_format(&writer->text,
                   "    .reg .b32 salt, given, depth, tx, ty, tz, id, gid, lane, warp, block;\n"
                   "    .reg .b32 threads, total, x, t<4>, i<%d>, n<%d>, m<%d>, k<%d>;\n"
                   "    .reg .b64 source, sink, a<4>, c<%d>;\n"
                   "    .reg .b16 s<4>;\n"
                   "    .reg .f32 g<4>;\n"
                   "    .reg .f64 e<2>;\n"
                   "    .reg .pred q<4>;\n",
                   CW_FUZZ_MAX_DEPTH, CW_FUZZ_MAX_DEPTH, CW_FUZZ_MAX_DEPTH, CW_FUZZ_MAX_DEPTH,
                   CW_FUZZ_MAX_DEPTH);
    cw_fuzz_declare_variables(writer);
}

static void write_position(cw_fuzz_writer *writer)
{
    const cw_fuzz_kernel *kernel = writer->module->kernel;
    cw_fuzz_emit(writer, "mov.u32 tx, %%tid.x; mov.u32 ty, %%tid.y; mov.u32 tz, %%tid.z;"
                         "mov.u32 threads, %%ntid.x;");
    if (kernel->block.y * kernel->block.z == 1) {
        cw_fuzz_emit(writer, "mov.b32 id, tx;");
    } else {
        cw_fuzz_emit(writer, "mov.u32 t0, %%ntid.y; mad.lo.s32 id, tz, t0, ty;"
                             "mad.lo.s32 id, id, threads, tx; mul.lo.s32 threads, threads, t0;"
                             "mov.u32 t0, %%ntid.z; mul.lo.s32 threads, threads, t0;");
    }
    cw_fuzz_emit(writer, "mov.u32 block, %%ctaid.x; mov.u32 total, %%nctaid.x;");
    if (kernel->grid.y * kernel->grid.z > 1) {
        cw_fuzz_emit(writer, "mov.u32 t0, %%ctaid.y; mov.u32 t1, %%ctaid.z; mov.u32 t2, %%nctaid.y;"
                             "mad.lo.s32 t0, t1, t2, t0; mad.lo.s32 block, t0, total, block;"
                             "mov.u32 t0, %%nctaid.z; mul.lo.s32 t0, t0, t2;"
                             "mul.lo.s32 total, total, t0;");
    }
    cw_fuzz_emit(writer, "mad.lo.s32 gid, block, threads, id; mul.lo.s32 total, total, threads;"
                         "<mov.u32 lane, %%laneid|and.b32 lane, id, 31>; shr.u32 warp, id, 5;");
}

static void write_parameters(cw_fuzz_writer *writer)
{
    cw_fuzz_emit(writer, "ld.param.u64 source, [input]; ld.param.u64 sink, [output];"
                         "ld.param.u32 salt, [seed];");
    if (writer->function == CW_FUZZ_ENTRY) {
        cw_fuzz_emit(writer, "cvta.to.global.u64 source, source; cvta.to.global.u64 sink, sink;"
                             "mov.b32 given, gid;");
    } else {
        cw_fuzz_emit(writer, "ld.param.u32 given, [value]; ld.param.u32 depth, [levels];");
    }
}

static void write_local_arrays(cw_fuzz_writer *writer)
{
    for (uint32_t array = 0; array < CW_COUNT_OF(writer->uses_local); array++) {
        if (!writer->uses_local[array]) {
            continue;
        }
        cw_fuzz_emit(writer, ".local .align 16 .b8 local%u[%d];", array, CW_FUZZ_LOCAL_SIZE);
        for (uint32_t offset = 0; offset < CW_FUZZ_LOCAL_SIZE; offset += 16) {
            cw_fuzz_emit(writer, "st.local.v4.u32 [local%u+%u], {gid, salt, given, %u};", array,
                         offset, offset);
        }
    }
}

/* Runs the body with x at the offset of each word from `begin` to `end`, and t1 at its address. */
static void write_shared_sweep(cw_fuzz_writer *writer, uint32_t begin, uint32_t end,
                               const char *body)
{
    uint32_t head = cw_fuzz_new_label(writer);
    uint32_t done = cw_fuzz_new_label(writer);
    cw_fuzz_emit(writer, "mad.lo.s32 x, id, 4, %u;", begin);
    cw_fuzz_place_label(writer, head);
    cw_fuzz_emit(writer,
                 "setp.ge.u32 q0, x, %u; @q0 bra L%u; mov.u32 t1, tile; add.s32 t1, t1, x; %s"
                 "mad.lo.s32 x, threads, 4, x; bra L%u;",
                 end, done, body, head);
    cw_fuzz_place_label(writer, done);
}

static void fill_shared(cw_fuzz_writer *writer)
{
    write_shared_sweep(writer, 0, shared_size(writer->module),
                       cw_arena_format(writer->text.arena,
                                       "mul.lo.s32 t0, x, 0x%x; st.shared.u32 [t1], t0;",
                                       CW_FUZZ_SHARED_FILL));
    cw_fuzz_emit(writer, "bar.sync 0;");
}

static void save_shared_cells(cw_fuzz_writer *writer)
{
    const cw_fuzz_module *module = writer->module;
    uint32_t blocks = module->grid_threads / module->block_threads;
    int64_t offset = cw_fuzz_take_output(writer, blocks * module->cell_size);
    cw_fuzz_emit(writer, "bar.sync 0; mad.wide.u32 a3, block, %u, sink; add.s64 a3, a3, %lld;",
                 module->cell_size, (long long)(offset - module->array_size));
    write_shared_sweep(
        writer, module->array_size, shared_size(module),
        "ld.shared.u32 t0, [t1]; mad.wide.u32 a0, x, 1, a3; st.global.u32 [a0], t0;");
}

static void save_to_output(cw_fuzz_writer *writer)
{
    cw_fuzz_emit(writer, "st.global.u64 [a2+%u], a1;",
                 cw_fuzz_take_output(writer, writer->module->grid_threads * 8));
}

static void save_to_result(cw_fuzz_writer *writer)
{
    cw_fuzz_emit(writer, "mad.lo.s64 a2, a2, 31, a1;");
}

static void write_results(cw_fuzz_writer *writer)
{
    if (writer->function != CW_FUZZ_ENTRY) {
        cw_fuzz_emit(writer, "cvt.u64.u32 a2, given;");
        cw_fuzz_save_variables(writer, save_to_result);
        cw_fuzz_emit(writer, "st.param.b64 [result], a2;");
        return;
    }
    cw_fuzz_emit(writer, "mad.wide.u32 a2, gid, 8, sink;");
    cw_fuzz_save_variables(writer, save_to_output);
    if (writer->module->cell_size) {
        save_shared_cells(writer);
    }
}

/* The set-up comes last, since it depends on what all the statements used. */
static void finish_function(cw_fuzz_writer *writer)
{
    cw_text statements = writer->text;
    writer->text = (cw_text){.arena = statements.arena};
    writer->random = (cw_random){writer->module->kernel->seed};
    write_signature(&writer->text, writer->function);
    cw_text_format(&writer->text, "\n{\n");
    write_declarations(writer);
    write_position(writer);
    write_parameters(writer);
    write_local_arrays(writer);
    if (writer->function == CW_FUZZ_ENTRY && writer->module->uses_shared) {
        fill_shared(writer);
    }
    cw_fuzz_initialise_variables(writer);
    cw_text_format(&writer->text, "\n%s\n", cw_text_string(&statements));
    write_results(writer);
    cw_text_format(&writer->text, "    ret;\n}\n");
}

static void write_heading(cw_text *out, const cw_fuzz_module *module)
{
    const cw_fuzz_kernel *kernel = module->kernel;
    uint32_t shared = shared_size(module);
    bool is_dynamic = shared > LARGEST_STATIC_SHARED || kernel->seed % 4 == 0;
    cw_text_format(out, CW_FUZZ_HEADING, kernel->seed, kernel->grid.x, kernel->grid.y,
                   kernel->grid.z, kernel->block.x, kernel->block.y, kernel->block.z,
                   is_dynamic ? shared : 0, module->output_size);
    cw_text_format(out, ".version 7.0\n.target sm_80\n.address_size 64\n");
    if (shared && is_dynamic) {
        cw_text_format(out, "\n.extern .shared .align 16 .b8 tile[];\n");
    } else if (shared) {
        cw_text_format(out, "\n.shared .align 16 .b8 tile[%u];\n", shared);
    }
}

const char *cw_fuzz_write(cw_arena *arena, const cw_fuzz_kernel *kernel)
{
    cw_fuzz_module module = {
        .kernel = kernel,
        .block_threads = kernel->block.x * kernel->block.y * kernel->block.z,
        .is_called = {[CW_FUZZ_ENTRY] = true},
    };
    module.grid_threads = module.block_threads * kernel->grid.x * kernel->grid.y * kernel->grid.z;
    module.array_size = cw_fuzz_span(module.block_threads) * CW_FUZZ_WIDEST_ACCESS;
    cw_fuzz_writer writers[CW_FUZZ_FUNCTION_COUNT];
    for (uint32_t i = 0; i < CW_FUZZ_FUNCTION_COUNT; i++) {
        writers[i] = (cw_fuzz_writer){.module = &module, .function = i, .text = {.arena = arena}};
        module.has_exits |= has_exit(kernel->functions[i]);
    }
    for (uint32_t i = 0; i < CW_FUZZ_FUNCTION_COUNT; i++) {
        if (module.is_called[i]) {
            write_statements(&writers[i]);
        }
    }
    /* Callees come first, so that nothing needs declaring ahead. */
    cw_text functions = {.arena = arena};
    for (uint32_t i = CW_FUZZ_FUNCTION_COUNT; i-- > 0;) {
        if (module.is_called[i]) {
            finish_function(&writers[i]);
            cw_text_append(&functions, writers[i].text.data, writers[i].text.length);
        }
    }
    cw_text out = {.arena = arena};
    write_heading(&out, &module);
    cw_text_append(&out, functions.data, functions.length);
    return out.data;
}
