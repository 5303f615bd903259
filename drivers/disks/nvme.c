#include "drivers/disks/nvme.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/virtual.h"
#include "kernel/x86_64/device.h"

// Registers of 64 bits are accessed by halves, which every controller allows.
typedef struct {
    uint32_t capabilities[2], version, interrupt_mask_set, interrupt_mask_clear, configuration, reserved;
    uint32_t status, subsystem_reset, admin_queue_sizes, admin_submissions[2], admin_completions[2];
} Registers;

typedef struct {
    uint8_t opcode, flags;
    uint16_t id;
    uint32_t namespace_id;
    uint64_t reserved, metadata, pages[2];
    uint32_t words[6]; // command dwords 10 to 15
} Command;

typedef struct {
    uint32_t result, reserved;
    uint16_t submission_head, submission_queue, id, status; // the phase is bit 0 of the status
} Completion;

_Static_assert(sizeof(Registers) == 0x38 && sizeof(Command) == 64 && sizeof(Completion) == 16,
               "sections 3.1 and 4");

enum { ADMIN_QUEUE, IO_QUEUE, QUEUE_COUNT, QUEUE_SIZE = 32, DOORBELLS = 0x1000 };
enum {
    CAPABLE_STRIDE = 0xf,
    CAPABLE_OF_NVM = 1 << 5,
    CAPABLE_SMALLEST_PAGE = 0xf << 16
}; // in the upper half
enum { CONFIGURE_ENABLED = 1, CONFIGURE_ENTRY_SIZES = 6 << 16 | 4 << 20, IS_READY = 1, HAS_FAILED = 2 };
enum { CONFIGURE_SHUTDOWN = 1 << 14, SHUTDOWN_STATE = 3 << 2, HAS_SHUT_DOWN = 2 << 2 };
enum { DELETE_SUBMISSIONS = 0x00, CREATE_SUBMISSIONS = 0x01, DELETE_COMPLETIONS = 0x04 };
enum { CREATE_COMPLETIONS = 0x05, IDENTIFY = 0x06, SET_FEATURES = 0x09 };
enum { FLUSH = 0x00, WRITE = 0x01, READ = 0x02 };
enum { IDENTIFY_NAMESPACE, IDENTIFY_CONTROLLER, IDENTIFY_ACTIVE_NAMESPACES };
enum { FEATURE_QUEUE_COUNT = 7, QUEUE_IS_CONTIGUOUS = 1, VERSION_1_1 = 0x10100 };
enum {
    CODE_MASK = 0x7ff,
    CODE_INVALID_NAMESPACE = 0x00b,
    CODE_WRITE_PROTECTED = 0x020,
    CODE_READ_ONLY = 0x182
};
enum { NAMESPACES_PER_LIST = 1024 };
#define READY_TIME_UNIT (500 * MILLISECOND)

typedef struct __attribute__((packed)) {
    uint8_t before_model[24];
    char model[40];
    uint8_t before_transfer_limit[13], transfer_limit; // as a power of two, in pages; zero for none
    uint8_t before_namespace_count[438];
    uint32_t namespace_count;
    uint8_t before_write_cache[5], write_cache;
} ControllerIdentity;

typedef struct __attribute__((packed)) {
    uint64_t sector_count;
    uint8_t before_format[18], format, before_formats[101];
    struct {
        uint16_t metadata_size;
        uint8_t sector_shift, performance;
    } formats[64];
} NamespaceIdentity;

_Static_assert(offsetof(ControllerIdentity, write_cache) == 525 &&
                   offsetof(NamespaceIdentity, formats) == 128,
               "section 5.15.2");

// What the controller reads and writes, a page each.
typedef struct {
    struct {
        _Alignas(SMALL_PAGE_SIZE) Command submissions[QUEUE_SIZE];
        _Alignas(SMALL_PAGE_SIZE) volatile Completion completions[QUEUE_SIZE];
    } queues[QUEUE_COUNT];
    _Alignas(SMALL_PAGE_SIZE) uint64_t page_list[BLOCK_TRANSFER_LIMIT / SMALL_PAGE_SIZE];
    _Alignas(SMALL_PAGE_SIZE) uint32_t namespace_ids[NAMESPACES_PER_LIST];
    _Alignas(SMALL_PAGE_SIZE) union {
        ControllerIdentity controller;
        NamespaceIdentity namespace;
    } identity;
} SharedMemory;

typedef struct Controller {
    struct Controller *next;
    PciFunction function;
    volatile Registers *registers;
    volatile char *doorbells;
    size_t doorbell_stride, transfer_limit;
    SharedMemory *shared;
    unsigned queue_size;
    uint64_t command_counts[QUEUE_COUNT];
    bool is_running;
    ControllerIdentity identity;
    struct Namespace *namespaces;
} Controller;

typedef struct Namespace {
    BlockDevice disk;
    struct Namespace *next;
    Controller *controller;
    uint32_t id;
} Namespace;

typedef struct {
    const volatile Completion *completion;
    bool phase;
} Awaited;

static Controller *controllers;

// Commands

static bool wait_until_ready_is(Controller *controller, uint32_t value) {
    uint64_t limit = ((controller->registers->capabilities[0] >> 24) + 1) * READY_TIME_UNIT;
    return block_wait_for_bits(&controller->registers->status, IS_READY, value, limit);
}

static Status disable(Controller *controller) {
    controller->is_running = false;
    controller->registers->configuration = 0;
    return wait_until_ready_is(controller, 0) ? STATUS_OK : ETIMEDOUT;
}

static bool has_completed(void *argument) {
    const Awaited *awaited = argument;
    // Partner: the controller, which writes the data before the completion.
    return (__atomic_load_n(&awaited->completion->status, __ATOMIC_ACQUIRE) & 1) == awaited->phase;
}

static void ring(Controller *controller, unsigned doorbell, uint32_t position) {
    __atomic_thread_fence(__ATOMIC_RELEASE); // partner: the controller, which then reads the queue
    *(volatile uint32_t *)(controller->doorbells + doorbell * controller->doorbell_stride) = position;
}

static Status status_from(unsigned code) {
    switch (code) {
    case 0: return STATUS_OK;
    case CODE_INVALID_NAMESPACE: return ENODEV;
    case CODE_WRITE_PROTECTED:
    case CODE_READ_ONLY: return EROFS;
    default: return EIO;
    }
}

static Status execute(Controller *controller, unsigned queue, Command command) {
    if (!controller->is_running)
        return ENODEV;
    uint64_t count = controller->command_counts[queue]++;
    unsigned position = count % controller->queue_size, next = (position + 1) % controller->queue_size;
    command.id = position;
    controller->shared->queues[queue].submissions[position] = command;
    ring(controller, 2 * queue, next);
    Awaited awaited = {&controller->shared->queues[queue].completions[position],
                       count / controller->queue_size % 2 == 0};
    if (!block_wait_until(has_completed, &awaited, BLOCK_TIME_OUT)) {
        disable(controller);
        pci_stop_transfers(controller->function);
        return ETIMEDOUT;
    }
    Status status = status_from(awaited.completion->status >> 1 & CODE_MASK);
    ring(controller, 2 * queue + 1, next);
    return status;
}

static Status administer(Controller *controller, uint8_t opcode, const volatile void *page, uint32_t first,
                         uint32_t second) {
    uint64_t address = page ? device_physical_address((const void *)page) : 0;
    return execute(controller, ADMIN_QUEUE,
                   (Command){.opcode = opcode, .pages = {address}, .words = {first, second}});
}

static Status identify(Controller *controller, uint32_t subject, uint32_t namespace_id, void *page) {
    return execute(controller, ADMIN_QUEUE,
                   (Command){.opcode = IDENTIFY,
                             .namespace_id = namespace_id,
                             .pages = {device_physical_address(page)},
                             .words = {subject}});
}

// Disks

// The command holds the first page, and then the second, or a list of the rest (section 4.3).
static uint64_t further_pages(Controller *controller, uint64_t address, size_t size) {
    if (size <= 2 * SMALL_PAGE_SIZE)
        return size > SMALL_PAGE_SIZE ? address + SMALL_PAGE_SIZE : 0;
    for (size_t page = 1; page * SMALL_PAGE_SIZE < size; page++)
        controller->shared->page_list[page - 1] = address + page * SMALL_PAGE_SIZE;
    return device_physical_address(controller->shared->page_list);
}

static Status transfer(BlockDevice *disk, uint8_t opcode, uint64_t sector, size_t count, const void *buffer) {
    const Namespace *namespace = (Namespace *)disk;
    Controller *controller = namespace->controller;
    for (uint64_t address = device_physical_address(buffer); count > 0;) {
        size_t part = MIN(count, controller->transfer_limit / disk->sector_size),
               size = part * disk->sector_size;
        RETURN_IF_FAILED(execute(controller, IO_QUEUE,
                                 (Command){.opcode = opcode,
                                           .namespace_id = namespace->id,
                                           .pages = {address, further_pages(controller, address, size)},
                                           .words = {sector, sector >> 32, part - 1}}));
        address += size;
        sector += part;
        count -= part;
    }
    return STATUS_OK;
}

static Status read_sectors(BlockDevice *disk, uint64_t sector, size_t count, void *buffer) {
    return transfer(disk, READ, sector, count, buffer);
}

static Status write_sectors(BlockDevice *disk, uint64_t sector, size_t count, const void *buffer) {
    return transfer(disk, WRITE, sector, count, buffer);
}

static Status flush(BlockDevice *disk) {
    const Namespace *namespace = (Namespace *)disk;
    if (!(namespace->controller->identity.write_cache & 1))
        return STATUS_OK;
    return execute(namespace->controller, IO_QUEUE,
                   (Command){.opcode = FLUSH, .namespace_id = namespace->id});
}

static const BlockOperations operations = {read_sectors, write_sectors, flush};

static Namespace *namespace_with(Controller *controller, uint32_t id) {
    Namespace **link = &controller->namespaces;
    while (*link && (*link)->id != id)
        link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (Namespace){.disk.operations = &operations, .controller = controller, .id = id};
    return *link;
}

// A format with metadata needs buffers for that, and is passed over.
static Status visit_namespace(Controller *controller, uint32_t id, BlockVisitor *visit, void *argument) {
    NamespaceIdentity *identity = &controller->shared->identity.namespace;
    RETURN_IF_FAILED(identify(controller, IDENTIFY_NAMESPACE, id, identity));
    unsigned format = (identity->format & 0xf) | (identity->format >> 1 & 0x30);
    if (identity->sector_count == 0 || identity->formats[format].metadata_size > 0)
        return STATUS_OK;
    Namespace *namespace = namespace_with(controller, id);
    if (!namespace)
        return ENOMEM;
    namespace->disk.sector_size = 1U << identity->formats[format].sector_shift % 32;
    namespace->disk.sector_count = identity->sector_count;
    snprintf(namespace->disk.model, sizeof namespace->disk.model, "NVMe namespace %u: %.*s", id,
             block_text_length(controller->identity.model, sizeof controller->identity.model),
             controller->identity.model);
    visit(&namespace->disk, argument);
    return STATUS_OK;
}

// Before version 1.1 there is no list, and the namespaces are numbered without gaps.
static Status list_namespaces(Controller *controller) {
    uint32_t *ids = controller->shared->namespace_ids;
    if (controller->registers->version >= VERSION_1_1)
        return identify(controller, IDENTIFY_ACTIVE_NAMESPACES, 0, ids);
    for (uint32_t i = 0; i < NAMESPACES_PER_LIST; i++)
        ids[i] = i < controller->identity.namespace_count ? i + 1 : 0;
    return STATUS_OK;
}

// Starting, as in section 7.6.1

// Disabling a controller that is still becoming ready has undefined results.
static Status reset(Controller *controller) {
    volatile Registers *registers = controller->registers;
    if ((registers->configuration & CONFIGURE_ENABLED) && !(registers->status & HAS_FAILED))
        wait_until_ready_is(controller, IS_READY);
    RETURN_IF_FAILED(disable(controller));
    memset(controller->shared, 0, sizeof *controller->shared);
    memset(controller->command_counts, 0, sizeof controller->command_counts);
    return STATUS_OK;
}

static Status enable(Controller *controller) {
    volatile Registers *registers = controller->registers;
    registers->admin_queue_sizes = (controller->queue_size - 1) << 16 | (controller->queue_size - 1);
    block_set_address(registers->admin_submissions,
                      device_physical_address(controller->shared->queues[ADMIN_QUEUE].submissions));
    block_set_address(
        registers->admin_completions,
        device_physical_address((const void *)controller->shared->queues[ADMIN_QUEUE].completions));
    registers->configuration = CONFIGURE_ENTRY_SIZES;
    registers->configuration = CONFIGURE_ENTRY_SIZES | CONFIGURE_ENABLED;
    controller->is_running = wait_until_ready_is(controller, IS_READY);
    return controller->is_running ? STATUS_OK : ETIMEDOUT;
}

static Status learn_limits(Controller *controller) {
    RETURN_IF_FAILED(identify(controller, IDENTIFY_CONTROLLER, 0, &controller->shared->identity));
    controller->identity = controller->shared->identity.controller;
    unsigned shift = controller->identity.transfer_limit;
    controller->transfer_limit = shift == 0 ? BLOCK_TRANSFER_LIMIT : SMALL_PAGE_SIZE << MIN(shift, 16);
    return STATUS_OK;
}

static Status create_queues(Controller *controller) {
    uint32_t size_and_id = (controller->queue_size - 1) << 16 | IO_QUEUE;
    RETURN_IF_FAILED(administer(controller, SET_FEATURES, NULL, FEATURE_QUEUE_COUNT, 0)); // counted from 0
    RETURN_IF_FAILED(administer(controller, CREATE_COMPLETIONS,
                                controller->shared->queues[IO_QUEUE].completions, size_and_id,
                                QUEUE_IS_CONTIGUOUS));
    return administer(controller, CREATE_SUBMISSIONS, controller->shared->queues[IO_QUEUE].submissions,
                      size_and_id, IO_QUEUE << 16 | QUEUE_IS_CONTIGUOUS);
}

static Status map_doorbells(Controller *controller) {
    uint32_t upper = controller->registers->capabilities[1];
    if (upper == UINT32_MAX)
        return ENODEV;
    if (!(upper & CAPABLE_OF_NVM) || (upper & CAPABLE_SMALLEST_PAGE))
        return ENOTSUP;
    controller->queue_size = MIN(QUEUE_SIZE, (controller->registers->capabilities[0] & 0xffff) + 1);
    controller->doorbell_stride = sizeof(uint32_t) << (upper & CAPABLE_STRIDE);
    if (!controller->doorbells)
        controller->doorbells =
            pci_map(controller->function, 0, DOORBELLS, 2 * QUEUE_COUNT * controller->doorbell_stride);
    return controller->doorbells ? STATUS_OK : ENOMEM;
}

static Status start(Controller *controller) {
    pci_enable(controller->function);
    if (!controller->registers &&
        !(controller->registers = pci_map(controller->function, 0, 0, sizeof(Registers))))
        return ENODEV;
    if (!controller->shared && !(controller->shared = device_allocate(sizeof *controller->shared)))
        return ENOMEM;
    RETURN_IF_FAILED(map_doorbells(controller));
    RETURN_IF_FAILED(reset(controller));
    RETURN_IF_FAILED(enable(controller));
    Status status = learn_limits(controller);
    if (status == STATUS_OK)
        status = create_queues(controller);
    controller->is_running = status == STATUS_OK;
    return status;
}

static Controller *controller_at(PciFunction function) {
    Controller **link = &controllers;
    while (*link && !pci_is_same((*link)->function, function))
        link = &(*link)->next;
    if (!*link && (*link = malloc(sizeof **link)))
        **link = (Controller){.function = function};
    return *link;
}

Status nvme_find_disks(PciFunction function, BlockVisitor *visit, void *argument) {
    Controller *controller = controller_at(function);
    if (!controller)
        return ENOMEM;
    if (!controller->is_running)
        RETURN_IF_FAILED(start(controller));
    RETURN_IF_FAILED(list_namespaces(controller));
    Status failure = STATUS_OK;
    for (unsigned i = 0; i < NAMESPACES_PER_LIST && controller->shared->namespace_ids[i]; i++) {
        Status status = visit_namespace(controller, controller->shared->namespace_ids[i], visit, argument);
        failure = failure != STATUS_OK ? failure : status;
    }
    return failure;
}

// Section 7.6.2
static void shut_down(Controller *controller) {
    administer(controller, DELETE_SUBMISSIONS, NULL, IO_QUEUE, 0);
    administer(controller, DELETE_COMPLETIONS, NULL, IO_QUEUE, 0);
    if (!controller->is_running)
        return;
    controller->is_running = false;
    controller->registers->configuration |= CONFIGURE_SHUTDOWN;
    block_wait_for_bits(&controller->registers->status, SHUTDOWN_STATE, HAS_SHUT_DOWN, BLOCK_TIME_OUT);
}

void nvme_shut_down(void) {
    for (Controller *controller = controllers; controller; controller = controller->next)
        shut_down(controller);
}
