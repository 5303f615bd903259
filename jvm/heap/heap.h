// The Java heap as the rest of the JVM sees it: starting it, collecting it, and asking about it.
#pragma once

#include "jvm/heap/object.h"

// constant, HotSpot's name
#define COLLECTION_CAUSES(X)                                    \
    X(ALLOCATION_FAILURE, "Allocation Failure")                 \
    X(ERGONOMICS, "Ergonomics")                                 \
    X(SYSTEM_GC, "System.gc()")                                 \
    X(METADATA_THRESHOLD, "Metadata GC Threshold")              \
    X(METADATA_CLEAR_SOFT, "Metadata GC Clear Soft References") \
    X(HEAP_INSPECTION, "Heap Inspection Initiated GC")          \
    X(HEAP_DUMP, "Heap Dump Initiated GC")                      \
    X(STRESS, "Stress")                                         \
    X(G1_EVACUATION, "G1 Evacuation Pause")                     \
    X(G1_HUMONGOUS, "G1 Humongous Allocation")                  \
    X(G1_COMPACTION, "G1 Compaction Pause")                     \
    X(G1_PERIODIC, "G1 Periodic Collection")                    \
    X(CMS_INITIAL_MARK, "CMS Initial Mark")                     \
    X(CMS_FINAL_REMARK, "CMS Final Remark")                     \
    X(CMS_OCCUPANCY, "CMS Concurrent Mark")                     \
    X(WARMUP, "Warmup")                                         \
    X(ALLOCATION_RATE, "Allocation Rate")                       \
    X(ALLOCATION_STALL, "Allocation Stall")                     \
    X(PROACTIVE, "Proactive")                                   \
    X(TIMER, "Timer")                                           \
    X(HIGH_USAGE, "High Usage")

typedef enum {
#define X(constant, name) CAUSE_##constant,
    COLLECTION_CAUSES(X)
#undef X
} CollectionCause;

// Sizes and reserves the heap from the options, and registers its builtins. Before any class is loaded.
// Reports bad settings, and exits.
void heap_start(void);
// Once java.lang.ref's classes are loaded. Nothing is collected before this.
void heap_enable_collection(JavaThread *thread);
// At the JVM's exit: the summary that the log asked for. May block.
void heap_finish(void);

// A full collection. A safepoint.
void heap_collect(JavaThread *thread, CollectionCause cause);

size_t heap_used_bytes(void);
size_t heap_committed_bytes(void);
size_t heap_maximum_bytes(void);
bool heap_contains(const void *address);

// Bytes, with the header and padding.
size_t heap_object_size(Ref object);
// Visits every reachable object, and perhaps some that are not. The caller has stopped the world.
void heap_visit_objects(void (*visit)(Ref object, void *argument), void *argument);
