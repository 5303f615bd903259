#include "jvm/heap/cards.h"

#include <emmintrin.h>

enum { CARDS_AT_ONCE = 64, CACHE_LINE = 64, FETCHED_AHEAD = 2 * CARD_SIZE };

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
static size_t find_dirty(size_t card, size_t end) {
    while (card < end) {
        size_t group = align_down(card, CARDS_AT_ONCE);
        uint64_t mask = dirty_mask(group) >> (card - group);
        if (mask)
            return MIN(card + __builtin_ctzll(mask), end);
        card = group + CARDS_AT_ONCE;
    }
    return end;
}

// Other workers promote objects to just above `scan_limit`, and dirty their cards. So a card that straddles
// it is never cleaned.
DirtyRun cards_take_dirty(const Region *region, char *from) {
    size_t end = card_of(region->scan_limit + CARD_SIZE - 1);
    size_t card = find_dirty(card_of(from + CARD_SIZE - 1), end);
    DirtyRun run = {.start = MIN(card_start(card), region->scan_limit)};
    __builtin_prefetch(&card_objects[card]);
    for (; card < end && barrier_cards[card] == CARD_DIRTY; card++)
        if (card < card_of(region->scan_limit))
            barrier_cards[card] = CARD_CLEAN;
    run.end = MIN(card_start(card), region->scan_limit);
    for (char *line = run.start - CACHE_LINE; line < MIN(run.end, run.start + FETCHED_AHEAD);
         line += CACHE_LINE)
        __builtin_prefetch(line);
    return run;
}
