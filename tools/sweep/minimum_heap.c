#include "tools/sweep/minimum_heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/host.h"
#include "tools/sweep/results.h"
#include "tools/sweep/trial.h"

enum { FIRST_GUESS = 16, LARGEST_HEAP = 30 * 1024 };

// Epsilon's minimum is all that the program ever allocates.
static const char *reference_collector(const Plan *plan) {
    for (size_t i = 0; i < plan->collectors.count; i++)
        if (strcmp(plan->collectors.items[i], "Epsilon") != 0)
            return plan->collectors.items[i];
    return "Epsilon";
}

// Results wait in `unstored` until one has succeeded. Until then the fault may be the command's, and must not
// be remembered after it has been put right.
static bool fits(const Plan *plan, const char *folder, unsigned heap, json_t *unstored) {
    Trial trial = {plan->jvms.items[0], reference_collector(plan), .heap = heap, .repetition = 1};
    char *name = trial_name(&trial);
    json_t *result = results_find(folder, name);
    free(name);
    if (!result) {
        fputs("[minimum heap] ", stderr);
        result = trial_perform(&trial, plan, folder);
        json_array_append(unstored, result);
    }
    bool has_succeeded = result_has_succeeded(result);
    json_decref(result);
    return has_succeeded;
}

static void store_all(const char *folder, json_t *unstored) {
    for (size_t i = 0; i < json_array_size(unstored); i++)
        results_store(folder, json_array_get(unstored, i));
    json_array_clear(unstored);
}

unsigned minimum_heap_find(const Plan *plan, const char *folder) {
    unsigned limit = MIN(host_memory_size() / MIB * 3 / 4, LARGEST_HEAP), too_small = 1, enough = FIRST_GUESS;
    json_t *unstored = json_array();
    for (; !fits(plan, folder, enough, unstored); enough = MIN(2 * enough, limit)) {
        if (enough >= limit)
            fail("the program fails in every heap up to %uM; its output is in %s", limit, folder);
        too_small = enough;
    }
    for (store_all(folder, unstored); enough - too_small > MAX(enough / 50, 1); store_all(folder, unstored)) {
        unsigned middle = (too_small + enough) / 2;
        if (fits(plan, folder, middle, unstored))
            enough = middle;
        else
            too_small = middle;
    }
    json_decref(unstored);
    fprintf(stderr, "The minimum heap is %uM (%s, %s).\n", enough, plan->jvms.items[0],
            reference_collector(plan));
    return enough;
}
