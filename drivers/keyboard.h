// Key presses from every keyboard, USB or PS/2, as one stream in the US layout.
//
// An idle keyboard costs nothing: no timer runs unless a key is held.
#pragma once

#include "kernel/base.h"

// A key that types something is its ASCII character, after Shift, Caps Lock and Num Lock.
enum {
    KEY_BACKSPACE = '\b',
    KEY_TAB = '\t',
    KEY_ENTER = '\n',
    KEY_ESCAPE = 0x1b,
    KEY_F1 = 0x100, // F(N) is KEY_F1 + N - 1
    KEY_F12 = KEY_F1 + 11,
    KEY_PRINT_SCREEN,
    KEY_SCROLL_LOCK,
    KEY_PAUSE,
    KEY_INSERT,
    KEY_HOME,
    KEY_PAGE_UP,
    KEY_DELETE,
    KEY_END,
    KEY_PAGE_DOWN,
    KEY_RIGHT,
    KEY_LEFT,
    KEY_DOWN,
    KEY_UP,
};

enum { MODIFIER_CONTROL = 1, MODIFIER_SHIFT = 2, MODIFIER_ALT = 4, MODIFIER_LOGO = 8 };

// Control leaves the key as it is: Control-C is 'c' with MODIFIER_CONTROL.
typedef struct {
    uint16_t key;
    uint8_t modifiers;
    bool is_repeat;
} KeyEvent;

// Starts the PS/2 keyboard and USB. It may be called again. The PS/2 controller takes milliseconds to answer.
void keyboard_start(void);
// Also waits for what is plugged into USB, whose enumeration would disturb a measurement.
void keyboard_settle(void);
// Blocks until a key is pressed or repeats. Returns false at `deadline`, or after keyboard_wake_reader. Only
// ever called by one thread, whose permit it uses.
bool keyboard_read(KeyEvent *event, uint64_t deadline);
// Ends the reader's wait, or else its next. Never blocks.
void keyboard_wake_reader(void);

// For the self-check, after keyboard_start. usb_describe lists the keyboards on USB.
void keyboard_describe(int descriptor);

// For drivers, from a thread or an interrupt handler. A key is named by its usage on the keyboard page (HID
// Usage Tables 1.12, chapter 10). To press a key that is down, or release one that is up, does nothing.
void keyboard_report(uint8_t usage, bool is_down);
// LOCK_NUM and LOCK_CAPS, for the lights.
unsigned keyboard_locks(void);
