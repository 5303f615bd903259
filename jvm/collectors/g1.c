#include "jvm/collectors/g1.h"

#include "jvm/heap/compact.h"
#include "jvm/heap/concurrent.h"
#include "jvm/heap/defragment.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/mark.h"
#include "jvm/heap/marking.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/remembered_sets.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"

#include <stdlib.h>

G1Heap g1 = {
    .eden = {"Eden", .is_young = true},
    .survivors = {{"Survivor", .is_young = true}, {"Survivor", .is_young = true}},
    .old = {"Old", .has_cards = true},
    .humongous = {"Humongous", .is_young = true},
    .from = &g1.survivors[0],
    .to = &g1.survivors[1],
};

static size_t humongous_kept; // by the last pause
static bool has_collected;

static uint64_t *last_dirty_cards; // by region: a bit for each of its first cards

static void start(void) {
    if (!(last_dirty_cards = calloc(regions.limit, sizeof *last_dirty_cards)))
        fatal_at_start("No memory for G1's tables");
    g1_policy_start();
    g1_cycle_start();
}

// The first allocation after a pause may take whatever is free, so that it fails only if the heap is full.
static char *allocate(Request *request) {
    size_t fresh_humongous = g1.humongous.region_count - humongous_kept;
    bool is_large = size_is_large(request->least);
    if (!pause_is_enabled())
        return space_allocate(is_large ? &g1.humongous : &g1.eden, request, SIZE_MAX);
    if (options.stress_concurrent_gc && !has_collected)
        return NULL; // the pause sets the cycles going
    if (!is_large) {
        size_t room = g1_limits.allocated - MIN(fresh_humongous, g1_limits.allocated - 1);
        return space_allocate(&g1.eden, request, MIN(g1_limits.eden, room));
    }
    size_t room = g1_limits.allocated - MIN(g1.eden.region_count, g1_limits.allocated);
    bool is_first = fresh_humongous == 0 && g1.eden.region_count == 0;
    return space_allocate(&g1.humongous, request, is_first ? SIZE_MAX : humongous_kept + room);
}

static RegionCounts count_regions(void) {
    return (RegionCounts){g1.eden.region_count, g1.from->region_count,
                          g1.old.region_count - g1.old.large_count,
                          g1.humongous.region_count + g1.old.large_count};
}

static bool cause_starts_cycle(CollectionCause cause) {
    return cause == CAUSE_SYSTEM_GC || cause == CAUSE_METADATA_THRESHOLD;
}

// Eden takes the lowest free regions first, so the older half lies below the newer.
static void assign_tallies(G1Sample *sample) {
    size_t eden_seen = 0;
    FOR_EACH_REGION(region) {
        if (region->space == &g1.eden)
            region->copy_tally = eden_seen++ < sample->eden / 2 ? &sample->from_older : &sample->from_newer;
        else if (region->space == g1.from)
            region->copy_tally = &sample->from_survivors;
    }
}

static void sample_cards(G1Sample *sample) {
    FOR_EACH_REGION(region) {
        uint64_t *last = &last_dirty_cards[region - regions.table];
        uint64_t dirty =
            region->space == &g1.old ? cards_equal_to(card_of(region_start(region)), CARD_DIRTY) : 0;
        sample->dirty_cards += count_bits(dirty);
        sample->dirty_again += count_bits(dirty & *last);
        *last = dirty;
    }
}

// A cycle that was asked for promotes all it can, since marking decides nothing about young objects.
static void evacuate_collection_set(G1Sample *sample, Collection *collection) {
    bool promotes_all = cause_starts_cycle(collection->cause);
    Evacuation evacuation = {
        .condemned = {&g1.eden, g1.from, &g1.humongous},
        .survivors = g1.to,
        .survivor_limit = g1_limits.survivors,
        .tenuring_threshold = promotes_all ? 0 : g1_limits.tenuring_threshold,
        .rest = &g1.old,
        .phase_name = "Evacuate Collection Set",
        .candidate_count = sample->candidates,
        .large_survivors = &g1.humongous,
        .large_tenuring_threshold =
            collection->cause == CAUSE_SYSTEM_GC ? 0 : g1_limits.large_tenuring_threshold,
        .keeps_stranded = true,
    };
    assign_tallies(sample);
    size_t old_before = g1.old.region_count - sample->candidates;
    uint64_t start = collection->phase_start;
    sample->work = evacuate(&evacuation, collection);
    sample->tracing_time = collection->phase_start - start;
    size_t growth = regions_bytes(g1.old.region_count - old_before);
    sample->old_growth_bytes = growth - MIN(sample->candidate_bytes, growth);
    g1.promoted_bytes += sample->old_growth_bytes;
    Space *emptied = g1.from;
    g1.from = g1.to;
    g1.to = emptied;
}

static const char *advance_phase(const Collection *collection) {
    switch (g1.phase) {
    case G1_PREPARE_MIXED: g1.phase = G1_MIXED; return "Young (Prepare Mixed)";
    case G1_MIXED:
        if (remembered_sets_count() == 0)
            g1_cycle_end_mixed();
        return "Young (Mixed)";
    case G1_YOUNG_ONLY:
        if (!cause_starts_cycle(collection->cause) && !g1_policy_wants_marking())
            break;
        g1_cycle_begin(collection->cause);
        return "Young (Concurrent Start)";
    case G1_MARKING: break;
    }
    return "Young (Normal)";
}

static void collect_young(Collection *collection) {
    if (g1.phase >= G1_PREPARE_MIXED && (cause_starts_cycle(collection->cause) || !remembered_sets_count()))
        g1_cycle_end_mixed();
    marking_finish_root_regions();
    G1Sample sample = {.eden = g1.eden.region_count,
                       .survivor_bytes = collection->before[POOL_SURVIVOR].used};
    sample.is_eden_full = sample.eden > 0 && 2 * sample.eden >= g1_limits.eden;
    sample_cards(&sample);
    if (g1.phase == G1_MIXED)
        g1_policy_choose_candidates(&sample);
    collection_end_phase(collection, "Pre Evacuate Collection Set");
    evacuate_collection_set(&sample, collection);
    g1_cycle_clear_marks(false);
    collection->name = advance_phase(collection);
    g1_policy_learn(&sample, collection);
    g1_policy_plan(collection);
    collection_end_phase(collection, "Post Evacuate Collection Set");
}

static void collect_all(Collection *collection) {
    collection->is_full = true;
    g1_cycle_abandon(collection->cause);
    mark_heap(collection);
    compact_heap(&g1.old, collection);
    defragment_if_needed(collection);
    g1_cycle_clear_marks(true);
    g1_policy_plan(collection);
}

static void collect(Collection *collection) {
    bool is_young = collection->effort == EFFORT_LEAST;
    if (collection->cause == CAUSE_ALLOCATION_FAILURE)
        collection->cause = !is_young                                 ? CAUSE_G1_COMPACTION
                            : size_is_large(collection->needed_bytes) ? CAUSE_G1_HUMONGOUS
                                                                      : CAUSE_G1_EVACUATION;
    collection->regions_before = count_regions();
    (is_young ? collect_young : collect_all)(collection);
    collection->regions_after = count_regions();
    humongous_kept = g1.humongous.region_count;
    has_collected = true;
}

// System.gc() waits for a whole cycle that began after the call. Class loading goes on meanwhile.
static bool collect_concurrently(CollectionCause cause, UNUSED Effort effort) {
    bool is_explicit = cause == CAUSE_SYSTEM_GC && options.explicit_gc_invokes_concurrent;
    if (!is_explicit && cause != CAUSE_METADATA_THRESHOLD)
        return false;
    if (is_explicit)
        concurrent_await();
    if (g1.phase != G1_MARKING)
        pause_collect_now(cause, EFFORT_LEAST);
    if (is_explicit)
        concurrent_await();
    return true;
}

// As on HotSpot, any pool may grow to the whole heap.
static void measure(MemoryUsage pools[POOL_LIMIT]) {
    size_t used[POOL_LIMIT] = {0};
    FOR_EACH_REGION(region) {
        const Space *space = region->space;
        if (space)
            used[space == &g1.eden  ? POOL_EDEN
                 : space == g1.from ? POOL_SURVIVOR
                                    : POOL_OLD] += region_used_bytes(region);
    }
    size_t capacity = MAX(sizing.capacity, regions_in_use()), survivors = g1.from->region_count;
    size_t eden =
        MIN(MAX(g1_limits.eden, g1.eden.region_count), capacity - regions_in_use() + g1.eden.region_count);
    size_t committed[POOL_LIMIT] = {eden, survivors, capacity - MIN(eden + survivors, capacity)};
    for (unsigned pool = 0; pool < POOL_LIMIT; pool++)
        pools[pool] = (MemoryUsage){pool == POOL_OLD ? regions_bytes(sizing.initial) : 0, used[pool],
                                    regions_bytes(committed[pool]), heap_maximum_bytes()};
}

const Plan g1_plan = {
    .name = "G1",
    .barrier = BARRIER_CARD | BARRIER_SNAPSHOT,
    .region_size = g1_policy_region_size,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .collect_concurrently = collect_concurrently,
    .style = STYLE_G1,
    .pool_names = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},
    .manager_names = {"G1 Young Generation", "G1 Old Generation"},
    .generation_names = {"young", "old"},
    .measure = measure,
};
