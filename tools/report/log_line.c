#include "tools/report/log_line.h"

#include <string.h>
#include <time.h>

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool scan_word(const char **cursor, const char *word) {
    const char *at = *cursor;
    while (*word)
        if (*at++ != *word++)
            return false;
    *cursor = at;
    return true;
}

bool scan_integer(const char **cursor, uint64_t *value) {
    const char *at = *cursor;
    if (!is_digit(*at))
        return false;
    for (*value = 0; is_digit(*at); at++)
        if (__builtin_mul_overflow(*value, 10, value) || __builtin_add_overflow(*value, *at - '0', value))
            return false;
    *cursor = at;
    return true;
}

bool scan_decimal(const char **cursor, int64_t unit, int64_t *value) {
    const char *at = *cursor;
    uint64_t whole;
    if (!scan_integer(&at, &whole) || __builtin_mul_overflow(whole, unit, value) || *value > INT64_MAX / 2)
        return false;
    if ((*at == '.' || *at == ',') && is_digit(at[1]))
        for (at++; is_digit(*at); at++)
            *value += (*at - '0') * (unit /= 10);
    *cursor = at;
    return true;
}

bool scan_size(const char **cursor, double *bytes) {
    static const char units[] = "BKMG";
    const char *at = *cursor, *unit;
    uint64_t count;
    if (!scan_integer(&at, &count) || !*at || !(unit = strchr(units, *at)))
        return false;
    *bytes = (double)count * (1 << 10 * (unit - units));
    *cursor = at + 1;
    return true;
}

bool starts_with(const char *text, const char *word) {
    return scan_word(&text, word);
}

const char *last_word(const char *start, const char *end) {
    const char *blank = memrchr(start, ' ', end - start);
    return blank ? blank + 1 : start;
}

bool take_duration(const char *start, const char **end, const char *unit, int64_t *duration) {
    const char *word = last_word(start, *end), *at = word;
    if (word == start || !scan_decimal(&at, *unit == 's' ? SECOND : MILLISECOND, duration) ||
        !scan_word(&at, unit) || at != *end)
        return false;
    *end = word - 1;
    return true;
}

// Such as 2024-03-31T01:59:59.123+0100. The date is converted only when the minute changes.
static bool scan_date(const char **cursor, int64_t *time) {
    static char minute[sizeof "2024-03-31T01:59:" - 1];
    static int64_t minute_start;
    const char *at = *cursor;
    if (strncmp(at, minute, sizeof minute) != 0) {
        struct tm date = {0};
        if (strptime(at, "%Y-%m-%dT%H:%M:", &date) != at + sizeof minute)
            return false;
        minute_start = timegm(&date);
        memcpy(minute, at, sizeof minute);
    }
    at += sizeof minute;
    struct tm zone = {0};
    if (minute_start < 0 || minute_start > UINT32_MAX || !scan_decimal(&at, SECOND, time) ||
        *time > 61L * SECOND || !(at = strptime(at, "%z", &zone)))
        return false;
    *time += (minute_start - zone.tm_gmtoff) * SECOND;
    *cursor = at;
    return true;
}

// Zero if the decorator is no time, and otherwise the higher the better the clock.
static int read_clock(const char *decorator, int64_t *time) {
    static const struct {
        const char *suffix;
        int64_t unit;
        int rank;
    } clocks[] = {{"s", SECOND, 3}, {"ms", MILLISECOND, 2}, {"ns", 1, 4}};
    if (!is_digit(*decorator))
        return 0;
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        const char *at = decorator;
        if (scan_decimal(&at, clocks[i].unit, time) && scan_word(&at, clocks[i].suffix) &&
            (*at == ']' || *at == ' '))
            return clocks[i].rank;
    }
    return scan_date(&decorator, time);
}

// Reads backwards from the message, since the program's unfinished line may come before the decorators.
// Returns whether the tags are just "gc".
static bool read_decorators(const char *start, LogLine *parsed) {
    const char *end = parsed->message > start ? parsed->message - 1 : start, *open;
    bool has_gc_tag = false;
    int best_rank = 0;
    for (; end > start && end[-1] == ']' && (open = memrchr(start, '[', end - start)); end = open) {
        const char *decorator = open + 1;
        int64_t time;
        int rank = read_clock(decorator, &time);
        if (rank > best_rank) {
            best_rank = rank;
            parsed->time = time;
        }
        has_gc_tag |= scan_word(&decorator, "gc") && (*decorator == ']' || *decorator == ' ');
    }
    parsed->has_time = best_rank > 0;
    return has_gc_tag;
}

// Without tags, only the name tells the JVM's "Using ..." from the program's.
static bool is_known_collector(const char *name) {
    static const char *const names[] = {"Serial",
                                        "Parallel",
                                        "ParNew",
                                        "SemiSpace",
                                        "MarkSweep",
                                        "MarkCompact",
                                        "Epsilon",
                                        "Shenandoah",
                                        "The Z Garbage Collector",
                                        "G1",
                                        "Concurrent Mark Sweep",
                                        "ConcMarkSweep",
                                        "Z"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static bool has_expected_body(LogLine *parsed) {
    const char *at = parsed->body;
    uint64_t core;
    int64_t duration;
    switch (parsed->kind) {
    case MESSAGE_COLLECTION:
        return scan_integer(&parsed->body, &parsed->collection_id) && scan_word(&parsed->body, ") ");
    case MESSAGE_CORE: return scan_integer(&at, &core) && scan_word(&at, ": timer=");
    case MESSAGE_WINDOW: return scan_decimal(&at, MILLISECOND, &duration) && scan_word(&at, "ms, ");
    case MESSAGE_COUNTERS: return strstr(at, ": cycles=") || strcmp(at, ": unavailable") == 0;
    case MESSAGE_WINDOW_BEGINS:
    case MESSAGE_WINDOW_ENDS:
    case MESSAGE_EXIT: return !*at;
    default: return true;
    }
}

static bool parse_message(const Line *line, const char *message, LogLine *parsed) {
    static const char *const openings[] = {
        [MESSAGE_COLLECTION] = "GC(",
        [MESSAGE_ALLOCATION_STALL] = "Allocation Stall (",
        [MESSAGE_RELOCATION_STALL] = "Relocation Stall (",
        [MESSAGE_COLLECTOR] = "Using ",
        [MESSAGE_REGION_SIZE] = "Heap Region Size: ",
        [MESSAGE_HEAP_LIMIT] = "Heap Max Capacity: ",
        [MESSAGE_SAFEPOINT] = "Safepoint \"",
        [MESSAGE_EXIT] = "Heap",
        [MESSAGE_WINDOW_BEGINS] = "Measured window begins",
        [MESSAGE_WINDOW_ENDS] = "Measured window ends",
        [MESSAGE_WINDOW] = "Window: ",
        [MESSAGE_CORE] = "CPU ",
        [MESSAGE_COUNTERS] = "Counters",
        [MESSAGE_HOST_NOISE] = "The host's noise is not counted",
    };
    *parsed = (LogLine){.message = message, .body = message, .end = line->text + line->length};
    while (!scan_word(&parsed->body, openings[parsed->kind]))
        if (++parsed->kind == COUNT_OF(openings))
            return false;
    if (!has_expected_body(parsed))
        return false;
    bool has_gc_tag = read_decorators(line->text, parsed);
    return parsed->kind != MESSAGE_COLLECTOR || is_known_collector(parsed->body) ||
           (has_gc_tag && !strchr(parsed->body, ' '));
}

bool log_line_parse(const Line *line, LogLine *parsed) {
    for (const char *at = line->text; (at = strchr(at, ']')); at++)
        if (at[1] == ' ' && parse_message(line, at + 2, parsed))
            return true;
    const char *collection = strstr(line->text, "GC(");
    return parse_message(line, collection ? collection : line->text, parsed);
}
