#include "kernel/x86_64/power.h"

#include <string.h>

#include "kernel/machine.h"
#include "kernel/page_table.h"
#include "kernel/panic.h"
#include "kernel/physical.h"
#include "kernel/system.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"

enum { SERIAL_DATA = 0x3F8, SERIAL_STATUS = 0x3FD, TRANSMITTER_EMPTY = 0x20, POLL_LIMIT = 10000 };
enum { RESET_COLD = 0, RESET_SHUTDOWN = 2, ROOT_ENTRY_COUNT = 512 };

PowerEnding power_ending;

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

// The firmware expects RAM at its own addresses. This thread needs its stack, and a panic the screen.
static void call_reset_system(int type) {
    size_t stack_slot = page_table_index((uintptr_t)__builtin_frame_address(0), PAGE_TABLE_TOP_LEVEL);
    PageEntry *identity_root = physical_to_pointer(handover.identity_root);
    const PageEntry *root = physical_to_pointer(page_table_root);
    for (size_t slot = 0; slot < ROOT_ENTRY_COUNT; slot++)
        if (!identity_root[slot] || slot == stack_slot)
            identity_root[slot] = root[slot];
    cr3_write(handover.identity_cr3);
    ((ResetSystem *)handover.reset_system)(type, 0, 0, NULL);
}

// Without a table of handlers, an exception becomes a triple fault, and every PC resets at that.
static void fault_three_times(void) {
    static const uint16_t empty_table[5];
    __asm__ volatile("lidt %0; int3" : : "m"(empty_table));
}

// If the firmware faults, the panic comes back here.
_Noreturn void machine_power_off(int status) {
    static const char message[] = "Ibrik has stopped. You can turn the machine off.\n";
    static bool has_tried;
    machine_freeze_other_cpus();
    bool has_failed_on_pc = status == EXIT_STATUS_PANIC && panic_has_begun() && !processor.has_hypervisor;
    if (!has_tried && (power_ending == POWER_RESTART || (power_ending == POWER_OFF && !has_failed_on_pc))) {
        has_tried = true;
        call_reset_system(power_ending == POWER_RESTART ? RESET_COLD : RESET_SHUTDOWN);
    }
    if (power_ending == POWER_RESTART)
        fault_three_times();
    panic_write(message, strlen(message));
    processor_halt_forever();
}
