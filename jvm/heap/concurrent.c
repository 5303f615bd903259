#include "jvm/heap/concurrent.h"

#include "jvm/heap/fatal.h"
#include "jvm/heap/pause.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"
#include "kernel/hardware_counters.h"
#include "kernel/panic.h"

#define LOG_INTERVAL (50 * MICROSECOND)
#define INTERLEAVED_TURN (100 * MICROSECOND)
#define IDLE_SLEEP (200 * MICROSECOND)
enum { STACK_SIZE = 1 * MIB };

uint64_t concurrent_next_rest;

static void (*run_cycle)(CollectionCause cause);
static unsigned thread_count;
static Thread *threads[CPU_LIMIT]; // the leader first

// Cycles are numbered from 1.
static struct {
    SpinLock lock;
    CollectionCause requested_cause, cause;
    volatile uint64_t requested, begun, ended, aborted;
    Mutex mutex;
    Condition has_ended;
} cycles;

static struct {
    void (*work)(unsigned thread);
    volatile uint64_t number;
    unsigned unfinished;
} round;

static struct {
    size_t next;
    bool (*wants)(const Region *region);
    void (*work)(Region *region, unsigned thread);
} sweep;

static void help(void *argument) {
    thread_defer_preemption(thread_current());
    for (uint64_t done = 0;; done++) {
        while (round.number == done)
            thread_park(DEADLINE_NEVER);
        round.work((unsigned)(uintptr_t)argument);
        if (__atomic_sub_fetch(&round.unfinished, 1, __ATOMIC_ACQ_REL) == 0)
            thread_unpark(threads[0]);
    }
}

static bool begin_cycle(void) {
    SPIN_GUARD(&cycles.lock);
    if (cycles.begun == cycles.requested)
        return false;
    cycles.begun++;
    cycles.cause = cycles.requested_cause;
    return true;
}

static void end_cycle(void) {
    MUTEX_GUARD(&cycles.mutex);
    cycles.ended++;
    condition_broadcast(&cycles.has_ended);
}

static void lead(UNUSED void *argument) {
    thread_defer_preemption(thread_current());
    for (;;) {
        while (!begin_cycle())
            thread_park(DEADLINE_NEVER);
        while (pause_is_unlogged()) // a cycle follows, in the log, the pause that asked for it
            concurrent_sleep(LOG_INTERVAL);
        run_cycle(cycles.cause);
        end_cycle();
    }
}

// Without cores of their own they share the compiler's, if it has one, and leave the rest to the program.
static void create_threads(void) {
    for (unsigned i = 0; i < thread_count; i++) {
        if (thread_create(&threads[i], STACK_SIZE, i ? help : lead, (void *)(uintptr_t)i) != STATUS_OK)
            panic_out_of_memory();
        threads[i]->name = "concurrent collector";
        thread_count_as_collector(threads[i]);
        if (options.concurrent_gc_cores)
            thread_pin_to(threads[i], cpu_count() - 1 - i % options.concurrent_gc_cores);
        else
            thread_pin(threads[i]);
    }
    for (unsigned i = 0; i < thread_count; i++)
        thread_start(threads[i]);
}

static void keep_cores(void) {
    uint64_t kept = options.concurrent_gc_cores;
    bool has_compiler_core = options.is_set.compiler_core;
    if (kept > 0 && kept + has_compiler_core >= cpu_count())
        fatal_at_start("-XX:ConcGCCores must leave a core for the program; there are %u", cpu_count());
    for (unsigned index = cpu_count() - kept; index < cpu_count(); index++) {
        if (has_compiler_core && index == options.compiler_core)
            fatal_at_start("-XX:CompilerCore names one of the last cores, which -XX:ConcGCCores has");
        thread_keep_core(index, true);
    }
}

void concurrent_start(void (*cycle)(CollectionCause), unsigned default_count) {
    keep_cores();
    run_cycle = cycle;
    concurrent_next_rest = options.interleave_concurrent_gc;
    uint64_t wanted = options.conc_gc_threads ?: options.concurrent_gc_cores ?: default_count;
    thread_count = options.conc_gc_threads = MIN(MAX(wanted, (uint64_t)1), (uint64_t)CPU_LIMIT);
}

unsigned concurrent_thread_count(void) {
    return thread_count;
}

void concurrent_request(CollectionCause cause) {
    SPIN_GUARD(&cycles.lock);
    if (!threads[0])
        create_threads();
    if (cycles.requested == cycles.begun) {
        cycles.requested++;
        cycles.requested_cause = cause;
    }
    thread_unpark(threads[0]);
}

bool concurrent_is_busy(void) {
    return cycles.ended != cycles.requested;
}

void concurrent_await(void) {
    uint64_t awaited = cycles.requested;
    MUTEX_GUARD(&cycles.mutex);
    while (cycles.ended < awaited)
        condition_wait(&cycles.has_ended, &cycles.mutex, DEADLINE_NEVER);
}

void concurrent_abort(void) {
    cycles.aborted = cycles.requested;
}

bool concurrent_is_aborted(void) {
    return cycles.aborted >= cycles.begun;
}

// A small heap is marked so quickly that a test would otherwise seldom run in the middle of it.
void concurrent_give_way(void) {
    if (thread_current()->preemption_requested)
        thread_preemption_point();
    if (concurrent_next_rest && clock_monotonic() >= concurrent_next_rest) {
        thread_park(clock_monotonic() + INTERLEAVED_TURN);
        concurrent_next_rest = clock_monotonic() + INTERLEAVED_TURN;
    }
}

bool concurrent_sleep(uint64_t duration) {
    thread_park(clock_monotonic() + duration);
    return concurrent_poll();
}

bool concurrent_idle(UNUSED unsigned *rounds) {
    return concurrent_sleep(IDLE_SLEEP);
}

bool concurrent_run(void (*work)(unsigned)) {
    if (!concurrent_poll())
        return false;
    round.work = work;
    round.unfinished = thread_count - 1;
    __atomic_add_fetch(&round.number, 1, __ATOMIC_RELEASE); // partner: help
    for (unsigned i = 1; i < thread_count; i++)
        thread_unpark(threads[i]);
    work(0);
    while (__atomic_load_n(&round.unfinished, __ATOMIC_ACQUIRE) > 0)
        thread_park(DEADLINE_NEVER);
    return !concurrent_is_aborted();
}

static void work_on_regions(unsigned thread) {
    for (size_t i;
         concurrent_poll() && (i = __atomic_fetch_add(&sweep.next, 1, __ATOMIC_RELAXED)) < regions.count;)
        if (regions.table[i].space && sweep.wants(&regions.table[i]))
            sweep.work(&regions.table[i], thread);
}

bool concurrent_run_on_regions(bool (*wants)(const Region *), void (*work)(Region *, unsigned)) {
    sweep.next = 0;
    sweep.wants = wants;
    sweep.work = work;
    return concurrent_run(work_on_regions);
}

static bool is_still_wanted(void) {
    return !concurrent_is_aborted();
}

bool concurrent_pause(uint64_t id, const char *name, void (*work)(Collection *)) {
    Collection step = {.cause = cycles.cause, .name = name, .is_cycle_step = true, .id = id};
    return is_still_wanted() && pause_run_step(&step, is_still_wanted, work) && is_still_wanted();
}
