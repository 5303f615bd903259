// What drivers/results and drivers/fat leave on a disk, as fsck.fat and mtools see it.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/fat/name.h"
#include "tests/unit/hosted/saving_rig.h"
#include "tests/unit/test.h"

#define FOLDER "results/0002/files"
#define CHECK_SAVED_AS(path, saved_path) \
    CHECK_EQUAL(rig_saved_sum(&disk, FOLDER, saved_path), rig_memory_sum(&boot, path))
#define CHECK_SAVED(path) CHECK_SAVED_AS(path, path)
#define CHECK_REPORTED(text) CHECK_STRING(strstr(boot.reports, text) ? text : boot.reports, text)

static ModelDisk disk;
static Boot boot;

static void begin(void) {
    rig_format(&disk, 512, 1);
    rig_boot(&boot, &disk);
}

static void end(void) {
    rig_shut_down(&boot);
    model_disk_close(&disk);
}

static bool saves(Status expected) {
    return CHECK_EQUAL(store_save(&boot.store), expected) && CHECK(rig_judge(&disk, false));
}

static void leave_free(size_t size) {
    CHECK(model_disk_shell(&disk,
                           "truncate --size $(($(mdir -i image :: | grep free | tr -dc 0-9) - %zu)) filler "
                           "&& mcopy -i image filler ::",
                           size));
}

static Status write_bulk(const char *path, size_t size) {
    FileHandle handle;
    Status status = FILES(&boot, open, path, O_WRONLY | O_CREAT | O_EXCL, 0600, &handle);
    FILES(&boot, begin_bulk, handle);
    static uint8_t bytes[30000];
    for (size_t done = 0, count; done < size && status == STATUS_OK; done += count) {
        rig_fill(bytes, sizeof bytes, 5, done);
        status = FILES(&boot, write, handle, bytes, MIN(sizeof bytes, size - done), done, &count);
    }
    Status ended = FILES(&boot, end_bulk, handle, status == STATUS_OK);
    FILES(&boot, close, handle);
    return status != STATUS_OK ? status : ended;
}

TEST(nothing_touches_the_disk_before_a_save_and_only_changes_are_saved) {
    begin();
    rig_write(&boot, "result.txt", 1, 0, 5000);
    store_append(&boot.store, "stdout.txt", "one\n", 4);
    store_append(&boot.store, "stdout.txt", "two\n", 4);
    FILES(&boot, make_directory, "empty", 0777);
    FILES(&boot, change_attributes, "result.txt",
          &(AttributeChange){CHANGE_MODIFICATION_TIME, .modification_time = {1700000000}});
    CHECK_EQUAL(disk.read_count + disk.write_count, 0);
    saves(STATUS_OK);
    CHECK_SAVED("result.txt");
    CHECK(model_disk_shell(&disk,
                           "cd out/results/0002 && test \"$(find . | sort | xargs) $(xargs <stdout.txt)\" = "
                           "'. ./files ./files/empty ./files/result.txt ./stdout.txt one two' && test $(stat "
                           "-c %%Y files/result.txt) = 1700000000"));
    unsigned write_count = disk.write_count;
    CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
    CHECK_EQUAL(disk.write_count, write_count);
    rig_write(&boot, "given/input.txt", 2, 50, 1);
    saves(STATUS_OK);
    CHECK_SAVED("given/input.txt");
    CHECK_STRING(boot.reports, "");
    end();
}

TEST(a_boot_takes_the_number_after_the_highest) {
    begin();
    CHECK(model_disk_shell(&disk, "mmd -i image '::results/0041 with G1' ::results/notes"));
    saves(STATUS_OK);
    CHECK_EQUAL(boot.store.folder_number, 42);
    end();
}

TEST(a_large_file_takes_few_writes_and_growth_rewrites_nothing) {
    begin();
    rig_write(&boot, "large", 1, 0, 8 * MIB + 100);
    CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
    CHECK(disk.write_count < 30 && disk.flush_count <= 4);
    size_t sectors_written = disk.journal_size;
    rig_write(&boot, "large", 1, 8 * MIB + 100, 1000);
    saves(STATUS_OK);
    CHECK(disk.journal_size - sectors_written < 16);
    CHECK_SAVED("large");
    end();
}

TEST(names_are_kept_or_else_changed_and_reported) {
    static const char *const names[][2] = {{"README", NULL},
                                           {"lower.txt", NULL},
                                           {".hidden", NULL},
                                           {"a.b.c.d", NULL},
                                           {"thirteen.char", NULL},
                                           {"with space+[1].html", NULL},
                                           {"Größe 日本語.txt", NULL},
                                           {"åland", NULL},
                                           {"100%", NULL},
                                           {"12:30?.log", "12%3A30%3F.log"},
                                           {"dot.", "dot%2E"},
                                           {" both ", "%20both%20"},
                                           {"...", "..%2E"},
                                           {"line\nbreak", "line%0Abreak"},
                                           {"latin\xe9.txt", "latin%E9.txt"},
                                           {"back\\slash", "back%5Cslash"},
                                           {"😀.txt", "%F0%9F%98%80.txt"},
                                           {"readme", "readme~2"},
                                           {"LOWER.TXT", "LOWER~2.TXT"},
                                           {"ÅLAND", "ÅLAND~2"},
                                           {"dot%2E", "dot%2E~2"}};
    begin();
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        rig_write(&boot, names[i][0], i, 0, 10 + i);
        CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
    }
    FILES(&boot, make_symbolic_link, "link", "README");
    saves(STATUS_OK);
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        CHECK_SAVED_AS(names[i][0], names[i][1] ?: names[i][0]);
        CHECK(!names[i][1] || strstr(boot.reports, names[i][1]));
    }
    CHECK_REPORTED("readme is saved as readme~2");
    CHECK_REPORTED("link is not saved: FAT has no symbolic links");
    end();
}

// mtools knows nothing beyond 16 bits.
TEST(a_name_is_utf_16_and_any_name_has_a_substitute) {
    FatName name;
    char text[FAT_NAME_TEXT_SIZE], original[NAME_SIZE];
    REQUIRE(fat_name_from_text("a😀", &name));
    CHECK(name.length == 3 && name.units[1] == 0xd83d && name.units[2] == 0xde00);
    fat_name_to_text(&name, text);
    CHECK_STRING(text, "a😀");
    for (unsigned round = 0, seed = 1; round < 3000; round++) {
        static const char alphabet[] = "a. :\xc3\xa9\xf0\x9f\xed\xa0\xef\xbf\xbd";
        size_t length = round % 2 ? NAME_SIZE - 1 : 1 + rand_r(&seed) % 20;
        for (size_t i = 0; i < length; i++)
            original[i] = alphabet[rand_r(&seed) % (1 + round % (sizeof alphabet - 1))];
        original[length] = '\0';
        fat_name_substitute(original, 1 + round % 3, text);
        REQUIRE(fat_name_from_text(text, &name));
        CHECK(round % 3 > 0 || !fat_name_from_text(original, &name) || strchr(original, '\xf0') ||
              strcmp(text, original) == 0);
    }
}

TEST(thousands_of_similar_names_get_short_names_of_their_own) {
    begin();
    char name[64];
    for (unsigned i = 0; i < 1500; i++) {
        snprintf(name, sizeof name, i % 100 ? "measurement number %u.csv" : "MEASUR~%u.CSV",
                 i % 100 ? i : i / 100);
        rig_write(&boot, name, i, 0, i % 7);
    }
    saves(STATUS_OK);
    CHECK(disk.flush_count <= 4);
    CHECK(model_disk_shell(&disk, "test $(ls out/" FOLDER " | wc -l) = 1500"));
    CHECK_SAVED("measurement number 1499.csv");
    end();
}

static void change_at_random(const char *path, const char *other, unsigned *seed) {
    struct stat attributes = {0};
    bool is_folder =
        FILES(&boot, get_attributes, path, &attributes) == STATUS_OK && S_ISDIR(attributes.st_mode);
    FileHandle handle;
    switch (rand_r(seed) % 8) {
    case 0: FILES(&boot, make_directory, path, 0777); break;
    case 1: FILES(&boot, remove, path, is_folder); break;
    case 2:
    case 3: FILES(&boot, rename, path, other); break;
    case 4:
        if (S_ISREG(attributes.st_mode))
            FILES(&boot, change_attributes, path,
                  &(AttributeChange){CHANGE_SIZE, .size = rand_r(seed) % 9000});
        break;
    default:
        if (FILES(&boot, open, path, O_WRONLY | (attributes.st_mode ? 0 : O_CREAT), 0666, &handle) !=
            STATUS_OK)
            break;
        FILES(&boot, close, handle);
        rig_write(&boot, path, *seed, *seed % 2 ? attributes.st_size : *seed % 5000,
                  *seed % 3 ? *seed % 9000 : 4096);
    }
}

TEST(random_changes_are_followed_with_every_size_of_sector_and_cluster) {
    static const char *const paths[] = {
        "a", "b.txt", "the third of the names", "a/a", "a/b.txt", "b.txt/a", "b.txt/b.txt", "a/a/a"};
    static const unsigned shapes[][2] = {{512, 1}, {512, 64}, {4096, 1}};
    for (unsigned shape = 0, seed = 1; shape < COUNT_OF(shapes); shape++) {
        rig_format(&disk, shapes[shape][0], shapes[shape][1]);
        rig_boot(&boot, &disk);
        for (unsigned round = 1; round <= 1200; round++) {
            const char *path = paths[rand_r(&seed) % COUNT_OF(paths)];
            change_at_random(path, paths[rand_r(&seed) % COUNT_OF(paths)], &seed);
            if (rand_r(&seed) % 4 == 0)
                CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
            for (size_t i = 0; round % 200 == 0 && i < COUNT_OF(paths) && (i > 0 || saves(STATUS_OK)); i++)
                CHECK_SAVED(paths[i]);
        }
        CHECK_STRING(boot.reports, "");
        end();
    }
}

static Status capture(UNUSED CharacterDevice *device, const void *bytes, size_t size) {
    strncat(boot.reports, bytes, size);
    return STATUS_OK;
}

TEST(a_full_medium_takes_what_fits_and_the_rest_once_there_is_room) {
    begin();
    leave_free(100 * KIB);
    rig_write(&boot, "first", 1, 0, 60 * KIB);
    CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
    rig_write(&boot, "small", 2, 0, KIB);
    rig_write(&boot, "second", 3, 0, 60 * KIB);
    saves(ENOSPC);
    CHECK_STRING(boot.reports, "second is not saved: the boot medium is full\n");
    CHECK_SAVED("first");
    CHECK_SAVED("small");
    CHECK_EQUAL(rig_saved_sum(&disk, FOLDER, "second"), 0);
    store_show_unsaved(&boot.store, &(CharacterDevice){.write = capture});
    CHECK(strstr(boot.reports, "==> second, 61440 bytes <==") && !strstr(boot.reports, "==> small"));
    FILES(&boot, remove, "first", false);
    saves(STATUS_OK);
    CHECK_SAVED("second");
    end();
}

TEST(every_last_cluster_may_be_missing) {
    for (size_t free_count = 0; free_count < 7; free_count++) {
        begin();
        leave_free(free_count * 512);
        FILES(&boot, make_directory, "folder", 0777);
        rig_write(&boot,
                  "folder/a long name that needs more than the rest of the first cluster of its folder, "
                  "where the two dots "
                  "have taken slots, so that the folder has to grow by a cluster before it fits in",
                  1, 0, 513);
        saves(free_count < 6 ? ENOSPC : STATUS_OK);
        end();
    }
}

TEST(a_medium_that_another_computer_has_changed_is_read_afresh) {
    begin();
    rig_write(&boot, "result", 1, 0, 5000);
    CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
    CHECK(model_disk_shell(&disk, "seq 5000 >earlier/EFI/added && mcopy -i image earlier/EFI/added ::EFI"));
    rig_write(&boot, "result", 1, 5000, 5000);
    saves(STATUS_OK);
    CHECK_EQUAL(rig_saved_sum(&disk, "results/0003/files", "result"), rig_memory_sum(&boot, "result"));
    end();
}

TEST(after_a_failure_at_any_write_the_next_save_has_everything) {
    begin();
    rig_shut_down(&boot);
    for (unsigned writes = 1;; writes++) {
        rig_boot(&boot, &disk);
        rig_write(&boot, "result", 1, 0, 5000);
        disk.writes_until_failure = writes;
        Status status = store_save(&boot.store);
        if (disk.failure == STATUS_OK)
            break;
        CHECK_EQUAL(status, EIO);
        CHECK_STRING(boot.reports, "the results are not saved: the boot medium failed to read or write\n");
        store_show_unsaved(&boot.store, &(CharacterDevice){.write = capture});
        CHECK_REPORTED("==> result, 5000 bytes");
        disk.failure = STATUS_OK;
        CHECK(store_save(&boot.store) == STATUS_OK && rig_judge(&disk, true));
        char folder[32];
        snprintf(folder, sizeof folder, "results/%04u/files", boot.store.folder_number);
        CHECK_EQUAL(rig_saved_sum(&disk, folder, "result"), rig_memory_sum(&boot, "result"));
        rig_shut_down(&boot);
        model_disk_undo(&disk, 0, true);
    }
    end();
}

TEST(a_file_that_is_too_long_is_saved_in_parts) {
    begin();
    boot.store.part_size = boot.store.target.part_size = 10001;
    rig_write(&boot, "long", 1, 0, 25000);
    CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
    rig_write(&boot, "long", 1, 25000, 10000);
    saves(STATUS_OK);
    CHECK(model_disk_shell(&disk, "cd out/" FOLDER " && cat long long.part2 long.part3 long.part4 >joined"));
    CHECK_SAVED_AS("long", "joined");
    CHECK_REPORTED("long is too long for FAT, so it is saved in parts");
    FILES(&boot, change_attributes, "long", &(AttributeChange){CHANGE_SIZE, .size = 10001});
    saves(STATUS_OK);
    CHECK_SAVED("long");
    CHECK_EQUAL(rig_saved_sum(&disk, FOLDER, "long.part2"), 0);
    end();
}

TEST(a_bulk_file_takes_no_memory_and_can_be_read_renamed_and_removed) {
    begin();
    rig_write(&boot, "expected", 5, 0, 2 * MIB + 1);
    uint32_t expected = rig_memory_sum(&boot, "expected");
    FILES(&boot, remove, "expected", false);
    size_t free_bytes = physical_free_bytes();
    CHECK_EQUAL(write_bulk("dump", 2 * MIB + 1), STATUS_OK);
    CHECK(physical_free_bytes() + MIB > free_bytes);
    CHECK(rig_judge(&disk, false));
    CHECK_EQUAL(rig_saved_sum(&disk, FOLDER, "dump"), expected);
    FILES(&boot, rename, "dump", "renamed");
    saves(STATUS_OK);
    CHECK_EQUAL(rig_saved_sum(&disk, FOLDER, "renamed"), expected);
    CHECK_EQUAL(rig_memory_sum(&boot, "renamed"), expected);
    FILES(&boot, remove, "renamed", false);
    saves(STATUS_OK);
    CHECK(model_disk_shell(&disk, "rmdir out/" FOLDER));
    end();
}

TEST(a_bulk_file_that_does_not_fit_leaves_room_for_the_rest) {
    begin();
    leave_free(100 * KIB);
    CHECK_EQUAL(write_bulk("dump", 200 * KIB), ENOSPC);
    FILES(&boot, remove, "dump", false);
    rig_write(&boot, "result", 1, 0, 90 * KIB);
    saves(STATUS_OK);
    CHECK_SAVED("result");
    end();
}

TEST(other_files_of_the_medium_are_read_and_replaced) {
    begin();
    char *contents;
    size_t size;
    CHECK_EQUAL(store_read_file(&boot.store, "results/missing", &contents, &size), ENOENT);
    REQUIRE(store_read_file(&boot.store, "efi/Boot/bootx64.efi", &contents, &size) == STATUS_OK);
    CHECK_STRING(contents + size - 10, "8999\n9000\n");
    free(contents);
    CHECK_EQUAL(store_write_file(&boot.store, "new/state.txt", "first", 5), STATUS_OK);
    CHECK_EQUAL(store_write_file(&boot.store, "new/state.txt", "second", 6), STATUS_OK);
    CHECK(rig_judge(&disk, false) && model_disk_shell(&disk, "test $(cat out/new/state.txt) = second"));
    end();
}

// The sanitizers and the model's own checks are the judges.
TEST(a_damaged_volume_is_refused_or_used_within_its_bounds) {
    begin();
    rig_write(&boot, "result", 1, 0, 5000);
    CHECK_EQUAL(store_save(&boot.store), STATUS_OK);
    rig_shut_down(&boot);
    size_t journal_size = disk.journal_size;
    unsigned refusals = 0;
    for (unsigned round = 0, seed = 1; round < 600; round++) {
        uint64_t sector = round % 3 ? disk.journal[rand_r(&seed) % journal_size].sector : 0;
        uint8_t *bytes = disk.bytes + sector * 512, intact[512];
        memcpy(intact, bytes, sizeof intact);
        for (unsigned i = 0; i < (sector ? 40 : 2); i++)
            bytes[rand_r(&seed) % (sector ? 512 : 50)] = rand_r(&seed) % 2 ? rand_r(&seed) : (int)round % 4;
        rig_boot(&boot, &disk);
        rig_write(&boot, "result", 1, 0, 5000);
        store_write_file(&boot.store, "results/0002/files/result", "other", 5);
        refusals += store_save(&boot.store) == EUCLEAN;
        rig_shut_down(&boot);
        model_disk_undo(&disk, journal_size, true);
        memcpy(bytes, intact, sizeof intact);
    }
    CHECK(refusals > 50);
    model_disk_close(&disk);
}
