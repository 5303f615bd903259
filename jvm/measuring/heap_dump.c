#include "jvm/measuring/heap_dump.h"

#include "jvm/measuring/hprof.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"
#include "kernel/files/file.h"
#include "kernel/system.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_NAME "java_pid1.hprof" // the machine runs one process

Status heap_dump(const char *path, uint64_t *size) {
    BulkFile file;
    RETURN_IF_FAILED(bulk_create(&file, path, 0600));
    hprof_write(&file);
    *size = file.size;
    return bulk_close(&file);
}

static void dump_and_report(const char *path) {
    uint64_t start = clock_monotonic(), size;
    system_print(1, "Dumping heap to %s ...\n", path);
    Status status = heap_dump(path, &size);
    if (status == STATUS_OK)
        system_print(1, "Heap dump file created [%" PRIu64 " bytes in %.3f secs]\n", size,
                     (double)(clock_monotonic() - start) / SECOND);
    else
        system_print(1, "Unable to create %s: %s\n", path, strerror(status));
}

void heap_dump_on_out_of_memory(OutOfMemoryKind kind) {
    static bool has_dumped;
    static Mutex mutex; // so that another thread's failure does not end the program halfway through
    if (!options.heap_dump_on_out_of_memory_error)
        return;
    MUTEX_GUARD(&mutex);
    if (has_dumped)
        return;
    has_dumped = true;
    system_print(1, "java.lang.OutOfMemoryError: %s\n", out_of_memory_messages[kind]);
    const char *path =
        options.heap_dump_path && *options.heap_dump_path ? options.heap_dump_path : DEFAULT_NAME;
    struct stat attributes;
    char inside[PATH_SIZE + sizeof DEFAULT_NAME];
    snprintf(inside, sizeof inside, "%s/" DEFAULT_NAME, path);
    dump_and_report(file_status(path, &attributes) == STATUS_OK && S_ISDIR(attributes.st_mode) ? inside
                                                                                               : path);
}
