// The end: last words and power-off.
#include <string.h>

#include "kernel/machine.h"
#include "kernel/page_table.h"
#include "kernel/physical.h"
#include "kernel/system.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"

enum { SERIAL_DATA = 0x3F8, SERIAL_STATUS = 0x3FD, TRANSMITTER_EMPTY = 0x20, POLL_LIMIT = 10000 };
enum { RESET_SHUTDOWN = 2 };

typedef __attribute__((ms_abi)) void ResetSystem(int type, uint64_t status, size_t data_size, void *data);

// The first serial port, as the firmware has left it.
void machine_write_emergency(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        for (unsigned polls = 0; polls < POLL_LIMIT && !(port_read8(SERIAL_STATUS) & TRANSMITTER_EMPTY);
             polls++)
            continue;
        port_write8(SERIAL_DATA, text[i]);
    }
}

// The firmware expects RAM at its own addresses, and this thread needs its stack.
static void call_reset_system(void) {
    size_t slot = page_table_index((uintptr_t)__builtin_frame_address(0), PAGE_TABLE_TOP_LEVEL);
    PageEntry *identity_root = physical_to_pointer(handover.identity_root);
    identity_root[slot] = ((PageEntry *)physical_to_pointer(page_table_root))[slot];
    cr3_write(handover.identity_cr3);
    ((ResetSystem *)handover.reset_system)(RESET_SHUTDOWN, 0, 0, NULL);
}

// If the firmware faults, the panic comes back here. On a real PC a panic stays on the screen.
_Noreturn void machine_power_off(int status) {
    static const char message[] = "Ibrik has stopped. You can turn the machine off.\r\n";
    static bool has_tried;
    machine_freeze_other_cpus();
    if (!has_tried && (status != EXIT_STATUS_PANIC || processor.has_hypervisor)) {
        has_tried = true;
        call_reset_system();
    }
    machine_write_emergency(message, strlen(message));
    processor_halt_forever();
}
