// Escape sequences and colors (ECMA-48, sections 5.4 and 8.3, and xterm's additions). A sequence that is not
// understood is read to its end, and has no effect.
#include "drivers/screen/terminal.h"

#include <string.h>

enum { PARAMETER_CEILING = 9999, MODE_SHOW_CURSOR = 25 };
enum { FIRST_OF_CUBE = 16, CUBE_SIDE = 6, FIRST_GRAY = 232 };

static unsigned cube_level(unsigned step) {
    return step ? 55 + 40 * step : 0;
}

static unsigned cube_step(unsigned level) {
    return level < 48 ? 0 : MAX((MIN(level, UINT8_MAX) - 35) / 40, 1);
}

Color terminal_color(uint8_t number) {
    static const Color named[FIRST_OF_CUBE] = {0x000000, 0xD9534F, 0x4CB860, 0xD9A62E, 0x4C84E0, 0xB76BD6,
                                               0x35B5C0, 0xD0D4DA, 0x767E8A, 0xFF7B72, 0x7BE88C, 0xFFD866,
                                               0x82B1FF, 0xDFA0FF, 0x70E4EC, 0xFFFFFF};
    if (number < FIRST_OF_CUBE)
        return named[number];
    if (number >= FIRST_GRAY)
        return (8 + 10 * (number - FIRST_GRAY)) * 0x010101;
    unsigned index = number - FIRST_OF_CUBE;
    return cube_level(index / CUBE_SIDE / CUBE_SIDE) << 16 | cube_level(index / CUBE_SIDE % CUBE_SIDE) << 8 |
           cube_level(index % CUBE_SIDE);
}

// What follows 38 or 48: "5;number" or "2;red;green;blue". Returns how many parameters that takes.
static unsigned read_color(const unsigned *parameters, unsigned count, uint8_t *color) {
    if (count >= 2 && parameters[0] == 5) {
        *color = parameters[1];
        return 2;
    }
    if (count >= 4 && parameters[0] == 2) {
        *color = FIRST_OF_CUBE +
                 (cube_step(parameters[1]) * CUBE_SIDE + cube_step(parameters[2])) * CUBE_SIDE +
                 cube_step(parameters[3]);
        return 4;
    }
    return count;
}

static void select_rendition(Pen *pen, const unsigned *parameters, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        unsigned code = parameters[i];
        switch (code) {
        case 0: *pen = DEFAULT_PEN; break;
        case 1:
        case 22: pen->is_bold = code == 1; break;
        case 7:
        case 27: pen->is_reversed = code == 7; break;
        case 30 ... 37: pen->foreground = code - 30; break;
        case 38: i += read_color(&parameters[i + 1], count - i - 1, &pen->foreground); break;
        case 39: pen->foreground = DEFAULT_PEN.foreground; break;
        case 40 ... 47: pen->background = code - 40; break;
        case 48: i += read_color(&parameters[i + 1], count - i - 1, &pen->background); break;
        case 49: pen->background = DEFAULT_PEN.background; break;
        case 90 ... 97: pen->foreground = code - 90 + PALETTE_BRIGHT; break;
        case 100 ... 107: pen->background = code - 100 + PALETTE_BRIGHT; break;
        default: break;
        }
    }
}

static void move_to(Terminal *terminal, int row, int column) {
    terminal->row = MIN((unsigned)MAX(row, 0), terminal->rows - 1);
    terminal->column = MIN((unsigned)MAX(column, 0), terminal->columns - 1);
}

typedef enum { TO_END, FROM_START, WHOLE } Extent;

static void erase_in_line(Terminal *terminal, Extent extent) {
    unsigned column = terminal->column, columns = terminal->columns;
    terminal_erase(terminal, terminal->row, extent == TO_END ? column : 0,
                   extent == FROM_START ? MIN(column + 1, columns) : columns);
}

// Clearing the whole screen first scrolls its text off, where it can still be read.
static void erase_in_page(Terminal *terminal, Extent extent) {
    unsigned cursor_row = terminal->row, used_rows = terminal->rows;
    while (used_rows > 0 && terminal_line(terminal, used_rows - 1)->length == 0)
        used_rows--;
    for (unsigned i = 0; extent == WHOLE && i < used_rows; i++) {
        terminal->row = terminal->rows - 1;
        terminal_feed_line(terminal);
    }
    terminal->row = cursor_row;
    erase_in_line(terminal, extent);
    for (unsigned row = 0; row < terminal->rows; row++)
        if ((row < cursor_row && extent != TO_END) || (row > cursor_row && extent != FROM_START))
            terminal_erase(terminal, row, 0, terminal->columns);
}

static void save_cursor(Terminal *terminal) {
    terminal->saved_row = terminal->row;
    terminal->saved_column = terminal->column;
}

static void restore_cursor(Terminal *terminal) {
    move_to(terminal, terminal->saved_row, terminal->saved_column);
}

static void obey_sequence(Terminal *terminal, uint32_t final) {
    const unsigned *parameters = terminal->parameters;
    int row = terminal->row, column = terminal->column, count = MAX(parameters[0], 1);
    switch (final) {
    case 'A': move_to(terminal, row - count, column); break;
    case 'B': move_to(terminal, row + count, column); break;
    case 'C': move_to(terminal, row, column + count); break;
    case 'D': move_to(terminal, row, column - count); break;
    case 'E': move_to(terminal, row + count, 0); break;
    case 'F': move_to(terminal, row - count, 0); break;
    case 'G': move_to(terminal, row, count - 1); break;
    case 'd': move_to(terminal, count - 1, column); break;
    case 'H':
    case 'f': move_to(terminal, count - 1, (int)parameters[1] - 1); break;
    case 'J':
        if (parameters[0] <= WHOLE)
            erase_in_page(terminal, parameters[0]);
        break;
    case 'K': erase_in_line(terminal, parameters[0]); break;
    case 'X':
        terminal_erase(terminal, row, column, MIN((unsigned)(column + count), terminal->columns));
        break;
    case 'm': select_rendition(&terminal->pen, parameters, terminal->parameter_index + 1); break;
    case 's': save_cursor(terminal); break;
    case 'u': restore_cursor(terminal); break;
    default: break;
    }
}

static void read_sequence(Terminal *terminal, uint32_t character) {
    unsigned *parameter = &terminal->parameters[terminal->parameter_index];
    if (character >= '0' && character <= '9') {
        *parameter = MIN(*parameter * 10 + character - '0', PARAMETER_CEILING);
    } else if (character == ';') {
        terminal->parameter_index = MIN(terminal->parameter_index + 1, TERMINAL_PARAMETER_LIMIT - 1);
    } else if (character < '@') {
        terminal->is_private = true;
    } else {
        terminal->state = READING_TEXT;
        if (!terminal->is_private)
            obey_sequence(terminal, character);
        else if ((character == 'h' || character == 'l') && terminal->parameters[0] == MODE_SHOW_CURSOR)
            terminal->is_cursor_hidden = character == 'l';
    }
}

static void reset(Terminal *terminal) {
    terminal->pen = DEFAULT_PEN;
    terminal->is_cursor_hidden = false;
    erase_in_page(terminal, WHOLE);
    move_to(terminal, 0, 0);
}

static void read_escape(Terminal *terminal, uint32_t character) {
    terminal->state = READING_TEXT;
    switch (character) {
    case '[':
        memset(terminal->parameters, 0, sizeof terminal->parameters);
        terminal->parameter_index = 0;
        terminal->is_private = false;
        terminal->state = READING_SEQUENCE;
        break;
    case ']':
    case 'P': terminal->state = READING_STRING; break;
    case ' ' ... '/': terminal->state = READING_INTERMEDIATE; break;
    case '7': save_cursor(terminal); break;
    case '8': restore_cursor(terminal); break;
    case 'c': reset(terminal); break;
    default: break;
    }
}

void terminal_continue_sequence(Terminal *terminal, uint32_t character) {
    if (terminal->state == READING_ESCAPE)
        read_escape(terminal, character);
    else if (terminal->state == READING_SEQUENCE)
        read_sequence(terminal, character);
    else if (terminal->state == READING_INTERMEDIATE && character >= '0')
        terminal->state = READING_TEXT;
}
