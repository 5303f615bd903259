#include "drivers/results/saved_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "drivers/fat/name.h"
#include "kernel/lock.h"

typedef struct Offload {
    MemoryOffload operations;
    SpinLock lock;
    SavedFile *file;
    bool is_sealed;
} Offload;

static Status add_part(SavedFile *file) {
    FatContents *parts = realloc(file->parts, (file->part_count + 1) * sizeof *parts);
    if (!parts)
        return ENOMEM;
    file->parts = parts;
    parts[file->part_count++] = (FatContents){0};
    return STATUS_OK;
}

SavedFile *saved_file_create(FatVolume *volume, uint32_t part_size) {
    SavedFile *file = malloc(sizeof *file);
    if (!file)
        return NULL;
    *file = (SavedFile){.volume = volume, .part_size = part_size};
    if (add_part(file) == STATUS_OK)
        return file;
    free(file);
    return NULL;
}

void saved_file_free(SavedFile *file) {
    if (!file)
        return;
    if (file->offload)
        saved_file_move_offload(&file->offload->operations, NULL);
    for (size_t i = file->published_count; i < file->part_count; i++)
        fat_discard(file->volume, &file->parts[i]);
    free(file->parts);
    free(file);
}

// Contents

Status saved_file_check_room(const SavedFile *file, uint64_t size) {
    return fat_check_room(file->volume, &file->parts[file->part_count - 1], size);
}

Status saved_file_append(SavedFile *file, const void *bytes, size_t size) {
    for (size_t done = 0, count; done < size; done += count) {
        if (file->parts[file->part_count - 1].size == file->part_size)
            RETURN_IF_FAILED(add_part(file));
        FatContents *part = &file->parts[file->part_count - 1];
        count = MIN(size - done, file->part_size - part->size);
        RETURN_IF_FAILED(fat_append(file->volume, part, (const char *)bytes + done, count));
        file->size += count;
    }
    return STATUS_OK;
}

static Status read_parts(SavedFile *file, char *bytes, size_t size, uint64_t offset) {
    for (size_t done = 0, count; done < size; done += count) {
        uint32_t skipped = (offset + done) % file->part_size;
        count = MIN(size - done, file->part_size - skipped);
        RETURN_IF_FAILED(fat_read(file->volume, &file->parts[(offset + done) / file->part_size], skipped,
                                  bytes + done, count));
    }
    return STATUS_OK;
}

// Names

static const char *part_name(const char *name, size_t index, char text[FAT_NAME_TEXT_SIZE]) {
    if (index == 0)
        return name;
    char whole[FAT_NAME_TEXT_SIZE + sizeof ".part18446744073709551615"];
    snprintf(whole, sizeof whole, "%s.part%zu", name, index + 1);
    fat_name_substitute(whole, 1, text);
    return text;
}

static Status remove_parts(FatDirectory *directory, const char *name, size_t start, size_t end) {
    char text[FAT_NAME_TEXT_SIZE];
    for (size_t i = start; i < end; i++)
        RETURN_IF_FAILED(fat_remove(directory, part_name(name, i, text)));
    return STATUS_OK;
}

// The parts that need a new name go first, since only they can fail.
Status saved_file_publish(SavedFile *file, FatDirectory *directory, const char *name, time_t modified,
                          const SavedFile *replaced) {
    char text[FAT_NAME_TEXT_SIZE];
    size_t named = replaced ? replaced->published_count : file->published_count;
    for (size_t i = named; i < file->part_count; i++) {
        Status status = fat_open(directory, part_name(name, i, text), &(FatContents){0});
        status = status == ENOENT
                     ? fat_publish(directory, part_name(name, i, text), &(FatContents){0}, modified)
                     : EEXIST;
        if (status != STATUS_OK) {
            remove_parts(directory, name, named, i);
            return status;
        }
    }
    file->published_count = file->part_count;
    for (size_t i = 0; i < file->part_count; i++)
        RETURN_IF_FAILED(fat_publish(directory, part_name(name, i, text), &file->parts[i], modified));
    return remove_parts(directory, name, file->part_count, named);
}

Status saved_file_remove(SavedFile *file, FatDirectory *directory, const char *name) {
    return remove_parts(directory, name, 0, file->published_count);
}

// Offloads

static Status read_offload(MemoryOffload *operations, void *buffer, size_t size, uint64_t offset) {
    Offload *offload = (Offload *)operations;
    SPIN_GUARD(&offload->lock);
    return offload->file ? read_parts(offload->file, buffer, size, offset) : EIO;
}

static Status write_offload(MemoryOffload *operations, const void *buffer, size_t size, uint64_t offset) {
    Offload *offload = (Offload *)operations;
    SPIN_GUARD(&offload->lock);
    return offload->is_sealed || offset != offload->file->size
               ? EPERM
               : saved_file_append(offload->file, buffer, size);
}

MemoryOffload *saved_file_open_offload(SavedFile *file) {
    if (!(file->offload = malloc(sizeof *file->offload)))
        return NULL;
    *file->offload = (Offload){.operations = {read_offload, write_offload}, .file = file};
    return &file->offload->operations;
}

void saved_file_seal_offload(MemoryOffload *offload) {
    Offload *record = (Offload *)offload;
    SPIN_GUARD(&record->lock);
    record->is_sealed = true;
}

SavedFile *saved_file_behind(MemoryOffload *offload) {
    return ((Offload *)offload)->file;
}

void saved_file_move_offload(MemoryOffload *offload, SavedFile *copy) {
    Offload *record = (Offload *)offload;
    SPIN_GUARD(&record->lock);
    if (record->file)
        record->file->offload = NULL;
    record->file = copy;
    if (copy)
        copy->offload = record;
}
