#include "drivers/ps2.h"

#include <errno.h>

#include "drivers/keyboard.h"
#include "drivers/ps2_scan_codes.h"
#include "kernel/clock.h"
#include "kernel/lock.h"
#include "kernel/x86_64/acpi.h"
#include "kernel/x86_64/device.h"

#define TIME_OUT (250 * MILLISECOND)
enum { DATA_PORT = 0x60, COMMAND_PORT = 0x64, STATUS_PORT = 0x64, KEYBOARD_LINE = 1, BUFFER_LIMIT = 64 };
enum { STATUS_HAS_BYTE = 0x01, STATUS_IS_BUSY = 0x02, STATUS_FROM_MOUSE = 0x20, STATUS_ABSENT = 0xff };
enum { READ_MODE = 0x20, WRITE_MODE = 0x60, DISABLE_MOUSE = 0xa7, DISABLE_KEYBOARD = 0xad };
enum {
    MODE_KEYBOARD_INTERRUPT = 0x01,
    MODE_MOUSE_INTERRUPT = 0x02,
    MODE_NO_KEYBOARD = 0x10,
    MODE_TRANSLATE = 0x40
};
enum { KEYBOARD_SET_LIGHTS = 0xed, KEYBOARD_ENABLE = 0xf4, KEYBOARD_ACKNOWLEDGES = 0xfa };
// IAPC_BOOT_ARCH (ACPI 6.5, section 5.2.9.3), which older tables lack.
enum { FADT_BOOT_FLAGS = 109, FADT_HAS_8042 = 0x02, FADT_REVISION_WITH_FLAGS = 3 };

static const char *description = "not started";

static struct {
    SpinLock lock;
    ScanCodeDecoder decoder;
    unsigned shown_locks;
    bool owes_lights; // KEYBOARD_SET_LIGHTS is sent, and its argument is not
} port;

static bool has_status(uint8_t bit) {
    return port_read8(STATUS_PORT) & bit;
}

static Status await_status(uint8_t bit, bool wanted) {
    for (uint64_t deadline = clock_monotonic() + TIME_OUT;;
         thread_park(clock_monotonic() + MILLISECOND / 4)) {
        bool is_late = clock_monotonic() > deadline;
        if (has_status(bit) == wanted)
            return STATUS_OK;
        if (is_late)
            return ETIMEDOUT;
    }
}

static Status send(uint16_t to, uint8_t byte) {
    RETURN_IF_FAILED(await_status(STATUS_IS_BUSY, false));
    port_write8(to, byte);
    return STATUS_OK;
}

// So that no key can be taken for the controller's answer.
static Status silence_devices(void) {
    RETURN_IF_FAILED(send(COMMAND_PORT, DISABLE_KEYBOARD));
    RETURN_IF_FAILED(send(COMMAND_PORT, DISABLE_MOUSE));
    RETURN_IF_FAILED(await_status(STATUS_IS_BUSY, false));
    for (unsigned i = 0; i < BUFFER_LIMIT && has_status(STATUS_HAS_BYTE); i++)
        port_read8(DATA_PORT);
    return STATUS_OK;
}

static Status enable_keyboard(void) {
    RETURN_IF_FAILED(send(COMMAND_PORT, READ_MODE));
    RETURN_IF_FAILED(await_status(STATUS_HAS_BYTE, true));
    uint8_t mode = port_read8(DATA_PORT) & ~(MODE_MOUSE_INTERRUPT | MODE_NO_KEYBOARD);
    RETURN_IF_FAILED(send(COMMAND_PORT, WRITE_MODE));
    RETURN_IF_FAILED(send(DATA_PORT, mode | MODE_KEYBOARD_INTERRUPT | MODE_TRANSLATE));
    return send(DATA_PORT, KEYBOARD_ENABLE);
}

// Waits for nothing: if the controller is busy, the next key brings another try.
static void update_lights(bool was_acknowledged) {
    unsigned locks = keyboard_locks();
    if (has_status(STATUS_IS_BUSY))
        return;
    if (port.owes_lights && was_acknowledged) {
        port_write8(DATA_PORT, port.shown_locks << 1); // the lowest bit is for Scroll Lock
        port.owes_lights = false;
    } else if (locks != port.shown_locks) {
        port_write8(DATA_PORT, KEYBOARD_SET_LIGHTS);
        port.shown_locks = locks;
        port.owes_lights = true;
    }
}

static void take_bytes(void *unused UNUSED) {
    SPIN_GUARD(&port.lock);
    uint8_t last = 0;
    for (unsigned i = 0, status; i < BUFFER_LIMIT && (status = port_read8(STATUS_PORT)) & STATUS_HAS_BYTE;
         i++) {
        uint8_t byte = port_read8(DATA_PORT);
        if (!(status & STATUS_FROM_MOUSE))
            ps2_decode(&port.decoder, last = byte);
    }
    update_lights(last == KEYBOARD_ACKNOWLEDGES);
}

static bool has_controller(void) {
    const AcpiTable *fadt = acpi_find("FACP");
    if (fadt && fadt->revision >= FADT_REVISION_WITH_FLAGS &&
        !(acpi_field(fadt, FADT_BOOT_FLAGS, 2) & FADT_HAS_8042))
        return false;
    return port_read8(STATUS_PORT) != STATUS_ABSENT;
}

Status ps2_start(void) {
    description = "no controller";
    if (!has_controller())
        return ENODEV;
    description = "the controller does not answer";
    RETURN_IF_FAILED(silence_devices());
    RETURN_IF_FAILED(enable_keyboard());
    description = "the controller has no usable interrupt";
    unsigned interrupt;
    RETURN_IF_FAILED(interrupt_allocate(&interrupt, take_bytes, NULL));
    RETURN_IF_FAILED(device_route_legacy_interrupt(KEYBOARD_LINE, interrupt));
    take_bytes(NULL); // a byte that is waiting already has had its edge
    description = "controller ready";
    return STATUS_OK;
}

const char *ps2_description(void) {
    return description;
}
