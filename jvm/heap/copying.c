// An item of this trace is a slot whose object is condemned.
#include "jvm/heap/copying.h"

#include "jvm/heap/forwarding.h"
#include "jvm/heap/living.h"
#include "jvm/heap/remembered_sets.h"
#include "jvm/heap/trace_loop.h"

#include <emmintrin.h>

enum {
    FIRST_BUFFER = 32 * KIB,
    LARGEST_BUFFER = 128 * KIB,
    COPIED_FOR_EACH_BUFFER_BYTE = 32,
    LONGEST_COPIED_INLINE = 512,
    BYTES_AHEAD = 512,
    RUNS_AHEAD = 4,
    SLOTS_AHEAD = 16
};

static Evacuation plan;
static bool has_failed;

// Of the workers that reach an object at once, one gets to move it.
ALWAYS_INLINE bool claim(Ref object, uint64_t header, uint64_t replacement, bool is_shared) {
    if (is_shared)
        return __sync_bool_compare_and_swap(header_of(object), header, replacement);
    __atomic_store_n(header_of(object), replacement, __ATOMIC_RELEASE);
    return true;
}

// The cards of a region with stranded objects are all dirtied in the end.
static __attribute__((noinline, cold)) void track(const Worker *worker, const Ref *slot) {
    if (!(*region_flags_of(object_ref(slot)) & (REGION_YOUNG | REGION_CONDEMNED)))
        remembered_sets_add(worker_index(worker), slot, *slot);
}

ALWAYS_INLINE void remember_if_young(Ref *slot, uint8_t target_flags) {
    if (target_flags & REGION_YOUNG)
        barrier_cards[card_of(slot)] = CARD_DIRTY;
}

ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot) {
    Ref object = *slot;
    if (!object)
        return;
    slot = (Ref *)((char *)slot + tracing->to_copy);
    uint8_t flags = *region_flags_of(object);
    if (LIKELY(flags & REGION_CONDEMNED))
        trace_push_item(tracing, task_of_slot(slot), object);
    else if (UNLIKELY(flags & REGION_TRACKED))
        track(tracing->worker, slot);
    else
        remember_if_young(slot, flags);
}

ALWAYS_INLINE TraceKind tracer_kind(UNUSED const Worker *worker) {
    return (TraceKind){.keeps_loaders = plan.survivors == NULL, .moves_objects = true};
}

static char *take_memory(Worker *worker, Space *space, Request *request) {
    char *memory = space == plan.survivors ? space_allocate(space, request, plan.survivor_limit)
                   : plan.promotion        ? plan.promotion->take(worker, request)
                                           : space_allocate(space, request, SIZE_MAX);
    worker->copied_bytes += memory ? request->size : 0;
    return memory;
}

static void return_memory(Worker *worker, char *start, char *end) {
    worker->copied_bytes -= end - start;
    if (plan.promotion && start < end && !ref_is_young(object_ref(start)))
        plan.promotion->give_back(worker, start, end);
    else
        space_return(start, end);
}

static size_t least_buffer_size(void) {
    return MIN(regions.size / 16, (size_t)FIRST_BUFFER);
}

// Each refill takes cache lines from the other workers, but the end of the last buffer is wasted.
static size_t buffer_size(const Worker *worker) {
    size_t earned = align_down(worker->copied_bytes / COPIED_FOR_EACH_BUFFER_BYTE, CARD_SIZE);
    return MAX(MIN(earned, MIN(regions.size, (size_t)LARGEST_BUFFER)), least_buffer_size());
}

// Whether an object that does not fit in a buffer gets memory of its own.
static bool is_unbuffered(size_t size) {
    return size > least_buffer_size() / 8;
}

// Gives the buffer room for `size` bytes, unless there is none. The object that needs a new buffer stands for
// all that will fill it, so the tally costs the others nothing.
static bool refill(Worker *worker, CopyBuffer *buffer, Space *space, Ref object, size_t size) {
    size_t before = worker->copied_bytes, *tally = region_of(object)->copy_tally;
    return_memory(worker, buffer->top, buffer->end);
    Request request = {.least = size, .size = is_unbuffered(size) ? size : buffer_size(worker)};
    char *memory = take_memory(worker, space, &request);
    *buffer = memory ? (CopyBuffer){memory, memory + request.size} : (CopyBuffer){0};
    if (memory && tally)
        __atomic_fetch_add(tally, worker->copied_bytes - before, __ATOMIC_RELAXED);
    return memory != NULL;
}

ALWAYS_INLINE bool has_room(const CopyBuffer *buffer, size_t size) {
    return buffer->top + size <= buffer->end;
}

// The caller writes the header afterwards.
ALWAYS_INLINE void copy_body(char *to, const char *from, size_t size) {
    enum { STEP = sizeof(__m128i) };
    if (UNLIKELY(size < STEP))
        return;
    _mm_storeu_si128((__m128i *)to, _mm_loadu_si128((const __m128i *)from));
    for (size_t i = STEP; UNLIKELY(i + STEP < size); i += STEP)
        _mm_storeu_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    _mm_storeu_si128((__m128i *)(to + size - STEP), _mm_loadu_si128((const __m128i *)(from + size - STEP)));
}

static void scan_in_place(Worker *worker, Ref object, const Class *class) {
    Tracing tracing = trace_begin(worker);
    trace_object(&tracing, object, class);
    trace_end(&tracing);
}

static Ref strand(Worker *worker, Ref object, uint64_t header) {
    if (!claim(object, header, header | HEADER_STRANDED, true))
        return header_target(*header_of(object), object);
    has_failed = true;
    region_of(object)->has_stranded = true;
    scan_in_place(worker, object, header_class(header));
    return object;
}

// A young array of references would be scanned whole by every collection, and an old one only where it
// changed.
static bool large_stays_young(const Region *head, uint64_t header) {
    if (header_class(header)->layout != LAYOUT_PRIMITIVE_ARRAY)
        return false;
    if (plan.large_survivors)
        return header_age(header) < plan.large_tenuring_threshold;
    return header_age(header) < plan.tenuring_threshold &&
           plan.survivors->region_count + head->span <= plan.survivor_limit;
}

static Ref keep_large(Worker *worker, Ref object) {
    static SpinLock lock;
    Region *head = region_of(object);
    spin_lock(&lock);
    bool is_first = *region_flags(head) & REGION_CONDEMNED;
    if (is_first && large_stays_young(head, *header_of(object))) {
        if (!plan.large_survivors)
            worker->bytes_by_age[header_age(*header_of(object))] += regions_bytes(head->span);
        *header_of(object) = header_aged(*header_of(object));
        region_assign(head, plan.large_survivors ?: plan.survivors);
    } else if (is_first) {
        region_assign(head, plan.rest);
    }
    spin_unlock(&lock);
    if (is_first)
        scan_in_place(worker, object, ref_class(object));
    return object;
}

ALWAYS_INLINE bool may_stay_young(const Worker *worker, Ref object, uint64_t header) {
    return (header & (uint64_t)OLDEST_AGE << HEADER_AGE_SHIFT) < worker->young_age_limit &&
           (LIKELY(plan.candidate_count == 0) || ref_is_young(object));
}

ALWAYS_INLINE bool covers_start_of_card(const char *start, size_t size) {
    return (((uintptr_t)start - 1) ^ ((uintptr_t)start - 1 + size)) >= CARD_SIZE;
}

// Copies an object into a buffer that has room, and scans it. Null if another worker has claimed it first.
ALWAYS_INLINE Ref move(Tracing *tracing, Ref object, uint64_t header, size_t size, CopyBuffer *buffer,
                       bool stays_young, bool is_shared) {
    char *copy = buffer->top;
    prefetch_to_write(copy + BYTES_AHEAD);
    if (!tracing->is_quick && size > LONGEST_COPIED_INLINE)
        memcpy(copy, ref_object(object), size);
    else
        copy_body(copy, (const char *)ref_object(object), size);
    // Once it is claimed, another worker may be led to the copy, and read its header.
    *(uint64_t *)copy = stays_young ? header_aged(header) : header;
    if (UNLIKELY(!claim(object, header, header_forwarding_to(copy), is_shared)))
        return 0;
    buffer->top = copy + size;
    if (stays_young)
        tracing->worker->bytes_by_age[header_age(header)] += size;
    else if (UNLIKELY(covers_start_of_card(copy, size)))
        cards_record_object(copy, size);
    tracing->to_copy = tracing->is_quick ? copy - (char *)ref_object(object) : 0;
    trace_object(tracing, tracing->is_quick ? object : object_ref(copy), header_class(header));
    return object_ref(copy);
}

// Null if the space has no room. A big object leaves the worker's buffer as it is.
static Ref move_to(Worker *worker, Space *space, Ref object, uint64_t header) {
    size_t size = layout_size(object, header_class(header));
    bool stays_young = space == plan.survivors;
    CopyBuffer own = {0}, *buffer = stays_young ? &worker->young_buffer : &worker->old_buffer;
    if (!has_room(buffer, size)) {
        buffer = is_unbuffered(size) ? &own : buffer;
        if (!refill(worker, buffer, space, object, size))
            return 0;
    }
    Tracing tracing = trace_begin(worker);
    Ref moved = move(&tracing, object, header, size, buffer, stays_young, workers.active > 1);
    trace_end(&tracing);
    if (own.top)
        return_memory(worker, own.top, own.end);
    return moved ?: header_target(*header_of(object), object);
}

// Returns where an object lives from now on. It is not condemned if its slot was listed twice.
static Ref forward(Worker *worker, Ref object) {
    uint8_t flags = *region_flags_of(object);
    if ((flags & (REGION_LARGE | REGION_CONDEMNED)) != REGION_CONDEMNED)
        return flags & REGION_CONDEMNED ? keep_large(worker, object) : object;
    uint64_t header = __atomic_load_n(header_of(object), __ATOMIC_RELAXED);
    if (header & (HEADER_FORWARDED | HEADER_STRANDED))
        return header_target(header, object);
    ownership_admit(worker, object);
    if (may_stay_young(worker, object, header)) {
        Ref moved = move_to(worker, plan.survivors, object, header);
        if (moved)
            return moved;
        worker->young_age_limit = 0;
    }
    return (has_failed ? 0 : move_to(worker, plan.rest, object, header)) ?: strand(worker, object, header);
}

ALWAYS_INLINE void update(Ref *slot, Ref moved) {
    *slot = moved;
    remember_if_young(slot, *region_flags_of(moved));
}

ALWAYS_INLINE bool move_quickly(Tracing *tracing, Ref *slot, Ref object, uint64_t header, size_t size,
                                bool stays_young, bool is_shared) {
    CopyBuffer *buffer = stays_young ? &tracing->worker->young_buffer : &tracing->worker->old_buffer;
    if (UNLIKELY(!has_room(buffer, size)))
        return false;
    Ref moved = move(tracing, object, header, size, buffer, stays_young, is_shared);
    if (UNLIKELY(!moved))
        return false;
    *slot = moved;
    remember_if_young(slot, stays_young ? REGION_YOUNG : 0);
    return true;
}

ALWAYS_INLINE bool forward_quickly(Tracing *tracing, Ref *slot, Ref object) {
    const Worker *worker = tracing->worker;
    Owner owner = ownership_of(object);
    uint64_t header = __atomic_load_n(header_of(object), __ATOMIC_RELAXED);
    if (header & (HEADER_FORWARDED | HEADER_STRANDED)) {
        update(slot, header_target(header, object));
        return true;
    }
    if (UNLIKELY(owner != worker->as_owner && owner != OWNER_SHARED))
        return false;
    size_t size = trace_size(tracing, object, header_class(header));
    if (UNLIKELY(size == 0))
        return false;
    if (may_stay_young(worker, object, header))
        return move_quickly(tracing, slot, object, header, size, true, owner == OWNER_SHARED);
    return move_quickly(tracing, slot, object, header, size, false, owner == OWNER_SHARED);
}

ALWAYS_INLINE Ref tracer_object(Task item) {
    return *task_slot(item);
}

ALWAYS_INLINE bool tracer_process(Tracing *tracing, Task item, Ref object) {
    Ref *slot = task_slot(item);
    if (tracing->is_quick)
        return forward_quickly(tracing, slot, object);
    trace_end(tracing);
    update(slot, forward(tracing->worker, object));
    *tracing = trace_begin(tracing->worker);
    return true;
}

static void visit_root(RootVisitor *visitor, Ref *slot) {
    if (*region_flags_of(*slot) & REGION_CONDEMNED)
        *slot = forward(CONTAINER_OF(visitor, Worker, visitor), *slot);
}

static Ref survivor(Ref object) {
    uint8_t flags = *region_flags_of(object);
    if (!(flags & REGION_CONDEMNED))
        return object;
    uint64_t header = flags & REGION_LARGE ? 0 : __atomic_load_n(header_of(object), __ATOMIC_RELAXED);
    return header & (HEADER_FORWARDED | HEADER_STRANDED) ? header_target(header, object) : 0;
}

// The processor cannot foresee which slots of a card have changed, so no branch depends on that.
ALWAYS_INLINE void visit_old_slots(void *context, Ref *first, size_t count) {
    Tracing *tracing = context;
    if (count != 1) {
        trace_slots(tracing, first, count);
        return;
    }
    unsigned flags = *region_flags_of(*first), is_condemned = (flags & REGION_CONDEMNED) != 0;
    trace_push(tracing, task_of_slot(first));
    tracing->top -= !is_condemned;
    if (UNLIKELY(flags & (REGION_YOUNG | REGION_TRACKED) & (is_condemned - 1)))
        tracer_visit(tracing, first);
}

// Runs are found a few turns before they are scanned, so that their cache misses overlap.
void copying_scan_cards(Worker *worker, const Region *region, bool may_copy) {
    DirtyRun runs[RUNS_AHEAD];
    char *searched = region_start(region);
    for (size_t i = 0; i < RUNS_AHEAD; i++)
        searched = (runs[i] = cards_take_dirty(region, searched)).end;
    for (size_t i = 0; runs[i].start < runs[i].end; i = (i + 1) % RUNS_AHEAD) {
        DirtyRun run = runs[i];
        searched = (runs[i] = cards_take_dirty(region, searched)).end;
        Tracing tracing = trace_begin(worker);
        living_visit_between(region, run.start, run.end, visit_old_slots, &tracing);
        trace_end(&tracing);
        worker->scanned_bytes += run.end - run.start;
        if (may_copy && worker->top - worker->stack > WORKER_STACK_SIZE / 8)
            trace_drain(worker);
    }
}

// A slot in a region that is itself condemned is visited in its object's copy.
static void visit_listed_slots(Worker *worker, SlotBatch batch) {
    Tracing tracing = trace_begin(worker);
    for (size_t i = 0; i < batch.count; i++) {
        __builtin_prefetch(batch.half + batch.numbers[MIN(i + SLOTS_AHEAD, batch.count - 1)]);
        Ref *slot = batch.half + batch.numbers[i];
        if (!(*region_flags_of(object_ref(slot)) & REGION_CONDEMNED) &&
            *region_flags_of(*slot) & REGION_CONDEMNED)
            trace_push(&tracing, task_of_slot(slot));
    }
    trace_end(&tracing);
}

static void visit_remembered(Worker *worker) {
    for (Region *region; (region = workers_claim_region());) {
        if (plan.promotion)
            plan.promotion->scan_cards(worker, region);
        else
            copying_scan_cards(worker, region, true);
    }
    for (SlotBatch batch; plan.candidate_count && (batch = remembered_sets_claim()).count;
         trace_drain(worker))
        visit_listed_slots(worker, batch);
}

static void retire_worker(Worker *worker, Collection *collection, EvacuationWork *work) {
    return_memory(worker, worker->young_buffer.top, worker->young_buffer.end);
    return_memory(worker, worker->old_buffer.top, worker->old_buffer.end);
    worker->young_buffer = worker->old_buffer = (CopyBuffer){0};
    for (unsigned age = 0; age < AGE_COUNT; age++)
        collection->bytes_by_age[MIN(age + 1, (unsigned)OLDEST_AGE)] += worker->bytes_by_age[age];
    memset(worker->bytes_by_age, 0, sizeof worker->bytes_by_age);
    work->copied_bytes += worker->copied_bytes;
    work->scanned_bytes += worker->scanned_bytes;
    worker->copied_bytes = worker->scanned_bytes = worker->wait_count = 0;
}

Tracer copying_begin(const Evacuation *evacuation) {
    plan = *evacuation;
    has_failed = false;
    FOR_EACH_WORKER(worker) {
        worker->young_age_limit = (uint64_t)plan.tenuring_threshold << HEADER_AGE_SHIFT;
    }
    return (Tracer){visit_root, trace_drain, survivor, plan.survivors ? visit_remembered : NULL,
                    .moves_old = plan.candidate_count > 0};
}

bool copying_end(Collection *collection, EvacuationWork *work) {
    FOR_EACH_WORKER(worker) {
        retire_worker(worker, collection, work);
    }
    return !has_failed;
}
