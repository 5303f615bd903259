// The collector's workers are the stopped cores. Each keeps its tasks on a private stack, which costs no
// atomic instruction, and gives some away when another worker is idle or the stack is full.
//
// Everything here is for a stopped world.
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

typedef struct {
    _Alignas(64) RootVisitor visitor;
    Task *top;
    RefList discovered[STRENGTH_PHANTOM + 1];
    Loader *loaders; // marked, with their roots still to be visited

    // For evacuation.
    CopyBuffer young_buffer, old_buffer;
    size_t bytes_by_age[AGE_COUNT];
    RefList stranded; // objects that found no room

    Task stack[WORKER_STACK_SIZE];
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
// Whether another worker is waiting for tasks.
bool workers_are_hungry(void);
// Waits for shared tasks. False once no worker has any.
bool worker_acquire(Worker *worker);

void ref_list_add(RefList *list, Ref ref);
void ref_list_clear(RefList *list);
