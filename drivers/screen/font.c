#include "drivers/screen/font.h"

#include "kernel/utf8.h"

enum { WANTED_COLUMNS = 100, WANTED_ROWS = 42 };

static const uint16_t small[] = {
#include "build/fonts/u16b.inc"
};
static const uint16_t medium[] = {
#include "build/fonts/u24b.inc"
};
static const uint16_t large[] = {
#include "build/fonts/u32b.inc"
};

#define FONT(table, height, scale) \
    { table, COUNT_OF(table) / ((height) + 1), (height) / 2, height, scale }

static const Font fonts[] = {FONT(small, 16, 1),  FONT(medium, 24, 1), FONT(large, 32, 1),
                             FONT(medium, 24, 2), FONT(large, 32, 2),  FONT(large, 32, 3)};

Font font_for_screen(unsigned width, unsigned height) {
    const Font *font = &fonts[COUNT_OF(fonts) - 1];
    while (font > fonts &&
           (width / font_cell_width(font) < WANTED_COLUMNS || height / font_cell_height(font) < WANTED_ROWS))
        font--;
    return *font;
}

static const uint16_t *find_glyph(const Font *font, uint32_t character) {
    for (unsigned low = 0, high = font->glyph_count; low < high;) {
        unsigned middle = (low + high) / 2;
        const uint16_t *entry = &font->table[middle * (font->height + 1)];
        if (*entry == character)
            return entry + 1;
        if (*entry < character)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const uint16_t *font_glyph(const Font *font, uint32_t character) {
    return find_glyph(font, character) ?: find_glyph(font, REPLACEMENT_CHARACTER);
}
