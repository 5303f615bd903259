#include "kernel/virtual.h"

#include <errno.h>

#include "kernel/address_space.h"
#include "kernel/machine.h"
#include "kernel/page_table.h"
#include "kernel/physical.h"

// What a reclaimer is asked to leave free for the allocations that do not call it.
#define RECLAIM_SLACK (2 * MIB)

static size_t whole_pages(size_t size) {
    return align_up(size, SMALL_PAGE_SIZE);
}

static PageEntry data_page(uintptr_t frame) {
    return frame | PAGE_COMMITTED | page_table_flags(PROTECT_READ | PROTECT_WRITE);
}

// Tables come from the reserve, which one large edit must not drain.
static bool has_room_for_tables(size_t size) {
    return size / PAGE_TABLE_ENTRIES <= physical_free_bytes() + 16 * SMALL_PAGE_SIZE;
}

// Takes a large page if one fits, and otherwise as long a run as is found quickly.
static PhysicalRange allocate_frames(uintptr_t address, size_t wanted) {
    const size_t sizes[] = {LARGE_PAGE_SIZE, 16 * SMALL_PAGE_SIZE, SMALL_PAGE_SIZE};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (address % sizes[i] != 0 || wanted < sizes[i])
            continue;
        uintptr_t frame = physical_allocate(sizes[i], SMALL_PAGE_SIZE);
        if (frame)
            return (PhysicalRange){frame, frame + sizes[i]};
    }
    return (PhysicalRange){0, 0};
}

// Returns how many bytes it has backed. Zeroing is the slow part, and holds no lock.
static size_t map_new_frames(uintptr_t start, size_t size, CommitContents contents) {
    size_t done = 0;
    while (done < size) {
        PhysicalRange frames = allocate_frames(start + done, size - done);
        size_t length = frames.end - frames.start;
        if (length == 0)
            break;
        if (contents == COMMIT_ZEROED)
            machine_zero_frames(frames.start, length);
        page_table_lock();
        page_table_map(start + done, length, data_page(frames.start));
        page_table_unlock();
        done += length;
    }
    return done;
}

static void (*reclaim)(size_t wanted_free_bytes);

void virtual_set_reclaimer(void (*reclaimer)(size_t wanted_free_bytes)) {
    reclaim = reclaimer;
}

Status virtual_commit(void *start, size_t size, CommitContents contents) {
    if (reclaim && size + RECLAIM_SLACK > physical_free_bytes())
        reclaim(size + RECLAIM_SLACK);
    if (size > physical_free_bytes())
        return ENOMEM;
    size = whole_pages(size);
    size_t done = map_new_frames((uintptr_t)start, size, contents);
    Status status = done == size ? machine_pages_mapped(start, size, true) : ENOMEM;
    if (status != STATUS_OK)
        virtual_decommit(start, done);
    return status;
}

Status virtual_commit_on_touch(void *start, size_t size) {
    if (!has_room_for_tables(size))
        return ENOMEM;
    page_table_lock();
    page_table_map((uintptr_t)start, size, PAGE_ON_TOUCH);
    page_table_unlock();
    Status status = machine_pages_mapped(start, size, false);
    if (status != STATUS_OK)
        virtual_decommit(start, size);
    return status;
}

// The faulting core may hold the page table lock. Only the entry changes, so that lock is not needed.
bool virtual_touch(const void *address) {
    PageEntry *entry = page_table_find(address, NULL);
    PageEntry expected = PAGE_ON_TOUCH;
    if (!entry || *entry != expected)
        return false;
    uintptr_t frame = physical_allocate_urgently();
    machine_zero_frames(frame, SMALL_PAGE_SIZE);
    if (!__atomic_compare_exchange_n(entry, &expected, data_page(frame), false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        physical_free(frame, SMALL_PAGE_SIZE);
    return true;
}

static bool has_any_flag(const void *address, PageEntry flags) {
    page_table_lock();
    const PageEntry *entry = page_table_find(address, NULL);
    bool has_any = entry && *entry & flags;
    page_table_unlock();
    return has_any;
}

bool virtual_is_committed(const void *address) {
    return has_any_flag(address, PAGE_COMMITTED);
}

bool virtual_is_resident(const void *address) {
    return has_any_flag(address, PAGE_COMMITTED | PAGE_PRESENT);
}

static Status install(char *start, uintptr_t frames, size_t size, Protection protection, PageEntry flags) {
    for (size_t offset = 0; offset < size; offset += SMALL_PAGE_SIZE)
        if (page_table_find(start + offset, NULL))
            return EEXIST;
    Status status = machine_pages_installed(start, physical_to_pointer(frames), size, protection);
    if (status == STATUS_OK)
        page_table_map((uintptr_t)start, size, frames | flags | page_table_flags(protection));
    return status;
}

Status virtual_install(void *start, uintptr_t frames, size_t size, Protection protection) {
    page_table_lock();
    Status status = install(start, frames, size, protection, PAGE_COMMITTED);
    page_table_unlock();
    return status;
}

Status virtual_show(void *start, const uintptr_t *frames, size_t count) {
    Status status = STATUS_OK;
    page_table_lock();
    for (size_t first = 0, end = 1; first < count && status == STATUS_OK; first = end++) {
        while (end < count && frames[end] == frames[end - 1] + SMALL_PAGE_SIZE)
            end++;
        status = install((char *)start + (first * SMALL_PAGE_SIZE), frames[first],
                         (end - first) * SMALL_PAGE_SIZE, PROTECT_READ, 0);
        if (status != STATUS_OK && first > 0)
            page_table_unmap((uintptr_t)start, first * SMALL_PAGE_SIZE);
    }
    page_table_unlock();
    return status;
}

void virtual_decommit(void *start, size_t size) {
    if (size == 0)
        return;
    page_table_lock();
    page_table_unmap((uintptr_t)start, whole_pages(size));
    page_table_unlock();
}

void virtual_release(void *start, size_t size) {
    virtual_decommit(start, size);
    address_space_free(start, size);
}

Status virtual_move_all(const PageMove *moves, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += moves[i].size;
    if (!has_room_for_tables(2 * size))
        return ENOMEM;
    page_table_lock();
    page_table_move(moves, count);
    page_table_unlock();
    return STATUS_OK;
}

Status virtual_move(void *from, void *to, size_t size) {
    return virtual_move_all(&(PageMove){from, to, whole_pages(size)}, 1);
}

Status virtual_protect(void *start, size_t size, Protection protection) {
    page_table_lock();
    page_table_protect((uintptr_t)start, whole_pages(size), protection);
    page_table_unlock();
    return STATUS_OK;
}
