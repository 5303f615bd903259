// A walk over the reachable objects that shares no logic with the collectors' own trace: one core, no
// prefetching, and every reference taken as strong.
#include "jvm/heap/verify.h"

#include "jvm/heap/heap.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/marking.h"
#include "jvm/heap/space.h"
#include "jvm/heap/workers.h"
#include "jvm/linker/loader.h"
#include "kernel/panic.h"
#include "kernel/virtual.h"

#include <stdlib.h>

typedef struct {
    RootVisitor visitor;
    RefList pending;
    uint64_t **seen;  // for each region, NULL or a bit for each word; the collector's own bits may be in use
    const char *when; // NULL for a walk that checks nothing
    uint64_t collection_id;
    const char *holder; // of the slot at hand
    bool is_table;      // the holder is a RootTable
} Walk;

static _Noreturn void fail(const Walk *walk, const Ref *slot, const char *problem) {
    panic("heap verification %s GC(%llu): the slot at %p, in %s, holds %p, %s", walk->when,
          (unsigned long long)walk->collection_id, (const void *)slot, walk->holder,
          (void *)ref_object(*slot), problem);
}

static bool has_class(Ref object) {
    const Class *class = ref_class(object);
    return class && (uintptr_t) class % OBJECT_ALIGNMENT == 0 && !heap_contains(class) &&
           virtual_is_committed(class) && class->layout <= LAYOUT_LOADER && class->loader &&
           class->instance_size >= sizeof(Object);
}

// The word of `seen` that has the object's bit.
static uint64_t *seen_word(const Walk *walk, Ref object) {
    const Region *region = region_of(object);
    uint64_t **bits = &walk->seen[region - regions.table];
    if (!*bits && !(*bits = calloc(region->head ? 1 : regions.size >> CARD_SHIFT, sizeof **bits)))
        panic_out_of_memory();
    return &(*bits)[(object - region_first_ref(region)) / CARD_WORDS];
}

static bool is_seen(const Walk *walk, Ref object) {
    return *seen_word(walk, object) >> object % CARD_WORDS & 1;
}

static void check_target(const Walk *walk, const Ref *slot) {
    const char *address = (const char *)ref_object(*slot);
    if (!heap_contains(address))
        fail(walk, slot, "which is outside the heap");
    const Region *region = region_of(*slot);
    if (!region->space || address >= region->top)
        fail(walk, slot, "which is in free memory");
    if (region->head && address != region_start(region->head))
        fail(walk, slot, "which is inside a large object");
    if (region->has_unswept_dead && !marking_is_alive(*slot))
        fail(walk, slot, "which marking did not reach");
    if (is_seen(walk, *slot))
        return;
    if (!has_class(*slot))
        fail(walk, slot, "which has no class");
    if (!region->head && address + heap_object_size(*slot) > region->top)
        fail(walk, slot, "which runs past the end of its region");
}

static void check_remembered(const Walk *walk, const Ref *slot) {
    if (!ref_is_young(*slot))
        return;
    if (walk->is_table && !root_is_remembered(slot))
        fail(walk, slot, "which is young, and was not stored by root_set");
    if (heap_contains(slot) && !ref_is_young(object_ref(slot)) && barrier_cards[card_of(slot)] == CARD_CLEAN)
        fail(walk, slot, "which is young, and the card is clean");
}

static void reach(RootVisitor *visitor, Ref *slot) {
    Walk *walk = CONTAINER_OF(visitor, Walk, visitor);
    if (!*slot)
        return;
    // A dump needs the slot healed. A check leaves that to the program and the collector.
    Ref current = !barrier_is_stale(*slot) ? *slot
                  : walk->when             ? load_barrier.peek(*slot)
                                           : barrier_load(slot);
    if (current != *slot)
        slot = &current;
    if (walk->when) {
        check_target(walk, slot);
        check_remembered(walk, slot);
    }
    if (!is_seen(walk, *slot)) {
        *seen_word(walk, *slot) |= UINT64_C(1) << *slot % CARD_WORDS;
        ref_list_add(&walk->pending, *slot);
    }
}

static void reach_slots(void *walk, Ref *first, size_t count) {
    for (size_t i = 0; i < count; i++)
        reach(&((Walk *)walk)->visitor, &first[i]);
}

static void reach_table(Walk *walk, const RootTable *table, const char *name) {
    RootChunk *cursor = table->chunks;
    walk->holder = name;
    walk->is_table = true;
    root_table_visit(&cursor, &walk->visitor);
    walk->is_table = false;
}

static void walk_reachable(Walk *walk, void (*visit)(Ref object, void *argument), void *argument) {
    walk->visitor = (RootVisitor){reach, root_ignore_loader};
    if (!(walk->seen = calloc(regions.count, sizeof *walk->seen)))
        panic_out_of_memory();
    walk->holder = "a thread";
    for (JavaThread *thread = java_threads; thread; thread = thread->next)
        java_thread_visit_roots(thread, &walk->visitor);
    reach_table(walk, &roots_strong, "the strong roots");
    reach_table(walk, &roots_weak, "the weak roots");
    for (Loader *loader = loaders; loader; loader = loader->next)
        reach_table(walk, &loader->roots, "a loader");
    while (walk->pending.count > 0) {
        Ref object = walk->pending.items[--walk->pending.count];
        walk->holder = ref_class(object)->name->text;
        layout_visit(object, ref_class(object), reach_slots, walk);
        if (visit)
            visit(object, argument);
    }
    free(walk->pending.items);
    for (size_t i = 0; i < regions.count; i++)
        free(walk->seen[i]);
    free(walk->seen);
}

void heap_visit_objects(void (*visit)(Ref object, void *argument), void *argument) {
    walk_reachable(&(Walk){0}, visit, argument);
}

// What a scan of dirty cards relies on.
static void check_coverage(const Region *region, const char *when) {
    for (char *next = region_start(region); next < region->top;) {
        Ref object = object_ref(next);
        size_t size = !ref_class(object)  ? filler_size(object)
                      : has_class(object) ? heap_object_size(object)
                                          : 0;
        if (size == 0 || next + size > region->top)
            panic("heap verification %s a collection: neither an object nor a filler is at %p", when, next);
        for (size_t card = card_of(next + CARD_SIZE - 1); card_start(card) < next + size; card++)
            if (card_objects[card] != object)
                panic("heap verification %s a collection: a card does not lead to %p", when, next);
        next += size;
    }
}

void verify_heap(const char *when, uint64_t collection_id) {
    walk_reachable(&(Walk){.when = when, .collection_id = collection_id}, NULL, NULL);
    FOR_EACH_REGION(region) {
        if (region->space && region->space->has_cards && !region->head && !region->has_unswept_dead)
            check_coverage(region, when);
    }
}
