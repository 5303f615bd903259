#include "drivers/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "drivers/screen/console_input.h"
#include "drivers/screen/screen.h"
#include "drivers/screen/serial_console.h"
#include "drivers/serial.h"
#include "kernel/hardware_counters.h"
#include "kernel/panic.h"
#include "kernel/system.h"

#define GRAY "\e[90m"
#define BRIGHT_RED "\e[91m"
#define PLAIN "\e[m"
#define HINT GRAY "Ibrik   F1 live view   Page Up, Page Down scroll   Ctrl-C stop" PLAIN "\n"
enum { MESSAGE_LIMIT = 1024, ROWS_KEPT_FROM_BACKTRACE = 12 };

static bool is_started;
static _Atomic bool is_holding_text;
static WhenFull when_serial_is_full;
static void (*copy_output)(int descriptor, const void *bytes, size_t size);

static void seize(void) {
    if (panic_has_begun())
        return;
    screen_seize();
    serial_console_seize();
}

// A long backtrace would push the message off the screen, where no key could bring it back.
static void write_last_words(const char *text, size_t size) {
    static bool has_begun;
    static unsigned frame_count;
    bool is_first = !has_begun, is_frame = size > 0 && text[0] == ' ';
    has_begun = true;
    serial_console_seize();
    serial_console_write(text, size, WHEN_FULL_SKIP);
    if (is_first)
        screen_seize();
    if (is_first && panic_has_begun())
        screen_write(BRIGHT_RED, strlen(BRIGHT_RED));
    if (!is_frame || ++frame_count + ROWS_KEPT_FROM_BACKTRACE <= screen_rows())
        screen_write(text, size);
    screen_write(PLAIN, strlen(PLAIN));
}

void devices_start_early(void) {
    bool has_serial_port = serial_start(), has_screen = screen_find();
    if (has_serial_port || has_screen)
        system_on_panic(write_last_words);
}

void console_write(const void *text, size_t size) {
    if (!is_started)
        return;
    screen_write(text, size);
    serial_console_write(text, size, WHEN_FULL_SKIP);
}

void console_print(const char *format, ...) {
    char text[MESSAGE_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    console_write(text, MIN((size_t)MAX(size, 0), sizeof text - 1));
}

static Status write_stream(CharacterDevice *device, const void *bytes, size_t size);

static CharacterDevice output = {.write = write_stream, .is_terminal = true};
static CharacterDevice error = {.write = write_stream, .is_terminal = true};

static Status write_stream(CharacterDevice *device, const void *bytes, size_t size) {
    if (copy_output)
        copy_output(device == &output ? STDOUT_FILENO : STDERR_FILENO, bytes, size);
    if (is_holding_text)
        return STATUS_OK;
    screen_write(bytes, size);
    serial_console_write(bytes, size, when_serial_is_full);
    return STATUS_OK;
}

void console_copy_output(void (*copy)(int descriptor, const void *bytes, size_t size)) {
    copy_output = copy;
}

bool console_wait_for_enter(uint64_t deadline) {
    is_holding_text = true;
    screen_show_newest_text();
    bool was_pressed = console_input_await_enter(deadline);
    is_holding_text = false;
    return was_pressed;
}

void console_show_view(void) {
    screen_show_view(true);
}

// Many PCs have a serial port that nobody listens to, and it must not slow the program to its own pace. In a
// virtual machine, or without a screen, it is the way out, and must lose nothing.
static Status open_standard_streams(void) {
    when_serial_is_full = screen_exists() && !hardware_is_shared() ? WHEN_FULL_SKIP : WHEN_FULL_WAIT;
    files_open_standard_streams(&console_input, &output, &error);
    return serial_exists() ? serial_console_start() : STATUS_OK;
}

Status console_start(ConsoleRole role) {
    RETURN_IF_FAILED(screen_start());
    screen_write(HINT, strlen(HINT));
    if (role == CONSOLE_AS_STANDARD_STREAMS)
        RETURN_IF_FAILED(open_standard_streams());
    else
        console_show_view();
    is_started = true;
    system_on_stopping(seize);
    return console_input_start(role);
}
