#include "drivers/virtio_9p.h"

#include <errno.h>
#include <string.h>

#include "drivers/deterministic.h"
#include "drivers/virtio.h"
#include "kernel/lock.h"
#include "kernel/virtual.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/time.h"

enum { FEATURE_MOUNT_TAG = 1, TAG_SIZE = 32 };
enum { NOTICE_HEAD = 0, CALL_HEAD = 2, CALL_BUFFER_LIMIT = VIRTQUEUE_SIZE - CALL_HEAD };

_Static_assert(PLAN9_DATA_LIMIT / SMALL_PAGE_SIZE + 3 <= CALL_BUFFER_LIMIT,
               "request, reply and unaligned data");

struct Virtio9p { // physically contiguous
    struct Virtio9p *next;
    char tag[TAG_SIZE];
    SpinLock lock; // guards all below
    Virtqueue queue;
    bool is_call_pending, is_notice_pending;
    uint32_t reply_size;
    unsigned buffer_count;
    VirtioBuffer buffers[CALL_BUFFER_LIMIT];
    uint8_t request[PLAN9_MESSAGE_LIMIT], reply[PLAN9_MESSAGE_LIMIT];
    uint8_t notice[PLAN9_NOTICE_LIMIT], notice_reply[PLAN9_NOTICE_LIMIT];
};

static Virtio9p *devices;

static void read_tag(Virtio9p *self, const volatile uint8_t *configuration) {
    size_t length = *(const volatile uint16_t *)configuration;
    for (size_t i = 0; i < MIN(length, TAG_SIZE - 1); i++)
        self->tag[i] = (char)configuration[sizeof(uint16_t) + i];
}

Status virtio_9p_start(PciFunction function) {
    static unsigned interrupt; // shared, since it only ends waits
    Virtio9p *self = device_allocate(align_up(sizeof *self, SMALL_PAGE_SIZE));
    if (!self)
        return ENOMEM;
    VirtioDevice device;
    Status status = devices ? STATUS_OK : interrupt_allocate(&interrupt, NULL, NULL);
    if (status == STATUS_OK)
        status = virtio_open(&device, function, FEATURE_MOUNT_TAG, interrupt);
    if (status == STATUS_OK)
        status = virtio_open_queue(&device, &self->queue, 0, VIRTQUEUE_SIZE);
    if (status != STATUS_OK) {
        device_free(self, align_up(sizeof *self, SMALL_PAGE_SIZE));
        return status;
    }
    read_tag(self, device.configuration);
    virtqueue_set_interrupts(&self->queue, !deterministic_is_on);
    virtio_start(&device);
    self->next = devices;
    devices = self;
    return STATUS_OK;
}

Virtio9p *virtio_9p_find(const char *tag) {
    Virtio9p *device = devices;
    while (device && strcmp(device->tag, tag) != 0)
        device = device->next;
    return device;
}

static void take_replies(Virtio9p *self) {
    uint16_t head;
    uint32_t size;
    while (virtqueue_take_used(&self->queue, &head, &size)) {
        if (head == NOTICE_HEAD) {
            self->is_notice_pending = false;
        } else {
            self->is_call_pending = false;
            self->reply_size = size;
        }
    }
}

static bool is_call_answered(void *device) {
    take_replies(device);
    return !((Virtio9p *)device)->is_call_pending;
}

static bool is_notice_answered(void *device) {
    take_replies(device);
    return !((Virtio9p *)device)->is_notice_pending;
}

static void add_buffer(Virtio9p *self, const void *start, size_t size, bool is_device_writable) {
    self->buffers[self->buffer_count++] =
        (VirtioBuffer){device_physical_address(start), size, is_device_writable};
}

static void add_pages(Virtio9p *self, const char *start, size_t size, bool is_device_writable) {
    while (size > 0) {
        size_t piece = MIN(size, SMALL_PAGE_SIZE - (uintptr_t)start % SMALL_PAGE_SIZE);
        add_buffer(self, start, piece, is_device_writable);
        start += piece;
        size -= piece;
    }
}

static void submit_buffers(Virtio9p *self, uint16_t head) {
    virtqueue_submit(&self->queue, head, self->buffers, self->buffer_count);
    self->buffer_count = 0;
}

static bool submit_and_poll(void *device) {
    Virtio9p *self = device;
    if (self->buffer_count > 0)
        submit_buffers(self, self->is_call_pending ? CALL_HEAD : NOTICE_HEAD);
    return is_call_answered(self) && is_notice_answered(self);
}

static void submit(Virtio9p *self, uint16_t head) {
    if (deterministic_is_on)
        time_stand_still_until(submit_and_poll, self);
    else
        submit_buffers(self, head);
}

void virtio_9p_call(Virtio9p *device, Plan9Message *message) {
    size_t reply_limit = message->data_received ? PLAN9_READ_REPLY_HEADER_SIZE : PLAN9_MESSAGE_LIMIT;
    spin_lock(&device->lock);
    memcpy(device->request, message->bytes, message->size);
    add_buffer(device, device->request, message->size, false);
    if (message->data_sent)
        add_pages(device, message->data_sent, message->data_size, false);
    add_buffer(device, device->reply, reply_limit, true);
    if (message->data_received)
        add_pages(device, message->data_received, message->data_size, true);
    device->is_call_pending = true;
    submit(device, CALL_HEAD);
    interrupt_wait_until(is_call_answered, device, DEADLINE_NEVER);
    message->size = MIN(device->reply_size, reply_limit);
    memcpy(message->bytes, device->reply, message->size);
    spin_unlock(&device->lock);
}

void virtio_9p_notify(Virtio9p *device, const Plan9Message *message) {
    spin_lock(&device->lock);
    interrupt_wait_until(is_notice_answered, device, DEADLINE_NEVER);
    memcpy(device->notice, message->bytes, message->size);
    add_buffer(device, device->notice, message->size, false);
    add_buffer(device, device->notice_reply, sizeof device->notice_reply, true);
    device->is_notice_pending = true;
    submit(device, NOTICE_HEAD);
    spin_unlock(&device->lock);
}
