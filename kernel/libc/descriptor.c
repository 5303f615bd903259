// Transfers and controls on descriptors of every kind.
#include "kernel/files/descriptor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "kernel/files/devices.h"
#include "kernel/files/pipe.h"
#include "kernel/libc/exports.h"
#include "kernel/net/interface.h"
#include "kernel/net/socket.h"

#define LARGEST_TRANSFER ((size_t)0x7FFFF000) // Linux's
#define COPY_SIZE (256 * KIB)

typedef Status Direction(File *, Transfer *);

static ssize_t transfer_with(Direction *direction, int descriptor, const void *buffer, size_t size,
                             off_t offset) {
    HOLD_FILE(file, descriptor);
    Transfer transfer = {(void *)buffer, MIN(size, LARGEST_TRANSFER), offset, 0};
    return RESULT_OR(file == NULL ? EBADF : direction(file, &transfer), (ssize_t)transfer.count);
}

static ssize_t libc_read(int descriptor, void *buffer, size_t size) {
    return transfer_with(open_file_read, descriptor, buffer, size, AT_POSITION);
}

static ssize_t libc___read_chk(int descriptor, void *buffer, size_t size, size_t capacity) {
    libc_check_fit(size, capacity);
    return libc_read(descriptor, buffer, size);
}

static ssize_t libc_write(int descriptor, const void *buffer, size_t size) {
    return transfer_with(open_file_write, descriptor, buffer, size, AT_POSITION);
}

static ssize_t libc_pread(int descriptor, void *buffer, size_t size, off_t offset) {
    return offset < 0 ? libc_result(EINVAL) : transfer_with(open_file_read, descriptor, buffer, size, offset);
}

static ssize_t libc_pwrite(int descriptor, const void *buffer, size_t size, off_t offset) {
    return offset < 0 ? libc_result(EINVAL)
                      : transfer_with(open_file_write, descriptor, buffer, size, offset);
}

// A reader of a stream and a writer that must not wait both have to cope with a short transfer. Otherwise
// they would copy all that is left at each call.
static size_t largest_joined_size(int descriptor, bool is_write) {
    HOLD_FILE(file, descriptor);
    bool may_be_short =
        file != NULL && file->operations->poll != NULL && (!is_write || (file->flags & O_NONBLOCK));
    return may_be_short ? COPY_SIZE : LARGEST_TRANSFER;
}

char *libc_allocate_for_parts(int descriptor, bool is_write, const struct iovec *parts, size_t count,
                              size_t *size) {
    *size = 0;
    for (size_t i = 0; i < count; i++)
        *size += MIN(parts[i].iov_len, LARGEST_TRANSFER);
    size_t largest = largest_joined_size(descriptor, is_write);
    *size = MIN(*size, largest);
    char *joined = malloc(*size + 1);
    return POINTER_OR_NULL(joined == NULL ? ENOMEM : STATUS_OK, joined);
}

void libc_copy_parts(const struct iovec *parts, char *joined, size_t size, bool to_parts) {
    for (size_t done = 0, count; done < size; done += count, parts++) {
        count = MIN(parts->iov_len, size - done);
        if (count > 0)
            memcpy(to_parts ? parts->iov_base : joined + done, to_parts ? joined + done : parts->iov_base,
                   count);
    }
}

// One transfer of a joined copy keeps a datagram whole, an append atomic, and a read from waiting twice.
static ssize_t transfer_parts(Direction *direction, int descriptor, const struct iovec *parts, int count) {
    if (count == 1)
        return transfer_with(direction, descriptor, parts->iov_base, parts->iov_len, AT_POSITION);
    size_t size;
    char *joined = libc_allocate_for_parts(descriptor, direction == open_file_write, parts, count, &size);
    if (joined == NULL)
        return -1;
    if (direction == open_file_write)
        libc_copy_parts(parts, joined, size, false);
    ssize_t result = transfer_with(direction, descriptor, joined, size, AT_POSITION);
    if (direction == open_file_read && result > 0)
        libc_copy_parts(parts, joined, result, true);
    free(joined);
    return result;
}

static ssize_t libc_readv(int descriptor, const struct iovec *parts, int count) {
    return transfer_parts(open_file_read, descriptor, parts, count);
}

static ssize_t libc_writev(int descriptor, const struct iovec *parts, int count) {
    return transfer_parts(open_file_write, descriptor, parts, count);
}

static off_t libc_lseek(int descriptor, off_t distance, int origin) {
    HOLD_FILE(file, descriptor);
    if (file == NULL || file->operations->seek == NULL)
        return libc_result(file == NULL ? EBADF : ESPIPE);
    int64_t position;
    return RESULT_OR(file->operations->seek(file, distance, origin, &position), position);
}

static ssize_t copy_between(int destination, int source, off_t offset, size_t size, char *buffer) {
    for (size_t done = 0;;) {
        ssize_t wanted = libc_pread(source, buffer, MIN(COPY_SIZE, size - done), offset + (off_t)done);
        ssize_t written = wanted <= 0 ? wanted : libc_write(destination, buffer, wanted);
        if (written < 0 && done == 0)
            return -1;
        done += MAX(written, 0);
        if (written <= 0 || written < wanted)
            return (ssize_t)done;
    }
}

static ssize_t libc_sendfile(int destination, int source, off_t *offset, size_t size) {
    off_t start = offset != NULL ? *offset : libc_lseek(source, 0, SEEK_CUR);
    char *buffer = start < 0 ? NULL : malloc(MIN(COPY_SIZE, size) + 1);
    if (buffer == NULL)
        return libc_result(start < 0 ? EINVAL : ENOMEM);
    ssize_t count = copy_between(destination, source, start, MIN(size, LARGEST_TRANSFER), buffer);
    free(buffer);
    if (count > 0 && offset != NULL)
        *offset += count;
    else if (count > 0)
        libc_lseek(source, count, SEEK_CUR);
    return count;
}

static int libc_fsync(int descriptor) {
    HOLD_FILE(file, descriptor);
    if (file == NULL || file->operations->synchronize == NULL)
        return libc_result(file == NULL ? EBADF : EINVAL);
    return libc_result(file->operations->synchronize(file));
}

static int libc_close(int descriptor) {
    return libc_result(file_close(descriptor));
}

static int duplicate(int descriptor, int lowest) {
    File *file = descriptor_file(descriptor);
    int copy;
    return RESULT_OR(file == NULL ? EBADF : descriptor_install(file, lowest, &copy), copy);
}

static int libc_dup(int descriptor) {
    return duplicate(descriptor, 0);
}

static int libc_dup2(int descriptor, int copy) {
    HOLD_FILE(file, descriptor);
    return RESULT_OR(file == NULL ? EBADF : descriptor_replace(copy, file), copy);
}

static int libc_pipe2(int descriptors[2], int flags) {
    return libc_result(pipe_create(flags, descriptors));
}

static int libc_pipe(int descriptors[2]) {
    return libc_pipe2(descriptors, 0);
}

static int set_flags(File *file, int mask, int flags) {
    file->flags = (file->flags & ~mask) | (flags & mask);
    return 0;
}

// Record locks exclude only other processes, and the machine has none.
static Status lock_records(const File *file, int command, struct flock *lock) {
    if (command == F_GETLK)
        lock->l_type = F_UNLCK;
    bool is_allowed = lock->l_type == F_UNLCK ||
                      (lock->l_type == F_RDLCK ? open_file_is_readable(file) : open_file_is_writable(file));
    return is_allowed ? STATUS_OK : EBADF;
}

// A variadic function's first arguments come in the same registers as a plain one's.
static int libc_fcntl(int descriptor, int command, void *argument) {
    HOLD_FILE(file, descriptor);
    if (file == NULL)
        return libc_result(EBADF);
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC: return duplicate(descriptor, (int)(intptr_t)argument);
    case F_GETFD: // nothing is ever executed, so closing on exec means nothing
    case F_SETFD: return 0;
    case F_GETFL: return file->flags;
    case F_SETFL: return set_flags(file, O_APPEND | O_NONBLOCK, (int)(intptr_t)argument);
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW: return libc_result(lock_records(file, command, argument));
    default: return libc_result(EINVAL);
    }
}

static int libc_ioctl(int descriptor, unsigned request, void *argument) {
    HOLD_FILE(file, descriptor);
    if (file == NULL)
        return libc_result(EBADF);
    if (request == FIONBIO)
        return set_flags(file, O_NONBLOCK, *(int *)argument ? O_NONBLOCK : 0);
    if (request == FIONREAD && file->operations->available != NULL) {
        size_t count;
        return RESULT_OR(file->operations->available(file, &count),
                         (*(int *)argument = (int)MIN(count, INT32_MAX), 0));
    }
    return libc_result(socket_from(file) != NULL ? interface_control(request, argument) : ENOTTY);
}

static int libc_isatty(int descriptor) {
    HOLD_FILE(file, descriptor);
    return libc_result(file == NULL ? EBADF : devices_is_terminal(file) ? STATUS_OK : ENOTTY) == 0;
}

// The terminal is the host's, and its modes are out of reach.
static int libc_lack_terminal_modes(void) {
    return libc_result(ENOTSUP);
}

const Export descriptor_exports[] = {
    EXPORT(read),
    EXPORT(__read_chk),
    EXPORT(write),
    EXPORT_64(pread),
    EXPORT_64(pwrite),
    EXPORT(readv),
    EXPORT(writev),
    EXPORT_64(lseek),
    EXPORT_64(sendfile),
    EXPORT(fsync),
    EXPORT_AS(fdatasync, fsync),
    EXPORT(close),
    EXPORT(dup),
    EXPORT(dup2),
    EXPORT(pipe),
    EXPORT(pipe2),
    EXPORT_64(fcntl),
    EXPORT(ioctl),
    EXPORT(isatty),
    EXPORT_AS(tcgetattr, lack_terminal_modes),
    EXPORT_AS(tcsetattr, lack_terminal_modes),
    {0},
};
