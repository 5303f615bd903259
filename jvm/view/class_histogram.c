#include "jvm/view/class_histogram.h"

#include "jvm/classfile/names.h"
#include "jvm/heap/heap.h"
#include "jvm/linker/module.h"
#include "jvm/options/page.h"
#include "kernel/cpu.h"
#include "kernel/files/file.h"

#include <errno.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

typedef struct {
    const Class *class;
    size_t instances, bytes;
} Entry;

// A hash table, at most half full.
typedef struct {
    Entry *entries;
    size_t count, capacity;
    bool is_out_of_memory;
} Histogram;

static Entry *find_place(const Histogram *histogram, const Class *class) {
    size_t index = (uintptr_t) class * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    for (;; index++) {
        Entry *entry = &histogram->entries[index & (histogram->capacity - 1)];
        if (!entry->class || entry->class == class)
            return entry;
    }
}

static bool grow(Histogram *histogram) {
    Histogram old = *histogram;
    size_t capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    Entry *entries = old.is_out_of_memory ? NULL : calloc(capacity, sizeof *entries);
    if (!entries) {
        histogram->is_out_of_memory = true;
        return false;
    }
    *histogram = (Histogram){entries, old.count, .capacity = capacity};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].class)
            *find_place(histogram, old.entries[i].class) = old.entries[i];
    free(old.entries);
    return true;
}

static void count_object(Ref object, void *argument) {
    Histogram *histogram = argument;
    if (2 * histogram->count >= histogram->capacity && !grow(histogram))
        return;
    Entry *entry = find_place(histogram, ref_class(object));
    histogram->count += !entry->class;
    *entry = (Entry){ref_class(object), entry->instances + 1, entry->bytes + heap_object_size(object)};
}

static int by_falling_bytes(const void *first, const void *second) {
    size_t first_bytes = ((const Entry *)first)->bytes, second_bytes = ((const Entry *)second)->bytes;
    return (first_bytes < second_bytes) - (first_bytes > second_bytes);
}

static void print_entry(Page *page, size_t rank, const Entry *entry) {
    const Symbol *module = class_module(entry->class)->name;
    page_print(page, "%4zu: %13zu %14zu  %s", rank, entry->instances, entry->bytes,
               names_class(entry->class).text);
    if (module)
        page_print(page, " (%s)", module->text);
    page_print(page, "\n");
}

static void print_table(Page *page, Histogram *histogram, unsigned columns, unsigned rows) {
    enum { OTHER_ROWS = 4 }; // the heading, the total and the cursor
    Entry total = {0};
    qsort(histogram->entries, histogram->capacity, sizeof(Entry), by_falling_bytes);
    page_print(page, " num     #instances         #bytes  class name (module)\n"
                     "-------------------------------------------------------\n");
    for (size_t i = 0, used_rows = OTHER_ROWS; i < histogram->count; i++) {
        total.instances += histogram->entries[i].instances;
        total.bytes += histogram->entries[i].bytes;
        if (used_rows > rows)
            continue;
        size_t start = page->length;
        print_entry(page, i + 1, &histogram->entries[i]);
        used_rows += (page->length - start) / columns + 1;
        if (used_rows > rows)
            page->length = start;
    }
    page_print(page, "Total %13zu %14zu  in %zu classes\n", total.instances, total.bytes, histogram->count);
}

// The names are read before the world resumes, as a class may then be unloaded.
Status class_histogram_print(unsigned columns, unsigned rows) {
    Histogram histogram = {0};
    Page page = {0};
    cpu_stop_world();
    heap_visit_objects(count_object, &histogram);
    if (!histogram.is_out_of_memory)
        print_table(&page, &histogram, columns, rows);
    cpu_resume_world();
    Status status =
        histogram.is_out_of_memory || page.has_failed ? ENOMEM : file_write(1, page.text, page.length);
    free(histogram.entries);
    free(page.text);
    return status;
}
