#include "jvm/heap/region.h"

#include "jvm/heap/cards.h"
#include "jvm/heap/mark_bits.h"
#include "jvm/heap/space.h"
#include "jvm/options/options.h"
#include "kernel/panic.h"
#include "kernel/virtual.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

Regions regions;
uint8_t *barrier_cards;
Ref *card_objects;
uint64_t *mark_bits;
uint32_t *mark_offsets;
size_t *mark_limits;

static SpinLock lock;
static size_t lowest_free; // no region below it is free
static size_t next_in_rotation;

static size_t side_tables_size(void) {
    size_t per_card = sizeof *barrier_cards + sizeof *card_objects + sizeof *mark_bits + sizeof *mark_offsets;
    return align_up((regions_bytes(regions.count) >> CARD_SHIFT) * per_card, SMALL_PAGE_SIZE);
}

// Each table has an entry for each card, and is biased so that a card's number is its index.
static void *carve_table(char **memory, size_t entry_size) {
    uintptr_t table = (uintptr_t)*memory - card_of(regions.start) * entry_size;
    *memory += (regions_bytes(regions.count) >> CARD_SHIFT) * entry_size;
    return (void *)table;
}

// A region's entries are initialised when they are needed, so that start-up touches none.
static Status create_side_tables(void) {
    char *memory = virtual_reserve(side_tables_size());
    Status status = memory ? virtual_commit(memory, side_tables_size(), COMMIT_UNINITIALIZED) : ENOMEM;
    if (status != STATUS_OK)
        return status;
    if (options.always_pre_touch)
        memset(memory, 0, side_tables_size());
    mark_bits = carve_table(&memory, sizeof *mark_bits);
    mark_offsets = carve_table(&memory, sizeof *mark_offsets);
    card_objects = carve_table(&memory, sizeof *card_objects);
    barrier_cards = carve_table(&memory, sizeof *barrier_cards);
    return STATUS_OK;
}

Status regions_reserve(size_t heap_size, size_t region_size) {
    size_t slack = region_size - MIN(region_size, LARGE_PAGE_SIZE); // each region is aligned to its size
    char *range = virtual_reserve_below(heap_size + slack, ((uintptr_t)UINT32_MAX + 1) << REF_SHIFT);
    if (!range)
        return EADDRNOTAVAIL;
    regions.start = (char *)align_up((uintptr_t)range, region_size);
    regions.size = region_size;
    regions.shift = __builtin_ctzl(region_size);
    regions.count = regions.free_count = heap_size >> regions.shift;
    size_t end_index = (uintptr_t)(regions.start + heap_size) >> regions.shift;
    regions.flags = calloc(end_index, sizeof *regions.flags);
    mark_limits = calloc(end_index, sizeof *mark_limits);
    regions.table = aligned_alloc(_Alignof(Region), regions.count * sizeof(Region));
    if (!regions.flags || !mark_limits || !regions.table)
        return ENOMEM;
    memset(regions.table, 0, regions.count * sizeof(Region));
    return create_side_tables();
}

static void set_committed(Region *first, size_t count, bool is_committed) {
    for (Region *region = first; region < first + count; region++) {
        regions.committed_count += is_committed - region->is_committed;
        region->is_committed = is_committed;
    }
}

static bool commit_run(Region *first, size_t count) {
    if (virtual_commit(region_start(first), regions_bytes(count), COMMIT_UNINITIALIZED) != STATUS_OK)
        return false;
    set_committed(first, count, true);
    return true;
}

static void decommit_run(Region *first, size_t count) {
    virtual_decommit(region_start(first), regions_bytes(count));
    set_committed(first, count, false);
}

// The regions that share a large page. They get and lose their pages together where they can.
static size_t group_size(void) {
    return options.unmap_evacuated_regions ? 1 : regions_for(LARGE_PAGE_SIZE);
}

static bool commit(Region *first, size_t count) {
    size_t start = first - regions.table, end = start + count;
    if (!first->is_committed)
        start = align_down(start, group_size());
    if (!first[count - 1].is_committed)
        end = MIN(align_up(end, group_size()), regions.count);
    for (size_t i = start; i < end; i++) {
        size_t run = 0;
        while (i + run < end && !regions.table[i + run].is_committed)
            run++;
        if (run > 0 && !commit_run(&regions.table[i], run))
            return false;
        i += run;
    }
    return true;
}

Status regions_pretouch(size_t count) {
    if (!commit(regions.table, count))
        return ENOMEM;
    for (size_t offset = 0; offset < regions_bytes(count); offset += SMALL_PAGE_SIZE)
        regions.start[offset] = 0;
    return STATUS_OK;
}

static bool is_spare(const Region *first, size_t count) {
    bool has_pages = false;
    for (const Region *region = first; region < first + count; region++) {
        if (region->space)
            return false;
        has_pages |= region->is_committed;
    }
    return has_pages;
}

void regions_trim(size_t count) {
    size_t group = group_size();
    for (size_t end = align_down(regions.count, group); end > 0; end -= group) {
        if (regions.committed_count < count + group)
            return;
        if (is_spare(&regions.table[end - group], group))
            decommit_run(&regions.table[end - group], group);
    }
}

static void set_space(Region *region, Space *space) {
    Space *old = region->space;
    if (old) {
        old->region_count--;
        old->large_count -= region->head != NULL;
        if (old->current == region)
            old->current = NULL;
    }
    if (space) {
        space->region_count++;
        space->large_count += region->head != NULL;
        if (space->has_cards)
            cards_clear(region_start(region), region_end(region));
    } else {
        lowest_free = MIN(lowest_free, (size_t)(region - regions.table));
        *mark_limit_of(region_first_ref(region)) = 0;
        region->has_unswept_dead = false;
    }
    regions.free_count += (old != NULL) - (space != NULL);
    region->space = space;
    uint8_t flags = space ? (space->is_young ? REGION_YOUNG : 0) | (region->head ? REGION_LARGE : 0) : 0;
    // Partner: a worker that finds a large object no longer condemned.
    __atomic_store_n(region_flags(region), flags, __ATOMIC_RELEASE);
}

static void open_region(Region *region, Space *space, Region *head, size_t used) {
    *region = (Region){.top = region_start(region) + used, .head = head, .is_committed = true};
    set_space(region, space);
}

// Taking regions in turn keeps a stale pointer's target unmapped for as long as possible.
static Region *find_free_in_rotation(void) {
    do
        next_in_rotation = (next_in_rotation + 1) % regions.count;
    while (regions.table[next_in_rotation].space);
    return &regions.table[next_in_rotation];
}

static Region *find_free(void) {
    if (regions.free_count == 0)
        return NULL;
    if (options.unmap_evacuated_regions)
        return find_free_in_rotation();
    while (regions.table[lowest_free].space)
        lowest_free++;
    return &regions.table[lowest_free];
}

// For when the machine has no more pages to give.
static Region *find_committed(void) {
    FOR_EACH_REGION(region) {
        if (!region->space && region->is_committed)
            return region;
    }
    return NULL;
}

Region *region_take(Space *space) {
    spin_lock(&lock);
    Region *region = find_free();
    if (region && !commit(region, 1))
        region = find_committed();
    if (region)
        open_region(region, space, NULL, 0);
    spin_unlock(&lock);
    return region;
}

// Large objects fill the heap from the top and small ones from the bottom, which keeps free runs long.
static Region *find_run(size_t count) {
    size_t run = 0;
    for (size_t i = regions.count; i-- > 0;) {
        run = regions.table[i].space ? 0 : run + 1;
        if (run == count)
            return &regions.table[i];
    }
    return NULL;
}

bool regions_have_run(size_t count) {
    return find_run(count) != NULL;
}

Region *region_take_large(Space *space, size_t bytes) {
    size_t span = regions_for(bytes);
    spin_lock(&lock);
    Region *head = find_run(span);
    if (head && !commit(head, span))
        head = NULL;
    if (head) {
        for (size_t i = 0; i < span; i++)
            open_region(head + i, space, head, MIN(regions.size, bytes - regions_bytes(i)));
        head->span = span;
    }
    spin_unlock(&lock);
    return head;
}

static size_t span_of(const Region *region) {
    return region->head ? region->span : 1;
}

void region_assign(Region *region, Space *space) {
    spin_lock(&lock);
    for (size_t i = span_of(region); i-- > 0;)
        set_space(region + i, space);
    spin_unlock(&lock);
}

void region_release(Region *region) {
    SPIN_GUARD(&lock);
    size_t span = span_of(region);
    for (Region *part = region; part < region + span; part++) {
        set_space(part, NULL);
        part->head = NULL;
    }
    if (options.unmap_evacuated_regions)
        decommit_run(region, span);
}

static void move_record(Region *from, Region *to) {
    Region old = *from;
    bool is_current = old.space->current == from;
    set_space(from, NULL);
    from->head = NULL;
    open_region(to, old.space, old.head ? old.head - (from - to) : NULL, old.top - region_start(from));
    to->span = old.span;
    to->dead_bytes = old.dead_bytes;
    if (is_current)
        old.space->current = to;
}

void regions_remap(Region *from, Region *to, size_t count) {
    decommit_run(to, count);
    if (virtual_move(region_start(from), region_start(to), regions_bytes(count)) != STATUS_OK)
        panic_out_of_memory();
    set_committed(from, count, false);
    set_committed(to, count, true);
    for (size_t i = 0; i < count; i++)
        move_record(from + i, to + i);
}
