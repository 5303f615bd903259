#include "drivers/plan9_message.h"

#include <errno.h>
#include <string.h>

enum { TYPE_OFFSET = 4, CALL_TAG = 0, CLUNK_TAG = 1, NO_TAG = 0xffff };

static void put(Plan9Message *message, const void *field, size_t size) {
    if (message->size + size <= sizeof message->bytes)
        memcpy(message->bytes + message->size, field, size);
    message->size += size;
}

void plan9_put16(Plan9Message *message, uint16_t value) {
    put(message, &value, sizeof value);
}

void plan9_put32(Plan9Message *message, uint32_t value) {
    put(message, &value, sizeof value);
}

void plan9_put64(Plan9Message *message, uint64_t value) {
    put(message, &value, sizeof value);
}

void plan9_put_text(Plan9Message *message, const char *text, size_t length) {
    plan9_put16(message, length);
    put(message, text, length);
}

void plan9_put_string(Plan9Message *message, const char *string) {
    plan9_put_text(message, string, strlen(string));
}

static uint16_t tag_for(Plan9Type type) {
    if (type == PLAN9_VERSION)
        return NO_TAG;
    return type == PLAN9_CLUNK ? CLUNK_TAG : CALL_TAG;
}

void plan9_begin(Plan9Message *message, Plan9Type type, uint32_t fid) {
    message->data_sent = message->data_received = NULL;
    message->bytes[TYPE_OFFSET] = type;
    message->size = TYPE_OFFSET + 1;
    plan9_put16(message, tag_for(type));
    plan9_put32(message, fid);
}

static void put_size(Plan9Message *message) {
    uint32_t size = message->size + (message->data_sent ? message->data_size : 0);
    memcpy(message->bytes, &size, sizeof size);
}

Status plan9_get(Plan9Message *message, void *field, size_t size) {
    if (message->position + size > message->size)
        return EIO;
    memcpy(field, message->bytes + message->position, size);
    message->position += size;
    return STATUS_OK;
}

Status plan9_call(Virtio9p *device, Plan9Message *message) {
    if (message->size > sizeof message->bytes)
        return ENAMETOOLONG;
    unsigned type = message->bytes[TYPE_OFFSET];
    put_size(message);
    virtio_9p_call(device, message);
    message->position = PLAN9_HEADER_SIZE;
    if (message->bytes[TYPE_OFFSET] == type + 1)
        return STATUS_OK;
    Status error = EIO;
    if (message->bytes[TYPE_OFFSET] == PLAN9_ERROR + 1)
        plan9_get(message, &error, sizeof error);
    return error;
}

void plan9_clunk(Virtio9p *device, uint32_t fid) {
    Plan9Message message;
    plan9_begin(&message, PLAN9_CLUNK, fid);
    put_size(&message);
    virtio_9p_notify(device, &message);
}
