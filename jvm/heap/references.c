#include "jvm/heap/references.h"

#include "jvm/heap/discovery.h"
#include "jvm/heap/fatal.h"
#include "jvm/linker/well_known.h"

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
    return value_ref(__atomic_exchange_n(discovery_pending, 0, __ATOMIC_RELAXED));
}

static Value refers_to(UNUSED JavaThread *thread, Value *arguments) {
    return value_int(GET_REF(arguments[0].ref, Reference, referent) == arguments[1].ref);
}

static Value clear(UNUSED JavaThread *thread, Value *arguments) {
    SET_REF(arguments[0].ref, Reference, referent, 0);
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
    static const Builtin phantom_reference[] = {{"refersTo0", "(Ljava/lang/Object;)Z", refers_to}, {0}};
    builtins_register("java/lang/ref/Reference", reference);
    builtins_register("java/lang/ref/PhantomReference", phantom_reference);
    discovery_pending = root_add(&roots_strong, 0);
    if (!discovery_pending)
        fatal_at_start("No memory for the heap's roots");
}
