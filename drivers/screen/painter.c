#include "drivers/screen/painter.h"

#include <string.h>

enum { LEFTMOST_DOT = 0x8000 };

void painter_initialize(Painter *painter, const Framebuffer *framebuffer, PixelWriter *put) {
    painter->framebuffer = framebuffer;
    painter->put = put;
    painter->width = MIN(framebuffer->width, PAINTER_WIDTH_LIMIT);
    painter->height = MIN(framebuffer->height, PAINTER_HEIGHT_LIMIT);
    painter->font = font_for_screen(painter->width, painter->height);
    painter->columns = MIN(painter->width / font_cell_width(&painter->font), TERMINAL_COLUMN_LIMIT);
    painter->rows = MIN(painter->height / font_cell_height(&painter->font), TERMINAL_ROW_LIMIT);
    painter->showing = SHOWING_UNKNOWN;
}

static void fill(Pixel *pixels, unsigned count, Pixel pixel) {
    for (unsigned i = 0; i < count; i++)
        pixels[i] = pixel;
}

// Sets the pixels of the dots, and leaves the others.
static void draw_dots(Pixel *pixels, uint16_t dots, unsigned scale, Pixel pixel) {
    for (; dots; dots <<= 1, pixels += scale)
        if (dots & LEFTMOST_DOT)
            fill(pixels, scale, pixel);
}

// Cells

// A cell, made ready once for all of its lines.
typedef struct {
    const uint16_t *glyph;
    Pixel foreground, background;
} Stamp;

static bool are_equal(Cell first, Cell second) {
    return first.character == second.character && first.foreground == second.foreground &&
           first.background == second.background;
}

static void prepare_stamps(const Painter *painter, const Cell *cells, unsigned count, Stamp *stamps) {
    for (unsigned i = 0; i < count; i++) {
        if (i > 0 && cells[i].foreground == cells[i - 1].foreground &&
            cells[i].background == cells[i - 1].background) {
            stamps[i] = stamps[i - 1];
        } else {
            stamps[i].foreground =
                framebuffer_encode(painter->framebuffer, terminal_color(cells[i].foreground));
            stamps[i].background =
                framebuffer_encode(painter->framebuffer, terminal_color(cells[i].background));
        }
        stamps[i].glyph = font_glyph(&painter->font, cells[i].character);
    }
}

static void draw_cells(Painter *painter, unsigned row, unsigned column, const Cell *cells, unsigned count) {
    const Font *font = &painter->font;
    unsigned width = font_cell_width(font), height = font_cell_height(font);
    Stamp stamps[TERMINAL_COLUMN_LIMIT];
    prepare_stamps(painter, cells, count, stamps);
    for (unsigned y = 0; y < height; y++) {
        for (unsigned i = 0, glyph_row = y / font->scale; i < count; i++) {
            fill(&painter->line[i * width], width, stamps[i].background);
            draw_dots(&painter->line[i * width], stamps[i].glyph[glyph_row], font->scale,
                      stamps[i].foreground);
        }
        painter->put(painter->framebuffer, column * width, row * height + y, painter->line, count * width);
    }
}

// Black is zero in every format.
static void clear(Painter *painter) {
    memset(painter->line, 0, painter->width * sizeof(Pixel));
    for (unsigned y = 0; y < painter->height; y++)
        painter->put(painter->framebuffer, 0, y, painter->line, painter->width);
    for (unsigned i = 0; i < painter->rows * painter->columns; i++)
        painter->shown[i] = (Cell){' ', PALETTE_WHITE, PALETTE_BLACK};
}

void painter_show_cells(Painter *painter, const Cell *cells) {
    if (painter->showing != SHOWING_CELLS)
        clear(painter);
    painter->showing = SHOWING_CELLS;
    for (unsigned row = 0; row < painter->rows; row++, cells += painter->columns) {
        Cell *shown = &painter->shown[row * painter->columns];
        unsigned start = 0, end = painter->columns;
        while (start < end && are_equal(cells[start], shown[start]))
            start++;
        while (start < end && are_equal(cells[end - 1], shown[end - 1]))
            end--;
        if (start < end)
            draw_cells(painter, row, start, &cells[start], end - start);
        memcpy(&shown[start], &cells[start], (end - start) * sizeof(Cell));
    }
}

// Pictures

Picture painter_picture(const Painter *painter, Shape *shapes, size_t capacity) {
    return (Picture){painter->width,
                     painter->height,
                     font_cell_width(&painter->font),
                     font_cell_height(&painter->font),
                     shapes,
                     0,
                     capacity};
}

static uint64_t mix(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 29;
}

static void digest_bands(const Picture *picture, uint64_t *digests) {
    _Static_assert(sizeof(Shape) == 2 * sizeof(uint64_t), "a shape has no padding");
    for (const Shape *shape = picture->shapes; shape < picture->shapes + picture->count; shape++) {
        uint64_t words[2];
        memcpy(words, shape, sizeof words);
        for (int band = shape->y / BAND_HEIGHT; band * BAND_HEIGHT < shape->y + shape->height; band++)
            digests[band] = mix(mix(digests[band], words[0]), words[1]);
    }
}

static void draw_shape(const Painter *painter, const Shape *shape, Pixel *band, int band_top) {
    int top = MAX(shape->y, band_top), bottom = MIN(shape->y + shape->height, band_top + BAND_HEIGHT);
    if (top >= bottom)
        return;
    Pixel pixel = framebuffer_encode(painter->framebuffer, shape->color);
    const uint16_t *glyph = shape->character ? font_glyph(&painter->font, shape->character) : NULL;
    unsigned scale = shape->height / painter->font.height;
    for (int y = top; y < bottom; y++) {
        Pixel *pixels = &band[(y - band_top) * painter->width + shape->x];
        if (glyph)
            draw_dots(pixels, glyph[(y - shape->y) / scale], scale, pixel);
        else
            fill(pixels, shape->width, pixel);
    }
}

static void draw_band(const Painter *painter, const Picture *picture, Pixel *band, unsigned top) {
    memset(band, 0, BAND_HEIGHT * painter->width * sizeof *band);
    for (size_t i = 0; i < picture->count; i++)
        draw_shape(painter, &picture->shapes[i], band, top);
    for (unsigned y = top; y < MIN(top + BAND_HEIGHT, painter->height); y++)
        painter->put(painter->framebuffer, 0, y, &band[(y - top) * painter->width], painter->width);
}

void painter_show_picture(Painter *painter, const Picture *picture, Pixel *band) {
    uint64_t digests[COUNT_OF(painter->band_digests)] = {0};
    digest_bands(picture, digests);
    for (unsigned index = 0; index * BAND_HEIGHT < painter->height; index++)
        if (painter->showing != SHOWING_PICTURE || digests[index] != painter->band_digests[index])
            draw_band(painter, picture, band, index * BAND_HEIGHT);
    memcpy(painter->band_digests, digests, sizeof digests);
    painter->showing = SHOWING_PICTURE;
}
