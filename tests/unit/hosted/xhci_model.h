// What the two halves of the controller's model share.
#pragma once

#include "kernel/panic.h"
#include "kernel/thread.h"
#include "tests/unit/hosted/usb_model.h"
#include "tests/unit/test.h"

enum { MODEL_SLOTS = 16 };

typedef struct {
    uint64_t parameter;
    uint32_t status, control;
} ModelTrb;

typedef struct {
    uint64_t dequeue;
    bool cycle, is_running;
} ModelRing;

typedef struct {
    enum { ENDPOINT_DISABLED, ENDPOINT_RUNNING, ENDPOINT_HALTED, ENDPOINT_STOPPED } state;
    ModelRing ring;
    unsigned packet_size;
    bool toggle;
    uint64_t late_event; // the last TRB of a transfer that was short before it
} ModelEndpoint;

typedef struct {
    bool is_enabled, is_hub;
    ModelDevice *device;
    ModelEndpoint endpoints[32];
} ModelSlot;

// All that a reset clears.
typedef struct {
    bool is_running;
    uint64_t context_table, event_count, next_round;
    ModelRing commands;
    ModelSlot slots[MODEL_SLOTS + 1];
} ModelController;

extern ModelController controller;

void *model_dma(uint64_t address, size_t size);
void model_post_event(unsigned type, uint64_t parameter, uint32_t status, uint32_t control);

void model_control_commands(uint64_t value);
void model_ring_doorbell(unsigned slot, unsigned target);
void model_run_rings(void);
