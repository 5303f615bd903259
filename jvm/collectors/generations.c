#include "jvm/collectors/generations.h"

#include "jvm/heap/compact.h"
#include "jvm/heap/defragment.h"
#include "jvm/heap/mark.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"

enum { SMALLEST_YOUNG = 3 }; // a region for each space

GenerationSizes generation_sizes;

Space generations_eden = {"Eden", .is_young = true}, generations_old = {"Old", .has_cards = true};
static Space *const eden = &generations_eden, *const old = &generations_old;
static Space survivors[2] = {{"Survivor", .is_young = true}, {"Survivor", .is_young = true}};
static Space *from = &survivors[0], *to = &survivors[1];

typedef struct {
    size_t eden, survivor, old;
} Limits;

static Limits limits, initial_limits;
static unsigned tenuring_threshold;
static size_t expected_promotion;

size_t generations_young_limit(void) {
    return limits.eden + 2 * limits.survivor;
}

size_t generations_old_limit(void) {
    return limits.old;
}

size_t generations_expected_promotion(void) {
    return expected_promotion;
}

static Limits divide_young(size_t young) {
    size_t parts = options.survivor_ratio + 2;
    size_t survivor = MAX(young / parts, (size_t)1);
    return (Limits){.eden = young > 2 * survivor ? young - 2 * survivor : 1, .survivor = survivor};
}

void generations_set_limits(size_t old_needed) {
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

void generations_start_within(size_t first_bound, size_t young_bound) {
    size_t least = options.is_set.new_size ? options.new_size >> regions.shift : 0;
    size_t most = options.is_set.max_new_size ? options.max_new_size >> regions.shift
                                              : regions.count / (options.new_ratio + 1);
    generation_sizes.young_least = clamp_young(least);
    generation_sizes.young_most = clamp_young(MAX(MIN(most, young_bound >> regions.shift), least));
    size_t young = options.is_set.new_size
                       ? least
                       : MIN(sizing.initial / (options.new_ratio + 1), first_bound >> regions.shift);
    generation_sizes.young = MIN(clamp_young(young), generation_sizes.young_most);
    generation_sizes.old =
        MAX(sizing.initial - MIN(generation_sizes.young, sizing.initial), sizing.initial / 4);
    options.new_size = regions_bytes(generation_sizes.young);
    options.max_new_size = regions_bytes(generation_sizes.young_most);
    tenuring_threshold = options.max_tenuring_threshold;
    generations_set_limits(0);
    initial_limits = limits;
}

void generations_start(void) {
    generations_start_within(SIZE_MAX, SIZE_MAX);
}

char *generations_allocate_with(Request *request, char *(*allocate_old)(Request *)) {
    bool is_too_big = size_is_large(request->least) && request_regions(request) > limits.eden / 2;
    if (request->is_tenured)
        return allocate_old(request);
    char *memory = space_allocate(eden, request, limits.eden);
    return memory || !is_too_big ? memory : allocate_old(request);
}

static char *allocate_within_limit(Request *request) {
    return space_allocate(old, request, limits.old);
}

char *generations_allocate(Request *request) {
    return generations_allocate_with(request, allocate_within_limit);
}

static MemoryUsage usage_of(const Space *space, size_t initial, size_t limit, size_t most) {
    return (MemoryUsage){regions_bytes(initial), space_used_bytes(space), regions_bytes(limit),
                         regions_bytes(most)};
}

void generations_measure(MemoryUsage pools[POOL_LIMIT]) {
    Limits most = divide_young(generation_sizes.young_most);
    pools[POOL_EDEN] = usage_of(eden, initial_limits.eden, limits.eden, most.eden);
    pools[POOL_SURVIVOR] = usage_of(from, initial_limits.survivor, limits.survivor, most.survivor);
    pools[POOL_OLD] = usage_of(old, initial_limits.old, limits.old, regions.count);
}

bool generations_young_will_do(const Collection *collection) {
    size_t promoted = MIN(expected_promotion >> regions.shift, eden->region_count + from->region_count);
    return collection->effort == EFFORT_LEAST && old->region_count + promoted <= limits.old &&
           promoted < regions.free_count;
}

void generations_tenure_all(void) {
    tenuring_threshold = 0;
}

size_t generations_collect_young(Collection *collection, const Promotion *promotion) {
    size_t old_before =
        promotion ? space_used_bytes(old) : collection->before[POOL_OLD].used; // it may have swept
    evacuate(
        &(Evacuation){
            {eden, from}, to, limits.survivor, tenuring_threshold, .rest = old, .promotion = promotion},
        collection);
    Space *emptied = from;
    from = to;
    to = emptied;
    size_t promoted = space_used_bytes(old) - old_before;
    expected_promotion = MAX(promoted, (expected_promotion + promoted) / 2);
    tenuring_threshold = collection_choose_tenuring_threshold(collection, limits.survivor);
    return promoted;
}

void generations_collect_all(Collection *collection) {
    collection->is_full = true;
    mark_heap(collection);
    compact_heap(old, collection);
    defragment_if_needed(collection);
    // Otherwise one burst of promotion could rule out young collections for good.
    expected_promotion /= 2;
    generation_sizes.old = sizing_fit(generation_sizes.old, old->region_count + collection->needed_regions);
}

void generations_follow_old_size(void) {
    size_t young = MAX(generation_sizes.old / options.new_ratio, options.new_size >> regions.shift);
    generation_sizes.young = MIN(young, generation_sizes.young_most);
}

void generations_resize(const Collection *collection) {
    if (collection->is_full)
        generations_set_limits(old->region_count + collection->needed_regions);
    else if (generation_sizes.young < generations_young_limit() ||
             (generation_sizes.young > generations_young_limit() &&
              old->region_count + generation_sizes.young < regions.count))
        generations_set_limits(0);
}
