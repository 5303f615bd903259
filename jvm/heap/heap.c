#include "jvm/heap/heap.h"

#include "jvm/heap/array_copy.h"
#include "jvm/heap/gc_log.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/measure.h"
#include "jvm/heap/pause.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/references.h"
#include "jvm/heap/sizing.h"
#include "jvm/heap/tlab.h"
#include "jvm/jni/entry.h"
#include "jvm/options/options.h"
#include "jvm/runtime/log.h"
#include "kernel/clock.h"

BarrierKind barrier_kind;

void heap_collect(UNUSED JavaThread *thread, CollectionCause cause) {
    pause_collect(cause, EFFORT_FULL);
}

size_t heap_used_bytes(void) {
    MemoryUsage pools[POOL_LIMIT];
    measure_pools(pools);
    return collection_used_bytes(pools);
}

size_t heap_committed_bytes(void) {
    MemoryUsage pools[POOL_LIMIT];
    measure_pools(pools);
    return measure_committed(pools);
}

size_t heap_maximum_bytes(void) {
    return options.max_heap_size;
}

bool heap_contains(const void *address) {
    return (uintptr_t)address - (uintptr_t)regions.start < regions_bytes(regions.count);
}

size_t heap_object_size(Ref object) {
    return layout_size(object, ref_class(object));
}

static Value runtime_gc(JavaThread *thread, UNUSED Value *arguments) {
    if (!options.disable_explicit_gc)
        heap_collect(thread, CAUSE_SYSTEM_GC);
    return VALUE_VOID;
}

static Value runtime_free_memory(UNUSED JavaThread *thread, UNUSED Value *arguments) {
    MemoryUsage pools[POOL_LIMIT];
    measure_pools(pools);
    return value_long((int64_t)(measure_committed(pools) - collection_used_bytes(pools)));
}

static Value runtime_total_memory(UNUSED JavaThread *thread, UNUSED Value *arguments) {
    return value_long((int64_t)heap_committed_bytes());
}

static Value runtime_max_memory(UNUSED JavaThread *thread, UNUSED Value *arguments) {
    return value_long((int64_t)heap_maximum_bytes());
}

// Milliseconds since the last full collection.
JVM_FUNCTION(jlong, JVM_MaxObjectInspectionAge, void) {
    ENTER_JVM(jni_env(java_thread_current()));
    return (jlong)((clock_monotonic() - pools_report_manager(pools_manager_count() - 1).end) / 1000000);
}

void heap_start(void) {
    static const Builtin runtime[] = {
        {"gc", "()V", runtime_gc},
        {"freeMemory", "()J", runtime_free_memory},
        {"totalMemory", "()J", runtime_total_memory},
        {"maxMemory", "()J", runtime_max_memory},
        {0},
    };
    heap_plan = plans[options.collector];
    barrier_kind = heap_plan->barrier;
    if (options.parallel_gc_threads == 0)
        options.parallel_gc_threads = cpu_count();
    log_start();
    sizing_start();
    tlab_start();
    if (heap_plan->start)
        heap_plan->start();
    builtins_register("java/lang/Runtime", runtime);
    array_copy_start();
    references_start();
    gc_log_start();
}

void heap_enable_collection(UNUSED JavaThread *thread) {
    pause_enable();
}

void heap_finish(void) {
    gc_log_finish();
}
