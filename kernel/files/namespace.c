#include "kernel/files/namespace.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/devices.h"
#include "kernel/files/directory.h"
#include "kernel/files/freshness.h"
#include "kernel/files/identity.h"
#include "kernel/files/inode.h"
#include "kernel/files/name_cache.h"
#include "kernel/files/regular.h"
#include "kernel/files/watch.h"

// Tells the caches and the watchers what was done at `location`, if it was.
static Status announce(const Location *location, WatchEvent event, Status status) {
    if (status == STATUS_OK) {
        freshness_note_change(location->mount);
        watch_report(location->path, event);
    }
    return status;
}

static Status check_writable(const Location *location) {
    return location->mount->is_writable ? STATUS_OK : EROFS;
}

static Status create_file(const Location *location, int flags, mode_t mode, File **file) {
    if (!(flags & O_CREAT))
        return ENOENT;
    if (location->must_be_directory)
        return EISDIR;
    RETURN_IF_FAILED(check_writable(location));
    return announce(location, WATCH_CREATED,
                    regular_open(location, flags, mode & identity.creation_modes, file));
}

static Status open_existing(const Location *location, int flags, File **file) {
    mode_t type = location->attributes.st_mode & S_IFMT;
    bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
    if (type == S_IFLNK)
        return ELOOP;
    if (type == S_IFDIR)
        return writes || (flags & O_CREAT) ? EISDIR : directory_open(location, file);
    if (flags & O_DIRECTORY)
        return ENOTDIR;
    if (type == S_IFCHR && location->mount->has_devices)
        return devices_open(&location->attributes, flags, file);
    if (type != S_IFREG) // the host's pipes, sockets and devices are not the machine's
        return ENXIO;
    if (writes)
        RETURN_IF_FAILED(check_writable(location));
    return regular_open(location, flags, 0, file);
}

static Status open_file(Path path, int flags, mode_t mode, File **file) {
    bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    LastLink last_link = is_exclusive || (flags & O_NOFOLLOW) ? KEEP_LAST_LINK : FOLLOW_LAST_LINK;
    Location location;
    RETURN_IF_FAILED(path_locate(path, last_link, &location));
    if (!location.exists) {
        Status status = create_file(&location, flags, mode, file);
        if (status != EEXIST || is_exclusive)
            return status;
        freshness_note_change(location.mount); // another thread, or the host, was first
        RETURN_IF_FAILED(path_locate_existing(path, last_link, &location));
    }
    return is_exclusive ? EEXIST : open_existing(&location, flags, file);
}

Status namespace_open(Path path, int flags, mode_t mode, int *descriptor) {
    File *file;
    RETURN_IF_FAILED(open_file(path, flags, mode, &file));
    return descriptor_install(file, 0, descriptor);
}

Status namespace_get_attributes(Path path, LastLink last_link, struct stat *attributes) {
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path, last_link, &location));
    *attributes = location.attributes;
    return STATUS_OK;
}

Status namespace_change_attributes(Path path, LastLink last_link, const AttributeChange *change) {
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path, last_link, &location));
    RETURN_IF_FAILED(check_writable(&location));
    return announce(&location, WATCH_ATTRIBUTES_CHANGED,
                    MOUNT_CALL(location.mount, change_attributes, path_in_mount(&location), change));
}

Status namespace_check_access(Path path, int wanted) {
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path, FOLLOW_LAST_LINK, &location));
    if ((wanted & W_OK) && !S_ISCHR(location.attributes.st_mode))
        RETURN_IF_FAILED(check_writable(&location));
    return identity_check_access(&location.attributes, wanted);
}

Status namespace_get_usage(Path path, struct statvfs *usage) {
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path, FOLLOW_LAST_LINK, &location));
    RETURN_IF_FAILED(MOUNT_CALL(location.mount, get_usage, path_in_mount(&location), usage));
    usage->f_flag = location.mount->is_writable ? 0 : ST_RDONLY;
    return STATUS_OK;
}

Status namespace_read_link(Path path, char target[PATH_SIZE]) {
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path, KEEP_LAST_LINK, &location));
    if (!S_ISLNK(location.attributes.st_mode))
        return EINVAL;
    return name_cache_read_link(location.mount, location.path, target);
}

static Status locate_new(Path path, Location *location) {
    RETURN_IF_FAILED(path_locate(path, KEEP_LAST_LINK, location));
    return location->exists ? EEXIST : check_writable(location);
}

Status namespace_make_directory(Path path, mode_t mode) {
    Location location;
    RETURN_IF_FAILED(locate_new(path, &location));
    return announce(
        &location, WATCH_CREATED,
        MOUNT_CALL(location.mount, make_directory, path_in_mount(&location), mode & identity.creation_modes));
}

Status namespace_make_symbolic_link(Path path, const char *target) {
    if (target[0] == '\0')
        return ENOENT;
    if (strlen(target) >= PATH_SIZE)
        return ENAMETOOLONG;
    Location location;
    RETURN_IF_FAILED(locate_new(path, &location));
    return announce(&location, WATCH_CREATED,
                    MOUNT_CALL(location.mount, make_symbolic_link, path_in_mount(&location), target));
}

Status namespace_link(Path existing_path, Path new_path) {
    Location from;
    Location to;
    RETURN_IF_FAILED(path_locate_existing(existing_path, KEEP_LAST_LINK, &from));
    RETURN_IF_FAILED(locate_new(new_path, &to));
    if (from.mount != to.mount)
        return EXDEV;
    return announce(&to, WATCH_CREATED, MOUNT_CALL(to.mount, link, path_in_mount(&from), path_in_mount(&to)));
}

// Whether the location's directory entry may be removed or replaced.
static Status check_removable(const Location *location) {
    RETURN_IF_FAILED(check_writable(location));
    return path_in_mount(location)[0] == '\0' ? EBUSY : STATUS_OK;
}

static void forget_name(const Location *location) {
    if (location->exists && S_ISREG(location->attributes.st_mode))
        inode_note_name_lost(location->mount, &location->attributes);
    else if (location->exists)
        freshness_note_removal();
}

Status namespace_rename(Path old_path, Path new_path) {
    MUTEX_GUARD(&inode_naming_lock);
    Location from;
    Location to;
    RETURN_IF_FAILED(path_locate_existing(old_path, KEEP_LAST_LINK, &from));
    RETURN_IF_FAILED(path_locate(new_path, KEEP_LAST_LINK, &to));
    if (from.mount != to.mount)
        return EXDEV;
    RETURN_IF_FAILED(check_removable(&from));
    RETURN_IF_FAILED(check_removable(&to));
    if (to.must_be_directory && !S_ISDIR(from.attributes.st_mode))
        return ENOTDIR;
    RETURN_IF_FAILED(MOUNT_CALL(to.mount, rename, path_in_mount(&from), path_in_mount(&to)));
    if (!S_ISREG(from.attributes.st_mode))
        freshness_note_removal();
    if (to.attributes.st_ino != from.attributes.st_ino)
        forget_name(&to);
    announce(&from, WATCH_MOVED_FROM, STATUS_OK);
    return announce(&to, WATCH_MOVED_TO, STATUS_OK);
}

Status namespace_remove(Path path, bool is_directory) {
    MUTEX_GUARD(&inode_naming_lock);
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path, KEEP_LAST_LINK, &location));
    RETURN_IF_FAILED(check_removable(&location));
    if (S_ISDIR(location.attributes.st_mode) != is_directory)
        return is_directory ? ENOTDIR : EISDIR;
    RETURN_IF_FAILED(MOUNT_CALL(location.mount, remove, path_in_mount(&location), is_directory));
    forget_name(&location);
    return announce(&location, WATCH_DELETED, STATUS_OK);
}
