// One port of a virtio console, as a stream of bytes each way (Virtio 1.2, section 5.3).
#pragma once

#include "drivers/pci.h"

enum { VIRTIO_CONSOLE_SEND_LIMIT = 32 * 1024 };

// `port` is above 0: a host that is slow may drop what port 0 sends, but holds the other ports back.
Status virtio_console_start(PciFunction function, uint32_t port);

// Fills the buffer, blocking as needed. Only ever called by one thread, whose permit it uses.
void virtio_console_receive(void *buffer, size_t size);

typedef struct {
    const void *header, *payload;
    size_t header_size, payload_size; // together at most VIRTIO_CONSOLE_SEND_LIMIT
} ConsoleMessage;

// Keeps the message in one piece. Blocks while the host is behind.
void virtio_console_send(ConsoleMessage message);
// The same without being switched out, and returns once the host has taken everything.
void virtio_console_send_last(ConsoleMessage message);
