// An item of this trace is an object that was unmarked when it was seen. It is marked only in its turn, once
// its header has arrived, so that one atomic instruction both claims it and marks all its words.
#include "jvm/heap/mark.h"

#include "jvm/heap/mark_bits.h"
#include "jvm/heap/trace_loop.h"

static bool is_parallel;

ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot) {
    Ref object = *slot;
    if (object && !mark_bits_test(object))
        trace_push(tracing, object);
}

ALWAYS_INLINE Ref tracer_object(Task item) {
    return item;
}

ALWAYS_INLINE void tracer_process(Tracing *tracing, Task item) {
    Ref object = item;
    const Class *class = ref_class(object);
    if (mark_bits_claim(object, layout_size(object, class) >> REF_SHIFT, is_parallel))
        trace_object(tracing, object, class);
}

ALWAYS_INLINE Tracing tracing_of(Worker *worker) {
    return (Tracing){worker, worker->top, .keeps_loaders = true};
}

static void drain(Worker *worker) {
    Tracing tracing = tracing_of(worker);
    trace_drain(&tracing);
}

static void visit_root(RootVisitor *visitor, Ref *slot) {
    Tracing tracing = tracing_of(CONTAINER_OF(visitor, Worker, visitor));
    tracer_visit(&tracing, slot);
    tracing.worker->top = tracing.top;
}

static Ref survivor(Ref object) {
    return mark_bits_test(object) ? object : 0;
}

static bool has_own_bits(const Region *region) {
    return !region->head || region->head == region;
}

static void clear_bits(Region *region) {
    mark_bits_clear(region);
}

void mark_heap(Collection *collection) {
    static const Tracer tracer = {visit_root, drain, .survivor = survivor};
    is_parallel = workers.active > 1;
    workers_run_on_regions(has_own_bits, clear_bits);
    trace_run(&tracer, collection, "Marking Phase");
    FOR_EACH_REGION(region) {
        if (region->head == region && !survivor(region_first_ref(region)))
            region_release(region);
    }
}
