#include "pipeline/worker/generate.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "base/bits.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "targets/simd/abi.h"

/*
 * The input is vectorised and simplified already, so it needs only its variables promoted and the
 * emitter's repetitions removed. A full pipeline takes longer, and undoes some of our choices.
 */
static const char passes[] =
    "function(mem2reg,sccp,early-cse<memssa>,simplifycfg,adce),always-inline,"
    "function(sroa,instsimplify,simplifycfg,loop-mssa(licm),"
    "loop-unroll<O1;no-partial;no-peeling;no-runtime;no-upperbound;full-unroll-max=0>,"
    "simplifycfg,early-cse,adce,loop-simplify,loop-sink,sink)";

static const char quick_passes[] = "function(mem2reg),always-inline,function(simplifycfg)";

typedef enum { NATIVE, QUICK, WASM, FLAVOUR_COUNT } flavour;

static LLVMTargetMachineRef machines[FLAVOUR_COUNT];
static char *triple;
static char *features;

void cw_start_llvm(void)
{
    /*
     * In our order, the registers of a wide vector take turns, which hides latency. LLVM's
     * schedulers would finish one before the next, to save registers, and make some kernels half as
     * fast.
     */
    static const char *const options[] = {"crosswarp-worker", "-post-RA-scheduler=false",
                                          "-enable-misched=false"};
    LLVMParseCommandLineOptions(CW_COUNT_OF(options), options, "");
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
        for (int is_quick = 0; is_quick < 2; is_quick++) {
            machines[is_quick] =
                LLVMCreateTargetMachine(target, triple, processor, features,
                                        is_quick ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault,
                                        LLVMRelocPIC, LLVMCodeModelDefault);
        }
        LLVMDisposeMessage(processor);
    }
    LLVMDisposeMessage(error);
    LLVMDisposeMessage(host_features);
}

static void start_wasm(void)
{
    static const char name[] =
        "wasm32-unknown-emscripten"; /* LLVM makes movable code for no other */
    LLVMInitializeWebAssemblyTargetInfo();
    LLVMInitializeWebAssemblyTarget();
    LLVMInitializeWebAssemblyTargetMC();
    LLVMInitializeWebAssemblyAsmPrinter();
    machines[WASM] =
        LLVMCreateTargetMachine(LLVMGetTargetFromName("wasm32"), name, "generic",
                                "+simd128,+atomics,+bulk-memory,+nontrapping-fptoint,+sign-ext,+"
                                "mutable-globals,-reference-types,-multivalue",
                                LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
}

static cw_status fail_with_message(cw_diagnostic *diagnostic, const char *step, char *message)
{
    cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "LLVM could not %s: %s", step, message);
    LLVMDisposeMessage(message);
    return CW_COMPILER_FAILED;
}

static cw_status compile_module(LLVMModuleRef module, flavour kind, LLVMMemoryBufferRef *object,
                                cw_diagnostic *diagnostic)
{
    LLVMTargetMachineRef machine = machines[kind];
    char *message = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) {
        return fail_with_message(diagnostic, "verify the kernel", message);
    }
    LLVMDisposeMessage(message);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    char *own_triple = LLVMGetTargetMachineTriple(machine);
    LLVMSetTarget(module, own_triple);
    LLVMDisposeMessage(own_triple);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);

    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error =
        LLVMRunPasses(module, kind == QUICK ? quick_passes : passes, machine, options);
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

typedef struct {
    const char *text;
    size_t length;
    flavour kind;
    LLVMMemoryBufferRef object;
    cw_status status;
    cw_diagnostic *diagnostic;
} job;

/* Gives no bytes if it fails. */
static cw_file make_object(void *argument)
{
    job *self = argument;
    LLVMContextRef context = LLVMContextCreate();
    LLVMMemoryBufferRef input =
        LLVMCreateMemoryBufferWithMemoryRange(self->text, self->length, "kernel", true);
    LLVMModuleRef module = NULL;
    char *message = NULL;
    self->status = LLVMParseIRInContext(context, input, &module, &message)
                       ? fail_with_message(self->diagnostic, "read the kernel", message)
                       : compile_module(module, self->kind, &self->object, self->diagnostic);
    LLVMContextDispose(context);
    return self->object ? (cw_file){.data = LLVMGetBufferStart(self->object),
                                    .size = LLVMGetBufferSize(self->object)}
                        : (cw_file){0};
}

/* The linker takes as long to start as a small kernel takes to compile, so the two overlap. */
static cw_status compile_and_link(job *self, cw_process_result *result)
{
    /* Older processors need library routines for fused multiply-add and for half precision. */
    const char *const arguments[] = {
        CW_LINKER,
        "-shared",
        "--threads=1",
        "--as-needed",
        "-o",
        "-",
        "/dev/stdin",
        library_path("libm.so.6"),
        library_path("libgcc_s.so.1"),
        NULL,
    };
    char runtime[PATH_MAX];
    cw_install_path(runtime, sizeof runtime, "lib/crosswarp/wasm.a");
    /* A module's data can lie anywhere, so that all kernels share one memory. */
    const char *const wasm_arguments[] = {
        CW_LINKER,
        "-flavor",
        "wasm",
        "--experimental-pic",
        "-pie",
        "--no-entry",
        "--import-memory",
        "--shared-memory",
        "--max-memory=4294967296",
        "--no-check-features",
        "--strip-all",
        "--undefined=cw_wasm_run",
        "--threads=1",
        "-o",
        "-",
        "/dev/stdin",
        runtime,
        NULL,
    };
    cw_command command = {
        .arguments = self->kind == WASM ? wasm_arguments : arguments,
        .produce_input = make_object,
        .context = self,
        .capture_output = true,
        .capture_errors = true,
    };
    CW_TRY(cw_process_run(&command, result, self->diagnostic));
    CW_TRY(self->status);
    if (result->exit_status != 0) {
        return cw_fail(self->diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "%s failed: %s", CW_LINKER,
                       result->errors.data);
    }
    return CW_OK;
}

cw_status cw_generate(const char *text, size_t length, cw_file *shared_object,
                      cw_diagnostic *diagnostic)
{
    if (!machines[0]) {
        return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "LLVM has no target for %s",
                       triple);
    }
    job self = {.text = text, .length = length, .diagnostic = diagnostic};
    self.kind = cw_starts_with(text, CW_SIMD_WASM_HEADING)    ? WASM
                : cw_starts_with(text, CW_SIMD_QUICK_HEADING) ? QUICK
                                                              : NATIVE;
    if (self.kind == WASM && !machines[WASM]) {
        start_wasm();
    }
    cw_process_result result;
    cw_status status = compile_and_link(&self, &result);
    if (status == CW_OK) {
        *shared_object = result.output;
        result.output = (cw_file){0};
    }
    cw_process_result_release(&result);
    LLVMDisposeMemoryBuffer(self.object);
    return status;
}
