#include "kernel/hardware_counters.h"

#include "kernel/machine.h"

#define COUNTER_MASK ((UINT64_C(1) << 48) - 1) // the width of Intel's and of AMD's

static unsigned available;

static struct {
    _Alignas(64) HardwareCounts counts;
    uint64_t last[HARDWARE_COUNTER_COUNT];
} cpus[CPU_LIMIT];

static void start_on_core(UNUSED unsigned worker, void *common) {
    unsigned index = cpu_current()->index, own = machine_start_counters();
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++)
        if (own >> counter & 1)
            cpus[index].last[counter] = machine_read_counter(counter);
    __atomic_and_fetch((unsigned *)common, own, __ATOMIC_RELAXED);
}

unsigned hardware_counters_start(void) {
    unsigned common = ~0U;
    cpu_stop_world();
    cpu_run_stopped(cpu_count(), start_on_core, &common);
    available = common;
    cpu_resume_world();
    return available;
}

void hardware_counters_charge(bool was_stopped) {
    unsigned index = cpu_current()->index;
    uint64_t *totals = was_stopped ? cpus[index].counts.stopped : cpus[index].counts.running;
    for (unsigned left = available; left; left &= left - 1) {
        HardwareCounter counter = __builtin_ctz(left);
        uint64_t value = machine_read_counter(counter);
        totals[counter] += (value - cpus[index].last[counter]) & COUNTER_MASK;
        cpus[index].last[counter] = value;
    }
}

static void sample_on_core(UNUSED unsigned worker, void *counts) {
    unsigned index = cpu_current()->index;
    ((HardwareCounts *)counts)[index] = cpus[index].counts;
}

void hardware_counters_sample(HardwareCounts *counts) {
    if (!available)
        return;
    cpu_stop_world();
    cpu_run_stopped(cpu_count(), sample_on_core, counts);
    cpu_resume_world();
}
