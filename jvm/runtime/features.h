// What the processor offers beyond SSE2.
#pragma once

#include "kernel/base.h"

typedef struct {
    bool popcnt, sse4_1, pclmul, avx2;
    bool is_emulated; // by QEMU's TCG, to which instructions have other costs
} Features;

// Asks the processor the first time. -XX:UseAVX below 2 turns AVX2 off.
Features processor_features(void);
