// Builds 9P2000.L requests and takes their replies apart. Integers are little-endian, as ours are.
#pragma once

#include "drivers/virtio_9p.h"

typedef enum { // the type of a reply is one more than its request's
    PLAN9_ERROR = 6,
    PLAN9_STATFS = 8,
    PLAN9_OPEN = 12,
    PLAN9_CREATE = 14,
    PLAN9_SYMLINK = 16,
    PLAN9_READLINK = 22,
    PLAN9_GETATTR = 24,
    PLAN9_SETATTR = 26,
    PLAN9_READDIR = 40,
    PLAN9_FSYNC = 50,
    PLAN9_LINK = 70,
    PLAN9_MKDIR = 72,
    PLAN9_RENAMEAT = 74,
    PLAN9_UNLINKAT = 76,
    PLAN9_VERSION = 100,
    PLAN9_ATTACH = 104,
    PLAN9_WALK = 110,
    PLAN9_READ = 116,
    PLAN9_WRITE = 118,
    PLAN9_CLUNK = 120,
} Plan9Type;

// Every request starts with 32 bits, which in all but PLAN9_VERSION are a fid: the client's name for a file.
void plan9_begin(Plan9Message *message, Plan9Type type, uint32_t fid);
// What does not fit makes plan9_call fail with ENAMETOOLONG.
void plan9_put16(Plan9Message *message, uint16_t value);
void plan9_put32(Plan9Message *message, uint32_t value);
void plan9_put64(Plan9Message *message, uint64_t value);
void plan9_put_text(Plan9Message *message, const char *text, size_t length);
void plan9_put_string(Plan9Message *message, const char *string);

// Sends the request and waits. On success `message` is the reply, ready for plan9_get.
Status plan9_call(Virtio9p *device, Plan9Message *message);
// EIO if the reply is too short.
Status plan9_get(Plan9Message *message, void *field, size_t size);

// Frees a fid, without waiting for the host to confirm it.
void plan9_clunk(Virtio9p *device, uint32_t fid);
