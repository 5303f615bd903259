// The tables of strong roots are read with no barrier, so the pause that starts relocation must move the
// objects that they refer to. To keep it short, regions are chosen only while those are few. The others wait
// for a later cycle, and an object that has moved once usually lands in a region that stays full.
#include "jvm/collectors/z/select.h"

#include "jvm/collectors/z/director.h"
#include "jvm/collectors/z/mark.h"
#include "jvm/collectors/z/relocate.h"
#include "jvm/linker/loader.h"
#include "jvm/options/options.h"
#include "kernel/panic.h"

#include <stdlib.h>

enum { ROOTS_IN_PAUSE = 500, LEAST_WASTE_FRACTION = 32, SPARSENESS_CLASSES = 8 };

typedef struct {
    RootVisitor visitor;
    Region **items;
    size_t count, garbage_bytes;
    uint32_t *root_counts; // by z_slot_of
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

static void count_root(RootVisitor *visitor, Ref *slot) {
    CONTAINER_OF(visitor, Candidates, visitor)->root_counts[z_slot_of(plain_load(slot))]++;
    z_poll();
}

static void remember_root(UNUSED RootVisitor *visitor, Ref *slot) {
    root_remember_if_moving(slot);
    z_poll();
}

static void choose(Candidates *candidates, size_t root_budget, ZSelected *selected) {
    qsort(candidates->items, candidates->count, sizeof(Region *), compare_regions);
    visit_strong_tables(&candidates->visitor);
    for (size_t i = 0; i < candidates->count; i++, z_poll()) {
        Region *region = candidates->items[i];
        size_t root_count = candidates->root_counts[z_region_slot(region)];
        if (root_count > root_budget || !z_relocate_add(region))
            continue;
        root_budget -= root_count;
        __atomic_store_n(region_flags(region), REGION_CONDEMNED, __ATOMIC_SEQ_CST); // partner: root_set
        selected->chosen_count++;
        selected->chosen_live_bytes += live_bytes_of(region);
    }
    visit_strong_tables(&(RootVisitor){.reference = remember_root});
}

ZSelected z_select(ZSelection selection) {
    ZSelected selected = {0};
    Candidates candidates = {{.reference = count_root},
                             .items = malloc(z_addresses.maximum * sizeof(Region *)),
                             .root_counts = calloc(z_addresses.slots, sizeof(uint32_t))};
    if (!candidates.items || !candidates.root_counts)
        panic_out_of_memory();
    FOR_EACH_REGION(region) {
        if (__atomic_load_n(&region->space, __ATOMIC_ACQUIRE))
            sort_out(region, &candidates, selection, &selected);
        z_poll();
    }
    if (candidates.garbage_bytes >= regions.size || selection != Z_SPARSE_REGIONS)
        choose(&candidates, selection == Z_SPARSE_REGIONS ? ROOTS_IN_PAUSE : SIZE_MAX, &selected);
    free(candidates.items);
    free(candidates.root_counts);
    return selected;
}
