/* Control flow. */
#include <string.h>

#include "source/import/importer.h"

static cw_block *block_for(cw_body *self, LLVMBasicBlockRef own)
{
    if (!cw_recall(&self->known, own)) {
        cw_remember(&self->known, own, cw_add_block(self->function->code));
    }
    return cw_recall(&self->known, own);
}

static cw_block *successor_of(cw_body *self, LLVMValueRef terminator, unsigned index)
{
    return block_for(self, self->file->llvm.GetSuccessor(terminator, index));
}

/* clang sends each `return` to one last block. */
static bool is_return_statement(const cw_body *self, LLVMBasicBlockRef from, LLVMBasicBlockRef to)
{
    const cw_libllvm *llvm = &self->file->llvm;
    LLVMValueRef first = llvm->GetFirstInstruction(to);
    LLVMValueRef last = llvm->GetBasicBlockTerminator(to);
    if (llvm->GetInstructionOpcode(last) != LLVMRet) {
        return false;
    }
    if (llvm->GetNumOperands(last)) {
        return llvm->GetInstructionOpcode(first) == LLVMLoad &&
               llvm->GetNextInstruction(first) == last;
    }
    LLVMBasicBlockRef next = llvm->GetNextBasicBlock(from);
    bool falls_there = next == to || (next && strstr(llvm->GetBasicBlockName(next), "if.else"));
    return first == last && !falls_there;
}

static void add_return(cw_body *self, cw_value *value)
{
    const cw_source_type *nothing = cw_scalar_type(self->file->result, CW_KIND_VOID, 0);
    value = value ? cw_fit(self, value, self->function->result) : NULL;
    cw_add_typed(self, CW_OP_RETURN, nothing, value, NULL);
}

/* Neighbouring cases with one target share a test. */
static void import_switch(cw_body *self, LLVMValueRef choice)
{
    const cw_source_type *truth = cw_scalar_type(self->file->result, CW_KIND_BOOL, 1);
    unsigned count = self->file->llvm.GetNumSuccessors(choice);
    cw_value *subject = cw_import_operand(self, choice, 0);
    cw_value *test = NULL;
    for (unsigned i = 1; i < count; i++) {
        cw_value *own =
            cw_add_typed(self, CW_OP_EQ, truth, subject, cw_import_operand(self, choice, 2 * i));
        test = test ? cw_add_typed(self, CW_OP_OR, truth, test, own) : own;
        cw_note_of(self->function, test)->is_lazy = test != own;
        cw_block *target = successor_of(self, choice, i);
        if (i + 1 == count || successor_of(self, choice, i + 1) != target) {
            cw_block *rest = cw_add_block(self->function->code);
            cw_branch(&self->builder, test, target, rest);
            self->builder.block = rest;
            test = NULL;
        }
    }
    cw_jump(&self->builder, successor_of(self, choice, 0));
}

/* For `if (!test)` clang swaps the targets. */
static void import_branch(cw_body *self, LLVMValueRef branch)
{
    const cw_libllvm *llvm = &self->file->llvm;
    const char *second = llvm->GetBasicBlockName(llvm->GetSuccessor(branch, 1));
    bool is_negated = strstr(second, "if.then") || strstr(second, "cond.true");
    cw_value *test = cw_import_operand(self, branch, 0);
    if (is_negated) {
        const cw_source_type *truth = cw_type_of(self, test);
        test = cw_add_typed(self, CW_OP_XOR, truth, test, cw_typed_constant(self, truth, 1));
    }
    cw_branch(&self->builder, test, successor_of(self, branch, is_negated),
              successor_of(self, branch, !is_negated));
}

static void import_block(cw_body *self, LLVMBasicBlockRef own)
{
    const cw_libllvm *llvm = &self->file->llvm;
    const cw_source_type *result = self->function->result;
    LLVMValueRef last = llvm->GetBasicBlockTerminator(own);
    for (LLVMValueRef each = llvm->GetFirstInstruction(own); each != last;
         each = llvm->GetNextInstruction(each)) {
        cw_import_instruction(self, each);
        if (self->function->refusal) {
            return;
        }
    }
    LLVMOpcode opcode = llvm->GetInstructionOpcode(last);
    if (opcode == LLVMRet) {
        add_return(self, llvm->GetNumOperands(last) ? cw_import_operand(self, last, 0) : NULL);
    } else if (opcode == LLVMUnreachable) {
        add_return(self, result->kind == CW_KIND_VOID ? NULL : cw_typed_constant(self, result, 0));
    } else if (opcode == LLVMSwitch) {
        import_switch(self, last);
    } else if (opcode != LLVMBr) {
        cw_refuse_import(self, "a computed jump");
    } else if (llvm->GetNumSuccessors(last) == 2) {
        import_branch(self, last);
    } else if (is_return_statement(self, own, llvm->GetSuccessor(last, 0))) {
        import_block(self, llvm->GetSuccessor(last, 0));
    } else {
        cw_jump(&self->builder, successor_of(self, last, 0));
    }
}

static void complete_phi(cw_body *self, LLVMValueRef own)
{
    const cw_libllvm *llvm = &self->file->llvm;
    cw_value *phi = cw_recall(&self->known, own);
    CW_EACH (predecessor, phi->block->predecessors) {
        self->builder = cw_builder_before((*predecessor)->last);
        unsigned i = 0;
        while (i < llvm->CountIncoming(own) &&
               block_for(self, llvm->GetIncomingBlock(own, i)) != *predecessor) {
            i++;
        }
        cw_value *source = i < llvm->CountIncoming(own)
                               ? cw_import_value(self, llvm->GetIncomingValue(own, i))
                               : cw_refuse_import(self, "a switch that gives a value");
        cw_add_source(phi, cw_fit(self, source, cw_type_of(self, phi)));
    }
}

static void check_loops(cw_body *self)
{
    cw_function *code = self->function->code;
    cw_sort_blocks(code);
    cw_dominators tree = cw_find_dominators(self->file->arena, code);
    CW_EACH (block, code->blocks) {
        CW_EACH (successor, (*block)->successors) {
            if ((*successor)->id <= (*block)->id && !cw_dominates(&tree, *successor, *block)) {
                self->builder = cw_builder_before((*block)->last);
                cw_refuse_import(self, "a jump into a loop");
            }
        }
    }
}

void cw_import_blocks(cw_body *self, LLVMValueRef function)
{
    const cw_libllvm *llvm = &self->file->llvm;
    LLVMBasicBlockRef entry = llvm->GetFirstBasicBlock(function);
    cw_remember(&self->known, entry, self->builder.block);
    for (LLVMBasicBlockRef own = entry; own && !self->function->refusal;
         own = llvm->GetNextBasicBlock(own)) {
        self->builder.block = block_for(self, own);
        import_block(self, own);
    }
    for (LLVMBasicBlockRef own = entry; own && !self->function->refusal;
         own = llvm->GetNextBasicBlock(own)) {
        for (LLVMValueRef phi = llvm->GetFirstInstruction(own);
             llvm->GetInstructionOpcode(phi) == LLVMPHI; phi = llvm->GetNextInstruction(phi)) {
            complete_phi(self, phi);
        }
    }
    if (!self->function->refusal) {
        check_loops(self);
    }
}
