// Drawing, on framebuffers that QEMU does not offer.
#include "drivers/screen/painter.h"

#include <stdlib.h>
#include <string.h>

#include "jvm/view/panels.h"
#include "tests/unit/test.h"

enum { DIRT = 0xA5, PADDING = 52, BRIGHT_RED = 196, BRIGHT_BLUE = 21, SHAPE_ROOM = 24 * KIB };

typedef struct {
    unsigned pixel_size;
    uint32_t red, green, blue;
} Format;

static const Format bgr = {4, 0xFF0000, 0xFF00, 0xFF};
static const Format formats[] = {{4, 0xFF0000, 0xFF00, 0xFF},
                                 {4, 0xFF, 0xFF00, 0xFF0000},
                                 {4, 0x3FF00000, 0xFFC00, 0x3FF},
                                 {4, 0xFF000000, 0xFF0000, 0xFF00},
                                 {3, 0xFF0000, 0xFF00, 0xFF},
                                 {2, 0xF800, 0x7E0, 0x1F},
                                 {1, 0xE0, 0x1C, 0x3}};

static Framebuffer framebuffer;
static Painter painter;
static Cell cells[TERMINAL_ROW_LIMIT * TERMINAL_COLUMN_LIMIT];
static Shape shapes[SHAPE_ROOM];
static Pixel band[BAND_HEIGHT * PAINTER_WIDTH_LIMIT];
static size_t pixels_put;

static void put_and_count(const Framebuffer *target, unsigned x, unsigned y, Pixel *pixels, unsigned count) {
    CHECK(x + count <= target->width && y < target->height);
    pixels_put += count;
    framebuffer_put(target, x, y, pixels, count);
}

static void open_screen(unsigned width, unsigned height, Format format) {
    unsigned pitch = width * format.pixel_size + PADDING;
    free(framebuffer.memory);
    framebuffer = (Framebuffer){memset(malloc(pitch * height), DIRT, pitch * height),
                                width,
                                height,
                                pitch,
                                format.pixel_size,
                                format.red,
                                format.green,
                                format.blue};
    painter_initialize(&painter, &framebuffer, put_and_count);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = (Cell){' ', PALETTE_WHITE, PALETTE_BLACK};
}

static Pixel pixel_at(unsigned x, unsigned y) {
    Pixel pixel = 0;
    memcpy(&pixel, framebuffer.memory + y * framebuffer.pitch + x * framebuffer.pixel_size,
           framebuffer.pixel_size);
    return pixel;
}

static bool shows_glyph(unsigned left, unsigned top, uint32_t character, Pixel ink, Pixel paper) {
    const Font *font = &painter.font;
    const uint16_t *glyph = font_glyph(font, character);
    for (unsigned y = 0; y < font_cell_height(font); y++)
        for (unsigned x = 0; x < font_cell_width(font); x++)
            if (pixel_at(left + x, top + y) !=
                (glyph[y / font->scale] << x / font->scale & 0x8000 ? ink : paper))
                return false;
    return true;
}

static void check_last_cell_and_padding(Format format) {
    cells[painter.rows * painter.columns - 1] = (Cell){'R', BRIGHT_RED, BRIGHT_BLUE};
    painter_show_cells(&painter, cells);
    CHECK(shows_glyph((painter.columns - 1) * font_cell_width(&painter.font),
                      (painter.rows - 1) * font_cell_height(&painter.font), 'R', format.red, format.blue));
    CHECK_EQUAL(pixel_at(0, 0), 0);
    CHECK_EQUAL(pixel_at(framebuffer.width - 1, framebuffer.height - 1), 0);
    for (unsigned y = 1; y <= framebuffer.height; y++)
        for (unsigned i = 1; i <= PADDING; i++)
            REQUIRE(framebuffer.memory[y * framebuffer.pitch - i] == DIRT);
}

TEST(text_is_drawn_in_every_pixel_format_and_padding_is_left_alone) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        open_screen(803, 601, formats[i]);
        check_last_cell_and_padding(formats[i]);
        CHECK_EQUAL(framebuffer_encode(&framebuffer, 0x00FF00), formats[i].green);
    }
    framebuffer.red_mask = 0xF800;
    CHECK_EQUAL(framebuffer_encode(&framebuffer, 0x800000), 16 << 11);
}

TEST(a_dense_screen_gets_larger_text) {
    static const unsigned expected[][4] = {
        {640, 480, 80, 30},     {800, 600, 100, 37},   {1366, 768, 170, 48},
        {1920, 1080, 160, 45},  {2560, 1440, 160, 45}, {3840, 2160, 160, 45},
        {1080, 1920, 135, 120}, {5120, 1440, 256, 45}, {7680, 4320, 160, 45}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        painter_initialize(&painter, &(Framebuffer){.width = expected[i][0], .height = expected[i][1]}, NULL);
        CHECK_EQUAL(painter.columns, expected[i][2]);
        CHECK_EQUAL(painter.rows, expected[i][3]);
    }
    open_screen(3841, 2160, bgr);
    CHECK_EQUAL(painter.font.scale, 2);
    check_last_cell_and_padding(bgr);
}

TEST(a_framebuffer_that_makes_no_sense_is_not_used) {
    Framebuffer sound = {NULL, 800, 600, 4096, 4, 0xFF, 0xFF00, 0xFF0000}, narrow = sound, colorless = sound;
    narrow.pitch = 800;
    colorless.red_mask = colorless.green_mask = colorless.blue_mask = 0;
    CHECK(framebuffer_is_usable(&sound, 599 * 4096 + 3200));
    CHECK(!framebuffer_is_usable(&sound, 599 * 4096 + 3199));
    CHECK(!framebuffer_is_usable(&narrow, GIB));
    CHECK(!framebuffer_is_usable(&colorless, GIB));
}

TEST(every_size_of_the_font_has_the_alphabets_of_europe) {
    static const uint32_t characters[] = {'!', '~', u'é', u'ő', u'Ω', u'ж', u'€', u'→', u'─'};
    for (unsigned height = 720; height <= 1440; height += 360) {
        Font font = font_for_screen(height * 2, height);
        const uint16_t *missing = font_glyph(&font, u'日');
        CHECK(missing && missing == font_glyph(&font, REPLACEMENT_CHARACTER));
        for (size_t i = 0; i < COUNT_OF(characters); i++)
            CHECK(font_glyph(&font, characters[i]) != missing);
        for (unsigned i = 1; i < font.glyph_count; i++)
            REQUIRE(font.table[(i - 1) * (font.height + 1)] < font.table[i * (font.height + 1)]);
    }
}

static void show_picture(const char *text) {
    Picture picture = painter_picture(&painter, shapes, SHAPE_ROOM);
    picture_fill(&picture, (Box){0, 0, 800, 600}, 0x0000FF);
    picture_fill(&picture, (Box){790, 590, 11, 10}, 0x00FF00);
    CHECK_EQUAL(picture_write(&picture, (Box){3, 40, 20, 16}, 0xFF0000, text), 19);
    pixels_put = 0;
    painter_show_picture(&painter, &picture, band);
}

TEST(only_what_has_changed_is_drawn) {
    open_screen(800, 600, bgr);
    painter_show_cells(&painter, cells);
    cells[5].character = 'x';
    pixels_put = 0;
    painter_show_cells(&painter, cells);
    CHECK_EQUAL(pixels_put, 8 * 16);

    show_picture("aébc");
    CHECK(shows_glyph(11, 40, u'…', bgr.red, bgr.blue) && shows_glyph(19, 40, ' ', bgr.red, bgr.blue));
    CHECK_EQUAL(pixel_at(799, 599), bgr.blue);
    show_picture("aébc");
    CHECK_EQUAL(pixels_put, 0);
    show_picture("aé");
    CHECK_EQUAL(pixels_put, 2 * BAND_HEIGHT * 800);
    CHECK(shows_glyph(11, 40, u'é', bgr.red, bgr.blue));

    painter_show_cells(&painter, cells);
    CHECK(shows_glyph(40, 0, 'x', terminal_color(PALETTE_WHITE), 0));
    CHECK_EQUAL(pixel_at(799, 599), 0);
}

// The live view

static bool overlap(const Shape *first, const Shape *second) {
    return first->x < second->x + second->width && second->x < first->x + first->width &&
           first->y < second->y + second->height && second->y < first->y + first->height;
}

static void check_view(const Sample *sample, unsigned width, unsigned height) {
    painter_initialize(&painter, &(Framebuffer){.width = width, .height = height}, NULL);
    Picture picture = painter_picture(&painter, shapes, SHAPE_ROOM);
    panels_draw(&picture, sample, "A status that is far too long for a small screen to show in full");
    unsigned tile_count = 0;
    for (const Shape *shape = shapes; shape < shapes + picture.count; shape++) {
        tile_count += !shape->character && shape->color == COLOR_VIOLET;
        for (const Shape *later = shape + 1; shape->character && later < shapes + picture.count; later++)
            REQUIRE(!overlap(shape, later));
    }
    CHECK_EQUAL(tile_count, sample->tile_count + 1); // and the legend's
    CHECK(picture.count < SHAPE_ROOM);
}

TEST(the_view_shows_every_tile_and_covers_no_text) {
    static const unsigned screens[][2] = {{640, 400}, {800, 600}, {1366, 768}, {1080, 1920}, {3840, 2160}};
    static const unsigned machines[][2] = {
        {1, 1}, {4, 333}, {24, 2048}, {CPU_LIMIT, TILE_LIMIT}}; // cores, tiles
    static Sample sample = {.time = 5000 * SECOND,
                            .collector = "Concurrent Mark Sweep",
                            .role_count = 1,
                            .roles = {{"Large objects", ROLE_LARGE}}};
    sample.used = sample.committed = sample.maximum = 31 * GIB;
    sample.history.phase = "Concurrent Abortable Preclean";
    sample.history.pause_count = sample.history.episode_count = 1000000;
    for (unsigned i = 0; i < EPISODE_COUNT; i++)
        sample.history.episodes[i] =
            (Episode){i % 4, "Young (Concurrent Start)", 0, 123 * MILLISECOND, 9 * GIB, 9 * GIB};
    for (unsigned i = 0; i < TILE_LIMIT; i++)
        sample.tiles[i].fullness = 100;
    for (unsigned i = 0; i < CPU_LIMIT; i++)
        sample.cores[i] = (CoreSample){WORK_JAVA, "ForkJoinPool.commonPool-worker-1", .busy_percent = 100};
    for (size_t machine = 0; machine < COUNT_OF(machines); machine++)
        for (size_t i = 0; i < COUNT_OF(screens); i++) {
            sample.core_count = machines[machine][0];
            sample.region_count = sample.tile_count = machines[machine][1];
            check_view(&sample, screens[i][0], screens[i][1]);
        }
}
