#include "jvm/runtime/features.h"

#include "jvm/options/options.h"

#include <cpuid.h>
#include <string.h>

enum { XCR0_SSE_AND_AVX = 6, HYPERVISOR_LEAF = 0x40000000 };
#define FEATURE_HYPERVISOR (1U << 31)

// SDM volume 1, 14.7.1: the operating system must also have enabled the wide registers.
static bool has_avx2(unsigned basic_features) {
    unsigned eax, ebx, ecx, edx;
    if (!(basic_features & bit_OSXSAVE) || !__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) ||
        !(ebx & bit_AVX2))
        return false;
    __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
    return (eax & XCR0_SSE_AND_AVX) == XCR0_SSE_AND_AVX;
}

static bool is_emulated(unsigned basic_features) {
    unsigned unused, vendor[3] = {0};
    if (basic_features & FEATURE_HYPERVISOR)
        __cpuid(HYPERVISOR_LEAF, unused, vendor[0], vendor[1], vendor[2]);
    return memcmp(vendor, "TCGTCGTCGTCG", sizeof vendor) == 0;
}

// Under a hypervisor CPUID is very slow. Threads that race here all store the same answer.
Features processor_features(void) {
    static Features features;
    static bool is_known;
    if (!__atomic_load_n(&is_known, __ATOMIC_ACQUIRE)) {
        unsigned eax, ebx, ecx, edx;
        __cpuid(1, eax, ebx, ecx, edx);
        features = (Features){ecx & bit_POPCNT, ecx & bit_SSE4_1, ecx & bit_PCLMUL,
                              options.use_avx >= 2 && has_avx2(ecx), is_emulated(ecx)};
        __atomic_store_n(&is_known, true, __ATOMIC_RELEASE);
    }
    return features;
}
