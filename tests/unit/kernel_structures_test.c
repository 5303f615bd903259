#include <string.h>

#include "kernel/bitmap.h"
#include "kernel/chacha.h"
#include "kernel/clock.h"
#include "kernel/deadline_heap.h"
#include "kernel/symbols.h"
#include "tests/unit/test.h"

TEST(a_bitmap_finds_the_lowest_aligned_run) {
    uint64_t bitmap[4] = {0};
    bitmap_change(bitmap, 0, 3, true);
    bitmap_change(bitmap, 60, 70, true);
    CHECK_EQUAL(bitmap_find_clear_run(bitmap, 0, 256, 57, 1), 3);
    CHECK_EQUAL(bitmap_find_clear_run(bitmap, 0, 256, 58, 1), 130);
    CHECK_EQUAL(bitmap_find_clear_run(bitmap, 0, 256, 32, 32), 160);
    CHECK_EQUAL(bitmap_find_clear_run(bitmap, 0, 191, 32, 32), BITMAP_NO_RUN);
    bitmap_change(bitmap, 60, 70, false);
    CHECK_EQUAL(bitmap_find(bitmap, 3, 256, true), 256);
}

TEST(deadlines_come_out_in_order_after_removals) {
    enum { COUNT = 1009, STEP = 389 }; // primes, so the steps visit every deadline once
    static DeadlineNode nodes[COUNT];
    DeadlineHeap heap = {0};
    for (size_t i = 0; i < COUNT; i++)
        deadline_heap_insert(&heap, &nodes[i * STEP % COUNT], i * STEP % COUNT);
    for (size_t i = 0; i < COUNT; i += 2)
        deadline_heap_remove(&heap, &nodes[i]);
    deadline_heap_remove(&heap, &nodes[0]);
    for (size_t i = 1; i < COUNT; i += 2) {
        REQUIRE(heap.root == &nodes[i]);
        deadline_heap_remove(&heap, heap.root);
    }
    CHECK(!heap.root);
}

TEST(chacha_gives_the_block_of_rfc_8439) {
    const uint32_t position[] = {1, 0x09000000, 0x4a000000, 0};
    uint32_t key[CHACHA_KEY_WORDS], block[CHACHA_BLOCK_WORDS];
    for (size_t i = 0; i < sizeof key; i++)
        ((uint8_t *)key)[i] = i;
    chacha_block(key, position, block);
    CHECK(block[0] == 0xe4e7f110 && block[1] == 0x15593bd1 && block[15] == 0x4e3c50a2);
}

TEST(entropy_does_not_repeat) {
    char first[65] = {0}, second[65] = {0};
    entropy_fill(first, 64);
    entropy_fill(second, 64);
    CHECK(memcmp(first, second, 32) != 0 && memcmp(first, first + 32, 32) != 0 && first[64] == 0);
}

TEST(code_addresses_have_names) {
    size_t offset = 0;
    CHECK_STRING(symbols_find((uintptr_t)chacha_block + 5, &offset), "chacha_block");
    CHECK_EQUAL(offset, 5);
    CHECK(!symbols_find(0, &offset));
}

TEST(the_wall_clock_shows_this_century) {
    uint64_t year = 1970 + clock_wall() / SECOND / 31556952;
    CHECK(year >= 2024 && year < 2100);
}
