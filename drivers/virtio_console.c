#include "drivers/virtio_console.h"

#include <errno.h>
#include <string.h>

#include "drivers/deterministic.h"
#include "drivers/virtio.h"
#include "kernel/clock.h"
#include "kernel/lock.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/time.h"

enum { FEATURE_MULTIPORT = 1 << 1, CONTROL_TRANSMIT_QUEUE = 3 };
enum { EVENT_DEVICE_READY = 0, EVENT_PORT_READY = 3, EVENT_PORT_OPEN = 6 };
enum { SLOT_COUNT = 4, SLOT_SIZE = VIRTIO_CONSOLE_SEND_LIMIT };
enum { RETRY_NANOSECONDS = 1000 * 1000 };

typedef struct {
    uint32_t port;
    uint16_t event, value;
} ControlMessage;

typedef uint8_t Slot[SLOT_SIZE]; // slot N is always described by descriptor N

static struct {
    Virtqueue queue;
    Slot *slots;
    Thread *_Atomic thread;
    uint16_t current;
    uint32_t position, size; // in the current slot
} receiver;

static struct {
    SpinLock lock;
    Virtqueue queue;
    Slot *slots;
    unsigned busy_slots; // a bit for each
} sender;

static void offer_slot(uint16_t slot) {
    VirtioBuffer buffer = {device_physical_address(receiver.slots[slot]), SLOT_SIZE, true};
    virtqueue_submit(&receiver.queue, slot, &buffer, 1);
}

static void wake_receiver(void *argument UNUSED) {
    if (receiver.thread)
        thread_unpark(receiver.thread);
}

static size_t receive_some(void *buffer, size_t size) {
    if (receiver.position == receiver.size) {
        while (!virtqueue_take_used(&receiver.queue, &receiver.current, &receiver.size))
            thread_park(DEADLINE_NEVER);
        receiver.position = 0;
    }
    size_t count = MIN(size, receiver.size - receiver.position);
    memcpy(buffer, receiver.slots[receiver.current] + receiver.position, count);
    receiver.position += count;
    if (receiver.position == receiver.size)
        offer_slot(receiver.current);
    return count;
}

void virtio_console_receive(void *buffer, size_t size) {
    receiver.thread = thread_current();
    for (size_t done = 0; done < size;)
        done += receive_some((char *)buffer + done, size - done);
}

static void reclaim_sent_slots(void) {
    for (uint16_t slot; virtqueue_take_used(&sender.queue, &slot, NULL);)
        sender.busy_slots &= ~(1U << slot);
}

static void send_in_slot(unsigned slot, const ConsoleMessage *message) {
    sender.busy_slots |= 1U << slot;
    memcpy(sender.slots[slot], message->header, message->header_size);
    if (message->payload_size)
        memcpy(sender.slots[slot] + message->header_size, message->payload, message->payload_size);
    VirtioBuffer buffer = {device_physical_address(sender.slots[slot]),
                           message->header_size + message->payload_size, false};
    virtqueue_submit(&sender.queue, slot, &buffer, 1);
}

static bool try_to_send(void *message) {
    spin_lock(&sender.lock);
    reclaim_sent_slots();
    unsigned slot = __builtin_ctz(~sender.busy_slots);
    if (slot < SLOT_COUNT)
        send_in_slot(slot, message);
    spin_unlock(&sender.lock);
    return slot < SLOT_COUNT;
}

static bool is_all_sent(void *argument UNUSED) {
    spin_lock(&sender.lock);
    reclaim_sent_slots();
    bool is_idle = sender.busy_slots == 0;
    spin_unlock(&sender.lock);
    return is_idle;
}

static bool send_and_poll(void *unsent) {
    ConsoleMessage **message = unsent;
    if (*message && try_to_send(*message))
        *message = NULL;
    return !*message && is_all_sent(NULL);
}

// The host is seldom behind, so polling then is cheaper than an interrupt for every message. The wait is on
// a condition because the thread's permit belongs to its program.
void virtio_console_send(ConsoleMessage message) {
    static Mutex mutex;
    static Condition never_signalled;
    if (deterministic_is_on) {
        time_stand_still_until(send_and_poll, &(ConsoleMessage *){&message});
        return;
    }
    while (!try_to_send(&message)) {
        mutex_lock(&mutex);
        condition_wait(&never_signalled, &mutex, clock_monotonic() + RETRY_NANOSECONDS);
        mutex_unlock(&mutex);
    }
}

void virtio_console_send_last(ConsoleMessage message) {
    virtqueue_set_interrupts(&sender.queue, true);
    interrupt_wait_until(try_to_send, &message, DEADLINE_NEVER);
    interrupt_wait_until(is_all_sent, NULL, DEADLINE_NEVER);
}

// The port's number is agreed beforehand, so the device's announcements of its ports are not read.
static void open_port(Virtqueue *control, uint32_t port) {
    static _Alignas(32) ControlMessage messages[3];
    messages[0] = (ControlMessage){0, EVENT_DEVICE_READY, true};
    messages[1] = (ControlMessage){port, EVENT_PORT_READY, true};
    messages[2] = (ControlMessage){port, EVENT_PORT_OPEN, true};
    for (unsigned i = 0; i < COUNT_OF(messages); i++) {
        VirtioBuffer buffer = {device_physical_address(&messages[i]), sizeof messages[i], false};
        virtqueue_submit(control, i, &buffer, 1);
    }
}

static Status open_queues(VirtioDevice *device, Virtqueue *control, uint32_t port) {
    Status status = virtio_open_queue(device, control, CONTROL_TRANSMIT_QUEUE, SLOT_COUNT);
    if (status == STATUS_OK)
        status = virtio_open_queue(device, &receiver.queue, 2 * port + 2, SLOT_COUNT);
    if (status == STATUS_OK)
        status = virtio_open_queue(device, &sender.queue, 2 * port + 3, SLOT_COUNT);
    return status;
}

Status virtio_console_start(PciFunction function, uint32_t port) {
    receiver.slots = device_allocate(SLOT_COUNT * sizeof(Slot));
    sender.slots = device_allocate(SLOT_COUNT * sizeof(Slot));
    if (!receiver.slots || !sender.slots)
        return ENOMEM;
    VirtioDevice device;
    Virtqueue control;
    unsigned interrupt;
    Status status = interrupt_allocate(&interrupt, wake_receiver, NULL);
    if (status == STATUS_OK)
        status = virtio_open(&device, function, FEATURE_MULTIPORT, interrupt);
    if (status == STATUS_OK)
        status = open_queues(&device, &control, port);
    if (status != STATUS_OK)
        return status;
    virtio_start(&device);
    open_port(&control, port);
    virtqueue_set_interrupts(&receiver.queue, true);
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++)
        offer_slot(slot);
    return STATUS_OK;
}
