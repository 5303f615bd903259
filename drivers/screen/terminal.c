#include "drivers/screen/terminal.h"

#include <stdio.h>

enum { TAB_WIDTH = 8, CANCEL = 0x18, SUBSTITUTE = 0x1A, DELETE = 0x7F };

static const Cell blank = {' ', PALETTE_WHITE, PALETTE_BLACK};

void terminal_initialize(Terminal *terminal, void *storage, unsigned columns, unsigned rows, unsigned lines) {
    *terminal = (Terminal){storage, columns, rows, lines, .pen = DEFAULT_PEN};
}

static TerminalLine *line_at(const Terminal *terminal, uint64_t number) {
    size_t index = number % terminal->line_capacity;
    return (TerminalLine *)(terminal->storage + TERMINAL_STORAGE_SIZE(terminal->columns, index));
}

TerminalLine *terminal_line(const Terminal *terminal, unsigned row) {
    return line_at(terminal, terminal->top + row);
}

void terminal_scroll(Terminal *terminal, int lines) {
    int64_t kept = MIN(terminal->top, terminal->line_capacity - terminal->rows);
    terminal->scrolled_back = MIN(MAX((int64_t)terminal->scrolled_back + lines, 0), kept);
}

void terminal_feed_line(Terminal *terminal) {
    if (terminal->row + 1 < terminal->rows) {
        terminal->row++;
        return;
    }
    *terminal_line(terminal, terminal->rows) = (TerminalLine){0};
    terminal->top++;
    if (terminal->scrolled_back > 0)
        terminal_scroll(terminal, 1);
}

static Cell cell_of(Pen pen, uint32_t character) {
    uint8_t ink = pen.foreground + (pen.is_bold && pen.foreground < PALETTE_BRIGHT ? PALETTE_BRIGHT : 0);
    return pen.is_reversed ? (Cell){character, pen.background, ink} : (Cell){character, ink, pen.background};
}

// Returns the cell at `start`. The caller fills in those up to `end`.
static Cell *claim_cells(TerminalLine *line, unsigned start, unsigned end) {
    for (unsigned column = line->length; column < start; column++)
        line->cells[column] = blank;
    line->length = MAX(line->length, end);
    return &line->cells[start];
}

void terminal_erase(Terminal *terminal, unsigned row, unsigned start, unsigned end) {
    TerminalLine *line = terminal_line(terminal, row);
    line->is_wrapped &= end < terminal->columns;
    if (end >= line->length && terminal->pen.background == PALETTE_BLACK) {
        line->length = MIN(line->length, start);
        return;
    }
    Cell *cells = claim_cells(line, start, end);
    for (unsigned i = 0; i < end - start; i++)
        cells[i] = (Cell){' ', PALETTE_WHITE, terminal->pen.background};
}

// Moves the cursor over up to `*count` cells of one line, and returns the first.
static Cell *advance(Terminal *terminal, size_t *count) {
    if (terminal->column == terminal->columns) {
        terminal_line(terminal, terminal->row)->is_wrapped = true;
        terminal->column = 0;
        terminal_feed_line(terminal);
    }
    unsigned start = terminal->column;
    *count = MIN(*count, terminal->columns - start);
    terminal->column += *count;
    return claim_cells(terminal_line(terminal, terminal->row), start, terminal->column);
}

// It goes back over a wrap, so that a long line of input can be edited.
static void backspace(Terminal *terminal) {
    if (terminal->column > 0) {
        terminal->column--;
    } else if (terminal->row > 0 && terminal_line(terminal, terminal->row - 1)->is_wrapped) {
        terminal->row--;
        terminal->column = terminal->columns - 1;
    }
}

static void obey_control(Terminal *terminal, uint32_t character) {
    switch (character) {
    case '\b': backspace(terminal); break;
    case '\t':
        if (terminal->column < terminal->columns)
            terminal->column = MIN(align_up(terminal->column + 1, TAB_WIDTH), terminal->columns - 1);
        break;
    case '\n':
    case '\v':
    case '\f': terminal_feed_line(terminal); __attribute__((fallthrough));
    case '\r': terminal->column = 0; break;
    case '\e': terminal->state = READING_ESCAPE; break;
    case CANCEL:
    case SUBSTITUTE: terminal->state = READING_TEXT; break;
    default: break;
    }
}

// DEL and the C1 controls, combining accents, joiners and marks of direction, variation selectors, and the
// byte order mark.
static bool has_no_width(uint32_t character) {
    static const struct {
        uint16_t first, last;
    } ranges[] = {{DELETE, 0x9F}, {0x300, 0x36F}, {0x200B, 0x200F}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (character >= ranges[i].first && character <= ranges[i].last)
            return true;
    return false;
}

// A line feed ends a string too, so that stray binary output cannot hide all that follows.
static void take_character(Terminal *terminal, uint32_t character) {
    if (terminal->state == READING_STRING && (character == '\a' || character == '\n'))
        terminal->state = READING_TEXT;
    if (character < ' ')
        obey_control(terminal, character);
    else if (terminal->state != READING_TEXT)
        terminal_continue_sequence(terminal, character);
    else if (!has_no_width(character))
        *advance(terminal, &(size_t){1}) =
            cell_of(terminal->pen, character > UINT16_MAX ? REPLACEMENT_CHARACTER : character);
}

static bool is_plain(uint8_t byte) {
    return byte >= ' ' && byte < DELETE;
}

// The fast path: as much plain ASCII as fits on the line. Returns how much that is.
static size_t write_plain(Terminal *terminal, const uint8_t *bytes, size_t size) {
    size_t count = 1;
    while (count < MIN(size, terminal->columns) && is_plain(bytes[count]))
        count++;
    Cell *cells = advance(terminal, &count), cell = cell_of(terminal->pen, 0);
    for (size_t i = 0; i < count; i++) {
        cell.character = bytes[i];
        cells[i] = cell;
    }
    return count;
}

void terminal_write(Terminal *terminal, const void *bytes, size_t size) {
    for (const uint8_t *next = bytes, *end = next + size; next < end;) {
        if (is_plain(*next) && terminal->state == READING_TEXT && terminal->decoder.missing == 0) {
            next += write_plain(terminal, next, end - next);
            continue;
        }
        uint32_t characters[2];
        unsigned count = utf8_decode(&terminal->decoder, *next++, characters);
        for (unsigned i = 0; i < count; i++)
            take_character(terminal, characters[i]);
    }
}

void terminal_interrupt(Terminal *terminal) {
    terminal->decoder = (Utf8Decoder){0};
    terminal->state = READING_TEXT;
    terminal->pen = DEFAULT_PEN;
    terminal->scrolled_back = 0;
    terminal->column = 0;
    for (unsigned row = terminal->row; row < terminal->rows; row++)
        if (terminal_line(terminal, row)->length > 0)
            terminal->row = row;
    if (terminal_line(terminal, terminal->row)->length > 0)
        terminal_feed_line(terminal);
}

static Cell reversed(Cell cell) {
    return (Cell){cell.character, cell.background, cell.foreground};
}

static void label_scrolling(const Terminal *terminal, Cell *last_row) {
    char label[32];
    unsigned length = snprintf(label, sizeof label, " %u more below ", terminal->scrolled_back);
    for (unsigned i = 0; i < length && length <= terminal->columns; i++)
        last_row[terminal->columns - length + i] = (Cell){label[i], PALETTE_BLACK, PALETTE_WHITE};
}

void terminal_look(const Terminal *terminal, Cell *cells) {
    unsigned columns = terminal->columns;
    for (unsigned row = 0; row < terminal->rows; row++) {
        const TerminalLine *line = line_at(terminal, terminal->top - terminal->scrolled_back + row);
        for (unsigned column = 0; column < columns; column++)
            cells[row * columns + column] = column < line->length ? line->cells[column] : blank;
    }
    Cell *cursor = &cells[terminal->row * columns + MIN(terminal->column, columns - 1)];
    if (terminal->scrolled_back > 0)
        label_scrolling(terminal, &cells[(terminal->rows - 1) * columns]);
    else if (!terminal->is_cursor_hidden)
        *cursor = reversed(*cursor);
}
