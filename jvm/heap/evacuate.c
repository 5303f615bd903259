#include "jvm/heap/evacuate.h"

#include "jvm/heap/cards.h"
#include "jvm/heap/copying.h"
#include "jvm/heap/ownership.h"
#include "jvm/heap/remembered_sets.h"
#include "jvm/heap/stranded.h"

static bool may_refer_to_young(const Region *region) {
    return region->space->has_cards && !(*region_flags(region) & REGION_CONDEMNED) &&
           !region_holds_primitive_array(region);
}

static bool is_condemned(const Evacuation *plan, const Space *space) {
    return space == plan->condemned[0] || space == plan->condemned[1] || space == plan->condemned[2];
}

static void condemn(const Evacuation *plan) {
    for (size_t i = 0; i < plan->candidate_count; i++)
        *region_flags(remembered_sets_candidate(i)) |= REGION_CONDEMNED;
    remembered_sets_take(plan->candidate_count);
    FOR_EACH_REGION(region) {
        if (!region->space)
            continue;
        if (is_condemned(plan, region->space))
            *region_flags(region) |= REGION_CONDEMNED;
        else if (region->head) // its last card is its own
            region->scan_limit = (char *)align_up((uintptr_t)region->top, CARD_SIZE);
        else
            region->scan_limit = region->top;
        if (*region_flags(region) & REGION_CONDEMNED && !region->head)
            ownership_offer(region);
    }
}

// As an old region, a sparse one would be wasted until the next marking.
static bool stays_young(const Region *region) {
    return *region_flags(region) & REGION_YOUNG && region_used_bytes(region) < regions.size / 2;
}

static void settle_condemned(const Evacuation *plan, Region *region) {
    region->copy_tally = NULL;
    ownership_withdraw(region);
    if (!region->has_stranded) {
        region_release(region);
    } else if (plan->keeps_stranded && stays_young(region)) {
        region_assign(region, plan->survivors);
    } else if (plan->keeps_stranded) {
        region_assign(region, plan->rest);
        cards_dirty(region_start(region), region->top - region_start(region));
    } else {
        *region_flags(region) &= ~REGION_CONDEMNED;
    }
    region->has_stranded = false;
}

EvacuationWork evacuate(const Evacuation *plan, Collection *collection) {
    condemn(plan);
    workers_select_regions(may_refer_to_young);
    Tracer tracer = copying_begin(plan);
    trace_run(&tracer, collection, plan->phase_name ?: plan->survivors ? "Scavenge" : "Copying Phase");
    EvacuationWork work = {0};
    bool has_failed = !copying_end(collection, &work);
    remembered_sets_discard_taken();
    if (has_failed)
        stranded_tidy();
    FOR_EACH_REGION(region) {
        if (*region_flags(region) & REGION_CONDEMNED)
            settle_condemned(plan, region);
    }
    *(plan->keeps_stranded ? &collection->ran_out_of_room : &collection->has_failed) = has_failed;
    return work;
}
