// What a USB device says about itself (USB 2.0, section 9.6; USB 3.2, section 9.6.7). None of it is trusted.
#pragma once

#include "kernel/base.h"

enum {
    DESCRIPTOR_DEVICE = 1,
    DESCRIPTOR_CONFIGURATION = 2,
    DESCRIPTOR_STRING = 3,
    DESCRIPTOR_INTERFACE = 4,
    DESCRIPTOR_ENDPOINT = 5,
    DESCRIPTOR_ENDPOINT_COMPANION = 0x30,
};

typedef struct {
    uint8_t length, type;
    uint16_t usb_version;
    uint8_t class, subclass, protocol, max_packet_size;
    uint16_t vendor_id, product_id, release;
    uint8_t manufacturer_string, product_string, serial_string, configuration_count;
} UsbDeviceDescriptor;

_Static_assert(sizeof(UsbDeviceDescriptor) == 18, "as on the wire");

enum { USB_IN = 0x80, USB_ENDPOINT_NUMBER = 0x0f };
typedef enum { USB_CONTROL, USB_ISOCHRONOUS, USB_BULK, USB_INTERRUPT } UsbTransferType;

typedef struct {
    uint8_t address; // USB_IN and the number
    uint8_t type;    // a UsbTransferType
    uint8_t interval;
    uint8_t burst;            // packets beyond the first
    uint16_t max_packet_size; // from 1 to 1024; 0 if there is no such endpoint
} UsbEndpointInfo;

// The kinds of endpoint that drivers use.
typedef enum { PIPE_BULK_IN, PIPE_BULK_OUT, PIPE_INTERRUPT_IN, PIPE_COUNT } UsbPipe;

// In its default setting, with the first endpoint of each kind.
typedef struct {
    uint8_t number, class, subclass, protocol;
    UsbEndpointInfo endpoints[PIPE_COUNT];
} UsbInterface;

enum { USB_INTERFACE_LIMIT = 16, USB_CONFIGURATION_HEADER_SIZE = 9 };

typedef struct {
    uint8_t value;
    unsigned interface_count;
    UsbInterface interfaces[USB_INTERFACE_LIMIT];
} UsbConfiguration;

// EPROTO unless it starts as a configuration. Whatever comes before a broken descriptor is kept.
Status usb_parse_configuration(const uint8_t *bytes, size_t size, UsbConfiguration *configuration);
// Gives printable ASCII, with '?' for any other character; empty if it is no string descriptor.
void usb_parse_string(const uint8_t *bytes, size_t size, char *text, size_t text_size);
