/*
 * Derives a kernel from grammar.def, starting at its outputs. A value is made only when a hole
 * asks for it, so no code is dead.
 */
#include <ctype.h>
#include <pthread.h>

#include "corpus/generator.h"

enum { MAX_HOLES = 8, LONGEST_OPERAND = 32, DEEPEST_BLOCK = 2 };

static const cw_rule rules[] = {
#define RULE(category, ...) {CW_CATEGORY_##category, __VA_ARGS__},
#include "corpus/grammar.def"
#undef RULE
};

/* How much a kernel of each category draws on the rules of each. */
static const uint8_t appetites[CW_CATEGORY_COUNT][CW_CATEGORY_COUNT] = {
    [CW_CATEGORY_ARITHMETIC] = {1},
    [CW_CATEGORY_MATH] = {1, 4},
    [CW_CATEGORY_VECTOR] = {2, 1, 12},
    [CW_CATEGORY_MATRIX] = {1, 1, 4, 16},
    [CW_CATEGORY_CONTROL_FLOW] = {4, 3, 1, 0, 6},
    [CW_CATEGORY_ATOMIC] = {4, 3, 2, 0, 1, 4},
};

/* What a rule's text implies. Kinds are sets, with a bit for each letter. */
typedef struct {
    uint32_t gives;
    uint32_t takes;
    bool ends_in_inputs; /* each hole can take an input */
    bool has_lines;
    bool is_pure;  /* it could be the body of a function */
    bool is_flat;  /* it needs a launch of one dimension */
    unsigned size; /* that vectors must have, or 0 */
    cw_binding binding;
} traits;

static traits traits_of[CW_COUNT_OF(rules)];

static uint32_t set_of(const char *kinds)
{
    uint32_t set = 0;
    for (; *kinds; kinds++) {
        set |= 1U << (*kinds - 'a');
    }
    return set;
}

static bool has(uint32_t set, char kind)
{
    return set >> (kind - 'a') & 1;
}

static cw_binding binding_of(const char *text)
{
    cw_binding binding = CW_BINDS_AS_NAME;
    for (int depth = 0; *text; text++) {
        depth += (*text == '(' || *text == '[') - (*text == ')' || *text == ']');
        if (depth == 0 && *text == ' ') {
            cw_binding own = strchr("*/@", text[1])  ? CW_BINDS_AS_PRODUCT
                             : strchr("+-", text[1]) ? CW_BINDS_AS_SUM
                                                     : CW_BINDS_LOOSELY;
            binding = CW_MIN(binding, own);
            text = strchr(text + 1, ' ');
        }
    }
    return binding;
}

static void study_rules(void)
{
    for (size_t i = 0; i < CW_COUNT_OF(rules); i++) {
        const char *text = rules[i].text;
        traits *own = &traits_of[i];
        own->gives = set_of(rules[i].kinds);
        own->has_lines = strchr(text, '\n') || has(own->gives, 'o');
        own->ends_in_inputs = !own->has_lines;
        own->is_pure = !own->has_lines && !has(own->gives, 'c');
        own->is_flat = strstr(text, "tid") != NULL;
        own->size = strstr(text, "cross") || strstr(text, "skew") || strstr(text, "vec3") ? 3
                    : strstr(text, "vec2")                                                ? 2
                                                                                          : 0;
        own->binding = own->has_lines ? CW_BINDS_AS_NAME : binding_of(text);
        while ((text = strchr(text, '{'))) {
            const cw_hole *hole = isdigit(*++text) ? NULL : cw_find_hole(text, strcspn(text, "}"));
            if (hole && hole->role == CW_HOLE_VALUE) {
                own->takes |= hole->kinds ? set_of(hole->kinds) : own->gives;
                own->ends_in_inputs &= hole->kinds && strpbrk(hole->kinds, "xvm");
            }
            own->is_pure &= !hole || hole->role <= CW_HOLE_CONSTANT;
        }
    }
}

/* What a hole asks for. */
typedef struct {
    uint32_t kinds;
    uint64_t avoided; /* sources */
    const cw_rule *parent;
    cw_binding binding; /* the loosest that needs no brackets */
    bool is_whole;      /* the right side of an assignment */
    bool needs_name;
} request;

static uint32_t offered_kinds(const cw_draft *draft)
{
    uint32_t set = 0;
    CW_EACH (term, draft->in_scope) {
        set |= term->is_used ? 0 : 1U << (term->kind - 'a');
    }
    return set;
}

static unsigned weight_of(const cw_draft *draft, size_t index, const request *wanted)
{
    const traits *own = &traits_of[index];
    cw_category category = rules[index].category;
    bool is_output = has(own->gives, 'o');
    bool is_barred =
        &rules[index] == wanted->parent || (own->size && own->size != draft->size) ||
        (own->is_flat && draft->is_grid) ||
        (draft->budget <= 0 && !own->ends_in_inputs && !is_output) ||
        (own->has_lines && draft->depth >= DEEPEST_BLOCK) ||
        (is_output && draft->category == CW_CATEGORY_ATOMIC && category != CW_CATEGORY_ATOMIC);
    unsigned weight = is_barred ? 0 : appetites[draft->category][category];
    return is_output && category == CW_CATEGORY_ARITHMETIC ? 4 * weight : weight;
}

static const cw_rule *choose_rule(cw_draft *draft, const request *wanted)
{
    uint32_t offered = offered_kinds(draft);
    unsigned totals[CW_COUNT_OF(rules)];
    unsigned total = 0;
    for (size_t i = 0; i < CW_COUNT_OF(rules); i++) {
        if (traits_of[i].gives & wanted->kinds) {
            total += weight_of(draft, i, wanted) * (traits_of[i].takes & offered ? 8 : 1);
        }
        totals[i] = total;
    }
    unsigned drawn = cw_random_below(&draft->random, total);
    size_t chosen = 0;
    while (chosen < CW_COUNT_OF(rules) && totals[chosen] <= drawn) {
        chosen++;
    }
    return total ? &rules[chosen] : NULL;
}

/* One that is on offer comes first. */
static cw_term *choose_known(cw_draft *draft, const request *wanted)
{
    cw_term *chosen = NULL;
    unsigned seen = 0;
    for (uint32_t i = 0; i < draft->in_scope.count + draft->loaded.count; i++) {
        cw_term *term = i < draft->in_scope.count ? &draft->in_scope.items[i]
                                                  : &draft->loaded.items[i - draft->in_scope.count];
        if (!has(wanted->kinds, term->kind) || (term->sources & wanted->avoided)) {
            continue;
        }
        if (!term->is_used) {
            return term;
        }
        chosen = cw_random_below(&draft->random, ++seen) == 0 ? term : chosen;
    }
    return chosen;
}

/* One use of a rule. */
typedef struct {
    cw_draft *draft;
    const cw_rule *rule;
    cw_term own;
    uint64_t avoided;
    const char *counter;
    cw_term holes[MAX_HOLES];
    unsigned hole_count;
    bool is_function;
    const char *formals[MAX_HOLES]; /* of that function; NULL for a literal */
} expansion;

static cw_term derive(cw_draft *draft, const request *wanted, bool may_be_leaf);

static bool is_linear(char kind)
{
    return kind == 'x' || kind == 'c' || cw_rank_of(kind);
}

static cw_binding binding_between(const char *line, const char *start, const char *end)
{
    const char *before = start > line + 1 && start[-1] == ' ' ? start - 2
                         : start > line                       ? start - 1
                                                              : " ";
    const char *after = *end == ' ' ? end + 1 : end;
    bool is_negated = start > line && start[-1] == '-';
    if (is_negated || *end == '[' || strchr("*/@", *before)) {
        return CW_BINDS_AS_NAME;
    }
    if (strchr("+-", *before) || (*after && strchr("*/@", *after))) {
        return CW_BINDS_AS_PRODUCT;
    }
    bool stands_alone = strchr("=(, ", *before) && (!*after || strchr(",)", *after));
    return stands_alone ? CW_BINDS_LOOSELY : CW_BINDS_AS_SUM;
}

static cw_term fill(expansion *self, const cw_hole *hole, cw_binding binding, bool is_whole)
{
    cw_draft *draft = self->draft;
    if (hole->role != CW_HOLE_VALUE) {
        cw_term leaf = cw_fill_leaf(draft, hole, self->own, self->counter);
        self->counter = hole->role == CW_HOLE_COUNTER ? leaf.text : self->counter;
        self->own.is_varying |= hole->role == CW_HOLE_TABLE;
        return leaf;
    }
    const char repeat[] = {'{', (char)('1' + self->hole_count), '}', 0};
    const char own_kind[] = {self->own.kind, 0};
    request wanted = {set_of(hole->kinds ? hole->kinds : own_kind),
                      self->avoided,
                      self->rule,
                      binding,
                      is_whole,
                      !self->is_function && strstr(self->rule->text, repeat)};
    cw_term term = derive(
        draft, &wanted, !has(wanted.kinds, 'c') && !has(traits_of[self->rule - rules].gives, 'o'));
    self->avoided |= term.sources;
    self->own.is_varying |= term.is_varying;
    /* A branch, a loop or an output that no input reaches would be idle. */
    draft->is_spoiled |=
        !term.is_varying && (term.kind == 'c' || traits_of[self->rule - rules].has_lines);
    bool is_alike = !cw_rank_of(term.kind) == !cw_rank_of(self->own.kind);
    self->own.sources |= is_linear(self->own.kind) && is_alike ? term.sources : 0;
    return term;
}

/* A function's parameter is named for the kind of its argument. */
static const char *formal_for(const expansion *self, const cw_hole *hole, cw_term argument)
{
    static const char *const names[3][MAX_HOLES] = {
        {"x", "y", "z", "w"}, {"u", "v", "p", "q"}, {"a", "b", "c", "d"}};
    if (hole->role == CW_HOLE_CONSTANT) {
        return isdigit(argument.text[0]) || strchr(argument.text, '.') ? NULL : argument.text;
    }
    unsigned rank = cw_rank_of(argument.kind);
    unsigned earlier = 0;
    for (unsigned i = 0; i < self->hole_count; i++) {
        earlier +=
            self->formals[i] && !self->formals[i][1] && cw_rank_of(self->holes[i].kind) == rank;
    }
    self->draft->is_spoiled |= argument.kind == 'c';
    return names[rank][earlier];
}

static const char *expand_hole(expansion *self, const char *line, const char *start,
                               const char *end)
{
    unsigned position = isdigit(start[1]) ? (unsigned)(start[1] - '1') : self->hole_count;
    if (position == self->hole_count) {
        const cw_hole *hole = cw_find_hole(start + 1, (size_t)(end - start) - 2);
        cw_term term = fill(self, hole,
                            self->is_function ? CW_BINDS_AS_SUM : binding_between(line, start, end),
                            !*end && start > line + 1 && start[-2] == '=' && self->own.kind != 'c');
        self->formals[position] = self->is_function ? formal_for(self, hole, term) : NULL;
        self->holes[self->hole_count++] = term;
    }
    return self->formals[position] ? self->formals[position] : self->holes[position].text;
}

static const char *expand_line(expansion *self, const char *line)
{
    cw_draft *draft = self->draft;
    cw_text text = {.arena = draft->arena};
    for (const char *at = line;; at++) {
        size_t plain = strcspn(at, "{~%#");
        cw_text_append(&text, at, plain);
        at += plain;
        switch (*at) {
        case '~': cw_text_add(&text, self->own.text); break;
        case '%': cw_text_add(&text, cw_draft_index(draft)); break;
        case '#': cw_text_add_integer(&text, draft->size); break;
        case '{':
            cw_text_add(&text, expand_hole(self, line, at, strchr(at, '}') + 1));
            at = strchr(at, '}');
            break;
        default: return cw_text_string(&text);
        }
    }
}

static void leave_scope(cw_draft *draft, uint32_t mark)
{
    while (draft->in_scope.count > mark) {
        draft->is_spoiled |= !CW_POP(draft->in_scope).is_used;
    }
}

static void expand_lines(expansion *self)
{
    cw_draft *draft = self->draft;
    unsigned base = draft->depth;
    uint32_t marks[DEEPEST_BLOCK + 1] = {0};
    unsigned level = 0;
    for (const char *text = self->rule->text;;) {
        size_t spaces = strspn(text, " ");
        size_t length = strcspn(text, "\n");
        for (; level < spaces / 4; level++) {
            marks[level] = draft->in_scope.count;
        }
        while (level > spaces / 4) {
            leave_scope(draft, marks[--level]);
        }
        draft->depth = base + level;
        if (!*text) {
            return;
        }
        const char *line =
            expand_line(self, cw_arena_copy(draft->arena, text + spaces, length - spaces));
        if (line[0] != '!') {
            cw_draft_line(draft, line);
        }
        text += length + (text[length] != 0);
    }
}

/* Writes the rule as a @wp.func, and gives the call. */
static const char *expand_as_function(expansion *self)
{
    cw_draft *draft = self->draft;
    draft->wants_function = false;
    self->is_function = true;
    const char *body = expand_line(self, self->rule->text);
    const char *name =
        cw_claim_word(draft, cw_join(draft, "get_", cw_pick_word(draft, self->rule->names), NULL));
    const char *formals = "";
    const char *arguments = "";
    for (unsigned i = 0; i < self->hole_count; i++) {
        if (self->formals[i]) {
            const char *comma = *formals ? ", " : "";
            formals = cw_join(draft, formals, comma, self->formals[i], ": ",
                              cw_draft_type(draft, self->holes[i].kind), NULL);
            arguments = cw_join(draft, arguments, comma, self->holes[i].text, NULL);
        }
    }
    cw_text_format(&draft->function, "@wp.func\ndef %s(%s) -> %s:\n    return %s\n\n\n", name,
                   formals, cw_draft_type(draft, self->own.kind), body);
    return cw_join(draft, name, "(", arguments, ")", NULL);
}

static char choose_kind(cw_draft *draft, const char *kinds, uint32_t wanted)
{
    char chosen = 0;
    for (unsigned seen = 0; *kinds; kinds++) {
        chosen =
            (char)(has(wanted, *kinds) && cw_random_below(&draft->random, ++seen) == 0 ? *kinds
                                                                                       : chosen);
    }
    return chosen;
}

static cw_term apply(cw_draft *draft, const cw_rule *rule, const request *wanted)
{
    const traits *own = &traits_of[rule - rules];
    char kind = choose_kind(draft, rule->kinds, wanted->kinds);
    expansion self = {draft,
                      rule,
                      {"", kind, own->binding, cw_new_source(draft), .is_used = true},
                      .avoided = is_linear(kind) ? wanted->avoided : 0};
    CW_PUSH(draft->arena, draft->rules, rule);
    draft->budget -= kind != 'o' && kind != 'c';
    if (kind == 'o') {
        expand_lines(&self);
        CW_PUSH(draft->arena, draft->actions, expand_line(&self, rule->phrase));
        return self.own;
    }
    if (own->has_lines) {
        self.own.text = cw_claim_word(draft, rule->names);
        expand_lines(&self);
        CW_PUSH(draft->arena, draft->in_scope, self.own);
        return self.own;
    }
    if (draft->wants_function && own->is_pure && strlen(rule->text) > LONGEST_OPERAND) {
        self.own.text = expand_as_function(&self);
        self.own.binding = CW_BINDS_AS_NAME;
    } else {
        self.own.text = expand_line(&self, rule->text);
    }
    bool is_whole = wanted->is_whole || kind == 'c';
    bool fits = (self.own.binding >= wanted->binding || is_whole) &&
                strlen(self.own.text) <= (is_whole ? 2 * LONGEST_OPERAND : LONGEST_OPERAND);
    bool stays =
        fits && !wanted->needs_name && cw_random_chance(&draft->random, is_whole ? 85 : 35);
    return stays ? self.own : cw_name_term(draft, self.own, rule->names);
}

static cw_term derive(cw_draft *draft, const request *wanted, bool may_be_leaf)
{
    cw_random *random = &draft->random;
    cw_term *known = choose_known(draft, wanted);
    bool ends = draft->budget <= 0 || (may_be_leaf && cw_random_chance(random, 35));
    bool has_enough = draft->loaded.count > 1 + cw_random_below(random, 4);
    if (known && (known->is_used ? ends && has_enough : ends || cw_random_chance(random, 60))) {
        known->is_used = true;
        return *known;
    }
    char input = choose_kind(draft, "xvm", wanted->kinds);
    const cw_rule *rule = ends && input ? NULL : choose_rule(draft, wanted);
    draft->is_spoiled |= !rule && !input;
    return rule ? apply(draft, rule, wanted) : cw_new_input(draft, (char)(input ? input : 'x'));
}

void cw_draft_output(cw_draft *draft)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, study_rules);
    request wanted = {.kinds = set_of("o")};
    apply(draft, choose_rule(draft, &wanted), &wanted);
}
