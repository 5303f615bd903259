#include "drivers/screen/serial_queue.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONG_LINE = 256 };

size_t serial_queue_add(SerialQueue *queue, const char *text, size_t size) {
    size = MIN(size, SERIAL_QUEUE_SIZE - (queue->added - queue->taken));
    for (size_t i = 0; i < size; i++)
        queue->bytes[(queue->added + i) % SERIAL_QUEUE_SIZE] = text[i];
    queue->added += size;
    return size;
}

void serial_queue_skip(SerialQueue *queue) {
    uint64_t next = (queue->taken + queue->added) / 2, limit = MIN(next + LONG_LINE, queue->added);
    while (next < limit && queue->bytes[next++ % SERIAL_QUEUE_SIZE] != '\n')
        continue;
    queue->skipped += next - queue->taken;
    queue->taken = next;
}

static bool has_note(const SerialQueue *queue) {
    return queue->note[queue->note_position] != '\0';
}

bool serial_queue_is_empty(const SerialQueue *queue) {
    return queue->taken == queue->added && !queue->skipped && !has_note(queue);
}

bool serial_queue_take(SerialQueue *queue, uint8_t *byte) {
    if (queue->skipped && !has_note(queue)) {
        snprintf(queue->note, sizeof queue->note, "\r\n[%" PRIu64 " bytes skipped]\r\n", queue->skipped);
        queue->note_position = queue->skipped = 0;
    }
    if (serial_queue_is_empty(queue))
        return false;
    if (has_note(queue)) {
        *byte = queue->note[queue->note_position++];
        return true;
    }
    *byte = queue->bytes[queue->taken % SERIAL_QUEUE_SIZE];
    queue->has_sent_return = *byte == '\n' && !queue->has_sent_return;
    if (queue->has_sent_return)
        *byte = '\r';
    else
        queue->taken++;
    return true;
}
