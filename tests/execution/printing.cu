/* Device printf. test_programs.py compares the output with printing.txt. */
#include "harness/cases.cuh"

__constant__ char constant_text[] = "constant";

__global__ void print_formats(const char *global_text, int *results)
{
    __shared__ char shared_text[8];
    char local_text[] = "local?";
    local_text[5 + threadIdx.x] = 0;
    memcpy(shared_text, "shared", 7);
    results[0] = printf("no arguments, 100%%\n");
    results[1] = printf("%d %i %u %x %X %o %c\n", -42, INT32_MIN, ~0u, 0xbeef, 0xbeef, 8, 'w');
    printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%#x] [%#o] [%.4d]\n", 1, 2, -3, 4, 5, 255, 8, 6);
    printf("%hd %hu %ld %lu %lld %llx\n", short(-2), (unsigned short)65535, -1l, ~0ul, -(1ll << 40),
           0x123456789abcull);
    printf("%c %f %d %lld %c %g\n", 'a', 1.5f, 2, 3ll, 'b', 0.25);
    printf("%.2f %10.3f %-8.1f| %e %.1E %g %G %a\n", 3.14159, -2.5, 0.25, 12345.678, 0.00012, 1e10,
           1e-10, 1.0);
    printf("%f %f %.0f\n", double(INFINITY), -0.0, 1e20);
    printf("[%s] [%8s] [%-8s] [%.3s] [%s]\n", "literal", "right", "left", "truncated", "%d");
    printf("%s %s\n", global_text, constant_text);
    printf("%s %s\n", shared_text, local_text);
    printf("%p\n", (void *)0x1234);
    printf("one line, ");
    printf("two calls\n");
}

__global__ void print_in_turn()
{
    for (int turn = 2; turn >= 0; turn--) {
        if (threadIdx.x == turn * 31) {
            printf("thread %d\n", threadIdx.x);
        }
        __syncthreads();
    }
    if (threadIdx.x % 20 == 0) {
        printf("%s of four\n", "one");
    }
}

CASE(formats)
{
    Buffer<char> text(8);
    Buffer<int> results(2);
    strcpy(text, "global");
    print_formats<<<1, 1>>>(text, results);
    finish();
    printf("from the host\n");
    print_in_turn<<<1, 70>>>();
    finish();
    /* It returns the number of arguments, not of characters. */
    EXPECT_EQUAL(results[0], 0);
    EXPECT_EQUAL(results[1], 7);
}
