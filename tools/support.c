#include "tools/support.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *text_format_list(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return text;
}

_Noreturn void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "ibrik: %s\n", text_format_list(format, arguments));
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

int require(long result, const char *step) {
    if (result < 0)
        fail("cannot %s: %s", step, strerror(errno));
    return (int)result;
}

void *allocate_zeroed(size_t size) {
    void *memory = calloc(1, size);
    if (!memory)
        fail("out of memory");
    return memory;
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

void words_add(Words *words, const char *format, ...) {
    words->items = reallocarray(words->items, words->count + 2, sizeof *words->items);
    if (!words->items)
        abort();
    va_list arguments;
    va_start(arguments, format);
    words->items[words->count++] = text_format_list(format, arguments);
    va_end(arguments);
    words->items[words->count] = NULL;
}

void words_destroy(Words *words) {
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
}

Status read_whole_file(const char *path, char **contents, size_t *size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return errno;
    FILE *copy = open_memstream(contents, size);
    if (!copy)
        abort();
    char block[64 * KIB];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, count, copy);
    Status status = ferror(file) ? errno : STATUS_OK;
    fclose(file);
    fclose(copy);
    if (status != STATUS_OK)
        free(*contents);
    return status;
}

bool path_is_folder(const char *path) {
    struct stat attributes;
    return stat(path, &attributes) == 0 && S_ISDIR(attributes.st_mode);
}

Status write_fully(int descriptor, const void *buffer, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)buffer + done, size - done);
        if (count >= 0)
            done += count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return STATUS_OK;
}

int memory_file_create(const char *name) {
    return require(memfd_create(name, 0), "create a file in memory");
}

char *descriptor_path(int descriptor) {
    return text_format("/proc/self/fd/%d", descriptor);
}
