// errno and its messages, which become those of Java's exceptions.
#include <stdio.h>
#include <string.h>

#include "kernel/libc/exports.h"

// Where musl words an error otherwise than glibc.
static const char *const texts[] = {
    [STATUS_OK] = "Success",
    [EIO] = "Input/output error",
    [ECHILD] = "No child processes",
    [ENOMEM] = "Cannot allocate memory",
    [EBUSY] = "Device or resource busy",
    [EXDEV] = "Invalid cross-device link",
    [EMFILE] = "Too many open files",
    [ENOTTY] = "Inappropriate ioctl for device",
    [ESPIPE] = "Illegal seek",
    [EDOM] = "Numerical argument out of domain",
    [ERANGE] = "Numerical result out of range",
    [ENAMETOOLONG] = "File name too long",
    [ELOOP] = "Too many levels of symbolic links",
    [EOVERFLOW] = "Value too large for defined data type",
    [ENOTSOCK] = "Socket operation on non-socket",
    [EMSGSIZE] = "Message too long",
    [ENOTSUP] = "Operation not supported",
    [EADDRINUSE] = "Address already in use",
    [EADDRNOTAVAIL] = "Cannot assign requested address",
    [ENETUNREACH] = "Network is unreachable",
    [EISCONN] = "Transport endpoint is already connected",
    [ENOTCONN] = "Transport endpoint is not connected",
    [ETIMEDOUT] = "Connection timed out",
    [EINPROGRESS] = "Operation now in progress",
    [EDQUOT] = "Disk quota exceeded",
    [ERROR_NO_PROCESSES] = "No operating system is here to start a process",
};

const char *libc_error_text(Status status) {
    return (size_t)status < COUNT_OF(texts) && texts[status] != NULL ? texts[status] : strerror(status);
}

static int *libc___errno_location(void) {
    return &thread_current()->error_number;
}

static int libc___xpg_strerror_r(int error, char *buffer, size_t size) {
    return (size_t)snprintf(buffer, size, "%s", libc_error_text(error)) < size ? STATUS_OK : ERANGE;
}

static void libc_perror(const char *prefix) {
    bool has_prefix = prefix != NULL && prefix[0] != '\0';
    system_print(2, "%s%s%s\n", has_prefix ? prefix : "", has_prefix ? ": " : "",
                 libc_error_text(thread_current()->error_number));
}

// GNU's strerror_r may leave its buffer alone.
const Export error_exports[] = {
    EXPORT(__errno_location),
    EXPORT_AS(strerror, error_text),
    EXPORT_AS(strerror_r, error_text),
    EXPORT(__xpg_strerror_r),
    EXPORT(perror),
    {0},
};
