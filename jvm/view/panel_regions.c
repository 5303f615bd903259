// The map of the heap: a tile for each region, in the color of its role and filled as far as the region is.
#include "jvm/view/panels.h"

#include <stdio.h>

enum { EMPTY_PART_PERCENT = 28 };

// A plan may have several spaces of one kind.
static Color role_color(const Sample *sample, unsigned index) {
    static const Color colors[] = {
        [ROLE_UNMAPPED] = 0x212935,    [ROLE_FREE] = 0x3A475A,  [ROLE_EDEN] = COLOR_GREEN,
        [ROLE_SURVIVOR] = COLOR_AMBER, [ROLE_OLD] = COLOR_BLUE, [ROLE_LARGE] = COLOR_VIOLET};
    static const Color spare_colors[] = {COLOR_CYAN, COLOR_ORANGE, COLOR_TEXT};
    unsigned earlier = 0;
    for (unsigned i = 0; i < index; i++)
        earlier += sample->roles[i].kind == sample->roles[index].kind;
    return earlier ? spare_colors[(earlier - 1) % COUNT_OF(spare_colors)] : colors[sample->roles[index].kind];
}

// The largest pitch at which all tiles fit.
static int tile_pitch(Box box, int count) {
    int pitch = MAX(MIN(box.width, box.height), 1);
    while (pitch > 1 && (box.width / pitch) * (box.height / pitch) < count)
        pitch--;
    return pitch;
}

static void draw_tile(Picture *picture, Box box, Color color, RoleKind kind, unsigned fullness) {
    int filled = kind <= ROLE_FREE ? box.height : (box.height * (int)fullness + UINT8_MAX - 1) / UINT8_MAX;
    picture_fill(picture, (Box){box.x, box.y, box.width, box.height - filled},
                 color_blend(COLOR_PANEL, color, EMPTY_PART_PERCENT));
    picture_fill(picture, (Box){box.x, box.y + box.height - filled, box.width, filled}, color);
}

// The tiles stretch a little, to reach the right edge.
static void draw_map(Area area, const Sample *sample) {
    Box box = area_box(area);
    int pitch = tile_pitch(box, (int)sample->tile_count), per_line = MAX(box.width / pitch, 1);
    int gap = pitch < 4 ? 0 : MIN(MAX(pitch / 10, 1), area.picture->cell_width / 2);
    for (int i = 0; i < (int)sample->tile_count; i++) {
        Tile tile = sample->tiles[i];
        int left = i % per_line * box.width / per_line, right = (i % per_line + 1) * box.width / per_line;
        draw_tile(area.picture,
                  (Box){box.x + left, box.y + i / per_line * pitch, right - left - gap, pitch - gap},
                  role_color(sample, tile.role), sample->roles[tile.role].kind, tile.fullness);
    }
}

// Roles in use come first, young before old.
static void draw_legend(Area area, const Sample *sample) {
    static const RoleKind order[] = {ROLE_EDEN,  ROLE_SURVIVOR, ROLE_OLD,
                                     ROLE_LARGE, ROLE_FREE,     ROLE_UNMAPPED};
    int column = 0, row = 0;
    for (size_t place = 0; place < COUNT_OF(order); place++)
        for (unsigned i = 0; i < sample->role_count; i++) {
            const Role *role = &sample->roles[i];
            if (role->kind != order[place])
                continue;
            // Room for the largest count, so that the entries stand still.
            int width = 2 + snprintf(NULL, 0, "%s %zu", role->name, sample->region_count);
            if (column + width > area.columns) {
                column = 0;
                row++;
            }
            int end = area_swatch(area, column, row, role_color(sample, i));
            end = area_print(area, end, row, COLOR_FAINT, "%s ", role->name);
            area_print(area, end, row, COLOR_TEXT, "%zu", role->region_count);
            column += width + 2;
        }
}

void panel_regions(Area area, const Sample *sample) {
    int legend_rows = area.columns >= 90 ? 1 : area.columns >= 50 ? 2 : 3;
    Figure size = figure_of_bytes(sample->region_size);
    if (sample->regions_per_tile > 1)
        area_print_right(area, 0, COLOR_FAINT, "%zu × %s, %zu to a tile", sample->region_count, size.text,
                         sample->regions_per_tile);
    else
        area_print_right(area, 0, COLOR_FAINT, "%zu × %s", sample->region_count, size.text);
    draw_map(area_part(area, 0, 2, 0, -legend_rows - 1), sample);
    draw_legend(area_part(area, 0, area.rows - legend_rows, 0, 0), sample);
}
