#include "drivers/watchdog_time.h"

enum { HOUR_IS_AFTER_NOON = 0x80 };

static unsigned decode(uint8_t value, uint8_t mode) {
    return mode & CLOCK_IS_BINARY ? value : value / 16 * 10 + value % 16;
}

static uint8_t encode(unsigned value, uint8_t mode) {
    return mode & CLOCK_IS_BINARY ? value : value / 10 * 16 + value % 10;
}

ClockRegisters clock_registers_add(ClockRegisters time, uint8_t mode, unsigned seconds) {
    bool has_halves = !(mode & CLOCK_COUNTS_24_HOURS);
    unsigned hour = decode(time.hour & ~HOUR_IS_AFTER_NOON, mode);
    if (has_halves)
        hour = hour % 12 + (time.hour & HOUR_IS_AFTER_NOON ? 12 : 0);
    seconds += (hour * 60 + decode(time.minute, mode)) * 60 + decode(time.second, mode);
    hour = seconds / 3600 % 24;
    return (ClockRegisters){
        encode(seconds % 60, mode),
        encode(seconds / 60 % 60, mode),
        has_halves ? encode(hour % 12 ?: 12, mode) | (hour >= 12 ? HOUR_IS_AFTER_NOON : 0)
                   : encode(hour, mode),
    };
}
