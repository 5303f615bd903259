// One controller, and who may drive it.
//
// The rest of the stack runs only between usb_host_enter and usb_host_leave, for one of two kinds of caller.
//   - The host's thread enumerates devices and reads keyboards. Whenever it waits, it leaves and sleeps, so
//     it never holds up the program or a collection.
//   - A user of disks stays inside, and polls. It may be in a stopped world or a panic, where the thread will
//     never run again. So if it needs devices enumerated while the thread is part way through that, it
//     stops the Xhci and starts a new one. Every wait of the old one then fails, and the thread unwinds.
#pragma once

#include <stdatomic.h>

#include "drivers/block.h"
#include "drivers/usb/platform.h"
#include "kernel/list.h"

// Ready when zeroed and named.
struct UsbHost {
    char name[16];
    atomic_bool is_entered;
    atomic_bool is_settled;      // the thread last found no port that needed time
    atomic_bool has_interrupted; // set by the platform
    // Guarded by `is_entered`
    struct Xhci *xhci;   // NULL until it is first needed
    struct Xhci *served; // what the thread is part way through, awake or not
    bool is_thread_inside;

    List disks; // every one that was ever found
};

void usb_host_enter(UsbHost *host);
void usb_host_leave(UsbHost *host);
// Lets time pass, until `deadline` at most. It ends early if `xhci` has an event.
void usb_host_pause(struct Xhci *xhci, uint64_t deadline);
void usb_host_warn(const UsbHost *host, const char *format, ...) PRINTF_LIKE(2);

// These enter for themselves.

// One round of the thread's work. Returns when the next is due, if no interrupt comes first.
uint64_t usb_host_serve(UsbHost *host);
// As BlockFinder.
Status usb_host_find_disks(UsbHost *host, BlockVisitor *visit, void *argument);
// A line for the controller and for each device, cut short if they do not fit.
void usb_host_describe(UsbHost *host, char *text, size_t size);
