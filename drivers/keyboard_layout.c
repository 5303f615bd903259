#include "drivers/keyboard_layout.h"

enum {
    USAGE_A = 0x04,
    USAGE_1 = 0x1e,
    USAGE_F1 = 0x3a, // from here to Num Lock, KeyEvent's keys are in the same order
    USAGE_KEYPAD_SLASH = 0x54,
    USAGE_KEYPAD_1 = 0x59,
    USAGE_SECOND_BACKSLASH = 0x64, // beside the left Shift of a European keyboard
};

static uint16_t keypad_key(unsigned index, bool types_digits) {
    static const uint16_t movements[] = {KEY_END,  KEY_DOWN, KEY_PAGE_DOWN, KEY_LEFT,   0,         KEY_RIGHT,
                                         KEY_HOME, KEY_UP,   KEY_PAGE_UP,   KEY_INSERT, KEY_DELETE};
    return types_digits ? "1234567890."[index] : movements[index];
}

uint16_t keyboard_layout_key(uint8_t usage, bool is_shifted, unsigned locks) {
    static const char plain[] = "1234567890\n\033\b\t -=[]\\\\;'`,./";
    static const char shifted[] = "!@#$%^&*()\n\033\b\t _+{}||:\"~<>?";
    _Static_assert(sizeof plain - 1 == USAGE_CAPS_LOCK - USAGE_1 && sizeof shifted == sizeof plain,
                   "a key each");
    _Static_assert(KEY_UP - KEY_F1 == USAGE_NUM_LOCK - 1 - USAGE_F1, "a key each");

    if (usage < USAGE_A || usage == USAGE_CAPS_LOCK || usage == USAGE_NUM_LOCK ||
        usage > USAGE_SECOND_BACKSLASH)
        return 0;
    if (usage < USAGE_1)
        return (is_shifted != !!(locks & LOCK_CAPS) ? 'A' : 'a') + usage - USAGE_A;
    if (usage < USAGE_F1)
        return (is_shifted ? shifted : plain)[usage - USAGE_1];
    if (usage < USAGE_KEYPAD_SLASH)
        return KEY_F1 + usage - USAGE_F1;
    if (usage < USAGE_KEYPAD_1)
        return "/*-+\n"[usage - USAGE_KEYPAD_SLASH];
    if (usage < USAGE_SECOND_BACKSLASH)
        return keypad_key(usage - USAGE_KEYPAD_1, locks & LOCK_NUM && !is_shifted);
    return is_shifted ? '|' : '\\';
}
