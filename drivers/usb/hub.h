// The tree of hubs and ports. A controller's own ports and a hub on a cable differ only in their operations.
#pragma once

#include "drivers/usb/device.h"

enum { USB_PORT_NAME_SIZE = 4 * (USB_DEPTH_LIMIT + 1) };

// Of a USB 3 port (USB 3.2, table 10-13)
enum { LINK_INACTIVE = 6, LINK_POLLING = 7, LINK_COMPLIANCE = 10 };

typedef struct {
    bool is_connected, is_enabled, is_resetting;
    bool was_replugged;    // since the last reading
    bool is_training;      // a USB 3 link is on its way up
    bool needs_warm_reset; // one has failed
    UsbSpeed speed;
    uint8_t speed_id;
} UsbPortState;

typedef struct UsbPort {
    struct UsbHub *hub;
    uint8_t number; // from 1
    bool has_changed, must_restart;
    uint64_t attach_time; // when the connection will have been steady for long enough; 0 if none is awaited
    unsigned attempts;    // since it was plugged in
    Status failure;       // why it was given up on
    UsbDevice *device;
} UsbPort;

typedef enum { PORT_POWER_ON, PORT_BEGIN_RESET, PORT_BEGIN_WARM_RESET, PORT_DISABLE } UsbPortAction;

typedef struct {
    // Also acknowledges every change.
    Status (*read)(UsbPort *port, UsbPortState *state);
    Status (*act)(UsbPort *port, UsbPortAction action);
} UsbHubOperations;

typedef struct UsbHub {
    const UsbHubOperations *operations;
    Xhci *xhci;
    UsbDevice *device;   // NULL for the controller's own
    uint64_t ready_time; // when what is plugged in will have shown itself
    unsigned port_count;
    UsbPort ports[];
} UsbHub;

// ports.c

// Powers the ports. NULL when out of memory.
UsbHub *usb_hub_create(const UsbHubOperations *operations, Xhci *xhci, UsbDevice *device, unsigned port_count,
                       uint64_t power_on_time);
// With all that is plugged into it.
void usb_hub_destroy(UsbHub *hub);
// Acts on changes, in the hubs below too. Returns when it is next due, or DEADLINE_NEVER once all is settled.
uint64_t usb_hub_serve(UsbHub *hub);
// Has the device enumerated afresh in the next round, unless it has failed too often.
void usb_port_restart_device(UsbPort *port, Status reason);
// As in "2.1", for the first port of the hub on the controller's second.
void usb_port_name(const UsbPort *port, char name[USB_PORT_NAME_SIZE]);
void usb_port_warn(const UsbPort *port, const char *what, Status reason);

// These take in the hubs below too.
void usb_hub_forget_failures(UsbHub *hub);
Status usb_hub_first_failure(UsbHub *hub);
// Appends a line for each device.
void usb_hub_describe(UsbHub *hub, char *text, size_t size);

// root_hub.c and external_hub.c

UsbHub *usb_root_hub_create(Xhci *xhci);
// NULL unless the device is a hub.
UsbHub *usb_hub_of(const UsbDevice *device);
