#include "jvm/collectors/z/weak.h"

#include "jvm/collectors/z/director.h"
#include "jvm/collectors/z/mark.h"
#include "jvm/compiler/code_cache.h"
#include "jvm/heap/discovery.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/metaspace.h"
#include "jvm/heap/references.h"
#include "jvm/linker/class_log.h"
#include "jvm/linker/loader.h"

// The weakest kind of place whose unmarked objects are known to be lost to it.
static volatile ReferenceStrength decided;

// The collector may clear the slot and then mark the object for its finalizer, or reuse its region. Looking
// at the slot again rules that out.
Ref z_weak_load(Ref *slot, ReferenceStrength strength, bool keeps_alive) {
    bool is_decided = strength <= decided && strength != STRENGTH_NONE;
    Ref object = barrier_load(slot);
    if (is_decided) {
        bool is_alive = z_is_alive(object);
        return is_alive && __atomic_load_n(slot, __ATOMIC_SEQ_CST) == object ? object : 0;
    }
    if (keeps_alive && satb_is_on)
        satb_log(object);
    return object;
}

void z_weak_begin(void) {
    decided = STRENGTH_NONE;
    load_barrier.guards_weak = true;
}

void z_weak_end(void) {
    load_barrier.guards_weak = false;
}

static bool has_dead_referent(Ref reference) {
    return !z_is_alive(plain_load(layout_referent(reference)));
}

static void drop_living_finals(unsigned thread) {
    RefList *list = &z_markers[thread].discovered[STRENGTH_FINAL];
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++, z_poll())
        if (has_dead_referent(list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

void z_weak_drop_living_finals(void) {
    concurrent_run(drop_living_finals);
}

bool z_weak_end_marking(void) {
    bool has_finalizable = false;
    for (unsigned i = 0; i < concurrent_thread_count(); i++)
        has_finalizable |= z_markers[i].discovered[STRENGTH_FINAL].count > 0;
    decided = has_finalizable ? STRENGTH_WEAK : STRENGTH_PHANTOM;
    if (has_finalizable)
        z_mark_suspend();
    else
        satb_turn_off(false);
    return has_finalizable;
}

// The Reference Handler may take the list at any moment.
static void make_pending(Ref first, Ref last) {
    Ref rest = __atomic_load_n(discovery_pending, __ATOMIC_RELAXED);
    do
        plain_store(field_address(last, OFFSET_OF(Reference, discovered)), rest);
    while (!__atomic_compare_exchange_n(discovery_pending, &rest, first, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED));
}

// Empties the list, and hands those references to the Reference Handler that `settle` says to.
static void process(RefList *list, bool (*settle)(Ref reference)) {
    Ref first = 0, last = 0;
    for (size_t i = 0; i < list->count; i++, z_poll()) {
        if (!settle(list->items[i]))
            continue;
        SET_REF(list->items[i], Reference, discovered, first);
        first = list->items[i];
        last = last ?: first;
    }
    if (first)
        make_pending(first, last);
    ref_list_clear(list);
}

// False if its object is alive, or if the program has cleared it.
static bool clear_if_dead(Ref *slot) {
    Ref object = plain_load(slot);
    return !z_is_alive(object) &&
           __atomic_compare_exchange_n(slot, &object, 0, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

static bool clear_dead_referent(Ref reference) {
    return clear_if_dead(layout_referent(reference));
}

// Marking is suspended, so each is judged by the first marking alone.
static bool resurrect_if_dead(Ref reference) {
    if (!has_dead_referent(reference))
        return false;
    z_mark_add(&(Ref){plain_load(layout_referent(reference))}, 1);
    SET_REF(reference, Reference, next, reference);
    return true;
}

static void clear_soft_and_weak(unsigned thread) {
    process(&z_markers[thread].discovered[STRENGTH_SOFT], clear_dead_referent);
    process(&z_markers[thread].discovered[STRENGTH_WEAK], clear_dead_referent);
}

static void resurrect(unsigned thread) {
    process(&z_markers[thread].discovered[STRENGTH_FINAL], resurrect_if_dead);
}

static void clear_phantoms(unsigned thread) {
    process(&z_markers[thread].discovered[STRENGTH_PHANTOM], clear_dead_referent);
}

// A finalizer may run as soon as its reference is pending, and must find the referent.
void z_weak_process_references(void) {
    concurrent_run(clear_soft_and_weak);
    if (decided == STRENGTH_WEAK) {
        decided = STRENGTH_NONE;
        concurrent_run(resurrect);
        z_mark_resume();
    }
}

static void clear_weak_root(UNUSED RootVisitor *visitor, Ref *slot) {
    clear_if_dead(slot);
    z_poll();
}

// All dying code goes first, because a thread that stops the world may read what any code refers to.
static void unload_classes(void) {
    Loader *dying = loaders_unlink_dead();
    for (Loader *loader = dying; loader; loader = loader->next, z_poll())
        if (loader->has_compiled_code)
            code_cache_free_code_of(loader);
    for (Loader *next; dying; dying = next, z_poll()) {
        next = dying->next;
        loader_destroy(dying);
    }
    metaspace_after_collection();
    class_log_write_unloads();
}

void z_weak_process_phantoms(void) {
    concurrent_run(clear_phantoms);
    root_table_visit_running(&roots_weak, &(RootVisitor){.reference = clear_weak_root});
    unload_classes();
    references_notify_pending();
}
