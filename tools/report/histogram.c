#include "tools/report/histogram.h"

#include "tools/report/log_line.h"

// Each decade's buckets are ten times as wide as the last's. Only the pages in use take memory.
enum { DECADE_SIZE = 1000000, DECADE_COUNT = 11 };

struct Histogram {
    uint64_t count;
    uint32_t buckets[DECADE_COUNT * DECADE_SIZE];
};

Histogram *histogram_create(void) {
    return allocate_zeroed(sizeof(Histogram));
}

void histogram_add(Histogram *histogram, int64_t nanoseconds) {
    int64_t digits = nanoseconds / MICROSECOND, decade = 0;
    for (; digits >= DECADE_SIZE; digits /= 10)
        decade++;
    histogram->buckets[decade * DECADE_SIZE + digits]++;
    histogram->count++;
}

int64_t histogram_percentile(const Histogram *histogram, uint64_t millionths) {
    uint64_t rank = MAX((histogram->count * millionths + 999999) / 1000000, 1);
    int64_t bucket = 0;
    for (uint64_t seen = histogram->buckets[0]; seen < rank;)
        seen += histogram->buckets[++bucket];
    int64_t nanoseconds = bucket % DECADE_SIZE * MICROSECOND;
    for (int64_t decade = bucket / DECADE_SIZE; decade > 0; decade--)
        nanoseconds *= 10;
    return nanoseconds;
}
