// Reads and writes files, with one transfer for each run of consecutive clusters.
#include <errno.h>

#include "drivers/fat/table.h"
#include "kernel/panic.h"

static Status check_room(FatVolume *volume, const FatContents *contents, uint64_t size) {
    RETURN_IF_FAILED(volume->failure);
    return fat_table_check_room(volume, fat_clusters_for(volume, contents->size + size) -
                                            fat_clusters_for(volume, contents->size));
}

Status fat_check_room(FatVolume *volume, const FatContents *contents, uint64_t size) {
    SPIN_GUARD(&volume->lock);
    return check_room(volume, contents, size);
}

// Finds the place for the next bytes: the rest of the last cluster, or new ones.
static Status make_room(FatVolume *volume, FatContents *contents, size_t size, uint64_t *offset,
                        uint64_t *room) {
    uint32_t used = contents->size % volume->cluster_size, cluster_count = 1;
    if (used == 0)
        RETURN_IF_FAILED(fat_table_extend(volume, contents, fat_clusters_for(volume, size), &cluster_count));
    *offset = fat_cluster_offset(volume, contents->last + 1 - cluster_count) + used;
    *room = (uint64_t)cluster_count * volume->cluster_size - used;
    return STATUS_OK;
}

Status fat_append(FatVolume *volume, FatContents *contents, const void *bytes, size_t size) {
    ASSERT(contents->last || !contents->first);
    if (size > FAT_FILE_SIZE_LIMIT - contents->size)
        return EFBIG;
    SPIN_GUARD(&volume->lock);
    RETURN_IF_FAILED(check_room(volume, contents, size));
    for (uint64_t done = 0, offset, count; done < size; done += count) {
        RETURN_IF_FAILED(make_room(volume, contents, size - done, &offset, &count));
        count = MIN(count, size - done);
        RETURN_IF_FAILED(fat_write_bytes(volume, offset, (const char *)bytes + done, count));
        contents->size += count;
    }
    return STATUS_OK;
}

static Status seek(FatVolume *volume, FatContents *contents, uint32_t index) {
    if (!contents->cursor || contents->cursor_index > index) {
        contents->cursor = contents->first;
        contents->cursor_index = 0;
    }
    for (; contents->cursor_index < index; contents->cursor_index++)
        RETURN_IF_FAILED(fat_table_follow(volume, contents->cursor, &contents->cursor));
    return fat_is_cluster(volume, contents->cursor) ? STATUS_OK : fat_fail(volume, EUCLEAN);
}

static Status read_run(FatVolume *volume, FatContents *contents, uint32_t offset, void *bytes, size_t size,
                       size_t *count) {
    RETURN_IF_FAILED(seek(volume, contents, offset / volume->cluster_size));
    uint32_t first = contents->cursor, skipped = offset % volume->cluster_size;
    *count = volume->cluster_size - skipped;
    for (uint32_t expected = first + 1; *count < size; expected++, *count += volume->cluster_size) {
        RETURN_IF_FAILED(seek(volume, contents, contents->cursor_index + 1));
        if (contents->cursor != expected)
            break;
    }
    *count = MIN(*count, size);
    return fat_read_bytes(volume, fat_cluster_offset(volume, first) + skipped, bytes, *count);
}

Status fat_read(FatVolume *volume, FatContents *contents, uint32_t offset, void *bytes, size_t size) {
    ASSERT(offset <= contents->size && size <= contents->size - offset);
    SPIN_GUARD(&volume->lock);
    for (size_t done = 0, count; done < size; done += count)
        RETURN_IF_FAILED(
            read_run(volume, contents, offset + done, (char *)bytes + done, size - done, &count));
    return STATUS_OK;
}

void fat_discard(FatVolume *volume, FatContents *contents) {
    SPIN_GUARD(&volume->lock);
    fat_table_free_later(volume, contents->first, fat_clusters_for(volume, contents->size));
    *contents = (FatContents){0};
}
