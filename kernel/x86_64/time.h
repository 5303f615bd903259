// The clock is the time stamp counter, and the timer is the local APIC's.
#pragma once

#include "boot/handover.h"
#include "kernel/base.h"

// Measures the rates of both. Needs ACPI and this core's APIC, and interrupts off.
void time_initialize(void);
void time_delay(uint64_t duration);
// Sets the processor's own timer, or with DEADLINE_NEVER stops it.
void time_arm_timer(uint64_t deadline);

// While a core starts, it and the first core compare their counters: the first calls time_compare_as_first
// until the other has returned from time_compare_as_new. A counter that is off is then corrected.
void time_compare_as_first(void);
void time_compare_as_new(void);
bool time_counters_disagreed(void);

// For a host that knows the time better than the firmware does.
void time_set_wall_at_reset(uint64_t nanoseconds);

// Stops the clock and the timer until `done`, which does not block and is called with interrupts off. For a
// machine with one processor.
void time_stand_still_until(bool (*done)(void *argument), void *argument);

uint64_t time_seconds_since_1970(CalendarTime time);
