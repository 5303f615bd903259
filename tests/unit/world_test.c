#include <stdatomic.h>
#include <stdlib.h>

#include "kernel/virtual.h"
#include "tests/unit/test.h"
#include "tests/unit/threads.h"

typedef struct {
    atomic_bool should_end;
    atomic_uint started_count;
    _Atomic uint64_t progress;
    atomic_uint work_counts[CPU_LIMIT], worker_cpus[CPU_LIMIT];
    unsigned stop_count;
} Scene;

// Calls nothing, so only an interrupt can take its core away.
static void spin(UNUSED unsigned number, void *argument) {
    Scene *scene = argument;
    for (scene->started_count++; !scene->should_end;)
        scene->progress++;
}

// Runs as Java does. Progress is even at every preemption point.
static void poll(UNUSED unsigned number, void *argument) {
    Scene *scene = argument;
    Thread *self = thread_current();
    volatile uintptr_t poll_word = 1;
    volatile uintptr_t poll_floor = 0;
    self->poll_floor = &poll_floor;
    self->poll_word = &poll_word;
    thread_defer_preemption(self);
    for (scene->started_count++; !scene->should_end;) {
        scene->progress++;
        scene->progress++;
        if (poll_word == 0) {
            poll_word = 1;
            thread_preemption_point();
        }
    }
    self->poll_word = self->poll_floor = NULL;
    thread_allow_preemption(self);
}

static void work(unsigned worker, void *argument) {
    Scene *scene = argument;
    scene->work_counts[worker]++;
    scene->worker_cpus[cpu_current()->index]++;
    void *block = malloc(3 * MIB); // page table edits and a TLB shootdown
    CHECK(block != NULL);
    free(block);
}

static void check_stops_among(void (*mutator)(unsigned, void *)) {
    enum { STOPS = 10 };
    Scene scene = {0};
    ThreadGroup group;
    group_start(&group, cpu_count(), mutator, &scene);
    while (scene.started_count < cpu_count())
        test_nap();
    for (unsigned stop = 0; stop < STOPS; stop++) {
        cpu_stop_world();
        uint64_t progress = scene.progress;
        cpu_run_stopped(cpu_count(), work, &scene);
        bool stood_still = scene.progress == progress;
        cpu_resume_world();
        CHECK(stood_still);
        CHECK(mutator != poll || progress % 2 == 0);
        while (scene.progress == progress)
            test_nap();
    }
    scene.should_end = true;
    group_join(&group);
    for (unsigned i = 0; i < cpu_count(); i++)
        CHECK(scene.work_counts[i] == STOPS && scene.worker_cpus[i] == STOPS);
}

static uint64_t count_interprocessor_interrupts(void) {
    uint64_t count = 0;
    for (unsigned index = 0; index < cpu_count(); index++)
        count += cpu_counters(index).interprocessor_interrupts;
    return count;
}

TEST(an_ipi_stops_a_core_that_spins) {
    uint64_t before = count_interprocessor_interrupts();
    check_stops_among(spin);
    CHECK_EQUAL(count_interprocessor_interrupts() > before, cpu_count() > 1);
}

TEST(a_thread_that_defers_preemption_stops_only_where_it_polls) {
    check_stops_among(poll);
}

static void stop_repeatedly(unsigned number, void *argument) {
    Scene *scene = argument;
    for (unsigned i = 0; i < 50; i++) {
        cpu_stop_world();
        unsigned count = scene->stop_count;
        cpu_run_stopped(1 + (number + i) % cpu_count(), work, scene);
        scene->stop_count = count + 1;
        cpu_resume_world();
    }
}

TEST(competing_stoppers_take_turns) {
    Scene scene = {0};
    group_run(6, stop_repeatedly, &scene);
    CHECK_EQUAL(scene.stop_count, 300);
    CHECK_EQUAL(scene.work_counts[0], 300);
}
