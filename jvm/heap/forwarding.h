// What an evacuation writes into the header of a condemned object.
#pragma once

#include "jvm/heap/workers.h"

// A class is aligned, so the low bits of a header are free. A forwarded header has the new Ref as its status.
enum { HEADER_FORWARDED = 1, HEADER_STRANDED = 2, HEADER_STATUS_SHIFT = 32 };
enum { HEADER_AGE_SHIFT = HEADER_STATUS_SHIFT + STATUS_AGE_SHIFT, OLDEST_AGE = AGE_COUNT - 1 };

ALWAYS_INLINE uint64_t *header_of(Ref object) {
    return (uint64_t *)ref_object(object);
}

ALWAYS_INLINE unsigned header_age(uint64_t header) {
    return header >> HEADER_AGE_SHIFT & OLDEST_AGE;
}

ALWAYS_INLINE uint64_t header_forwarding_to(const void *copy) {
    return (uintptr_t)copy << (HEADER_STATUS_SHIFT - REF_SHIFT) | HEADER_FORWARDED;
}

ALWAYS_INLINE uint64_t header_aged(uint64_t header) {
    return header + ((uint64_t)(header_age(header) < OLDEST_AGE) << HEADER_AGE_SHIFT);
}

ALWAYS_INLINE Ref header_target(uint64_t header, Ref object) {
    return header & HEADER_FORWARDED ? header >> HEADER_STATUS_SHIFT : object;
}
