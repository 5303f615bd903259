#include "drivers/usb/host.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "drivers/usb/hub.h"
#include "drivers/usb/mass_storage.h"
#include "kernel/thread.h"

// For a controller without interrupts.
#define KEYBOARD_POLL_PERIOD (10 * MILLISECOND)
#define PLUG_POLL_PERIOD (500 * MILLISECOND)
// How long to wait for a first disk to show itself.
#define ARRIVAL_AFTER_RESET (3 * SECOND)
#define ARRIVAL_AFTER_PLUGGING (500 * MILLISECOND)
// Ends the wait for a loose plug.
#define SETTLE_TIME_OUT (10 * SECOND)
enum { FOUND_DISK_LIMIT = 32 };

static bool try_to_enter(void *argument) {
    UsbHost *host = argument;
    thread_defer_preemption(thread_current());
    if (!atomic_exchange(&host->is_entered, true))
        return true;
    thread_allow_preemption(thread_current());
    return false;
}

static void step_out(UsbHost *host) {
    host->is_thread_inside = false;
    host->is_entered = false;
    thread_allow_preemption(thread_current());
}

static bool is_vacant(void *host) {
    return !((UsbHost *)host)->is_entered;
}

// Whoever was inside when the kernel panicked stays there, and its work is half done.
static void break_in(UsbHost *host) {
    thread_defer_preemption(thread_current());
    host->is_thread_inside = false;
    if (host->xhci)
        xhci_stop(host->xhci, ECANCELED);
}

void usb_host_enter(UsbHost *host) {
    while (!try_to_enter(host)) {
        if (usb_platform_has_panicked()) {
            break_in(host);
            return;
        }
        usb_platform_poll(is_vacant, host, MILLISECOND);
    }
}

// An event that was taken before its interrupt was raised raises none.
void usb_host_leave(UsbHost *host) {
    bool has_work = host->xhci && (host->xhci->has_port_changes || !host->is_settled);
    step_out(host);
    if (has_work && !usb_platform_has_panicked())
        usb_platform_wake(host);
}

static void enter_as_thread(UsbHost *host) {
    while (!try_to_enter(host))
        usb_platform_sleep(host, usb_platform_now() + 5 * MILLISECOND);
    host->is_thread_inside = true;
}

void usb_host_pause(Xhci *xhci, uint64_t deadline) {
    UsbHost *host = xhci->host;
    uint64_t now = usb_platform_now();
    if (!host->is_thread_inside) {
        usb_platform_poll(xhci_has_event, xhci, MIN(deadline - MIN(now, deadline), MILLISECOND));
        return;
    }
    step_out(host);
    usb_platform_sleep(host, xhci->uses_interrupts ? deadline : MIN(deadline, now + MILLISECOND));
    enter_as_thread(host);
}

void usb_host_warn(const UsbHost *host, const char *format, ...) {
    char line[200];
    int length = snprintf(line, sizeof line, "USB %s: ", host->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    usb_platform_warn(line);
}

static void destroy(Xhci *xhci) {
    if (xhci->root_hub)
        usb_hub_destroy(xhci->root_hub);
    xhci_destroy(xhci);
}

static void start(Xhci *xhci) {
    Status status = xhci_start(xhci);
    if (status == STATUS_OK && !(xhci->root_hub = usb_root_hub_create(xhci)))
        status = ENOMEM;
    if (status != STATUS_OK)
        xhci_stop(xhci, status);
}

// The time of the next thing that a port waits for. A stopped controller's devices are removed.
static uint64_t serve_ports(Xhci *xhci) {
    xhci_take_events(xhci);
    return xhci->root_hub ? usb_hub_serve(xhci->root_hub) : DEADLINE_NEVER;
}

static uint64_t next_poll(const Xhci *xhci) {
    if (xhci->has_port_changes)
        return 0;
    if (xhci->uses_interrupts || xhci->failure)
        return DEADLINE_NEVER;
    return usb_platform_now() + (xhci->keyboard_count ? KEYBOARD_POLL_PERIOD : PLUG_POLL_PERIOD);
}

static uint64_t serve(UsbHost *host, Xhci *xhci) {
    if (!xhci->start_time)
        start(xhci);
    xhci_ask_for_interrupts(xhci);
    uint64_t due = serve_ports(xhci);
    if (xhci != host->xhci) {
        destroy(xhci);
        return 0;
    }
    host->is_settled = due == DEADLINE_NEVER;
    return MIN(due, next_poll(xhci));
}

uint64_t usb_host_serve(UsbHost *host) {
    enter_as_thread(host);
    if (!host->xhci)
        host->xhci = xhci_create(host);
    host->served = host->xhci;
    uint64_t due = host->served ? serve(host, host->served) : usb_platform_now() + PLUG_POLL_PERIOD;
    host->served = NULL;
    step_out(host);
    return due;
}

static Status take_over(UsbHost *host) {
    Xhci *old = host->xhci;
    if (old && old != host->served && !old->failure)
        return STATUS_OK;
    if (old) {
        xhci_stop(old, ECANCELED);
        if (old != host->served && !usb_platform_has_panicked())
            destroy(old);
    }
    host->xhci = xhci_create(host);
    if (!host->xhci)
        return ENOMEM;
    xhci_delay(host->xhci, XHCI_RESET_SILENCE); // the thread may just have begun a reset
    start(host->xhci);
    return host->xhci->failure;
}

static size_t count_storages(const Xhci *xhci) {
    size_t count = 0;
    for (const ListNode *node = xhci->storages.first; node; node = node->next)
        count++;
    return count;
}

static bool has_disk(UsbHost *host) {
    BlockDevice *disk;
    return usb_storage_list_disks(host, &disk, 1) > 0;
}

// Until no port needs time, and either there are `wanted` storage devices or `last_arrival` has passed.
static void settle(Xhci *xhci, size_t wanted, uint64_t last_arrival) {
    uint64_t deadline = usb_platform_now() + SETTLE_TIME_OUT;
    for (uint64_t due; !xhci->failure && usb_platform_now() < deadline; usb_host_pause(xhci, due)) {
        due = serve_ports(xhci);
        if (due == DEADLINE_NEVER && (count_storages(xhci) >= wanted || usb_platform_now() >= last_arrival))
            break;
    }
}

// A laptop's empty card reader is there at once, and must not end the wait for the stick.
static Status find_disks(UsbHost *host) {
    host->is_settled = false;
    RETURN_IF_FAILED(take_over(host));
    Xhci *xhci = host->xhci;
    uint64_t last_arrival =
        MAX(xhci->start_time + ARRIVAL_AFTER_RESET, usb_platform_now() + ARRIVAL_AFTER_PLUGGING);
    if (!has_disk(host))
        usb_hub_forget_failures(xhci->root_hub);
    Status status;
    size_t wanted = 0;
    do {
        settle(xhci, wanted, last_arrival);
        status = usb_storage_probe_all(xhci);
        wanted = count_storages(xhci) + 1;
    } while (status == STATUS_OK && !has_disk(host) && !xhci->failure && usb_platform_now() < last_arrival);
    if (status == STATUS_OK && !has_disk(host))
        status = usb_hub_first_failure(xhci->root_hub);
    return xhci->failure ? xhci->failure : status;
}

// The visitor reads the disks, so it is called from outside.
Status usb_host_find_disks(UsbHost *host, BlockVisitor *visit, void *argument) {
    BlockDevice *disks[FOUND_DISK_LIMIT];
    usb_host_enter(host);
    Status status = find_disks(host);
    size_t count = usb_storage_list_disks(host, disks, COUNT_OF(disks));
    usb_host_leave(host);
    for (size_t i = 0; i < count; i++)
        visit(disks[i], argument);
    return status;
}

void usb_host_describe(UsbHost *host, char *text, size_t size) {
    usb_host_enter(host);
    const Xhci *xhci = host->xhci;
    if (!xhci || xhci->failure || !xhci->root_hub) {
        snprintf(text, size, "USB %s: xHCI, not running: %s\n", host->name,
                 strerror(xhci && xhci->failure ? xhci->failure : EBUSY));
    } else {
        snprintf(text, size,
                 "USB %s: xHCI %x.%02x, %u ports, %u-bit DMA, %u-byte contexts, %u scratchpads, %s\n",
                 host->name, xhci->version >> 8, xhci->version & 0xff, xhci->port_count,
                 xhci->has_64_bit_dma ? 64 : 32, xhci->context_size, xhci->scratchpad_count,
                 xhci->uses_interrupts ? "interrupts" : "polled");
        usb_hub_describe(xhci->root_hub, text, size);
    }
    usb_host_leave(host);
}
