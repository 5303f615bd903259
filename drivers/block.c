#include "drivers/block.h"

#include "kernel/machine.h"

// Under emulation each look at a register takes a lock that the device itself needs to get on.
#define POLL_INTERVAL (10 * MICROSECOND)

typedef struct {
    const volatile uint32_t *address;
    uint32_t mask, value;
} AwaitedBits;

void block_delay(uint64_t duration) {
    for (uint64_t end = clock_monotonic() + duration; clock_monotonic() < end;)
        machine_pause();
}

// The last look comes after the deadline, so a core that was held up does not blame the device.
bool block_wait_until(bool (*done)(void *argument), void *argument, uint64_t duration) {
    for (uint64_t deadline = clock_monotonic() + duration; clock_monotonic() < deadline;) {
        if (done(argument))
            return true;
        block_delay(POLL_INTERVAL);
    }
    return done(argument);
}

static bool have_bits_come(void *argument) {
    const AwaitedBits *bits = argument;
    return (*bits->address & bits->mask) == bits->value;
}

bool block_wait_for_bits(const volatile uint32_t *address, uint32_t mask, uint32_t value, uint64_t duration) {
    return block_wait_until(have_bits_come, &(AwaitedBits){address, mask, value}, duration);
}

int block_text_length(const char *field, size_t size) {
    while (size > 0 && (field[size - 1] == ' ' || field[size - 1] == '\0'))
        size--;
    return (int)size;
}
