// Edits the line that the user is typing, and echoes it. It moves the cursor only by backspaces and by
// printing, so it needs to know nothing of the terminal. Its user locks it.
#pragma once

#include "drivers/keyboard.h"

enum { LINE_LIMIT = 4096 };

typedef struct {
    uint32_t characters[LINE_LIMIT];
    size_t length;
} EditedLine;

typedef struct {
    void (*echo)(const void *text, size_t size);
    // Gets finished input, as UTF-8. A size of zero is the end of the input.
    void (*deliver)(const void *bytes, size_t size);
    EditedLine line, previous;
    size_t cursor;
} LineEditor;

// A line that is full is delivered as it is, so nothing is lost.
void line_editor_type(LineEditor *editor, uint32_t character);
// Ignores keys that mean nothing to it.
void line_editor_press(LineEditor *editor, KeyEvent event);
// Forgets the line, and leaves its echo.
void line_editor_abandon(LineEditor *editor);
