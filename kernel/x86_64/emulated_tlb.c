#include "kernel/x86_64/emulated_tlb.h"

#include "kernel/clock.h"
#include "kernel/page_table.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"

enum { FEWEST_ENTRIES = 64, WANTED_ENTRIES = 16384 };
#define WINDOW_SIZE (WANTED_ENTRIES / 2 * SMALL_PAGE_SIZE)
#define RESIZE_PERIOD (100 * MILLISECOND)

// Shows the same large page over and over, so that touching it brings in no memory of the host's.
static const volatile char *window;
static uint64_t next_filling[CPU_LIMIT];

void emulated_tlb_initialize(void) {
    char *start = processor.is_emulated ? virtual_reserve(WINDOW_SIZE) : NULL;
    if (!start)
        return;
    PageEntry page = align_down(page_table_root, LARGE_PAGE_SIZE) | page_table_flags(PROTECT_READ);
    page_table_lock();
    for (size_t offset = 0; offset < WINDOW_SIZE; offset += LARGE_PAGE_SIZE)
        page_table_map((uintptr_t)start + offset, LARGE_PAGE_SIZE, page);
    page_table_unlock();
    window = start;
}

static void fill(size_t entry_count) {
    for (size_t i = 0; i < entry_count; i++)
        (void)window[i * SMALL_PAGE_SIZE];
    next_filling[cpu_current()->index] = clock_monotonic() + RESIZE_PERIOD;
}

void emulated_tlb_enlarge(void) {
    for (size_t size = FEWEST_ENTRIES; window && size < WANTED_ENTRIES; size *= 2) {
        fill(size * 3 / 4);
        cr3_write(handover.cr3);
    }
    next_filling[cpu_current()->index] = 0; // a resized table starts a new period, empty
}

void emulated_tlb_prepare_flush(void) {
    if (window && clock_monotonic() >= next_filling[cpu_current()->index])
        fill(WANTED_ENTRIES / 3);
}
