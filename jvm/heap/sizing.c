#include "jvm/heap/sizing.h"

#include "jvm/heap/fatal.h"
#include "jvm/heap/plan.h"
#include "jvm/options/options.h"
#include "kernel/virtual.h"

#include <errno.h>

#define SMALLEST_HEAP (2 * MIB)
#define LARGEST_HEAP (30 * GIB) // references reach 32 GiB, and classes lie there too
#define SMALLEST_REGION (64 * KIB)
#define SMALLEST_DEFAULT_START (32 * MIB)
enum { REGIONS_WANTED = 2048, YOUNG_REGIONS_WANTED = 64, REGIONS_AT_MOST = 16384 };

Sizing sizing;

static size_t choose_region_size(size_t heap_size) {
    size_t size = heap_size / REGIONS_WANTED;
    if (options.is_set.max_new_size)
        size = MAX(MIN(size, options.max_new_size / YOUNG_REGIONS_WANTED), heap_size / REGIONS_AT_MOST);
    size = MIN(MAX(size, SMALLEST_REGION), LARGE_PAGE_SIZE);
    return (size_t)1 << (63 - __builtin_clzl(size));
}

static size_t largest_heap(void) {
    return heap_plan->layout ? heap_plan->layout->largest_heap : LARGEST_HEAP;
}

static size_t share_of_memory(double percent) {
    return (size_t)((double)(options.max_ram ?: physical_total_bytes()) * percent / 100);
}

// The side tables take half of the memory that it leaves.
static size_t default_maximum(void) {
    size_t share = share_of_memory(options.max_ram_percentage);
    size_t fitting = physical_free_bytes() - physical_free_bytes() / 16;
    share = MIN(MAX(share, 4 * SMALLEST_HEAP), MIN(fitting, largest_heap()));
    return MAX(share, MAX(options.initial_heap_size, MIN(options.new_size, LARGEST_HEAP) * 3 / 2));
}

static void check_maximum(size_t size) {
    if (size < SMALLEST_HEAP)
        fatal_at_start("Too small maximum heap");
    if (options.initial_heap_size > size)
        fatal_at_start("Initial heap size set to a larger value than the maximum heap size");
    if (size > largest_heap())
        fatal_at_start("A heap of %zu MB is larger than the limit of %zu MB", size / MIB,
                       largest_heap() / MIB);
    if (size > physical_free_bytes())
        fatal_at_start("A heap of %zu MB does not fit in the machine's %zu MB of free memory", size / MIB,
                       physical_free_bytes() / MIB);
}

static void reserve(size_t size) {
    size = align_up(size, LARGE_PAGE_SIZE);
    size_t region_size = (heap_plan->region_size ?: choose_region_size)(size);
    options.max_heap_size = size = align_up(size, region_size);
    Status status = heap_plan->layout ? heap_plan->layout->reserve(size) : regions_reserve(size, region_size);
    // A sanitizer takes most of the low addresses.
    if (status == EADDRNOTAVAIL && !options.is_set.max_heap_size && size / 2 >= options.initial_heap_size &&
        size / 2 >= SMALLEST_HEAP)
        reserve(size / 2);
    else if (status != STATUS_OK)
        fatal_at_start("Could not reserve enough space for %zuKB object heap", size / KIB);
}

void sizing_start(void) {
    if (options.min_heap_free_ratio > options.max_heap_free_ratio)
        fatal_at_start("MinHeapFreeRatio must be less than or equal to MaxHeapFreeRatio");
    size_t maximum = options.max_heap_size ? options.max_heap_size : default_maximum();
    check_maximum(maximum);
    reserve(maximum);
    regions.limit = MAX(regions.limit, regions.count); // for a plan with a layout of its own

    size_t wanted = options.initial_heap_size ?: share_of_memory(options.initial_ram_percentage);
    size_t initial =
        wanted ? MAX(wanted, SMALLEST_HEAP) : MAX(options.max_heap_size / 8, SMALLEST_DEFAULT_START);
    sizing.is_initial_chosen = wanted || options.always_pre_touch;
    options.initial_heap_size = MIN(align_up(initial, LARGE_PAGE_SIZE), options.max_heap_size);
    sizing.initial = sizing.capacity = regions_for(options.initial_heap_size);
    Status (*pretouch)(size_t count) = heap_plan->layout ? heap_plan->layout->pretouch : regions_pretouch;
    if (options.always_pre_touch && pretouch(sizing.initial) != STATUS_OK)
        fatal_at_start("Could not commit the initial heap of %zu MB", options.initial_heap_size / MIB);
}

static size_t capacity_leaving(size_t live, uint64_t free_percent) {
    return free_percent >= 100 ? regions.count : live * 100 / (100 - free_percent) + 1;
}

size_t sizing_fit(size_t current, size_t live) {
    return MAX(MIN(current, capacity_leaving(live, options.max_heap_free_ratio)),
               capacity_leaving(live, options.min_heap_free_ratio));
}

void sizing_set_capacity(size_t capacity) {
    sizing.capacity = MIN(MAX(capacity, sizing.initial), regions.count);
    regions_trim(sizing.capacity);
}
