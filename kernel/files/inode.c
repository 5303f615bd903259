#include "kernel/files/inode.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/clock.h"
#include "kernel/files/read_cache.h"

#define GATHERING_SIZE (64 * KIB)
#define GATHERING_TIME (100 * MILLISECOND)
#define FLUSHER_STACK_SIZE (128 * KIB)

typedef struct Gathering {
    FileHandle handle;
    uint64_t offset;
    size_t size;
    char bytes[GATHERING_SIZE];
} Gathering;

Mutex inode_naming_lock;
static Mutex table_lock; // taken before an inode's lock
static HashTable table;
static _Atomic size_t gathering_count;

static bool is_cached(const Inode *inode) {
    return inode->mount->file_system->is_remote && inode->paged.windows == NULL;
}

// Gathering writes

bool inode_send_gathered(Inode *inode) {
    Gathering *gathering = inode->gathering;
    if (gathering == NULL)
        return false;
    Transfer transfer = {gathering->bytes, gathering->size, (int64_t)gathering->offset, 0};
    Status status = mount_write(inode->mount, gathering->handle, &transfer);
    if (status != STATUS_OK) {
        inode->late_failure = status;
        inode->stamp = (Stamp){0};
    }
    freshness_note_change(inode->mount);
    free(gathering);
    inode->gathering = NULL;
    gathering_count--;
    return true;
}

static Status take_late_failure(Inode *inode) {
    Status failure = inode->late_failure;
    inode->late_failure = STATUS_OK;
    return failure;
}

Status inode_flush(Inode *inode) {
    inode_send_gathered(inode);
    return take_late_failure(inode);
}

static bool lock_and_send_gathered(Inode *inode) {
    mutex_lock(&inode->lock);
    bool has_sent = inode_send_gathered(inode);
    mutex_unlock(&inode->lock);
    return has_sent;
}

void inode_flush_all(void) {
    if (gathering_count == 0)
        return;
    mutex_lock(&table_lock);
    for (HashNode *node = NULL; (node = hash_table_next(&table, node)) != NULL;) {
        Inode *inode = CONTAINER_OF(node, Inode, in_table);
        if (inode->gathering != NULL)
            lock_and_send_gathered(inode);
    }
    mutex_unlock(&table_lock);
}

static _Atomic bool is_flusher_running;

static void run_flusher(UNUSED void *argument) {
    do {
        uint64_t deadline = clock_monotonic() + GATHERING_TIME;
        while (clock_monotonic() < deadline)
            thread_park(deadline);
        inode_flush_all();
        is_flusher_running = false;
    } while (gathering_count > 0 && !atomic_exchange(&is_flusher_running, true));
}

static bool ensure_flusher(void) {
    if (atomic_exchange(&is_flusher_running, true))
        return true;
    Thread *thread;
    if (thread_create(&thread, FLUSHER_STACK_SIZE, run_flusher, NULL) != STATUS_OK) {
        is_flusher_running = false;
        return false;
    }
    thread_pin(thread);
    thread_start(thread);
    thread_release(thread);
    return true;
}

static bool continues_gathering(const Gathering *gathering, FileHandle handle, const Transfer *transfer) {
    return gathering != NULL && gathering->handle == handle &&
           gathering->offset + gathering->size == (uint64_t)transfer->offset &&
           gathering->size + transfer->size <= GATHERING_SIZE;
}

static bool start_gathering(Inode *inode, FileHandle handle, const Transfer *transfer) {
    Gathering *gathering = transfer->size <= GATHERING_SIZE / 2 ? malloc(sizeof *gathering) : NULL;
    if (gathering == NULL)
        return false;
    gathering->handle = handle;
    gathering->offset = transfer->offset;
    gathering->size = 0;
    inode->gathering = gathering;
    gathering_count++;
    if (!ensure_flusher())
        inode_send_gathered(inode);
    return inode->gathering != NULL;
}

static Status write_gathering(Inode *inode, FileHandle handle, Transfer *transfer) {
    if (!continues_gathering(inode->gathering, handle, transfer)) {
        RETURN_IF_FAILED(inode_flush(inode));
        if (!start_gathering(inode, handle, transfer))
            return mount_write(inode->mount, handle, transfer);
    }
    memcpy(inode->gathering->bytes + inode->gathering->size, transfer->buffer, transfer->size);
    inode->gathering->size += transfer->size;
    transfer->count = transfer->size;
    return STATUS_OK;
}

// Attributes

static Status refresh(Inode *inode, FileHandle handle, Spoilage spoilage) {
    if (inode->is_nameless ||
        (inode->mount->file_system->is_remote && freshness_holds(&inode->stamp, spoilage)))
        return STATUS_OK;
    inode_send_gathered(inode);
    Stamp stamp = freshness_stamp();
    struct stat attributes;
    Status status = MOUNT_CALL(inode->mount, get_open_attributes, handle, &attributes);
    inode->is_nameless = inode->mount->file_system->is_remote &&
                         (status == ENOENT || (status == STATUS_OK && attributes.st_ino != inode->number));
    if (status != STATUS_OK || inode->is_nameless)
        return inode->is_nameless ? STATUS_OK : status;
    // Until the stamp expires, a new time of modification is taken to be the program's own doing.
    if (!freshness_holds(&inode->stamp, SPOILED_BY_HOST) &&
        (attributes.st_size != inode->attributes.st_size ||
         memcmp(&attributes.st_mtim, &inode->attributes.st_mtim, sizeof attributes.st_mtim) != 0))
        read_cache_drop(inode);
    inode->attributes = attributes;
    inode->stamp = stamp;
    return STATUS_OK;
}

Status inode_size(Inode *inode, FileHandle handle, int64_t *size) {
    Status status = refresh(inode, handle, SPOILED_BY_HOST);
    *size = inode->attributes.st_size;
    return status;
}

Status inode_get_attributes(Inode *inode, FileHandle handle, struct stat *attributes) {
    RETURN_IF_FAILED(
        refresh(inode, handle, inode->mount->is_writable ? SPOILED_BY_CHANGES : SPOILED_BY_HOST));
    *attributes = inode->attributes;
    attributes->st_dev = inode->mount->device;
    return STATUS_OK;
}

// What is cut off must read as zeros if the file grows again. What is added needs only its last byte written.
static Status resize_nameless(Inode *inode, FileHandle handle, uint64_t size) {
    RETURN_IF_FAILED(pager_write_back(&inode->paged, 0, SIZE_MAX));
    uint64_t old_size = inode->attributes.st_size;
    uint64_t end = MAX(size, old_size);
    char *zeros = calloc(1, GATHERING_SIZE);
    Status status = zeros == NULL ? ENOMEM : STATUS_OK;
    for (uint64_t offset = size > old_size ? size - 1 : size; status == STATUS_OK && offset < end;
         offset += GATHERING_SIZE)
        status = mount_write(inode->mount, handle,
                             &(Transfer){zeros, MIN(GATHERING_SIZE, end - offset), (int64_t)offset, 0});
    free(zeros);
    return status;
}

Status inode_change_attributes(Inode *inode, FileHandle handle, const AttributeChange *change) {
    inode_send_gathered(inode);
    // A driver frees the frames that it cuts off, so no window may still show them.
    if ((change->fields & CHANGE_SIZE) && inode->mount->file_system->operations->find_frames != NULL)
        pager_resize(&inode->paged, MIN(change->size, inode->paged.size));
    if (!inode->is_nameless)
        RETURN_IF_FAILED(MOUNT_CALL(inode->mount, change_open_attributes, handle, change));
    else
        RETURN_IF_FAILED(change->fields == CHANGE_SIZE ? resize_nameless(inode, handle, change->size)
                                                       : ENOENT);
    if (change->fields & CHANGE_SIZE) {
        read_cache_drop(inode);
        inode->attributes.st_size = (off_t)change->size;
        pager_resize(&inode->paged, change->size);
    }
    freshness_note_change(inode->mount);
    return STATUS_OK;
}

// Contents

Status inode_read(Inode *inode, FileHandle handle, Transfer *transfer) {
    if (inode->is_nameless)
        transfer->size = MIN(transfer->size, (size_t)MAX(inode->attributes.st_size - transfer->offset, 0));
    if (!is_cached(inode)) {
        RETURN_IF_FAILED(pager_write_back(&inode->paged, transfer->offset, transfer->size));
        return mount_read(inode->mount, handle, transfer);
    }
    int64_t size;
    RETURN_IF_FAILED(inode_size(inode, handle, &size));
    if (transfer->offset >= size)
        return STATUS_OK;
    Transfer within = {transfer->buffer, MIN(transfer->size, (size_t)(size - transfer->offset)),
                       transfer->offset, 0};
    bool is_direct = within.size >= READ_CACHE_BLOCK_SIZE || within.size == (size_t)size;
    if (is_direct)
        inode_send_gathered(inode);
    Status status =
        is_direct ? mount_read(inode->mount, handle, &within) : read_cache_read(inode, handle, &within, size);
    transfer->count = within.count;
    return status;
}

Status inode_write(Inode *inode, FileHandle handle, Transfer *transfer) {
    RETURN_IF_FAILED(take_late_failure(inode));
    Status status;
    if (inode->paged.windows != NULL)
        status = pager_write(&inode->paged, handle, transfer);
    else if (is_cached(inode))
        status = write_gathering(inode, handle, transfer);
    else
        status = mount_write(inode->mount, handle, transfer);
    read_cache_note_write(inode, transfer);
    if (transfer->count > 0)
        inode->attributes.st_size =
            MAX(inode->attributes.st_size, (off_t)(transfer->offset + transfer->count));
    freshness_note_change(inode->mount);
    return status;
}

Status inode_stop_caching(Inode *inode, FileHandle handle) {
    RETURN_IF_FAILED(inode_flush(inode));
    read_cache_drop(inode);
    int64_t size;
    RETURN_IF_FAILED(inode_size(inode, handle, &size));
    pager_resize(&inode->paged, size);
    return STATUS_OK;
}

// The table

static Inode *find(const Mount *mount, ino_t number) {
    FOR_EACH_WITH_HASH (node, &table, number) {
        Inode *inode = CONTAINER_OF(node, Inode, in_table);
        if (inode->mount == mount)
            return inode;
    }
    return NULL;
}

static Inode *find_or_add(Mount *mount, const struct stat *attributes, const Stamp *stamp) {
    MUTEX_GUARD(&table_lock);
    Inode *inode = find(mount, attributes->st_ino);
    if (inode == NULL) {
        if ((inode = malloc(sizeof *inode)) == NULL)
            return NULL;
        // Another thread may have written and closed the file meanwhile.
        bool is_current = freshness_holds(stamp, SPOILED_BY_CHANGES);
        *inode = (Inode){.mount = mount,
                         .number = attributes->st_ino,
                         .attributes = *attributes,
                         .stamp = is_current ? *stamp : (Stamp){0},
                         .paged.mount = mount};
        hash_table_add(&table, &inode->in_table, inode->number);
    }
    inode->users++;
    return inode;
}

Status inode_acquire(Mount *mount, FileHandle handle, Inode **acquired) {
    Stamp stamp = freshness_stamp();
    struct stat attributes;
    RETURN_IF_FAILED(MOUNT_CALL(mount, get_open_attributes, handle, &attributes));
    if ((*acquired = find_or_add(mount, &attributes, &stamp)) == NULL)
        return ENOMEM;
    MUTEX_GUARD(&(*acquired)->lock);
    (*acquired)->is_nameless = false; // if it was, it has turned out to have a further link
    return STATUS_OK;
}

void inode_release(Inode *inode) {
    mutex_lock(&table_lock);
    if (--inode->users == 0) {
        hash_table_remove(&table, &inode->in_table);
        read_cache_drop(inode);
        free(inode);
    }
    mutex_unlock(&table_lock);
}

bool inode_flush_if_open(Mount *mount, const struct stat *attributes) {
    if (gathering_count == 0)
        return false;
    mutex_lock(&table_lock);
    Inode *inode = find(mount, attributes->st_ino);
    bool has_sent = inode != NULL && lock_and_send_gathered(inode);
    mutex_unlock(&table_lock);
    return has_sent;
}

void inode_note_name_lost(Mount *mount, const struct stat *attributes) {
    MUTEX_GUARD(&table_lock);
    Inode *inode = find(mount, attributes->st_ino);
    if (inode == NULL || !mount->file_system->is_remote)
        return;
    mutex_lock(&inode->lock);
    inode->is_nameless = true;
    inode->attributes.st_size = MAX(inode->attributes.st_size, attributes->st_size);
    inode->attributes.st_nlink = attributes->st_nlink - 1;
    mutex_unlock(&inode->lock);
}
