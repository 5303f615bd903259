#include "jvm/heap/remembered_sets.h"

#include "jvm/heap/heap.h"
#include "kernel/panic.h"
#include "kernel/virtual.h"

#include <stdlib.h>

enum { HALVES = 2, HALF_SHIFT = 32, BATCH_SIZE = 4096, HEAP_BYTES_FOR_EACH_SET_BYTE = 8 };
#define UNRANKED UINT32_MAX

static Region **candidates;
static uint32_t *ranks; // by region
static RefList *lists;  // by thread, rank and half
static unsigned thread_count;
static size_t ranked_count;
// Candidates before `first_taken` are gone, those up to `first_left` are being evacuated, and those from
// `end` on have been given up.
static size_t first_taken, first_left, end;
static size_t budget, spent; // entries

static struct {
    SpinLock lock;
    size_t list, done;
} claims;

static RefList *list_of(unsigned thread, size_t rank, size_t half) {
    return &lists[(thread * ranked_count + rank) * HALVES + half];
}

static uint32_t *rank_of(Ref ref) {
    return &ranks[region_of(ref) - regions.table];
}

void remembered_sets_begin(Region *const *ranked, size_t count, unsigned threads) {
    if (count == 0)
        return;
    candidates = malloc(count * sizeof(Region *));
    ranks = malloc(regions.count * sizeof *ranks);
    lists = calloc(threads * count * HALVES, sizeof *lists);
    if (!candidates || !ranks || !lists)
        panic_out_of_memory();
    for (size_t i = 0; i < regions.count; i++)
        ranks[i] = UNRANKED;
    for (size_t i = 0; i < count; i++) {
        candidates[i] = ranked[i];
        ranks[ranked[i] - regions.table] = i;
        *region_flags(ranked[i]) |= REGION_TRACKED;
    }
    thread_count = threads;
    ranked_count = end = count;
    budget =
        MIN(heap_maximum_bytes() / HEAP_BYTES_FOR_EACH_SET_BYTE, physical_free_bytes() / 2) / sizeof(Ref);
}

static void free_lists_of(unsigned thread, size_t rank) {
    for (size_t half = 0; half < HALVES; half++) {
        RefList *list = list_of(thread, rank, half);
        __atomic_fetch_sub(&spent, list->capacity, __ATOMIC_RELAXED);
        free(list->items);
        *list = (RefList){0};
    }
}

static void discard(size_t rank) {
    for (unsigned thread = 0; thread < thread_count; thread++)
        free_lists_of(thread, rank);
    *region_flags(candidates[rank]) &= ~REGION_TRACKED;
    ranks[candidates[rank] - regions.table] = UNRANKED;
}

void remembered_sets_end(void) {
    for (size_t rank = first_taken; rank < ranked_count; rank++)
        discard(rank);
    free(candidates);
    free(ranks);
    free(lists);
    candidates = NULL;
    ranks = NULL;
    lists = NULL;
    ranked_count = first_taken = first_left = end = 0;
}

// A thread frees only its own lists, since the others may be adding to theirs.
static void give_up_the_last(unsigned thread) {
    static SpinLock lock;
    SPIN_GUARD(&lock);
    for (size_t rank = end; rank < ranked_count; rank++)
        free_lists_of(thread, rank);
    while (spent > budget && end > first_left)
        free_lists_of(thread, --end);
}

void remembered_sets_add(unsigned thread, const Ref *slot, Ref target) {
    size_t rank = *rank_of(target), number = (uintptr_t)slot / sizeof(Ref);
    if (*rank_of(object_ref(slot)) <= rank || rank >= __atomic_load_n(&end, __ATOMIC_RELAXED))
        return;
    RefList *list = list_of(thread, rank, number >> HALF_SHIFT);
    size_t capacity = list->capacity;
    if (LIKELY(list->count < capacity)) {
        list->items[list->count++] = (uint32_t)number;
        return;
    }
    ref_list_add(list, (uint32_t)number);
    if (__atomic_add_fetch(&spent, list->capacity - capacity, __ATOMIC_RELAXED) > budget)
        give_up_the_last(thread);
}

size_t remembered_sets_count(void) {
    return end - first_left;
}

Region *remembered_sets_candidate(size_t index) {
    return candidates[first_left + index];
}

size_t remembered_sets_size(size_t index) {
    size_t size = 0;
    for (unsigned thread = 0; thread < thread_count; thread++)
        for (size_t half = 0; half < HALVES; half++)
            size += list_of(thread, first_left + index, half)->count;
    return size;
}

void remembered_sets_take(size_t count) {
    first_left += count;
    claims.list = claims.done = 0;
}

SlotBatch remembered_sets_claim(void) {
    SPIN_GUARD(&claims.lock);
    for (; claims.list < (first_left - first_taken) * thread_count * HALVES; claims.list++, claims.done = 0) {
        size_t half = claims.list % HALVES, owner = claims.list / HALVES;
        const RefList *list = list_of(owner % thread_count, first_taken + owner / thread_count, half);
        if (claims.done < list->count) {
            SlotBatch batch = {list->items + claims.done, MIN(list->count - claims.done, (size_t)BATCH_SIZE),
                               (Ref *)((half << HALF_SHIFT) * sizeof(Ref))};
            claims.done += batch.count;
            return batch;
        }
    }
    return (SlotBatch){0};
}

void remembered_sets_discard_taken(void) {
    for (; first_taken < first_left; first_taken++)
        discard(first_taken);
}
