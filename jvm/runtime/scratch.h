// Working memory for one job, such as a translation, which is freed all at once. Running out of it abandons
// the job, so no allocation needs a check.
#pragma once

#include "kernel/base.h"

// Ready to use when zeroed.
typedef struct {
    struct ScratchChunk *chunks;
    char *top, *end;
    int failure;
    void *escape[5];
} Scratch;

enum { SCRATCH_SUCCEEDED, SCRATCH_OUT_OF_MEMORY };

// Runs the job and frees the memory. Returns SCRATCH_SUCCEEDED, or the reason why the job was abandoned.
int scratch_run(Scratch *scratch, void (*job)(void *argument), void *argument);
_Noreturn void scratch_abandon(Scratch *scratch, int failure);
// Abandons the job if `memory` is NULL.
void *scratch_require(Scratch *scratch, void *memory);

// Zeroed.
void *scratch_allocate(Scratch *scratch, size_t size);
void *scratch_grow(Scratch *scratch, const void *items, uint32_t *capacity, size_t item_size);

// `owner` points to anything with a member called `scratch`.
#define SCRATCH(owner, type, count) ((type *)scratch_allocate(&(owner)->scratch, sizeof(type) * (count)))

#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }
// The new item.
#define APPEND(owner, vector) APPEND_IN(&(owner)->scratch, vector)
#define APPEND_IN(scratch, vector)                                                           \
    ((vector).count == (vector).capacity                                                     \
         ? (void)((vector).items = scratch_grow(scratch, (vector).items, &(vector).capacity, \
                                                sizeof(__typeof__(*(vector).items))))        \
         : (void)0,                                                                          \
     &(vector).items[(vector).count++])
