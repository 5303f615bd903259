#include "kernel/x86_64/time.h"

#include <cpuid.h>

#include "kernel/clock.h"
#include "kernel/machine.h"
#include "kernel/x86_64/acpi.h"
#include "kernel/x86_64/apic.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/turns.h"

enum { PM_TIMER_FREQUENCY = 3579545, PM_TIMER_MASK = 0xFFFFFF }; // it may have only 24 bits
enum { FADT_PM_TIMER = 76, FADT_EXTENDED_PM_TIMER = 208, ADDRESS_SPACE_IO = 1 };
enum { SAMPLE_ATTEMPTS = 16, COMPARISON_ROUNDS = 256 };

typedef unsigned __int128 Wide;

// Factors with 32 bits of fraction.
static uint64_t nanoseconds_per_cycle, cycles_per_nanosecond, apic_ticks_per_nanosecond;
static uint64_t wall_time_at_start;
static uint16_t pm_timer_port;

// Set if the counters disagreed. They are corrected, but not exactly.
static bool needs_clamp;
static _Atomic uint64_t latest_time;

static struct {
    _Atomic uint64_t first_reading, new_reading;
    _Atomic int64_t new_is_ahead_by;
} comparison;

static uint64_t scale(uint64_t value, uint64_t factor) {
    return (Wide)value * factor >> 32;
}

static uint64_t ratio(uint64_t numerator, uint64_t denominator) {
    return ((Wide)numerator << 32) / denominator;
}

static uint64_t clamp(uint64_t now) {
    uint64_t latest = latest_time;
    while (now > latest && !atomic_compare_exchange_weak(&latest_time, &latest, now))
        continue;
    return MAX(now, latest);
}

uint64_t clock_monotonic(void) {
    uint64_t now = scale(time_stamp_read() - handover.time_stamp, nanoseconds_per_cycle);
    return UNLIKELY(needs_clamp) ? clamp(now) : now;
}

uint64_t clock_wall(void) {
    return wall_time_at_start + clock_monotonic();
}

// The time stamp counter counts from the reset.
void time_set_wall_at_reset(uint64_t nanoseconds) {
    wall_time_at_start = nanoseconds + scale(handover.time_stamp, nanoseconds_per_cycle);
}

void time_delay(uint64_t duration) {
    for (uint64_t end = clock_monotonic() + duration; clock_monotonic() < end;)
        machine_pause();
}

static void stop_timer(void) {
    if (processor.has_deadline_timer)
        msr_write(MSR_TIME_STAMP_DEADLINE, 0);
    else
        apic_start_timer(0);
}

void time_stand_still_until(bool (*done)(void *argument), void *argument) {
    Thread *self = thread_current();
    thread_defer_preemption(self);
    bool were_enabled = interrupts_disable();
    stop_timer();
    uint64_t start = time_stamp_read();
    while (!done(argument))
        continue; // machine_pause could give another core a turn
    handover.time_stamp += time_stamp_read() - start;
    machine_arm_timer(core_current()->armed);
    if (were_enabled)
        interrupts_enable();
    thread_allow_preemption(self);
}

// A timer that fires early is merely set again, so a far deadline is reached in steps. The wait is rounded
// up, or the error in the rates would often cost a second interrupt.
void time_arm_timer(uint64_t deadline) {
    if (deadline == DEADLINE_NEVER) {
        stop_timer();
        return;
    }
    uint64_t now = clock_monotonic(), wait = MIN(deadline - MIN(deadline, now), 3600 * SECOND);
    wait += MIN(wait / 512, 20 * MICROSECOND);
    if (processor.has_deadline_timer) {
        msr_write(MSR_TIME_STAMP_DEADLINE, time_stamp_read() + scale(wait, cycles_per_nanosecond) + 1);
    } else {
        uint64_t count = scale(wait, apic_ticks_per_nanosecond) + 1;
        apic_start_timer(MIN(count, UINT32_MAX));
    }
}

void machine_arm_timer(uint64_t deadline) {
    if (UNLIKELY(turns_are_taken))
        turns_arm_timer(deadline);
    else
        time_arm_timer(deadline);
}

static uint64_t frequency_from_cpuid(void) {
    unsigned denominator = 0, numerator = 0, crystal_frequency = 0, unused;
    __get_cpuid(0x15, &denominator, &numerator, &crystal_frequency, &unused);
    return denominator ? (uint64_t)crystal_frequency * numerator / denominator : 0;
}

static uint16_t find_pm_timer(void) {
    const AcpiTable *fadt = acpi_find("FACP");
    uint64_t extended = acpi_field(fadt, FADT_EXTENDED_PM_TIMER + 4, 8);
    bool is_port = acpi_field(fadt, FADT_EXTENDED_PM_TIMER, 1) == ADDRESS_SPACE_IO;
    return extended && is_port ? extended : acpi_field(fadt, FADT_PM_TIMER, 4);
}

static uint32_t read_pm_timer(void) {
    return pm_timer_port ? port_read32(pm_timer_port) : 0;
}

typedef struct {
    uint64_t cycles;
    uint32_t count;
} Sample;

// An SMI or the host can hold up any reading, so the one that took least time is kept.
static Sample sample(uint32_t (*read)(void)) {
    Sample best = {0};
    uint64_t shortest = UINT64_MAX;
    for (unsigned attempt = 0; attempt < SAMPLE_ATTEMPTS; attempt++) {
        uint64_t before = time_stamp_read();
        uint32_t count = read();
        uint64_t duration = time_stamp_read() - before;
        if (duration < shortest) {
            shortest = duration;
            best = (Sample){before + duration / 2, count};
        }
    }
    return best;
}

// The window decides the accuracy: one tick of the PM timer is 70 parts in a million of the shorter one,
// which is for virtual machines, where a quick start matters more.
static void measure_rates(uint64_t *cycle_frequency, uint64_t *apic_frequency) {
    uint64_t window = handover.time_stamp_frequency / (processor.has_hypervisor ? 250 : 20);
    apic_start_timer(UINT32_MAX);
    Sample pm_start = sample(read_pm_timer), apic_start = sample(apic_timer_count);
    while (time_stamp_read() - pm_start.cycles < window)
        machine_pause();
    Sample pm_end = sample(read_pm_timer), apic_end = sample(apic_timer_count);
    apic_start_timer(0);

    uint64_t pm_ticks = (pm_end.count - pm_start.count) & PM_TIMER_MASK;
    if (!*cycle_frequency)
        *cycle_frequency = pm_ticks ? (pm_end.cycles - pm_start.cycles) * PM_TIMER_FREQUENCY / pm_ticks
                                    : handover.time_stamp_frequency;
    *apic_frequency =
        (Wide)(apic_start.count - apic_end.count) * *cycle_frequency / (apic_end.cycles - apic_start.cycles);
}

// Counts years from March, which puts the leap day last.
uint64_t time_seconds_since_1970(CalendarTime time) {
    enum { DAYS_FROM_YEAR_0_TO_1970 = 719468 };
    int64_t year = time.year - (time.month < 3), month = (time.month + 9) % 12;
    int64_t days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + time.day - 1;
    days = MAX(days - DAYS_FROM_YEAR_0_TO_1970, 0);
    return ((days * 24 + time.hour) * 60 + time.minute) * 60 + time.second;
}

void time_initialize(void) {
    uint64_t cycle_frequency = frequency_from_cpuid(), apic_frequency = 0;
    pm_timer_port = find_pm_timer();
    if (!cycle_frequency || !processor.has_deadline_timer)
        measure_rates(&cycle_frequency, &apic_frequency);
    nanoseconds_per_cycle = ratio(SECOND, cycle_frequency);
    cycles_per_nanosecond = ratio(cycle_frequency, SECOND);
    apic_ticks_per_nanosecond = ratio(apic_frequency, SECOND);
    // The firmware's clock gives whole seconds, so the middle of that second is the best guess.
    wall_time_at_start = time_seconds_since_1970(handover.time) * SECOND + SECOND / 2;
}

// A reading that the other core made earlier can be the higher only if its counter is ahead.
static int64_t lead_of(const _Atomic uint64_t *other_reading, _Atomic uint64_t *own_reading) {
    uint64_t earlier = *other_reading;
    *own_reading = time_stamp_read();
    return (int64_t)(earlier - *own_reading);
}

bool time_counters_disagreed(void) {
    return needs_clamp;
}

void time_compare_as_first(void) {
    int64_t lead = lead_of(&comparison.new_reading, &comparison.first_reading);
    if (lead > comparison.new_is_ahead_by)
        comparison.new_is_ahead_by = lead;
}

void time_compare_as_new(void) {
    int64_t behind = 0;
    comparison.new_is_ahead_by = 0;
    for (unsigned round = 0; round < COMPARISON_ROUNDS; round++) {
        int64_t lead = lead_of(&comparison.first_reading, &comparison.new_reading);
        behind = MAX(behind, lead);
    }
    comparison.new_reading = 0;
    int64_t correction = behind - comparison.new_is_ahead_by;
    if (correction != 0) {
        msr_write(MSR_TIME_STAMP, time_stamp_read() + correction);
        needs_clamp = true;
    }
}
