#include "kernel/files/pager.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/bitmap.h"
#include "kernel/fault.h"
#include "kernel/files/freshness.h"
#include "kernel/lock.h"
#include "kernel/physical.h"

#define CHUNK_SIZE (64 * KIB)
#define SLOT_SIZE (16 * MIB)
// A file that is being written tends to be mapped further and further. This holds while slots are plentiful.
#define WRITABLE_WINDOW_SIZE (256 * MIB)
#define MEMORY_RESERVE (4 * MIB)

enum {
    SLOT_COUNT = 65536,
    SHARE_OF_MEMORY = 4,
    FEWEST_RESIDENT_CHUNKS = 16, // more than one instruction can need
    RUN_CHUNKS = 7,              // the most that one 9p request carries
};

typedef enum { CHUNK_ABSENT, CHUNK_CLEAN, CHUNK_DIRTY } ChunkState;

struct Window {
    Window *next; // of the same file
    PagedFile *file;
    File *opener;
    FileHandle handle;
    size_t first_slot, slot_count;
    unsigned users;
    bool is_shared, is_writable;
    bool is_unguarded; // pages beyond the end of the file have been lent to an access
    uint8_t *chunks;   // a ChunkState each, as far as the window has been mapped
    size_t chunk_count;
};

// Held across the drivers' reads and writes, which poll.
static SpinLock lock;
// One reservation, cut into slots, holds all windows. So an address leads to its window without a search.
static FaultRange arena;
static Window **slots;
static uint64_t taken_slots[SLOT_COUNT / 64];
static size_t slots_used; // no later slot has ever had a window
static size_t slots_taken, resident_chunks;
static struct { size_t slot, chunk; } eviction_hand;

char *pager_window_start(const Window *window) {
    return (char *)arena.start + (window->first_slot * SLOT_SIZE);
}

bool pager_contains(const void *address) {
    return (uintptr_t)address - (uintptr_t)arena.start < arena.size;
}

// Chunks

static char *chunk_start(const Window *window, size_t chunk) {
    return pager_window_start(window) + (chunk * CHUNK_SIZE);
}

static Transfer chunk_transfer(const Window *window, size_t chunk, void *buffer) {
    uint64_t offset = chunk * CHUNK_SIZE;
    uint64_t file_size = window->file->size;
    return (Transfer){buffer, offset < file_size ? MIN(CHUNK_SIZE, file_size - offset) : 0, (int64_t)offset,
                      0};
}

// The chunk's pages that hold some of the file.
static size_t backed_size(const Window *window, size_t chunk) {
    return align_up(chunk_transfer(window, chunk, NULL).size, SMALL_PAGE_SIZE);
}

static Status guard_end(const Window *window, size_t chunk) {
    size_t backed = backed_size(window, chunk);
    return backed == CHUNK_SIZE
               ? STATUS_OK
               : virtual_protect(chunk_start(window, chunk) + backed, CHUNK_SIZE - backed, PROTECT_NONE);
}

static Status protect_backed(const Window *window, size_t chunk, Protection protection) {
    size_t backed = backed_size(window, chunk);
    return backed == 0 ? STATUS_OK : virtual_protect(chunk_start(window, chunk), backed, protection);
}

static Status clean_chunk(Window *window, size_t chunk) {
    if (window->chunks[chunk] != CHUNK_DIRTY || !window->is_shared)
        return STATUS_OK;
    // First, so that a store which races with the write makes the chunk dirty again.
    RETURN_IF_FAILED(protect_backed(window, chunk, PROTECT_READ));
    Transfer transfer = chunk_transfer(window, chunk, chunk_start(window, chunk));
    RETURN_IF_FAILED(mount_write(window->file->mount, window->handle, &transfer));
    window->chunks[chunk] = CHUNK_CLEAN;
    freshness_note_change(window->file->mount);
    return STATUS_OK;
}

static Status discard_chunk(Window *window, size_t chunk) {
    if (window->chunks[chunk] != CHUNK_ABSENT) {
        virtual_decommit(chunk_start(window, chunk), CHUNK_SIZE);
        window->chunks[chunk] = CHUNK_ABSENT;
        resident_chunks--;
    }
    return STATUS_OK;
}

static Status discard_if_clean(Window *window, size_t chunk) {
    return window->chunks[chunk] == CHUNK_CLEAN ? discard_chunk(window, chunk) : STATUS_OK;
}

// The stores to a private window have nowhere to go, so its dirty chunks stay.
static Status evict_chunk(Window *window, size_t chunk) {
    RETURN_IF_FAILED(clean_chunk(window, chunk));
    return discard_if_clean(window, chunk);
}

typedef Status ChunkAction(Window *window, size_t chunk);

static Status for_chunks(Window *window, uint64_t offset, size_t size, ChunkAction *action) {
    uint64_t end = size > UINT64_MAX - offset ? UINT64_MAX : offset + size;
    for (size_t chunk = offset / CHUNK_SIZE; chunk < window->chunk_count && chunk * CHUNK_SIZE < end; chunk++)
        RETURN_IF_FAILED(action(window, chunk));
    return STATUS_OK;
}

static Status for_file_chunks(PagedFile *file, uint64_t offset, size_t size, ChunkAction *action) {
    for (Window *window = file->windows; window != NULL; window = window->next)
        RETURN_IF_FAILED(for_chunks(window, offset, size, action));
    return STATUS_OK;
}

// Takes the chunks in turn, without regard to their use: accessed bits would cost TLB shootdowns to clear.
static bool evict_next_chunk(ChunkAction *evict) {
    size_t before = resident_chunks;
    for (size_t slots_passed = 0; slots_passed <= slots_used && resident_chunks == before;) {
        Window *window = slots[eviction_hand.slot];
        if (window != NULL && window->first_slot == eviction_hand.slot &&
            eviction_hand.chunk < window->chunk_count) {
            evict(window, eviction_hand.chunk++);
        } else {
            eviction_hand.slot = (eviction_hand.slot + 1) % slots_used;
            eviction_hand.chunk = 0;
            slots_passed++;
        }
    }
    return resident_chunks < before;
}

static bool holds_too_much(void) {
    return resident_chunks > FEWEST_RESIDENT_CHUNKS &&
           (resident_chunks * CHUNK_SIZE >= physical_total_bytes() / SHARE_OF_MEMORY ||
            physical_free_bytes() < MEMORY_RESERVE);
}

// The caller may hold a driver's lock, so this neither writes back nor waits for a thread that might.
static void reclaim(size_t wanted_free_bytes) {
    if (lock.holder == thread_current() || !spin_try_lock(&lock))
        return;
    while (physical_free_bytes() < wanted_free_bytes && resident_chunks > FEWEST_RESIDENT_CHUNKS &&
           evict_next_chunk(discard_if_clean))
        continue;
    spin_unlock(&lock);
}

static uintptr_t allocate_frames(void) {
    if (holds_too_much())
        evict_next_chunk(evict_chunk);
    uintptr_t frames;
    do
        frames = physical_allocate(CHUNK_SIZE, SMALL_PAGE_SIZE);
    while (frames == 0 && evict_next_chunk(evict_chunk));
    return frames;
}

// Whether the program seems to be reading straight on, and the next chunks are all wanted and within the
// file.
static bool may_read_ahead(const Window *window, size_t chunk) {
    if (chunk < 2 || window->chunks[chunk - 1] == CHUNK_ABSENT || window->chunks[chunk - 2] == CHUNK_ABSENT ||
        chunk + RUN_CHUNKS > MIN(window->chunk_count, window->file->size / CHUNK_SIZE) || holds_too_much())
        return false;
    for (size_t i = 1; i < RUN_CHUNKS; i++)
        if (window->chunks[chunk + i] != CHUNK_ABSENT)
            return false;
    return true;
}

// Leaves what it has loaded marked as clean.
static Status load_chunks(Window *window, size_t chunk, Protection protection) {
    bool wants_run = protection == PROTECT_READ && may_read_ahead(window, chunk);
    uintptr_t frames = wants_run ? physical_allocate(RUN_CHUNKS * CHUNK_SIZE, SMALL_PAGE_SIZE) : 0;
    size_t count = frames != 0 ? RUN_CHUNKS : 1, size = count * CHUNK_SIZE;
    if (frames == 0 && (frames = allocate_frames()) == 0)
        return ENOMEM;
    char *contents = physical_to_pointer(frames);
    Transfer transfer = chunk_transfer(window, chunk, contents);
    transfer.size += size - CHUNK_SIZE;
    Status status = mount_read(window->file->mount, window->handle, &transfer);
    memset(contents + transfer.count, 0, size - transfer.count);
    if (status == STATUS_OK)
        status = virtual_install(chunk_start(window, chunk), frames, size, protection);
    if (status != STATUS_OK) {
        physical_free(frames, size);
        return status;
    }
    memset(window->chunks + chunk, CHUNK_CLEAN, count);
    resident_chunks += count;
    return STATUS_OK;
}

// The instruction cannot be abandoned, so it gets zeros, and its thread is told.
static Status lend_end(Window *window, size_t chunk, Protection protection) {
    window->is_unguarded = true;
    fault_report_lost_page();
    return virtual_protect(chunk_start(window, chunk), CHUNK_SIZE, protection);
}

static Status allow_access(Window *window, uint64_t offset, bool is_write) {
    size_t chunk = offset / CHUNK_SIZE;
    if (chunk >= window->chunk_count || (is_write && !window->is_writable))
        return EFAULT;
    ChunkState state = MAX(window->chunks[chunk], is_write ? CHUNK_DIRTY : CHUNK_CLEAN);
    Protection protection = state == CHUNK_DIRTY ? PROTECT_READ | PROTECT_WRITE : PROTECT_READ;
    bool was_absent = window->chunks[chunk] == CHUNK_ABSENT;
    RETURN_IF_FAILED(was_absent ? load_chunks(window, chunk, protection)
                                : protect_backed(window, chunk, protection));
    window->chunks[chunk] = state;
    if (offset % CHUNK_SIZE >= backed_size(window, chunk))
        return lend_end(window, chunk, protection);
    return was_absent ? guard_end(window, chunk) : STATUS_OK;
}

static bool handle_fault(UNUSED FaultRange *range, void *address, bool is_write) {
    SPIN_GUARD(&lock);
    Window *window = slots[((char *)address - (char *)arena.start) / SLOT_SIZE];
    return window != NULL &&
           allow_access(window, (char *)address - pager_window_start(window), is_write) == STATUS_OK;
}

// A private window's dirty chunk outlasts eviction, but what lies beyond the end must not.
static Status evict_and_guard(Window *window, size_t chunk) {
    RETURN_IF_FAILED(evict_chunk(window, chunk));
    if (window->chunks[chunk] == CHUNK_ABSENT)
        return STATUS_OK;
    size_t backed = backed_size(window, chunk);
    RETURN_IF_FAILED(virtual_protect(chunk_start(window, chunk), CHUNK_SIZE, PROTECT_READ | PROTECT_WRITE));
    memset(chunk_start(window, chunk) + backed, 0, CHUNK_SIZE - backed);
    return guard_end(window, chunk);
}

void pager_guard_ends(void) {
    SPIN_GUARD(&lock);
    for (size_t slot = 0; slot < slots_used; slot++) {
        Window *window = slots[slot];
        if (window != NULL && window->is_unguarded)
            window->is_unguarded =
                for_chunks(window, window->file->size, SIZE_MAX, evict_and_guard) != STATUS_OK;
    }
}

// Windows

static Status ensure_arena(void) {
    if (arena.start != NULL)
        return STATUS_OK;
    slots = slots ?: calloc(SLOT_COUNT, sizeof(Window *));
    arena.start = slots != NULL ? virtual_reserve(SLOT_COUNT * SLOT_SIZE) : NULL;
    if (arena.start == NULL)
        return ENOMEM;
    arena.size = SLOT_COUNT * SLOT_SIZE;
    arena.handle = handle_fault;
    fault_register(&arena);
    virtual_set_reclaimer(reclaim);
    return STATUS_OK;
}

static void set_slots(const Window *window, Window *owner) {
    for (size_t i = 0; i < window->slot_count; i++)
        slots[window->first_slot + i] = owner;
    bitmap_change(taken_slots, window->first_slot, window->slot_count, owner != NULL);
    slots_taken += owner != NULL ? window->slot_count : -window->slot_count;
    slots_used = MAX(slots_used, window->first_slot + window->slot_count);
}

static bool find_free_slots(size_t count, size_t *first) {
    *first = bitmap_find_clear_run(taken_slots, 0, SLOT_COUNT, count, 1);
    return *first != BITMAP_NO_RUN;
}

static Window *create_window(const WindowRequest *request) {
    uint64_t size = request->end;
    bool gets_room = request->is_writable && slots_taken < SLOT_COUNT / 4;
    if (request->is_shared)
        size = MAX(2 * MAX(size, request->file->size), gets_room ? WRITABLE_WINDOW_SIZE : 0);
    Window window = {.next = request->file->windows,
                     .file = request->file,
                     .slot_count = align_up(size, SLOT_SIZE) / SLOT_SIZE,
                     .is_shared = request->is_shared};
    Window *created = find_free_slots(window.slot_count, &window.first_slot) ? malloc(sizeof window) : NULL;
    if (created != NULL) {
        *created = window;
        set_slots(created, created);
        request->file->windows = created;
    }
    return created;
}

static File *destroy_window(Window *window) {
    for_chunks(window, 0, SIZE_MAX, clean_chunk);
    for_chunks(window, 0, SIZE_MAX, discard_chunk);
    set_slots(window, NULL);
    Window **link = &window->file->windows;
    while (*link != window)
        link = &(*link)->next;
    *link = window->next;
    File *opener = window->opener;
    free(window->chunks);
    free(window);
    return opener;
}

static Window *find_window(const WindowRequest *request) {
    for (Window *window = request->file->windows; window != NULL; window = window->next)
        if (request->is_shared && window->is_shared && request->end <= window->slot_count * SLOT_SIZE)
            return window;
    return NULL;
}

static Status extend_chunks(Window *window, uint64_t end) {
    size_t count = align_up(end, CHUNK_SIZE) / CHUNK_SIZE;
    if (count <= window->chunk_count)
        return STATUS_OK;
    uint8_t *grown = realloc(window->chunks, count);
    if (grown == NULL)
        return ENOMEM;
    memset(grown + window->chunk_count, CHUNK_ABSENT, count - window->chunk_count);
    window->chunks = grown;
    window->chunk_count = count;
    return STATUS_OK;
}

Status pager_acquire_window(const WindowRequest *request, Window **acquired, File **unused) {
    SPIN_GUARD(&lock);
    *unused = NULL;
    RETURN_IF_FAILED(ensure_arena());
    Window *window = find_window(request);
    if (window == NULL) {
        // Two windows agree only through the file.
        RETURN_IF_FAILED(for_file_chunks(request->file, 0, SIZE_MAX, evict_chunk));
        window = create_window(request);
    }
    if (window == NULL || extend_chunks(window, request->end) != STATUS_OK) {
        if (window != NULL && window->users == 0)
            destroy_window(window);
        return ENOMEM;
    }
    if (window->users++ == 0 || (request->is_writable && !window->is_writable)) {
        *unused = window->opener;
        window->opener = open_file_retain(request->opener);
        window->handle = request->handle;
        window->is_writable = request->is_writable;
    }
    *acquired = window;
    return STATUS_OK;
}

File *pager_release_window(Window *window) {
    SPIN_GUARD(&lock);
    return --window->users == 0 ? destroy_window(window) : NULL;
}

// Keeping in step with the file

Status pager_write_back(PagedFile *file, uint64_t offset, size_t size) {
    if (file->windows == NULL)
        return STATUS_OK;
    SPIN_GUARD(&lock);
    return for_file_chunks(file, offset, size, clean_chunk);
}

Status pager_write(PagedFile *file, FileHandle handle, Transfer *transfer) {
    SPIN_GUARD(&lock);
    RETURN_IF_FAILED(for_file_chunks(file, transfer->offset, transfer->size, evict_chunk));
    Status status = mount_write(file->mount, handle, transfer);
    if (transfer->count > 0)
        file->size = MAX(file->size, transfer->offset + transfer->count);
    return status;
}

void pager_resize(PagedFile *file, uint64_t size) {
    SPIN_GUARD(&lock);
    uint64_t kept = MIN(file->size, size);
    bool has_changed = size != file->size;
    file->size = kept;
    if (has_changed)
        for_file_chunks(file, kept, SIZE_MAX, evict_and_guard);
    file->size = size;
}

void pager_write_back_all(void) {
    SPIN_GUARD(&lock);
    for (size_t slot = 0; slot < slots_used; slot++)
        if (slots[slot] != NULL && slots[slot]->first_slot == slot)
            for_chunks(slots[slot], 0, SIZE_MAX, clean_chunk);
}
