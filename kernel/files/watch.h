// Linux's inotify, for the changes that the program itself makes to a directory's entries.
#pragma once

#include <sys/inotify.h>

#include "kernel/base.h"

typedef enum {
    WATCH_MODIFIED = IN_MODIFY,
    WATCH_ATTRIBUTES_CHANGED = IN_ATTRIB,
    WATCH_MOVED_FROM = IN_MOVED_FROM,
    WATCH_MOVED_TO = IN_MOVED_TO,
    WATCH_CREATED = IN_CREATE,
    WATCH_DELETED = IN_DELETE,
} WatchEvent;

Status watch_create_queue(int *descriptor);
Status watch_add(int descriptor, const char *path, uint32_t events, int *number);
Status watch_remove(int descriptor, int number);
// `path` is absolute and free of symbolic links. Takes the stream lock.
void watch_report(const char *path, WatchEvent event);
