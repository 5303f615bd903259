#include "jvm/heap/region.h"

#include "jvm/heap/cards.h"
#include "jvm/heap/mark_bits.h"
#include "jvm/heap/side_tables.h"
#include "jvm/heap/space.h"
#include "jvm/options/options.h"
#include "kernel/panic.h"
#include "kernel/virtual.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

Regions regions;
size_t *mark_limits;

static SpinLock lock;
static size_t lowest_free; // no region below it is free
static size_t next_in_rotation;

// Up to twice the heap, as far as references reach and addresses are free.
static bool reserve_addresses(void) {
    size_t slack = regions.size - MIN(regions.size, LARGE_PAGE_SIZE); // each region is aligned to its size
    uintptr_t reach = ((uintptr_t)UINT32_MAX + 1) << REF_SHIFT;
    for (size_t spare = regions.base;; spare /= 2) {
        regions.limit = regions.base + align_down(spare, regions_for(LARGE_PAGE_SIZE));
        char *range = virtual_reserve_below(regions_bytes(regions.limit) + slack, reach);
        regions.start = (char *)align_up((uintptr_t)range, regions.size);
        if (range || spare == 0)
            return range != NULL;
    }
}

Status regions_reserve(size_t heap_size, size_t region_size) {
    regions.size = region_size;
    regions.shift = __builtin_ctzl(region_size);
    regions.base = heap_size >> regions.shift;
    if (!reserve_addresses())
        return EADDRNOTAVAIL;
    size_t end_index = ((uintptr_t)regions.start >> regions.shift) + regions.limit;
    regions.flags = calloc(end_index, sizeof *regions.flags);
    mark_limits = calloc(end_index, sizeof *mark_limits);
    regions.table = aligned_alloc(_Alignof(Region), regions.limit * sizeof(Region));
    if (!regions.flags || !mark_limits || !regions.table)
        return ENOMEM;
    regions_set_count(regions.base);
    return side_tables_create();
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

void regions_set_count(size_t count) {
    if (count > regions.count) {
        memset(&regions.table[regions.count], 0, (count - regions.count) * sizeof(Region));
        regions.free_count += count - regions.count;
        regions.count = count;
    }
    for (; regions.count > count && !regions.table[regions.count - 1].space; regions.count--) {
        decommit_run(&regions.table[regions.count - 1], 1);
        regions.free_count--;
    }
}

// More regions are free than may be used if trimmed objects have died since the last full collection.
static bool may_take(size_t count) {
    return count <= regions.free_count && regions_in_use() + count <= regions_allowed();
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
    Region *region = may_take(1) ? find_free() : NULL;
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
    Region *head = may_take(span) ? find_run(span) : NULL;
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
    Region *last = region + span - 1;
    if (last->trimmed_bytes) {
        regions.trimmed_bytes -= last->trimmed_bytes;
        decommit_run(last, 1);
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
    to->trimmed_bytes = old.trimmed_bytes;
    to->dead_bytes = old.dead_bytes;
    if (is_current)
        old.space->current = to;
}

void regions_remap(Region *from, Region *to, size_t count) {
    decommit_run(to, count);
    for (size_t first = 0, i = 0; i < count; i++) {
        if (!from[i].trimmed_bytes && i + 1 < count)
            continue;
        size_t size = regions_bytes(i + 1 - first) - from[i].trimmed_bytes;
        if (virtual_move(region_start(from + first), region_start(to + first), size) != STATUS_OK)
            panic_out_of_memory();
        first = i + 1;
    }
    set_committed(from, count, false);
    set_committed(to, count, true);
    for (size_t i = 0; i < count; i++)
        move_record(from + i, to + i);
}
