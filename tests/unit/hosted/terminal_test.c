#include "drivers/screen/terminal.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/screen/line_editor.h"
#include "drivers/screen/serial_queue.h"
#include "drivers/screen/terminal_keys.h"
#include "tests/unit/test.h"

enum { COLUMNS = 20, ROWS = 4, LINES = 10 };

static Terminal terminal;
static Cell cells[ROWS * COLUMNS];

static void show(const char *text) {
    terminal_write(&terminal, text, strlen(text));
}

static void start(const char *text) {
    free(terminal.storage);
    terminal_initialize(&terminal, calloc(1, TERMINAL_STORAGE_SIZE(COLUMNS, LINES)), COLUMNS, ROWS, LINES);
    show(text);
}

// The rows, with a bar after each and without their trailing blanks.
static const char *screen(void) {
    static char text[ROWS * (COLUMNS * UTF8_LONGEST + 1) + 1];
    char *end = text;
    terminal_look(&terminal, cells);
    for (unsigned row = 0; row < ROWS; row++) {
        for (unsigned column = 0; column < COLUMNS; column++)
            end += utf8_encode(cells[row * COLUMNS + column].character, end);
        while (end > text && end[-1] == ' ')
            end--;
        *end++ = '|';
    }
    *end = '\0';
    return text;
}

static const char *screen_after(const char *text) {
    start(text);
    return screen();
}

TEST(lines_wrap_and_scroll) {
    CHECK_STRING(screen_after("a\nb\r\nc\nd\ne"), "b|c|d|e|");
    CHECK_STRING(screen_after("01234567890123456789\nx"), "01234567890123456789|x|||");
    CHECK_STRING(screen_after("01234567890123456789x"), "01234567890123456789|x|||");
    CHECK_STRING(screen_after("10%\r20%\tab\bc\a"), "20%     ac||||");
}

TEST(a_backspace_goes_up_only_over_a_wrap) {
    CHECK_STRING(screen_after("01234567890123456789x\b\b!"), "0123456789012345678!|x|||");
    CHECK_STRING(screen_after("a\n\b!"), "a|!|||");
}

TEST(utf8_may_be_split_or_malformed) {
    start("\xEF\xBB\xBF\xC3");
    show("\xA9\xE2\x82");
    show("\xAC");
    CHECK_STRING(screen(), "é€||||");
    CHECK_STRING(screen_after("\xC3(\x80\xC0\x80\xED\xA0\x80\xF0\x9F\x98\x80\xFFz"), "�(�����z||||");
}

TEST(every_character_survives_encoding_and_decoding) {
    for (uint32_t character = 0; character <= 0x10FFFF;
         character = character == 0xD7FF ? 0xE000 : character + 1) {
        char bytes[UTF8_LONGEST];
        uint32_t decoded[2];
        Utf8Decoder decoder = {0};
        unsigned count = 0;
        for (size_t i = 0, size = utf8_encode(character, bytes); i < size; i++)
            count += utf8_decode(&decoder, bytes[i], decoded);
        REQUIRE(count == 1 && decoded[0] == character);
    }
}

TEST(sequences_move_the_cursor_and_erase) {
    CHECK_STRING(screen_after("\e[2;3Ha\e[Ab\e[2Bc\e[9Dd\e[99;99He"), "   b|  a|d   c|                   e|");
    CHECK_STRING(screen_after("abcdef\e[3G\e[K\nabcdef\e[3G\e[1K\nabc\e[2K"), "ab|   def|||");
    CHECK_STRING(screen_after("aa\nbb\ncc\e[2;2H\e[J"), "aa|b|||");
    CHECK_STRING(screen_after("aa\nbb\ncc\e[2;1H\e[1J"), "| b|cc||");
    CHECK_STRING(screen_after("a\e7bc\n\e8x\e[sy\e[uz"), "axz||||");
}

TEST(unknown_sequences_show_nothing) {
    CHECK_STRING(screen_after("a\e]0;title\ab\e]8;;link\e\\c\e(Bd\e[?1049he\e[99999999999zf"), "abcdef||||");
    CHECK_STRING(screen_after("\e]never ended\nb"), "|b|||");
}

TEST(renditions_give_colors) {
    screen_after("\e[31;44ma\e[1mb\e[7mc\e[0md\e[38;5;200;48;2;255;0;0me\e[92;49mf");
    static const uint8_t expected[][2] = {{1, 4}, {9, 4}, {4, 9}, {7, 0}, {200, 196}, {10, 0}, {0, 7}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) { // the last is the cursor
        CHECK_EQUAL(cells[i].foreground, expected[i][0]);
        CHECK_EQUAL(cells[i].background, expected[i][1]);
    }
    CHECK_EQUAL(terminal_color(196), 0xFF0000);
    CHECK_EQUAL(terminal_color(67), 0x5F87AF);
    CHECK_EQUAL(terminal_color(255), 0xEEEEEE);
}

TEST(scrolling_back_keeps_its_place_and_stops_at_the_oldest_line) {
    start("1\n2\n3\n4\n5\n6");
    terminal_scroll(&terminal, 1);
    CHECK_STRING(screen(), "2|3|4|5      1 more below|");
    show("\n7\n8");
    CHECK_STRING(screen(), "2|3|4|5      3 more below|");
    show("\n9\n10\n11\n12\n13");
    terminal_scroll(&terminal, INT_MAX);
    CHECK_STRING(screen(), "4|5|6|7      6 more below|");
    terminal_scroll(&terminal, INT_MIN);
    CHECK_STRING(screen(), "10|11|12|13|");
}

TEST(clearing_the_screen_keeps_its_text_to_scroll_back_to) {
    CHECK_STRING(screen_after("1\n2\e[H\e[2J3"), "3||||");
    terminal_scroll(&terminal, INT_MAX);
    CHECK_STRING(screen(), "1|2|3|       2 more below|");
}

TEST(an_interruption_is_readable_whatever_came_before) {
    start("a\nb\e[H\e[30m\e]");
    terminal_interrupt(&terminal);
    show("panic");
    CHECK_STRING(screen(), "a|b|panic||");
    CHECK_EQUAL(cells[2 * COLUMNS].foreground, PALETTE_WHITE);
}

TEST(no_output_takes_the_cursor_off_the_screen) {
    static const char alphabet[] = "\e\e\e[[[[;;0123489ABCDEFGHJKXdmsuc?]\b\t\n\r xxxxxxxx\xC3\xA9";
    unsigned seed = 1;
    start("");
    for (unsigned i = 0; i < 200000; i++) {
        terminal_write(&terminal, &alphabet[rand_r(&seed) % sizeof alphabet], 1);
        REQUIRE(terminal.row < ROWS && terminal.column <= COLUMNS);
        REQUIRE(terminal_line(&terminal, terminal.row)->length <= COLUMNS);
    }
}

// Input, from the bytes of a serial line to what the program reads and the user sees

static LineEditor editor;
static char delivered[2 * LINE_LIMIT];

static void echo(const void *text, size_t size) {
    terminal_write(&terminal, text, size);
}

static void deliver(const void *bytes, size_t size) {
    size_t length = strlen(delivered);
    snprintf(delivered + length, sizeof delivered - length, "<%.*s>", (int)size, (const char *)bytes);
}

static void press(KeyEvent event) {
    line_editor_press(&editor, event);
}

static void type(uint32_t character) {
    line_editor_type(&editor, character);
}

static const char *input_after(const char *bytes) {
    TerminalKeys keys = {.press = press, .type = type};
    editor = (LineEditor){.echo = echo, .deliver = deliver};
    delivered[0] = '\0';
    start("> ");
    for (; *bytes; bytes++)
        terminal_keys_receive(&keys, *bytes);
    return delivered;
}

TEST(a_line_is_delivered_at_any_kind_of_enter) {
    CHECK_STRING(input_after("a\rb\nc\r\n\nd"), "<a\n><b\n><c\n><\n>");
    CHECK_STRING(input_after("a\tb\r"), "<a\tb\n>");
}

TEST(control_d_delivers_a_part_and_then_the_end) {
    CHECK_STRING(input_after("ab\x04\x04"), "<ab><>");
}

TEST(a_line_can_be_edited) {
    CHECK_STRING(input_after("\177hé€\177llo\e[D\e[D\e[3~\e[HX\eOF!\r"), "<Xhélo!\n>");
    CHECK_STRING(screen(), "> Xhélo!||||");
    CHECK_STRING(input_after("one two  \027three\rgone\x15\e[A\e[1;5D\x0B\r"), "<one three\n><one thre\n>");
    CHECK_STRING(screen(), "> one three|one thre|||");
}

TEST(editing_crosses_a_wrap) {
    CHECK_STRING(input_after("abcdefghijklmnopqrstu\x01\e[3~\x05\x7F\x7F\x7F!\r"), "<bcdefghijklmnopqr!\n>");
    CHECK_STRING(screen(), "> bcdefghijklmnopqr!||||");
}

TEST(a_line_beyond_the_limit_loses_nothing) {
    char line[LINE_LIMIT + 3] = {0};
    memset(line, 'x', LINE_LIMIT);
    memcpy(line + LINE_LIMIT, "y\r", 3);
    const char *input = input_after(line);
    CHECK_EQUAL(strspn(input + 1, "x"), LINE_LIMIT);
    CHECK_STRING(input + 1 + LINE_LIMIT, "><y\n>");
}

// Output to a serial line

static SerialQueue queue;

static const char *drain_queue(void) {
    static char text[2 * SERIAL_QUEUE_SIZE];
    size_t size = 0;
    for (uint8_t byte; serial_queue_take(&queue, &byte);)
        text[size++] = (char)byte;
    text[size] = '\0';
    return text;
}

TEST(a_slow_serial_line_is_told_what_it_missed) {
    CHECK_EQUAL(serial_queue_add(&queue, "a\n\nb", 4), 4);
    CHECK_STRING(drain_queue(), "a\r\n\r\nb");
    while (serial_queue_add(&queue, "1234567\n", 8) == 8)
        continue;
    serial_queue_skip(&queue);
    CHECK_EQUAL(serial_queue_add(&queue, "end", 3), 3);
    const char *text = drain_queue(), *start = "\r\n[16392 bytes skipped]\r\n1234567\r\n";
    CHECK(strncmp(text, start, strlen(start)) == 0);
    CHECK_STRING(text + strlen(text) - 6, "7\r\nend");
    CHECK(serial_queue_is_empty(&queue));
}
