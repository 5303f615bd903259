#include "jvm/heap/tails.h"

#include "jvm/heap/side_tables.h"

enum { TIGHT_HEAP_FRACTION = 3, WORTHWHILE_FRACTION = 64 };

static bool is_worth_trimming(const Collection *collection) {
    size_t bytes = 0;
    FOR_EACH_REGION(region) {
        bytes += region_tail_bytes(region);
    }
    size_t least = collection->effort == EFFORT_UTMOST ? 1 : regions.count / WORTHWHILE_FRACTION + 1;
    return bytes >= regions_bytes(least) && regions.count < regions.limit &&
           regions_in_use() + collection->needed_regions >
               regions_allowed() - regions.base / TIGHT_HEAP_FRACTION;
}

void tails_balance(const Collection *collection) {
    if (is_worth_trimming(collection) && side_tables_extend() == STATUS_OK) {
        FOR_EACH_REGION(region) {
            if (region_tail_bytes(region) > 0)
                region_trim_tail(region);
        }
    }
    regions_set_count(regions_allowed());
}
