#include "tools/image/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "boot/layout.h"
#include "tools/image/helper.h"
#include "tools/image/mtools.h"
#include "tools/image/volume.h"

// A megabyte at each end holds the GPT, and aligns the partition for flash memory.
#define MARGIN MIB
enum { SECTOR_SIZE = 512, RESERVED_SECTORS = 32, FAT_COUNT = 2, FAT_ENTRY_SIZE = 4 };
enum { DIRECTORY_ENTRY_SIZE = 32, CHARACTERS_PER_ENTRY = 13 };
// With fewer than 65525 it would be FAT16, and the specification advises keeping clear of that edge.
enum { LEAST_CLUSTER_COUNT = 66000, SPARE_CLUSTERS = 64 };

typedef struct {
    size_t cluster_size, cluster_count;
} Geometry;

// An upper bound: each folder is given a cluster, and its entries are counted besides.
static size_t clusters_needed(const Contents *contents, size_t cluster_size, size_t room) {
    size_t bytes = room + SPARE_CLUSTERS * cluster_size;
    for (size_t i = 0; i < contents->count; i++) {
        const Item *item = contents->items[i];
        size_t name_length = strlen(strrchr(item->path, '/') ?: item->path);
        bytes += item->source ? align_up(item->size, cluster_size) : 2 * cluster_size;
        bytes += (name_length / CHARACTERS_PER_ENTRY + 2) * DIRECTORY_ENTRY_SIZE;
    }
    return bytes / cluster_size;
}

// Large clusters make saving quick, so they are as large as FAT32 allows for the size.
static Geometry choose_geometry(const Contents *contents, size_t room) {
    size_t payload = clusters_needed(contents, SECTOR_SIZE, room) * SECTOR_SIZE, cluster_size = 32 * KIB;
    while (cluster_size > SECTOR_SIZE && payload / cluster_size < LEAST_CLUSTER_COUNT)
        cluster_size /= 2;
    size_t count = clusters_needed(contents, cluster_size, room);
    return (Geometry){cluster_size, MAX(count, LEAST_CLUSTER_COUNT)};
}

static size_t partition_size(Geometry geometry) {
    size_t per_cluster = geometry.cluster_size + (size_t)FAT_COUNT * FAT_ENTRY_SIZE;
    return align_up(geometry.cluster_count * per_cluster + (size_t)RESERVED_SECTORS * SECTOR_SIZE, MIB);
}

static void format(const char *path, Geometry geometry) {
    size_t size = partition_size(geometry);
    char *first_sector = text_format("%zu", MARGIN / SECTOR_SIZE);
    char *table = text_format("label: gpt\nstart=%s, size=%zu, type=uefi, name=Ibrik\n", first_sector,
                              size / SECTOR_SIZE);
    helper_run((Helper){.package = "fdisk", .input = table}, "write the partition table",
               COMMAND("sfdisk", "--quiet", "--no-reread", "--no-tell-kernel", path));
    helper_run((Helper){.package = "dosfstools"}, "format the partition",
               COMMAND("mkfs.fat", "-F", "32", "-n", "IBRIK", "-g", "64/32", "-s",
                       text_format("%zu", geometry.cluster_size / SECTOR_SIZE), "-h", first_sector,
                       "--offset", first_sector, path, text_format("%zu", size / KIB)));
}

size_t disk_create(const char *path, const Contents *contents, size_t room) {
    Geometry geometry = choose_geometry(contents, room);
    size_t size = MARGIN + partition_size(geometry) + MARGIN;
    char *unfinished = text_format("%s/image", scratch_create(dirname(text_format("%s", path))));
    int image = open(unfinished, O_RDWR | O_CREAT | O_EXCL, 0666);
    if (image < 0 || ftruncate(image, (off_t)size) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    format(unfinished, geometry);
    volume_fill(image, MARGIN, contents);
    if (fsync(image) != 0 || close(image) != 0 || rename(unfinished, path) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    return size;
}

// sfdisk warns of a table that is meant for a smaller disk, as every written stick's is.
static json_t *read_partition_table(int descriptor) {
    Helper helper = {.package = "fdisk"};
    helper_try(&helper, COMMAND("sfdisk", "--json", descriptor_path(descriptor)));
    const char *start = strchr(helper.output, '{');
    return json_object_get(json_loads(start ?: "", JSON_DISABLE_EOF_CHECK, NULL), "partitiontable");
}

char *disk_find_volume(const char *path) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        fail("cannot read %s: %s", path, strerror(errno));
    json_t *table = read_partition_table(descriptor), *partitions = json_object_get(table, "partitions");
    size_t sector_size = json_integer_value(json_object_get(table, "sectorsize"));
    for (size_t i = 0; i <= json_array_size(partitions); i++) { // after them all, the file may be a partition
        size_t start = json_integer_value(json_object_get(json_array_get(partitions, i), "start"));
        char *volume = mtools_name_volume(descriptor, start * sector_size);
        if (mtools_has(volume, STICK_OWN))
            return volume;
        free(volume);
    }
    close(descriptor);
    return NULL;
}

char *disk_open_volume(const char *path) {
    char *volume = disk_find_volume(path);
    if (!volume)
        fail("%s is not a stick that `ibrik image` made, or it is damaged", path);
    return volume;
}
