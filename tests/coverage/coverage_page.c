/* Prints docs/coverage.md from the tables that implement PTX and the APIs. */
#include <stdlib.h>
#include <string.h>

#include "ir/device_calls.h"
#include "ptx/lower.h"

typedef enum { WORKS, FAILS, ABSENT_IN_12 } state;

typedef struct {
    const char *name;
    state state;
} function;

#define IMPLEMENTED(name, ...) {#name, WORKS},
#define ALIAS IMPLEMENTED
#define ADAPTED IMPLEMENTED
#define RENAMED IMPLEMENTED
#define MISSING(name, ...) {#name, FAILS},
#define ABSENT(name) {#name, ABSENT_IN_12},

static const function runtime_13[] = {
#include "api/cudart/functions.def"
    {0},
};
static const function runtime_12[] = {
#include "api/cudart12/functions.def"
    {0},
};
static const function driver[] = {
#include "api/driver/functions.def"
    {0},
};

static const function cublas[] = {
#include "api/cublas/functions.def"
    {0},
};
static const function cublas_lt[] = {
#include "api/cublas_lt/functions.def"
    {0},
};
static const function curand[] = {
#include "api/curand/functions.def"
    {0},
};

#define DEVICE_CALL(id, name, argument_count) {"cuda" name, WORKS},
static const function device_calls[] = {CW_DEVICE_CALLS(DEVICE_CALL){0}};

static void print_functions(const char *label, const function *list, state wanted)
{
    enum { WIDTH = 100 };
    int column = printf("\n**%s:**", label);
    for (; list->name; list++) {
        if (list->state == wanted && !strstr(list->name, "_pt")) {
            bool wraps = column + (int)strlen(list->name) + 3 > WIDTH;
            column = printf("%c`%s`", wraps ? '\n' : ' ', list->name) + (wraps ? 0 : column);
        }
    }
    putchar('\n');
}

/* The first opcode after `last` in the alphabet, or NULL, with all the types of its rows. */
static const char *next_opcode(const char *last, cw_ptx_type *types)
{
    const char *next = NULL;
    for (size_t i = 0; cw_ptx_tables[i]; i++) {
        for (const cw_ptx_row *row = cw_ptx_tables[i]; row->opcode; row++) {
            int order = next ? strcmp(row->opcode, next) : -1;
            if (strcmp(row->opcode, last) > 0 && order <= 0) {
                *types = row->types | (order == 0 ? *types : 0);
                next = row->opcode;
            }
        }
    }
    return next;
}

static void print_instructions(void)
{
    puts("\n## PTX\n\nAn instruction takes the modifiers that the ISA gives it, but for those at "
         "the end of this section.\n"
         "A row with no types has none, or has several that its modifiers decide.\n\n| Instruction "
         "| First type |\n|---|---|");
    cw_ptx_type types = 0;
    for (const char *opcode = next_opcode("", &types); opcode;
         opcode = next_opcode(opcode, &types)) {
        printf("| `%s` |", opcode);
        for (cw_ptx_type rest = types; rest; rest &= rest - 1) {
            printf(" %s", cw_ptx_type_name(rest & -rest));
        }
        puts(" |");
    }
    puts("\n| Not implemented | Names |\n|---|---|");
    for (const cw_ptx_family *family = cw_ptx_missing_families; family->name; family++) {
        printf("| %s | `%s` |\n", family->name, family->opcodes);
    }
    printf("| modifiers | `%s` |\n", cw_ptx_missing_modifiers);
}

int main(void)
{
    puts("# Coverage\n\n`./dev coverage` writes this page from the tables that implement what it "
         "lists. What is not\n"
         "implemented fails with its own name. Twins for per-thread default streams go with their "
         "functions.\n"
         "[PTX](ptx.md) and [Runtime](runtime.md) give the limits of what is implemented.");
    print_instructions();
    puts("\n## Runtime API 13");
    print_functions("Implemented", runtime_13, WORKS);
    print_functions("In kernels", device_calls, WORKS);
    print_functions("Not implemented", runtime_13, FAILS);
    puts("\n## Runtime API 12\n\nThe rest is as in 13.");
    print_functions("Implemented in 12's own form", runtime_12, WORKS);
    print_functions("Not implemented", runtime_12, FAILS);
    print_functions("Not part of 12", runtime_12, ABSENT_IN_12);
    puts("\n## Driver API");
    print_functions("Implemented", driver, WORKS);
    print_functions("Not implemented", driver, FAILS);
    const struct {
        const char *title;
        const function *functions;
    } libraries[] = {{"cuBLAS", cublas}, {"cuBLASLt", cublas_lt}, {"cuRAND", curand}};
    for (size_t i = 0; i < CW_COUNT_OF(libraries); i++) {
        printf("\n## %s\n", libraries[i].title);
        print_functions("Implemented", libraries[i].functions, WORKS);
        print_functions("Not implemented", libraries[i].functions, FAILS);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
