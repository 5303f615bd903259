#include "drivers/screen/framebuffer.h"

#include <string.h>

enum { LEAST_WIDTH = 320, LEAST_HEIGHT = 200 };

bool framebuffer_is_usable(const Framebuffer *framebuffer, uint64_t size) {
    uint64_t line_size = (uint64_t)framebuffer->width * framebuffer->pixel_size;
    return framebuffer->width >= LEAST_WIDTH && framebuffer->height >= LEAST_HEIGHT &&
           framebuffer->pixel_size >= 1 && framebuffer->pixel_size <= sizeof(Pixel) &&
           (framebuffer->red_mask | framebuffer->green_mask | framebuffer->blue_mask) != 0 &&
           framebuffer->pitch >= line_size &&
           (uint64_t)framebuffer->pitch * (framebuffer->height - 1) + line_size <= size;
}

static Pixel encode_channel(uint8_t level, uint32_t mask) {
    if (!mask)
        return 0;
    unsigned shift = __builtin_ctz(mask);
    return ((uint64_t)level * (mask >> shift) + UINT8_MAX / 2) / UINT8_MAX << shift;
}

Pixel framebuffer_encode(const Framebuffer *framebuffer, Color color) {
    return encode_channel(color >> 16, framebuffer->red_mask) |
           encode_channel(color >> 8, framebuffer->green_mask) |
           encode_channel(color, framebuffer->blue_mask);
}

void framebuffer_put(const Framebuffer *framebuffer, unsigned x, unsigned y, Pixel *pixels, unsigned count) {
    size_t size = framebuffer->pixel_size;
    for (size_t i = 1; size < sizeof(Pixel) && i < count; i++)
        memmove((char *)pixels + i * size, &pixels[i], sizeof(Pixel));
    memcpy(framebuffer->memory + (size_t)y * framebuffer->pitch + x * size, pixels, count * size);
}
