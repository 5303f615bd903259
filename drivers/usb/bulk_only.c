#include "drivers/usb/bulk_only.h"

#include <errno.h>
#include <string.h>

#include "drivers/usb/hub.h"

enum {
    COMMAND_SIGNATURE = 0x43425355,
    STATUS_SIGNATURE = 0x53425355,
    GET_LAST_UNIT = 0xfe,
    RESET_TRANSPORT = 0xff
};
enum { OUTCOME_PASSED, OUTCOME_FAILED };

typedef struct __attribute__((packed)) {
    uint32_t signature, tag, size;
    uint8_t direction, unit, length, bytes[16];
} CommandWrapper;

typedef struct __attribute__((packed)) {
    uint32_t signature, tag, residue;
    uint8_t outcome;
} StatusWrapper;

_Static_assert(sizeof(CommandWrapper) == 31 && sizeof(StatusWrapper) == 13, "sections 5.1 and 5.2");

typedef struct BulkOnlyWrappers {
    CommandWrapper command;
    _Alignas(64) StatusWrapper status;
} BulkOnlyWrappers;

Status bulk_only_open(BulkOnly *transport, UsbFunction *function) {
    *transport =
        (BulkOnly){.function = function, .wrappers = xhci_allocate(function->device->slot.xhci, XHCI_PAGE)};
    return transport->wrappers ? STATUS_OK : ENOMEM;
}

void bulk_only_close(BulkOnly *transport) {
    xhci_free(transport->wrappers, XHCI_PAGE);
}

// Section 3.2: a device with one unit may refuse.
unsigned bulk_only_unit_count(BulkOnly *transport) {
    uint8_t last;
    UsbSetup setup = {USB_IN | REQUEST_OF_CLASS | TO_INTERFACE, GET_LAST_UNIT, 0,
                      transport->function->interface, 1};
    Status status = usb_control(transport->function->device, setup, &last, 1, NULL);
    return status == STATUS_OK && last < BULK_ONLY_UNIT_LIMIT ? last + 1 : 1;
}

// Section 6.7: a stall ends a stage early, and the status follows once it is cleared.
static Status transfer(BulkOnly *transport, UsbPipe pipe, const void *buffer, size_t size,
                       size_t *transferred) {
    UsbFunction *function = transport->function;
    Status status = usb_bulk(function->device, function->pipes[pipe], buffer, size, BLOCK_TIME_OUT);
    *transferred = function->pipes[pipe]->transferred;
    return status == EPIPE ? usb_clear_halt(function->device, function->pipes[pipe]) : status;
}

static Status send_command(BulkOnly *transport, const ScsiCommand *command) {
    UsbFunction *function = transport->function;
    CommandWrapper *wrapper = &transport->wrappers->command;
    *wrapper = (CommandWrapper){.signature = COMMAND_SIGNATURE,
                                .tag = ++transport->tag,
                                .size = command->size,
                                .direction = command->size && !command->is_write ? USB_IN : 0,
                                .unit = command->unit,
                                .length = command->length};
    memcpy(wrapper->bytes, command->bytes, sizeof wrapper->bytes);
    return usb_bulk(function->device, function->pipes[PIPE_BULK_OUT], wrapper, sizeof *wrapper,
                    BLOCK_TIME_OUT);
}

static bool is_status(const BulkOnly *transport, const StatusWrapper *wrapper, size_t size) {
    return size == sizeof *wrapper && wrapper->signature == STATUS_SIGNATURE &&
           wrapper->tag == transport->tag;
}

// The second try is for after a stall, or after the empty packet with which some devices end their data.
static Status receive_status(BulkOnly *transport) {
    StatusWrapper *wrapper = &transport->wrappers->status;
    size_t size = 0;
    for (unsigned i = 0; i < 2 && size == 0; i++)
        RETURN_IF_FAILED(transfer(transport, PIPE_BULK_IN, wrapper, sizeof *wrapper, &size));
    return is_status(transport, wrapper, size) ? STATUS_OK : EIO;
}

static Status exchange(BulkOnly *transport, ScsiCommand *command) {
    StatusWrapper *wrapper = &transport->wrappers->status;
    command->transferred = 0;
    RETURN_IF_FAILED(send_command(transport, command));
    if (command->size)
        RETURN_IF_FAILED(transfer(transport, command->is_write ? PIPE_BULK_OUT : PIPE_BULK_IN,
                                  command->buffer, command->size, &command->transferred));
    // Some devices skip the data of a command that fails (Linux's usb_stor_Bulk_transport).
    if (command->size && !command->is_write && is_status(transport, command->buffer, command->transferred)) {
        memcpy(wrapper, command->buffer, sizeof *wrapper);
        command->transferred = 0;
    } else {
        RETURN_IF_FAILED(receive_status(transport));
    }
    command->has_failed = wrapper->outcome == OUTCOME_FAILED;
    command->residue = wrapper->residue;
    return wrapper->outcome <= OUTCOME_FAILED ? STATUS_OK : EIO;
}

// Section 5.3.4
static Status reset(BulkOnly *transport) {
    UsbFunction *function = transport->function;
    RETURN_IF_FAILED(usb_request(function->device, REQUEST_OF_CLASS | TO_INTERFACE, RESET_TRANSPORT, 0,
                                 function->interface));
    RETURN_IF_FAILED(usb_clear_halt(function->device, function->pipes[PIPE_BULK_IN]));
    return usb_clear_halt(function->device, function->pipes[PIPE_BULK_OUT]);
}

// A device that has hung often accepts the reset and stays hung, so that one has its port reset too.
Status bulk_only_run(BulkOnly *transport, ScsiCommand *command) {
    Status status = exchange(transport, command);
    if (status != STATUS_OK && status != ENODEV && (status == ETIMEDOUT || reset(transport) != STATUS_OK))
        usb_port_restart_device(transport->function->device->port, status);
    return status;
}
