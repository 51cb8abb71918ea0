/* libclang is large and slow to load, so only a command that needs it does. */
#ifndef CW_SOURCE_LIBCLANG_H
#define CW_SOURCE_LIBCLANG_H

#include <clang-c/Index.h>

#include "base/diagnostic.h"

/* clang-format off */
#define CW_LIBCLANG_FUNCTIONS(X) \
    X(createIndex) X(disposeIndex) X(parseTranslationUnit2) X(disposeTranslationUnit) \
    X(getTranslationUnitCursor) X(visitChildren) X(getCursorLocation) X(getCursorExtent) \
    X(getCursorSpelling) X(getCursorReferenced) X(getCursorSemanticParent) X(isDeclaration) \
    X(isCursorDefinition) X(getNumOverloadedDecls) X(getOverloadedDecl) \
    X(Cursor_isMacroFunctionLike) X(Location_isInSystemHeader) X(getSpellingLocation) \
    X(getExpansionLocation) X(getRangeStart) X(getRangeEnd) X(getRange) X(getLocationForOffset) \
    X(getFile) X(getFileName) X(getFileContents) X(getInclusions) X(getSkippedRanges) \
    X(disposeSourceRangeList) X(tokenize) X(disposeTokens) X(getTokenKind) X(getTokenExtent) \
    X(getCString) X(disposeString)
/* clang-format on */

#define CW_LIBCLANG_MEMBER(name) __typeof__(clang_##name) *(name);
typedef struct {
    CW_LIBCLANG_FUNCTIONS(CW_LIBCLANG_MEMBER)
} cw_libclang;
#undef CW_LIBCLANG_MEMBER

/* It stays loaded. */
cw_status cw_load_libclang(cw_libclang *clang, cw_diagnostic *diagnostic);

#endif
