/* Copies a file token by token, and changes those that are CUDA's. */
#include <ctype.h>

#include "source/hip/translator.h"

typedef struct {
    cw_hip_translator *translator;
    const cw_source_file *file;
    cw_text out;
    uint32_t copied;    /* the offset up to which `out` stands for the text */
    uint32_t directive; /* the index of the last one's name, and the index after its end */
    uint32_t directive_end;
    bool is_in_launch;
} rewriter;

static bool is(const rewriter *self, uint32_t index, const char *text)
{
    return cw_token_is(self->file, index, text);
}

static const cw_token *token_at(const rewriter *self, uint32_t index)
{
    return &self->file->tokens.items[index];
}

static bool is_name(const rewriter *self, uint32_t index)
{
    return index < self->file->tokens.count && token_at(self, index)->kind == CW_TOKEN_NAME;
}

/* A backslash may have joined two lines in the middle of it. */
static const char *spelling(const rewriter *self, uint32_t index)
{
    char *text = cw_arena_copy(self->out.arena, cw_token_text(self->file, index),
                               token_at(self, index)->length);
    for (char *at = text; is_name(self, index) && (at = strchr(at, '\\'));) {
        const char *rest = at + 1 + strspn(at + 1, " \t\r\n");
        memmove(at, rest, strlen(rest) + 1);
    }
    return text;
}

static bool is_listed(const cw_map *map, const char *name)
{
    return cw_map_get(map, name, strlen(name)) != NULL;
}

static void replace_bytes(rewriter *self, uint32_t begin, uint32_t end, const char *text)
{
    cw_text_append(&self->out, self->file->text.data + self->copied, begin - self->copied);
    cw_text_format(&self->out, "%s", text);
    self->copied = end;
}

static void replace(rewriter *self, uint32_t first, uint32_t last, const char *text)
{
    replace_bytes(self, token_at(self, first)->offset,
                  token_at(self, last)->offset + token_at(self, last)->length, text);
}

static void report(rewriter *self, uint32_t index, const char *subject, const char *problem)
{
    const cw_source_file *file = self->file;
    cw_location place = {file->path, 1, 1};
    for (const char *at = file->text.data; at < cw_token_text(file, index); at++) {
        place.line += *at == '\n';
        place.column = *at == '\n' ? 1 : place.column + 1;
    }
    bool is_error = file->is_active[index];
    cw_diagnostic diagnostic;
    cw_fail(&diagnostic, CW_UNSUPPORTED, place, "%s %s%s", subject, problem,
            is_error ? "" : " (this code is switched off)");
    cw_diagnostic_quote(&diagnostic, file->text.data, file->text.size);
    self->translator->result->error_count += is_error;
    self->translator->request->report(&diagnostic, is_error);
}

static bool is_in_directive(const rewriter *self, uint32_t index, const char *name)
{
    return index < self->directive_end && is(self, self->directive, name);
}

/* Names */

static bool lies_in(const cw_span_list *spans, uint32_t offset, const char *name)
{
    CW_EACH (span, *spans) {
        if (span->begin <= offset && offset < span->end &&
            (!name || strcmp(span->name, name) == 0)) {
            return true;
        }
    }
    return false;
}

static bool is_macro_parameter(const rewriter *self, uint32_t index, const char *name)
{
    uint32_t open = self->directive + 2;
    if (!is_in_directive(self, index, "define") || !is(self, open, "(") ||
        isspace((unsigned char)cw_token_text(self->file, open)[-1])) {
        return false;
    }
    for (uint32_t i = open; i < self->directive_end && !is(self, i, ")"); i++) {
        if (is(self, i, name)) {
            return true;
        }
    }
    return false;
}

static bool is_users(const rewriter *self, uint32_t index, const char *name)
{
    const cw_hip_translator *translator = self->translator;
    const cw_hip_name *known = cw_find_hip_name(translator, name);
    bool is_result_type = known && known->is_type && is(self, index - 2, ")");
    if (is(self, index - 1, ".") || (is(self, index - 1, "->") && !is_result_type) ||
        is(self, index - 1, "##") || is_listed(&translator->own_functions, name) ||
        is_macro_parameter(self, index, name)) {
        return true;
    }
    if (is(self, index - 1, "::")) {
        /* Else it starts at the global scope, after a keyword or a type. */
        bool touches = !isspace((unsigned char)cw_token_text(self->file, index - 1)[-(index > 1)]);
        return touches && (is(self, index - 2, ">") ||
                           (is_name(self, index - 2) &&
                            !cw_find_hip_name(translator, spelling(self, index - 2))));
    }
    return lies_in(&self->file->own_names, token_at(self, index)->offset, name);
}

/* Whether it is an argument of a macro that may paste it into a name, such as a kernel's. */
static bool may_be_pasted(const rewriter *self, uint32_t index)
{
    int depth = 0;
    for (; index > 0 && !is(self, index, ";") && !is(self, index, "{"); index--) {
        depth += is(self, index, ")") - is(self, index, "(");
        if (depth < 0) {
            return is_name(self, index - 1) &&
                   is_listed(&self->translator->pasting_macros, spelling(self, index - 1));
        }
    }
    return false;
}

/*
 * Whether this begins `#if __CUDA_ARCH__ < N` around a device function that old GPUs lacked. The
 * host's pass must skip that too, or it would clash with HIP's own.
 */
static bool guards_polyfill(const rewriter *self, uint32_t index)
{
    const cw_source_file *file = self->file;
    if (!is_in_directive(self, index, "if") ||
        !(is(self, index + 1, "<") || is(self, index + 1, "<="))) {
        return false;
    }
    for (uint32_t i = self->directive_end; i < file->tokens.count && !cw_starts_directive(file, i);
         i++) {
        if (is(self, i, "__device__") || is(self, i, "__host__") || is(self, i, "{")) {
            return is(self, i, "__device__") && !is(self, i + 1, "__host__");
        }
    }
    return false;
}

static void rewrite_known(rewriter *self, uint32_t index, const char *name,
                          const cw_hip_name *known)
{
    if (!*known->counterpart) {
        report(self, index, name, "has no counterpart in HIP");
    } else if (strcmp(name, "__CUDA_ARCH__") == 0 && guards_polyfill(self, index)) {
        replace(self, index, index, "CW_TARGET_ARCH");
    } else if (!strstr(name, "nv_bfloat16") || strstr(name, "raw") || !may_be_pasted(self, index)) {
        replace(self, index, index, known->counterpart);
    }
}

static void rewrite_unknown(rewriter *self, uint32_t index, const char *name)
{
    bool is_condition = index < self->directive_end && !is(self, self->directive, "define");
    bool is_pasted = is(self, index + 1, "##");
    bool is_prefix =
        strcmp(name, "cuda") == 0 || strcmp(name, "cublas") == 0 || strcmp(name, "curand") == 0;
    if (!(cw_looks_like_cuda(name) || (is_pasted && is_prefix)) || is_condition ||
        is_listed(&self->translator->declared, name) || is_users(self, index, name)) {
        return;
    }
    const char *renamed = is_pasted ? cw_with_hip_prefix(self->out.arena, name) : NULL;
    if (renamed) {
        replace(self, index, index, renamed);
    } else if (self->file->is_active[index] || is(self, index + 1, "(")) {
        report(self, index, name, "has no counterpart in HIP that Crosswarp knows");
    }
}

/* Assembly */

static bool names_a_ptx_type(const char *text)
{
    for (; (text = strchr(text, '.')); text++) {
        if (text[1] && strchr("bfsu", text[1]) && isdigit((unsigned char)text[2])) {
            return true;
        }
    }
    return false;
}

/*
 * Each PTX instruction ends in a semicolon, and an empty text only holds the optimiser back. A host
 * function has the host's assembly, unless that is in a lambda for the device.
 */
static void check_assembly(rewriter *self, uint32_t index)
{
    uint32_t count = self->file->tokens.count;
    bool is_on_host = lies_in(&self->file->host_functions, token_at(self, index)->offset, NULL);
    uint32_t at = index + 1;
    while (is_name(self, at)) {
        at++;
    }
    for (at = is(self, at, "(") ? at + 1 : count;
         at < count && *cw_token_text(self->file, at) != ':' && !is(self, at, ")"); at++) {
        const char *text = spelling(self, at);
        if (is_on_host ? names_a_ptx_type(text) : is_name(self, at) || strchr(text, ';')) {
            report(self, index, "inline PTX",
                   "cannot become HIP; rewrite it, or use --to hsaco on the .cu file");
            return;
        }
    }
}

/* Returns the index of the last token that it took. */
static uint32_t rewrite_code(rewriter *self, uint32_t index)
{
    /* nvcc allows a space within a launch's brackets, and clang does not. */
    bool opens =
        is(self, index, "<<") && is(self, index + 1, "<") && !is(self, index - 1, "operator");
    bool closes = self->is_in_launch && is(self, index, ">>") && is(self, index + 1, ">");
    self->is_in_launch = (self->is_in_launch || opens || is(self, index, "<<<")) && !closes &&
                         !is(self, index, ">>>") && !is(self, index, ";");
    if ((opens || is(self, index, "<<<")) &&
        lies_in(&self->file->device_functions, token_at(self, index)->offset, NULL)) {
        report(self, index, "a launch from a kernel", "has no counterpart in HIP");
    }
    if (opens || closes) {
        replace(self, index, index + 1, opens ? "<<<" : ">>>");
        return index + 1;
    }
    if (!is_name(self, index)) {
        return index;
    }
    const char *name = spelling(self, index);
    const cw_hip_name *known = cw_find_hip_name(self->translator, name);
    if (strcmp(name, "asm") == 0 || strcmp(name, "__asm__") == 0 || strcmp(name, "__asm") == 0) {
        check_assembly(self, index);
    } else if (strcmp(name, "cuda") == 0 && is(self, index + 1, "::") &&
               is(self, index + 2, "std")) {
        replace(self, index, index + 1, "");
    } else if (!known) {
        rewrite_unknown(self, index, name);
    } else if (!is_users(self, index, name)) {
        rewrite_known(self, index, name, known);
    }
    return index;
}

/* Directives */

static void rewrite_include(rewriter *self, uint32_t index)
{
    const char *text = cw_token_text(self->file, index);
    size_t length = strcspn(text + 1, *text == '"' ? "\"\n" : ">\n");
    if ((*text != '"' && *text != '<') || !text[length + 1] || text[length + 1] == '\n') {
        return;
    }
    const char *name = cw_arena_copy(self->out.arena, text + 1, length);
    const char *problem = NULL;
    const char *written =
        cw_follow_include(self->translator, self->file, name, *text == '"', &problem);
    if (problem) {
        report(self, index, name, problem);
    }
    if (written) {
        replace_bytes(self, token_at(self, index)->offset,
                      token_at(self, index)->offset + length + 2, written);
    }
}

static uint32_t rewrite_directive(rewriter *self, uint32_t index)
{
    self->directive = index + 1;
    self->directive_end = cw_end_of_line(self->file, index);
    bool includes = is(self, self->directive, "include") && index + 2 < self->directive_end;
    if (includes) {
        rewrite_include(self, index + 2);
    }
    bool is_text = is(self, self->directive, "error") || is(self, self->directive, "warning");
    return includes || is_text ? self->directive_end - 1 : index;
}

/* nvcc includes the runtime's header by itself, and clang does not. */
static void include_runtime(rewriter *self)
{
    const cw_source_file *file = self->file;
    if (!cw_path_has_suffix(file->path, ".cu") || file->tokens.count == 0) {
        return;
    }
    if (cw_starts_directive(file, 0) && is(self, 1, "include") && file->tokens.count > 2) {
        const char *text = cw_token_text(file, 2) + 1;
        const cw_hip_name *first = cw_find_hip_header(
            self->translator, cw_arena_copy(self->out.arena, text, strcspn(text, "\">\n")));
        if (first && *first->counterpart == '@') {
            return;
        }
    }
    /* It goes after the opening comment. */
    uint32_t offset = token_at(self, 0)->offset;
    const char *line_break = strchr(file->text.data, '\n');
    bool has_returns = line_break && line_break > file->text.data && line_break[-1] == '\r';
    replace_bytes(self, offset, offset,
                  cw_arena_format(self->out.arena, "#include %s%s\n",
                                  cw_support_include(self->out.arena, file, "runtime.h"),
                                  has_returns ? "\r" : ""));
}

cw_text cw_rewrite_for_hip(cw_hip_translator *translator, const cw_source_file *file)
{
    rewriter self = {.translator = translator, .file = file, .out = {.arena = translator->arena}};
    include_runtime(&self);
    for (uint32_t i = 0; i < file->tokens.count; i++) {
        i = cw_starts_directive(file, i) ? rewrite_directive(&self, i) : rewrite_code(&self, i);
    }
    replace_bytes(&self, file->text.size, file->text.size, "");
    return self.out;
}
