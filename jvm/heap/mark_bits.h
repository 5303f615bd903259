// Mark bits lie beside the heap, one for each 8-byte word, so a Ref is the number of its own bit and a card's
// bits fill one word. All the words of a live small object are marked, and the first of a large one.
#pragma once

#include "jvm/heap/cards.h"

extern uint64_t *mark_bits;
// For each card, the marked words before it in its region. Compaction computes these.
extern uint32_t *mark_offsets;
// For each region, by address >> shift from address 0: the word at which concurrent marking ends there, or
// zero. See marking.h.
extern size_t *mark_limits;

static inline size_t *mark_limit_of(Ref ref) {
    return &mark_limits[(uintptr_t)ref_object(ref) >> regions.shift];
}

// Sets `bits` in `word`, unless the `first` of them is set already. Returns whether it has.
ALWAYS_INLINE bool mark_bits_set(uint64_t *word, uint64_t first, uint64_t bits, bool is_atomic) {
    uint64_t old = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (!is_atomic) {
        *word = old | bits;
        return !(old & first);
    }
    while (!(old & first))
        if (__atomic_compare_exchange_n(word, &old, old | bits, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    return false;
}

// Not every x86-64 has POPCNT, and the compiler's own stand-in is a call.
ALWAYS_INLINE uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

ALWAYS_INLINE uint64_t low_bits(size_t count) {
    return UINT64_MAX >> (CARD_WORDS - count);
}

// For a small object that is no longer than a card. Marks it, and records it in `card_objects`. False if it
// was marked already.
ALWAYS_INLINE bool mark_bits_claim_short(Ref object, size_t words, bool is_atomic) {
    size_t card = object / CARD_WORDS, offset = object % CARD_WORDS;
    if (!mark_bits_set(&mark_bits[card], UINT64_C(1) << offset, low_bits(words) << offset, is_atomic))
        return false;
    if (UNLIKELY(offset == 0)) {
        card_objects[card] = object;
    } else if (UNLIKELY(offset + words > CARD_WORDS)) {
        card_objects[card + 1] = object;
        mark_bits_set(&mark_bits[card + 1], 1, low_bits(offset + words - CARD_WORDS), is_atomic);
    }
    return true;
}

// The same for any object.
bool mark_bits_claim(Ref object, size_t words, bool is_atomic);

static inline bool mark_bits_test(Ref ref) {
    return mark_bits[ref / CARD_WORDS] >> (ref % CARD_WORDS) & 1;
}

static inline void mark_bits_clear(const Region *region) {
    size_t cards = region->head ? 1 : regions.size >> CARD_SHIFT;
    memset(&mark_bits[card_of(region_start(region))], 0, cards * sizeof *mark_bits);
}

// The first word from `word` on whose bit is `is_marked`, or `end`. Words are counted in size_t because the
// end of the heap may be no Ref.
static inline size_t mark_bits_find(size_t word, size_t end, bool is_marked) {
    uint64_t flip = is_marked ? 0 : UINT64_MAX;
    while (word < end) {
        uint64_t bits = (mark_bits[word / CARD_WORDS] ^ flip) >> (word % CARD_WORDS);
        if (bits)
            return MIN(word + __builtin_ctzll(bits), end);
        word = align_down(word, CARD_WORDS) + CARD_WORDS;
    }
    return end;
}

// Live objects with no gap between them.
typedef struct {
    size_t start, end; // words
} LiveRun;

// for (LiveRun run = live_runs_of(region); live_run_next(&run, region);) ...
static inline LiveRun live_runs_of(const Region *region) {
    return (LiveRun){.end = region_first_ref(region)};
}

static inline bool live_run_next(LiveRun *run, const Region *region) {
    size_t top = (uintptr_t)region->top >> REF_SHIFT;
    run->start = mark_bits_find(run->end, top, true);
    run->end = mark_bits_find(run->start, top, false);
    return run->start < top;
}
