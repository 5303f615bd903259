#include "jvm/collectors/generations.h"

#include "jvm/heap/compact.h"
#include "jvm/heap/defragment.h"
#include "jvm/heap/evacuate.h"
#include "jvm/heap/mark.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"

enum { SMALLEST_YOUNG = 3 }; // a region for each space

GenerationSizes generation_sizes;

static Space eden = {.is_young = true}, old = {.has_cards = true};
static Space survivors[2] = {{.is_young = true}, {.is_young = true}};
static Space *from = &survivors[0], *to = &survivors[1];

typedef struct {
    size_t eden, survivor, old;
} Limits;

static Limits limits, initial_limits;
static unsigned tenuring_threshold;
static size_t expected_promotion; // bytes; a decaying peak of what young collections have promoted

static size_t young_limit(void) {
    return limits.eden + 2 * limits.survivor;
}

static Limits divide_young(size_t young) {
    size_t parts = options.survivor_ratio + 2;
    size_t survivor = MAX(young / parts, (size_t)1);
    return (Limits){.eden = young > 2 * survivor ? young - 2 * survivor : 1, .survivor = survivor};
}

// When the live data outgrows the old generation's share, the young generation gives way.
static void set_limits(size_t old_needed) {
    size_t free_count = regions.count - MIN(old_needed, regions.count);
    size_t young = MIN(generation_sizes.young, free_count - free_count / 8);
    limits = divide_young(young);
    size_t old_wanted = MAX(generation_sizes.old, sizing.initial - MIN(young, sizing.initial));
    limits.old = MIN(MAX(old_wanted, old_needed), regions.count - young);
    sizing_set_capacity(limits.old + young);
}

static size_t clamp_young(size_t size) {
    return MAX(MIN(size, regions.count - regions.count / 16), (size_t)SMALLEST_YOUNG);
}

void generations_start(void) {
    size_t least = options.is_set.new_size ? options.new_size >> regions.shift : 0;
    size_t most = options.is_set.max_new_size ? options.max_new_size >> regions.shift
                                              : regions.count / (options.new_ratio + 1);
    generation_sizes.young_least = clamp_young(least);
    generation_sizes.young_most = clamp_young(MAX(most, least));
    size_t young = options.is_set.new_size ? least : sizing.initial / (options.new_ratio + 1);
    generation_sizes.young = MIN(clamp_young(young), generation_sizes.young_most);
    generation_sizes.old =
        MAX(sizing.initial - MIN(generation_sizes.young, sizing.initial), sizing.initial / 4);
    options.new_size = regions_bytes(generation_sizes.young);
    options.max_new_size = regions_bytes(generation_sizes.young_most);
    tenuring_threshold = options.max_tenuring_threshold;
    set_limits(0);
    initial_limits = limits;
}

char *generations_allocate(Request *request) {
    bool is_too_big = size_is_large(request->least) && request_regions(request) > limits.eden / 2;
    if (request->is_tenured)
        return space_allocate(&old, request, limits.old);
    char *memory = space_allocate(&eden, request, limits.eden);
    return memory || !is_too_big ? memory : space_allocate(&old, request, limits.old);
}

static MemoryUsage usage_of(const Space *space, size_t initial, size_t limit, size_t most) {
    return (MemoryUsage){regions_bytes(initial), space_used_bytes(space), regions_bytes(limit),
                         regions_bytes(most)};
}

void generations_measure(MemoryUsage pools[POOL_LIMIT]) {
    Limits most = divide_young(generation_sizes.young_most);
    pools[POOL_EDEN] = usage_of(&eden, initial_limits.eden, limits.eden, most.eden);
    pools[POOL_SURVIVOR] = usage_of(from, initial_limits.survivor, limits.survivor, most.survivor);
    pools[POOL_OLD] = usage_of(&old, initial_limits.old, limits.old, regions.count);
}

bool generations_young_will_do(const Collection *collection) {
    size_t promoted = MIN(expected_promotion >> regions.shift, eden.region_count + from->region_count);
    return collection->effort == EFFORT_LEAST && old.region_count + promoted <= limits.old &&
           promoted < regions.free_count;
}

// The lowest age up to which the survivors fill more than TargetSurvivorRatio of their space.
static void choose_tenuring_threshold(Collection *collection) {
    size_t desired = regions_bytes(limits.survivor) * options.target_survivor_ratio / 100, total = 0;
    unsigned age = 1;
    while (age < AGE_COUNT && (total += collection->bytes_by_age[age]) <= desired)
        age++;
    tenuring_threshold = collection->tenuring_threshold = MIN(age, options.max_tenuring_threshold);
    collection->desired_survivor_bytes = MAX(desired, (size_t)1);
}

void generations_collect_young(Collection *collection) {
    evacuate(&(Evacuation){{&eden, from}, to, limits.survivor, tenuring_threshold, .rest = &old}, collection);
    Space *emptied = from;
    from = to;
    to = emptied;
    size_t promoted = space_used_bytes(&old) - collection->before[POOL_OLD].used;
    expected_promotion = MAX(promoted, (expected_promotion + promoted) / 2);
    choose_tenuring_threshold(collection);
}

void generations_collect_all(Collection *collection) {
    collection->is_full = true;
    mark_heap(collection);
    compact_heap(&old, collection);
    defragment_if_needed(collection);
    // Otherwise one burst of promotion could rule out young collections for good.
    expected_promotion /= 2;
    generation_sizes.old = sizing_fit(generation_sizes.old, old.region_count + collection->needed_regions);
}

void generations_resize(const Collection *collection) {
    if (collection->is_full)
        set_limits(old.region_count + collection->needed_regions);
    else if (generation_sizes.young < young_limit() ||
             (generation_sizes.young > young_limit() &&
              old.region_count + generation_sizes.young < regions.count))
        set_limits(0);
}
