// The live view's layout, with its first and last lines.
#include "jvm/view/panels.h"
#include "kernel/uptime.h"

#include <inttypes.h>
#include <string.h>

enum { LEAST_COLUMNS = 80, LEAST_ROWS = 25, LEAST_SIDE_COLUMNS = 42 };

static void draw_heading(Area line, const Sample *sample) {
    uint64_t seconds = uptime_at(sample->time) / SECOND;
    int end = area_print_right(line, 0, COLOR_FAINT,
                               "%" PRIu64 " threads   up %" PRIu64 ":%02" PRIu64 ":%02" PRIu64,
                               sample->thread_count, seconds / 3600, seconds / 60 % 60, seconds % 60);
    line.columns = end - 1;
    int column = area_print(line, 0, 0, COLOR_GREEN, "Ibrik");
    column = area_print(line, column + 3, 0, COLOR_TEXT, "%s", sample->collector);
    if (sample->history.phase)
        area_print(line, area_swatch(line, column + 3, 0, COLOR_CYAN), 0, COLOR_CYAN, "%s",
                   sample->history.phase);
}

// The status goes beneath the keys if it has no room beside them.
static void draw_keys(Area foot, const char *status) {
    static const char *const keys[][2] = {
        {"T", "threads"}, {"H", "histogram"}, {"G", "collect"}, {"D", "heap dump"}, {"F1", "console"}};
    int column = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        column = area_print(foot, column, 0, COLOR_AMBER, "%s", keys[i][0]);
        column = area_print(foot, column + 1, 0, COLOR_FAINT, "%s", keys[i][1]) + 2;
    }
    area_print_right(foot, column + (int)strlen(status) > foot.columns, COLOR_TEXT, "%s", status);
}

// The panel's edges lie between the grid's lines, which leaves a margin within it and a gap around it.
static void draw_panel(Area area, const char *title, void (*draw)(Area, const Sample *),
                       const Sample *sample) {
    Box box = area_box(area);
    int inset = area.picture->cell_width / 2;
    picture_fill(area.picture,
                 (Box){box.x + inset, box.y + inset, box.width - 2 * inset, box.height - 2 * inset},
                 COLOR_PANEL);
    Area inside = area_part(area, 2, 1, -2, -1);
    area_print(inside, 0, 0, COLOR_TEXT, "%s", title);
    draw(inside, sample);
}

void panels_draw(Picture *picture, const Sample *sample, const char *status) {
    Area screen = {picture, 0, 0, picture->width / picture->cell_width,
                   picture->height / picture->cell_height};
    picture_fill(picture, (Box){0, 0, picture->width, picture->height}, COLOR_BACKGROUND);
    if (screen.columns < LEAST_COLUMNS || screen.rows < LEAST_ROWS) {
        area_print(screen, 0, 0, COLOR_TEXT, "The live view needs 640x400 pixels.");
        return;
    }
    draw_heading(area_part(screen, 3, 1, -3, 1), sample);
    draw_keys(area_part(screen, 3, screen.rows - 2, -3, 2), status);
    Area body = area_part(screen, 1, 2, -1, -2);
    int side = MAX(body.columns * 34 / 100, LEAST_SIDE_COLUMNS), left = body.columns - side;
    int upper = body.rows * 54 / 100;
    int core_rows = MIN((int)sample->core_count + 4, upper);
    draw_panel(area_part(body, 0, 0, left, upper), "Regions", panel_regions, sample);
    draw_panel(area_part(body, 0, upper, left, 0), "Occupancy", panel_occupancy, sample);
    draw_panel(area_part(body, left, 0, side, core_rows), "Cores", panel_cores, sample);
    draw_panel(area_part(body, left, core_rows, side, 0), "Recent pauses", panel_pauses, sample);
}
