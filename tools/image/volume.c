#include "tools/image/volume.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "drivers/fat/format.h"

typedef struct {
    const Contents *contents;
    int image;
    size_t offset; // of the volume
    FatBootSector boot;
    size_t cluster_size;
    uint32_t *table, next_free, cluster_end;
} Volume;

// A folder's slots as they are made.
typedef struct {
    FatSlot *slots;
    size_t count, capacity;
    unsigned last_tail; // the number in short names such as "GENER~12"
} Listing;

static size_t sector_offset(const Volume *volume, size_t sector) {
    return volume->offset + sector * volume->boot.sector_size;
}

// The data begin where one more copy of the table would.
static size_t table_sector(const Volume *volume, size_t copy) {
    return volume->boot.reserved_sectors + copy * volume->boot.table_sectors;
}

static size_t cluster_offset(const Volume *volume, uint32_t cluster) {
    return sector_offset(volume, table_sector(volume, volume->boot.table_count)) +
           (cluster - FAT_FIRST_CLUSTER) * volume->cluster_size;
}

static void read_at(const Volume *volume, size_t offset, void *bytes, size_t size) {
    require(pread(volume->image, bytes, size, (off_t)offset), "read the image");
}

static void seek(const Volume *volume, size_t offset) {
    if (lseek(volume->image, (off_t)offset, SEEK_SET) < 0)
        fail("cannot write the image: %s", strerror(errno));
}

static void write_at(const Volume *volume, size_t offset, const void *bytes, size_t size) {
    seek(volume, offset);
    Status status = write_fully(volume->image, bytes, size);
    if (status != STATUS_OK)
        fail("cannot write the image: %s", strerror(status));
}

// Returns the first cluster of the chain, or zero for no bytes.
static uint32_t allocate(Volume *volume, size_t size) {
    uint32_t first = volume->next_free, count = align_up(size, volume->cluster_size) / volume->cluster_size;
    if (count > volume->cluster_end - first)
        fail("the files do not fit in the image");
    volume->next_free += count;
    for (uint32_t cluster = first; cluster < volume->next_free; cluster++)
        volume->table[cluster] = cluster + 1 < volume->next_free ? cluster + 1 : FAT_END_OF_CHAIN;
    return count ? first : 0;
}

static void write_file(Volume *volume, const Item *file, FatSlot *entry) {
    struct stat attributes;
    int source = open(file->source, O_RDONLY | O_CLOEXEC);
    if (source < 0 || fstat(source, &attributes) != 0)
        fail("cannot read %s: %s", file->source, strerror(errno));
    uint32_t first = allocate(volume, file->size);
    if (first)
        seek(volume, cluster_offset(volume, first));
    for (size_t left = file->size; left > 0;) {
        ssize_t count = sendfile(volume->image, source, NULL, left);
        if (count <= 0)
            fail("cannot copy %s into the image: %s", file->source,
                 count ? strerror(errno) : "it has shrunk");
        left -= count;
    }
    close(source);
    entry->attributes = FAT_IS_CHANGED;
    fat_slot_describe(entry, first, file->size, attributes.st_mtime);
}

static bool folder_has(const Volume *volume, const Item *folder, const FatName *name) {
    char text[FAT_NAME_TEXT_SIZE];
    fat_name_to_text(name, text);
    char *path = text_format("%s%s%s", folder->path, *folder->path ? "/" : "", text);
    bool has = contents_has(volume->contents, path);
    free(path);
    return has;
}

// No two tails of a folder are the same, and none gives a name that a file has of itself.
static void choose_short_name(const Volume *volume, const Item *folder, Listing *listing, const FatName *name,
                              uint8_t *short_name) {
    FatName spelt;
    fat_name_shorten(name, 0, short_name);
    fat_name_from_short(short_name, &spelt);
    for (bool is_taken = !fat_name_equals(&spelt, name); is_taken;
         is_taken = folder_has(volume, folder, &spelt)) {
        fat_name_shorten(name, ++listing->last_tail, short_name);
        fat_name_from_short(short_name, &spelt);
    }
}

// Returns the place of its entry, which is yet to be described.
static size_t add_name(const Volume *volume, const Item *folder, Listing *listing, const Item *item) {
    FatName name;
    FatSlot entry = {0};
    if (!fat_name_from_text(basename(item->path), &name))
        fail("%s cannot go on the stick: FAT cannot hold that name", item->path);
    choose_short_name(volume, folder, listing, &name, entry.name);
    unsigned part_count = fat_part_count(&name, entry.name);
    if (listing->count + part_count >= FAT_SLOT_LIMIT)
        fail("%s has more files than FAT holds in one folder; put them in a jar", folder->path);
    if (listing->count + part_count >= listing->capacity) {
        listing->capacity = 2 * (listing->count + part_count + 1);
        if (!(listing->slots = reallocarray(listing->slots, listing->capacity, sizeof(FatSlot))))
            fail("out of memory");
    }
    for (unsigned number = part_count; number > 0; number--)
        listing->slots[listing->count++] = fat_part(&name, entry.name, number);
    listing->slots[listing->count] = entry;
    return listing->count++;
}

static void describe_folder(FatSlot *entry, uint32_t cluster) {
    entry->attributes = FAT_IS_DIRECTORY;
    fat_slot_describe(entry, cluster, 0, time(NULL));
}

// The root begins with the volume's label. Any other folder begins with itself and its parent.
static Listing begin_listing(const Volume *volume, bool is_root) {
    Listing listing = {allocate_zeroed(2 * sizeof(FatSlot)), .count = is_root ? 1 : 2, .capacity = 2};
    if (is_root)
        read_at(volume, cluster_offset(volume, volume->boot.root_cluster), listing.slots, sizeof(FatSlot));
    for (size_t i = 0; !is_root && i < listing.count; i++)
        memset(memset(listing.slots[i].name, ' ', FAT_SHORT_NAME_SIZE), '.', i + 1);
    return listing;
}

// Returns its first cluster. In `parent`, as on the disk, zero stands for the root.
static uint32_t write_folder(Volume *volume, const Item *folder, uint32_t parent) {
    bool is_root = folder == &volume->contents->top;
    Listing listing = begin_listing(volume, is_root);
    size_t *places = allocate_zeroed((folder->child_count + 1) * sizeof *places), *place = places;
    for (const Item *item = folder->first_child; item; item = item->next)
        *place++ = add_name(volume, folder, &listing, item);
    uint32_t first = allocate(volume, listing.count * sizeof(FatSlot));
    if (!is_root) {
        describe_folder(&listing.slots[0], first);
        describe_folder(&listing.slots[1], parent);
    }
    place = places;
    for (const Item *item = folder->first_child; item; item = item->next, place++)
        if (item->source)
            write_file(volume, item, &listing.slots[*place]);
        else
            describe_folder(&listing.slots[*place], write_folder(volume, item, is_root ? 0 : first));
    write_at(volume, cluster_offset(volume, first), listing.slots, listing.count * sizeof(FatSlot));
    free(places);
    free(listing.slots);
    return first;
}

static void write_tables(const Volume *volume) {
    for (size_t copy = 0; copy < volume->boot.table_count; copy++)
        write_at(volume, sector_offset(volume, table_sector(volume, copy)), volume->table,
                 volume->next_free * sizeof *volume->table);
    FatInformation information;
    size_t offset = sector_offset(volume, volume->boot.information_sector);
    read_at(volume, offset, &information, sizeof information);
    information.free_count = volume->cluster_end - volume->next_free;
    information.next_free = volume->next_free;
    write_at(volume, offset, &information, sizeof information);
}

// The root is the only thing on a new volume, and is allocated again, first.
void volume_fill(int image, size_t offset, const Contents *contents) {
    Volume volume = {contents, image, .offset = offset};
    const FatBootSector *boot = &volume.boot;
    read_at(&volume, offset, &volume.boot, sizeof volume.boot);
    volume.cluster_size = (size_t)boot->sector_size * boot->sectors_per_cluster;
    volume.cluster_end = FAT_FIRST_CLUSTER + (boot->sector_count - table_sector(&volume, boot->table_count)) /
                                                 boot->sectors_per_cluster;
    volume.next_free = boot->root_cluster;
    volume.table = allocate_zeroed(volume.cluster_end * sizeof *volume.table);
    read_at(&volume, sector_offset(&volume, table_sector(&volume, 0)), volume.table,
            FAT_FIRST_CLUSTER * sizeof *volume.table);
    write_folder(&volume, &contents->top, 0);
    write_tables(&volume);
    free(volume.table);
}
