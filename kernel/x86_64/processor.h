// The processor's registers and features.
#pragma once

#include "kernel/base.h"

enum {
    MSR_TIME_STAMP = 0x10,
    MSR_APIC_BASE = 0x1B,
    MSR_PAGE_ATTRIBUTES = 0x277,
    MSR_TIME_STAMP_DEADLINE = 0x6E0,
};
#define MSR_FS_BASE 0xC0000100
#define MSR_GS_BASE 0xC0000101

enum { CR4_FIVE_LEVELS = 1 << 12 };

typedef struct {
    bool has_xsave, has_x2apic, has_deadline_timer, has_rdrand, has_rdseed;
    bool has_fast_strings; // `rep movsb` beats a loop
    bool has_hypervisor;
    bool is_emulated; // by QEMU's TCG
} ProcessorFeatures;

extern ProcessorFeatures processor;

enum { PROCESSOR_NAME_SIZE = 49 };

void processor_detect(void);
// Its maker's name for it, or nothing.
void processor_name(char name[PROCESSOR_NAME_SIZE]);
// Sets up this core's control registers, vector state and page attributes, the same on every core.
void processor_configure(void);

static inline uint64_t msr_read(uint32_t number) {
    uint32_t low, high;
    __asm__ volatile("rdmsr" : "=a"(low), "=d"(high) : "c"(number));
    return (uint64_t)high << 32 | low;
}

static inline void msr_write(uint32_t number, uint64_t value) {
    __asm__ volatile("wrmsr" : : "c"(number), "a"((uint32_t)value), "d"(value >> 32) : "memory");
}

// For a register that the processor may lack. Returns false if reading it faults. In entry.asm.
bool msr_try_read(uint32_t number, uint64_t *value);

#define DEFINE_CONTROL_REGISTER(name)                                   \
    static inline uint64_t name##_read(void) {                          \
        uint64_t value;                                                 \
        __asm__ volatile("mov %%" #name ", %0" : "=r"(value));          \
        return value;                                                   \
    }                                                                   \
    static inline void name##_write(uint64_t value) {                   \
        __asm__ volatile("mov %0, %%" #name : : "r"(value) : "memory"); \
    }

DEFINE_CONTROL_REGISTER(cr0)
DEFINE_CONTROL_REGISTER(cr2)
DEFINE_CONTROL_REGISTER(cr3)
DEFINE_CONTROL_REGISTER(cr4)

// The fence keeps the reading after earlier loads, such as that of another core's reading.
static inline uint64_t time_stamp_read(void) {
    __builtin_ia32_lfence();
    return __builtin_ia32_rdtsc();
}

static inline void interrupts_enable(void) {
    __asm__ volatile("sti" : : : "memory");
}

// Returns whether they were enabled.
static inline bool interrupts_disable(void) {
    enum { INTERRUPT_FLAG = 1 << 9 };
    bool were_enabled = __builtin_ia32_readeflags_u64() & INTERRUPT_FLAG;
    __asm__ volatile("cli" : : : "memory");
    return were_enabled;
}

_Noreturn void processor_halt_forever(void);
