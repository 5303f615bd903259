// A model of an xHCI controller and of USB devices, which stands in for drivers/usb/pc.c. It takes its
// numbers from the specifications and not from the driver, and fails the test when the driver breaks one of
// their rules. Time is simulated, so a time-out costs nothing.
#pragma once

#include "drivers/usb/host.h"

enum { MODEL_FULL = 1, MODEL_LOW, MODEL_HIGH, MODEL_SUPER };
// A device's answer, unless it is a size.
enum { MODEL_STALL = -1, MODEL_SILENCE = -2, MODEL_ERROR = -3 };
// The controller's first two ports are for USB 3, and the rest for USB 2.
enum { MODEL_ROOT_PORTS = 6, MODEL_HUB_PORTS = 4, MODEL_DISK_SIZE = 2 * MIB };

typedef struct {
    struct ModelDevice *device;
    bool is_powered, is_connected, is_enabled;
    bool is_inactive; // a USB 3 link that only a warm reset brings up
    bool connection_changed, reset_changed;
    uint64_t connect_time, reset_end;
} ModelPort;

typedef enum {
    FAULT_NONE,
    // The next command recovers from these.
    FAULT_STALLED_COMMAND,
    FAULT_STALLED_DATA,
    FAULT_BROKEN_DATA,
    FAULT_SKIPPED_DATA,
    FAULT_STALLED_STATUS,
    FAULT_EMPTY_PACKET,
    FAULT_WRONG_TAG,
    FAULT_PHASE_ERROR,
    FAULT_POWER_ON_ATTENTION,
    FAULT_LAST_RECOVERABLE = FAULT_POWER_ON_ATTENTION,
    FAULT_NEW_MEDIUM,
    FAULT_HANG, // until its port is reset
    FAULT_RESIDUE,
    FAULT_UNPLUGGED,
} DiskFault;

typedef struct {
    uint64_t sector_count, ready_time;
    uint8_t last_unit, empty_units; // a bit for each
    bool is_protected, has_no_cache, has_false_residues, needs_start;
    DiskFault next_fault;
    unsigned commands, flushes;
    size_t largest_transfer;
    uint64_t last_sector;
    uint8_t *contents; // they repeat every MODEL_DISK_SIZE bytes
    struct {
        enum { AWAITS_COMMAND, MOVES_DATA, OWES_STATUS, AWAITS_RESET, HAS_HUNG } stage;
        DiskFault fault;
        uint8_t wrapper[31], reply[36], sense[3], outcome;
        uint8_t *data;
        size_t size;
    } work;
} ModelDisk;

typedef struct ModelDevice {
    unsigned speed;
    uint8_t descriptor[18], configuration[128];
    size_t configuration_size;
    uint64_t arrival_delay;
    bool ignores_address, ignores_requests, has_broken_interrupts;
    // What it has been told
    ModelPort *port;
    bool is_configured, is_halted[32], toggles[32]; // by context index
    unsigned resets;
    // A keyboard, on interface 1
    bool uses_boot_protocol;
    uint8_t lights, reports[32][8];
    unsigned reports_added, reports_sent;
    // A hub
    ModelPort ports[MODEL_HUB_PORTS];
    int depth;
    unsigned translator_clears;
    ModelDisk disk;
} ModelDevice;

typedef struct {
    unsigned scratchpad_count;
    bool has_large_contexts, has_32_bit_dma, has_no_interrupts, loses_interrupts;
    bool firmware_hangs, never_halts, never_resets, ignores_commands, is_absent;
} ModelOptions;

typedef struct {
    ModelOptions options;
    UsbHost host;
    uint64_t now;
    ModelPort ports[MODEL_ROOT_PORTS];
    char warnings[2048];
    unsigned live_allocations, failing_allocation; // counted down, unless 0
    unsigned rounds, controller_resets;
    bool has_panicked, is_dma_allowed;
    void (*while_thread_sleeps)(void);
} Model;

extern Model usb_model;

// xhci_model.c

void model_begin(ModelOptions options);
// Stops the driver, and checks that it leaves nothing allocated.
void model_end(void);
void model_run_thread(uint64_t duration);
// Above 4 GB, and not aligned to 64 KB. Free it with usb_platform_free.
void *model_allocate_high(size_t size);

// usb_device_model.c. Devices last until model_end.

ModelDevice *model_keyboard(unsigned speed);
ModelDevice *model_hub(unsigned speed);
ModelDevice *model_disk(unsigned speed);
void model_free_devices(void);
ModelDevice *model_plug(ModelPort *port, ModelDevice *device);
void model_unplug(ModelPort *port);
void model_power_port(ModelPort *port, bool is_on);
void model_reset_port(ModelPort *port, bool is_warm);
void model_advance_port(ModelPort *port);
int model_control(ModelDevice *device, uint64_t setup, uint8_t *data);
int model_pipe_transfer(ModelDevice *device, unsigned index, uint8_t *data, size_t size);

// usb_disk_model.c

int model_disk_transfer(ModelDevice *device, bool is_in, uint8_t *data, size_t size);
