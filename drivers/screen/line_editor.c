#include "drivers/screen/line_editor.h"

#include <string.h>

#include "kernel/utf8.h"

// Each character takes one column, a tab too.
static void echo_character(const LineEditor *editor, uint32_t character) {
    char bytes[UTF8_LONGEST];
    editor->echo(bytes, utf8_encode(character < ' ' ? ' ' : character, bytes));
}

static void echo_repeatedly(const LineEditor *editor, char character, size_t count) {
    while (count-- > 0)
        editor->echo(&character, 1);
}

static void move_to(LineEditor *editor, size_t position) {
    for (; editor->cursor > position; editor->cursor--)
        editor->echo("\b", 1);
    for (; editor->cursor < position; editor->cursor++)
        echo_character(editor, editor->line.characters[editor->cursor]);
}

// Puts `count` characters in place of those from `start` to `end`, and the cursor after them.
static void replace(LineEditor *editor, size_t start, size_t end, const uint32_t *characters, size_t count) {
    EditedLine *line = &editor->line;
    size_t old_length = line->length;
    move_to(editor, start);
    memmove(&line->characters[start + count], &line->characters[end],
            (old_length - end) * sizeof *characters);
    for (size_t i = 0; i < count; i++)
        line->characters[start + i] = characters[i];
    line->length = old_length - (end - start) + count;
    move_to(editor, line->length);
    size_t vacated = old_length - MIN(old_length, line->length);
    echo_repeatedly(editor, ' ', vacated);
    echo_repeatedly(editor, '\b', vacated);
    move_to(editor, start + count);
}

static void erase(LineEditor *editor, size_t start, size_t end) {
    if (start < end)
        replace(editor, start, end, NULL, 0);
}

void line_editor_abandon(LineEditor *editor) {
    move_to(editor, editor->line.length);
    editor->line.length = editor->cursor = 0;
}

static void finish(LineEditor *editor, bool ends_line) {
    char bytes[LINE_LIMIT * UTF8_LONGEST + 1];
    size_t size = 0;
    for (size_t i = 0; i < editor->line.length; i++)
        size += utf8_encode(editor->line.characters[i], &bytes[size]);
    if (size > 0)
        editor->previous = editor->line;
    line_editor_abandon(editor);
    if (ends_line) {
        bytes[size++] = '\n';
        editor->echo("\n", 1);
    }
    editor->deliver(bytes, size);
}

void line_editor_type(LineEditor *editor, uint32_t character) {
    if (editor->line.length == LINE_LIMIT)
        finish(editor, false);
    replace(editor, editor->cursor, editor->cursor, &character, 1);
}

static size_t start_of_word(const LineEditor *editor) {
    size_t start = editor->cursor;
    while (start > 0 && editor->line.characters[start - 1] <= ' ')
        start--;
    while (start > 0 && editor->line.characters[start - 1] > ' ')
        start--;
    return start;
}

static void press_with_control(LineEditor *editor, unsigned key) {
    switch (key) {
    case 'a': move_to(editor, 0); break;
    case 'd': finish(editor, false); break;
    case 'e': move_to(editor, editor->line.length); break;
    case 'k': erase(editor, editor->cursor, editor->line.length); break;
    case 'u': erase(editor, 0, editor->cursor); break;
    case 'w': erase(editor, start_of_word(editor), editor->cursor); break;
    default: break;
    }
}

static void press_alone(LineEditor *editor, unsigned key) {
    size_t cursor = editor->cursor, length = editor->line.length;
    size_t before = cursor - (cursor > 0), after = cursor + (cursor < length);
    switch (key) {
    case KEY_ENTER: finish(editor, true); break;
    case KEY_BACKSPACE: erase(editor, before, cursor); break;
    case KEY_DELETE: erase(editor, cursor, after); break;
    case KEY_LEFT: move_to(editor, before); break;
    case KEY_RIGHT: move_to(editor, after); break;
    case KEY_HOME: move_to(editor, 0); break;
    case KEY_END: move_to(editor, length); break;
    case KEY_UP: replace(editor, 0, length, editor->previous.characters, editor->previous.length); break;
    case KEY_DOWN: erase(editor, 0, length); break;
    case KEY_TAB:
    case ' ' ... '~': line_editor_type(editor, key); break;
    default: break;
    }
}

void line_editor_press(LineEditor *editor, KeyEvent event) {
    if (event.modifiers & MODIFIER_CONTROL)
        press_with_control(editor, event.key);
    else if (!(event.modifiers & (MODIFIER_ALT | MODIFIER_LOGO)))
        press_alone(editor, event.key);
}
