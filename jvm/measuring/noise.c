#include "jvm/measuring/noise.h"

#include "jvm/runtime/log.h"
#include "kernel/clock.h"
#include "kernel/cpu.h"
#include "kernel/hardware_counters.h"
#include "kernel/uptime.h"

#include <inttypes.h>
#include <stdio.h>

#define NOISE_LINE(...) log_line(clock_monotonic(), "noise", LOG_INFO, __VA_ARGS__)

typedef struct {
    CpuCounters kernel[CPU_LIMIT];
    HardwareCounts hardware[CPU_LIMIT];
} Sample;

typedef struct {
    char text[24];
} Figure;

static Sample first, last;
static unsigned available;

void noise_start(void) {
    available = hardware_counters_start();
}

static void sample_kernel(Sample *sample) {
    for (unsigned cpu = 0; cpu < cpu_count(); cpu++)
        sample->kernel[cpu] = cpu_counters(cpu);
}

// Sampling the hardware takes IPIs, which these two orders leave outside the window.
void noise_begin(void) {
    hardware_counters_sample(first.hardware);
    sample_kernel(&first);
}

void noise_end(void) {
    sample_kernel(&last);
    hardware_counters_sample(last.hardware);
}

static uint64_t counted(unsigned cpu, HardwareCounter counter, bool is_collector) {
    const HardwareCounts *before = &first.hardware[cpu], *after = &last.hardware[cpu];
    return is_collector ? after->collector[counter] - before->collector[counter]
                        : after->program[counter] - before->program[counter];
}

static Figure figure(HardwareCounter counter, uint64_t value) {
    Figure result = {"unavailable"};
    if (available >> counter & 1)
        snprintf(result.text, sizeof result.text, "%" PRIu64, value);
    return result;
}

static Figure total(HardwareCounter counter, bool is_collector) {
    uint64_t sum = 0;
    for (unsigned cpu = 0; cpu < cpu_count(); cpu++)
        sum += counted(cpu, counter, is_collector);
    return figure(counter, sum);
}

static void report_cpu(unsigned cpu) {
#define CHANGE(field) (last.kernel[cpu].field - first.kernel[cpu].field)
    uint64_t smis = counted(cpu, HARDWARE_SMIS, false) + counted(cpu, HARDWARE_SMIS, true);
    NOISE_LINE("CPU %u: timer=%" PRIu64 " device=%" PRIu64 " ipi=%" PRIu64 " page-faults=%" PRIu64
               " context-switches=%" PRIu64 " migrations=%" PRIu64 " smi=%s",
               cpu, CHANGE(timer_interrupts), CHANGE(device_interrupts), CHANGE(interprocessor_interrupts),
               CHANGE(page_faults), CHANGE(context_switches), CHANGE(migrations),
               figure(HARDWARE_SMIS, smis).text);
#undef CHANGE
}

static void report_hardware(const char *party, bool is_collector) {
    NOISE_LINE("Counters %s: cycles=%s instructions=%s cache-misses=%s tlb-misses=%s", party,
               total(HARDWARE_CYCLES, is_collector).text, total(HARDWARE_INSTRUCTIONS, is_collector).text,
               total(HARDWARE_CACHE_MISSES, is_collector).text,
               total(HARDWARE_TLB_MISSES, is_collector).text);
}

void noise_report(Window window) {
    if (!log_begin())
        return;
    NOISE_LINE("Window: %.3fms, %s", (double)(window.end - window.start) / MILLISECOND,
               window.is_marked ? "marked by the program" : "whole run");
    NOISE_LINE("From %.3fs to %.3fs", (double)uptime_at(window.start) / SECOND,
               (double)uptime_at(window.end) / SECOND);
    for (unsigned cpu = 0; cpu < cpu_count(); cpu++)
        report_cpu(cpu);
    if (available & ~(1U << HARDWARE_SMIS)) {
        report_hardware("program", false);
        report_hardware("collector", true);
    } else {
        NOISE_LINE("Counters: unavailable");
    }
    if (hardware_is_shared())
        NOISE_LINE("The host's noise is not counted");
    log_end();
}
