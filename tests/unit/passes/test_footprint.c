/* A footprint must hold every byte that is touched, and a comparison must miss no conflict. */
#include "base/random.h"
#include "passes/passes.h"
#include "unit/support/expect.h"

enum { SEEDS = 4000, PLACES = 3 * 2 * 4 * 3 };

static const uint32_t extents[CW_COORDINATE_COUNT] = {3, 2, 1, 4, 3, 1};

static uint64_t coordinate(unsigned place, unsigned axis)
{
    for (unsigned i = 0; i < axis; i++) {
        place /= extents[i];
    }
    return place % extents[axis];
}

static uint64_t least_at(const cw_linear_form *form, unsigned place)
{
    uint64_t sum = (uint64_t)form->base;
    for (unsigned axis = 0; axis < CW_COORDINATE_COUNT; axis++) {
        sum += (uint64_t)form->strides[axis] * coordinate(place, axis);
    }
    return sum;
}

static cw_value *draw_value(cw_builder *builder, cw_random *random, int depth)
{
    static const cw_op ops[] = {CW_OP_ADD, CW_OP_ADD,   CW_OP_SUB,   CW_OP_MUL,
                                CW_OP_SHL, CW_OP_SHR_U, CW_OP_DIV_U, CW_OP_REM_U,
                                CW_OP_AND, CW_OP_OR,    CW_OP_LT_S,  CW_OP_LE_U};
    static const uint32_t constants[] = {0,  1,  2,         3,        8,
                                         31, 40, INT32_MAX, 1U << 31, UINT32_MAX - 2};
    if (depth == 0 || cw_random_chance(random, 25)) {
        return cw_random_chance(random, 50)
                   ? cw_constant(builder, CW_I32, CW_RANDOM_PICK(random, constants))
                   : cw_leaf(builder, CW_OP_SPECIAL, CW_I32,
                             cw_random_below(random, CW_COORDINATE_COUNT));
    }
    cw_value *a = draw_value(builder, random, depth - 1);
    cw_value *b = draw_value(builder, random, depth - 1);
    cw_value *value = cw_binary(builder, CW_RANDOM_PICK(random, ops), a, b);
    return value->type == CW_I1 ? cw_select(builder, value, a, b) : value;
}

static uint64_t value_at(const cw_value *value, unsigned place)
{
    if (value->sources.count == 0) {
        return cw_is_constant(value) ? value->attributes.immediate
                                     : coordinate(place, (unsigned)value->attributes.immediate);
    }
    uint64_t sources[3] = {0};
    for (uint32_t i = 0; i < value->sources.count; i++) {
        sources[i] = value_at(cw_source(value, i), place);
    }
    uint64_t result = 0;
    assert_true(cw_evaluate(value, sources, &result));
    return result;
}

CW_TEST(a_footprint_holds_each_address)
{
    unsigned exact = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        cw_arena *arena = cw_arena_create();
        cw_program *program = cw_program_create(arena);
        cw_builder builder = cw_builder_at_end(cw_entry_of(cw_add_function(program, "k")));
        cw_value *address =
            cw_resize(&builder, CW_I64, draw_value(&builder, &(cw_random){seed}, 3), seed % 2);
        cw_load(&builder, CW_SPACE_GLOBAL, CW_I8, address);
        cw_leaf(&builder, CW_OP_RETURN, CW_VOID, 0);

        cw_footprint footprint = {0};
        memcpy(footprint.extents, extents, sizeof extents);
        assert_true(cw_find_footprint(arena, program, NULL, NULL, &footprint));
        const cw_linear_form *bytes = &footprint.touches.items[0].bytes;
        for (unsigned place = 0; place < PLACES; place++) {
            assert_in_range(value_at(address, place) - least_at(bytes, place), 0, bytes->spread);
        }
        exact += bytes->spread == 0;
        cw_arena_destroy(arena);
    }
    assert_true(exact > SEEDS / 4);
}

static bool blocks_meet(const cw_linear_form *a, const cw_linear_form *b)
{
    unsigned threads = extents[0] * extents[1];
    for (unsigned first = 0; first < PLACES; first++) {
        for (unsigned second = 0; second < PLACES; second++) {
            if (first / threads != second / threads &&
                least_at(a, first) <= least_at(b, second) + b->spread &&
                least_at(b, second) <= least_at(a, first) + a->spread) {
                return true;
            }
        }
    }
    return false;
}

CW_TEST(a_comparison_misses_no_conflict)
{
    static const int64_t strides[] = {0, 1, 2, 3, 4, -4, 6, 12, 13, 24, 48, -50, 100, 200};
    unsigned safe = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        cw_random random = {seed};
        cw_touch touches[2] = {{.writes = true}};
        cw_footprint footprints[2];
        for (int i = 0; i < 2; i++) {
            cw_linear_form *bytes = &touches[i].bytes;
            for (int axis = 0; axis < CW_COORDINATE_COUNT; axis++) {
                bytes->strides[axis] = i && cw_random_chance(&random, 90)
                                           ? touches[0].bytes.strides[axis]
                                           : CW_RANDOM_PICK(&random, strides);
            }
            bytes->base = 1000 + cw_random_below(&random, 2);
            bytes->spread = cw_random_below(&random, 2);
            footprints[i] = (cw_footprint){.touches = {&touches[i], 1, 1}};
            memcpy(footprints[i].extents, extents, sizeof extents);
        }
        if (cw_compare_footprints(&footprints[0], &footprints[1]) != CW_MAY_CONFLICT) {
            assert_false(blocks_meet(&touches[0].bytes, &touches[1].bytes));
            safe++;
        }
    }
    assert_true(safe > SEEDS / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_footprint_holds_each_address),
        cmocka_unit_test(a_comparison_misses_no_conflict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
