#include "kernel/x86_64/processor.h"

#include <cpuid.h>
#include <string.h>

#include "kernel/context.h"
#include "kernel/machine.h"
#include "kernel/x86_64/turns.h"

enum { CR0_MONITOR = 1 << 1, CR0_EMULATE = 1 << 2, CR0_TASK_SWITCHED = 1 << 3, CR0_NUMERIC_ERROR = 1 << 5 };
enum { CR0_WRITE_PROTECT = 1 << 16, CR0_NOT_WRITE_THROUGH = 1 << 29, CR0_CACHE_DISABLE = 1 << 30 };
enum { CR4_PAE = 1 << 5, CR4_MACHINE_CHECK = 1 << 6, CR4_SSE = 3 << 9, CR4_XSAVE = 1 << 18 };
enum { COMPONENTS_X87_TO_AVX = 0x7, COMPONENTS_AVX512 = 0xE0 };
enum { FEATURE_X2APIC = 1 << 21, FEATURE_DEADLINE_TIMER = 1 << 24, FEATURE_FAST_STRINGS = 1 << 9 };
#define FEATURE_HYPERVISOR (1U << 31)
#define HYPERVISOR_LEAF 0x40000000
#define FIRST_NAME_LEAF 0x80000002

// As at reset, but that the entry which PAGE_WRITE_THROUGH selects is write-combining.
#define PAGE_ATTRIBUTES UINT64_C(0x0007040600070106)

ProcessorFeatures processor;

void processor_detect(void) {
    unsigned basic, extended = 0, unused, vendor[3] = {0};
    __cpuid(1, unused, unused, basic, unused);
    __get_cpuid_count(7, 0, &unused, &extended, &unused, &unused);
    processor.has_xsave = basic & bit_XSAVE;
    processor.has_x2apic = basic & FEATURE_X2APIC;
    processor.has_deadline_timer = basic & FEATURE_DEADLINE_TIMER;
    processor.has_rdrand = basic & bit_RDRND;
    processor.has_rdseed = extended & bit_RDSEED;
    processor.has_hypervisor = basic & FEATURE_HYPERVISOR;
    if (processor.has_hypervisor)
        __cpuid(HYPERVISOR_LEAF, unused, vendor[0], vendor[1], vendor[2]);
    processor.is_emulated = memcmp(vendor, "TCGTCGTCGTCG", sizeof vendor) == 0;
    processor.has_fast_strings = extended & FEATURE_FAST_STRINGS && !processor.is_emulated;
}

// Intel pads the name with spaces in front, and AMD behind.
void processor_name(char name[PROCESSOR_NAME_SIZE]) {
    unsigned parts[4][4] = {0};
    for (unsigned i = 0; i < 3; i++)
        __get_cpuid(FIRST_NAME_LEAF + i, &parts[i][0], &parts[i][1], &parts[i][2], &parts[i][3]);
    const char *text = (const char *)parts + strspn((const char *)parts, " ");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    *(char *)mempcpy(name, text, length) = '\0';
}

static void enable_vector_components(void) {
    unsigned supported, unused;
    __cpuid_count(0xD, 0, supported, unused, unused, unused);
    unsigned wanted = COMPONENTS_X87_TO_AVX | ((~supported & COMPONENTS_AVX512) ? 0 : COMPONENTS_AVX512);
    __asm__ volatile("xsetbv" : : "c"(0), "a"(supported & wanted), "d"(0));
}

void processor_configure(void) {
    uint64_t unwanted = CR0_EMULATE | CR0_TASK_SWITCHED | CR0_NOT_WRITE_THROUGH | CR0_CACHE_DISABLE;
    cr0_write((cr0_read() & ~unwanted) | CR0_MONITOR | CR0_NUMERIC_ERROR | CR0_WRITE_PROTECT);
    // Turning global pages off also drops those that the firmware left in the TLB.
    cr4_write((cr4_read() & CR4_FIVE_LEVELS) | CR4_PAE | CR4_MACHINE_CHECK | CR4_SSE |
              (processor.has_xsave ? CR4_XSAVE : 0));
    if (processor.has_xsave)
        enable_vector_components();
    __asm__ volatile("fninit");
    __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
    msr_write(MSR_PAGE_ATTRIBUTES, PAGE_ATTRIBUTES);
}

_Noreturn void processor_halt_forever(void) {
    for (;;)
        __asm__ volatile("cli; hlt");
}

// An interrupt cannot come between sti and hlt, so none is missed after the test.
void machine_halt(const volatile uint32_t *woken) {
    bool were_enabled = interrupts_disable();
    if (were_enabled && !*woken && turns_are_taken)
        turns_halt();
    else if (were_enabled && !*woken)
        __asm__ volatile("sti; hlt" : : : "memory");
    else if (were_enabled)
        interrupts_enable();
}

// Under TCG, `pause` leaves translated code and takes the lock that all of QEMU's devices share.
void machine_pause(void) {
    enum { EMULATED_PAUSE_ROUNDS = 32 };
    if (UNLIKELY(turns_are_taken))
        turns_pause();
    if (!processor.is_emulated)
        __builtin_ia32_pause();
    else
        for (unsigned round = 0; round < EMULATED_PAUSE_ROUNDS; round++)
            __asm__ volatile("");
}

void machine_begin_switch(UNUSED const Thread *next) {}
void machine_end_switch(void) {}
