// Rings, events, waiting and commands (xHCI 1.2, sections 4.6 and 4.9).
#include <errno.h>

#include "drivers/usb/xhci.h"

#define COMMAND_TIME_OUT (5 * SECOND)

typedef struct XhciCommand {
    uint64_t address;
    Trb event; // zero until it comes
} XhciCommand;

Status xhci_create_ring(const Xhci *xhci, XhciRing *ring) {
    *ring = (XhciRing){.trbs = xhci_allocate(xhci, XHCI_PAGE), .cycle = true};
    return ring->trbs ? STATUS_OK : ENOMEM;
}

uint64_t xhci_ring_position(const XhciRing *ring) {
    return usb_platform_address(&ring->trbs[ring->next]) | ring->cycle;
}

static void put(Trb *place, Trb trb, bool cycle) {
    place->parameter = trb.parameter;
    place->status = trb.status;
    __atomic_store_n(&place->control, trb.control | cycle, __ATOMIC_RELEASE); // partner: the controller
}

// TRBs that would not fit before the ring's end go at its start, since a link among them is allowed only at
// certain places (section 4.11.7.1). That skips old TRBs, whose cycle bit comes round again. So the one after
// the last is always made invalid. The controller may be looking at `next`, which is therefore written last.
unsigned xhci_enqueue(XhciRing *ring, const Trb *trbs, unsigned count) {
    Trb *link = NULL;
    if (ring->next + count >= RING_SIZE) {
        link = &ring->trbs[ring->next];
        ring->next = 0;
        ring->cycle = !ring->cycle;
    }
    unsigned first = ring->next;
    ring->next += count;
    put(&ring->trbs[ring->next], (Trb){0}, !ring->cycle);
    while (count-- > 0)
        put(&ring->trbs[first + count], trbs[count], ring->cycle);
    if (link)
        put(link, (Trb){usb_platform_address(ring->trbs), 0, TRB_OF_TYPE(TRB_LINK) | TRB_TOGGLE_CYCLE},
            !ring->cycle);
    return first;
}

bool xhci_has_event(void *argument) {
    const Xhci *xhci = argument;
    const XhciRing *ring = &xhci->events;
    return !xhci->failure && ring->trbs &&
           (__atomic_load_n(&ring->trbs[ring->next].control, __ATOMIC_ACQUIRE) & TRB_CYCLE) == ring->cycle;
}

// Transfers to what was unplugged may never end, so their waits are ended here.
static void note_port_event(Xhci *xhci, unsigned port) {
    xhci->has_port_changes = true;
    if (port == 0 || port > xhci->port_count)
        return;
    uint32_t state = xhci_read(xhci, xhci_port_offset(xhci, port));
    if (state & PORT_CONNECTED && !(state & PORT_CONNECTION_CHANGE))
        return;
    for (unsigned id = 1; id <= xhci->slot_count; id++)
        if (xhci->slots[id] && xhci->slots[id]->root_port == port)
            xhci->slots[id]->is_unplugged = true;
}

static void note_command_event(Xhci *xhci, Trb event) {
    if (xhci->command && event.parameter == xhci->command->address &&
        event.status >> 24 != CODE_COMMAND_RING_STOPPED) {
        xhci->command->event = event;
        xhci->command = NULL;
    }
}

static void take_event(Xhci *xhci) {
    XhciRing *ring = &xhci->events;
    Trb event = ring->trbs[ring->next];
    ring->next = (ring->next + 1) % RING_SIZE;
    ring->cycle ^= ring->next == 0;
    switch (trb_type(event)) {
    case TRB_TRANSFER_EVENT: xhci_note_transfer_event(xhci, event); break;
    case TRB_COMMAND_EVENT: note_command_event(xhci, event); break;
    case TRB_PORT_EVENT: note_port_event(xhci, event.parameter >> 24 & 0xff); break;
    default: break;
    }
}

static void deliver_reports(Xhci *xhci) {
    xhci->has_reports = false;
    for (ListNode *node = xhci->listeners.first; node; node = node->next) {
        XhciEndpoint *endpoint = CONTAINER_OF(node, XhciEndpoint, node);
        if (endpoint->has_report) {
            endpoint->has_report = false;
            endpoint->deliver(endpoint);
        }
    }
}

// Only the thread asks for the next interrupt, so a long series of polled transfers raises just one.
void xhci_take_events(Xhci *xhci) {
    bool wants_interrupt = xhci->host->is_thread_inside && xhci->has_interrupt_route;
    unsigned count = 0;
    xhci->uses_interrupts = xhci->has_interrupt_route && xhci->host->has_interrupted;
    if (wants_interrupt)
        xhci_write(xhci, xhci->operational + XHCI_STATUS, XHCI_EVENT_INTERRUPT);
    for (; count < RING_SIZE && xhci_has_event(xhci); count++)
        take_event(xhci);
    if (count > 0 || wants_interrupt)
        xhci_write64(xhci, xhci->runtime + XHCI_EVENT_DEQUEUE,
                     usb_platform_address(&xhci->events.trbs[xhci->events.next]) |
                         (wants_interrupt ? EVENT_HANDLER_BUSY : 0));
    if (xhci->has_reports)
        deliver_reports(xhci);
}

// The time is read first, so that a caller which was kept from running does not take that for a time-out.
static Status wait_in_steps(Xhci *xhci, bool (*done)(void *), void *argument, uint64_t duration,
                            uint64_t step) {
    for (uint64_t now = usb_platform_now(), deadline = now + duration;; now = usb_platform_now()) {
        xhci_take_events(xhci);
        if (xhci->failure)
            return ENODEV;
        if (done && done(argument))
            return STATUS_OK;
        if (now >= deadline)
            return ETIMEDOUT;
        usb_host_pause(xhci, MIN(deadline, now + step));
    }
}

// The step bounds the cost of a lost interrupt.
Status xhci_wait(Xhci *xhci, bool (*done)(void *argument), void *argument, uint64_t duration) {
    return wait_in_steps(xhci, done, argument, duration, 20 * MILLISECOND);
}

void xhci_delay(Xhci *xhci, uint64_t duration) {
    wait_in_steps(xhci, NULL, NULL, duration, duration);
}

typedef struct {
    const Xhci *xhci;
    uint32_t offset, mask, value;
} AwaitedBits;

static bool has_bits(void *argument) {
    const AwaitedBits *bits = argument;
    return (xhci_read(bits->xhci, bits->offset) & bits->mask) == bits->value;
}

Status xhci_wait_for_bits(Xhci *xhci, uint32_t offset, uint32_t mask, uint32_t value, uint64_t duration) {
    return wait_in_steps(xhci, has_bits, &(AwaitedBits){xhci, offset, mask, value}, duration, MILLISECOND);
}

Status xhci_status_of(CompletionCode code) {
    switch (code) {
    case CODE_SUCCESS:
    case CODE_SHORT_PACKET: return STATUS_OK;
    case CODE_STALL: return EPIPE;
    case CODE_BABBLE: return EOVERFLOW;
    case CODE_RESOURCE_ERROR:
    case CODE_BANDWIDTH_ERROR:
    case CODE_NO_SLOTS: return EBUSY;
    case CODE_CONTEXT_STATE_ERROR: return EALREADY;
    default: return EIO;
    }
}

static bool is_idle(void *xhci) {
    return ((Xhci *)xhci)->command == NULL;
}

static bool is_answered(void *command) {
    return ((XhciCommand *)command)->event.control != 0;
}

Status xhci_await_turn(Xhci *xhci) {
    if (xhci->failure)
        return ENODEV;
    return xhci->command ? xhci_wait(xhci, is_idle, xhci, COMMAND_TIME_OUT) : STATUS_OK;
}

// Section 4.6.1.2. A device that ignores its address holds up a sound controller like this. The position is
// given in case the ring stops between the two halves of the write.
static void abort_command(Xhci *xhci, Trb *trb) {
    uint32_t offset = xhci->operational + XHCI_COMMAND_RING;
    xhci_write64(xhci, offset, xhci_ring_position(&xhci->commands) | COMMAND_RING_ABORT);
    if (xhci_wait_for_bits(xhci, offset, COMMAND_RING_RUNNING, 0, COMMAND_TIME_OUT) != STATUS_OK)
        xhci_stop(xhci, ETIMEDOUT);
    if (xhci_read(xhci, xhci->operational + XHCI_STATUS) &
        (XHCI_HALTED | XHCI_SYSTEM_ERROR | XHCI_INTERNAL_ERROR))
        xhci_stop(xhci, EIO);
    put(trb, (Trb){.control = TRB_OF_TYPE(TRB_NO_COMMAND)}, trb->control & TRB_CYCLE); // if it had not begun
}

Status xhci_command(Xhci *xhci, Trb trb, uint8_t *slot_id) {
    RETURN_IF_FAILED(xhci_await_turn(xhci));
    Trb *place = &xhci->commands.trbs[xhci_enqueue(&xhci->commands, &trb, 1)];
    XhciCommand command = {.address = usb_platform_address(place)};
    xhci->command = &command;
    xhci_write(xhci, xhci->doorbells, 0);
    Status status = xhci_wait(xhci, is_answered, &command, COMMAND_TIME_OUT);
    if (status == ETIMEDOUT)
        abort_command(xhci, place);
    xhci->command = NULL;
    RETURN_IF_FAILED(status);
    if (slot_id)
        *slot_id = command.event.control >> 24;
    return xhci_status_of(command.event.status >> 24);
}
