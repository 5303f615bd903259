// The controller's own ports (xHCI 1.2, sections 4.19 and 5.4.8). Each speaks either USB 2 or USB 3.
#include <errno.h>

#include "drivers/usb/hub.h"

#define POWER_ON_TIME (20 * MILLISECOND)

static Status read_port(UsbPort *port, UsbPortState *state) {
    const Xhci *xhci = port->hub->xhci;
    uint32_t offset = xhci_port_offset(xhci, port->number), bits = xhci_read(xhci, offset);
    if (bits == XHCI_ABSENT)
        return ENODEV;
    // A new change raises an event only once all the old ones are cleared (section 4.19.2).
    if (bits & PORT_CHANGES) {
        xhci_write(xhci, offset, bits & (PORT_POWER | PORT_CHANGES));
        port->has_changed |= (xhci_read(xhci, offset) & PORT_CHANGES) != 0;
    }
    bool is_usb3 = xhci->ports[port->number].is_usb3;
    unsigned link = bits >> PORT_LINK_SHIFT & 0xf, speed_id = bits >> PORT_SPEED_SHIFT & 0xf;
    *state = (UsbPortState){
        .is_connected = bits & PORT_CONNECTED,
        .is_enabled = bits & PORT_ENABLED,
        .is_resetting = bits & PORT_RESET,
        .was_replugged = bits & PORT_CONNECTION_CHANGE,
        .is_training = is_usb3 && link == LINK_POLLING,
        .needs_warm_reset =
            is_usb3 && (link == LINK_INACTIVE || link == LINK_COMPLIANCE || bits & PORT_COLD_ATTACH),
        .speed = is_usb3 ? USB_SUPER_SPEED : MIN(MAX(speed_id, USB_FULL_SPEED), USB_SUPER_SPEED),
        .speed_id = speed_id,
    };
    return STATUS_OK;
}

// A disabled USB 3 port would not notice the next device.
static Status act(UsbPort *port, UsbPortAction action) {
    static const uint32_t bits[] = {[PORT_BEGIN_RESET] = PORT_RESET,
                                    [PORT_BEGIN_WARM_RESET] = PORT_WARM_RESET,
                                    [PORT_DISABLE] = PORT_ENABLED};
    const Xhci *xhci = port->hub->xhci;
    if (action != PORT_DISABLE || !xhci->ports[port->number].is_usb3)
        xhci_write(xhci, xhci_port_offset(xhci, port->number), PORT_POWER | bits[action]);
    return STATUS_OK;
}

UsbHub *usb_root_hub_create(Xhci *xhci) {
    static const UsbHubOperations operations = {read_port, act};
    return usb_hub_create(&operations, xhci, NULL, xhci->port_count, POWER_ON_TIME);
}
