// Seeded lengths of time, for schedules that vary and yet repeat.
#pragma once

#include "kernel/base.h"

typedef struct {
    uint64_t state; // odd, once seeded
} RandomSpans;

static inline RandomSpans random_spans_from(uint64_t seed) {
    return (RandomSpans){seed * 2 + 1};
}

// From `longest` / 256 to `longest`. Short ones are as likely as long ones, so that brief threads interleave.
static inline uint64_t random_span_next(RandomSpans *spans, uint64_t longest) {
    spans->state *= UINT64_C(0xd1342543de82ef95);
    longest >>= spans->state >> 61;
    return longest - (spans->state >> 24) % (longest / 2);
}
