// The first 16550 serial port, at 115200 baud. It polls and takes no lock, so a panic can use it.
#pragma once

#include "kernel/base.h"

enum { SERIAL_FIFO_SIZE = 16 };

// False if the machine has none. The rest is only for a machine that has.
bool serial_start(void);
bool serial_exists(void);

// How many bytes serial_send could take now.
size_t serial_room(void);
void serial_send(uint8_t byte);
// Waits for room, but not for a port that has stopped taking anything.
void serial_send_patiently(uint8_t byte);
// Patiently, and with a carriage return before each line feed.
void serial_write(const char *text, size_t size);
// Waits until the last bit has left, as the machine may lose its power next.
void serial_finish(void);

// From now on, input raises this interrupt from interrupt_allocate. It does so again only once all is
// received.
Status serial_listen(unsigned interrupt);
bool serial_receive(uint8_t *byte);
