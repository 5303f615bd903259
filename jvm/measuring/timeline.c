#include "jvm/measuring/timeline.h"

#include "jvm/heap/fatal.h"
#include "jvm/linker/well_known.h"
#include "jvm/options/options.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/runtime/strings.h"
#include "kernel/events.h"
#include "kernel/files/file.h"
#include "kernel/system.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_SIZE = 64 * KIB, PIECE_LIMIT = 256 };

static struct {
    int descriptor;
    Status status;
    size_t used;
    char *buffer;
} output;

void timeline_start(void) {
    Status status = file_open(options.timeline_file, O_WRONLY | O_CREAT | O_TRUNC, 0666, &output.descriptor);
    if (status != STATUS_OK)
        fatal_at_start("Error opening timeline file '%s': %s", options.timeline_file, strerror(status));
    output.buffer = malloc(BUFFER_SIZE);
    if (!output.buffer || events_allocate(options.timeline_events) != STATUS_OK)
        fatal_at_start("No memory for the timeline; lower -XX:TimelineEvents");
}

// A symbol, because the name must outlast the thread, and many threads may share it.
void timeline_name_thread(JavaThread *thread) {
    if (!options.timeline_file || thread->kernel_thread->name)
        return;
    char *text = string_to_utf8(thread, GET_REF(thread->object, Thread, name));
    const Symbol *name = text ? symbol_from(text) : NULL;
    free(text);
    exception_take(thread); // short of memory, the thread goes unnamed
    if (name)
        thread->kernel_thread->name = name->text;
}

void timeline_record_pause(const Pause *pause) {
    if (pause->count > 0)
        events_record(EVENT_PAUSE, "Reaching safepoint", pause->collections[0].start, pause->stopped);
    for (const Collection *each = pause->collections; each < pause->collections + pause->count; each++) {
        events_record(EVENT_COLLECTION, collection_name(each), each->start, each->end);
        for (const Phase *phase = each->phases; phase < each->phases + each->phase_count; phase++)
            events_record(EVENT_PAUSE, phase->name, phase->start, phase->end);
    }
}

static void flush(void) {
    if (output.status == STATUS_OK)
        output.status = file_write(output.descriptor, output.buffer, output.used);
    output.used = 0;
}

static void PRINTF_LIKE(1) print(const char *format, ...) {
    if (output.used + PIECE_LIMIT > BUFFER_SIZE)
        flush();
    va_list arguments;
    va_start(arguments, format);
    output.used += vsnprintf(output.buffer + output.used, PIECE_LIMIT, format, arguments);
    va_end(arguments);
}

static void print_escaped(const char *text) {
    for (; *text; text++)
        print((uint8_t)*text < ' ' || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
}

// The format's unit is the microsecond.
static void print_time(const char *key, uint64_t time) {
    print(",\"%s\":%llu.%03u", key, (unsigned long long)(time / 1000), (unsigned)(time % 1000));
}

// A span of one track must lie within another or apart from it, so each core is a track, and two more hold
// the pauses and the concurrent phases.
static unsigned track_of(EventKind kind, unsigned cpu) {
    bool is_in_pause = kind == EVENT_COLLECTION || kind == EVENT_PAUSE;
    return 1 + (is_in_pause ? cpu_count() : kind == EVENT_CONCURRENT ? cpu_count() + 1 : cpu);
}

static void open_event(Event event, unsigned cpu, char type, uint64_t time) {
    static const char *const categories[] = {"thread", "interrupt",  "collector", "pause",
                                             "pause",  "concurrent", "stall"};
    print(",\n{\"name\":\"%s", event.kind == EVENT_COLLECTION ? "Pause " : "");
    print_escaped(event.name ? event.name : "kernel");
    print("\",\"cat\":\"%s\",\"ph\":\"%c\",\"pid\":1,\"tid\":%u", categories[event.kind], type,
          track_of(event.kind, cpu));
    print_time("ts", time);
}

// Stalls overlap freely, which only the format's asynchronous events may.
static void print_event(Event event, unsigned cpu, Window window) {
    static unsigned stall_count;
    uint64_t start = MAX(event.start, window.start), end = MIN(event.end, window.end);
    if (start > end)
        return;
    if (event.kind == EVENT_STALL) {
        open_event(event, cpu, 'b', start);
        print(",\"id\":\"%#x\"}", ++stall_count);
        open_event(event, cpu, 'e', end);
        print(",\"id\":\"%#x\"}", stall_count);
    } else if (event.kind == EVENT_INTERRUPT) {
        open_event(event, cpu, 'i', start);
        print(",\"s\":\"t\"}");
    } else {
        open_event(event, cpu, 'X', start);
        print_time("dur", end - start);
        print("}");
    }
}

#define TRACK(name) \
    "{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":1,\"tid\":%u,\"args\":{\"name\":\"" name "\"}}"

void timeline_write(Window window) {
    size_t dropped = 0;
    print("{\"traceEvents\":[\n" TRACK("Pauses"), track_of(EVENT_PAUSE, 0));
    print(",\n" TRACK("Concurrent phases"), track_of(EVENT_CONCURRENT, 0));
    for (unsigned cpu = 0; cpu < cpu_count(); cpu++) {
        EventList list = events_of_cpu(cpu);
        print(",\n" TRACK("CPU %u"), track_of(EVENT_THREAD, cpu), cpu);
        for (size_t i = 0; i < list.count; i++)
            print_event(list.events[i], cpu, window);
        dropped += list.dropped;
    }
    print("\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"droppedEvents\":%zu}}\n", dropped);
    flush();
    Status closed = file_close(output.descriptor),
           status = output.status != STATUS_OK ? output.status : closed;
    if (status != STATUS_OK)
        system_print(2, "Error writing timeline file '%s': %s\n", options.timeline_file, strerror(status));
    if (dropped > 0)
        system_print(2, "The timeline dropped %zu events; raise -XX:TimelineEvents\n", dropped);
}
