#include "kernel/bitmap.h"

#include "kernel/panic.h"

size_t bitmap_find(const uint64_t *bitmap, size_t from, size_t to, bool value) {
    for (; from < to; from = align_down(from, 64) + 64) {
        uint64_t matches = (value ? bitmap[from / 64] : ~bitmap[from / 64]) >> from % 64;
        if (matches)
            return MIN(from + __builtin_ctzll(matches), to);
    }
    return to;
}

size_t bitmap_find_clear_run(const uint64_t *bitmap, size_t from, size_t to, size_t length,
                             size_t alignment) {
    for (;;) {
        size_t start = align_up(bitmap_find(bitmap, from, to, false), alignment);
        if (start >= to || length > to - start)
            return BITMAP_NO_RUN;
        from = bitmap_find(bitmap, start, start + length, true);
        if (from == start + length)
            return start;
    }
}

void bitmap_change(uint64_t *bitmap, size_t from, size_t length, bool value) {
    while (length > 0) {
        size_t count = MIN(length, 64 - from % 64);
        uint64_t mask = UINT64_MAX >> (64 - count) << from % 64;
        ASSERT((bitmap[from / 64] & mask) == (value ? 0 : mask));
        bitmap[from / 64] ^= mask;
        from += count;
        length -= count;
    }
}
