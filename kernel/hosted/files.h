// The hosted port's files and standard streams, on Linux's calls.
#pragma once

#include <errno.h>

#include "kernel/files/driver.h"
#include "kernel/thread.h"

// Shows the host's directory at its own real path.
Status hosted_mount(const char *directory, bool is_writable);
CharacterDevice *hosted_stream(int descriptor);

// The Status of a call that returns -1 on failure. The thread stays on its Linux thread until errno is read.
#define HOSTED_STATUS(call)                             \
    ({                                                  \
        thread_defer_preemption(thread_current());      \
        Status status_;                                 \
        do                                              \
            status_ = (call) == -1 ? errno : STATUS_OK; \
        while (status_ == EINTR);                       \
        thread_allow_preemption(thread_current());      \
        status_;                                        \
    })
