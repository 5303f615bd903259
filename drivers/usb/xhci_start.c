// Starting and stopping a controller (xHCI 1.2, sections 4.2 and 4.22.1).
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/usb/xhci.h"

#define HAND_OFF_TIME_OUT SECOND
#define HALT_TIME_OUT (20 * MILLISECOND) // section 5.4.1.1 allows 16
#define RESET_TIME_OUT (10 * SECOND)
enum { EXTENDED_CAPABILITY_LIMIT = 256, MODERATION = 160 /* 40 microseconds */ };

uint32_t xhci_read(const Xhci *xhci, uint32_t offset) {
    return xhci->failure ? XHCI_ABSENT : usb_platform_read(xhci->host, offset);
}

void xhci_write(const Xhci *xhci, uint32_t offset, uint32_t value) {
    atomic_thread_fence(memory_order_release); // partner: the controller, which this may tell to read memory
    if (!xhci->failure)
        usb_platform_write(xhci->host, offset, value);
}

// Section 5.1: the low half goes first.
void xhci_write64(const Xhci *xhci, uint32_t offset, uint64_t value) {
    xhci_write(xhci, offset, value);
    xhci_write(xhci, offset + 4, value >> 32);
}

uint32_t xhci_port_offset(const Xhci *xhci, unsigned port) {
    return xhci->operational + XHCI_FIRST_PORT + (port - 1) * XHCI_PORT_STRIDE;
}

bool xhci_can_reach(const Xhci *xhci, const void *memory, size_t size) {
    return xhci->has_64_bit_dma || usb_platform_address(memory) + size <= 4 * GIB;
}

void *xhci_allocate(const Xhci *xhci, size_t size) {
    void *memory = usb_platform_allocate(size);
    if (!memory || xhci_can_reach(xhci, memory, size))
        return memory;
    usb_platform_free(memory, size);
    return NULL;
}

void xhci_free(void *memory, size_t size) {
    if (memory)
        usb_platform_free(memory, size);
}

Xhci *xhci_create(UsbHost *host) {
    Xhci *xhci = calloc(1, sizeof *xhci);
    if (xhci)
        xhci->host = host;
    return xhci;
}

static Status read_capabilities(Xhci *xhci) {
    uint32_t first = xhci_read(xhci, XHCI_LENGTH_AND_VERSION), sizes = xhci_read(xhci, XHCI_STRUCTURE_1);
    uint32_t more_sizes = xhci_read(xhci, XHCI_STRUCTURE_2), features = xhci_read(xhci, XHCI_CAPABILITIES_1);
    if (first == XHCI_ABSENT || (first & 0xff) == 0)
        return ENODEV;
    xhci->operational = first & 0xfc;
    xhci->runtime = xhci_read(xhci, XHCI_RUNTIME_OFFSET) & ~0x1fU;
    xhci->doorbells = xhci_read(xhci, XHCI_DOORBELL_OFFSET) & ~3U;
    xhci->version = first >> 16;
    xhci->slot_count = sizes & 0xff;
    xhci->port_count = sizes >> 24;
    xhci->scratchpad_count = (more_sizes >> 21 & 0x1f) << 5 | more_sizes >> 27;
    xhci->has_64_bit_dma = features & CAPABLE_OF_64_BITS;
    xhci->context_size = features & CAPABLE_OF_LARGE_CONTEXTS ? 64 : 32;
    return STATUS_OK;
}

// Firmware that never lets go is overruled, as Linux does. Either way its SMIs end.
static void take_from_firmware(Xhci *xhci, uint32_t capability) {
    xhci_write(xhci, capability, xhci_read(xhci, capability) | LEGACY_SYSTEM_OWNS);
    if (xhci_wait_for_bits(xhci, capability, LEGACY_FIRMWARE_OWNS, 0, HAND_OFF_TIME_OUT) == ETIMEDOUT) {
        usb_host_warn(xhci->host, "the firmware did not hand the controller over; taking it");
        xhci_write(xhci, capability, xhci_read(xhci, capability) & ~LEGACY_FIRMWARE_OWNS);
    }
    // Writing back the pending SMIs clears them.
    xhci_write(xhci, capability + 4, xhci_read(xhci, capability + 4) & ~LEGACY_SMI_ENABLES);
}

static void note_protocol(Xhci *xhci, uint32_t capability) {
    uint32_t range = xhci_read(xhci, capability + 8);
    unsigned first = range & 0xff, end = MIN(first + (range >> 8 & 0xff), xhci->port_count + 1);
    for (unsigned port = first; port < end; port++) {
        xhci->ports[port].is_usb3 = xhci_read(xhci, capability) >> 24 >= 3;
        xhci->ports[port].slot_type = xhci_read(xhci, capability + 12) & 0x1f;
    }
}

static void use_extended_capabilities(Xhci *xhci) {
    uint32_t step = xhci_read(xhci, XHCI_CAPABILITIES_1) >> 16, offset = 0;
    for (unsigned i = 0; step && i < EXTENDED_CAPABILITY_LIMIT; i++) {
        offset += 4 * step;
        uint32_t header = xhci_read(xhci, offset);
        if (header == XHCI_ABSENT)
            return;
        if ((header & 0xff) == EXTENDED_LEGACY_SUPPORT)
            take_from_firmware(xhci, offset);
        if ((header & 0xff) == EXTENDED_SUPPORTED_PROTOCOL)
            note_protocol(xhci, offset);
        step = header >> 8 & 0xff;
    }
}

static Status reset(Xhci *xhci) {
    uint32_t command = xhci->operational + XHCI_COMMAND, status = xhci->operational + XHCI_STATUS;
    RETURN_IF_FAILED(xhci_wait_for_bits(xhci, status, XHCI_NOT_READY, 0, RESET_TIME_OUT));
    xhci_write(xhci, command, xhci_read(xhci, command) & ~(XHCI_RUN | XHCI_INTERRUPTS));
    RETURN_IF_FAILED(xhci_wait_for_bits(xhci, status, XHCI_HALTED, XHCI_HALTED, SECOND));
    xhci_write(xhci, command, XHCI_RESET);
    xhci_delay(xhci, XHCI_RESET_SILENCE);
    RETURN_IF_FAILED(xhci_wait_for_bits(xhci, command, XHCI_RESET, 0, RESET_TIME_OUT));
    return xhci_wait_for_bits(xhci, status, XHCI_NOT_READY, 0, RESET_TIME_OUT);
}

static size_t scratchpad_table_size(const Xhci *xhci) {
    return xhci->scratchpad_count * sizeof *xhci->scratchpad_table;
}

static Status allocate_scratchpads(Xhci *xhci) {
    if (!(xhci_read(xhci, xhci->operational + XHCI_PAGE_SIZE) & 1))
        return ENOTSUP;
    if (xhci->scratchpad_count == 0)
        return STATUS_OK;
    xhci->scratchpads = calloc(xhci->scratchpad_count, sizeof *xhci->scratchpads);
    xhci->scratchpad_table = xhci_allocate(xhci, scratchpad_table_size(xhci));
    if (!xhci->scratchpads || !xhci->scratchpad_table)
        return ENOMEM;
    for (unsigned i = 0; i < xhci->scratchpad_count; i++) {
        xhci->scratchpads[i] = xhci_allocate(xhci, XHCI_PAGE);
        if (!xhci->scratchpads[i])
            return ENOMEM;
        xhci->scratchpad_table[i] = usb_platform_address(xhci->scratchpads[i]);
    }
    xhci->tables->contexts[0] = usb_platform_address(xhci->scratchpad_table);
    return STATUS_OK;
}

static Status allocate_structures(Xhci *xhci) {
    xhci->tables = xhci_allocate(xhci, XHCI_PAGE);
    xhci->input_context = xhci_allocate(xhci, XHCI_PAGE);
    if (!xhci->tables || !xhci->input_context)
        return ENOMEM;
    RETURN_IF_FAILED(xhci_create_ring(xhci, &xhci->commands));
    RETURN_IF_FAILED(xhci_create_ring(xhci, &xhci->events));
    xhci->tables->event_segment.address = usb_platform_address(xhci->events.trbs);
    xhci->tables->event_segment.size = RING_SIZE;
    return allocate_scratchpads(xhci);
}

static Status run(Xhci *xhci) {
    uint32_t operational = xhci->operational, runtime = xhci->runtime;
    xhci_write(xhci, operational + XHCI_CONFIGURE, xhci->slot_count);
    xhci_write64(xhci, operational + XHCI_CONTEXT_TABLE, usb_platform_address(xhci->tables->contexts));
    xhci_write64(xhci, operational + XHCI_COMMAND_RING, xhci_ring_position(&xhci->commands));
    xhci_write(xhci, runtime + XHCI_MODERATION, MODERATION);
    xhci_write(xhci, runtime + XHCI_SEGMENT_COUNT, 1);
    xhci_write64(xhci, runtime + XHCI_EVENT_DEQUEUE, xhci->tables->event_segment.address);
    xhci_write64(xhci, runtime + XHCI_SEGMENT_TABLE, usb_platform_address(&xhci->tables->event_segment));
    xhci_write(xhci, operational + XHCI_COMMAND, XHCI_RUN);
    return xhci_wait_for_bits(xhci, operational + XHCI_STATUS, XHCI_HALTED, 0, SECOND);
}

Status xhci_start(Xhci *xhci) {
    xhci->start_time = usb_platform_now();
    RETURN_IF_FAILED(read_capabilities(xhci));
    use_extended_capabilities(xhci);
    RETURN_IF_FAILED(reset(xhci));
    usb_platform_claim_ports(xhci->host);
    usb_platform_allow_dma(xhci->host, true);
    RETURN_IF_FAILED(allocate_structures(xhci));
    xhci->start_time = usb_platform_now();
    return run(xhci);
}

// A route proves nothing: some controllers offer MSI and never send one. So an empty command calls for the
// first.
void xhci_ask_for_interrupts(Xhci *xhci) {
    if (xhci->has_asked_for_interrupts || xhci->failure)
        return;
    xhci->has_asked_for_interrupts = true;
    xhci->host->has_interrupted = false;
    xhci->has_interrupt_route = usb_platform_route_interrupt(xhci->host);
    if (xhci->has_interrupt_route) {
        xhci_write(xhci, xhci->operational + XHCI_COMMAND, XHCI_RUN | XHCI_INTERRUPTS);
        xhci_write(xhci, xhci->runtime + XHCI_INTERRUPTER, INTERRUPTER_ENABLE | INTERRUPTER_PENDING);
        xhci_take_events(xhci);
        xhci_command(xhci, (Trb){.control = TRB_OF_TYPE(TRB_NO_COMMAND)}, NULL);
    }
}

static bool is_halted(void *argument) {
    const Xhci *xhci = argument;
    uint32_t status = xhci_read(xhci, xhci->operational + XHCI_STATUS);
    return status != XHCI_ABSENT && status & XHCI_HALTED;
}

// Until it has tables it knows none of our memory, and may be the firmware's or part way through a reset.
void xhci_stop(Xhci *xhci, Status failure) {
    if (xhci->failure)
        return;
    if (xhci->tables) {
        xhci_write(xhci, xhci->operational + XHCI_COMMAND, 0);
        usb_platform_poll(is_halted, xhci, HALT_TIME_OUT);
    }
    if (xhci->tables ? !is_halted(xhci) : failure != ECANCELED)
        usb_platform_allow_dma(xhci->host, false);
    xhci->failure = failure;
    xhci->has_port_changes = xhci->root_hub != NULL;
    if (failure != ECANCELED)
        usb_host_warn(xhci->host, "the controller has failed: %s", strerror(failure));
}

void xhci_destroy(Xhci *xhci) {
    for (unsigned i = 0; xhci->scratchpads && i < xhci->scratchpad_count; i++)
        xhci_free(xhci->scratchpads[i], XHCI_PAGE);
    free(xhci->scratchpads);
    xhci_free(xhci->scratchpad_table, scratchpad_table_size(xhci));
    xhci_free(xhci->events.trbs, XHCI_PAGE);
    xhci_free(xhci->commands.trbs, XHCI_PAGE);
    xhci_free(xhci->input_context, XHCI_PAGE);
    xhci_free(xhci->tables, XHCI_PAGE);
    free(xhci);
}
