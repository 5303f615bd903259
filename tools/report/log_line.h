// The syntax of a line of -Xlog, as Ibrik and HotSpot write it. Messages are known by their words, since
// every decorator is optional. A decimal mark is a point or a comma.
#pragma once

#include "tools/report/lines.h"

typedef enum {
    MESSAGE_COLLECTION, // anything after "GC(N) "
    MESSAGE_ALLOCATION_STALL,
    MESSAGE_RELOCATION_STALL,
    MESSAGE_SAFEPOINT, // up to here they are events, and the rest are about the whole run
    MESSAGE_COLLECTOR,
    MESSAGE_REGION_SIZE,
    MESSAGE_HEAP_LIMIT,
    MESSAGE_EXIT,
    MESSAGE_WINDOW_BEGINS,
    MESSAGE_WINDOW_ENDS,
    MESSAGE_WINDOW,
    MESSAGE_CORE,
    MESSAGE_COUNTERS,
    MESSAGE_HOST_NOISE,
} MessageKind;

typedef struct {
    MessageKind kind;
    const char *message, *body, *end; // the body follows the words that tell the kind
    uint64_t collection_id;
    bool has_time;
    int64_t time; // nanoseconds, by the finest clock among the decorators
} LogLine;

// False for a line that is of no interest, such as the program's own.
bool log_line_parse(const Line *line, LogLine *parsed);

// Each of these moves `*cursor` past what it reads, or returns false and leaves it.
bool scan_word(const char **cursor, const char *word);
bool scan_integer(const char **cursor, uint64_t *value);
// "1.5" gives 1.5 times `unit`, which is a power of ten.
bool scan_decimal(const char **cursor, int64_t unit, int64_t *value);
// Such as "12M", in bytes.
bool scan_size(const char **cursor, double *bytes);

bool starts_with(const char *text, const char *word);
const char *last_word(const char *start, const char *end);
// Takes the last word off a message, by moving `*end`, if it is a number and `unit`: "ms" or "s".
bool take_duration(const char *start, const char **end, const char *unit, int64_t *duration);

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, SECOND = 1000 * MILLISECOND };
