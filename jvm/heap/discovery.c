#include "jvm/heap/discovery.h"

#include "jvm/heap/layout.h"
#include "jvm/linker/mirror.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

Ref *discovery_pending;

static Discovery current;
// In milliseconds. The clock moves at each collection, and stamps a SoftReference when it is used.
static int64_t soft_clock;
static int64_t soft_lifetime;

void discovery_note_free_bytes(size_t bytes) {
    soft_lifetime = (int64_t)(bytes / MIB * options.soft_ref_lru_policy_ms_per_mb);
    soft_clock = (int64_t)(clock_monotonic() / 1000000);
    KNOWN_FIELD(int64_t, class_mirror(LOADED_CLASS(SoftReference)), SoftReference, clock) = soft_clock;
}

void discovery_begin(Discovery chosen) {
    current = chosen;
    FOR_EACH_WORKER(worker) {
        worker->discovery = &current;
    }
}

void discovery_end(void) {
    FOR_EACH_WORKER(worker) {
        worker->discovery = NULL;
    }
}

static bool is_kept(const Discovery *discovery, Ref reference, ReferenceStrength strength) {
    if (strength == STRENGTH_SOFT)
        return !discovery->clears_soft_references &&
               soft_clock - KNOWN_FIELD(int64_t, reference, SoftReference, timestamp) <= soft_lifetime;
    // A final reference that has been queued holds its object for the finalizer.
    return strength == STRENGTH_NONE || (strength == STRENGTH_FINAL && GET_REF(reference, Reference, next));
}

bool discovery_claim(Worker *worker, Ref reference, const Class *class) {
    const Discovery *discovery = worker->discovery;
    Ref referent = __atomic_load_n(layout_referent(reference), __ATOMIC_RELAXED);
    if (!discovery || !referent || is_kept(discovery, reference, class->strength) ||
        discovery->survivor(referent))
        return false;
    ref_list_add(&worker->discovered[class->strength], reference);
    return true;
}

size_t discovery_count(void) {
    size_t count = 0;
    FOR_EACH_WORKER(worker) {
        for (size_t i = 0; i < COUNT_OF(worker->discovered); i++)
            count += worker->discovered[i].count;
    }
    return count;
}

// Updates the references whose referents live, and leaves only the others in the list. One that the program
// has cleared since it was set aside goes too.
static void drop_the_living(RefList *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        Ref *slot = layout_referent(list->items[i]);
        if (!*slot)
            continue;
        Ref referent = current.survivor(*slot);
        if (referent)
            barrier_store(slot, referent);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

static void make_pending(RefList *list) {
    static SpinLock lock;
    if (list->count > 0) {
        for (size_t i = 1; i < list->count; i++)
            SET_REF(list->items[i - 1], Reference, discovered, list->items[i]);
        spin_lock(&lock);
        SET_REF(list->items[list->count - 1], Reference, discovered, *discovery_pending);
        root_set(discovery_pending, list->items[0]);
        spin_unlock(&lock);
    }
    ref_list_clear(list);
}

static void clear_the_dead(RefList *list) {
    drop_the_living(list);
    for (size_t i = 0; i < list->count; i++)
        *layout_referent(list->items[i]) = 0;
    make_pending(list);
}

void discovery_settle_weak(Worker *worker) {
    clear_the_dead(&worker->discovered[STRENGTH_SOFT]);
    clear_the_dead(&worker->discovered[STRENGTH_WEAK]);
    drop_the_living(&worker->discovered[STRENGTH_FINAL]);
}

bool discovery_has_finalizable(void) {
    FOR_EACH_WORKER(worker) {
        if (worker->discovered[STRENGTH_FINAL].count > 0)
            return true;
    }
    return false;
}

void discovery_resurrect(Worker *worker) {
    RefList *list = &worker->discovered[STRENGTH_FINAL];
    for (size_t i = 0; i < list->count; i++) {
        Ref reference = list->items[i], referent = *layout_referent(reference);
        worker->visitor.reference(&worker->visitor, &referent);
        barrier_store(layout_referent(reference), referent);
        SET_REF(reference, Reference, next, reference);
    }
    make_pending(list);
}

void discovery_settle_phantoms(Worker *worker) {
    clear_the_dead(&worker->discovered[STRENGTH_PHANTOM]);
}
