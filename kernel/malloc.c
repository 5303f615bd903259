// The C library's allocator, which is also Java's direct memory. It never blocks.
//
// Memory comes in spans, each aligned so that a block's span is the last multiple of SPAN_ALIGNMENT before
// it. A span holds either one large block or many small ones of one size class. Each core keeps a few free
// small blocks of each class, so most calls take no lock.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/address_space.h"
#include "kernel/list.h"
#include "kernel/lock.h"
#include "kernel/panic.h"
#include "kernel/physical.h"

// Hosted, these replace glibc's for glibc itself too.
#define EXPORTED __attribute__((visibility("default")))

#define SPAN_ALIGNMENT ADDRESS_SPACE_GRANULE
#define SMALL_LIMIT (16 * KIB)
// Larger spans get pages of their own. Hosted, those go back to Linux when freed, and come zeroed for
// nothing.
#define CONTIGUOUS_LIMIT (128 * MIB)
#define ZEROED_CONTIGUOUS_LIMIT MIB

// Sizes go up by 16 to 128, and then in four steps to each doubling.
enum { QUANTUM = 16, LINEAR_CLASSES = 8, CLASS_COUNT = 36, CLASS_LARGE = CLASS_COUNT, HEADER_SIZE = 64 };

typedef struct Block {
    struct Block *next;
} Block;

typedef struct {
    size_t size;
    size_t lead;    // what was skipped before the header, to align the block
    bool is_mapped; // rather than part of the direct map
    unsigned size_class;
    // Guarded by the class's lock.
    ListNode node;
    Block *free_blocks;
    char *fresh; // blocks from here on have never been used
    unsigned blocks_in_use;
} Span;

_Static_assert(sizeof(Span) <= HEADER_SIZE, "blocks follow the header");

static struct {
    _Alignas(64) SpinLock lock;
    List open_spans; // those with a free block
} classes[CLASS_COUNT];

// Guarded by deferring preemption.
typedef struct {
    Block *blocks;
    size_t bytes;
} Cache;

enum { REFILL_BYTES = 2 * KIB, CACHE_LIMIT_BYTES = 32 * KIB };
static _Alignas(64) Cache caches[CPU_LIMIT][CLASS_COUNT];

static unsigned class_of(size_t size) {
    if (size <= (size_t)QUANTUM * LINEAR_CLASSES)
        return size == 0 ? 0 : (size - 1) / QUANTUM;
    unsigned shift = 61 - __builtin_clzll(size - 1);
    return 4 * (shift - 4) + ((size - 1) >> shift);
}

static size_t class_size(unsigned size_class) {
    if (size_class < LINEAR_CLASSES)
        return (size_t)(size_class + 1) * QUANTUM;
    return (size_t)(size_class % 4 + 5) << (size_class / 4 + 3);
}

static Span *span_of(const void *block) {
    return (Span *)align_down((uintptr_t)block - 1, SPAN_ALIGNMENT);
}

static void *map_span(size_t size, CommitContents contents) {
    void *start = virtual_reserve(size);
    if (start && virtual_commit(start, size, contents) != STATUS_OK) {
        virtual_release(start, size);
        return NULL;
    }
    return start;
}

// The direct map is preferred, as it needs no page table edit now and no TLB shootdown later.
static Span *allocate_span(size_t size, unsigned size_class, CommitContents contents) {
    size_t limit = contents == COMMIT_ZEROED ? ZEROED_CONTIGUOUS_LIMIT : CONTIGUOUS_LIMIT;
    uintptr_t frames = size <= limit ? physical_allocate(size, SPAN_ALIGNMENT) : 0;
    Span *span = frames ? physical_to_pointer(frames) : map_span(size, contents);
    if (!span)
        return NULL;
    if (frames && contents == COMMIT_ZEROED)
        memset(span, 0, size);
    *span = (Span){.size = size, .is_mapped = !frames, .size_class = size_class};
    return span;
}

static void free_span(Span *span) {
    char *start = (char *)span - span->lead;
    if (span->is_mapped)
        virtual_release(start, span->lead + span->size);
    else
        physical_free(physical_from_pointer(start), span->lead + span->size);
}

static bool is_full(const Span *span) {
    return !span->free_blocks && span->fresh + class_size(span->size_class) > (char *)span + span->size;
}

static Block *take_block(unsigned size_class) {
    List *open_spans = &classes[size_class].open_spans;
    if (!open_spans->first) {
        Span *span = allocate_span(SPAN_ALIGNMENT, size_class, COMMIT_UNINITIALIZED);
        if (!span)
            return NULL;
        // Every block is aligned to the largest power of two that divides its size, for aligned_alloc.
        span->fresh = (char *)span + MAX(class_size(size_class) & -class_size(size_class), HEADER_SIZE);
        list_append(open_spans, &span->node);
    }
    Span *span = CONTAINER_OF(open_spans->first, Span, node);
    Block *block = span->free_blocks;
    if (block) {
        span->free_blocks = block->next;
    } else {
        block = (Block *)span->fresh;
        span->fresh += class_size(size_class);
    }
    span->blocks_in_use++;
    if (is_full(span))
        list_remove(open_spans, &span->node);
    return block;
}

static void return_block(Block *block) {
    Span *span = span_of(block);
    List *open_spans = &classes[span->size_class].open_spans;
    if (is_full(span))
        list_append(open_spans, &span->node);
    block->next = span->free_blocks;
    span->free_blocks = block;
    if (--span->blocks_in_use == 0) {
        list_remove(open_spans, &span->node);
        free_span(span);
    }
}

static void push(Cache *cache, Block *block, unsigned size_class) {
    block->next = cache->blocks;
    cache->blocks = block;
    cache->bytes += class_size(size_class);
}

static Block *pop(Cache *cache, unsigned size_class) {
    Block *block = cache->blocks;
    cache->blocks = block->next;
    cache->bytes -= class_size(size_class);
    return block;
}

__attribute__((noinline)) static bool refill(Cache *cache, unsigned size_class) {
    spin_lock(&classes[size_class].lock);
    for (Block *block; cache->bytes < REFILL_BYTES && (block = take_block(size_class));)
        push(cache, block, size_class);
    spin_unlock(&classes[size_class].lock);
    return cache->blocks != NULL;
}

__attribute__((noinline)) static void drain(Cache *cache, unsigned size_class) {
    spin_lock(&classes[size_class].lock);
    while (cache->bytes > CACHE_LIMIT_BYTES / 2)
        return_block(pop(cache, size_class));
    spin_unlock(&classes[size_class].lock);
}

static void *allocate_small(size_t size) {
    unsigned size_class = class_of(size);
    Thread *self = thread_current();
    thread_defer_preemption(self);
    Cache *cache = &caches[cpu_current()->index][size_class];
    Block *block = LIKELY(cache->blocks) || refill(cache, size_class) ? pop(cache, size_class) : NULL;
    thread_allow_preemption(self);
    return block;
}

static void free_small(Block *block, unsigned size_class) {
    ASSERT(size_class < CLASS_COUNT);
    Thread *self = thread_current();
    thread_defer_preemption(self);
    Cache *cache = &caches[cpu_current()->index][size_class];
    push(cache, block, size_class);
    if (UNLIKELY(cache->bytes > CACHE_LIMIT_BYTES))
        drain(cache, size_class);
    thread_allow_preemption(self);
}

static void *allocate_large(size_t size, size_t alignment, CommitContents contents) {
    if (MAX(size, alignment) > physical_total_bytes())
        return NULL;
    Span *span = allocate_span(align_up(alignment + size, SMALL_PAGE_SIZE), CLASS_LARGE, contents);
    if (!span)
        return NULL;
    void *block = (void *)align_up((uintptr_t)(span + 1), alignment);
    size_t lead = (char *)span_of(block) - (char *)span;
    *span_of(block) = (Span){
        .size = span->size - lead, .lead = lead, .is_mapped = span->is_mapped, .size_class = CLASS_LARGE};
    return block;
}

// The parameters have the names that the C library's headers give them.

EXPORTED void *malloc(size_t size) {
    return size <= SMALL_LIMIT ? allocate_small(size)
                               : allocate_large(size, HEADER_SIZE, COMMIT_UNINITIALIZED);
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    if (__builtin_mul_overflow(nmemb, size, &size))
        return NULL;
    if (size > SMALL_LIMIT)
        return allocate_large(size, HEADER_SIZE, COMMIT_ZEROED);
    void *block = allocate_small(size);
    return block ? memset(block, 0, size) : NULL;
}

// A class whose size is a multiple of the header's has all its blocks aligned like the first.
EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    if (alignment <= SMALL_LIMIT && size <= SMALL_LIMIT)
        return allocate_small(align_up(MAX(size, 1), MAX(alignment, QUANTUM)));
    return allocate_large(size, MAX(alignment, HEADER_SIZE), COMMIT_UNINITIALIZED);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    *memptr = aligned_alloc(alignment, size);
    return *memptr ? STATUS_OK : ENOMEM;
}

EXPORTED void free(void *ptr) {
    if (!ptr)
        return;
    Span *span = span_of(ptr);
    if (span->size_class == CLASS_LARGE)
        free_span(span);
    else
        free_small(ptr, span->size_class);
}

EXPORTED size_t malloc_usable_size(void *ptr) {
    if (!ptr)
        return 0;
    Span *span = span_of(ptr);
    return span->size_class == CLASS_LARGE ? span->size - ((char *)ptr - (char *)span)
                                           : class_size(span->size_class);
}

EXPORTED void *realloc(void *ptr, size_t size) {
    size_t old_size = malloc_usable_size(ptr);
    if (ptr && size <= old_size && size >= old_size / 2)
        return ptr;
    // A large block that creeps up gets room to spare, or it would be copied at every step.
    size_t ample_size = old_size + (old_size / 4);
    void *moved = size > MAX(old_size, SMALL_LIMIT) && size < ample_size ? malloc(ample_size) : NULL;
    moved = moved ?: malloc(size);
    if (moved && ptr) {
        memcpy(moved, ptr, MIN(size, old_size));
        free(ptr);
    }
    return moved;
}
