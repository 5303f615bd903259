// What the `ibrik` command and the kernel that it boots say to each other. Both sides include this file.
// A stick keeps the kernel of the release that made it, so no value here may change its meaning.
#pragma once

#include "kernel/base.h"

// The launch is a file of QEMU's firmware configuration device. It is a series of NUL-terminated records, and
// the first character of each is its kind.
#define LAUNCH_FILE_NAME "opt/ibrik/launch"

typedef enum {
    RECORD_ARGUMENT = 'a',
    RECORD_VARIABLE = 'e',
    RECORD_JAVA_HOME = 'j',
    RECORD_WORKING_DIRECTORY = 'd',
    RECORD_USER = 'u',
    RECORD_GROUP = 'g',
    RECORD_UMASK = 'm',
    RECORD_SEED = 's',          // random digits from the host
    RECORD_DETERMINISTIC = 'D', // "SEED CORES TIME" of a run that must repeat exactly
    RECORD_TIME = 'c',          // nanoseconds since 1970, as the machine starts
    RECORD_TERMINAL = 't',      // a standard descriptor that is a terminal
    RECORD_DISPLAY = 'v',       // somebody watches the screen
    // The path of a shared folder. The Nth of these is the 9P device whose tag is N in decimal, from 0.
    RECORD_READ_ONLY_SHARE = 'r',
    RECORD_WRITABLE_SHARE = 'w',
} LaunchRecordKind;

// A write to this port ends QEMU.
enum { EXIT_PORT = 0xf4 };

// All else is a frame on one port of the virtio console. One stream keeps the order between standard output,
// standard error and the exit.
enum { CHANNEL_PORT = 1, FRAME_PAYLOAD_LIMIT = 32 * 1024 - 8 };

typedef enum {
    // From the kernel
    FRAME_READY,
    FRAME_OUTPUT,    // `value` is descriptor 1 or 2, and the payload is for it
    FRAME_ASK_INPUT, // the host reads its standard input only when asked
    FRAME_ASK_AVAILABLE,
    FRAME_SIGNAL_RECEIVED,
    FRAME_EXIT,    // `value` is the status
    FRAME_RESTART, // however this run ends, the machine will start again
    // To the kernel
    FRAME_INPUT,         // an empty payload is the end, or the failure whose errno is `value`
    FRAME_AVAILABLE,     // `value` bytes of input can be read without waiting
    FRAME_SIGNAL,        // `value` is its number
    FRAME_OUTPUT_FAILED, // `value` is the errno for descriptor 1
    FRAME_ERROR_FAILED,  // the same for descriptor 2
    // From the kernel again
    FRAME_WAITING, // the machine only waits for a key in its window; `value` is the status if none comes
} FrameKind;

typedef struct {
    uint16_t kind;
    uint16_t payload_size;
    uint32_t value;
} FrameHeader;

_Static_assert(sizeof(FrameHeader) == 8, "frames have one layout on both sides");
