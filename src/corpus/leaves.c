/* What fills a hole without a rule: parameters, literals and the variables of loops. */
#include <assert.h>

#include "corpus/generator.h"

const char *cw_draft_type(cw_draft *draft, char kind)
{
    static const char *const composites[2][3] = {{"wp.vec2", "wp.vec3", "wp.vec4"},
                                                 {"wp.mat22", "wp.mat33", "wp.mat44"}};
    unsigned rank = cw_rank_of(kind);
    return rank ? composites[rank - 1][draft->size - 2] : kind == 'i' ? "int" : "float";
}

const char *cw_draft_index(const cw_draft *draft)
{
    return draft->is_grid ? "i, j" : "tid";
}

uint64_t cw_new_source(cw_draft *draft)
{
    return UINT64_C(1) << (draft->source_count++ % 64);
}

void cw_draft_line(cw_draft *draft, const char *text)
{
    for (unsigned i = 0; i <= draft->depth; i++) {
        cw_text_add(&draft->body, "    ");
    }
    cw_text_add(&draft->body, text);
    cw_text_add(&draft->body, "\n");
}

cw_term cw_name_term(cw_draft *draft, cw_term term, const char *names)
{
    const char *name = cw_claim_word(draft, names);
    cw_draft_line(draft, cw_join(draft, name, " = ", term.text, NULL));
    term.text = name;
    term.binding = CW_BINDS_AS_NAME;
    CW_PUSH(draft->arena, draft->in_scope, term);
    return term;
}

static cw_term atom(const char *text, char kind)
{
    return (cw_term){text, kind, CW_BINDS_AS_NAME, .is_used = true};
}

static const char *add_setting(cw_draft *draft, const char *names, char kind)
{
    cw_draft_parameter setting = {cw_claim_word(draft, names), cw_draft_type(draft, kind)};
    CW_PUSH(draft->arena, draft->parameters[CW_SETTINGS], setting);
    return setting.name;
}

static const char *add_array(cw_draft *draft, cw_parameter_group group, const char *name, char kind,
                             bool is_by_thread)
{
    const char *type =
        cw_join(draft, is_by_thread && draft->is_grid ? "wp.array2d(dtype=" : "wp.array(dtype=",
                cw_draft_type(draft, kind), ")", NULL);
    CW_PUSH(draft->arena, draft->parameters[group], (cw_draft_parameter){name, type});
    return name;
}

static const char *add_plural(cw_draft *draft, const char *singular, char kind, bool is_by_thread)
{
    const char *name = cw_claim_word(draft, cw_plural(draft, singular));
    return add_array(draft, CW_INPUT_ARRAYS, name, kind, is_by_thread);
}

/* Gives the text for the thread's element of a new array. */
static const char *load(cw_draft *draft, const char *names, char kind)
{
    const char *name = cw_claim_word(draft, names);
    const char *array = draft->loads_first ? add_plural(draft, name, kind, true)
                                           : add_array(draft, CW_INPUT_ARRAYS, name, kind, true);
    const char *element = cw_join(draft, array, "[", cw_draft_index(draft), "]", NULL);
    if (!draft->loads_first) {
        return element;
    }
    cw_text_add(&draft->loads, cw_join(draft, "    ", name, " = ", element, "\n", NULL));
    return name;
}

cw_term cw_new_input(cw_draft *draft, char kind)
{
    static const char *const shared[] = {NULL, "center|reference|up", "transform|basis"};
    unsigned rank = cw_rank_of(kind);
    bool is_shared = rank && draft->loaded.count && cw_random_chance(&draft->random, 15);
    cw_term input = atom(is_shared ? add_setting(draft, shared[rank], kind)
                                   : load(draft, draft->theme->inputs[rank], kind),
                         kind);
    input.sources = cw_new_source(draft);
    input.is_varying = !is_shared;
    CW_PUSH(draft->arena, draft->loaded, input);
    return input;
}

static const char *constant(cw_draft *draft, const cw_hole *hole, char kind)
{
    bool is_literal = hole->literals && (!hole->names || cw_random_chance(&draft->random, 50));
    return is_literal ? cw_pick_word(draft, hole->literals) : add_setting(draft, hole->names, kind);
}

static const char *output(cw_draft *draft, const cw_hole *hole, char kind)
{
    const char *names = hole->names;
    if (!names) {
        /* The two ends of a range are of one thing. */
        bool goes_on = draft->subject && hole->role == CW_HOLE_TARGET && !draft->actions.count;
        names = goes_on ? draft->subject
                        : cw_claim_word(draft, draft->theme->outputs[cw_rank_of(kind)]);
        draft->subject = draft->subject ? draft->subject : names;
    }
    if (hole->role == CW_HOLE_TARGET) {
        names = cw_claim_word(
            draft,
            hole->names ? names : cw_join(draft, cw_pick_word(draft, hole->literals), names, NULL));
    }
    return add_array(draft, CW_OUTPUT_ARRAYS, names, kind, hole->role == CW_HOLE_OUTPUT);
}

/* The draft is spoiled unless a later hole takes it. Only a constant comes without a name. */
static cw_term offer(cw_draft *draft, const char *text, char kind, const char *names)
{
    cw_term term = {text, kind, CW_BINDS_AS_NAME, cw_new_source(draft), .is_varying = !names};
    if (names) {
        return cw_name_term(draft, term, names);
    }
    CW_PUSH(draft->arena, draft->in_scope, term);
    return term;
}

static cw_term element(cw_draft *draft, char kind, const char *counter)
{
    const char *name = cw_claim_word(draft, draft->theme->inputs[cw_rank_of(kind)]);
    const char *array = add_plural(draft, name, kind, false);
    cw_draft_line(draft, cw_join(draft, name, " = ", array, "[", counter, "]", NULL));
    return offer(draft, name, kind, NULL);
}

cw_term cw_fill_leaf(cw_draft *draft, const cw_hole *hole, cw_term own, const char *counter)
{
    static const char *const axes[] = {"0", "1", "2", "3"};
    char kind = (char)(hole->kinds ? hole->kinds[0] : cw_rank_of(own.kind) ? 'v' : 'x');
    switch (hole->role) {
    case CW_HOLE_COUNT:
        return atom(cw_random_chance(&draft->random, 20) ? load(draft, "repeat_count|span", kind)
                                                         : constant(draft, hole, kind),
                    kind);
    case CW_HOLE_CONSTANT: return atom(constant(draft, hole, kind), kind);
    case CW_HOLE_TABLE:
        return atom(
            hole->names
                ? add_array(draft, CW_INPUT_ARRAYS, cw_claim_word(draft, hole->names), kind, false)
                : add_plural(draft, cw_claim_word(draft, draft->theme->inputs[0]), kind, false),
            kind);
    case CW_HOLE_LOOKUP: return atom(load(draft, hole->names, kind), kind);
    case CW_HOLE_OUTPUT:
    case CW_HOLE_TARGET: return atom(output(draft, hole, kind), kind);
    case CW_HOLE_COUNTER: return atom(cw_claim_word(draft, hole->names), kind);
    case CW_HOLE_ELEMENT: return element(draft, kind, counter);
    case CW_HOLE_TIME:
        return offer(draft,
                     cw_join(draft, "float(", counter, " + 1) * ",
                             cw_pick_word(draft, hole->literals), NULL),
                     kind, hole->names);
    case CW_HOLE_OWN: return offer(draft, own.text, own.kind, NULL);
    case CW_HOLE_ZERO: return atom(cw_join(draft, cw_draft_type(draft, kind), "(0.0)", NULL), kind);
    default:
        assert(hole->role == CW_HOLE_AXIS);
        return atom(axes[cw_random_below(&draft->random, draft->size)], kind);
    }
}
