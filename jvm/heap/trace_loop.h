// The inner loop of every trace. A tracer instantiates it with its own steps, which are inlined into it.
//
// A task is an item, whose meaning is the tracer's, or a range of slots. Items wait in a short queue between
// the stack and their turn, so that their cache misses overlap.
#pragma once

#include "jvm/heap/concurrent.h"
#include "jvm/heap/discovery.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/trace.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/mirror.h"
#include "kernel/clock.h"

// A worker's state while it is in the loop, where it lives in registers.
typedef struct {
    Worker *worker;
    Task *top;
    bool keeps_loaders;
    bool moves_objects;
    bool is_concurrent; // trace_drain returns early, with its tasks on the stack, when the core is wanted
} Tracing;

// The file that includes this one defines these three steps.
// Looks at a slot in the heap, and pushes an item if there is work to do.
ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot);
// The object that tracer_process will read.
ALWAYS_INLINE Ref tracer_object(Task item);
ALWAYS_INLINE void tracer_process(Tracing *tracing, Task item);

enum {
    TASK_COUNT_SHIFT = 33, // a range is its count, and its address in units of slots
    TRACE_RANGE_LIMIT = 256,
    TRACE_QUEUE_SIZE = 32,
    TRACE_LIST_DISTANCE = 2048,
    TRACE_SHARING_INTERVAL = 128,
};

ALWAYS_INLINE Task task_of_slot(const Ref *slot) {
    return (uintptr_t)slot / sizeof(Ref);
}

ALWAYS_INLINE Ref *task_slot(Task task) {
    return (Ref *)((task & ((UINT64_C(1) << TASK_COUNT_SHIFT) - 1)) * sizeof(Ref));
}

// An atomic instruction waits until the core owns its line, and those of all earlier stores. A processor
// without this instruction takes it for a no-op.
ALWAYS_INLINE void prefetch_to_write(const void *address) {
    __asm__("prefetchw (%0)" : : "r"(address));
}

// The next line holds the rest of many an object, and often what was allocated along with it.
// With few items queued, the trace is following a list, whose next links were probably allocated near by.
ALWAYS_INLINE void trace_prefetch(const Tracing *tracing, Ref object, size_t queued) {
    const char *address = (const char *)ref_object(object);
    if (tracing->moves_objects) {
        prefetch_to_write(address);
        prefetch_to_write(address + 64);
    } else {
        __builtin_prefetch(address);
        __builtin_prefetch(address + 64);
    }
    if (queued < TRACE_QUEUE_SIZE / 8) {
        __builtin_prefetch(address - TRACE_LIST_DISTANCE);
        __builtin_prefetch(address + TRACE_LIST_DISTANCE);
    }
}

ALWAYS_INLINE void trace_push(Tracing *tracing, Task task) {
    if (UNLIKELY(tracing->top == tracing->worker->stack + WORKER_STACK_SIZE))
        tracing->top = worker_share(tracing->worker, tracing->top);
    *tracing->top++ = task;
}

// Halves a long range again and again, so that idle workers can take big parts of it.
ALWAYS_INLINE void trace_slots(void *context, Ref *first, size_t count) {
    Tracing *tracing = context;
    for (; UNLIKELY(count > TRACE_RANGE_LIMIT); count -= count / 2)
        trace_push(tracing, task_of_slot(first + count - count / 2) | (Task)(count / 2) << TASK_COUNT_SHIFT);
    while (count > 0)
        tracer_visit(tracing, &first[--count]);
}

static inline Loader *trace_owned_loader(Ref object, const Class *class) {
    if (class->layout == LAYOUT_LOADER)
        return loader_of_object(object);
    return class->layout == LAYOUT_MIRROR && mirror_class(object) ? mirror_class(object)->loader : NULL;
}

ALWAYS_INLINE void trace_keep_loader(Tracing *tracing, Loader *loader) {
    if (tracing->keeps_loaders && loader && UNLIKELY(!loader->is_marked))
        trace_loader(tracing->worker, loader);
}

// Scans an object that has just been found alive. `class` is the object's.
ALWAYS_INLINE void trace_object(Tracing *tracing, Ref object, const Class *class) {
    trace_keep_loader(tracing, class->loader);
    layout_visit_strong(object, class, trace_slots, tracing);
    if (LIKELY(class->layout < LAYOUT_WEAK_REFERENCE))
        return;
    if (class->layout != LAYOUT_WEAK_REFERENCE)
        trace_keep_loader(tracing, trace_owned_loader(object, class));
    else if (!discovery_claim(tracing->worker, object, class))
        tracer_visit(tracing, layout_referent(object));
}

// Shares tasks if another worker is idle. False if the loop is to end early.
ALWAYS_INLINE bool trace_look_around(Tracing *tracing) {
    Worker *worker = tracing->worker;
    if (workers_are_hungry(worker)) {
        if (tracing->top != worker->stack)
            tracing->top = worker_share(worker, tracing->top);
        else if (!tracing->is_concurrent)
            worker->is_alone = others_are_idle(worker);
    }
    if (!tracing->is_concurrent)
        return true;
    return worker->deadline ? clock_monotonic() < worker->deadline : !concurrent_is_awaited();
}

ALWAYS_INLINE void trace_drain(Tracing *tracing) {
    Task *const bottom = tracing->worker->stack;
    Task queue[TRACE_QUEUE_SIZE];
    size_t added = 0, taken = 0;
    for (size_t ranges = 0;;) {
        while (tracing->top != bottom && added - taken < TRACE_QUEUE_SIZE) {
            Task task = *--tracing->top;
            if (UNLIKELY(task >> TASK_COUNT_SHIFT)) {
                trace_slots(tracing, task_slot(task), task >> TASK_COUNT_SHIFT);
                if (++ranges % 8 == 0 && !trace_look_around(tracing))
                    goto leave;
                continue;
            }
            trace_prefetch(tracing, tracer_object(task), added - taken);
            queue[added++ % TRACE_QUEUE_SIZE] = task;
        }
        if (added == taken || (UNLIKELY(taken % TRACE_SHARING_INTERVAL == 0) && !trace_look_around(tracing)))
            break;
        tracer_process(tracing, queue[taken++ % TRACE_QUEUE_SIZE]);
    }
leave:
    while (tracing->is_concurrent && added > taken)
        trace_push(tracing, queue[--added % TRACE_QUEUE_SIZE]);
    tracing->worker->top = tracing->top;
}
