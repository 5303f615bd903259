// The performance monitor against a model of Intel's and AMD's registers. The model knows events by what they
// count, and an access that would fault on the processor fails the test.
#include <cpuid.h>

#include "kernel/x86_64/performance_monitor.h"
#include "tests/unit/test.h"

enum { COUNTER_LIMIT = 8, ALL = 0x1F, ALL_BUT_SMIS = 0xF, ALL_BUT_TLB = 0x17 };

typedef struct {
    bool is_amd, is_virtual, is_atom, has_global_control, has_smi_register;
    uint32_t signature, missing_events;
    unsigned counter_count, width;
    uint16_t tlb_event;
} Processor;

static const Processor core_2 = {.signature = 0x10676, .counter_count = 2, .width = 40};
static const Processor skylake = {.has_global_control = true,
                                  .has_smi_register = true,
                                  .signature = 0x506E3,
                                  .counter_count = 4,
                                  .width = 48,
                                  .tlb_event = 0x0E08};
static const Processor zen = {
    .is_amd = true, .signature = 0x800F11, .counter_count = 6, .width = 48, .tlb_event = 0xF045};

static struct {
    Processor is;
    uint64_t selects[COUNTER_LIMIT], counters[COUNTER_LIMIT], global_control, smi_count;
} model;

static CpuidLeaf cpuid(uint32_t leaf) {
    const Processor *is = &model.is;
    uint32_t version = is->has_global_control ? 4 : 1;
    switch (leaf) {
    case 0: return (CpuidLeaf){.ebx = is->is_amd ? signature_AMD_ebx : signature_INTEL_ebx};
    case 1: return (CpuidLeaf){.eax = is->signature, .ecx = (uint32_t)is->is_virtual << 31};
    case 0xA:
        if (is->is_amd || !is->counter_count)
            return (CpuidLeaf){0};
        return (CpuidLeaf){.eax = 7 << 24 | is->width << 16 | is->counter_count << 8 | version,
                           .ebx = is->missing_events};
    case 0x1A: return (CpuidLeaf){.eax = is->is_atom ? 0x20000001 : 0};
    case 0x80000001: return (CpuidLeaf){.ecx = (is->is_amd && is->counter_count == 6) << 23};
    case 0x80000022: return (CpuidLeaf){.eax = is->is_amd && is->has_global_control};
    default: return (CpuidLeaf){0};
    }
}

static bool try_read_msr(uint32_t number, uint64_t *value) {
    *value = (uint32_t)model.smi_count;
    return number == 0x34 && model.is.has_smi_register;
}

static void write_msr(uint32_t number, uint64_t value) {
    const Processor *is = &model.is;
    if (is->has_global_control && number == (is->is_amd ? 0xC0000301 : 0x38F)) {
        CHECK_EQUAL(value >> is->counter_count, 0);
        model.global_control = value;
        return;
    }
    uint32_t offset = number - (is->is_amd ? 0xC0010200 : 0x186), stride = is->is_amd ? 2 : 1;
    REQUIRE(offset % stride == 0 && offset / stride < is->counter_count);
    CHECK_EQUAL(value >> 16, 0x43); // enabled in all rings, with no interrupt, edge or threshold
    model.selects[offset / stride] = value;
}

static uint64_t read_counter(unsigned number) {
    return CHECK(number < model.is.counter_count) ? model.counters[number] % (UINT64_C(1) << model.is.width)
                                                  : 0;
}

static void happen(HardwareCounter what, uint64_t times) {
    const uint16_t intel[] = {0x003C, 0x00C0, 0x412E, model.is.tlb_event, 0};
    const uint16_t amd[] = {0x0076, 0x00C0, 0x0964, model.is.tlb_event, 0x002B};
    for (unsigned i = 0; i < model.is.counter_count; i++)
        if (model.selects[i] && (uint16_t)model.selects[i] == (model.is.is_amd ? amd : intel)[what] &&
            (!model.is.has_global_control || model.global_control >> i & 1))
            model.counters[i] += times;
    model.smi_count += what == HARDWARE_SMIS ? times : 0;
}

// The firmware has left every register just short of wrapping round.
static void check_counts(Processor processor, unsigned expected) {
    static const MonitorRegisters registers = {cpuid, try_read_msr, write_msr, read_counter};
    model = (typeof(model)){.is = processor, .smi_count = UINT32_MAX - 1};
    for (unsigned i = 0; i < COUNTER_LIMIT; i++)
        model.counters[i] = UINT64_MAX - 1;
    PerformanceMonitor monitor;
    REQUIRE(CHECK_EQUAL(performance_monitor_start(&monitor, &registers), expected));
    for (unsigned round = 1; round <= 2; round++) {
        for (HardwareCounter what = 0; what < HARDWARE_COUNTER_COUNT; what++)
            happen(what, 1000 * round + what);
        for (HardwareCounter what = 0; what < HARDWARE_COUNTER_COUNT; what++)
            if (expected >> what & 1)
                CHECK_EQUAL(performance_monitor_advance(&monitor, what), 1000 * round + what);
    }
}

static Processor successor(Processor processor, uint32_t signature, uint16_t tlb_event) {
    processor.signature = signature;
    processor.tlb_event = tlb_event;
    return processor;
}

TEST(intel_generations_count_what_they_can) {
    check_counts(core_2, 0x3);
    check_counts(successor(skylake, 0x206A7, 0x0208), ALL); // Sandy Bridge
    check_counts(successor(skylake, 0x306A9, 0x8208), ALL); // Ivy Bridge
    check_counts(skylake, ALL);
    check_counts(successor(skylake, 0x806F8, 0x0E12), ALL); // Sapphire Rapids
    check_counts(successor(skylake, 0xF06F0, 0), ALL_BUT_TLB);
}

TEST(the_two_kinds_of_core_in_a_hybrid_have_their_own_events) {
    enum { ALDER_LAKE = 0x90672 };
    Processor atom = successor(skylake, ALDER_LAKE, 0x0E08);
    atom.is_atom = true;
    check_counts(atom, ALL);
    check_counts(successor(skylake, ALDER_LAKE, 0x0E12), ALL);
}

TEST(amd_counts_from_zen_on_and_smis_from_zen_2_on) {
    check_counts(successor(zen, 0x600F12, 0), 0); // Bulldozer
    check_counts(zen, ALL_BUT_SMIS);
    check_counts(successor(zen, 0x830F10, 0xF045), ALL);
    Processor zen_4 = successor(zen, 0xA10F11, 0xF045);
    zen_4.has_global_control = true;
    check_counts(zen_4, ALL);
}

TEST(a_hypervisor_gives_only_what_it_offers) {
    Processor intel = skylake, amd = successor(zen, 0x830F10, 0xF045);
    intel.is_virtual = amd.is_virtual = true;
    check_counts(intel, ALL_BUT_SMIS);
    check_counts(amd, ALL_BUT_SMIS);
    intel.missing_events = 1 << 4;
    check_counts(intel, ALL_BUT_SMIS & ~(1 << HARDWARE_CACHE_MISSES));
    intel.counter_count = amd.counter_count = 0;
    check_counts(intel, 0);
    check_counts(amd, 0);
}
