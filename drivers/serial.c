#include "drivers/serial.h"

#include "kernel/x86_64/device.h"

enum {
    DATA = 0x3f8,
    INTERRUPT_ENABLE,
    FIFO_CONTROL,
    LINE_CONTROL,
    MODEM_CONTROL,
    LINE_STATUS,
    MODEM_STATUS,
    SCRATCH,
    DIVISOR_LOW = DATA,
    DIVISOR_HIGH = INTERRUPT_ENABLE,
};

enum {
    DIVISOR_LATCH = 0x80,
    EIGHT_BITS_NO_PARITY = 0x03,
    FIFO_ENABLE = 0x01,
    TERMINAL_READY_AND_REQUEST_TO_SEND = 0x03,
    TRANSMITTER_EMPTY = 0x20,
    DIVISOR_FOR_115200_BAUD = 1,
    POLL_LIMIT = 100000, // a port read takes about a microsecond
};

bool serial_start(void) {
    port_write8(SCRATCH, 0x5a);
    if (port_read8(SCRATCH) != 0x5a)
        return false;
    port_write8(INTERRUPT_ENABLE, 0);
    port_write8(LINE_CONTROL, DIVISOR_LATCH);
    port_write8(DIVISOR_LOW, DIVISOR_FOR_115200_BAUD);
    port_write8(DIVISOR_HIGH, 0);
    port_write8(LINE_CONTROL, EIGHT_BITS_NO_PARITY);
    port_write8(FIFO_CONTROL, FIFO_ENABLE);
    port_write8(MODEM_CONTROL, TERMINAL_READY_AND_REQUEST_TO_SEND);
    return true;
}

static void write_byte(char byte) {
    for (unsigned polls = 0; polls < POLL_LIMIT && !(port_read8(LINE_STATUS) & TRANSMITTER_EMPTY); polls++)
        continue;
    port_write8(DATA, (uint8_t)byte);
}

void serial_write(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n')
            write_byte('\r');
        write_byte(text[i]);
    }
}
