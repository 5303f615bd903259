#include "tests/unit/hosted/saving_rig.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "kernel/files/memory.h"
#include "kernel/panic.h"
#include "kernel/physical.h"

enum { CLUSTER_COUNT = 67000 }; // about the fewest that FAT32 may have

// Clusters that no file uses, or that lie beyond a file's end; one copy of the table being ahead of the
// other; the hint of free space; and the part of a name that spans sectors.
#define HARMLESS                                                                                           \
    "^Reclaimed [0-9]+ unused|^/|File size is [0-9]+ bytes, cluster chain length is > |Truncating file to" \
    "|^FATs differ but appear to be intact|Using first FAT|^Free cluster summary|Auto-correcting"          \
    "|^Orphaned long file name|Auto-deleting|^Long filename fragment|Maybe the start bit is missing|Not "  \
    "auto-correcting"                                                                                      \
    "|^Leaving filesystem unchanged|^$"

void rig_format(ModelDisk *disk, uint32_t sector_size, unsigned sectors_per_cluster) {
    char command[512];
    snprintf(
        command, sizeof command,
        "mkfs.fat -F 32 -S %u -s %u -n IBRIK image && mkdir -p earlier/EFI/BOOT earlier/results/0001 && "
        "seq 9000 >earlier/EFI/BOOT/BOOTX64.EFI && seq 300 >'earlier/results/0001/an earlier result.txt' && "
        "mcopy -s -i image earlier/* ::",
        sector_size, sectors_per_cluster);
    model_disk_open(disk, sector_size, (uint64_t)CLUSTER_COUNT * sector_size * sectors_per_cluster, command);
}

static Status find_partition(ResultsStore *store, char *buffer, Partition *found,
                             UNUSED const char **reason) {
    ModelDisk *disk = ((Boot *)store)->disk;
    *found = (Partition){&disk->device, 0, disk->device.sector_count, true, buffer};
    return STATUS_OK;
}

static void report(ResultsStore *store, const char *line) {
    char *reports = ((Boot *)store)->reports;
    size_t length = strlen(reports);
    snprintf(reports + length, sizeof((Boot *)0)->reports - length, "%s\n", line);
}

void rig_boot(Boot *boot, ModelDisk *disk) {
    ASSERT(setlocale(LC_CTYPE, "C.UTF-8")); // musl needs no locale to know the case of all letters
    *boot = (Boot){.store = {.find_partition = find_partition,
                             .report = report,
                             .parent = "results",
                             .files_folder = "files",
                             .part_size = FAT_FILE_SIZE_LIMIT},
                   .disk = disk,
                   .files = memory_create_file_system(0777)};
    ASSERT(FILES(boot, make_directory, "given", 0777) == STATUS_OK);
    rig_write(boot, "given/input.txt", 0, 0, 100);
    ASSERT(store_start(&boot->store, boot->files) == STATUS_OK);
}

static Status note_name(void *first, const char *name, UNUSED mode_t type) {
    snprintf(first, NAME_SIZE, "%s", name);
    return -1;
}

static void empty(FileSystem *files, const char *folder) {
    for (char name[NAME_SIZE]; files->operations->list(files, folder, note_name, name) != STATUS_OK;) {
        char *path;
        ASSERT(asprintf(&path, "%s%s%s", folder, *folder ? "/" : "", name) >= 0);
        if (files->operations->remove(files, path, false) != STATUS_OK) {
            empty(files, path);
            ASSERT(files->operations->remove(files, path, true) == STATUS_OK);
        }
        free(path);
    }
}

void rig_shut_down(Boot *boot) {
    ResultsStore *store = &boot->store;
    mirror_forget(&store->files);
    mirror_forget(&store->output);
    if (store->target.volume)
        fat_unmount(store->target.volume);
    empty(boot->files, "");
    empty(store->output.source, "");
    physical_free(physical_from_pointer(store->partition_buffer), BLOCK_TRANSFER_LIMIT);
    physical_free(physical_from_pointer(store->target.buffer), BLOCK_TRANSFER_LIMIT);
    setlocale(LC_CTYPE, "C");
}

void rig_fill(uint8_t *bytes, size_t size, unsigned seed, uint64_t offset) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = ((offset + i) * 0x9e3779b1 + seed) * (2 * seed + 0x85ebca6b) >> 24;
}

void rig_write(Boot *boot, const char *path, unsigned seed, uint64_t offset, size_t size) {
    FileHandle handle;
    ASSERT(FILES(boot, open, path, O_WRONLY, 0, &handle) == STATUS_OK ||
           FILES(boot, open, path, O_WRONLY | O_CREAT | O_EXCL, 0666, &handle) == STATUS_OK);
    uint8_t *bytes = malloc(size + 1);
    rig_fill(bytes, size, seed, offset);
    for (size_t done = 0, count; done < size; done += count)
        ASSERT(FILES(boot, write, handle, bytes + done, size - done, offset + done, &count) == STATUS_OK);
    free(bytes);
    FILES(boot, close, handle);
}

bool rig_judge(const ModelDisk *disk, bool was_cut) {
    return model_disk_shell(disk,
                            "fsck.fat -n image >findings 2>&1; grep -q '^image: ' findings && "
                            "! grep -Ev '^fsck.fat |^image: %s' findings && "
                            "rm -rf out && mkdir out && mcopy -smn -i image '::*' out && "
                            "diff -r earlier/EFI out/EFI && diff -r earlier/results/0001 out/results/0001",
                            was_cut ? "|" HARMLESS : "");
}

uint32_t rig_saved_sum(const ModelDisk *disk, const char *folder, const char *path) {
    char whole_path[PATH_SIZE];
    snprintf(whole_path, sizeof whole_path, "%s/out/%s/%s", disk->folder, folder, path);
    FILE *file = fopen(whole_path, "r");
    if (!file)
        return 0;
    uint32_t sum = 1;
    uint8_t bytes[4 * KIB];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, file)) > 0;)
        sum = crc32(sum, bytes, count);
    bool is_folder = ferror(file);
    fclose(file);
    return is_folder ? 0 : sum;
}

uint32_t rig_memory_sum(Boot *boot, const char *path) {
    FileHandle handle;
    if (FILES(boot, open, path, O_RDONLY, 0, &handle) != STATUS_OK)
        return 0;
    uint32_t sum = 1;
    uint8_t bytes[4 * KIB];
    for (size_t offset = 0, count = 1; count > 0; offset += count) {
        ASSERT(FILES(boot, read, handle, bytes, sizeof bytes, offset, &count) == STATUS_OK);
        sum = crc32(sum, bytes, count);
    }
    FILES(boot, close, handle);
    return sum;
}
