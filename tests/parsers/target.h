/* What the targets share. A target ends the process if a parser breaks a promise. */
#ifndef CW_TESTS_PARSERS_TARGET_H
#define CW_TESTS_PARSERS_TARGET_H

#include "ptx/ptx.h"

/* libFuzzer's name for the function that each target defines. */
/* NOLINTNEXTLINE(readability-identifier-naming) */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef cw_status parser(cw_arena *arena, cw_image input, cw_diagnostic *diagnostic);

/* Runs it under a guard. A refusal must have a message, and a line if it is about text. */
int try_parser(parser *parse, const uint8_t *data, size_t size);

/* Ends the process unless the program is valid. */
void insist_on_validity(const cw_program *program);

/* Unpacks the PTX of every module in a fat binary or an ELF file. */
cw_status unpack_file(cw_arena *arena, cw_image input, cw_diagnostic *diagnostic);

#endif
