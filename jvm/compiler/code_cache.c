#include "jvm/compiler/code_cache.h"

#include "jvm/interpreter/hot_code.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/linker/loader.h"
#include "jvm/threads/java_thread.h"
#include "kernel/virtual.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

// The cache is cut into granules, each of which names the code that it belongs to.
enum { GRANULE_SIZE = 128, COMMIT_GRANULES = 256 * KIB / GRANULE_SIZE };

static SpinLock lock;
static uint8_t *base;
static CompiledCode **owners;
static size_t granule_count, committed_count;
static size_t stub_count;   // the first granules, which have no owner
static size_t search_start; // where the last allocation ended

Status code_cache_start(size_t size) {
    granule_count = align_up(size / GRANULE_SIZE, COMMIT_GRANULES);
    base = virtual_reserve(granule_count * GRANULE_SIZE);
    owners = virtual_reserve(granule_count * sizeof(CompiledCode *));
    return base && owners ? STATUS_OK : ENOMEM;
}

// A program with much code gets it on large pages, which the instruction TLB holds far more of.
static bool commit_more(void) {
    enum { LARGE_STEP = LARGE_PAGE_SIZE / GRANULE_SIZE };
    size_t count =
        MIN(committed_count < LARGE_STEP ? COMMIT_GRANULES : LARGE_STEP, granule_count - committed_count);
    uint8_t *start = base + committed_count * GRANULE_SIZE;
    size_t size = count * GRANULE_SIZE;
    if (count == 0 || virtual_commit(start, size, COMMIT_UNINITIALIZED))
        return false;
    if (virtual_protect(start, size, PROTECT_READ | PROTECT_WRITE | PROTECT_EXECUTE) ||
        virtual_commit(owners + committed_count, count * sizeof(CompiledCode *), COMMIT_ZEROED)) {
        virtual_decommit(start, size);
        return false;
    }
    committed_count += count;
    return true;
}

static size_t granules_for(size_t size) {
    return (size + GRANULE_SIZE) / GRANULE_SIZE; // a return address may lie just past the end
}

uint8_t *code_cache_allocate(CompiledCode *owner, size_t size) {
    SPIN_GUARD(&lock);
    size_t needed = granules_for(size);
    size_t start = search_start;
    for (size_t end = start; end - start < needed; end++) {
        if (end == committed_count && !commit_more())
            return NULL;
        if (owners[end])
            start = end + 1;
    }
    for (size_t i = start; i < start + needed; i++)
        owners[i] = owner;
    search_start = start + needed;
    if (!owner)
        stub_count = search_start;
    return base + start * GRANULE_SIZE;
}

CompiledCode *code_cache_find(uintptr_t address) {
    size_t granule = (address - (uintptr_t)base) / GRANULE_SIZE;
    return granule < committed_count ? owners[granule] : NULL;
}

static void free_where(bool (*is_dead)(CompiledCode *code, const void *argument), const void *argument) {
    SPIN_GUARD(&lock);
    for (size_t i = stub_count; i < committed_count;) {
        CompiledCode *code = owners[i];
        size_t end = i + (code ? granules_for(code->size) : 1);
        if (code && is_dead(code, argument)) {
            search_start = MIN(search_start, i);
            while (i < end)
                owners[i++] = NULL;
            free(code);
        }
        i = end;
    }
}

// The source of a dying loader's code may have been freed already.
static bool is_unused(CompiledCode *code, UNUSED const void *argument) {
    bool was_active = code->is_active;
    code->is_active = false;
    return (code->is_retired && !was_active) || (!code->loader->is_dying && hot_code_is_unused(code->source));
}

static void mark_frames(const JavaThread *thread) {
    for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);) {
        if (walk.compiled)
            ((CompiledCode *)walk.compiled)->is_active = true;
        if (walk.code->is_superseded)
            ((Code *)walk.code)->is_active = true;
    }
}

static void sweep_and_resume_world(void) {
    for (const JavaThread *thread = java_threads; thread; thread = thread->next)
        mark_frames(thread);
    free_where(is_unused, NULL);
    Code *unused = hot_code_take_unused();
    cpu_resume_world();
    hot_code_free_all(unused);
}

void code_cache_sweep(void) {
    cpu_stop_world();
    sweep_and_resume_world();
}

void code_cache_drop_users_of(Handle target) {
    cpu_stop_world();
    hot_code_drop_users_of(*target);
    sweep_and_resume_world();
}

static bool belongs_to(CompiledCode *code, const void *loader) {
    return code->loader == loader;
}

void code_cache_free_code_of(void *loader) {
    free_where(belongs_to, loader);
}

CodeCacheUsage code_cache_usage(void) {
    SPIN_GUARD(&lock);
    CodeCacheUsage usage = {.used = stub_count * GRANULE_SIZE,
                            .committed = committed_count * GRANULE_SIZE,
                            .tables = hot_code_size()};
    for (size_t i = stub_count; i < committed_count; i++) {
        usage.used += owners[i] ? GRANULE_SIZE : 0;
        usage.tables += owners[i] != owners[i - 1] ? malloc_usable_size(owners[i]) : 0;
    }
    return usage;
}

void code_cache_visit(void (*visit)(CompiledCode *code)) {
    for (size_t i = stub_count; i < committed_count; i++)
        if (owners[i] && owners[i] != owners[i - 1] && !owners[i]->loader->is_dying)
            visit(owners[i]);
}
