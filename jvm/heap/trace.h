// A trace finds every live object. This is what all traces share: roots, loaders, and the order in which weak
// things are decided. What happens to a live object is the tracer's business; see trace_loop.h.
#pragma once

#include "jvm/heap/collection.h"

typedef struct {
    // Keeps the slot's object alive, and updates the slot before it returns. The visitor is a Worker's.
    void (*visit_root)(RootVisitor *visitor, Ref *slot);
    // Works until the worker's own stack is empty.
    void (*drain)(Worker *worker);
    // Where an object is now, or null if the trace has not reached it.
    Ref (*survivor)(Ref object);
    // For a trace of the young generation alone: visits the references into it from the rest of the heap.
    // NULL for a trace of the whole heap, which also unloads classes.
    void (*visit_remembered)(Worker *worker);
    bool moves_old; // a trace of the young generation takes some old objects too, so it needs all roots
} Tracer;

// In a stopped world, on the active workers.
void trace_run(const Tracer *chosen, Collection *collection, const char *phase_name);
// The same, for a trace that starts from what each worker's `seed` visits, and from the tasks that it has.
void trace_run_from(const Tracer *chosen, void (*seed)(Worker *worker), Collection *collection,
                    const char *phase_name);

// For a trace of the whole heap that is driven from elsewhere. In a stopped world, call the first once, and
// then the second with each worker: threads, strong roots and permanent loaders.
void trace_rewind_roots(void);
void trace_visit_strong_roots(Worker *worker);
// A visitor for a Worker, which keeps the loaders of running methods alive.
RootVisitor trace_root_visitor(void (*visit_root)(RootVisitor *visitor, Ref *slot));
// Visits the roots of one loader that the worker has marked. False if there is none.
bool trace_visit_next_loader(Worker *worker);

// For the trace loop: keeps a loader and all its roots alive.
void trace_loader(Worker *worker, Loader *loader);
// For a plan that moves objects after the trace: visits every root, weak ones too, on the active workers.
void trace_update_roots(void (*update)(RootVisitor *visitor, Ref *slot));
