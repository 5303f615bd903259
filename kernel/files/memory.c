#include "kernel/files/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel/clock.h"
#include "kernel/files/identity.h"
#include "kernel/files/memory_node.h"
#include "kernel/panic.h"
#include "kernel/virtual.h"

// Bounds the time for which a transfer holds the lock, and so defers preemption.
#define LARGEST_TRANSFER (256 * KIB)

enum { SECTOR_SIZE = 512 };

// A name in a directory, which may or may not have an entry for it.
typedef struct {
    Node *directory;
    const char *name;
    Entry *entry;
    Node *node;
} Place;

// Shared by all such file systems.
SpinLock memory_lock;
MemoryMoment memory_latest_moment;
static HashTable entries;
static ino_t latest_number;

// Nodes

static struct timespec now(void) {
    return clock_to_timespec(clock_wall());
}

static void touch(Node *node) {
    node->attributes.st_mtim = node->attributes.st_ctim = now();
    node->changed_at = ++memory_latest_moment;
}

static Node *create_node(mode_t mode) {
    Node *node = calloc(1, sizeof *node);
    if (node != NULL) {
        node->attributes = (struct stat){.st_ino = ++latest_number,
                                         .st_mode = mode,
                                         .st_nlink = S_ISDIR(mode),
                                         .st_uid = identity.user,
                                         .st_gid = identity.group,
                                         .st_blksize = SMALL_PAGE_SIZE,
                                         .st_atim = now()};
        node->attributes.st_mtim = node->attributes.st_ctim = node->attributes.st_atim;
        node->users = 1;
        node->changed_at = node->rewritten_at = ++memory_latest_moment;
    }
    return node;
}

void memory_drop_user(Node *node) {
    if (--node->users == 0) {
        sparse_cut(&node->contents, 0);
        free(node);
    }
}

static Status describe(const Node *node, struct stat *attributes) {
    *attributes = node->attributes;
    attributes->st_blocks = (blkcnt_t)(node->contents.page_count * (SMALL_PAGE_SIZE / SECTOR_SIZE));
    return STATUS_OK;
}

// What was offloaded can only be given up.
static Status resize(Node *node, uint64_t size) {
    if (node->offload != NULL && size > 0)
        return EPERM;
    touch(node);
    if (size < (uint64_t)node->attributes.st_size) {
        node->rewritten_at = node->changed_at;
        sparse_cut(&node->contents, size);
    }
    node->offload = NULL;
    node->attributes.st_size = (off_t)size;
    return STATUS_OK;
}

static Status change_node(Node *node, const AttributeChange *change) {
    struct stat *attributes = &node->attributes;
    if (identity.user != 0 && (((change->fields & CHANGE_USER) && change->user != identity.user) ||
                               ((change->fields & CHANGE_GROUP) && change->group != identity.group)))
        return EPERM;
    if (change->fields & CHANGE_SIZE)
        RETURN_IF_FAILED(resize(node, change->size));
    if (change->fields & CHANGE_MODE)
        attributes->st_mode = (attributes->st_mode & S_IFMT) | (change->mode & ~S_IFMT);
    if (change->fields & CHANGE_USER)
        attributes->st_uid = change->user;
    if (change->fields & CHANGE_GROUP)
        attributes->st_gid = change->group;
    if (change->fields & CHANGE_ACCESS_TIME)
        attributes->st_atim = change->access_time;
    if (change->fields & CHANGE_MODIFICATION_TIME) {
        attributes->st_mtim = change->modification_time;
        node->changed_at = ++memory_latest_moment;
    }
    attributes->st_ctim = now();
    return STATUS_OK;
}

// Entries

static uint64_t hash_of_name(const Node *directory, const char *name, size_t length) {
    return hash_of_bytes(directory->attributes.st_ino, name, length);
}

static Entry *find_entry(const Node *directory, const char *name, size_t length) {
    FOR_EACH_WITH_HASH (node, &entries, hash_of_name(directory, name, length)) {
        Entry *entry = (Entry *)node;
        if (entry->directory == directory && strncmp(entry->name, name, length) == 0 &&
            entry->name[length] == '\0')
            return entry;
    }
    return NULL;
}

static Status find_place(FileSystem *file_system, const char *path, Place *place) {
    *place = (Place){.node = ((MemoryFileSystem *)file_system)->root};
    while (*path != '\0') {
        if (place->node == NULL)
            return ENOENT;
        if (!S_ISDIR(place->node->attributes.st_mode))
            return ENOTDIR;
        RETURN_IF_FAILED(identity_check_access(&place->node->attributes, X_OK));
        size_t length = strcspn(path, "/");
        Entry *entry = find_entry(place->node, path, length);
        *place = (Place){place->node, path, entry, entry == NULL ? NULL : entry->node};
        path += length + (path[length] == '/');
    }
    return STATUS_OK;
}

static Status find_existing(FileSystem *file_system, const char *path, Place *place) {
    RETURN_IF_FAILED(find_place(file_system, path, place));
    return place->node == NULL ? ENOENT : STATUS_OK;
}

static Status check_changeable(const Place *place) {
    return place->directory == NULL ? EBUSY : identity_check_access(&place->directory->attributes, W_OK);
}

static void count_link(Node *directory, Node *node, int change) {
    node->attributes.st_nlink += change;
    if (S_ISDIR(node->attributes.st_mode))
        directory->attributes.st_nlink += change;
    touch(directory);
}

static void remove_entry(Entry *entry) {
    hash_table_remove(&entries, &entry->in_table);
    *entry->link = entry->next;
    if (entry->next != NULL)
        entry->next->link = entry->link;
    count_link(entry->directory, entry->node, -1);
    memory_drop_user(entry->node);
    free(entry);
}

// Replaces the place's entry, if it has one.
static Status add_entry(const Place *place, Node *node) {
    RETURN_IF_FAILED(check_changeable(place));
    size_t length = strlen(place->name);
    Entry *entry = malloc(sizeof *entry + length + 1);
    if (entry == NULL)
        return ENOSPC;
    if (place->entry != NULL)
        remove_entry(place->entry);
    Node *directory = place->directory;
    *entry = (Entry){.next = directory->entries,
                     .link = &directory->entries,
                     .directory = directory,
                     .node = node,
                     .named_at = ++memory_latest_moment};
    memcpy(entry->name, place->name, length + 1);
    if (entry->next != NULL)
        entry->next->link = &entry->next;
    directory->entries = entry;
    hash_table_add(&entries, &entry->in_table, hash_of_name(directory, entry->name, length));
    count_link(directory, node, 1);
    node->users++;
    return STATUS_OK;
}

static Status add_name(FileSystem *file_system, const char *path, Node *node) {
    Place place;
    RETURN_IF_FAILED(find_place(file_system, path, &place));
    return place.node != NULL ? EEXIST : add_entry(&place, node);
}

// Names a node fresh from create_node, or frees it.
static Status publish(FileSystem *file_system, const char *path, Node *node) {
    if (node == NULL)
        return ENOSPC;
    Status status = add_name(file_system, path, node);
    memory_drop_user(node);
    return status;
}

// Operations on paths

static Status get_attributes(FileSystem *file_system, const char *path, struct stat *attributes) {
    SPIN_GUARD(&memory_lock);
    Place place;
    RETURN_IF_FAILED(find_existing(file_system, path, &place));
    return describe(place.node, attributes);
}

static Status change_attributes(FileSystem *file_system, const char *path, const AttributeChange *change) {
    SPIN_GUARD(&memory_lock);
    Place place;
    RETURN_IF_FAILED(find_existing(file_system, path, &place));
    return change_node(place.node, change);
}

static Status read_link(FileSystem *file_system, const char *path, char target[PATH_SIZE]) {
    SPIN_GUARD(&memory_lock);
    Place place;
    RETURN_IF_FAILED(find_existing(file_system, path, &place));
    if (!S_ISLNK(place.node->attributes.st_mode))
        return EINVAL;
    sparse_read(&place.node->contents, target, place.node->attributes.st_size + 1, 0);
    return STATUS_OK;
}

static Status list(FileSystem *file_system, const char *path, DirectoryVisitor *visit, void *argument) {
    SPIN_GUARD(&memory_lock);
    Place place;
    RETURN_IF_FAILED(find_existing(file_system, path, &place));
    RETURN_IF_FAILED(identity_check_access(&place.node->attributes, R_OK));
    for (Entry *entry = place.node->entries; entry != NULL; entry = entry->next)
        RETURN_IF_FAILED(visit(argument, entry->name, entry->node->attributes.st_mode & S_IFMT));
    return STATUS_OK;
}

static Status make_directory(FileSystem *file_system, const char *path, mode_t mode) {
    SPIN_GUARD(&memory_lock);
    return publish(file_system, path, create_node(S_IFDIR | mode));
}

static Status make_symbolic_link(FileSystem *file_system, const char *path, const char *target) {
    SPIN_GUARD(&memory_lock);
    Node *node = create_node(S_IFLNK | 0777);
    if (node != NULL &&
        (node->attributes.st_size = (off_t)sparse_write(&node->contents, target, strlen(target), 0)) == 0) {
        memory_drop_user(node);
        return ENOSPC;
    }
    return publish(file_system, path, node);
}

Status memory_make_device(FileSystem *file_system, const char *path, dev_t number) {
    SPIN_GUARD(&memory_lock);
    Node *node = create_node(S_IFCHR | 0666);
    if (node != NULL)
        node->attributes.st_rdev = number;
    return publish(file_system, path, node);
}

static Status make_link(FileSystem *file_system, const char *existing_path, const char *new_path) {
    SPIN_GUARD(&memory_lock);
    Place place;
    RETURN_IF_FAILED(find_existing(file_system, existing_path, &place));
    return S_ISDIR(place.node->attributes.st_mode) ? EPERM : add_name(file_system, new_path, place.node);
}

static Status check_replaceable(const Node *node, bool by_directory) {
    if (S_ISDIR(node->attributes.st_mode) != by_directory)
        return by_directory ? ENOTDIR : EISDIR;
    return node->entries != NULL ? ENOTEMPTY : STATUS_OK;
}

static Status move(FileSystem *file_system, const char *old_path, const char *new_path) {
    SPIN_GUARD(&memory_lock);
    Place from;
    Place to;
    RETURN_IF_FAILED(find_existing(file_system, old_path, &from));
    RETURN_IF_FAILED(find_place(file_system, new_path, &to));
    if (from.node == to.node)
        return STATUS_OK;
    size_t length = strlen(old_path);
    if (strncmp(old_path, new_path, length) == 0 && new_path[length] == '/')
        return EINVAL;
    RETURN_IF_FAILED(check_changeable(&from));
    if (to.node != NULL)
        RETURN_IF_FAILED(check_replaceable(to.node, S_ISDIR(from.node->attributes.st_mode)));
    RETURN_IF_FAILED(add_entry(&to, from.node));
    remove_entry(from.entry);
    return STATUS_OK;
}

static Status remove_name(FileSystem *file_system, const char *path, bool is_directory) {
    SPIN_GUARD(&memory_lock);
    Place place;
    RETURN_IF_FAILED(find_existing(file_system, path, &place));
    RETURN_IF_FAILED(check_changeable(&place));
    RETURN_IF_FAILED(check_replaceable(place.node, is_directory));
    remove_entry(place.entry);
    return STATUS_OK;
}

static Status get_usage(UNUSED FileSystem *file_system, UNUSED const char *path, struct statvfs *usage) {
    *usage = (struct statvfs){.f_bsize = SMALL_PAGE_SIZE,
                              .f_frsize = SMALL_PAGE_SIZE,
                              .f_blocks = physical_total_bytes() / SMALL_PAGE_SIZE,
                              .f_bfree = sparse_room() / SMALL_PAGE_SIZE,
                              .f_namemax = NAME_SIZE - 1};
    usage->f_bavail = usage->f_bfree;
    return STATUS_OK;
}

// Operations on open files, whose handles are nodes

static Status open_node(FileSystem *file_system, const char *path, int flags, mode_t mode,
                        FileHandle *handle) {
    static const int access_for[] = {
        [O_RDONLY] = R_OK, [O_WRONLY] = W_OK, [O_RDWR] = R_OK | W_OK, [3] = R_OK | W_OK};
    SPIN_GUARD(&memory_lock);
    if (flags & O_CREAT)
        RETURN_IF_FAILED(publish(file_system, path, create_node(S_IFREG | mode)));
    Place place;
    RETURN_IF_FAILED(find_existing(file_system, path, &place));
    if (!S_ISREG(place.node->attributes.st_mode))
        return EISDIR;
    if (!(flags & O_CREAT))
        RETURN_IF_FAILED(
            identity_check_access(&place.node->attributes, access_for[flags & (O_WRONLY | O_RDWR)]));
    place.node->users++;
    *handle = (FileHandle)place.node;
    return STATUS_OK;
}

static void close_node(UNUSED FileSystem *file_system, FileHandle handle) {
    SPIN_GUARD(&memory_lock);
    memory_drop_user((Node *)handle);
}

Status memory_read(const Node *node, void *buffer, size_t size, uint64_t offset, size_t *count) {
    spin_lock(&memory_lock);
    MemoryOffload *offload = node->offload;
    uint64_t file_size = node->attributes.st_size;
    *count = offset < file_size ? MIN(MIN(size, LARGEST_TRANSFER), file_size - offset) : 0;
    if (offload == NULL)
        sparse_read(&node->contents, buffer, *count, offset);
    spin_unlock(&memory_lock);
    return offload == NULL || *count == 0 ? STATUS_OK : offload->read(offload, buffer, *count, offset);
}

static Status read_node(UNUSED FileSystem *file_system, FileHandle handle, void *buffer, size_t size,
                        uint64_t offset, size_t *count) {
    return memory_read((Node *)handle, buffer, size, offset, count);
}

static Status write_contents(Node *node, const void *buffer, size_t size, uint64_t offset, size_t *count) {
    if (node->offload != NULL) {
        *count = size;
        return node->offload->write(node->offload, buffer, size, offset);
    }
    *count = sparse_write(&node->contents, buffer, MIN(size, LARGEST_TRANSFER), offset);
    return *count == 0 ? ENOSPC : STATUS_OK;
}

static Status write_node(UNUSED FileSystem *file_system, FileHandle handle, const void *buffer, size_t size,
                         uint64_t offset, size_t *count) {
    Node *node = (Node *)handle;
    SPIN_GUARD(&memory_lock);
    RETURN_IF_FAILED(write_contents(node, buffer, size, offset, count));
    touch(node);
    if (offset < (uint64_t)node->attributes.st_size)
        node->rewritten_at = node->changed_at;
    node->attributes.st_size = MAX(node->attributes.st_size, (off_t)(offset + *count));
    return STATUS_OK;
}

static bool find_frames(UNUSED FileSystem *file_system, FileHandle handle, uint64_t offset, size_t count,
                        uintptr_t *frames) {
    SPIN_GUARD(&memory_lock);
    return sparse_find_frames(&((Node *)handle)->contents, offset, count, frames);
}

static Status get_open_attributes(UNUSED FileSystem *file_system, FileHandle handle,
                                  struct stat *attributes) {
    SPIN_GUARD(&memory_lock);
    return describe((Node *)handle, attributes);
}

static Status change_open_attributes(UNUSED FileSystem *file_system, FileHandle handle,
                                     const AttributeChange *change) {
    SPIN_GUARD(&memory_lock);
    return change_node((Node *)handle, change);
}

static const FileSystemOperations operations = {
    .get_attributes = get_attributes,
    .change_attributes = change_attributes,
    .read_link = read_link,
    .list = list,
    .make_directory = make_directory,
    .make_symbolic_link = make_symbolic_link,
    .link = make_link,
    .rename = move,
    .remove = remove_name,
    .get_usage = get_usage,
    .open = open_node,
    .close = close_node,
    .read = read_node,
    .write = write_node,
    .get_open_attributes = get_open_attributes,
    .change_open_attributes = change_open_attributes,
    .synchronize = memory_synchronize,
    .synchronize_names = memory_synchronize_names,
    .begin_bulk = memory_begin_bulk,
    .end_bulk = memory_end_bulk,
    .find_frames = find_frames,
};

FileSystem *memory_create_file_system(mode_t root_mode) {
    SPIN_GUARD(&memory_lock);
    MemoryFileSystem *created = malloc(sizeof *created);
    ASSERT(created != NULL);
    *created = (MemoryFileSystem){{.operations = &operations}, create_node(S_IFDIR | root_mode), NULL};
    ASSERT(created->root != NULL);
    created->root->attributes.st_nlink++; // its own ".."
    return &created->file_system;
}
