#include "kernel/files/descriptor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/bitmap.h"
#include "kernel/lock.h"

enum { FIRST_CAPACITY = 64 };

static SpinLock lock;
static File **files;
static int capacity;
static uint64_t taken[DESCRIPTOR_LIMIT / 64];
static unsigned open_count;

static Status make_room(int descriptor) {
    if (descriptor < capacity)
        return STATUS_OK;
    if (descriptor >= DESCRIPTOR_LIMIT)
        return EMFILE;
    int new_capacity = MIN(MAX(2 * descriptor, FIRST_CAPACITY), DESCRIPTOR_LIMIT);
    File **grown = realloc(files, new_capacity * sizeof(File *));
    if (grown == NULL)
        return ENOMEM;
    memset(grown + capacity, 0, (new_capacity - capacity) * sizeof(File *));
    files = grown;
    capacity = new_capacity;
    return STATUS_OK;
}

static File *file_at(int descriptor) {
    return descriptor >= 0 && descriptor < capacity ? files[descriptor] : NULL;
}

static void set_file(int descriptor, File *file) {
    if ((files[descriptor] == NULL) != (file == NULL)) {
        bitmap_change(taken, descriptor, 1, file != NULL);
        open_count += file != NULL ? 1 : -1;
    }
    files[descriptor] = file;
}

Status descriptor_install(File *file, int lowest, int *descriptor) {
    spin_lock(&lock);
    int candidate = (int)bitmap_find(taken, MAX(lowest, 0), DESCRIPTOR_LIMIT, false);
    Status status = make_room(candidate);
    if (status == STATUS_OK)
        set_file(candidate, file);
    spin_unlock(&lock);
    if (status != STATUS_OK)
        open_file_release(file);
    *descriptor = candidate;
    return status;
}

Status descriptor_install_pair(File *pair[2], int descriptors[2]) {
    Status status = descriptor_install(pair[0], 0, &descriptors[0]);
    if (status != STATUS_OK) {
        open_file_release(pair[1]);
        return status;
    }
    status = descriptor_install(pair[1], 0, &descriptors[1]);
    if (status != STATUS_OK)
        file_close(descriptors[0]);
    return status;
}

Status descriptor_replace(int descriptor, File *file) {
    if (descriptor < 0 || descriptor >= DESCRIPTOR_LIMIT)
        return EBADF;
    spin_lock(&lock);
    File *previous = file_at(descriptor);
    Status status = make_room(descriptor);
    if (status == STATUS_OK)
        set_file(descriptor, open_file_retain(file));
    spin_unlock(&lock);
    if (previous != NULL)
        open_file_release(previous);
    return status;
}

File *descriptor_file(int descriptor) {
    spin_lock(&lock);
    File *file = file_at(descriptor);
    if (file != NULL)
        open_file_retain(file);
    spin_unlock(&lock);
    return file;
}

void descriptor_release_held(File **file) {
    if (*file != NULL)
        open_file_release(*file);
}

Status file_close(int descriptor) {
    spin_lock(&lock);
    File *file = file_at(descriptor);
    if (file != NULL)
        set_file(descriptor, NULL);
    spin_unlock(&lock);
    return file == NULL ? EBADF : open_file_release(file);
}

unsigned descriptor_count(void) {
    SPIN_GUARD(&lock);
    return open_count;
}
