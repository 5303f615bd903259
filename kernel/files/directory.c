#include "kernel/files/directory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/namespace.h"

enum { TYPE_SHIFT = 12 }; // brings S_IFMT into a byte

typedef struct {
    File file;
    char path[];
} Directory;

static Path path_of(File *file) {
    return path_from(((Directory *)file)->path);
}

static Status get_attributes(File *file, struct stat *attributes) {
    return namespace_get_attributes(path_of(file), KEEP_LAST_LINK, attributes);
}

static Status change_attributes(File *file, const AttributeChange *change) {
    return namespace_change_attributes(path_of(file), KEEP_LAST_LINK, change);
}

static Status synchronize(File *file) {
    FileSystem *file_system = mount_around(path_of(file).name)->file_system;
    const FileSystemOperations *driver = file_system->operations;
    return driver->synchronize_names == NULL ? STATUS_OK : driver->synchronize_names(file_system);
}

static const FileOperations operations = {
    .type = S_IFDIR,
    .get_attributes = get_attributes,
    .change_attributes = change_attributes,
    .synchronize = synchronize,
    .close = open_file_free,
};

Status directory_open(const Location *location, File **file) {
    size_t path_size = strlen(location->path) + 1;
    Directory *directory = open_file_create(sizeof *directory + path_size, &operations, O_RDONLY);
    if (directory == NULL)
        return ENOMEM;
    memcpy(directory->path, location->path, path_size);
    *file = &directory->file;
    return STATUS_OK;
}

Status directory_path(int descriptor, char path[PATH_SIZE]) {
    HOLD_FILE(file, descriptor);
    if (file == NULL)
        return EBADF;
    if (file->operations != &operations)
        return ENOTDIR;
    const char *name = path_of(file).name;
    memcpy(path, name, strlen(name) + 1);
    return STATUS_OK;
}

static Status add_entry(void *argument, const char *name, mode_t type) {
    Listing *listing = argument;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return STATUS_OK;
    size_t name_size = strlen(name) + 1;
    size_t new_size = listing->size + 1 + name_size;
    if (new_size > listing->capacity) {
        char *grown = realloc(listing->entries, 2 * new_size);
        if (grown == NULL)
            return ENOMEM;
        listing->entries = grown;
        listing->capacity = 2 * new_size;
    }
    listing->entries[listing->size] = (char)(type >> TYPE_SHIFT);
    memcpy(listing->entries + listing->size + 1, name, name_size);
    listing->size = new_size;
    return STATUS_OK;
}

// Adds the entries of the layer below an overlay, unless the overlay has come to cover them.
static Status add_lower_layer(const Location *location, Listing *listing) {
    Mount *below = location->mount->below;
    Listing lower = {0};
    Status status = MOUNT_CALL(below, list, mount_inner_path(below, location->path), add_entry, &lower);
    const char *name;
    mode_t type;
    struct stat attributes;
    while (status == STATUS_OK && directory_next_entry(&lower, &name, &type))
        if (MOUNT_CALL(location->mount, get_attributes, name, &attributes) != STATUS_OK)
            status = add_entry(listing, name, type);
    directory_free_listing(&lower);
    return status == ENOENT ? STATUS_OK : status;
}

Status directory_list(Path path, Listing *listing) {
    *listing = (Listing){0};
    Location location;
    RETURN_IF_FAILED(path_locate_existing(path, FOLLOW_LAST_LINK, &location));
    if (!S_ISDIR(location.attributes.st_mode))
        return ENOTDIR;
    const char *inner_path = path_in_mount(&location);
    Status status = MOUNT_CALL(location.mount, list, inner_path, add_entry, listing);
    if (status == STATUS_OK && location.mount->below != NULL && inner_path[0] == '\0')
        status = add_lower_layer(&location, listing);
    if (status != STATUS_OK)
        directory_free_listing(listing);
    return status;
}

bool directory_next_entry(Listing *listing, const char **name, mode_t *type) {
    if (listing->position == listing->size)
        return false;
    const char *entry = listing->entries + listing->position;
    *type = (mode_t)entry[0] << TYPE_SHIFT;
    *name = entry + 1;
    listing->position += 1 + strlen(*name) + 1;
    return true;
}

void directory_free_listing(Listing *listing) {
    free(listing->entries);
    *listing = (Listing){0};
}
