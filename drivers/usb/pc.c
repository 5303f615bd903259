// The USB stack on a PC: controllers are PCI functions, and each may have a thread.
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "drivers/console.h"
#include "drivers/service.h"
#include "drivers/usb/host.h"
#include "drivers/usb/usb.h"
#include "kernel/lock.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/x86_64/device.h"

#define DESCRIBE_TIME_OUT (30 * SECOND)
enum { CONTROLLER_LIMIT = 16, DESCRIPTION_SIZE = 8 * KIB };
// As far as an extended capability can be. Only what the controller says that it has is accessed.
enum { REGISTER_SPACE = 512 * KIB };
// Intel's chipsets of series 7 to 9 (7 Series data sheet, section 17.1): which ports are the xHCI's, and
// which may be.
enum {
    INTEL = 0x8086,
    INTEL_USB2_ROUTE = 0xd0,
    INTEL_USB2_MASK = 0xd4,
    INTEL_USB3_ENABLE = 0xd8,
    INTEL_USB3_MASK = 0xdc
};
enum { PCI_CLASS_EHCI = 0x0c0320 };

typedef struct {
    UsbHost host;
    PciFunction function;
    volatile uint32_t *registers;
    Thread *_Atomic thread;
    bool has_interrupt;
    unsigned interrupt;
} Controller;

// An entry is complete before it is counted, and stays for good.
static Controller controllers[CONTROLLER_LIMIT];
static atomic_uint controller_count;

static Controller *controller_of(UsbHost *host) {
    return CONTAINER_OF(host, Controller, host);
}

uint32_t usb_platform_read(UsbHost *host, uint32_t offset) {
    return offset < REGISTER_SPACE ? controller_of(host)->registers[offset / 4] : UINT32_MAX;
}

void usb_platform_write(UsbHost *host, uint32_t offset, uint32_t value) {
    if (offset < REGISTER_SPACE)
        controller_of(host)->registers[offset / 4] = value;
}

static Status stop_at_intel_ehci(PciFunction function) {
    return function.vendor_id == INTEL && function.class_code == PCI_CLASS_EHCI ? EEXIST : STATUS_OK;
}

// Other controllers of Intel's have other registers there, and are in PCs that have no EHCI.
void usb_platform_claim_ports(UsbHost *host) {
    PciFunction function = controller_of(host)->function;
    if (function.vendor_id == INTEL && function.bus == 0 && pci_enumerate(stop_at_intel_ehci) == EEXIST) {
        pci_write(function, INTEL_USB3_ENABLE, pci_read(function, INTEL_USB3_MASK));
        pci_write(function, INTEL_USB2_ROUTE, pci_read(function, INTEL_USB2_MASK));
    }
}

void usb_platform_allow_dma(UsbHost *host, bool is_allowed) {
    (is_allowed ? pci_enable : pci_stop_transfers)(controller_of(host)->function);
}

void usb_platform_wake(UsbHost *host) {
    Thread *thread = controller_of(host)->thread;
    if (thread)
        thread_unpark(thread);
}

static void handle_interrupt(void *argument) {
    UsbHost *host = argument;
    host->has_interrupted = true;
    usb_platform_wake(host);
}

bool usb_platform_route_interrupt(UsbHost *host) {
    Controller *controller = controller_of(host);
    if (!controller->has_interrupt)
        controller->has_interrupt =
            interrupt_allocate(&controller->interrupt, handle_interrupt, host) == STATUS_OK;
    return controller->has_interrupt &&
           pci_route_interrupt(controller->function, controller->interrupt) == STATUS_OK;
}

void *usb_platform_allocate(size_t size) {
    return device_allocate(size);
}

void usb_platform_free(void *memory, size_t size) {
    device_free(memory, size);
}

uint64_t usb_platform_address(const void *memory) {
    return device_physical_address(memory);
}

uint64_t usb_platform_now(void) {
    return clock_monotonic();
}

void usb_platform_sleep(UsbHost *host UNUSED, uint64_t deadline) {
    thread_park(deadline);
}

void usb_platform_poll(bool (*done)(void *argument), void *argument, uint64_t duration) {
    block_wait_until(done, argument, duration);
}

bool usb_platform_has_panicked(void) {
    return panic_has_begun();
}

void usb_platform_warn(const char *line) {
    console_print("ibrik: %s\n", line);
}

static Controller *known_controller(PciFunction function) {
    for (unsigned i = 0; i < controller_count; i++)
        if (pci_is_same(controllers[i].function, function))
            return &controllers[i];
    return NULL;
}

static Controller *add_controller(PciFunction function) {
    if (controller_count == CONTROLLER_LIMIT)
        return NULL;
    Controller *controller = &controllers[controller_count];
    controller->function = function;
    snprintf(controller->host.name, sizeof controller->host.name, "%02x:%02x.%x", function.bus,
             function.device, function.function);
    pci_enable(function);
    controller->registers = pci_map(function, 0, 0, REGISTER_SPACE);
    if (!controller->registers) {
        usb_host_warn(&controller->host, "the controller's registers cannot be mapped");
        return NULL;
    }
    controller_count++;
    return controller;
}

// After a panic the lock's holder may never run again, and nobody else will.
static Controller *controller_for(PciFunction function) {
    static SpinLock lock;
    bool must_lock = !panic_has_begun();
    if (must_lock)
        spin_lock(&lock);
    Controller *controller = known_controller(function);
    if (!controller)
        controller = add_controller(function);
    if (must_lock)
        spin_unlock(&lock);
    return controller;
}

Status usb_find_disks(PciFunction function, BlockVisitor *visit, void *argument) {
    Controller *controller = controller_for(function);
    return controller ? usb_host_find_disks(&controller->host, visit, argument) : ENODEV;
}

static void serve_for_ever(void *host) {
    controller_of(host)->thread = thread_current();
    for (;;)
        thread_park(usb_host_serve(host));
}

static Status start_thread(PciFunction function) {
    Controller *controller = function.class_code == PCI_CLASS_XHCI ? controller_for(function) : NULL;
    Status status = controller ? service_start(NULL, "USB", serve_for_ever, &controller->host) : STATUS_OK;
    if (status != STATUS_OK)
        usb_host_warn(&controller->host, "cannot start its thread: %s", strerror(status));
    return STATUS_OK;
}

void usb_start(void) {
    static Mutex mutex;
    static bool has_started;
    MUTEX_GUARD(&mutex);
    if (!has_started)
        pci_enumerate_all(start_thread);
    has_started = true;
}

void usb_settle(uint64_t duration) {
    usb_start();
    uint64_t deadline = clock_monotonic() + duration;
    for (unsigned i = 0; i < controller_count; i++)
        while (!controllers[i].host.is_settled && clock_monotonic() < deadline)
            thread_park(clock_monotonic() + 10 * MILLISECOND);
}

void usb_describe(int descriptor) {
    usb_settle(DESCRIBE_TIME_OUT);
    for (Controller *controller = controllers; controller < controllers + controller_count; controller++) {
        char text[DESCRIPTION_SIZE];
        usb_host_describe(&controller->host, text, sizeof text);
        for (char *rest, *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
            system_print(descriptor, "%s\n", line);
    }
    if (controller_count == 0)
        system_print(descriptor, "USB: no xHCI controller\n");
}
