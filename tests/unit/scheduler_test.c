#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "kernel/clock.h"
#include "kernel/context.h"
#include "kernel/lock.h"
#include "kernel/run_queue.h"
#include "kernel/virtual.h"
#include "tests/unit/test.h"
#include "tests/unit/threads.h"

static void spin_until_all_have_run(UNUSED unsigned number, void *remaining) {
    for (--*(atomic_uint *)remaining; *(atomic_uint *)remaining > 0;)
        continue;
}

TEST(more_spinning_threads_than_cores_all_get_to_run) {
    atomic_uint remaining = 3 * cpu_count();
    group_run(remaining, spin_until_all_have_run, &remaining);
    CHECK_EQUAL(remaining, 0);
}

// Preemption is deferred, so this ends only if every core has taken one of the threads.
static void occupy_a_core(UNUSED unsigned number, void *argument) {
    atomic_uint *arrivals = argument;
    thread_defer_preemption(thread_current());
    arrivals[cpu_current()->index]++;
    unsigned rounds = 0;
    for (unsigned index = 0; index < cpu_count(); index++)
        while (arrivals[index] == 0)
            cpu_relax(&rounds);
    thread_allow_preemption(thread_current());
}

TEST(threads_spread_over_every_core) {
    atomic_uint arrivals[CPU_LIMIT] = {0};
    group_run(cpu_count(), occupy_a_core, arrivals);
    for (unsigned index = 0; index < cpu_count(); index++)
        CHECK_EQUAL(arrivals[index], 1);
}

static void count_in_registers(unsigned number, UNUSED void *argument) {
    enum { ROUNDING_SHIFT = 13 };
    volatile double step = number + 1;
    uint64_t integer = 0;
    double real = 0;
    long double extended = 0;
    unsigned control = DEFAULT_MXCSR | number % 4 << ROUNDING_SHIFT;
    __builtin_ia32_ldmxcsr(control);
    thread_yield();
    thread_current()->error_number = (int)number;
    for (uint64_t end = thread_cpu_time(thread_current()) + 10 * MILLISECOND;
         thread_cpu_time(thread_current()) < end;)
        for (unsigned i = 0; i < 10000; i++) {
            real += step;
            extended += step;
            integer += number + 1;
        }
    CHECK_EQUAL(real, integer);
    CHECK_EQUAL(extended, integer);
    CHECK_EQUAL(__builtin_ia32_stmxcsr() >> ROUNDING_SHIFT, control >> ROUNDING_SHIFT);
    CHECK_EQUAL(thread_current()->error_number, number);
}

TEST(preemption_keeps_registers) {
    group_run(2 * cpu_count() + 1, count_in_registers, NULL);
}

TEST(woken_threads_go_first_but_not_for_ever) {
    static Core core;
    KernelThread preempted = {.was_preempted = true}, woken = {0};
    run_queue_add(&core, &preempted);
    run_queue_add(&core, &woken);
    CHECK(run_queue_take(&core) == &woken);
    do
        run_queue_add(&core, &woken);
    while (run_queue_take(&core) == &woken);
    CHECK(run_queue_take(&core) == &woken);
    CHECK(!run_queue_take(&core));
}

TEST(a_core_with_one_thread_has_no_tick) {
    thread_defer_preemption(thread_current());
    thread_yield();
    unsigned index = cpu_current()->index;
    CpuCounters before = cpu_counters(index);
    for (uint64_t end = clock_monotonic() + 100 * MILLISECOND; clock_monotonic() < end;)
        thread_preemption_point();
    CpuCounters after = cpu_counters(index);
    thread_allow_preemption(thread_current());
    CHECK(after.timer_interrupts - before.timer_interrupts <= 1); // one may have been set earlier
    CHECK_EQUAL(after.context_switches, before.context_switches);
}

static void sleep_a_while(unsigned number, UNUSED void *argument) {
    uint64_t deadline = clock_monotonic() + number * 7919 % 50 * (100 * MICROSECOND);
    thread_park(deadline);
    CHECK(clock_monotonic() >= deadline);
}

TEST(sleepers_wake_and_none_early) {
    group_run(200, sleep_a_while, NULL);
}

TEST(a_permit_is_kept_and_only_one) {
    thread_unpark(thread_current());
    thread_unpark(thread_current());
    thread_park(DEADLINE_NEVER);
    uint64_t deadline = clock_monotonic() + MILLISECOND;
    thread_park(deadline);
    CHECK(clock_monotonic() >= deadline);
}

enum { RING_SIZE = 3, RING_LAPS = 5000 };
typedef struct {
    Thread *_Atomic threads[RING_SIZE];
    atomic_uint passes, finished;
} Ring;

static void pass_the_token(unsigned number, void *argument) {
    Ring *ring = argument;
    ring->threads[number] = thread_current();
    while (!ring->threads[(number + 1) % RING_SIZE])
        thread_yield();
    for (unsigned lap = 0; lap < RING_LAPS; lap++) {
        while (ring->passes % RING_SIZE != number)
            thread_park(lap % 2 ? DEADLINE_NEVER : clock_monotonic() + 1000 * SECOND);
        ring->passes++;
        thread_unpark(ring->threads[(number + 1) % RING_SIZE]);
    }
    for (ring->finished++; ring->finished < RING_SIZE;)
        thread_yield();
}

TEST(no_unpark_is_lost) {
    Ring ring = {0};
    group_run(RING_SIZE, pass_the_token, &ring);
    CHECK_EQUAL(ring.passes, RING_SIZE * RING_LAPS);
}

typedef struct {
    SpinLock spin;
    Mutex mutex;
    Condition changed;
    unsigned spin_count, mutex_count, waiting_count;
    bool is_open;
} Shared;

static void count_under_locks(UNUSED unsigned number, void *argument) {
    Shared *shared = argument;
    for (unsigned i = 0; i < 5000; i++) {
        spin_lock(&shared->spin);
        shared->spin_count++;
        spin_unlock(&shared->spin);
        mutex_lock(&shared->mutex);
        unsigned count = shared->mutex_count;
        if (i % 16 == 0)
            thread_yield();
        shared->mutex_count = count + 1;
        mutex_unlock(&shared->mutex);
    }
}

TEST(locks_exclude) {
    Shared shared = {0};
    group_run(8, count_under_locks, &shared);
    CHECK_EQUAL(shared.spin_count, 40000);
    CHECK_EQUAL(shared.mutex_count, 40000);
}

TEST(a_condition_times_out_with_the_mutex_held) {
    Shared shared = {0};
    mutex_lock(&shared.mutex);
    CHECK(!condition_wait(&shared.changed, &shared.mutex, clock_monotonic() + MILLISECOND));
    CHECK(shared.mutex.holder == thread_current());
    mutex_unlock(&shared.mutex);
}

static void wait_at_gate(UNUSED unsigned number, void *argument) {
    Shared *gate = argument;
    mutex_lock(&gate->mutex);
    for (gate->waiting_count++; !gate->is_open;)
        condition_wait(&gate->changed, &gate->mutex, DEADLINE_NEVER);
    mutex_unlock(&gate->mutex);
}

// Returns how much memory the threads took.
static size_t keep_alive_at_once(unsigned count) {
    Shared gate = {0};
    ThreadGroup group;
    size_t free_before = physical_free_bytes(), free_during = 0;
    group_start(&group, count, wait_at_gate, &gate);
    for (; !gate.is_open; test_nap()) {
        mutex_lock(&gate.mutex);
        gate.is_open = gate.waiting_count == count;
        free_during = physical_free_bytes();
        mutex_unlock(&gate.mutex);
    }
    condition_broadcast(&gate.changed);
    group_join(&group);
    return free_before - free_during;
}

// Threads free their stacks after they have been joined, and malloc's caches may keep a few spans.
static bool memory_returns_to(size_t free_before) {
    for (unsigned attempt = 0; attempt < 5000; attempt++, test_nap()) {
        thread_free_cached_stacks();
        if (physical_free_bytes() + MIB * cpu_count() >= free_before)
            return true;
    }
    return false;
}

TEST(ten_thousand_threads_live_at_once_and_leak_nothing) {
    size_t free_before = physical_free_bytes();
    unsigned count = MIN(10000, free_before / (20 * KIB));
    CHECK(keep_alive_at_once(count) < count * (16 * KIB));
    CHECK(memory_returns_to(free_before));
}

TEST(running_out_of_memory_for_threads_is_a_status) {
    size_t free_before = physical_free_bytes(), hoard_size = align_down(free_before - 8 * MIB, MIB);
    void *hoard = virtual_reserve(hoard_size);
    REQUIRE(virtual_commit(hoard, hoard_size, COMMIT_UNINITIALIZED) == STATUS_OK);
    Thread *threads[2000];
    size_t count = 0;
    Status status = STATUS_OK;
    while (count < COUNT_OF(threads) &&
           (status = thread_create(&threads[count], MIB, free, NULL)) == STATUS_OK)
        count++;
    CHECK_EQUAL(status, ENOMEM);
    CHECK_EQUAL(thread_create(&(Thread *){0}, SIZE_MAX, free, NULL), ENOMEM);
    while (count > 0)
        thread_release(threads[--count]);
    virtual_release(hoard, hoard_size);
    CHECK(memory_returns_to(free_before));
}

static void watch_the_clock(UNUSED unsigned number, void *argument) {
    _Atomic uint64_t *latest = argument;
    for (unsigned i = 0; i < 20000; i++) {
        uint64_t seen = *latest, now = clock_monotonic();
        REQUIRE(now >= seen);
        atomic_compare_exchange_strong(latest, &seen, now);
    }
}

TEST(the_clock_never_goes_back_on_any_core) {
    _Atomic uint64_t latest = 0;
    group_run(cpu_count(), watch_the_clock, &latest);
}

typedef struct {
    unsigned reserved;
    atomic_uint strays;
    atomic_bool has_pinned_finished;
} Reservation;

// Spins, yields and sleeps, which are the ways onto another core.
static void wander(Reservation *reservation, bool is_pinned) {
    for (unsigned round = 0; round < 60; round++) {
        reservation->strays += (cpu_current()->index == reservation->reserved) != is_pinned;
        for (uint64_t end = clock_monotonic() + 100 * MICROSECOND; clock_monotonic() < end;)
            continue;
        if (round % 3 == 0)
            thread_yield();
        if (round % 20 == 0)
            test_nap();
    }
}

static void wander_freely(UNUSED unsigned number, void *reservation) {
    wander(reservation, false);
}

static void wander_pinned(void *reservation) {
    wander(reservation, true);
    ((Reservation *)reservation)->has_pinned_finished = true;
}

TEST(a_reserved_core_runs_pinned_threads_and_no_others) {
    CHECK_EQUAL(thread_reserve_core(cpu_count()), EINVAL);
    Reservation reservation = {.reserved = cpu_current()->index};
    CHECK_EQUAL(thread_reserve_core(reservation.reserved), cpu_count() > 1 ? STATUS_OK : EINVAL);
    if (cpu_count() == 1)
        return;
    CHECK(cpu_current()->index != reservation.reserved);
    Thread *pinned;
    REQUIRE(thread_create(&pinned, 256 * KIB, wander_pinned, &reservation) == STATUS_OK);
    thread_pin(pinned);
    thread_start(pinned);
    group_run(3 * cpu_count(), wander_freely, &reservation);
    while (!reservation.has_pinned_finished)
        test_nap();
    thread_release(pinned);
    thread_free_reserved_core();
    CHECK_EQUAL(reservation.strays, 0);
}

TEST(a_kept_core_runs_the_threads_pinned_to_it_and_no_others) {
    if (cpu_count() == 1)
        return;
    Reservation reservation = {.reserved = cpu_count() - 1};
    thread_keep_core(reservation.reserved, true);
    CHECK_EQUAL(thread_open_core_count(), cpu_count() - 1);
    Thread *pinned;
    REQUIRE(thread_create(&pinned, 256 * KIB, wander_pinned, &reservation) == STATUS_OK);
    thread_pin_to(pinned, reservation.reserved);
    thread_start(pinned);
    group_run(3 * cpu_count(), wander_freely, &reservation);
    while (!reservation.has_pinned_finished)
        test_nap();
    thread_release(pinned);
    thread_keep_core(reservation.reserved, false);
    CHECK_EQUAL(reservation.strays, 0);
}
