// The collector's workers are the stopped cores. Each keeps its tasks on a private stack, which costs no
// atomic instruction, and gives some away when another worker is idle or the stack is full.
//
// Everything here is for a stopped world, but concurrent marking has workers and a pool of its own.
#pragma once

#include "jvm/heap/region.h"
#include "jvm/heap/roots.h"

typedef uint64_t Task;

typedef struct {
    Ref *items;
    size_t count, capacity;
} RefList;

typedef struct {
    char *top, *end;
} CopyBuffer;

enum { WORKER_STACK_SIZE = 4096, AGE_COUNT = 16 };

// The tasks that a team of workers has given away. Ready to use when zeroed.
typedef struct {
    _Alignas(64) SpinLock lock;
    Task *tasks;
    size_t capacity;
    volatile size_t count;
    volatile unsigned begun_count, idle_count;
} TaskPool;

typedef struct {
    _Alignas(64) RootVisitor visitor;
    Task *top;
    TaskPool *pool;
    uint64_t deadline; // not zero while a concurrent trace goes on in a pause: when it is to return
    const struct Discovery *discovery; // NULL while references count as strong
    RefList discovered[STRENGTH_PHANTOM + 1];
    Loader *loaders; // marked, with their roots still to be visited

    // For evacuation.
    CopyBuffer young_buffer, old_buffer;
    size_t bytes_by_age[AGE_COUNT]; // of the survivors, before they aged
    size_t copied_bytes, scanned_bytes;
    uint64_t young_age_limit; // as it lies in a header: only younger objects go to the survivor space

    // See ownership.h.
    uint8_t as_owner;
    size_t wait_count;
    _Alignas(64) unsigned turn; // odd during one
    volatile bool is_turn_awaited;

    _Alignas(64) Task stack[WORKER_STACK_SIZE];
} Worker;

typedef struct {
    Worker *all;
    unsigned limit;  // ParallelGCThreads
    unsigned active; // how many the plan wants for what comes next
} Workers;

extern Workers workers;

#define FOR_EACH_WORKER(worker) \
    for (Worker *worker = workers.all; worker < workers.all + workers.active; worker++)

// Before the first collection. False when memory has run out.
bool workers_start(unsigned count);
// NULL when memory has run out.
Worker *workers_create(unsigned count, TaskPool *pool);

static inline unsigned worker_index(const Worker *worker) {
    return (unsigned)(worker - workers.all);
}

// Runs `work` once for each active worker.
void workers_run(void (*work)(Worker *worker));
// The same, but on this core alone unless there are enough `items` to pay for meeting the others.
void workers_run_for(size_t items, void (*work)(Worker *worker));

// Selects regions, in address order. Returns how many.
size_t workers_select_regions(bool (*wants)(const Region *region));
// The next of them, or NULL.
Region *workers_claim_region(void);
void workers_run_on_regions(bool (*wants)(const Region *region), void (*work)(Region *region));

// Gives away the older half of the stack that ends at `top`, and returns its new end.
Task *worker_share(Worker *worker, Task *top);
// Gives away the whole stack.
void worker_share_all(Worker *worker);
// Waits for shared tasks, calling `wait` between looks. False once no worker has any, or `wait` says so.
bool worker_acquire(Worker *worker, bool (*wait)(unsigned *rounds));

// Whether another worker is waiting for tasks.
static inline bool workers_are_hungry(const Worker *worker) {
    return worker->pool->idle_count > 0 && worker->pool->count == 0;
}

void task_pool_add(TaskPool *pool, const Task *tasks, size_t count);
void task_pool_clear(TaskPool *pool);

void ref_list_add(RefList *list, Ref ref);
// Empties `from` into `to`.
void ref_list_move(RefList *to, RefList *from);
void ref_list_clear(RefList *list);
