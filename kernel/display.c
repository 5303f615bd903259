#include "kernel/display.h"

#include "kernel/utf8.h"

static const View *_Atomic offered_view;
static void (*notify_driver)(void);

static void add_shape(Picture *picture, Box box, Color color, uint32_t character) {
    bool is_within = box.x >= 0 && box.y >= 0 && box.x + box.width <= picture->width &&
                     box.y + box.height <= picture->height;
    if (is_within && box.width > 0 && box.height > 0 && picture->count < picture->capacity)
        picture->shapes[picture->count++] = (Shape){box.x, box.y, box.width, box.height, color, character};
}

void picture_fill(Picture *picture, Box box, Color color) {
    add_shape(picture, box, color, 0);
}

int picture_write(Picture *picture, Box box, Color color, const char *text) {
    Box cell = {box.x, box.y, picture->cell_width * box.height / picture->cell_height, box.height};
    Utf8Decoder decoder = {0};
    for (; *text; text++) {
        uint32_t characters[2];
        unsigned count = utf8_decode(&decoder, *text, characters);
        for (unsigned i = 0; i < count && cell.x + cell.width <= box.x + box.width; i++) {
            bool is_cut = text[1] && cell.x + 2 * cell.width > box.x + box.width;
            if (is_cut || characters[i] > ' ')
                add_shape(picture, cell, color, is_cut ? u'…' : characters[i]);
            cell.x += cell.width;
        }
    }
    return cell.x;
}

void display_offer_view(const View *view) {
    offered_view = view;
    if (notify_driver)
        notify_driver();
}

const View *display_view(void) {
    return offered_view;
}

void display_on_offer(void (*notify)(void)) {
    notify_driver = notify;
}

bool display_exists(void) {
    return notify_driver != NULL;
}
