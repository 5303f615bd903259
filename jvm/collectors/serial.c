// The Serial plan, and ParNew, which differs only in collecting its young generation on all cores. Both
// resize the heap at full collections alone, by how much of it is free.
#include "jvm/collectors/generations.h"
#include "jvm/options/options.h"

static void start_serial(void) {
    options.parallel_gc_threads = 1;
    generations_start();
}

static void collect(Collection *collection) {
    if (generations_young_will_do(collection)) {
        generations_collect_young(collection, NULL);
        return;
    }
    workers.active = 1;
    generations_collect_all(collection);
    generations_follow_old_size();
    generations_resize(collection);
}

const Plan serial_plan = {
    .name = "Serial",
    .barrier = BARRIER_CARD,
    .start = start_serial,
    .allocate = generations_allocate,
    .collect = collect,
    .pool_names = {"Eden Space", "Survivor Space", "Tenured Gen"},
    .manager_names = {"Copy", "MarkSweepCompact"},
    .generation_names = {"DefNew", "Tenured"},
    .measure = generations_measure,
};

const Plan par_new_plan = {
    .name = "ParNew",
    .barrier = BARRIER_CARD,
    .start = generations_start,
    .allocate = generations_allocate,
    .collect = collect,
    .pool_names = {"Par Eden Space", "Par Survivor Space", "Tenured Gen"},
    .manager_names = {"ParNew", "MarkSweepCompact"},
    .generation_names = {"ParNew", "Tenured"},
    .measure = generations_measure,
};
