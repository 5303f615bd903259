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
    INTERRUPT_IDENTITY = FIFO_CONTROL,
};

enum {
    DIVISOR_LATCH = 0x80,
    EIGHT_BITS_NO_PARITY = 0x03,
    FIFO_ENABLE = 0x01,
    FIFO_WORKS = 0xC0,
    TERMINAL_READY_AND_REQUEST_TO_SEND = 0x03,
    CONNECT_INTERRUPT = 0x08, // OUT2, as a PC wires it
    INTERRUPT_ON_INPUT = 0x01,
    DIVISOR_FOR_115200_BAUD = 1,
    LEGACY_LINE = 4,
    POLL_LIMIT = 2000000, // a port read takes about a microsecond
};

enum { HAS_INPUT = 0x01, GARBLED_INPUT = 0x1C, FIFO_EMPTY = 0x20, TRANSMITTER_IDLE = 0x40 };

static size_t fifo_size; // zero if there is no port
static bool is_stuck;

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
    fifo_size = (port_read8(INTERRUPT_IDENTITY) & FIFO_WORKS) == FIFO_WORKS ? SERIAL_FIFO_SIZE : 1;
    return true;
}

bool serial_exists(void) {
    return fifo_size > 0;
}

size_t serial_room(void) {
    return port_read8(LINE_STATUS) & FIFO_EMPTY ? fifo_size : 0;
}

void serial_send(uint8_t byte) {
    port_write8(DATA, byte);
}

// A port that has run out of time once gets none until it has recovered.
static bool await_status(uint8_t status) {
    unsigned polls = is_stuck ? 1 : POLL_LIMIT;
    while (polls > 0 && !(port_read8(LINE_STATUS) & status))
        polls--;
    is_stuck = polls == 0;
    return !is_stuck;
}

void serial_send_patiently(uint8_t byte) {
    if (await_status(FIFO_EMPTY))
        serial_send(byte);
}

void serial_write(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n')
            serial_send_patiently('\r');
        serial_send_patiently(text[i]);
    }
}

void serial_finish(void) {
    await_status(TRANSMITTER_IDLE);
}

// The line is edge-triggered, so it is routed before it can rise.
Status serial_listen(unsigned interrupt) {
    RETURN_IF_FAILED(device_route_legacy_interrupt(LEGACY_LINE, interrupt));
    port_write8(MODEM_CONTROL, TERMINAL_READY_AND_REQUEST_TO_SEND | CONNECT_INTERRUPT);
    port_write8(INTERRUPT_ENABLE, INTERRUPT_ON_INPUT);
    return STATUS_OK;
}

// A port with no cable may pick up noise, which comes with errors of parity or framing.
bool serial_receive(uint8_t *byte) {
    for (unsigned attempt = 0; attempt <= SERIAL_FIFO_SIZE; attempt++) {
        uint8_t status = port_read8(LINE_STATUS);
        if (!(status & HAS_INPUT))
            break;
        *byte = port_read8(DATA);
        if (!(status & GARBLED_INPUT))
            return true;
    }
    return false;
}
