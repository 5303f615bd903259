// Commands and transfers, for the controller of usb_model.h (xHCI 1.2, chapters 4 and 6).
#include <stdlib.h>
#include <string.h>

#include "tests/unit/hosted/xhci_model.h"

enum {
    SUCCESS = 1,
    TRANSACTION_ERROR = 4,
    STALL = 6,
    NO_SLOTS = 9,
    SHORT_PACKET = 13,
    WRONG_STATE = 19,
    UNFINISHED = 0
};
enum {
    SHORT_INTERRUPTS = 1 << 2,
    CHAIN = 1 << 4,
    INTERRUPTS = 1 << 5,
    DIRECTION_IN = 1 << 16,
    TRB_LIMIT = 32
};

static unsigned type_of(const ModelTrb *trb) {
    return trb->control >> 10 & 63;
}

static size_t length_of(const ModelTrb *trb) {
    return trb->status & 0x1ffff;
}

static void point_ring(ModelRing *ring, uint64_t position) {
    *ring = (ModelRing){.dequeue = position & ~15UL, .cycle = position & 1};
}

// NULL if the ring is empty.
static const ModelTrb *peek(ModelRing *ring) {
    for (;;) {
        const ModelTrb *trb = model_dma(ring->dequeue, 16);
        if ((trb->control & 1) != ring->cycle)
            return NULL;
        if (type_of(trb) != 6)
            return trb;
        ring->cycle ^= trb->control >> 1 & 1;
        ring->dequeue = trb->parameter;
    }
}

static const uint32_t *input_context(const ModelTrb *command, unsigned number) {
    size_t size = usb_model.options.has_large_contexts ? 64 : 32;
    return model_dma(command->parameter + number * size, size);
}

static unsigned slot_of(const ModelDevice *device) {
    unsigned id = MODEL_SLOTS;
    while (id > 0 && controller.slots[id].device != device)
        id--;
    return id;
}

// Follows the route, and checks what the slot context says about the speed and the translator.
static ModelDevice *find_device(const uint32_t *context) {
    const ModelPort *port = &usb_model.ports[(context[1] >> 16 & 0xff) - 1];
    unsigned translator = 0, speed = context[0] >> 20 & 15;
    int depth = 0;
    for (uint32_t route = context[0] & 0xfffff; route && port->is_enabled; route >>= 4, depth++) {
        ModelDevice *hub = port->device;
        CHECK(controller.slots[slot_of(hub)].is_hub);
        CHECK(hub->speed != MODEL_SUPER || hub->depth == depth);
        if (hub->speed == MODEL_HIGH && speed < MODEL_HIGH)
            translator = slot_of(hub) | (route & 15) << 8;
        port = &hub->ports[(route & 15) - 1];
    }
    if (!port->is_enabled)
        return NULL;
    CHECK_EQUAL(speed, port->device->speed);
    CHECK_EQUAL(context[2] & 0xffff, translator);
    return port->device;
}

static void add_endpoint(ModelSlot *slot, unsigned index, const uint32_t *context) {
    unsigned type = context[1] >> 3 & 7, period = context[0] >> 16 & 0xff;
    ModelEndpoint *endpoint = &slot->endpoints[index];
    CHECK(endpoint->state == ENDPOINT_DISABLED && (index == 1 ? type == 4 : type / 4 == index % 2));
    CHECK((context[1] >> 1 & 3) == 3 && (context[4] & 0xffff) > 0);
    CHECK(type != 7 || (context[4] >> 16 > 0 && period <= 15));
    CHECK(type != 7 || slot->device->speed >= MODEL_HIGH || (period >= 3 && period <= 10));
    CHECK(type == 4 || type == 7 || slot->device->speed == MODEL_SUPER || (context[1] >> 8 & 0xff) == 0);
    *endpoint = (ModelEndpoint){.state = ENDPOINT_RUNNING, .packet_size = context[1] >> 16};
    point_ring(&endpoint->ring, context[2] | (uint64_t)context[3] << 32);
}

static uint32_t *output_context(unsigned id) {
    const uint64_t *address = model_dma(controller.context_table + 8 * id, 8);
    return model_dma(*address, usb_model.options.has_large_contexts ? 2048 : 1024);
}

static unsigned address_device(ModelSlot *slot, unsigned id, const ModelTrb *command) {
    CHECK(input_context(command, 0)[0] == 0 && input_context(command, 0)[1] == 3);
    ModelDevice *device = find_device(input_context(command, 1));
    if (!device)
        return TRANSACTION_ERROR;
    if (device->ignores_address)
        return UNFINISHED;
    slot->device = device;
    output_context(id)[3] = id;
    add_endpoint(slot, 1, input_context(command, 2));
    return SUCCESS;
}

static unsigned configure(ModelSlot *slot, const ModelTrb *command) {
    uint32_t dropped = input_context(command, 0)[0], added = input_context(command, 0)[1];
    const uint32_t *context = input_context(command, 1);
    CHECK((dropped & 3) == 0 && (added & 3) == 1);
    slot->is_hub = context[0] >> 26 & 1;
    CHECK(slot->is_hub == (context[1] >> 24 != 0));
    for (unsigned index = 2; index < 32; index++) {
        if (dropped >> index & 1) {
            CHECK(slot->endpoints[index].state == ENDPOINT_STOPPED);
            slot->endpoints[index].state = ENDPOINT_DISABLED;
        }
        if (added >> index & 1)
            add_endpoint(slot, index, input_context(command, index + 1));
        CHECK(slot->endpoints[index].state == ENDPOINT_DISABLED || index <= context[0] >> 27);
    }
    return SUCCESS;
}

static unsigned change_endpoint(ModelEndpoint *endpoint, const ModelTrb *command) {
    static const unsigned required_states[] = {ENDPOINT_HALTED, ENDPOINT_RUNNING, ENDPOINT_STOPPED};
    if (endpoint->state != required_states[type_of(command) - 14])
        return WRONG_STATE;
    endpoint->state = ENDPOINT_STOPPED;
    endpoint->ring.is_running = false;
    endpoint->toggle &= type_of(command) != 14;
    if (type_of(command) == 16)
        point_ring(&endpoint->ring, command->parameter);
    return SUCCESS;
}

static unsigned enable_slot(unsigned *id) {
    for (*id = 1; *id <= MODEL_SLOTS; ++*id) {
        if (!controller.slots[*id].is_enabled) {
            controller.slots[*id].is_enabled = true;
            return SUCCESS;
        }
    }
    return NO_SLOTS;
}

static unsigned execute(const ModelTrb *command, unsigned *id) {
    ModelSlot *slot = &controller.slots[*id];
    CHECK(type_of(command) == 9 || type_of(command) == 23 || slot->is_enabled);
    switch (type_of(command)) {
    case 9: return enable_slot(id);
    case 10: *slot = (ModelSlot){0}; return SUCCESS;
    case 11: return address_device(slot, *id, command);
    case 12: return configure(slot, command);
    case 13: slot->endpoints[1].packet_size = input_context(command, 2)[1] >> 16; return SUCCESS;
    case 14 ... 16: return change_endpoint(&slot->endpoints[command->control >> 16 & 31], command);
    case 23: return SUCCESS;
    default: panic("command of type %u", type_of(command));
    }
}

static void complete_command(unsigned code, unsigned id) {
    model_post_event(33, controller.commands.dequeue, code << 24, id << 24);
    controller.commands.dequeue += 16;
}

static void run_commands(void) {
    if (!controller.commands.is_running || usb_model.options.ignores_commands)
        return;
    for (const ModelTrb *command; (command = peek(&controller.commands));) {
        unsigned id = command->control >> 24, code = execute(command, &id);
        if (code == UNFINISHED)
            return;
        complete_command(code, id);
    }
}

void model_control_commands(uint64_t value) {
    if (!controller.commands.is_running) {
        CHECK(value % 64 <= 1);
        point_ring(&controller.commands, value);
    } else if (value & 4 && !usb_model.options.ignores_commands) {
        complete_command(25, 0);
        model_post_event(33, controller.commands.dequeue, 24 << 24, 0);
        controller.commands.is_running = false;
    }
}

void model_ring_doorbell(unsigned slot, unsigned target) {
    if (slot == 0) {
        controller.commands.is_running = true;
        return;
    }
    ModelEndpoint *endpoint = &controller.slots[slot].endpoints[target];
    CHECK(endpoint->state == ENDPOINT_RUNNING || endpoint->state == ENDPOINT_STOPPED);
    endpoint->state = ENDPOINT_RUNNING;
    endpoint->ring.is_running = true;
}

typedef struct {
    ModelDevice *device;
    ModelEndpoint *endpoint;
    unsigned index, count;
    uint32_t event_control;
    const ModelTrb *trbs;
} Transfer;

static void report(Transfer transfer, unsigned number, unsigned code, size_t residue) {
    model_post_event(32, transfer.endpoint->ring.dequeue + 16 * number, code << 24 | residue,
                     transfer.event_control);
}

// Returns whether the transfer went well. Otherwise it stays on the ring.
static bool check_answer(Transfer transfer, int answer, unsigned number) {
    if (answer < 0 && answer != MODEL_SILENCE) {
        report(transfer, number, answer == MODEL_STALL ? STALL : TRANSACTION_ERROR,
               length_of(&transfer.trbs[number]));
        transfer.endpoint->state = ENDPOINT_HALTED;
    }
    return answer >= 0;
}

static bool run_control(Transfer transfer) {
    const ModelTrb *setup = transfer.trbs, *data = setup + 1, *status = setup + transfer.count - 1;
    size_t size = setup->parameter >> 48;
    bool is_in = size && setup->parameter & 0x80;
    CHECK(type_of(setup) == 2 && length_of(setup) == 8 && setup->control & 1 << 6 &&
          transfer.count == 2U + !!size);
    CHECK_EQUAL(setup->control >> 16 & 3, size ? 2 + is_in : 0);
    CHECK(!size ||
          (type_of(data) == 3 && length_of(data) == size && !!(data->control & DIRECTION_IN) == is_in));
    CHECK(!(status->control & DIRECTION_IN) == is_in && status->control & INTERRUPTS);
    int answer =
        model_control(transfer.device, setup->parameter, size ? model_dma(data->parameter, size) : NULL);
    if (!check_answer(transfer, answer, 1))
        return false;
    // A first packet of another size than expected ends the data.
    int packet_size = transfer.device->speed == MODEL_FULL ? transfer.device->descriptor[7]
                                                           : (int)transfer.endpoint->packet_size;
    if (packet_size != (int)transfer.endpoint->packet_size)
        answer = MIN(answer, packet_size);
    if (is_in && (size_t)answer < size && data->control & SHORT_INTERRUPTS)
        report(transfer, 1, SHORT_PACKET, size - answer);
    report(transfer, transfer.count - 1, SUCCESS, 0);
    return true;
}

static void copy_data(Transfer transfer, uint8_t *data, size_t size, bool is_in) {
    for (const ModelTrb *trb = transfer.trbs; size > 0; trb++) {
        size_t length = MIN(size, length_of(trb));
        void *buffer = model_dma(trb->parameter, length);
        memcpy(is_in ? buffer : data, is_in ? data : buffer, length);
        data += length;
        size -= length;
    }
}

static size_t check_lengths(Transfer transfer) {
    size_t after = 0, packet_size = transfer.endpoint->packet_size;
    for (const ModelTrb *trb = transfer.trbs + transfer.count; trb-- > transfer.trbs;
         after += length_of(trb)) {
        CHECK(type_of(trb) == 1 && trb->parameter % (64 * KIB) + length_of(trb) <= 64 * KIB);
        CHECK_EQUAL(trb->status >> 17 & 31, MIN((after + packet_size - 1) / packet_size, 31));
    }
    return after;
}

static void report_size(Transfer transfer, size_t moved, size_t size) {
    unsigned number = 0;
    for (; number + 1 < transfer.count && moved >= length_of(&transfer.trbs[number]); number++) {
        moved -= length_of(&transfer.trbs[number]);
        size -= length_of(&transfer.trbs[number]);
    }
    CHECK(transfer.trbs[number].control & (moved < size ? SHORT_INTERRUPTS : INTERRUPTS));
    report(transfer, number, moved < size ? SHORT_PACKET : SUCCESS,
           length_of(&transfer.trbs[number]) - moved);
    if (number + 1 < transfer.count)
        transfer.endpoint->late_event = transfer.endpoint->ring.dequeue + 16 * (transfer.count - 1);
}

static bool run_data(Transfer transfer) {
    bool is_in = transfer.index % 2, *device_toggle = &transfer.device->toggles[transfer.index];
    size_t size = check_lengths(transfer);
    uint8_t *data = malloc(MAX(size, 64));
    if (!is_in)
        copy_data(transfer, data, size, false);
    int answer = model_pipe_transfer(transfer.device, transfer.index, data, size);
    if (check_answer(transfer, answer, 0)) {
        CHECK_EQUAL(transfer.endpoint->toggle, *device_toggle);
        transfer.endpoint->toggle = *device_toggle = !*device_toggle;
        if (is_in)
            copy_data(transfer, data, MIN((size_t)answer, size), true);
        report_size(transfer, MIN((size_t)answer, size), size);
    }
    free(data);
    return answer >= 0;
}

static void run_endpoint(unsigned id, unsigned index) {
    ModelSlot *slot = &controller.slots[id];
    ModelEndpoint *endpoint = &slot->endpoints[index];
    Transfer transfer = {slot->device, endpoint, index, 0, id << 24 | index << 16, peek(&endpoint->ring)};
    if (!transfer.trbs) {
        endpoint->ring.is_running = false;
        return;
    }
    if (endpoint->late_event)
        model_post_event(32, endpoint->late_event, SHORT_PACKET << 24, transfer.event_control);
    endpoint->late_event = 0;
    for (const ModelTrb *trb = transfer.trbs;; trb++) {
        ASSERT(++transfer.count < TRB_LIMIT && (trb->control & 1) == endpoint->ring.cycle);
        if (index == 1 ? type_of(trb) == 4 : !(trb->control & CHAIN))
            break;
    }
    if (index == 1 ? run_control(transfer) : run_data(transfer)) {
        endpoint->ring.dequeue += 16 * transfer.count;
        CHECK(peek(&endpoint->ring) ==
              NULL); // the driver has one transfer at a time, so this would be an old one
    }
}

void model_run_rings(void) {
    run_commands();
    for (unsigned id = 1; id <= MODEL_SLOTS; id++)
        for (unsigned index = 1; controller.slots[id].device && index < 32; index++)
            if (controller.slots[id].endpoints[index].state == ENDPOINT_RUNNING &&
                controller.slots[id].endpoints[index].ring.is_running)
                run_endpoint(id, index);
}
