#include "kernel/files/open_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/identity.h"
#include "kernel/files/pager.h"
#include "kernel/files/stream.h"
#include "kernel/virtual.h"

#define COPY_SIZE (64 * KIB)

typedef Status Operation(File *, Transfer *);

void *open_file_create(size_t size, const FileOperations *operations, int flags) {
    File *file = calloc(1, size);
    if (file != NULL) {
        file->operations = operations;
        file->references = 1;
        file->flags = flags & (O_ACCMODE | O_APPEND | O_NONBLOCK | O_DSYNC);
    }
    return file;
}

Status open_file_free(File *file) {
    free(file);
    return STATUS_OK;
}

File *open_file_retain(File *file) {
    file->references++;
    return file;
}

Status open_file_release(File *file) {
    if (--file->references > 0)
        return STATUS_OK;
    if (file->operations->poll != NULL)
        stream_dismiss_watchers(file);
    return file->operations->close(file);
}

// A driver must not fault on a mapped file, since the pager would call it again.
static Status run_through_copy(File *file, Operation *operation, Transfer *transfer) {
    char *copy = malloc(COPY_SIZE);
    Status status = copy == NULL ? ENOMEM : STATUS_OK;
    bool is_write = operation == file->operations->write;
    for (bool is_whole = true; status == STATUS_OK && is_whole && transfer->count < transfer->size;) {
        char *rest = (char *)transfer->buffer + transfer->count;
        int64_t offset = transfer->offset + (transfer->offset == AT_POSITION ? 0 : (int64_t)transfer->count);
        Transfer piece = {copy, MIN(COPY_SIZE, transfer->size - transfer->count), offset, 0};
        if (is_write)
            memcpy(copy, rest, piece.size);
        status = operation(file, &piece);
        if (!is_write)
            memcpy(rest, copy, piece.count);
        transfer->count += piece.count;
        is_whole = piece.count == piece.size;
    }
    free(copy);
    return status;
}

static Status run(File *file, Operation *operation, Transfer *transfer) {
    if (operation == NULL)
        return file->operations->type == S_IFDIR ? EISDIR : EINVAL;
    if (transfer->offset != AT_POSITION && file->operations->seek == NULL)
        return ESPIPE;
    bool needs_copy = file->operations->poll == NULL && pager_contains(transfer->buffer);
    Status status = needs_copy ? run_through_copy(file, operation, transfer) : operation(file, transfer);
    return transfer->count > 0 ? STATUS_OK : status; // the next call meets the failure again
}

Status open_file_read(File *file, Transfer *transfer) {
    return open_file_is_readable(file) ? run(file, file->operations->read, transfer) : EBADF;
}

Status open_file_write(File *file, Transfer *transfer) {
    return open_file_is_writable(file) ? run(file, file->operations->write, transfer) : EBADF;
}

Status open_file_get_attributes(File *file, struct stat *attributes) {
    if (file->operations->get_attributes != NULL)
        return file->operations->get_attributes(file, attributes);
    *attributes = (struct stat){
        .st_ino = (uintptr_t)file,
        .st_nlink = 1,
        .st_mode = file->operations->type | S_IRUSR | S_IWUSR,
        .st_uid = identity.user,
        .st_gid = identity.group,
        .st_blksize = SMALL_PAGE_SIZE,
    };
    return STATUS_OK;
}
