// Sliding a window until its end meets the end of a pause never lessens the time paused in it. So only those
// windows need be looked at.
#include "tools/report/utilisation.h"

#include <math.h>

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

void utilisation_add_pause(Utilisation *utilisation, int64_t start, int64_t end) {
    utilisation->ring[utilisation->count++ % REMEMBERED_PAUSES] = (Interval){start, end, utilisation->paused};
    utilisation->paused += end - start;
    for (unsigned i = 0; i < UTILISATION_WINDOW_COUNT; i++)
        slide(utilisation, &utilisation->windows[i], end - window_length(i));
}

double utilisation_minimum(const Utilisation *utilisation, unsigned window_index) {
    const Window *window = &utilisation->windows[window_index];
    return window->has_overflowed ? NAN : 1 - (double)window->most_paused / window_length(window_index);
}
