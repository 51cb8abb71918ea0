/* The shader's declarations and entry point, around its body. */
#include <string.h>

#include "targets/wgsl/translator.h"

enum { WORD = 4 };

/* Gives each word that the kernel reads a type. Returns false if it must index them. */
static bool type_arguments(cw_wgsl *self, uint32_t count)
{
    cw_value_list loads = cw_find_instructions(self->arena, self->function, CW_OP_LOAD);
    CW_EACH (load, loads) {
        const cw_value *address = cw_source(*load, 0);
        uint64_t index = address->attributes.immediate / WORD;
        bool is_long = cw_access_size(*load) > WORD;
        if ((*load)->attributes.space != CW_SPACE_PARAMETER) {
            continue;
        }
        if (!cw_is_constant(address) || index + is_long >= count || (is_long && index % 2)) {
            return false;
        }
        cw_type *type = &self->argument_types[index];
        *type = is_long || *type == CW_I64                   ? CW_I64
                : (*load)->type == CW_F32 && *type != CW_I32 ? CW_F32
                                                             : CW_I32;
    }
    return true;
}

/* The arguments lie as they do in CUDA. A word that nothing reads is padding. */
static void write_arguments(cw_wgsl *self, cw_text *out)
{
    uint32_t count = (uint32_t)cw_align_up(CW_MAX(self->program->parameter_size, 1), 16) / WORD;
    self->argument_types = CW_NEW_ARRAY(self->arena, cw_type, count);
    if (!type_arguments(self, count)) {
        cw_text_format(out, "alias Arguments = array<vec4u, %u>;\n", count / 4);
        return;
    }
    self->argument_words = CW_NEW_ARRAY(self->arena, const char *, count);
    cw_map outer = self->names;
    self->names = (cw_map){.arena = self->arena};
    cw_text_format(out, "struct Arguments {\n");
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        cw_type type = self->argument_types[first] ? self->argument_types[first] : CW_I32;
        uint32_t own_end = first + (type == CW_I64 ? 2 : 1);
        const char *name = cw_wgsl_claim_name(self, cw_wgsl_parameter_name(self, first * WORD));
        for (end = first; end < own_end || (end < count && !self->argument_types[end]); end++) {
            self->argument_words[end] = cw_arena_format(self->arena, "args.%s", name);
        }
        bool is_padded = end > own_end && end < count &&
                         (end > own_end + 1 || end % 2 || self->argument_types[end] != CW_I64);
        cw_text_format(out, "    %s%s: %s,\n",
                       is_padded ? cw_arena_format(self->arena, "@size(%u) ", (end - first) * WORD)
                                 : "",
                       name, cw_wgsl_type_name(self, type));
    }
    cw_text_format(out, "}\n");
    self->names = outer;
}

static void write_launch(const cw_wgsl *self, cw_text *out)
{
    cw_text_format(
        out,
        "struct Launch {\n"
        "    first_block: vec3u, zero: u32, grid: vec3u, number: u32, space: u32, workspace: u32,\n"
        "    constants: u32, constants_size: u32, pool: u32, pool_size: u32,\n");
    CW_EACH (name, self->launch_words) {
        cw_text_format(out, "    %s: u32,\n", *name);
    }
    cw_text_format(out, "}\n");
}

static const char *element_type(const cw_wgsl *self, const cw_wgsl_array *array)
{
    return array->is_atomic ? "atomic<u32>" : cw_wgsl_holds_floats(self, array) ? "f32" : "u32";
}

static void write_memory(const cw_wgsl *self, cw_text *out)
{
    cw_text_format(out,
                   "@group(0) @binding(%d) var<uniform> launch: Launch;\n"
                   "@group(0) @binding(%d) var<uniform> args: Arguments;\n",
                   CW_WGSL_BIND_LAUNCH, CW_WGSL_BIND_ARGUMENTS);
    const cw_wgsl_array *arrays = self->arrays.items;
    for (uint32_t i = CW_WGSL_FIRST_BUFFER; i < self->arrays.count; i++) {
        cw_text_format(out, "@group(0) @binding(%u) var<storage, read_write> %s: array<%s>;\n",
                       CW_WGSL_BIND_BUFFERS + i - CW_WGSL_FIRST_BUFFER, arrays[i].name,
                       element_type(self, &arrays[i]));
    }
    for (uint32_t i = 0; i < self->texture_names.count; i++) {
        uint32_t binding = CW_WGSL_BIND_BUFFERS + self->shader->buffers.count + (2 * i);
        const char *name = self->texture_names.items[i];
        cw_text_format(out,
                       "@group(0) @binding(%u) var %s: texture_%ud<f32>;\n"
                       "@group(0) @binding(%u) var _sampler_of_%s: sampler;\n",
                       binding, name, self->shader->textures.items[i].axes, binding + 1, name);
    }
    if (arrays[CW_WGSL_SHARED].is_used) {
        cw_text_format(out,
                       "var<workgroup> %s: array<%s, max((%uu + dynamic_shared_size) / 4u, 1u)>;\n",
                       arrays[CW_WGSL_SHARED].name, element_type(self, &arrays[CW_WGSL_SHARED]),
                       self->program->shared_size + WORD - 1);
    }
    if (arrays[CW_WGSL_LOCAL].is_used) {
        cw_text_format(out, "const LOCAL_WORDS = %uu;\nvar<private> %s: array<%s, LOCAL_WORDS>;\n",
                       CW_MAX((self->local_size + WORD - 1) / WORD, 1), arrays[CW_WGSL_LOCAL].name,
                       element_type(self, &arrays[CW_WGSL_LOCAL]));
    }
}

static bool links(const cw_map *items, const char *name)
{
    return cw_map_get(items, name, strlen(name)) != NULL;
}

static void write_entry(const cw_wgsl *self, const cw_map *items, const char *body, cw_text *out)
{
    cw_text_format(
        out,
        "@compute @workgroup_size(block_x, block_y, block_z)\n"
        "fn %s(\n"
        "    @builtin(local_invocation_id) thread: vec3u,\n"
        "    @builtin(local_invocation_index) index: u32,\n"
        "    @builtin(workgroup_id) group: vec3u,\n"
        ") {\n"
        "    let block = launch.first_block + group;\n"
        "    let block_size = vec3u(block_x, block_y, block_z);\n"
        "%s%s%s%s}\n",
        self->shader->entry, links(items, "this_thread") ? "    this_thread = index;\n" : "",
        links(items, "this_block") ? "    this_block = block;\n" : "",
        links(items, "tally") ? "    atomicStore(&tally, 0u);\n    workgroupBarrier();\n" : "",
        body);
}

/* What the library's variables take, with room for each to be rounded up. */
static void measure_workgroup(const cw_wgsl *self, const cw_map *items)
{
    enum {
        TALLY_SIZE = 32,
        BALLOTS_SIZE = 256,
        MEETING_SIZE = 768,
        LANE_SIZE = 8,
        REQUEST_SIZE = 12
    };
    cw_wgsl_shader *shader = self->shader;
    shader->workgroup_size = self->program->shared_size + (links(items, "tally") ? TALLY_SIZE : 0) +
                             (links(items, "ballots") ? BALLOTS_SIZE : 0) +
                             (self->takes_turns ? MEETING_SIZE : 0);
    shader->workgroup_size_per_thread = self->takes_turns       ? REQUEST_SIZE
                                        : links(items, "lanes") ? LANE_SIZE
                                                                : 0;
}

void cw_wgsl_write_shader(cw_wgsl *self)
{
    cw_text head = {.arena = self->arena};
    write_arguments(self, &head);
    cw_text_format(&head, "\n");
    write_launch(self, &head);
    cw_text_format(&head, "\n");
    write_memory(self, &head);

    cw_text all = {.arena = self->arena};
    cw_text_format(&all, "block_x block_y block_z dynamic_shared_size\n%s", head.data);
    size_t body_start = all.length;
    cw_wgsl_write_body(self, &all);
    size_t body_end = all.length;
    cw_map items = cw_wgsl_link(self, &all);
    self->shader->has_report = links(&items, "report");
    measure_workgroup(self, &items);

    cw_text *out = &self->shader->text;
    cw_text_format(out, "// Translated from CUDA by Crosswarp.\n\n%s\n", head.data);
    write_entry(self, &items,
                cw_arena_copy(self->arena, all.data + body_start, body_end - body_start), out);
    cw_text_format(out, "%s", all.data + body_end);
}

/* The four that a launch sets come first, and in order. The others follow from them. */
const char *cw_wgsl_specialise(cw_arena *arena, const cw_wgsl_shader *shader,
                               const uint32_t values[4])
{
    static const char keyword[] = "\noverride ";
    cw_text out = {.arena = arena};
    const char *rest = shader->text.data;
    uint32_t count = 0;
    for (const char *at; (at = strstr(rest, keyword)); count++) {
        cw_text_format(&out, "%.*s\nconst ", (int)(at - rest), rest);
        rest = at + strlen(keyword);
        if (count < 4) {
            cw_text_format(&out, "%.*s= %uu", (int)strcspn(rest, "="), rest, values[count]);
            rest = strchr(rest, ';');
        }
    }
    cw_text_format(&out, "%s", rest);
    return out.data;
}
