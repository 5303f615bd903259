#include "jvm/heap/stranded.h"

#include "jvm/heap/cards.h"
#include "jvm/heap/forwarding.h"
#include "jvm/heap/heap.h"
#include "jvm/heap/layout.h"

static bool has_stranded(const Region *region) {
    return region->has_stranded;
}

// Of a filler, or of an object that may have been copied.
static size_t size_left_behind(Ref object) {
    uint64_t header = *header_of(object);
    if (header & HEADER_FORWARDED)
        return heap_object_size(header_target(header, object));
    const Class *class = header_class(header & ~(uint64_t)HEADER_STRANDED);
    return class ? layout_size(object, class) : filler_size(object);
}

static void tidy_region(Region *region) {
    char *gap = region_start(region);
    region->dead_bytes = 0;
    for (char *next = gap; next < region->top;) {
        size_t size = size_left_behind(object_ref(next));
        if (*(uint64_t *)next & HEADER_STRANDED) {
            *(uint64_t *)next &= ~(uint64_t)HEADER_STRANDED;
            if (gap < next)
                cards_fill(gap, next - gap);
            region->dead_bytes += next - gap;
            cards_record_object(next, size);
            gap = next + size;
        }
        next += size;
    }
    region->top = gap;
}

void stranded_tidy(void) {
    workers_run_on_regions(has_stranded, tidy_region);
}
