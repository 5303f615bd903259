#include "jvm/heap/roots.h"

#include "jvm/heap/barrier.h"
#include "jvm/heap/region.h"

#include <stdlib.h>

// Small, because every lambda's class has a table. Aligned to its size, so that a slot leads to its chunk.
enum { CHUNK_SIZE = 256, CHUNK_SLOTS = 53 };
#define ALL_SLOTS ((UINT64_C(1) << CHUNK_SLOTS) - 1)

struct RootChunk {
    RootTable *table; // NULL once the table is destroyed
    RootChunk *next, *next_available, *next_young;
    uint64_t used; // a bit for each slot
    bool is_remembered;
    Ref slots[CHUNK_SLOTS];
};
_Static_assert(sizeof(RootChunk) == CHUNK_SIZE, "a chunk fills its alignment");

RootTable roots_strong, roots_weak;
static RootChunk *remembered[2]; // by weakness

void root_ignore_loader(UNUSED RootVisitor *visitor, UNUSED Loader *loader) {}

static RootChunk *chunk_of(const Ref *slot) {
    return (RootChunk *)align_down((uintptr_t)slot, CHUNK_SIZE);
}

static void remember(RootChunk *chunk) {
    if (chunk->is_remembered || __atomic_exchange_n(&chunk->is_remembered, true, __ATOMIC_RELAXED))
        return;
    // Only a stopped world reads the list, so it may be broken for a moment.
    chunk->next_young =
        __atomic_exchange_n(&remembered[chunk->table == &roots_weak], chunk, __ATOMIC_RELAXED);
}

void root_remember_if_moving(const Ref *slot) {
    if (*region_flags_of(plain_load(slot)) & (REGION_YOUNG | REGION_CONDEMNED))
        remember(chunk_of(slot));
}

// A collector may visit the strong tables while the program runs.
void root_set(Ref *slot, Ref value) {
    if (chunk_of(slot)->table != &roots_weak)
        barrier_before_store(slot);
    // Partners: any thread that reads the slot, and a collector that condemns a region and then looks for
    // roots.
    __atomic_store_n(slot, value, __ATOMIC_SEQ_CST);
    root_remember_if_moving(slot);
}

static RootChunk *available_chunk(RootTable *table) {
    if (table->available)
        return table->available;
    RootChunk *chunk = aligned_alloc(CHUNK_SIZE, CHUNK_SIZE);
    if (chunk) {
        *chunk = (RootChunk){.table = table, .next = table->chunks};
        table->chunks = table->available = chunk;
    }
    return chunk;
}

Ref *root_add(RootTable *table, Ref value) {
    Ref *slot = NULL;
    spin_lock(&table->lock);
    RootChunk *chunk = available_chunk(table);
    if (chunk) {
        unsigned index = __builtin_ctzll(~chunk->used);
        chunk->used |= UINT64_C(1) << index;
        if (chunk->used == ALL_SLOTS)
            table->available = chunk->next_available;
        slot = &chunk->slots[index];
        root_set(slot, value);
    }
    spin_unlock(&table->lock);
    return slot;
}

void root_remove(RootTable *table, Ref *slot) {
    RootChunk *chunk = chunk_of(slot);
    spin_lock(&table->lock);
    root_set(slot, 0);
    if (chunk->used == ALL_SLOTS) {
        chunk->next_available = table->available;
        table->available = chunk;
    }
    chunk->used &= ~(UINT64_C(1) << (slot - chunk->slots));
    spin_unlock(&table->lock);
}

bool root_table_contains(RootTable *table, const Ref *slot) {
    spin_lock(&table->lock);
    const RootChunk *chunk = table->chunks;
    while (chunk && chunk != chunk_of(slot))
        chunk = chunk->next;
    spin_unlock(&table->lock);
    return chunk != NULL;
}

// A remembered chunk is freed by the next visit to the young roots.
void root_table_destroy(RootTable *table) {
    for (RootChunk *chunk = table->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        chunk->table = NULL;
        if (!chunk->is_remembered)
            free(chunk);
    }
    table->chunks = table->available = NULL;
}

static void visit_chunk(RootChunk *chunk, RootVisitor *visitor) {
    for (uint64_t used = chunk->used; used; used &= used - 1)
        visitor->reference(visitor, &chunk->slots[__builtin_ctzll(used)]);
}

void root_table_visit(RootChunk **cursor, RootVisitor *visitor) {
    for (RootChunk *chunk; (chunk = __atomic_load_n(cursor, __ATOMIC_RELAXED));)
        if (__atomic_compare_exchange_n(cursor, &chunk, chunk->next, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            visit_chunk(chunk, visitor);
}

void root_table_visit_running(RootTable *table, RootVisitor *visitor) {
    spin_lock(&table->lock);
    RootChunk *cursor = table->chunks;
    spin_unlock(&table->lock);
    root_table_visit(&cursor, visitor);
}

RootChunk *roots_take_young(bool is_weak) {
    RootChunk *chunks = remembered[is_weak];
    remembered[is_weak] = NULL;
    return chunks;
}

// Under a lock, because the chunk that another worker has just taken may be freed or linked anew.
static RootChunk *claim_young(RootChunk **cursor) {
    static SpinLock lock;
    spin_lock(&lock);
    RootChunk *chunk = *cursor;
    if (chunk)
        *cursor = chunk->next_young;
    spin_unlock(&lock);
    return chunk;
}

static bool holds_young(const RootChunk *chunk) {
    for (unsigned i = 0; i < CHUNK_SLOTS; i++)
        if (ref_is_young(chunk->slots[i]))
            return true;
    return false;
}

void roots_visit_young(RootChunk **cursor, RootVisitor *visitor) {
    for (RootChunk *chunk; (chunk = claim_young(cursor));) {
        if (!chunk->table) {
            free(chunk);
            continue;
        }
        if (visitor)
            visit_chunk(chunk, visitor);
        chunk->is_remembered = false;
        if (holds_young(chunk))
            remember(chunk);
    }
}

bool root_is_remembered(const Ref *slot) {
    return chunk_of(slot)->is_remembered;
}

size_t root_chunks_weigh(const RootChunk *cursor, bool is_young) {
    size_t chunks = 0;
    for (; cursor && chunks < 32; cursor = is_young ? cursor->next_young : cursor->next)
        chunks++;
    return chunks * CHUNK_SLOTS;
}
