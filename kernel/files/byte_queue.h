// Bytes in first-in, first-out order, in segments that are freed as they are read. Empty when zeroed. Its
// user locks it.
#pragma once

#include "kernel/list.h"

typedef struct {
    List segments;
    size_t size;
} ByteQueue;

// All or nothing.
Status byte_queue_append(ByteQueue *queue, const void *bytes, size_t size);
// Makes sure that `size` more bytes can be appended.
Status byte_queue_reserve(ByteQueue *queue, size_t size);
// Copies up to `size` bytes that follow the first `skipped`, and returns how many.
size_t byte_queue_peek(const ByteQueue *queue, size_t skipped, void *buffer, size_t size);
void byte_queue_drop(ByteQueue *queue, size_t size);
size_t byte_queue_take(ByteQueue *queue, void *buffer, size_t size);
void byte_queue_clear(ByteQueue *queue);
