// What happens when something is plugged in or out (USB 2.0, section 9.1.2).
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/usb/hub.h"
#include "kernel/thread.h"

// USB 2.0, section 7.1.7.3: how long a device may take to show itself, and how long it must then stay.
#define SIGNAL_TIME (100 * MILLISECOND)
#define DEBOUNCE_TIME (100 * MILLISECOND)
// The standard's 10 ms is too short for some devices, so Linux allows 50.
#define RESET_RECOVERY_TIME (50 * MILLISECOND)
#define RESET_TIME_OUT SECOND
#define TRAINING_TIME_OUT SECOND
#define LOOK_PERIOD (10 * MILLISECOND)
enum { ATTEMPT_LIMIT = 3 };

UsbHub *usb_hub_create(const UsbHubOperations *operations, Xhci *xhci, UsbDevice *device, unsigned port_count,
                       uint64_t power_on_time) {
    UsbHub *hub = malloc(sizeof *hub + port_count * sizeof *hub->ports);
    if (!hub)
        return NULL;
    *hub = (UsbHub){.operations = operations, .xhci = xhci, .device = device, .port_count = port_count};
    Status status = STATUS_OK;
    for (unsigned i = 0; i < port_count; i++) {
        hub->ports[i] = (UsbPort){.hub = hub, .number = i + 1, .has_changed = true};
        if (status != ETIMEDOUT)
            status = operations->act(&hub->ports[i], PORT_POWER_ON);
    }
    hub->ready_time = usb_platform_now() + power_on_time + SIGNAL_TIME;
    return hub;
}

static void remove_device(UsbPort *port) {
    UsbDevice *device = port->device;
    port->device = NULL;
    port->must_restart = false;
    if (device)
        usb_device_destroy(device);
}

void usb_hub_destroy(UsbHub *hub) {
    for (unsigned i = 0; i < hub->port_count; i++)
        remove_device(&hub->ports[i]);
    free(hub);
}

static void append(char *text, size_t size, const char *more) {
    size_t length = strlen(text);
    snprintf(text + length, size - length, "%s", more);
}

void usb_port_name(const UsbPort *port, char name[USB_PORT_NAME_SIZE]) {
    size_t length = 0;
    if (port->hub->device) {
        usb_port_name(port->hub->device->port, name);
        length = strlen(name);
    }
    snprintf(name + length, USB_PORT_NAME_SIZE - length, length ? ".%u" : "%u", port->number);
}

void usb_port_warn(const UsbPort *port, const char *what, Status reason) {
    char name[USB_PORT_NAME_SIZE];
    usb_port_name(port, name);
    if (!port->hub->xhci->failure)
        usb_host_warn(port->hub->xhci->host, "port %s: %s: %s", name, what, strerror(reason));
}

// A time-out is slow, so it earns one try less.
static void note_failure(UsbPort *port, Status reason) {
    port->has_changed = true;
    if (port->attempts < ATTEMPT_LIMIT && (reason != ETIMEDOUT || port->attempts < 2))
        return;
    port->failure = reason;
    usb_port_warn(port, "giving up on the device", reason);
}

void usb_port_restart_device(UsbPort *port, Status reason) {
    port->must_restart = true;
    port->hub->xhci->has_port_changes = true;
    note_failure(port, reason);
}

static Status reset(UsbPort *port, UsbPortState *state) {
    const UsbHubOperations *operations = port->hub->operations;
    RETURN_IF_FAILED(
        operations->act(port, state->needs_warm_reset ? PORT_BEGIN_WARM_RESET : PORT_BEGIN_RESET));
    for (uint64_t deadline = usb_platform_now() + RESET_TIME_OUT;;) {
        bool is_late = usb_platform_now() >= deadline;
        xhci_delay(port->hub->xhci, LOOK_PERIOD);
        RETURN_IF_FAILED(operations->read(port, state));
        if (!state->is_resetting && state->is_enabled)
            break;
        if (!state->is_resetting && !state->is_connected && !state->is_training && !state->needs_warm_reset)
            return ENODEV;
        if (is_late)
            return ETIMEDOUT;
    }
    xhci_delay(port->hub->xhci, RESET_RECOVERY_TIME);
    return STATUS_OK;
}

static bool is_occupied(UsbPortState state) {
    return state.is_connected || state.needs_warm_reset;
}

// A device that failed may still have address 0, and answer for the next one. So its port is disabled.
static void attach(UsbPort *port, UsbPortState state) {
    port->attach_time = 0;
    port->attempts++;
    Status status = reset(port, &state);
    if (status == STATUS_OK)
        status = usb_device_create(port, state.speed, state.speed_id);
    if (status != STATUS_OK) {
        port->hub->operations->act(port, PORT_DISABLE);
        note_failure(port, status);
    }
}

static void note_state(UsbPort *port, UsbPortState state) {
    bool is_new = state.was_replugged || !is_occupied(state);
    if (port->device &&
        (is_new || !state.is_enabled || port->must_restart || port->device->slot.is_unplugged))
        remove_device(port);
    if (is_new) {
        port->attach_time = 0;
        port->attempts = 0;
        port->failure = STATUS_OK;
    }
    if (is_occupied(state) && !port->device && !port->failure && !port->attach_time)
        port->attach_time = usb_platform_now() + DEBOUNCE_TIME;
}

// A port that cannot be read counts as empty.
static uint64_t look_at(UsbPort *port) {
    UsbHub *hub = port->hub;
    UsbPortState state = {0};
    port->has_changed = false;
    Status status =
        hub->device && hub->device->port->must_restart ? ENODEV : hub->operations->read(port, &state);
    if (status != STATUS_OK && hub->device && !hub->device->port->must_restart)
        usb_port_restart_device(hub->device->port, status);
    note_state(port, state);
    uint64_t now = usb_platform_now();
    if (port->attach_time && now >= port->attach_time)
        attach(port, state);
    if (state.is_training && now < hub->ready_time + TRAINING_TIME_OUT) {
        port->has_changed = true;
        return now + LOOK_PERIOD;
    }
    return DEADLINE_NEVER;
}

static uint64_t serve_port(UsbPort *port) {
    if (port->has_changed || (port->attach_time && usb_platform_now() >= port->attach_time)) {
        uint64_t training = look_at(port);
        if (training != DEADLINE_NEVER)
            return training;
    }
    uint64_t due = port->device ? usb_device_serve(port->device) : DEADLINE_NEVER;
    return port->has_changed ? 0 : port->attach_time ? port->attach_time : due;
}

uint64_t usb_hub_serve(UsbHub *hub) {
    Xhci *xhci = hub->xhci;
    if (usb_platform_now() < hub->ready_time && !xhci->failure) {
        xhci->has_port_changes &= hub->device != NULL; // every port will be looked at anyway
        return hub->ready_time;
    }
    bool must_look = xhci->failure || (!hub->device && xhci->has_port_changes);
    xhci->has_port_changes &= hub->device != NULL;
    uint64_t due = DEADLINE_NEVER;
    for (unsigned i = 0; i < hub->port_count; i++) {
        hub->ports[i].has_changed |= must_look;
        uint64_t port_due = serve_port(&hub->ports[i]);
        due = MIN(due, port_due);
    }
    return xhci->has_port_changes ? 0 : due;
}

static void for_each_port(UsbHub *hub, void (*visit)(UsbPort *port, void *argument), void *argument) {
    for (UsbPort *port = hub->ports; port < hub->ports + hub->port_count; port++) {
        visit(port, argument);
        if (port->device && usb_hub_of(port->device))
            for_each_port(usb_hub_of(port->device), visit, argument);
    }
}

static void forget_failure(UsbPort *port, void *unused UNUSED) {
    port->has_changed |= port->failure != STATUS_OK;
    port->failure = STATUS_OK;
    port->attempts = 0;
}

void usb_hub_forget_failures(UsbHub *hub) {
    for_each_port(hub, forget_failure, NULL);
}

static void find_failure(UsbPort *port, void *argument) {
    Status *first = argument;
    *first = *first ? *first : port->failure;
}

Status usb_hub_first_failure(UsbHub *hub) {
    Status first = STATUS_OK;
    for_each_port(hub, find_failure, &first);
    return first;
}

typedef struct {
    char *text;
    size_t size;
} Description;

static void describe_port(UsbPort *port, void *argument) {
    static const char *const speeds[] = {[USB_LOW_SPEED] = "low",
                                         [USB_FULL_SPEED] = "full",
                                         [USB_HIGH_SPEED] = "high",
                                         [USB_SUPER_SPEED] = "super"};
    const Description *description = argument;
    const UsbDevice *device = port->device;
    char name[USB_PORT_NAME_SIZE], line[200];
    usb_port_name(port, name);
    if (device)
        snprintf(line, sizeof line, "  port %s: %04x:%04x \"%s\", %s speed", name,
                 device->descriptor.vendor_id, device->descriptor.product_id, device->name,
                 speeds[device->slot.speed]);
    else if (port->failure)
        snprintf(line, sizeof line, "  port %s: failed: %s", name, strerror(port->failure));
    else
        return;
    append(description->text, description->size, line);
    for (unsigned i = 0; device && i < device->function_count; i++) {
        append(description->text, description->size, ", ");
        append(description->text, description->size, device->functions[i].driver->name);
    }
    append(description->text, description->size, "\n");
}

void usb_hub_describe(UsbHub *hub, char *text, size_t size) {
    for_each_port(hub, describe_port, &(Description){text, size});
}
