#include "kernel/page_table.h"

#include <string.h>

#include "kernel/lock.h"
#include "kernel/machine.h"
#include "kernel/panic.h"
#include "kernel/physical.h"

enum { TABLE_FLAGS = PAGE_PRESENT | PAGE_WRITABLE | PAGE_ACCESSED, RETIRED_LIMIT = 64 };

// A pass over the pages of a range.
typedef struct Edit {
    void (*visit)(struct Edit *edit, PageEntry *entry, uintptr_t address, size_t page_size);
    uintptr_t start;
    size_t size;
    uintptr_t destination; // of a move
    Protection protection;
    bool splits_large_pages;
    bool spoils_tlbs; // for a change of protection
    // Frames that a TLB may still hold. Tables are chained through their first entry, where an aligned
    // address reads as not present.
    PhysicalRange retired_pages[RETIRED_LIMIT];
    unsigned retired_count;
    uintptr_t retired_tables;
} Edit;

uintptr_t page_table_root;
static SpinLock lock;

void page_table_lock(void) {
    spin_lock(&lock);
}

void page_table_unlock(void) {
    spin_unlock(&lock);
}

static PageEntry *table_of(PageEntry entry) {
    return physical_to_pointer(entry & PAGE_FRAME_MASK);
}

PageEntry *page_table_find(const void *address, size_t *page_size) {
    PageEntry *table = table_of(page_table_root);
    for (unsigned level = PAGE_TABLE_TOP_LEVEL;; level--) {
        PageEntry *entry = &table[page_table_index((uintptr_t)address, level)];
        PageEntry value = __atomic_load_n(entry, __ATOMIC_ACQUIRE);
        if (!value)
            return NULL;
        if (level == 0 || value & PAGE_LARGE) {
            if (page_size)
                *page_size = page_table_span(level);
            return entry;
        }
        table = table_of(value);
    }
}

// The release's partner is any core that walks the tables.
static void publish(PageEntry *entry, PageEntry value) {
    __atomic_store_n(entry, value, __ATOMIC_RELEASE);
}

static PageEntry *make_entry(uintptr_t address, unsigned wanted_level) {
    PageEntry *table = table_of(page_table_root);
    for (unsigned level = PAGE_TABLE_TOP_LEVEL; level > wanted_level; level--) {
        PageEntry *entry = &table[page_table_index(address, level)];
        if (!*entry) {
            uintptr_t frame = physical_allocate_urgently();
            memset(table_of(frame), 0, SMALL_PAGE_SIZE);
            publish(entry, frame | TABLE_FLAGS);
        }
        ASSERT(!(*entry & PAGE_LARGE));
        table = table_of(*entry);
    }
    return &table[page_table_index(address, wanted_level)];
}

void page_table_map(uintptr_t start, size_t size, PageEntry first) {
    bool has_frames = !(first & PAGE_ON_TOUCH);
    PageEntry *entry = NULL;
    for (size_t offset = 0; offset < size;) {
        uintptr_t address = start + offset;
        PageEntry value = first + (has_frames ? offset : 0);
        bool is_large = has_frames && size - offset >= LARGE_PAGE_SIZE &&
                        (address | (value & PAGE_FRAME_MASK)) % LARGE_PAGE_SIZE == 0;
        entry = entry && address % LARGE_PAGE_SIZE != 0 ? entry + 1 : make_entry(address, is_large);
        if (*entry)
            panic("the page at %#lx is already mapped", address);
        publish(entry, value | (is_large ? PAGE_LARGE : 0));
        offset += page_table_span(is_large);
    }
}

static void split_large_page(PageEntry *entry) {
    uintptr_t frame = physical_allocate_urgently();
    for (size_t i = 0; i < PAGE_TABLE_ENTRIES; i++)
        table_of(frame)[i] = (*entry & ~(PageEntry)PAGE_LARGE) + i * SMALL_PAGE_SIZE;
    publish(entry, frame | TABLE_FLAGS);
}

static void retire_table_if_empty(Edit *edit, PageEntry *entry) {
    PageEntry *table = table_of(*entry);
    for (size_t i = 0; i < PAGE_TABLE_ENTRIES; i++)
        if (table[i])
            return;
    publish(entry, 0);
    table[0] = edit->retired_tables;
    edit->retired_tables = physical_from_pointer(table);
}

// NOLINTNEXTLINE(misc-no-recursion): one call for each of the four levels
static void walk(Edit *edit, PageEntry *table, unsigned level, uintptr_t start, uintptr_t end) {
    size_t span = page_table_span(level);
    PageEntry *entry = &table[page_table_index(start, level)];
    for (uintptr_t next; start < end; start = next, entry++) {
        next = MIN(align_up(start + 1, span), end);
        if (!*entry)
            continue;
        if (*entry & PAGE_LARGE && (next - start < span || edit->splits_large_pages)) {
            split_large_page(entry);
            edit->spoils_tlbs = true;
        }
        if (level == 0 || *entry & PAGE_LARGE) {
            edit->visit(edit, entry, start, span);
        } else {
            walk(edit, table_of(*entry), level - 1, start, next);
            retire_table_if_empty(edit, entry);
        }
    }
}

static void apply(Edit *edit) {
    ASSERT((edit->start | edit->size | edit->destination) % SMALL_PAGE_SIZE == 0);
    walk(edit, table_of(page_table_root), PAGE_TABLE_TOP_LEVEL, edit->start, edit->start + edit->size);
}

static void free_retired(Edit *edit) {
    while (edit->retired_count > 0) {
        PhysicalRange range = edit->retired_pages[--edit->retired_count];
        physical_free(range.start, range.end - range.start);
    }
    while (edit->retired_tables) {
        uintptr_t frame = edit->retired_tables;
        edit->retired_tables = table_of(frame)[0];
        physical_free(frame, SMALL_PAGE_SIZE);
    }
}

static void finish_unmapping(Edit *edit) {
    machine_pages_unmapped((void *)edit->start, edit->size);
    free_retired(edit);
}

static bool extend(PhysicalRange *range, PhysicalRange page) {
    if (range->end != page.start && range->start != page.end)
        return false;
    *range = (PhysicalRange){MIN(range->start, page.start), MAX(range->end, page.end)};
    return true;
}

static void unmap_page(Edit *edit, PageEntry *entry, UNUSED uintptr_t address, size_t page_size) {
    PageEntry value = *entry;
    publish(entry, 0);
    if (!(value & PAGE_COMMITTED))
        return;
    PhysicalRange page = {value & PAGE_FRAME_MASK, (value & PAGE_FRAME_MASK) + page_size};
    if (edit->retired_count > 0 && extend(&edit->retired_pages[edit->retired_count - 1], page))
        return;
    if (edit->retired_count == RETIRED_LIMIT)
        finish_unmapping(edit);
    edit->retired_pages[edit->retired_count++] = page;
}

void page_table_unmap(uintptr_t start, size_t size) {
    Edit edit = {.visit = unmap_page, .start = start, .size = size};
    apply(&edit);
    finish_unmapping(&edit);
}

static void move_page(Edit *edit, PageEntry *entry, uintptr_t address, size_t page_size) {
    page_table_map(edit->destination + (address - edit->start), page_size, *entry & ~(PageEntry)PAGE_LARGE);
    publish(entry, 0);
}

void page_table_move(const PageMove *moves, size_t count) {
    Edit edit = {.visit = move_page};
    for (const PageMove *move = moves; move < moves + count; move++) {
        edit.start = (uintptr_t)move->from;
        edit.destination = (uintptr_t)move->to;
        edit.size = move->size;
        edit.splits_large_pages = (edit.start - edit.destination) % LARGE_PAGE_SIZE != 0;
        apply(&edit);
    }
    machine_pages_moved(moves, count);
    free_retired(&edit);
}

static void protect_page(Edit *edit, PageEntry *entry, UNUSED uintptr_t address, UNUSED size_t page_size) {
    PageEntry old = *entry, rights = PAGE_PRESENT | PAGE_WRITABLE | PAGE_NO_EXECUTE;
    PageEntry changed = (old & ~rights) | page_table_flags(edit->protection);
    if (!(old & PAGE_COMMITTED))
        return;
    edit->spoils_tlbs |= (old & PAGE_PRESENT) && changed != old && changed != (old | PAGE_WRITABLE);
    publish(entry, changed);
}

void page_table_protect(uintptr_t start, size_t size, Protection protection) {
    Edit edit = {.visit = protect_page, .start = start, .size = size, .protection = protection};
    apply(&edit);
    machine_pages_protected((void *)start, size, protection, !edit.spoils_tlbs);
}
