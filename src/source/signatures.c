/* clang reads the file without CUDA's headers. It then knows few of the types, but all of the
 * names. */
#include "source/signatures.h"

#include <string.h>

#include "source/libclang.h"

typedef struct {
    cw_arena *arena;
    cw_libclang clang;
    CXTranslationUnit unit;
    cw_signatures *signatures;
    CW_ARRAY(CXCursor) pending;
} reader;

static enum CXChildVisitResult note_child(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    reader *self = context;
    if (!self->clang.Location_isInSystemHeader(self->clang.getCursorLocation(cursor))) {
        CW_PUSH(self->arena, self->pending, cursor);
    }
    return CXChildVisit_Continue;
}

static const char *name_of(const reader *self, CXCursor cursor)
{
    CXString spelling = self->clang.getCursorSpelling(cursor);
    const char *name = cw_arena_format(self->arena, "%s", self->clang.getCString(spelling));
    self->clang.disposeString(spelling);
    return name;
}

static void read_function(reader *self, CXCursor function)
{
    cw_signature signature = {.name = name_of(self, function)};
    uint32_t first = self->pending.count;
    bool is_kernel = false;
    bool has_body = false;
    self->clang.visitChildren(function, note_child, self);
    for (uint32_t i = first; i < self->pending.count; i++) {
        CXCursor child = self->pending.items[i];
        is_kernel |= child.kind == CXCursor_AnnotateAttr;
        has_body |= child.kind == CXCursor_CompoundStmt;
        if (child.kind == CXCursor_ParmDecl) {
            CW_PUSH(self->arena, signature.parameters, name_of(self, child));
        }
    }
    self->pending.count = first;
    if (is_kernel && has_body) {
        CW_PUSH(self->arena, *self->signatures, signature);
    }
}

static cw_status read_unit(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    reader *self = context;
    self->clang.visitChildren(self->clang.getTranslationUnitCursor(self->unit), note_child, self);
    while (self->pending.count) {
        CXCursor cursor = CW_POP(self->pending);
        if (cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate) {
            read_function(self, cursor);
        } else if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec) {
            self->clang.visitChildren(cursor, note_child, self);
        }
    }
    return CW_OK;
}

static cw_words clang_flags(cw_arena *arena, cw_words flags, unsigned architecture)
{
    static const char *const usual[] = {
        "-xc++",
        "-std=gnu++20",
        "-w",
        "-ferror-limit=0",
        "-fno-spell-checking",
        ("-resource-dir=" CW_CLANG_RESOURCES),
        "-D__CUDACC__",
        "-D__global__=__attribute__((annotate(\"kernel\")))",
        "-D__device__=",
        "-D__host__=",
        "-D__shared__=",
        "-D__constant__=",
        "-D__managed__=",
        "-D__forceinline__=inline",
        "-D__grid_constant__=",
        "-D__launch_bounds__(...)=",
        "-D__align__(n)=",
    };
    cw_words words = {0};
    for (size_t i = 0; i < CW_COUNT_OF(usual); i++) {
        CW_PUSH(arena, words, usual[i]);
    }
    CW_PUSH(arena, words, cw_arena_format(arena, "-D__CUDA_ARCH__=%u0", architecture));
    for (uint32_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        const char *value =
            cw_nvcc_flag_takes_value(flag) && i + 1 < flags.count ? flags.items[++i] : "";
        if (flag[0] == '-' && flag[1] && strchr("DUI", flag[1])) {
            CW_PUSH(arena, words, cw_arena_format(arena, "%s%s", flag, value));
        }
    }
    return words;
}

cw_status cw_read_signatures(cw_arena *arena, const char *source, cw_words flags,
                             unsigned architecture, cw_signatures *signatures,
                             cw_diagnostic *diagnostic)
{
    reader self = {.arena = arena, .signatures = signatures};
    CW_TRY(cw_load_libclang(&self.clang, diagnostic));
    cw_words words = clang_flags(arena, flags, architecture);
    const char *path = cw_arena_format(arena, "%s%s", *source == '/' ? "" : "./", source);
    CXIndex index = self.clang.createIndex(false, false);
    bool parsed = self.clang.parseTranslationUnit2(index, path, words.items, (int)words.count, NULL,
                                                   0, CXTranslationUnit_KeepGoing,
                                                   &self.unit) == CXError_Success;
    cw_status status = parsed ? cw_arena_guard(read_unit, &self, diagnostic) : CW_OK;
    self.clang.disposeTranslationUnit(self.unit);
    self.clang.disposeIndex(index);
    return status;
}

const char *const *cw_find_parameter_names(const cw_signatures *signatures, const char *name,
                                           uint32_t count)
{
    const char *const *found = NULL;
    CW_EACH (signature, *signatures) {
        if (strcmp(signature->name, name) != 0 || signature->parameters.count != count) {
            continue;
        }
        for (uint32_t i = 0; found && i < count; i++) {
            if (strcmp(found[i], signature->parameters.items[i]) != 0) {
                return NULL;
            }
        }
        found = signature->parameters.items;
    }
    return found;
}
