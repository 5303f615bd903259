// An item of this trace is a slot whose object is condemned.
#include "jvm/heap/evacuate.h"

#include "jvm/heap/living.h"
#include "jvm/heap/trace_loop.h"

#include <emmintrin.h>

// A class is aligned, so the low bits of a header are free. A forwarded header has the new Ref as its status.
enum { HEADER_FORWARDED = 1, HEADER_STRANDED = 2, HEADER_STATUS_SHIFT = 32 };
enum { HEADER_AGE_SHIFT = HEADER_STATUS_SHIFT + STATUS_AGE_SHIFT, OLDEST_AGE = AGE_COUNT - 1 };
enum { LARGEST_BUFFER = 32 * KIB, RUNS_AHEAD = 4 };

static Evacuation plan;
static bool is_parallel, are_survivors_full, has_failed;

ALWAYS_INLINE uint64_t *header_of(Ref object) {
    return (uint64_t *)ref_object(object);
}

ALWAYS_INLINE unsigned header_age(uint64_t header) {
    return header >> HEADER_AGE_SHIFT & OLDEST_AGE;
}

ALWAYS_INLINE uint64_t header_aged(uint64_t header) {
    return header + ((uint64_t)(header_age(header) < OLDEST_AGE) << HEADER_AGE_SHIFT);
}

ALWAYS_INLINE Ref header_target(uint64_t header, Ref object) {
    return header & HEADER_FORWARDED ? header >> HEADER_STATUS_SHIFT : object;
}

// Of the workers that reach an object at once, one gets to move it.
ALWAYS_INLINE bool claim(Ref object, uint64_t header, uint64_t replacement) {
    if (is_parallel)
        return __sync_bool_compare_and_swap(header_of(object), header, replacement);
    *header_of(object) = replacement;
    return true;
}

ALWAYS_INLINE void remember_if_young(Ref *slot, uint8_t target_flags) {
    if (target_flags & REGION_YOUNG)
        barrier_cards[card_of(slot)] = CARD_DIRTY;
}

ALWAYS_INLINE void tracer_visit(Tracing *tracing, Ref *slot) {
    uint8_t flags = *region_flags_of(*slot);
    if (flags & REGION_CONDEMNED)
        trace_push(tracing, task_of_slot(slot));
    else
        remember_if_young(slot, flags);
}

ALWAYS_INLINE Tracing tracing_of(Worker *worker) {
    return (Tracing){worker, worker->top, .keeps_loaders = plan.survivors == NULL};
}

static char *allocate_slowly(CopyBuffer *buffer, Space *space, size_t region_limit, size_t size) {
    size_t buffer_size = MIN(regions.size / 16, (size_t)LARGEST_BUFFER);
    if (size > buffer_size / 8)
        return space_allocate(space, &(Request){.least = size, .size = size}, region_limit);
    space_return(buffer->top, buffer->end);
    Request request = {.least = size, .size = buffer_size};
    char *memory = space_allocate(space, &request, region_limit);
    *buffer = memory ? (CopyBuffer){memory + size, memory + request.size} : (CopyBuffer){0};
    return memory;
}

static __attribute__((noinline)) char *allocate_survivor_slowly(Worker *worker, size_t size) {
    char *memory = allocate_slowly(&worker->young_buffer, plan.survivors, plan.survivor_limit, size);
    if (!memory)
        are_survivors_full = true;
    return memory;
}

static __attribute__((noinline)) char *allocate_old_slowly(Worker *worker, size_t size) {
    return has_failed ? NULL : allocate_slowly(&worker->old_buffer, plan.rest, SIZE_MAX, size);
}

ALWAYS_INLINE char *bump(CopyBuffer *buffer, size_t size) {
    char *memory = buffer->top;
    if (UNLIKELY(size > (size_t)(buffer->end - memory)))
        return NULL;
    buffer->top = memory + size;
    return memory;
}

static __attribute__((noinline)) void undo_allocation(CopyBuffer *buffer, char *memory, size_t size) {
    if (memory + size == buffer->top)
        buffer->top = memory;
    else
        space_return(memory, memory + size);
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
    if (!claim(object, header, header | HEADER_STRANDED))
        return header_target(*header_of(object), object);
    has_failed = true;
    ref_list_add(&worker->stranded, object);
    scan_in_place(worker, object, header_class(header));
    return object;
}

// A young array of references would be scanned whole by every collection, and an old one only where it
// changed.
static bool large_stays_young(const Region *head, uint64_t header) {
    return header_age(header) < plan.tenuring_threshold &&
           header_class(header)->layout == LAYOUT_PRIMITIVE_ARRAY &&
           plan.survivors->region_count + head->span <= plan.survivor_limit;
}

static __attribute__((noinline)) Ref keep_large(Worker *worker, Ref object) {
    static SpinLock lock;
    Region *head = region_of(object);
    spin_lock(&lock);
    bool is_first = *region_flags(head) & REGION_CONDEMNED;
    if (is_first && large_stays_young(head, *header_of(object))) {
        *header_of(object) = header_aged(*header_of(object));
        worker->bytes_by_age[header_age(*header_of(object))] += regions_bytes(head->span);
        region_assign(head, plan.survivors);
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
        Ref result = (call);                     \
        (tracing)->top = (tracing)->worker->top; \
        result;                                  \
    })

ALWAYS_INLINE char *allocate_survivor(Worker *worker, uint64_t header, size_t size) {
    if (header_age(header) >= plan.tenuring_threshold)
        return NULL;
    char *memory = bump(&worker->young_buffer, size);
    return memory || are_survivors_full ? memory : allocate_survivor_slowly(worker, size);
}

// Returns where a condemned object lives from now on.
ALWAYS_INLINE Ref forward(Tracing *tracing, Ref object) {
    Worker *worker = tracing->worker;
    if (UNLIKELY(*region_flags_of(object) & REGION_LARGE))
        return OUT_OF_LINE(tracing, keep_large(worker, object));
    uint64_t header = __atomic_load_n(header_of(object), __ATOMIC_RELAXED);
    if (header & (HEADER_FORWARDED | HEADER_STRANDED))
        return header_target(header, object);

    const Class *class = header_class(header);
    size_t size = layout_size(object, class);
    char *copy = allocate_survivor(worker, header, size);
    bool stays_young = copy != NULL;
    if (!copy && !(copy = bump(&worker->old_buffer, size)) && !(copy = allocate_old_slowly(worker, size)))
        return OUT_OF_LINE(tracing, strand(worker, object, header));

    copy_body(copy, (const char *)ref_object(object), size);
    if (UNLIKELY(
            !claim(object, header, (uint64_t)object_ref(copy) << HEADER_STATUS_SHIFT | HEADER_FORWARDED))) {
        undo_allocation(stays_young ? &worker->young_buffer : &worker->old_buffer, copy, size);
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
static void scan_dirty_cards(Worker *worker, const Region *region) {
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
        if (worker->top - worker->stack > WORKER_STACK_SIZE / 8)
            drain(worker);
    }
}

static void visit_remembered(Worker *worker) {
    for (Region *region; (region = workers_claim_region());)
        scan_dirty_cards(worker, region);
}

static bool may_refer_to_young(const Region *region) {
    return region->space->has_cards &&
           !(region->head && ref_class(region_first_ref(region->head))->layout == LAYOUT_PRIMITIVE_ARRAY);
}

static void condemn(void) {
    FOR_EACH_REGION(region) {
        if (!region->space)
            continue;
        if (region->space == plan.condemned[0] || region->space == plan.condemned[1])
            *region_flags(region) |= REGION_CONDEMNED;
        else if (region->head) // its last card is its own
            region->scan_limit = (char *)align_up((uintptr_t)region->top, CARD_SIZE);
        else
            region->scan_limit = region->top;
    }
}

static void retire_worker(Worker *worker, Collection *collection) {
    space_return(worker->young_buffer.top, worker->young_buffer.end);
    space_return(worker->old_buffer.top, worker->old_buffer.end);
    worker->young_buffer = worker->old_buffer = (CopyBuffer){0};
    for (unsigned age = 0; age < AGE_COUNT; age++)
        collection->bytes_by_age[age] += worker->bytes_by_age[age];
    memset(worker->bytes_by_age, 0, sizeof worker->bytes_by_age);
    for (size_t i = 0; i < worker->stranded.count; i++)
        *header_of(worker->stranded.items[i]) &= ~(uint64_t)HEADER_STRANDED;
    ref_list_clear(&worker->stranded);
}

static void release_condemned(void) {
    FOR_EACH_REGION(region) {
        if (!(*region_flags(region) & REGION_CONDEMNED))
            continue;
        if (has_failed && !region->head)
            *region_flags(region) &= ~REGION_CONDEMNED;
        else
            region_release(region);
    }
}

void evacuate(const Evacuation *evacuation, Collection *collection) {
    static const Tracer young = {visit_root, drain, survivor, visit_remembered};
    static const Tracer whole = {visit_root, drain, survivor, NULL};
    plan = *evacuation;
    is_parallel = workers.active > 1;
    are_survivors_full = has_failed = false;
    condemn();
    workers_select_regions(may_refer_to_young);
    trace_run(plan.survivors ? &young : &whole, collection, plan.survivors ? "Scavenge" : "Copying Phase");
    FOR_EACH_WORKER(worker) {
        retire_worker(worker, collection);
    }
    release_condemned();
    collection->has_failed = has_failed;
}
