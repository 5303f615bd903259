// The controller of usb_model.h: its registers, its memory and its time. xhci_ring_model.c has the rest.
#include "tests/unit/hosted/xhci_model.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/usb/hub.h"

enum {
    OPERATIONAL = 0x40,
    PORTS = 0x440,
    RUNTIME = 0x1000,
    DOORBELLS = 0x2000,
    LEGACY = 0x3000,
    PROTOCOLS = 0x3010
};
enum {
    USBCMD = OPERATIONAL,
    USBSTS = USBCMD + 4,
    PAGESIZE = USBCMD + 8,
    CRCR = USBCMD + 0x18,
    DCBAAP = USBCMD + 0x30,
    CONFIG = USBCMD + 0x38
};
enum { IMAN = RUNTIME + 0x20, ERSTSZ = IMAN + 8, ERSTBA = IMAN + 0x10, ERDP = IMAN + 0x18 };
enum { FIRMWARE_OWNS = 1 << 16, SYSTEM_OWNS = 1 << 24, SMI_ENABLES = 0xe011, ALLOCATION_LIMIT = 2048 };

Model usb_model;
ModelController controller;

static struct {
    uint32_t registers[0x3040 / 4];
    uint64_t hand_off_time, reset_time, last_address;
    bool is_woken, is_interrupt_routed, is_handler_busy, had_changes[MODEL_ROOT_PORTS];
    struct {
        uint8_t *bytes;
        uint64_t address;
        size_t size;
    } allocations[ALLOCATION_LIMIT];
    size_t allocations_end;
} board;

#define REGISTER(offset) board.registers[(offset) / 4]

static uint64_t register64(uint32_t offset) {
    return REGISTER(offset) | (uint64_t)REGISTER(offset + 4) << 32;
}

// Addresses are never used twice, so DMA to freed memory is seen.
static void *allocate(size_t size, uint64_t base) {
    size_t i = 0;
    while (board.allocations[i].bytes)
        i++;
    board.allocations_end = MAX(board.allocations_end, i + 1);
    board.allocations[i].address = base + board.last_address;
    board.last_address += align_up(size, 4096) + 4096;
    board.allocations[i].size = size;
    usb_model.live_allocations++;
    return board.allocations[i].bytes = calloc(1, size);
}

void *usb_platform_allocate(size_t size) {
    if (usb_model.failing_allocation && --usb_model.failing_allocation == 0)
        return NULL;
    return allocate(size, usb_model.options.has_32_bit_dma ? MIB : 8 * GIB);
}

void *model_allocate_high(size_t size) {
    board.last_address = align_up(board.last_address, 64 * KIB) + 4096;
    return allocate(size, 8 * GIB);
}

static size_t allocation_of(const void *memory) {
    for (size_t i = 0; i < board.allocations_end; i++)
        if ((uintptr_t)memory - (uintptr_t)board.allocations[i].bytes < board.allocations[i].size)
            return i;
    panic("the driver names memory that it does not have");
}

void usb_platform_free(void *memory, size_t size) {
    size_t i = allocation_of(memory);
    CHECK_EQUAL(size, board.allocations[i].size);
    free(memory);
    memset(&board.allocations[i], 0, sizeof board.allocations[i]);
    usb_model.live_allocations--;
}

uint64_t usb_platform_address(const void *memory) {
    size_t i = allocation_of(memory);
    return board.allocations[i].address + ((const uint8_t *)memory - board.allocations[i].bytes);
}

void *model_dma(uint64_t address, size_t size) {
    CHECK(usb_model.is_dma_allowed);
    CHECK(!usb_model.options.has_32_bit_dma || address + size <= 4 * GIB);
    for (size_t i = 0; i < board.allocations_end; i++)
        if (address >= board.allocations[i].address &&
            address + size <= board.allocations[i].address + board.allocations[i].size)
            return board.allocations[i].bytes + (address - board.allocations[i].address);
    panic("DMA at %#lx, which is not the driver's", address);
}

void model_post_event(unsigned type, uint64_t parameter, uint32_t status, uint32_t control) {
    const uint64_t *segment = model_dma(register64(ERSTBA), 16);
    ModelTrb *event = model_dma(segment[0] + 16 * controller.event_count % (16 * segment[1]), 16);
    *event = (ModelTrb){parameter, status, control | type << 10 | !(controller.event_count / segment[1] % 2)};
    controller.event_count++;
    CHECK(segment[0] + 16 * controller.event_count % (16 * segment[1]) != (register64(ERDP) & ~15UL)); // full
}

static bool has_events(void) {
    const uint64_t *segment = model_dma(register64(ERSTBA), 16);
    return segment[0] + 16 * controller.event_count % (16 * segment[1]) != (register64(ERDP) & ~15UL);
}

static bool has_changes(const ModelPort *port) {
    return port->connection_changed || port->reset_changed;
}

static void advance(void) {
    if (board.hand_off_time && usb_model.now >= board.hand_off_time && !usb_model.options.firmware_hangs)
        REGISTER(LEGACY) &= ~FIRMWARE_OWNS;
    for (unsigned i = 0; i < MODEL_ROOT_PORTS; i++)
        model_advance_port(&usb_model.ports[i]);
    if (!controller.is_running || !controller.context_table || !usb_model.is_dma_allowed)
        return;
    for (unsigned i = 0; i < MODEL_ROOT_PORTS; i++) {
        if (has_changes(&usb_model.ports[i]) && !board.had_changes[i])
            model_post_event(34, (i + 1) << 24, 1 << 24, 0);
        board.had_changes[i] = has_changes(&usb_model.ports[i]);
    }
    model_run_rings();
    if (REGISTER(USBCMD) & 4 && REGISTER(IMAN) & 2 && !board.is_handler_busy && has_events()) {
        board.is_handler_busy = true;
        if (board.is_interrupt_routed && !usb_model.options.loses_interrupts) {
            usb_model.host.has_interrupted = true;
            board.is_woken = true;
        }
    }
}

static uint32_t read_port(unsigned index) {
    const ModelPort *port = &usb_model.ports[index];
    unsigned link = port->is_powered && port->is_inactive ? 6 : port->is_enabled ? 0 : 5;
    return port->is_connected | port->is_enabled << 1 | (port->reset_end != 0) << 4 | link << 5 |
           port->is_powered << 9 | (port->is_enabled ? port->device->speed << 10 : 0) |
           port->connection_changed << 17 | port->reset_changed << 21;
}

static bool is_resetting(uint64_t duration) {
    CHECK(!board.reset_time || usb_model.now >= board.reset_time + MILLISECOND); // Intel's would hang
    return board.reset_time &&
           (usb_model.options.never_resets || usb_model.now < board.reset_time + duration);
}

uint32_t usb_platform_read(UsbHost *host, uint32_t offset) {
    CHECK(host->is_entered);
    if (usb_model.options.is_absent)
        return UINT32_MAX;
    if (offset >= PORTS && offset < PORTS + 16 * MODEL_ROOT_PORTS)
        return read_port((offset - PORTS) / 16);
    switch (offset) {
    case USBCMD: return REGISTER(USBCMD) | is_resetting(3 * MILLISECOND) << 1;
    case USBSTS: return (!controller.is_running) | is_resetting(8 * MILLISECOND) << 11;
    case CRCR: return controller.commands.is_running << 3;
    default: return REGISTER(offset);
    }
}

static void write_port(unsigned index, uint32_t value) {
    ModelPort *port = &usb_model.ports[index];
    CHECK(index >= 2 || !(value & 2)); // that would turn a USB 3 port off for good
    model_power_port(port, value >> 9 & 1);
    port->is_enabled &= !(value & 2);
    port->connection_changed &= !(value >> 17 & 1);
    port->reset_changed &= !(value >> 21 & 1);
    board.had_changes[index] &= has_changes(port);
    if (value & (1U << 4 | 1U << 31))
        model_reset_port(port, value >> 31);
}

static void reset_controller(void) {
    CHECK(!controller.is_running);
    controller = (ModelController){0};
    REGISTER(IMAN) = REGISTER(USBCMD) = 0;
    board.reset_time = usb_model.now;
    board.is_handler_busy = board.is_interrupt_routed = false;
    usb_model.controller_resets++;
    for (unsigned i = 0; i < MODEL_ROOT_PORTS; i++)
        model_power_port(&usb_model.ports[i], false);
}

static void run_controller(void) {
    CHECK(REGISTER(CONFIG) > 0 && REGISTER(ERSTSZ) == 1);
    CHECK((register64(DCBAAP) | register64(ERSTBA)) % 64 == 0);
    controller.context_table = register64(DCBAAP);
    const uint64_t *contexts = model_dma(controller.context_table, 8 * (MODEL_SLOTS + 1));
    for (unsigned i = 0; i < usb_model.options.scratchpad_count; i++) {
        uint64_t page = *(const uint64_t *)model_dma(contexts[0] + 8 * i, 8);
        uint8_t *bytes = model_dma(page, 4096);
        CHECK(page % 4096 == 0 && bytes[0] == 0);
        memset(bytes, 0xa5, 4096);
    }
}

static void write_command(uint32_t value) {
    if (value & 2) {
        reset_controller();
        return;
    }
    if (value & 1 && !controller.is_running)
        run_controller();
    controller.is_running = value & 1 || (controller.is_running && usb_model.options.never_halts);
}

void usb_platform_write(UsbHost *host, uint32_t offset, uint32_t value) {
    CHECK(host->is_entered);
    if (usb_model.options.is_absent)
        return;
    if (offset == LEGACY && value & SYSTEM_OWNS && !board.hand_off_time)
        board.hand_off_time = usb_model.now + 30 * MILLISECOND;
    if (offset < LEGACY) {
        CHECK(offset >= OPERATIONAL && !is_resetting(8 * MILLISECOND));
        CHECK((REGISTER(LEGACY) & (FIRMWARE_OWNS | SYSTEM_OWNS)) == SYSTEM_OWNS &&
              !(REGISTER(LEGACY + 4) & SMI_ENABLES));
    }
    REGISTER(offset) = offset == USBCMD ? value & ~2U : value;
    if (offset == USBCMD)
        write_command(value);
    else if (offset == CRCR + 4)
        model_control_commands(register64(CRCR));
    else if (offset == ERDP + 4 && REGISTER(ERDP) & 8)
        board.is_handler_busy = false;
    else if (offset >= PORTS && offset < PORTS + 16 * MODEL_ROOT_PORTS)
        write_port((offset - PORTS) / 16, value);
    else if (offset >= DOORBELLS && offset < LEGACY)
        model_ring_doorbell((offset - DOORBELLS) / 4, value);
}

void usb_platform_claim_ports(UsbHost *host UNUSED) {
    CHECK(!(REGISTER(LEGACY) & FIRMWARE_OWNS));
}

void usb_platform_allow_dma(UsbHost *host UNUSED, bool is_allowed) {
    usb_model.is_dma_allowed = is_allowed;
}

bool usb_platform_route_interrupt(UsbHost *host UNUSED) {
    return board.is_interrupt_routed = !usb_model.options.has_no_interrupts;
}

uint64_t usb_platform_now(void) {
    return usb_model.now;
}

static void pass_time(bool (*done)(void *), void *argument, uint64_t deadline) {
    for (usb_model.now += MICROSECOND, advance(); !done(argument) && usb_model.now < deadline; advance())
        usb_model.now = MIN(deadline, usb_model.now + MILLISECOND);
}

static bool is_woken(void *unused UNUSED) {
    return board.is_woken;
}

void usb_platform_sleep(UsbHost *host, uint64_t deadline) {
    CHECK(!host->is_entered && thread_current()->preemption_deferrals == 0);
    if (usb_model.while_thread_sleeps)
        usb_model.while_thread_sleeps();
    pass_time(is_woken, NULL, deadline);
    board.is_woken = false;
}

void usb_platform_wake(UsbHost *host UNUSED) {
    CHECK(!usb_model.has_panicked);
    board.is_woken = true;
}

void usb_platform_poll(bool (*done)(void *argument), void *argument, uint64_t duration) {
    pass_time(done, argument, usb_model.now + duration);
}

bool usb_platform_has_panicked(void) {
    return usb_model.has_panicked;
}

void usb_platform_warn(const char *line) {
    size_t length = strlen(usb_model.warnings);
    snprintf(usb_model.warnings + length, sizeof usb_model.warnings - length, "%s\n", line);
}

void model_run_thread(uint64_t duration) {
    for (uint64_t end = usb_model.now + duration; usb_model.now < end;) {
        if (usb_model.now >= controller.next_round || board.is_woken) {
            board.is_woken = false;
            controller.next_round = usb_host_serve(&usb_model.host);
            usb_model.rounds++;
        }
        pass_time(is_woken, NULL, MIN(controller.next_round, end));
    }
}

// As firmware leaves it: running, and the firmware's.
void model_begin(ModelOptions options) {
    static const uint32_t protocols[] = {0x03000402, 0x20425355, 0x0201, 0,
                                         0x02000002, 0x20425355, 0x0403, 0};
    unsigned scratchpads = options.scratchpad_count;
    usb_model = (Model){.options = options, .host.name = "model", .now = SECOND, .is_dma_allowed = true};
    controller = (ModelController){.is_running = true};
    memset(&board, 0, sizeof board);
    REGISTER(0x00) = 0x0110 << 16 | OPERATIONAL;
    REGISTER(0x04) = MODEL_ROOT_PORTS << 24 | 1 << 8 | MODEL_SLOTS;
    REGISTER(0x08) = (scratchpads & 31) << 27 | (scratchpads >> 5) << 21;
    REGISTER(0x10) = LEGACY / 4 << 16 | 8 | options.has_large_contexts << 2 | !options.has_32_bit_dma;
    REGISTER(0x14) = DOORBELLS;
    REGISTER(0x18) = RUNTIME;
    REGISTER(USBCMD) = REGISTER(PAGESIZE) = 1;
    REGISTER(LEGACY) = FIRMWARE_OWNS | (PROTOCOLS - LEGACY) / 4 << 8 | 1;
    REGISTER(LEGACY + 4) = SMI_ENABLES;
    memcpy(&REGISTER(PROTOCOLS), protocols, sizeof protocols);
}

void model_end(void) {
    Xhci *xhci = usb_model.host.xhci;
    usb_host_enter(&usb_model.host);
    xhci_stop(xhci, ECANCELED);
    if (xhci->root_hub)
        usb_hub_destroy(xhci->root_hub);
    xhci_destroy(xhci);
    usb_model.host.xhci = NULL;
    usb_host_leave(&usb_model.host);
    CHECK(usb_model.live_allocations == 0 || usb_model.has_panicked);
    while (board.allocations_end > 0)
        free(board.allocations[--board.allocations_end].bytes);
    model_free_devices();
}
