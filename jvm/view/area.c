// The drawing tools of panels.h.
#include "jvm/view/panels.h"

#include <stdarg.h>
#include <stdio.h>

enum { TEXT_LIMIT = 256 };

Area area_part(Area area, int column, int row, int columns, int rows) {
    return (Area){area.picture, area.column + column, area.row + row,
                  columns > 0 ? columns : area.columns - column + columns,
                  rows > 0 ? rows : area.rows - row + rows};
}

Box area_box(Area area) {
    int width = area.picture->cell_width, height = area.picture->cell_height;
    return (Box){area.column * width, area.row * height, area.columns * width, area.rows * height};
}

static int write_text(Area area, int column, int row, Color color, const char *text) {
    if (row < 0 || row >= area.rows)
        return column;
    int end = picture_write(area.picture, area_box(area_part(area, column, row, 0, 1)), color, text);
    return end / area.picture->cell_width - area.column;
}

int area_print(Area area, int column, int row, Color color, const char *format, ...) {
    char text[TEXT_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return write_text(area, column, row, color, text);
}

int area_print_right(Area area, int row, Color color, const char *format, ...) {
    char text[TEXT_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int length = 0;
    for (const char *byte = text; *byte; byte++)
        length += (*byte & 0xC0) != 0x80;
    int start = MAX(area.columns - length, 0);
    write_text(area, start, row, color, text);
    return start;
}

int area_swatch(Area area, int column, int row, Color color) {
    Box cell = area_box(area_part(area, column, row, 1, 1));
    int side = cell.width * 5 / 4;
    if (column + 2 <= area.columns && row < area.rows)
        picture_fill(area.picture, (Box){cell.x, cell.y + cell.height / 8, side, side}, color);
    return column + 2;
}

Color color_blend(Color from, Color to, unsigned percent) {
    Color blend = 0;
    for (unsigned shift = 0; shift < 24; shift += 8)
        blend |= ((from >> shift & 0xFF) * (100 - percent) + (to >> shift & 0xFF) * percent) / 100 << shift;
    return blend;
}

Figure figure_of_bytes(size_t bytes) {
    Figure figure;
    if (bytes >= 10 * GIB)
        snprintf(figure.text, sizeof figure.text, "%.1f GB", (double)bytes / GIB);
    else if (bytes >= 10 * MIB || (bytes > 0 && bytes % MIB == 0))
        snprintf(figure.text, sizeof figure.text, "%zu MB", bytes / MIB);
    else if (bytes >= MIB)
        snprintf(figure.text, sizeof figure.text, "%.1f MB", (double)bytes / MIB);
    else
        snprintf(figure.text, sizeof figure.text, "%zu KB", bytes / KIB);
    return figure;
}

Figure figure_of_time(uint64_t nanoseconds) {
    Figure figure;
    bool is_long = nanoseconds >= SECOND;
    double value = (double)nanoseconds / (double)(is_long ? SECOND : MILLISECOND);
    snprintf(figure.text, sizeof figure.text, "%.*f %s", value < 9.995 ? 2 : value < 99.95, value,
             is_long ? "s" : "ms");
    return figure;
}
