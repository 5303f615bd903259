// The parts of the live view. They draw a sample, and look at nothing else.
//
// Text lies on a grid of character cells, so the layout is the same at every density.
#pragma once

#include "jvm/view/sample.h"
#include "kernel/display.h"

enum {
    COLOR_BACKGROUND = 0x0E1218,
    COLOR_PANEL = 0x171D26,
    COLOR_TROUGH = 0x252E3B,
    COLOR_TEXT = 0xE2E7EE,
    COLOR_FAINT = 0x8793A3,
    COLOR_GREEN = 0x4CC77A,
    COLOR_AMBER = 0xF2C14E,
    COLOR_BLUE = 0x4C93F0,
    COLOR_VIOLET = 0xB583F2,
    COLOR_CYAN = 0x3FCBD6,
    COLOR_ORANGE = 0xF2904E,
    COLOR_RED = 0xF0595E,
};

// A box that is measured in cells.
typedef struct {
    Picture *picture;
    int column, row, columns, rows;
} Area;

// `status` may be empty.
void panels_draw(Picture *picture, const Sample *sample, const char *status);

// Each fills in a panel, whose first row holds its title at the left.
void panel_regions(Area area, const Sample *sample);
void panel_cores(Area area, const Sample *sample);
void panel_occupancy(Area area, const Sample *sample);
void panel_pauses(Area area, const Sample *sample);

// For the panels.

// A negative `columns` or `rows` stops that far short of the end, and zero at the end.
Area area_part(Area area, int column, int row, int columns, int rows);
Box area_box(Area area);
// These keep within the area. The first returns the column at which the text ends; the second ends it at
// the area's right edge, and returns the column at which it starts.
int area_print(Area area, int column, int row, Color color, const char *format, ...) PRINTF_LIKE(5);
int area_print_right(Area area, int row, Color color, const char *format, ...) PRINTF_LIKE(4);
// A square of color, two columns wide with its gap. Returns the column after that.
int area_swatch(Area area, int column, int row, Color color);

Color color_blend(Color from, Color to, unsigned percent);

typedef struct {
    char text[24];
} Figure;

Figure figure_of_bytes(size_t bytes);
Figure figure_of_time(uint64_t nanoseconds);
