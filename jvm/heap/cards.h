// The remembered set of the generational plans. The write barrier dirties the card that holds a slot, so
// every reference from an old object to a young one is on a dirty card.
#pragma once

#include "jvm/heap/barrier.h"
#include "jvm/heap/region.h"

#include <emmintrin.h>
#include <string.h>

enum { CARD_SIZE = 1 << CARD_SHIFT, CARD_WORDS = CARD_SIZE / OBJECT_ALIGNMENT, CARDS_AT_ONCE = 64 };
// A precleaned card is a dirty one that CMS's marker has seen.
enum { CARD_CLEAN = 0, CARD_PRECLEANED = 2 };

// For each card of a small-object region, the object or filler that covers its first byte.
extern Ref *card_objects;

static inline size_t card_of(const void *address) {
    return (uintptr_t)address >> CARD_SHIFT;
}

static inline char *card_start(size_t card) {
    return (char *)(card << CARD_SHIFT);
}

// A bit for each of CARDS_AT_ONCE cards.
static inline uint64_t cards_equal_to(size_t first, uint8_t value) {
    const __m128i *cards = (const __m128i *)&barrier_cards[first];
    uint64_t mask = 0;
    for (unsigned i = 0; i < CARDS_AT_ONCE / sizeof *cards; i++) {
        __m128i is_equal = _mm_cmpeq_epi8(_mm_loadu_si128(cards + i), _mm_set1_epi8((char)value));
        mask |= (uint64_t)_mm_movemask_epi8(is_equal) << (i * sizeof *cards);
    }
    return mask;
}

static inline void cards_clear(const char *start, const char *end) {
    memset(&barrier_cards[card_of(start)], CARD_CLEAN, card_of(end) - card_of(start));
}

// `size` is not zero.
static inline void cards_dirty(const void *start, size_t size) {
    for (size_t card = card_of(start); card <= card_of((const char *)start + size - 1); card++)
        barrier_cards[card] = CARD_DIRTY;
}

static inline void cards_record_object(const char *start, size_t size) {
    for (size_t card = card_of(start - 1) + 1; card <= card_of(start + size - 1); card++)
        card_objects[card] = object_ref(start);
}

// A filler covers a gap between objects. It has no class, and its status is its size in words.
static inline void filler_make(char *start, size_t size) {
    *(Object *)start = (Object){.status = size >> REF_SHIFT};
}

static inline size_t filler_size(Ref filler) {
    return (size_t)ref_object(filler)->status << REF_SHIFT;
}

// Makes a filler that a scan of cards will find.
static inline void cards_fill(char *start, size_t size) {
    filler_make(start, size);
    cards_record_object(start, size);
}

// The object with which a scan from `address` in `region` begins.
static inline Ref cards_first_object(const Region *region, const char *address) {
    return region->head ? region_first_ref(region->head) : card_objects[card_of(address)];
}

// Dirty cards that follow one another. Empty when there are no more.
typedef struct {
    char *start, *end;
} DirtyRun;

// Cleans the next run from `from` on, and starts to fetch its memory. The run ends at the region's
// `scan_limit`.
DirtyRun cards_take_dirty(const Region *region, char *from);
