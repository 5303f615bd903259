// Keeping every core's TLB in step with the page tables.
//
// Each edit that takes something away starts a generation. Cores that are running get an IPI, and the editor
// waits until they have flushed. A core in core_wait is left alone, and catches up when its wait ends.
#include <string.h>

#include "kernel/machine.h"
#include "kernel/physical.h"
#include "kernel/x86_64/emulated_tlb.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"

// Beyond this many pages, refilling the whole TLB is cheaper.
enum { SINGLE_FLUSH_LIMIT = 32 };

static _Atomic uint64_t generation; // advanced under the page table lock

static struct {
    _Alignas(64) _Atomic uint64_t generation;
    atomic_bool is_waiting;
} tlbs[CPU_LIMIT];

// Loops because the IPI's handler may come in between, and record a later generation than the one read here.
void tlb_catch_up(void) {
    unsigned index = cpu_current()->index;
    for (uint64_t current; (current = generation) != tlbs[index].generation;
         tlbs[index].generation = current) {
        emulated_tlb_prepare_flush();
        cr3_write(handover.cr3);
    }
}

void machine_begin_wait(void) {
    tlbs[cpu_current()->index].is_waiting = true;
}

void machine_end_wait(void) {
    tlbs[cpu_current()->index].is_waiting = false; // partner: is_behind, after the generation has advanced
    tlb_catch_up();
}

static bool is_behind(unsigned index) {
    return !tlbs[index].is_waiting && tlbs[index].generation != generation && !cpus_are_freezing;
}

static void shoot_down(const char *start, size_t size) {
    uint64_t current = ++generation;
    // Where there are large pages, TCG flushes everything for each invlpg.
    if (size <= SINGLE_FLUSH_LIMIT * SMALL_PAGE_SIZE && !processor.is_emulated) {
        for (size_t offset = 0; offset < size; offset += SMALL_PAGE_SIZE)
            __asm__ volatile("invlpg (%0)" : : "r"(start + offset) : "memory");
        tlbs[cpu_current()->index].generation = current;
    }
    tlb_catch_up();
    for (unsigned index = 0; index < cpu_count(); index++)
        if (is_behind(index))
            cpus_interrupt(index, VECTOR_SHOOTDOWN);
    for (unsigned index = 0, rounds = 0; index < cpu_count(); index++)
        while (is_behind(index))
            cpu_relax(&rounds);
}

void machine_zero_frames(uintptr_t frame, size_t size) {
    memset(physical_to_pointer(frame), 0, size);
}

// A TLB holds nothing for a page that is not present, so a new mapping needs no flush.
Status machine_pages_mapped(UNUSED void *start, UNUSED size_t size, UNUSED bool suits_large_pages) {
    return STATUS_OK;
}

Status machine_pages_installed(UNUSED void *start, UNUSED const void *contents, UNUSED size_t size,
                               UNUSED Protection protection) {
    return STATUS_OK;
}

void machine_pages_unmapped(void *start, size_t size) {
    shoot_down(start, size);
}

void machine_pages_moved(const PageMove *moves, size_t count) {
    shoot_down(moves->from, count == 1 ? moves->size : SIZE_MAX);
}

void machine_pages_protected(void *start, size_t size, UNUSED Protection protection, bool only_allows_more) {
    if (!only_allows_more)
        shoot_down(start, size);
}
