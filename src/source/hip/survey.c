/*
 * What libclang knows of the user's files: their tokens, which of those are switched off, and which
 * names are the user's own. clang sees none of CUDA's headers, so it finds many errors and may drop
 * a statement. Declarations survive that, and their scopes settle what references do not.
 */
#include "source/hip/translator.h"
#include "source/libclang.h"

#define PRELUDE "/crosswarp/prelude.h"

static const char prelude[] =
    "#pragma clang system_header\n"
    "#define __CUDACC__ 1\n#define __NVCC__ 1\n"
    "#define __DRIVER_TYPES_H__\n#define __CUDA_RUNTIME_H__\n#define __CUDA_RUNTIME_API_H__\n"
    "#define __CUDACC_VER_MAJOR__ 13\n#define __CUDACC_VER_MINOR__ 0\n"
    "#define CUDA_VERSION 13000\n#define CUDART_VERSION 13000\n#define CUDART_CB\n#define CUDA_CB\n"
    "#define __global__ __attribute__((global))\n#define __device__ __attribute__((device))\n"
    "#define __host__ __attribute__((host))\n#define __forceinline__ inline\n"
    "#define __shared__\n#define __constant__\n#define __managed__\n#define __grid_constant__\n"
    "#define __launch_bounds__(...)\n#define __align__(...)\n"
    "#include <stddef.h>\n"
    "struct dim3 { unsigned x, y, z; template <class... T> dim3(T...); };\n"
    "extern const dim3 threadIdx, blockIdx, blockDim, gridDim;\n";

typedef struct {
    cw_hip_translator *translator;
    cw_libclang clang;
    CXTranslationUnit unit;
    cw_map files; /* from a CXFile to ours, for the user's files */
    CW_ARRAY(cw_source_file *) members;
    cw_words own_globals;
    bool mentions_architecture;
} survey;

typedef struct {
    cw_source_file *file; /* NULL unless it is the user's */
    unsigned offset;
} position;

static const char *take_string(const survey *self, CXString string)
{
    const char *text = self->clang.getCString(string);
    const char *copy = cw_arena_format(self->translator->arena, "%s", text ? text : "");
    self->clang.disposeString(string);
    return copy;
}

/* In a macro's expansion, it is where the token is written or else where the macro is used. */
static position locate(const survey *self, CXSourceLocation location, bool as_written)
{
    CXFile file = NULL;
    position result = {0};
    (as_written ? self->clang.getSpellingLocation
                : self->clang.getExpansionLocation)(location, &file, NULL, NULL, &result.offset);
    result.file = cw_map_get(&self->files, (void *)&file, sizeof file);
    return result;
}

static position start_of(const survey *self, CXSourceRange range)
{
    return locate(self, self->clang.getRangeStart(range), false);
}

static position end_of(const survey *self, CXSourceRange range)
{
    return locate(self, self->clang.getRangeEnd(range), false);
}

/* Tokens */

static bool has_line_break(const char *gap, const char *end)
{
    for (const char *at = gap; at < end; at++) {
        if (*at == '\\') {
            at += strspn(at + 1, " \t") + 1;
            at += at[0] == '\r' && at[1] == '\n';
        } else if (*at == '\n' || *at == '\r') {
            return true;
        }
    }
    return false;
}

static void read_tokens(const survey *self, CXFile handle, cw_source_file *file)
{
    const cw_libclang *clang = &self->clang;
    cw_arena *arena = self->translator->arena;
    const char *text = clang->getFileContents(self->unit, handle, &file->text.size);
    file->text.data = cw_arena_copy(arena, text ? text : "", file->text.size);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang->tokenize(
        self->unit,
        clang->getRange(clang->getLocationForOffset(self->unit, handle, 0),
                        clang->getLocationForOffset(self->unit, handle, file->text.size)),
        &tokens, &count);
    bool starts_line = true;
    for (unsigned i = 0, done = 0; i < count; i++) {
        CXSourceRange extent = clang->getTokenExtent(self->unit, tokens[i]);
        unsigned begin = start_of(self, extent).offset;
        starts_line |= has_line_break(file->text.data + done, file->text.data + begin);
        done = end_of(self, extent).offset;
        /* clang counts a backslash and line break just before a token as part of it. */
        while (file->text.data[begin] == '\\' && begin + 1 < done &&
               strspn(file->text.data + begin + 1, " \t\r\n")) {
            begin += 1 + strspn(file->text.data + begin + 1, " \t\r\n");
        }
        CXTokenKind kind = clang->getTokenKind(tokens[i]);
        if (kind != CXToken_Comment) {
            cw_token_kind own = kind == CXToken_Literal       ? CW_TOKEN_LITERAL
                                : kind == CXToken_Punctuation ? CW_TOKEN_PUNCTUATION
                                                              : CW_TOKEN_NAME;
            CW_PUSH(arena, file->tokens, (cw_token){own, begin, done - begin, starts_line});
            starts_line = false;
        }
    }
    clang->disposeTokens(self->unit, tokens, count);
    file->is_active = CW_NEW_ARRAY(arena, bool, file->tokens.count);
}

static bool is_skipped(const survey *self, const CXSourceRangeList *skipped, unsigned *next,
                       uint32_t offset)
{
    while (*next < skipped->count && end_of(self, skipped->ranges[*next]).offset <= offset) {
        ++*next;
    }
    return *next < skipped->count && start_of(self, skipped->ranges[*next]).offset <= offset;
}

static void visit_file(CXFile handle, CXSourceLocation *stack, unsigned depth, CXClientData context)
{
    (void)stack;
    survey *self = context;
    const cw_libclang *clang = &self->clang;
    bool is_system = depth > 0 && clang->Location_isInSystemHeader(
                                      clang->getLocationForOffset(self->unit, handle, 0));
    cw_source_file *file =
        is_system
            ? NULL
            : cw_source_file_at(self->translator, take_string(self, clang->getFileName(handle)));
    if (!file || cw_map_get(&self->files, (void *)&handle, sizeof handle)) {
        return;
    }
    *cw_map_slot(&self->files, (void *)&handle, sizeof handle) = file;
    CW_PUSH(self->translator->arena, self->members, file);
    if (!file->text.data) {
        read_tokens(self, handle, file);
        CW_PUSH(self->translator->arena, self->translator->parsed, file);
    }
    self->mentions_architecture |= strstr(file->text.data, "__CUDA_ARCH__") != NULL;
    CXSourceRangeList *skipped = clang->getSkippedRanges(self->unit, handle);
    for (unsigned i = 0, next = 0; i < file->tokens.count; i++) {
        file->is_active[i] |= !is_skipped(self, skipped, &next, file->tokens.items[i].offset);
    }
    clang->disposeSourceRangeList(skipped);
}

/* Cursors */

static bool is_function(enum CXCursorKind kind)
{
    return kind == CXCursor_FunctionDecl || kind == CXCursor_FunctionTemplate ||
           kind == CXCursor_CXXMethod || kind == CXCursor_Constructor ||
           kind == CXCursor_Destructor;
}

static bool is_global(const survey *self, CXCursor declaration)
{
    CXCursor parent = declaration;
    do {
        parent = self->clang.getCursorSemanticParent(parent);
    } while (parent.kind == CXCursor_LinkageSpec || parent.kind == CXCursor_UnexposedDecl ||
             parent.kind == CXCursor_EnumDecl);
    return declaration.kind == CXCursor_MacroDefinition || parent.kind == CXCursor_TranslationUnit;
}

/* A global declaration may only repeat one of CUDA's, or overload or wrap it. */
static bool is_own(const survey *self, CXCursor declaration, const char *name)
{
    const cw_libclang *clang = &self->clang;
    if (!locate(self, clang->getCursorLocation(declaration), false).file) {
        return false;
    }
    if (!is_global(self, declaration)) {
        return declaration.kind != CXCursor_UsingDeclaration;
    }
    if (cw_is_always_declared(name)) {
        return false;
    }
    bool names_a_handle = declaration.kind == CXCursor_TypedefDecl &&
                          cw_find_hip_name(self->translator, name)->is_type;
    return declaration.kind == CXCursor_MacroDefinition ||
           (clang->isCursorDefinition(declaration) && !names_a_handle);
}

static void claim(const survey *self, position from, unsigned end, const char *name)
{
    if (from.file) {
        CW_PUSH(self->translator->arena, from.file->own_names, (cw_span){from.offset, end, name});
    }
}

static void note_declaration(survey *self, CXCursor cursor, CXCursor scope, const char *name)
{
    const cw_libclang *clang = &self->clang;
    if (!is_global(self, cursor)) {
        /* A member is known in all of its class, and anything else from its declaration on. */
        CXSourceRange extent = clang->getCursorExtent(scope);
        bool is_member = cursor.kind == CXCursor_FieldDecl || cursor.kind == CXCursor_CXXMethod;
        position from = is_member ? start_of(self, extent)
                                  : locate(self, clang->getCursorLocation(cursor), false);
        if (scope.kind != CXCursor_TranslationUnit) {
            claim(self, from, end_of(self, extent).offset, name);
        }
    } else if (is_function(cursor.kind)) {
        *cw_map_slot(&self->translator->own_functions, name, strlen(name)) = self->translator;
    } else {
        CW_PUSH(self->translator->arena, self->own_globals, name);
    }
}

static bool refers_to_own(const survey *self, CXCursor cursor, const char *name)
{
    CXCursor target = self->clang.getCursorReferenced(cursor);
    for (unsigned i = 0; i < self->clang.getNumOverloadedDecls(target); i++) {
        if (is_own(self, self->clang.getOverloadedDecl(target, i), name)) {
            return true;
        }
    }
    return self->clang.isDeclaration(target.kind) && is_own(self, target, name);
}

static void note_name(survey *self, CXCursor cursor, CXCursor scope)
{
    const cw_libclang *clang = &self->clang;
    bool declares = clang->isDeclaration(cursor.kind) || cursor.kind == CXCursor_MacroDefinition;
    bool is_type = cursor.kind == CXCursor_TypeRef;
    const char *name = take_string(
        self, clang->getCursorSpelling(is_type ? clang->getCursorReferenced(cursor) : cursor));
    if (declares) {
        *cw_map_slot(&self->translator->declared, name, strlen(name)) = self->translator;
    }
    if (!cw_find_hip_name(self->translator, name) ||
        !(declares ? is_own(self, cursor, name) : refers_to_own(self, cursor, name))) {
        return;
    }
    position written = locate(self, clang->getCursorLocation(cursor), true);
    claim(self, written, written.offset + 1, name);
    if (declares) {
        note_declaration(self, cursor, scope, name);
    }
}

typedef struct {
    survey *survey;
    CXCursor scope;
    bool runs_on_device;
    bool is_marked_for_host;
} visit;

static enum CXChildVisitResult visit_cursor(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    visit *outer = context;
    survey *self = outer->survey;
    CXSourceRange extent = self->clang.getCursorExtent(cursor);
    position start = locate(self, self->clang.getCursorLocation(cursor), false);
    enum CXCursorKind kind = cursor.kind;
    outer->runs_on_device |= kind == CXCursor_CUDADeviceAttr || kind == CXCursor_CUDAGlobalAttr;
    outer->is_marked_for_host |= kind == CXCursor_CUDAHostAttr;
    if (!start.file) {
        return CXChildVisit_Continue;
    }
    note_name(self, cursor, outer->scope);
    if (kind == CXCursor_DeclStmt || kind == CXCursor_EnumDecl || kind == CXCursor_LinkageSpec) {
        return CXChildVisit_Recurse; /* what these declare belongs to the scope around them */
    }
    visit inner = {.survey = self, .scope = cursor};
    self->clang.visitChildren(cursor, visit_cursor, &inner);
    if (is_function(kind) && !(inner.runs_on_device && inner.is_marked_for_host)) {
        cw_span_list *side =
            inner.runs_on_device ? &start.file->device_functions : &start.file->host_functions;
        CW_PUSH(self->translator->arena, *side,
                (cw_span){start.offset, end_of(self, extent).offset, NULL});
    }
    return CXChildVisit_Continue;
}

/* Parsing */

static cw_status examine(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    survey *self = context;
    self->files = (cw_map){.arena = self->translator->arena};
    self->members.count = self->own_globals.count = 0;
    self->clang.getInclusions(self->unit, visit_file, self);
    visit top = {.survey = self, .scope = self->clang.getTranslationUnitCursor(self->unit)};
    self->clang.visitChildren(top.scope, visit_cursor, &top);
    CW_EACH (name, self->own_globals) {
        CW_EACH (file, self->members) {
            claim(self, (position){*file, 0}, UINT32_MAX, *name);
        }
    }
    return CW_OK;
}

static cw_status parse(survey *self, const cw_source_file *file, bool is_for_device,
                       cw_diagnostic *diagnostic)
{
    const cw_hip_translator *translator = self->translator;
    cw_arena *arena = translator->arena;
    static const char *const usual[] = {
        "-xcuda",
        "--cuda-host-only",
        "-nocudainc",
        "-nocudalib",
        "--cuda-path=/crosswarp",
        "-std=gnu++17",
        "-w",
        "-ferror-limit=0",
        "-fno-spell-checking",
        ("-resource-dir=" CW_CLANG_RESOURCES),
        ("-include" PRELUDE),
    };
    cw_words words = {0};
    for (size_t i = 0; i < CW_COUNT_OF(usual); i++) {
        CW_PUSH(arena, words, usual[i]);
    }
    CW_EACH (flag, translator->flags) {
        CW_PUSH(arena, words, *flag);
    }
    if (is_for_device) {
        CW_PUSH(arena, words,
                cw_arena_format(arena, "-D__CUDA_ARCH__=%u0", translator->request->architecture));
    }
    const char *text = cw_arena_format(arena, "%s%s", prelude, translator->type_declarations.data);
    struct CXUnsavedFile unsaved = {PRELUDE, text, strlen(text)};

    CXIndex index = self->clang.createIndex(false, false);
    bool parsed = self->clang.parseTranslationUnit2(
                      index, file->real_path, words.items, (int)words.count, &unsaved, 1,
                      CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_KeepGoing,
                      &self->unit) == CXError_Success;
    cw_status status = parsed ? cw_arena_guard(examine, self, diagnostic) : CW_OK;
    self->clang.disposeTranslationUnit(self->unit);
    self->clang.disposeIndex(index);
    CW_TRY(status);
    return parsed && file->text.data
               ? CW_OK
               : cw_fail(diagnostic, CW_COMPILER_FAILED, (cw_location){.file = file->path},
                         "clang cannot read this file with these flags");
}

cw_status cw_survey(cw_hip_translator *translator, cw_source_file *file, cw_diagnostic *diagnostic)
{
    survey self = {.translator = translator};
    CW_TRY(cw_load_libclang(&self.clang, diagnostic));
    CW_TRY(parse(&self, file, false, diagnostic));
    return self.mentions_architecture ? parse(&self, file, true, diagnostic) : CW_OK;
}
