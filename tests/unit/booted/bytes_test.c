// The kernel's own memmove, memset and memcmp, against loops over single bytes.
#include <string.h>

#include "kernel/x86_64/processor.h"
#include "tests/unit/test.h"

enum { BUFFER_SIZE = 5000, ORIGIN = 70 };
static uint8_t buffer[BUFFER_SIZE];

static uint8_t pattern(size_t index) {
    return index * 7 + index / 251;
}

static size_t next_size(size_t size) {
    return size < 140 ? size + 1 : size * 3;
}

static size_t fill_around(size_t size) {
    size_t extent = size + 2 * ORIGIN;
    for (size_t i = 0; i < extent; i++)
        buffer[i] = pattern(i);
    return extent;
}

TEST(memmove_copies_with_any_overlap) {
    for (size_t size = 0; size < BUFFER_SIZE; size = next_size(size))
        for (size_t to = 0; to<2 * ORIGIN; to += to> ORIGIN - 5 && to < ORIGIN + 5 ? 1 : 11) {
            size_t extent = fill_around(size);
            memmove(buffer + to, buffer + ORIGIN, size);
            for (size_t i = 0; i < extent; i++)
                REQUIRE(buffer[i] == pattern(i - to < size ? i - to + ORIGIN : i));
        }
}

TEST(memset_fills_no_more_than_asked) {
    for (size_t size = 0; size < BUFFER_SIZE; size = next_size(size)) {
        size_t extent = fill_around(size);
        memset(buffer + ORIGIN, -2, size);
        for (size_t i = 0; i < extent; i++)
            REQUIRE(buffer[i] == (i - ORIGIN < size ? 0xFE : pattern(i)));
    }
}

TEST(string_instructions_give_the_same_results) {
    static uint8_t copy[BUFFER_SIZE];
    volatile size_t size = BUFFER_SIZE - 1;
    bool had_fast_strings = processor.has_fast_strings;
    processor.has_fast_strings = true;
    memset(buffer, 3, size);
    memcpy(copy, buffer, size);
    processor.has_fast_strings = had_fast_strings;
    CHECK(copy[0] == 3 && copy[size - 1] == 3 && copy[size] == 0 && memcmp(copy, buffer, size) == 0);
}

TEST(memcmp_orders_by_the_first_difference_unsigned) {
    for (volatile size_t at = 0; at < 20; at++) {
        uint8_t low[24] = {0}, high[24] = {0};
        high[at] = 0x80;
        low[at + 1] = 0xFF;
        CHECK(memcmp(low, high, at) == 0 && memcmp(low, high, at + 2) < 0 && memcmp(high, low, at + 4) > 0);
    }
}
