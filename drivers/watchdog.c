#include "drivers/watchdog.h"

#include <errno.h>

#include "drivers/watchdog_time.h"
#include "kernel/x86_64/acpi.h"
#include "kernel/x86_64/device.h"

enum { INDEX_PORT = 0x70, DATA_PORT = 0x71, CLOCK_LINE = 8 };
enum {
    SECOND,
    ALARM_SECOND,
    MINUTE,
    ALARM_MINUTE,
    HOUR,
    ALARM_HOUR,
    REGISTER_A = 10,
    REGISTER_B,
    REGISTER_C
};
enum { A_IS_UPDATING = 0x80, B_ALARM_INTERRUPT = 0x20, B_ALL_INTERRUPTS = 0x70 };
// ACPI 6.5, table 5.9. The first two are the registers of an alarm's day and month, or zero.
enum { FADT_DAY_ALARM = 106, FADT_MONTH_ALARM = 107, FADT_BOOT_ARCHITECTURE = 109, HAS_NO_CLOCK = 1 << 5 };
enum { POLL_LIMIT = 100000 }; // an update takes 2 ms, and a port read about a microsecond

static bool is_armed;

static uint8_t read_register(uint8_t index) {
    port_write8(INDEX_PORT, index);
    return port_read8(DATA_PORT);
}

static void write_register(uint8_t index, uint8_t value) {
    port_write8(INDEX_PORT, index);
    port_write8(DATA_PORT, value);
}

// A clock that is absent reads as all ones, and so seems to be updating for ever.
static bool read_time(ClockRegisters *time) {
    for (unsigned polls = 0; polls < POLL_LIMIT; polls++) {
        if (read_register(REGISTER_A) & A_IS_UPDATING)
            continue;
        *time = (ClockRegisters){read_register(SECOND), read_register(MINUTE), read_register(HOUR)};
        if (!(read_register(REGISTER_A) & A_IS_UPDATING) && read_register(SECOND) == time->second)
            return true;
    }
    return false;
}

// Reading register C lowers the line, so that the next alarm is an edge.
static uint8_t silence(void) {
    uint8_t mode = read_register(REGISTER_B) & ~B_ALL_INTERRUPTS;
    write_register(REGISTER_B, mode);
    read_register(REGISTER_C);
    return mode;
}

Status watchdog_arm(unsigned seconds) {
    const AcpiTable *fadt = acpi_find("FACP");
    ClockRegisters now;
    if (acpi_field(fadt, FADT_BOOT_ARCHITECTURE, 2) & HAS_NO_CLOCK || !read_time(&now))
        return ENODEV;
    uint8_t mode = silence();
    ClockRegisters alarm = clock_registers_add(now, mode, MIN(seconds, WATCHDOG_LONGEST_SECONDS));
    write_register(ALARM_SECOND, alarm.second);
    write_register(ALARM_MINUTE, alarm.minute);
    write_register(ALARM_HOUR, alarm.hour);
    for (size_t field = FADT_DAY_ALARM; field <= FADT_MONTH_ALARM; field++)
        if (acpi_field(fadt, field, 1))
            write_register(acpi_field(fadt, field, 1), 0); // any day, and any month
    silence();
    if (!is_armed)
        RETURN_IF_FAILED(device_route_legacy_nmi(CLOCK_LINE));
    write_register(REGISTER_B, mode | B_ALARM_INTERRUPT);
    is_armed = true;
    return STATUS_OK;
}

void watchdog_disarm(void) {
    if (is_armed)
        silence();
    is_armed = false;
}
