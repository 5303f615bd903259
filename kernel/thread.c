// A thread's life: its record, its stack, and its permit.
#include "kernel/thread.h"

#include <errno.h>
#include <stdlib.h>

#include "kernel/address_space.h"
#include "kernel/clock.h"
#include "kernel/context.h"
#include "kernel/scheduler.h"
#include "kernel/thread_storage.h"

#define SMALLEST_STACK_SIZE (64 * KIB)
#define COMMITTED_AT_START (8 * KIB)
// A stack that has grown past this gives its pages back when its thread ends.
#define CACHED_DEPTH (48 * KIB)
// Stacks cannot fail to grow, so each thread is admitted only with this much free for it and all the others.
#define HEADROOM_PER_THREAD (4 * KIB)
enum { CACHE_LIMIT = 64 };

typedef struct {
    char *low;
    size_t size;
} Stack;

static atomic_size_t thread_count;

// Reusing a stack saves mapping it, and the TLB shootdown for unmapping it.
static struct {
    SpinLock lock;
    Stack stacks[CACHE_LIMIT];
    unsigned count;
} cache;

// A size of zero matches any.
static Stack take_cached_stack(size_t size) {
    Stack stack = {0};
    spin_lock(&cache.lock);
    for (unsigned i = cache.count; i-- > 0 && !stack.low;)
        if (size == 0 || cache.stacks[i].size == size) {
            stack = cache.stacks[i];
            cache.stacks[i] = cache.stacks[--cache.count];
        }
    spin_unlock(&cache.lock);
    return stack;
}

static bool cache_stack(Stack stack) {
    if (virtual_is_committed(stack.low + stack.size - CACHED_DEPTH))
        return false;
    spin_lock(&cache.lock);
    bool has_room = cache.count < CACHE_LIMIT;
    if (has_room)
        cache.stacks[cache.count++] = stack;
    spin_unlock(&cache.lock);
    return has_room;
}

static void unmap_stack(Stack stack) {
    virtual_release(stack.low - THREAD_GUARD_SIZE, THREAD_GUARD_SIZE + stack.size);
}

void thread_free_cached_stacks(void) {
    for (Stack stack; (stack = take_cached_stack(0)).low;)
        unmap_stack(stack);
}

static Stack map_stack(size_t size) {
    if (physical_free_bytes() < COMMITTED_AT_START + thread_count * HEADROOM_PER_THREAD)
        return (Stack){0};
    char *guard = virtual_reserve(THREAD_GUARD_SIZE + size);
    if (!guard)
        return (Stack){0};
    Stack stack = {guard + THREAD_GUARD_SIZE, size};
    if (virtual_commit_on_touch(stack.low, size) != STATUS_OK) {
        unmap_stack(stack);
        return (Stack){0};
    }
    for (size_t depth = SMALL_PAGE_SIZE; depth <= COMMITTED_AT_START; depth += SMALL_PAGE_SIZE)
        virtual_touch(stack.low + size - depth);
    return stack;
}

Status thread_prepare_stack(KernelThread *thread, size_t size, void (*entry)(void)) {
    if (size > HIGH_ARENA_SIZE)
        return ENOMEM;
    size = align_up(MAX(size, SMALLEST_STACK_SIZE), SMALL_PAGE_SIZE);
    Stack stack = take_cached_stack(size);
    if (!stack.low && !(stack = map_stack(size)).low)
        return ENOMEM;
    thread->thread.stack_low = (uintptr_t)stack.low;
    thread->thread.stack_high = (uintptr_t)stack.low + size;

    // `entry` finds the stack as after a call, with a return address of zero to end backtraces.
    uintptr_t *return_address = (uintptr_t *)thread->thread.stack_high - 1;
    SwitchFrame *frame = (SwitchFrame *)return_address - 1;
    *return_address = 0;
    *frame = (SwitchFrame){.mxcsr = DEFAULT_MXCSR, .x87_control = DEFAULT_X87_CONTROL, .resume = entry};
    thread->stack_pointer = frame;
    return STATUS_OK;
}

static void drop_reference(KernelThread *thread) {
    if (--thread->references == 0)
        free(thread);
}

static void destroy(KernelThread *thread) {
    Stack stack = {(char *)thread->thread.stack_low, thread->thread.stack_high - thread->thread.stack_low};
    if (!cache_stack(stack))
        unmap_stack(stack);
    thread_count--;
    drop_reference(thread);
}

static _Noreturn void run_thread(void) {
    KernelThread *self = kernel_thread_current();
    scheduler_finish_switch();
    thread_allow_preemption(&self->thread);
    self->function(self->argument);
    thread_storage_release();
    thread_defer_preemption(&self->thread);
    self->thread.poll_word = NULL; // what it pointed at may be gone
    scheduler_exit(destroy);
}

Status thread_create(Thread **created, size_t stack_size, void (*function)(void *), void *argument) {
    KernelThread *thread = malloc(sizeof *thread);
    if (!thread)
        return ENOMEM;
    *thread = (KernelThread){
        .thread.preemption_deferrals = 1, .function = function, .argument = argument, .references = 2};
    if (thread_prepare_stack(thread, stack_size, run_thread) != STATUS_OK) {
        free(thread);
        return ENOMEM;
    }
    thread_count++;
    *created = &thread->thread;
    return STATUS_OK;
}

static void wake(KernelThread *thread) {
    Thread *self = thread_current();
    thread_defer_preemption(self);
    scheduler_wake(thread);
    thread_allow_preemption(self);
}

void thread_start(Thread *thread) {
    KernelThread *starting = (KernelThread *)thread;
    starting->is_started = true;
    starting->state = THREAD_BLOCKED;
    wake(starting);
}

void thread_pin(Thread *thread) {
    ((KernelThread *)thread)->is_pinned = true;
}

void thread_pin_to(Thread *thread, unsigned index) {
    ((KernelThread *)thread)->kept_core = core_at(index);
}

void thread_release(Thread *thread) {
    KernelThread *released = (KernelThread *)thread;
    if (!released->is_started)
        destroy(released);
    drop_reference(released); // NOLINT(clang-analyzer-unix.Malloc): this reference kept it
}

void thread_park(uint64_t deadline) {
    KernelThread *self = kernel_thread_current();
    thread_defer_preemption(&self->thread);
    while (!(self->has_permit && atomic_exchange(&self->has_permit, false)) &&
           (deadline == DEADLINE_NEVER || clock_monotonic() < deadline))
        scheduler_block(deadline);
    thread_allow_preemption(&self->thread);
}

void thread_unpark(Thread *thread) {
    // The permit may let the thread run to its end before it has been woken.
    KernelThread *parked = (KernelThread *)thread;
    parked->references++;
    if (!atomic_exchange(&parked->has_permit, true))
        wake(parked);
    drop_reference(parked);
}
