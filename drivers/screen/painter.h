// Turns a terminal's cells, or a picture, into runs of pixels. It remembers what the screen shows, and draws
// only what differs. It allocates nothing and takes no lock; one thread at a time uses a painter.
#pragma once

#include "drivers/screen/font.h"
#include "drivers/screen/framebuffer.h"
#include "drivers/screen/terminal.h"

// A larger screen is used only this far.
enum { PAINTER_WIDTH_LIMIT = 8192, PAINTER_HEIGHT_LIMIT = 8192 };
// A picture is drawn in bands of this many lines.
enum { BAND_HEIGHT = 16 };

typedef enum { SHOWING_UNKNOWN, SHOWING_CELLS, SHOWING_PICTURE } Showing;
typedef void PixelWriter(const Framebuffer *framebuffer, unsigned x, unsigned y, Pixel *pixels,
                         unsigned count);

typedef struct {
    const Framebuffer *framebuffer;
    PixelWriter *put;
    Font font;
    unsigned width, height, columns, rows;

    Showing showing;
    Cell shown[TERMINAL_ROW_LIMIT * TERMINAL_COLUMN_LIMIT];
    uint64_t band_digests[PAINTER_HEIGHT_LIMIT / BAND_HEIGHT];
    Pixel line[PAINTER_WIDTH_LIMIT];
} Painter;

void painter_initialize(Painter *painter, const Framebuffer *framebuffer, PixelWriter *put);
// `rows` times `columns` cells.
void painter_show_cells(Painter *painter, const Cell *cells);

// An empty picture of the screen's size.
Picture painter_picture(const Painter *painter, Shape *shapes, size_t capacity);
// `band` is room for BAND_HEIGHT lines of the painter's width.
void painter_show_picture(Painter *painter, const Picture *picture, Pixel *band);
