// Cores, and stopping all of them.
#pragma once

#include "kernel/base.h"

enum { CPU_LIMIT = 256 };

// The part of a core's record that code outside the scheduler may use. The GS base points at it.
typedef struct Cpu {
    struct Cpu *self;
    struct Thread *thread;
    unsigned index;                  // dense, from 0
    _Alignas(64) uint8_t guest[192]; // zeroed; belongs to the program that the kernel hosts
} Cpu;

// Stable only while preemption is deferred.
static inline Cpu *cpu_current(void) {
    Cpu *cpu;
    __asm__ volatile("mov %%gs:0, %0" : "=r"(cpu));
    return cpu;
}

unsigned cpu_count(void);
Cpu *cpu_at(unsigned index);
// The nanoseconds that all cores together have spent on threads other than their idle ones.
uint64_t cpu_busy_time(void);

// What has disturbed a core since it started.
typedef struct {
    uint64_t timer_interrupts, device_interrupts, interprocessor_interrupts;
    uint64_t page_faults, context_switches, migrations;
} CpuCounters;

CpuCounters cpu_counters(unsigned index);

// From now on the length of each time slice is drawn from a sequence that `seed` picks. For one core.
void cpu_vary_time_slices(uint64_t seed);

// Sends an IPI to every other core that is not idle, and returns once each has reached a point where its
// thread could be preempted. Until cpu_resume_world, no other thread runs. If another core is first, the
// caller is stopped with the rest and then has its turn, so this is itself a preemption point. Nothing may
// block in a stopped world.
void cpu_stop_world(void);
// Runs `work` on cores numbered 0 (the caller) to `worker_count - 1` of the stopped world, and waits for all.
void cpu_run_stopped(unsigned worker_count, void (*work)(unsigned worker, void *argument), void *argument);
// The same, but the caller does the part of any core that has not begun by the time its own is done, as when
// the host has descheduled that core. So no worker may wait for one that has not begun.
void cpu_share_stopped(unsigned worker_count, void (*work)(unsigned worker, void *argument), void *argument);
void cpu_resume_world(void);

// One round of a spin wait. After many rounds it gives the host's processor away, because QEMU often has
// more guest cores than the host has. `rounds` starts at zero.
void cpu_relax(unsigned *rounds);
