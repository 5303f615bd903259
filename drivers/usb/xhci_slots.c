// Device slots and their contexts (xHCI 1.2, sections 4.3, 4.6 and 6.2).
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/usb/xhci.h"

enum { SLOT_INDEX = 0, CONTROL_INDEX = 1, SLOT_IS_HUB = 1 << 26, TRANSFER_TRIES = 3, ENDPOINT_TYPE_IN = 4 };

unsigned xhci_endpoint_index(UsbEndpointInfo info) {
    return 2 * (info.address & USB_ENDPOINT_NUMBER) + (info.type == USB_CONTROL || info.address & USB_IN);
}

uint8_t xhci_device_address(const XhciSlot *slot) {
    return slot->context[3];
}

static void describe_slot(const XhciSlot *slot, uint32_t *context) {
    unsigned last = XHCI_ENDPOINT_LIMIT - 1;
    while (!slot->endpoints[last])
        last--;
    context[0] = slot->route | slot->speed_id << 20 | (slot->hub_port_count ? SLOT_IS_HUB : 0) | last << 27;
    context[1] = slot->root_port << 16 | (uint32_t)slot->hub_port_count << 24;
    context[2] = slot->translator_slot | slot->translator_port << 8 | slot->hub_think_time << 16;
}

// The period, as a power of two of 125 microseconds (section 6.2.3.6).
static unsigned period_of(UsbEndpointInfo info, UsbSpeed speed) {
    unsigned interval = MAX(info.interval, 1);
    if (info.type != USB_INTERRUPT)
        return 0;
    return speed >= USB_HIGH_SPEED ? MIN(interval, 16) - 1 : 31 - (unsigned)__builtin_clz(8 * interval);
}

static void describe_endpoint(const XhciEndpoint *endpoint, uint32_t *context) {
    UsbEndpointInfo info = endpoint->info;
    UsbSpeed speed = endpoint->slot->speed;
    bool is_periodic = info.type == USB_INTERRUPT;
    unsigned type = info.type + (xhci_endpoint_index(info) % 2 ? ENDPOINT_TYPE_IN : 0);
    unsigned burst = speed == USB_SUPER_SPEED || (speed == USB_HIGH_SPEED && is_periodic) ? info.burst : 0;
    uint32_t payload = is_periodic ? info.max_packet_size * (burst + 1) : 0;
    uint32_t average_length = is_periodic                ? payload
                              : info.type == USB_CONTROL ? 8
                                                         : 3 * KIB; // section 4.14.1.1
    uint64_t position = xhci_ring_position(&endpoint->ring);
    context[0] = period_of(info, speed) << 16;
    context[1] = TRANSFER_TRIES << 1 | type << 3 | burst << 8 | info.max_packet_size << 16;
    context[2] = position;
    context[3] = position >> 32;
    context[4] = average_length | payload << 16;
}

static Trb command_for(const XhciSlot *slot, TrbType type, unsigned index, uint64_t parameter) {
    return (Trb){parameter, 0, TRB_OF_TYPE(type) | index << 16 | (uint32_t)slot->id << 24};
}

// The masks have a bit for each context index.
static Status send_contexts(XhciSlot *slot, TrbType type, uint32_t dropped, uint32_t added) {
    Xhci *xhci = slot->xhci;
    RETURN_IF_FAILED(xhci_await_turn(xhci));
    uint32_t *input = memset(xhci->input_context, 0, XHCI_PAGE);
    size_t words = xhci->context_size / sizeof *input;
    input[0] = dropped;
    input[1] = added;
    describe_slot(slot, input + words);
    for (unsigned index = CONTROL_INDEX; index < XHCI_ENDPOINT_LIMIT; index++)
        if (added >> index & 1)
            describe_endpoint(slot->endpoints[index], input + (index + 1) * words);
    return xhci_command(xhci, command_for(slot, type, 0, usb_platform_address(input)), NULL);
}

Status xhci_add_endpoint(XhciSlot *slot, UsbEndpointInfo info, XhciEndpoint **added) {
    XhciEndpoint **place = &slot->endpoints[xhci_endpoint_index(info)];
    if (*place)
        return EPROTO;
    *added = *place = malloc(sizeof **place);
    if (!*place)
        return ENOMEM;
    **place = (XhciEndpoint){.slot = slot, .info = info};
    return xhci_create_ring(slot->xhci, &(*place)->ring);
}

Status xhci_open_slot(XhciSlot *slot, uint16_t control_packet_size) {
    Xhci *xhci = slot->xhci;
    XhciEndpoint *control;
    RETURN_IF_FAILED(
        xhci_add_endpoint(slot, (UsbEndpointInfo){.max_packet_size = control_packet_size}, &control));
    slot->context = xhci_allocate(xhci, XHCI_PAGE);
    if (!slot->context)
        return ENOMEM;
    uint8_t id;
    RETURN_IF_FAILED(xhci_command(
        xhci, command_for(slot, TRB_ENABLE_SLOT, xhci->ports[slot->root_port].slot_type, 0), &id));
    if (id == 0 || id > xhci->slot_count || xhci->slots[id])
        return EIO;
    slot->id = id;
    xhci->slots[id] = slot;
    xhci->tables->contexts[id] = usb_platform_address(slot->context);
    return send_contexts(slot, TRB_ADDRESS_DEVICE, 0, 1 << SLOT_INDEX | 1 << CONTROL_INDEX);
}

Status xhci_set_control_packet_size(XhciSlot *slot, uint16_t size) {
    UsbEndpointInfo *info = &slot->endpoints[CONTROL_INDEX]->info;
    if (info->max_packet_size == size)
        return STATUS_OK;
    info->max_packet_size = size;
    return send_contexts(slot, TRB_EVALUATE_CONTEXT, 0, 1 << CONTROL_INDEX);
}

Status xhci_configure_endpoints(XhciSlot *slot) {
    uint32_t added = 1 << SLOT_INDEX;
    for (unsigned index = CONTROL_INDEX + 1; index < XHCI_ENDPOINT_LIMIT; index++)
        added |= (uint32_t)(slot->endpoints[index] != NULL) << index;
    return send_contexts(slot, TRB_CONFIGURE_ENDPOINT, 0, added);
}

Status xhci_configure_hub(XhciSlot *slot, uint8_t port_count, uint8_t think_time) {
    slot->hub_port_count = port_count;
    slot->hub_think_time = think_time;
    return send_contexts(slot, TRB_CONFIGURE_ENDPOINT, 0, 1 << SLOT_INDEX);
}

static Status command_endpoint(XhciEndpoint *endpoint, TrbType type, uint64_t parameter) {
    const XhciSlot *slot = endpoint->slot;
    return xhci_command(slot->xhci, command_for(slot, type, xhci_endpoint_index(endpoint->info), parameter),
                        NULL);
}

// An endpoint can halt at any moment, so its state is learnt from which command it refuses (section 4.8.3).
void xhci_clear_endpoint(XhciEndpoint *endpoint) {
    Status status = command_endpoint(endpoint, TRB_STOP_ENDPOINT, 0);
    if (status == EALREADY)
        status = command_endpoint(endpoint, TRB_RESET_ENDPOINT, 0);
    if (status == STATUS_OK || status == EALREADY)
        status = command_endpoint(endpoint, TRB_SET_DEQUEUE, xhci_ring_position(&endpoint->ring));
    if (status != STATUS_OK && endpoint->is_busy && !(status == EALREADY && endpoint->slot->is_unplugged))
        xhci_stop(endpoint->slot->xhci, status);
    endpoint->is_busy = endpoint->has_report = false;
}

// Section 4.6.8: Reset Endpoint does this only for a halted one.
Status xhci_restart_endpoint(XhciEndpoint *endpoint) {
    uint32_t bit = 1U << xhci_endpoint_index(endpoint->info);
    xhci_clear_endpoint(endpoint);
    return send_contexts(endpoint->slot, TRB_CONFIGURE_ENDPOINT, bit, bit | 1 << SLOT_INDEX);
}

static void disable(XhciSlot *slot) {
    Xhci *xhci = slot->xhci;
    for (unsigned index = CONTROL_INDEX; index < XHCI_ENDPOINT_LIMIT; index++)
        if (slot->endpoints[index] && slot->endpoints[index]->is_busy)
            command_endpoint(slot->endpoints[index], TRB_STOP_ENDPOINT, 0);
    Status status = xhci_command(xhci, command_for(slot, TRB_DISABLE_SLOT, 0, 0), NULL);
    if (status != STATUS_OK) // it could go on using the memory
        xhci_stop(xhci, status);
    xhci->tables->contexts[slot->id] = 0;
    xhci->slots[slot->id] = NULL;
}

void xhci_close_slot(XhciSlot *slot) {
    if (slot->id)
        disable(slot);
    for (unsigned index = CONTROL_INDEX; index < XHCI_ENDPOINT_LIMIT; index++) {
        if (slot->endpoints[index])
            xhci_free(slot->endpoints[index]->ring.trbs, XHCI_PAGE);
        free(slot->endpoints[index]);
    }
    xhci_free(slot->context, XHCI_PAGE);
}
