/* LLVM is large and slow to load, so only a command that needs it does. */
#ifndef CW_SOURCE_IMPORT_LLVM_H
#define CW_SOURCE_IMPORT_LLVM_H

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>

#include "base/diagnostic.h"

/* clang-format off */
#define CW_LLVM_FUNCTIONS(X) \
    X(ContextCreate) X(ContextDispose) X(CreateMemoryBufferWithMemoryRangeCopy) \
    X(ParseIRInContext) X(DisposeMessage) X(SetIsNewDbgInfoFormat) X(GetModuleDataLayout) \
    X(GetNamedFunction) X(GetNamedMetadataNumOperands) X(GetNamedMetadataOperands) \
    X(GetTypeByName2) X(ABISizeOfType) X(OffsetOfElement) X(TypeOf) X(GetTypeKind) \
    X(GetIntTypeWidth) X(GetElementType) X(GetArrayLength2) X(CountStructElementTypes) \
    X(StructGetTypeAtIndex) X(GetPointerAddressSpace) X(GetReturnType) X(GlobalGetValueType) \
    X(GetValueKind) X(GetValueName2) X(GetOperand) X(GetNumOperands) X(GetFirstUse) \
    X(GetNextUse) X(GetUser) X(IsNull) X(ConstIntGetZExtValue) X(ConstRealGetDouble) \
    X(GetAggregateElement) X(GetConstOpcode) X(GetInitializer) X(IsGlobalConstant) \
    X(IsDeclaration) X(GlobalCopyAllMetadata) \
    X(ValueMetadataEntriesGetMetadata) X(DisposeValueMetadataEntries) X(MetadataAsValue) \
    X(ValueAsMetadata) X(GetMDString) X(GetDINodeTag) X(DITypeGetSizeInBits) \
    X(DITypeGetOffsetInBits) X(DITypeGetAlignInBits) X(DITypeGetFlags) X(GetSubprogram) \
    X(GetDebugLocFilename) X(GetDebugLocLine) X(GetDebugLocColumn) X(CountParams) X(GetParam) \
    X(GetFirstBasicBlock) X(GetNextBasicBlock) X(GetBasicBlockName) X(GetBasicBlockTerminator) \
    X(GetFirstInstruction) X(GetNextInstruction) X(GetInstructionOpcode) X(GetAllocatedType) \
    X(GetGEPSourceElementType) X(GetVolatile) X(GetOrdering) X(GetNSW) X(GetICmpPredicate) \
    X(GetFCmpPredicate) X(GetIndices) X(GetCalledValue) X(GetNumArgOperands) \
    X(GetCallSiteEnumAttribute) X(GetEnumAttributeKindForName) X(GetEnumAttributeValue) \
    X(GetNumSuccessors) X(GetSuccessor) X(CountIncoming) X(GetIncomingBlock) X(GetIncomingValue)
/* clang-format on */

#define CW_LLVM_MEMBER(name) __typeof__(LLVM##name) *(name);
typedef struct {
    CW_LLVM_FUNCTIONS(CW_LLVM_MEMBER)
} cw_libllvm;
#undef CW_LLVM_MEMBER

/* It stays loaded. */
cw_status cw_load_libllvm(cw_libllvm *llvm, cw_diagnostic *diagnostic);

#endif
