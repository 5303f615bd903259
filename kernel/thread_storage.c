#include "kernel/thread_storage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/thread.h"

enum { KEY_LIMIT = 1024 };

typedef struct ThreadStorage {
    size_t count;
    void *values[];
} ThreadStorage;

static _Atomic unsigned key_count;
static void (*_Atomic destructors[KEY_LIMIT])(void *);

Status thread_storage_create_key(StorageKey *key, void (*destroy)(void *value)) {
    *key = key_count++;
    if (*key >= KEY_LIMIT)
        return EAGAIN;
    destructors[*key] = destroy;
    return STATUS_OK;
}

void thread_storage_delete_key(StorageKey key) {
    if (key < KEY_LIMIT)
        destructors[key] = NULL;
}

void *thread_storage_get(StorageKey key) {
    const ThreadStorage *storage = thread_current()->storage;
    return storage != NULL && key < storage->count ? storage->values[key] : NULL;
}

Status thread_storage_set(StorageKey key, void *value) {
    if (key >= MIN(key_count, KEY_LIMIT))
        return EINVAL;
    Thread *self = thread_current();
    size_t count = self->storage == NULL ? 0 : self->storage->count;
    if (key >= count) {
        ThreadStorage *grown = realloc(self->storage, sizeof *grown + ((key + 1) * sizeof(void *)));
        if (grown == NULL)
            return ENOMEM;
        memset(grown->values + count, 0, (key + 1 - count) * sizeof(void *));
        grown->count = key + 1;
        self->storage = grown;
    }
    self->storage->values[key] = value;
    return STATUS_OK;
}

void thread_storage_release(void) {
    Thread *self = thread_current();
    if (self->storage == NULL)
        return;
    // Latest first: a library's thread-local variables, whose key is made as it loads, outlive its own keys.
    for (size_t key = self->storage->count; key-- > 0;) {
        void *value = self->storage->values[key];
        void (*destroy)(void *) = destructors[key];
        self->storage->values[key] = NULL;
        if (value != NULL && destroy != NULL)
            destroy(value);
    }
    free(self->storage);
    self->storage = NULL;
}
