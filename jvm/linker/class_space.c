#include "jvm/linker/class_space.h"

#include "jvm/heap/fatal.h"
#include "kernel/lock.h"
#include "kernel/virtual.h"

#include <string.h>

#define SPACE_SIZE (256 * MIB)
#define COMMIT_STEP (128 * KIB)

// On a cache line, so that what allocation, dispatch and tracing read shares one.
typedef union Record {
    _Alignas(64) Class class;
    union Record *next_free;
} Record;

static SpinLock lock;
static char *top, *committed, *end;
static Record *first_free;

void class_space_reserve(void) {
    top = committed = virtual_reserve_below(SPACE_SIZE, 4 * GIB);
    if (!top)
        fatal_at_start("Could not reserve addresses for the class space");
    end = top + SPACE_SIZE;
}

static Record *take_record(void) {
    Record *record = first_free;
    if (record) {
        first_free = record->next_free;
        return record;
    }
    if (top + sizeof(Record) > committed) {
        if (committed == end || virtual_commit(committed, COMMIT_STEP, COMMIT_UNINITIALIZED) != STATUS_OK)
            return NULL;
        committed += COMMIT_STEP;
    }
    record = (Record *)top;
    top += sizeof(Record);
    return record;
}

Class *class_space_allocate(void) {
    spin_lock(&lock);
    Record *record = take_record();
    spin_unlock(&lock);
    return record ? memset(record, 0, sizeof(Class)) : NULL;
}

void class_space_free(Class *class) {
    Record *record = (Record *)class;
    spin_lock(&lock);
    record->next_free = first_free;
    first_free = record;
    spin_unlock(&lock);
}
