// The ports, hubs and keyboards of usb_model.h, and what all its devices have in common.
#include <stdlib.h>
#include <string.h>

#include "tests/unit/hosted/usb_model.h"
#include "tests/unit/test.h"

enum { DEVICE_LIMIT = 32, HUB_CLASS = 9, HUB_ENDPOINT = 3, DISK_IN = 5, DISK_OUT = 4, KEYBOARD_ENDPOINT = 7 };

static ModelDevice *devices[DEVICE_LIMIT];
static size_t device_count;

#define DESCRIBE(device, ...) describe(device, (const uint8_t[]){__VA_ARGS__})

static void describe(ModelDevice *device, const uint8_t *bytes) {
    memcpy(device->configuration + device->configuration_size, bytes, bytes[0]);
    device->configuration[2] = device->configuration_size += bytes[0];
}

static void describe_endpoint(ModelDevice *device, uint8_t address, uint8_t type, unsigned size) {
    DESCRIBE(device, 7, 5, address, type, size & 0xff, size >> 8, type == 3 ? 10 : 0);
    if (device->speed == MODEL_SUPER)
        DESCRIBE(device, 6, 0x30, type == 2 ? 15 : 0, 0, 0, 0);
}

static ModelDevice *create(unsigned speed, uint8_t class) {
    static const uint8_t packet_sizes[] = {
        [MODEL_LOW] = 8, [MODEL_FULL] = 16, [MODEL_HIGH] = 64, [MODEL_SUPER] = 9};
    ModelDevice *device = devices[device_count++] = malloc(sizeof *device);
    *device = (ModelDevice){.speed = speed,
                            .descriptor = {18, 1, 0, 2, class, 0, 0, packet_sizes[speed], 0x34, 0x12, 0x78,
                                           0x56, 0, 1, 0, 1, 0, 1},
                            .arrival_delay = 80 * MILLISECOND};
    DESCRIBE(device, 9, 2, 0, 0, 1, 3, 0, 0x80, 50);
    return device;
}

// With a mouse before it and media keys after it, as in a wireless receiver.
ModelDevice *model_keyboard(unsigned speed) {
    ModelDevice *device = create(speed, 0);
    DESCRIBE(device, 9, 4, 0, 0, 1, 3, 1, 2, 0);
    describe_endpoint(device, 0x84, 3, 8);
    DESCRIBE(device, 9, 4, 1, 0, 1, 3, 1, 1, 0);
    DESCRIBE(device, 9, 0x21, 0x11, 1, 0, 1, 0x22, 63, 0);
    describe_endpoint(device, 0x83, 3, 8);
    DESCRIBE(device, 9, 4, 2, 0, 1, 3, 0, 0, 0);
    describe_endpoint(device, 0x85, 3, 8);
    return device;
}

ModelDevice *model_hub(unsigned speed) {
    ModelDevice *device = create(speed, HUB_CLASS);
    DESCRIBE(device, 9, 4, 0, 0, 1, HUB_CLASS, 0, 0, 0);
    describe_endpoint(device, 0x81, 3, 2);
    return device;
}

// With a second setting, for USB Attached SCSI.
ModelDevice *model_disk(unsigned speed) {
    ModelDevice *device = create(speed, 0);
    unsigned packet_size = speed == MODEL_SUPER ? 1024 : speed == MODEL_HIGH ? 512 : 64;
    DESCRIBE(device, 9, 4, 0, 0, 2, 8, 6, 0x50, 0);
    describe_endpoint(device, 0x82, 2, packet_size);
    describe_endpoint(device, 0x02, 2, packet_size);
    DESCRIBE(device, 9, 4, 0, 1, 1, 8, 6, 0x62, 0);
    describe_endpoint(device, 0x86, 2, packet_size);
    device->disk = (ModelDisk){.sector_count = MODEL_DISK_SIZE / 512, .contents = calloc(1, MODEL_DISK_SIZE)};
    return device;
}

void model_free_devices(void) {
    while (device_count > 0) {
        free(devices[--device_count]->disk.contents);
        free(devices[device_count]);
    }
}

static void reset_device(ModelDevice *device) {
    device->is_configured = device->uses_boot_protocol = false;
    device->depth = -1;
    memset(device->is_halted, 0, sizeof device->is_halted);
    memset(device->toggles, 0, sizeof device->toggles);
    memset(&device->disk.work, 0, sizeof device->disk.work);
    for (unsigned i = 0; i < MODEL_HUB_PORTS; i++)
        model_power_port(&device->ports[i], false);
}

ModelDevice *model_plug(ModelPort *port, ModelDevice *device) {
    port->device = device;
    port->connect_time = usb_model.now + device->arrival_delay;
    device->port = port;
    return device;
}

void model_unplug(ModelPort *port) {
    reset_device(port->device);
    port->device->port = NULL;
    *port = (ModelPort){.is_powered = port->is_powered, .connection_changed = port->is_connected};
}

void model_power_port(ModelPort *port, bool is_on) {
    if (is_on == port->is_powered)
        return;
    *port = (ModelPort){.device = port->device, .is_powered = is_on, .is_inactive = port->is_inactive};
    if (port->device)
        reset_device(model_plug(port, port->device));
}

void model_reset_port(ModelPort *port, bool is_warm) {
    port->is_inactive &= !is_warm;
    port->is_enabled = false;
    if (!port->device || port->is_inactive)
        return;
    CHECK(usb_model.now >= port->connect_time + 100 * MILLISECOND); // the debounce interval
    port->reset_end = usb_model.now + 15 * MILLISECOND;
    port->device->resets++;
    reset_device(port->device);
}

void model_advance_port(ModelPort *port) {
    if (!port->device || !port->is_powered || port->is_inactive || usb_model.now < port->connect_time)
        return;
    if (!port->is_connected) {
        port->is_connected = port->connection_changed = true;
        port->is_enabled = port->device->speed == MODEL_SUPER && !port->reset_end;
    }
    if (port->reset_end && usb_model.now >= port->reset_end) {
        port->reset_end = 0;
        port->is_enabled = port->reset_changed = true;
    }
    for (unsigned i = 0; i < MODEL_HUB_PORTS; i++)
        model_advance_port(&port->device->ports[i]);
}

static int answer(uint8_t *data, size_t limit, const void *bytes, size_t size) {
    memcpy(data, bytes, MIN(size, limit));
    return MIN(size, limit);
}

static int give_descriptor(const ModelDevice *device, unsigned which, uint8_t *data, size_t limit) {
    uint8_t hub[] = {9, which >> 8, MODEL_HUB_PORTS, 0x29, 0, 50, 0, 0, 0xff};
    switch (which) {
    case 0x100: return answer(data, limit, device->descriptor, sizeof device->descriptor);
    case 0x200: return answer(data, limit, device->configuration, device->configuration_size);
    case 0x300: return answer(data, limit, "\4\3\x09\4", 4);
    case 0x301: return answer(data, limit, u"\x030cMod\xe8l", 12);
    default:
        return which == (device->speed == MODEL_SUPER ? 0x2a00 : 0x2900) ? answer(data, limit, hub, 9)
                                                                         : MODEL_STALL;
    }
}

static int give_port_status(const ModelDevice *hub, const ModelPort *port, uint8_t *data) {
    unsigned speed = port->is_enabled ? port->device->speed : 0;
    uint16_t words[] = {port->is_connected | port->is_enabled << 1 | (port->reset_end != 0) << 4,
                        port->connection_changed | port->reset_changed << 4};
    if (hub->speed == MODEL_SUPER)
        words[0] |= port->is_powered << 9 | (port->is_inactive ? 6 : port->is_enabled ? 0 : 5) << 5;
    else
        words[0] |= port->is_powered << 8 | (speed == MODEL_LOW) << 9 | (speed == MODEL_HIGH) << 10;
    return answer(data, sizeof words, words, sizeof words);
}

static int control_port(ModelDevice *hub, unsigned request, unsigned value, unsigned number, uint8_t *data) {
    if (number < 1 || number > MODEL_HUB_PORTS)
        return MODEL_STALL;
    ModelPort *port = &hub->ports[number - 1];
    switch (request << 8 | (request == 8 ? 0 : value)) {
    case 0x000: return give_port_status(hub, port, data);
    case 0x101: CHECK(hub->speed != MODEL_SUPER), port->is_enabled = false; return 0;
    case 0x110: port->connection_changed = false; return 0;
    case 0x114: port->reset_changed = false; return 0;
    case 0x304: model_reset_port(port, false); return 0;
    case 0x308: model_power_port(port, true); return 0;
    case 0x31c: model_reset_port(port, true); return 0;
    case 0x800: hub->translator_clears++; return 0;
    default: return MODEL_STALL;
    }
}

static int clear_halt(ModelDevice *device, unsigned address) {
    unsigned index = 2 * (address & 15) + (address >> 7);
    device->toggles[index] = device->is_halted[index] = false;
    return 0;
}

static bool is_reachable(const ModelDevice *device) {
    return device->port && device->port->is_enabled;
}

int model_control(ModelDevice *device, uint64_t setup, uint8_t *data) {
    unsigned type = setup & 0xff, request = setup >> 8 & 0xff, value = setup >> 16 & 0xffff,
             index = setup >> 32 & 0xffff;
    if (!is_reachable(device) || device->ignores_requests)
        return is_reachable(device) ? MODEL_SILENCE : MODEL_ERROR;
    CHECK(device->is_configured || (type & 0x7f) == 0);
    if ((type & 0x7f) == 0x23)
        return control_port(device, request, value, index, data);
    switch (type << 8 | request) {
    case 0x8006:
    case 0xa006: return give_descriptor(device, value, data, setup >> 48);
    case 0x0009: return (device->is_configured = value == 3) ? 0 : MODEL_STALL;
    case 0x0201: return clear_halt(device, index);
    case 0x200c: device->depth = value; return 0;
    case 0x210b: device->uses_boot_protocol |= index == 1 && value == 0; return 0;
    case 0x2109: device->lights = *data; return 1;
    case 0xa1fe: return device->disk.last_unit ? answer(data, 1, &device->disk.last_unit, 1) : MODEL_STALL;
    case 0x21ff:
        device->disk.work.stage = device->disk.work.stage == HAS_HUNG ? HAS_HUNG : AWAITS_COMMAND;
        return 0;
    default: return MODEL_STALL;
    }
}

static int give_hub_changes(const ModelDevice *hub, uint8_t *data) {
    *data = 0;
    for (unsigned i = 0; i < MODEL_HUB_PORTS; i++)
        *data |= (hub->ports[i].connection_changed || hub->ports[i].reset_changed) << (i + 1);
    return *data ? 1 : MODEL_SILENCE;
}

static int transfer(ModelDevice *device, unsigned index, uint8_t *data, size_t size) {
    if (device->disk.contents && (index == DISK_IN || index == DISK_OUT))
        return model_disk_transfer(device, index == DISK_IN, data, size);
    if (device->has_broken_interrupts)
        return MODEL_ERROR;
    if (index == HUB_ENDPOINT)
        return give_hub_changes(device, data);
    if (index != KEYBOARD_ENDPOINT || !device->uses_boot_protocol ||
        device->reports_sent == device->reports_added)
        return MODEL_SILENCE;
    return answer(data, size, device->reports[device->reports_sent++ % COUNT_OF(device->reports)], 8);
}

int model_pipe_transfer(ModelDevice *device, unsigned index, uint8_t *data, size_t size) {
    if (!is_reachable(device))
        return MODEL_ERROR;
    CHECK(device->is_configured);
    int result = device->is_halted[index] ? MODEL_STALL : transfer(device, index, data, size);
    device->is_halted[index] = result == MODEL_STALL;
    return result;
}
