#include "jvm/heap/compact.h"

#include "jvm/heap/layout.h"
#include "jvm/heap/mark_bits.h"
#include "jvm/heap/trace.h"
#include "kernel/panic.h"

// The regions that are being filled, in order: a few free ones, and then those that are being vacated.
typedef struct {
    Space *into;
    size_t spare_count; // free regions still to be used
    Region *last_source;
    Region *region;
    size_t used_words;
} Filling;

static bool any_region_moves;

ALWAYS_INLINE uint32_t live_words_before(Ref object) {
    size_t card = object / CARD_WORDS;
    return mark_offsets[card] + count_bits(mark_bits[card] & ((UINT64_C(1) << object % CARD_WORDS) - 1));
}

ALWAYS_INLINE Ref target_of(const Region *region, uint32_t offset) {
    return offset < region->split ? region->first_target + offset
                                  : region->second_target + (offset - region->split);
}

ALWAYS_INLINE void update(Ref *slot) {
    Ref object = *slot;
    if (*region_flags_of(object) & REGION_CONDEMNED)
        *slot = target_of(region_of(object), live_words_before(object));
}

ALWAYS_INLINE void update_slots(UNUSED void *context, Ref *first, size_t count) {
    for (size_t i = 0; i < count; i++)
        update(&first[i]);
}

static void update_root(UNUSED RootVisitor *visitor, Ref *slot) {
    update(slot);
}

static size_t region_words(void) {
    return regions.size >> REF_SHIFT;
}

static size_t usable_words(const Region *region) {
    return (size_t)(region_usable_end(region) - region_start(region)) >> REF_SHIFT;
}

static bool is_moving(const Region *region) {
    return *region_flags(region) & REGION_CONDEMNED;
}

static void count_live_words(Region *region) {
    uint32_t words = 0;
    for (size_t card = card_of(region_start(region)); card < card_of(region_end(region)); card++) {
        uint64_t bits = mark_bits[card];
        mark_offsets[card] = words;
        if (bits)
            words += bits == UINT64_MAX ? CARD_WORDS : count_bits(bits);
    }
    region->live_words = words;
}

// A region may keep dead words to save its being moved: fewer, the fuller the heap is.
static size_t tolerated_waste(const Collection *collection) {
    size_t live_words = 0;
    FOR_EACH_REGION(region) {
        if (region->space)
            live_words += region_is_small(region) ? region->live_words : region_words();
    }
    size_t free_words_per_region = region_words() - live_words / regions.count;
    return collection->effort == EFFORT_UTMOST ? 0 : free_words_per_region / 4;
}

static void choose_moving_regions(const Collection *collection) {
    size_t waste = tolerated_waste(collection);
    any_region_moves = false;
    FOR_EACH_REGION(region) {
        if (!region->space || !region_is_small(region))
            continue;
        if (region->live_words == 0) {
            region_release(region);
        } else if (region->live_words + waste < usable_words(region) || collection->cause == CAUSE_STRESS) {
            *region_flags(region) |= REGION_CONDEMNED;
            region->is_vacated = false;
            any_region_moves = true;
        }
    }
}

// A trimmed region that is too short for `words` is left empty.
static Region *next_to_fill(Filling *filling, size_t words) {
    Region *spare = filling->spare_count > 0 ? region_take(filling->into) : NULL;
    filling->spare_count = spare ? filling->spare_count - 1 : 0;
    if (spare) {
        spare->is_vacated = true;
        return spare;
    }
    Region *region = filling->last_source ? filling->last_source + 1 : regions.table;
    while (!is_moving(region) || usable_words(region) < words)
        region++;
    return filling->last_source = region;
}

// The most live words, up to `room`, that end between two objects and are cheap to find.
static uint32_t find_split(const Region *source, size_t room) {
    size_t low = card_of(region_start(source)), high = card_of(region_end(source));
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(mark_offsets[middle] <= room ? &low : &high) = middle;
    }
    return mark_bits[low] & 1 ? live_words_before(card_objects[low]) : mark_offsets[low];
}

static void fill_with(Filling *filling, size_t words) {
    ASSERT(filling->region);
    filling->used_words += words;
    filling->region->scan_limit = region_start(filling->region) + (filling->used_words << REF_SHIFT);
}

// A source never goes to a later one, since it always fits into itself.
static void choose_targets(Filling *filling, Region *source) {
    size_t room = filling->region ? usable_words(filling->region) - filling->used_words : 0;
    source->split = source->live_words <= room ? source->live_words : find_split(source, room);
    if (source->split > 0) {
        source->first_target = region_first_ref(filling->region) + filling->used_words;
        fill_with(filling, source->split);
    }
    if (source->split < source->live_words) {
        filling->region = next_to_fill(filling, source->live_words - source->split);
        filling->used_words = 0;
        source->second_target = region_first_ref(filling->region);
        fill_with(filling, source->live_words - source->split);
    }
}

// Afterwards `scan_limit` is each target's new top, and NULL in all other regions. Without spare regions to
// start with, each worker would wait for the one before it.
static Region *plan_moves(Space *into, const Collection *collection) {
    Filling filling = {into, .spare_count = workers.active > 1 ? 2 * workers.active : 0};
    if (collection->cause == CAUSE_STRESS)
        filling.spare_count = regions.free_count;
    FOR_EACH_REGION(region) {
        region->scan_limit = NULL;
    }
    FOR_EACH_REGION(region) {
        if (is_moving(region))
            choose_targets(&filling, region);
    }
    return filling.region;
}

ALWAYS_INLINE void update_objects(size_t start, size_t end, bool have_moved) {
    while (start < end) {
        const Class *class = ref_class(start);
        size_t size = layout_size(start, class);
        // The next object is often of the same class. Guessing so finds it without waiting for this one.
        do {
            __builtin_prefetch(field_address(start, LAYOUT_PREFETCH_DISTANCE));
            if (have_moved)
                cards_record_object((const char *)ref_object(start), size);
            layout_visit(start, class, update_slots, NULL);
            start += size >> REF_SHIFT;
        } while (class->reference_map && start < end && ref_class(start) == class);
    }
}

// Regions are claimed in address order, so the target's worker is already at work.
static void wait_until_vacated(const Region *source, Ref target) {
    const Region *region = region_of(target);
    for (unsigned rounds = 0; region != source && !__atomic_load_n(&region->is_vacated, __ATOMIC_ACQUIRE);)
        cpu_relax(&rounds);
}

static void move_words(const Region *source, size_t from, uint32_t offset, size_t words) {
    Ref to = target_of(source, offset);
    if (offset == 0 || offset == source->split)
        wait_until_vacated(source, to);
    if (to != from)
        memmove(ref_object(to), ref_object(from), words << REF_SHIFT);
    update_objects(to, to + words, true);
}

static void vacate(Region *region) {
    uint32_t offset = 0;
    for (LiveRun run = live_runs_of(region); live_run_next(&run, region);) {
        if (offset < region->split)
            run.end = MIN(run.end, run.start + region->split - offset);
        move_words(region, run.start, offset, run.end - run.start);
        offset += run.end - run.start;
    }
    __atomic_store_n(&region->is_vacated, true, __ATOMIC_RELEASE); // partner: wait_until_vacated
}

// Dead objects become fillers, since their classes and referents may be gone.
static void tidy_in_place(Region *region) {
    char *gap = region_start(region);
    for (LiveRun run = live_runs_of(region); live_run_next(&run, region);) {
        if (gap < (char *)ref_object(run.start))
            cards_fill(gap, (char *)ref_object(run.start) - gap);
        if (any_region_moves)
            update_objects(run.start, run.end, false);
        gap = (char *)(run.end << REF_SHIFT);
    }
    region->top = gap;
    region->dead_bytes = gap - region_start(region) - ((size_t)region->live_words << REF_SHIFT);
}

static void compact_region(Region *region) {
    if (is_moving(region))
        vacate(region);
    else if (region_is_small(region))
        tidy_in_place(region);
    else if (any_region_moves)
        layout_visit_between(region_first_ref(region->head), region_start(region), region->top, update_slots,
                             NULL);
}

static bool held_objects(const Region *region) {
    return region->top > region_start(region);
}

static void settle_regions(Space *into) {
    FOR_EACH_REGION(region) {
        if (region->scan_limit) {
            region->top = region->scan_limit;
            region->dead_bytes = 0;
        }
        if (is_moving(region) && !region->scan_limit)
            region_release(region);
        else if (region->space && region_starts_objects(region))
            region_assign(region, into);
    }
}

void compact_heap(Space *into, Collection *collection) {
    workers_run_on_regions(region_is_small, count_live_words);
    choose_moving_regions(collection);
    Region *last = plan_moves(into, collection);
    collection_end_phase(collection, "Summary Phase");
    if (any_region_moves)
        trace_update_roots(update_root);
    collection_end_phase(collection, "Adjust Roots");
    workers_run_on_regions(held_objects, compact_region);
    settle_regions(into);
    into->current = last;
    collection_end_phase(collection, "Compaction Phase");
}
