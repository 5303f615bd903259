#include "kernel/x86_64/memory_map.h"

static bool is_free(const MemoryDescriptor *descriptor) {
    bool has_free_type = descriptor->type == MEMORY_CONVENTIONAL ||
                         descriptor->type == MEMORY_BOOT_SERVICES_CODE ||
                         descriptor->type == MEMORY_BOOT_SERVICES_DATA;
    uint64_t telling = MEMORY_WRITE_BACK | MEMORY_SPECIFIC_PURPOSE | MEMORY_RUNTIME;
    return has_free_type && (descriptor->attributes & telling) == MEMORY_WRITE_BACK;
}

// A page that is only partly covered counts as in use.
static PhysicalRange range_of(const MemoryDescriptor *descriptor) {
    uintptr_t start = MIN(descriptor->start, INT64_MAX);
    uintptr_t end = start + MIN(descriptor->page_count, INT64_MAX / SMALL_PAGE_SIZE - 1) * SMALL_PAGE_SIZE;
    if (is_free(descriptor))
        return (PhysicalRange){align_up(start, SMALL_PAGE_SIZE), align_down(end, SMALL_PAGE_SIZE)};
    return (PhysicalRange){align_down(start, SMALL_PAGE_SIZE), align_up(end, SMALL_PAGE_SIZE)};
}

// Says whether the piece's start is free, and cuts the piece at the next edge of any descriptor.
static bool classify(FirmwareMap map, PhysicalRange *piece) {
    bool is_called_free = false, is_called_used = false;
    for (size_t offset = 0; offset + map.descriptor_size <= map.size; offset += map.descriptor_size) {
        const MemoryDescriptor *descriptor = (const void *)((const char *)map.descriptors + offset);
        PhysicalRange range = range_of(descriptor);
        if (range.start > piece->start) {
            piece->end = MIN(piece->end, range.start);
        } else if (range.end > piece->start) {
            piece->end = MIN(piece->end, range.end);
            *(is_free(descriptor) ? &is_called_free : &is_called_used) = true;
        }
    }
    return is_called_free && !is_called_used;
}

size_t memory_map_free_ranges(FirmwareMap map, PhysicalRange bounds, PhysicalRange *ranges, size_t capacity) {
    size_t count = 0;
    for (PhysicalRange piece = bounds; piece.start < bounds.end;
         piece = (PhysicalRange){piece.end, bounds.end}) {
        if (!classify(map, &piece))
            continue;
        if (count > 0 && ranges[count - 1].end == piece.start)
            ranges[count - 1].end = piece.end;
        else if (count < capacity)
            ranges[count++] = piece;
    }
    return count;
}
