#include "jvm/heap/mark_bits.h"

bool mark_bits_claim(Ref object, size_t words, bool is_atomic) {
    size_t card = object / CARD_WORDS, offset = object % CARD_WORDS;
    if (*region_flags_of(object) & REGION_LARGE)
        return mark_bits_set(&mark_bits[card], 1, 1, is_atomic);
    size_t marked = MIN(words, CARD_WORDS - offset);
    if (!mark_bits_set(&mark_bits[card], UINT64_C(1) << offset, low_bits(marked) << offset, is_atomic))
        return false;
    cards_record_object((const char *)ref_object(object), words << REF_SHIFT);
    for (; words - marked >= CARD_WORDS; marked += CARD_WORDS)
        mark_bits[++card] = UINT64_MAX;
    if (marked < words)
        mark_bits_set(&mark_bits[++card], 1, low_bits(words - marked), is_atomic);
    return true;
}
