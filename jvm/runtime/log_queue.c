#include "jvm/runtime/log_queue.h"

#include "kernel/panic.h"
#include "kernel/thread.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARGUMENT_LIMIT = 32 };

typedef union {
    uint64_t integer;
    double real;
    const char *text;
} Argument;

// Its strings follow its arguments.
typedef struct {
    uint64_t number; // among the lines of all cores
    size_t size;
    LogHeading heading;
    const char *format;
    Argument arguments[];
} Record;

// No more of the strings is kept than a message has room for.
#define RECORD_LIMIT (sizeof(Record) + ARGUMENT_LIMIT * (sizeof(Argument) + 1) + LOG_MESSAGE_SIZE)

// A ring. A record that starts near its end runs on into spare room, and so is never split.
typedef struct {
    _Alignas(64) char *bytes;
    atomic_size_t added, taken;
} Buffer;

static Buffer buffers[CPU_LIMIT];
static _Atomic uint64_t next_number;

bool log_queue_allocate(void) {
    for (unsigned i = 0; i < cpu_count(); i++)
        if (!buffers[i].bytes && !(buffers[i].bytes = malloc(LOG_QUEUE_SIZE + RECORD_LIMIT)))
            return false;
    return true;
}

static Record *record_at(const Buffer *buffer, size_t position) {
    return (Record *)(buffer->bytes + position % LOG_QUEUE_SIZE);
}

typedef struct {
    Argument *arguments;
    unsigned count;
    size_t text_limits[ARGUMENT_LIMIT]; // each string's precision
    uint32_t is_text;                   // a bit for each argument
} Capture;

// `at` follows a per cent sign. Returns the end of the conversion.
static const char *capture_conversion(Capture *capture, const char *at, va_list *list) {
    size_t precision = SIZE_MAX;
    bool is_long = false;
    for (;; at++) {
        ASSERT(*at && *at != 'L' && capture->count < ARGUMENT_LIMIT);
        Argument *next = &capture->arguments[capture->count];
        if (*at == '*') {
            next->integer = va_arg(*list, int);
            precision = at[-1] == '.' ? next->integer : precision;
            capture->count++;
        } else if (*at == '.') {
            precision = at[1] == '*' ? SIZE_MAX : strtoul(at + 1, NULL, 10);
        } else if (*at == 'l' || *at == 'z' || *at == 'j' || *at == 't') {
            is_long = true;
        } else if (*at == 's') {
            next->text = va_arg(*list, const char *);
            capture->text_limits[capture->count] = precision;
            capture->is_text |= 1U << capture->count;
            break;
        } else if (*at == 'f' || *at == 'g' || *at == 'e') {
            next->real = va_arg(*list, double);
            break;
        } else if (*at > '9' && *at != 'h') {
            next->integer = is_long || *at == 'p' ? va_arg(*list, uint64_t) : va_arg(*list, unsigned);
            break;
        }
    }
    capture->count++;
    return at + 1;
}

// Returns the end of the copies.
static char *copy_texts(const Capture *capture) {
    char *end = (char *)(capture->arguments + capture->count);
    size_t room = LOG_MESSAGE_SIZE;
    for (uint32_t left = capture->is_text; left; left &= left - 1) {
        unsigned index = __builtin_ctz(left);
        const char *text = capture->arguments[index].text;
        size_t length = strnlen(text, MIN(capture->text_limits[index], room));
        capture->arguments[index].text = memcpy(end, text, length);
        end[length] = '\0';
        end += length + 1;
        room -= length;
    }
    return end;
}

static void fill(Record *record, LogHeading heading, const char *format, va_list arguments) {
    Capture capture;
    capture.arguments = record->arguments;
    capture.count = capture.is_text = 0;
    va_list list;
    va_copy(list, arguments);
    for (const char *at = format; (at = strchr(at, '%'));)
        at = at[1] == '%' ? at + 2 : capture_conversion(&capture, at + 1, &list);
    va_end(list);
    size_t size = align_up(copy_texts(&capture) - (char *)record, _Alignof(Record));
    *record = (Record){next_number++, size, heading, format};
}

LogQueueState log_queue_add(LogHeading heading, const char *format, va_list arguments) {
    thread_defer_preemption(thread_current());
    Buffer *buffer = &buffers[cpu_current()->index];
    size_t added = buffer->added, used = added - buffer->taken;
    bool has_room = used + RECORD_LIMIT <= LOG_QUEUE_SIZE;
    if (has_room) {
        Record *record = record_at(buffer, added);
        fill(record, heading, format, arguments);
        buffer->added = added + record->size;
    }
    thread_allow_preemption(thread_current());
    return !has_room ? LOG_QUEUE_FULL : used > LOG_QUEUE_SIZE / 2 ? LOG_QUEUE_HALF_FULL : LOG_QUEUE_ROOMY;
}

// A line that is added during the search is left for the next, since its thread may have added an earlier
// one on a core that the search has passed.
static Buffer *buffer_with_oldest_line(void) {
    Buffer *oldest = NULL;
    uint64_t least = next_number;
    for (Buffer *buffer = buffers; buffer < buffers + cpu_count(); buffer++)
        if (buffer->taken != buffer->added && record_at(buffer, buffer->taken)->number < least) {
            least = record_at(buffer, buffer->taken)->number;
            oldest = buffer;
        }
    return oldest;
}

// A va_list whose registers are used up reads its arguments from memory, eight bytes each (System V ABI for
// x86-64, section 3.5.7).
static void format_record(char message[LOG_MESSAGE_SIZE], Record *record) {
    enum { INTEGER_REGISTERS_END = 48, VECTOR_REGISTERS_END = 176 };
    va_list list = {{INTEGER_REGISTERS_END, VECTOR_REGISTERS_END, record->arguments, NULL}};
    vsnprintf(message, LOG_MESSAGE_SIZE, record->format, list); // NOLINT(clang-analyzer-valist.Uninitialized)
}

bool log_queue_take(LogHeading *heading, char message[LOG_MESSAGE_SIZE]) {
    Buffer *buffer = buffer_with_oldest_line();
    if (!buffer)
        return false;
    Record *record = record_at(buffer, buffer->taken);
    *heading = record->heading;
    format_record(message, record);
    buffer->taken += record->size;
    return true;
}
