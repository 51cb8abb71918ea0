/* Says in clang's flags what nvcc's ask for. */
#include <string.h>

#include "source/standalone/standalone.h"

#define FLUSH "-fgpu-flush-denormals-to-zero"
#define ROUGH_DIVISION "-mllvm -nvptx-prec-divf32=0"
#define ROUGH_ROOTS "-mllvm -nvptx-prec-sqrtf32=0"
#define LIST(name) offsetof(cw_clang_plan, name)

/* A flag, by its short name and with the value if that matters, and the words that it becomes. */
static const struct {
    const char *flag;
    size_t list;
    const char *words;
} fixed[] = {
    {"-w", LIST(warnings), "-w"},
    {"-Werror=all-warnings", LIST(warnings), "-Werror"},
    {"-g", LIST(host), "-g"},
    {"-G", LIST(device), "-O1 -gline-directives-only"},
    {"-lineinfo", LIST(device), "-gline-directives-only"},
    {"-fmad=false", LIST(device), "-ffp-contract=off"},
    {"-ftz=true", LIST(device), FLUSH},
    {"-prec-div=false", LIST(device), "-mllvm -nvptx-prec-divf32=1"},
    {"-prec-sqrt=false", LIST(device), ROUGH_ROOTS},
    {"-use_fast_math", LIST(device), "-D__CW_FAST_MATH " FLUSH " " ROUGH_DIVISION " " ROUGH_ROOTS},
    {"-default-stream=per-thread", LIST(macros), "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"},
    {"-shared", LIST(link), "-shared"},
};

/* Flags whose value follows a prefix of clang's. nvcc takes the first few joined to the value. */
static const struct {
    const char *flag;
    size_t list;
    const char *prefix;
} valued[] = {
    {"-D", LIST(macros), "-D"},
    {"-U", LIST(macros), "-U"},
    {"-I", LIST(macros), "-I"},
    {"-O", LIST(host), "-O"},
    {"-L", LIST(link), "-L"},
    {"-l", LIST(link), "-l"},
    {"-isystem", LIST(macros), "-isystem"},
    {"-include", LIST(macros), "--include="},
    {"-std", LIST(cxx), "-std="},
};

/* These choose what clang does anyway, or tune tools of NVIDIA's that have no part here. */
static const char *const idle[] = {
    "-ccbin",
    "-compress-mode",
    "-cudadevrt",
    "-cudart",
    "-default-stream",
    "-diag-error",
    "-diag-suppress",
    "-diag-warn",
    "-dopt",
    "-expt-extended-lambda",
    "-expt-relaxed-constexpr",
    "-extended-lambda",
    "-fmad",
    "-forward-unknown-to-host-compiler",
    "-ftz",
    "-lcudadevrt",
    "-m",
    "-m64",
    "-maxrregcount",
    "-no-compress",
    "-prec-div",
    "-prec-sqrt",
    "-rdc",
    "-t",
    "-Werror",
    "-Wno-deprecated-gpu-targets",
    "-Xcicc",
    "-Xcudafe",
    "-Xfatbin",
    "-Xnvlink",
    "-Xptxas",
};

typedef struct {
    cw_arena *arena;
    cw_clang_plan *plan;
} planner;

static bool is(const char *word, const char *other)
{
    return strcmp(word, other) == 0;
}

static cw_words *list_at(const planner *self, size_t offset)
{
    return (cw_words *)((char *)self->plan + offset);
}

static const char *unquoted(const planner *self, const char *value)
{
    size_t length = strlen(value);
    bool is_quoted = length > 1 && value[0] == '"' && value[length - 1] == '"';
    return is_quoted ? cw_arena_copy(self->arena, value + 1, length - 2) : value;
}

/* As nvcc does, splits at spaces and commas unless the value is quoted. `before` may be NULL. */
static void add_each(const planner *self, cw_words *list, const char *before, const char *value)
{
    const char *at = unquoted(self, value);
    const char *separators = at == value ? ", " : "";
    while (*(at += strspn(at, separators))) {
        size_t length = strcspn(at, separators);
        if (before) {
            CW_PUSH(self->arena, *list, before);
        }
        CW_PUSH(self->arena, *list, cw_arena_copy(self->arena, at, length));
        at += length;
    }
}

/* `whole` is FLAG or FLAG=VALUE. */
static bool take_mode(const planner *self, const char *flag, const char *value, const char *whole)
{
    cw_clang_plan *plan = self->plan;
    if (is(flag, "-c") || is(flag, "-dc") || is(flag, "-ptx")) {
        plan->goal = is(flag, "-ptx") ? CW_MAKES_PTX : CW_MAKES_OBJECTS;
        plan->is_relocatable |= is(flag, "-dc");
    } else if (is(whole, "-rdc=true")) {
        plan->is_relocatable = true;
    } else if (is(whole, "-x=cu")) {
        plan->is_all_cuda = true;
    } else if (is(flag, "-arch")) {
        plan->architecture = value;
    } else if (is(flag, "-MD") || is(flag, "-MMD")) {
        plan->wants_rule = true;
    } else if (is(flag, "-MF") || is(flag, "-MT")) {
        *(is(flag, "-MF") ? &plan->rule_path : &plan->rule_target) = value;
    } else if (is(flag, "-Xcompiler")) {
        add_each(self, &plan->host, NULL, value);
    } else if (is(flag, "-Xlinker")) {
        add_each(self, &plan->link, "-Xlinker", value);
    } else {
        return false;
    }
    return true;
}

/* `value` is NULL if the flag takes none. */
static bool take_flag(const planner *self, const char *flag, const char *value)
{
    const char *whole = value ? cw_arena_format(self->arena, "%s=%s", flag, value) : flag;
    if (take_mode(self, flag, value ? value : "", whole)) {
        return true;
    }
    for (size_t i = 0; i < CW_COUNT_OF(fixed); i++) {
        if (is(whole, fixed[i].flag)) {
            add_each(self, list_at(self, fixed[i].list), NULL, fixed[i].words);
            return true;
        }
    }
    for (size_t i = 0; i < CW_COUNT_OF(idle); i++) {
        if (is(flag, idle[i])) {
            return true;
        }
    }
    for (size_t i = 0; i < CW_COUNT_OF(valued); i++) {
        bool is_joined = !value && !valued[i].flag[2] && flag[1] == valued[i].flag[1] &&
                         !is(flag, "-lib") && !is(flag, "-link");
        if (is_joined || (value && is(flag, valued[i].flag))) {
            const char *text = unquoted(self, value ? value : flag + 2);
            CW_PUSH(self->arena, *list_at(self, valued[i].list),
                    cw_arena_format(self->arena, "%s%s", valued[i].prefix, text));
            return true;
        }
    }
    return false;
}

cw_status cw_plan_for_clang(const cw_nvcc_job *job, cw_clang_plan *plan, cw_diagnostic *diagnostic)
{
    *plan = (cw_clang_plan){0};
    planner self = {job->arena, plan};
    cw_words words = job->arguments.words;
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (word[0] != '-') {
            CW_PUSH(self.arena, plan->inputs, word);
            continue;
        }
        const char *name = cw_arena_copy(self.arena, word, strcspn(word, "="));
        const char *flag = word;
        const char *value = NULL;
        if (cw_nvcc_flag_takes_value(name)) {
            flag = name;
            value = is(name, word) ? words.items[++i] : word + strlen(name) + 1;
        }
        if (!take_flag(&self, cw_nvcc_short_name(flag), value)) {
            return cw_fail(diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
                           "there is no flag '%s' when clang compiles; if it is one of "
                           "nvcc's, " CW_HOW_TO_GET_NVCC,
                           word);
        }
    }
    return CW_OK;
}
