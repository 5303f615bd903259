// The heap's lowest layers, without Java: regions as page-table ranges, and a buffer for each core.
#include "jvm/heap/plan.h"
#include "jvm/heap/tlab.h"
#include "jvm/options/options.h"
#include "jvm/threads/java_thread.h"
#include "kernel/page_table.h"
#include "tests/unit/test.h"

enum { OBJECT_SIZE = 24, OBJECTS = 100 };

static Space space;

static char *allocate(Request *request) {
    return space_allocate(&space, request, regions.count);
}

// There is one heap for all the tests, and each leaves it empty.
static bool start_heap(void) {
    static const Plan plan = {.allocate = allocate};
    if (regions.count == 0 && regions_reserve(16 * LARGE_PAGE_SIZE, LARGE_PAGE_SIZE) == STATUS_OK) {
        heap_plan = &plan;
        options.use_tlab = true;
        tlab_start();
    }
    return regions.count > 0;
}

static void empty_heap(void) {
    FOR_EACH_REGION(region) {
        if (region->space)
            region_release(region);
    }
    regions_trim(0);
}

static uintptr_t frame_of(const Region *region) {
    const PageEntry *entry = page_table_find(region_start(region), NULL);
    return entry ? *entry & PAGE_FRAME_MASK : 0;
}

TEST(a_region_is_one_large_page_while_it_is_in_use) {
    REQUIRE(start_heap());
    CHECK_EQUAL(frame_of(regions.table), 0);
    Region *region = region_take(&space);
    REQUIRE(region == regions.table);
    size_t page_size;
    const PageEntry *entry = page_table_find(region_start(region), &page_size);
    REQUIRE(entry);
    CHECK_EQUAL(page_size, LARGE_PAGE_SIZE);
    CHECK_EQUAL(*entry & (PAGE_PRESENT | PAGE_WRITABLE | PAGE_LARGE),
                PAGE_PRESENT | PAGE_WRITABLE | PAGE_LARGE);
    CHECK_EQUAL(frame_of(region + 1), 0);
    empty_heap();
    CHECK_EQUAL(frame_of(region), 0);
}

TEST(a_large_object_moves_with_its_frames) {
    REQUIRE(start_heap());
    Region *from = region_take_large(&space, regions.size + 8), *to = regions.table;
    REQUIRE(from);
    uintptr_t frames[] = {frame_of(from), frame_of(from + 1)};
    *region_start(from + 1) = 42;
    regions_remap(from, to, 2);
    CHECK_EQUAL(frame_of(to), frames[0]);
    CHECK_EQUAL(frame_of(to + 1), frames[1]);
    CHECK_EQUAL(*region_start(to + 1), 42);
    CHECK_EQUAL(frame_of(from), 0);
    CHECK(to[1].head == to && !from->space);
    CHECK_EQUAL(space_used_bytes(&space), regions.size + 8);
    empty_heap();
    CHECK_EQUAL(regions.committed_count, 0);
}

static char *first_objects[CPU_LIMIT];

// All cores allocate at once, and still each one's objects follow one another.
static void allocate_on_this_core(UNUSED unsigned worker, UNUSED void *argument) {
    JavaThread thread = {0};
    char *first = first_objects[cpu_current()->index] = tlab_allocate(&thread, OBJECT_SIZE);
    for (size_t i = 1; i < OBJECTS; i++)
        CHECK((char *)ref_object(allocate_in_tlab(NULL, OBJECT_SIZE)) == first + i * OBJECT_SIZE);
}

TEST(each_core_has_a_buffer_of_its_own) {
    REQUIRE(start_heap());
    cpu_stop_world();
    cpu_run_stopped(cpu_count(), allocate_on_this_core, NULL);
    for (unsigned i = 0; i < cpu_count(); i++) {
        const Tlab *tlab = (const Tlab *)cpu_at(i)->guest;
        CHECK(tlab->top == first_objects[i] + (size_t)OBJECTS * OBJECT_SIZE);
        for (unsigned other = 0; other < cpu_count(); other++)
            CHECK(other == i || first_objects[other] < first_objects[i] ||
                  first_objects[other] >= tlab->limit);
    }
    tlab_retire_all();
    CHECK_EQUAL(space_used_bytes(&space), (size_t)cpu_count() * OBJECTS * OBJECT_SIZE);
    empty_heap();
    cpu_resume_world();
}
