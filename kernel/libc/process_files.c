// ProcessHandle reads two files of /proc through stdio. It gets the same
// facts about this machine, in Linux's format. To Java's own file classes /proc stays empty.
#include <stdio.h>
#include <string.h>

#include "kernel/clock.h"
#include "kernel/files/file.h"
#include "kernel/files/identity.h"
#include "kernel/files/pipe.h"
#include "kernel/libc/exports.h"
#include "kernel/virtual.h"

#define TICK (SECOND / TICKS_PER_SECOND)

enum { TEXT_SIZE = 256 };

// Fields 14, 22 and 23 are the processor time, the starting time since boot, and the size of memory.
static void describe_process(char text[TEXT_SIZE]) {
    snprintf(text, TEXT_SIZE, "%d (java) R 0 0 0 0 0 0 0 0 0 0 %lu 0 0 0 0 0 1 0 0 %zu 0\n", PROCESS_ID,
             cpu_busy_time() / TICK, physical_total_bytes() - physical_free_bytes());
}

// Fields 1 and 4 are the busy and the idle time.
static void describe_machine(char text[TEXT_SIZE]) {
    uint64_t busy_time = cpu_busy_time();
    uint64_t now = clock_monotonic();
    snprintf(text, TEXT_SIZE, "cpu %lu 0 0 %lu 0 0 0 0\nbtime %lu\n", busy_time / TICK,
             ((now * cpu_count()) - busy_time) / TICK, (clock_wall() - now) / SECOND);
}

Status libc_open_process_file(const char *path, int *descriptor) {
    _Static_assert(PROCESS_ID == 1, "as in the path below");
    char text[TEXT_SIZE];
    if (strcmp(path, "/proc/1/stat") == 0)
        describe_process(text);
    else if (strcmp(path, "/proc/stat") == 0)
        describe_machine(text);
    else
        return ENOENT;
    int ends[2];
    RETURN_IF_FAILED(pipe_create(0, ends));
    file_write(ends[1], text, strlen(text));
    *descriptor = ends[0];
    return file_close(ends[1]);
}
