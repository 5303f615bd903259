#include "jvm/heap/tails.h"

#include "jvm/heap/side_tables.h"
#include "jvm/heap/space.h"
#include "kernel/virtual.h"

enum { TIGHT_HEAP_FRACTION = 3, WORTHWHILE_FRACTION = 64, LEAST_SMALL_TAIL_FRACTION = 16 };

// Every region keeps half of its pages, since the heap has addresses for no more than twice as many.
size_t tail_bytes(const Region *region) {
    size_t bytes = align_down(region_usable_end(region) - region->top, SMALL_PAGE_SIZE);
    if (region->head)
        return bytes;
    bool may_be_trimmed =
        region != region->space->current && region->trimmed_bytes + bytes <= regions.size / 2;
    return may_be_trimmed && bytes >= regions.size / LEAST_SMALL_TAIL_FRACTION ? bytes : 0;
}

void tail_trim(Region *region) {
    size_t size = tail_bytes(region);
    region->trimmed_bytes += size;
    regions.trimmed_bytes += size;
    virtual_decommit(region_usable_end(region), size);
}

bool tails_are_worth_trimming(size_t bytes, size_t free_regions, bool is_last_resort) {
    size_t least =
        is_last_resort ? regions.size : MAX(heap_maximum_bytes() / WORTHWHILE_FRACTION, regions.size);
    return bytes >= least &&
           (is_last_resort || regions_bytes(free_regions) < heap_maximum_bytes() / TIGHT_HEAP_FRACTION);
}

// The end of a region of small objects can still be filled by the next compaction, so it goes last.
static bool may_trim(const Region *region, const Collection *collection) {
    return region->space && (region->head || collection->effort == EFFORT_UTMOST) && tail_bytes(region) > 0;
}

static bool is_trimming_due(const Collection *collection) {
    size_t bytes = 0, wanted = regions_in_use() + collection->needed_regions;
    FOR_EACH_REGION(region) {
        bytes += may_trim(region, collection) ? tail_bytes(region) : 0;
    }
    return regions.count < regions.limit &&
           tails_are_worth_trimming(bytes, regions_allowed() - MIN(wanted, regions_allowed()),
                                    collection->effort == EFFORT_UTMOST);
}

void tails_balance(const Collection *collection) {
    if (is_trimming_due(collection) && side_tables_extend() == STATUS_OK) {
        FOR_EACH_REGION(region) {
            if (may_trim(region, collection))
                tail_trim(region);
        }
    }
    regions_set_count(regions_allowed());
}
