#include "kernel/files/mapping.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "kernel/files/regular.h"
#include "kernel/hash_table.h"
#include "kernel/virtual.h"

#define LARGEST_MAPPING_END ((uint64_t)1 << 46)

_Static_assert(PROT_READ == PROTECT_READ && PROT_WRITE == PROTECT_WRITE && PROT_EXEC == PROTECT_EXECUTE,
               "a mapping's protection is passed on as it is");

typedef struct {
    HashNode node;
    char *start;
    size_t size;
    RegularFile *file; // NULL for anonymous memory
    Window *window;    // NULL unless our pager serves the file
} Mapping;

static SpinLock lock;
static HashTable mappings; // by start

static Status map_anonymous(Mapping *mapping, int protection) {
    mapping->start = virtual_reserve(mapping->size);
    if (mapping->start == NULL)
        return ENOMEM;
    Status status = virtual_commit(mapping->start, mapping->size, COMMIT_ZEROED);
    if (status == STATUS_OK && protection != (PROT_READ | PROT_WRITE))
        status = virtual_protect(mapping->start, mapping->size, protection);
    if (status != STATUS_OK)
        virtual_release(mapping->start, mapping->size);
    return status;
}

static Status map_window(Mapping *mapping, bool is_shared, bool is_writable, uint64_t offset) {
    RegularFile *file = mapping->file;
    Inode *inode = file->inode;
    WindowRequest request = {&inode->paged,          &file->file, file->handle,
                             offset + mapping->size, is_shared,   is_writable};
    File *unused = NULL;
    mutex_lock(&inode->lock);
    Status status = inode_stop_caching(inode, file->handle);
    if (status == STATUS_OK)
        status = pager_acquire_window(&request, &mapping->window, &unused);
    mutex_unlock(&inode->lock);
    if (unused != NULL)
        open_file_release(unused);
    if (status == STATUS_OK)
        mapping->start = pager_window_start(mapping->window) + offset;
    return status;
}

static Status map_file(Mapping *mapping, File *file, int protection, int flags, uint64_t offset) {
    mapping->file = regular_from(file);
    if (mapping->file == NULL)
        return ENODEV;
    bool is_shared = flags & MAP_SHARED;
    bool is_writable = protection & PROT_WRITE;
    if (!open_file_is_readable(file) || (is_shared && is_writable && !open_file_is_writable(file)))
        return EACCES;
    if (protection & PROT_EXEC)
        return EPERM;
    Mount *mount = mapping->file->inode->mount;
    if (mount->file_system->operations->map == NULL)
        return map_window(mapping, is_shared, is_writable, offset);
    return MOUNT_CALL(mount, map, mapping->file->handle, mapping->size, protection,
                      is_shared ? MAP_SHARED : MAP_PRIVATE, offset, (void **)&mapping->start);
}

Status mapping_create(File *file, size_t size, int protection, int flags, uint64_t offset, void **start) {
    if (size == 0 || offset % SMALL_PAGE_SIZE != 0 || !(flags & (MAP_SHARED | MAP_PRIVATE)))
        return EINVAL;
    if (flags & (MAP_FIXED | MAP_SYNC))
        return ENOTSUP;
    Mapping *mapping = MAX(size, offset) < LARGEST_MAPPING_END ? calloc(1, sizeof *mapping) : NULL;
    if (mapping == NULL)
        return ENOMEM;
    mapping->size = align_up(size, SMALL_PAGE_SIZE);
    Status status = file == NULL ? map_anonymous(mapping, protection)
                                 : map_file(mapping, file, protection, flags, offset);
    if (status != STATUS_OK) {
        free(mapping);
        return status;
    }
    if (file != NULL)
        open_file_retain(file);
    *start = mapping->start;
    SPIN_GUARD(&lock);
    hash_table_add(&mappings, &mapping->node, (uintptr_t)*start);
    return STATUS_OK;
}

static Mapping *take_mapping(const void *start, size_t size) {
    SPIN_GUARD(&lock);
    FOR_EACH_WITH_HASH (node, &mappings, (uintptr_t)start) {
        if (((Mapping *)node)->size == size) {
            hash_table_remove(&mappings, node);
            return (Mapping *)node;
        }
    }
    return NULL;
}

static void unmap_window(const Mapping *mapping) {
    Inode *inode = mapping->file->inode;
    mutex_lock(&inode->lock);
    File *unused = pager_release_window(mapping->window);
    inode->stamp = (Stamp){0};
    mutex_unlock(&inode->lock);
    if (unused != NULL)
        open_file_release(unused);
}

Status mapping_remove(void *start, size_t size) {
    Mapping *mapping = take_mapping(start, align_up(size, SMALL_PAGE_SIZE));
    if (mapping == NULL)
        return EINVAL;
    if (mapping->file == NULL)
        virtual_release(start, mapping->size);
    else if (mapping->window == NULL)
        MOUNT_CALL(mapping->file->inode->mount, unmap, start, mapping->size);
    else
        unmap_window(mapping);
    if (mapping->file != NULL)
        open_file_release(&mapping->file->file);
    free(mapping);
    return STATUS_OK;
}

static const Mapping *mapping_around(const char *address) {
    const HashNode *node = hash_table_find(&mappings, (uintptr_t)address);
    if (node != NULL)
        return (const Mapping *)node;
    while ((node = hash_table_next(&mappings, node)) != NULL) {
        const Mapping *mapping = (const Mapping *)node;
        if (address >= mapping->start && address < mapping->start + mapping->size)
            return mapping;
    }
    return NULL;
}

// `*file` is a new reference, or NULL for anonymous memory.
static Status find_file(const char *address, File **file) {
    if (pager_contains(address))
        return (*file = pager_opener_at(address)) == NULL ? ENOMEM : STATUS_OK;
    SPIN_GUARD(&lock);
    const Mapping *mapping = mapping_around(address);
    *file = mapping == NULL || mapping->file == NULL ? NULL : open_file_retain(&mapping->file->file);
    return mapping == NULL ? ENOMEM : STATUS_OK;
}

Status mapping_synchronize(void *address) {
    File *file;
    RETURN_IF_FAILED(find_file(address, &file));
    if (file == NULL)
        return STATUS_OK;
    Status status = file->operations->synchronize(file);
    open_file_release(file);
    return status;
}

bool mapping_is_anonymous(const void *address) {
    File *file;
    if (find_file(address, &file) != STATUS_OK)
        return false;
    if (file != NULL)
        open_file_release(file);
    return file == NULL;
}
