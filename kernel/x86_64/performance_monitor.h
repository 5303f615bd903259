// One core's performance counters (Intel SDM volume 3, "Architectural Performance Monitoring"; AMD APM volume
// 2, "Performance Monitoring Counters"). HardwareCounter N uses counter N. The processor is reached only
// through MonitorRegisters, so that tests can put a model in its place.
#pragma once

#include "kernel/hardware_counters.h"

typedef struct {
    uint32_t eax, ebx, ecx, edx;
} CpuidLeaf;

typedef struct {
    CpuidLeaf (*cpuid)(uint32_t leaf); // zeros for a leaf that the processor lacks
    bool (*try_read_msr)(uint32_t number, uint64_t *value);
    void (*write_msr)(uint32_t number, uint64_t value);
    uint64_t (*read_counter)(unsigned number);
} MonitorRegisters;

typedef struct {
    const MonitorRegisters *registers;
    bool has_smi_register;
    unsigned width; // of a counter, in bits
    uint64_t last[HARDWARE_COUNTER_COUNT];
} PerformanceMonitor;

// Returns a bit for each HardwareCounter that now counts.
unsigned performance_monitor_start(PerformanceMonitor *monitor, const MonitorRegisters *registers);
// What one of those has counted since the start, or since the last call.
uint64_t performance_monitor_advance(PerformanceMonitor *monitor, HardwareCounter counter);
