#include "jvm/runtime/log.h"

#include "jvm/heap/fatal.h"
#include "jvm/runtime/log_output.h"
#include "kernel/clock.h"
#include "kernel/libc/libc.h"
#include "kernel/lock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define WRITING_PERIOD (200 * MILLISECOND)
#define WRITER_STACK_SIZE (256 * KIB)

typedef struct Target {
    struct Target *next;
    const char *name;
    Options view; // holds only this target's selections
    LogOutput *output;
} Target;

// They change with the mutex held and the world stopped, so either that or deferred preemption lets one read.
static Target *targets;
static Mutex mutex; // held while lines are written

static Thread *writer; // only if there is a file
static atomic_bool is_writer_due;
static _Atomic uint64_t stream_lines_added, stream_lines_written;

static bool selects(const Target *target, const char *tags, LogLevel level) {
    return options_log_selection(&target->view, tags, level);
}

// Returns whether there was any line.
static bool write_queued_lines(void) {
    MUTEX_GUARD(&mutex);
    LogHeading heading;
    char message[LOG_MESSAGE_SIZE];
    bool has_written = false;
    uint64_t stream_lines = stream_lines_added;
    for (; log_queue_take(&heading, message); has_written = true)
        for (const Target *target = targets; target; target = target->next)
            if (selects(target, heading.tags, heading.level))
                log_output_append(target->output, heading, message);
    for (const Target *target = targets; target; target = target->next)
        log_output_flush(target->output);
    stream_lines_written = stream_lines;
    return has_written;
}

// While lines keep coming it goes by the clock, so that no thread of the program has to wake it.
static void run_writer(UNUSED void *argument) {
    for (;;) {
        while (!is_writer_due)
            thread_park(DEADLINE_NEVER);
        do
            thread_park(clock_monotonic() + WRITING_PERIOD);
        while (write_queued_lines());
        is_writer_due = false;
        write_queued_lines(); // those whose threads still saw it due
    }
}

static void write_at_exit(UNUSED void *argument) {
    write_queued_lines();
}

static void start_writer(void) {
    if (thread_create(&writer, WRITER_STACK_SIZE, run_writer, NULL) != STATUS_OK ||
        !libc_on_exit(write_at_exit))
        fatal_at_start("No memory for the log");
    writer->name = "log";
    thread_pin(writer);
    thread_start(writer);
}

static Target *find_target(const char *name) {
    for (Target *target = targets; target; target = target->next)
        if (strcmp(target->name, name) == 0)
            return target;
    return NULL;
}

// NULL when memory has run out.
static Target *target_named(const char *name) {
    Target *target = find_target(name);
    if (target || !log_queue_allocate() || !(target = malloc(sizeof *target)))
        return target;
    *target = (Target){targets, name, .output = log_output_open(name)};
    if (target->output)
        return targets = target;
    free(target);
    return NULL;
}

static bool add_selection(const LogSelection *selection) {
    Target *target = target_named(selection->output);
    Options *view = target ? &target->view : NULL;
    LogSelection *selections =
        view ? realloc(view->log_selections, (view->log_selection_count + 1) * sizeof *selection) : NULL;
    if (!selections)
        return false;
    view->log_selections = selections;
    selections[view->log_selection_count++] = *selection;
    log_output_set_decorators(target->output, selection->decorators);
    return true;
}

void log_start(void) {
    for (size_t i = 0; i < options.log_selection_count; i++)
        if (!add_selection(&options.log_selections[i]))
            fatal_at_start("No memory for the log");
    for (const Target *target = targets; target && !writer; target = target->next)
        if (log_output_is_file(target->output))
            start_writer();
}

bool log_is_enabled(const char *tags) {
    for (const Target *target = targets; target; target = target->next)
        if (selects(target, tags, LOG_INFO))
            return true;
    return false;
}

bool log_is_verbose(const char *tags) {
    MUTEX_GUARD(&mutex);
    const Target *target = find_target("stdout");
    return target && selects(target, tags, LOG_INFO);
}

bool log_set_verbose(const char *tags, bool is_verbose) {
    if (log_is_verbose(tags) == is_verbose)
        return true;
    write_queued_lines(); // under the selections that they were made for
    MUTEX_GUARD(&mutex);
    cpu_stop_world();
    bool is_added = add_selection(
        &(LogSelection){(char *)tags, false, is_verbose ? LOG_INFO : LOG_OFF, "stdout", "uptime,level,tags"});
    cpu_resume_world();
    return is_added;
}

bool log_begin(void) {
    return targets != NULL;
}

typedef struct {
    bool has_file, has_stream;
} Readers;

static Readers readers_of(const char *tags, LogLevel level) {
    Readers readers = {0};
    thread_defer_preemption(thread_current());
    for (const Target *target = targets; target; target = target->next)
        if (selects(target, tags, level))
            *(log_output_is_file(target->output) ? &readers.has_file : &readers.has_stream) = true;
    thread_allow_preemption(thread_current());
    return readers;
}

void log_line(uint64_t time, const char *tags, LogLevel level, const char *format, ...) {
    Readers readers = readers_of(tags, level);
    if (!readers.has_file && !readers.has_stream)
        return;
    va_list arguments;
    va_start(arguments, format);
    LogQueueState state;
    while ((state = log_queue_add((LogHeading){time, tags, level}, format, arguments)) == LOG_QUEUE_FULL)
        write_queued_lines();
    va_end(arguments);
    if (readers.has_stream)
        stream_lines_added++;
    else if (state == LOG_QUEUE_HALF_FULL || (!is_writer_due && !atomic_exchange(&is_writer_due, true)))
        thread_unpark(writer);
}

void log_end(void) {
    if (stream_lines_written != stream_lines_added)
        write_queued_lines();
}
