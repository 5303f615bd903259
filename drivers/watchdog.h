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
