#include "jvm/heap/references.h"

#include "jvm/heap/discovery.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/layout.h"

static Mutex pending_mutex;
static Condition has_pending;

void references_register_finalizer(JavaThread *thread, Ref object) {
    HANDLE_SCOPE(thread);
    Handle handle = handle_new(thread, object);
    CALL_KNOWN(thread, Finalizer, register, value_ref(*handle));
}

void references_notify_pending(void) {
    if (!*discovery_pending)
        return;
    mutex_lock(&pending_mutex);
    condition_broadcast(&has_pending);
    mutex_unlock(&pending_mutex);
}

static Value wait_for_pending_list(UNUSED JavaThread *thread, UNUSED Value *arguments) {
    mutex_lock(&pending_mutex);
    while (!*discovery_pending)
        condition_wait(&has_pending, &pending_mutex, DEADLINE_NEVER);
    mutex_unlock(&pending_mutex);
    return VALUE_VOID;
}

static Value has_pending_list(UNUSED JavaThread *thread, UNUSED Value *arguments) {
    return value_int(*discovery_pending != 0);
}

static Value take_pending_list(UNUSED JavaThread *thread, UNUSED Value *arguments) {
    Ref list = __atomic_exchange_n(discovery_pending, 0, __ATOMIC_ACQUIRE);
    if (satb_is_on)
        satb_log(list);
    return value_ref(list);
}

static Value refers_to(UNUSED JavaThread *thread, Value *arguments) {
    Ref reference = arguments[0].ref;
    return value_int(barrier_load_weak(layout_referent(reference), ref_class(reference)->strength, false) ==
                     arguments[1].ref);
}

// Whoever has taken the referent out has logged it, so a snapshot need not keep it.
static Value clear(UNUSED JavaThread *thread, Value *arguments) {
    plain_store(layout_referent(arguments[0].ref), 0);
    return VALUE_VOID;
}

void references_start(void) {
    static const Builtin reference[] = {
        {"waitForReferencePendingList", "()V", wait_for_pending_list},
        {"hasReferencePendingList", "()Z", has_pending_list},
        {"getAndClearReferencePendingList", "()Ljava/lang/ref/Reference;", take_pending_list},
        {"refersTo0", "(Ljava/lang/Object;)Z", refers_to},
        {"clear0", "()V", clear},
        {0},
    };
    static const Builtin comparison[] = {{"refersTo0", "(Ljava/lang/Object;)Z", refers_to}, {0}};
    builtins_register("java/lang/ref/Reference", reference);
    builtins_register("java/lang/ref/PhantomReference", comparison);
    leaves_register("java/lang/ref/Reference", comparison);
    leaves_register("java/lang/ref/PhantomReference", comparison);
    discovery_pending = root_add(&roots_strong, 0);
    if (!discovery_pending)
        fatal_at_start("No memory for the heap's roots");
}
