// A USB device: its enumeration, its pipes, and the drivers of its interfaces (USB 2.0, chapter 9).
#pragma once

#include "drivers/usb/xhci.h"

// UsbSetup's `type`, with USB_IN
enum { TO_DEVICE = 0, TO_INTERFACE = 1, TO_ENDPOINT = 2, TO_PORT = 3, REQUEST_OF_CLASS = 0x20 };
enum { GET_STATUS = 0, CLEAR_FEATURE = 1, SET_FEATURE = 3, GET_DESCRIPTOR = 6, SET_CONFIGURATION = 9 };

enum { USB_FUNCTION_LIMIT = 4, USB_ANY = -1, USB_DEPTH_LIMIT = 5 };

typedef struct UsbFunction UsbFunction;

typedef struct {
    const char *name;
    int class, subclass, protocol; // or USB_ANY
    unsigned pipes;                // a bit for each UsbPipe that it needs
    size_t state_size;
    // The device is configured, and `state` is zeroed.
    Status (*start)(UsbFunction *function);
    // For a driver with an interrupt pipe. It cannot wait. Returns whether `serve` has work.
    bool (*take_report)(UsbFunction *function, const uint8_t *report, size_t size);
    // Does what needs waiting for, and returns when it is next due. May be NULL.
    uint64_t (*serve)(UsbFunction *function);
    // Only after a successful start. The device may be gone.
    void (*stop)(UsbFunction *function);
} UsbDriver;

// An interface that has a driver.
struct UsbFunction {
    struct UsbDevice *device;
    const UsbDriver *driver;
    uint8_t interface;
    XhciEndpoint *pipes[PIPE_COUNT];
    void *state;
    bool is_started;
    uint8_t *report;          // a page, for the interrupt pipe
    unsigned report_failures; // in a row
    uint64_t listen_time;     // not before
};

typedef struct UsbDevice {
    XhciSlot slot;
    struct UsbPort *port;
    struct UsbDevice *translator; // the hub of `slot.translator_slot`
    unsigned depth;               // the hubs between it and the controller
    UsbDeviceDescriptor descriptor;
    char name[64];
    uint8_t *control_buffer; // a page
    bool is_in_control_transfer;
    unsigned function_count;
    UsbFunction functions[USB_FUNCTION_LIMIT];
} UsbDevice;

extern const UsbDriver usb_hub_driver, usb_keyboard_driver, usb_storage_driver;

// device.c

// For the device on a port that was just reset. Sets `port->device` if it succeeds.
Status usb_device_create(struct UsbPort *port, UsbSpeed speed, uint8_t speed_id);
void usb_device_destroy(UsbDevice *device);
// Returns when it is next due.
uint64_t usb_device_serve(UsbDevice *device);

// pipes.c

// `setup.length` is at most a page. An answer shorter than `least` is EPROTO. `received` may be NULL.
Status usb_control(UsbDevice *device, UsbSetup setup, void *data, size_t least, size_t *received);
// A control transfer without data.
Status usb_request(UsbDevice *device, uint8_t type, uint8_t request, uint16_t value, uint16_t index);
// As xhci_begin_transfer and xhci_finish_transfer. The pipe's `transferred` has the size.
Status usb_bulk(UsbDevice *device, XhciEndpoint *pipe, const void *buffer, size_t size, uint64_t time_out);
Status usb_clear_halt(UsbDevice *device, XhciEndpoint *pipe);

Status usb_start_listening(UsbFunction *function);
// Recovers the interrupt pipe after a failure. Returns when it is next due.
uint64_t usb_keep_listening(UsbFunction *function);
void usb_stop_listening(UsbFunction *function);
