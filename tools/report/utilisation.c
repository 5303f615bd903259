// Sliding a window until its end meets the end of a pause never lessens the time paused in it. So only those
// windows need be looked at.
#include "tools/report/utilisation.h"

#include <math.h>
#include <string.h>

#include "tools/report/log_line.h"

enum { REMEMBERED_PAUSES = 1 << 19 };

const unsigned utilisation_window_milliseconds[UTILISATION_WINDOW_COUNT] = {
    1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 20000, 50000, 100000};

typedef struct {
    int64_t start, end, paused_before;
} Interval;

typedef struct {
    uint64_t oldest; // the first pause that reaches into the window
    int64_t most_paused;
    bool has_overflowed;
} Window;

struct Utilisation {
    uint64_t count;
    int64_t paused;
    Window windows[UTILISATION_WINDOW_COUNT];
    Interval ring[REMEMBERED_PAUSES];
};

Utilisation *utilisation_create(void) {
    return allocate_zeroed(sizeof(Utilisation));
}

Utilisation *utilisation_copy(const Utilisation *original) {
    size_t size = offsetof(Utilisation, ring) + MIN(original->count, REMEMBERED_PAUSES) * sizeof(Interval);
    return memcpy(utilisation_create(), original, size);
}

static int64_t window_length(unsigned index) {
    return (int64_t)utilisation_window_milliseconds[index] * MILLISECOND;
}

static void slide(const Utilisation *utilisation, Window *window, int64_t start) {
    window->has_overflowed |= utilisation->count - window->oldest > REMEMBERED_PAUSES;
    if (window->has_overflowed)
        return;
    while (utilisation->ring[window->oldest % REMEMBERED_PAUSES].end <= start)
        window->oldest++;
    const Interval *oldest = &utilisation->ring[window->oldest % REMEMBERED_PAUSES];
    int64_t paused = utilisation->paused - oldest->paused_before - MAX(start - oldest->start, 0);
    window->most_paused = MAX(window->most_paused, paused);
}

// Takes back the latest pauses, as far as they reach into the new one, which grows to cover them.
static void absorb_overlapping(Utilisation *utilisation, int64_t *start, int64_t *end) {
    for (unsigned taken = 0; utilisation->count > 0 && taken < REMEMBERED_PAUSES; taken++) {
        const Interval *last = &utilisation->ring[(utilisation->count - 1) % REMEMBERED_PAUSES];
        if (last->end <= *start)
            return;
        *start = MIN(*start, last->start);
        *end = MAX(*end, last->end);
        utilisation->paused = last->paused_before;
        utilisation->count--;
        for (Window *window = utilisation->windows; window < utilisation->windows + UTILISATION_WINDOW_COUNT;
             window++)
            window->oldest = MIN(window->oldest, utilisation->count);
    }
}

void utilisation_add_pause(Utilisation *utilisation, int64_t start, int64_t end) {
    absorb_overlapping(utilisation, &start, &end);
    utilisation->ring[utilisation->count++ % REMEMBERED_PAUSES] = (Interval){start, end, utilisation->paused};
    utilisation->paused += end - start;
    for (unsigned i = 0; i < UTILISATION_WINDOW_COUNT; i++)
        slide(utilisation, &utilisation->windows[i], end - window_length(i));
}

double utilisation_minimum(const Utilisation *utilisation, unsigned window_index) {
    const Window *window = &utilisation->windows[window_index];
    return window->has_overflowed ? NAN : 1 - (double)window->most_paused / window_length(window_index);
}
