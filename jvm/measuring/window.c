#include "jvm/measuring/window.h"

#include "jvm/jdk/natives.h"
#include "jvm/measuring/noise.h"
#include "jvm/measuring/timeline.h"
#include "jvm/options/options.h"
#include "jvm/runtime/log.h"
#include "jvm/runtime/strings.h"
#include "kernel/clock.h"
#include "kernel/events.h"

#include <string.h>

static Mutex mutex;
static Window window; // open while its end is zero
static bool wants_noise, is_finished;

static void begin(bool is_marked) {
    if (wants_noise)
        noise_begin();
    window = (Window){clock_monotonic(), 0, is_marked};
    if (options.timeline_file)
        events_begin();
}

static void end(void) {
    if (window.end)
        return;
    window.end = clock_monotonic();
    if (wants_noise)
        noise_end();
    if (options.timeline_file)
        events_end();
}

// For `ibrik report`. It comes outside the window, since a line can wake a core or write to a stream.
static void log_mark(const char *verb) {
    if (!log_begin())
        return;
    log_line(clock_monotonic(), "gc", LOG_INFO, "Measured window %s", verb);
    log_end();
}

static bool string_is(Ref string, const char *text) {
    StringView view = string ? string_view(string) : (StringView){.is_utf16 = true};
    return !view.is_utf16 && view.length == strlen(text) && memcmp(view.data, text, view.length) == 0;
}

// A property needs no class of ours, so the same program runs on any JVM.
BUILTIN(note_property) {
    bool begins = string_is(arguments[1].ref, "begin"), ends = string_is(arguments[1].ref, "end");
    if (!string_is(arguments[0].ref, "ibrik.window"))
        return INTRINSIC_DECLINED;
    MUTEX_GUARD(&mutex);
    if (begins && !is_finished) {
        log_mark("begins");
        begin(true);
    }
    if (ends && !window.end) {
        window.is_marked = true;
        end();
        log_mark("ends");
    }
    return INTRINSIC_DECLINED;
}

void window_start(void) {
    static const Builtin watched[] = {{"setProperty", "(" J_STRING J_STRING ")" J_STRING, note_property},
                                      {0}};
    wants_noise = log_is_enabled("noise");
    if (!wants_noise && !options.timeline_file && !log_is_enabled("gc"))
        return;
    if (wants_noise)
        noise_start();
    if (options.timeline_file)
        timeline_start();
    intrinsics_register("java/lang/System", watched);
    begin(false);
}

void window_finish(void) {
    MUTEX_GUARD(&mutex);
    if (is_finished)
        return;
    is_finished = true;
    end();
    if (wants_noise)
        noise_report(window);
    if (options.timeline_file)
        timeline_write(window);
}
