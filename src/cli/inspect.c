/* crosswarp inspect. It gathers one report as JSON, and the text form is printed from that. */
#include <string.h>

#include "cli/input.h"
#include "cli/python.h"
#include "cli/reports.h"
#include "devices/device.h"

typedef struct {
    cw_arena *arena;
    cJSON *kernels;
    cJSON *variables;
    unsigned module_count;
} inspection;

static cJSON *add_symbol(const inspection *report, cJSON *array, const char *name)
{
    cJSON *symbol = cw_append_object(array);
    cJSON_AddStringToObject(symbol, "name", name);
    cJSON_AddStringToObject(symbol, "demangled", cw_demangle(report->arena, name));
    cJSON_AddNumberToObject(symbol, "module", report->module_count);
    return symbol;
}

static void add_parameters(cJSON *entry, const cw_ptx_kernel *kernel)
{
    cJSON *parameters = cJSON_AddArrayToObject(entry, "parameters");
    CW_EACH (parameter, kernel->parameters) {
        cJSON *item = cw_append_object(parameters);
        cJSON_AddNumberToObject(item, "offset", parameter->place);
        cJSON_AddNumberToObject(item, "size", (double)parameter->size);
        cJSON_AddNumberToObject(item, "alignment", parameter->alignment);
    }
    cJSON_AddNumberToObject(entry, "parameter_size", kernel->parameter_size);
}

/* `program` is NULL if the kernel could not be lowered, and `failure` then says why. */
static void add_targets(cw_arena *arena, cJSON *entry, const cw_program *program,
                        const cw_diagnostic *failure)
{
    cJSON *targets = cJSON_AddObjectToObject(entry, "targets");
    for (size_t i = 0; cw_device_at(i); i++) {
        const cw_device *device = cw_device_at(i);
        cw_diagnostic refusal;
        bool is_supported =
            program && (!device->check || device->check(program, &refusal) == CW_OK);
        cJSON *target = cJSON_AddObjectToObject(targets, device->name);
        cJSON_AddBoolToObject(target, "supported", is_supported);
        if (!is_supported) {
            const cw_diagnostic *cause = program ? &refusal : failure;
            /* That is no fact about the kernel. */
            if (cause->status == CW_OUT_OF_MEMORY) {
                cw_arena_give_up();
            }
            cJSON_AddStringToObject(target, "reason", cw_describe_refusal(arena, cause));
        }
    }
}

static void add_kernel(const inspection *report, const cw_ptx_module *module,
                       const cw_ptx_kernel *kernel)
{
    cJSON *entry = add_symbol(report, report->kernels, kernel->name);
    cJSON_AddNumberToObject(entry, "architecture", kernel->architecture);
    add_parameters(entry, kernel);

    cw_arena *scratch = cw_arena_child(report->arena);
    cw_program *program = NULL;
    cw_diagnostic refusal;
    if (cw_ptx_lower(module, kernel, scratch, &program, &refusal) == CW_OK) {
        cJSON_AddNumberToObject(entry, "shared_size", program->shared_size);
        add_targets(scratch, entry, program, NULL);
    } else {
        cJSON_AddNullToObject(entry, "shared_size");
        add_targets(scratch, entry, NULL, &refusal);
    }
    cw_arena_destroy(scratch);
}

static void add_variable(const inspection *report, const cw_ptx_variable *variable)
{
    const char *space = variable->managed                      ? "managed"
                        : variable->space == CW_SPACE_CONSTANT ? "constant"
                                                               : "global";
    cJSON *entry = add_symbol(report, report->variables, variable->name);
    cJSON_AddStringToObject(entry, "space", space);
    cJSON_AddNumberToObject(entry, "size", (double)variable->size);
    cJSON_AddNumberToObject(entry, "alignment", variable->alignment);
}

static cw_status add_module(const cw_input_module *input, void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    inspection *report = context;
    for (size_t i = 0; i < cw_ptx_kernel_count(input->module); i++) {
        add_kernel(report, input->module, cw_ptx_kernel_at(input->module, i));
    }
    for (size_t i = 0; i < cw_ptx_variable_count(input->module); i++) {
        add_variable(report, cw_ptx_variable_at(input->module, i));
    }
    report->module_count++;
    return CW_OK;
}

static const char *string_of(const cJSON *object, const char *field)
{
    return cJSON_GetStringValue(cJSON_GetObjectItem(object, field));
}

static double number_of(const cJSON *object, const char *field)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(object, field));
}

static void print_kernel(const cJSON *kernel)
{
    printf("kernel %s\n", string_of(kernel, "demangled"));
    if (strcmp(string_of(kernel, "demangled"), string_of(kernel, "name")) != 0) {
        printf("  symbol        %s\n", string_of(kernel, "name"));
    }
    printf("  built for     sm_%.0f\n", number_of(kernel, "architecture"));
    unsigned index = 0;
    for (const cJSON *item = cJSON_GetObjectItem(kernel, "parameters")->child; item;
         item = item->next) {
        printf("  parameter %-3u %.0f bytes at offset %.0f\n", index++, number_of(item, "size"),
               number_of(item, "offset"));
    }
    if (number_of(kernel, "shared_size") > 0) {
        printf("  shared        %.0f bytes\n", number_of(kernel, "shared_size"));
    }
    for (const cJSON *target = cJSON_GetObjectItem(kernel, "targets")->child; target;
         target = target->next) {
        const char *reason = string_of(target, "reason");
        printf("  on %-10s %s%s\n", target->string, reason ? "no: " : "yes", reason ? reason : "");
    }
    putchar('\n');
}

static void print_report(const inspection *report)
{
    for (const cJSON *kernel = report->kernels->child; kernel; kernel = kernel->next) {
        print_kernel(kernel);
    }
    for (const cJSON *variable = report->variables->child; variable; variable = variable->next) {
        printf("%s %s: %.0f bytes\n", string_of(variable, "space"),
               string_of(variable, "demangled"), number_of(variable, "size"));
    }
    int kernels = cJSON_GetArraySize(report->kernels);
    int variables = cJSON_GetArraySize(report->variables);
    printf("%s%d kernel%s, %d variable%s\n", variables ? "\n" : "", kernels,
           kernels == 1 ? "" : "s", variables, variables == 1 ? "" : "s");
}

static cw_status describe(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    cw_keep_json_in(arena);
    cJSON *root = cJSON_CreateObject();
    inspection report = {.arena = arena};
    report.kernels = cJSON_AddArrayToObject(root, "kernels");
    report.variables = cJSON_AddArrayToObject(root, "variables");

    CW_TRY(cw_visit_modules(arena, options, add_module, &report, diagnostic));
    if (options->json) {
        puts(cJSON_Print(root));
    } else {
        print_report(&report);
    }
    return CW_OK;
}

static cw_status inspect(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    return cw_is_python_source(options->file)
               ? cw_run_on_python(arena, describe, options, diagnostic)
               : describe(arena, options, diagnostic);
}

const cw_cli_command cw_inspect_command = {
    .name = "inspect",
    .summary = "list a file's kernels, and which devices can run each",
    .help =
        "usage: crosswarp inspect [--json] [NVCC FLAGS] FILE\n"
        "\n"
        "Lists the kernels with their parameters, and the device variables. For each kernel it\n"
        "says which devices can run it, or why they cannot.\n"
        "FILE is a .cu or .py file, PTX, a fat binary, or a program, library or object file.\n"
        "\n"
        "  --json       print JSON instead of text\n"
        "  NVCC FLAGS   for a .cu file, in their form with one dash\n"
        "\n" CW_COMPILER_HELP,
    .takes = CW_TAKES_FILE | CW_TAKES_JSON,
    .run = inspect,
};
