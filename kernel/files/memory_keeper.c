#include "kernel/files/memory_node.h"

static MemoryKeeper *keeper_of(FileSystem *file_system) {
    return ((MemoryFileSystem *)file_system)->keeper;
}

void memory_set_keeper(FileSystem *file_system, MemoryKeeper *keeper) {
    ((MemoryFileSystem *)file_system)->keeper = keeper;
}

MemoryMoment memory_now(void) {
    SPIN_GUARD(&memory_lock);
    return memory_latest_moment;
}

MemoryNode *memory_root(FileSystem *file_system) {
    return ((MemoryFileSystem *)file_system)->root;
}

MemoryState memory_state(const MemoryNode *node) {
    SPIN_GUARD(&memory_lock);
    const struct stat *attributes = &node->attributes;
    return (MemoryState){attributes->st_mode & S_IFMT, attributes->st_size,
                         attributes->st_mtim.tv_sec,   node->changed_at,
                         node->rewritten_at,           node->offload};
}

void memory_list(MemoryNode *directory, MemoryVisitor *visit, void *argument) {
    SPIN_GUARD(&memory_lock);
    for (Entry *entry = directory->entries; entry != NULL; entry = entry->next)
        entry->node->users += visit(argument, entry->name, entry->named_at, entry->node);
}

void memory_release(MemoryNode *node) {
    SPIN_GUARD(&memory_lock);
    memory_drop_user(node);
}

// Without a keeper, memory is as durable as the file system gets.
Status memory_synchronize_names(FileSystem *file_system) {
    MemoryKeeper *keeper = keeper_of(file_system);
    return keeper == NULL ? STATUS_OK : keeper->synchronize(keeper);
}

Status memory_synchronize(FileSystem *file_system, UNUSED FileHandle handle) {
    return memory_synchronize_names(file_system);
}

void memory_begin_bulk(FileSystem *file_system, FileHandle handle) {
    MemoryKeeper *keeper = keeper_of(file_system);
    MemoryOffload *offload = keeper == NULL ? NULL : keeper->begin_offload(keeper);
    Node *node = (Node *)handle;
    SPIN_GUARD(&memory_lock);
    sparse_cut(&node->contents, 0);
    node->attributes.st_size = 0;
    node->offload = node->bulk = offload;
    node->changed_at = node->rewritten_at = ++memory_latest_moment;
}

Status memory_end_bulk(FileSystem *file_system, FileHandle handle, bool is_complete) {
    MemoryKeeper *keeper = keeper_of(file_system);
    MemoryOffload *offload = ((Node *)handle)->bulk;
    return offload == NULL ? STATUS_OK : keeper->end_offload(keeper, offload, is_complete);
}
