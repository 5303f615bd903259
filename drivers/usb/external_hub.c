// A hub on a cable (USB 2.0, section 11.24; USB 3.2, section 10.16). One for USB 3 shows as two, one of each.
#include <errno.h>

#include "drivers/usb/hub.h"

enum {
    CLASS_HUB = 9,
    DESCRIPTOR_HUB = 0x29,
    DESCRIPTOR_USB3_HUB = 0x2a,
    SET_HUB_DEPTH = 12,
    USB3_PORT_LIMIT = 15
};
enum { FEATURE_ENABLE = 1, FEATURE_RESET = 4, FEATURE_POWER = 8, FEATURE_WARM_RESET = 28 };
enum {
    IS_CONNECTED = 1 << 0,
    IS_ENABLED = 1 << 1,
    IS_RESETTING = 1 << 4,
    LINK_SHIFT = 5,
    IS_LOW_SPEED = 1 << 9, // these two only in USB 2
    IS_HIGH_SPEED = 1 << 10,
};

typedef struct {
    UsbHub *hub;
    bool has_own_change;
} HubState;

typedef struct {
    uint16_t bits, changes;
} HubStatus;

static bool is_usb3(const UsbDevice *hub) {
    return hub->slot.speed == USB_SUPER_SPEED;
}

// Each bit of `changes` has a feature that clears it.
static Status take_status(UsbDevice *hub, uint8_t recipient, uint8_t port, const uint8_t *features,
                          unsigned count, HubStatus *status) {
    UsbSetup setup = {USB_IN | REQUEST_OF_CLASS | recipient, GET_STATUS, 0, port, sizeof *status};
    RETURN_IF_FAILED(usb_control(hub, setup, status, sizeof *status, NULL));
    for (unsigned bit = 0; bit < count; bit++)
        if (status->changes >> bit & 1)
            RETURN_IF_FAILED(
                usb_request(hub, REQUEST_OF_CLASS | recipient, CLEAR_FEATURE, features[bit], port));
    return STATUS_OK;
}

static UsbSpeed speed_of(const UsbDevice *hub, unsigned bits) {
    if (is_usb3(hub))
        return USB_SUPER_SPEED;
    return bits & IS_LOW_SPEED ? USB_LOW_SPEED : bits & IS_HIGH_SPEED ? USB_HIGH_SPEED : USB_FULL_SPEED;
}

static Status read_port(UsbPort *port, UsbPortState *state) {
    // Connection, enable, suspend, over-current and reset; in USB 3 also warm reset, link and configuration.
    static const uint8_t features[] = {16, 17, 18, 19, 20, 29, 25, 26};
    UsbDevice *hub = port->hub->device;
    HubStatus status;
    RETURN_IF_FAILED(take_status(hub, TO_PORT, port->number, features, is_usb3(hub) ? 8 : 5, &status));
    unsigned link = status.bits >> LINK_SHIFT & 0xf;
    *state = (UsbPortState){
        .is_connected = status.bits & IS_CONNECTED,
        .is_enabled = status.bits & IS_ENABLED,
        .is_resetting = status.bits & IS_RESETTING,
        .was_replugged = status.changes & IS_CONNECTED,
        .is_training = is_usb3(hub) && link == LINK_POLLING,
        .needs_warm_reset = is_usb3(hub) && (link == LINK_INACTIVE || link == LINK_COMPLIANCE),
        .speed = speed_of(hub, status.bits),
        .speed_id = speed_of(hub, status.bits),
    };
    return STATUS_OK;
}

static Status act(UsbPort *port, UsbPortAction action) {
    static const uint8_t features[] = {[PORT_POWER_ON] = FEATURE_POWER,
                                       [PORT_BEGIN_RESET] = FEATURE_RESET,
                                       [PORT_BEGIN_WARM_RESET] = FEATURE_WARM_RESET,
                                       [PORT_DISABLE] = FEATURE_ENABLE};
    UsbDevice *hub = port->hub->device;
    if (action == PORT_DISABLE && is_usb3(hub)) // it sends a packet only to the port that it is for
        return STATUS_OK;
    return usb_request(hub, REQUEST_OF_CLASS | TO_PORT, action == PORT_DISABLE ? CLEAR_FEATURE : SET_FEATURE,
                       features[action], port->number);
}

static Status start(UsbFunction *function) {
    static const UsbHubOperations operations = {read_port, act};
    UsbDevice *device = function->device;
    HubState *state = function->state;
    if (device->depth == USB_DEPTH_LIMIT) // a sixth hub in a row
        return EMLINK;
    uint8_t descriptor[12], type = is_usb3(device) ? DESCRIPTOR_USB3_HUB : DESCRIPTOR_HUB;
    UsbSetup setup = {USB_IN | REQUEST_OF_CLASS | TO_DEVICE, GET_DESCRIPTOR, type << 8, 0, sizeof descriptor};
    RETURN_IF_FAILED(usb_control(device, setup, descriptor, 7, NULL));
    unsigned port_count = descriptor[2], think_time = descriptor[3] >> 5 & 3;
    if (descriptor[1] != type || port_count == 0 || (is_usb3(device) && port_count > USB3_PORT_LIMIT))
        return EPROTO;
    RETURN_IF_FAILED(
        xhci_configure_hub(&device->slot, port_count, device->slot.speed == USB_HIGH_SPEED ? think_time : 0));
    if (is_usb3(device))
        RETURN_IF_FAILED(usb_request(device, REQUEST_OF_CLASS | TO_DEVICE, SET_HUB_DEPTH, device->depth, 0));
    state->hub =
        usb_hub_create(&operations, device->slot.xhci, device, port_count, descriptor[5] * 2 * MILLISECOND);
    return state->hub ? STATUS_OK : ENOMEM;
}

// Bit 0 is for the hub itself, and bit N for port N.
static bool take_report(UsbFunction *function, const uint8_t *report, size_t size) {
    HubState *state = function->state;
    state->has_own_change |= size > 0 && report[0] & 1;
    for (unsigned number = 1; number <= state->hub->port_count && number / 8 < size; number++)
        state->hub->ports[number - 1].has_changed |= report[number / 8] >> number % 8 & 1;
    return true;
}

static uint64_t serve(UsbFunction *function) {
    static const uint8_t own_features[] = {0, 1}; // local power and over-current
    HubState *state = function->state;
    if (state->has_own_change) {
        state->has_own_change = false;
        HubStatus ignored;
        Status status =
            take_status(function->device, TO_DEVICE, 0, own_features, COUNT_OF(own_features), &ignored);
        if (status != STATUS_OK)
            usb_port_restart_device(function->device->port, status);
    }
    function->listen_time = MAX(function->listen_time, state->hub->ready_time);
    return usb_hub_serve(state->hub);
}

static void stop(UsbFunction *function) {
    usb_hub_destroy(((HubState *)function->state)->hub);
}

UsbHub *usb_hub_of(const UsbDevice *device) {
    for (unsigned i = 0; i < device->function_count; i++)
        if (device->functions[i].driver == &usb_hub_driver)
            return ((HubState *)device->functions[i].state)->hub;
    return NULL;
}

const UsbDriver usb_hub_driver = {
    .name = "hub",
    .class = CLASS_HUB,
    .subclass = USB_ANY,
    .protocol = USB_ANY,
    .pipes = 1 << PIPE_INTERRUPT_IN,
    .state_size = sizeof(HubState),
    .start = start,
    .take_report = take_report,
    .serve = serve,
    .stop = stop,
};
