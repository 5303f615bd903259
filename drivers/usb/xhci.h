// An xHCI controller from one reset to the next (xHCI 1.2). drivers/usb/host.h says who may call.
//
// One command is outstanding at a time, and one transfer on each endpoint. Once `failure` is set, the
// controller performs no more DMA, its registers are left alone, and every wait fails at once.
#pragma once

#include "drivers/usb/descriptors.h"
#include "drivers/usb/host.h"
#include "drivers/usb/xhci_registers.h"

// Some of Intel's controllers hang the PC if touched this soon after a reset (Linux's xhci_reset).
#define XHCI_RESET_SILENCE MILLISECOND

// Numbered as the controller's default speed ids.
typedef enum { USB_FULL_SPEED = 1, USB_LOW_SPEED, USB_HIGH_SPEED, USB_SUPER_SPEED } UsbSpeed;

enum { XHCI_PAGE = 4096, RING_SIZE = XHCI_PAGE / sizeof(Trb), XHCI_ID_LIMIT = 256, XHCI_ENDPOINT_LIMIT = 32 };

typedef struct {
    Trb *trbs; // one page
    unsigned next;
    bool cycle;
} XhciRing;

typedef struct XhciEndpoint {
    struct XhciSlot *slot;
    UsbEndpointInfo info;
    XhciRing ring;
    // The latest transfer
    unsigned first_trb, trb_count;
    bool is_busy, was_short;
    Status status;
    size_t transferred;
    // For an endpoint in `listeners`. It is called once a transfer ends, and cannot
    // wait.
    void (*deliver)(struct XhciEndpoint *endpoint);
    void *listener;
    bool has_report;
    ListNode node;
} XhciEndpoint;

typedef struct XhciSlot {
    struct Xhci *xhci;
    UsbSpeed speed;
    uint8_t speed_id, root_port;
    uint32_t route;
    uint8_t translator_slot, translator_port; // of the high-speed hub that speaks for a slower device
    uint8_t hub_port_count, hub_think_time;
    // Set by the functions below
    uint8_t id;
    bool is_unplugged;
    uint32_t *context;
    XhciEndpoint *endpoints[XHCI_ENDPOINT_LIMIT]; // by context index, so the control endpoint is number 1
} XhciSlot;

typedef struct Xhci {
    UsbHost *host;
    Status failure;
    uint64_t start_time;

    uint32_t operational, runtime, doorbells; // offsets of registers
    unsigned version, slot_count, port_count, context_size, scratchpad_count;
    bool has_64_bit_dma, has_asked_for_interrupts, has_interrupt_route;
    bool uses_interrupts; // once one has come; until then the thread polls
    struct {
        bool is_usb3;
        uint8_t slot_type;
    } ports[XHCI_ID_LIMIT]; // from 1

    struct XhciTables *tables;
    uint32_t *input_context;
    uint64_t *scratchpad_table;
    void **scratchpads;
    XhciRing commands, events;
    struct XhciCommand *command; // the outstanding one
    XhciSlot *slots[XHCI_ID_LIMIT];
    List listeners;
    bool has_port_changes, has_reports;

    // These belong to the layers above.
    struct UsbHub *root_hub;
    List storages;
    unsigned keyboard_count;
} Xhci;

typedef struct XhciTables {
    uint64_t contexts[XHCI_ID_LIMIT]; // by slot; the first is for the scratchpads
    struct {
        uint64_t address, size;
    } event_segment;
} XhciTables;

// xhci_start.c

Xhci *xhci_create(UsbHost *host);
// Takes the controller from the firmware, resets it and lets it run.
Status xhci_start(Xhci *xhci);
// For the host's thread. Only the first call does anything.
void xhci_ask_for_interrupts(Xhci *xhci);
// Sets `failure` unless it is set, and says why unless that is ECANCELED. Keeps its core for 20 ms at most.
void xhci_stop(Xhci *xhci, Status failure);
// Once it is stopped and has no slots.
void xhci_destroy(Xhci *xhci);

uint32_t xhci_read(const Xhci *xhci, uint32_t offset);
void xhci_write(const Xhci *xhci, uint32_t offset, uint32_t value);
void xhci_write64(const Xhci *xhci, uint32_t offset, uint64_t value);
// From 1.
uint32_t xhci_port_offset(const Xhci *xhci, unsigned port);
bool xhci_can_reach(const Xhci *xhci, const void *memory, size_t size);
// Memory that the controller can reach, or NULL.
void *xhci_allocate(const Xhci *xhci, size_t size);
// `memory` may be NULL.
void xhci_free(void *memory, size_t size);

// xhci_rings.c

Status xhci_create_ring(const Xhci *xhci, XhciRing *ring);
// Where the next TRB goes, with the cycle bit that it will have.
uint64_t xhci_ring_position(const XhciRing *ring);
// Hands the TRBs over at once, and returns the index of the first. The rest follow it without a gap.
unsigned xhci_enqueue(XhciRing *ring, const Trb *trbs, unsigned count);

bool xhci_has_event(void *xhci);
// This also delivers reports.
void xhci_take_events(Xhci *xhci);
// Takes events meanwhile, and `done` changes only with one. ETIMEDOUT, or ENODEV if the controller stops.
Status xhci_wait(Xhci *xhci, bool (*done)(void *argument), void *argument, uint64_t duration);
Status xhci_wait_for_bits(Xhci *xhci, uint32_t offset, uint32_t mask, uint32_t value, uint64_t duration);
void xhci_delay(Xhci *xhci, uint64_t duration);

// Waits until no command is outstanding. From then to the next wait, `input_context` is the caller's.
Status xhci_await_turn(Xhci *xhci);
// EALREADY if the slot or endpoint is not in a state for it. `slot_id` may be NULL.
Status xhci_command(Xhci *xhci, Trb trb, uint8_t *slot_id);
Status xhci_status_of(CompletionCode code);

// xhci_slots.c

// Gives the device that was just reset a slot and an address. Call xhci_close_slot even if it fails.
Status xhci_open_slot(XhciSlot *slot, uint16_t control_packet_size);
void xhci_close_slot(XhciSlot *slot);
Status xhci_set_control_packet_size(XhciSlot *slot, uint16_t size);
// The endpoint belongs to the slot, and works after xhci_configure_endpoints. EPROTO if there is one already.
Status xhci_add_endpoint(XhciSlot *slot, UsbEndpointInfo info, XhciEndpoint **added);
Status xhci_configure_endpoints(XhciSlot *slot);
Status xhci_configure_hub(XhciSlot *slot, uint8_t port_count, uint8_t think_time);
// Ends its transfer and any halt. If the controller will not, it is stopped.
void xhci_clear_endpoint(XhciEndpoint *endpoint);
// Clears it, and starts its data toggle or sequence number again, as a device does when its halt is cleared.
Status xhci_restart_endpoint(XhciEndpoint *endpoint);
unsigned xhci_endpoint_index(UsbEndpointInfo info);
uint8_t xhci_device_address(const XhciSlot *slot);

// xhci_transfers.c

typedef struct {
    uint8_t type, request;
    uint16_t value, index, length;
} UsbSetup;

enum { XHCI_TRANSFER_LIMIT = BLOCK_TRANSFER_LIMIT };

// `buffer` is physically contiguous and within reach. For a control transfer, it is within one page.
void xhci_begin_control(XhciEndpoint *endpoint, UsbSetup setup, const void *buffer);
void xhci_begin_transfer(XhciEndpoint *endpoint, const void *buffer, size_t size);
// EPIPE for a stall, and ENODEV if the device is gone. After any failure the endpoint has been cleared.
Status xhci_finish_transfer(XhciEndpoint *endpoint, uint64_t time_out);
void xhci_note_transfer_event(Xhci *xhci, Trb event);
