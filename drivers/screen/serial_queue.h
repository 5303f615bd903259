// Text on its way to a serial line, which may be far slower than the program. Empty when zeroed. Its user
// locks it.
#pragma once

#include "kernel/base.h"

enum { SERIAL_QUEUE_SIZE = 32 * KIB }; // three seconds' worth

typedef struct {
    uint64_t added, taken;
    uint64_t skipped; // bytes, since the last note that said so
    char note[48];
    size_t note_position;
    bool has_sent_return;
    char bytes[SERIAL_QUEUE_SIZE];
} SerialQueue;

// Returns how much there was room for.
size_t serial_queue_add(SerialQueue *queue, const char *text, size_t size);
// Drops the older half of the queue, up to the end of a line. The reader gets a note of how much is missing.
void serial_queue_skip(SerialQueue *queue);
// Each line feed comes after a carriage return.
bool serial_queue_take(SerialQueue *queue, uint8_t *byte);
bool serial_queue_is_empty(const SerialQueue *queue);
