// Handlers that also gather a profile: the ways that branches go, the classes that type tests meet, and how
// often calls are made.
#include "jvm/interpreter/profile.h"
#include "jvm/interpreter/steps.h"

#define IS_BRANCH(name, traits) \
    (((traits) & (JUMPS | ENDS)) == JUMPS || OP_##name == OP_table_switch || OP_##name == OP_lookup_switch)

CALL_STEPS(counted_static, method = pc->site->call.method; pc->site->calls++)
CALL_STEPS(counted_direct, SLOWLY_IF(!receiver, slow_null_pointer); method = pc->site->call.method;
           pc->site->calls++)

#define COUNTED_CALLS(X) CALL_SHAPES(X, , counted_static) CALL_SHAPES(X, , counted_direct)

#define X(_, name, traits)                                       \
    static inline HANDLER(handle_counting_##name) {              \
        return step_##name(pc, frame, thread, dispatch_counted); \
    }
OPERATIONS(X, )
COUNTED_CALLS(X)
#undef X

ALWAYS_INLINE Value note_class(const Instruction *pc, Value *frame, JavaThread *thread, Operation operation) {
    Ref object = SLOT(b).ref;
    if (!object)
        ((Instruction *)pc)->e = true;
    else if (pc->number != SEVERAL_CLASSES && (uint32_t)pc->number != ref_object(object)->class)
        profile_note_class((Instruction *)pc, ref_class(object), frame_header(frame)->method);
    return handlers_select(operation, pc)(pc, frame, thread);
}

#define X(name)                                          \
    static HANDLER(handle_noting_##name) {               \
        return note_class(pc, frame, thread, OP_##name); \
    }
X(check_cast)
X(instance_of)
X(store_ref)
#undef X

const Handler handlers_noting_class[OPERATION_COUNT] = {[OP_check_cast] = handle_noting_check_cast,
                                                        [OP_instance_of] = handle_noting_instance_of,
                                                        [OP_store_ref] = handle_noting_store_ref};

const Handler handlers_counting_branches[] = {
#define X(_, name, traits) IS_BRANCH(name, traits) ? handle_counting_##name : NULL,
    OPERATIONS(X, )
#undef X
};

Handler handlers_counting_call(Operation call) {
    static const Handler calls[] = {
#define X(_, name, traits) handle_counting_##name,
        COUNTED_CALLS(X)
#undef X
    };
    return call <= OP_call_direct_range ? calls[call - OP_call_static_1] : handlers[call];
}
