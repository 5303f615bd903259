// The program's uptime, as logs and java.lang.management give it. It counts from the kernel's start, unless a
// driver has had to wait for devices first, which would add a PC's whims to every measurement.
#pragma once

#include "kernel/base.h"

// From devices_start: the uptime is zero now.
void uptime_restart(void);
// `time` is clock_monotonic's. Zero for what came before the start.
uint64_t uptime_at(uint64_t time);
