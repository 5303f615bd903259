#include "kernel/files/pager.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/bitmap.h"
#include "kernel/fault.h"
#include "kernel/files/window.h"
#include "kernel/lock.h"

#define SLOT_SIZE (16 * MIB)
// A file that is being written tends to be mapped further and further. This holds while slots are plentiful.
#define WRITABLE_WINDOW_SIZE (256 * MIB)

enum { SLOT_COUNT = 65536 };

static SpinLock lock;
// One reservation, cut into slots, holds all windows. So an address leads to its window without a search.
static FaultRange arena;
static Window **slots;
static uint64_t taken_slots[SLOT_COUNT / 64];
static size_t slots_taken;

char *pager_window_start(const Window *window) {
    return window->start;
}

bool pager_contains(const void *address) {
    return (uintptr_t)address - (uintptr_t)arena.start < arena.size;
}

static size_t slot_at(const char *address) {
    return (address - (char *)arena.start) / SLOT_SIZE;
}

static bool handle_fault(UNUSED FaultRange *range, void *address, bool is_write) {
    SPIN_GUARD(&lock);
    Window *window = slots[slot_at(address)];
    return window != NULL && window_allow_access(window, (char *)address - window->start, is_write);
}

// The caller may hold a driver's lock, so this does not wait for a thread that might be writing back.
static void reclaim(size_t wanted_free_bytes) {
    if (lock.holder == thread_current() || !spin_try_lock(&lock))
        return;
    window_reclaim(wanted_free_bytes);
    spin_unlock(&lock);
}

void pager_guard_ends(void) {
    for (const Mount *mount = mount_latest(); mount != NULL; mount = mount->next)
        if (mount->file_system->operations->guard_ends != NULL)
            mount->file_system->operations->guard_ends();
    SPIN_GUARD(&lock);
    window_recall_lent_pages();
}

File *pager_opener_at(const void *address) {
    SPIN_GUARD(&lock);
    const Window *window = slots[slot_at(address)];
    return window == NULL ? NULL : open_file_retain(window->opener);
}

// Keeping in step with the file

static Status evict(PagedFile *file, uint64_t offset, size_t size) {
    for (Window *window = file->windows; window != NULL; window = window->next)
        RETURN_IF_FAILED(window_evict(window, offset, size));
    return STATUS_OK;
}

Status pager_write_back(PagedFile *file, uint64_t offset, size_t size) {
    if (file->windows == NULL)
        return STATUS_OK;
    SPIN_GUARD(&lock);
    for (Window *window = file->windows; window != NULL; window = window->next)
        RETURN_IF_FAILED(window_write_back(window, offset, size));
    return STATUS_OK;
}

Status pager_write(PagedFile *file, FileHandle handle, Transfer *transfer) {
    SPIN_GUARD(&lock);
    RETURN_IF_FAILED(evict(file, transfer->offset, transfer->size));
    window_recall_lent_pages();
    Status status = mount_write(file->mount, handle, transfer);
    if (transfer->count > 0)
        file->size = MAX(file->size, transfer->offset + transfer->count);
    return status;
}

// What was stored beyond the old end, in its last page, must not become part of a longer file.
void pager_resize(PagedFile *file, uint64_t size) {
    SPIN_GUARD(&lock);
    if (size == file->size)
        return;
    file->size = MIN(file->size, size);
    for (Window *window = file->windows; window != NULL; window = window->next) {
        window_cut(window);
        window_recall_lent_pages();
    }
    file->size = size;
}

void pager_write_back_all(void) {
    SPIN_GUARD(&lock);
    window_write_back_all();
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
    size_t first = slot_at(window->start);
    for (size_t i = 0; i < window->slot_count; i++)
        slots[first + i] = owner;
    bitmap_change(taken_slots, first, window->slot_count, owner != NULL);
    slots_taken += owner != NULL ? window->slot_count : -window->slot_count;
}

static size_t slots_wanted(const WindowRequest *request) {
    uint64_t size = request->end;
    bool gets_room = request->is_writable && slots_taken < SLOT_COUNT / 4;
    if (request->is_shared)
        size = MAX(2 * MAX(size, request->file->size), gets_room ? WRITABLE_WINDOW_SIZE : 0);
    return align_up(size, SLOT_SIZE) / SLOT_SIZE;
}

static Window *create_window(const WindowRequest *request) {
    size_t count = slots_wanted(request), first = bitmap_find_clear_run(taken_slots, 0, SLOT_COUNT, count, 1);
    Window *window = first == BITMAP_NO_RUN ? NULL : malloc(sizeof *window);
    if (window == NULL)
        return NULL;
    *window = (Window){.next = request->file->windows,
                       .file = request->file,
                       .start = (char *)arena.start + (first * SLOT_SIZE),
                       .slot_count = count,
                       .is_shared = request->is_shared};
    set_slots(window, window);
    window_add(window);
    request->file->windows = window;
    return window;
}

static File *destroy_window(Window *window) {
    window_remove(window);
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
    for (Window *window = request->file->windows; request->is_shared && window != NULL; window = window->next)
        if (window->is_shared && request->end <= window->slot_count * SLOT_SIZE)
            return window;
    return NULL;
}

static Status extend_chunks(Window *window, uint64_t end) {
    size_t count = align_up(end, CHUNK_SIZE) / CHUNK_SIZE;
    if (count <= window->chunk_count)
        return STATUS_OK;
    Chunk *grown = realloc(window->chunks, count * sizeof *grown);
    if (grown == NULL)
        return ENOMEM;
    memset(grown + window->chunk_count, 0, (count - window->chunk_count) * sizeof *grown);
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
        RETURN_IF_FAILED(evict(request->file, 0, SIZE_MAX)); // two windows agree only through the file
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
