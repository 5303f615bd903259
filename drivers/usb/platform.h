// All that the USB stack takes from the machine. pc.c supplies it, and the tests put a model in its place.
// Only usb_platform_sleep blocks.
#pragma once

#include "kernel/base.h"

typedef struct UsbHost UsbHost;

uint32_t usb_platform_read(UsbHost *host, uint32_t offset);
void usb_platform_write(UsbHost *host, uint32_t offset, uint32_t value);
// Takes the ports that the chipset shares with an older controller.
void usb_platform_claim_ports(UsbHost *host);
void usb_platform_allow_dma(UsbHost *host, bool is_allowed);
// Makes the controller's interrupt set the host's `has_interrupted` and wake its thread. False if it has
// none.
bool usb_platform_route_interrupt(UsbHost *host);

// Zeroed, page aligned, physically contiguous, and from as low as there is. NULL when out of memory.
void *usb_platform_allocate(size_t size);
void usb_platform_free(void *memory, size_t size);
uint64_t usb_platform_address(const void *memory);

uint64_t usb_platform_now(void);
// For the host's thread. Returns at the deadline, when woken, or earlier.
void usb_platform_sleep(UsbHost *host, uint64_t deadline);
void usb_platform_wake(UsbHost *host);
// For other callers, who keep their core. Returns once `done` holds, or after `duration`.
void usb_platform_poll(bool (*done)(void *argument), void *argument, uint64_t duration);

bool usb_platform_has_panicked(void);
void usb_platform_warn(const char *line);
