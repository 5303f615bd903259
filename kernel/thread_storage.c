#include "kernel/thread_storage.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/lock.h"

// A key is the number of a slot, plus SLOT_COUNT for each time that the slot has been given up.
enum { SLOT_COUNT = 1024, DESTRUCTOR_ROUNDS = 4 };

typedef void Destructor(void *value);

typedef struct {
    StorageKey key;
    void *value;
} Stored;

typedef struct ThreadStorage {
    size_t count;
    Stored slots[];
} ThreadStorage;

static SpinLock lock;
static struct {
    StorageKey generation;
    bool is_taken;
    Destructor *destroy;
} slots[SLOT_COUNT];

static bool is_valid(StorageKey key) {
    return slots[key % SLOT_COUNT].is_taken && slots[key % SLOT_COUNT].generation == key / SLOT_COUNT;
}

Status thread_storage_create_key(StorageKey *key, void (*destroy)(void *value)) {
    SPIN_GUARD(&lock);
    for (unsigned i = 0; i < SLOT_COUNT; i++) {
        if (!slots[i].is_taken) {
            slots[i].is_taken = true;
            slots[i].destroy = destroy;
            *key = i + (slots[i].generation * SLOT_COUNT);
            return STATUS_OK;
        }
    }
    return EAGAIN;
}

void thread_storage_delete_key(StorageKey key) {
    SPIN_GUARD(&lock);
    if (is_valid(key)) {
        slots[key % SLOT_COUNT].is_taken = false;
        slots[key % SLOT_COUNT].generation = (key + SLOT_COUNT) / SLOT_COUNT;
    }
}

void *thread_storage_get(StorageKey key) {
    const ThreadStorage *storage = thread_current()->storage;
    size_t slot = key % SLOT_COUNT;
    return storage != NULL && slot < storage->count && storage->slots[slot].key == key
               ? storage->slots[slot].value
               : NULL;
}

Status thread_storage_set(StorageKey key, void *value) {
    if (!is_valid(key))
        return EINVAL;
    Thread *self = thread_current();
    size_t slot = key % SLOT_COUNT, count = self->storage == NULL ? 0 : self->storage->count;
    if (slot >= count) {
        ThreadStorage *grown = realloc(self->storage, sizeof *grown + ((slot + 1) * sizeof(Stored)));
        if (grown == NULL)
            return ENOMEM;
        memset(grown->slots + count, 0, (slot + 1 - count) * sizeof(Stored));
        grown->count = slot + 1;
        self->storage = grown;
    }
    self->storage->slots[slot] = (Stored){key, value};
    return STATUS_OK;
}

static Destructor *destructor_of(StorageKey key) {
    SPIN_GUARD(&lock);
    return is_valid(key) ? slots[key % SLOT_COUNT].destroy : NULL;
}

// Returns whether there was any.
static bool destroy_values(const Thread *self, bool are_plain_blocks) {
    bool has_destroyed = false;
    for (size_t slot = 0; slot < self->storage->count; slot++) {
        Stored stored = self->storage->slots[slot];
        Destructor *destroy = stored.value == NULL ? NULL : destructor_of(stored.key);
        if (destroy != NULL && (destroy == free) == are_plain_blocks) {
            self->storage->slots[slot].value = NULL;
            destroy(stored.value);
            has_destroyed = true;
        }
    }
    return has_destroyed;
}

void thread_storage_release(void) {
    Thread *self = thread_current();
    if (self->storage == NULL)
        return;
    // A destructor may store further values, which POSIX gives some more rounds.
    for (unsigned round = 0; round < DESTRUCTOR_ROUNDS && destroy_values(self, false); round++)
        continue;
    // Thread-local variables, which need only be freed, go last, since the other destructors may use them.
    destroy_values(self, true);
    free(self->storage);
    self->storage = NULL;
}
