#include "kernel/utf8.h"

enum { FIRST_SURROGATE = 0xD800, LAST_SURROGATE = 0xDFFF, LAST_CHARACTER = 0x10FFFF };

// By the number of bytes that follow the first.
static const uint32_t least_characters[UTF8_LONGEST] = {0, 0x80, 0x800, 0x10000};

static uint32_t finish(const Utf8Decoder *decoder) {
    uint32_t bits = decoder->bits;
    bool is_surrogate = bits >= FIRST_SURROGATE && bits <= LAST_SURROGATE;
    return bits < decoder->least || bits > LAST_CHARACTER || is_surrogate ? REPLACEMENT_CHARACTER : bits;
}

unsigned utf8_decode(Utf8Decoder *decoder, uint8_t byte, uint32_t characters[2]) {
    unsigned count = 0, leading_ones = __builtin_clz(~((uint32_t)byte << 24));
    if (decoder->missing > 0 && leading_ones == 1) {
        decoder->bits = decoder->bits << 6 | (byte & 0x3F);
        characters[0] = finish(decoder);
        return --decoder->missing == 0;
    }
    if (decoder->missing > 0)
        characters[count++] = REPLACEMENT_CHARACTER;
    decoder->missing = 0;
    if (leading_ones >= 2 && leading_ones <= UTF8_LONGEST)
        *decoder =
            (Utf8Decoder){byte & 0x7F >> leading_ones, least_characters[leading_ones - 1], leading_ones - 1};
    else
        characters[count++] = leading_ones == 0 ? byte : REPLACEMENT_CHARACTER;
    return count;
}

size_t utf8_encode(uint32_t character, char bytes[UTF8_LONGEST]) {
    size_t size = 1;
    while (size < UTF8_LONGEST && character >= least_characters[size])
        size++;
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3F));
    bytes[0] = (char)(size == 1 ? character : 0xFF00 >> size | character);
    return size;
}
