// An item of this trace is an object that was unmarked when it was seen. It is marked only in its turn, once
// its header has arrived, so that one atomic instruction both claims it and marks all its words.
#include "jvm/heap/mark.h"

#include "jvm/heap/mark_bits.h"
#include "jvm/heap/trace_loop.h"

static bool is_parallel;

// False if the first of the bits was set already.
ALWAYS_INLINE bool claim_bits(uint64_t *word, uint64_t bits) {
    uint64_t first = bits & -bits, old = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (!is_parallel) {
        *word = old | bits;
        return !(old & first);
    }
    while (!(old & first))
        if (__atomic_compare_exchange_n(word, &old, old | bits, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return true;
    return false;
}

ALWAYS_INLINE uint64_t low_bits(size_t count) {
    return UINT64_MAX >> (CARD_WORDS - count);
}

// For an object that covers the start of a card.
static __attribute__((noinline)) bool mark_across_cards(Ref object, size_t words) {
    size_t card = object / CARD_WORDS, offset = object % CARD_WORDS;
    if (*region_flags_of(object) & REGION_LARGE)
        return claim_bits(&mark_bits[card], 1);
    size_t marked = MIN(words, CARD_WORDS - offset);
    if (!claim_bits(&mark_bits[card], low_bits(marked) << offset))
        return false;
    cards_record_object((const char *)ref_object(object), words << REF_SHIFT);
    for (; words - marked >= CARD_WORDS; marked += CARD_WORDS)
        mark_bits[++card] = UINT64_MAX;
    if (marked < words)
        claim_bits(&mark_bits[++card], low_bits(words - marked));
    return true;
}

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
    size_t words = layout_size(object, class) >> REF_SHIFT, offset = object % CARD_WORDS;
    bool is_inside_card = offset > 0 && offset + words <= CARD_WORDS;
    if (LIKELY(is_inside_card) ? claim_bits(&mark_bits[object / CARD_WORDS], low_bits(words) << offset)
                               : mark_across_cards(object, words))
        trace_object(tracing, object, class);
}

ALWAYS_INLINE Tracing tracing_of(Worker *worker) {
    return (Tracing){worker, worker->top, true};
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
    static const Tracer tracer = {visit_root, drain, survivor, NULL};
    is_parallel = workers.active > 1;
    workers_run_on_regions(has_own_bits, clear_bits);
    trace_run(&tracer, collection, "Marking Phase");
    FOR_EACH_REGION(region) {
        if (region->head == region && !survivor(region_first_ref(region)))
            region_release(region);
    }
}
