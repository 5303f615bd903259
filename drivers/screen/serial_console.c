#include "drivers/screen/serial_console.h"

#include <stdatomic.h>
#include <string.h>

#include "drivers/screen/screen.h"

#include "drivers/screen/serial_queue.h"
#include "drivers/serial.h"
#include "drivers/service.h"
#include "kernel/clock.h"
#include "kernel/lock.h"
#include "kernel/x86_64/port.h"

#define FIFO_TIME (1400 * MICROSECOND) // to send a full one
#define PATIENCE (20 * SECOND)
#define STUCK_MESSAGE "\nThe serial port takes no more output, and is passed over until it does.\n"
// Room that the program's output leaves for messages and echo, which cannot wait.
enum { SPARE_ROOM = 4 * KIB };

static SpinLock lock;
static SerialQueue queue;
static Thread *sender;
static atomic_bool is_seized;
static atomic_bool is_behind;         // the port was busy, and the sender will try again
static _Atomic uint64_t behind_since; // the last time that it took anything, or had nothing to take

// A port that has stopped taking bytes is neither waited for nor polled, until it takes some again.
static bool is_stuck(void) {
    return is_behind && clock_monotonic() > behind_since + PATIENCE;
}

// Returns whether the port may take more at once.
static bool fill_fifo(void) {
    SPIN_GUARD(&lock);
    uint8_t byte;
    size_t room = serial_queue_is_empty(&queue) ? 0 : serial_room();
    for (size_t i = 0; i < room && serial_queue_take(&queue, &byte); i++)
        serial_send(byte);
    if (room > 0 || !is_behind)
        behind_since = clock_monotonic();
    is_behind = !serial_queue_is_empty(&queue);
    return is_behind && room > 0;
}

static void send_what_fits(void) {
    while (fill_fifo())
        continue;
}

static void run_sender(UNUSED void *argument) {
    for (bool has_given_up = false;;) {
        send_what_fits();
        bool was_stuck = has_given_up;
        has_given_up = is_stuck();
        if (has_given_up && !was_stuck)
            screen_write(STUCK_MESSAGE, strlen(STUCK_MESSAGE));
        thread_park(is_behind && !has_given_up ? clock_monotonic() + FIFO_TIME : DEADLINE_NEVER);
    }
}

Status serial_console_start(void) {
    return service_start(&sender, "serial port", run_sender, NULL);
}

static size_t enqueue(const char *text, size_t size, WhenFull when_full) {
    SPIN_GUARD(&lock);
    size_t used = queue.added - queue.taken, limit = SERIAL_QUEUE_SIZE - SPARE_ROOM;
    if (when_full == WHEN_FULL_WAIT && !is_stuck())
        size = MIN(size, limit - MIN(used, limit));
    else if (used == SERIAL_QUEUE_SIZE)
        serial_queue_skip(&queue);
    return serial_queue_add(&queue, text, size);
}

// Not by parking, which would use up a permit that belongs to the program.
static void wait_for_port(void) {
    static Mutex mutex;
    static Condition never;
    MUTEX_GUARD(&mutex);
    condition_wait(&never, &mutex, clock_monotonic() + FIFO_TIME);
    send_what_fits();
}

static void send_last_words(const char *text, size_t size) {
    uint8_t byte;
    bool locks = !cpus_are_frozen;
    if (locks)
        spin_lock(&lock);
    while (serial_queue_take(&queue, &byte))
        serial_send_patiently(byte);
    serial_write(text, size);
    serial_finish();
    if (locks)
        spin_unlock(&lock);
}

void serial_console_write(const char *text, size_t size, WhenFull when_full) {
    if (is_seized && (sender || cpus_are_frozen)) {
        send_last_words(text, size);
        return;
    }
    for (size_t done = 0; sender && done < size;) {
        size_t count = enqueue(text + done, size - done, when_full);
        done += count;
        if (count == 0)
            wait_for_port();
        // An emulated port takes everything at once, and then no timer is needed.
        if (!is_behind || is_stuck()) {
            send_what_fits();
            if (is_behind && !is_stuck())
                thread_unpark(sender);
        }
    }
}

void serial_console_seize(void) {
    if (!serial_exists())
        return;
    is_seized = true;
    send_last_words("", 0);
}
