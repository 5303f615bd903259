// The port interface: all that the portable kernel asks of a machine. kernel/x86_64 implements it on the
// hardware, and kernel/hosted on Linux. Only the kernel's core calls it.
//
// A port's entry point sets up memory and the first core, and then calls kernel_main.
#pragma once

#include "kernel/hardware_counters.h"
#include "kernel/page_moves.h"
#include "kernel/thread.h"
#include "kernel/virtual.h"

_Noreturn void kernel_main(void);

// Cores. Each one started gets a record from core_prepare, and calls scheduler_run.
void machine_start_cpus(void);
// Makes the core call core_take_interrupt.
void machine_interrupt_cpu(unsigned index);
// Waits for an interrupt or machine_wake_cpu, unless `*woken` is set. May return early.
void machine_halt(const volatile uint32_t *woken);
void machine_wake_cpu(unsigned index, const volatile uint32_t *woken);
// Between these two a core touches only its stack and its own record, so TLB shootdowns can pass it by.
void machine_begin_wait(void);
void machine_end_wait(void);
// One round of a spin wait.
void machine_pause(void);
// For panics and power-off: no other core runs again.
void machine_freeze_other_cpus(void);

// Time. The port also defines clock_monotonic and clock_wall.
// Makes this core call core_timer_expired once, at about `deadline`, which may be DEADLINE_NEVER. Replaces
// the last request.
void machine_arm_timer(uint64_t deadline);

// Starts this core's performance counters, and returns a bit for each HardwareCounter that it has.
unsigned machine_start_counters(void);
// What one of them has counted on this core since the last call.
uint64_t machine_counter_advance(HardwareCounter counter);

// The memory management unit follows an edit of the page tables. Hardware needs at most a TLB shootdown;
// Linux needs to be told everything.
void machine_zero_frames(uintptr_t frame, size_t size);
Status machine_pages_mapped(void *start, size_t size, bool suits_large_pages);
Status machine_pages_installed(void *start, const void *contents, size_t size, Protection protection);
void machine_pages_unmapped(void *start, size_t size);
void machine_pages_moved(const PageMove *moves, size_t count);
// With `only_allows_more`, an entry that a TLB still holds does no harm: it costs one needless fault.
void machine_pages_protected(void *start, size_t size, Protection protection, bool only_allows_more);

// Bracket every change of stack, for the sanitizers.
void machine_begin_switch(const Thread *next);
void machine_end_switch(void);

// Fills the buffer with the least predictable bytes that the machine has.
void machine_gather_entropy(void *buffer, size_t size);
// Writes without locks or interrupts, for a panic that no driver reports.
void machine_write_emergency(const char *text, size_t size);
_Noreturn void machine_power_off(int status);
