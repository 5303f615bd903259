// The heap is one range of addresses, cut into equal regions. A region is a page-table range: it gets pages
// when it is first used, and gives them back when the heap shrinks.
//
// A small object lies within one region. A large one has a run of regions to itself, and is never copied.
#pragma once

#include "jvm/heap/object.h"

typedef struct Space Space;

// What a trace must know about the target of a reference, in one byte for each region.
typedef enum {
    REGION_YOUNG = 1 << 0,
    REGION_LARGE = 1 << 1,
    REGION_CONDEMNED = 1 << 2, // during a collection: its live objects are leaving
    REGION_TRACKED = 1 << 3,   // it has a remembered set
} RegionFlag;

typedef struct Region {
    _Alignas(64) char *top; // objects end here
    Space *space;           // NULL while it is free
    struct Region *head;    // the first region of its large object, or NULL
    uint32_t span;          // of a head: the length of its run
    uint32_t dead_bytes;    // below `top`, and known to hold no object
    uint32_t trimmed_bytes; // at its end, which have no pages; see tails.h
    bool is_committed;
    bool has_unswept_dead; // its unmarked objects are dead, and their classes and referents may be gone

    // For one collection.
    bool is_vacated, has_stranded;
    size_t *copy_tally; // if not NULL, an evacuation adds roughly the bytes that it copies from here
    char *scan_limit;
    uint32_t live_words;
    uint32_t split; // this many live words go to `first_target` onward, and the rest to `second_target`
    Ref first_target, second_target;
} Region;

typedef struct {
    char *start;
    Region *table;
    size_t count, free_count, committed_count;
    // `count` starts at `base`, which is -Xmx. A full collection may raise it as far as `limit`, so a table
    // with an entry for each region needs that many. See tails.h.
    size_t base, limit, trimmed_bytes;
    size_t size; // of each; a power of two
    unsigned shift;
    uint8_t *flags; // by address >> shift, from address 0, so that null has no flags
} Regions;

extern Regions regions;

#define FOR_EACH_REGION(region) \
    for (Region *region = regions.table; region < regions.table + regions.count; region++)

// Also sets up the tables that lie beside the heap: cards, object starts and mark bits.
Status regions_reserve(size_t heap_size, size_t region_size);
// Commits the lowest `count` regions and touches their pages.
Status regions_pretouch(size_t count);
// In a stopped world: gives back the pages of free regions, until at most `count` regions have any.
void regions_trim(size_t count);
// Adds free regions at the end, or takes away those that are free there.
void regions_set_count(size_t count);

// These return NULL if the heap or the machine has no room. The memory is not zeroed.
Region *region_take(Space *space);
Region *region_take_large(Space *space, size_t bytes);
// Whether region_take_large would find this many free regions in a row.
bool regions_have_run(size_t count);

// Given the head of a large object, these two act on its whole run. Outside a pause, the caller must be sure
// that no core is allocating from the region.
void region_assign(Region *region, Space *space);
void region_release(Region *region);
// In a stopped world: moves the pages of `count` regions to lower, free ones. The two runs do not overlap.
void regions_remap(Region *from, Region *to, size_t count);

static inline char *region_start(const Region *region) {
    return regions.start + ((size_t)(region - regions.table) << regions.shift);
}

static inline char *region_end(const Region *region) {
    return region_start(region) + regions.size;
}

// How far `top` may rise.
static inline char *region_usable_end(const Region *region) {
    return region_end(region) - region->trimmed_bytes;
}

static inline Ref region_first_ref(const Region *region) {
    return object_ref(region_start(region));
}

static inline size_t region_used_bytes(const Region *region) {
    return region->top - region_start(region) - region->dead_bytes;
}

static inline bool region_is_small(const Region *region) {
    return !region->head;
}

// Whether it holds small objects, or the beginning of a large one.
static inline bool region_starts_objects(const Region *region) {
    return !region->head || region->head == region;
}

// A large one, which no scan need look at.
static inline bool region_holds_primitive_array(const Region *region) {
    return region->head && ref_class(region_first_ref(region->head))->layout == LAYOUT_PRIMITIVE_ARRAY;
}

static inline Region *region_of(Ref ref) {
    return &regions.table[((char *)ref_object(ref) - regions.start) >> regions.shift];
}

static inline uint8_t *region_flags_of(Ref ref) {
    return &regions.flags[(uintptr_t)ref_object(ref) >> regions.shift];
}

static inline uint8_t *region_flags(const Region *region) {
    return region_flags_of(region_first_ref(region));
}

static inline bool ref_is_young(Ref ref) {
    return *region_flags_of(ref) & REGION_YOUNG;
}

static inline bool size_is_large(size_t bytes) {
    return bytes > regions.size / 2;
}

static inline size_t regions_for(size_t bytes) {
    return (bytes >> regions.shift) + ((bytes & (regions.size - 1)) != 0);
}

static inline size_t regions_bytes(size_t count) {
    return count << regions.shift;
}

// How many may be in use at once.
static inline size_t regions_allowed(void) {
    return MIN(regions.base + (regions.trimmed_bytes >> regions.shift), regions.limit);
}

static inline size_t regions_in_use(void) {
    return regions.count - regions.free_count;
}
