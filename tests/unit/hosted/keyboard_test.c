#include "drivers/keyboard_layout.h"
#include "drivers/ps2_scan_codes.h"
#include "kernel/clock.h"
#include "kernel/thread.h"
#include "tests/unit/test.h"

enum { LEFT_SHIFT = 0x2a, RELEASED = 0x80 };

static ScanCodeDecoder decoder;

static void send(const char *codes) {
    for (; *codes; codes++)
        ps2_decode(&decoder, *codes);
}

// With no modifiers or repeats, the value is the key.
static unsigned next_event(void) {
    KeyEvent event;
    while (keyboard_read(&event, 0))
        if (!event.is_repeat)
            return event.key | event.modifiers << 16;
    return 0;
}

static void expect_row(uint8_t first_code, const char *characters) {
    for (uint8_t code = first_code; *characters; code++) {
        send((char[]){code, code | RELEASED, 0});
        CHECK_EQUAL(next_event() & 0xffff, *characters++);
    }
}

TEST(every_ps2_key_types_what_is_printed_on_it) {
    expect_row(0x01, "\0331234567890-=\b\tqwertyuiop[]\n");
    expect_row(0x1e, "asdfghjkl;'`");
    expect_row(0x2b, "\\zxcvbnm,./");
    send("\x45\xc5"); // Num Lock
    expect_row(0x47, "789-456+1230.");
    send("\x45\xc5");
    expect_row(0x37, "*");
    expect_row(0x39, " ");
    ps2_decode(&decoder, LEFT_SHIFT);
    expect_row(0x02, "!@#$%^&*()_+\b\tQWERTYUIOP{}\n");
    expect_row(0x1e, "ASDFGHJKL:\"~");
    expect_row(0x2b, "|ZXCVBNM<>?");
    ps2_decode(&decoder, LEFT_SHIFT | RELEASED);
    for (unsigned i = 0; i < 12; i++) {
        uint8_t code = i < 10 ? 0x3b + i : 0x57 + i - 10;
        send((char[]){code, code | RELEASED, 0});
        CHECK_EQUAL(next_event(), KEY_F1 + i);
    }
}

TEST(ps2_keys_of_several_bytes) {
    static const struct {
        const char *codes;
        unsigned event;
    } cases[] = {
        {"\xe0\x2a\xe0\x4b\xe0\xcb\xe0\xaa", KEY_LEFT}, // as sent under Num Lock
        {"\xe0\x49\xe0\xc9", KEY_PAGE_UP},
        {"\xe0\x1c\xe0\x9c", KEY_ENTER},
        {"\xe1\x1d\x45\xe1\x9d\xc5", KEY_PAUSE},
        {"\xe0\x1d\xe0\x38\x2e\xae\xe0\xb8\xe0\x9d", 'c' | (MODIFIER_CONTROL | MODIFIER_ALT) << 16},
        {"\x4f\xcf", KEY_END},                             // the keypad, without Num Lock
        {"\x3a\x3a\x3a\xba\x1e\x1e\x1e\x9e\x3a\xba", 'A'}, // the keyboard's own repeats count for nothing
        {"\x3a\xba\x02\x82\x3a\xba", '1'},
        {"\xfa\xfe\xaa\xff\x1e\x9e", 'a'}, // answers to commands
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        send(cases[i].codes);
        CHECK_EQUAL(next_event(), cases[i].event);
        CHECK_EQUAL(next_event(), 0);
    }
}

TEST(the_last_key_held_repeats_until_it_is_released) {
    KeyEvent event;
    send("\x1e\x30\x9e");
    CHECK(keyboard_read(&event, 0) && event.key == 'a' && keyboard_read(&event, 0) && event.key == 'b');
    CHECK(keyboard_read(&event, DEADLINE_NEVER) && event.key == 'b' && event.is_repeat);
    send("\x2a");
    CHECK(keyboard_read(&event, DEADLINE_NEVER) && event.key == 'B' && event.is_repeat);
    send("\xb0\xaa");
    CHECK(!keyboard_read(&event, clock_monotonic() + 100 * MILLISECOND));
}

TEST(the_reader_of_keys_can_be_woken) {
    KeyEvent event;
    keyboard_wake_reader();
    CHECK(!keyboard_read(&event, DEADLINE_NEVER));
}

TEST(a_full_queue_keeps_the_first_keys) {
    send("\x1e\x9e");
    for (unsigned i = 0; i < 1000; i++)
        send("\x30\xb0");
    CHECK_EQUAL(next_event(), 'a');
    unsigned count = 0;
    while (next_event() == 'b')
        count++;
    CHECK(count >= 100 && count < 1000);
}
