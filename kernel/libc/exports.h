// How the files of the C library layer list what they export, and what they share. Only they include this.
//
// Each file ends in a table. Its function for `name` is the static `libc_name`; pure functions are borrowed
// from the C library that the kernel itself is linked with.
#pragma once

#include <errno.h>
#include <sys/uio.h>
#include <time.h>

#include "kernel/system.h"
#include "kernel/thread.h"

typedef struct {
    const char *name;
    void *address;
} Export;

#define EXPORT(name) \
    { #name, (void *)libc_##name }
#define EXPORT_AS(alias, name) \
    { #alias, (void *)libc_##name }
// With its twin for large files, which on x86-64 is the same.
#define EXPORT_64(name) EXPORT(name), EXPORT_AS(name##64, name)
#define BORROW(name) \
    { #name, (void *)(name) }
#define BORROW_AS(alias, name) \
    { #alias, (void *)(name) }

// Each table ends with a zeroed entry.
#define EXPORT_TABLES(TABLE) \
    TABLE(allocation)        \
    TABLE(attribute)         \
    TABLE(borrowed)          \
    TABLE(descriptor)        \
    TABLE(directory)         \
    TABLE(environment)       \
    TABLE(error)             \
    TABLE(format)            \
    TABLE(linking)           \
    TABLE(path)              \
    TABLE(poll)              \
    TABLE(scan)              \
    TABLE(synchronization)   \
    TABLE(language)          \
    TABLE(locale)            \
    TABLE(random)            \
    TABLE(mount)             \
    TABLE(process)           \
    TABLE(socket)            \
    TABLE(resolver)          \
    TABLE(stdio)             \
    TABLE(text)              \
    TABLE(thread)            \
    TABLE(time)              \
    TABLE(user)
#define DECLARE_TABLE(topic) extern const Export topic##_exports[];
EXPORT_TABLES(DECLARE_TABLE)

// Sets errno and returns -1, unless `status` is STATUS_OK.
static inline int libc_result(Status status) {
    if (status == STATUS_OK)
        return 0;
    thread_current()->error_number = status;
    return -1;
}

// `value` is evaluated after `status`, and only on success.
#define RESULT_OR(status, value) (libc_result(status) == 0 ? (value) : -1)
#define POINTER_OR_NULL(status, value) (libc_result(status) == 0 ? (value) : NULL)

// The body of a variadic function that passes `arguments` on.
#define RETURN_WITH_ARGUMENTS(call) \
    va_list arguments;              \
    va_start(arguments, format);    \
    int result = call;              \
    va_end(arguments);              \
    return result

// An errno value of our own, since none of Linux's names this cause.
enum { ERROR_NO_PROCESSES = 200 };
// The unit of processor time in times and in /proc.
enum { TICKS_PER_SECOND = 100 };

// In glibc's words.
const char *libc_error_text(Status status);
uint64_t libc_nanoseconds(const struct timespec *time);
// Opens what the JDK's libraries read in /proc with fopen. ENOENT for any other path.
Status libc_open_process_file(const char *path, int *descriptor);
// NULL if it is not set.
char *libc_environment_variable(const char *name);
// As abort does, after saying why.
_Noreturn void libc_abort_with(const char *reason);
// The check behind the __*_chk functions.
static inline void libc_check_fit(size_t needed, size_t capacity) {
    if (needed > capacity)
        libc_abort_with("buffer overflow detected");
}

// For a transfer in several parts: a buffer for `*size` bytes of them, or NULL with errno set, and copying.
char *libc_allocate_for_parts(int descriptor, bool is_write, const struct iovec *parts, size_t count,
                              size_t *size);
void libc_copy_parts(const struct iovec *parts, char *joined, size_t size, bool to_parts);

void libc_start_environment(char **initial);
void libc_start_streams(void);
void libc_start_linking(void);
void libc_start_locale(void);
void libc_start_language(void);
void libc_run_exit_handlers(void);
void libc_flush_streams(void);
