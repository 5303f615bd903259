// An item of this trace is an object that has just been marked, by a marker or by the program.
#include "jvm/collectors/z/mark.h"

#include "jvm/collectors/z/director.h"
#include "jvm/collectors/z/relocate.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/trace_loop.h"
#include "jvm/threads/lazy_roots.h"

#include <stdlib.h>

#define LONGEST_TRACE_IN_PAUSE (100 * MICROSECOND)

Worker *z_markers;

static TaskPool pool;
static Discovery discovery;
static uint32_t *live_bytes;   // a row for each marker, by z_slot_of
static Loader *oldest_loaders; // the list, as it was when marking began

// What the program has handed over, other than tasks.
static struct {
    SpinLock lock;
    Loader *loaders; // marked
    bool is_suspended;
    RefList waiting;
} logged;

// False if it was marked already, or needs no mark.
ALWAYS_INLINE bool claim(Ref object) {
    ZMarkState *state = &z_addresses.mark_states[z_slot_of(object)];
    if (UNLIKELY(*state == Z_UNMARKED_LARGE))
        return __atomic_exchange_n(state, Z_TAKEN_AS_ALIVE, __ATOMIC_RELAXED) == Z_UNMARKED_LARGE;
    if (*state == Z_TAKEN_AS_ALIVE || mark_bits_test(object))
        return false;
    uint64_t bit = UINT64_C(1) << object % CARD_WORDS;
    return !(__atomic_fetch_or(&mark_bits[object / CARD_WORDS], bit, __ATOMIC_RELAXED) & bit);
}

ALWAYS_INLINE Ref load_and_heal(Ref *slot) {
    Ref object = plain_load(slot);
    return z_is_stale(object) ? z_heal_slot(slot, object, z_forwarded(object)) : object;
}

ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot) {
    Ref object = load_and_heal(slot);
    if (claim(object))
        trace_push_item(tracing, object, object);
}

ALWAYS_INLINE Ref tracer_object(Task item) {
    return (Ref)item;
}

// A referent is healed even if it is not traced, so that none is stale once marking has ended.
ALWAYS_INLINE bool tracer_process(Tracing *tracing, UNUSED Task item, Ref object) {
    const Class *class = ref_class(object);
    size_t size = trace_size(tracing, object, class);
    if (UNLIKELY(size == 0))
        return false;
    live_bytes[(tracing->worker - z_markers) * z_addresses.slots + z_slot_of(object)] += size;
    if (!tracing->is_quick && class->layout == LAYOUT_WEAK_REFERENCE)
        load_and_heal(layout_referent(object));
    trace_object(tracing, object, class);
    return true;
}

ALWAYS_INLINE TraceKind tracer_kind(UNUSED const Worker *worker) {
    return (TraceKind){.keeps_loaders = true, .is_concurrent = true};
}

// Only the leader frees a table's chunks, so they outlast the poll.
static void visit_root(RootVisitor *visitor, Ref *slot) {
    trace_root(visitor, slot);
    if (!CONTAINER_OF(visitor, Worker, visitor)->deadline)
        z_poll();
}

static Ref survivor(Ref object) {
    return z_is_alive(object) ? object : 0;
}

// Marking here, and not in the objects' turn, bounds the pool however far the program outruns the markers.
static void mark_logged(const Ref *objects, size_t count) {
    Task items[64];
    for (size_t i = 0; i < count;) {
        size_t added = 0;
        for (; i < count && added < COUNT_OF(items); i++) {
            Ref object = z_is_stale(objects[i]) ? z_forwarded(objects[i]) : objects[i];
            if (claim(object))
                items[added++] = object;
        }
        if (added > 0)
            task_pool_add(&pool, items, added);
    }
}

static bool put_off(const Ref *objects, size_t count) {
    SPIN_GUARD(&logged.lock);
    for (size_t i = 0; logged.is_suspended && i < count; i++)
        if (!z_is_alive(z_is_stale(objects[i]) ? z_forwarded(objects[i]) : objects[i]))
            ref_list_add(&logged.waiting, objects[i]);
    return logged.is_suspended;
}

void z_mark_add(Ref *objects, size_t count) {
    if (LIKELY(!__atomic_load_n(&logged.is_suspended, __ATOMIC_RELAXED)) || !put_off(objects, count))
        mark_logged(objects, count);
}

static void mark_thread_root(UNUSED RootVisitor *visitor, Ref *slot) {
    mark_logged(slot, 1);
}

static void mark_running_loader(UNUSED RootVisitor *visitor, Loader *loader) {
    if (loader->is_marked || __atomic_exchange_n(&loader->is_marked, true, __ATOMIC_RELAXED))
        return;
    SPIN_GUARD(&logged.lock);
    loader->next_to_trace = logged.loaders;
    logged.loaders = loader;
}

static bool take_logged_loader(Worker *worker) {
    SPIN_GUARD(&logged.lock);
    Loader *loader = logged.loaders;
    if (loader) {
        logged.loaders = loader->next_to_trace;
        loader->next_to_trace = worker->loaders;
        worker->loaders = loader;
    }
    return loader != NULL;
}

void z_mark_start(void) {
    z_markers = workers_create(concurrent_thread_count(), &pool);
    live_bytes = calloc(concurrent_thread_count() * z_addresses.slots, sizeof *live_bytes);
    if (!z_markers || !live_bytes || !satb_start())
        fatal_at_start("No memory for the collector's workers");
    for (unsigned i = 0; i < concurrent_thread_count(); i++)
        z_markers[i].visitor = trace_root_visitor(visit_root);
}

static void set_discovery(const Discovery *chosen) {
    for (unsigned i = 0; i < concurrent_thread_count(); i++)
        z_markers[i].discovery = chosen;
}

// A region that has been opened since the last marking began has clear bits already.
void z_mark_prepare(void) {
    FOR_EACH_REGION(region) {
        if (__atomic_load_n(&region->space, __ATOMIC_ACQUIRE) &&
            z_addresses.mark_states[z_region_slot(region)] == Z_SMALL_OBJECTS) {
            mark_bits_clear(region);
            z_poll();
        }
    }
    for (Loader *loader = __atomic_load_n(&loaders, __ATOMIC_ACQUIRE); loader; loader = loader->next)
        loader->is_marked = false;
}

void z_mark_begin(bool clears_soft_references) {
    static RootVisitor visitor = {mark_thread_root, mark_running_loader};
    ZMarkState *restrict states = z_addresses.mark_states;
    const uint8_t *restrict flags = regions.flags;
    for (size_t slot = z_region_slot(regions.table), end = z_addresses.slots; slot < end; slot++)
        states[slot] = flags[slot] & REGION_LARGE ? Z_UNMARKED_LARGE : Z_SMALL_OBJECTS;
    discovery = (Discovery){survivor, clears_soft_references};
    set_discovery(&discovery);
    oldest_loaders = loaders;
    satb_turn_on(z_mark_add);
    lazy_roots_begin(&visitor);
}

static bool has_work(Worker *worker) {
    return worker->top != worker->stack || trace_visit_next_loader(worker) || take_logged_loader(worker);
}

static void trace_concurrently(unsigned thread) {
    Worker *worker = &z_markers[thread];
    __atomic_fetch_add(&pool.begun_count, 1, __ATOMIC_SEQ_CST);
    do {
        trace_drain(worker);
        z_poll();
    } while (has_work(worker) || worker_acquire(worker, concurrent_idle));
}

void z_mark_continue(void) {
    pool.begun_count = pool.idle_count = 0;
    concurrent_run(trace_concurrently);
}

static void heal_weak_root(UNUSED RootVisitor *visitor, Ref *slot) {
    load_and_heal(slot);
    z_poll();
}

static void visit_threads(UNUSED unsigned thread) {
    while (lazy_roots_visit_next())
        z_poll();
}

void z_mark_from_roots(void) {
    concurrent_run(visit_threads);
    root_table_visit_running(&roots_strong, &z_markers->visitor);
    root_table_visit_running(&roots_weak, &(RootVisitor){.reference = heal_weak_root});
    for (Loader *loader = oldest_loaders; loader; loader = loader->next)
        if (loader->is_permanent)
            trace_loader(z_markers, loader);
    z_mark_continue();
}

static bool stop_waiting(UNUSED unsigned *rounds) {
    return false;
}

// A loader may have any number of roots, so it is left to the concurrent threads.
bool z_mark_try_to_end(void) {
    Worker *worker = z_markers;
    worker->deadline = clock_monotonic() + LONGEST_TRACE_IN_PAUSE;
    satb_flush();
    pool.begun_count = 1;
    pool.idle_count = 0;
    while (clock_monotonic() < worker->deadline &&
           (worker->top != worker->stack || worker_acquire(worker, stop_waiting)))
        trace_drain(worker);
    worker->deadline = 0;
    return worker->top == worker->stack && pool.count == 0 && !worker->loaders && !logged.loaders;
}

void z_mark_suspend(void) {
    logged.is_suspended = true;
}

void z_mark_resume(void) {
    spin_lock(&logged.lock);
    logged.is_suspended = false;
    spin_unlock(&logged.lock);
    mark_logged(logged.waiting.items, logged.waiting.count);
    ref_list_clear(&logged.waiting);
    set_discovery(NULL);
}

uint32_t z_mark_take_live_bytes(const Region *region) {
    uint32_t sum = 0;
    for (size_t i = 0; i < concurrent_thread_count(); i++) {
        uint32_t *bytes = &live_bytes[i * z_addresses.slots + z_region_slot(region)];
        sum += *bytes;
        *bytes = 0;
    }
    return sum;
}
