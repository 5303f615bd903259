#include "kernel/files/path.h"

#include <errno.h>
#include <string.h>

#include "kernel/files/directory.h"
#include "kernel/files/name_cache.h"

enum { LINK_LIMIT = 40 };

typedef struct {
    Location *location;
    size_t length;    // of location->path, in which the root is "" until the walk ends
    const char *rest; // the names still to come
    unsigned links_followed;
    char expansion[PATH_SIZE]; // holds `rest` once a link has been followed
} Walk;

static const char *working_directory = "/";

const char *path_working_directory(void) {
    return working_directory;
}

void path_set_working_directory(const char *path) {
    working_directory = path;
}

// In an overlay, the first name below the mount point decides the layer for everything under it.
static Mount *choose_layer(Mount *overlay, char *path) {
    char *end = strchrnul(path + overlay->path_length + 1, '/');
    char separator = *end;
    *end = '\0';
    struct stat attributes;
    bool is_below = name_cache_get_attributes(overlay, path, true, &attributes) != STATUS_OK &&
                    name_cache_get_attributes(overlay->below, path, true, &attributes) == STATUS_OK;
    *end = separator;
    return is_below ? overlay->below : overlay;
}

static Status look_up(Walk *walk, bool is_passing) {
    Location *location = walk->location;
    Mount *mount = mount_around(location->path);
    if (mount->below != NULL && walk->length > mount->path_length)
        mount = choose_layer(mount, location->path);
    location->mount = mount;
    return name_cache_get_attributes(mount, location->path, is_passing, &location->attributes);
}

static void set_length(Walk *walk, size_t length) {
    walk->length = length;
    walk->location->path[length] = '\0';
}

static void ascend(Walk *walk) {
    const char *slash = strrchr(walk->location->path, '/');
    set_length(walk, slash == NULL ? 0 : slash - walk->location->path);
}

static Status descend(Walk *walk, const char *name, size_t length) {
    if (length >= NAME_SIZE || walk->length + 1 + length >= PATH_SIZE)
        return ENAMETOOLONG;
    char *end = walk->location->path + walk->length;
    *end = '/';
    memcpy(end + 1, name, length);
    set_length(walk, walk->length + 1 + length);
    return STATUS_OK;
}

// Not inlined, so that only a path with links needs the stack for `target`.
static __attribute__((noinline)) Status follow_link(Walk *walk) {
    if (++walk->links_followed > LINK_LIMIT)
        return ELOOP;
    char target[PATH_SIZE];
    RETURN_IF_FAILED(name_cache_read_link(walk->location->mount, walk->location->path, target));
    size_t target_length = strlen(target);
    size_t rest_size = strlen(walk->rest) + 1;
    if (target_length + rest_size > PATH_SIZE)
        return ENAMETOOLONG;
    memmove(walk->expansion + target_length, walk->rest, rest_size);
    memcpy(walk->expansion, target, target_length);
    walk->rest = walk->expansion;
    if (target[0] == '/')
        set_length(walk, 0);
    else
        ascend(walk);
    return STATUS_OK;
}

static Status start_walk(Walk *walk, Path path) {
    if (path.name[0] == '\0')
        return ENOENT;
    char *start = walk->location->path;
    if (path.name[0] == '/')
        start[0] = '\0';
    else if (path.directory == AT_FDCWD)
        memcpy(start, working_directory, strlen(working_directory) + 1);
    else
        RETURN_IF_FAILED(directory_path(path.directory, start));
    set_length(walk, strcmp(start, "/") == 0 ? 0 : strlen(start));
    walk->rest = path.name;
    walk->links_followed = 0;
    return STATUS_OK;
}

// Takes the next name, and sets `*has_arrived` if the location is then complete.
static Status step(Walk *walk, LastLink last_link, bool *has_arrived) {
    Location *location = walk->location;
    const char *name = walk->rest + strspn(walk->rest, "/");
    size_t length = strcspn(name, "/");
    walk->rest = name + length;
    if (length == 0) {
        *has_arrived = true;
        if (walk->length == 0)
            memcpy(location->path, "/", sizeof "/");
        return look_up(walk, false);
    }
    if (length <= 2 && strncmp(name, "..", length) == 0) {
        if (length == 2)
            ascend(walk);
        return STATUS_OK;
    }

    bool is_last = walk->rest[strspn(walk->rest, "/")] == '\0';
    bool has_slash = walk->rest[0] == '/';
    RETURN_IF_FAILED(descend(walk, name, length));
    Status status = look_up(walk, !is_last);
    if (status == STATUS_OK && S_ISLNK(location->attributes.st_mode) &&
        (has_slash || last_link == FOLLOW_LAST_LINK))
        return follow_link(walk);
    if (status == STATUS_OK && has_slash && !S_ISDIR(location->attributes.st_mode))
        return ENOTDIR;
    if (!is_last)
        return status;
    *has_arrived = true;
    location->must_be_directory = has_slash;
    location->exists = status == STATUS_OK;
    return status == ENOENT ? STATUS_OK : status;
}

Status path_locate(Path path, LastLink last_link, Location *location) {
    Walk walk;
    walk.location = location;
    location->exists = true;
    location->must_be_directory = false;
    RETURN_IF_FAILED(start_walk(&walk, path));
    for (bool has_arrived = false; !has_arrived;)
        RETURN_IF_FAILED(step(&walk, last_link, &has_arrived));
    return STATUS_OK;
}

Status path_locate_existing(Path path, LastLink last_link, Location *location) {
    RETURN_IF_FAILED(path_locate(path, last_link, location));
    return location->exists ? STATUS_OK : ENOENT;
}
