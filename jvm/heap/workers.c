#include "jvm/heap/workers.h"

#include "kernel/panic.h"

#include <stdlib.h>
#include <string.h>

enum {
    ITEMS_WORTH_SHARING = 1024,
    ITEMS_KEPT = 4096, // a list that grew beyond this gives its memory back
};

Workers workers;

static struct {
    _Alignas(64) SpinLock lock;
    Task *tasks;
    size_t capacity;
    volatile size_t count;
    volatile unsigned begun_count, idle_count;
} shared;

static struct {
    _Alignas(64) size_t next;
    size_t count;
    Region **items;
    void (*work)(Region *region);
} selection;

bool workers_start(unsigned count) {
    workers = (Workers){aligned_alloc(_Alignof(Worker), count * sizeof(Worker)), count, count};
    selection.items = malloc(regions.count * sizeof(Region *));
    if (!workers.all || !selection.items)
        return false;
    FOR_EACH_WORKER(worker) {
        memset(worker, 0, offsetof(Worker, stack));
        worker->top = worker->stack;
    }
    return true;
}

static void *grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return items;
    *capacity = MAX(needed + needed / 2, (size_t)256);
    items = realloc(items, *capacity * item_size);
    if (!items)
        panic_out_of_memory();
    return items;
}

static void *shrink(void *items, size_t *capacity) {
    if (*capacity <= ITEMS_KEPT)
        return items;
    free(items);
    *capacity = 0;
    return NULL;
}

void ref_list_add(RefList *list, Ref ref) {
    list->items = grow(list->items, &list->capacity, list->count + 1, sizeof(Ref));
    list->items[list->count++] = ref;
}

void ref_list_clear(RefList *list) {
    list->items = shrink(list->items, &list->capacity);
    list->count = 0;
}

static void enter(unsigned index, void *work) {
    __atomic_fetch_add(&shared.begun_count, 1, __ATOMIC_SEQ_CST);
    ((void (*)(Worker *))work)(&workers.all[index]);
}

void workers_run(void (*work)(Worker *)) {
    shared.begun_count = shared.idle_count = 0;
    if (workers.active == 1)
        enter(0, work);
    else
        cpu_share_stopped(workers.active, enter, work);
    shared.tasks = shrink(shared.tasks, &shared.capacity);
}

void workers_run_for(size_t items, void (*work)(Worker *)) {
    if (items >= ITEMS_WORTH_SHARING) {
        workers_run(work);
        return;
    }
    FOR_EACH_WORKER(worker) {
        work(worker);
    }
}

size_t workers_select_regions(bool (*wants)(const Region *)) {
    selection.next = selection.count = 0;
    FOR_EACH_REGION(region) {
        if (region->space && wants(region))
            selection.items[selection.count++] = region;
    }
    return selection.count;
}

Region *workers_claim_region(void) {
    size_t index = __atomic_fetch_add(&selection.next, 1, __ATOMIC_RELAXED);
    return index < selection.count ? selection.items[index] : NULL;
}

static void work_on_regions(UNUSED Worker *worker) {
    for (Region *region; (region = workers_claim_region());)
        selection.work(region);
}

void workers_run_on_regions(bool (*wants)(const Region *), void (*work)(Region *)) {
    selection.work = work;
    workers_run_for(regions_bytes(workers_select_regions(wants)) / KIB, work_on_regions);
}

// The oldest tasks are nearest the roots, so most work lies behind them.
Task *worker_share(Worker *worker, Task *top) {
    size_t count = top - worker->stack, given = (count + 1) / 2;
    spin_lock(&shared.lock);
    shared.tasks = grow(shared.tasks, &shared.capacity, shared.count + given, sizeof(Task));
    memcpy(shared.tasks + shared.count, worker->stack, given * sizeof(Task));
    shared.count += given;
    spin_unlock(&shared.lock);
    memmove(worker->stack, worker->stack + given, (count - given) * sizeof(Task));
    return top - given;
}

bool workers_are_hungry(void) {
    return shared.idle_count > 0 && shared.count == 0;
}

// Leaves a share for each of the other idle workers.
static void take_shared(Worker *worker) {
    size_t taken = MIN((shared.count + shared.idle_count) / (shared.idle_count + 1), WORKER_STACK_SIZE / 4);
    shared.count -= taken;
    memcpy(worker->stack, shared.tasks + shared.count, taken * sizeof(Task));
    worker->top = worker->stack + taken;
}

// A worker turns idle only under the lock and with nothing shared, so once all that have begun are idle, no
// task is left. One that begins later finishes its own.
static bool take_or_idle(Worker *worker, bool was_idle) {
    spin_lock(&shared.lock);
    bool has_tasks = shared.count > 0;
    shared.idle_count += !has_tasks - was_idle;
    if (has_tasks)
        take_shared(worker);
    spin_unlock(&shared.lock);
    return has_tasks;
}

bool worker_acquire(Worker *worker) {
    if (take_or_idle(worker, false))
        return true;
    for (unsigned rounds = 0; shared.idle_count < shared.begun_count; cpu_relax(&rounds))
        if (shared.count > 0 && take_or_idle(worker, true))
            return true;
    return false;
}
