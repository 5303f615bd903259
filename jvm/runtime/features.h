// What the processor offers beyond SSE2.
#pragma once

#include "kernel/base.h"

typedef struct {
    bool popcnt, sse4_1; // the second stands for SSSE3 too
    bool pclmul, aes, sha;
    bool avx2, fma, bmi; // the last two only with the first; BMI means both its sets
    bool is_emulated;    // by QEMU's TCG, to which instructions have other costs
} Features;

// Asks the processor the first time. -XX:UseAVX below 2 turns off AVX2, and -XX:UseSSE below 4 all of them.
Features processor_features(void);
