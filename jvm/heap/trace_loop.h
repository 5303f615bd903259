// The inner loop of every trace. A tracer instantiates it with its own steps, which are inlined into it.
//
// A task is an item, whose meaning is the tracer's, or a range of slots. Items wait in a short queue between
// the stack and their turn, so that their cache misses overlap.
//
// The steps are compiled twice. The *quick* loop takes the usual objects and calls nothing, so its state
// stays in registers. A step that meets anything else there declines, and is then repeated outside that loop.
#pragma once

#include "jvm/heap/concurrent.h"
#include "jvm/heap/discovery.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/ownership.h"
#include "jvm/heap/trace.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/mirror.h"
#include "kernel/clock.h"

typedef struct {
    bool keeps_loaders;
    bool moves_objects;
    bool is_concurrent; // trace_drain returns early, with its tasks on the stack, when the core is wanted
} TraceKind;

// A worker's state while it traces, which lives in registers.
typedef struct {
    Worker *worker;
    Task *top;
    TraceKind kind;
    bool is_quick;
    Ref newest; // the object of the item that was pushed last
    // For evacuation, which reads an object's slots without waiting for their copies: how far those lie.
    ptrdiff_t to_copy;
} Tracing;

// The file that includes this one defines these four steps.
ALWAYS_INLINE TraceKind tracer_kind(const Worker *worker);
// Looks at a slot, and pushes at most one item.
ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot);
// The object that an item leads to.
ALWAYS_INLINE Ref tracer_object(Task item);
// False if it declines, having changed nothing. Only the quick loop allows that.
ALWAYS_INLINE bool tracer_process(Tracing *tracing, Task item, Ref object);

enum {
    TASK_COUNT_SHIFT = 33, // a range is its count, and its address in units of slots
    TRACE_RANGE_LIMIT = 256,
    TRACE_QUICK_SLOTS = 64, // the most that an object has in the quick loop
    TRACE_QUEUE_SIZE = 64,
    TRACE_BATCH_SIZE = 32,
    TRACE_FEW_LISTS = 4,
    TRACE_LIST_DISTANCE = 4096,
    TRACE_QUICK_ITEMS = 256, // between looks at the other workers
};

typedef struct {
    Task *items;
    size_t added, taken;
} TraceQueue;

ALWAYS_INLINE Tracing trace_begin(Worker *worker) {
    return (Tracing){worker, worker->top, tracer_kind(worker), .is_quick = false};
}

ALWAYS_INLINE void trace_end(const Tracing *tracing) {
    tracing->worker->top = tracing->top;
}

ALWAYS_INLINE Task task_of_slot(const Ref *slot) {
    return (uintptr_t)slot / sizeof(Ref);
}

ALWAYS_INLINE Ref *task_slot(Task item) {
    return (Ref *)(item * sizeof(Ref));
}

// An atomic instruction waits until the core owns its line, and those of all earlier stores. A processor
// without this instruction takes it for a no-op.
ALWAYS_INLINE void prefetch_to_write(const char *address) {
    __asm__("prefetchw %a0" : : "p"(address));
}

// The next line holds the rest of many an object, and often what was allocated along with it.
ALWAYS_INLINE void trace_prefetch(const Tracing *tracing, Ref object) {
    const char *address = (const char *)ref_object(object);
    if (tracing->kind.moves_objects) {
        prefetch_to_write(address);
        prefetch_to_write(address + 64);
    } else {
        __builtin_prefetch(address);
        __builtin_prefetch(address + 64);
    }
}

// The next links of a list were probably allocated near by, before this one or after it.
ALWAYS_INLINE void trace_prefetch_links(Ref object) {
    __builtin_prefetch((const char *)ref_object(object) - TRACE_LIST_DISTANCE);
    __builtin_prefetch((const char *)ref_object(object) + TRACE_LIST_DISTANCE);
}

ALWAYS_INLINE bool trace_is_nearly_full(const Tracing *tracing) {
    return tracing->top > tracing->worker->stack + WORKER_STACK_SIZE - TRACE_BATCH_SIZE * TRACE_QUICK_SLOTS;
}

ALWAYS_INLINE void trace_make_room(Tracing *tracing) {
    if (UNLIKELY(trace_is_nearly_full(tracing)))
        tracing->top = worker_share(tracing->worker, tracing->top);
}

ALWAYS_INLINE void trace_push(Tracing *tracing, Task task) {
    if (!tracing->is_quick)
        trace_make_room(tracing);
    *tracing->top++ = task;
}

ALWAYS_INLINE void trace_push_item(Tracing *tracing, Task item, Ref object) {
    trace_push(tracing, item);
    tracing->newest = object;
}

// Halves a long range again and again, so that idle workers can take big parts of it.
ALWAYS_INLINE void trace_slots(void *context, Ref *first, size_t count) {
    Tracing *tracing = context;
    for (; !tracing->is_quick && UNLIKELY(count > TRACE_RANGE_LIMIT); count -= count / 2)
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
    if (tracing->kind.keeps_loaders && loader && UNLIKELY(!loader->is_marked))
        trace_loader(tracing->worker, loader);
}

// The size of an object, or zero if the step is to decline it. `class` is the object's.
ALWAYS_INLINE size_t trace_size(const Tracing *tracing, Ref object, const Class *class) {
    if (!tracing->is_quick)
        return layout_size(object, class);
    if (tracing->kind.keeps_loaders && UNLIKELY(!class->loader->is_marked))
        return 0;
    if (LIKELY(class->reference_map))
        return class->instance_size;
    if (class->layout != LAYOUT_PRIMITIVE_ARRAY && class->layout != LAYOUT_REFERENCE_ARRAY)
        return 0;
    size_t size = array_size(class, array_length(object));
    return size <= TRACE_QUICK_SLOTS * sizeof(Ref) ? size : 0;
}

// Scans an object that has just been found alive, and that trace_size has accepted.
ALWAYS_INLINE void trace_object(Tracing *tracing, Ref object, const Class *class) {
    if (tracing->is_quick) {
        if (LIKELY(class->reference_map))
            layout_visit_mapped(object, class, trace_slots, tracing);
        else if (class->layout == LAYOUT_REFERENCE_ARRAY)
            trace_slots(tracing, ARRAY_ELEMENTS(Ref, object), array_length(object));
        return;
    }
    trace_keep_loader(tracing, class->loader);
    layout_visit_strong(object, class, trace_slots, tracing);
    if (class->layout != LAYOUT_WEAK_REFERENCE)
        trace_keep_loader(tracing, trace_owned_loader(object, class));
    else if (!discovery_claim(tracing->worker, object, class))
        tracer_visit(tracing, layout_referent(object));
}

// The next four return the task that has stopped them: a range, or an item that was declined. Otherwise zero.

ALWAYS_INLINE Task trace_fill_queue(Tracing *tracing, TraceQueue *queue) {
    while (queue->added - queue->taken < TRACE_QUEUE_SIZE && tracing->top != tracing->worker->stack) {
        Task task = *--tracing->top;
        if (UNLIKELY(task >> TASK_COUNT_SHIFT))
            return task;
        trace_prefetch(tracing, tracer_object(task));
        if (UNLIKELY(queue->added - queue->taken < TRACE_FEW_LISTS))
            trace_prefetch_links(tracer_object(task));
        queue->items[queue->added++ % TRACE_QUEUE_SIZE] = task;
    }
    return 0;
}

// If each item made way for one of its own children, the trace would walk as many structures at once as the
// queue is long, and shuffle their copies. After a batch, the children of its last few items take all places.
ALWAYS_INLINE Task trace_batch(Tracing *tracing, TraceQueue *queue) {
    for (size_t end = MIN(queue->added, queue->taken + TRACE_BATCH_SIZE); queue->taken < end;) {
        Task item = queue->items[queue->taken++ % TRACE_QUEUE_SIZE];
        if (UNLIKELY(!tracer_process(tracing, item, tracer_object(item))))
            return item;
    }
    return 0;
}

// While each object leads to just one more, nothing can overlap, and a detour through the queue costs time.
ALWAYS_INLINE Task trace_list(Tracing *tracing, TraceQueue *queue) {
    size_t left = TRACE_QUICK_ITEMS;
    for (; left > 0 && tracing->top == tracing->worker->stack + 1; left--) {
        Task item = *--tracing->top;
        trace_prefetch_links(tracing->newest);
        if (UNLIKELY(!tracer_process(tracing, item, tracing->newest)))
            return item;
    }
    queue->added = queue->taken += TRACE_QUICK_ITEMS - left;
    return 0;
}

static __attribute__((noinline)) Task trace_quickly(Worker *worker, TraceQueue *kept) {
    Tracing tracing = trace_begin(worker);
    tracing.is_quick = true;
    TraceQueue queue = *kept;
    Task task = 0;
    while (!task && queue.taken < kept->taken + TRACE_QUICK_ITEMS && !trace_is_nearly_full(&tracing) &&
           !(tracing.kind.moves_objects && worker->is_turn_awaited)) {
        if ((task = trace_fill_queue(&tracing, &queue)) || queue.added == queue.taken)
            break;
        // A batch that empties the queue began with an empty stack, so what is there now was pushed by it.
        if (!(task = trace_batch(&tracing, &queue)) && queue.added == queue.taken)
            task = trace_list(&tracing, &queue);
    }
    *kept = queue;
    trace_end(&tracing);
    return task;
}

// Shares tasks if another worker is idle. False if the trace is to stop for now.
ALWAYS_INLINE bool trace_look_around(Tracing *tracing) {
    Worker *worker = tracing->worker;
    if (workers_are_hungry(worker) && tracing->top != worker->stack)
        tracing->top = worker_share(worker, tracing->top);
    if (!tracing->kind.is_concurrent)
        return true;
    return worker->deadline ? clock_monotonic() < worker->deadline : !concurrent_is_awaited();
}

// A Tracer's `drain`.
static void trace_drain(Worker *worker) {
    Task items[TRACE_QUEUE_SIZE];
    TraceQueue queue = {items, 0, 0};
    for (bool goes_on = true; goes_on && (worker->top != worker->stack || queue.added > queue.taken);) {
        if (tracer_kind(worker).moves_objects)
            ownership_begin_turn(worker);
        Task task = trace_quickly(worker, &queue);
        if (tracer_kind(worker).moves_objects)
            ownership_end_turn(worker);

        Tracing tracing = trace_begin(worker);
        trace_make_room(&tracing);
        if (task >> TASK_COUNT_SHIFT)
            trace_slots(&tracing, task_slot(task & ((UINT64_C(1) << TASK_COUNT_SHIFT) - 1)),
                        task >> TASK_COUNT_SHIFT);
        else if (task)
            tracer_process(&tracing, task, tracer_object(task));
        goes_on = trace_look_around(&tracing);
        while (!goes_on && queue.added > queue.taken)
            trace_push(&tracing, queue.items[--queue.added % TRACE_QUEUE_SIZE]);
        trace_end(&tracing);
    }
}

// A Tracer's `visit_root`, unless objects move.
static inline void trace_root(RootVisitor *visitor, Ref *slot) {
    Tracing tracing = trace_begin(CONTAINER_OF(visitor, Worker, visitor));
    tracer_visit(&tracing, slot);
    trace_end(&tracing);
}
