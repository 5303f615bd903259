// Runs the tests whose file or name contains one of the arguments, or all of them.
#include "tests/unit/test.h"

#include <string.h>

extern const Test *const first_test[] __asm__("__start_unit_tests");
extern const Test *const end_of_tests[] __asm__("__stop_unit_tests");

const Launch *test_launch;
static _Atomic unsigned failed_checks;

bool test_check(bool holds, const char *file, int line, const char *text) {
    if (!holds) {
        failed_checks++;
        system_print(1, "%s:%d: check failed: %s\n", file, line, text);
    }
    return holds;
}

bool test_check_equal(int64_t actual, int64_t expected, const char *file, int line, const char *text) {
    if (test_check(actual == expected, file, line, text))
        return true;
    system_print(1, "    is %ld (%#lx), expected %ld (%#lx)\n", actual, actual, expected, expected);
    return false;
}

bool test_check_string(const char *actual, const char *expected, const char *file, int line,
                       const char *text) {
    if (test_check(actual && strcmp(actual, expected) == 0, file, line, text))
        return true;
    system_print(1, "    is \"%s\", expected \"%s\"\n", actual ? actual : "(null)", expected);
    return false;
}

static bool is_selected(const Test *test, const Launch *launch) {
    for (int i = 0; i < launch->argument_count; i++)
        if (strstr(test->file, launch->arguments[i]) || strstr(test->name, launch->arguments[i]))
            return true;
    return launch->argument_count == 0;
}

// The name is printed first, so that a test that panics or hangs is known.
static bool passes(const Test *test) {
    system_print(1, "RUN %s:%s\n", test->file, test->name);
    failed_checks = 0;
    test->run();
    system_print(1, "%s %s:%s\n", failed_checks ? "FAIL" : "PASS", test->file, test->name);
    return failed_checks == 0;
}

_Noreturn void program_main(const Launch *launch) {
    unsigned passed = 0, failed = 0;
    test_launch = launch;
    for (const Test *const *test = first_test; test < end_of_tests; test++)
        if (is_selected(*test, launch))
            *(passes(*test) ? &passed : &failed) += 1;
    system_print(1, "%u passed, %u failed\n", passed, failed);
    system_exit(failed != 0);
}
