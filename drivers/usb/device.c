#include "drivers/usb/device.h"

#include <errno.h>
#include <stdlib.h>

#include "drivers/usb/hub.h"
#include "kernel/thread.h"

// USB 2.0, section 9.2.6.3, gives a device 2 ms, and Linux has found that some need 10.
#define ADDRESS_RECOVERY_TIME (10 * MILLISECOND)
enum { STRING_DESCRIPTOR_LIMIT = 255, ROUTE_PORT_LIMIT = 15 };

static const UsbDriver *const drivers[] = {&usb_hub_driver, &usb_keyboard_driver, &usb_storage_driver};

// xHCI 1.2, section 4.3.3. A route has four bits for each hub on the way (USB 3.2, section 8.9).
static void locate_behind(UsbDevice *device, UsbDevice *hub, unsigned port) {
    XhciSlot *slot = &device->slot;
    device->depth = hub->depth + 1;
    slot->root_port = hub->slot.root_port;
    slot->route = hub->slot.route | MIN(port, ROUTE_PORT_LIMIT) << 4 * hub->depth;
    bool is_translated_here = hub->slot.speed == USB_HIGH_SPEED && slot->speed < USB_HIGH_SPEED;
    device->translator = is_translated_here ? hub : hub->translator;
    slot->translator_slot = is_translated_here ? hub->slot.id : hub->slot.translator_slot;
    slot->translator_port = is_translated_here ? port : hub->slot.translator_port;
}

// Leaves it in the control buffer.
static Status read_descriptor(UsbDevice *device, uint8_t type, uint8_t index, uint16_t language,
                              uint16_t length, size_t *received) {
    UsbSetup setup = {USB_IN | TO_DEVICE, GET_DESCRIPTOR, type << 8 | index, language, length};
    return usb_control(device, setup, device->control_buffer, 2, received);
}

// It stays empty if the device has none.
static void read_name(UsbDevice *device) {
    uint8_t index = device->descriptor.product_string;
    const uint8_t *bytes = device->control_buffer;
    size_t received = 0;
    if (index == 0 ||
        read_descriptor(device, DESCRIPTOR_STRING, 0, 0, STRING_DESCRIPTOR_LIMIT, &received) != STATUS_OK ||
        received < 4)
        return;
    uint16_t first_language = bytes[2] | bytes[3] << 8;
    if (read_descriptor(device, DESCRIPTOR_STRING, index, first_language, STRING_DESCRIPTOR_LIMIT,
                        &received) == STATUS_OK)
        usb_parse_string(bytes, received, device->name, sizeof device->name);
}

static Status read_device_descriptor(UsbDevice *device, uint16_t length) {
    UsbSetup setup = {USB_IN | TO_DEVICE, GET_DESCRIPTOR, DESCRIPTOR_DEVICE << 8, 0, length};
    RETURN_IF_FAILED(usb_control(device, setup, &device->descriptor, length, NULL));
    return device->descriptor.type == DESCRIPTOR_DEVICE ? STATUS_OK : EPROTO;
}

// Only at full speed has a device a choice of packet size. It tells in its first 8 bytes, which are one
// packet.
static Status address(UsbDevice *device) {
    static const uint16_t packet_sizes[] = {
        [USB_LOW_SPEED] = 8, [USB_FULL_SPEED] = 64, [USB_HIGH_SPEED] = 64, [USB_SUPER_SPEED] = 512};
    XhciSlot *slot = &device->slot;
    RETURN_IF_FAILED(xhci_open_slot(slot, packet_sizes[slot->speed]));
    xhci_delay(slot->xhci, ADDRESS_RECOVERY_TIME);
    if (slot->speed == USB_FULL_SPEED) {
        RETURN_IF_FAILED(read_device_descriptor(device, 8));
        unsigned size = device->descriptor.max_packet_size;
        if (size != 8 && size != 16 && size != 32 && size != 64)
            return EPROTO;
        RETURN_IF_FAILED(xhci_set_control_packet_size(slot, size));
    }
    return read_device_descriptor(device, sizeof device->descriptor);
}

static Status read_configuration(UsbDevice *device, UsbConfiguration *configuration) {
    const uint8_t *bytes = device->control_buffer;
    size_t received;
    RETURN_IF_FAILED(
        read_descriptor(device, DESCRIPTOR_CONFIGURATION, 0, 0, USB_CONFIGURATION_HEADER_SIZE, &received));
    RETURN_IF_FAILED(usb_parse_configuration(bytes, received, configuration));
    unsigned length = MIN(MAX(bytes[2] | bytes[3] << 8, USB_CONFIGURATION_HEADER_SIZE), XHCI_PAGE);
    RETURN_IF_FAILED(read_descriptor(device, DESCRIPTOR_CONFIGURATION, 0, 0, length, &received));
    return usb_parse_configuration(bytes, received, configuration);
}

static bool matches(int wanted, uint8_t value) {
    return wanted == USB_ANY || wanted == value;
}

static const UsbDriver *driver_for(const UsbInterface *interface) {
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (matches(drivers[i]->class, interface->class) &&
            matches(drivers[i]->subclass, interface->subclass) &&
            matches(drivers[i]->protocol, interface->protocol))
            return drivers[i];
    return NULL;
}

static Status add_function(UsbDevice *device, const UsbInterface *interface) {
    const UsbDriver *driver = driver_for(interface);
    if (!driver || device->function_count == USB_FUNCTION_LIMIT)
        return STATUS_OK;
    UsbFunction *function = &device->functions[device->function_count++];
    *function = (UsbFunction){.device = device, .driver = driver, .interface = interface->number};
    for (UsbPipe pipe = 0; pipe < PIPE_COUNT; pipe++) {
        if (!(driver->pipes >> pipe & 1))
            continue;
        if (interface->endpoints[pipe].max_packet_size == 0)
            return EPROTO;
        RETURN_IF_FAILED(
            xhci_add_endpoint(&device->slot, interface->endpoints[pipe], &function->pipes[pipe]));
    }
    function->state = calloc(1, driver->state_size);
    return function->state ? STATUS_OK : ENOMEM;
}

static Status start_function(UsbFunction *function) {
    RETURN_IF_FAILED(function->driver->start(function));
    function->is_started = true;
    return function->driver->take_report ? usb_start_listening(function) : STATUS_OK;
}

// A device without a driver is left unconfigured.
static Status configure(UsbDevice *device) {
    UsbConfiguration configuration;
    RETURN_IF_FAILED(read_configuration(device, &configuration));
    read_name(device);
    for (unsigned i = 0; i < configuration.interface_count; i++)
        RETURN_IF_FAILED(add_function(device, &configuration.interfaces[i]));
    if (device->function_count == 0)
        return STATUS_OK;
    RETURN_IF_FAILED(xhci_configure_endpoints(&device->slot));
    RETURN_IF_FAILED(usb_request(device, TO_DEVICE, SET_CONFIGURATION, configuration.value, 0));
    for (unsigned i = 0; i < device->function_count; i++)
        RETURN_IF_FAILED(start_function(&device->functions[i]));
    return STATUS_OK;
}

static Status enumerate(UsbDevice *device) {
    device->control_buffer = xhci_allocate(device->slot.xhci, XHCI_PAGE);
    if (!device->control_buffer)
        return ENOMEM;
    RETURN_IF_FAILED(address(device));
    return configure(device);
}

Status usb_device_create(UsbPort *port, UsbSpeed speed, uint8_t speed_id) {
    UsbDevice *device = calloc(1, sizeof *device);
    if (!device)
        return ENOMEM;
    device->port = port;
    device->slot =
        (XhciSlot){.xhci = port->hub->xhci, .speed = speed, .speed_id = speed_id, .root_port = port->number};
    if (port->hub->device)
        locate_behind(device, port->hub->device, port->number);
    Status status = enumerate(device);
    if (status == STATUS_OK)
        port->device = device;
    else
        usb_device_destroy(device);
    return status;
}

void usb_device_destroy(UsbDevice *device) {
    UsbFunction *end = device->functions + device->function_count;
    device->slot.is_unplugged = true;
    for (UsbFunction *function = device->functions; function < end; function++) {
        if (function->report)
            usb_stop_listening(function);
        if (function->is_started)
            function->driver->stop(function);
        free(function->state);
    }
    xhci_close_slot(&device->slot);
    for (UsbFunction *function = device->functions; function < end; function++)
        xhci_free(function->report, XHCI_PAGE);
    xhci_free(device->control_buffer, XHCI_PAGE);
    free(device);
}

uint64_t usb_device_serve(UsbDevice *device) {
    uint64_t due = DEADLINE_NEVER;
    for (UsbFunction *function = device->functions; function < device->functions + device->function_count;
         function++) {
        uint64_t served = function->driver->serve ? function->driver->serve(function) : DEADLINE_NEVER;
        uint64_t listened = function->report ? usb_keep_listening(function) : DEADLINE_NEVER;
        due = MIN(due, MIN(served, listened));
    }
    return due;
}
