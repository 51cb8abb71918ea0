/* A whole kernel: the choices that hold throughout it, and its name, signature and description. */
#include "corpus/generator.h"

enum { LINE_WIDTH = 88, MOST_LISTED = 3, MOST_PARAMETERS = 10 };

const char *const cw_category_names[CW_CATEGORY_COUNT] = {"arithmetic", "math",         "vector",
                                                          "matrix",     "control_flow", "atomic"};

static void begin(cw_draft *draft)
{
    static const uint8_t sizes[] = {2, 3, 3, 3, 3, 3, 3, 4};
    cw_random *random = &draft->random;
    draft->function.arena = draft->loads.arena = draft->body.arena = draft->arena;
    draft->theme = cw_pick_theme(random);
    draft->size = CW_RANDOM_PICK(random, sizes);
    draft->is_grid = draft->theme->may_be_grid && cw_random_chance(random, 35);
    draft->loads_first = cw_random_chance(random, 65);
    draft->wants_function = cw_random_chance(random, 15);
    if (draft->is_grid) {
        CW_PUSH(draft->arena, draft->names, "j");
    }
}

static bool is_acceptable(const cw_draft *draft, uint32_t fewest_rules)
{
    bool is_typical = false;
    CW_EACH (rule, draft->rules) {
        is_typical |= (*rule)->category == draft->category;
    }
    uint32_t parameters = 0;
    for (unsigned group = 0; group < CW_PARAMETER_GROUPS; group++) {
        parameters += draft->parameters[group].count;
    }
    return !draft->is_spoiled && is_typical && draft->rules.count >= fewest_rules &&
           parameters <= MOST_PARAMETERS;
}

static void add_list(cw_text *text, const char *opening, cw_paths items)
{
    for (uint32_t i = 0; i < items.count; i++) {
        cw_text_add(text, i == 0 ? opening : i + 1 < items.count ? ", " : " and ");
        cw_text_add(text, items.items[i]);
    }
}

/* Those of the kernel's own category come first. */
static cw_paths main_phrases(cw_draft *draft)
{
    cw_paths phrases = {0};
    for (unsigned pass = 0; pass < 2; pass++) {
        CW_EACH (each, draft->rules) {
            const cw_rule *rule = *each;
            bool is_wanted = rule->phrase[0] && rule->kinds[0] != 'o' &&
                             phrases.count < MOST_LISTED &&
                             (pass || rule->category == draft->category);
            CW_EACH (phrase, phrases) {
                is_wanted &= strcmp(*phrase, rule->phrase) != 0;
            }
            if (is_wanted) {
                CW_PUSH(draft->arena, phrases, rule->phrase);
            }
        }
    }
    return phrases;
}

static void add_description(cw_draft *draft, cw_text *text)
{
    /* "computes a and computes b" */
    const char **actions = draft->actions.items;
    size_t verb = (size_t)(strrchr(actions[0], ' ') + 1 - actions[0]);
    if (draft->actions.count == 2 && strncmp(actions[0], actions[1], verb) == 0 &&
        !strchr(actions[1] + verb, ' ')) {
        actions[1] += verb;
    }
    cw_text_add(text, "For each ");
    cw_text_add(text, draft->theme->item);
    add_list(text, ", ", draft->actions);
    add_list(text, ", using ", main_phrases(draft));
    cw_text_add(text, ".");
}

static void add_signature(cw_draft *draft, cw_text *text, const char *name)
{
    cw_paths items = {0};
    size_t length = strlen("def ():") + strlen(name);
    for (unsigned group = 0; group < CW_PARAMETER_GROUPS; group++) {
        CW_EACH (parameter, draft->parameters[group]) {
            CW_PUSH(draft->arena, items,
                    cw_join(draft, parameter->name, ": ", parameter->type, NULL));
            length += strlen(CW_LAST(items)) + strlen(", ");
        }
    }
    bool is_long = length > LINE_WIDTH;
    cw_text_add(text, cw_join(draft, "def ", name, is_long ? "(\n    " : "(", NULL));
    for (uint32_t i = 0; i < items.count; i++) {
        cw_text_add(text, i == 0 ? "" : is_long ? ",\n    " : ", ");
        cw_text_add(text, items.items[i]);
    }
    cw_text_add(text, is_long ? ",\n):\n" : "):\n");
}

static cw_text write_out(cw_draft *draft, uint64_t index)
{
    cw_text name = {.arena = draft->arena};
    cw_text_add(&name, cw_join(draft, cw_pick_word(draft, draft->rules.items[0]->names), "_",
                               draft->theme->item, "_", draft->subject, "_", NULL));
    cw_text_add_integer(&name, (int64_t)index);
    cw_text text = {.arena = draft->arena};
    cw_text_add(&text, "import warp as wp\n\n\n");
    cw_text_add(&text, cw_text_string(&draft->function));
    cw_text_add(&text, "@wp.kernel\n");
    add_signature(draft, &text, name.data);
    cw_text_add(&text, "    \"\"\"");
    add_description(draft, &text);
    cw_text_add(&text, "\"\"\"\n    ");
    cw_text_add(&text, cw_draft_index(draft));
    cw_text_add(&text, " = wp.tid()\n");
    cw_text_add(&text, cw_text_string(&draft->loads));
    cw_text_add(&text, draft->body.data);
    return text;
}

cw_text cw_corpus_generate(cw_arena *arena, uint64_t seed, uint64_t index, cw_category category)
{
    cw_random random = {seed};
    random.state = cw_random_bits(&random) + index;
    random.state = cw_random_bits(&random);
    /* Drawn once, so that the attempts which fail do not favour short kernels. */
    uint32_t rule_count = 4 + cw_random_below(&random, 4);
    bool has_two_outputs = cw_random_chance(&random, 25);
    for (;;) {
        cw_draft draft = {arena, {cw_random_bits(&random)}, category, .budget = (int)rule_count};
        begin(&draft);
        draft.budget -= has_two_outputs;
        cw_draft_output(&draft);
        if (has_two_outputs) {
            draft.budget = CW_MAX(draft.budget, 1);
            cw_draft_output(&draft);
        }
        if (is_acceptable(&draft, rule_count + 1)) {
            return write_out(&draft, index);
        }
    }
}
