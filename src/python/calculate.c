/* The value of each builtin, in float64. It shares no code with what the emitter writes. */
#include <assert.h>
#include <math.h>

#include "python/evaluate.h"

/* Values that are exactly equal were made so, and a small change of the inputs keeps them so. */
static void note_gap(double *margin, double one, double other)
{
    double gap = fabs(one - other) / fmax(1, fmax(fabs(one), fabs(other)));
    *margin = gap > 0 && gap < *margin ? gap : *margin;
}

static double wrap(int64_t number)
{
    return (int32_t)(uint32_t)number;
}

double cw_py_convert(double number, cw_py_scalar scalar, double *margin)
{
    if (scalar != CW_PY_INT) {
        return scalar == CW_PY_BOOL ? number != 0 : number;
    }
    note_gap(margin, number, round(number));
    *margin = fabs(number) <= INT32_MAX ? *margin : 0;
    return fabs(number) <= INT32_MAX ? trunc(number) : 0;
}

/* Gives NAN for an operation that has no other meaning for integers. */
static double on_integers(cw_py_op op, int64_t a, int64_t b, double *margin)
{
    bool divides = op == CW_PY_OP_DIVIDE || op == CW_PY_OP_QUOTIENT || op == CW_PY_OP_REMAINDER;
    bool shifts = op == CW_PY_OP_SHIFT_LEFT || op == CW_PY_OP_SHIFT_RIGHT;
    if ((divides && b == 0) || (shifts && (b < 0 || b > 31))) {
        *margin = 0;
        return 0;
    }
    switch (op) {
    case CW_PY_OP_ATOMIC_ADD:
    case CW_PY_OP_ADD: return wrap(a + b);
    case CW_PY_OP_SUBTRACT: return wrap(a - b);
    case CW_PY_OP_NEGATE: return wrap(-a);
    case CW_PY_OP_MULTIPLY: return wrap(a * b);
    case CW_PY_OP_DIVIDE:
    case CW_PY_OP_QUOTIENT: return wrap(a / b);
    case CW_PY_OP_REMAINDER: return wrap(a % b);
    case CW_PY_OP_BITS_AND: return wrap(a & b);
    case CW_PY_OP_BITS_OR: return wrap(a | b);
    case CW_PY_OP_BITS_XOR: return wrap(a ^ b);
    case CW_PY_OP_BITS_NOT: return wrap(~a);
    case CW_PY_OP_SHIFT_LEFT: return wrap(a * ((int64_t)1 << b));
    case CW_PY_OP_SHIFT_RIGHT: return wrap(a >> b);
    default: return NAN;
    }
}

static void note_margin(cw_py_op op, double a, double b, double c, double *margin)
{
    switch (op) {
    case CW_PY_OP_CLAMP:
        note_gap(margin, a, b);
        note_gap(margin, fmax(a, b), c);
        break;
    case CW_PY_OP_LESS ... CW_PY_OP_DISAGREE:
    case CW_PY_OP_MIN ... CW_PY_OP_MAX_EACH:
    case CW_PY_OP_ATOMIC_MIN ... CW_PY_OP_ATOMIC_MAX_INT:
    case CW_PY_OP_SMOOTHSTEP: note_gap(margin, a, b); break;
    case CW_PY_OP_SIGN ... CW_PY_OP_ABS_EACH:
    case CW_PY_OP_LOG ... CW_PY_OP_CBRT: note_gap(margin, a, 0); break;
    case CW_PY_OP_POWER: note_gap(margin, b >= 0 && b == floor(b) ? 0 : a, 0); break;
    case CW_PY_OP_DIVIDE ... CW_PY_OP_MATRIX_OVER:
    case CW_PY_OP_CW_DIV: note_gap(margin, b, 0); break;
    case CW_PY_OP_FLOOR_DIVIDE:
    case CW_PY_OP_MODULO: note_gap(margin, a / b, round(a / b)); break;
    case CW_PY_OP_ROUND:
    case CW_PY_OP_RINT: note_gap(margin, a, floor(a) + 0.5); break;
    case CW_PY_OP_FLOOR:
    case CW_PY_OP_CEIL:
    case CW_PY_OP_TRUNC:
    case CW_PY_OP_FRAC: note_gap(margin, a, round(a)); break;
    case CW_PY_OP_ASIN:
    case CW_PY_OP_ACOS: note_gap(margin, fabs(a), 1); break;
    case CW_PY_OP_TAN: note_gap(margin, cos(a), 0); break;
    case CW_PY_OP_ATAN2: note_gap(margin, b < 0 ? a : hypot(a, b), 0); break;
    default: break;
    }
}

static double clamp(double x, double low, double high)
{
    return fmin(fmax(x, low), high);
}

static double on_numbers(cw_py_op op, double a, double b, double c)
{
    static double (*const functions[CW_PY_OP_COUNT])(double) = {
        [CW_PY_OP_SIN] = sin,     [CW_PY_OP_COS] = cos,     [CW_PY_OP_TAN] = tan,
        [CW_PY_OP_ATAN] = atan,   [CW_PY_OP_SINH] = sinh,   [CW_PY_OP_COSH] = cosh,
        [CW_PY_OP_TANH] = tanh,   [CW_PY_OP_EXP] = exp,     [CW_PY_OP_LOG] = log,
        [CW_PY_OP_LOG2] = log2,   [CW_PY_OP_LOG10] = log10, [CW_PY_OP_SQRT] = sqrt,
        [CW_PY_OP_CBRT] = cbrt,   [CW_PY_OP_ERF] = erf,     [CW_PY_OP_FLOOR] = floor,
        [CW_PY_OP_CEIL] = ceil,   [CW_PY_OP_ROUND] = round, [CW_PY_OP_RINT] = rint,
        [CW_PY_OP_TRUNC] = trunc,
    };
    switch (op) {
    case CW_PY_OP_ADD ... CW_PY_OP_ADD_EACH:
    case CW_PY_OP_ATOMIC_ADD ... CW_PY_OP_ATOMIC_ADD_EACH: return a + b;
    case CW_PY_OP_SUBTRACT ... CW_PY_OP_SUBTRACT_EACH: return a - b;
    case CW_PY_OP_NEGATE ... CW_PY_OP_NEGATE_EACH: return -a;
    case CW_PY_OP_MULTIPLY ... CW_PY_OP_TIMES_MATRIX:
    case CW_PY_OP_CW_MUL: return a * b;
    case CW_PY_OP_DIVIDE ... CW_PY_OP_MATRIX_OVER:
    case CW_PY_OP_CW_DIV: return a / b;
    case CW_PY_OP_FLOOR_DIVIDE: return floor(a / b);
    case CW_PY_OP_MODULO: return fmod(a, b);
    case CW_PY_OP_POWER: return pow(a, b);
    case CW_PY_OP_LESS: return a < b;
    case CW_PY_OP_AT_MOST: return a <= b;
    case CW_PY_OP_GREATER: return a > b;
    case CW_PY_OP_AT_LEAST: return a >= b;
    case CW_PY_OP_EQUAL ... CW_PY_OP_AGREE: return a == b;
    case CW_PY_OP_UNEQUAL ... CW_PY_OP_DISAGREE: return a != b;
    case CW_PY_OP_NOT: return a == 0;
    case CW_PY_OP_ASIN: return asin(clamp(a, -1, 1));
    case CW_PY_OP_ACOS: return acos(clamp(a, -1, 1));
    case CW_PY_OP_ATAN2: return atan2(a, b);
    case CW_PY_OP_DEGREES: return a * 180 / M_PI;
    case CW_PY_OP_RADIANS: return a * M_PI / 180;
    case CW_PY_OP_FRAC: return a - trunc(a);
    case CW_PY_OP_ISNAN: return isnan(a) != 0;
    case CW_PY_OP_ISINF: return isinf(a) != 0;
    case CW_PY_OP_ISFINITE: return isfinite(a) != 0;
    case CW_PY_OP_SIGN ... CW_PY_OP_SIGN_EACH: return a < 0 ? -1 : 1;
    case CW_PY_OP_STEP ... CW_PY_OP_STEP_EACH: return a < 0;
    case CW_PY_OP_ABS ... CW_PY_OP_ABS_EACH: return fabs(a);
    case CW_PY_OP_MIN ... CW_PY_OP_MIN_EACH:
    case CW_PY_OP_ATOMIC_MIN ... CW_PY_OP_ATOMIC_MIN_INT: return fmin(a, b);
    case CW_PY_OP_MAX ... CW_PY_OP_MAX_EACH:
    case CW_PY_OP_ATOMIC_MAX ... CW_PY_OP_ATOMIC_MAX_INT: return fmax(a, b);
    case CW_PY_OP_CLAMP: return clamp(a, b, c);
    case CW_PY_OP_LERP ... CW_PY_OP_LERP_MATRIX: return a + (b - a) * c;
    case CW_PY_OP_SMOOTHSTEP: c = clamp((c - a) / (b - a), 0, 1); return c * c * (3 - 2 * c);
    default: assert(functions[op]); return functions[op](a);
    }
}

static double sum_of_products(const double *a, size_t a_stride, const double *b, size_t b_stride,
                              size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i * a_stride] * b[i * b_stride];
    }
    return sum;
}

/* Gauss-Jordan elimination with the largest pivot. It gives the determinant. */
static double invert(const double *matrix, size_t n, double *inverse)
{
    double rows[CW_PY_MAX_SIZE][2 * CW_PY_MAX_SIZE] = {0};
    for (size_t i = 0; i < n; i++) {
        memcpy(rows[i], matrix + i * n, n * sizeof *matrix);
        rows[i][n + i] = 1;
    }
    double determinant = 1;
    for (size_t k = 0; k < n && determinant != 0; k++) {
        size_t best = k;
        for (size_t i = k + 1; i < n; i++) {
            best = fabs(rows[i][k]) > fabs(rows[best][k]) ? i : best;
        }
        double pivot = rows[best][k];
        determinant *= best == k ? pivot : -pivot;
        for (size_t j = 0; j < 2 * n; j++) {
            double number = rows[best][j];
            rows[best][j] = rows[k][j];
            rows[k][j] = number / pivot;
        }
        for (size_t i = 0; i < n; i++) {
            double factor = i == k ? 0 : rows[i][k];
            for (size_t j = 0; j < 2 * n; j++) {
                rows[i][j] -= factor * rows[k][j];
            }
        }
    }
    for (size_t i = 0; i < n * n; i++) {
        inverse[i] = determinant != 0 ? rows[i / n][n + i % n] : 0;
    }
    return determinant;
}

/* The result's number at `at`, for an operation that mixes components. */
static double on_composites(cw_py_op op, const double *a, const double *b, size_t n, size_t at,
                            double *margin)
{
    static const double one = 1;
    size_t row = at / n;
    size_t column = at % n;
    double inverse[CW_PY_MAX_NUMBERS] = {0};
    switch (op) {
    case CW_PY_OP_MATRIX_VECTOR: return sum_of_products(a + at * n, 1, b, 1, n);
    case CW_PY_OP_VECTOR_MATRIX: return sum_of_products(a, 1, b + at, n, n);
    case CW_PY_OP_MATRIX_MATRIX: return sum_of_products(a + row * n, 1, b + column, n, n);
    case CW_PY_OP_DOT: return sum_of_products(a, 1, b, 1, n);
    case CW_PY_OP_DDOT: return sum_of_products(a, 1, b, 1, n * n);
    case CW_PY_OP_CROSS:
        return a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3];
    case CW_PY_OP_LENGTH_SQ: return sum_of_products(a, 1, a, 1, n);
    case CW_PY_OP_LENGTH:
    case CW_PY_OP_NORMALIZE: {
        double length = sqrt(sum_of_products(a, 1, a, 1, n));
        /* The rounding error of a direction's derivative grows as 1 / length^2. */
        note_gap(margin, op == CW_PY_OP_LENGTH ? length : length * length, 0);
        return op == CW_PY_OP_LENGTH || length == 0 ? length : a[at] / length;
    }
    case CW_PY_OP_OUTER: return a[row] * b[column];
    case CW_PY_OP_SKEW:
        return row == column ? 0 : a[3 - row - column] * ((row + 1) % 3 == column ? -1 : 1);
    case CW_PY_OP_TRANSPOSE: return a[column * n + row];
    case CW_PY_OP_DIAG: return row == column ? a[row] : 0;
    case CW_PY_OP_GET_DIAG: return a[at * (n + 1)];
    case CW_PY_OP_TRACE: return sum_of_products(a, n + 1, &one, 0, n);
    default: {
        assert(op == CW_PY_OP_DETERMINANT || op == CW_PY_OP_INVERSE);
        /* A determinant that is small beside its terms has lost most of its digits. */
        double determinant = invert(a, n, inverse);
        double terms = pow(sum_of_products(a, 1, a, 1, n * n), 0.5 * (double)n);
        note_gap(margin, (fabs(determinant) + (op == CW_PY_OP_DETERMINANT)) / terms, 0);
        return op == CW_PY_OP_INVERSE ? inverse[at] : determinant;
    }
    }
}

static bool mixes_components(cw_py_op op)
{
    return (op >= CW_PY_OP_MATRIX_VECTOR && op <= CW_PY_OP_MATRIX_MATRIX) ||
           (op >= CW_PY_OP_DOT && op <= CW_PY_OP_INVERSE && op != CW_PY_OP_CW_MUL &&
            op != CW_PY_OP_CW_DIV);
}

void cw_py_calculate(const cw_py_expression *call, const cw_py_value *operands, cw_py_value *result,
                     double *margin)
{
    cw_py_op op = call->builtin->op;
    cw_py_type type = call->operands[0]->type;
    for (unsigned at = 0; at < cw_py_number_count(call->type); at++) {
        if (mixes_components(op)) {
            result->numbers[at] =
                on_composites(op, operands[0].numbers, operands[1].numbers, type.size, at, margin);
            continue;
        }
        double x[CW_PY_MAX_OPERANDS] = {0};
        for (unsigned i = 0; i < call->count; i++) {
            x[i] = operands[i].numbers[call->operands[i]->type.rank ? at : 0];
        }
        double number = NAN;
        if (cw_py_is_real(type)) {
            note_margin(op, x[0], x[1], x[2], margin);
        } else {
            number = on_integers(op, (int64_t)x[0], (int64_t)x[1], margin);
        }
        result->numbers[at] = isnan(number) ? on_numbers(op, x[0], x[1], x[2]) : number;
    }
}
