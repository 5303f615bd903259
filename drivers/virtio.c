#include "drivers/virtio.h"

#include <errno.h>

#include "kernel/x86_64/device.h"

struct VirtioCommonConfiguration {
    uint32_t device_feature_select, device_feature, driver_feature_select, driver_feature;
    uint16_t configuration_vector, queue_count;
    uint8_t device_status, configuration_generation;
    uint16_t queue_select, queue_size, queue_vector, queue_enable, queue_notify_offset;
    uint32_t queue_descriptors[2], queue_available[2], queue_used[2];
};

_Static_assert(sizeof(struct VirtioCommonConfiguration) == 56, "struct virtio_pci_common_cfg");

typedef struct {
    uint64_t address;
    uint32_t size;
    uint16_t flags, next;
} Descriptor;

struct VirtqueueRings {
    Descriptor descriptors[VIRTQUEUE_SIZE];
    struct {
        uint16_t flags, index, heads[VIRTQUEUE_SIZE], event;
    } available;
    _Alignas(64) struct {
        uint16_t flags, index;
        struct {
            uint32_t head, written;
        } elements[VIRTQUEUE_SIZE];
        uint16_t event;
    } used;
};

_Static_assert(sizeof(struct VirtqueueRings) <= 4 * KIB, "a queue lies in one page");

enum { CAPABILITY_VENDOR = 0x09 };
enum { STRUCTURE_COMMON = 1, STRUCTURE_NOTIFICATIONS = 2, STRUCTURE_DEVICE = 4 };
enum { STRUCTURE_BASE_REGISTER = 4, STRUCTURE_OFFSET = 8, STRUCTURE_SIZE = 12, STRUCTURE_STRIDE = 16 };
enum { DEVICE_ACKNOWLEDGED = 1, DEVICE_DRIVER = 2, DEVICE_DRIVER_OK = 4, DEVICE_FEATURES_OK = 8 };
enum { HIGH_FEATURE_VERSION_1 = 1, RESET_POLL_LIMIT = 1000000 };
enum { DESCRIPTOR_NEXT = 1, DESCRIPTOR_WRITE = 2, AVAILABLE_NO_INTERRUPT = 1, USED_NO_NOTIFY = 1 };

static unsigned find_structure(PciFunction function, unsigned type) {
    unsigned capability = 0;
    do
        capability = pci_next_capability(function, CAPABILITY_VENDOR, capability);
    while (capability && pci_read(function, capability) >> 24 != type);
    return capability;
}

static void *map_structure(PciFunction function, unsigned capability) {
    if (!capability)
        return NULL;
    return pci_map(function, (uint8_t)pci_read(function, capability + STRUCTURE_BASE_REGISTER),
                   pci_read(function, capability + STRUCTURE_OFFSET),
                   pci_read(function, capability + STRUCTURE_SIZE));
}

static bool map_structures(VirtioDevice *device, PciFunction function) {
    unsigned notifications = find_structure(function, STRUCTURE_NOTIFICATIONS);
    device->notifications = map_structure(function, notifications);
    device->notification_stride = pci_read(function, notifications + STRUCTURE_STRIDE);
    device->common = map_structure(function, find_structure(function, STRUCTURE_COMMON));
    device->configuration = map_structure(function, find_structure(function, STRUCTURE_DEVICE));
    return device->notifications && device->common && device->configuration;
}

static bool reset(VirtioDevice *device) {
    device->common->device_status = 0;
    for (unsigned polls = 0; polls < RESET_POLL_LIMIT; polls++)
        if (device->common->device_status == 0)
            return true;
    return false;
}

static bool accept_features(VirtioDevice *device, uint32_t word, uint32_t features) {
    device->common->device_feature_select = word;
    device->common->driver_feature_select = word;
    device->common->driver_feature = features;
    return (device->common->device_feature & features) == features;
}

static bool negotiate(VirtioDevice *device, uint32_t features) {
    device->common->device_status = DEVICE_ACKNOWLEDGED;
    device->common->device_status |= DEVICE_DRIVER;
    if (!accept_features(device, 0, features) || !accept_features(device, 1, HIGH_FEATURE_VERSION_1))
        return false;
    device->common->device_status |= DEVICE_FEATURES_OK;
    return device->common->device_status & DEVICE_FEATURES_OK;
}

Status virtio_open(VirtioDevice *device, PciFunction function, uint32_t features, unsigned interrupt) {
    pci_enable(function);
    if (!map_structures(device, function))
        return ENODEV;
    if (!reset(device))
        return ETIMEDOUT;
    if (!negotiate(device, features))
        return ENOTSUP;
    return pci_route_interrupt(function, interrupt);
}

static void set_address(volatile uint32_t field[2], const void *memory) {
    uint64_t address = device_physical_address(memory);
    field[0] = address;
    field[1] = address >> 32;
}

Status virtio_open_queue(VirtioDevice *device, Virtqueue *queue, uint16_t index, uint16_t size) {
    volatile struct VirtioCommonConfiguration *common = device->common;
    common->queue_select = index;
    if (common->queue_size < size)
        return ENOTSUP;
    *queue = (Virtqueue){.rings = device_allocate(4 * KIB), .index = index, .size = size};
    if (!queue->rings)
        return ENOMEM;
    queue->notification = (volatile uint16_t *)(device->notifications + (size_t)common->queue_notify_offset *
                                                                            device->notification_stride);
    virtqueue_set_interrupts(queue, false);
    common->queue_size = size;
    common->queue_vector = 0;
    set_address(common->queue_descriptors, queue->rings->descriptors);
    set_address(common->queue_available, &queue->rings->available);
    set_address(common->queue_used, &queue->rings->used);
    common->queue_enable = true;
    return STATUS_OK;
}

void virtio_start(VirtioDevice *device) {
    device->common->device_status |= DEVICE_DRIVER_OK;
}

void virtqueue_submit(Virtqueue *queue, uint16_t head, const VirtioBuffer *buffers, unsigned count) {
    struct VirtqueueRings *rings = queue->rings;
    for (unsigned i = 0; i < count; i++)
        rings->descriptors[head + i] = (Descriptor){
            .address = buffers[i].address,
            .size = buffers[i].size,
            .flags = (i + 1 < count ? DESCRIPTOR_NEXT : 0) |
                     (buffers[i].is_device_writable ? DESCRIPTOR_WRITE : 0),
            .next = head + i + 1,
        };
    rings->available.heads[rings->available.index % queue->size] = head;
    // Partner: the device, which asks for notifications again and then reads the index.
    __atomic_store_n(&rings->available.index, rings->available.index + 1, __ATOMIC_SEQ_CST);
    if (!(__atomic_load_n(&rings->used.flags, __ATOMIC_SEQ_CST) & USED_NO_NOTIFY))
        *queue->notification = queue->index;
}

bool virtqueue_take_used(Virtqueue *queue, uint16_t *head, uint32_t *written) {
    // Partner: the device, which fills the element before it advances the index.
    if (__atomic_load_n(&queue->rings->used.index, __ATOMIC_ACQUIRE) == queue->next_used)
        return false;
    unsigned position = queue->next_used++ % queue->size;
    *head = queue->rings->used.elements[position].head;
    if (written)
        *written = queue->rings->used.elements[position].written;
    return true;
}

void virtqueue_set_interrupts(Virtqueue *queue, bool are_wanted) {
    // Partner: the device, which advances the used index and then reads these flags.
    __atomic_store_n(&queue->rings->available.flags, are_wanted ? 0 : AVAILABLE_NO_INTERRUPT,
                     __ATOMIC_SEQ_CST);
}
