// The rules are looked at whenever the program takes a region, so only ZCollectionInterval needs a thread.
#include "jvm/collectors/z/director.h"

#include "jvm/collectors/z/addresses.h"
#include "jvm/heap/cycle.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/sizing.h"
#include "jvm/jni/critical.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"
#include "kernel/cooperation.h"

#define START_DELAY (5 * MILLISECOND) // the collector's threads may have to wait for a core
enum {
    WARM_UP_CYCLES = 3,       // at 10%, 20% and 30% of the heap, which shows how long a cycle takes
    REMEMBERED_CYCLES = 4,    // a cycle is expected to take as long as the longest of these
    RATE_SAMPLES = 8,         // the rate is measured over a quarter of the heap, in this many steps
    HIGH_USAGE_FRACTION = 20, // this part of the heap is all that is free
    PROACTIVE_IDLENESS = 49,  // so that such cycles take 2% of the time
    TIMER_STACK_SIZE = 64 * KIB,
};

typedef struct {
    uint64_t time;
    size_t taken;
} Sample;

static SpinLock lock; // guards all of the next three

static struct {
    uint64_t begun, ended;
    Effort wanted; // of the next
    uint64_t start, end;
    size_t used_before, used_after, taken_before;
    struct {
        uint64_t duration;
        size_t used_before;
    } past[REMEMBERED_CYCLES];
} cycles;

static struct {
    size_t taken; // regions, by the program
    size_t count;
    Sample samples[RATE_SAMPLES];
} rate;

// Stalled threads line up at `turn`. The others leave free what the first needs, so if it fails, the heap is
// full.
static struct {
    Thread *first;
    size_t needed; // regions
    Mutex turn;
} stalls;

static size_t soft_maximum; // regions

static void sample_rate(uint64_t now, size_t taken) {
    const Sample *last = &rate.samples[(rate.count + RATE_SAMPLES - 1) % RATE_SAMPLES];
    rate.taken += taken;
    if ((rate.taken - last->taken) * 4 * RATE_SAMPLES >= soft_maximum)
        rate.samples[rate.count++ % RATE_SAMPLES] = (Sample){now, rate.taken};
}

// Regions a nanosecond: the highest of the averages since each sample but the newest, so that a rise counts
// soon.
static double allocation_rate(uint64_t now) {
    double highest = 0;
    for (size_t age = 2; age <= MIN(rate.count, (size_t)RATE_SAMPLES); age++) {
        const Sample *sample = &rate.samples[(rate.count - age) % RATE_SAMPLES];
        highest = MAX(highest, (double)(rate.taken - sample->taken) / (double)(now - sample->time + 1));
    }
    return highest;
}

// Whatever the heap holds beyond what it held then may all be alive.
static uint64_t expected_duration(void) {
    uint64_t longest = 0;
    for (size_t i = 0; i < MIN(cycles.ended, (uint64_t)REMEMBERED_CYCLES); i++) {
        size_t then = MAX(cycles.past[i].used_before, soft_maximum / 4 + 1);
        longest = MAX(longest, cycles.past[i].duration * MAX(z_addresses.used, then) / then);
    }
    return longest;
}

static size_t free_below(size_t limit) {
    size_t used = z_addresses.used;
    return used < limit ? limit - used : 0;
}

// Whether the regions that are free below `limit` may be gone before a whole cycle has run.
static bool may_run_out(size_t limit, uint64_t now, double tolerance) {
    double needed = allocation_rate(now) * tolerance * (double)(expected_duration() + START_DELAY);
    return (double)free_below(limit) <= needed + cpu_count() / 4.0 + 1;
}

static bool is_cycle_due(uint64_t now, CollectionCause *cause) {
    size_t used = z_addresses.used;
    if (cycles.ended < WARM_UP_CYCLES && used * 10 >= soft_maximum * (cycles.ended + 1))
        *cause = CAUSE_WARMUP;
    else if (cycles.ended > 0 && may_run_out(soft_maximum, now, options.z_allocation_spike_tolerance))
        *cause = CAUSE_ALLOCATION_RATE;
    else if (free_below(soft_maximum) * HIGH_USAGE_FRACTION <= soft_maximum)
        *cause = CAUSE_HIGH_USAGE;
    else if (options.z_proactive && cycles.ended >= WARM_UP_CYCLES &&
             used > cycles.used_after + soft_maximum / 10 &&
             now - cycles.end > PROACTIVE_IDLENESS * expected_duration())
        *cause = CAUSE_PROACTIVE;
    else
        return false;
    return true;
}

static void note_taken(size_t count) {
    CollectionCause cause = CAUSE_STRESS;
    spin_lock(&lock);
    uint64_t now = clock_monotonic();
    sample_rate(now, count);
    bool is_due = pause_is_enabled() && !concurrent_is_busy() &&
                  (options.stress_concurrent_gc || is_cycle_due(now, &cause));
    spin_unlock(&lock);
    if (is_due)
        concurrent_request(cause);
}

static size_t room_in(const Region *region) {
    return region ? region_end(region) - region->top : 0;
}

void z_space_offer(Space *space, Region *region) {
    SPIN_GUARD(&space->lock);
    if (room_in(region) > room_in(space->current))
        __atomic_store_n(&space->current, region, __ATOMIC_RELEASE); // partner: space_allocate
}

// Cores that find the region full together must not each take another.
static char *allocate_small(Space *space, Request *request, size_t kept_free, bool *has_taken) {
    SPIN_GUARD(&space->lock);
    char *memory = space->current ? region_bump(space->current, request) : NULL;
    Region *fresh = memory ? NULL : z_region_take(space, request->least, kept_free);
    if (!fresh)
        return memory;
    fresh->top = region_start(fresh) + request->size;
    __atomic_store_n(&space->current, fresh, __ATOMIC_RELEASE); // partner: z_space_allocate
    *has_taken = true;
    return region_start(fresh);
}

char *z_space_allocate(Space *space, Request *request, bool is_for_relocation) {
    bool is_large = size_is_large(request->least), has_taken = false;
    Region *current = is_large ? NULL : __atomic_load_n(&space->current, __ATOMIC_ACQUIRE);
    char *memory = current ? region_bump(current, request) : NULL;
    if (memory)
        return memory;
    size_t kept_free = is_for_relocation || stalls.first == thread_current() ? 0 : stalls.needed;
    if (is_large) {
        Region *head = z_region_take(space, request->least, kept_free);
        has_taken = head != NULL;
        memory = head ? region_start(head) : NULL;
    } else {
        memory = allocate_small(space, request, kept_free, &has_taken);
    }
    if (has_taken && !is_for_relocation)
        note_taken(regions_for(request->least));
    return memory;
}

// Returns how many cycles will have ended when this one has.
static uint64_t request_cycle(CollectionCause cause, Effort effort) {
    spin_lock(&lock);
    cycles.wanted = MAX(cycles.wanted, effort);
    uint64_t number = cycles.begun + 1;
    spin_unlock(&lock);
    concurrent_request(cause);
    return number;
}

// A thread that waits for a cycle inside a critical section has broken JNI's rules, and must not hold it up.
static void count_critical_section(int change) {
    const JavaThread *thread = java_thread_current();
    if (thread && thread->critical_depth > 0)
        __atomic_add_fetch(&jni_critical_threads, change, __ATOMIC_RELAXED);
}

bool z_director_collect(CollectionCause cause, Effort effort) {
    if (cause == CAUSE_METADATA_THRESHOLD || effort == EFFORT_LEAST) {
        if (!concurrent_is_busy())
            concurrent_request(cause);
        return true;
    }
    count_critical_section(-1);
    request_cycle(cause, effort);
    concurrent_await();
    count_critical_section(1);
    return true;
}

static void set_first_stalled(Thread *thread, size_t needed) {
    SPIN_GUARD(&lock);
    stalls.first = thread;
    stalls.needed = needed <= z_addresses.maximum ? needed : 0; // a hopeless request holds nobody up
}

static bool retry_during_cycle(Shortage *shortage, Effort effort) {
    uint64_t number = request_cycle(CAUSE_ALLOCATION_STALL, effort);
    for (;; thread_park(DEADLINE_NEVER)) {
        bool has_ended = __atomic_load_n(&cycles.ended, __ATOMIC_ACQUIRE) >= number;
        if (shortage->retry(shortage))
            return true;
        if (has_ended)
            return false;
    }
}

bool z_director_relieve(JavaThread *thread, Shortage *shortage) {
    uint64_t start = clock_monotonic();
    count_critical_section(-1);
    mutex_lock(&stalls.turn);
    set_first_stalled(thread_current(), regions_for(shortage->size));
    bool is_relieved = shortage->retry(shortage) || retry_during_cycle(shortage, EFFORT_FULL) ||
                       retry_during_cycle(shortage, EFFORT_UTMOST);
    set_first_stalled(NULL, 0);
    mutex_unlock(&stalls.turn);
    count_critical_section(1);
    cycle_report_stall(thread, "Allocation Stall", start);
    return is_relieved;
}

void z_director_note_room(void) {
    SPIN_GUARD(&lock);
    if (stalls.first)
        thread_unpark(stalls.first);
}

bool z_director_is_collecting(void) {
    return cycles.begun != cycles.ended;
}

Effort z_director_begin_cycle(void) {
    SPIN_GUARD(&lock);
    Effort effort = cycles.wanted;
    cycles.wanted = EFFORT_LEAST;
    cycles.begun++;
    cycles.start = clock_monotonic();
    cycles.used_before = z_addresses.used;
    cycles.taken_before = rate.taken;
    return effort;
}

size_t z_director_allocated_bytes(void) {
    return regions_bytes(rate.taken - cycles.taken_before);
}

// Pages go back to the machine only after a cycle that the program's appetite did not cause.
void z_director_end_cycle(CollectionCause cause) {
    if (cause == CAUSE_SYSTEM_GC || cause == CAUSE_TIMER)
        z_addresses_trim(MAX(sizing_fit(regions.committed_count, z_addresses.used), sizing.initial));
    spin_lock(&lock);
    cycles.end = clock_monotonic();
    cycles.past[cycles.ended % REMEMBERED_CYCLES].duration = cycles.end - cycles.start;
    cycles.past[cycles.ended % REMEMBERED_CYCLES].used_before = cycles.used_before;
    cycles.used_after = z_addresses.used;
    cycles.ended++;
    spin_unlock(&lock);
    z_director_note_room();
}

// A thread that has just woken gets the core at once, and not at the end of the time slice, until half of the
// room that the cycle began with is gone.
void z_give_way(void) {
    bool has_time = !stalls.first && z_addresses.used * 2 < z_addresses.maximum + cycles.used_before;
    if (has_time && thread_current()->preemption_requested)
        thread_yield_to_woken();
    concurrent_give_way();
}

static void keep_interval(UNUSED void *argument) {
    uint64_t interval = (uint64_t)(options.z_collection_interval * SECOND);
    for (uint64_t due = clock_monotonic() + interval;; thread_park(due)) {
        spin_lock(&lock);
        due = MAX(due, cycles.end + interval);
        spin_unlock(&lock);
        if (clock_monotonic() < due)
            continue;
        if (pause_is_enabled() && !concurrent_is_busy())
            concurrent_request(CAUSE_TIMER);
        due = clock_monotonic() + MAX(interval, MILLISECOND);
    }
}

void z_director_start(void) {
    if (options.soft_max_heap_size > options.max_heap_size)
        fatal_at_start("SoftMaxHeapSize must be less than or equal to the maximum heap size");
    options.soft_max_heap_size = options.soft_max_heap_size ?: options.max_heap_size;
    soft_maximum = regions_for(options.soft_max_heap_size);
    if (options.z_collection_interval <= 0)
        return;
    Thread *timer;
    if (thread_create(&timer, TIMER_STACK_SIZE, keep_interval, NULL) != STATUS_OK)
        fatal_at_start("No memory for the collector's timer");
    timer->name = "collector's timer";
    thread_start(timer);
}
