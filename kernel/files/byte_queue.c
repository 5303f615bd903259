#include "kernel/files/byte_queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

Status byte_queue_reserve(ByteQueue *queue, size_t size) {
    if (queue->size + size <= queue->capacity)
        return STATUS_OK;
    size_t capacity = KIB;
    while (capacity < queue->size + size)
        capacity *= 2;
    char *bytes = malloc(capacity);
    if (bytes == NULL)
        return ENOBUFS;
    byte_queue_peek(queue, 0, bytes, queue->size);
    free(queue->bytes);
    *queue = (ByteQueue){bytes, capacity, 0, queue->size};
    return STATUS_OK;
}

Status byte_queue_append(ByteQueue *queue, const void *bytes, size_t size) {
    if (size == 0)
        return STATUS_OK;
    RETURN_IF_FAILED(byte_queue_reserve(queue, size));
    size_t tail = (queue->head + queue->size) & (queue->capacity - 1);
    size_t before_wrap = MIN(size, queue->capacity - tail);
    memcpy(queue->bytes + tail, bytes, before_wrap);
    memcpy(queue->bytes, (const char *)bytes + before_wrap, size - before_wrap);
    queue->size += size;
    return STATUS_OK;
}

size_t byte_queue_peek(const ByteQueue *queue, size_t skipped, void *buffer, size_t size) {
    size = MIN(size, queue->size - skipped);
    if (size == 0)
        return 0;
    size_t start = (queue->head + skipped) & (queue->capacity - 1);
    size_t before_wrap = MIN(size, queue->capacity - start);
    memcpy(buffer, queue->bytes + start, before_wrap);
    memcpy((char *)buffer + before_wrap, queue->bytes, size - before_wrap);
    return size;
}

void byte_queue_drop(ByteQueue *queue, size_t size) {
    queue->size -= size;
    queue->head = queue->size == 0 ? 0 : (queue->head + size) & (queue->capacity - 1);
}

size_t byte_queue_take(ByteQueue *queue, void *buffer, size_t size) {
    size_t count = byte_queue_peek(queue, 0, buffer, size);
    byte_queue_drop(queue, count);
    return count;
}

void byte_queue_clear(ByteQueue *queue) {
    free(queue->bytes);
    *queue = (ByteQueue){0};
}
