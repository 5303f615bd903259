#include "jvm/heap/workers.h"

#include "kernel/panic.h"

#include <stdlib.h>
#include <string.h>

enum {
    ITEMS_WORTH_SHARING = 1024,
    ITEMS_KEPT = 4096, // a list that grew beyond this gives the rest of its memory back
};

Workers workers;

static TaskPool shared;

static struct {
    _Alignas(64) size_t next;
    size_t count;
    Region **items;
    void (*work)(Region *region);
} selection;

Worker *workers_create(unsigned count, TaskPool *pool) {
    pool->capacity = ITEMS_KEPT; // so that a short pause need not allocate
    if (!(pool->tasks = malloc(pool->capacity * sizeof(Task))))
        return NULL;
    Worker *all = aligned_alloc(_Alignof(Worker), count * sizeof(Worker));
    for (unsigned i = 0; all && i < count; i++) {
        memset(&all[i], 0, offsetof(Worker, stack));
        all[i].top = all[i].stack;
        all[i].pool = pool;
    }
    return all;
}

bool workers_start(unsigned count) {
    workers = (Workers){workers_create(count, &shared), count, count};
    selection.items = malloc(regions.limit * sizeof(Region *));
    return workers.all && selection.items;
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

static void *shrink(void *items, size_t *capacity, size_t item_size) {
    void *fewer = *capacity > ITEMS_KEPT ? realloc(items, ITEMS_KEPT * item_size) : NULL;
    if (fewer)
        *capacity = ITEMS_KEPT;
    return fewer ?: items;
}

void ref_list_add(RefList *list, Ref ref) {
    list->items = grow(list->items, &list->capacity, list->count + 1, sizeof(Ref));
    list->items[list->count++] = ref;
}

void ref_list_move(RefList *to, RefList *from) {
    if (to->count == 0) {
        RefList empty = *to;
        *to = *from;
        *from = empty;
    }
    for (size_t i = 0; i < from->count; i++)
        ref_list_add(to, from->items[i]);
    ref_list_clear(from);
}

void ref_list_clear(RefList *list) {
    list->items = shrink(list->items, &list->capacity, sizeof(Ref));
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
    task_pool_clear(&shared);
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

void task_pool_add(TaskPool *pool, const Task *tasks, size_t count) {
    if (count == 0)
        return;
    SPIN_GUARD(&pool->lock);
    pool->tasks = grow(pool->tasks, &pool->capacity, pool->count + count, sizeof(Task));
    memcpy(pool->tasks + pool->count, tasks, count * sizeof(Task));
    pool->count += count;
}

void task_pool_clear(TaskPool *pool) {
    pool->tasks = shrink(pool->tasks, &pool->capacity, sizeof(Task));
    pool->count = 0;
}

// The oldest tasks are nearest the roots, so most work lies behind them.
Task *worker_share(Worker *worker, Task *top) {
    size_t count = top - worker->stack, given = (count + 1) / 2;
    task_pool_add(worker->pool, worker->stack, given);
    memmove(worker->stack, worker->stack + given, (count - given) * sizeof(Task));
    return top - given;
}

void worker_share_all(Worker *worker) {
    task_pool_add(worker->pool, worker->stack, worker->top - worker->stack);
    worker->top = worker->stack;
}

// Leaves a share for each of the other idle workers. A pause may have put tasks on an idle worker's stack.
static void take_shared(Worker *worker, TaskPool *pool) {
    size_t room = worker->stack + WORKER_STACK_SIZE - worker->top;
    size_t taken = MIN((pool->count + pool->idle_count) / (pool->idle_count + 1), room / 4);
    pool->count -= taken;
    memcpy(worker->top, pool->tasks + pool->count, taken * sizeof(Task));
    worker->top += taken;
}

// A worker turns idle only under the lock and with nothing shared, so once all that have begun are idle, no
// task is left. One that begins later finishes its own.
static bool take_or_idle(Worker *worker, bool was_idle) {
    TaskPool *pool = worker->pool;
    SPIN_GUARD(&pool->lock);
    bool has_tasks = pool->count > 0;
    pool->idle_count += !has_tasks - was_idle;
    if (has_tasks)
        take_shared(worker, pool);
    return has_tasks;
}

bool worker_acquire(Worker *worker, bool (*wait)(unsigned *rounds)) {
    const TaskPool *pool = worker->pool;
    if (take_or_idle(worker, false))
        return true;
    for (unsigned rounds = 0; pool->idle_count < pool->begun_count && wait(&rounds);)
        if (pool->count > 0 && take_or_idle(worker, true))
            return true;
    return false;
}
