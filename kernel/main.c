// Starts everything, in order. The port has set up memory and the first core.
#include "kernel/libc/libc.h"
#include "kernel/machine.h"
#include "kernel/panic.h"
#include "kernel/scheduler.h"
#include "kernel/system.h"

#define FIRST_STACK_SIZE (8 * MIB)

static void run_first_thread(UNUSED void *argument) {
    static Launch launch;
    devices_start(&launch);
    libc_start(&launch);
    program_main(&launch);
}

_Noreturn void kernel_main(void) {
    Thread *first;
    machine_start_cpus();
    if (thread_create(&first, FIRST_STACK_SIZE, run_first_thread, NULL) != STATUS_OK)
        panic_out_of_memory();
    thread_start(first);
    scheduler_run();
}
