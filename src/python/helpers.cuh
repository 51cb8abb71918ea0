// What emitted code may need. helpers.c copies the sections that a kernel uses, in this order.
//
// A section starts with `//: KEYS < NEEDS`. A key is a row of builtins.def or a name for other
// sections to need, and @cuda or @cpu limits the section to one device. `product(a, b)` is copied
// as `a * b` unless the kernel needs unfused products, so its operands must be simple.
// clang-format off
//: PRODUCT @cuda
// The backward kernel finds an extremum by computing it again, so no product may be fused.
__device__ float product(float a, float b) { return __fmul_rn(a, b); }
__device__ double product(double a, double b) { return __dmul_rn(a, b); }
//: PRODUCT @cpu
// The backward kernel finds an extremum by computing it again, so no product may be fused.
template <typename T> __device__ T product(T a, T b)
{
    volatile T rounded = a * b;
    return rounded;
}
//: VEC
template <int N, typename T> struct vec {
    T items[N];
    __device__ T &operator[](int i) { return items[i]; }
    __device__ const T &operator[](int i) const { return items[i]; }
};
//: MAT < VEC
template <int N, typename T> using mat = vec<N, vec<N, T>>; // by rows
//: ALIASES
//: ADD_TO < VEC
template <int N, typename T> __device__ void operator+=(vec<N, T> &a, const vec<N, T> &b)
{
    for (int i = 0; i < N; ++i) a[i] += b[i];
}
//: SUBTRACT_FROM < VEC
template <int N, typename T> __device__ void operator-=(vec<N, T> &a, const vec<N, T> &b)
{
    for (int i = 0; i < N; ++i) a[i] -= b[i];
}
//: ADD_EACH < VEC
template <int N, typename T> __device__ vec<N, T> operator+(vec<N, T> a, const vec<N, T> &b)
{
    for (int i = 0; i < N; ++i) a[i] = a[i] + b[i];
    return a;
}
//: SUBTRACT_EACH < VEC
template <int N, typename T> __device__ vec<N, T> operator-(vec<N, T> a, const vec<N, T> &b)
{
    for (int i = 0; i < N; ++i) a[i] = a[i] - b[i];
    return a;
}
//: NEGATE_EACH < VEC
template <int N, typename T> __device__ vec<N, T> operator-(vec<N, T> a)
{
    for (int i = 0; i < N; ++i) a[i] = -a[i];
    return a;
}
//: VECTOR_TIMES < VEC
template <int N, typename T> __device__ vec<N, T> operator*(vec<N, T> a, T s)
{
    for (int i = 0; i < N; ++i) a[i] = product(a[i], s);
    return a;
}
//: TIMES_VECTOR < VEC
template <int N, typename T> __device__ vec<N, T> operator*(T s, vec<N, T> a)
{
    for (int i = 0; i < N; ++i) a[i] = product(s, a[i]);
    return a;
}
//: MATRIX_TIMES < MAT VECTOR_TIMES
template <int N, typename T> __device__ mat<N, T> operator*(mat<N, T> m, T s)
{
    for (int i = 0; i < N; ++i) m[i] = m[i] * s;
    return m;
}
//: TIMES_MATRIX < MAT TIMES_VECTOR
template <int N, typename T> __device__ mat<N, T> operator*(T s, mat<N, T> m)
{
    for (int i = 0; i < N; ++i) m[i] = s * m[i];
    return m;
}
//: VECTOR_OVER MATRIX_OVER < VEC
template <int N, typename T, typename S> __device__ vec<N, T> operator/(vec<N, T> a, S s)
{
    for (int i = 0; i < N; ++i) a[i] = a[i] / s;
    return a;
}
//: FLOOR_DIVIDE
template <typename T> __device__ T floor_divide(T a, T b) { return std::floor(a / b); }
//: ASIN
template <typename T> __device__ T arcsine(T x) { return std::asin(x < -1 ? -1 : x > 1 ? 1 : x); }
//: ACOS
template <typename T> __device__ T arccosine(T x) { return std::acos(x < -1 ? -1 : x > 1 ? 1 : x); }
//: DEGREES
template <typename T> __device__ T degrees(T x) { return product(x, T(57.29577951308232)); }
//: RADIANS
template <typename T> __device__ T radians(T x) { return product(x, T(0.017453292519943295)); }
//: FRAC
template <typename T> __device__ T frac(T x) { return x - std::trunc(x); }
//: INVERSE_OR_ZERO
template <typename T> __device__ T inverse_or_zero(T x) { return x != 0 ? 1 / x : 0; }
//: ISNAN ISINF ISFINITE @cpu
using std::isfinite;
using std::isinf;
using std::isnan;
//: ABS_INT MIN_INT MAX_INT @cpu
__device__ int abs(int a) { return a < 0 ? -a : a; }
__device__ int min(int a, int b) { return a < b ? a : b; }
__device__ int max(int a, int b) { return a > b ? a : b; }
//: SIGN
template <typename T> __device__ T sign(T x) { return x < 0 ? -1 : 1; }
//: SIGN_EACH < VEC SIGN
template <int N, typename T> __device__ vec<N, T> sign(vec<N, T> a)
{
    for (int i = 0; i < N; ++i) a[i] = sign(a[i]);
    return a;
}
//: STEP
template <typename T> __device__ T is_negative(T x) { return x < 0 ? 1 : 0; }
//: STEP_EACH < VEC STEP
template <int N, typename T> __device__ vec<N, T> is_negative(vec<N, T> a)
{
    for (int i = 0; i < N; ++i) a[i] = is_negative(a[i]);
    return a;
}
//: ABS_EACH < VEC
template <int N, typename T> __device__ vec<N, T> abs_each(vec<N, T> a)
{
    for (int i = 0; i < N; ++i) a[i] = std::fabs(a[i]);
    return a;
}
//: MIN_EACH < VEC
template <int N, typename T> __device__ vec<N, T> min_each(vec<N, T> a, const vec<N, T> &b)
{
    for (int i = 0; i < N; ++i) a[i] = std::fmin(a[i], b[i]);
    return a;
}
//: MAX_EACH < VEC
template <int N, typename T> __device__ vec<N, T> max_each(vec<N, T> a, const vec<N, T> &b)
{
    for (int i = 0; i < N; ++i) a[i] = std::fmax(a[i], b[i]);
    return a;
}
//: CLAMP
template <typename T> __device__ T clamp(T x, T low, T high)
{
    x = x > low ? x : low;
    return x < high ? x : high;
}
//: LERP
template <typename T> __device__ T lerp(T a, T b, T t)
{
    T rest = 1 - t;
    return product(a, rest) + product(b, t);
}
//: LERP_VECTOR LERP_MATRIX < VEC LERP
template <int N, typename T, typename S> __device__ vec<N, T> lerp(vec<N, T> a, const vec<N, T> &b, S t)
{
    for (int i = 0; i < N; ++i) a[i] = lerp(a[i], b[i], t);
    return a;
}
//: SMOOTHSTEP < CLAMP
template <typename T> __device__ T smoothstep(T low, T high, T x)
{
    T t = clamp((x - low) / (high - low), T(0), T(1));
    T rise = 3 - 2 * t;
    return product(t * t, rise);
}
//: DOT < VEC
template <int N, typename T> __device__ T dot(const vec<N, T> &a, const vec<N, T> &b)
{
    T sum = 0;
    for (int i = 0; i < N; ++i) sum += product(a[i], b[i]);
    return sum;
}
//: CROSS < VEC
template <typename T> __device__ vec<3, T> cross(const vec<3, T> &a, const vec<3, T> &b)
{
    return {product(a[1], b[2]) - product(a[2], b[1]),
            product(a[2], b[0]) - product(a[0], b[2]),
            product(a[0], b[1]) - product(a[1], b[0])};
}
//: LENGTH < DOT
template <int N, typename T> __device__ T length(const vec<N, T> &a) { return std::sqrt(dot(a, a)); }
//: LENGTH_SQ < DOT
template <int N, typename T> __device__ T length_sq(const vec<N, T> &a) { return dot(a, a); }
//: NORMALIZE < LENGTH VECTOR_OVER
template <int N, typename T> __device__ vec<N, T> normalize(const vec<N, T> &a)
{
    T size = length(a);
    return size > 0 ? a / size : vec<N, T>{};
}
//: CW_MUL < VEC
template <typename T> __device__ T mul_each(T a, T b) { return product(a, b); }
template <int N, typename T> __device__ vec<N, T> mul_each(vec<N, T> a, vec<N, T> b)
{
    for (int i = 0; i < N; ++i) a[i] = mul_each(a[i], b[i]);
    return a;
}
//: CW_DIV < VEC
template <typename T> __device__ T div_each(T a, T b) { return a / b; }
template <int N, typename T> __device__ vec<N, T> div_each(vec<N, T> a, vec<N, T> b)
{
    for (int i = 0; i < N; ++i) a[i] = div_each(a[i], b[i]);
    return a;
}
//: MATRIX_VECTOR < MAT DOT
template <int N, typename T> __device__ vec<N, T> mul(const mat<N, T> &m, const vec<N, T> &v)
{
    vec<N, T> result;
    for (int i = 0; i < N; ++i) result[i] = dot(m[i], v);
    return result;
}
//: VECTOR_MATRIX < MAT
template <int N, typename T> __device__ vec<N, T> mul(const vec<N, T> &v, const mat<N, T> &m)
{
    vec<N, T> result{};
    for (int i = 0; i < N; ++i)
        for (int j = 0; j < N; ++j) result[j] += product(v[i], m[i][j]);
    return result;
}
//: MATRIX_MATRIX < VECTOR_MATRIX
template <int N, typename T> __device__ mat<N, T> mul(const mat<N, T> &a, const mat<N, T> &b)
{
    mat<N, T> result;
    for (int i = 0; i < N; ++i) result[i] = mul(a[i], b);
    return result;
}
//: OUTER < MAT TIMES_VECTOR
template <int N, typename T> __device__ mat<N, T> outer(const vec<N, T> &a, const vec<N, T> &b)
{
    mat<N, T> result;
    for (int i = 0; i < N; ++i) result[i] = a[i] * b;
    return result;
}
//: SKEW < MAT
template <typename T> __device__ mat<3, T> skew(const vec<3, T> &v)
{
    return {{{0, -v[2], v[1]}, {v[2], 0, -v[0]}, {-v[1], v[0], 0}}};
}
//: UNSKEW < MAT
template <typename T> __device__ vec<3, T> unskew(const mat<3, T> &m)
{
    return {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]};
}
//: TRANSPOSE < MAT
template <int N, typename T> __device__ mat<N, T> transpose(const mat<N, T> &m)
{
    mat<N, T> result;
    for (int i = 0; i < N; ++i)
        for (int j = 0; j < N; ++j) result[i][j] = m[j][i];
    return result;
}
//: DDOT < MAT DOT
template <int N, typename T> __device__ T ddot(const mat<N, T> &a, const mat<N, T> &b)
{
    T sum = 0;
    for (int i = 0; i < N; ++i) sum += dot(a[i], b[i]);
    return sum;
}
//: DIAG < MAT
template <int N, typename T> __device__ mat<N, T> diag(const vec<N, T> &v)
{
    mat<N, T> result{};
    for (int i = 0; i < N; ++i) result[i][i] = v[i];
    return result;
}
//: GET_DIAG < MAT
template <int N, typename T> __device__ vec<N, T> get_diag(const mat<N, T> &m)
{
    vec<N, T> result;
    for (int i = 0; i < N; ++i) result[i] = m[i][i];
    return result;
}
//: TRACE < MAT
template <int N, typename T> __device__ T trace(const mat<N, T> &m)
{
    T sum = 0;
    for (int i = 0; i < N; ++i) sum += m[i][i];
    return sum;
}
//: IDENTITY < MAT
template <int N, typename T> __device__ mat<N, T> identity_like(const mat<N, T> &)
{
    mat<N, T> result{};
    for (int i = 0; i < N; ++i) result[i][i] = 1;
    return result;
}
//: DETERMINANT < MAT
template <typename T> __device__ T determinant(const mat<1, T> &m) { return m[0][0]; }
template <int N, typename T> __device__ T determinant(const mat<N, T> &m);

template <int N, typename T> __device__ T cofactor(const mat<N, T> &m, int row, int column)
{
    mat<N - 1, T> rest;
    for (int i = 0; i < N - 1; ++i)
        for (int j = 0; j < N - 1; ++j) rest[i][j] = m[i + (i >= row)][j + (j >= column)];
    return (row + column) % 2 ? -determinant(rest) : determinant(rest);
}

template <int N, typename T> __device__ T determinant(const mat<N, T> &m)
{
    T sum = 0;
    for (int j = 0; j < N; ++j) sum += product(m[0][j], cofactor(m, 0, j));
    return sum;
}
//: COFACTORS < DETERMINANT
template <int N, typename T> __device__ mat<N, T> cofactors(const mat<N, T> &m)
{
    mat<N, T> result;
    for (int i = 0; i < N; ++i)
        for (int j = 0; j < N; ++j) result[i][j] = cofactor(m, i, j);
    return result;
}
//: INVERSE < COFACTORS TRANSPOSE MATRIX_OVER
template <int N, typename T> __device__ mat<N, T> inverse(const mat<N, T> &m)
{
    T scale = determinant(m);
    return scale != 0 ? transpose(cofactors(m)) / scale : mat<N, T>{};
}
//: ATOMIC_ADD_EACH @cuda < VEC
template <typename T> __device__ T atomic_add(T *target, T value) { return atomicAdd(target, value); }
template <int N, typename T> __device__ vec<N, T> atomic_add(vec<N, T> *target, vec<N, T> value)
{
    for (int i = 0; i < N; ++i) value[i] = atomic_add(&(*target)[i], value[i]);
    return value;
}
//: SWAP @cuda
// Stores `value` if the target still has the bits of `*seen`. Otherwise it updates `*seen`.
__device__ bool try_swap(float *target, float *seen, float value)
{
    int expected = __float_as_int(*seen);
    int found = atomicCAS((int *)target, expected, __float_as_int(value));
    *seen = __int_as_float(found);
    return found == expected;
}

__device__ bool try_swap(double *target, double *seen, double value)
{
    unsigned long long expected = __double_as_longlong(*seen);
    unsigned long long found = atomicCAS((unsigned long long *)target, expected, __double_as_longlong(value));
    *seen = __longlong_as_double(found);
    return found == expected;
}
//: ATOMIC_MIN @cuda < SWAP
template <typename T> __device__ T atomic_min(T *target, T value)
{
    T seen = *(volatile T *)target;
    while (value < seen && !try_swap(target, &seen, value)) {}
    return seen;
}
//: ATOMIC_MAX @cuda < SWAP
template <typename T> __device__ T atomic_max(T *target, T value)
{
    T seen = *(volatile T *)target;
    while (value > seen && !try_swap(target, &seen, value)) {}
    return seen;
}
//: ATOMIC_TAKE @cuda
// Gives the value to one thread, and zero to any after it.
__device__ float atomic_take(float *target) { return atomicExch(target, 0.0f); }
__device__ double atomic_take(double *target)
{
    return __longlong_as_double(atomicExch((unsigned long long *)target, 0));
}
//: ATOMIC_ADD @cpu
template <typename T> __device__ T fetch_add(T *target, T value)
{
    T old = *target;
    *target += value;
    return old;
}
//: ATOMIC_ADD_EACH @cpu < ADD_TO ATOMIC_ADD
//: ATOMIC_MIN ATOMIC_MIN_INT @cpu
template <typename T> __device__ T fetch_min(T *target, T value)
{
    T old = *target;
    *target = value < old ? value : old;
    return old;
}
//: ATOMIC_MAX ATOMIC_MAX_INT @cpu
template <typename T> __device__ T fetch_max(T *target, T value)
{
    T old = *target;
    *target = value > old ? value : old;
    return old;
}
//: ATOMIC_TAKE @cpu
// Gives the value to one thread, and zero to any after it.
template <typename T> __device__ T take(T *target)
{
    T old = *target;
    *target = 0;
    return old;
}
