// Ends a machine that has hung, even with interrupts off, and costs nothing until then: the alarm of the
// battery-backed clock (the MC146818 in every PC's chipset) raises a non-maskable interrupt, which is a
// panic.
//
// One thread at a time may call, or a hook on exit. Nothing here blocks.
#pragma once

#include "kernel/base.h"

enum { WATCHDOG_LONGEST_SECONDS = 23 * 3600 }; // the alarm knows only the time of day

// Replaces any earlier time. ENODEV if the machine has no such clock.
Status watchdog_arm(unsigned seconds);
// The alarm outlasts a power-off, so call this on every way out.
void watchdog_disarm(void);

typedef struct {
    uint8_t second, minute, hour;
} ClockRegisters;

enum { CLOCK_COUNTS_24_HOURS = 0x02, CLOCK_IS_BINARY = 0x04 };

// For tests. `mode` is the clock's register B, which says how the others count.
ClockRegisters watchdog_add_seconds(ClockRegisters time, uint8_t mode, unsigned seconds);
