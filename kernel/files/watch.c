#include "kernel/files/watch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/byte_queue.h"
#include "kernel/files/descriptor.h"
#include "kernel/files/stream.h"

#define QUEUE_LIMIT (512 * KIB)

typedef struct {
    File file;
    ByteQueue events;
    int latest_number;
    bool has_overflowed;
} EventQueue;

typedef struct Watch {
    struct Watch *next;
    EventQueue *queue;
    int number;
    uint32_t events;
    char path[];
} Watch;

static Watch *_Atomic watches; // changed only with the stream lock

static void post(EventQueue *queue, int number, uint32_t events, const char *name) {
    struct {
        int number;
        uint32_t events, cookie, name_size;
        char name[NAME_SIZE];
    } record = {number, events, 0, 0, ""};
    _Static_assert(sizeof record == sizeof(struct inotify_event) + NAME_SIZE, "the layout of inotify_event");
    if (queue->events.size > QUEUE_LIMIT) {
        if (queue->has_overflowed)
            return;
        queue->has_overflowed = true;
        record.number = -1;
        record.events = IN_Q_OVERFLOW;
    } else if (name[0] != '\0') {
        memcpy(record.name, name, strlen(name));
        record.name_size = align_up(strlen(name) + 1, sizeof(struct inotify_event));
    }
    byte_queue_append(&queue->events, &record, sizeof(struct inotify_event) + record.name_size);
    stream_notify(&queue->file);
}

static void end_watch(Watch *watch) {
    post(watch->queue, watch->number, IN_IGNORED, "");
    if (watches == watch)
        watches = watch->next;
    for (Watch *other = watches; other != NULL; other = other->next)
        if (other->next == watch)
            other->next = watch->next;
    free(watch);
}

void watch_report(const char *path, WatchEvent event) {
    if (watches == NULL)
        return;
    const char *slash = strrchr(path, '/');
    size_t directory_length = MAX(slash - path, 1);
    MUTEX_GUARD(&stream_lock);
    for (Watch *watch = watches, *next; watch != NULL; watch = next) {
        next = watch->next;
        bool is_inside =
            strncmp(watch->path, path, directory_length) == 0 && watch->path[directory_length] == '\0';
        if (is_inside && (watch->events & event))
            post(watch->queue, watch->number, event, slash + 1);
        else if (event == WATCH_DELETED && strcmp(watch->path, path) == 0)
            end_watch(watch);
    }
}

static Status read_events(File *file, Transfer *transfer) {
    EventQueue *queue = (EventQueue *)file;
    MUTEX_GUARD(&stream_lock);
    while (queue->events.size == 0)
        RETURN_IF_FAILED(stream_wait(file, stream_deadline(file)));
    queue->has_overflowed = false;
    struct inotify_event event;
    while (byte_queue_peek(&queue->events, 0, &event, sizeof event) > 0) {
        if (transfer->count + sizeof event + event.len > transfer->size)
            return EINVAL;
        transfer->count += byte_queue_take(&queue->events, (char *)transfer->buffer + transfer->count,
                                           sizeof event + event.len);
    }
    return STATUS_OK;
}

static unsigned poll_events(File *file) {
    return ((EventQueue *)file)->events.size > 0 ? POLLIN : 0;
}

static Status close_queue(File *file) {
    MUTEX_GUARD(&stream_lock);
    for (Watch *watch = watches, *next; watch != NULL; watch = next) {
        next = watch->next;
        if (&watch->queue->file == file)
            end_watch(watch);
    }
    byte_queue_clear(&((EventQueue *)file)->events);
    return open_file_free(file);
}

static const FileOperations operations = {.read = read_events, .poll = poll_events, .close = close_queue};

Status watch_create_queue(int *descriptor) {
    File *file = open_file_create(sizeof(EventQueue), &operations, O_RDONLY);
    return file == NULL ? ENOMEM : descriptor_install(file, 0, descriptor);
}

static Watch *find_or_add(EventQueue *queue, const char *path) {
    for (Watch *watch = watches; watch != NULL; watch = watch->next)
        if (watch->queue == queue && strcmp(watch->path, path) == 0)
            return watch;
    size_t path_size = strlen(path) + 1;
    Watch *watch = malloc(sizeof *watch + path_size);
    if (watch != NULL) {
        *watch = (Watch){.next = watches, .queue = queue, .number = ++queue->latest_number};
        memcpy(watch->path, path, path_size);
        watches = watch;
    }
    return watch;
}

Status watch_add(int descriptor, const char *path, uint32_t events, int *number) {
    HOLD_FILE(file, descriptor);
    if (file == NULL || file->operations != &operations)
        return EBADF;
    char real_path[PATH_SIZE];
    RETURN_IF_FAILED(file_real_path(path, real_path));
    MUTEX_GUARD(&stream_lock);
    Watch *watch = find_or_add((EventQueue *)file, real_path);
    if (watch == NULL)
        return ENOMEM;
    watch->events = events;
    *number = watch->number;
    return STATUS_OK;
}

Status watch_remove(int descriptor, int number) {
    HOLD_FILE(file, descriptor);
    MUTEX_GUARD(&stream_lock);
    for (Watch *watch = watches; watch != NULL; watch = watch->next)
        if (&watch->queue->file == file && watch->number == number) {
            end_watch(watch);
            return STATUS_OK;
        }
    return EINVAL;
}
