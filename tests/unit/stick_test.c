// The stick's text files, as editors save them, and the watchdog's arithmetic.
#include <stdlib.h>
#include <string.h>

#include "drivers/stick/settings.h"
#include "drivers/stick/text.h"
#include "drivers/watchdog_time.h"
#include "tests/unit/test.h"

static bool decodes_as(const char *file, size_t size, const char *expected) {
    char *text = text_decode(file, &size);
    bool is_expected = CHECK_STRING(text, expected) && size == strlen(expected);
    free(text);
    return is_expected;
}

#define CHECK_DECODES(file, expected) CHECK(decodes_as(file, sizeof(file) - 1, expected))

TEST(every_encoding_of_notepad_reads_the_same) {
    CHECK_DECODES("-é€\r\n", "-é€\r\n");
    CHECK_DECODES("\xEF\xBB\xBF-é€😀", "-é€😀");
    CHECK_DECODES("\xFF\xFE-\0\xE9\0\xAC\x20\x3D\xD8\x00\xDE", "-é€😀");
    CHECK_DECODES("\xFE\xFF\0-\0\xE9\x20\xAC\xD8\x3D\xDE\x00", "-é€😀");
    CHECK_DECODES("-\0\xE9\0", "-é");
    CHECK_DECODES("\0-\0\xE9", "-é");
    CHECK_DECODES("-\xE9\x80\x9F", "-\xE9\x80\x9F"); // which happens to be UTF-8
    CHECK_DECODES("-\xE9 \x80\x9F\xFF", "-é €Ÿÿ");
    CHECK_DECODES("caf\xE9", "café");
}

TEST(odd_text_is_decoded_as_far_as_it_goes) {
    CHECK_DECODES("", "");
    CHECK_DECODES("a", "a");
    CHECK_DECODES("\xEF\xBB\xBF", "");
    CHECK_DECODES("é\uFFFD", "é\uFFFD");
    CHECK_DECODES("\xFF\xFE\x3D\xD8-\0\x3D\xD8\x01", "\uFFFD-\uFFFD");
}

static const StickSettings *parse(const char *text) {
    static StickSettings settings;
    static char copy[256];
    *(char *)mempcpy(copy, text, strlen(text)) = '\0';
    settings_parse(&settings, copy);
    return &settings;
}

TEST(settings_are_read_whatever_the_line_ends_and_spaces) {
    const StickSettings *settings = parse("# comment\r\n\r\n CPUs=3 \rpower-off\t= Yes\nenv = A=b = #c\r\n"
                                          "env = LANG=de_DE.UTF-8\ntimeout = 60");
    CHECK_STRING(settings->error, "");
    CHECK(settings->cpu_limit == 3 && settings->powers_off && settings->timeout == 60 &&
          !settings->shows_view);
    CHECK_STRING(settings->environment[0], "LANG=de_DE.UTF-8");
    CHECK_STRING(settings->environment[1], "A=b = #c");
    CHECK(!settings->environment[2]);
}

TEST(a_mistake_in_the_settings_is_given_with_its_line) {
    CHECK_STRING(parse("\r\n\r\ncpu = 2\r\nworse")->error,
                 "/ibrik/settings.txt, line 3: 'cpu' is not a setting");
    CHECK_STRING(parse("\r\rcpus = -1")->error,
                 "/ibrik/settings.txt, line 3: 'cpus = -1' needs a whole number");
    CHECK_STRING(parse("display")->error, "/ibrik/settings.txt, line 1: 'display = ' needs yes or no");
    CHECK_STRING(parse("env = A")->error, "/ibrik/settings.txt, line 1: 'env = A' needs NAME=VALUE");
    CHECK_STRING(parse("format = 2")->error, "/ibrik/settings.txt, line 1: 'format = 2' needs a later Ibrik");
}

static unsigned later(unsigned time, uint8_t mode, unsigned seconds) {
    ClockRegisters sum = clock_registers_add((ClockRegisters){time, time >> 8, time >> 16}, mode, seconds);
    return sum.hour << 16 | sum.minute << 8 | sum.second;
}

TEST(the_alarm_is_set_in_each_of_the_clocks_ways_of_counting) {
    CHECK_EQUAL(later(0x235950, CLOCK_COUNTS_24_HOURS, 19), 0x000009);
    CHECK_EQUAL(later(0x093000, CLOCK_COUNTS_24_HOURS, 3600), 0x103000);
    CHECK_EQUAL(later(0x091E00, CLOCK_COUNTS_24_HOURS | CLOCK_IS_BINARY, 3659), 0x0A1E3B);
    CHECK_EQUAL(later(0x115959, 0, 1), 0x920000); // noon
    CHECK_EQUAL(later(0x915959, 0, 1), 0x120000); // midnight
    CHECK_EQUAL(later(0x0C0000, CLOCK_IS_BINARY, 13 * 3600), 0x810000);
}
