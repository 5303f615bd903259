// One bit for each frame, and a count of the free frames in each block, which is a large page's worth.
// Small requests are served from the bottom of memory and large ones from the top, so that the first do
// not break up the second.
#include "kernel/physical.h"

#include <string.h>

#include "kernel/bitmap.h"
#include "kernel/lock.h"
#include "kernel/machine.h"
#include "kernel/panic.h"

enum { BLOCK_FRAMES = LARGE_PAGE_SIZE / SMALL_PAGE_SIZE, RESERVE_FRAMES = 512 };

uintptr_t physical_direct_map;
static size_t total_frames, block_count;

// The last search that failed in a block. Until a frame there is freed, one that asks no less fails too.
typedef struct {
    uint16_t count, alignment; // zero if there was none
} Refusal;

// The last search for runs of about this length found none below `block`, and so will any that asks no less.
typedef struct {
    Refusal asked;
    size_t block;
} Hint;

enum { HINT_COUNT = 9 }; // one for each power of two below BLOCK_FRAMES

static struct {
    SpinLock lock;
    uint64_t *used;
    uint16_t *block_free_frames;
    Refusal *block_refusals;
    size_t free_frames;
    Hint hints[HINT_COUNT];
    size_t lowest_freed_block; // since the last search; the hints are yet to be told
    size_t whole_blocks_end;   // from here on, no block is wholly free
} frames;

// A stack that grows takes the lock from the page fault handler. So that handler must never find its own
// core holding it, which touching the stack beforehand ensures, and a waiter must not halt.
static void lock_frames(void) {
    __asm__ volatile("testb $0, -2048(%rsp)");
    while (!spin_try_lock(&frames.lock))
        machine_pause();
}

static void free_within_block(size_t first, size_t count) {
    size_t block = first / BLOCK_FRAMES;
    bitmap_change(frames.used, first, count, false);
    frames.free_frames += count;
    frames.block_free_frames[block] += count;
    frames.block_refusals[block] = (Refusal){0};
    frames.lowest_freed_block = MIN(frames.lowest_freed_block, block);
    if (frames.block_free_frames[block] == BLOCK_FRAMES)
        frames.whole_blocks_end = MAX(frames.whole_blocks_end, block + 1);
}

ALWAYS_INLINE void for_each_block(size_t first, size_t count, void (*visit)(size_t first, size_t count)) {
    for (size_t end = first + count, next; first < end; first = next) {
        next = MIN(align_up(first + 1, BLOCK_FRAMES), end);
        visit(first, next - first);
    }
}

void physical_free(uintptr_t start, size_t size) {
    lock_frames();
    for_each_block(start / SMALL_PAGE_SIZE, size / SMALL_PAGE_SIZE, free_within_block);
    spin_unlock(&frames.lock);
}

static bool is_whole(size_t block) {
    return frames.block_free_frames[block] == BLOCK_FRAMES;
}

// The highest run of wholly free blocks.
static size_t find_whole_blocks(size_t count) {
    while (frames.whole_blocks_end > 0 && !is_whole(frames.whole_blocks_end - 1))
        frames.whole_blocks_end--;
    for (size_t block = frames.whole_blocks_end, found = 0; block-- > 0;) {
        found = is_whole(block) ? found + 1 : 0;
        if (found == count)
            return block;
    }
    return BITMAP_NO_RUN;
}

// Unless it is a large page, the run is pushed up against the next frame in use, so that a series of them
// leaves one block broken and not one each.
static size_t find_long_run(size_t count, size_t alignment) {
    size_t blocks = align_up(count, BLOCK_FRAMES) / BLOCK_FRAMES, block = find_whole_blocks(blocks);
    if (block == BITMAP_NO_RUN)
        return BITMAP_NO_RUN;
    size_t end = (block + blocks) * BLOCK_FRAMES;
    if (count != BLOCK_FRAMES)
        end = bitmap_find(frames.used, end, block_count * BLOCK_FRAMES, true);
    return align_down(end - count, alignment);
}

static bool rules_out(Refusal refusal, Refusal asked) {
    return refusal.count && asked.count >= refusal.count && asked.alignment >= refusal.alignment;
}

static size_t first_block_to_search(Refusal asked) {
    size_t block = 0;
    for (Hint *hint = frames.hints; hint < frames.hints + HINT_COUNT; hint++) {
        hint->block = MIN(hint->block, frames.lowest_freed_block);
        if (rules_out(hint->asked, asked))
            block = MAX(block, hint->block);
    }
    frames.lowest_freed_block = block_count;
    return block;
}

static size_t find_run_within_block(size_t count, size_t alignment) {
    Refusal asked = {(uint16_t)count, (uint16_t)alignment};
    size_t first = BITMAP_NO_RUN, block = first_block_to_search(asked);
    for (; block < block_count; block++) {
        if (frames.block_free_frames[block] < count || rules_out(frames.block_refusals[block], asked))
            continue;
        size_t start = block * BLOCK_FRAMES;
        if ((first = bitmap_find_clear_run(frames.used, start, start + BLOCK_FRAMES, count, alignment)) !=
            BITMAP_NO_RUN)
            break;
        frames.block_refusals[block] = asked;
    }
    frames.hints[63 - __builtin_clzll(count)] = (Hint){asked, block};
    return first;
}

static size_t find_run(size_t count, size_t alignment) {
    size_t first = count > BLOCK_FRAMES / 2 ? find_long_run(count, alignment) : BITMAP_NO_RUN;
    return first == BITMAP_NO_RUN && count < BLOCK_FRAMES ? find_run_within_block(count, alignment) : first;
}

static void take_within_block(size_t first, size_t count) {
    bitmap_change(frames.used, first, count, true);
    frames.free_frames -= count;
    frames.block_free_frames[first / BLOCK_FRAMES] -= count;
}

static uintptr_t allocate(size_t count, size_t alignment, size_t frames_to_leave) {
    size_t first = BITMAP_NO_RUN;
    lock_frames();
    if (frames.free_frames >= count + frames_to_leave)
        first = find_run(count, alignment);
    if (first != BITMAP_NO_RUN)
        for_each_block(first, count, take_within_block);
    spin_unlock(&frames.lock);
    return first == BITMAP_NO_RUN ? 0 : first * SMALL_PAGE_SIZE;
}

uintptr_t physical_allocate(size_t size, size_t alignment) {
    return allocate(size / SMALL_PAGE_SIZE, alignment / SMALL_PAGE_SIZE, RESERVE_FRAMES);
}

uintptr_t physical_allocate_urgently(void) {
    uintptr_t frame = allocate(1, 1, 0);
    if (!frame)
        panic_out_of_memory();
    return frame;
}

size_t physical_total_bytes(void) {
    return total_frames * SMALL_PAGE_SIZE;
}

size_t physical_free_bytes(void) {
    size_t free_frames = __atomic_load_n(&frames.free_frames, __ATOMIC_RELAXED);
    return (MAX(free_frames, RESERVE_FRAMES) - RESERVE_FRAMES) * SMALL_PAGE_SIZE;
}

void physical_add(uintptr_t start, size_t size) {
    if (start + size > block_count * LARGE_PAGE_SIZE)
        return;
    physical_free(start, size);
    total_frames += size / SMALL_PAGE_SIZE;
}

void physical_initialize(uintptr_t direct_map, const PhysicalRange *ranges, size_t count) {
    physical_direct_map = direct_map;
    block_count = align_up(ranges[count - 1].end, LARGE_PAGE_SIZE) / LARGE_PAGE_SIZE;
    size_t bitmap_size = bitmap_bytes(block_count * BLOCK_FRAMES);
    size_t records_size =
        align_up(bitmap_size + block_count * (sizeof(uint16_t) + sizeof(Refusal)), SMALL_PAGE_SIZE);

    // The allocator's own records come out of the first range that can hold them.
    size_t home = 0;
    while (ranges[home].end - ranges[home].start < records_size)
        ASSERT(++home < count);
    frames.used = memset(physical_to_pointer(ranges[home].start), 0xFF, bitmap_size);
    frames.block_free_frames = memset((char *)frames.used + bitmap_size, 0, records_size - bitmap_size);
    frames.block_refusals = (Refusal *)(frames.block_free_frames + block_count);

    for (size_t i = 0; i < count; i++) {
        uintptr_t start = ranges[i].start + (i == home ? records_size : 0);
        physical_add(start, ranges[i].end - start);
    }
    total_frames += records_size / SMALL_PAGE_SIZE;
}
