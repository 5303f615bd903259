// UTF-8 that arrives a byte at a time (RFC 3629).
#pragma once

#include "kernel/base.h"

enum { REPLACEMENT_CHARACTER = 0xFFFD, UTF8_LONGEST = 4 };

// Ready when zeroed.
typedef struct {
    uint32_t bits, least;
    unsigned missing;
} Utf8Decoder;

// Returns how many characters the byte completes. That is two if it cuts a sequence short and is a character
// itself. What is malformed gives REPLACEMENT_CHARACTER.
unsigned utf8_decode(Utf8Decoder *decoder, uint8_t byte, uint32_t characters[2]);
// Returns the number of bytes.
size_t utf8_encode(uint32_t character, char bytes[UTF8_LONGEST]);
