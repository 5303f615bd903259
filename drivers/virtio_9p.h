// Carries 9P messages to the host and back, over a virtio device.
//
// Any core may call, even from a page fault or in a stopped world: nothing here blocks or is a preemption
// point. One request at a time is awaited on each device.
#pragma once

#include "drivers/pci.h"

enum {
    PLAN9_MESSAGE_LIMIT = 4608,       // without its data; the longest holds a path and a name
    PLAN9_DATA_LIMIT = 448 * 1024,    // one descriptor a page, and the queue has 128
    PLAN9_NOTICE_LIMIT = 16,          // for requests whose replies are not awaited, and those replies
    PLAN9_HEADER_SIZE = 7,            // size[4] type[1] tag[2]
    PLAN9_READ_REPLY_HEADER_SIZE = 11 // and count[4]
};

typedef struct Virtio9p Virtio9p;

typedef struct {
    size_t size, position;
    // What follows the request (for a write) or the reply (for a read), and is transferred in place.
    const void *data_sent;
    void *data_received;
    size_t data_size;
    uint8_t bytes[PLAN9_MESSAGE_LIMIT];
} Plan9Message;

Status virtio_9p_start(PciFunction function);
// The started device with this mount tag, or NULL.
Virtio9p *virtio_9p_find(const char *tag);

// Replaces the request in `message` with its reply.
void virtio_9p_call(Virtio9p *device, Plan9Message *message);
// Does not wait, and drops the reply. Such a request needs a tag of its own.
void virtio_9p_notify(Virtio9p *device, const Plan9Message *message);
