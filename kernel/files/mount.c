#include "kernel/files/mount.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/panic.h"

static Mount *latest;

Mount *mount_add(const char *path, FileSystem *file_system, const char *type, bool is_writable) {
    Mount *mount = malloc(sizeof *mount);
    ASSERT(mount != NULL && path[0] == '/');
    *mount = (Mount){
        .next = latest,
        .path = strdup(path),
        .path_length = path[1] == '\0' ? 0 : strlen(path),
        .type = type,
        .file_system = file_system,
        .device = latest == NULL ? 1 : latest->device + 1,
        .is_writable = is_writable,
    };
    ASSERT(mount->path != NULL);
    latest = mount;
    return mount;
}

void files_mount(const char *path, FileSystem *file_system, bool is_writable) {
    mount_add(path, file_system, "host", is_writable);
}

Mount *mount_latest(void) {
    return latest;
}

static bool is_around(const Mount *mount, const char *path) {
    size_t length = mount->path_length;
    return strncmp(path, mount->path, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

Mount *mount_around(const char *path) {
    Mount *innermost = NULL;
    for (Mount *mount = latest; mount != NULL; mount = mount->next)
        if ((innermost == NULL || mount->path_length > innermost->path_length) && is_around(mount, path))
            innermost = mount;
    ASSERT(innermost != NULL);
    return innermost;
}

const char *mount_inner_path(const Mount *mount, const char *path) {
    const char *rest = path + mount->path_length;
    return *rest == '/' ? rest + 1 : rest;
}

Status mount_read(Mount *mount, FileHandle handle, Transfer *transfer) {
    for (size_t count = 1; count > 0 && transfer->count < transfer->size; transfer->count += count) {
        size_t done = transfer->count;
        RETURN_IF_FAILED(MOUNT_CALL(mount, read, handle, (char *)transfer->buffer + done,
                                    transfer->size - done, transfer->offset + done, &count));
    }
    return STATUS_OK;
}

Status mount_write(Mount *mount, FileHandle handle, Transfer *transfer) {
    for (size_t count; transfer->count < transfer->size; transfer->count += count) {
        size_t done = transfer->count;
        RETURN_IF_FAILED(MOUNT_CALL(mount, write, handle, (char *)transfer->buffer + done,
                                    transfer->size - done, transfer->offset + done, &count));
        if (count == 0)
            return ENOSPC;
    }
    return STATUS_OK;
}
