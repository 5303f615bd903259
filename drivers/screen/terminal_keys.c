#include "drivers/screen/terminal_keys.h"

#include <ctype.h>

enum { DELETE = 0x7F, CONTROL_BIT = 0x40 };

static void press(const TerminalKeys *keys, unsigned key, unsigned modifiers) {
    keys->press((KeyEvent){.key = key, .modifiers = modifiers});
}

// The sequences of xterm, and of the VT220 for those that end in a tilde.
static unsigned key_of_sequence(uint32_t final, unsigned parameter) {
    static const uint16_t lettered[] = {
        ['A'] = KEY_UP,  ['B'] = KEY_DOWN, ['C'] = KEY_RIGHT, ['D'] = KEY_LEFT,
        ['F'] = KEY_END, ['H'] = KEY_HOME, ['P'] = KEY_F1};
    static const uint16_t numbered[] = {[1] = KEY_HOME,    [3] = KEY_DELETE,    [4] = KEY_END,
                                        [5] = KEY_PAGE_UP, [6] = KEY_PAGE_DOWN, [11] = KEY_F1};
    if (final == '~')
        return parameter < COUNT_OF(numbered) ? numbered[parameter] : 0;
    return final < COUNT_OF(lettered) ? lettered[final] : 0;
}

static void continue_sequence(TerminalKeys *keys, uint32_t character) {
    if (character >= '@') {
        unsigned key = key_of_sequence(character, keys->parameter);
        keys->is_in_sequence = false;
        if (key)
            press(keys, key, 0);
    } else if (isdigit((int)character) && !keys->has_parameter) {
        keys->parameter = keys->parameter * 10 + character - '0';
    } else {
        keys->has_parameter = true;
    }
}

// Enter may come as CR, LF or both.
static void take_control(const TerminalKeys *keys, uint32_t character) {
    if (character == '\r' || (character == '\n' && keys->previous != '\r'))
        press(keys, KEY_ENTER, 0);
    else if (character == KEY_TAB || character == KEY_BACKSPACE)
        press(keys, character, 0);
    else if (character != '\n' && character != '\e')
        press(keys, tolower((int)character | CONTROL_BIT), MODIFIER_CONTROL);
}

static void take_character(TerminalKeys *keys, uint32_t character) {
    keys->is_in_sequence &= character >= ' ';
    if (keys->is_in_sequence) {
        continue_sequence(keys, character);
    } else if (keys->previous == '\e' && (character == '[' || character == 'O')) {
        keys->is_in_sequence = true;
        keys->has_parameter = false;
        keys->parameter = 0;
    } else if (character < ' ') {
        take_control(keys, character);
    } else if (character <= DELETE) {
        press(keys, character == DELETE ? KEY_BACKSPACE : character, 0);
    } else {
        keys->type(character);
    }
    keys->previous = character;
}

void terminal_keys_receive(TerminalKeys *keys, uint8_t byte) {
    uint32_t characters[2];
    unsigned count = utf8_decode(&keys->decoder, byte, characters);
    for (unsigned i = 0; i < count; i++)
        take_character(keys, characters[i]);
}
