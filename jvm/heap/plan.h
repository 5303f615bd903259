// A collector is a plan: which spaces there are, and which of the shared algorithms run over them.
// See docs/writing-a-collector.md.
#pragma once

#include "jvm/heap/barrier.h"
#include "jvm/heap/pause.h"
#include "jvm/heap/space.h"

// For a plan that gives the regions their addresses and pages itself, in place of region.c.
typedef struct {
    size_t largest_heap;
    Status (*reserve)(size_t heap_size);
    Status (*pretouch)(size_t region_count);
    MemoryUsage (*measure)(void);
} HeapLayout;

typedef struct {
    const char *name;
    BarrierKind barrier;

    const HeapLayout *layout; // may be NULL
    // May be NULL. A power of two.
    size_t (*region_size)(size_t heap_size);
    // May be NULL. Runs once the regions and `sizing` are set up.
    void (*start)(void);
    // Memory for a buffer or for one object, or NULL if it is time to collect. Runs on any core, or on all at
    // once, and must not block.
    char *(*allocate)(Request *request);
    // Runs in the stopped world, with all workers active. NULL if the plan never collects.
    void (*collect)(Collection *collection);
    // These two may be NULL, are called by a Java thread in a running world, and may block. The first may
    // serve a request for a collection in a way of its own, and returns whether it did. The second replaces
    // pause_relieve.
    bool (*collect_concurrently)(CollectionCause cause, Effort effort);
    bool (*relieve)(JavaThread *thread, Shortage *shortage);

    // For the log and java.lang.management. A generational plan has Eden, a survivor space and the old
    // generation, and managers for young and for full collections. Any other has one of each.
    ReportStyle style;
    const char *pool_names[POOL_LIMIT];
    const char *manager_names[MANAGER_LIMIT];
    // These two are only for a generational plan.
    const char *generation_names[2];
    void (*measure)(MemoryUsage pools[POOL_LIMIT]);
} Plan;

// The one that the options chose.
extern const Plan *heap_plan;

// By CollectorChoice.
extern const Plan *const plans[];
