#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/runtime/log_queue.h"
#include "tests/unit/test.h"
#include "tests/unit/threads.h"

static LogQueueState PRINTF_LIKE(2) add(uint64_t time, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    LogQueueState state = log_queue_add((LogHeading){time, "gc", LOG_INFO}, format, arguments);
    va_end(arguments);
    return state;
}

static const char *take(void) {
    static char message[LOG_MESSAGE_SIZE];
    return log_queue_take(&(LogHeading){0}, message) ? message : "nothing";
}

TEST(a_queued_line_reads_as_if_formatted_at_once) {
    REQUIRE(log_queue_allocate());
    char name[] = "eden", unended[3] = {'a', 'b', 'c'};
    add(0, "%-6s|%3u%%|%d|%" PRIu64 "|%.3fms|%*zu|%.*s|%.2s|%#lx|%c|%hhd|%g", name, 7U, -1, UINT64_MAX, 1.25,
        4, (size_t)9, 3, unended, unended, 255UL, 'x', (signed char)-3, 0.5);
    add(0, "plain");
    name[0] = unended[0] = '?';
    CHECK_STRING(take(), "eden  |  7%|-1|18446744073709551615|1.250ms|   9|abc|ab|0xff|x|-3|0.5");
    CHECK_STRING(take(), "plain");
    CHECK_STRING(take(), "nothing");
}

TEST(a_full_buffer_refuses_and_long_strings_are_cut) {
    static char text[4 * LOG_MESSAGE_SIZE];
    REQUIRE(log_queue_allocate());
    memset(text, 'x', sizeof text - 1);
    thread_defer_preemption(thread_current());
    unsigned count = 0, warnings = 0;
    for (LogQueueState state; (state = add(0, "%s%s", text, text)) != LOG_QUEUE_FULL; count++)
        warnings += state == LOG_QUEUE_HALF_FULL;
    thread_allow_preemption(thread_current());
    CHECK(warnings > count / 3 && warnings < count * 2 / 3);
    while (count--)
        CHECK_EQUAL(strlen(take()), LOG_MESSAGE_SIZE - 1);
    CHECK_STRING(take(), "nothing");
}

enum { WRITER_COUNT = 4, LINE_COUNT = 4000 };

static void add_numbers(unsigned writer, UNUSED void *argument) {
    for (unsigned i = 0; i < LINE_COUNT; i++) {
        while (add(writer, "%u %.*s", i, (int)(i % 17), "of changing length") == LOG_QUEUE_FULL)
            test_nap();
        if (i % 64 == 0)
            thread_yield();
    }
}

TEST(each_threads_lines_keep_their_order_across_cores) {
    REQUIRE(log_queue_allocate());
    ThreadGroup group;
    unsigned next[WRITER_COUNT] = {0}, misplaced = 0;
    group_start(&group, WRITER_COUNT, add_numbers, NULL);
    for (unsigned taken = 0; taken < WRITER_COUNT * LINE_COUNT; taken++) {
        LogHeading heading;
        char message[LOG_MESSAGE_SIZE];
        while (!log_queue_take(&heading, message))
            test_nap();
        misplaced += strtoul(message, NULL, 10) != next[heading.time]++;
    }
    group_join(&group);
    CHECK_EQUAL(misplaced, 0);
}
