#include "kernel/run_queue.h"

#include "kernel/machine.h"
#include "kernel/world.h"

#define SEARCH_TIME (100 * MICROSECOND)
// How long a lone waiting thread is left to its own core, whose thread may be about to block. It is counted
// in pauses so that it stretches with everything else under emulation.
enum { PATIENCE_ROUNDS = 128 };

static struct {
    _Alignas(64) atomic_uint searching;
    atomic_uint halted;
} idle_cores;

Core *_Atomic run_queue_reserved_core;

void run_queue_add(Core *core, KernelThread *thread) {
    spin_lock(&core->queue_lock);
    list_append(thread->was_preempted ? &core->preempted_threads : &core->woken_threads, &thread->queue_node);
    core->queue_length++;
    spin_unlock(&core->queue_lock);
}

static List *list_to_serve(Core *core) {
    if (!core->preempted_threads.first)
        return &core->woken_threads;
    if (core->woken_threads.first) {
        uint64_t now = clock_monotonic();
        if (!core->woken_turn_end)
            core->woken_turn_end = now + TIME_SLICE;
        if (now < core->woken_turn_end)
            return &core->woken_threads;
    }
    core->woken_turn_end = 0;
    return &core->preempted_threads;
}

KernelThread *run_queue_take(Core *core) {
    if (core->queue_length == 0)
        return NULL;
    spin_lock(&core->queue_lock);
    ListNode *node = list_take_first(list_to_serve(core));
    if (node) {
        core->queue_length--;
        core->dequeue_count++;
    }
    spin_unlock(&core->queue_lock);
    return node ? CONTAINER_OF(node, KernelThread, queue_node) : NULL;
}

bool run_queue_has_idle_core(void) {
    return idle_cores.searching || idle_cores.halted;
}

// Whoever wins this counts the core as searching again.
static bool recall(Core *core) {
    if (!core->wants_work || !atomic_exchange(&core->wants_work, false))
        return false;
    idle_cores.searching++;
    idle_cores.halted--;
    return true;
}

void run_queue_offer_work(void) {
    atomic_thread_fence(memory_order_seq_cst); // partner: halt_until_wanted
    if (idle_cores.searching || !idle_cores.halted)
        return;
    for (unsigned i = 0; i < cpu_count(); i++)
        if (recall(core_at(i))) {
            core_wake(core_at(i));
            return;
        }
}

// Starts after `core`, so that searchers spread over their victims.
static Core *longest_queue(const Core *core) {
    Core *longest = NULL;
    unsigned count = cpu_count(), longest_length = 0;
    for (unsigned i = 1; i <= count; i++) {
        Core *other = core_at((core->cpu.index + i) % count);
        unsigned length = other->queue_length;
        if (length > longest_length && run_queue_is_open(other)) {
            longest = other;
            longest_length = length;
        }
    }
    return longest;
}

static bool has_own_business(const Core *core) {
    return core->requests || core->queue_length;
}

static KernelThread *try_to_steal(Core *core) {
    Core *victim = longest_queue(core);
    if (victim && victim->queue_length > 1)
        return run_queue_take(victim);
    unsigned dequeue_count = victim ? victim->dequeue_count : 0;
    for (unsigned round = 0; round < PATIENCE_ROUNDS && !core->requests; round++)
        machine_pause();
    return victim && victim->dequeue_count == dequeue_count ? run_queue_take(victim) : NULL;
}

static KernelThread *steal_until(Core *core, uint64_t end) {
    KernelThread *thread = NULL;
    while (!thread && !has_own_business(core) && clock_monotonic() < end)
        thread = try_to_steal(core);
    return thread;
}

static void halt_until_wanted(Core *core) {
    idle_cores.halted++;
    core->wants_work = true;
    // A core that queues a thread from now on sees one searcher fewer. One that did so before is seen here.
    bool was_last_searcher = --idle_cores.searching == 0;
    if (!(was_last_searcher && longest_queue(core)))
        while (core->wants_work && !has_own_business(core))
            world_halt(core);
    recall(core);
}

KernelThread *run_queue_search(Core *core) {
    if (!run_queue_is_open(core)) {
        while (!has_own_business(core))
            world_halt(core);
        return NULL;
    }
    // Searching burns a processor, which under emulation some other core could use.
    bool may_linger = ++idle_cores.searching <= cpu_count() / 2;
    KernelThread *thread = NULL;
    for (; !thread && !has_own_business(core); may_linger = true) {
        if (may_linger && cpu_count() > 1)
            thread = steal_until(core, clock_monotonic() + SEARCH_TIME);
        if (!thread && !has_own_business(core))
            halt_until_wanted(core);
    }
    idle_cores.searching--;
    const Core *crowded = longest_queue(core);
    if (crowded && crowded != core)
        run_queue_offer_work();
    return thread;
}

static bool move_one(Core *from, Core *to) {
    KernelThread *thread = run_queue_take(from);
    if (thread)
        run_queue_add(to, thread);
    return thread != NULL;
}

void run_queue_pull(Core *core) {
    Core *victim = longest_queue(core);
    if (victim && run_queue_is_open(core))
        move_one(victim, core);
}

void run_queue_push(Core *core) {
    if (!run_queue_is_open(core)) // its threads may run nowhere else
        return;
    Core *shortest = core;
    for (unsigned i = 0; i < cpu_count(); i++)
        if (core_at(i)->queue_length < shortest->queue_length && run_queue_is_open(core_at(i)))
            shortest = core_at(i);
    if (shortest->queue_length + 2 <= core->queue_length && move_one(core, shortest))
        core_request(shortest, REQUEST_SCHEDULE);
}
