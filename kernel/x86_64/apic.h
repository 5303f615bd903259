// This core's local APIC, in xAPIC or x2APIC mode (Intel SDM volume 3, chapter 11).
#pragma once

#include "kernel/base.h"

typedef enum {
    APIC_NMI = 0x400, // a plain vector number is a command too
    APIC_INIT = 0x4500,
    APIC_START_UP = 0x4600, // plus the number of the page to start at
} ApicCommand;

// Chooses the mode for all cores.
void apic_initialize(void);
void apic_enable(void);
uint32_t apic_id(void);
bool apic_can_address(uint32_t id);
void apic_send(uint32_t id, uint32_t command);
void apic_end_interrupt(void);

// The timer counts down once, or with a deadline timer is set through MSR_TIME_STAMP_DEADLINE.
void apic_start_timer(uint32_t count);
uint32_t apic_timer_count(void);
