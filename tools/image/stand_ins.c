#include "tools/image/stand_ins.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/image/fat_names.h"
#include "tools/image/mtools.h"

enum { FIRST_PRIVATE = 0xE000, PRIVATE_COUNT = 6400 };
// Microsoft's FAT specification, sections 3 and 7.
enum { SECTOR_SIZE = 512, FIRST_CLUSTER = 2, ENTRY_SIZE = 32, ATTRIBUTES = 11, LONG_NAME = 0x0F };

typedef struct __attribute__((packed)) {
    uint8_t before[13], sectors_per_cluster;
    uint16_t reserved_sectors;
    uint8_t fat_count, between[19];
    uint32_t sectors_per_fat;
} BootSector;

// The character for private use FIRST_PRIVATE + N stands for letters[N].
static uint16_t letters[PRIVATE_COUNT];
static size_t letter_count;

static wchar_t stand_in_for(wchar_t letter) {
    if (letter < 0x80)
        return letter;
    size_t index = 0;
    while (index < letter_count && letters[index] != letter)
        index++;
    if (index == PRIVATE_COUNT)
        fail("the names on a stick can have at most %d different letters", PRIVATE_COUNT);
    letters[index] = letter;
    letter_count = MAX(letter_count, index + 1);
    return (wchar_t)(FIRST_PRIVATE + index);
}

void stand_ins_apply(const Contents *contents) {
    for (size_t i = contents->count; i-- > 0;) {
        char *path = text_format("%s/%s", contents->root, contents->items[i]->path),
             *name = strrchr(path, '/') + 1;
        char *stand_in = fat_map_characters(name, stand_in_for);
        char *renamed = text_format("%.*s%s", (int)(name - path), path, stand_in);
        if (strcmp(name, stand_in) != 0)
            require(rename(path, renamed), "rename a temporary file");
        free(renamed);
        free(stand_in);
        free(path);
    }
}

static void restore_entry(uint8_t *entry) {
    static const uint8_t offsets[] = {1, 3, 5, 7, 9, 14, 16, 18, 20, 22, 24, 28, 30};
    for (size_t i = 0; entry[ATTRIBUTES] == LONG_NAME && i < COUNT_OF(offsets); i++) {
        size_t index = (entry[offsets[i]] | entry[offsets[i] + 1] << 8) - FIRST_PRIVATE;
        if (index < letter_count)
            memcpy(entry + offsets[i], &letters[index], sizeof *letters);
    }
}

static void restore_cluster(int image, size_t offset, size_t cluster) {
    BootSector boot;
    require(pread(image, &boot, sizeof boot, (off_t)offset), "read the image");
    size_t size = (size_t)boot.sectors_per_cluster * SECTOR_SIZE;
    offset += (boot.reserved_sectors + (size_t)boot.fat_count * boot.sectors_per_fat) * SECTOR_SIZE +
              (cluster - FIRST_CLUSTER) * size;
    uint8_t *entries = allocate_zeroed(size);
    require(pread(image, entries, size, (off_t)offset), "read the image");
    for (size_t i = 0; i < size; i += ENTRY_SIZE)
        restore_entry(entries + i);
    require(pwrite(image, entries, size, (off_t)offset), "write the image");
    free(entries);
}

static void restore_folder(int image, size_t offset, const char *path) {
    char *volume = mtools_name_volume(image, offset), *stand_in = fat_map_characters(path, stand_in_for);
    for (char *run = mtools_show_clusters(volume, stand_in); (run = strchr(run, '<'));) {
        size_t first = strtoul(run + 1, &run, 10), last = *run == '-' ? strtoul(run + 1, &run, 10) : first;
        for (size_t cluster = first; cluster <= last; cluster++)
            restore_cluster(image, offset, cluster);
    }
    free(stand_in);
    free(volume);
}

static bool has_stand_in(const char *name) {
    while (*name && !(*name & 0x80))
        name++;
    return *name;
}

static int compare_backwards(const void *left, const void *right) {
    return strcmp(*(char *const *)right, *(char *const *)left);
}

// Each folder once, and before those on the way to it, while its path is still one of stand-ins.
void stand_ins_undo(const Contents *contents, int image, size_t offset) {
    Words folders = {0};
    for (size_t i = 0; i < contents->count; i++) {
        const char *path = contents->items[i]->path, *slash = strrchr(path, '/');
        if (slash && has_stand_in(slash))
            words_add(&folders, "%.*s", (int)(slash - path), path);
    }
    if (folders.count > 0)
        qsort(folders.items, folders.count, sizeof(char *), compare_backwards);
    for (size_t i = 0; i < folders.count; i++)
        if (i == 0 || strcmp(folders.items[i], folders.items[i - 1]) != 0)
            restore_folder(image, offset, folders.items[i]);
    words_destroy(&folders);
}
