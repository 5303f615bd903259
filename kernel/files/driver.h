// What a driver implements to provide files or standard streams, and how start-up installs them.
#pragma once

#include <sys/statvfs.h>

#include "kernel/files/file.h"
#include "kernel/system.h"

typedef struct FileSystem FileSystem;
typedef uintptr_t FileHandle; // the driver's name for an open file

typedef struct {
    enum { // the values of 9P2000.L's Tsetattr
        CHANGE_MODE = 0x1,
        CHANGE_USER = 0x2,
        CHANGE_GROUP = 0x4,
        CHANGE_SIZE = 0x8,
        CHANGE_ACCESS_TIME = 0x10 | 0x80,
        CHANGE_MODIFICATION_TIME = 0x20 | 0x100,
    } fields;
    mode_t mode;
    uid_t user;
    gid_t group;
    uint64_t size;
    struct timespec access_time, modification_time;
} AttributeChange;

// A path is relative to the file system's root, which is "". It has no leading slash, no "." or "..", and no
// symbolic link except as its last name, which is never followed. Any core may call at any time. The caller
// caches, checks that the mount is writable, and passes no buffer that lies in a mapped file.
//
// `read` and `write` serve page faults too, so they must neither block nor be a preemption point: they spin
// for their locks and poll for their replies. The rest may do either.
typedef struct {
    // st_dev is ignored: st_ino alone tells the file system's files apart.
    Status (*get_attributes)(FileSystem *, const char *path, struct stat *attributes);
    Status (*change_attributes)(FileSystem *, const char *path, const AttributeChange *change);
    Status (*read_link)(FileSystem *, const char *path, char target[PATH_SIZE]);
    // May pass "." and "..". This visitor only copies, so it may be called under a spin lock.
    Status (*list)(FileSystem *, const char *path, DirectoryVisitor *visit, void *argument);
    Status (*make_directory)(FileSystem *, const char *path, mode_t mode);
    Status (*make_symbolic_link)(FileSystem *, const char *path, const char *target);
    Status (*link)(FileSystem *, const char *existing_path, const char *new_path);
    Status (*rename)(FileSystem *, const char *old_path, const char *new_path);
    Status (*remove)(FileSystem *, const char *path, bool is_directory);
    Status (*get_usage)(FileSystem *, const char *path, struct statvfs *usage);

    // Regular files only. `flags` is O_RDONLY, O_WRONLY or O_RDWR, perhaps with O_APPEND or O_CREAT | O_EXCL.
    Status (*open)(FileSystem *, const char *path, int flags, mode_t mode, FileHandle *handle);
    void (*close)(FileSystem *, FileHandle handle);
    // These may transfer less than `size`. `*count` is zero only at the end of the file.
    Status (*read)(FileSystem *, FileHandle handle, void *buffer, size_t size, uint64_t offset,
                   size_t *count);
    Status (*write)(FileSystem *, FileHandle handle, const void *buffer, size_t size, uint64_t offset,
                    size_t *count);
    Status (*get_open_attributes)(FileSystem *, FileHandle handle, struct stat *attributes);
    Status (*change_open_attributes)(FileSystem *, FileHandle handle, const AttributeChange *change);
    Status (*synchronize)(FileSystem *, FileHandle handle);
    // NULL if no change to a directory is ever held back.
    Status (*synchronize_names)(FileSystem *);
    // Around the writes of kernel/files/bulk.h. NULL if those need nothing special.
    void (*begin_bulk)(FileSystem *, FileHandle handle);
    Status (*end_bulk)(FileSystem *, FileHandle handle, bool is_complete);
    // NULL unless the files are in memory. The frames that hold the pages from `offset` on, which stay where
    // they are until the file is cut. False if one has none. Does not block.
    bool (*find_frames)(FileSystem *, FileHandle handle, uint64_t offset, size_t count, uintptr_t *frames);

    // NULL unless an operating system below can page the file itself. The arguments are those of mmap.
    Status (*map)(FileSystem *, FileHandle handle, size_t size, int protection, int flags, uint64_t offset,
                  void **start);
    void (*unmap)(FileSystem *, void *start, size_t size);
    // As pager_guard_ends, for such mappings.
    void (*guard_ends)(void);
} FileSystemOperations;

// The first member of the driver's own record.
struct FileSystem {
    const FileSystemOperations *operations;
    bool is_remote; // a request is a round trip, so the files' contents are worth caching
};

// One of the standard streams. Calls may block, and come from one thread at a time for each direction.
typedef struct CharacterDevice CharacterDevice;
struct CharacterDevice {
    // Waits for at least one byte. `*count` is zero at the end of the input. NULL for an output.
    Status (*read)(CharacterDevice *, void *buffer, size_t size, size_t *count);
    // How many bytes `read` could return without waiting; called from any thread. NULL for an output.
    size_t (*available)(CharacterDevice *);
    // Writes all of the buffer. NULL for an input.
    Status (*write)(CharacterDevice *, const void *buffer, size_t size);
    bool is_terminal;
};

// Start-up calls these on a kernel thread, in this order, and then libc_start.

// Opens descriptors 0, 1 and 2.
void files_open_standard_streams(CharacterDevice *input, CharacterDevice *output, CharacterDevice *error);
// Shows the file system at `path`, which is absolute and free of symbolic links. "/" comes first.
void files_mount(const char *path, FileSystem *file_system, bool is_writable);
// Covers /dev, /proc and /sys, and lays memory over /tmp.
void files_start(const Launch *launch);

// For system_exit: writes back what is still only in memory.
void files_flush(void);
