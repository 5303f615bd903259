// Memory: the kernel's malloc, and mappings.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernel/files/descriptor.h"
#include "kernel/files/mapping.h"
#include "kernel/files/pager.h"
#include "kernel/libc/exports.h"
#include "kernel/virtual.h"

static void *libc_memalign(size_t alignment, size_t size) {
    void *block;
    return POINTER_OR_NULL(posix_memalign(&block, MAX(alignment, sizeof(void *)), size), block);
}

static void *libc_reallocarray(void *block, size_t count, size_t size) {
    size_t total;
    return POINTER_OR_NULL(__builtin_mul_overflow(count, size, &total) ? ENOMEM : STATUS_OK,
                           realloc(block, total));
}

static void *libc_mmap(UNUSED void *hint, size_t size, int protection, int flags, int descriptor,
                       off_t offset) {
    bool is_anonymous = flags & MAP_ANONYMOUS;
    HOLD_FILE(file, is_anonymous ? -1 : descriptor);
    void *start;
    Status status =
        file == NULL && !is_anonymous ? EBADF : mapping_create(file, size, protection, flags, offset, &start);
    return libc_result(status) == 0 ? start : MAP_FAILED;
}

static int libc_munmap(void *start, size_t size) {
    return libc_result(mapping_remove(start, size));
}

static int libc_msync(void *start, UNUSED size_t size, UNUSED int flags) {
    return libc_result(mapping_synchronize(start));
}

static int libc_mprotect(void *start, size_t size, int protection) {
    if (pager_contains(start) || !virtual_is_committed(start))
        return libc_result(EACCES);
    return libc_result(virtual_protect(start, align_up(size, SMALL_PAGE_SIZE), protection));
}

// Only MADV_DONTNEED on anonymous memory is more than a hint.
static int libc_madvise(void *start, size_t size, int advice) {
    if (advice == MADV_DONTNEED && mapping_is_anonymous(start))
        memset(start, 0, size);
    return 0;
}

static int libc_mincore(char *start, size_t size, unsigned char *residence) {
    for (size_t offset = 0; offset < size; offset += SMALL_PAGE_SIZE)
        *residence++ = !pager_contains(start) || virtual_is_resident(start + offset);
    return 0;
}

const Export allocation_exports[] = {
    BORROW(malloc),         BORROW(calloc),
    BORROW(realloc),        BORROW(free),
    BORROW(posix_memalign), BORROW(malloc_usable_size),
    EXPORT(memalign),       EXPORT_AS(aligned_alloc, memalign),
    EXPORT(reallocarray),   EXPORT_64(mmap),
    EXPORT(munmap),         EXPORT(msync),
    EXPORT(mprotect),       EXPORT(madvise),
    EXPORT(mincore),        {0},
};
