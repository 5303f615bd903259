#include "kernel/files/watch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/byte_queue.h"
#include "kernel/files/descriptor.h"
#include "kernel/files/stream.h"
#include "kernel/hash_table.h"

#define QUEUE_LIMIT (512 * KIB)

typedef struct {
    File file;
    ByteQueue events;
    int latest_number;
    bool has_overflowed;
} EventQueue;

typedef struct {
    HashNode by_path, by_number;
    EventQueue *queue;
    int number;
    uint32_t events;
    char path[];
} Watch;

// Changed only with the stream lock.
static HashTable watches_by_path, watches_by_number;
static _Atomic bool are_there_watches;

static uint64_t hash_of_path(const char *path, size_t length) {
    return hash_of_bytes(0, path, length);
}

static bool has_path(const Watch *watch, const char *path, size_t length) {
    return strncmp(watch->path, path, length) == 0 && watch->path[length] == '\0';
}

// `queue` is NULL for any.
static Watch *find_by_path(const EventQueue *queue, const char *path) {
    size_t length = strlen(path);
    FOR_EACH_WITH_HASH (node, &watches_by_path, hash_of_path(path, length)) {
        Watch *watch = CONTAINER_OF(node, Watch, by_path);
        if ((queue == NULL || watch->queue == queue) && has_path(watch, path, length))
            return watch;
    }
    return NULL;
}

static Watch *find_by_number(const File *file, int number) {
    FOR_EACH_WITH_HASH (node, &watches_by_number, (uintptr_t)file + number) {
        Watch *watch = CONTAINER_OF(node, Watch, by_number);
        if (&watch->queue->file == file)
            return watch;
    }
    return NULL;
}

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

static Status end_watch(Watch *watch) {
    if (watch == NULL)
        return EINVAL;
    post(watch->queue, watch->number, IN_IGNORED, "");
    hash_table_remove(&watches_by_path, &watch->by_path);
    hash_table_remove(&watches_by_number, &watch->by_number);
    are_there_watches = watches_by_path.count > 0;
    free(watch);
    return STATUS_OK;
}

void watch_report(const char *path, WatchEvent event) {
    if (!are_there_watches)
        return;
    const char *slash = strrchr(path, '/');
    size_t directory_length = MAX(slash - path, 1);
    MUTEX_GUARD(&stream_lock);
    FOR_EACH_WITH_HASH (node, &watches_by_path, hash_of_path(path, directory_length)) {
        Watch *watch = CONTAINER_OF(node, Watch, by_path);
        if (has_path(watch, path, directory_length) && (watch->events & event))
            post(watch->queue, watch->number, event, slash + 1);
    }
    while (event == WATCH_DELETED && end_watch(find_by_path(NULL, path)) == STATUS_OK)
        continue;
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
    EventQueue *queue = (EventQueue *)file;
    MUTEX_GUARD(&stream_lock);
    for (int number = 1; number <= queue->latest_number; number++)
        end_watch(find_by_number(file, number));
    byte_queue_clear(&queue->events);
    return open_file_free(file);
}

static const FileOperations operations = {.read = read_events, .poll = poll_events, .close = close_queue};

Status watch_create_queue(int *descriptor) {
    File *file = open_file_create(sizeof(EventQueue), &operations, O_RDONLY);
    return file == NULL ? ENOMEM : descriptor_install(file, 0, descriptor);
}

static Watch *add_watch(EventQueue *queue, const char *path) {
    size_t length = strlen(path);
    Watch *watch = malloc(sizeof *watch + length + 1);
    if (watch == NULL)
        return NULL;
    *watch = (Watch){.queue = queue, .number = ++queue->latest_number};
    memcpy(watch->path, path, length + 1);
    hash_table_add(&watches_by_path, &watch->by_path, hash_of_path(path, length));
    hash_table_add(&watches_by_number, &watch->by_number, (uintptr_t)&queue->file + watch->number);
    are_there_watches = true;
    return watch;
}

Status watch_add(int descriptor, const char *path, uint32_t events, int *number) {
    HOLD_FILE(file, descriptor);
    if (file == NULL || file->operations != &operations)
        return EBADF;
    char real_path[PATH_SIZE];
    RETURN_IF_FAILED(file_real_path(path, real_path));
    MUTEX_GUARD(&stream_lock);
    Watch *watch = find_by_path((EventQueue *)file, real_path) ?: add_watch((EventQueue *)file, real_path);
    if (watch == NULL)
        return ENOMEM;
    watch->events = events;
    *number = watch->number;
    return STATUS_OK;
}

Status watch_remove(int descriptor, int number) {
    HOLD_FILE(file, descriptor);
    MUTEX_GUARD(&stream_lock);
    return end_watch(find_by_number(file, number));
}
