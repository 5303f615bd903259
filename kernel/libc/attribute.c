// Reading and changing the attributes of files.
#include <sys/statfs.h>
#include <sys/time.h>

#include "kernel/clock.h"
#include "kernel/files/descriptor.h"
#include "kernel/files/namespace.h"
#include "kernel/files/regular.h"
#include "kernel/libc/exports.h"

_Static_assert(sizeof(struct stat) == 144 && sizeof(struct statvfs) == 112, "glibc's layouts");

static LastLink last_link_for(int flags) {
    return flags & AT_SYMLINK_NOFOLLOW ? KEEP_LAST_LINK : FOLLOW_LAST_LINK;
}

static int libc_fstat(int descriptor, struct stat *attributes) {
    HOLD_FILE(file, descriptor);
    return libc_result(file == NULL ? EBADF : open_file_get_attributes(file, attributes));
}

static int libc_fstatat(int directory, const char *name, struct stat *attributes, int flags) {
    if ((flags & AT_EMPTY_PATH) && name[0] == '\0')
        return libc_fstat(directory, attributes);
    return libc_result(namespace_get_attributes((Path){directory, name}, last_link_for(flags), attributes));
}

static int libc_stat(const char *path, struct stat *attributes) {
    return libc_fstatat(AT_FDCWD, path, attributes, 0);
}

static int libc_lstat(const char *path, struct stat *attributes) {
    return libc_fstatat(AT_FDCWD, path, attributes, AT_SYMLINK_NOFOLLOW);
}

// Before glibc 2.33 the three above were macros for these.
static int libc___xstat(UNUSED int version, const char *path, struct stat *attributes) {
    return libc_stat(path, attributes);
}

static int libc___lxstat(UNUSED int version, const char *path, struct stat *attributes) {
    return libc_lstat(path, attributes);
}

static int libc___fxstat(UNUSED int version, int descriptor, struct stat *attributes) {
    return libc_fstat(descriptor, attributes);
}

static int libc_access(const char *path, int wanted) {
    return libc_result(namespace_check_access(path_from(path), wanted));
}

static int libc_statvfs(const char *path, struct statvfs *usage) {
    return libc_result(namespace_get_usage(path_from(path), usage));
}

static int libc_fstatvfs(int descriptor, struct statvfs *usage) {
    HOLD_FILE(file, descriptor);
    const RegularFile *regular = file == NULL ? NULL : regular_from(file);
    if (regular == NULL)
        return libc_result(file == NULL ? EBADF : EINVAL);
    return libc_result(MOUNT_CALL(regular->inode->mount, get_usage, "", usage));
}

// No file system here is one of Linux's, so `f_type` is zero.
static int usage_to_statfs(const struct statvfs *usage, struct statfs *result) {
    *result = (struct statfs){.f_bsize = usage->f_bsize,
                              .f_frsize = usage->f_frsize,
                              .f_blocks = usage->f_blocks,
                              .f_bfree = usage->f_bfree,
                              .f_bavail = usage->f_bavail,
                              .f_files = usage->f_files,
                              .f_ffree = usage->f_ffree,
                              .f_namelen = usage->f_namemax};
    return 0;
}

static int libc_statfs(const char *path, struct statfs *result) {
    struct statvfs usage;
    return libc_statvfs(path, &usage) ?: usage_to_statfs(&usage, result);
}

static int libc_fstatfs(int descriptor, struct statfs *result) {
    struct statvfs usage;
    return libc_fstatvfs(descriptor, &usage) ?: usage_to_statfs(&usage, result);
}

// The advice is only ever a hint.
static int libc_posix_fadvise(int descriptor) {
    HOLD_FILE(file, descriptor);
    return file == NULL ? EBADF : 0;
}

static int change_open(int descriptor, AttributeChange change) {
    HOLD_FILE(file, descriptor);
    if (file == NULL || file->operations->change_attributes == NULL)
        return libc_result(file == NULL ? EBADF : EINVAL);
    return libc_result(file->operations->change_attributes(file, &change));
}

static int change_named(const char *path, LastLink last_link, AttributeChange change) {
    return libc_result(namespace_change_attributes(path_from(path), last_link, &change));
}

static int libc_chmod(const char *path, mode_t mode) {
    return change_named(path, FOLLOW_LAST_LINK, (AttributeChange){.fields = CHANGE_MODE, .mode = mode});
}

static int libc_fchmod(int descriptor, mode_t mode) {
    return change_open(descriptor, (AttributeChange){.fields = CHANGE_MODE, .mode = mode});
}

static AttributeChange owner_change(uid_t user, gid_t group) {
    return (AttributeChange){.fields = (user == (uid_t)-1 ? 0 : CHANGE_USER) |
                                       (group == (gid_t)-1 ? 0 : CHANGE_GROUP),
                             .user = user,
                             .group = group};
}

static int libc_chown(const char *path, uid_t user, gid_t group) {
    return change_named(path, FOLLOW_LAST_LINK, owner_change(user, group));
}

static int libc_lchown(const char *path, uid_t user, gid_t group) {
    return change_named(path, KEEP_LAST_LINK, owner_change(user, group));
}

static int libc_fchown(int descriptor, uid_t user, gid_t group) {
    return change_open(descriptor, owner_change(user, group));
}

static int libc_ftruncate(int descriptor, off_t size) {
    return size < 0 ? libc_result(EINVAL)
                    : change_open(descriptor, (AttributeChange){.fields = CHANGE_SIZE, .size = size});
}

static struct timespec time_or_now(const struct timespec *times, int index) {
    return times == NULL || times[index].tv_nsec == UTIME_NOW ? clock_to_timespec(clock_wall())
                                                              : times[index];
}

static AttributeChange time_change(const struct timespec *times) {
    return (AttributeChange){
        .fields = (times != NULL && times[0].tv_nsec == UTIME_OMIT ? 0 : CHANGE_ACCESS_TIME) |
                  (times != NULL && times[1].tv_nsec == UTIME_OMIT ? 0 : CHANGE_MODIFICATION_TIME),
        .access_time = time_or_now(times, 0),
        .modification_time = time_or_now(times, 1)};
}

static bool are_valid(const struct timespec *times) {
    for (int i = 0; times != NULL && i < 2; i++)
        if ((uint64_t)times[i].tv_nsec >= SECOND && times[i].tv_nsec != UTIME_NOW &&
            times[i].tv_nsec != UTIME_OMIT)
            return false;
    return true;
}

static int libc_utimensat(int directory, const char *name, const struct timespec *times, int flags) {
    if (!are_valid(times))
        return libc_result(EINVAL);
    AttributeChange change = time_change(times);
    if (name == NULL)
        return change_open(directory, change);
    return libc_result(namespace_change_attributes((Path){directory, name}, last_link_for(flags), &change));
}

static int libc_futimens(int descriptor, const struct timespec *times) {
    return libc_utimensat(descriptor, NULL, times, 0);
}

static int set_microsecond_times(int directory, const char *name, const struct timeval *times, int flags) {
    struct timespec precise[2];
    for (int i = 0; times != NULL && i < 2; i++)
        precise[i] = (struct timespec){times[i].tv_sec, times[i].tv_usec * (long)MICROSECOND};
    return libc_utimensat(directory, name, times == NULL ? NULL : precise, flags);
}

static int libc_futimesat(int directory, const char *name, const struct timeval *times) {
    return set_microsecond_times(directory, name, times, 0);
}

static int libc_utimes(const char *path, const struct timeval *times) {
    return set_microsecond_times(AT_FDCWD, path, times, 0);
}

static int libc_lutimes(const char *path, const struct timeval *times) {
    return set_microsecond_times(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

static ssize_t libc_lack_extended_attributes(void) {
    return libc_result(ENOTSUP);
}

const Export attribute_exports[] = {
    EXPORT_64(stat),
    EXPORT_64(lstat),
    EXPORT_64(fstat),
    EXPORT_64(fstatat),
    EXPORT_64(__xstat),
    EXPORT_64(__lxstat),
    EXPORT_64(__fxstat),
    EXPORT(access),
    EXPORT_64(statvfs),
    EXPORT_64(fstatvfs),
    EXPORT_64(statfs),
    EXPORT_64(fstatfs),
    EXPORT_64(posix_fadvise),
    EXPORT(chmod),
    EXPORT(fchmod),
    EXPORT(chown),
    EXPORT(lchown),
    EXPORT(fchown),
    EXPORT_64(ftruncate),
    EXPORT(utimensat),
    EXPORT(futimens),
    EXPORT(futimesat),
    EXPORT(utimes),
    EXPORT(lutimes),
    EXPORT_AS(fgetxattr, lack_extended_attributes),
    EXPORT_AS(fsetxattr, lack_extended_attributes),
    EXPORT_AS(flistxattr, lack_extended_attributes),
    EXPORT_AS(fremovexattr, lack_extended_attributes),
    {0},
};
