#include "jvm/heap/cards.h"

#include <emmintrin.h>

enum { CARDS_AT_ONCE = 64 };

// A bit for each card.
static uint64_t dirty_mask(size_t card) {
    const __m128i *cards = (const __m128i *)&barrier_cards[card];
    uint64_t mask = 0;
    for (unsigned i = 0; i < CARDS_AT_ONCE / sizeof *cards; i++) {
        __m128i is_dirty = _mm_cmpeq_epi8(_mm_loadu_si128(cards + i), _mm_set1_epi8(CARD_DIRTY));
        mask |= (uint64_t)_mm_movemask_epi8(is_dirty) << (i * sizeof *cards);
    }
    return mask;
}

// A region has a whole number of groups of cards, so this reads none of another's.
size_t cards_find_dirty(size_t card, size_t end) {
    while (card < end) {
        size_t group = align_down(card, CARDS_AT_ONCE);
        uint64_t mask = dirty_mask(group) >> (card - group);
        if (mask)
            return MIN(card + __builtin_ctzll(mask), end);
        card = group + CARDS_AT_ONCE;
    }
    return end;
}
