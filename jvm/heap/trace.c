#include "jvm/heap/trace.h"

#include "jvm/heap/discovery.h"
#include "jvm/linker/loader.h"

static const Tracer *tracer;
static void (*seed_trace)(Worker *worker);

// Workers claim roots from these.
static struct {
    JavaThread *thread;
    Loader *loader;
    RootChunk *strong, *weak;
} cursors;

#define CLAIM(cursor)                                                                                     \
    ({                                                                                                    \
        __auto_type item = __atomic_load_n(&(cursor), __ATOMIC_RELAXED);                                  \
        while (item && !__atomic_compare_exchange_n(&(cursor), &item, item->next, true, __ATOMIC_RELAXED, \
                                                    __ATOMIC_RELAXED))                                    \
            ;                                                                                             \
        item;                                                                                             \
    })

static bool is_whole_heap(void) {
    return !tracer->visit_remembered;
}

static void visit_loader_roots(Loader *loader, RootVisitor *visitor) {
    spin_lock(&loader->roots.lock);
    RootChunk *cursor = loader->roots.chunks;
    spin_unlock(&loader->roots.lock);
    root_table_visit(&cursor, visitor);
}

// Only queues the loader: a root's visit may scan its object, and so reach another loader, without end.
void trace_loader(Worker *worker, Loader *loader) {
    if (!loader->is_marked && !__atomic_exchange_n(&loader->is_marked, true, __ATOMIC_RELAXED)) {
        loader->next_to_trace = worker->loaders;
        worker->loaders = loader;
    }
}

static void keep_loader(RootVisitor *visitor, Loader *loader) {
    trace_loader(CONTAINER_OF(visitor, Worker, visitor), loader);
}

RootVisitor trace_root_visitor(void (*visit_root)(RootVisitor *, Ref *)) {
    return (RootVisitor){visit_root, keep_loader};
}

bool trace_visit_next_loader(Worker *worker) {
    Loader *loader = worker->loaders;
    if (loader) {
        worker->loaders = loader->next_to_trace;
        visit_loader_roots(loader, &worker->visitor);
    }
    return loader != NULL;
}

static bool spin(unsigned *rounds) {
    cpu_relax(rounds);
    return true;
}

static void finish(Worker *worker) {
    do
        tracer->drain(worker);
    while (trace_visit_next_loader(worker) || worker_acquire(worker, spin));
}

static void visit_threads(Worker *worker) {
    for (JavaThread *thread; (thread = CLAIM(cursors.thread));)
        java_thread_visit_roots(thread, &worker->visitor);
}

// A hidden class's loader is permanent only while it is being defined, and may be discarded at any time. So
// it is not left waiting in a list.
static void keep_permanent_loader(Worker *worker, Loader *loader) {
    if (loader->host == loader)
        trace_loader(worker, loader);
    else if (!__atomic_exchange_n(&loader->is_marked, true, __ATOMIC_RELAXED))
        visit_loader_roots(loader, &worker->visitor);
}

void trace_visit_strong_roots(Worker *worker) {
    visit_threads(worker);
    root_table_visit(&cursors.strong, &worker->visitor);
    for (Loader *loader; (loader = CLAIM(cursors.loader));)
        if (loader->is_permanent)
            keep_permanent_loader(worker, loader);
}

static bool needs_all_roots(void) {
    return is_whole_heap() || tracer->moves_old;
}

static void visit_tables(Worker *worker) {
    root_table_visit(&cursors.strong, &worker->visitor);
    for (Loader *loader; (loader = CLAIM(cursors.loader));)
        visit_loader_roots(loader, &worker->visitor);
}

static void visit_young_roots(Worker *worker) {
    visit_threads(worker);
    if (needs_all_roots())
        visit_tables(worker);
    else
        roots_visit_young(&cursors.strong, &worker->visitor);
    tracer->visit_remembered(worker);
}

static void trace_from_seeds(Worker *worker) {
    worker->visitor = (RootVisitor){tracer->visit_root, is_whole_heap() ? keep_loader : root_ignore_loader};
    seed_trace(worker);
    finish(worker);
}

static void trace_from_finalizable(Worker *worker) {
    discovery_resurrect(worker);
    finish(worker);
}

static void update_weak_root(UNUSED RootVisitor *visitor, Ref *slot) {
    if (*slot)
        *slot = tracer->survivor(*slot);
}

static void settle_phantoms(Worker *worker) {
    discovery_settle_phantoms(worker);
    RootVisitor visitor = {update_weak_root, root_ignore_loader};
    (needs_all_roots() ? root_table_visit : roots_visit_young)(&cursors.weak, &visitor);
}

void trace_rewind_roots(void) {
    cursors.thread = java_threads;
    cursors.loader = loaders;
    cursors.strong = roots_strong.chunks;
    cursors.weak = roots_weak.chunks;
}

void trace_run(const Tracer *chosen, Collection *collection, const char *phase_name) {
    trace_run_from(chosen, chosen->visit_remembered ? visit_young_roots : trace_visit_strong_roots,
                   collection, phase_name);
}

void trace_run_from(const Tracer *chosen, void (*seed)(Worker *), Collection *collection,
                    const char *phase_name) {
    tracer = chosen;
    seed_trace = seed;
    trace_rewind_roots();
    if (!needs_all_roots()) {
        cursors.strong = roots_take_young(false);
        cursors.weak = roots_take_young(true);
    }
    discovery_begin((Discovery){tracer->survivor, collection->effort == EFFORT_UTMOST});
    workers_run(trace_from_seeds);
    collection_end_phase(collection, phase_name);

    discovery_end();
    workers_run_for(discovery_count(), discovery_settle_weak);
    if (discovery_has_finalizable())
        workers_run(trace_from_finalizable);
    workers_run_for(discovery_count() + root_chunks_weigh(cursors.weak, !needs_all_roots()), settle_phantoms);
    collection_end_phase(collection, "Reference Processing");

    if (is_whole_heap()) {
        loaders_unload();
        collection_end_phase(collection, "Class Unloading");
    }
}

static void (*update_root)(RootVisitor *visitor, Ref *slot);

static void update_roots(Worker *worker) {
    worker->visitor = (RootVisitor){update_root, root_ignore_loader};
    visit_threads(worker);
    visit_tables(worker);
    root_table_visit(&cursors.weak, &worker->visitor);
}

void trace_update_roots(void (*update)(RootVisitor *, Ref *)) {
    update_root = update;
    trace_rewind_roots();
    workers_run(update_roots);
}
