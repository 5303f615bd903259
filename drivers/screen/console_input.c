#include "drivers/screen/console_input.h"

#include <ctype.h>
#include <limits.h>
#include <signal.h>
#include <string.h>

#include "drivers/screen/line_editor.h"
#include "drivers/screen/screen.h"
#include "drivers/screen/terminal_keys.h"
#include "drivers/serial.h"
#include "drivers/service.h"
#include "kernel/files/byte_queue.h"
#include "kernel/interrupt.h"
#include "kernel/lock.h"
#include "kernel/signal.h"

#define STACK_SIZE (256 * KIB)
// With this much unread, the serial port is left alone, which holds an emulated one's sender back.
enum { TYPE_AHEAD_LIMIT = 64 * KIB, END_LIMIT = 16 };

static ConsoleRole console_role;
static Mutex mutex;
static Condition changed;

// Guarded by the mutex.
static struct {
    ByteQueue bytes;
    uint64_t read_count;
    uint64_t ends[END_LIMIT]; // where in the input each Ctrl-D lies that no read has reached
    unsigned end_count;
} input;

// Guarded by the mutex. While Enter is awaited, the program gets no keys.
static struct {
    bool is_on;
    uint64_t deadline;
} waiting;

static size_t count_readable(void) {
    return input.end_count > 0 ? input.ends[0] - input.read_count : input.bytes.size;
}

static Status read_input(UNUSED CharacterDevice *device, void *buffer, size_t size, size_t *count) {
    MUTEX_GUARD(&mutex);
    while (input.bytes.size == 0 && input.end_count == 0)
        condition_wait(&changed, &mutex, DEADLINE_NEVER);
    if (input.bytes.size >= TYPE_AHEAD_LIMIT)
        keyboard_wake_reader();
    *count = byte_queue_take(&input.bytes, buffer, MIN(size, count_readable()));
    input.read_count += *count;
    if (*count == 0)
        memmove(input.ends, input.ends + 1, --input.end_count * sizeof *input.ends);
    return STATUS_OK;
}

static size_t count_available(UNUSED CharacterDevice *device) {
    MUTEX_GUARD(&mutex);
    return count_readable();
}

CharacterDevice console_input = {.read = read_input, .available = count_available, .is_terminal = true};

static void deliver(const void *bytes, size_t size) {
    MUTEX_GUARD(&mutex);
    if (size == 0 && input.end_count < END_LIMIT)
        input.ends[input.end_count++] = input.read_count + input.bytes.size;
    if (size > 0 && byte_queue_append(&input.bytes, bytes, size) != STATUS_OK)
        console_print("There is no memory left for that line of input.\n");
    condition_broadcast(&changed);
}

static LineEditor editor; // belongs to the thread that reads keys

bool console_input_await_enter(uint64_t deadline) {
    MUTEX_GUARD(&mutex);
    waiting.is_on = true;
    waiting.deadline = deadline;
    keyboard_wake_reader();
    while (waiting.is_on &&
           (condition_wait(&changed, &mutex, waiting.deadline) || waiting.deadline != deadline))
        continue;
    bool was_pressed = !waiting.is_on;
    waiting.is_on = false;
    return was_pressed;
}

static void raise_signal(void *number) {
    signal_raise((int)(intptr_t)number);
}

// On a thread of its own, because the signal may end the program, whose exit may wait for a key.
static void send_signal(int number, const char *echo) {
    Thread *thread;
    line_editor_abandon(&editor);
    console_print("%s\n", echo);
    screen_show_newest_text();
    if (thread_create(&thread, STACK_SIZE, raise_signal, (void *)(intptr_t)number) != STATUS_OK) {
        signal_raise(number);
        return;
    }
    thread_start(thread);
    thread_release(thread);
}

// How many lines back the key scrolls. The keys that edit a line do so only with Shift.
static int scrolling_of(KeyEvent event, bool is_editing) {
    int page = (int)screen_rows() - 1;
    if (event.key == KEY_PAGE_UP || event.key == KEY_PAGE_DOWN)
        return event.key == KEY_PAGE_UP ? page : -page;
    if (is_editing && !(event.modifiers & MODIFIER_SHIFT))
        return 0;
    switch (event.key) {
    case KEY_UP: return 1;
    case KEY_DOWN: return -1;
    case KEY_HOME: return INT_MAX;
    case KEY_END: return INT_MIN;
    default: return 0;
    }
}

static bool press_while_waiting(KeyEvent event) {
    MUTEX_GUARD(&mutex);
    if (!waiting.is_on)
        return false;
    int lines = scrolling_of(event, false);
    screen_scroll(lines);
    if (lines != 0)
        waiting.deadline = DEADLINE_NEVER;
    waiting.is_on = event.key != KEY_ENTER || event.is_repeat;
    condition_broadcast(&changed);
    return true;
}

static void press_in_view(KeyEvent event) {
    if (event.key == KEY_ESCAPE)
        screen_show_view(false);
    else if (event.key < KEY_F1 && !event.is_repeat && !(event.modifiers & ~MODIFIER_SHIFT))
        screen_press_in_view((char)event.key);
}

static void press_in_text(KeyEvent event) {
    bool is_editing = console_role == CONSOLE_AS_STANDARD_STREAMS;
    int lines = scrolling_of(event, is_editing);
    screen_scroll(lines != 0 ? lines : INT_MIN);
    if (lines == 0 && is_editing)
        line_editor_press(&editor, event);
}

static void press(KeyEvent event, bool reaches_view) {
    bool has_control = event.modifiers & MODIFIER_CONTROL;
    if (has_control && event.key < KEY_F1)
        event.key = tolower(event.key); // Caps Lock may be on
    if (press_while_waiting(event))
        return;
    if (has_control && event.key == 'c')
        send_signal(SIGINT, "^C");
    else if (has_control && event.key == '\\')
        send_signal(SIGQUIT, "^\\");
    else if (event.key == KEY_F1 && !event.is_repeat)
        screen_show_view(!screen_shows_view());
    else if (reaches_view && screen_shows_view())
        press_in_view(event);
    else
        press_in_text(event);
}

// Text from the serial port is for the program, whatever the screen shows.
static void press_from_serial_port(KeyEvent event) {
    press(event, false);
}

static void type_from_serial_port(uint32_t character) {
    line_editor_type(&editor, character);
}

static bool has_room(void) {
    MUTEX_GUARD(&mutex);
    return input.bytes.size < TYPE_AHEAD_LIMIT || waiting.is_on;
}

static void wake_reader(UNUSED void *argument) {
    keyboard_wake_reader();
}

static bool listen_to_serial_port(void) {
    if (console_role != CONSOLE_AS_STANDARD_STREAMS || !serial_exists())
        return false;
    unsigned interrupt;
    Status status = interrupt_allocate(&interrupt, wake_reader, NULL) ?: serial_listen(interrupt);
    if (status != STATUS_OK)
        console_print("The serial port takes no input, for lack of an interrupt: %s\n", strerror(status));
    return status == STATUS_OK;
}

static void read_keys(UNUSED void *argument) {
    TerminalKeys serial_keys = {.press = press_from_serial_port, .type = type_from_serial_port};
    bool has_serial_input = listen_to_serial_port();
    keyboard_start();
    for (;;) {
        for (uint8_t byte; has_serial_input && has_room() && serial_receive(&byte);)
            terminal_keys_receive(&serial_keys, byte);
        KeyEvent event;
        if (keyboard_read(&event, DEADLINE_NEVER))
            press(event, true);
    }
}

Status console_input_start(ConsoleRole role) {
    console_role = role;
    editor.echo = console_write;
    editor.deliver = deliver;
    return service_start(NULL, "keys", read_keys, NULL);
}
