// Registers and events agree with Linux 6.12: arch/x86/events, and the vendors' lists in
// tools/perf/pmu-events.
#include "kernel/x86_64/performance_monitor.h"

#include <cpuid.h>
#include <string.h>

enum { MSR_SMI_COUNT = 0x34, MSR_INTEL_SELECT = 0x186, MSR_INTEL_GLOBAL_CONTROL = 0x38F };
#define MSR_AMD_SELECT 0xC0010200
#define MSR_AMD_GLOBAL_CONTROL 0xC0000301
#define FEATURE_HYPERVISOR (1U << 31)
enum { SELECT_ALL_RINGS = 3 << 16, SELECT_ENABLED = 1 << 22 };
enum { FEATURE_CORE_COUNTERS = 1 << 23, FEATURE_AMD_GLOBAL_CONTROL = 1 };
enum { FAMILY_ZEN = 0x17, FIRST_ZEN_2_MODEL = 0x30, AMD_WIDTH = 48, SMI_COUNT_WIDTH = 32 };

typedef struct {
    uint32_t first_select, select_stride, global_control; // MSRs; the last may be zero
    unsigned width;
    uint16_t events[HARDWARE_COUNTER_COUNT]; // unit mask and event; zero for none
} Plan;

static unsigned family_of(uint32_t signature) {
    return (signature >> 8 & 0xF) + (signature >> 20 & 0xFF);
}

static int model_of(uint32_t signature) {
    return (int)((signature >> 4 & 0xF) | (signature >> 12 & 0xF0));
}

// DTLB_LOAD_MISSES.WALK_COMPLETED, which is not architectural.
static uint16_t intel_tlb_event(const MonitorRegisters *registers) {
    enum { CORE_TYPE_LEAF = 0x1A, CORE_TYPE_ATOM = 0x20 };
    static const struct {
        const char *models;
        uint16_t on_core, on_atom;
    } generations[] = {
        {"\x1A\x1E\x1F\x2E\x25\x2C\x2F\x2A\x2D", 0x0208, 0}, // Nehalem to Sandy Bridge
        {"\x3A\x3E", 0x8208, 0},                             // Ivy Bridge
        {"\x3C\x3F\x45\x46\x3D\x47\x4F\x56\x4E\x5E\x55\x8E\x9E\xA5\xA6\x7D\x7E\x6A\x6C\x8C\x8D\xA7", 0x0E08,
         0},
        {"\x86\x96\x9C\xBE\xAF\xB6", 0x0E08, 0x0E08},         // Atoms from Tremont on
        {"\x8F\xCF\xAD\xAE", 0x0E12, 0},                      // Sapphire to Granite Rapids
        {"\x97\x9A\xB7\xBA\xBF\xAA\xAC\xBD", 0x0E12, 0x0E08}, // Alder to Lunar Lake
    };
    uint32_t signature = registers->cpuid(1).eax;
    bool is_atom = registers->cpuid(CORE_TYPE_LEAF).eax >> 24 == CORE_TYPE_ATOM;
    for (size_t i = 0; i < COUNT_OF(generations) && family_of(signature) == 6; i++)
        if (memchr(generations[i].models, model_of(signature), strlen(generations[i].models)))
            return is_atom ? generations[i].on_atom : generations[i].on_core;
    return 0;
}

static Plan plan_for_intel(const MonitorRegisters *registers) {
    static const struct {
        uint16_t event, bit; // in the list of missing events
    } architectural[] = {{0x003C, 0}, {0x00C0, 1}, {0x412E, 4}};
    CpuidLeaf leaf = registers->cpuid(0xA);
    unsigned version = leaf.eax & 0xFF, count = leaf.eax >> 8 & 0xFF, list_length = leaf.eax >> 24;
    Plan plan = {
        MSR_INTEL_SELECT, 1, version >= 2 ? MSR_INTEL_GLOBAL_CONTROL : 0, leaf.eax >> 16 & 0xFF, {0}};
    for (unsigned i = 0; i < MIN(count, COUNT_OF(architectural)); i++)
        if (architectural[i].bit < list_length && !(leaf.ebx >> architectural[i].bit & 1))
            plan.events[i] = architectural[i].event;
    if (count > HARDWARE_TLB_MISSES)
        plan.events[HARDWARE_TLB_MISSES] = intel_tlb_event(registers);
    return plan;
}

// A core's counters see only as far as the second-level cache.
static Plan plan_for_amd(const MonitorRegisters *registers, bool may_count_smis) {
    uint32_t signature = registers->cpuid(1).eax;
    unsigned family = family_of(signature);
    if (family < FAMILY_ZEN || !(registers->cpuid(0x80000001).ecx & FEATURE_CORE_COUNTERS))
        return (Plan){0};
    bool has_control = registers->cpuid(0x80000022).eax & FEATURE_AMD_GLOBAL_CONTROL;
    bool has_smi_event = family > FAMILY_ZEN || model_of(signature) >= FIRST_ZEN_2_MODEL;
    return (Plan){MSR_AMD_SELECT,
                  2,
                  has_control ? MSR_AMD_GLOBAL_CONTROL : 0,
                  AMD_WIDTH,
                  {0x0076, 0x00C0, 0x0964, 0xF045, may_count_smis && has_smi_event ? 0x002B : 0}};
}

static unsigned carry_out(const Plan *plan, const MonitorRegisters *registers) {
    unsigned started = 0;
    for (unsigned i = 0; i < HARDWARE_COUNTER_COUNT; i++) {
        if (!plan->events[i])
            continue;
        registers->write_msr(plan->first_select + i * plan->select_stride,
                             plan->events[i] | SELECT_ALL_RINGS | SELECT_ENABLED);
        started |= 1U << i;
    }
    if (started && plan->global_control)
        registers->write_msr(plan->global_control, started);
    return started;
}

unsigned performance_monitor_start(PerformanceMonitor *monitor, const MonitorRegisters *registers) {
    uint32_t vendor = registers->cpuid(0).ebx;
    // A hypervisor answers with a count of its own making.
    bool may_count_smis = !(registers->cpuid(1).ecx & FEATURE_HYPERVISOR);
    Plan plan = vendor == signature_INTEL_ebx ? plan_for_intel(registers)
                : vendor == signature_AMD_ebx ? plan_for_amd(registers, may_count_smis)
                                              : (Plan){0};
    uint64_t count;
    *monitor = (PerformanceMonitor){.registers = registers, .width = plan.width};
    monitor->has_smi_register =
        vendor == signature_INTEL_ebx && may_count_smis && registers->try_read_msr(MSR_SMI_COUNT, &count);
    unsigned started = carry_out(&plan, registers) | (unsigned)monitor->has_smi_register << HARDWARE_SMIS;
    for (unsigned left = started; left; left &= left - 1)
        performance_monitor_advance(monitor, __builtin_ctz(left));
    return started;
}

uint64_t performance_monitor_advance(PerformanceMonitor *monitor, HardwareCounter counter) {
    bool is_register = counter == HARDWARE_SMIS && monitor->has_smi_register;
    uint64_t before = monitor->last[counter];
    if (is_register)
        monitor->registers->try_read_msr(MSR_SMI_COUNT, &monitor->last[counter]);
    else
        monitor->last[counter] = monitor->registers->read_counter(counter);
    unsigned width = is_register ? SMI_COUNT_WIDTH : monitor->width;
    return (monitor->last[counter] - before) & UINT64_MAX >> (64 - width);
}
