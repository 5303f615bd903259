// Gives each core's performance monitor the processor's real registers.
#include <cpuid.h>

#include "kernel/machine.h"
#include "kernel/x86_64/performance_monitor.h"
#include "kernel/x86_64/processor.h"

static struct { _Alignas(64) PerformanceMonitor monitor; } cpus[CPU_LIMIT];

static CpuidLeaf read_leaf(uint32_t number) {
    CpuidLeaf leaf = {0};
    __get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
    return leaf;
}

static uint64_t read_counter(unsigned number) {
    return __builtin_ia32_rdpmc((int)number);
}

bool hardware_is_shared(void) {
    return processor.has_hypervisor;
}

// TCG faults on rdpmc, whatever its CPUID offers.
unsigned machine_start_counters(void) {
    static const MonitorRegisters registers = {read_leaf, msr_try_read, msr_write, read_counter};
    return processor.is_emulated ? 0
                                 : performance_monitor_start(&cpus[cpu_current()->index].monitor, &registers);
}

uint64_t machine_counter_advance(HardwareCounter counter) {
    return performance_monitor_advance(&cpus[cpu_current()->index].monitor, counter);
}
