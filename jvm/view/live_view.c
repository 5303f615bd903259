#include "jvm/view/live_view.h"

#include "jvm/heap/pause.h"
#include "jvm/jdk/management/thread_dump.h"
#include "jvm/measuring/heap_dump.h"
#include "jvm/threads/java_thread.h"
#include "jvm/view/class_histogram.h"
#include "jvm/view/panels.h"
#include "kernel/system.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define JAVA_STACK_SIZE (64 * KIB) // no Java code runs on it

typedef struct {
    char key;
    const char *progress;
    bool (*run)(void); // returns whether it has printed something to read
} Action;

// All of this belongs to the view's thread.
static Sample sample;
static const Action *pending_action;
static char status_text[96];
static unsigned screen_columns, screen_rows;

PRINTF_LIKE(1) static void show_status(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(status_text, sizeof status_text, format, arguments);
    va_end(arguments);
}

static bool dump_threads(void) {
    thread_dump_print();
    return true;
}

static bool print_histogram(void) {
    Status status = class_histogram_print(screen_columns, screen_rows);
    if (status != STATUS_OK)
        system_print(2, "Unable to print a class histogram: %s\n", strerror(status));
    return true;
}

static bool collect(void) {
    if (!pause_is_enabled()) {
        show_status("This collector never collects");
        return false;
    }
    size_t before = heap_used_bytes();
    heap_collect(java_thread_current(), CAUSE_SYSTEM_GC);
    show_status("Collected: %s → %s", figure_of_bytes(before).text, figure_of_bytes(heap_used_bytes()).text);
    return false;
}

static bool dump_heap(void) {
    static unsigned number;
    char path[32];
    uint64_t size;
    Status status;
    do {
        snprintf(path, sizeof path, "heap-%u.hprof", ++number);
        status = heap_dump(path, &size);
    } while (status == EEXIST);
    if (status == STATUS_OK)
        show_status("Wrote %s, %s", path, figure_of_bytes(size).text);
    else
        system_print(2, "Unable to create %s: %s\n", path, strerror(status));
    return status != STATUS_OK;
}

static const Action actions[] = {
    {'t', "Dumping the threads...", dump_threads},
    {'h', "Counting objects...", print_histogram},
    {'g', "Collecting...", collect},
    {'d', "Dumping the heap...", dump_heap},
};

// The view's thread has no java.lang.Thread, so the program never sees it, and it works when the heap is
// full.
static JavaThread *enter_jvm(void) {
    JavaThread *thread = java_thread_current();
    if (thread)
        java_thread_leave_native(thread);
    else if ((thread = java_thread_create(JAVA_STACK_SIZE)))
        java_thread_enter(thread);
    return thread;
}

static void draw(Picture *picture) {
    JavaThread *thread = enter_jvm();
    if (!thread) {
        picture_write(picture, (Box){0, 0, picture->width, picture->cell_height}, COLOR_TEXT,
                      "There is no memory left for the live view.");
        return;
    }
    sample_take(&sample);
    java_thread_enter_native(thread);
    screen_columns = picture->width / picture->cell_width;
    screen_rows = picture->height / picture->cell_height;
    panels_draw(picture, &sample, pending_action ? pending_action->progress : status_text);
}

static void press(char key) {
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i].key == tolower(key))
            pending_action = &actions[i];
}

static bool act(void) {
    const Action *action = pending_action;
    pending_action = NULL;
    JavaThread *thread = action ? enter_jvm() : NULL;
    if (!thread)
        return false;
    status_text[0] = '\0';
    bool has_printed = action->run();
    java_thread_enter_native(thread);
    return has_printed;
}

void live_view_prepare(void) {
    if (display_exists())
        history_start();
}

void live_view_start(void) {
    static const View view = {draw, press, act};
    display_offer_view(&view);
}
