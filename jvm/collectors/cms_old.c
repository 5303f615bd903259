#include "jvm/collectors/cms_old.h"

#include "jvm/collectors/generations.h"
#include "jvm/heap/copying.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/marking.h"

#include <stdlib.h>

typedef struct {
    Object filler;
    Ref next;
} Gap;

// Each size below EXACT_WORDS has a list, and each doubling above has four, as far as they go.
enum { EXACT_SHIFT = 4, EXACT_WORDS = 1 << EXACT_SHIFT, LIST_COUNT = 64, LEAST_GAP_WORDS = 2 };

typedef struct {
    _Alignas(64) SpinLock lock;
    uint32_t free_bytes;
    uint64_t claimed_in, scanned_in; // the last young collections that began and ended a scan of its cards
    Ref first[LIST_COUNT];
} Lists;

// One allocator's place among the regions. It passes a region only once for each size, until it is rewound.
typedef struct {
    _Alignas(64) size_t origin;
    uint32_t passed[LIST_COUNT];
    Region *fresh;
} Seeker;

// By region. `filled` has a bit for each list that is not empty, and lies apart so that a search is quick.
static Lists *lists;
static uint64_t *filled;
static Seeker *seekers; // one for each worker, and the last for the program
static SpinLock program_lock;
static uint64_t promotion_number;

static void *allocate_table(size_t count, size_t item_size) {
    void *table = aligned_alloc(64, align_up(count * item_size, 64));
    if (!table)
        fatal_at_start("No memory for the free lists");
    return memset(table, 0, count * item_size);
}

void cms_old_start(void) {
    lists = allocate_table(regions.limit, sizeof *lists);
    filled = allocate_table(regions.limit, sizeof *filled);
    seekers = allocate_table(cpu_count() + 1, sizeof *seekers);
}

static unsigned list_of(size_t words) {
    if (words < EXACT_WORDS)
        return words;
    unsigned shift = 63 - __builtin_clzl(words);
    return MIN(EXACT_WORDS + 4 * (shift - EXACT_SHIFT) + (words >> (shift - 2) & 3), (size_t)LIST_COUNT - 1);
}

static size_t index_of(const Region *region) {
    return region - regions.table;
}

// Returns the bit of the list that the filler has joined, if any.
static uint64_t enlist(Lists *own, Gap *gap) {
    size_t words = gap->filler.status;
    if (words < LEAST_GAP_WORDS)
        return 0;
    unsigned list = list_of(words);
    gap->next = own->first[list];
    own->first[list] = object_ref(gap);
    own->free_bytes += words << REF_SHIFT;
    return UINT64_C(1) << list;
}

static uint64_t make_gap(Lists *own, char *start, char *end) {
    if (start == end)
        return 0;
    cards_fill(start, end - start);
    return enlist(own, (Gap *)start);
}

void cms_old_return(char *start, char *end) {
    if (start == end)
        return;
    Region *region = region_of(object_ref(start));
    Lists *own = &lists[index_of(region)];
    SPIN_GUARD(&own->lock);
    region->dead_bytes += end - start;
    filled[index_of(region)] |= make_gap(own, start, end);
}

// The smallest gap that fits goes first, which saves the big ones for big objects. What is taken is its end,
// so that the cards of the rest still lead to their filler.
static char *take(size_t index, unsigned least_list, Request *request) {
    Lists *own = &lists[index];
    SPIN_GUARD(&own->lock);
    uint64_t fitting = filled[index] >> least_list;
    if (fitting & 1 && filler_size(own->first[least_list]) < request->least)
        fitting--; // only in this list can a gap be too small
    if (!fitting)
        return NULL;
    unsigned list = least_list + __builtin_ctzll(fitting);
    Gap *gap = (Gap *)ref_object(own->first[list]);
    size_t size = filler_size(object_ref(gap));
    if ((own->first[list] = gap->next))
        __builtin_prefetch(ref_object(gap->next), 1);
    else
        filled[index] &= ~(UINT64_C(1) << list);
    request->size = MIN(request->size, size);
    own->free_bytes -= size;
    regions.table[index].dead_bytes -= request->size;
    gap->filler.status = (size - request->size) >> REF_SHIFT;
    uint64_t rest = enlist(own, gap);
    if (rest)
        filled[index] |= rest;
    return (char *)gap + size - request->size;
}

// False while another scan is at it.
static bool scan_cards(Worker *worker, size_t index, bool may_copy) {
    Lists *own = &lists[index];
    if (__atomic_load_n(&own->scanned_in, __ATOMIC_ACQUIRE) == promotion_number)
        return true;
    if (__atomic_exchange_n(&own->claimed_in, promotion_number, __ATOMIC_RELAXED) == promotion_number)
        return false;
    copying_scan_cards(worker, &regions.table[index], may_copy);
    __atomic_store_n(&own->scanned_in, promotion_number, __ATOMIC_RELEASE);
    return true;
}

void cms_old_scan_cards(Worker *worker, Region *region) {
    scan_cards(worker, index_of(region), true);
}

// A scan of dirty cards walks over gaps, so promoted objects may fill those of a region only after that.
// `worker` is NULL for the program.
static char *seek(Seeker *seeker, Worker *worker, unsigned list, Request *request) {
    for (uint32_t *passed = &seeker->passed[list]; *passed < regions.count; ++*passed) {
        size_t index = seeker->origin + *passed;
        index -= index < regions.count ? 0 : regions.count;
        if (!(__atomic_load_n(&filled[index], __ATOMIC_RELAXED) >> list) ||
            (worker && !scan_cards(worker, index, false)))
            continue;
        char *memory = take(index, list, request);
        if (memory)
            return memory;
    }
    return NULL;
}

static void give_up_end(Region *region) {
    char *top = region->top;
    region->top = region_usable_end(region);
    cms_old_return(top, region->top);
}

static Region *add_region(size_t region_limit) {
    Region *region = generations_old.region_count < region_limit ? region_take(&generations_old) : NULL;
    if (!region)
        return NULL;
    if (marking_is_active)
        marking_set_limit(region, region_end(region));
    lists[index_of(region)].scanned_in = promotion_number;
    give_up_end(region);
    return region;
}

static char *allocate(Seeker *seeker, Worker *worker, Request *request, size_t region_limit) {
    unsigned list = list_of(request->least >> REF_SHIFT);
    char *memory = seek(seeker, worker, list, request);
    while (!memory && !(seeker->fresh && (memory = take(index_of(seeker->fresh), list, request))))
        if (!(seeker->fresh = add_region(region_limit)))
            break;
    return memory;
}

// It grows without a collection, up to what the young generation leaves.
static size_t most_regions(void) {
    return MAX(regions.count - MIN(generations_young_limit(), regions.count), generations_old_limit());
}

char *cms_old_allocate(Request *request) {
    if (size_is_large(request->least))
        return space_allocate(&generations_old, request, most_regions());
    SPIN_GUARD(&program_lock);
    return allocate(&seekers[cpu_count()], NULL, request, most_regions());
}

char *cms_old_promote(Worker *worker, Request *request) {
    return allocate(&seekers[worker_index(worker)], worker, request, SIZE_MAX);
}

// The workers start far apart, so that they seldom want the same region.
static void rewind_seekers(void) {
    for (unsigned i = 0; i < workers.active; i++)
        seekers[i] = (Seeker){.origin = generations_old.region_count * i / workers.active};
    seekers[cpu_count()] = (Seeker){0};
}

void cms_old_begin_promotion(void) {
    promotion_number++;
    rewind_seekers();
}

size_t cms_old_room(void) {
    size_t bytes = regions_bytes(most_regions() - MIN(most_regions(), generations_old.region_count));
    for (size_t i = 0; i < regions.count; i++)
        if (filled[i])
            bytes += lists[i].free_bytes;
    return bytes;
}

void cms_old_forget_gaps(void) {
    for (size_t i = 0; i < regions.count; i++) {
        for (; filled[i]; filled[i] &= filled[i] - 1)
            lists[i].first[__builtin_ctzll(filled[i])] = 0;
        lists[i].free_bytes = 0;
    }
    rewind_seekers();
}

bool cms_old_awaits_sweep(const Region *region) {
    return region->has_unswept_dead;
}

// Neighbouring dead objects and gaps become one gap. No other core looks at the lists until `filled` says so.
size_t cms_old_sweep(Region *region) {
    LiveRun run = live_runs_of(region);
    if (!live_run_next(&run, region)) {
        region_release(region);
        return regions.size;
    }
    Lists *own = &lists[index_of(region)];
    uint64_t found = 0;
    size_t live_words = 0;
    char *gap = region_start(region);
    do {
        found |= make_gap(own, gap, (char *)ref_object(run.start));
        gap = (char *)(run.end << REF_SHIFT);
        live_words += run.end - run.start;
    } while (live_run_next(&run, region));
    found |= make_gap(own, gap, region->top);
    SPIN_GUARD(&own->lock);
    region->dead_bytes = region->top - region_start(region) - (live_words << REF_SHIFT);
    region->has_unswept_dead = false;
    filled[index_of(region)] = found;
    return own->free_bytes;
}

void cms_old_after_compaction(void) {
    cms_old_forget_gaps();
    FOR_EACH_REGION(region) {
        if (region->space == &generations_old && !region->head)
            give_up_end(region);
    }
}
