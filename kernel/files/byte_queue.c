#include "kernel/files/byte_queue.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/panic.h"

// Small pieces share a segment, which is about as large as the queue is long, within these bounds.
#define SMALLEST_SEGMENT (KIB - sizeof(Segment))
#define LARGEST_SHARED_SEGMENT (16 * KIB - sizeof(Segment))

typedef struct {
    ListNode node;
    size_t start, end, capacity;
    char bytes[];
} Segment;

Status byte_queue_reserve(ByteQueue *queue, size_t size) {
    const Segment *last = (Segment *)queue->segments.last;
    if (last != NULL && size <= last->capacity - last->end)
        return STATUS_OK;
    size_t usual = MIN(MAX(queue->size, SMALLEST_SEGMENT), LARGEST_SHARED_SEGMENT),
           capacity = MAX(size, usual);
    Segment *segment = malloc(sizeof *segment + capacity);
    if (segment == NULL)
        return ENOBUFS;
    *segment = (Segment){.capacity = capacity};
    list_append(&queue->segments, &segment->node);
    return STATUS_OK;
}

Status byte_queue_append(ByteQueue *queue, const void *bytes, size_t size) {
    if (size == 0)
        return STATUS_OK;
    RETURN_IF_FAILED(byte_queue_reserve(queue, size));
    Segment *last = (Segment *)queue->segments.last;
    memcpy(last->bytes + last->end, bytes, size);
    last->end += size;
    queue->size += size;
    return STATUS_OK;
}

size_t byte_queue_peek(const ByteQueue *queue, size_t skipped, void *buffer, size_t size) {
    size_t done = 0;
    for (const ListNode *node = queue->segments.first; node != NULL && done < size; node = node->next) {
        const Segment *segment = (const Segment *)node;
        size_t length = segment->end - segment->start, passed = MIN(skipped, length);
        size_t count = MIN(length - passed, size - done);
        memcpy((char *)buffer + done, segment->bytes + segment->start + passed, count);
        skipped -= passed;
        done += count;
    }
    return done;
}

static void free_first(ByteQueue *queue) {
    ASSERT(queue->segments.first->previous == NULL); // which the static analyzer cannot tell
    free(list_take_first(&queue->segments));
}

void byte_queue_drop(ByteQueue *queue, size_t size) {
    queue->size -= size;
    for (Segment *first; (first = (Segment *)queue->segments.first) != NULL;) {
        if (size < first->end - first->start) {
            first->start += size;
            return;
        }
        size -= first->end - first->start;
        if (first->node.next == NULL && first->capacity <= LARGEST_SHARED_SEGMENT) {
            first->start = first->end = 0;
            return;
        }
        free_first(queue);
    }
}

size_t byte_queue_take(ByteQueue *queue, void *buffer, size_t size) {
    size_t count = byte_queue_peek(queue, 0, buffer, size);
    byte_queue_drop(queue, count);
    return count;
}

void byte_queue_clear(ByteQueue *queue) {
    while (queue->segments.first != NULL)
        free_first(queue);
    queue->size = 0;
}
