// An item of this trace is an object that was unmarked when it was seen. It is marked only in its turn, once
// its header has arrived, so that one atomic instruction both claims it and marks all its words.
#include "jvm/heap/mark.h"

#include "jvm/heap/mark_bits.h"
#include "jvm/heap/trace_loop.h"

static bool is_parallel;

ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot) {
    Ref object = *slot;
    if (object && !mark_bits_test(object))
        trace_push_item(tracing, object, object);
}

ALWAYS_INLINE Ref tracer_object(Task item) {
    return item;
}

ALWAYS_INLINE bool tracer_process(Tracing *tracing, UNUSED Task item, Ref object) {
    const Class *class = ref_class(object);
    size_t words = trace_size(tracing, object, class) >> REF_SHIFT;
    if (UNLIKELY(words == 0))
        return false;
    if (tracing->is_quick ? mark_bits_claim_short(object, words, is_parallel)
                          : mark_bits_claim(object, words, is_parallel))
        trace_object(tracing, object, class);
    return true;
}

ALWAYS_INLINE TraceKind tracer_kind(UNUSED const Worker *worker) {
    return (TraceKind){.keeps_loaders = true};
}

static Ref survivor(Ref object) {
    return mark_bits_test(object) ? object : 0;
}

static void clear_bits(Region *region) {
    mark_bits_clear(region);
}

void mark_heap(Collection *collection) {
    static const Tracer tracer = {trace_root, trace_drain, .survivor = survivor};
    is_parallel = workers.active > 1;
    workers_run_on_regions(region_starts_objects, clear_bits);
    trace_run(&tracer, collection, "Marking Phase");
    FOR_EACH_REGION(region) {
        if (region->head == region && !survivor(region_first_ref(region)))
            region_release(region);
    }
}
