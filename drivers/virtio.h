// Virtio over PCI, with split virtqueues (Virtio 1.2, sections 2.7 and 4.1).
//
// A driver calls virtio_open, then virtio_open_queue for each queue, then virtio_start. It chooses which
// descriptors each of its requests occupies, and serializes its own use of each queue.
#pragma once

#include "drivers/pci.h"

enum { VIRTIO_VENDOR = 0x1af4, VIRTIO_CONSOLE = 0x1043, VIRTIO_9P = 0x1049 };
enum { VIRTQUEUE_SIZE = 128 };

typedef struct {
    volatile struct VirtioCommonConfiguration *common;
    volatile uint8_t *notifications;
    uint32_t notification_stride;
    const volatile uint8_t *configuration; // its layout depends on the kind of device
} VirtioDevice;

typedef struct {
    struct VirtqueueRings *rings;
    volatile uint16_t *notification;
    uint16_t index, size, next_used;
} Virtqueue;

typedef struct {
    uint64_t address; // physical
    uint32_t size;
    bool is_device_writable;
} VirtioBuffer;

// Fails unless the device has all of `features`. Its queues will raise `interrupt`.
Status virtio_open(VirtioDevice *device, PciFunction function, uint32_t features, unsigned interrupt);
// `size` is a power of two, at most VIRTQUEUE_SIZE. The queue starts with its interrupts off.
Status virtio_open_queue(VirtioDevice *device, Virtqueue *queue, uint16_t index, uint16_t size);
void virtio_start(VirtioDevice *device);

// Offers one request, in the descriptors from `head` to `head + count - 1`.
void virtqueue_submit(Virtqueue *queue, uint16_t head, const VirtioBuffer *buffers, unsigned count);
// Takes back a request that the device has finished, if there is one. `written` may be NULL.
bool virtqueue_take_used(Virtqueue *queue, uint16_t *head, uint32_t *written);
// A request that finished before interrupts were turned on raises none, so look again afterwards.
void virtqueue_set_interrupts(Virtqueue *queue, bool are_wanted);
