#include "kernel/x86_64/turns.h"

#include <errno.h>
#include <string.h>

#include "kernel/clock.h"
#include "kernel/context.h"
#include "kernel/physical.h"
#include "kernel/random_span.h"
#include "kernel/scheduler.h"
#include "kernel/x86_64/apic.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/time.h"

#define LONGEST_TURN (256 * MICROSECOND)
enum { INTERRUPT_FLAG = 1 << 9, VECTOR_STATE_SIZE = 4096 };

typedef unsigned __int128 Vectors; // a bit for each from VECTOR_FIRST_DEVICE on
_Static_assert(VECTOR_COUNT - VECTOR_FIRST_DEVICE <= 128, "they fit");

typedef struct {
    _Alignas(64) char vector_state[VECTOR_STATE_SIZE];
    DescriptorTables tables;
    void *stack_pointer;
    uint64_t deadline;
    Vectors pending;
    bool is_halted;
} Seat;

bool turns_are_taken;
static Seat *seats[CPU_LIMIT];
static unsigned current;
static uint64_t turn_end;
static RandomSpans turn_lengths;

// When the core next needs the processor.
static uint64_t due_time(const Seat *seat) {
    return seat->is_halted && !seat->pending ? seat->deadline : 0;
}

static void set_timer(void) {
    const Seat *own = seats[current];
    uint64_t time = own->pending ? 0 : own->deadline, free_from = own->is_halted ? 0 : turn_end;
    for (unsigned i = 0; i < cpu_count(); i++)
        if (i != current)
            time = MIN(time, MAX(free_from, due_time(seats[i])));
    time_arm_timer(time);
}

// The current core comes last, and is also the answer if none is due.
static unsigned next_due(void) {
    uint64_t now = clock_monotonic();
    for (unsigned step = 1; step < cpu_count(); step++)
        if (due_time(seats[(current + step) % cpu_count()]) <= now)
            return (current + step) % cpu_count();
    return current;
}

// The interrupt's entry has saved only what C code can change.
static __attribute__((noinline)) void hand_over(unsigned next) {
    Seat *own = seats[current];
    __asm__ volatile("xsave64 %0" : "+m"(own->vector_state) : "a"(-1), "d"(-1));
    current = next;
    turn_end = clock_monotonic() + random_span_next(&turn_lengths, LONGEST_TURN);
    descriptors_load(&seats[next]->tables);
    msr_write(MSR_GS_BASE, (uintptr_t)core_at(next));
    context_switch(&own->stack_pointer, seats[next]->stack_pointer);
    __asm__ volatile("xrstor64 %0" : : "m"(own->vector_state), "a"(-1), "d"(-1));
}

static void note_pending(unsigned index, unsigned vector) {
    seats[index]->pending |= (Vectors)1 << (vector - VECTOR_FIRST_DEVICE);
}

static void deliver(Seat *own, void (*take)(unsigned vector)) {
    if (clock_monotonic() >= own->deadline) {
        own->deadline = DEADLINE_NEVER;
        note_pending(current, VECTOR_TIMER);
    }
    Vectors pending = own->pending;
    own->pending = 0;
    for (unsigned vector = VECTOR_FIRST_DEVICE; pending; pending >>= 1, vector++)
        if (pending & 1)
            take(vector);
}

void turns_take_interrupt(const InterruptFrame *frame, void (*take)(unsigned vector)) {
    Seat *own = seats[current];
    apic_end_interrupt();
    if (frame->vector >= VECTOR_FIRST_DEVICE && frame->vector < VECTOR_TIMER)
        note_pending(0, frame->vector);
    unsigned next = own->is_halted || clock_monotonic() >= turn_end ? next_due() : current;
    if (next != current && !cpus_are_frozen)
        hand_over(next);
    own->is_halted = false;
    if (frame->rflags & INTERRUPT_FLAG)
        deliver(own, take);
    set_timer();
}

void turns_send(unsigned index, unsigned vector) {
    bool were_enabled = interrupts_disable();
    note_pending(index, vector);
    set_timer();
    if (were_enabled)
        interrupts_enable();
}

void turns_arm_timer(uint64_t deadline) {
    bool were_enabled = interrupts_disable();
    seats[current]->deadline = deadline;
    set_timer();
    if (were_enabled)
        interrupts_enable();
}

void turns_halt(void) {
    seats[current]->is_halted = true;
    if (next_due() != current) {
        __asm__ volatile("sti; int %0" : : "i"(VECTOR_TIMER) : "memory");
    } else {
        set_timer();
        __asm__ volatile("sti; hlt" : : : "memory");
    }
}

// The timer cannot end the turn of a core that spins with interrupts off, as in a page fault.
void turns_pause(void) {
    if (!(__builtin_ia32_readeflags_u64() & INTERRUPT_FLAG) && clock_monotonic() >= turn_end)
        __asm__ volatile("int %0" : : "i"(VECTOR_TIMER) : "memory");
}

static _Noreturn void take_first_turn(void) {
    processor_configure();
    set_timer();
    interrupts_enable();
    scheduler_run();
}

// As in cpus.c, a new core borrows the stack that only a fatal exception would need.
static void prepare_first_turn(Seat *seat) {
    char *top = seat->tables.stacks[STACK_EXCEPTIONS] + INTERRUPT_STACK_SIZE - sizeof(void *);
    SwitchFrame *frame = seat->stack_pointer = (SwitchFrame *)top - 1;
    *frame = (SwitchFrame){DEFAULT_MXCSR, DEFAULT_X87_CONTROL, .resume = take_first_turn};
}

static Seat *create_seat(void) {
    uintptr_t frames = physical_allocate(align_up(sizeof(Seat), SMALL_PAGE_SIZE), SMALL_PAGE_SIZE);
    if (!frames)
        return NULL;
    Seat *seat = memset(physical_to_pointer(frames), 0, sizeof *seat);
    seat->deadline = DEADLINE_NEVER;
    prepare_first_turn(seat);
    return seat;
}

Status turns_start(unsigned count, uint64_t seed) {
    ASSERT(cpu_count() == 1 && count <= CPU_LIMIT && processor.has_xsave);
    for (unsigned i = 0; i < count; i++)
        if (!(seats[i] = create_seat()))
            return ENOMEM;
    interrupts_disable();
    descriptors_load(&seats[0]->tables);
    while (cpu_count() < count)
        core_add(core_prepare());
    turn_lengths = random_spans_from(~seed);
    turns_are_taken = true;
    turns_arm_timer(core_current()->armed);
    interrupts_enable();
    return STATUS_OK;
}
