#include "kernel/files/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/directory.h"
#include "kernel/files/namespace.h"

Status file_open(const char *path, int flags, mode_t mode, int *descriptor) {
    return namespace_open(path_from(path), flags, mode, descriptor);
}

Status file_read(int descriptor, void *buffer, size_t size, size_t *count) {
    HOLD_FILE(file, descriptor);
    Transfer transfer = {buffer, size, AT_POSITION, 0};
    Status status = file == NULL ? EBADF : open_file_read(file, &transfer);
    *count = transfer.count;
    return status;
}

Status file_write(int descriptor, const void *buffer, size_t size) {
    HOLD_FILE(file, descriptor);
    if (file == NULL)
        return EBADF;
    for (size_t done = 0; done < size;) {
        Transfer transfer = {(char *)buffer + done, size - done, AT_POSITION, 0};
        RETURN_IF_FAILED(open_file_write(file, &transfer));
        done += transfer.count;
    }
    return STATUS_OK;
}

// The size is only a hint: the file may grow, and a device has none.
static Status read_to_end(int descriptor, size_t expected_size, char **contents, size_t *size) {
    for (size_t capacity = MAX(expected_size + 1, KIB);; capacity *= 2) {
        char *grown = realloc(*contents, capacity);
        if (grown == NULL)
            return ENOMEM;
        *contents = grown;
        while (*size < capacity) {
            size_t count;
            RETURN_IF_FAILED(file_read(descriptor, grown + *size, capacity - *size, &count));
            if (count == 0) {
                grown[*size] = '\0';
                return STATUS_OK;
            }
            *size += count;
        }
    }
}

Status file_read_whole(const char *path, char **contents, size_t *size) {
    *contents = NULL;
    *size = 0;
    struct stat attributes;
    RETURN_IF_FAILED(file_status(path, &attributes));
    int descriptor;
    RETURN_IF_FAILED(file_open(path, O_RDONLY, 0, &descriptor));
    Status status = read_to_end(descriptor, attributes.st_size, contents, size);
    file_close(descriptor);
    if (status != STATUS_OK) {
        free(*contents);
        *contents = NULL;
    }
    return status;
}

Status file_status(const char *path, struct stat *attributes) {
    return namespace_get_attributes(path_from(path), FOLLOW_LAST_LINK, attributes);
}

Status file_real_path(const char *path, char real_path[PATH_SIZE]) {
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path_from(path), FOLLOW_LAST_LINK, &location));
    memcpy(real_path, location.path, strlen(location.path) + 1);
    return STATUS_OK;
}

Status file_list(const char *path, DirectoryVisitor *visit, void *argument) {
    Listing listing;
    RETURN_IF_FAILED(directory_list(path_from(path), &listing));
    Status status = STATUS_OK;
    const char *name;
    mode_t type;
    while (status == STATUS_OK && directory_next_entry(&listing, &name, &type))
        status = visit(argument, name, type);
    directory_free_listing(&listing);
    return status;
}
