// A program of named cases. Each runs in a process of its own, since a kernel's fault is for good.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Case {
    static inline Case *first;
    const char *name;
    void (*run)();
    Case *next;

    Case(const char *case_name, void (*body)()) : name(case_name), run(body), next(first)
    {
        first = this;
    }
};

// pytest runs every CASE and expects silence. A SCENARIO has a test that reads its output.
#define CASE(name)                        \
    static void name();                   \
    static Case name##_case(#name, name); \
    static void name()
#define SCENARIO(name) CASE(name)

inline void expect_equal(long long actual, long long expected, const char *text, int line)
{
    if (actual != expected) {
        fprintf(stderr, "line %d: %s is %lld, not %lld\n", line, text, actual, expected);
        _Exit(1);
    }
}

#define EXPECT(actual, expected) expect_equal(actual, expected, #actual, __LINE__)
#define CHECK(...) expect_equal(bool(__VA_ARGS__), true, #__VA_ARGS__, __LINE__)
#define OK(call) EXPECT(call, cudaSuccess)

template <class T = int> T *device_array(size_t count = 1)
{
    T *array = nullptr;
    OK(cudaMalloc(&array, count * sizeof(T)));
    OK(cudaMemset(array, 0, count * sizeof(T)));
    return array;
}

template <class T = int> T *pinned_array(size_t count = 1)
{
    T *array = nullptr;
    OK(cudaMallocHost(&array, count * sizeof(T)));
    memset(array, 0, count * sizeof(T));
    return array;
}

template <class T> T fetch(const T *pointer)
{
    T value;
    OK(cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

int main(int count, char **arguments)
{
    for (Case *entry = Case::first; entry && count == 2; entry = entry->next) {
        if (strcmp(entry->name, arguments[1]) == 0) {
            entry->run();
            return 0;
        }
    }
    fprintf(stderr, "no such case\n");
    return 2;
}
