#include "kernel/x86_64/vectors.h"

#include "kernel/events.h"
#include "kernel/fault.h"
#include "kernel/interrupt.h"
#include "kernel/page_table.h"
#include "kernel/x86_64/apic.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/turns.h"

enum { FAULT_WAS_PRESENT = 1, FAULT_WAS_WRITE = 2 };

// In entry.asm.
extern const char msr_try_read_instruction[], msr_try_read_failure[];

static const char *const exception_names[EXCEPTION_COUNT] = {
    [0] = "divide error",     [1] = "debug exception",     [2] = "non-maskable interrupt",
    [3] = "breakpoint",       [6] = "invalid opcode",      [8] = "double fault",
    [12] = "stack fault",     [13] = "general protection", [16] = "x87 exception",
    [17] = "alignment check", [18] = "machine check",      [19] = "SIMD exception",
};

static Registers registers_of(const InterruptFrame *frame) {
    return (Registers){frame->rip, frame->rsp, frame->rbp};
}

static bool grow_stack(const void *address) {
    // Not thread_allow_preemption, for no thread may be switched out on this stack.
    Thread *thread = thread_current();
    thread_defer_preemption(thread);
    bool has_grown = virtual_touch(address);
    thread->preemption_deferrals--;
    if (has_grown)
        events_count(&core_current()->counters.page_faults, "stack growth");
    return has_grown;
}

// Another core may have mapped the page meanwhile, or made it writable without a shootdown. A fault drops the
// TLB's entry, so the next attempt succeeds (Intel SDM volume 3, section 4.10.4.3).
static bool has_since_been_allowed(const void *address, uint64_t error_code) {
    const PageEntry *entry = page_table_find(address, NULL);
    if (!entry || !(*entry & PAGE_PRESENT))
        return false;
    return !(error_code & FAULT_WAS_PRESENT) ||
           (error_code == (FAULT_WAS_PRESENT | FAULT_WAS_WRITE) && *entry & PAGE_WRITABLE);
}

static void take_page_fault(InterruptFrame *frame) {
    void *address = (void *)cr2_read();
    if (!grow_stack(address) && !has_since_been_allowed(address, frame->error_code))
        frame->rip = fault_divert(registers_of(frame), address, frame->error_code & FAULT_WAS_WRITE);
}

static void take_exception(InterruptFrame *frame) {
    if (frame->vector == VECTOR_PAGE_FAULT) {
        take_page_fault(frame);
    } else if (frame->vector == VECTOR_NMI && cpus_are_freezing) {
        cpus_take_freeze();
    } else if (frame->vector == VECTOR_GENERAL_PROTECTION &&
               frame->rip == (uintptr_t)msr_try_read_instruction) {
        frame->rip = (uintptr_t)msr_try_read_failure;
    } else {
        const char *name = exception_names[frame->vector];
        panic_at(registers_of(frame), "%s, processor exception %lu, error code %#lx",
                 name ? name : "reserved", frame->vector, frame->error_code);
    }
}

// Any other vector is one that the firmware left pending.
static void take_interrupt(unsigned vector) {
    if (vector == VECTOR_TIMER) {
        core_timer_expired();
    } else if (vector == VECTOR_REQUEST) {
        events_count(&core_current()->counters.interprocessor_interrupts, "IPI");
        core_take_interrupt();
    } else if (vector == VECTOR_SHOOTDOWN) {
        events_count(&core_current()->counters.interprocessor_interrupts, "TLB shootdown");
        tlb_catch_up();
    } else if (vector - VECTOR_FIRST_DEVICE < INTERRUPT_LIMIT) {
        interrupt_arrived(vector - VECTOR_FIRST_DEVICE);
    }
    if (vector != VECTOR_SPURIOUS)
        apic_end_interrupt();
}

void vectors_dispatch(InterruptFrame *frame) {
    if (frame->vector < EXCEPTION_COUNT) {
        take_exception(frame);
        return;
    }
    if (UNLIKELY(turns_are_taken))
        turns_take_interrupt(frame, take_interrupt);
    else
        take_interrupt(frame->vector);
    if (core_should_preempt())
        frame->rip = core_divert((Diversion){.registers.instruction = frame->rip});
}
