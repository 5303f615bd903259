// Waiting for events on descriptors.
#include "kernel/clock.h"
#include "kernel/files/stream.h"
#include "kernel/files/watch.h"
#include "kernel/libc/exports.h"
#include "kernel/net/epoll.h"

static uint64_t deadline_after(int milliseconds) {
    if (milliseconds < 0)
        return DEADLINE_NEVER;
    return milliseconds == 0 ? 0 : clock_monotonic() + (milliseconds * MILLISECOND);
}

static int libc_poll(struct pollfd *requests, nfds_t count, int timeout) {
    int ready_count;
    return RESULT_OR(stream_poll(requests, count, deadline_after(timeout), &ready_count), ready_count);
}

static int libc_epoll_create(void) {
    int descriptor;
    return RESULT_OR(epoll_open(&descriptor), descriptor);
}

static int libc_epoll_ctl(int descriptor, int operation, int watched, const struct epoll_event *event) {
    return libc_result(epoll_control(descriptor, operation, watched, event));
}

static int libc_epoll_wait(int descriptor, struct epoll_event *events, int capacity, int timeout) {
    int count;
    return RESULT_OR(epoll_collect(descriptor, events, capacity, deadline_after(timeout), &count), count);
}

static int libc_eventfd(unsigned initial_value, int flags) {
    int descriptor;
    return RESULT_OR(event_counter_open(initial_value, flags, &descriptor), descriptor);
}

static int libc_inotify_init(void) {
    int descriptor;
    return RESULT_OR(watch_create_queue(&descriptor), descriptor);
}

static int libc_inotify_add_watch(int descriptor, const char *path, uint32_t events) {
    int number;
    return RESULT_OR(watch_add(descriptor, path, events, &number), number);
}

static int libc_inotify_rm_watch(int descriptor, int number) {
    return libc_result(watch_remove(descriptor, number));
}

const Export poll_exports[] = {
    EXPORT(poll),
    EXPORT(epoll_create),
    EXPORT_AS(epoll_create1, epoll_create),
    EXPORT(epoll_ctl),
    EXPORT(epoll_wait),
    EXPORT(eventfd),
    EXPORT(inotify_init),
    EXPORT(inotify_add_watch),
    EXPORT(inotify_rm_watch),
    {0},
};
