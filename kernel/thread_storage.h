// Values that each thread has its own copy of, for shared libraries' pthread keys and thread-local variables.
#pragma once

#include "kernel/base.h"

typedef unsigned StorageKey;

// `destroy`, which may be NULL, is called for each value other than NULL when its thread ends.
Status thread_storage_create_key(StorageKey *key, void (*destroy)(void *value));
// The values that threads still have are forgotten, and not destroyed.
void thread_storage_delete_key(StorageKey key);
void *thread_storage_get(StorageKey key);
Status thread_storage_set(StorageKey key, void *value);

// Called by each thread as it ends, while it may still block.
void thread_storage_release(void);
