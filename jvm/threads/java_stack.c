#include "jvm/threads/java_stack.h"

#include "jvm/interpreter/code.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/control.h"
#include "kernel/virtual.h"

#include <errno.h>

enum {
    FIRST_COMMIT = 8 * KIB,
    // Every slot takes 8 bytes, so recursion needs more room to go as deep as HotSpot's compiled frames do.
    SIZE_FACTOR = 2,
    // What C code may use after a check: enough to load a class, or for the JDK's native methods.
    NATIVE_RESERVE = 96 * KIB,
    SPARE_LIMIT = 16,
};

// Stacks of threads that have ended, which save the next threads the page-table work.
typedef struct {
    Value *base, *end;
} Spare;

static SpinLock spares_lock;
static Spare spares[SPARE_LIMIT];
static unsigned spare_count;

static bool take_spare(JavaThread *thread, size_t size) {
    SPIN_GUARD(&spares_lock);
    if (!spare_count ||
        (size_t)(spares[spare_count - 1].end - spares[spare_count - 1].base) != size / sizeof(Value))
        return false;
    thread->stack_base = spares[--spare_count].base;
    return true;
}

static bool keep_spare(const JavaThread *thread) {
    SPIN_GUARD(&spares_lock);
    if (spare_count == SPARE_LIMIT ||
        thread->stack_committed != thread->stack_base + FIRST_COMMIT / sizeof(Value))
        return false;
    spares[spare_count++] = (Spare){thread->stack_base, thread->stack_end};
    return true;
}

static uintptr_t true_limit(const JavaThread *thread) {
    return (uintptr_t)(thread->stack_committed - FRAME_UNCHECKED_SLOTS);
}

static Status map_stack(JavaThread *thread, size_t size) {
    thread->stack_base = virtual_reserve(size);
    if (!thread->stack_base)
        return ENOMEM;
    Status status = virtual_commit(thread->stack_base, FIRST_COMMIT, COMMIT_UNINITIALIZED);
    if (status)
        virtual_release(thread->stack_base, size);
    return status;
}

Status java_stack_create(JavaThread *thread, size_t size) {
    size = align_up(size * SIZE_FACTOR, FIRST_COMMIT);
    if (!take_spare(thread, size))
        RETURN_IF_FAILED(map_stack(thread, size));
    thread->stack_committed = thread->stack_base + FIRST_COMMIT / sizeof(Value);
    thread->stack_end = thread->stack_base + size / sizeof(Value);
    thread->stack_limit = true_limit(thread);
    return STATUS_OK;
}

void java_stack_destroy(JavaThread *thread) {
    if (!keep_spare(thread))
        virtual_release(thread->stack_base, (size_t)(thread->stack_end - thread->stack_base) * sizeof(Value));
}

static uintptr_t native_limit(const JavaThread *thread) {
    return thread->kernel_thread->stack_low + NATIVE_RESERVE;
}

// An interrupt sets the request and then clears the limit, so in this order no request is lost.
static void restore_limit(JavaThread *thread) {
    thread->stack_limit = true_limit(thread);
    thread->native_stack_limit = native_limit(thread);
    if (thread->kernel_thread->preemption_requested || control_has_request(thread)) {
        thread->stack_limit = 0;
        thread->native_stack_limit = UINTPTR_MAX;
    }
}

bool java_stack_grow(JavaThread *thread, const Value *frame) {
    while ((uintptr_t)frame >= true_limit(thread)) {
        ptrdiff_t slots =
            MIN(thread->stack_committed - thread->stack_base, thread->stack_end - thread->stack_committed);
        if (!slots ||
            virtual_commit(thread->stack_committed, (size_t)slots * sizeof(Value), COMMIT_UNINITIALIZED))
            return false;
        thread->stack_committed += slots;
    }
    restore_limit(thread);
    return true;
}

void java_stack_poll(JavaThread *thread) {
    java_thread_poll(thread);
    restore_limit(thread);
}

bool java_stack_check_native(JavaThread *thread) {
    if (LIKELY(thread_has_stack_room(thread->kernel_thread, NATIVE_RESERVE)))
        return true;
    throw_stack_overflow(thread);
    return false;
}

size_t java_stack_native_size(size_t size) {
    return MAX(size * SIZE_FACTOR, 256 * KIB) + NATIVE_RESERVE;
}
