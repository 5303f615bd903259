// An item of this trace is a slot whose object is condemned.
#include "jvm/heap/evacuate.h"

#include "jvm/heap/forwarding.h"
#include "jvm/heap/living.h"
#include "jvm/heap/remembered_sets.h"
#include "jvm/heap/stranded.h"
#include "jvm/heap/trace_loop.h"

#include <emmintrin.h>

enum { LARGEST_BUFFER = 32 * KIB, BYTES_AHEAD = 512, RUNS_AHEAD = 4, SLOTS_AHEAD = 16 };

static Evacuation plan;
static bool are_survivors_full, has_failed;

// Of the workers that reach an object at once, one gets to move it.
ALWAYS_INLINE bool claim(const Worker *worker, Ref object, uint64_t header, uint64_t replacement) {
    if (!worker->is_alone)
        return __sync_bool_compare_and_swap(header_of(object), header, replacement);
    *header_of(object) = replacement;
    return true;
}

// The cards of a region with stranded objects are all dirtied in the end.
static __attribute__((noinline)) void track(const Worker *worker, const Ref *slot) {
    if (!(*region_flags_of(object_ref(slot)) & (REGION_YOUNG | REGION_CONDEMNED)))
        remembered_sets_add(worker_index(worker), slot, *slot);
}

ALWAYS_INLINE void remember_if_young(Ref *slot, uint8_t target_flags) {
    if (target_flags & REGION_YOUNG)
        barrier_cards[card_of(slot)] = CARD_DIRTY;
}

ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot) {
    uint8_t flags = *region_flags_of(*slot);
    if (flags & REGION_CONDEMNED)
        trace_push(tracing, task_of_slot(slot));
    else if (UNLIKELY(flags & REGION_TRACKED))
        track(tracing->worker, slot);
    else
        remember_if_young(slot, flags);
}

ALWAYS_INLINE Tracing tracing_of(Worker *worker) {
    return (Tracing){worker, worker->top, .keeps_loaders = plan.survivors == NULL, .moves_objects = true};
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

static size_t buffer_size(void) {
    return MIN(regions.size / 16, (size_t)LARGEST_BUFFER);
}

// Whether an object that does not fit in a buffer gets memory of its own.
static bool is_unbuffered(size_t size) {
    return size > buffer_size() / 8;
}

static char *allocate_slowly(Worker *worker, CopyBuffer *buffer, Space *space, size_t size) {
    if (is_unbuffered(size))
        return take_memory(worker, space, &(Request){.least = size, .size = size});
    return_memory(worker, buffer->top, buffer->end);
    Request request = {.least = size, .size = buffer_size()};
    char *memory = take_memory(worker, space, &request);
    *buffer = memory ? (CopyBuffer){memory + size, memory + request.size} : (CopyBuffer){0};
    return memory;
}

// The object that needs a new buffer stands for all that will fill it, so the tally costs the others nothing.
static char *allocate_and_tally(Worker *worker, CopyBuffer *buffer, Space *space, Ref object, size_t size) {
    size_t before = worker->copied_bytes, *tally = region_of(object)->copy_tally;
    char *memory = allocate_slowly(worker, buffer, space, size);
    if (memory && tally)
        __atomic_fetch_add(tally, worker->copied_bytes - before, __ATOMIC_RELAXED);
    return memory;
}

static __attribute__((noinline)) char *allocate_survivor_slowly(Worker *worker, Ref object, size_t size) {
    char *memory = allocate_and_tally(worker, &worker->young_buffer, plan.survivors, object, size);
    if (!memory)
        are_survivors_full = true;
    return memory;
}

static __attribute__((noinline)) char *allocate_old_slowly(Worker *worker, Ref object, size_t size) {
    return has_failed ? NULL : allocate_and_tally(worker, &worker->old_buffer, plan.rest, object, size);
}

ALWAYS_INLINE char *bump(CopyBuffer *buffer, size_t size) {
    char *memory = buffer->top;
    if (UNLIKELY(size > (size_t)(buffer->end - memory)))
        return NULL;
    buffer->top = memory + size;
    return memory;
}

static __attribute__((noinline)) void undo_allocation(Worker *worker, bool is_young, char *memory,
                                                      size_t size) {
    CopyBuffer *buffer = is_young ? &worker->young_buffer : &worker->old_buffer;
    if (is_unbuffered(size))
        return_memory(worker, memory, memory + size);
    else
        buffer->top = memory;
}

// The caller writes the header afterwards.
ALWAYS_INLINE void copy_body(char *to, const char *from, size_t size) {
    enum { STEP = sizeof(__m128i), LONGEST_INLINE = 512 };
    if (UNLIKELY(size < STEP))
        return;
    if (UNLIKELY(size > LONGEST_INLINE)) {
        memcpy(to, from, size);
        return;
    }
    _mm_storeu_si128((__m128i *)to, _mm_loadu_si128((const __m128i *)from));
    for (size_t i = STEP; i + STEP < size; i += STEP)
        _mm_storeu_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    _mm_storeu_si128((__m128i *)(to + size - STEP), _mm_loadu_si128((const __m128i *)(from + size - STEP)));
}

static void scan_in_place(Worker *worker, Ref object, const Class *class) {
    Tracing tracing = tracing_of(worker);
    trace_object(&tracing, object, class);
    worker->top = tracing.top;
}

static __attribute__((noinline)) Ref strand(Worker *worker, Ref object, uint64_t header) {
    if (!claim(worker, object, header, header | HEADER_STRANDED))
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

static __attribute__((noinline)) Ref keep_large(Worker *worker, Ref object) {
    static SpinLock lock;
    Region *head = region_of(object);
    spin_lock(&lock);
    bool is_first = *region_flags(head) & REGION_CONDEMNED;
    if (is_first && large_stays_young(head, *header_of(object))) {
        *header_of(object) = header_aged(*header_of(object));
        if (!plan.large_survivors)
            worker->bytes_by_age[header_age(*header_of(object))] += regions_bytes(head->span);
        region_assign(head, plan.large_survivors ?: plan.survivors);
    } else if (is_first) {
        region_assign(head, plan.rest);
    }
    spin_unlock(&lock);
    if (is_first)
        scan_in_place(worker, object, ref_class(object));
    return object;
}

// For the rare steps above, which take the stack from the worker.
#define OUT_OF_LINE(tracing, call)               \
    ({                                           \
        (tracing)->worker->top = (tracing)->top; \
        __auto_type result = (call);             \
        (tracing)->top = (tracing)->worker->top; \
        result;                                  \
    })

ALWAYS_INLINE char *allocate_survivor(Worker *worker, Ref object, uint64_t header, size_t size) {
    if (header_age(header) >= plan.tenuring_threshold)
        return NULL;
    char *memory = bump(&worker->young_buffer, size);
    return memory || are_survivors_full ? memory : allocate_survivor_slowly(worker, object, size);
}

// Returns where an object lives from now on. It is not condemned if its slot was listed twice.
ALWAYS_INLINE Ref forward(Tracing *tracing, Ref object) {
    Worker *worker = tracing->worker;
    uint8_t flags = *region_flags_of(object);
    if (UNLIKELY((flags & (REGION_LARGE | REGION_CONDEMNED)) != REGION_CONDEMNED))
        return flags & REGION_CONDEMNED ? OUT_OF_LINE(tracing, keep_large(worker, object)) : object;
    uint64_t header = __atomic_load_n(header_of(object), __ATOMIC_RELAXED);
    if (header & (HEADER_FORWARDED | HEADER_STRANDED))
        return header_target(header, object);

    const Class *class = header_class(header);
    size_t size = layout_size(object, class);
    char *copy = flags & REGION_YOUNG ? allocate_survivor(worker, object, header, size) : NULL;
    bool stays_young = copy != NULL;
    if (!copy && !(copy = bump(&worker->old_buffer, size)) &&
        !(copy = OUT_OF_LINE(tracing, allocate_old_slowly(worker, object, size))))
        return OUT_OF_LINE(tracing, strand(worker, object, header));

    prefetch_to_write(copy + BYTES_AHEAD);
    copy_body(copy, (const char *)ref_object(object), size);
    if (UNLIKELY(!claim(worker, object, header,
                        (uint64_t)object_ref(copy) << HEADER_STATUS_SHIFT | HEADER_FORWARDED))) {
        undo_allocation(worker, stays_young, copy, size);
        return header_target(*header_of(object), object);
    }
    if (stays_young) {
        header = header_aged(header);
        worker->bytes_by_age[header_age(header)] += size;
    } else {
        cards_record_object(copy, size);
    }
    *(uint64_t *)copy = header;
    trace_object(tracing, object_ref(copy), class);
    return object_ref(copy);
}

ALWAYS_INLINE Ref tracer_object(Task item) {
    return *task_slot(item);
}

ALWAYS_INLINE void tracer_process(Tracing *tracing, Task item) {
    Ref *slot = task_slot(item);
    Ref moved = forward(tracing, *slot);
    *slot = moved;
    remember_if_young(slot, *region_flags_of(moved));
}

static void drain(Worker *worker) {
    Tracing tracing = tracing_of(worker);
    trace_drain(&tracing);
}

static void visit_root(RootVisitor *visitor, Ref *slot) {
    if (!(*region_flags_of(*slot) & REGION_CONDEMNED))
        return;
    Tracing tracing = tracing_of(CONTAINER_OF(visitor, Worker, visitor));
    *slot = forward(&tracing, *slot);
    tracing.worker->top = tracing.top;
}

static Ref survivor(Ref object) {
    uint8_t flags = *region_flags_of(object);
    if (!(flags & REGION_CONDEMNED))
        return object;
    uint64_t header = flags & REGION_LARGE ? 0 : __atomic_load_n(header_of(object), __ATOMIC_RELAXED);
    return header & (HEADER_FORWARDED | HEADER_STRANDED) ? header_target(header, object) : 0;
}

// Runs are found a few turns before they are scanned, so that their cache misses overlap.
void evacuate_scan_cards(Worker *worker, const Region *region, bool may_copy) {
    DirtyRun runs[RUNS_AHEAD];
    char *searched = region_start(region);
    for (size_t i = 0; i < RUNS_AHEAD; i++)
        searched = (runs[i] = cards_take_dirty(region, searched)).end;
    for (size_t i = 0; runs[i].start < runs[i].end; i = (i + 1) % RUNS_AHEAD) {
        DirtyRun run = runs[i];
        searched = (runs[i] = cards_take_dirty(region, searched)).end;
        Tracing tracing = tracing_of(worker);
        living_visit_between(region, run.start, run.end, trace_slots, &tracing);
        worker->top = tracing.top;
        worker->scanned_bytes += run.end - run.start;
        if (may_copy && worker->top - worker->stack > WORKER_STACK_SIZE / 8)
            drain(worker);
    }
}

// A slot in a region that is itself condemned is visited in its object's copy.
static void visit_listed_slots(Worker *worker, SlotBatch batch) {
    Tracing tracing = tracing_of(worker);
    for (size_t i = 0; i < batch.count; i++) {
        __builtin_prefetch(batch.half + batch.numbers[MIN(i + SLOTS_AHEAD, batch.count - 1)]);
        Ref *slot = batch.half + batch.numbers[i];
        if (!(*region_flags_of(object_ref(slot)) & REGION_CONDEMNED) &&
            *region_flags_of(*slot) & REGION_CONDEMNED)
            trace_push(&tracing, task_of_slot(slot));
    }
    worker->top = tracing.top;
}

static void visit_remembered(Worker *worker) {
    for (Region *region; (region = workers_claim_region());) {
        if (plan.promotion)
            plan.promotion->scan_cards(worker, region);
        else
            evacuate_scan_cards(worker, region, true);
    }
    for (SlotBatch batch; plan.candidate_count && (batch = remembered_sets_claim()).count; drain(worker))
        visit_listed_slots(worker, batch);
}

static bool may_refer_to_young(const Region *region) {
    return region->space->has_cards && !(*region_flags(region) & REGION_CONDEMNED) &&
           !(region->head && ref_class(region_first_ref(region->head))->layout == LAYOUT_PRIMITIVE_ARRAY);
}

static bool is_condemned(const Space *space) {
    return space == plan.condemned[0] || space == plan.condemned[1] || space == plan.condemned[2];
}

static void condemn(void) {
    for (size_t i = 0; i < plan.candidate_count; i++)
        *region_flags(remembered_sets_candidate(i)) |= REGION_CONDEMNED;
    remembered_sets_take(plan.candidate_count);
    FOR_EACH_REGION(region) {
        if (!region->space)
            continue;
        if (is_condemned(region->space))
            *region_flags(region) |= REGION_CONDEMNED;
        else if (region->head) // its last card is its own
            region->scan_limit = (char *)align_up((uintptr_t)region->top, CARD_SIZE);
        else
            region->scan_limit = region->top;
    }
}

static void retire_worker(Worker *worker, Collection *collection, EvacuationWork *work) {
    return_memory(worker, worker->young_buffer.top, worker->young_buffer.end);
    return_memory(worker, worker->old_buffer.top, worker->old_buffer.end);
    worker->young_buffer = worker->old_buffer = (CopyBuffer){0};
    for (unsigned age = 0; age < AGE_COUNT; age++)
        collection->bytes_by_age[age] += worker->bytes_by_age[age];
    memset(worker->bytes_by_age, 0, sizeof worker->bytes_by_age);
    work->copied_bytes += worker->copied_bytes;
    work->scanned_bytes += worker->scanned_bytes;
    worker->copied_bytes = worker->scanned_bytes = 0;
}

// As an old region, a sparse one would be wasted until the next marking.
static bool stays_young(const Region *region) {
    size_t live_bytes = region->top - region_start(region) - region->dead_bytes;
    return *region_flags(region) & REGION_YOUNG && live_bytes < regions.size / 2;
}

static void settle_condemned(Region *region) {
    region->copy_tally = NULL;
    if (!region->has_stranded) {
        region_release(region);
    } else if (plan.keeps_stranded && stays_young(region)) {
        region_assign(region, plan.survivors);
    } else if (plan.keeps_stranded) {
        region_assign(region, plan.rest);
        cards_dirty(region_start(region), region->top - region_start(region));
    } else {
        *region_flags(region) &= ~REGION_CONDEMNED;
    }
    region->has_stranded = false;
}

EvacuationWork evacuate(const Evacuation *evacuation, Collection *collection) {
    plan = *evacuation;
    Tracer tracer = {visit_root, drain, survivor, plan.survivors ? visit_remembered : NULL,
                     .moves_old = plan.candidate_count > 0};
    are_survivors_full = has_failed = false;
    condemn();
    workers_select_regions(may_refer_to_young);
    trace_run(&tracer, collection, plan.phase_name ?: plan.survivors ? "Scavenge" : "Copying Phase");
    EvacuationWork work = {0};
    FOR_EACH_WORKER(worker) {
        retire_worker(worker, collection, &work);
    }
    remembered_sets_discard_taken();
    if (has_failed)
        stranded_tidy();
    FOR_EACH_REGION(region) {
        if (*region_flags(region) & REGION_CONDEMNED)
            settle_condemned(region);
    }
    *(plan.keeps_stranded ? &collection->ran_out_of_room : &collection->has_failed) = has_failed;
    return work;
}
