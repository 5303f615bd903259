// Waiting for streams: pipes, sockets, and the files that report on them.
//
// One lock guards the state of all streams, so that a thread can wait for any set of them. The functions here
// need it, unless they say otherwise.
#pragma once

#include <poll.h>

#include "kernel/files/open_file.h"
#include "kernel/lock.h"

extern Mutex stream_lock;

typedef struct Watcher {
    struct Watcher *next;
    File *file; // NULL once the file has been closed
    void (*notify)(struct Watcher *watcher);
} Watcher;

// A watcher holds no reference. When the file is closed it is notified one last time, and may free itself.
void stream_watch(File *file, Watcher *watcher);
void stream_unwatch(Watcher *watcher);
// Says that the file's events may have changed. `file` may be NULL.
void stream_notify(File *file);
// The POLL* events that hold for any kind of file.
unsigned stream_events(File *file);

// Waits for the next notification, though it may return early. Fails with EINTR for a signal, and with EAGAIN
// after `deadline`, which is zero for a caller that must not block.
Status stream_wait(File *file, uint64_t deadline);

static inline uint64_t stream_deadline(const File *file) {
    return file->flags & O_NONBLOCK ? 0 : DEADLINE_NEVER;
}

// These take the lock themselves.
Status stream_poll(struct pollfd *requests, size_t count, uint64_t deadline, int *ready_count);
// Makes the thread's current or next wait fail with EINTR.
void stream_interrupt(Thread *thread);
void stream_dismiss_watchers(File *file);
