#include "kernel/files/pipe.h"

#include <errno.h>
#include <stdlib.h>

#include "kernel/files/byte_queue.h"
#include "kernel/files/descriptor.h"
#include "kernel/files/stream.h"

#define PIPE_CAPACITY (64 * KIB)
// POSIX's PIPE_BUF: a write this small is never interleaved with another.
#define ATOMIC_WRITE_SIZE (4 * KIB)

typedef struct PipeEnd {
    File file;
    struct PipeEnd *other; // NULL once that is closed
    ByteQueue queue;       // only the reading end's is used
} PipeEnd;

static Status read_pipe(File *file, Transfer *transfer) {
    PipeEnd *end = (PipeEnd *)file;
    MUTEX_GUARD(&stream_lock);
    while (end->queue.size == 0 && end->other != NULL && transfer->size > 0)
        RETURN_IF_FAILED(stream_wait(file, stream_deadline(file)));
    transfer->count = byte_queue_take(&end->queue, transfer->buffer, transfer->size);
    stream_notify((File *)end->other);
    return STATUS_OK;
}

static Status write_pipe(File *file, Transfer *transfer) {
    PipeEnd *end = (PipeEnd *)file;
    MUTEX_GUARD(&stream_lock);
    while (transfer->count < transfer->size) {
        PipeEnd *reader = end->other;
        if (reader == NULL)
            return EPIPE;
        size_t count = MIN(PIPE_CAPACITY - reader->queue.size, transfer->size - transfer->count);
        if (count == 0 || (transfer->size <= ATOMIC_WRITE_SIZE && count < transfer->size)) {
            RETURN_IF_FAILED(stream_wait(file, stream_deadline(file)));
            continue;
        }
        RETURN_IF_FAILED(
            byte_queue_append(&reader->queue, (char *)transfer->buffer + transfer->count, count));
        transfer->count += count;
        stream_notify(&reader->file);
    }
    return STATUS_OK;
}

static Status available(File *file, size_t *count) {
    MUTEX_GUARD(&stream_lock);
    *count = ((PipeEnd *)file)->queue.size;
    return STATUS_OK;
}

static unsigned poll_pipe(File *file) {
    const PipeEnd *end = (PipeEnd *)file;
    if (open_file_is_readable(file))
        return (end->queue.size > 0 ? POLLIN : 0) | (end->other == NULL ? POLLHUP : 0);
    if (end->other == NULL)
        return POLLOUT | POLLERR;
    return end->other->queue.size + ATOMIC_WRITE_SIZE <= PIPE_CAPACITY ? POLLOUT : 0;
}

static Status close_pipe(File *file) {
    PipeEnd *end = (PipeEnd *)file;
    MUTEX_GUARD(&stream_lock);
    if (end->other != NULL) {
        end->other->other = NULL;
        stream_notify(&end->other->file);
    }
    byte_queue_clear(&end->queue);
    return open_file_free(file);
}

static const FileOperations operations = {
    .type = S_IFIFO,
    .read = read_pipe,
    .write = write_pipe,
    .available = available,
    .poll = poll_pipe,
    .close = close_pipe,
};

Status pipe_create(int flags, int descriptors[2]) {
    PipeEnd *reader = open_file_create(sizeof *reader, &operations, O_RDONLY | (flags & O_NONBLOCK));
    PipeEnd *writer = open_file_create(sizeof *writer, &operations, O_WRONLY | (flags & O_NONBLOCK));
    if (reader == NULL || writer == NULL) {
        free(reader);
        free(writer);
        return ENOMEM;
    }
    reader->other = writer;
    writer->other = reader;
    return descriptor_install_pair((File *[]){&reader->file, &writer->file}, descriptors);
}
