// Transfers, with what the device and its hub need after one fails.
#include <errno.h>
#include <string.h>

#include "drivers/usb/hub.h"
#include "kernel/thread.h"

#define CONTROL_TIME_OUT (5 * SECOND) // USB 2.0, section 9.2.6.1
#define LISTEN_AGAIN_DELAY (50 * MILLISECOND)
enum { ENDPOINT_HALT = 0, CLEAR_TRANSLATOR_BUFFER = 8, REPORT_FAILURE_LIMIT = 10 };

// USB 2.0, sections 11.17.5 and 11.24.2.3. Hubs are left in the setting that has one translator, number 1.
static void clear_translator(const UsbDevice *device, UsbEndpointInfo info) {
    if (!device->translator || device->slot.is_unplugged)
        return;
    unsigned value =
        (info.address & USB_ENDPOINT_NUMBER) | xhci_device_address(&device->slot) << 4 | info.type << 11;
    if (info.type == USB_CONTROL || !(info.address & USB_IN))
        usb_request(device->translator, REQUEST_OF_CLASS | TO_PORT, CLEAR_TRANSLATOR_BUFFER, value, 1);
    if (info.type == USB_CONTROL || info.address & USB_IN)
        usb_request(device->translator, REQUEST_OF_CLASS | TO_PORT, CLEAR_TRANSLATOR_BUFFER, value | 1 << 15,
                    1);
}

static Status finish(UsbDevice *device, XhciEndpoint *pipe, uint64_t time_out) {
    Status status = xhci_finish_transfer(pipe, time_out);
    if (status != STATUS_OK && status != EPIPE) {
        clear_translator(device, pipe->info);
        device->port->has_changed = true; // being unplugged is the likeliest cause
    }
    return status;
}

Status usb_control(UsbDevice *device, UsbSetup setup, void *data, size_t least, size_t *received) {
    XhciEndpoint *pipe = device->slot.endpoints[1];
    if (device->is_in_control_transfer) // the thread's, and it is asleep
        return EBUSY;
    if (setup.length && !(setup.type & USB_IN))
        memcpy(device->control_buffer, data, setup.length);
    device->is_in_control_transfer = true;
    xhci_begin_control(pipe, setup, device->control_buffer);
    Status status = finish(device, pipe, CONTROL_TIME_OUT);
    device->is_in_control_transfer = false;
    RETURN_IF_FAILED(status);
    if (setup.length && setup.type & USB_IN)
        memmove(data, device->control_buffer, pipe->transferred);
    if (received)
        *received = pipe->transferred;
    return pipe->transferred < least ? EPROTO : STATUS_OK;
}

Status usb_request(UsbDevice *device, uint8_t type, uint8_t request, uint16_t value, uint16_t index) {
    return usb_control(device, (UsbSetup){type, request, value, index, 0}, NULL, 0, NULL);
}

Status usb_bulk(UsbDevice *device, XhciEndpoint *pipe, const void *buffer, size_t size, uint64_t time_out) {
    xhci_begin_transfer(pipe, buffer, size);
    return finish(device, pipe, time_out);
}

Status usb_clear_halt(UsbDevice *device, XhciEndpoint *pipe) {
    RETURN_IF_FAILED(xhci_restart_endpoint(pipe));
    return usb_request(device, TO_ENDPOINT, CLEAR_FEATURE, ENDPOINT_HALT, pipe->info.address);
}

static void listen(UsbFunction *function) {
    XhciEndpoint *pipe = function->pipes[PIPE_INTERRUPT_IN];
    xhci_begin_transfer(pipe, function->report, pipe->info.max_packet_size);
}

// A driver with work to do hears no more until it has been served: a hub would only repeat itself.
static void deliver(XhciEndpoint *pipe) {
    UsbFunction *function = pipe->listener;
    if (pipe->status != STATUS_OK) {
        function->report_failures++;
        function->listen_time = usb_platform_now() + LISTEN_AGAIN_DELAY;
        function->device->port->has_changed = true;
    } else {
        function->report_failures = 0;
        if (!function->driver->take_report(function, function->report, pipe->transferred)) {
            listen(function);
            return;
        }
    }
    pipe->slot->xhci->has_port_changes = true; // brings another round
}

Status usb_start_listening(UsbFunction *function) {
    XhciEndpoint *pipe = function->pipes[PIPE_INTERRUPT_IN];
    function->report = xhci_allocate(pipe->slot->xhci, XHCI_PAGE);
    if (!function->report)
        return ENOMEM;
    pipe->deliver = deliver;
    pipe->listener = function;
    list_append(&pipe->slot->xhci->listeners, &pipe->node);
    return STATUS_OK;
}

uint64_t usb_keep_listening(UsbFunction *function) {
    UsbDevice *device = function->device;
    XhciEndpoint *pipe = function->pipes[PIPE_INTERRUPT_IN];
    if (pipe->is_busy)
        return DEADLINE_NEVER;
    if (usb_platform_now() < function->listen_time)
        return function->listen_time;
    Status status = function->report_failures < REPORT_FAILURE_LIMIT ? STATUS_OK : pipe->status;
    if (status == STATUS_OK && function->report_failures > 0)
        status = usb_clear_halt(device, pipe);
    if (status == STATUS_OK) {
        listen(function);
        return DEADLINE_NEVER;
    }
    usb_port_restart_device(device->port, status);
    return 0;
}

// The page stays until the slot is closed, because the controller may still write to it.
void usb_stop_listening(UsbFunction *function) {
    XhciEndpoint *pipe = function->pipes[PIPE_INTERRUPT_IN];
    list_remove(&pipe->slot->xhci->listeners, &pipe->node);
    pipe->deliver = NULL;
}
