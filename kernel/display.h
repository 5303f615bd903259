// The way from the hosted program to the screen. The program offers a view; the console's driver shows it
// when the user asks. Until then, and on a machine without a screen, none of its functions is called.
#pragma once

#include "kernel/base.h"

typedef uint32_t Color; // 0xRRGGBB

typedef struct {
    int x, y, width, height;
} Box;

// A filled box, or the strokes of one character, stretched to the box by a whole factor.
typedef struct {
    int16_t x, y, width, height;
    Color color;
    uint32_t character; // zero for a filled box
} Shape;

// Shapes, from back to front, in pixels. One that is not wholly within the picture is left out, and so is one
// for which there is no room.
typedef struct {
    int width, height;
    int cell_width, cell_height; // of a character
    Shape *shapes;
    size_t count, capacity;
} Picture;

void picture_fill(Picture *picture, Box box, Color color);
// Draws UTF-8 text in a box whose height is a multiple of a cell's, cut short with an ellipsis if need be.
// Returns the x at which it ends.
int picture_write(Picture *picture, Box box, Color color, const char *text);

// All three are called on one thread, which is the view's own. They may block.
typedef struct {
    void (*draw)(Picture *picture); // the picture is empty
    void (*press)(char key);
    // Does what a key asked for, once the next picture is on the screen. Returns true if it has printed
    // something, which the screen should then turn to.
    bool (*act)(void);
} View;

bool display_exists(void);
// Once.
void display_offer_view(const View *view);

// For the driver. The view is NULL until it is offered, and then `notify` is called.
const View *display_view(void);
void display_on_offer(void (*notify)(void));
