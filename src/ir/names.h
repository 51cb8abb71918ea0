/* How the text form spells types and attributes. */
#ifndef CW_IR_NAMES_H
#define CW_IR_NAMES_H

#include "ir/ops.h"

/* An enumeration's names, by value. */
typedef struct {
    const char *const *names;
    uint32_t count;
} cw_names;

extern const cw_names cw_type_names;

/* No name is in two of these five, so an attribute's name says which it is. */
extern const cw_names cw_rounding_names;
extern const cw_names cw_space_names;
extern const cw_names cw_order_names;
extern const cw_names cw_scope_names;
extern const cw_names cw_combine_names;

/* Empty unless the operation's immediate is an enumeration. */
cw_names cw_immediate_names(cw_op op);

/* Gives "?" for a value out of range, so that broken IR can still be printed. */
const char *cw_name_of(cw_names names, uint64_t value);

#endif
