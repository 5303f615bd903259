#include "drivers/launcher_channel.h"

#include <string.h>

#include "drivers/launcher_protocol.h"
#include "drivers/service.h"
#include "drivers/virtio_console.h"
#include "kernel/files/driver.h"
#include "kernel/lock.h"
#include "kernel/panic.h"
#include "kernel/signal.h"

_Static_assert(sizeof(FrameHeader) + FRAME_PAYLOAD_LIMIT <= VIRTIO_CONSOLE_SEND_LIMIT,
               "a frame is one message");

// Signal handlers run on the receiving thread.

typedef struct {
    CharacterDevice device;
    int descriptor;
    _Atomic Status failure; // the host's, which the write after the failed one reports
} Output;

static struct {
    CharacterDevice device;
    Mutex mutex;
    Condition answered;
    // Guarded by the mutex. While a read is awaited, the bytes belong to the receiving thread.
    bool is_read_awaited, is_count_awaited;
    Status failure;
    size_t position, size, available_on_host;
    char bytes[FRAME_PAYLOAD_LIMIT];
} input;

static Output output, error;
static void (*copy_output)(int descriptor, const void *bytes, size_t size);

static void send_frame(FrameKind kind, uint32_t value, const void *payload, size_t size) {
    FrameHeader header = {kind, size, value};
    virtio_console_send((ConsoleMessage){&header, payload, sizeof header, size});
}

static Status send_output(Output *self, const void *buffer, size_t size) {
    for (size_t done = 0; done < size && self->failure == STATUS_OK; done += FRAME_PAYLOAD_LIMIT)
        send_frame(FRAME_OUTPUT, self->descriptor, (const char *)buffer + done,
                   MIN(size - done, FRAME_PAYLOAD_LIMIT));
    return self->failure;
}

static Status write_output(CharacterDevice *device, const void *buffer, size_t size) {
    Output *self = CONTAINER_OF(device, Output, device);
    if (copy_output)
        copy_output(self->descriptor, buffer, size);
    return send_output(self, buffer, size);
}

// With the mutex held. Threads that ask at the same time share one answer.
static void ask_host(FrameKind question, bool *is_awaited) {
    if (!*is_awaited)
        send_frame(question, 0, NULL, 0);
    *is_awaited = true;
    while (*is_awaited)
        condition_wait(&input.answered, &input.mutex, DEADLINE_NEVER);
}

static Status read_input(CharacterDevice *device UNUSED, void *buffer, size_t size, size_t *count) {
    mutex_lock(&input.mutex);
    if (input.position == input.size)
        ask_host(FRAME_ASK_INPUT, &input.is_read_awaited);
    *count = MIN(size, input.size - input.position);
    memcpy(buffer, input.bytes + input.position, *count);
    input.position += *count;
    Status status = input.failure;
    mutex_unlock(&input.mutex);
    return status;
}

static size_t count_available(CharacterDevice *device UNUSED) {
    mutex_lock(&input.mutex);
    size_t count = input.size - input.position;
    if (count == 0) {
        ask_host(FRAME_ASK_AVAILABLE, &input.is_count_awaited);
        count = input.available_on_host;
    }
    mutex_unlock(&input.mutex);
    return count;
}

static void take_answer(FrameHeader header) {
    virtio_console_receive(input.bytes, header.payload_size);
    mutex_lock(&input.mutex);
    if (header.kind == FRAME_INPUT) {
        input.position = 0;
        input.size = header.payload_size;
        input.failure = (Status)header.value;
        input.is_read_awaited = false;
    } else {
        input.available_on_host = header.value;
        input.is_count_awaited = false;
    }
    condition_broadcast(&input.answered);
    mutex_unlock(&input.mutex);
}

static void take_signal(int number) {
    send_frame(FRAME_SIGNAL_RECEIVED, 0, NULL, 0);
    signal_raise(number);
}

static void receive_frames(void *argument UNUSED) {
    for (;;) {
        FrameHeader header;
        virtio_console_receive(&header, sizeof header);
        ASSERT(header.payload_size <= FRAME_PAYLOAD_LIMIT);
        switch (header.kind) {
        case FRAME_INPUT:
        case FRAME_AVAILABLE: take_answer(header); break;
        case FRAME_SIGNAL: take_signal((int)header.value); break;
        case FRAME_OUTPUT_FAILED: output.failure = (Status)header.value; break;
        case FRAME_ERROR_FAILED: error.failure = (Status)header.value; break;
        default: panic("the launcher sent a frame of unknown kind %u", header.kind);
        }
    }
}

static void initialize_output(Output *self, int descriptor, unsigned terminals) {
    self->device = (CharacterDevice){.write = write_output, .is_terminal = terminals >> descriptor & 1};
    self->descriptor = descriptor;
}

Status launcher_channel_start(unsigned terminals) {
    input.device =
        (CharacterDevice){.read = read_input, .available = count_available, .is_terminal = terminals & 1};
    initialize_output(&output, 1, terminals);
    initialize_output(&error, 2, terminals);
    RETURN_IF_FAILED(service_start(NULL, "launcher", receive_frames, NULL));
    send_frame(FRAME_READY, 0, NULL, 0);
    return STATUS_OK;
}

void launcher_channel_open_streams(void (*copy)(int descriptor, const void *bytes, size_t size)) {
    copy_output = copy;
    files_open_standard_streams(&input.device, &output.device, &error.device);
}

void launcher_channel_write(int descriptor, const void *bytes, size_t size) {
    send_output(descriptor == output.descriptor ? &output : &error, bytes, size);
}

static void send_last(FrameKind kind, uint32_t value) {
    FrameHeader header = {kind, 0, value};
    virtio_console_send_last((ConsoleMessage){.header = &header, .header_size = sizeof header});
}

void launcher_channel_send_waiting(int status) {
    send_frame(FRAME_WAITING, status, NULL, 0);
}

void launcher_channel_send_restart(void) {
    send_last(FRAME_RESTART, 0);
}

void launcher_channel_send_exit(int status) {
    send_last(FRAME_EXIT, status);
}
