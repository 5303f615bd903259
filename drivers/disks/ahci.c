#include "drivers/disks/ahci.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/x86_64/device.h"

enum { PORT_LIMIT = 32, REGISTERS_BASE = 5 };

typedef struct {
    uint32_t command_list[2], received_frames[2], interrupts, enabled_interrupts, command, reserved;
    uint32_t task_file, signature, link_status, link_control, link_errors, queued, issued, further[17];
} PortRegisters;

typedef struct {
    uint32_t capabilities, control, interrupts, implemented_ports, version, unused[4];
    uint32_t further_capabilities, ownership, further[53];
    PortRegisters ports[PORT_LIMIT];
} Registers;

_Static_assert(sizeof(PortRegisters) == 0x80 && offsetof(Registers, ownership) == 0x28 &&
                   offsetof(Registers, ports) == 0x100,
               "section 3");

#define CAPABLE_OF_64_BITS (1U << 31)
#define CONTROL_AHCI_ENABLED (1U << 31)
enum {
    CAPABLE_OF_HAND_OFF = 1,
    VERSION_1_2 = 0x10200,
    OWNED_BY_BIOS = 1,
    OWNED_BY_SYSTEM = 2,
    BIOS_IS_BUSY = 1 << 4
};
enum { PORT_START = 1, PORT_SPIN_UP = 2, PORT_POWER_ON = 4, PORT_RECEIVE = 1 << 4 };
enum { PORT_IS_RECEIVING = 1 << 14, PORT_IS_RUNNING = 1 << 15, FATAL_INTERRUPTS = 0xf << 27 };
enum { LINK_DETECTION = 0xf, LINK_HAS_DEVICE = 1, LINK_ESTABLISHED = 3, LINK_RESET = 1 };
enum { TASK_ERROR = 0x01, TASK_IS_UNDER_WAY = 0x88, SIGNATURE_DISK = 0x101 }; // ERR; BSY or DRQ
enum { FRAME_TO_DEVICE = 0x27, FRAME_HAS_COMMAND = 0x80, DEVICE_USES_LBA = 0x40, HEADER_WRITES = 1 << 6 };
enum { ATA_IDENTIFY = 0xec, SHORT_ADDRESS_TRANSFER_LIMIT = 256 };

// Sections 10.1.2, 10.4.2 and 10.6.3. The SATA specification gives a device 10 ms to show itself.
#define STOP_TIME (500 * MILLISECOND)
#define RESET_TIME (2 * MILLISECOND)
#define DETECTION_TIME (20 * MILLISECOND)
#define LINK_TIME SECOND
#define BIOS_ANSWER_TIME (25 * MILLISECOND)
#define BIOS_BUSY_TIME (2 * SECOND)

typedef struct {
    uint8_t type, flags, command, features, low_sector[3], device, high_sector[3], high_features;
    uint16_t count;
    uint8_t further[6];
} CommandFrame;

// Words of the answer to IDENTIFY DEVICE (ACS-3, table 45).
enum { WORD_MODEL = 27, WORD_SHORT_COUNT = 60, WORD_COMMANDS = 83, WORD_LONG_COUNT = 100 };
enum { WORD_SECTOR_SIZES = 106, WORD_SECTOR_WORDS = 117, MODEL_SIZE = 40 };
enum {
    WORD_VALIDITY = 3 << 14,
    WORD_IS_VALID = 1 << 14,
    HAS_LONG_ADDRESSES = 1 << 10,
    HAS_LONG_SECTORS = 1 << 12
};

// What the controller reads and writes for a port. Only the first slot of the list is used.
typedef struct {
    struct {
        uint16_t flags, region_count;
        volatile uint32_t transferred;
        uint32_t table[2], reserved[4];
    } command_list[32];
    uint8_t received_frames[256];
    struct {
        CommandFrame frame;
        _Alignas(128) uint32_t address[2];
        uint32_t reserved, size_less_one;
    } table;
    uint16_t identity[256];
} SharedMemory;

_Static_assert(sizeof(CommandFrame) == 20 && offsetof(SharedMemory, received_frames) == 0x400 &&
                   offsetof(SharedMemory, table.address) == 0x580,
               "section 4.2");

typedef struct {
    uint8_t read, write, flush;
} Commands;

static const Commands short_commands = {0xc8, 0xca, 0xe7}, long_commands = {0x25, 0x35, 0xea};

typedef struct {
    BlockDevice disk;
    struct Controller *controller;
    volatile PortRegisters *registers;
    SharedMemory *shared;
    const Commands *commands;
    bool is_running, has_failed;
} Port;

typedef struct Controller {
    struct Controller *next;
    PciFunction function;
    volatile Registers *registers;
    Port ports[PORT_LIMIT];
} Controller;

static Controller *controllers;

// Ports

static bool has_link(const Port *port) {
    return (port->registers->link_status & LINK_DETECTION) == LINK_ESTABLISHED;
}

static bool clear_and_wait(Port *port, uint32_t request, uint32_t state) {
    port->registers->command &= ~request;
    return block_wait_for_bits(&port->registers->command, state, 0, STOP_TIME);
}

static bool stop(Port *port) {
    port->is_running = false;
    return clear_and_wait(port, PORT_START, PORT_IS_RUNNING) &&
           clear_and_wait(port, PORT_RECEIVE, PORT_IS_RECEIVING);
}

static void reset_link(Port *port) {
    port->registers->link_control = (port->registers->link_control & ~LINK_DETECTION) | LINK_RESET;
    block_delay(RESET_TIME);
    port->registers->link_control &= ~LINK_DETECTION;
}

static bool can_reach(const Port *port, const void *memory, size_t size) {
    return (port->controller->registers->capabilities & CAPABLE_OF_64_BITS) ||
           device_physical_address(memory) + size <= 4 * GIB;
}

static Status give_memory(Port *port) {
    if (!port->shared && !(port->shared = device_allocate(sizeof *port->shared)))
        return ENOMEM;
    if (!can_reach(port, port->shared, sizeof *port->shared))
        return ENOTSUP;
    block_set_address(port->registers->command_list, device_physical_address(port->shared->command_list));
    block_set_address(port->registers->received_frames,
                      device_physical_address(port->shared->received_frames));
    block_set_address(port->shared->command_list[0].table, device_physical_address(&port->shared->table));
    return STATUS_OK;
}

static Status wait_for_link(Port *port) {
    const volatile uint32_t *status = &port->registers->link_status;
    if (!block_wait_for_bits(status, LINK_HAS_DEVICE, LINK_HAS_DEVICE, DETECTION_TIME))
        return ENODEV;
    return block_wait_for_bits(status, LINK_DETECTION, LINK_ESTABLISHED, LINK_TIME) ? STATUS_OK : ETIMEDOUT;
}

// The device's first frame is held back until the link's errors are cleared.
static Status wait_for_device(Port *port) {
    volatile PortRegisters *registers = port->registers;
    Status status = wait_for_link(port);
    if (status == ENODEV)
        return status;
    if (status != STATUS_OK || port->has_failed || (registers->task_file & TASK_IS_UNDER_WAY) ||
        registers->signature == UINT32_MAX) {
        reset_link(port);
        if (!block_wait_for_bits(&registers->link_status, LINK_DETECTION, LINK_ESTABLISHED, LINK_TIME))
            return ETIMEDOUT;
    }
    registers->link_errors = UINT32_MAX;
    return block_wait_for_bits(&registers->task_file, TASK_IS_UNDER_WAY, 0, BLOCK_TIME_OUT) ? STATUS_OK
                                                                                            : ETIMEDOUT;
}

// ENODEV if the port has no disk.
static Status start(Port *port) {
    volatile PortRegisters *registers = port->registers;
    if (!stop(port)) {
        reset_link(port);
        if (!stop(port))
            return ETIMEDOUT;
    }
    RETURN_IF_FAILED(give_memory(port));
    registers->enabled_interrupts = 0;
    registers->command |= PORT_RECEIVE;
    registers->command |= PORT_SPIN_UP | PORT_POWER_ON;
    RETURN_IF_FAILED(wait_for_device(port));
    if (registers->signature != SIGNATURE_DISK)
        return ENODEV;
    registers->command |= PORT_START;
    port->is_running = true;
    port->has_failed = false;
    return STATUS_OK;
}

// Commands

static bool has_ended(void *argument) {
    const Port *port = argument;
    return !(port->registers->issued & 1) || (port->registers->interrupts & FATAL_INTERRUPTS) ||
           !has_link(port);
}

static Status issue(Port *port) {
    volatile PortRegisters *registers = port->registers;
    registers->interrupts = registers->interrupts;
    __atomic_thread_fence(__ATOMIC_RELEASE); // partner: the controller, which then reads the command
    registers->issued = 1;
    if (!block_wait_until(has_ended, port, BLOCK_TIME_OUT))
        return ETIMEDOUT;
    if (!has_link(port))
        return ENODEV;
    return (registers->interrupts & FATAL_INTERRUPTS) || (registers->task_file & TASK_ERROR) ? EIO
                                                                                             : STATUS_OK;
}

static Status execute(Port *port, CommandFrame frame, const void *buffer, size_t size, bool writes) {
    if (!port->is_running)
        return ENODEV;
    if (size > 0 && !can_reach(port, buffer, size))
        return ENOTSUP;
    SharedMemory *shared = port->shared;
    frame.type = FRAME_TO_DEVICE;
    frame.flags = FRAME_HAS_COMMAND;
    shared->table.frame = frame;
    block_set_address(shared->table.address, size > 0 ? device_physical_address(buffer) : 0);
    shared->table.size_less_one = size > 0 ? size - 1 : 0;
    shared->command_list[0].flags = sizeof frame / sizeof(uint32_t) | (writes ? HEADER_WRITES : 0);
    shared->command_list[0].region_count = size > 0;
    shared->command_list[0].transferred = 0;
    Status status = issue(port);
    port->has_failed = status != STATUS_OK;
    if (port->has_failed && !stop(port))
        pci_stop_transfers(port->controller->function);
    return status;
}

static CommandFrame frame_for(const Port *port, uint8_t command, uint64_t sector, size_t count) {
    CommandFrame frame = {
        .command = command, .low_sector = {sector, sector >> 8, sector >> 16}, .device = DEVICE_USES_LBA};
    if (port->commands == &short_commands) {
        frame.device |= sector >> 24 & 0xf;
        frame.count = (uint8_t)count; // zero stands for 256
    } else {
        memcpy(frame.high_sector, (uint8_t[]){sector >> 24, sector >> 32, sector >> 40},
               sizeof frame.high_sector);
        frame.count = count;
    }
    return frame;
}

static Status transfer(Port *port, bool writes, uint64_t sector, size_t count, const char *buffer) {
    uint8_t command = writes ? port->commands->write : port->commands->read;
    size_t limit = port->commands == &short_commands ? SHORT_ADDRESS_TRANSFER_LIMIT : count;
    for (size_t done = 0; done < count; done += limit) {
        size_t part = MIN(count - done, limit);
        RETURN_IF_FAILED(execute(port, frame_for(port, command, sector + done, part),
                                 buffer + done * port->disk.sector_size, part * port->disk.sector_size,
                                 writes));
    }
    return STATUS_OK;
}

static Status read_sectors(BlockDevice *disk, uint64_t sector, size_t count, void *buffer) {
    return transfer((Port *)disk, false, sector, count, buffer);
}

static Status write_sectors(BlockDevice *disk, uint64_t sector, size_t count, const void *buffer) {
    return transfer((Port *)disk, true, sector, count, buffer);
}

static Status flush(BlockDevice *disk) {
    Port *port = (Port *)disk;
    return execute(port, frame_for(port, port->commands->flush, 0, 0), NULL, 0, false);
}

static const BlockOperations operations = {read_sectors, write_sectors, flush};

// Finding disks

static uint64_t number_in(const uint16_t *words, size_t count) {
    uint64_t number = 0;
    memcpy(&number, words, count * sizeof *words);
    return number;
}

static bool announces(uint16_t word, uint16_t feature) {
    return (word & WORD_VALIDITY) == WORD_IS_VALID && (word & feature);
}

static Status identify(Port *port, unsigned number) {
    const uint16_t *words = port->shared->identity;
    RETURN_IF_FAILED(
        execute(port, (CommandFrame){.command = ATA_IDENTIFY}, words, sizeof port->shared->identity, false));
    bool is_long = announces(words[WORD_COMMANDS], HAS_LONG_ADDRESSES);
    port->commands = is_long ? &long_commands : &short_commands;
    port->disk.sector_count =
        is_long ? number_in(words + WORD_LONG_COUNT, 4) : number_in(words + WORD_SHORT_COUNT, 2);
    port->disk.sector_size = announces(words[WORD_SECTOR_SIZES], HAS_LONG_SECTORS)
                                 ? 2 * number_in(words + WORD_SECTOR_WORDS, 2)
                                 : BLOCK_SMALLEST_SECTOR;
    char model[MODEL_SIZE];
    for (size_t i = 0; i < sizeof model; i++)
        model[i] = ((const char *)(words + WORD_MODEL))[i ^ 1];
    snprintf(port->disk.model, sizeof port->disk.model, "SATA port %u: %.*s", number,
             block_text_length(model, sizeof model), model);
    return STATUS_OK;
}

static Status visit_port(Controller *controller, unsigned number, BlockVisitor *visit, void *argument) {
    Port *port = &controller->ports[number];
    port->disk.operations = &operations;
    port->controller = controller;
    port->registers = &controller->registers->ports[number];
    Status status = port->is_running && has_link(port) ? STATUS_OK : start(port);
    if (status == STATUS_OK)
        status = identify(port, number);
    if (status == STATUS_OK)
        visit(&port->disk, argument);
    return status == ENODEV ? STATUS_OK : status;
}

// A BIOS that never lets go is overruled, as section 10.6.3 allows.
static void take_from_bios(volatile Registers *registers) {
    if (registers->version < VERSION_1_2 || !(registers->further_capabilities & CAPABLE_OF_HAND_OFF))
        return;
    registers->ownership |= OWNED_BY_SYSTEM;
    if (!block_wait_for_bits(&registers->ownership, OWNED_BY_BIOS | BIOS_IS_BUSY, 0, BIOS_ANSWER_TIME))
        block_wait_for_bits(&registers->ownership, OWNED_BY_BIOS | BIOS_IS_BUSY, 0, BIOS_BUSY_TIME);
}

// The controller is not reset, which would make all of its disks start again.
static Status take_over(Controller *controller) {
    pci_enable(controller->function);
    if (!controller->registers)
        controller->registers = pci_map(controller->function, REGISTERS_BASE, 0, sizeof(Registers));
    if (!controller->registers || controller->registers->version == UINT32_MAX)
        return ENODEV;
    take_from_bios(controller->registers);
    controller->registers->control = CONTROL_AHCI_ENABLED;
    return STATUS_OK;
}

static Controller *controller_at(PciFunction function) {
    Controller **link = &controllers;
    while (*link && !pci_is_same((*link)->function, function))
        link = &(*link)->next;
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->function = function;
    return *link;
}

Status ahci_find_disks(PciFunction function, BlockVisitor *visit, void *argument) {
    Controller *controller = controller_at(function);
    if (!controller)
        return ENOMEM;
    RETURN_IF_FAILED(take_over(controller));
    Status failure = STATUS_OK;
    for (uint32_t ports = controller->registers->implemented_ports; ports; ports &= ports - 1) {
        Status status = visit_port(controller, __builtin_ctz(ports), visit, argument);
        failure = failure != STATUS_OK ? failure : status;
    }
    return failure;
}
