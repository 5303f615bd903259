#include "jvm/collectors/z/addresses.h"

#include "jvm/heap/concurrent.h"
#include "jvm/heap/mark_bits.h"
#include "jvm/heap/tails.h"
#include "jvm/options/options.h"
#include "kernel/page_moves.h"
#include "kernel/panic.h"
#include "kernel/virtual.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_REGION (64 * KIB)
enum {
    FEWEST_REGIONS = 64,
    BATCH_SIZE = 16,
    STALE_TABLE_SIZE = 64 * KIB, // small regions come only with small heaps, at low addresses
};

typedef enum __attribute__((packed)) {
    VACANT,   // no pages, and no reference leads here
    SPARE,    // the same, with pages
    LEFT,     // with pages that are free to move, and stale references
    RESERVED, // in use, or with stale references and no pages, or its pages are on their way
} AddressState;

ZAddresses z_addresses;

// Page tables are edited outside the lock, on regions that are RESERVED meanwhile.
static SpinLock lock;
static AddressState *states;
static size_t left_count;
// Small objects stay in the first regions, which have side tables, and large ones start from the other end.
// As many regions as may have pages can be stale at once, so this is twice that.
static size_t small_count;

typedef struct {
    PageMove moves[BATCH_SIZE];
    size_t count;
} Batch;

static size_t choose_region_size(size_t heap_size) {
    size_t size = MIN(MAX(heap_size / FEWEST_REGIONS, SMALLEST_REGION), LARGE_PAGE_SIZE);
    return (size_t)1 << (63 - __builtin_clzl(size));
}

// With an entry for each card of the first `count` regions, and biased so that a card's number is its index.
static Status create_side_table(void *table, size_t count, size_t entry_size) {
    size_t size = align_up((regions_bytes(count) >> CARD_SHIFT) * entry_size, SMALL_PAGE_SIZE);
    char *memory = virtual_reserve(size);
    Status status = memory ? virtual_commit(memory, size, COMMIT_UNINITIALIZED) : ENOMEM;
    if (status == STATUS_OK && options.always_pre_touch)
        memset(memory, 0, size);
    uintptr_t biased = (uintptr_t)memory - card_of(regions.start) * entry_size;
    memcpy(table, &biased, sizeof biased);
    return status;
}

static Status create_tables(void) {
    regions.flags = calloc(z_addresses.slots, sizeof *regions.flags);
    z_addresses.mark_states = calloc(z_addresses.slots, sizeof *z_addresses.mark_states);
    states = calloc(regions.count, sizeof *states);
    regions.table = aligned_alloc(_Alignof(Region), regions.count * sizeof(Region));
    if (!regions.flags || !z_addresses.mark_states || !states || !regions.table)
        return ENOMEM;
    memset(regions.table, 0, regions.count * sizeof(Region));
    memset(z_addresses.is_stale, false, z_addresses.slots); // so that no pause is the first to touch it
    return create_side_table(&mark_bits, small_count, sizeof *mark_bits)
               ?: create_side_table(&mark_offsets, small_count, sizeof *mark_offsets)
               ?: create_side_table(&barrier_cards, regions.count, sizeof *barrier_cards);
}

static char *reserve_addresses(size_t size, size_t region_size) {
    return virtual_reserve_below(size, MIN((UINT64_C(1) << 32) << REF_SHIFT, STALE_TABLE_SIZE * region_size));
}

// Large objects get addresses of their own if there are enough, so that small ones leave them long runs.
Status z_addresses_reserve(size_t heap_size) {
    static uint8_t *is_stale;
    if (!is_stale && (!(is_stale = virtual_reserve_below(STALE_TABLE_SIZE, INT32_MAX)) ||
                      virtual_commit(is_stale, STALE_TABLE_SIZE, COMMIT_ZEROED) != STATUS_OK))
        return ENOMEM;
    size_t size = MIN(4 * heap_size, 2 * Z_LARGEST_HEAP), region_size = choose_region_size(heap_size);
    regions.start =
        reserve_addresses(size, region_size) ?: reserve_addresses(size = 2 * heap_size, region_size);
    if (!regions.start)
        return EADDRNOTAVAIL;
    regions.size = region_size;
    regions.shift = __builtin_ctzl(region_size);
    regions.count = size >> regions.shift;
    z_addresses = (ZAddresses){.maximum = heap_size >> regions.shift,
                               .slots = (uintptr_t)(regions.start + size) >> regions.shift,
                               .is_stale = is_stale};
    regions.free_count = z_addresses.maximum;
    small_count = 2 * z_addresses.maximum;
    return create_tables();
}

Status z_addresses_pretouch(size_t count) {
    if (virtual_commit(regions.start, regions_bytes(count), COMMIT_UNINITIALIZED) != STATUS_OK)
        return ENOMEM;
    for (size_t offset = 0; offset < regions_bytes(count); offset += SMALL_PAGE_SIZE)
        regions.start[offset] = 0;
    memset(states, SPARE, count);
    regions.committed_count = count;
    return STATUS_OK;
}

static AddressState *state_of(const Region *region) {
    return &states[region - regions.table];
}

static void set_states(const Region *first, size_t count, AddressState state) {
    SPIN_GUARD(&lock);
    memset(state_of(first), state, count);
}

// Under the lock: reserves the first of `count` regions that is in that state. NULL if there is none.
static Region *claim(AddressState state, size_t count) {
    AddressState *found = memchr(states, state, count);
    if (!found)
        return NULL;
    *found = RESERVED;
    left_count -= state == LEFT;
    return &regions.table[found - states];
}

static void change_used(ptrdiff_t change) {
    z_addresses.used += change;
    regions.free_count -= change;
}

static void batch_add(Batch *batch, const Region *from, const Region *to) {
    PageMove *last = batch->count > 0 ? &batch->moves[batch->count - 1] : NULL;
    if (last && (char *)last->from + last->size == region_start(from) &&
        (char *)last->to + last->size == region_start(to))
        last->size += regions.size;
    else
        batch->moves[batch->count++] = (PageMove){region_start(from), region_start(to), regions.size};
}

static void batch_move(const Batch *batch) {
    if (batch->count > 0 && virtual_move_all(batch->moves, batch->count) != STATUS_OK)
        panic_out_of_memory();
}

static void move_pages(const Region *from, const Region *to, size_t count) {
    batch_move(&(Batch){{{region_start(from), region_start(to), regions_bytes(count)}}, 1});
}

// Under the lock: reserves the first run in that state, of at most `*count` regions, and sets `*count`.
static Region *claim_donors(AddressState state, size_t *count) {
    Region *first = state == LEFT && left_count == 0 ? NULL : claim(state, regions.count);
    if (!first)
        return NULL;
    size_t found = 1, after = regions.table + regions.count - first;
    for (; found < MIN(*count, after) && *state_of(first + found) == state; found++) {
        *state_of(first + found) = RESERVED;
        left_count -= state == LEFT;
    }
    *count = found;
    return first;
}

static size_t commit(const Region *first, size_t count) {
    if (virtual_commit(region_start(first), regions_bytes(count), COMMIT_UNINITIALIZED) == STATUS_OK)
        return count;
    SPIN_GUARD(&lock);
    regions.committed_count -= count;
    return 0;
}

// Finds pages for some of a run that `used` counts. They exist, though perhaps in a batch that another core
// is moving. Returns for how many regions, which is zero only if the machine has none.
static size_t furnish(const Region *first, size_t count) {
    for (unsigned rounds = 0;; cpu_relax(&rounds)) {
        spin_lock(&lock);
        Region *left = claim_donors(LEFT, &count);
        Region *donors = left ?: claim_donors(SPARE, &count);
        size_t fresh = donors ? 0 : MIN(count, z_addresses.maximum - regions.committed_count);
        regions.committed_count += fresh;
        spin_unlock(&lock);
        if (fresh > 0)
            return commit(first, fresh);
        if (!donors)
            continue;
        move_pages(donors, first, count);
        if (!left)
            set_states(donors, count, VACANT);
        return count;
    }
}

static void open_region(Region *region, Space *space, Region *head, size_t used) {
    *region = (Region){.top = region_start(region) + used, .head = head, .is_committed = true};
    *region_flags(region) = head ? REGION_LARGE : 0;
    z_addresses.mark_states[z_region_slot(region)] = Z_TAKEN_AS_ALIVE;
    if (!head)
        mark_bits_clear(region);
    __atomic_store_n(&region->space, space, __ATOMIC_RELEASE); // partner: the leader's walks over the regions
}

// There is always one or the other, but another core may hold it for a moment.
static Region *claim_small(bool may_be_spare, bool *has_pages) {
    for (unsigned rounds = 0;; cpu_relax(&rounds)) {
        SPIN_GUARD(&lock);
        Region *spare = may_be_spare ? claim(SPARE, small_count) : NULL;
        Region *region = spare ?: claim(VACANT, small_count);
        *has_pages = spare != NULL;
        if (region)
            return region;
    }
}

static bool promise(size_t count, size_t kept_free) {
    SPIN_GUARD(&lock);
    bool fits = count + kept_free <= z_addresses.maximum - z_addresses.used;
    if (fits)
        change_used((ptrdiff_t)count);
    return fits;
}

static void withdraw_promise(size_t count) {
    SPIN_GUARD(&lock);
    change_used(-(ptrdiff_t)count);
}

static Region *take_small(Space *space, size_t bytes) {
    bool has_pages;
    Region *region = claim_small(true, &has_pages);
    if (!has_pages && furnish(region, 1) == 0) {
        set_states(region, 1, VACANT);
        return NULL;
    }
    open_region(region, space, NULL, bytes);
    return region;
}

// Notes in each region of the run whether it has pages.
static Region *claim_run(size_t span) {
    SPIN_GUARD(&lock);
    for (size_t i = regions.count, run = 0; i-- > 0;) {
        run = states[i] == VACANT || states[i] == SPARE ? run + 1 : 0;
        if (run < span)
            continue;
        for (size_t part = i; part < i + span; part++) {
            regions.table[part].is_committed = states[part] == SPARE;
            states[part] = RESERVED;
        }
        return &regions.table[i];
    }
    return NULL;
}

static bool furnish_run(Region *head, size_t span) {
    for (size_t i = 0; i < span; i++) {
        size_t lacking = 0;
        while (i + lacking < span && !head[i + lacking].is_committed)
            lacking++;
        size_t furnished = lacking > 0 ? furnish(head + i, lacking) : 0;
        if (lacking > 0 && furnished == 0)
            return false;
        while (furnished > 0)
            head[i + --furnished].is_committed = true;
    }
    return true;
}

static Region *take_large(Space *space, size_t bytes) {
    size_t span = regions_for(bytes);
    Region *head = claim_run(span);
    if (!head)
        return NULL;
    if (!furnish_run(head, span)) {
        for (size_t i = 0; i < span; i++)
            set_states(head + i, 1, head[i].is_committed ? SPARE : VACANT);
        return NULL;
    }
    for (size_t i = 0; i < span; i++)
        open_region(head + i, space, head, MIN(regions.size, bytes - regions_bytes(i)));
    head->span = span;
    return head;
}

Region *z_region_take(Space *space, size_t bytes, size_t kept_free) {
    size_t span = regions_for(bytes);
    if (!promise(span, kept_free))
        return NULL;
    Region *region = size_is_large(bytes) ? take_large(space, bytes) : take_small(space, bytes);
    if (!region)
        withdraw_promise(span);
    return region;
}

static void close_region(Region *region) {
    region->space = NULL;
    region->head = NULL;
    region->is_committed = false;
}

static void decommit(const Region *first, size_t count) {
    virtual_decommit(region_start(first), regions_bytes(count));
    SPIN_GUARD(&lock);
    regions.committed_count -= count;
    memset(state_of(first), VACANT, count);
}

// Under the lock, after `regions.trimmed_bytes` has changed.
static void credit_tails(void) {
    static size_t credited;
    ptrdiff_t change = (ptrdiff_t)((regions.trimmed_bytes >> regions.shift) - credited);
    credited += change;
    regions.committed_count -= change;
    change_used(-change);
}

static bool is_large(const Region *region) {
    return __atomic_load_n(&region->space, __ATOMIC_ACQUIRE) && region->head;
}

void z_addresses_trim_tails(bool is_last_resort) {
    size_t bytes = 0;
    FOR_EACH_REGION(region) {
        bytes += is_large(region) ? tail_bytes(region) : 0;
    }
    if (!tails_are_worth_trimming(bytes, z_addresses.maximum - z_addresses.used, is_last_resort))
        return;
    FOR_EACH_REGION(region) {
        if (is_large(region) && tail_bytes(region) > 0) {
            tail_trim(region);
            spin_lock(&lock);
            credit_tails();
            spin_unlock(&lock);
            concurrent_poll();
        }
    }
}

// Spare regions have all their pages, so this one keeps none.
static void free_trimmed(Region *region) {
    regions.trimmed_bytes -= region->trimmed_bytes;
    virtual_decommit(region_start(region), regions.size);
    SPIN_GUARD(&lock);
    *state_of(region) = VACANT;
    regions.committed_count--;
    change_used(-1);
    credit_tails();
}

void z_region_free(Region *region) {
    size_t span = region->head ? region->span : 1;
    for (size_t i = 0; i < span; i++)
        close_region(region + i);
    if (region[span - 1].trimmed_bytes)
        free_trimmed(&region[--span]);
    if (options.unmap_evacuated_regions && span > 0)
        decommit(region, span);
    else
        set_states(region, span, SPARE);
    withdraw_promise(span);
}

// False if there was nothing to move.
static bool move_batch(void) {
    Batch batch = {0};
    spin_lock(&lock);
    for (Region *to; left_count > 0 && batch.count < BATCH_SIZE && (to = claim(VACANT, small_count));)
        batch_add(&batch, claim(LEFT, small_count), to);
    spin_unlock(&lock);
    batch_move(&batch);
    for (size_t i = 0; i < batch.count; i++)
        set_states(region_of(object_ref(batch.moves[i].to)), regions_for(batch.moves[i].size), SPARE);
    return batch.count > 0;
}

void z_region_evacuated(Region *region) {
    close_region(region);
    spin_lock(&lock);
    *state_of(region) = LEFT;
    bool is_due = ++left_count >= BATCH_SIZE || options.unmap_evacuated_regions;
    change_used(-1);
    spin_unlock(&lock);
    if (is_due)
        move_batch();
}

void z_addresses_flush(void) {
    while (move_batch())
        ;
}

Region *z_region_move(Region *region, Space *space) {
    bool has_pages;
    Region *moved = claim_small(false, &has_pages);
    close_region(region);
    move_pages(region, moved, 1);
    open_region(moved, space, NULL, regions.size);
    return moved;
}

void z_region_forget(Region *region) {
    *region_flags(region) = 0;
    SPIN_GUARD(&lock);
    bool has_pages = *state_of(region) == LEFT;
    left_count -= has_pages;
    *state_of(region) = has_pages ? SPARE : VACANT;
}

void z_addresses_trim(size_t count) {
    while (regions.committed_count > count && concurrent_poll()) {
        spin_lock(&lock);
        Region *spare = claim(SPARE, regions.count);
        spin_unlock(&lock);
        if (!spare)
            return;
        decommit(spare, 1);
    }
}
