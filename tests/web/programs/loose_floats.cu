// Prints the largest error of each function, in units in the last place. The host's long double
// gives the right answers.
#include <cmath>
#include <cstdio>

constexpr int COUNT = 1 << 14;

template <class T> struct Sample {
    T x, y, result;
};

template <class T, class Function> __global__ void apply(Sample<T> *samples, Function function)
{
    Sample<T> &own = samples[blockIdx.x * blockDim.x + threadIdx.x];
    own.result = function(own.x, own.y);
}

template <class T, class Function>
void measure(const char *name, double low, double high, Function function,
             long double (*exact)(long double, long double))
{
    Sample<T> *samples = nullptr;
    cudaMallocManaged(&samples, COUNT * sizeof *samples);
    for (int i = 0; i < COUNT; i++) {
        samples[i] = {T(low + (high - low) * fmod(i * 0.6180339887498949, 1)),
                      T(0.5 + 7 * fmod(i * 0.7548776662466927, 1)), NAN};
    }
    apply<<<COUNT / 64, 64>>>(samples, function);
    cudaDeviceSynchronize();
    double worst = 0;
    for (int i = 0; i < COUNT; i++) {
        long double wanted = exact(samples[i].x, samples[i].y);
        T size = fabsl(wanted);
        double error =
            fabsl(samples[i].result - wanted) / (std::nextafter(size, T(INFINITY)) - size);
        worst = error <= worst ? worst : std::isnan(error) ? INFINITY : error;
    }
    printf("%s %s %.1f\n", sizeof(T) == 4 ? "f32" : "f64", name, worst);
    cudaFree(samples);
}

#define MEASURE(name, low, high, expression)                                  \
    measure<T>(                                                               \
        name, low, high, [] __device__(T x, T y) -> T { return expression; }, \
        [](long double x, long double y) -> long double { return expression; })

template <class T> void measure_all()
{
    MEASURE("divide", -100, 100, x / y);
    MEASURE("sqrt", 0, 1000, sqrt(x));
    MEASURE("exp", -80, 80, exp(x));
    MEASURE("exp2", -100, 100, exp2(x));
    MEASURE("expm1", -10, 10, expm1(x));
    MEASURE("log", 0.001, 1000, log(x));
    MEASURE("log1p", -0.9, 10, log1p(x));
    MEASURE("pow", 0.01, 100, pow(x, y));
    MEASURE("cbrt", -1000, 1000, cbrt(x));
    MEASURE("sin", -1000, 1000, sin(x));
    MEASURE("cos", -1000, 1000, cos(x));
    MEASURE("tan", -1000, 1000, tan(x));
    MEASURE("asin", -1, 1, asin(x));
    MEASURE("atan2", -100, 100, atan2(x, y));
    MEASURE("sinh", -80, 80, sinh(x));
    MEASURE("tanh", -10, 10, tanh(x));
    MEASURE("erf", -4, 4, erf(x));
    MEASURE("fmod", -1000, 1000, fmod(x, y));
}

int main(int count, char **)
{
    measure_all<float>();
    if (count > 1) {
        measure_all<double>();
    }
    return cudaGetLastError();
}
