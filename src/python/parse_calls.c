/* Calls: of constructors, of the file's functions, and of Warp's. */
#include "python/parser.h"

typedef struct {
    cw_py_expression *items[CW_PY_MAX_PARAMETERS];
    unsigned count;
} argument_list;

static void parse_arguments(cw_py_parser *parser, argument_list *arguments)
{
    arguments->count = 0;
    cw_py_expect(parser, "(");
    while (parser->token->kind != CW_PY_END && !cw_py_is(parser->token, ")") &&
           arguments->count < CW_COUNT_OF(arguments->items)) {
        if (cw_py_is(parser->token + 1, "=")) {
            cw_py_refuse(parser, parser->token, "keyword arguments are not supported");
        }
        arguments->items[arguments->count++] = cw_py_parse_expression(parser);
        if (!cw_py_accept(parser, ",")) {
            break;
        }
    }
    cw_py_expect(parser, ")");
}

static cw_py_expression *convert(cw_py_parser *parser, const cw_py_token *name,
                                 cw_py_expression *value, cw_py_type type)
{
    if (value->type.rank || value->type.dimensions) {
        return cw_py_refuse(parser, name, "%s cannot be converted to %s",
                            CW_PY_TYPE_OF(parser, value), cw_py_type_name(parser->arena, type));
    }
    bool is_exact = value->is_weak || !cw_py_is_real(value->type);
    if (value->kind == CW_PY_LITERAL && is_exact && cw_py_is_real(type)) {
        cw_py_expression *literal = cw_py_rebuild(parser->arena, value, NULL);
        literal->type = type;
        return literal;
    }
    return cw_py_same_type(value->type, type)
               ? value
               : cw_py_node(parser->arena, CW_PY_CONVERT, type, 1, &value);
}

static cw_py_expression *integer(cw_py_parser *parser, unsigned value)
{
    return cw_py_literal(parser->arena, CW_PY_TYPE(INT), value);
}

cw_py_expression *cw_py_parse_construction(cw_py_parser *parser, const cw_py_token *name,
                                           cw_py_type type)
{
    argument_list arguments;
    parse_arguments(parser, &arguments);
    unsigned count = cw_py_number_count(type);
    cw_py_type scalar = {.scalar = type.scalar};
    if (arguments.count == 0) {
        return cw_py_literal(parser->arena, type, 0);
    }
    cw_py_expression *first = arguments.items[0];
    if (arguments.count == 1 && (!type.rank || cw_py_same_type(first->type, type))) {
        return type.rank ? first : convert(parser, name, first, type);
    }
    if (arguments.count == 1 && cw_py_is_zero(first)) {
        return cw_py_literal(parser->arena, type, 0);
    }
    if (arguments.count != 1 && arguments.count != count) {
        return cw_py_refuse(parser, name, "%s is made of %u %s, but is given %u",
                            cw_py_type_name(parser->arena, type), count,
                            count == 1 ? "number" : "numbers", arguments.count);
    }
    cw_py_expression *numbers[CW_PY_MAX_NUMBERS];
    for (unsigned i = 0; i < count; i++) {
        cw_py_expression *given = arguments.items[i % arguments.count];
        numbers[i] = given->kind == CW_PY_LITERAL
                         ? convert(parser, name, given, scalar)
                         : cw_py_require(parser, name, given, scalar, "each component");
    }
    return cw_py_node(parser->arena, CW_PY_CONSTRUCT, type, count, numbers);
}

cw_py_expression *cw_py_parse_call(cw_py_parser *parser, const cw_py_token *name,
                                   cw_py_routine *function)
{
    argument_list arguments;
    parse_arguments(parser, &arguments);
    if (arguments.count != function->parameters.count) {
        return cw_py_refuse(parser, name, "'%s' takes %u arguments, but is given %u",
                            function->name, function->parameters.count, arguments.count);
    }
    for (unsigned i = 0; i < arguments.count; i++) {
        const cw_py_variable *parameter = function->parameters.items[i];
        arguments.items[i] =
            cw_py_require(parser, name, arguments.items[i], parameter->type,
                          cw_arena_format(parser->arena, "the argument '%s'", parameter->name));
        if (parameter->has_shape && !parser->has_failed) {
            arguments.items[i]->variable->has_shape = true;
        }
    }
    cw_py_expression *call =
        cw_py_node(parser->arena, CW_PY_CALL, function->result, arguments.count, arguments.items);
    call->function = function;
    call->depth = (uint16_t)CW_MAX(call->depth, function->depth);
    call->line = name->line;
    call->column = name->column;
    return parser->has_failed ? integer(parser, 1) : call;
}

cw_py_expression *cw_py_thread(cw_py_parser *parser, const cw_py_token *token, unsigned axis,
                               unsigned dimensions)
{
    cw_py_frame *frame = parser->frame;
    if (!frame || !frame->routine->is_kernel) {
        return cw_py_refuse(parser, token, "only a kernel may call wp.tid(); pass the index on");
    }
    if (frame->thread_use && frame->routine->dimensions != dimensions) {
        return cw_py_refuse(parser, token, "wp.tid() gave another number of indices at line %u",
                            frame->thread_use->line);
    }
    frame->thread_use = token;
    frame->routine->dimensions = dimensions;
    cw_py_expression *index = cw_py_node(parser->arena, CW_PY_THREAD, CW_PY_TYPE(INT), 0, NULL);
    index->axis = (uint8_t)axis;
    return index;
}

/* wp.identity(n=3, dtype=float) */
static cw_py_expression *parse_identity(cw_py_parser *parser, const cw_py_token *name)
{
    cw_py_expect(parser, "(");
    if (cw_py_accept(parser, "n")) {
        cw_py_expect(parser, "=");
    }
    const cw_py_expression *size = cw_py_parse_expression(parser);
    cw_py_expect(parser, ",");
    if (cw_py_accept(parser, "dtype")) {
        cw_py_expect(parser, "=");
    }
    cw_py_type scalar = cw_py_parse_type(parser);
    cw_py_expect(parser, ")");
    if (size->kind != CW_PY_LITERAL || size->type.scalar != CW_PY_INT || size->number < 2 ||
        size->number > CW_PY_MAX_SIZE || !cw_py_is_real(scalar) || scalar.rank ||
        scalar.dimensions) {
        return cw_py_refuse(parser, name,
                            "an identity needs a size of 2, 3 or 4, and a float type");
    }
    cw_py_type type = {scalar.scalar, 2, (uint8_t)size->number, 0};
    cw_py_expression *numbers[CW_PY_MAX_NUMBERS];
    for (unsigned i = 0; i < cw_py_number_count(type); i++) {
        numbers[i] = cw_py_literal(parser->arena, scalar, i % (type.size + 1) == 0);
    }
    return cw_py_node(parser->arena, CW_PY_CONSTRUCT, type, cw_py_number_count(type), numbers);
}

static cw_py_expression *join_vectors(cw_py_parser *parser, const cw_py_token *name,
                                      const argument_list *arguments, bool are_rows)
{
    unsigned size = arguments->count;
    if (size < 2 || size > CW_PY_MAX_SIZE || !cw_py_is_real(arguments->items[0]->type)) {
        return cw_py_refuse(parser, name, "a matrix is made of 2, 3 or 4 vectors of floats");
    }
    cw_py_type type = {arguments->items[0]->type.scalar, 2, (uint8_t)size, 0};
    cw_py_expression *numbers[CW_PY_MAX_NUMBERS];
    for (unsigned i = 0; i < size; i++) {
        cw_py_expression *vector = cw_py_require(parser, name, arguments->items[i],
                                                 cw_py_component_type(type), "each argument");
        for (unsigned j = 0; j < size; j++) {
            numbers[are_rows ? i * size + j : j * size + i] =
                cw_py_component(parser->arena, vector, integer(parser, j));
        }
    }
    return cw_py_node(parser->arena, CW_PY_CONSTRUCT, type, size * size, numbers);
}

/* The functions that are not rows of builtins.def. Gives NULL for another name. */
static cw_py_expression *check_special(cw_py_parser *parser, const cw_py_token *name,
                                       const argument_list *arguments)
{
    cw_py_expression *const *items = arguments->items;
    unsigned count = arguments->count;
    if (count == 0 && cw_py_is(name, "tid")) {
        return cw_py_thread(parser, name, 0, 1);
    }
    if (count == 3 && cw_py_is(name, "where")) {
        return cw_py_check_choice(parser, name, items[0], items[1], items[2]);
    }
    if (count == 1 && cw_py_is(name, "constant")) {
        return items[0];
    }
    if (count == 1 && cw_py_is(name, "len") && items[0]->type.dimensions) {
        return cw_py_extent(parser, items[0]->variable, 0);
    }
    if (count == 1 && cw_py_is(name, "len") && items[0]->type.rank) {
        return integer(parser, items[0]->type.size);
    }
    bool are_rows = cw_py_is(name, "matrix_from_rows");
    if (are_rows || cw_py_is(name, "matrix_from_cols")) {
        return join_vectors(parser, name, arguments, are_rows);
    }
    return NULL;
}

static const cw_py_builtin *find_function(const cw_py_parser *parser, const cw_py_token *name)
{
    static const char *const operators[][2] = {{"pow", "**"}, {"add", "+"},      {"sub", "-"},
                                               {"neg", "-"},  {"mul", "*"},      {"div", "/"},
                                               {"mod", "%"},  {"floordiv", "//"}};
    const cw_py_builtin *builtin = cw_py_find_builtin(name->text, name->length);
    for (size_t i = 0; i < CW_COUNT_OF(operators) && !builtin; i++) {
        if (cw_py_is(name, operators[i][0])) {
            builtin = cw_py_find_builtin(operators[i][1], strlen(operators[i][1]));
        }
    }
    return builtin && (!builtin->is_private || parser->bindings) ? builtin : NULL;
}

cw_py_expression *cw_py_parse_builtin(cw_py_parser *parser, const cw_py_token *name)
{
    static const char *const special[] = {
        "tid", "where", "constant", "len", "matrix_from_rows", "matrix_from_cols"};
    const cw_py_builtin *builtin = find_function(parser, name);
    if ((builtin && builtin->is_atomic) || cw_py_is(name, "atomic_sub")) {
        return cw_py_refuse(parser, name,
                            "'%.*s' must stand alone, or be all that is assigned to a variable",
                            CW_PY_TEXT(name));
    }
    if (cw_py_is(name, "identity")) {
        return parse_identity(parser, name);
    }
    bool is_known = builtin != NULL;
    for (size_t i = 0; i < CW_COUNT_OF(special) && !is_known; i++) {
        is_known = cw_py_is(name, special[i]);
    }
    if (!is_known) {
        return cw_py_refuse(parser, name, "the function '%.*s' is not supported", CW_PY_TEXT(name));
    }
    argument_list arguments;
    parse_arguments(parser, &arguments);
    if (builtin) {
        return cw_py_check_builtin(parser, name, builtin, arguments.count, arguments.items);
    }
    cw_py_expression *result = parser->has_failed ? NULL : check_special(parser, name, &arguments);
    return result ? result
                  : cw_py_refuse(parser, name, "'%.*s' does not take these arguments",
                                 CW_PY_TEXT(name));
}

cw_py_expression *cw_py_parse_atomic(cw_py_parser *parser, const cw_py_token *name)
{
    bool subtracts = cw_py_is(name, "atomic_sub");
    const cw_py_builtin *builtin =
        subtracts ? &cw_py_builtins[CW_PY_OP_ATOMIC_ADD] : find_function(parser, name);
    if (!builtin) {
        return cw_py_refuse(parser, name, "the function '%.*s' is not supported", CW_PY_TEXT(name));
    }
    argument_list arguments;
    parse_arguments(parser, &arguments);
    if (parser->has_failed || arguments.count < 3 || !arguments.items[0]->type.dimensions) {
        return cw_py_refuse(parser, name, "'%.*s' takes an array, its indices and a value",
                            CW_PY_TEXT(name));
    }
    if (!parser->frame->routine->is_kernel) {
        return cw_py_refuse(parser, name, "a function may only read arrays; write in the kernel");
    }
    cw_py_variable *array = arguments.items[0]->variable;
    array->writes++;
    cw_py_expression *operands[] = {
        cw_py_check_element(parser, name, array, arguments.count - 2, arguments.items + 1),
        arguments.items[arguments.count - 1]};
    cw_py_expression *atomic = cw_py_check_builtin(parser, name, builtin, 2, operands);
    if (subtracts && !parser->has_failed) {
        atomic->operands[1] = cw_py_operate(parser->arena, "-", atomic->operands[1], NULL);
    }
    return atomic;
}
