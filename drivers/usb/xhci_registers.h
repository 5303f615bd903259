// The registers and transfer request blocks (TRBs) of xHCI 1.2, chapters 5 to 7.
#pragma once

#include "kernel/base.h"

// Capability registers, from offset 0
enum {
    XHCI_LENGTH_AND_VERSION = 0x00,
    XHCI_STRUCTURE_1 = 0x04,
    XHCI_STRUCTURE_2 = 0x08,
    XHCI_CAPABILITIES_1 = 0x10,
    XHCI_DOORBELL_OFFSET = 0x14,
    XHCI_RUNTIME_OFFSET = 0x18,
};
enum { CAPABLE_OF_64_BITS = 1 << 0, CAPABLE_OF_LARGE_CONTEXTS = 1 << 2 };
#define XHCI_ABSENT UINT32_MAX // what every register of a controller that has gone reads as

// Operational registers
enum {
    XHCI_COMMAND = 0x00,
    XHCI_STATUS = 0x04,
    XHCI_PAGE_SIZE = 0x08,
    XHCI_COMMAND_RING = 0x18,
    XHCI_CONTEXT_TABLE = 0x30,
    XHCI_CONFIGURE = 0x38,
    XHCI_FIRST_PORT = 0x400,
    XHCI_PORT_STRIDE = 0x10,
};
enum { XHCI_RUN = 1 << 0, XHCI_RESET = 1 << 1, XHCI_INTERRUPTS = 1 << 2 };
enum {
    XHCI_HALTED = 1 << 0,
    XHCI_SYSTEM_ERROR = 1 << 2,
    XHCI_EVENT_INTERRUPT = 1 << 3,
    XHCI_NOT_READY = 1 << 11,
    XHCI_INTERNAL_ERROR = 1 << 12,
};
enum { COMMAND_RING_ABORT = 1 << 2, COMMAND_RING_RUNNING = 1 << 3 };

// A port's register. A 1 written to ENABLED or to a change clears it.
enum {
    PORT_CONNECTED = 1 << 0,
    PORT_ENABLED = 1 << 1,
    PORT_RESET = 1 << 4,
    PORT_LINK_SHIFT = 5,
    PORT_POWER = 1 << 9,
    PORT_SPEED_SHIFT = 10,
    PORT_CONNECTION_CHANGE = 1 << 17,
    PORT_CHANGES = 0x7f << 17,
    PORT_COLD_ATTACH = 1 << 24,
};
#define PORT_WARM_RESET (1U << 31)

// The first interrupter, among the runtime registers
enum {
    XHCI_INTERRUPTER = 0x20,
    XHCI_MODERATION = 0x24,
    XHCI_SEGMENT_COUNT = 0x28,
    XHCI_SEGMENT_TABLE = 0x30,
    XHCI_EVENT_DEQUEUE = 0x38,
};
enum { INTERRUPTER_PENDING = 1 << 0, INTERRUPTER_ENABLE = 1 << 1, EVENT_HANDLER_BUSY = 1 << 3 };

// Extended capabilities
enum { EXTENDED_LEGACY_SUPPORT = 1, EXTENDED_SUPPORTED_PROTOCOL = 2 };
enum { LEGACY_FIRMWARE_OWNS = 1 << 16, LEGACY_SYSTEM_OWNS = 1 << 24, LEGACY_SMI_ENABLES = 0xe011 };

typedef struct {
    uint64_t parameter;
    uint32_t status, control;
} Trb;

_Static_assert(sizeof(Trb) == 16, "section 4.11.1");

enum {
    TRB_CYCLE = 1 << 0,
    TRB_TOGGLE_CYCLE = 1 << 1,
    TRB_INTERRUPT_IF_SHORT = 1 << 2,
    TRB_CHAIN = 1 << 4,
    TRB_INTERRUPT = 1 << 5,
    TRB_IMMEDIATE = 1 << 6,
    TRB_IN = 1 << 16,
    TRB_LENGTH = 0x1ffff,
};

typedef enum {
    TRB_NORMAL = 1,
    TRB_SETUP = 2,
    TRB_DATA = 3,
    TRB_STATUS = 4,
    TRB_LINK = 6,
    TRB_ENABLE_SLOT = 9,
    TRB_DISABLE_SLOT = 10,
    TRB_ADDRESS_DEVICE = 11,
    TRB_CONFIGURE_ENDPOINT = 12,
    TRB_EVALUATE_CONTEXT = 13,
    TRB_RESET_ENDPOINT = 14,
    TRB_STOP_ENDPOINT = 15,
    TRB_SET_DEQUEUE = 16,
    TRB_NO_COMMAND = 23,
    TRB_TRANSFER_EVENT = 32,
    TRB_COMMAND_EVENT = 33,
    TRB_PORT_EVENT = 34,
} TrbType;

#define TRB_OF_TYPE(type) ((uint32_t)(type) << 10)

static inline TrbType trb_type(Trb trb) {
    return trb.control >> 10 & 0x3f;
}

typedef enum {
    CODE_SUCCESS = 1,
    CODE_BABBLE = 3,
    CODE_TRANSACTION_ERROR = 4,
    CODE_STALL = 6,
    CODE_RESOURCE_ERROR = 7,
    CODE_BANDWIDTH_ERROR = 8,
    CODE_NO_SLOTS = 9,
    CODE_SHORT_PACKET = 13,
    CODE_CONTEXT_STATE_ERROR = 19,
    CODE_COMMAND_RING_STOPPED = 24,
    CODE_COMMAND_ABORTED = 25,
    CODE_STOPPED = 26,
    CODE_STOPPED_SHORT = 28, // 27 is a third kind of stop
} CompletionCode;
