#include "drivers/screen/screen.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/screen/painter.h"
#include "kernel/clock.h"
#include "kernel/x86_64/device.h"
#include "kernel/x86_64/port.h"

#define TEXT_FRAME_TIME (20 * MILLISECOND)
#define VIEW_FRAME_TIME (250 * MILLISECOND)
#define STACK_SIZE MIB
// After a frame, its thread rests at least this many times as long as the drawing took.
enum { REST_FACTOR = 8, LONGEST_REST = SECOND / 2 };
enum { KEPT_LINES = 5000, SHAPE_LIMIT = 24 * KIB };
// No more is written at once under the lock, which holds up a stop of the world.
enum { PIECE_SIZE = 2 * KIB };

typedef struct {
    Painter painter;
    Cell cells[TERMINAL_ROW_LIMIT * TERMINAL_COLUMN_LIMIT];
} Easel;

static Framebuffer framebuffer;
static SpinLock pixels_lock; // held for one run of pixels
static atomic_bool is_seized;

static SpinLock terminal_lock;
static Terminal terminal;
static atomic_bool has_new_text;

static Mutex easel_mutex;
static Easel *easel;
static Thread *text_thread;

static Thread *_Atomic view_thread; // NULL until the view is first shown
static atomic_bool is_view_wanted;
static _Atomic char view_key;

// For the last moments, when nothing can be allocated and a thread may have stopped halfway through a frame.
static struct {
    Easel easel;
    // Serves a panic that comes before screen_start.
    _Alignas(TerminalLine) char lines[TERMINAL_STORAGE_SIZE(TERMINAL_COLUMN_LIMIT, TERMINAL_ROW_LIMIT)];
} * reserve;

bool screen_find(void) {
    const BootFramebuffer *found = &handover.framebuffer;
    Framebuffer described = {NULL,
                             found->width,
                             found->height,
                             found->pitch,
                             found->pixel_size,
                             found->red_mask,
                             found->green_mask,
                             found->blue_mask};
    if (!found->address || !framebuffer_is_usable(&described, found->size))
        return false;
    reserve = device_allocate(sizeof *reserve);
    if (!reserve)
        return false;
    described.memory =
        device_map(found->address, (size_t)found->pitch * found->height, CACHING_WRITE_COMBINING);
    framebuffer = described;
    Painter *painter = &reserve->easel.painter;
    painter_initialize(painter, &framebuffer, framebuffer_put);
    terminal_initialize(&terminal, reserve->lines, painter->columns, painter->rows, painter->rows);
    return screen_exists();
}

bool screen_exists(void) {
    return framebuffer.memory != NULL;
}

unsigned screen_rows(void) {
    return terminal.rows;
}

// Stores to write-combining memory may otherwise linger in the core.
static void drain_stores(void) {
    __builtin_ia32_sfence();
}

static void put_unless_seized(const Framebuffer *target, unsigned x, unsigned y, Pixel *pixels,
                              unsigned count) {
    SPIN_GUARD(&pixels_lock);
    if (!is_seized)
        framebuffer_put(target, x, y, pixels, count);
    drain_stores();
}

static uint64_t next_frame(uint64_t drawing_start, uint64_t frame_time) {
    uint64_t now = clock_monotonic();
    return now + MAX(frame_time, MIN(REST_FACTOR * (now - drawing_start), LONGEST_REST));
}

// Text

static void note_new_text(void) {
    if (!has_new_text && !atomic_exchange(&has_new_text, true) && text_thread)
        thread_unpark(text_thread);
}

static void draw_text(void) {
    MUTEX_GUARD(&easel_mutex);
    spin_lock(&terminal_lock);
    has_new_text = false;
    terminal_look(&terminal, easel->cells);
    spin_unlock(&terminal_lock);
    if (!screen_shows_view())
        painter_show_cells(&easel->painter, easel->cells);
}

// However much is written, it costs one frame at a time. A timer runs only while there is text to draw.
static void run_text_thread(UNUSED void *argument) {
    for (uint64_t due = 0;;) {
        if (!has_new_text || screen_shows_view()) {
            thread_park(DEADLINE_NEVER);
        } else if (clock_monotonic() < due) {
            thread_park(due);
        } else {
            uint64_t start = clock_monotonic();
            draw_text();
            due = next_frame(start, TEXT_FRAME_TIME);
        }
    }
}

// A core that is frozen may hold the lock.
static void lock_unless_alone(SpinLock *lock) {
    if (!cpus_are_frozen)
        spin_lock(lock);
}

static void unlock_unless_alone(SpinLock *lock) {
    if (!cpus_are_frozen)
        spin_unlock(lock);
}

static void draw_text_now(void) {
    terminal_look(&terminal, reserve->easel.cells);
    painter_show_cells(&reserve->easel.painter, reserve->easel.cells);
    drain_stores();
}

void screen_write(const void *text, size_t size) {
    if (!screen_exists())
        return;
    for (size_t done = 0; done < size; done += PIECE_SIZE) {
        lock_unless_alone(&terminal_lock);
        terminal_write(&terminal, (const char *)text + done, MIN(size - done, PIECE_SIZE));
        if (is_seized)
            draw_text_now();
        unlock_unless_alone(&terminal_lock);
    }
    if (!is_seized)
        note_new_text();
}

void screen_scroll(int lines) {
    if (!screen_exists())
        return;
    spin_lock(&terminal_lock);
    terminal_scroll(&terminal, lines);
    spin_unlock(&terminal_lock);
    note_new_text();
}

void screen_seize(void) {
    if (!screen_exists())
        return;
    lock_unless_alone(&terminal_lock);
    lock_unless_alone(&pixels_lock);
    is_seized = true;
    unlock_unless_alone(&pixels_lock);
    reserve->easel.painter.showing = SHOWING_UNKNOWN;
    terminal_interrupt(&terminal);
    draw_text_now();
    unlock_unless_alone(&terminal_lock);
}

// The view

typedef struct {
    Shape shapes[SHAPE_LIMIT];
    Pixel band[];
} ViewMemory;

bool screen_shows_view(void) {
    return is_view_wanted && view_thread;
}

// Returns when the next frame is due.
static uint64_t draw_view(const View *view, ViewMemory *memory) {
    Picture picture = painter_picture(&easel->painter, memory->shapes, SHAPE_LIMIT);
    view->draw(&picture);
    MUTEX_GUARD(&easel_mutex);
    uint64_t start = clock_monotonic();
    if (is_view_wanted)
        painter_show_picture(&easel->painter, &picture, memory->band);
    return next_frame(start, VIEW_FRAME_TIME);
}

static void run_view_thread(void *memory) {
    const View *view = display_view();
    for (;;) {
        char key = atomic_exchange(&view_key, 0);
        if (key)
            view->press(key);
        uint64_t due = is_view_wanted ? draw_view(view, memory) : DEADLINE_NEVER;
        if (!key)
            thread_park(due);
        else if (view->act())
            screen_show_newest_text();
    }
}

static Status start_view_thread(void) {
    void *memory = malloc(sizeof(ViewMemory) + BAND_HEIGHT * easel->painter.width * sizeof(Pixel));
    Thread *thread = NULL;
    Status status = memory ? thread_create(&thread, STACK_SIZE, run_view_thread, memory) : ENOMEM;
    if (status != STATUS_OK) {
        free(memory);
        return status;
    }
    thread->name = "live view";
    thread_pin(thread);
    view_thread = thread;
    thread_start(thread);
    return STATUS_OK;
}

static void follow_wish(void) {
    static const char complaint[] = "There is no memory left for the live view.\n";
    static Mutex mutex;
    MUTEX_GUARD(&mutex);
    if (is_view_wanted && display_view() && !view_thread && start_view_thread() != STATUS_OK) {
        is_view_wanted = false;
        screen_write(complaint, strlen(complaint));
    }
    has_new_text = true;
    thread_unpark(text_thread);
    if (view_thread)
        thread_unpark(view_thread);
}

void screen_show_view(bool is_wanted) {
    if (text_thread && atomic_exchange(&is_view_wanted, is_wanted) != is_wanted)
        follow_wish();
}

void screen_show_newest_text(void) {
    screen_scroll(INT_MIN);
    screen_show_view(false);
}

void screen_press_in_view(char key) {
    view_key = key;
    thread_unpark(view_thread);
}

Status screen_start(void) {
    if (!screen_exists())
        return STATUS_OK;
    unsigned columns = terminal.columns, rows = terminal.rows;
    void *lines = calloc(1, TERMINAL_STORAGE_SIZE(columns, KEPT_LINES));
    easel = malloc(sizeof *easel);
    Status status = lines && easel ? thread_create(&text_thread, STACK_SIZE, run_text_thread, NULL) : ENOMEM;
    if (status != STATUS_OK) {
        free(lines);
        free(easel);
        return status;
    }
    terminal_initialize(&terminal, lines, columns, rows, KEPT_LINES);
    painter_initialize(&easel->painter, &framebuffer, put_unless_seized);
    display_on_offer(follow_wish);
    text_thread->name = "screen";
    thread_pin(text_thread);
    thread_start(text_thread);
    note_new_text();
    return STATUS_OK;
}
