#include "tools/report/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

// Only the tail of a longer line is kept: a program's output can precede a log line, but not follow it.
enum { BUFFER_SIZE = 256 * KIB, KEPT_TAIL = 4 * KIB };

typedef struct {
    void (*visit)(void *context, const Line *line);
    void *context;
    uint64_t line_count;
} Visitor;

// Web pages and mail turn blanks into no-break spaces. Returns the new end.
static char *restore_blanks(char *start, char *end) {
    char *kept = memchr(start, 0xc2, end - start);
    if (!kept)
        return end;
    for (const char *at = kept; at < end; at++) {
        bool is_blank = at + 1 < end && memcmp(at, "\xc2\xa0", 2) == 0;
        *kept++ = is_blank ? ' ' : *at;
        at += is_blank;
    }
    return kept;
}

static void deliver(Visitor *visitor, char *start, char *end, bool is_ended) {
    end = restore_blanks(start, end);
    while (end > start && (unsigned char)end[-1] <= ' ')
        end--;
    *end = '\0';
    char *nul = memrchr(start, '\0', end - start); // a file that was truncated while open has a hole
    start = nul ? nul + 1 : start;
    visitor->visit(visitor->context, &(Line){start, end - start, ++visitor->line_count, is_ended});
}

// A return in the last place is left for when the byte after it is known.
static void end_lines_at_lone_returns(char *start, char *end) {
    for (char *at = start; (at = memchr(at, '\r', end - at)) && at + 1 < end; at++)
        if (at[1] != '\n' && at[1] != '\r')
            *at = '\n';
}

// Moves the unfinished last line to the start of the buffer, and returns its length.
static size_t deliver_whole_lines(Visitor *visitor, char *buffer, size_t size) {
    char *start = buffer, *end = buffer + size;
    end_lines_at_lone_returns(start, end);
    for (char *newline; (newline = memchr(start, '\n', end - start)); start = newline + 1)
        deliver(visitor, start, newline, true);
    size_t kept = MIN(end - start, KEPT_TAIL);
    memmove(buffer, end - kept, kept);
    return kept;
}

char *lines_visit(const char *path, void (*visit)(void *context, const Line *line), void *context) {
    static char buffer[BUFFER_SIZE + 1];
    gzFile file = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re");
    if (!file)
        return text_format("%s: %s", path, strerror(errno));
    Visitor visitor = {visit, context, 0};
    size_t kept = 0;
    for (int count; (count = gzread(file, buffer + kept, BUFFER_SIZE - kept)) > 0;)
        kept = deliver_whole_lines(&visitor, buffer, kept + count);
    if (kept > 0)
        deliver(&visitor, buffer, buffer + kept, false);
    int status;
    const char *reason = gzerror(file, &status); // it starts with the path
    char *error = status == Z_OK ? NULL : text_format("%s", reason);
    gzclose(file);
    return error;
}
