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

static void destroy_values(const Thread *self, bool are_plain_blocks) {
    for (size_t key = 0; key < self->storage->count; key++) {
        void *value = self->storage->values[key];
        void (*destroy)(void *) = destructors[key];
        if (value != NULL && destroy != NULL && (destroy == free) == are_plain_blocks) {
            self->storage->values[key] = NULL;
            destroy(value);
        }
    }
}

void thread_storage_release(void) {
    Thread *self = thread_current();
    if (self->storage == NULL)
        return;
    // Thread-local variables, which need only be freed, go last, since the other destructors may use them.
    destroy_values(self, false);
    destroy_values(self, true);
    free(self->storage);
    self->storage = NULL;
}
