// The global and interrupt descriptor tables (Intel SDM volume 3, sections 3.4.5, 6.14 and 8.2.3).
#include "kernel/x86_64/vectors.h"

enum { SELECTOR_CODE = 8, SELECTOR_TASK = 16, INTERRUPT_GATE = 0x8E, AVAILABLE_TASK = 0x89, STUB_SIZE = 16 };
#define CODE_SEGMENT UINT64_C(0x00AF9B000000FFFF)

typedef struct {
    uint16_t offset_low, selector;
    uint8_t stack, type;
    uint16_t offset_middle;
    uint32_t offset_high, reserved;
} Gate;

typedef struct __attribute__((packed)) {
    uint16_t limit;
    const void *base;
} TablePointer;

_Static_assert(sizeof(Gate) == 16, "Intel SDM volume 3, figure 6-8");

// In entry.asm.
extern const char entry_stubs[VECTOR_COUNT][STUB_SIZE];
void entry_load_segments(uint64_t code_selector);

static Gate gates[VECTOR_COUNT];

static unsigned stack_for(unsigned vector) {
    if (vector == VECTOR_PAGE_FAULT)
        return STACK_PAGE_FAULTS;
    return vector < EXCEPTION_COUNT ? STACK_EXCEPTIONS : STACK_INTERRUPTS;
}

void descriptors_initialize(void) {
    for (unsigned vector = 0; vector < VECTOR_COUNT; vector++) {
        uintptr_t stub = (uintptr_t)entry_stubs[vector];
        gates[vector] = (Gate){.offset_low = stub,
                               .selector = SELECTOR_CODE,
                               .stack = 1 + stack_for(vector),
                               .type = INTERRUPT_GATE,
                               .offset_middle = stub >> 16,
                               .offset_high = stub >> 32};
    }
}

void descriptors_load(DescriptorTables *tables) {
    tables->task_state = (TaskState){.io_map_offset = sizeof(TaskState)};
    for (unsigned i = 0; i < STACK_COUNT; i++)
        tables->task_state.interrupt_stacks[i] = (uintptr_t)tables->stacks[i] + INTERRUPT_STACK_SIZE;
    uint64_t task = (uintptr_t)&tables->task_state;
    tables->segments[0] = 0;
    tables->segments[SELECTOR_CODE / 8] = CODE_SEGMENT;
    tables->segments[SELECTOR_TASK / 8] = (sizeof(TaskState) - 1) | (task & 0xFFFFFF) << 16 |
                                          (uint64_t)AVAILABLE_TASK << 40 | (task >> 24 & 0xFF) << 56;
    tables->segments[SELECTOR_TASK / 8 + 1] = task >> 32;

    TablePointer global = {sizeof tables->segments - 1, tables->segments};
    TablePointer interrupt = {sizeof gates - 1, gates};
    __asm__ volatile("lgdt %0; lidt %1; ltr %w2"
                     :
                     : "m"(global), "m"(interrupt), "r"(SELECTOR_TASK)
                     : "memory");
    entry_load_segments(SELECTOR_CODE);
}
