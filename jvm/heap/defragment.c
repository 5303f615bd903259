#include "jvm/heap/defragment.h"

#include "jvm/heap/cards.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/tails.h"
#include "jvm/heap/trace.h"

ALWAYS_INLINE Ref new_address(Ref object) {
    if (!(*region_flags_of(object) & REGION_CONDEMNED))
        return object;
    const Region *region = region_of(object);
    return region->first_target + (object - region_first_ref(region));
}

ALWAYS_INLINE void update_slots(UNUSED void *context, Ref *first, size_t count) {
    for (size_t i = 0; i < count; i++)
        first[i] = new_address(first[i]);
}

static void update_root(UNUSED RootVisitor *visitor, Ref *slot) {
    *slot = new_address(*slot);
}

static bool is_used(UNUSED const Region *region) {
    return true;
}

static void update_region(Region *region) {
    Ref first = region_first_ref(region->head ? region->head : region);
    layout_visit_between(first, region_start(region), region->top, update_slots, NULL);
}

// The stretch with `needed` free regions that has the fewest used ones between them.
static Region *cheapest_stretch(size_t needed, Region **end) {
    Region *best = NULL, *start = regions.table;
    size_t free_count = 0;
    FOR_EACH_REGION(region) {
        free_count += !region->space;
        for (; start < region && (start->space || free_count > needed); start++)
            free_count -= !start->space;
        if (free_count == needed && (!best || region + 1 - start < *end - best)) {
            best = start;
            *end = region + 1;
        }
    }
    return best;
}

static void move_card_objects(const Region *from, const Region *to) {
    Ref *old = &card_objects[card_of(region_start(from))], *new = &card_objects[card_of(region_start(to))];
    for (size_t i = 0; i < regions.size >> CARD_SHIFT; i++)
        new[i] = old[i] - (region_first_ref(from) - region_first_ref(to));
}

static void slide(Region *to, const Region *end) {
    for (Region *from = to; from < end; from++) {
        size_t count = 0;
        for (; from + count < end && from[count].space && to + count < from; count++)
            if (!from[count].head)
                move_card_objects(from + count, to + count);
        if (count > 0) {
            regions_remap(from, to, count);
            to += count;
            from += count - 1;
        }
    }
}

// Leaves the stretch's free regions at its end.
static void close_gaps(Region *start, const Region *end, Collection *collection) {
    for (Region *from = start, *to = start; from < end; from++) {
        if (from->space) {
            from->first_target = region_first_ref(to++);
            *region_flags(from) |= REGION_CONDEMNED;
        }
    }
    trace_update_roots(update_root);
    workers_run_on_regions(is_used, update_region);
    slide(start, end);
    collection_end_phase(collection, "Remapping Phase");
}

// The heap's end, from the free region that leaves enough after it.
static void vacate_end(Collection *collection) {
    Region *end = regions.table + regions.count, *start = end;
    for (size_t excess = MIN(regions.count - regions_allowed(), regions.free_count); excess > 0;)
        excess -= !(--start)->space;
    close_gaps(start, end, collection);
    regions_set_count(regions_allowed());
}

void defragment_if_needed(Collection *collection) {
    tails_balance(collection);
    if (regions.count > regions_allowed() && regions.free_count > 0)
        vacate_end(collection);
    size_t needed = collection->needed_regions;
    if (needed < 2 || needed > regions.free_count || regions_have_run(needed))
        return;
    Region *end = NULL, *start = cheapest_stretch(needed, &end);
    close_gaps(start, end, collection);
}
