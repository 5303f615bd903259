// What a terminal on a serial line sends, turned back into keys.
#pragma once

#include "drivers/keyboard.h"
#include "kernel/utf8.h"

// Ready when its two functions are set and the rest is zeroed.
typedef struct {
    void (*press)(KeyEvent event);
    void (*type)(uint32_t character); // for what lies beyond ASCII
    Utf8Decoder decoder;
    uint32_t previous;
    bool is_in_sequence, has_parameter;
    unsigned parameter;
} TerminalKeys;

void terminal_keys_receive(TerminalKeys *keys, uint8_t byte);
