/* The validator's rules for one instruction: its types and attributes. */
#ifndef CW_IR_VALIDATE_INSTRUCTION_H
#define CW_IR_VALIDATE_INSTRUCTION_H

#include "ir/program.h"

/* Returns what is wrong, to follow the operation's name, or NULL. The sources must exist. */
const char *cw_instruction_problem(const cw_instruction *instruction);

#endif
