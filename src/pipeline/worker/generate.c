#include "pipeline/worker/generate.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "base/process.h"

/*
 * The input is vectorised and simplified already, so it needs only its variables promoted and the
 * emitter's repetitions removed. A full pipeline takes longer, and undoes some of our choices.
 */
static const char passes[] =
    "function(mem2reg,sccp,early-cse<memssa>,simplifycfg,adce),always-inline,"
    "function(instsimplify,simplifycfg,loop-mssa(licm),"
    "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound;full-unroll-max=0>,"
    "simplifycfg,early-cse,adce,sink)";

static LLVMTargetMachineRef machine;
static char *triple;
static char *features;

void cw_start_llvm(void)
{
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMInitializeNativeAsmParser();
    triple = LLVMGetDefaultTargetTriple();
    char *host_features = LLVMGetHostCPUFeatures();
    /* One gather instruction is no slower than its 24 scalar ones, and compiles far faster. */
    const char *extra = strstr(host_features, "+avx2") ? ",+fast-gather" : "";
    LLVMTargetRef target;
    char *error = NULL;
    if (asprintf(&features, "%s%s", host_features, extra) >= 0 &&
        !LLVMGetTargetFromTriple(triple, &target, &error)) {
        char *processor = LLVMGetHostCPUName();
        machine =
            LLVMCreateTargetMachine(target, triple, processor, features, LLVMCodeGenLevelDefault,
                                    LLVMRelocPIC, LLVMCodeModelDefault);
        LLVMDisposeMessage(processor);
    }
    LLVMDisposeMessage(error);
    LLVMDisposeMessage(host_features);
}

static cw_status fail_with_message(cw_diagnostic *diagnostic, const char *step, char *message)
{
    cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "LLVM could not %s: %s", step, message);
    LLVMDisposeMessage(message);
    return CW_COMPILER_FAILED;
}

static cw_status compile_module(LLVMModuleRef module, LLVMMemoryBufferRef *object,
                                cw_diagnostic *diagnostic)
{
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) {
        return fail_with_message(diagnostic, "verify the kernel", message);
    }
    LLVMDisposeMessage(message);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *reason = LLVMGetErrorMessage(error);
        message = LLVMCreateMessage(reason);
        LLVMDisposeErrorMessage(reason);
        return fail_with_message(diagnostic, "optimise the kernel", message);
    }
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, object)) {
        return fail_with_message(diagnostic, "generate code", message);
    }
    return CW_OK;
}

/* The path of a system library, which the result then names as a dependency. */
static const char *library_path(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY);
    struct link_map *map;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : NULL;
}

static cw_status link_object(LLVMMemoryBufferRef object, cw_file *shared_object,
                             cw_diagnostic *diagnostic)
{
    /* Older processors need library routines for fused multiply-add and for half precision. */
    bool needs_libraries = !strstr(features, "+f16c") || !strstr(features, "+fma,");
    const char *const arguments[] = {
        CW_LINKER,
        "-shared",
        "--threads=1",
        "--as-needed",
        "-o",
        "-",
        "/dev/stdin",
        needs_libraries ? library_path("libm.so.6") : NULL,
        needs_libraries ? library_path("libgcc_s.so.1") : NULL,
        NULL,
    };
    cw_command command = {
        .arguments = arguments,
        .input = LLVMGetBufferStart(object),
        .input_size = LLVMGetBufferSize(object),
        .capture_output = true,
        .capture_errors = true,
    };
    cw_process_result result;
    CW_TRY(cw_process_run(&command, &result, diagnostic));
    cw_status status = CW_OK;
    if (result.exit_status == 0) {
        *shared_object = result.output;
        result.output = (cw_file){0};
    } else {
        status = cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "%s failed: %s", CW_LINKER,
                         result.errors.data);
    }
    cw_process_result_release(&result);
    return status;
}

cw_status cw_generate(const char *text, size_t length, cw_file *shared_object,
                      cw_diagnostic *diagnostic)
{
    if (!machine) {
        return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "LLVM has no target for %s",
                       triple);
    }
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef input = LLVMCreateMemoryBufferWithMemoryRange(text, length, "kernel", true);
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef object = NULL;
    char *message = NULL;
    cw_status status = LLVMParseIRInContext(context, input, &module, &message)
                           ? fail_with_message(diagnostic, "read the kernel", message)
                           : compile_module(module, &object, diagnostic);
    if (status == CW_OK) {
        status = link_object(object, shared_object, diagnostic);
        LLVMDisposeMemoryBuffer(object);
    }
    LLVMContextDispose(context);
    return status;
}
