// Unit tests run on the kernel, hosted or booted, in place of the JVM: one after another, on the first
// thread.
//
//     TEST(a_zeroed_lock_is_free) {
//         CHECK(...);
//     }
//
// A failed check is reported and the test goes on. Checks may be made on any thread.
#pragma once

#include "kernel/system.h"

typedef struct {
    const char *file, *name;
    void (*run)(void);
} Test;

// The linker gathers the records, so that no list of tests is kept by hand.
#define TEST(name)                                                                            \
    static void test_##name(void);                                                            \
    __attribute__((used, section("unit_tests"))) static const Test *const test_entry_##name = \
        &(const Test){__FILE__, #name, test_##name};                                          \
    static void test_##name(void)

// These yield whether the check held.
#define CHECK(condition) test_check(condition, __FILE__, __LINE__, #condition)
#define CHECK_EQUAL(actual, expected) \
    test_check_equal((int64_t)(actual), (int64_t)(expected), __FILE__, __LINE__, #actual)
#define CHECK_STRING(actual, expected) test_check_string(actual, expected, __FILE__, __LINE__, #actual)

// A check that the rest of the function depends on.
#define REQUIRE(condition)                                     \
    do {                                                       \
        if (!(condition)) {                                    \
            test_check(false, __FILE__, __LINE__, #condition); \
            return;                                            \
        }                                                      \
    } while (0)

// What the tests were started with: the JDK, the working directory and the environment.
extern const Launch *test_launch;

bool test_check(bool holds, const char *file, int line, const char *text);
bool test_check_equal(int64_t actual, int64_t expected, const char *file, int line, const char *text);
bool test_check_string(const char *actual, const char *expected, const char *file, int line,
                       const char *text);
