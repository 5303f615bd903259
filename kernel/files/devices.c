#include "kernel/files/devices.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/freshness.h"
#include "kernel/files/memory.h"
#include "kernel/lock.h"
#include "kernel/panic.h"
#include "kernel/system.h"

// Devices that the kernel makes up

static Status read_nothing(UNUSED File *file, UNUSED Transfer *transfer) {
    return STATUS_OK;
}

static Status read_zeros(UNUSED File *file, Transfer *transfer) {
    memset(transfer->buffer, 0, transfer->size);
    transfer->count = transfer->size;
    return STATUS_OK;
}

static Status read_entropy(UNUSED File *file, Transfer *transfer) {
    entropy_fill(transfer->buffer, transfer->size);
    transfer->count = transfer->size;
    return STATUS_OK;
}

static Status discard(UNUSED File *file, Transfer *transfer) {
    transfer->count = transfer->size;
    return STATUS_OK;
}

static Status refuse(UNUSED File *file, UNUSED Transfer *transfer) {
    return ENOSPC;
}

static Status stay_at_start(UNUSED File *file, UNUSED int64_t distance, UNUSED int origin,
                            int64_t *position) {
    *position = 0;
    return STATUS_OK;
}

#define DEVICE(reader, writer)                                                                               \
    &(const FileOperations) {                                                                                \
        .type = S_IFCHR, .read = (reader), .write = (writer), .seek = stay_at_start, .close = open_file_free \
    }

static const struct {
    const char *name;
    const FileOperations *operations; // NULL for another name of `descriptor`
    int descriptor;
} devices[] = {
    {"null", .operations = DEVICE(read_nothing, discard)},
    {"zero", .operations = DEVICE(read_zeros, discard)},
    {"full", .operations = DEVICE(read_zeros, refuse)},
    {"random", .operations = DEVICE(read_entropy, discard)},
    {"urandom", .operations = DEVICE(read_entropy, discard)},
    {"stdin", .descriptor = 0},
    {"stdout", .descriptor = 1},
    {"stderr", .descriptor = 2},
};

void devices_populate(FileSystem *file_system) {
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        ASSERT(memory_make_device(file_system, devices[i].name, i) == STATUS_OK);
}

Status devices_open(const struct stat *attributes, int flags, File **file) {
    const FileOperations *operations = devices[attributes->st_rdev].operations;
    if (operations == NULL) {
        *file = descriptor_file(devices[attributes->st_rdev].descriptor);
        return *file == NULL ? ENOENT : STATUS_OK;
    }
    *file = open_file_create(sizeof(File), operations, flags);
    return *file == NULL ? ENOMEM : STATUS_OK;
}

// The standard streams

typedef struct {
    File file;
    CharacterDevice *device;
    Mutex lock;
    int64_t position; // how much has passed
} StandardStream;

static Status read_stream(File *file, Transfer *transfer) {
    StandardStream *stream = (StandardStream *)file;
    if (transfer->offset != AT_POSITION)
        return ESPIPE;
    if (transfer->size == 0)
        return STATUS_OK;
    MUTEX_GUARD(&stream->lock);
    RETURN_IF_FAILED(
        stream->device->read(stream->device, transfer->buffer, transfer->size, &transfer->count));
    stream->position += (int64_t)transfer->count;
    freshness_note_input();
    return STATUS_OK;
}

static Status write_stream(File *file, Transfer *transfer) {
    StandardStream *stream = (StandardStream *)file;
    if (transfer->offset != AT_POSITION)
        return ESPIPE;
    MUTEX_GUARD(&stream->lock);
    RETURN_IF_FAILED(stream->device->write(stream->device, transfer->buffer, transfer->size));
    transfer->count = transfer->size;
    stream->position += (int64_t)transfer->count;
    return STATUS_OK;
}

// The host's end may be a file, in which programs expect to skip and to learn their position.
static Status seek_in_stream(File *file, int64_t distance, int origin, int64_t *position) {
    if (origin != SEEK_CUR || distance < 0 || (distance > 0 && !open_file_is_readable(file)))
        return ESPIPE;
    for (size_t count = 1; distance > 0 && count > 0; distance -= (int64_t)count) {
        char skipped[4 * KIB];
        Transfer transfer = {skipped, MIN(sizeof skipped, (size_t)distance), AT_POSITION, 0};
        RETURN_IF_FAILED(read_stream(file, &transfer));
        count = transfer.count;
    }
    *position = ((StandardStream *)file)->position;
    return STATUS_OK;
}

static Status available_in_stream(File *file, size_t *count) {
    CharacterDevice *device = ((StandardStream *)file)->device;
    *count = device->available == NULL ? 0 : device->available(device);
    return STATUS_OK;
}

static const FileOperations stream_operations = {
    .type = S_IFCHR,
    .read = read_stream,
    .write = write_stream,
    .seek = seek_in_stream,
    .available = available_in_stream,
    .close = open_file_free,
};

static void open_stream(CharacterDevice *device, int access_mode) {
    StandardStream *stream = open_file_create(sizeof *stream, &stream_operations, access_mode);
    ASSERT(stream != NULL);
    stream->device = device;
    int descriptor;
    ASSERT(descriptor_install(&stream->file, 0, &descriptor) == STATUS_OK);
}

void files_open_standard_streams(CharacterDevice *input, CharacterDevice *output, CharacterDevice *error) {
    open_stream(input, O_RDONLY);
    open_stream(output, O_WRONLY);
    open_stream(error, O_WRONLY);
}

bool devices_is_terminal(const File *file) {
    return file->operations == &stream_operations && ((const StandardStream *)file)->device->is_terminal;
}
