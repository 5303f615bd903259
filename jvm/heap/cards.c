#include "jvm/heap/cards.h"

#include "jvm/heap/layout.h"

enum { CACHE_LINE = 64 };

// A region has a whole number of groups of cards, so this reads none of another's.
static size_t find_dirty(size_t card, size_t end) {
    while (card < end) {
        size_t group = align_down(card, CARDS_AT_ONCE);
        uint64_t mask = ~cards_equal_to(group, CARD_CLEAN) >> (card - group);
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
    for (; card < end && barrier_cards[card] != CARD_CLEAN; card++)
        if (card < card_of(region->scan_limit))
            barrier_cards[card] = CARD_CLEAN;
    run.end = MIN(card_start(card), region->scan_limit);
    for (char *line = run.start - CACHE_LINE; line < MIN(run.end, run.start + LAYOUT_PREFETCH_DISTANCE);
         line += CACHE_LINE)
        __builtin_prefetch(line);
    return run;
}
