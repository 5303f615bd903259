// The tables of strong roots are read with no barrier, so the pause that starts relocation must move the
// objects that they refer to. To keep it short, regions are chosen only while those are few and small. The
// others wait for a later cycle, and an object that has moved once usually lands in a region that stays full.
#include "jvm/collectors/z/select.h"

#include "jvm/collectors/z/director.h"
#include "jvm/collectors/z/mark.h"
#include "jvm/collectors/z/relocate.h"
#include "jvm/linker/loader.h"
#include "jvm/options/options.h"
#include "kernel/panic.h"

#include <stdlib.h>

// Moving a root's object takes at least as long as copying LEAST_ROOT_WEIGHT bytes.
enum {
    LEAST_ROOT_WEIGHT = 512,
    LEAST_WASTE_FRACTION = 32,
    KEPT_GARBAGE_FRACTION = 16,
    SPARSENESS_CLASSES = 8
};

typedef struct {
    RootVisitor visitor;
    Region **items;
    size_t count, garbage_bytes;
    size_t *root_weights; // by z_slot_of
} Candidates;

static size_t least_garbage(ZSelection selection) {
    if (selection == Z_SPARSE_REGIONS)
        return (size_t)((double)regions.size * options.z_fragmentation_limit / 100) + 1;
    return selection == Z_WASTEFUL_REGIONS ? regions.size / LEAST_WASTE_FRACTION : 0;
}

static size_t live_bytes_of(const Region *region) {
    return (size_t)region->live_words << REF_SHIFT;
}

static void sort_out(Region *region, Candidates *candidates, ZSelection selection, ZSelected *selected) {
    ZMarkState state = z_addresses.mark_states[z_region_slot(region)];
    size_t live_bytes = z_mark_take_live_bytes(region);
    selected->live_bytes += live_bytes;
    if (state == Z_TAKEN_AS_ALIVE || (region->head && region->head != region))
        return;
    if (live_bytes == 0) {
        selected->freed_count += region->head ? region->span : 1;
        z_region_free(region);
        z_director_note_room();
    } else if (regions.size - live_bytes >= least_garbage(selection)) {
        region->live_words = live_bytes >> REF_SHIFT;
        candidates->items[candidates->count++] = region;
        candidates->garbage_bytes += regions.size - live_bytes;
    }
}

// The sparsest first, which frees memory soonest. Neighbours stay together, so that their pages move as one.
static int compare_regions(const void *left, const void *right) {
    const Region *first = *(Region *const *)left, *second = *(Region *const *)right;
    size_t step = regions.size / SPARSENESS_CLASSES;
    size_t first_class = live_bytes_of(first) / step, second_class = live_bytes_of(second) / step;
    return first_class != second_class ? (first_class > second_class) - (first_class < second_class)
                                       : (first > second) - (first < second);
}

static void visit_strong_tables(RootVisitor *visitor) {
    root_table_visit_running(&roots_strong, visitor);
    for (Loader *loader = __atomic_load_n(&loaders, __ATOMIC_ACQUIRE); loader; loader = loader->next)
        root_table_visit_running(&loader->roots, visitor);
}

static void weigh_root(RootVisitor *visitor, Ref *slot) {
    Ref object = plain_load(slot);
    if (object)
        CONTAINER_OF(visitor, Candidates, visitor)->root_weights[z_slot_of(object)] +=
            MAX(heap_object_size(object), (size_t)LEAST_ROOT_WEIGHT);
    z_poll();
}

static void remember_root(UNUSED RootVisitor *visitor, Ref *slot) {
    root_remember_if_moving(slot);
    z_poll();
}

static size_t root_weight(const Candidates *candidates, const Region *region) {
    return candidates->root_weights[z_region_slot(region)];
}

static void condemn(Region *region, ZSelected *selected) {
    if (!z_relocate_add(region))
        return;
    __atomic_store_n(region_flags(region), REGION_CONDEMNED, __ATOMIC_SEQ_CST); // partner: root_set
    selected->chosen_count++;
    selected->chosen_live_bytes += live_bytes_of(region);
}

// If the regions that are left out hold much garbage, the lightest of them goes all the same.
static void choose(Candidates *candidates, size_t root_budget, ZSelected *selected) {
    qsort(candidates->items, candidates->count, sizeof(Region *), compare_regions);
    visit_strong_tables(&candidates->visitor);
    Region *lightest = NULL;
    size_t kept_garbage = 0;
    for (size_t i = 0; i < candidates->count; i++, z_poll()) {
        Region *region = candidates->items[i];
        size_t weight = root_weight(candidates, region);
        if (weight <= root_budget) {
            root_budget -= weight;
            condemn(region, selected);
        } else {
            kept_garbage += regions.size - live_bytes_of(region);
            lightest = lightest && root_weight(candidates, lightest) <= weight ? lightest : region;
        }
    }
    if (lightest && kept_garbage > heap_maximum_bytes() / KEPT_GARBAGE_FRACTION)
        condemn(lightest, selected);
    visit_strong_tables(&(RootVisitor){.reference = remember_root});
}

ZSelected z_select(ZSelection selection) {
    ZSelected selected = {0};
    Candidates candidates = {{.reference = weigh_root},
                             .items = malloc(z_addresses.maximum * sizeof(Region *)),
                             .root_weights = calloc(z_addresses.slots, sizeof(size_t))};
    if (!candidates.items || !candidates.root_weights)
        panic_out_of_memory();
    FOR_EACH_REGION(region) {
        if (__atomic_load_n(&region->space, __ATOMIC_ACQUIRE))
            sort_out(region, &candidates, selection, &selected);
        z_poll();
    }
    z_addresses_trim_tails(selection == Z_WASTEFUL_REGIONS);
    if (candidates.garbage_bytes >= regions.size || selection != Z_SPARSE_REGIONS)
        choose(&candidates, selection == Z_SPARSE_REGIONS ? Z_COPIED_IN_PAUSE : SIZE_MAX, &selected);
    free(candidates.items);
    free(candidates.root_weights);
    return selected;
}
