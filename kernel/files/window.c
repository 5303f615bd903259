#include "kernel/files/window.h"

#include <errno.h>
#include <string.h>

#include "kernel/fault.h"
#include "kernel/files/freshness.h"
#include "kernel/physical.h"

#define MEMORY_RESERVE (4 * MIB)

enum {
    CHUNK_PAGES = CHUNK_SIZE / SMALL_PAGE_SIZE,
    SHARE_OF_MEMORY = 4,
    FEWEST_EVICTABLE_CHUNKS = 16, // more than one instruction can need
    EVICTED_AT_ONCE = 16,         // so that they share a TLB shootdown
    READ_AHEAD_CHUNKS = 7,        // the most that one 9p request carries
    LOAN_LIMIT = 32,
};

// Pages of zeros, in place of those that the file could not give.
typedef struct {
    char *start;
    size_t size; // zero once recalled
} Loan;

static List windows; // the first is the one under the hand of eviction
static size_t eviction_chunk;
static size_t evictable_chunks, evictable_pages;
static Loan loans[LOAN_LIMIT];
static unsigned next_loan, loan_count;

static char *chunk_start(const Window *window, size_t chunk) {
    return window->start + (chunk * CHUNK_SIZE);
}

static size_t resident_size(const Window *window, size_t chunk) {
    return window->chunks[chunk].page_count * SMALL_PAGE_SIZE;
}

// How much of the range lies within the file.
static size_t size_in_file(const Window *window, uint64_t offset, size_t size) {
    return offset < window->file->size ? MIN(size, window->file->size - offset) : 0;
}

static size_t backed_size(const Window *window, size_t chunk) {
    return align_up(size_in_file(window, chunk * CHUNK_SIZE, CHUNK_SIZE), SMALL_PAGE_SIZE);
}

static void count_evictable(Chunk chunk, int sign) {
    if (chunk.state == CHUNK_CLEAN || chunk.state == CHUNK_DIRTY) {
        evictable_chunks += sign;
        evictable_pages += (ptrdiff_t)sign * chunk.page_count;
    }
}

static void set_chunk(Window *window, size_t chunk, ChunkState state, size_t size) {
    count_evictable(window->chunks[chunk], -1);
    window->chunks[chunk] = (Chunk){state, size / SMALL_PAGE_SIZE};
    count_evictable(window->chunks[chunk], 1);
}

// Runs: neighbouring chunks in one state, with no gap between their pages. They share a request to the driver
// and a TLB shootdown.

typedef struct {
    size_t first, end; // chunks
    size_t size;
} Run;

typedef Status RunAction(Window *window, Run run);

static Status for_runs(Window *window, uint64_t offset, size_t size, ChunkState state, RunAction *action) {
    size_t end =
        MIN(align_up(offset + MIN(size, INT64_MAX - offset), CHUNK_SIZE) / CHUNK_SIZE, window->chunk_count);
    for (size_t chunk = offset / CHUNK_SIZE; chunk < end; chunk++) {
        if (window->chunks[chunk].state != state)
            continue;
        size_t first = chunk;
        while (window->chunks[chunk].page_count == CHUNK_PAGES && chunk + 1 < end &&
               window->chunks[chunk + 1].state == state)
            chunk++;
        RETURN_IF_FAILED(action(
            window, (Run){first, chunk + 1, ((chunk - first) * CHUNK_SIZE) + resident_size(window, chunk)}));
    }
    return STATUS_OK;
}

static Status clean(Window *window, Run run) {
    char *start = chunk_start(window, run.first);
    uint64_t offset = run.first * CHUNK_SIZE;
    // First, so that a store which races with the write makes its chunk dirty again.
    RETURN_IF_FAILED(virtual_protect(start, run.size, PROTECT_READ));
    Transfer transfer = {start, size_in_file(window, offset, run.size), (int64_t)offset, 0};
    RETURN_IF_FAILED(mount_write(window->file->mount, window->handle, &transfer));
    for (size_t chunk = run.first; chunk < run.end; chunk++)
        window->chunks[chunk].state = CHUNK_CLEAN;
    freshness_note_change(window->file->mount);
    return STATUS_OK;
}

static Status discard(Window *window, Run run) {
    virtual_decommit(chunk_start(window, run.first), run.size);
    for (size_t chunk = run.first; chunk < run.end; chunk++)
        set_chunk(window, chunk, CHUNK_ABSENT, 0);
    return STATUS_OK;
}

Status window_write_back(Window *window, uint64_t offset, size_t size) {
    return for_runs(window, offset, size, CHUNK_DIRTY, clean);
}

static Status discard_clean(Window *window, uint64_t offset, size_t size) {
    return for_runs(window, offset, size, CHUNK_CLEAN, discard);
}

static Status free_own_pages(Window *window, uint64_t offset, size_t size) {
    Status status = window_write_back(window, offset, size);
    discard_clean(window, offset, size);
    return status;
}

Status window_evict(Window *window, uint64_t offset, size_t size) {
    for_runs(window, offset, size, CHUNK_BORROWED, discard);
    return free_own_pages(window, offset, size);
}

static void discard_from(Window *window, uint64_t offset) {
    for (ChunkState state = CHUNK_BORROWED; state <= CHUNK_PRIVATE; state++)
        for_runs(window, offset, SIZE_MAX, state, discard);
}

void window_cut(Window *window) {
    uint64_t end = window->file->size;
    size_t chunk = end / CHUNK_SIZE, kept = end % CHUNK_SIZE, backed = backed_size(window, chunk);
    discard_from(window, align_up(end, CHUNK_SIZE));
    window_evict(window, end, 1);
    if (chunk >= window->chunk_count || resident_size(window, chunk) <= kept)
        return;
    char *start = chunk_start(window, chunk);
    if (window->chunks[chunk].state == CHUNK_PRIVATE)
        memset(start + kept, 0, backed - kept);
    virtual_decommit(start + backed, resident_size(window, chunk) - backed);
    set_chunk(window, chunk, window->chunks[chunk].state, backed);
}

// All windows

void window_add(Window *window) {
    list_append(&windows, &window->among_all);
}

void window_remove(Window *window) {
    window_write_back(window, 0, SIZE_MAX);
    discard_from(window, 0);
    window_recall_lent_pages();
    if (windows.first == &window->among_all)
        eviction_chunk = 0;
    list_remove(&windows, &window->among_all);
}

void window_write_back_all(void) {
    for (ListNode *node = windows.first; node != NULL; node = node->next)
        window_write_back(CONTAINER_OF(node, Window, among_all), 0, SIZE_MAX);
}

// Takes the chunks in turn, without regard to their use: accessed bits would cost TLB shootdowns to clear.
static bool evict_some(Status (*evict)(Window *window, uint64_t offset, size_t size)) {
    size_t before = evictable_chunks;
    const ListNode *last = windows.last;
    for (unsigned laps = 0; before > 0 && evictable_chunks == before && laps < 2;) {
        Window *window = CONTAINER_OF(windows.first, Window, among_all);
        evict(window, eviction_chunk * CHUNK_SIZE, EVICTED_AT_ONCE * CHUNK_SIZE);
        eviction_chunk += EVICTED_AT_ONCE;
        if (eviction_chunk >= window->chunk_count) {
            eviction_chunk = 0;
            laps += windows.first == last;
            list_append(&windows, list_take_first(&windows));
        }
    }
    return evictable_chunks < before;
}

static bool holds_too_much(void) {
    return evictable_chunks > FEWEST_EVICTABLE_CHUNKS &&
           (evictable_pages * SMALL_PAGE_SIZE >= physical_total_bytes() / SHARE_OF_MEMORY ||
            physical_free_bytes() < MEMORY_RESERVE);
}

void window_reclaim(size_t wanted_free_bytes) {
    while (physical_free_bytes() < wanted_free_bytes && evictable_chunks > FEWEST_EVICTABLE_CHUNKS &&
           evict_some(discard_clean))
        continue;
}

static uintptr_t allocate_frames(size_t size) {
    uintptr_t frames;
    do
        frames = physical_allocate(size, SMALL_PAGE_SIZE);
    while (frames == 0 && evict_some(free_own_pages));
    return frames;
}

static Status install_or_free(char *start, uintptr_t frames, size_t size, bool is_writable) {
    Status status = virtual_install(start, frames, size, PROTECT_READ | (is_writable ? PROTECT_WRITE : 0));
    if (status != STATUS_OK)
        physical_free(frames, size);
    return status;
}

// Lending

static void recall(Loan *loan) {
    virtual_decommit(loan->start, loan->size);
    loan_count -= loan->size > 0;
    *loan = (Loan){0};
}

static void recall_within(const char *start, size_t size) {
    for (Loan *loan = loans; loan_count > 0 && loan < loans + LOAN_LIMIT; loan++)
        if ((uintptr_t)loan->start < (uintptr_t)start + size &&
            (uintptr_t)start < (uintptr_t)loan->start + loan->size)
            recall(loan);
}

void window_recall_lent_pages(void) {
    recall_within(NULL, SIZE_MAX);
}

// The instruction cannot be abandoned, so it gets zeros, and its thread is told. A long copy gets the rest of
// the chunk too, if there is memory for that.
static bool lend(Window *window, uint64_t offset) {
    char *start = window->start + align_down(offset, SMALL_PAGE_SIZE);
    size_t size = chunk_start(window, (offset / CHUNK_SIZE) + 1) - start;
    Loan *loan = &loans[next_loan++ % LOAN_LIMIT];
    recall(loan);
    recall_within(start, size);
    uintptr_t frames = physical_allocate(size, SMALL_PAGE_SIZE);
    if (frames == 0) {
        size = SMALL_PAGE_SIZE;
        frames = physical_allocate_urgently();
    }
    memset(physical_to_pointer(frames), 0, size);
    if (install_or_free(start, frames, size, window->is_writable) != STATUS_OK)
        return false;
    *loan = (Loan){start, size};
    loan_count++;
    fault_report_lost_page();
    return true;
}

// Loading

static Status read_into(Window *window, uint64_t offset, uintptr_t frames, size_t size, bool is_writable) {
    char *contents = physical_to_pointer(frames);
    Transfer transfer = {contents, size_in_file(window, offset, size), (int64_t)offset, 0};
    Status status = mount_read(window->file->mount, window->handle, &transfer);
    if (status != STATUS_OK) {
        physical_free(frames, size);
        return status;
    }
    memset(contents + transfer.count, 0, size - transfer.count);
    recall_within(window->start + offset, size);
    return install_or_free(window->start + offset, frames, size, is_writable);
}

// Whether the program seems to be going straight on through a remote file, and the next chunks are all wanted
// and within the file.
static bool may_read_ahead(const Window *window, size_t chunk) {
    if (!window->file->mount->file_system->is_remote || chunk < 2 ||
        window->chunks[chunk - 1].state == CHUNK_ABSENT || window->chunks[chunk - 2].state == CHUNK_ABSENT ||
        chunk + READ_AHEAD_CHUNKS > MIN(window->chunk_count, window->file->size / CHUNK_SIZE) ||
        holds_too_much())
        return false;
    for (size_t i = 0; i < READ_AHEAD_CHUNKS; i++)
        if (window->chunks[chunk + i].state != CHUNK_ABSENT)
            return false;
    return true;
}

static bool read_ahead(Window *window, size_t chunk) {
    size_t size = READ_AHEAD_CHUNKS * CHUNK_SIZE;
    uintptr_t frames = may_read_ahead(window, chunk) ? physical_allocate(size, SMALL_PAGE_SIZE) : 0;
    if (frames == 0 || read_into(window, chunk * CHUNK_SIZE, frames, size, false) != STATUS_OK)
        return false;
    for (size_t i = 0; i < READ_AHEAD_CHUNKS; i++)
        set_chunk(window, chunk + i, CHUNK_CLEAN, CHUNK_SIZE);
    return true;
}

static bool borrow(Window *window, size_t chunk) {
    Mount *mount = window->file->mount;
    uintptr_t frames[CHUNK_PAGES];
    size_t size = backed_size(window, chunk);
    if (mount->file_system->operations->find_frames == NULL || window->chunks[chunk].state != CHUNK_ABSENT ||
        !MOUNT_CALL(mount, find_frames, window->handle, chunk * CHUNK_SIZE, size / SMALL_PAGE_SIZE, frames))
        return false;
    recall_within(chunk_start(window, chunk), size);
    if (virtual_show(chunk_start(window, chunk), frames, size / SMALL_PAGE_SIZE) != STATUS_OK)
        return false;
    set_chunk(window, chunk, CHUNK_BORROWED, size);
    return true;
}

static Status append_pages(Window *window, size_t chunk, uintptr_t frames, size_t size) {
    bool is_private = window->chunks[chunk].state == CHUNK_PRIVATE;
    size_t kept = resident_size(window, chunk);
    RETURN_IF_FAILED(frames == 0 ? ENOMEM
                                 : read_into(window, (chunk * CHUNK_SIZE) + kept, frames, size, is_private));
    set_chunk(window, chunk, is_private ? CHUNK_PRIVATE : CHUNK_CLEAN, kept + size);
    return STATUS_OK;
}

// If the file has grown since the chunk was loaded, it is loaded anew, or if it is private, lengthened.
static Status load(Window *window, size_t chunk, bool is_write) {
    RETURN_IF_FAILED(window_evict(window, chunk * CHUNK_SIZE, CHUNK_SIZE));
    if (!is_write && borrow(window, chunk))
        return STATUS_OK;
    if (holds_too_much())
        evict_some(free_own_pages);
    if (read_ahead(window, chunk))
        return STATUS_OK;
    size_t size = backed_size(window, chunk) - resident_size(window, chunk);
    uintptr_t frames = allocate_frames(size);
    if (frames != 0)
        return append_pages(window, chunk, frames, size);
    for (; size > 0; size -= SMALL_PAGE_SIZE) // free memory may lie in smaller pieces
        RETURN_IF_FAILED(append_pages(window, chunk, physical_allocate(SMALL_PAGE_SIZE, SMALL_PAGE_SIZE),
                                      SMALL_PAGE_SIZE));
    return STATUS_OK;
}

bool window_allow_access(Window *window, uint64_t offset, bool is_write) {
    size_t chunk = offset / CHUNK_SIZE, within = offset % CHUNK_SIZE;
    if (chunk >= window->chunk_count || (is_write && !window->is_writable))
        return false;
    bool is_missing =
        within >= resident_size(window, chunk) || (is_write && window->chunks[chunk].state == CHUNK_BORROWED);
    if (is_missing && within < backed_size(window, chunk))
        load(window, chunk, is_write);
    if (within >= resident_size(window, chunk))
        return lend(window, offset);
    if (!is_write)
        return true;
    size_t size = resident_size(window, chunk);
    set_chunk(window, chunk, window->is_shared ? CHUNK_DIRTY : CHUNK_PRIVATE, size);
    return virtual_protect(chunk_start(window, chunk), size, PROTECT_READ | PROTECT_WRITE) == STATUS_OK;
}
