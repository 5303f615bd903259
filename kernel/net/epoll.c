#include "kernel/net/epoll.h"

#include <errno.h>
#include <stdlib.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/stream.h"

typedef struct {
    File file;
    List interests;
    List candidates; // the interests that may have events, so that a wait need not look at the idle ones
} Epoll;

typedef struct {
    Watcher watcher;
    Epoll *epoll;
    int descriptor;
    struct epoll_event event;
    bool is_armed, is_candidate;
    ListNode among_interests, among_candidates;
} Interest;

static unsigned pending_events(const Interest *interest) {
    return interest->is_armed
               ? stream_events(interest->watcher.file) & (interest->event.events | EPOLLERR | EPOLLHUP)
               : 0;
}

static void set_candidate(Interest *interest, bool is_candidate) {
    if (interest->is_candidate)
        list_remove(&interest->epoll->candidates, &interest->among_candidates);
    if (is_candidate)
        list_append(&interest->epoll->candidates, &interest->among_candidates);
    interest->is_candidate = is_candidate;
}

static void remove_interest(Interest *interest) {
    if (interest->watcher.file != NULL)
        stream_unwatch(&interest->watcher);
    set_candidate(interest, false);
    list_remove(&interest->epoll->interests, &interest->among_interests);
    free(interest);
}

static void notice_change(Watcher *watcher) {
    Interest *interest = (Interest *)watcher;
    if (watcher->file == NULL) {
        remove_interest(interest);
    } else if (pending_events(interest) != 0) {
        if (!interest->is_candidate)
            set_candidate(interest, true);
        stream_notify(&interest->epoll->file);
    }
}

static unsigned poll_epoll(File *file) {
    for (ListNode *node = ((Epoll *)file)->candidates.first; node != NULL; node = node->next)
        if (pending_events(CONTAINER_OF(node, Interest, among_candidates)) != 0)
            return POLLIN;
    return 0;
}

static Status close_epoll(File *file) {
    MUTEX_GUARD(&stream_lock);
    for (ListNode *node = ((Epoll *)file)->interests.first, *next; node != NULL; node = next) {
        next = node->next;
        remove_interest(CONTAINER_OF(node, Interest, among_interests));
    }
    return open_file_free(file);
}

static const FileOperations operations = {.poll = poll_epoll, .close = close_epoll};

Status epoll_open(int *descriptor) {
    File *file = open_file_create(sizeof(Epoll), &operations, O_RDWR);
    return file == NULL ? ENOMEM : descriptor_install(file, 0, descriptor);
}

static Interest *find_interest(const Epoll *epoll, const File *file, int descriptor) {
    for (Watcher *watcher = file->watchers; watcher != NULL; watcher = watcher->next) {
        Interest *interest = (Interest *)watcher;
        if (watcher->notify == notice_change && interest->epoll == epoll &&
            interest->descriptor == descriptor)
            return interest;
    }
    return NULL;
}

static Interest *add_interest(Epoll *epoll, File *file, int descriptor) {
    Interest *interest = malloc(sizeof *interest);
    if (interest != NULL) {
        *interest = (Interest){.watcher.notify = notice_change, .epoll = epoll, .descriptor = descriptor};
        list_append(&epoll->interests, &interest->among_interests);
        stream_watch(file, &interest->watcher);
    }
    return interest;
}

Status epoll_control(int descriptor, int operation, int watched, const struct epoll_event *event) {
    HOLD_FILE(epoll, descriptor);
    HOLD_FILE(file, watched);
    if (epoll == NULL || file == NULL)
        return EBADF;
    if (epoll->operations != &operations || file->operations == &operations ||
        (operation != EPOLL_CTL_DEL && (event->events & EPOLLET)))
        return EINVAL;
    if (file->operations->poll == NULL)
        return EPERM;
    MUTEX_GUARD(&stream_lock);
    Interest *interest = find_interest((Epoll *)epoll, file, watched);
    if ((interest == NULL) != (operation == EPOLL_CTL_ADD))
        return interest == NULL ? ENOENT : EEXIST;
    if (operation == EPOLL_CTL_DEL) {
        remove_interest(interest);
        return STATUS_OK;
    }
    if (interest == NULL && (interest = add_interest((Epoll *)epoll, file, watched)) == NULL)
        return ENOMEM;
    interest->event = *event;
    interest->is_armed = true;
    notice_change(&interest->watcher);
    return STATUS_OK;
}

// An interest that is reported goes to the back, so that a small `capacity` starves none.
static int report_candidates(Epoll *epoll, struct epoll_event *events, int capacity) {
    int count = 0;
    const ListNode *last = epoll->candidates.last;
    for (const ListNode *node = NULL; node != last && count < capacity;) {
        node = epoll->candidates.first;
        Interest *interest = CONTAINER_OF(node, Interest, among_candidates);
        unsigned pending = pending_events(interest);
        set_candidate(interest, pending != 0);
        if (pending != 0) {
            events[count++] = (struct epoll_event){pending, interest->event.data};
            interest->is_armed = !(interest->event.events & EPOLLONESHOT);
        }
    }
    return count;
}

Status epoll_collect(int descriptor, struct epoll_event *events, int capacity, uint64_t deadline,
                     int *count) {
    HOLD_FILE(file, descriptor);
    if (file == NULL)
        return EBADF;
    if (file->operations != &operations || capacity <= 0)
        return EINVAL;
    MUTEX_GUARD(&stream_lock);
    Status status = STATUS_OK;
    while (status == STATUS_OK && (*count = report_candidates((Epoll *)file, events, capacity)) == 0)
        status = stream_wait(file, deadline);
    return status == EAGAIN ? STATUS_OK : status;
}
