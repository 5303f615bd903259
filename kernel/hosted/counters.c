// The hardware's counters belong to Linux.
#include "kernel/machine.h"
#include "kernel/panic.h"

bool hardware_is_shared(void) {
    return true;
}

unsigned machine_start_counters(void) {
    return 0;
}

uint64_t machine_counter_advance(UNUSED HardwareCounter counter) {
    panic("the hosted port has no hardware counters");
}
