#include "jvm/collectors/cms_changes.h"

#include "jvm/collectors/generations.h"
#include "jvm/heap/concurrent.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/marking.h"

#include <stdlib.h>

enum { GROUP_SIZE = CARDS_AT_ONCE * CARD_SIZE };

typedef struct {
    _Alignas(64) RefList promoted; // pairs of a first object and a number of words
    RefList doubtful;              // see settle_doubts
} Notes;

static uint64_t *mod_union; // a bit for each card
static Notes *notes;        // by worker or by concurrent thread
static unsigned notes_count;
static size_t scanned_cards;

static size_t group_count(void) {
    return regions_bytes(regions.limit) / GROUP_SIZE;
}

void cms_changes_start(void) {
    notes_count = MAX(cpu_count(), concurrent_thread_count());
    notes = aligned_alloc(_Alignof(Notes), notes_count * sizeof *notes);
    mod_union = calloc(group_count(), sizeof *mod_union);
    if (!notes || !mod_union)
        fatal_at_start("No memory for the mod-union table");
    memset(notes, 0, notes_count * sizeof *notes);
}

static uint64_t *saved_cards_of(const char *group) {
    return &mod_union[(group - regions.start) / GROUP_SIZE];
}

// A large object without a limit is new, and will be traced whole.
static bool has_changes(const Region *region) {
    return *mark_limit_of(region_first_ref(region)) && !region_holds_primitive_array(region);
}

static void save_cards(Region *region) {
    for (char *group = region_start(region); group < region->top; group += GROUP_SIZE)
        *saved_cards_of(group) |= cards_equal_to(card_of(group), CARD_DIRTY);
}

void cms_changes_save_cards(void) {
    workers_run_on_regions(has_changes, save_cards);
}

// Other workers may be promoting into the same cards.
static void set_marks(const char *start, const char *end, bool is_marked) {
    for (size_t word = object_ref(start), last = (uintptr_t)end >> REF_SHIFT, count; word < last;
         word += count) {
        count = MIN(last - word, CARD_WORDS - word % CARD_WORDS);
        uint64_t *marks = &mark_bits[word / CARD_WORDS], bits = low_bits(count) << word % CARD_WORDS;
        if (count == CARD_WORDS)
            *marks = is_marked ? bits : 0;
        else if (is_marked)
            __atomic_fetch_or(marks, bits, __ATOMIC_RELAXED);
        else
            __atomic_fetch_and(marks, ~bits, __ATOMIC_RELAXED);
    }
}

static void add_note(const Worker *worker, const char *start, const char *end) {
    RefList *list = &notes[worker_index(worker)].promoted;
    ref_list_add(list, object_ref(start));
    ref_list_add(list, (end - start) >> REF_SHIFT);
}

void cms_changes_note_promoted(const Worker *worker, const char *start, const char *end) {
    set_marks(start, end, true);
    add_note(worker, start, end);
}

// The note that has the stretch is one of the last.
void cms_changes_note_unused(const Worker *worker, const char *start, const char *end) {
    const RefList *list = &notes[worker_index(worker)].promoted;
    Ref *note = list->items + list->count - 2;
    while (object_ref(start) - note[0] >= note[1])
        note -= 2;
    const char *noted_end = field_address(note[0], (size_t)note[1] << REF_SHIFT);
    note[1] = object_ref(start) - note[0];
    if (end < noted_end)
        add_note(worker, end, noted_end);
    set_marks(start, end, false);
}

void cms_changes_note_large_objects(void) {
    FOR_EACH_REGION(region) {
        if (region->space != &generations_old || *mark_limit_of(region_first_ref(region)))
            continue;
        marking_set_limit(region, region_end(region));
        if (region->head == region)
            add_note(workers.all, region_start(region), region_start(region));
    }
}

// Returns how many words it has covered. A large object is left to the marker, which can take it in pieces.
static size_t scan_last_promoted(RefList *list, unsigned index) {
    size_t words = list->items[--list->count];
    Ref first = list->items[--list->count];
    if (list->count > 0)
        __builtin_prefetch(ref_object(list->items[list->count - 2]));
    if (*region_flags_of(first) & REGION_LARGE)
        marking_visit_slots(marking_worker(index), &first, 1);
    else
        marking_visit_objects(marking_worker(index), field_address(first, 0),
                              field_address(first, words << REF_SHIFT));
    return words;
}

// Returns the object's words.
ALWAYS_INLINE size_t rescan_object(Ref object, SlotWindow *window, unsigned index) {
    const Class *class = ref_class(object);
    layout_visit_strong(object, class, layout_visit_clipped, window);
    if (UNLIKELY(class->layout == LAYOUT_WEAK_REFERENCE) &&
        !marking_is_alive(plain_load(layout_referent(object))))
        ref_list_add(&notes[index].doubtful, object);
    return layout_size(object, class) >> REF_SHIFT;
}

// An unmarked object needs no look, since the marker has yet to come to it, if it ever does.
static void rescan_marked(const Region *region, char *start, char *end, unsigned index) {
    SlotWindow window = {(Ref *)start, (Ref *)end, marking_visit_slots, marking_worker(index)};
    if (region->head) {
        if (mark_bits_test(region_first_ref(region->head)))
            rescan_object(region_first_ref(region->head), &window, index);
        return;
    }
    size_t first = object_ref(start), last = (uintptr_t)end >> REF_SHIFT;
    for (size_t word = first; (word = mark_bits_find(word, last, true)) < last;) {
        size_t object = word == first ? card_objects[card_of(start)] : word;
        word = object + rescan_object(object, &window, index);
    }
}

// The fence pairs with the barrier, which stores the reference and then the card: either the scan sees the
// reference, or the card is dirty again.
static uint64_t take_changed_cards(char *group) {
    uint64_t dirty = cards_equal_to(card_of(group), CARD_DIRTY), saved = *saved_cards_of(group);
    for (uint64_t left = dirty; left; left &= left - 1)
        __atomic_store_n(&barrier_cards[card_of(group) + __builtin_ctzll(left)], CARD_PRECLEANED,
                         __ATOMIC_RELAXED);
    if (dirty)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (saved)
        *saved_cards_of(group) = 0;
    return dirty | saved;
}

// Returns the number of cards.
static size_t rescan_group(const Region *region, char *group, unsigned index) {
    size_t count = 0;
    uint64_t changed = take_changed_cards(group);
    for (uint64_t left = changed & ~(changed << 1); left; left &= left - 1)
        __builtin_prefetch(group + (size_t)__builtin_ctzll(left) * CARD_SIZE);
    while (changed) {
        size_t first = __builtin_ctzll(changed);
        uint64_t beyond = changed + (changed & -changed); // the carry runs to the end of the run
        size_t end = beyond ? (size_t)__builtin_ctzll(beyond) : CARDS_AT_ONCE;
        rescan_marked(region, group + first * CARD_SIZE, group + end * CARD_SIZE, index);
        count += end - first;
        changed &= beyond;
    }
    return count;
}

static void preclean_region(Region *region, unsigned thread) {
    size_t count = 0;
    for (char *group = region_start(region); group < region_end(region) && concurrent_poll();
         group += GROUP_SIZE)
        count += rescan_group(region, group, thread);
    __atomic_fetch_add(&scanned_cards, count, __ATOMIC_RELAXED);
}

size_t cms_changes_preclean(void) {
    size_t words = 0;
    for (unsigned i = 0; i < notes_count; i++)
        while (concurrent_poll() && notes[i].promoted.count > 0)
            words += scan_last_promoted(&notes[i].promoted, 0);
    scanned_cards = 0;
    concurrent_run_on_regions(has_changes, preclean_region);
    return scanned_cards + words / CARD_WORDS;
}

static bool is_young(const Region *region) {
    return region->space->is_young;
}

static void rescan_regions(Worker *worker) {
    unsigned index = worker_index(worker);
    while (notes[index].promoted.count > 0)
        scan_last_promoted(&notes[index].promoted, index);
    for (Region *region; (region = workers_claim_region());) {
        if (is_young(region))
            marking_visit_region(marking_worker(index), region);
        else
            for (char *group = region_start(region); group < region_end(region); group += GROUP_SIZE)
                rescan_group(region, group, index);
    }
}

void cms_changes_scan_young(void) {
    workers_select_regions(is_young);
    workers_run(rescan_regions);
}

static int compare_refs(const void *left, const void *right) {
    return (*(const Ref *)left > *(const Ref *)right) - (*(const Ref *)left < *(const Ref *)right);
}

// A marked Reference with an unmarked referent has usually been set aside by the marker. If not, it was
// traced before its constructor had run, and its referent is kept for this cycle.
static void settle_doubts(void) {
    RefList *doubtful = &notes[0].doubtful, discovered = {0};
    for (unsigned i = 1; i < notes_count; i++)
        ref_list_move(doubtful, &notes[i].doubtful);
    if (doubtful->count == 0)
        return;
    qsort(doubtful->items, doubtful->count, sizeof(Ref), compare_refs);
    for (unsigned i = 0; i < concurrent_thread_count(); i++) {
        const Worker *marker = marking_worker(i);
        for (const RefList *list = marker->discovered;
             list < marker->discovered + COUNT_OF(marker->discovered); list++)
            for (size_t j = 0; j < list->count; j++)
                if (bsearch(&list->items[j], doubtful->items, doubtful->count, sizeof(Ref), compare_refs))
                    ref_list_add(&discovered, list->items[j]);
    }
    ref_list_add(&discovered, 0); // so that it has items
    qsort(discovered.items, discovered.count, sizeof(Ref), compare_refs);
    for (size_t i = 0; i < doubtful->count; i++)
        if (!bsearch(&doubtful->items[i], discovered.items, discovered.count, sizeof(Ref), compare_refs))
            marking_visit_slots(marking_worker(0), layout_referent(doubtful->items[i]), 1);
    free(discovered.items);
}

static bool needs_rescan(const Region *region) {
    return is_young(region) || has_changes(region);
}

static void clear_notes(void) {
    for (unsigned i = 0; i < notes_count; i++) {
        ref_list_clear(&notes[i].promoted);
        ref_list_clear(&notes[i].doubtful);
    }
}

void cms_changes_rescan(void) {
    cms_changes_note_large_objects();
    workers_select_regions(needs_rescan);
    workers_run(rescan_regions);
    settle_doubts();
    clear_notes();
}

void cms_changes_forget(void) {
    memset(mod_union, 0, group_count() * sizeof *mod_union);
    clear_notes();
}
