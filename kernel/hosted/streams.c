// The process's own standard streams. A call that would wait does so on another Linux thread, so that the
// core stays free.
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "kernel/hosted/files.h"
#include "kernel/hosted/hosted.h"

typedef struct {
    CharacterDevice device;
    int descriptor;
    size_t safe_write_size; // which cannot wait once poll has reported room
} Stream;

static void wait_for_events(void *request) {
    poll(request, 1, -1);
}

static Status await(const Stream *stream, short events) {
    struct pollfd request = {.fd = stream->descriptor, .events = events};
    while (poll(&request, 1, 0) <= 0)
        RETURN_IF_FAILED(hosted_run_blocking(wait_for_events, &request));
    return STATUS_OK;
}

static Status read_stream(CharacterDevice *device, void *buffer, size_t size, size_t *count) {
    const Stream *stream = (Stream *)device;
    ssize_t result;
    RETURN_IF_FAILED(await(stream, POLLIN));
    RETURN_IF_FAILED(HOSTED_STATUS(result = read(stream->descriptor, buffer, size)));
    *count = result;
    return STATUS_OK;
}

static size_t available(CharacterDevice *device) {
    int count;
    return ioctl(((Stream *)device)->descriptor, FIONREAD, &count) == 0 ? MAX(count, 0) : 0;
}

static Status write_stream(CharacterDevice *device, const void *buffer, size_t size) {
    const Stream *stream = (Stream *)device;
    ssize_t count;
    for (size_t done = 0; done < size; done += count) {
        if (stream->safe_write_size != SIZE_MAX)
            RETURN_IF_FAILED(await(stream, POLLOUT));
        size_t part = MIN(size - done, stream->safe_write_size);
        RETURN_IF_FAILED(HOSTED_STATUS(count = write(stream->descriptor, (const char *)buffer + done, part)));
    }
    return STATUS_OK;
}

CharacterDevice *hosted_stream(int descriptor) {
    static Stream streams[STDERR_FILENO + 1];
    struct stat attributes;
    bool has_reader =
        fstat(descriptor, &attributes) == 0 && (S_ISFIFO(attributes.st_mode) || S_ISSOCK(attributes.st_mode));
    streams[descriptor] = (Stream){{read_stream, available, write_stream, isatty(descriptor)},
                                   descriptor,
                                   has_reader ? PIPE_BUF : SIZE_MAX};
    return &streams[descriptor].device;
}
