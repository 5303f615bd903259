#include "drivers/keyboard.h"

#include "drivers/keyboard_layout.h"
#include "kernel/clock.h"
#include "kernel/lock.h"

#define REPEAT_DELAY (500 * MILLISECOND)
#define REPEAT_PERIOD (SECOND / 30)
#define REPEAT_LATENESS (100 * MILLISECOND)
enum { QUEUE_SIZE = 256 };

static struct {
    SpinLock lock;
    bool is_down[USAGE_COUNT];
    unsigned locks; // all off at first: the Num Lock light turns a small keyboard's letters into digits
    KeyEvent queue[QUEUE_SIZE];
    unsigned added, taken;
    uint8_t held_usage; // the last key pressed, while it is down
    uint64_t next_repeat;
    Thread *reader; // while it waits
    bool must_wake;
} keyboard;

static KeyEvent event_of(uint8_t usage, bool is_repeat) {
    unsigned modifiers = 0;
    for (unsigned i = 0; i < 8; i++)
        modifiers |= keyboard.is_down[USAGE_FIRST_MODIFIER + i] << i % 4;
    return (KeyEvent){keyboard_layout_key(usage, modifiers & MODIFIER_SHIFT, keyboard.locks), modifiers,
                      is_repeat};
}

static void unpark_reader(void) {
    if (keyboard.reader)
        thread_unpark(keyboard.reader);
}

// As on any PC, what is typed into a full queue is lost.
static void press(uint8_t usage) {
    keyboard.locks ^= usage == USAGE_CAPS_LOCK ? LOCK_CAPS : usage == USAGE_NUM_LOCK ? LOCK_NUM : 0;
    KeyEvent event = event_of(usage, false);
    if (!event.key || keyboard.added - keyboard.taken == QUEUE_SIZE)
        return;
    keyboard.queue[keyboard.added++ % QUEUE_SIZE] = event;
    keyboard.held_usage = usage;
    keyboard.next_repeat = clock_monotonic() + REPEAT_DELAY;
    unpark_reader();
}

void keyboard_report(uint8_t usage, bool is_down) {
    SPIN_GUARD(&keyboard.lock);
    if (is_down && !keyboard.is_down[usage])
        press(usage);
    if (!is_down && usage == keyboard.held_usage)
        keyboard.held_usage = 0;
    keyboard.is_down[usage] = is_down;
}

unsigned keyboard_locks(void) {
    SPIN_GUARD(&keyboard.lock);
    return keyboard.locks;
}

// Repeats are made as they are read, so none pile up while the reader is busy. A late one is skipped: after a
// long collection the key's release may still be on its way.
static bool take_event(KeyEvent *event, uint64_t now) {
    if (keyboard.taken != keyboard.added) {
        *event = keyboard.queue[keyboard.taken++ % QUEUE_SIZE];
        return true;
    }
    if (!keyboard.held_usage || now < keyboard.next_repeat)
        return false;
    bool is_late = now > keyboard.next_repeat + REPEAT_LATENESS;
    keyboard.next_repeat = now + REPEAT_PERIOD;
    *event = event_of(keyboard.held_usage, true);
    return event->key != 0 && !is_late;
}

static void await_change(uint64_t deadline) {
    if (keyboard.held_usage)
        deadline = MIN(deadline, keyboard.next_repeat);
    keyboard.reader = thread_current();
    spin_unlock(&keyboard.lock);
    thread_park(deadline);
    spin_lock(&keyboard.lock);
    keyboard.reader = NULL;
}

bool keyboard_read(KeyEvent *event, uint64_t deadline) {
    SPIN_GUARD(&keyboard.lock);
    for (uint64_t now = clock_monotonic(); !take_event(event, now); now = clock_monotonic()) {
        if (keyboard.must_wake || now >= deadline) {
            keyboard.must_wake = false;
            return false;
        }
        await_change(deadline);
    }
    return true;
}

void keyboard_wake_reader(void) {
    SPIN_GUARD(&keyboard.lock);
    keyboard.must_wake = true;
    unpark_reader();
}
