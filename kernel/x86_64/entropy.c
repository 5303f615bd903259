// Every source that the machine has is mixed in, so one that is missing or broken does no harm.
#include <string.h>

#include "kernel/machine.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"

enum { PIC_MASK_PORT = 0x21, READINGS_PER_WORD = 8, PROCESSOR_WORDS = 16 };

// An instruction that has nothing to give yields zero.
static uint64_t from_processor(void) {
    uint64_t seed = 0, random = 0;
    if (processor.has_rdseed)
        __asm__ volatile("rdseed %0" : "=r"(seed));
    if (processor.has_rdrand)
        __asm__ volatile("rdrand %0" : "=r"(random));
    return seed ^ random;
}

// A port read crosses into another clock domain, or into the host, so the cycles that it takes vary.
static uint64_t from_jitter(void) {
    uint64_t word = 0;
    for (unsigned i = 0; i < READINGS_PER_WORD; i++) {
        port_read8(PIC_MASK_PORT);
        word = (word << 8 | word >> 56) ^ time_stamp_read();
    }
    return word;
}

void machine_gather_entropy(void *buffer, size_t size) {
    uint8_t *bytes = buffer;
    for (size_t i = 0; i * sizeof(uint64_t) < size; i++) {
        uint64_t word = from_jitter() ^ (i < PROCESSOR_WORDS ? from_processor() : 0);
        memcpy(bytes + i * sizeof word, &word, MIN(sizeof word, size - i * sizeof word));
    }
    for (size_t i = 0; i < MIN(size, sizeof handover.entropy); i++)
        bytes[i] ^= handover.entropy[i];
}
