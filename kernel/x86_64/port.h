// Shared by the files of the x86-64 port.
#pragma once

#include "boot/handover.h"
#include "kernel/core.h"
#include "kernel/x86_64/madt.h"
#include "kernel/x86_64/vectors.h"

// Set by start.c.
extern Handover handover;
extern Madt madt;
extern uintptr_t cpus_start_page; // a free frame that real mode can reach, or zero

// Defined by drivers/: how many cores the user wants started. Called once, before any but the first runs.
unsigned devices_cpu_limit(void);

// Makes this core run as `core`, on the kernel's own tables. Interrupts stay off.
void cpus_enter(Core *core, DescriptorTables *tables);
void cpus_enable_apic(void);
uint32_t cpus_apic_id(unsigned index);
void cpus_interrupt(unsigned index, unsigned vector);
// From the start of machine_freeze_other_cpus, and from its end.
extern atomic_bool cpus_are_freezing, cpus_are_frozen;
// For the NMI that asks a core to freeze. Returns if it is to be asked again.
void cpus_take_freeze(void);

// Silences every interrupt line that the firmware left open.
void device_mask_all_lines(void);

// Flushes this core's TLB if it has missed a shootdown.
void tlb_catch_up(void);

// Gives musl and the JDK's libraries the thread block that they expect, on this core.
void thread_block_install(void);
void thread_block_choose_canary(void);
