// Starting the other cores, and interrupting them.
#include <string.h>

#include "kernel/clock.h"
#include "kernel/machine.h"
#include "kernel/physical.h"
#include "kernel/scheduler.h"
#include "kernel/x86_64/apic.h"
#include "kernel/x86_64/emulated_tlb.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"
#include "kernel/x86_64/time.h"
#include "kernel/x86_64/turns.h"

// Intel SDM volume 3, section 9.4.4.1. Virtual processors need no time to reset.
#define INIT_DELAY (10 * MILLISECOND)
#define SECOND_START_UP_DELAY (200 * MICROSECOND)
#define START_TIMEOUT (3 * SECOND)
#define FREEZE_TIMEOUT (2 * SECOND)
#define FREEZE_PERIOD (100 * MICROSECOND)

// The head of trampoline.asm.
typedef struct {
    uint16_t jump, segments_limit;
    uint32_t segments_address, long_mode_address, code_selector;
    uint32_t cr3, cr4;
    void *stack;
    void (*function)(DescriptorTables *tables);
    DescriptorTables *argument;
} Trampoline;

_Static_assert(offsetof(Trampoline, cr3) == 16 && sizeof(Trampoline) == 48, "shared with trampoline.asm");

extern const char trampoline_start[], trampoline_end[];

atomic_bool cpus_are_freezing, cpus_are_frozen;
static atomic_bool has_frozen[CPU_LIMIT];
static uint32_t apic_ids[CPU_LIMIT];

void cpus_enter(Core *core, DescriptorTables *tables) {
    processor_configure();
    descriptors_load(tables);
    msr_write(MSR_GS_BASE, (uintptr_t)core);
    thread_block_install();
    cr3_write(handover.cr3);
}

void cpus_enable_apic(void) {
    apic_enable();
    apic_ids[cpu_current()->index] = apic_id();
}

uint32_t cpus_apic_id(unsigned index) {
    return apic_ids[index];
}

static _Noreturn void start_other_cpu(DescriptorTables *tables) {
    Core *core = core_prepare();
    cpus_enter(core, tables);
    cpus_enable_apic();
    time_compare_as_new();
    core_add(core);
    emulated_tlb_enlarge();
    interrupts_enable();
    scheduler_run();
}

static Trampoline *install_trampoline(uintptr_t page) {
    Trampoline *trampoline = physical_to_pointer(page);
    memcpy(trampoline, trampoline_start, trampoline_end - trampoline_start);
    trampoline->segments_address += page;
    trampoline->long_mode_address += page;
    trampoline->cr3 = handover.identity_cr3;
    trampoline->cr4 = cr4_read();
    trampoline->function = start_other_cpu;
    return trampoline;
}

static bool joins_within(unsigned index, uint64_t duration) {
    for (uint64_t end = clock_monotonic() + duration; cpu_count() == index && clock_monotonic() < end;)
        time_compare_as_first();
    return cpu_count() > index;
}

// A core that does not answer is reset, so that it cannot turn up while the next one is starting.
static void start_cpu(Trampoline *trampoline, uint32_t id) {
    // From the direct map, since the tables that a core starts on show nothing else.
    uintptr_t frames =
        physical_allocate(align_up(sizeof(DescriptorTables), SMALL_PAGE_SIZE), SMALL_PAGE_SIZE);
    if (!frames)
        return;
    trampoline->argument = physical_to_pointer(frames);
    // Until it has its idle thread's stack, the core borrows one that only a fatal exception would need.
    trampoline->stack = trampoline->argument->stacks[STACK_EXCEPTIONS] + INTERRUPT_STACK_SIZE;

    unsigned index = cpu_count();
    uint32_t command = APIC_START_UP | physical_from_pointer(trampoline) / SMALL_PAGE_SIZE;
    apic_send(id, command);
    if (joins_within(index, SECOND_START_UP_DELAY))
        return;
    apic_send(id, command);
    if (!joins_within(index, START_TIMEOUT))
        apic_send(id, APIC_INIT);
}

static bool is_startable(uint32_t id) {
    return id != apic_ids[0] && apic_can_address(id);
}

void machine_start_cpus(void) {
    unsigned limit = devices_cpu_limit();
    if (!cpus_start_page || madt.cpu_count < 2)
        return;
    Trampoline *trampoline = install_trampoline(cpus_start_page);
    for (unsigned i = 0; i < madt.cpu_count; i++)
        if (is_startable(madt.apic_ids[i]))
            apic_send(madt.apic_ids[i], APIC_INIT);
    if (!processor.has_hypervisor)
        time_delay(INIT_DELAY);
    for (unsigned i = 0; i < madt.cpu_count && cpu_count() < MIN(limit, CPU_LIMIT); i++)
        if (is_startable(madt.apic_ids[i]))
            start_cpu(trampoline, madt.apic_ids[i]);
}

void cpus_interrupt(unsigned index, unsigned vector) {
    if (UNLIKELY(turns_are_taken))
        turns_send(index, vector);
    else
        apic_send(apic_ids[index], vector);
}

void machine_interrupt_cpu(unsigned index) {
    cpus_interrupt(index, VECTOR_REQUEST);
}

void machine_wake_cpu(unsigned index, UNUSED const volatile uint32_t *woken) {
    machine_interrupt_cpu(index);
}

void cpus_take_freeze(void) {
    if (!cpus_are_frozen && kernel_thread_current()->spin_locks_held > 0)
        return;
    has_frozen[cpu_current()->index] = true;
    processor_halt_forever();
}

// Returns whether any still ran.
static bool ask_others_to_freeze(void) {
    bool has_asked = false;
    for (unsigned index = 0; index < cpu_count(); index++) {
        if (index != cpu_current()->index && !has_frozen[index]) {
            apic_send(apic_ids[index], APIC_NMI);
            has_asked = true;
        }
    }
    return has_asked;
}

// A core may first leave its spin locks, since results can be saved after a panic only if none is held.
void machine_freeze_other_cpus(void) {
    interrupts_disable();
    if (atomic_exchange(&cpus_are_freezing, true) || turns_are_taken || cpu_count() == 1) {
        cpus_are_frozen = true;
        return;
    }
    for (uint64_t end = clock_monotonic() + FREEZE_TIMEOUT;
         clock_monotonic() < end && ask_others_to_freeze();)
        time_delay(FREEZE_PERIOD);
    cpus_are_frozen = true;
    ask_others_to_freeze();
}
