#include "jvm/heap/tlab.h"

#include "jvm/heap/cards.h"
#include "jvm/heap/plan.h"
#include "jvm/options/options.h"
#include "jvm/threads/java_thread.h"

enum {
    SMALLEST_BUFFER = 2 * KIB,
    // Zeroing this much at a time leaves it in the first-level cache for the objects that follow.
    ZEROED_AHEAD = 16 * KIB,
    WASTE_FRACTION = 32, // a buffer with more than this part left is kept
};

const Plan *heap_plan;

static size_t buffer_size, zeroed_ahead;

void tlab_start(void) {
    _Static_assert(sizeof(Tlab) <= sizeof cpu_current()->guest, "a core's record holds its buffer");
    size_t wanted = options.tlab_size ? options.tlab_size : MIN(regions.size, LARGE_PAGE_SIZE) / 4;
    buffer_size = options.tlab_size =
        align_down(MIN(MAX(wanted, SMALLEST_BUFFER), regions.size), OBJECT_ALIGNMENT);
    // The fast path sees only the zeroed part, so a short one sends the allocations that matter here.
    zeroed_ahead = options.stress_gc_interval ? 0 : MIN((size_t)ZEROED_AHEAD, regions.size / 2);
    if (options.pretenure_size_threshold)
        zeroed_ahead = align_down(MIN(zeroed_ahead, options.pretenure_size_threshold), OBJECT_ALIGNMENT);
}

static void dirty_owed_cards(const Tlab *tlab) {
    if (tlab->owes_cards)
        cards_dirty(ref_object(tlab->owes_cards), ref_class(tlab->owes_cards)->instance_size);
}

void tlab_defer_cards(Ref instance) {
    dirty_owed_cards(tlab_current());
    tlab_current()->owes_cards = barrier_kind & BARRIER_CARD ? instance : 0;
}

static void retire(Tlab *tlab) {
    dirty_owed_cards(tlab);
    space_return(tlab->top, tlab->limit);
    *tlab = (Tlab){0};
}

void tlab_retire_all(void) {
    for (unsigned i = 0; i < cpu_count(); i++)
        retire((Tlab *)cpu_at(i)->guest);
}

static bool refill(Tlab *tlab, size_t size) {
    Request request = {.least = size, .size = buffer_size};
    char *memory = heap_plan->allocate(&request);
    if (!memory)
        return false;
    retire(tlab);
    *tlab = (Tlab){.top = memory, .end = memory, .limit = memory + request.size};
    return true;
}

// A thread is charged for what it zeroes, though the next one on the core may use some of that.
static char *take(JavaThread *thread, Tlab *tlab, size_t size) {
    char *object = tlab->top;
    char *end = object + MIN(size + zeroed_ahead, (size_t)(tlab->limit - object));
    if (end > tlab->end) {
        memset(tlab->end, 0, end - tlab->end);
        thread->allocated_bytes += end - tlab->end;
        tlab->end = end;
    }
    tlab->top = object + size;
    return object;
}

char *tlab_allocate_outside(JavaThread *thread, size_t size, bool is_tenured) {
    char *object = heap_plan->allocate(&(Request){size, size, is_tenured});
    if (!object)
        return NULL;
    thread->allocated_bytes += size;
    if (size_is_large(size))
        return object;
    if (region_of(object_ref(object))->space->has_cards)
        cards_record_object(object, size);
    return memset(object, 0, size);
}

char *tlab_allocate(JavaThread *thread, size_t size) {
    Tlab *tlab = tlab_current();
    size_t left = tlab->limit - tlab->top;
    if (size <= left)
        return take(thread, tlab, size);
    if (!options.use_tlab || size > buffer_size / 2 || left > buffer_size / WASTE_FRACTION)
        return tlab_allocate_outside(thread, size, false);
    return refill(tlab, size) ? take(thread, tlab, size) : NULL;
}
