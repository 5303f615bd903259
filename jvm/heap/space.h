// A space is a set of regions with one purpose, such as Eden. Any core may allocate from it, by CAS.
#pragma once

#include "jvm/heap/region.h"
#include "kernel/lock.h"

struct Space {
    const char *name; // for the live view; may be NULL
    bool is_young;
    bool has_cards; // a young collection scans its dirty cards, so objects and fillers cover its regions

    size_t region_count;
    size_t large_count; // of those regions, how many hold large objects
    Region *current;    // the one being filled
    SpinLock lock;      // for replacing `current`
};

// A request for memory.
typedef struct {
    size_t least;
    size_t size;     // what is wanted, and afterwards what was given
    bool is_tenured; // for one object that is to start old; a plan with one generation ignores this
} Request;

// Memory that is not zeroed, or NULL if the space would need more than `region_limit` regions, or there is
// no free one.
char *space_allocate(Space *space, Request *request, size_t region_limit);
// The same, from this region alone.
char *region_bump(Region *region, Request *request);
// Takes back the unused end of what space_allocate gave.
void space_return(char *start, char *end);

size_t space_used_bytes(const Space *space);

static inline size_t request_regions(const Request *request) {
    return regions_for(request->least);
}
