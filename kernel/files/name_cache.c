#include "kernel/files/name_cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/files/freshness.h"
#include "kernel/files/inode.h"
#include "kernel/lock.h"

typedef struct {
    Mount *mount;
    Stamp stamp;
    Status status; // STATUS_OK or ENOENT
    struct stat attributes;
    char *link_target; // NULL until it is asked for
    char path[];
} Name;

enum { SLOT_COUNT = 2048 };

static SpinLock lock;
static Name *slots[SLOT_COUNT]; // a name displaces the one that shares its slot

static Name **slot_for(const char *path) {
    uint32_t hash = 0;
    for (; *path != '\0'; path++)
        hash = (hash * 31) + (uint8_t)*path;
    return &slots[(hash ^ (hash >> 11)) % SLOT_COUNT];
}

static Name *find(const Mount *mount, const char *path) {
    Name *name = *slot_for(path);
    return name != NULL && name->mount == mount && strcmp(name->path, path) == 0 ? name : NULL;
}

static bool leads_on(const struct stat *attributes) {
    return S_ISDIR(attributes->st_mode) || S_ISLNK(attributes->st_mode);
}

static bool is_fresh(const Name *name, bool is_passing) {
    if (is_passing && name->status == STATUS_OK && leads_on(&name->attributes))
        return freshness_holds(&name->stamp, SPOILED_BY_REMOVALS);
    return name->mount->file_system->is_remote &&
           freshness_holds(&name->stamp, name->mount->is_writable ? SPOILED_BY_CHANGES : SPOILED_BY_HOST);
}

static void remember(const Name *facts, const char *path) {
    size_t path_size = strlen(path) + 1;
    Name *name = malloc(sizeof *name + path_size);
    if (name == NULL)
        return;
    *name = *facts;
    memcpy(name->path, path, path_size);
    Name **slot = slot_for(path);
    spin_lock(&lock);
    Name *displaced = *slot;
    *slot = name;
    spin_unlock(&lock);
    if (displaced != NULL)
        free(displaced->link_target);
    free(displaced);
}

static void ask_driver(Name *facts, const char *path) {
    Mount *mount = facts->mount;
    const char *inner_path = mount_inner_path(mount, path);
    facts->stamp = freshness_stamp();
    facts->status = MOUNT_CALL(mount, get_attributes, inner_path, &facts->attributes);
    facts->attributes.st_dev = mount->device;
}

// Gathered writes may still be here, or may have been sent by another thread since the driver was asked.
static bool has_missed_writes(const Name *facts) {
    return inode_flush_if_open(facts->mount, &facts->attributes) ||
           (facts->mount->is_writable && facts->mount->file_system->is_remote &&
            !freshness_holds(&facts->stamp, SPOILED_BY_CHANGES));
}

Status name_cache_get_attributes(Mount *mount, const char *path, bool is_passing, struct stat *attributes) {
    Name facts = {.mount = mount};
    spin_lock(&lock);
    const Name *name = find(mount, path);
    bool is_known = name != NULL && is_fresh(name, is_passing);
    if (is_known)
        facts = *name;
    spin_unlock(&lock);

    if (!is_known) {
        ask_driver(&facts, path);
        if (facts.status == STATUS_OK && has_missed_writes(&facts))
            ask_driver(&facts, path);
        bool exists = facts.status == STATUS_OK;
        if (mount->file_system->is_remote ? exists || facts.status == ENOENT
                                          : exists && leads_on(&facts.attributes))
            remember(&facts, path);
    }
    *attributes = facts.attributes;
    return facts.status;
}

Status name_cache_read_link(Mount *mount, const char *path, char target[PATH_SIZE]) {
    spin_lock(&lock);
    Name *name = find(mount, path);
    bool is_known = name != NULL && name->link_target != NULL && is_fresh(name, true);
    if (is_known)
        memcpy(target, name->link_target, strlen(name->link_target) + 1);
    spin_unlock(&lock);
    if (is_known)
        return STATUS_OK;

    Stamp stamp = freshness_stamp();
    RETURN_IF_FAILED(MOUNT_CALL(mount, read_link, mount_inner_path(mount, path), target));
    spin_lock(&lock);
    name = find(mount, path);
    if (name != NULL && name->link_target == NULL && freshness_holds(&stamp, SPOILED_BY_REMOVALS))
        name->link_target = strdup(target);
    spin_unlock(&lock);
    return STATUS_OK;
}
