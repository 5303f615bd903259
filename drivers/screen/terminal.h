// The text of a terminal, with the lines that have scrolled off it. It reads UTF-8 and the common control
// sequences of ECMA-48, and draws nothing. Its user locks it.
//
// Each field is in range at every moment, so a panic may go on writing where a frozen core left off.
#pragma once

#include "kernel/display.h"
#include "kernel/utf8.h"

enum { TERMINAL_COLUMN_LIMIT = 256, TERMINAL_ROW_LIMIT = 128, TERMINAL_PARAMETER_LIMIT = 16 };

// Colors are numbers in xterm's palette of 256.
enum { PALETTE_BLACK = 0, PALETTE_WHITE = 7, PALETTE_BRIGHT = 8 };

typedef struct {
    uint16_t character;
    uint8_t foreground, background;
} Cell;

typedef struct {
    uint16_t length; // the cells from here on are blank, whatever they hold
    bool is_wrapped; // the text ran over into the next line
    Cell cells[];
} TerminalLine;

#define TERMINAL_STORAGE_SIZE(columns, lines) ((sizeof(TerminalLine) + (columns) * sizeof(Cell)) * (lines))

typedef struct {
    uint8_t foreground, background;
    bool is_bold, is_reversed;
} Pen;

typedef enum {
    READING_TEXT,
    READING_ESCAPE,
    READING_INTERMEDIATE,
    READING_SEQUENCE,
    READING_STRING
} ReadingState;

typedef struct {
    char *storage;
    unsigned columns, rows, line_capacity;
    uint64_t top;           // how many lines have scrolled off; the storage is a ring
    unsigned column, row;   // `column` equals `columns` while a wrap is due
    unsigned scrolled_back; // by how many lines the user looks back
    unsigned saved_column, saved_row;
    bool is_cursor_hidden;
    Pen pen;

    Utf8Decoder decoder;
    ReadingState state;
    bool is_private; // the sequence is not one of the standard's
    unsigned parameters[TERMINAL_PARAMETER_LIMIT], parameter_index;
} Terminal;

// `storage` is zeroed, and has TERMINAL_STORAGE_SIZE for at least `rows` lines.
void terminal_initialize(Terminal *terminal, void *storage, unsigned columns, unsigned rows, unsigned lines);
// A line feed also returns the carriage.
void terminal_write(Terminal *terminal, const void *bytes, size_t size);
// Forgets any unfinished sequence and the colors, and shows a fresh line below all text.
void terminal_interrupt(Terminal *terminal);
// Back if `lines` is positive, as far as there is text. The place is kept while more is written.
void terminal_scroll(Terminal *terminal, int lines);
// What the user should see: `rows` times `columns` cells, with the cursor.
void terminal_look(const Terminal *terminal, Cell *cells);

Color terminal_color(uint8_t number);

// For terminal_sequences.c.
TerminalLine *terminal_line(const Terminal *terminal, unsigned row);
void terminal_feed_line(Terminal *terminal);
void terminal_erase(Terminal *terminal, unsigned row, unsigned start, unsigned end);
// Takes the next character of an escape sequence.
void terminal_continue_sequence(Terminal *terminal, uint32_t character);

#define DEFAULT_PEN ((Pen){.foreground = PALETTE_WHITE, .background = PALETTE_BLACK})
