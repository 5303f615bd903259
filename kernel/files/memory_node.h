// The records of the file systems in memory, for memory.c and memory_keeper.c.
#pragma once

#include "kernel/files/memory_keeper.h"
#include "kernel/files/sparse.h"
#include "kernel/hash_table.h"
#include "kernel/lock.h"

typedef struct Entry Entry;

typedef struct MemoryNode {
    struct stat attributes;
    unsigned users;          // its entries, its open handles, and a keeper's holds
    SparseContents contents; // of a regular file or a symbolic link
    MemoryOffload *offload;  // if not NULL, in place of the contents
    MemoryOffload *bulk;     // what memory_end_bulk ends, even if the file was cut meanwhile
    Entry *entries;          // of a directory, the latest first
    MemoryMoment changed_at, rewritten_at;
} Node;

struct Entry {
    HashNode in_table;   // by directory and name
    Entry *next, **link; // among its directory's
    Node *directory, *node;
    MemoryMoment named_at;
    char name[];
};

typedef struct {
    FileSystem file_system;
    Node *root;
    MemoryKeeper *keeper; // may be NULL
} MemoryFileSystem;

// Guards all such file systems.
extern SpinLock memory_lock;
extern MemoryMoment memory_latest_moment;

// With the lock.
void memory_drop_user(Node *node);

// The operations that involve the keeper.
Status memory_synchronize(FileSystem *file_system, FileHandle handle);
Status memory_synchronize_names(FileSystem *file_system);
void memory_begin_bulk(FileSystem *file_system, FileHandle handle);
Status memory_end_bulk(FileSystem *file_system, FileHandle handle, bool is_complete);
