#include "kernel/hardware_counters.h"

#include "kernel/core.h"
#include "kernel/machine.h"

static unsigned available;

static struct {
    _Alignas(64) HardwareCounts counts;
    bool is_collecting;
} cpus[CPU_LIMIT];

static void start_on_core(UNUSED unsigned worker, void *common) {
    __atomic_and_fetch((unsigned *)common, machine_start_counters(), __ATOMIC_RELAXED);
}

unsigned hardware_counters_start(void) {
    unsigned common = ~0U;
    cpu_stop_world();
    cpu_run_stopped(cpu_count(), start_on_core, &common);
    available = common;
    cpu_resume_world();
    return available;
}

void thread_count_as_collector(Thread *thread) {
    ((KernelThread *)thread)->is_collector = true;
}

void hardware_counters_charge(bool is_collector_next) {
    unsigned index = cpu_current()->index;
    uint64_t *totals = cpus[index].is_collecting ? cpus[index].counts.collector : cpus[index].counts.program;
    cpus[index].is_collecting = is_collector_next;
    for (unsigned left = available; left; left &= left - 1)
        totals[__builtin_ctz(left)] += machine_counter_advance(__builtin_ctz(left));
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
