// A linear framebuffer of any pixel format. Its memory is slow, and far slower to read, so it is only
// written, and only in runs.
#pragma once

#include "kernel/display.h"

// A color in the framebuffer's own format.
typedef uint32_t Pixel;

typedef struct {
    uint8_t *memory;
    unsigned width, height;
    unsigned pitch, pixel_size; // in bytes
    uint32_t red_mask, green_mask, blue_mask;
} Framebuffer;

// Whether the description makes sense for `size` bytes of memory, and has room for text.
bool framebuffer_is_usable(const Framebuffer *framebuffer, uint64_t size);
Pixel framebuffer_encode(const Framebuffer *framebuffer, Color color);
// The run lies within one line. `pixels` is spoilt.
void framebuffer_put(const Framebuffer *framebuffer, unsigned x, unsigned y, Pixel *pixels, unsigned count);
