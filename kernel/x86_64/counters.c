#include "kernel/x86_64/counters.h"

#include <cpuid.h>
#include <string.h>

#include "kernel/machine.h"
#include "kernel/x86_64/processor.h"

enum { MSR_SMI_COUNT = 0x34, MSR_INTEL_SELECT = 0x186, MSR_INTEL_GLOBAL_CONTROL = 0x38F };
#define MSR_AMD_SELECT 0xC0010200
#define MSR_AMD_GLOBAL_CONTROL 0xC0000301
enum { SELECT_ALL_RINGS = 3 << 16, SELECT_ENABLED = 1 << 22 };
enum { FAMILY_ZEN = 0x17, FEATURE_CORE_COUNTERS = 1 << 23, FEATURE_AMD_GLOBAL_CONTROL = 1 };

// Loads that completed a page walk. No such event is architectural, and its unit mask changed with Golden
// Cove.
static uint16_t intel_tlb_event(uint32_t signature) {
    static const uint8_t haswell_to_rocket_lake[] = {0x3C, 0x3F, 0x45, 0x46, 0x3D, 0x47, 0x4F, 0x56,
                                                     0x4E, 0x5E, 0x55, 0x8E, 0x9E, 0xA5, 0xA6, 0x66,
                                                     0x7D, 0x7E, 0x6A, 0x6C, 0x8C, 0x8D, 0xA7};
    enum { SAPPHIRE_RAPIDS = 0x8F, EMERALD_RAPIDS = 0xCF };
    int model = (int)((signature >> 4 & 0xF) | (signature >> 12 & 0xF0));
    if ((signature >> 8 & 0xF) != 6)
        return 0;
    if (model == SAPPHIRE_RAPIDS || model == EMERALD_RAPIDS)
        return 0x0E12;
    return memchr(haswell_to_rocket_lake, model, sizeof haswell_to_rocket_lake) ? 0x0E08 : 0;
}

static CounterPlan plan_for_intel(const CounterFeatures *features) {
    static const struct {
        uint16_t event, missing_bit;
    } architectural[] = {{0x003C, 0}, {0x00C0, 1}, {0x412E, 4}};
    unsigned version = features->monitoring & 0xFF, count = features->monitoring >> 8 & 0xFF;
    CounterPlan plan = {MSR_INTEL_SELECT, 1, version >= 2 ? MSR_INTEL_GLOBAL_CONTROL : 0, {0}};
    for (unsigned i = 0; i < MIN(count, COUNT_OF(architectural)); i++)
        if (!(features->missing_events >> architectural[i].missing_bit & 1))
            plan.events[i] = architectural[i].event;
    if (count > HARDWARE_TLB_MISSES)
        plan.events[HARDWARE_TLB_MISSES] = intel_tlb_event(features->signature);
    return plan;
}

CounterPlan counters_plan(const CounterFeatures *features) {
    unsigned family = (features->signature >> 8 & 0xF) + (features->signature >> 20 & 0xFF);
    if (features->is_intel)
        return plan_for_intel(features);
    if (!features->is_amd || family < FAMILY_ZEN || !(features->extended_features & FEATURE_CORE_COUNTERS))
        return (CounterPlan){0};
    uint32_t control = features->amd_monitoring & FEATURE_AMD_GLOBAL_CONTROL ? MSR_AMD_GLOBAL_CONTROL : 0;
    // A core's counters see only as far as the second-level cache.
    return (CounterPlan){MSR_AMD_SELECT, 2, control, {0x0076, 0x00C0, 0x0964, 0xF045}};
}

static CounterFeatures read_features(void) {
    unsigned vendor, unused;
    __cpuid(0, unused, vendor, unused, unused);
    CounterFeatures features = {.is_intel = vendor == signature_INTEL_ebx,
                                .is_amd = vendor == signature_AMD_ebx};
    __get_cpuid(1, &features.signature, &unused, &unused, &unused);
    __get_cpuid(0xA, &features.monitoring, &features.missing_events, &unused, &unused);
    __get_cpuid(0x80000001, &unused, &unused, &features.extended_features, &unused);
    __get_cpuid(0x80000022, &features.amd_monitoring, &unused, &unused, &unused);
    return features;
}

bool hardware_is_shared(void) {
    return processor.has_hypervisor;
}

unsigned machine_start_counters(void) {
    CounterFeatures features = read_features();
    CounterPlan plan = counters_plan(&features);
    unsigned started = 0;
    for (unsigned i = 0; i < COUNT_OF(plan.events) && !processor.is_emulated; i++) {
        if (!plan.events[i])
            continue;
        msr_write(plan.first_select + i * plan.select_stride,
                  plan.events[i] | SELECT_ALL_RINGS | SELECT_ENABLED);
        started |= 1U << i;
    }
    if (started && plan.global_control)
        msr_write(plan.global_control, started);
    // A hypervisor answers with a count of its own making.
    uint64_t count;
    bool counts_smis = features.is_intel && !processor.has_hypervisor && msr_try_read(MSR_SMI_COUNT, &count);
    return started | (unsigned)counts_smis << HARDWARE_SMIS;
}

uint64_t machine_read_counter(HardwareCounter counter) {
    return counter == HARDWARE_SMIS ? msr_read(MSR_SMI_COUNT) : __builtin_ia32_rdpmc((int)counter);
}
