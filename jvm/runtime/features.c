#include "jvm/runtime/features.h"

#include "jvm/options/options.h"

#include <cpuid.h>
#include <string.h>

enum { XCR0_SSE_AND_AVX = 6, HYPERVISOR_LEAF = 0x40000000 };
#define FEATURE_HYPERVISOR (1U << 31)

// SDM volume 1, 14.7.1: the operating system must have enabled them.
static bool has_wide_registers(unsigned basic_features) {
    unsigned low = 0, high;
    if (basic_features & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (low & XCR0_SSE_AND_AVX) == XCR0_SSE_AND_AVX;
}

static bool is_emulated(unsigned basic_features) {
    unsigned unused, vendor[3] = {0};
    if (basic_features & FEATURE_HYPERVISOR)
        __cpuid(HYPERVISOR_LEAF, unused, vendor[0], vendor[1], vendor[2]);
    return memcmp(vendor, "TCGTCGTCGTCG", sizeof vendor) == 0;
}

static Features ask_processor(void) {
    unsigned unused, basic, extended = 0;
    __cpuid(1, unused, unused, basic, unused);
    Features features = {.is_emulated = is_emulated(basic)};
    if (options.use_sse < 4)
        return features;
    __get_cpuid_count(7, 0, &unused, &extended, &unused, &unused);
    features.popcnt = basic & bit_POPCNT;
    features.sse4_1 = basic & bit_SSE4_1 && basic & bit_SSSE3;
    features.pclmul = features.sse4_1 && basic & bit_PCLMUL;
    features.aes = features.sse4_1 && basic & bit_AES;
    features.sha = features.sse4_1 && extended & bit_SHA;
    features.avx2 = options.use_avx >= 2 && extended & bit_AVX2 && has_wide_registers(basic);
    features.fma = features.avx2 && basic & bit_FMA;
    features.bmi = features.avx2 && extended & bit_BMI && extended & bit_BMI2;
    return features;
}

// Under a hypervisor CPUID is very slow. Threads that race here all store the same answer.
Features processor_features(void) {
    static Features features;
    static bool is_known;
    if (!__atomic_load_n(&is_known, __ATOMIC_ACQUIRE)) {
        features = ask_processor();
        __atomic_store_n(&is_known, true, __ATOMIC_RELEASE);
    }
    return features;
}
