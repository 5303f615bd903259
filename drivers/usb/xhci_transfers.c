// Control, bulk and interrupt transfers (xHCI 1.2, sections 4.10 and 4.11).
#include <errno.h>
#include <string.h>

#include "drivers/usb/xhci.h"
#include "kernel/panic.h"

// No TRB's buffer may cross a multiple of TRB_SPAN.
enum { TRB_SPAN = 64 * KIB, TRBS_PER_TRANSFER = XHCI_TRANSFER_LIMIT / TRB_SPAN + 1 };
enum { SETUP_THEN_OUT = 2 << 16, SETUP_THEN_IN = 3 << 16 };

static void begin(XhciEndpoint *endpoint, const Trb *trbs, unsigned count) {
    const XhciSlot *slot = endpoint->slot;
    ASSERT(!endpoint->is_busy);
    endpoint->first_trb = xhci_enqueue(&endpoint->ring, trbs, count);
    endpoint->trb_count = count;
    endpoint->is_busy = true;
    endpoint->was_short = false;
    xhci_write(slot->xhci, slot->xhci->doorbells + 4 * slot->id, xhci_endpoint_index(endpoint->info));
}

void xhci_begin_control(XhciEndpoint *endpoint, UsbSetup setup, const void *buffer) {
    bool is_in = setup.length && setup.type & USB_IN;
    Trb trbs[3] = {{0, sizeof setup, TRB_OF_TYPE(TRB_SETUP) | TRB_IMMEDIATE}};
    unsigned count = 1;
    memcpy(&trbs[0].parameter, &setup, sizeof setup);
    if (setup.length) {
        trbs[0].control |= is_in ? SETUP_THEN_IN : SETUP_THEN_OUT;
        trbs[count++] = (Trb){usb_platform_address(buffer), setup.length,
                              TRB_OF_TYPE(TRB_DATA) | (is_in ? TRB_IN | TRB_INTERRUPT_IF_SHORT : 0)};
    }
    trbs[count++] = (Trb){.control = TRB_OF_TYPE(TRB_STATUS) | TRB_INTERRUPT | (is_in ? 0 : TRB_IN)};
    begin(endpoint, trbs, count);
}

// How much of the transfer follows a TRB (section 4.11.2.4). Before version 1.0 it was in kilobytes.
static uint32_t remainder_field(const XhciEndpoint *endpoint, size_t done, size_t length, size_t size) {
    size_t packet = endpoint->info.max_packet_size, remainder = 0;
    if (endpoint->slot->xhci->version < 0x100)
        remainder = (size - done) / KIB;
    else if (done + length < size)
        remainder = (size + packet - 1) / packet - (done + length) / packet;
    return MIN(remainder, 31) << 17;
}

void xhci_begin_transfer(XhciEndpoint *endpoint, const void *buffer, size_t size) {
    ASSERT(size > 0 && size <= XHCI_TRANSFER_LIMIT);
    uint32_t control =
        TRB_OF_TYPE(TRB_NORMAL) | (endpoint->info.address & USB_IN ? TRB_INTERRUPT_IF_SHORT : 0);
    uint64_t start = usb_platform_address(buffer);
    Trb trbs[TRBS_PER_TRANSFER];
    unsigned count = 0;
    for (size_t done = 0, length; done < size; done += length) {
        length = MIN(size - done, TRB_SPAN - (start + done) % TRB_SPAN);
        trbs[count++] = (Trb){start + done, length | remainder_field(endpoint, done, length, size),
                              control | (done + length < size ? TRB_CHAIN : TRB_INTERRUPT)};
    }
    begin(endpoint, trbs, count);
}

static size_t bytes_up_to(const Trb *trbs, unsigned last, size_t residue) {
    size_t total = 0;
    for (unsigned i = 0; i <= last; i++)
        if (trb_type(trbs[i]) != TRB_SETUP)
            total += trbs[i].status & TRB_LENGTH;
    return total - MIN(residue, trbs[last].status & TRB_LENGTH);
}

// A short packet may be reported twice, the second time when the next transfer has begun, whose TRBs are
// elsewhere. A control transfer goes on to its status stage after one.
static bool ends_transfer(XhciEndpoint *endpoint, Trb event) {
    CompletionCode code = event.status >> 24;
    const Trb *trbs = &endpoint->ring.trbs[endpoint->first_trb];
    uint64_t index = (event.parameter - usb_platform_address(trbs)) / sizeof *trbs;
    if (code >= CODE_STOPPED && code <= CODE_STOPPED_SHORT)
        return false;
    endpoint->status = xhci_status_of(code);
    if (index >= endpoint->trb_count) {
        endpoint->transferred = endpoint->was_short ? endpoint->transferred : 0;
        return endpoint->status != STATUS_OK;
    }
    if (!endpoint->was_short)
        endpoint->transferred = bytes_up_to(trbs, index, event.status & 0xffffff);
    endpoint->was_short |= code == CODE_SHORT_PACKET;
    return endpoint->status != STATUS_OK || index == endpoint->trb_count - 1 ||
           (endpoint->was_short && endpoint->info.type != USB_CONTROL);
}

void xhci_note_transfer_event(Xhci *xhci, Trb event) {
    XhciSlot *slot = xhci->slots[event.control >> 24];
    XhciEndpoint *endpoint = slot ? slot->endpoints[event.control >> 16 & 0x1f] : NULL;
    if (!endpoint || !endpoint->is_busy || !ends_transfer(endpoint, event))
        return;
    endpoint->is_busy = false;
    if (endpoint->deliver)
        endpoint->has_report = xhci->has_reports = true;
}

static bool is_over(void *argument) {
    const XhciEndpoint *endpoint = argument;
    return !endpoint->is_busy || endpoint->slot->is_unplugged;
}

Status xhci_finish_transfer(XhciEndpoint *endpoint, uint64_t time_out) {
    Status status = xhci_wait(endpoint->slot->xhci, is_over, endpoint, time_out);
    if (status == STATUS_OK)
        status = endpoint->is_busy ? ENODEV : endpoint->status;
    if (status != STATUS_OK)
        xhci_clear_endpoint(endpoint);
    return status != STATUS_OK && endpoint->slot->is_unplugged ? ENODEV : status;
}
