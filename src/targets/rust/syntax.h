/* Small pieces of Rust's syntax. */
#ifndef CW_TARGETS_RUST_SYNTAX_H
#define CW_TARGETS_RUST_SYNTAX_H

#include "ir/ir.h"

typedef CW_ARRAY(const char *) cw_rust_words;

/* These give a name in Rust's style that is near the wish, and that is not yet among `names`. */
const char *cw_rust_claim_name(cw_map *names, const char *wish);
const char *cw_rust_claim_local(cw_map *names, const char *wish);
const char *cw_rust_claim_type(cw_map *names, const char *wish);

/* As literals. */
const char *cw_rust_quote(cw_arena *arena, const char *text);
const char *cw_rust_float(cw_arena *arena, cw_type type, uint64_t bits, bool shows_type);

/*
 * rustc warns of a comparison that a literal at its type's limit decides. If that source is one,
 * this gives the limit's name, and else NULL.
 */
const char *cw_rust_deciding_limit(cw_arena *arena, const cw_value *user, uint32_t index);

const char *cw_rust_type_name(cw_type type);

/* On one line, whatever the text holds. */
void cw_rust_write_comment(cw_text *out, const char *text);

/* From the attribute to the opening brace. `ending` follows the parameters. */
void cw_rust_write_signature(cw_text *out, const char *head, cw_rust_words parameters,
                             const char *ending);
/* The attribute and the words before a kernel's name. */
const char *cw_rust_kernel_head(cw_arena *arena, const char *name, bool waits, bool is_unsafe);

#endif
