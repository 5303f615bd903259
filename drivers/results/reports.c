#include "drivers/results/reports.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A full medium may refuse thousands of files, whose names would push the program's output off the screen.
enum { LISTED_FAILURE_LIMIT = 20 };
#define SHOWN_SIZE_LIMIT (64 * KIB)

typedef struct {
    ResultsStore *store;
    bool repeats_failures, has_spoken;
    unsigned failure_count;
} Reporting;

typedef struct {
    ResultsStore *store;
    CharacterDevice *screen;
} Showing;

// The store's buffer is free between saves.
PRINTF_LIKE(2) static void say(Reporting *reporting, const char *format, ...) {
    ResultsStore *store = reporting->store;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(store->target.buffer, BLOCK_TRANSFER_LIMIT, format, arguments);
    va_end(arguments);
    store->report(store, store->target.buffer);
    reporting->has_spoken = true;
}

static const char *medium_problem(Status status) {
    switch (status) {
    case ENOSPC: return "is full";
    case ENODEV: return "was unplugged";
    case ETIMEDOUT: return "does not answer";
    case EROFS: return "is write-protected";
    case EUCLEAN: return "has a damaged file system, which fsck.fat or chkdsk may repair";
    case ENOTDIR: return "has a file in the place of a folder";
    case ENOMEM: return "needs more memory than is left";
    default: return "failed to read or write";
    }
}

static const char *item_problem(Status status) {
    switch (status) {
    case ENOSPC: return "the boot medium is full";
    case ENOTSUP: return "FAT has no symbolic links";
    case ENAMETOOLONG: return "its folders are nested too deeply";
    case EMLINK: return "FAT has no room for more names in its folder";
    case EEXIST: return "it needs several parts, and the name of one is taken";
    default: return strerror(status);
    }
}

static void report_item(MirrorItem *item, const char *path, void *argument) {
    Reporting *reporting = argument;
    bool is_news =
        item->failure != item->reported_failure || (reporting->repeats_failures && item->failure != ENOTSUP);
    if (item->failure != STATUS_OK && is_news && ++reporting->failure_count <= LISTED_FAILURE_LIMIT)
        say(reporting, "%s is not saved: %s", path, item_problem(item->failure));
    item->reported_failure = item->failure;
    size_t part_count = item->file ? item->file->part_count : 1;
    if (item->is_name_reported || !item->saved_name ||
        (part_count == 1 && strcmp(item->name, item->saved_name) == 0))
        return;
    item->is_name_reported = true;
    if (part_count > 1)
        say(reporting, "%s is too long for FAT, so it is saved in parts: %s, %s.part2 and so on", path,
            item->saved_name, item->saved_name);
    else
        say(reporting, "%s is saved as %s, since its name cannot be kept on FAT", path, item->saved_name);
}

bool reports_make(ResultsStore *store, Status status, bool repeats_failures) {
    Reporting reporting = {.store = store, .repeats_failures = repeats_failures};
    if (store->target.folder && fat_failure(store->target.volume) == STATUS_OK) {
        mirror_visit(&store->output, report_item, &reporting);
        mirror_visit(&store->files, report_item, &reporting);
        if (reporting.failure_count > LISTED_FAILURE_LIMIT)
            say(&reporting, "%u more are not saved", reporting.failure_count - LISTED_FAILURE_LIMIT);
    }
    bool is_news = repeats_failures || status != store->reported_failure;
    if (status != STATUS_OK && is_news && reporting.failure_count == 0)
        say(&reporting, "the results are not saved: the boot medium %s",
            store->reason ? store->reason : medium_problem(status));
    store->reported_failure = status;
    return reporting.has_spoken;
}

static void show_file(const MemoryNode *node, const char *path, const Showing *showing) {
    CharacterDevice *screen = showing->screen;
    char *buffer = showing->store->target.buffer;
    uint64_t size = memory_state(node).size;
    screen->write(screen, buffer, sprintf(buffer, "\n==> %s, %" PRIu64 " bytes <==\n", path, size));
    size_t count;
    if (memory_read(node, buffer, SHOWN_SIZE_LIMIT, 0, &count) != STATUS_OK || memchr(buffer, '\0', count))
        count = sprintf(buffer, "(not text)\n");
    else if (count < size)
        count += sprintf(buffer + count, "\n(and so on)\n");
    screen->write(screen, buffer, count);
}

static void show_item(MirrorItem *item, const char *path, void *argument) {
    const Showing *showing = argument;
    FileSystem *files = showing->store->files.source;
    FileHandle handle;
    if (item->failure == STATUS_OK || files->operations->open(files, path, O_RDONLY, 0, &handle) != STATUS_OK)
        return;
    show_file(memory_node_of(handle), path, showing);
    files->operations->close(files, handle);
}

void reports_show_unsaved(ResultsStore *store, CharacterDevice *screen) {
    mirror_visit(&store->files, show_item, &(Showing){store, screen});
}
