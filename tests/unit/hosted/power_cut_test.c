// Cuts the power at every write of a series of saves, with the sectors since the last flush landing in any
// order.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/hosted/saving_rig.h"
#include "tests/unit/test.h"

#define FOLDER "results/0002/files"
#define TEN "0123456789"
#define LONG_NAME \
    "a name that spans two sectors " TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN

enum {
    LOG,
    TABLE,
    TEMPORARY,
    BEFORE_RENAME,
    AFTER_RENAME,
    NESTED,
    LONG,
    FIRST_SMALL,
    PATH_COUNT = FIRST_SMALL + 6
};

static const char *const paths[PATH_COUNT] = {"gc.log",
                                              "table.bin",
                                              "table.tmp",
                                              "draft.txt",
                                              "folder/final.txt",
                                              "folder/inner/Größe.csv",
                                              LONG_NAME,
                                              "small file number 1",
                                              "small file number 2",
                                              "small file number 3",
                                              "small file number 4",
                                              "small file number 5",
                                              "small file number 6"};

static void create(Boot *boot) {
    FILES(boot, make_directory, "folder", 0777);
    FILES(boot, make_directory, "folder/inner", 0777);
    rig_write(boot, paths[LOG], 1, 0, 700);
    rig_write(boot, paths[TABLE], 2, 0, 3000);
    rig_write(boot, paths[BEFORE_RENAME], 3, 0, 1024);
    rig_write(boot, paths[NESTED], 4, 0, 10);
}

// Both the chains and the directory reach other sectors of the allocation table.
static void grow(Boot *boot) {
    rig_write(boot, paths[LOG], 1, 700, 70000);
    rig_write(boot, paths[LONG], 5, 0, 600);
    for (unsigned i = FIRST_SMALL; i < PATH_COUNT; i++)
        rig_write(boot, paths[i], i, 0, i % 2 * 20);
}

static void rewrite(Boot *boot) {
    rig_write(boot, paths[TABLE], 6, 1000, 100);
    rig_write(boot, paths[TEMPORARY], 7, 0, 2000);
    FILES(boot, rename, paths[BEFORE_RENAME], paths[AFTER_RENAME]);
}

static void replace_and_remove(Boot *boot) {
    FILES(boot, rename, paths[TEMPORARY], paths[TABLE]);
    FILES(boot, remove, paths[NESTED], false);
    FILES(boot, remove, "folder/inner", true);
    FILES(boot, remove, paths[LONG], false);
}

static void reuse(Boot *boot) {
    rig_write(boot, paths[BEFORE_RENAME], 8, 0, 5);
    rig_write(boot, paths[LOG], 1, 70700, 1000);
}

static void (*const steps[])(Boot *) = {create, grow, rewrite, replace_and_remove, reuse};

typedef struct {
    size_t journal_size;
    uint32_t sums[PATH_COUNT];
} State;

static void record(ModelDisk *disk, State *states) {
    static Boot boot;
    rig_boot(&boot, disk);
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        steps[step](&boot);
        CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
        CHECK(disk->journal[disk->journal_size - 1].flushes_before < disk->flush_count);
        CHECK(rig_judge(disk, false));
        states[step + 1].journal_size = disk->journal_size;
        for (size_t i = 0; i < PATH_COUNT; i++) {
            states[step + 1].sums[i] = rig_memory_sum(&boot, paths[i]);
            CHECK_EQUAL(rig_saved_sum(disk, FOLDER, paths[i]), states[step + 1].sums[i]);
        }
    }
    rig_shut_down(&boot);
}

static bool is_between(ModelDisk *disk, const State *before, const State *after) {
    bool is_good = rig_judge(disk, true);
    uint32_t sums[PATH_COUNT];
    for (size_t i = 0; i < PATH_COUNT; i++) {
        sums[i] = rig_saved_sum(disk, FOLDER, paths[i]);
        is_good &=
            test_check(sums[i] == before->sums[i] || sums[i] == after->sums[i], __FILE__, __LINE__, paths[i]);
    }
    return is_good && CHECK(sums[BEFORE_RENAME] || sums[AFTER_RENAME] || !before->sums[BEFORE_RENAME]);
}

// With no repair in between.
static bool survives_next_boot(ModelDisk *disk, const State *before, const State *after) {
    static Boot boot;
    size_t journal_size = disk->journal_size;
    rig_boot(&boot, disk);
    rig_write(&boot, "next", 9, 0, 90000);
    bool is_good = CHECK_EQUAL(store_save(&boot.store), STATUS_OK) && is_between(disk, before, after);
    char folder[32];
    snprintf(folder, sizeof folder, "results/%04u/files", boot.store.folder_number);
    is_good &= CHECK_EQUAL(rig_saved_sum(disk, folder, "next"), rig_memory_sum(&boot, "next"));
    rig_shut_down(&boot);
    model_disk_undo(disk, journal_size, true);
    return is_good;
}

// The last write lands and those since the flush before it do not; or else each of their sectors may.
static void cut_at(ModelDisk *disk, size_t last, unsigned *seed) {
    model_disk_undo(disk, 0, false);
    for (size_t i = 0; i <= last; i++)
        if (disk->journal[i].flushes_before < disk->journal[last].flushes_before ||
            (seed ? rand_r(seed) % 4 > 0 : disk->journal[i].request == disk->journal[last].request))
            model_disk_redo(disk, i);
}

static void cut_everywhere(bool is_random) {
    ModelDisk disk;
    State states[COUNT_OF(steps) + 1] = {0}, *before = states;
    unsigned seed = 1;
    rig_format(&disk, 512, 1);
    record(&disk, states);
    for (size_t last = 0; last < disk.journal_size; last++) {
        const JournalEntry entry = disk.journal[last],
                           *next = last + 1 < disk.journal_size ? &disk.journal[last + 1] : NULL;
        if (next && next->request == entry.request)
            continue;
        before += last >= before[1].journal_size;
        bool tries_next_boot = is_random && (!next || next->flushes_before > entry.flushes_before);
        cut_at(&disk, last, is_random ? &seed : NULL);
        if (!CHECK((tries_next_boot ? survives_next_boot : is_between)(&disk, before, before + 1))) {
            system_print(1, "    at write %u, after %u flushes, in step %td\n", entry.request,
                         entry.flushes_before, before - states);
            break;
        }
    }
    model_disk_close(&disk);
}

TEST(any_write_may_be_the_only_one_to_land_since_a_flush) {
    cut_everywhere(false);
}

TEST(any_sectors_since_a_flush_may_be_lost_and_the_next_boot_still_saves) {
    cut_everywhere(true);
}
