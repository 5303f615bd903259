#include "jvm/heap/side_tables.h"

#include "jvm/heap/mark_bits.h"
#include "jvm/options/options.h"
#include "kernel/virtual.h"

#include <errno.h>

uint8_t *barrier_cards;
Ref *card_objects;
uint64_t *mark_bits;
uint32_t *mark_offsets;

enum { MOVABLE_FOR_EACH_CARD = sizeof *card_objects + sizeof *mark_bits + sizeof *mark_offsets };

static size_t covered_cards; // by the movable tables, which lie together

static size_t cards_of(size_t region_count) {
    return regions_bytes(region_count) >> CARD_SHIFT;
}

// A region's entries are initialised when they are needed, so that start-up touches none.
static char *obtain(size_t size) {
    size = align_up(size, SMALL_PAGE_SIZE);
    char *memory = virtual_reserve(size);
    if (memory && virtual_commit(memory, size, COMMIT_UNINITIALIZED) != STATUS_OK) {
        virtual_release(memory, size);
        return NULL;
    }
    if (memory && options.always_pre_touch)
        memset(memory, 0, size);
    return memory;
}

// A table is biased so that a card's number is its index. It takes over the entries of `old`, if there is
// one.
static void *carve(char **memory, size_t cards, size_t entry_size, const void *old) {
    size_t bias = card_of(regions.start) * entry_size;
    char *table = *memory;
    *memory += cards * entry_size;
    if (old)
        memcpy(table, (const char *)((uintptr_t)old + bias), covered_cards * entry_size);
    return (void *)((uintptr_t)table - bias);
}

static void carve_movable(char **memory, size_t cards) {
    mark_bits = carve(memory, cards, sizeof *mark_bits, mark_bits);
    mark_offsets = carve(memory, cards, sizeof *mark_offsets, NULL);
    card_objects = carve(memory, cards, sizeof *card_objects, card_objects);
    covered_cards = cards;
}

Status side_tables_create(void) {
    char *memory = obtain(cards_of(regions.count) * MOVABLE_FOR_EACH_CARD + cards_of(regions.limit));
    if (!memory)
        return ENOMEM;
    carve_movable(&memory, cards_of(regions.count));
    barrier_cards = carve(&memory, cards_of(regions.limit), sizeof *barrier_cards, NULL);
    return STATUS_OK;
}

Status side_tables_extend(void) {
    size_t cards = cards_of(regions.limit), old_size = covered_cards * MOVABLE_FOR_EACH_CARD;
    if (covered_cards == cards)
        return STATUS_OK;
    char *memory = obtain(cards * MOVABLE_FOR_EACH_CARD), *old = (char *)&mark_bits[card_of(regions.start)];
    if (!memory)
        return ENOMEM;
    carve_movable(&memory, cards);
    virtual_decommit(old, align_down(old_size, SMALL_PAGE_SIZE));
    return STATUS_OK;
}
