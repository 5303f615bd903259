// Buffered streams: what a library's FILE pointer points at. For the files of the C library layer.
#pragma once

#include "kernel/lock.h"

enum { STDIO_BUFFER_SIZE = 4096, STDIO_END = -1 };

typedef struct {
    // glibc's inline getc_unlocked and putc_unlocked look here, find no buffer, and call __uflow or
    // __overflow.
    uintptr_t glibc_pointers[8];
    ListNode node;
    Mutex lock; // guards the rest
    int descriptor;
    int buffering; // _IOFBF, _IOLBF or _IONBF
    bool is_writing, has_ended, has_failed;
    unsigned mounts_returned; // by getmntent_r
    size_t start, end;        // of what the buffer holds: unread input, or unwritten output
    char buffer[STDIO_BUFFER_SIZE + 1];
} Stream;

extern Stream *stdio_input, *stdio_output, *stdio_error;

// Takes the stream's lock.
bool stdio_write(Stream *stream, const void *bytes, size_t size);
// Needs the lock. Reads once more if the buffer has room, and returns the unread input with a NUL after it.
const char *stdio_read_ahead(Stream *stream);
// Takes over the descriptor. NULL, with errno set, on failure.
Stream *stdio_open_descriptor(int descriptor);
