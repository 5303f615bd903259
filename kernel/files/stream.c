#include "kernel/files/stream.h"

#include <errno.h>
#include <stdlib.h>

#include "kernel/clock.h"
#include "kernel/files/descriptor.h"

typedef struct StreamWait {
    Condition condition;
} StreamWait;

typedef struct {
    Watcher watcher;
    StreamWait *wait;
} Waker;

Mutex stream_lock;

void stream_watch(File *file, Watcher *watcher) {
    watcher->file = file;
    watcher->next = file->watchers;
    file->watchers = watcher;
}

void stream_unwatch(Watcher *watcher) {
    Watcher **link = &watcher->file->watchers;
    while (*link != watcher)
        link = &(*link)->next;
    *link = watcher->next;
    watcher->file = NULL;
}

void stream_notify(File *file) {
    if (file != NULL)
        for (Watcher *watcher = file->watchers; watcher != NULL; watcher = watcher->next)
            watcher->notify(watcher);
}

void stream_dismiss_watchers(File *file) {
    MUTEX_GUARD(&stream_lock);
    while (file->watchers != NULL) {
        Watcher *watcher = file->watchers;
        stream_unwatch(watcher);
        watcher->notify(watcher);
    }
}

unsigned stream_events(File *file) {
    return file->operations->poll == NULL ? POLLIN | POLLOUT : file->operations->poll(file);
}

static void wake(Watcher *watcher) {
    condition_signal(&((Waker *)watcher)->wait->condition);
}

static void start_waking(Waker *waker, File *file, StreamWait *wait) {
    *waker = (Waker){.watcher.notify = wake, .wait = wait};
    stream_watch(file, &waker->watcher);
}

static Status sleep_until(StreamWait *wait, uint64_t deadline) {
    if (deadline == 0 || (deadline != DEADLINE_NEVER && clock_monotonic() >= deadline))
        return EAGAIN;
    Thread *self = thread_current();
    if (self->is_signalled) {
        self->is_signalled = false;
        return EINTR;
    }
    self->stream_wait = wait;
    condition_wait(&wait->condition, &stream_lock, deadline);
    self->stream_wait = NULL;
    return STATUS_OK;
}

Status stream_wait(File *file, uint64_t deadline) {
    StreamWait wait = {0};
    Waker waker;
    start_waking(&waker, file, &wait);
    Status status = sleep_until(&wait, deadline);
    stream_unwatch(&waker.watcher);
    return status;
}

void stream_interrupt(Thread *thread) {
    MUTEX_GUARD(&stream_lock);
    thread->is_signalled = true;
    if (thread->stream_wait != NULL)
        condition_signal(&thread->stream_wait->condition);
}

typedef struct {
    File *file;
    Waker waker;
} Polled;

static int gather_events(struct pollfd *requests, const Polled *polled, size_t count) {
    int ready_count = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned events = requests[i].fd < 0 ? 0 : POLLNVAL;
        if (polled[i].file != NULL)
            events = stream_events(polled[i].file) & (requests[i].events | POLLERR | POLLHUP);
        requests[i].revents = (short)events;
        ready_count += events != 0;
    }
    return ready_count;
}

static Status wait_for_events(struct pollfd *requests, Polled *polled, size_t count, uint64_t deadline,
                              int *ready_count) {
    MUTEX_GUARD(&stream_lock);
    StreamWait wait = {0};
    for (size_t i = 0; i < count; i++)
        if (polled[i].file != NULL)
            start_waking(&polled[i].waker, polled[i].file, &wait);
    Status status = STATUS_OK;
    while (status == STATUS_OK && (*ready_count = gather_events(requests, polled, count)) == 0)
        status = sleep_until(&wait, deadline);
    for (size_t i = 0; i < count; i++)
        if (polled[i].file != NULL)
            stream_unwatch(&polled[i].waker.watcher);
    return status == EAGAIN ? STATUS_OK : status;
}

Status stream_poll(struct pollfd *requests, size_t count, uint64_t deadline, int *ready_count) {
    if (count > DESCRIPTOR_LIMIT)
        return EINVAL;
    Polled *polled = calloc(count + 1, sizeof *polled);
    if (polled == NULL)
        return ENOMEM;
    for (size_t i = 0; i < count; i++)
        polled[i].file = descriptor_file(requests[i].fd);
    Status status = wait_for_events(requests, polled, count, deadline, ready_count);
    for (size_t i = 0; i < count; i++)
        descriptor_release_held(&polled[i].file);
    free(polled);
    return status;
}
