// The last minute: a chart of occupancy with the pauses and concurrent work beneath it, and a list.
#include "jvm/view/panels.h"

#include <inttypes.h>
#include <math.h>

enum { LABEL_COLUMNS = 11, GUIDE_COUNT = 4 };

static const Color episode_colors[] = {[EPISODE_YOUNG] = COLOR_ORANGE,
                                       [EPISODE_FULL] = COLOR_RED,
                                       [EPISODE_CYCLE_STEP] = COLOR_AMBER,
                                       [EPISODE_CONCURRENT] = COLOR_CYAN};

// Place 0 is the oldest.
static Moment moment_at(const Sample *sample, int place) {
    uint64_t now = sample->time / MOMENT_LENGTH, age = MOMENT_COUNT - 1 - place;
    return age <= now ? history_moment(&sample->history, now - age) : (Moment){0};
}

// Fills a moment's column of the box, from the bottom.
static void draw_column(Picture *picture, Box box, int place, double share, Color color) {
    int left = place * box.width / MOMENT_COUNT, right = (place + 1) * box.width / MOMENT_COUNT;
    int height = share > 0 ? MAX((int)(box.height * MIN(share, 1)), 1) : 0;
    picture_fill(picture, (Box){box.x + left, box.y + box.height - height, right - left, height}, color);
}

// The least occupancy of each moment is solid, and what came and went within it is faint.
static void draw_chart(Area area, const Sample *sample) {
    Area labels = area_part(area, 0, 0, LABEL_COLUMNS - 1, 0);
    Box box = area_box(area_part(area, LABEL_COLUMNS, 0, 0, 0));
    size_t ceiling = MAX(sample->committed, 1), carried = 0;
    for (int place = 0; place < MOMENT_COUNT; place++)
        ceiling = MAX(ceiling, moment_at(sample, place).most_used);
    area_print_right(labels, 0, COLOR_FAINT, "%s", figure_of_bytes(ceiling).text);
    area_print_right(labels, labels.rows - 1, COLOR_FAINT, "0");
    for (int i = 0, stroke = area.picture->cell_width / 8; i <= GUIDE_COUNT; i++)
        picture_fill(area.picture,
                     (Box){box.x, box.y + i * (box.height - stroke) / GUIDE_COUNT, box.width, stroke},
                     COLOR_TROUGH);
    for (int place = 0; place < MOMENT_COUNT; place++) {
        Moment moment = moment_at(sample, place);
        if (!moment.most_used)
            moment.most_used = moment.least_used = moment.last_used = carried;
        carried = moment.last_used;
        draw_column(area.picture, box, place, (double)moment.most_used / (double)ceiling,
                    color_blend(COLOR_PANEL, COLOR_BLUE, 45));
        draw_column(area.picture, box, place, (double)moment.least_used / (double)ceiling, COLOR_BLUE);
    }
}

// From 10 microseconds to a second, by the logarithm.
static double share_of_pause(uint64_t duration) {
    return duration ? MAX(log10((double)duration / (10 * MICROSECOND)) / 5, 0.05) : 0;
}

static void draw_strips(Area area, const Sample *sample) {
    Area labels = area_part(area, 0, 0, LABEL_COLUMNS - 1, 0);
    Box pauses = area_box(area_part(area, LABEL_COLUMNS, 0, 0, 2));
    Box cycles = area_box(area_part(area, LABEL_COLUMNS, 2, 0, 1));
    cycles = (Box){cycles.x, cycles.y + cycles.height / 4, cycles.width, cycles.height / 2};
    area_print_right(labels, 1, COLOR_FAINT, "pauses");
    area_print_right(labels, 2, COLOR_FAINT, "concurrent");
    picture_fill(area.picture, cycles, COLOR_TROUGH);
    for (int place = 0; place < MOMENT_COUNT; place++) {
        Moment moment = moment_at(sample, place);
        draw_column(area.picture, pauses, place, share_of_pause(moment.longest_pause),
                    episode_colors[moment.longest_kind]);
        draw_column(area.picture, cycles, place, moment.was_concurrent, episode_colors[EPISODE_CONCURRENT]);
    }
    area_print(area, LABEL_COLUMNS, 3, COLOR_FAINT, "%" PRIu64 " s ago",
               MOMENT_COUNT * MOMENT_LENGTH / SECOND);
    area_print_right(area, 3, COLOR_FAINT, "now");
}

void panel_occupancy(Area area, const Sample *sample) {
    enum { STRIP_ROWS = 4, WIDE = 60 };
    Figure used = figure_of_bytes(sample->used), maximum = figure_of_bytes(sample->maximum);
    if (area.columns >= WIDE)
        area_print_right(area, 0, COLOR_FAINT, "%s used, %s committed, %s at most", used.text,
                         figure_of_bytes(sample->committed).text, maximum.text);
    else
        area_print_right(area, 0, COLOR_FAINT, "%s of %s", used.text, maximum.text);
    draw_chart(area_part(area, 0, 2, 0, -STRIP_ROWS), sample);
    draw_strips(area_part(area, 0, area.rows - STRIP_ROWS, 0, 0), sample);
}

static void draw_episode(Area line, const Episode *episode) {
    enum { TIME_COLUMNS = 8, CHANGE_COLUMNS = 12 };
    bool is_concurrent = episode->kind == EPISODE_CONCURRENT;
    size_t unit = MAX(episode->used_before, episode->used_after) >= 10000 * MIB ? GIB : MIB;
    Area name = area_part(line, 0, 0, -TIME_COLUMNS - (is_concurrent ? 0 : CHANGE_COLUMNS), 0);
    area_print(name, area_swatch(name, 0, 0, episode_colors[episode->kind]), 0,
               is_concurrent ? COLOR_CYAN : COLOR_TEXT, "%s", episode->name);
    if (!is_concurrent)
        area_print_right(area_part(line, 0, 0, -TIME_COLUMNS - 1, 0), 0, COLOR_FAINT, "%zu→%zu%s",
                         episode->used_before / unit, episode->used_after / unit, unit == GIB ? "G" : "M");
    area_print_right(line, 0, is_concurrent ? COLOR_CYAN : COLOR_TEXT, "%s",
                     figure_of_time(episode->duration).text);
}

void panel_pauses(Area area, const Sample *sample) {
    const History *history = &sample->history;
    Area list = area_part(area, 0, 2, 0, -2);
    area_print_right(area, 0, COLOR_FAINT, "%" PRIu64 " in all", history->pause_count);
    uint64_t count = MIN(history->episode_count, EPISODE_COUNT);
    for (int i = 0; i < MIN((int)count, list.rows); i++)
        draw_episode(area_part(list, 0, i, 0, 1),
                     &history->episodes[(history->episode_count - 1 - i) % EPISODE_COUNT]);
    if (history->pause_count > 0)
        area_print(area, 0, area.rows - 1, COLOR_FAINT, "total %s, longest %s",
                   figure_of_time(history->paused_time).text, figure_of_time(history->longest_pause).text);
}
