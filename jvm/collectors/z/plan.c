// ZGC: marking and relocation both run beside the program, and three pauses only change the phase.
// See docs/zgc.md.
#include "jvm/heap/plan.h"
#include "jvm/collectors/z/director.h"
#include "jvm/collectors/z/mark.h"
#include "jvm/collectors/z/relocate.h"
#include "jvm/collectors/z/select.h"
#include "jvm/collectors/z/weak.h"
#include "jvm/heap/cycle.h"
#include "jvm/heap/sizing.h"
#include "jvm/heap/verify.h"
#include "jvm/options/options.h"
#include "jvm/runtime/log.h"
#include "kernel/clock.h"
#include "kernel/panic.h"

static Space allocated = {.name = "Allocated"};

// Of the cycle that is under way.
static Cycle cycle;
static Effort effort;
static bool has_marked_all, has_finalizable;
static ZSelected selected;
static size_t in_place_count;

// The end of the last region of copies serves when the heap is full.
static char *allocate(Request *request) {
    char *memory = z_space_allocate(&allocated, request, false);
    Region *last = __atomic_load_n(&z_survivors.current, __ATOMIC_ACQUIRE);
    if (memory || !last || size_is_large(request->least) || z_director_is_collecting())
        return memory;
    return region_bump(last, request);
}

static MemoryUsage measure(void) {
    return (MemoryUsage){regions_bytes(sizing.initial), regions_bytes(z_addresses.used),
                         regions_bytes(MAX(regions.committed_count, sizing.initial)), heap_maximum_bytes()};
}

static void run_phase(const char *name, void (*work)(void)) {
    cycle_begin_phase(&cycle, name);
    work();
    cycle_end_phase(&cycle);
}

// No object is added to a region that marking is to judge.
static void pause_mark_start(UNUSED Collection *collection) {
    allocated.current = z_survivors.current = NULL;
    z_weak_begin();
    z_mark_begin(effort == EFFORT_UTMOST);
}

static void pause_mark_end(UNUSED Collection *collection) {
    has_marked_all = z_mark_try_to_end();
    if (has_marked_all)
        has_finalizable = z_weak_end_marking();
}

static void check_marked(Ref object, UNUSED void *argument) {
    if (!z_is_alive(object))
        panic("heap verification during GC(%llu): marking did not reach the %s at %p",
              (unsigned long long)cycle.id, ref_class(object)->name->text, (void *)ref_object(object));
}

static void pause_relocate_start(Collection *collection) {
    if (options.verify_during_gc) {
        verify_heap("during", collection->id);
        heap_visit_objects(check_marked, NULL);
    }
    z_weak_end();
    z_relocate_begin();
}

static void mark_from_roots(void) {
    z_mark_from_roots();
    z_weak_drop_living_finals();
}

static void end_marking(void) {
    for (concurrent_pause(cycle.id, "Mark End", pause_mark_end); !has_marked_all;
         concurrent_pause(cycle.id, "Mark End", pause_mark_end))
        run_phase("Concurrent Mark Continue", z_mark_continue);
}

static void process_non_strong(void) {
    z_weak_process_references();
    if (!has_finalizable)
        z_weak_process_phantoms();
}

static void select_relocation_set(void) {
    bool is_test = cycle.cause == CAUSE_STRESS || options.stress_concurrent_gc;
    selected = z_select(is_test                   ? Z_ALL_REGIONS
                        : effort == EFFORT_UTMOST ? Z_WASTEFUL_REGIONS
                                                  : Z_SPARSE_REGIONS);
    z_relocate_prepare();
}

static void relocate(void) {
    in_place_count = z_relocate_all();
}

static void log_relocation(void) {
    if (!options_log_selection(&options, "gc+reloc", LOG_INFO) || !log_begin())
        return;
    log_line(clock_monotonic(), "gc+reloc", LOG_INFO,
             "GC(%llu) Live: %zuM, Empty: %zuM, Selected: %zuM, Relocated: %zuM, In-Place: %zu",
             (unsigned long long)cycle.id, selected.live_bytes / MIB,
             regions_bytes(selected.freed_count) / MIB, regions_bytes(selected.chosen_count) / MIB,
             selected.chosen_live_bytes / MIB, in_place_count);
    log_end();
}

static void run_cycle(CollectionCause cause) {
    effort = z_director_begin_cycle();
    cycle_begin(&cycle, cause);
    z_mark_prepare();
    concurrent_pause(cycle.id, "Mark Start", pause_mark_start);
    run_phase("Concurrent Mark", mark_from_roots);
    end_marking();
    run_phase("Concurrent Process Non-Strong References", process_non_strong);
    if (has_finalizable) {
        run_phase("Concurrent Mark Finalizable", z_mark_continue);
        end_marking();
        run_phase("Concurrent Process Phantom References", z_weak_process_phantoms);
    }
    run_phase("Concurrent Reset Relocation Set", z_relocate_reset);
    run_phase("Concurrent Select Relocation Set", select_relocation_set);
    concurrent_pause(cycle.id, "Relocate Start", pause_relocate_start);
    run_phase("Concurrent Relocate", relocate);
    log_relocation();
    cycle.allocated_bytes = z_director_allocated_bytes();
    cycle_end(&cycle, false);
    z_director_end_cycle(cause);
}

static void start(void) {
    load_barrier = (LoadBarrier){.is_stale = z_addresses.is_stale,
                                 .shift = regions.shift - REF_SHIFT,
                                 .heal = z_heal,
                                 .peek = z_peek,
                                 .load_weak = z_weak_load};
    concurrent_start(run_cycle, (cpu_count() + 3) / 4);
    z_mark_start();
    z_relocate_start();
    z_director_start();
}

static const HeapLayout layout = {Z_LARGEST_HEAP, z_addresses_reserve, z_addresses_pretouch, measure};

const Plan z_plan = {
    .name = "The Z Garbage Collector",
    .barrier = BARRIER_SNAPSHOT | BARRIER_LOAD,
    .layout = &layout,
    .start = start,
    .allocate = allocate,
    .collect_concurrently = z_director_collect,
    .relieve = z_director_relieve,
    .style = STYLE_Z,
    .pool_names = {"ZHeap"},
    .manager_names = {"ZGC Cycles", "ZGC Pauses"},
};
