#include "kernel/fault.h"

#include "kernel/core.h"
#include "kernel/events.h"
#include "kernel/panic.h"

// What a diversion needs for the registers, and a panic for its message.
#define SMALLEST_STACK_ROOM (8 * KIB)

static SpinLock lock;
static FaultRange *ranges;

void fault_register(FaultRange *range) {
    spin_lock(&lock);
    range->next = ranges;
    ranges = range;
    spin_unlock(&lock);
}

void fault_unregister(FaultRange *range) {
    spin_lock(&lock);
    FaultRange **link = &ranges;
    while (*link != range)
        link = &(*link)->next;
    *link = range->next;
    spin_unlock(&lock);
}

static FaultRange *find_range(const void *address) {
    spin_lock(&lock);
    FaultRange *range = ranges;
    while (range && (uintptr_t)address - (uintptr_t)range->start >= range->size)
        range = range->next;
    spin_unlock(&lock);
    return range;
}

static void handle(const Diversion *fault) {
    FaultRange *range = find_range(fault->address);
    if (!range || !range->handle(range, fault->address, fault->is_write))
        panic_at(fault->registers, "page fault: %s address %#lx", fault->is_write ? "writing" : "reading",
                 (uintptr_t)fault->address);
}

static void (*lost_page_listener)(void);

void fault_on_lost_page(void (*listener)(void)) {
    lost_page_listener = listener;
}

void fault_report_lost_page(void) {
    if (lost_page_listener)
        lost_page_listener();
}

static uintptr_t (*null_detour)(uintptr_t pc);

void fault_on_null(uintptr_t (*detour)(uintptr_t pc)) {
    null_detour = detour;
}

uintptr_t fault_divert(Registers registers, void *address, bool is_write) {
    uintptr_t detour =
        null_detour && (uintptr_t)address < SMALL_PAGE_SIZE ? null_detour(registers.instruction) : 0;
    if (detour)
        return detour;
    const Thread *thread = thread_current();
    if (registers.stack < thread->stack_low + SMALLEST_STACK_ROOM || registers.stack > thread->stack_high) {
        bool is_overflow = thread->stack_low - (uintptr_t)address - 1 < THREAD_GUARD_SIZE;
        panic_at(registers, "%s at address %#lx", is_overflow ? "stack overflow" : "page fault",
                 (uintptr_t)address);
    }
    events_count(&core_current()->counters.page_faults, "page fault");
    return core_divert((Diversion){registers, handle, address, is_write});
}
