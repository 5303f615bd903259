// For each core: how busy it was since the last frame, and the thread that it has now.
#include "jvm/view/panels.h"

enum { NUMBER_COLUMNS = 4, PERCENT_COLUMNS = 6, NAMED_COLUMNS = 20 };

static const Color work_colors[] = {[WORK_NONE] = COLOR_FAINT,
                                    [WORK_JAVA] = COLOR_GREEN,
                                    [WORK_COLLECTOR] = COLOR_CYAN,
                                    [WORK_OTHER] = COLOR_BLUE};

static void draw_bar(Picture *picture, Box box, const CoreSample *core, unsigned paused_percent) {
    int busy = box.width * (int)core->busy_percent / 100, paused = box.width * (int)paused_percent / 100;
    picture_fill(picture, box, COLOR_TROUGH);
    picture_fill(picture, (Box){box.x, box.y, busy, box.height}, work_colors[core->work]);
    picture_fill(picture, (Box){box.x + busy, box.y, paused, box.height}, COLOR_ORANGE);
}

static void draw_named(Area line, const Sample *sample, unsigned index) {
    const CoreSample *core = &sample->cores[index];
    int bar_columns = line.columns / 4;
    Box bar = area_box(area_part(line, NUMBER_COLUMNS, 0, bar_columns, 1));
    area_print(line, 0, 0, COLOR_FAINT, "%3u", index);
    draw_bar(line.picture, (Box){bar.x, bar.y + bar.height / 8, bar.width, bar.height * 5 / 8}, core,
             sample->paused_percent);
    int column = NUMBER_COLUMNS + bar_columns;
    area_print(line, column, 0, COLOR_TEXT, "%4u%%", core->busy_percent);
    area_print(area_part(line, 0, 0, -1, 0), column + PERCENT_COLUMNS, 0, work_colors[core->work], "%s",
               core->thread_name);
}

// For more cores than there is room to name.
static void draw_bars_only(Area area, const Sample *sample) {
    enum { BARS_IN_A_LINE = 8 };
    Box box = area_box(area);
    int lines = ((int)sample->core_count + BARS_IN_A_LINE - 1) / BARS_IN_A_LINE;
    int width = box.width / BARS_IN_A_LINE, height = box.height / lines, gap = MAX(height / 6, 1);
    for (int i = 0; i < (int)sample->core_count; i++)
        draw_bar(area.picture,
                 (Box){box.x + i % BARS_IN_A_LINE * width, box.y + i / BARS_IN_A_LINE * height, width - gap,
                       height - gap},
                 &sample->cores[i], sample->paused_percent);
}

void panel_cores(Area area, const Sample *sample) {
    area_print_right(area, 0, sample->paused_percent ? COLOR_ORANGE : COLOR_FAINT, "%u%% paused",
                     sample->paused_percent);
    Area list = area_part(area, 0, 2, 0, 0);
    int count = (int)sample->core_count, lanes = (count + list.rows - 1) / list.rows;
    int columns = list.columns / lanes, rows = (count + lanes - 1) / lanes;
    if (columns < NAMED_COLUMNS - 1)
        draw_bars_only(list, sample);
    else
        for (int i = 0; i < count; i++)
            draw_named(area_part(list, i / rows * columns, i % rows, columns, 1), sample, i);
}
