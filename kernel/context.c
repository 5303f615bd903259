#include "kernel/context.h"

#include <cpuid.h>

enum { FXSAVE_SIZE = 512, XSAVE_HEADER_SIZE = 64, XSAVE_LEAF = 0xD };
enum { COMPONENTS_X87_TO_AVX512 = 0xE7, FIRST_EXTENDED_COMPONENT = 2, LAST_AVX512_COMPONENT = 7 };

// Read by context.asm. No components means a processor without XSAVE.
uint32_t context_components;
uint64_t context_vector_size = FXSAVE_SIZE + XSAVE_HEADER_SIZE;

void context_initialize(void) {
    unsigned size, offset, features, unused;
    __cpuid(1, unused, unused, features, unused);
    if (!(features & bit_OSXSAVE))
        return;
    __asm__("xgetbv" : "=a"(context_components), "=d"(unused) : "c"(0));
    context_components &= COMPONENTS_X87_TO_AVX512;
    for (unsigned component = FIRST_EXTENDED_COMPONENT; component <= LAST_AVX512_COMPONENT; component++)
        if (context_components >> component & 1) {
            __cpuid_count(XSAVE_LEAF, component, size, offset, unused, unused);
            context_vector_size = MAX(context_vector_size, (uint64_t)offset + size);
        }
}
