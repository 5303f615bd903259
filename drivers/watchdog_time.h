// The time of day, as the battery-backed clock's registers hold it.
#pragma once

#include "kernel/base.h"

typedef struct {
    uint8_t second, minute, hour;
} ClockRegisters;

enum { CLOCK_COUNTS_24_HOURS = 0x02, CLOCK_IS_BINARY = 0x04 };

// `mode` is the clock's register B, which says how the others count.
ClockRegisters clock_registers_add(ClockRegisters time, uint8_t mode, unsigned seconds);
