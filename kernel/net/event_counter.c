#include <errno.h>
#include <string.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/stream.h"
#include "kernel/net/epoll.h"

typedef struct {
    File file;
    uint64_t value; // below UINT64_MAX
} EventCounter;

static Status take_value(File *file, Transfer *transfer) {
    EventCounter *counter = (EventCounter *)file;
    if (transfer->size < sizeof counter->value)
        return EINVAL;
    MUTEX_GUARD(&stream_lock);
    while (counter->value == 0)
        RETURN_IF_FAILED(stream_wait(file, stream_deadline(file)));
    memcpy(transfer->buffer, &counter->value, transfer->count = sizeof counter->value);
    counter->value = 0;
    stream_notify(file);
    return STATUS_OK;
}

static Status add_to_value(File *file, Transfer *transfer) {
    EventCounter *counter = (EventCounter *)file;
    uint64_t addend = UINT64_MAX;
    if (transfer->size >= sizeof addend)
        memcpy(&addend, transfer->buffer, sizeof addend);
    if (addend == UINT64_MAX)
        return EINVAL;
    MUTEX_GUARD(&stream_lock);
    while (addend >= UINT64_MAX - counter->value)
        RETURN_IF_FAILED(stream_wait(file, stream_deadline(file)));
    counter->value += addend;
    transfer->count = sizeof addend;
    stream_notify(file);
    return STATUS_OK;
}

static unsigned poll_counter(File *file) {
    uint64_t value = ((EventCounter *)file)->value;
    return (value > 0 ? POLLIN : 0) | (value < UINT64_MAX - 1 ? POLLOUT : 0);
}

static const FileOperations operations = {
    .read = take_value, .write = add_to_value, .poll = poll_counter, .close = open_file_free};

Status event_counter_open(uint64_t initial_value, int flags, int *descriptor) {
    if (flags & ~(O_NONBLOCK | O_CLOEXEC))
        return EINVAL;
    EventCounter *counter = open_file_create(sizeof *counter, &operations, O_RDWR | flags);
    if (counter == NULL)
        return ENOMEM;
    counter->value = initial_value;
    return descriptor_install(&counter->file, 0, descriptor);
}
