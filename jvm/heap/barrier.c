#include "jvm/heap/barrier.h"

#include "jvm/heap/layout.h"

LoadBarrier load_barrier;

Ref barrier_load_weak(const Ref *slot, ReferenceStrength strength, bool keeps_alive) {
    if (UNLIKELY(load_barrier.guards_weak))
        return load_barrier.load_weak((Ref *)slot, strength, keeps_alive);
    Ref object = barrier_load(slot);
    if (UNLIKELY(satb_is_on) && keeps_alive)
        satb_log(object);
    return object;
}

Ref barrier_load_any(Ref object, const Ref *slot) {
    if (UNLIKELY(barrier_guards_weak()) && object && slot == layout_referent(object) &&
        ref_class(object)->layout == LAYOUT_WEAK_REFERENCE)
        return barrier_load_weak(slot, ref_class(object)->strength, true);
    return barrier_load(slot);
}
