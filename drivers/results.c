#include "drivers/results.h"

#include <errno.h>
#include <string.h>

#include "drivers/disks/disks.h"
#include "drivers/results/store.h"
#include "drivers/service.h"
#include "kernel/clock.h"
#include "kernel/panic.h"
#include "kernel/x86_64/port.h"

#define PANIC_TEXT_SIZE (16 * KIB)
// Just under FAT's limit, so that the writes to a further part stay aligned.
#define PART_SIZE (4095 * MIB)

static Status find_partition(UNUSED ResultsStore *unused, char *buffer, Partition *found,
                             const char **reason) {
    return disks_find_boot_partition(buffer, found, reason);
}

static void report(UNUSED ResultsStore *unused, const char *line) {
    system_print(2, "ibrik: %s\n", line);
}

static ResultsStore store = {
    .find_partition = find_partition, .report = report, .files_folder = RESULT_FILES, .part_size = PART_SIZE};
static uint64_t save_interval;
static char panic_text[PANIC_TEXT_SIZE];
static size_t panic_text_size;

static void record_panic(const char *text, size_t size) {
    size = MIN(size, sizeof panic_text - panic_text_size);
    memcpy(panic_text + panic_text_size, text, size);
    panic_text_size += size;
}

static void save_often(UNUSED void *argument) {
    for (;;) {
        for (uint64_t deadline = clock_monotonic() + save_interval; clock_monotonic() < deadline;)
            thread_park(deadline);
        files_flush();
        store.keeper.synchronize(&store.keeper);
    }
}

static void shut_down_disks(UNUSED int status) {
    disks_shut_down();
}

void results_start(const ResultsSettings *settings) {
    store.parent = settings->parent;
    save_interval = settings->save_interval;
    system_on_panic(record_panic);
    system_on_exit(shut_down_disks);
    if (store_start(&store, settings->files) != STATUS_OK ||
        (save_interval && service_start(NULL, "saver", save_often, NULL) != STATUS_OK))
        panic_out_of_memory();
}

Status results_append(const char *name, const void *bytes, size_t size) {
    return store_append(&store, name, bytes, size);
}

Status results_save(void) {
    return store_save(&store);
}

unsigned results_folder_number(void) {
    return store.folder_number;
}

void results_show_unsaved(CharacterDevice *screen) {
    store_show_unsaved(&store, screen);
}

// What a free spin lock guards is in order. One that is held ends the save with a second panic, and the
// medium is then as after a power cut.
Status results_save_after_panic(void) {
    if (!store.parent)
        return EBUSY;
    results_append(RESULT_PANIC, panic_text, panic_text_size);
    return store_save_alone(&store);
}

Status results_read_medium(const char *path, char **contents, size_t *size) {
    return store_read_file(&store, path, contents, size);
}

Status results_write_medium(const char *path, const void *contents, size_t size) {
    return store_write_file(&store, path, contents, size);
}
