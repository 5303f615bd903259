// The console's font, Terminus, in a size that suits the screen. make/font.mk extracts it.
#pragma once

#include "kernel/base.h"

typedef struct {
    const uint16_t *table;
    unsigned glyph_count;
    unsigned width, height; // of a glyph
    unsigned scale;         // each of its dots is this many pixels wide and high
} Font;

// The largest that leaves 100 columns and 42 rows, or else the smallest.
Font font_for_screen(unsigned width, unsigned height);
// The glyph's rows, with the leftmost dot in the top bit. A character that the font lacks gets U+FFFD's.
const uint16_t *font_glyph(const Font *font, uint32_t character);

static inline unsigned font_cell_width(const Font *font) {
    return font->width * font->scale;
}

static inline unsigned font_cell_height(const Font *font) {
    return font->height * font->scale;
}
