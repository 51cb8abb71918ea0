#include <string.h>

#include "source/import/importer.h"

/* The types in casts may be named nowhere else. */
static void read_casts(cw_importer *self)
{
    const cw_libllvm *llvm = &self->llvm;
    LLVMValueRef unit = NULL;
    if (llvm->GetNamedMetadataNumOperands(self->module, "llvm.dbg.cu") == 1) {
        llvm->GetNamedMetadataOperands(self->module, "llvm.dbg.cu", &unit);
    }
    LLVMValueRef types = unit ? llvm->GetOperand(unit, CW_FIELD_UNIT_CASTS) : NULL;
    for (int i = 0; types && i < llvm->GetNumOperands(types); i++) {
        cw_read_debug_type(self, llvm->GetOperand(types, (unsigned)i));
    }
}

static cw_source_function *import_kernel(cw_importer *self, const char *symbol)
{
    LLVMValueRef function = self->llvm.GetNamedFunction(self->module, symbol);
    if (!function && strncmp(symbol, "_Z", 2) == 0) {
        /* Only clang marks one that is static. */
        function = self->llvm.GetNamedFunction(self->module,
                                               cw_arena_format(self->arena, "_ZL%s", symbol + 2));
    }
    if (function && !self->llvm.IsDeclaration(function)) {
        return cw_import_function(self, function);
    }
    cw_diagnostic *refusal = CW_NEW(self->arena, cw_diagnostic);
    cw_fail(refusal, CW_UNSUPPORTED, (cw_location){.file = self->request->source},
            "clang has no kernel with its symbol");
    cw_source_function *absent = CW_NEW(self->arena, cw_source_function);
    absent->refusal = refusal;
    return absent;
}

static cw_status import_module(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    cw_importer *self = context;
    const cw_words *symbols = &self->request->symbols;
    /* The C interface sees a variable's declaration only in its old form, as a call. */
    self->llvm.SetIsNewDbgInfoFormat(self->module, false);
    self->layout = self->llvm.GetModuleDataLayout(self->module);
    self->program = cw_program_create(self->arena);
    self->result->kernels = CW_NEW_ARRAY(self->arena, cw_source_function *, symbols->count);
    read_casts(self);
    for (uint32_t i = 0; i < symbols->count; i++) {
        self->result->kernels[i] = import_kernel(self, symbols->items[i]);
    }
    return CW_OK;
}

static cw_status import_bitcode(cw_importer *self, cw_file bitcode, cw_diagnostic *diagnostic)
{
    const cw_libllvm *llvm = &self->llvm;
    CW_TRY(cw_load_libllvm(&self->llvm, diagnostic));
    self->context = llvm->ContextCreate();
    LLVMMemoryBufferRef buffer =
        llvm->CreateMemoryBufferWithMemoryRangeCopy(bitcode.data, bitcode.size, "clang's output");
    char *message = NULL;
    cw_status status = llvm->ParseIRInContext(self->context, buffer, &self->module, &message)
                           ? cw_fail(diagnostic, CW_UNSUPPORTED, CW_NOWHERE, "%s", message)
                           : cw_arena_guard(import_module, self, diagnostic);
    llvm->DisposeMessage(message);
    llvm->ContextDispose(self->context);
    return status;
}

cw_status cw_import_source(cw_arena *arena, const cw_import_request *request, cw_imported *result,
                           cw_diagnostic *diagnostic)
{
    *result = (cw_imported){arena, .types.arena = arena};
    cw_importer self = {arena, request, result, .known.arena = arena};
    cw_file bitcode = {0};
    cw_status status = cw_run_clang(&self, &bitcode, diagnostic);
    status = status == CW_OK ? import_bitcode(&self, bitcode, diagnostic) : status;
    cw_file_release(&bitcode);
    return status;
}
