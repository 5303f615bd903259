// Keeps the TLB of QEMU's TCG large. On a real processor these do nothing.
//
// That TLB is a table of small pages, which is resized only when it is flushed (tlb_mmu_resize_locked, in
// QEMU's accel/tcg/cputlb.c): doubled if over 70% full, and cut down if under 30% for 100 ms. That suits
// Linux, which flushes all the time. This kernel hardly does, so a core that had been idle would keep as few
// as 64 entries for good. The cure is to touch pages before flushing.
#pragma once

void emulated_tlb_initialize(void);
// On each core, as it starts.
void emulated_tlb_enlarge(void);
void emulated_tlb_prepare_flush(void);
