#include "drivers/usb/descriptors.h"

#include <errno.h>

enum { INTERFACE_SIZE = 9, ENDPOINT_SIZE = 7, COMPANION_SIZE = 6, LARGEST_PACKET = 1024, LARGEST_BURST = 15 };

static UsbInterface *add_interface(UsbConfiguration *configuration, const uint8_t *bytes) {
    bool is_default_setting = bytes[0] >= INTERFACE_SIZE && bytes[3] == 0;
    if (!is_default_setting || configuration->interface_count == USB_INTERFACE_LIMIT)
        return NULL;
    UsbInterface *interface = &configuration->interfaces[configuration->interface_count++];
    *interface =
        (UsbInterface){.number = bytes[2], .class = bytes[5], .subclass = bytes[6], .protocol = bytes[7]};
    return interface;
}

static UsbPipe pipe_of(UsbEndpointInfo endpoint) {
    if (endpoint.type == USB_BULK)
        return endpoint.address & USB_IN ? PIPE_BULK_IN : PIPE_BULK_OUT;
    return endpoint.type == USB_INTERRUPT && endpoint.address & USB_IN ? PIPE_INTERRUPT_IN : PIPE_COUNT;
}

static UsbEndpointInfo *add_endpoint(UsbInterface *interface, const uint8_t *bytes) {
    if (!interface || bytes[0] < ENDPOINT_SIZE)
        return NULL;
    UsbEndpointInfo endpoint = {.address = bytes[2] & (USB_IN | USB_ENDPOINT_NUMBER),
                                .type = bytes[3] & 3,
                                .interval = bytes[6],
                                .burst = MIN(bytes[5] >> 3 & 3, 2),
                                .max_packet_size = bytes[4] | (bytes[5] & 7) << 8};
    UsbPipe pipe = pipe_of(endpoint);
    if (pipe == PIPE_COUNT || interface->endpoints[pipe].max_packet_size ||
        !(endpoint.address & USB_ENDPOINT_NUMBER) || endpoint.max_packet_size == 0 ||
        endpoint.max_packet_size > LARGEST_PACKET)
        return NULL;
    interface->endpoints[pipe] = endpoint;
    return &interface->endpoints[pipe];
}

Status usb_parse_configuration(const uint8_t *bytes, size_t size, UsbConfiguration *configuration) {
    if (size < USB_CONFIGURATION_HEADER_SIZE || bytes[0] < USB_CONFIGURATION_HEADER_SIZE ||
        bytes[1] != DESCRIPTOR_CONFIGURATION)
        return EPROTO;
    *configuration = (UsbConfiguration){.value = bytes[5]};
    UsbInterface *interface = NULL;
    UsbEndpointInfo *endpoint = NULL;
    for (const uint8_t *end = bytes + size; end - bytes >= 2 && bytes[0] >= 2 && bytes[0] <= end - bytes;
         bytes += bytes[0]) {
        if (bytes[1] == DESCRIPTOR_ENDPOINT_COMPANION && endpoint && bytes[0] >= COMPANION_SIZE)
            endpoint->burst = MIN(bytes[2], LARGEST_BURST);
        if (bytes[1] == DESCRIPTOR_INTERFACE)
            interface = add_interface(configuration, bytes);
        endpoint = bytes[1] == DESCRIPTOR_ENDPOINT ? add_endpoint(interface, bytes) : NULL;
    }
    return STATUS_OK;
}

void usb_parse_string(const uint8_t *bytes, size_t size, char *text, size_t text_size) {
    size_t length = 0;
    size = size >= 2 && bytes[1] == DESCRIPTOR_STRING ? MIN(size, bytes[0]) : 0;
    for (size_t i = 2; i + 2 <= size && length + 1 < text_size; i += 2) {
        unsigned character = bytes[i] | bytes[i + 1] << 8;
        if (character == 0)
            break;
        text[length++] = character >= ' ' && character <= '~' ? character : '?';
    }
    text[length] = '\0';
}
