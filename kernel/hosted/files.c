#include "kernel/hosted/files.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernel/files/mount.h"
#include "kernel/hosted/port.h"
#include "kernel/panic.h"

enum { DEVICE_SHIFT = 48 };

typedef struct {
    FileSystem file_system;
    int root;
    dev_t device;
} HostFileSystem;

static int root_of(const FileSystem *file_system) {
    return ((const HostFileSystem *)file_system)->root;
}

static const char *or_root(const char *path) {
    return path[0] == '\0' ? "." : path;
}

// The directory may span several of the host's file systems, whose inode numbers may clash.
static Status make_number_unique(const FileSystem *file_system, struct stat *attributes, Status status) {
    if (status == STATUS_OK)
        attributes->st_ino ^= (attributes->st_dev ^ ((const HostFileSystem *)file_system)->device)
                              << DEVICE_SHIFT;
    return status;
}

static Status get_attributes(FileSystem *file_system, const char *path, struct stat *attributes) {
    return make_number_unique(
        file_system, attributes,
        HOSTED_STATUS(fstatat(root_of(file_system), or_root(path), attributes, AT_SYMLINK_NOFOLLOW)));
}

// `path` is NULL to change the open file `descriptor` itself.
static Status change_at(int descriptor, const char *path, const AttributeChange *change) {
    if (change->fields & CHANGE_MODE)
        RETURN_IF_FAILED(HOSTED_STATUS(path == NULL ? fchmod(descriptor, change->mode)
                                                    : fchmodat(descriptor, path, change->mode, 0)));
    if (change->fields & (CHANGE_USER | CHANGE_GROUP))
        RETURN_IF_FAILED(HOSTED_STATUS(fchownat(
            descriptor, path == NULL ? "" : path, change->fields & CHANGE_USER ? change->user : (uid_t)-1,
            change->fields & CHANGE_GROUP ? change->group : (gid_t)-1, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)));
    if (change->fields & CHANGE_SIZE)
        RETURN_IF_FAILED(HOSTED_STATUS(ftruncate(descriptor, (off_t)change->size)));
    if (!(change->fields & (CHANGE_ACCESS_TIME | CHANGE_MODIFICATION_TIME)))
        return STATUS_OK;
    const struct timespec kept = {.tv_nsec = UTIME_OMIT};
    struct timespec times[] = {change->fields & CHANGE_ACCESS_TIME ? change->access_time : kept,
                               change->fields & CHANGE_MODIFICATION_TIME ? change->modification_time : kept};
    return HOSTED_STATUS(path == NULL ? futimens(descriptor, times)
                                      : utimensat(descriptor, path, times, AT_SYMLINK_NOFOLLOW));
}

static Status change_attributes(FileSystem *file_system, const char *path, const AttributeChange *change) {
    return change_at(root_of(file_system), or_root(path), change);
}

static Status read_link(FileSystem *file_system, const char *path, char target[PATH_SIZE]) {
    ssize_t length;
    RETURN_IF_FAILED(HOSTED_STATUS(length = readlinkat(root_of(file_system), path, target, PATH_SIZE - 1)));
    target[length] = '\0';
    return STATUS_OK;
}

static Status open_file(FileSystem *file_system, const char *path, int flags, mode_t mode,
                        FileHandle *handle) {
    int descriptor;
    RETURN_IF_FAILED(
        HOSTED_STATUS(descriptor = openat(root_of(file_system), or_root(path), flags | O_NOFOLLOW, mode)));
    *handle = descriptor;
    return STATUS_OK;
}

static void close_file(UNUSED FileSystem *file_system, FileHandle handle) {
    close((int)handle);
}

static Status visit_entries(int directory, DirectoryVisitor *visit, void *argument) {
    _Alignas(struct dirent64) char records[8 * KIB];
    for (;;) {
        ssize_t size;
        RETURN_IF_FAILED(HOSTED_STATUS(size = getdents64(directory, records, sizeof records)));
        if (size == 0)
            return STATUS_OK;
        const struct dirent64 *entry;
        for (const char *next = records; next < records + size; next += entry->d_reclen) {
            entry = (const struct dirent64 *)next;
            RETURN_IF_FAILED(visit(argument, entry->d_name, DTTOIF(entry->d_type)));
        }
    }
}

static Status list(FileSystem *file_system, const char *path, DirectoryVisitor *visit, void *argument) {
    FileHandle directory;
    RETURN_IF_FAILED(open_file(file_system, path, O_RDONLY | O_DIRECTORY, 0, &directory));
    Status status = visit_entries((int)directory, visit, argument);
    close_file(file_system, directory);
    return status;
}

static Status make_directory(FileSystem *file_system, const char *path, mode_t mode) {
    return HOSTED_STATUS(mkdirat(root_of(file_system), path, mode));
}

static Status make_symbolic_link(FileSystem *file_system, const char *path, const char *target) {
    return HOSTED_STATUS(symlinkat(target, root_of(file_system), path));
}

static Status make_link(FileSystem *file_system, const char *existing_path, const char *new_path) {
    return HOSTED_STATUS(linkat(root_of(file_system), existing_path, root_of(file_system), new_path, 0));
}

static Status move(FileSystem *file_system, const char *old_path, const char *new_path) {
    return HOSTED_STATUS(renameat(root_of(file_system), old_path, root_of(file_system), new_path));
}

static Status remove_name(FileSystem *file_system, const char *path, bool is_directory) {
    return HOSTED_STATUS(unlinkat(root_of(file_system), path, is_directory ? AT_REMOVEDIR : 0));
}

static Status get_usage(FileSystem *file_system, const char *path, struct statvfs *usage) {
    FileHandle handle;
    RETURN_IF_FAILED(open_file(file_system, path, O_PATH, 0, &handle));
    Status status = HOSTED_STATUS(fstatvfs((int)handle, usage));
    close_file(file_system, handle);
    return status;
}

static Status read_file(UNUSED FileSystem *file_system, FileHandle handle, void *buffer, size_t size,
                        uint64_t offset, size_t *count) {
    return HOSTED_STATUS((ssize_t)(*count = pread((int)handle, buffer, size, (off_t)offset)));
}

static Status write_file(UNUSED FileSystem *file_system, FileHandle handle, const void *buffer, size_t size,
                         uint64_t offset, size_t *count) {
    return HOSTED_STATUS((ssize_t)(*count = pwrite((int)handle, buffer, size, (off_t)offset)));
}

static Status get_open_attributes(FileSystem *file_system, FileHandle handle, struct stat *attributes) {
    return make_number_unique(file_system, attributes, HOSTED_STATUS(fstat((int)handle, attributes)));
}

static Status change_open_attributes(UNUSED FileSystem *file_system, FileHandle handle,
                                     const AttributeChange *change) {
    return change_at((int)handle, NULL, change);
}

static Status synchronize(UNUSED FileSystem *file_system, FileHandle handle) {
    return HOSTED_STATUS(fsync((int)handle));
}

static Status map(UNUSED FileSystem *file_system, FileHandle handle, size_t size, int protection, int flags,
                  uint64_t offset, void **start) {
    return HOSTED_STATUS(
        (intptr_t)(*start = mmap(NULL, size, protection, flags, (int)handle, (off_t)offset)));
}

static void unmap(UNUSED FileSystem *file_system, void *start, size_t size) {
    hosted_put_back_lost_pages();
    munmap(start, size);
}

static const FileSystemOperations operations = {
    .get_attributes = get_attributes,
    .change_attributes = change_attributes,
    .read_link = read_link,
    .list = list,
    .make_directory = make_directory,
    .make_symbolic_link = make_symbolic_link,
    .link = make_link,
    .rename = move,
    .remove = remove_name,
    .get_usage = get_usage,
    .open = open_file,
    .close = close_file,
    .read = read_file,
    .write = write_file,
    .get_open_attributes = get_open_attributes,
    .change_open_attributes = change_open_attributes,
    .synchronize = synchronize,
    .map = map,
    .unmap = unmap,
    .guard_ends = hosted_put_back_lost_pages,
};

Status hosted_mount(const char *directory, bool is_writable) {
    char path[PATH_SIZE];
    int root;
    struct stat attributes;
    RETURN_IF_FAILED(HOSTED_STATUS(realpath(directory, path) == NULL ? -1 : 0));
    if (is_writable && mount_around(path)->is_writable) // one mount, so that renames within it work
        return STATUS_OK;
    RETURN_IF_FAILED(HOSTED_STATUS(root = open(path, O_PATH | O_DIRECTORY)));
    RETURN_IF_FAILED(HOSTED_STATUS(fstat(root, &attributes)));
    HostFileSystem *created = malloc(sizeof *created);
    ASSERT(created != NULL);
    *created = (HostFileSystem){{.operations = &operations}, root, attributes.st_dev};
    files_mount(path, &created->file_system, is_writable);
    return STATUS_OK;
}
