// Which events this processor's performance counters can be set to. HardwareCounter N uses counter N.
#pragma once

#include "kernel/hardware_counters.h"

// From CPUID; zero for a leaf that the processor lacks.
typedef struct {
    bool is_intel, is_amd;
    uint32_t signature;         // leaf 1, EAX
    uint32_t monitoring;        // leaf 0xA, EAX
    uint32_t missing_events;    // leaf 0xA, EBX
    uint32_t extended_features; // leaf 0x80000001, ECX
    uint32_t amd_monitoring;    // leaf 0x80000022, EAX
} CounterFeatures;

typedef struct {
    uint32_t first_select, select_stride, global_control; // MSRs; the last may be zero
    uint16_t events[HARDWARE_SMIS];                       // unit mask and event; zero for none
} CounterPlan;

CounterPlan counters_plan(const CounterFeatures *features);
