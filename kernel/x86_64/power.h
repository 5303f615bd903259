// What the machine does once the kernel has stopped.
#pragma once

typedef enum {
    POWER_OFF,     // but a real PC stays on after a panic
    POWER_STAY_ON, // so that the screen can be read
    POWER_RESTART,
} PowerEnding;

// For drivers to set, until the last hook on exit.
extern PowerEnding power_ending;
