#include "kernel/files/regular.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel/files/watch.h"

static Status read_contents(File *file, Transfer *transfer) {
    RegularFile *regular = (RegularFile *)file;
    Inode *inode = regular->inode;
    if (transfer->offset != AT_POSITION && !inode->mount->file_system->is_remote)
        return inode_read(inode, regular->handle, transfer);
    MUTEX_GUARD(&inode->lock);
    if (transfer->offset != AT_POSITION)
        return inode_read(inode, regular->handle, transfer);
    transfer->offset = regular->position;
    Status status = inode_read(inode, regular->handle, transfer);
    regular->position += (int64_t)transfer->count;
    return status;
}

static Status write_locked(RegularFile *regular, Transfer *transfer) {
    MUTEX_GUARD(&regular->inode->lock);
    bool advances = transfer->offset == AT_POSITION;
    if (regular->file.flags & O_APPEND)
        RETURN_IF_FAILED(inode_size(regular->inode, regular->handle, &transfer->offset));
    else if (advances)
        transfer->offset = regular->position;
    if (transfer->size > (size_t)(INT64_MAX - transfer->offset))
        return EFBIG;
    Status status = inode_write(regular->inode, regular->handle, transfer);
    if (advances)
        regular->position = transfer->offset + (int64_t)transfer->count;
    return status;
}

static Status synchronize(File *file) {
    RegularFile *regular = (RegularFile *)file;
    MUTEX_GUARD(&regular->inode->lock);
    RETURN_IF_FAILED(inode_flush(regular->inode));
    RETURN_IF_FAILED(pager_write_back(&regular->inode->paged, 0, SIZE_MAX));
    return MOUNT_CALL(regular->inode->mount, synchronize, regular->handle);
}

static Status write_contents(File *file, Transfer *transfer) {
    if (transfer->size == 0)
        return STATUS_OK;
    RETURN_IF_FAILED(write_locked((RegularFile *)file, transfer));
    watch_report(((RegularFile *)file)->path, WATCH_MODIFIED);
    Status status = file->flags & O_DSYNC ? synchronize(file) : STATUS_OK;
    if (status != STATUS_OK)
        transfer->count = 0; // none of it is known to be durable
    return status;
}

static Status seek(File *file, int64_t distance, int origin, int64_t *position) {
    RegularFile *regular = (RegularFile *)file;
    MUTEX_GUARD(&regular->inode->lock);
    int64_t base = origin == SEEK_CUR ? regular->position : 0;
    if (origin == SEEK_END)
        RETURN_IF_FAILED(inode_size(regular->inode, regular->handle, &base));
    if (origin < SEEK_SET || origin > SEEK_END || __builtin_add_overflow(base, distance, position) ||
        *position < 0)
        return EINVAL;
    regular->position = *position;
    return STATUS_OK;
}

static Status available(File *file, size_t *count) {
    RegularFile *regular = (RegularFile *)file;
    MUTEX_GUARD(&regular->inode->lock);
    int64_t size;
    RETURN_IF_FAILED(inode_size(regular->inode, regular->handle, &size));
    *count = MAX(size - regular->position, 0);
    return STATUS_OK;
}

static Status get_attributes(File *file, struct stat *attributes) {
    RegularFile *regular = (RegularFile *)file;
    MUTEX_GUARD(&regular->inode->lock);
    return inode_get_attributes(regular->inode, regular->handle, attributes);
}

static Status change_attributes(File *file, const AttributeChange *change) {
    RegularFile *regular = (RegularFile *)file;
    bool resizes = change->fields & CHANGE_SIZE;
    if (resizes && !open_file_is_writable(file))
        return EINVAL;
    if (!regular->inode->mount->is_writable)
        return EROFS;
    MUTEX_GUARD(&regular->inode->lock);
    RETURN_IF_FAILED(inode_change_attributes(regular->inode, regular->handle, change));
    watch_report(regular->path, resizes ? WATCH_MODIFIED : WATCH_ATTRIBUTES_CHANGED);
    return STATUS_OK;
}

static Status close_file(File *file) {
    RegularFile *regular = (RegularFile *)file;
    Inode *inode = regular->inode;
    mutex_lock(&inode->lock);
    Status status = open_file_is_writable(file) ? inode_flush(inode) : STATUS_OK;
    mutex_unlock(&inode->lock);
    MOUNT_CALL(inode->mount, close, regular->handle);
    inode_release(inode);
    free(regular);
    return status;
}

static const FileOperations operations = {
    .type = S_IFREG,
    .read = read_contents,
    .write = write_contents,
    .seek = seek,
    .available = available,
    .get_attributes = get_attributes,
    .change_attributes = change_attributes,
    .synchronize = synchronize,
    .close = close_file,
};

static Status connect_to_driver(RegularFile *regular, const Location *location, int flags, mode_t mode) {
    int driver_flags = (flags & O_ACCMODE) | (location->exists ? 0 : O_CREAT | O_EXCL);
    if ((flags & O_ACCMODE) == O_WRONLY) // so that the host's own appends to a log are not overwritten
        driver_flags |= flags & O_APPEND;
    RETURN_IF_FAILED(
        MOUNT_CALL(location->mount, open, path_in_mount(location), driver_flags, mode, &regular->handle));
    Status status = inode_acquire(location->mount, regular->handle, &regular->inode);
    if (status != STATUS_OK)
        MOUNT_CALL(location->mount, close, regular->handle);
    return status;
}

Status regular_open(const Location *location, int flags, mode_t mode, File **file) {
    size_t path_size = strlen(location->path) + 1;
    RegularFile *regular = open_file_create(sizeof *regular + path_size, &operations, flags);
    if (regular == NULL)
        return ENOMEM;
    memcpy(regular->path, location->path, path_size);
    bool is_remote = location->mount->file_system->is_remote;
    if (is_remote)
        mutex_lock(&inode_naming_lock);
    Status status = connect_to_driver(regular, location, flags, mode);
    if (is_remote)
        mutex_unlock(&inode_naming_lock);
    if (status != STATUS_OK) {
        free(regular);
        return status;
    }
    *file = &regular->file;
    // Not left to the driver's open, because the inode may be open or mapped elsewhere.
    if (location->exists && (flags & O_TRUNC) && open_file_is_writable(*file))
        status = change_attributes(*file, &(AttributeChange){.fields = CHANGE_SIZE});
    if (status != STATUS_OK)
        open_file_release(*file);
    return status;
}
