// Lets a driver keep a copy of a file system in memory on some medium. It sees all files, whatever their
// modes. Nothing here blocks, but the keeper's own operations may.
#pragma once

#include "kernel/files/driver.h"

typedef struct MemoryNode MemoryNode;
typedef uint64_t MemoryMoment; // each change has its own, greater than all before

// The contents of a file that went straight to the medium. Never freed. These do not block, and transfer all.
typedef struct MemoryOffload MemoryOffload;
struct MemoryOffload {
    Status (*read)(MemoryOffload *, void *buffer, size_t size, uint64_t offset);
    Status (*write)(MemoryOffload *, const void *buffer, size_t size, uint64_t offset);
};

typedef struct MemoryKeeper MemoryKeeper;
struct MemoryKeeper {
    Status (*synchronize)(MemoryKeeper *);
    // NULL if the file must stay in memory. Otherwise the same thread then calls `end_offload`.
    MemoryOffload *(*begin_offload)(MemoryKeeper *);
    Status (*end_offload)(MemoryKeeper *, MemoryOffload *offload, bool is_complete);
};

typedef struct {
    mode_t type;
    uint64_t size;
    time_t modified;
    MemoryMoment changed_at;
    MemoryMoment rewritten_at; // the last change other than growth at the end
    MemoryOffload *offload;
} MemoryState;

// For start-up.
void memory_set_keeper(FileSystem *file_system, MemoryKeeper *keeper);
MemoryMoment memory_now(void);
MemoryNode *memory_root(FileSystem *file_system);
MemoryState memory_state(const MemoryNode *node);

static inline MemoryNode *memory_node_of(FileHandle handle) {
    return (MemoryNode *)handle;
}

// Runs under a spin lock. It returns whether it holds on to the node, until memory_release.
typedef bool MemoryVisitor(void *argument, const char *name, MemoryMoment named_at, MemoryNode *node);
// Visits a directory's entries, the latest first.
void memory_list(MemoryNode *directory, MemoryVisitor *visit, void *argument);
void memory_release(MemoryNode *node);

// May read less than `size`. `*count` is zero only at the end of the file.
Status memory_read(const MemoryNode *node, void *buffer, size_t size, uint64_t offset, size_t *count);
