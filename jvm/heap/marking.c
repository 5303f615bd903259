// An item of this trace is an object that was unmarked when it was seen, as in mark.c, or one that the
// program has marked already.
#include "jvm/heap/marking.h"

#include "jvm/heap/fatal.h"
#include "jvm/heap/metaspace.h"
#include "jvm/heap/satb.h"
#include "jvm/heap/trace_loop.h"
#include "jvm/heap/verify.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

#include <stdlib.h>

#define ITEM_IS_MARKED (UINT64_C(1) << 32)
enum { SCANNED_BETWEEN_POLLS = 4 * KIB, CLEARED_BETWEEN_POLLS = 64 * KIB, ADDED_AT_ONCE = 256 };

bool marking_is_active;

static MarkingRules rules;
static Discovery discovery;
static TaskPool pool;
static Worker *markers;
static unsigned marker_count;
static void (*rescan_for_plan)(Worker *worker);

// What is left to scan of a young region. `object` covers `next`.
typedef struct {
    Ref object;
    char *next, *end;
} RootRegion;

static struct {
    RootRegion *items;
    size_t count, next;
} root_regions;

ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot) {
    Ref object = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (!marking_is_alive(object))
        trace_push_item(tracing, object, object);
}

ALWAYS_INLINE Ref tracer_object(Task item) {
    return (Ref)item;
}

ALWAYS_INLINE bool tracer_process(Tracing *tracing, Task item, Ref object) {
    const Class *class = ref_class(object);
    size_t words = trace_size(tracing, object, class) >> REF_SHIFT;
    if (UNLIKELY(words == 0))
        return false;
    if (item & ITEM_IS_MARKED || (tracing->is_quick ? mark_bits_claim_short(object, words, true)
                                                    : mark_bits_claim(object, words, true)))
        trace_object(tracing, object, class);
    return true;
}

ALWAYS_INLINE TraceKind tracer_kind(const Worker *worker) {
    return (TraceKind){.keeps_loaders = true, .is_concurrent = worker->pool == &pool};
}

// Makes no task of a range, since the slots may be a young object's.
void marking_visit_slots(void *worker, Ref *first, size_t count) {
    Tracing tracing = trace_begin(worker);
    for (size_t i = 0; i < count; i++)
        tracer_visit(&tracing, &first[i]);
    trace_end(&tracing);
}

static Ref survivor(Ref object) {
    return marking_is_alive(object) ? object : 0;
}

void marking_start(void) {
    marker_count = MAX(concurrent_thread_count(), cpu_count());
    markers = workers_create(marker_count, &pool);
    root_regions.items = malloc(regions.limit * sizeof(RootRegion));
    if (!markers || !root_regions.items || !satb_start())
        fatal_at_start("No memory for the collector's workers");
    for (unsigned i = 0; i < marker_count; i++) {
        markers[i].visitor = trace_root_visitor(trace_root);
        markers[i].discovery = &discovery;
    }
}

Worker *marking_worker(unsigned index) {
    return &markers[index];
}

static Worker *marker_for(const Worker *stopped) {
    return &markers[worker_index(stopped)];
}

bool marking_clear(void) {
    char *bits = (char *)&mark_bits[card_of(regions.start)];
    size_t size = (regions_bytes(regions.count) >> CARD_SHIFT) * sizeof *mark_bits;
    for (size_t done = 0; done < size && concurrent_poll(); done += CLEARED_BETWEEN_POLLS)
        memset(bits + done, 0, MIN(size - done, (size_t)CLEARED_BETWEEN_POLLS));
    return !concurrent_is_aborted();
}

void marking_set_limit(const Region *region, const char *limit) {
    *mark_limit_of(region_first_ref(region)) = (uintptr_t)limit >> REF_SHIFT;
}

// Marking here, and not in the objects' turn, bounds the pool however far the program outruns the trace.
void marking_add(Ref *objects, size_t count) {
    size_t unmarked = 0;
    for (size_t i = 0; i < count; i++) {
        if (!marking_is_alive(objects[i])) {
            __builtin_prefetch(ref_object(objects[i]));
            objects[unmarked++] = objects[i];
        }
    }
    for (size_t i = 0; i < unmarked;) {
        Task items[ADDED_AT_ONCE];
        size_t added = 0;
        for (; i < unmarked && added < ADDED_AT_ONCE; i++)
            if (mark_bits_claim(objects[i], heap_object_size(objects[i]) >> REF_SHIFT, true))
                items[added++] = objects[i] | ITEM_IS_MARKED;
        task_pool_add(&pool, items, added);
    }
}

static RootRegion root_region_of(const Region *region) {
    return (RootRegion){region_first_ref(region), region_start(region),
                        region->head ? region[region->span - 1].top : region->top};
}

// Every reference counts as strong: a young Reference may move before it could be decided.
static void scan_piece(Worker *worker, RootRegion *left) {
    char *end = MIN(left->next + SCANNED_BETWEEN_POLLS, left->end);
    SlotWindow window = {(Ref *)left->next, (Ref *)end, marking_visit_slots, worker};
    Tracing tracing = trace_begin(worker);
    bool is_large = *region_flags_of(left->object) & REGION_LARGE;
    for (left->next = end; (char *)ref_object(left->object) < end;) {
        const Class *class = ref_class(left->object);
        size_t size = class ? layout_size(left->object, class) : filler_size(left->object);
        if (class) {
            trace_keep_loader(&tracing, class->loader);
            trace_keep_loader(&tracing, trace_owned_loader(left->object, class));
            layout_visit(left->object, class, layout_visit_clipped, &window);
            if (is_large && class->layout == LAYOUT_PRIMITIVE_ARRAY)
                left->next = left->end;
        }
        if (is_large || (char *)field_address(left->object, size) > end)
            return;
        left->object += size >> REF_SHIFT;
    }
}

void marking_visit_region(Worker *worker, const Region *region) {
    if (region_starts_objects(region))
        for (RootRegion left = root_region_of(region); left.next < left.end;)
            scan_piece(worker, &left);
}

void marking_visit_objects(Worker *worker, char *start, char *end) {
    for (RootRegion left = {object_ref(start), start, end}; left.next < left.end;)
        scan_piece(worker, &left);
}

static RootRegion *claim_root_region(void) {
    size_t index = __atomic_fetch_add(&root_regions.next, 1, __ATOMIC_RELAXED);
    return index < root_regions.count ? &root_regions.items[index] : NULL;
}

// A pause at the poll finishes the region, which ends the loop.
static void scan_root_regions(unsigned thread) {
    for (RootRegion *left; (left = claim_root_region());)
        while (concurrent_poll() && left->next < left->end)
            scan_piece(&markers[thread], left);
}

bool marking_scan_root_regions(void) {
    bool is_done = concurrent_run(scan_root_regions);
    root_regions.count = 0;
    return is_done;
}

static void finish_root_regions(Worker *worker) {
    for (RootRegion *left; (left = claim_root_region());)
        while (left->next < left->end)
            scan_piece(marker_for(worker), left);
}

void marking_finish_root_regions(void) {
    if (root_regions.count == 0)
        return;
    root_regions.next = 0;
    workers_run(finish_root_regions);
    root_regions.count = 0;
}

static void visit_first_roots(Worker *worker) {
    trace_visit_strong_roots(marker_for(worker));
}

void marking_begin(MarkingRules chosen) {
    rules = chosen;
    discovery = (Discovery){survivor, rules.clears_soft_references};
    marking_is_active = true;
    trace_rewind_roots();
    workers_run(visit_first_roots);
    if (!rules.is_snapshot)
        return;
    satb_turn_on(marking_add);
    root_regions.count = root_regions.next = 0;
    FOR_EACH_REGION(region) {
        if (*region_flags(region) & REGION_YOUNG && region_starts_objects(region))
            root_regions.items[root_regions.count++] = root_region_of(region);
    }
}

static void move_loaders(Worker *to, Worker *from) {
    for (Loader *loader; (loader = from->loaders);) {
        from->loaders = loader->next_to_trace;
        loader->next_to_trace = to->loaders;
        to->loaders = loader;
    }
}

static void trace_concurrently(unsigned thread) {
    Worker *worker = &markers[thread];
    __atomic_fetch_add(&pool.begun_count, 1, __ATOMIC_SEQ_CST);
    do
        trace_drain(worker);
    while (concurrent_poll() && (worker->top != worker->stack || trace_visit_next_loader(worker) ||
                                 worker_acquire(worker, concurrent_idle)));
}

// Takes what was left with the workers from `first` on.
static void gather(unsigned first) {
    for (unsigned i = first; i < marker_count; i++) {
        worker_share_all(&markers[i]);
        move_loaders(&markers[0], &markers[i]);
    }
}

bool marking_trace(void) {
    gather(concurrent_thread_count());
    pool.begun_count = pool.idle_count = 0;
    return concurrent_run(trace_concurrently);
}

bool marking_drain_within(uint64_t duration) {
    satb_flush();
    gather(1);
    markers->deadline = clock_monotonic() + duration;
    pool.idle_count = pool.begun_count = 0; // so that acquiring never waits
    do
        trace_drain(markers);
    while (markers->top == markers->stack &&
           (trace_visit_next_loader(markers) || worker_acquire(markers, NULL)));
    markers->deadline = 0;
    return markers->top == markers->stack;
}

static void hand_over_to_stopped_cores(void) {
    for (unsigned i = 0; i < marker_count; i++) {
        Worker *heir = &workers.all[i % workers.active];
        worker_share_all(&markers[i]);
        move_loaders(heir, &markers[i]);
        for (size_t kind = 0; kind < COUNT_OF(heir->discovered); kind++)
            ref_list_move(&heir->discovered[kind], &markers[i].discovered[kind]);
    }
    task_pool_add(workers.all->pool, pool.tasks, pool.count);
    task_pool_clear(&pool);
}

// Roots that were added since the loaders were marked are visited by marking them again.
static void revisit_loaders(void) {
    FOR_EACH_WORKER(worker) {
        worker->loaders = NULL;
    }
    for (Loader *loader = loaders; loader; loader = loader->next) {
        if (loader->is_marked) {
            loader->is_marked = false;
            trace_loader(workers.all, loader);
        }
    }
}

static void rescan(Worker *worker) {
    if (!rules.is_snapshot)
        trace_visit_strong_roots(worker);
    if (rescan_for_plan)
        rescan_for_plan(worker);
}

static void note_the_dead(void) {
    FOR_EACH_REGION(region) {
        if (region->head == region && !marking_is_alive(region_first_ref(region)))
            region_release(region);
        else if (!region->head)
            region->has_unswept_dead = *mark_limit_of(region_first_ref(region)) != 0;
    }
}

void marking_finish(Collection *collection, void (*plan_rescan)(Worker *)) {
    static const Tracer tracer = {trace_root, trace_drain, .survivor = survivor};
    marking_finish_root_regions();
    satb_turn_off(true);
    hand_over_to_stopped_cores();
    if (!rules.is_snapshot)
        revisit_loaders();
    rescan_for_plan = plan_rescan;
    if (rules.clears_soft_references)
        collection->effort = EFFORT_UTMOST;
    trace_run_from(&tracer, rescan, collection, "Finalize Marking");
    marking_is_active = false;
    metaspace_after_collection();
    note_the_dead();
    if (options.verify_during_gc)
        verify_heap("during", collection->id);
}

static void abandon(void) {
    satb_turn_off(false);
    for (unsigned i = 0; i < marker_count; i++) {
        markers[i].top = markers[i].stack;
        markers[i].loaders = NULL;
        for (size_t kind = 0; kind < COUNT_OF(markers[i].discovered); kind++)
            ref_list_clear(&markers[i].discovered[kind]);
    }
    task_pool_clear(&pool);
    root_regions.count = 0;
    for (Loader *loader = loaders; loader; loader = loader->next)
        loader->is_marked = false;
    marking_is_active = false;
}

void marking_forget(void) {
    if (marking_is_active)
        abandon();
    FOR_EACH_REGION(region) {
        region->has_unswept_dead = false;
        *mark_limit_of(region_first_ref(region)) = 0;
    }
}
