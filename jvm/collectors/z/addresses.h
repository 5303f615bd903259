// ZGC's regions. The heap has more addresses than pages, and an address is the colour of a reference: once a
// region is chosen for relocation, every reference into it is stale, and its addresses stay out of use until
// the next marking has healed them all. Its pages need not wait for that. They move to vacant addresses.
//
// Any core may call these at any time, with preemption deferred. Nothing here blocks.
#pragma once

#include "jvm/heap/space.h"

// Twice this many addresses must fit below 32 GiB, with the classes.
#define Z_LARGEST_HEAP (15 * GIB)

// What marking has to do about an object in a region.
typedef enum __attribute__((packed)) {
    Z_TAKEN_AS_ALIVE, // the region was opened since marking began, or its large object is marked
    Z_SMALL_OBJECTS,  // the mark bit of the object's first word decides
    Z_UNMARKED_LARGE,
} ZMarkState;

typedef struct {
    size_t maximum; // regions that may have pages
    size_t used;    // of those, the ones that hold objects or are promised to
    size_t slots;   // the length of the tables
    // By z_slot_of.
    uint8_t *is_stale;
    ZMarkState *mark_states;
} ZAddresses;

extern ZAddresses z_addresses;

static inline size_t z_slot_of(Ref ref) {
    return (uintptr_t)ref_object(ref) >> regions.shift;
}

static inline size_t z_region_slot(const Region *region) {
    return z_slot_of(region_first_ref(region));
}

Status z_addresses_reserve(size_t heap_size);
// Gives pages to this many regions, and touches them.
Status z_addresses_pretouch(size_t count);
// Returns spare pages to the machine, until at most `count` regions have any. A safepoint, for the leader.
void z_addresses_trim(size_t count);

// A region with its first `bytes` taken, or the head of a run if that is a large object's size. NULL unless
// `kept_free` regions would be left.
Region *z_region_take(Space *space, size_t bytes, size_t kept_free);
// For a region, or a large object, to which nothing alive refers.
void z_region_free(Region *region);
// For the leader, once it has freed the dead regions: gives up the tails of large objects if the heap is
// short of room. Each region's worth of them counts as one less in use.
void z_addresses_trim_tails(bool is_last_resort);
// For one whose live objects have all been copied. Its pages are free at once, and are moved in a batch.
void z_region_evacuated(Region *region);
// Moves what is left of the batch.
void z_addresses_flush(void);
// Moves a chosen region's pages, contents and all, to another region, which is full.
Region *z_region_move(Region *region, Space *space);
// Once no stale reference is left: the addresses of a region that was evacuated or moved are vacant again.
void z_region_forget(Region *region);
