#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/fault.h"
#include "kernel/page_table.h"
#include "kernel/physical.h"
#include "tests/unit/test.h"
#include "tests/unit/threads.h"

static PageEntry entry_at(const void *address, size_t expected_page_size) {
    size_t page_size = 0;
    const PageEntry *entry = page_table_find(address, &page_size);
    CHECK_EQUAL(page_size, expected_page_size);
    return entry ? *entry : 0;
}

static bool holds_only(const char *bytes, size_t size, char value) {
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// Threads of earlier tests may still be giving their stacks back.
static size_t settled_free_bytes(void) {
    size_t earlier;
    do {
        earlier = physical_free_bytes();
        for (unsigned i = 0; i < 10; i++)
            test_nap();
    } while (earlier != physical_free_bytes());
    return earlier;
}

TEST(frames_are_aligned_and_counted) {
    size_t free_before = settled_free_bytes();
    uintptr_t large = physical_allocate(LARGE_PAGE_SIZE, LARGE_PAGE_SIZE);
    uintptr_t run = physical_allocate(12 * KIB, 64 * KIB);
    CHECK(large && large % LARGE_PAGE_SIZE == 0 && run && run % (64 * KIB) == 0);
    CHECK_EQUAL(physical_free_bytes(), free_before - LARGE_PAGE_SIZE - 12 * KIB);
    physical_free(run, 12 * KIB);
    physical_free(large + MIB, MIB);
    physical_free(large, MIB);
    CHECK_EQUAL(physical_free_bytes(), free_before);
}

TEST(a_committed_range_has_page_table_entries_and_leaks_nothing) {
    size_t free_before = settled_free_bytes(), size = LARGE_PAGE_SIZE + 2 * SMALL_PAGE_SIZE;
    char *start = virtual_reserve(size);
    entry_at(start, 0);
    REQUIRE(virtual_commit(start, size, COMMIT_ZEROED) == STATUS_OK);
    PageEntry data = PAGE_PRESENT | PAGE_WRITABLE | PAGE_NO_EXECUTE;
    CHECK_EQUAL(entry_at(start, LARGE_PAGE_SIZE) & data, data);
    CHECK_EQUAL(entry_at(start + size - 1, SMALL_PAGE_SIZE) & data, data);
    entry_at(start + size, 0);
    CHECK(holds_only(start, size, 0));
    virtual_release(start, size);
    entry_at(start, 0);
    CHECK_EQUAL(physical_free_bytes(), free_before);
}

TEST(decommitting_part_of_a_large_page_keeps_the_rest) {
    char *start = virtual_reserve(LARGE_PAGE_SIZE), *hole = start + MIB;
    REQUIRE(virtual_commit(start, LARGE_PAGE_SIZE, COMMIT_UNINITIALIZED) == STATUS_OK);
    memset(start, 7, LARGE_PAGE_SIZE);
    virtual_decommit(hole, SMALL_PAGE_SIZE);
    CHECK(!virtual_is_committed(hole) && virtual_is_committed(hole - 1));
    CHECK_EQUAL(virtual_commit(hole, SMALL_PAGE_SIZE, COMMIT_ZEROED), STATUS_OK);
    CHECK(holds_only(start, MIB, 7) && holds_only(hole, SMALL_PAGE_SIZE, 0) && hole[SMALL_PAGE_SIZE] == 7);
    virtual_release(start, LARGE_PAGE_SIZE);
}

TEST(a_moved_range_keeps_its_frames) {
    size_t free_before = settled_free_bytes(), size = 2 * LARGE_PAGE_SIZE;
    char *first = virtual_reserve(4 * size), *second = first + size, *unaligned = second + size + 12 * KIB;
    REQUIRE(virtual_commit(first, size, COMMIT_UNINITIALIZED) == STATUS_OK);
    memset(first, 9, size);
    PageEntry entry = entry_at(first, LARGE_PAGE_SIZE);
    CHECK_EQUAL(virtual_move(first, second, size), STATUS_OK);
    CHECK_EQUAL(entry_at(second, LARGE_PAGE_SIZE), entry);
    entry_at(first, 0);
    CHECK_EQUAL(virtual_move(second, unaligned, size), STATUS_OK);
    CHECK_EQUAL(entry_at(unaligned, SMALL_PAGE_SIZE) & PAGE_FRAME_MASK, entry & PAGE_FRAME_MASK);
    CHECK(holds_only(unaligned, size, 9));
    virtual_release(first, 4 * size);
    CHECK_EQUAL(physical_free_bytes(), free_before);
}

TEST(a_batch_moves_each_of_its_ranges) {
    size_t free_before = settled_free_bytes(), size = LARGE_PAGE_SIZE;
    char *start = virtual_reserve(4 * size);
    REQUIRE(virtual_commit(start, 2 * size, COMMIT_UNINITIALIZED) == STATUS_OK);
    memset(start, 1, size);
    memset(start + size, 2, size);
    const PageMove moves[] = {{start, start + 3 * size, size}, {start + size, start + 2 * size, size}};
    CHECK_EQUAL(virtual_move_all(moves, COUNT_OF(moves)), STATUS_OK);
    CHECK(!virtual_is_committed(start) && !virtual_is_committed(start + size));
    CHECK(holds_only(start + 3 * size, size, 1) && holds_only(start + 2 * size, size, 2));
    virtual_release(start, 4 * size);
    CHECK_EQUAL(physical_free_bytes(), free_before);
}

TEST(a_commit_beyond_memory_fails_whole) {
    size_t free_before = settled_free_bytes(), size = physical_total_bytes();
    char *start = virtual_reserve(size);
    CHECK_EQUAL(virtual_commit(start, size, COMMIT_ZEROED), ENOMEM);
    CHECK_EQUAL(physical_free_bytes(), free_before);
    virtual_release(start, size);
    CHECK(!virtual_reserve(SIZE_MAX) && !virtual_reserve(0));
}

TEST(low_reservations_respect_their_limit) {
    char *first = virtual_reserve_below(64 * MIB, GIB), *second = virtual_reserve_below(64 * MIB, GIB);
    CHECK(first && first + 64 * MIB <= second && (uintptr_t)second + 64 * MIB <= GIB);
    CHECK(!virtual_reserve_below(GIB, GIB));
    virtual_release(first, 64 * MIB);
    CHECK(virtual_reserve_below(64 * MIB, GIB) == first);
    virtual_release(first, 64 * MIB);
    virtual_release(second, 64 * MIB);
}

TEST(a_gap_is_found_again_once_a_neighbour_has_widened_it) {
    char *first = virtual_reserve_below(2 * MIB, GIB), *second = virtual_reserve_below(2 * MIB, GIB);
    REQUIRE(first && second == first + 2 * MIB);
    virtual_release(first, 2 * MIB);
    char *beyond = virtual_reserve_below(4 * MIB, GIB);
    CHECK(beyond > second);
    virtual_release(second, 2 * MIB);
    CHECK(virtual_reserve_below(4 * MIB, GIB) == first);
    virtual_release(first, 4 * MIB);
    virtual_release(beyond, 4 * MIB);
}

TEST(a_stack_has_a_guard_and_grows_on_touch) {
    const Thread *self = thread_current();
    entry_at((char *)self->stack_low - 1, 0);
    CHECK_EQUAL(entry_at((char *)self->stack_low, SMALL_PAGE_SIZE), PAGE_ON_TOUCH);
    volatile char deep[MIB];
    deep[0] = 5;
    CHECK_EQUAL(deep[0], 5);
}

enum { PAGED_COUNT = 64 };
static atomic_uint write_faults;

// Each page reads as its number, and is writable only once a write has been seen.
static bool supply_page(FaultRange *range, void *address, bool is_write) {
    char *page = (char *)align_down((uintptr_t)address, SMALL_PAGE_SIZE);
    uintptr_t frame = physical_allocate(SMALL_PAGE_SIZE, SMALL_PAGE_SIZE);
    memset(physical_to_pointer(frame), (int)((page - (char *)range->start) / SMALL_PAGE_SIZE),
           SMALL_PAGE_SIZE);
    if (virtual_install(page, frame, SMALL_PAGE_SIZE, PROTECT_READ) != STATUS_OK)
        physical_free(frame, SMALL_PAGE_SIZE);
    if (is_write) {
        write_faults++;
        virtual_protect(page, SMALL_PAGE_SIZE, PROTECT_READ | PROTECT_WRITE);
    }
    return true;
}

static void read_pages(UNUSED unsigned number, void *start) {
    for (unsigned i = 0; i < PAGED_COUNT; i++)
        CHECK(holds_only((char *)start + i * SMALL_PAGE_SIZE, SMALL_PAGE_SIZE, (char)i));
}

TEST(pages_are_supplied_on_demand_to_every_core) {
    FaultRange range = {.size = PAGED_COUNT * SMALL_PAGE_SIZE, .handle = supply_page};
    range.start = virtual_reserve(range.size);
    fault_register(&range);
    group_run(cpu_count() + 1, read_pages, range.start);
    thread_defer_preemption(thread_current());
    *(volatile char *)range.start = 42;
    thread_allow_preemption(thread_current());
    CHECK(write_faults == 1 && *(char *)range.start == 42);
    fault_unregister(&range);
    virtual_release(range.start, range.size);
}

typedef struct {
    volatile unsigned *page;
    atomic_uint round, answers;
} Remapping;
enum { REMAPPINGS = 20 };

static void read_after_each_remapping(UNUSED unsigned number, void *argument) {
    Remapping *remapping = argument;
    for (unsigned round = 1; round <= REMAPPINGS; round++) {
        for (unsigned rounds = 0; remapping->round != round;)
            cpu_relax(&rounds);
        CHECK_EQUAL(*remapping->page, round);
        remapping->answers++;
    }
}

// The old frame is parked elsewhere with its contents, which is what a stale TLB entry would show.
TEST(no_core_sees_a_page_that_has_moved_away) {
    char *start = virtual_reserve(MIB);
    Remapping remapping = {.page = (unsigned *)start};
    ThreadGroup group;
    group_start(&group, cpu_count(), read_after_each_remapping, &remapping);
    for (unsigned round = 1; round <= REMAPPINGS; round++) {
        CHECK_EQUAL(virtual_commit(start, SMALL_PAGE_SIZE, COMMIT_ZEROED), STATUS_OK);
        *remapping.page = round;
        for (remapping.round = round; remapping.answers < round * cpu_count();)
            test_nap();
        CHECK_EQUAL(virtual_move(start, start + round * SMALL_PAGE_SIZE, SMALL_PAGE_SIZE), STATUS_OK);
    }
    group_join(&group);
    virtual_release(start, MIB);
}

static size_t size_for(uint32_t random) {
    return (random >> 8) % ((size_t)16 << (random >> 28) % (random % 64 < 2 ? 16 : 8));
}

static void *grow(void *block, size_t size) {
    void *grown = realloc(block, size);
    ASSERT(grown);
    return grown;
}

// Blocks pass between threads through the shared slots. Each starts with its size, and is filled from it.
static void churn(unsigned number, void *argument) {
    size_t *_Atomic *slots = argument;
    uint32_t random = number;
    for (unsigned i = 0; i < 5000; i++) {
        random = random * 1664525 + 1013904223;
        size_t size = size_for(random), total = sizeof size + size;
        size_t *block = i % 2 ? calloc(1, total) : grow(malloc(total / 3), total);
        ASSERT(block);
        CHECK((uintptr_t)block % 16 == 0 && malloc_usable_size(block) >= total);
        CHECK(i % 2 == 0 || holds_only((char *)block, total, 0));
        *block = size;
        memset(block + 1, (int)size, size);
        block = atomic_exchange(&slots[(random >> 16) % 256], block);
        CHECK(!block || holds_only((char *)(block + 1), *block, (char)*block));
        free(block);
    }
}

TEST(blocks_never_overlap_whichever_core_frees_them) {
    size_t *_Atomic slots[256] = {0};
    group_run(cpu_count() + 1, churn, slots);
    for (size_t i = 0; i < COUNT_OF(slots); i++)
        free(slots[i]);
}

TEST(blocks_are_aligned_as_asked) {
    for (size_t alignment = 8; alignment <= 4 * MIB; alignment *= 2)
        for (size_t size = 1; size < 100 * KIB; size = size * 3 + 1) {
            void *block = NULL;
            CHECK(posix_memalign(&block, alignment, size) == STATUS_OK && (uintptr_t)block % alignment == 0);
            CHECK(malloc_usable_size(block) >= size);
            free(block);
        }
}

TEST(long_runs_of_frames_lie_close_together) {
    enum { COUNT = 8, SIZE = LARGE_PAGE_SIZE + (64 * KIB) };
    size_t free_before = settled_free_bytes(), adjacent = 0;
    uintptr_t runs[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE((runs[i] = physical_allocate(SIZE, 64 * KIB)));
        adjacent += i > 0 && runs[i] + SIZE == runs[i - 1];
    }
    CHECK(adjacent >= COUNT / 2);
    for (size_t i = 0; i < COUNT; i++)
        physical_free(runs[i], SIZE);
    CHECK_EQUAL(physical_free_bytes(), free_before);
}

TEST(small_aligned_blocks_share_pages) {
    void *blocks[1000];
    size_t free_before = settled_free_bytes();
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        CHECK((blocks[i] = aligned_alloc(256, 256)));
    CHECK(physical_free_bytes() + 2 * COUNT_OF(blocks) * 256 >= free_before);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

TEST(a_large_block_returns_its_pages) {
    size_t free_before = settled_free_bytes();
    for (size_t size = 20 * KIB; size < 30 * MIB; size *= 3) {
        char *volatile block = malloc(size);
        REQUIRE(block);
        block[0] = block[size - 1] = 1;
        free(block);
        CHECK_EQUAL(physical_free_bytes(), free_before);
    }
}
