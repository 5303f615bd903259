// Handlers for a collector with a snapshot or load barrier. They stand in for those of the operations that
// touch a reference in the heap, alone and in pairs, so that other collectors pay nothing for them.
#include "jvm/interpreter/steps.h"

#define FIELD_SLOT() ((Ref *)field_address(SLOT(b).ref, (uint32_t)pc->number))
#define ELEMENT_SLOT() (ARRAY_ELEMENTS(Ref, SLOT(b).ref) + (uint32_t)SLOT(c).i)

// A step that made a call would save registers on its quick path too, so these jump here for it.

#define LOAD_FULLY(name, slot)                                      \
    static __attribute__((noinline)) HANDLER(name) {                \
        SLOT(a) = value_ref(barrier_load_any(SLOT(b).ref, (slot))); \
        return dispatch(pc + 1, frame, thread);                     \
    }
LOAD_FULLY(get_fully, FIELD_SLOT())
LOAD_FULLY(load_fully, ELEMENT_SLOT())

static __attribute__((noinline)) HANDLER(put_fully) {
    barrier_store(FIELD_SLOT(), SLOT(a).ref);
    return dispatch(pc + 1, frame, thread);
}

STEP(guarded_get_ref) {
    NON_NULL(object);
    Ref value = plain_load(FIELD_SLOT());
    if (UNLIKELY(barrier_is_stale(value)))
        return get_fully(pc, frame, thread);
    PRODUCE(value_ref(value));
}

STEP(guarded_load_ref) {
    ELEMENT(element, TYPE_REFERENCE);
    Ref value = plain_load(element);
    if (UNLIKELY(barrier_is_stale(value)))
        return load_fully(pc, frame, thread);
    PRODUCE(value_ref(value));
}

STEP(guarded_put_ref) {
    if (UNLIKELY(satb_is_on) && SLOT(b).ref)
        return put_fully(pc, frame, thread);
    return step_put_ref(pc, frame, thread, next);
}

static HANDLER(handle_get_referent) {
    if (UNLIKELY(barrier_guards_weak()) && SLOT(b).ref)
        return get_fully(pc, frame, thread);
    return step_guarded_get_ref(pc, frame, thread, dispatch);
}

static HANDLER(handle_store_ref) {

    if (UNLIKELY(satb_is_on) && SLOT(b).ref && (uint32_t)SLOT(c).i < (uint32_t)array_length(SLOT(b).ref))
        barrier_before_store(ELEMENT_SLOT());
    return step_store_ref(pc, frame, thread, dispatch);
}

static HANDLER(handle_put_any) {
    if (pc->d == TYPE_REFERENCE && SLOT(b).ref)
        barrier_before_store(FIELD_SLOT());
    return step_put_any(pc, frame, thread, dispatch);
}

static HANDLER(handle_raw_get_ref) {
    SLOT(a) = value_ref(barrier_load_any(SLOT(b).ref, RAW_ADDRESS()));
    return dispatch(pc + 1, frame, thread);
}

#define RAW_WRITE(name, before)                          \
    static HANDLER(handle_##name) {                      \
        before(RAW_ADDRESS());                           \
        return step_##name(pc, frame, thread, dispatch); \
    }
RAW_WRITE(raw_put_ref, barrier_before_store)
RAW_WRITE(raw_compare_and_set_ref, barrier_before_update)
RAW_WRITE(raw_exchange_ref, barrier_before_update)

// The frequent operations among them, each alone, before another, and after one.

#define GUARDED_OPERATIONS(X) X(get_ref) X(load_ref) X(put_ref)

ALWAYS_INLINE Value guarded_step(Operation operation, const Instruction *pc, Value *frame, JavaThread *thread,
                                 Handler next) {
    switch (operation) {
    case OP_get_ref: return step_guarded_get_ref(pc, frame, thread, next);
    case OP_load_ref: return step_guarded_load_ref(pc, frame, thread, next);
    default: return step_guarded_put_ref(pc, frame, thread, next);
    }
}

#define IS_GUARDED(operation) \
    ((operation) == OP_get_ref || (operation) == OP_load_ref || (operation) == OP_put_ref)
#define TAKE_STEP(name, next)                                                 \
    (IS_GUARDED(OP_##name) ? guarded_step(OP_##name, pc, frame, thread, next) \
                           : step_##name(pc, frame, thread, next))

#define CONTINUATION(_, name, traits)     \
    ALWAYS_INLINE HANDLER(then_##name) {  \
        return TAKE_STEP(name, dispatch); \
    }
SECOND_OPERATIONS(CONTINUATION, )

#define BEFORE(guarded, other, traits)           \
    static HANDLER(guarded##_before_##other) {   \
        return TAKE_STEP(guarded, then_##other); \
    }
#define AFTER(guarded, other, traits)            \
    static HANDLER(guarded##_after_##other) {    \
        return TAKE_STEP(other, then_##guarded); \
    }
#define X(name)                                \
    static HANDLER(handle_##name) {            \
        return then_##name(pc, frame, thread); \
    }                                          \
    SECOND_OPERATIONS(BEFORE, name) FREQUENT_OPERATIONS(AFTER, name)
GUARDED_OPERATIONS(X)
#undef X

#define BEFORE_ENTRY(guarded, other, traits) guarded##_before_##other,
#define AFTER_ENTRY(guarded, other, traits) guarded##_after_##other,
#define X(name)                                                                     \
    static const Handler name##_before[] = {SECOND_OPERATIONS(BEFORE_ENTRY, name)}; \
    static const Handler name##_after[] = {FREQUENT_OPERATIONS(AFTER_ENTRY, name)};
GUARDED_OPERATIONS(X)
#undef X

// A snapshot alone leaves loads as they are.
static bool needs_guard(Operation operation) {
    return operation == OP_put_ref || (IS_GUARDED(operation) && barrier_kind & BARRIER_LOAD);
}

static bool reads_referent(Operation operation, const Instruction *instruction) {
    return operation == OP_get_ref && instruction->e == READS_REFERENT;
}

Handler handlers_with_barriers(Operation operation, const Instruction *instruction) {
    if (reads_referent(operation, instruction))
        return handle_get_referent;
#define CASE(name) \
    case OP_##name: return handle_##name;
    switch (IS_GUARDED(operation) && !needs_guard(operation) ? OPERATION_COUNT : operation) {
        GUARDED_OPERATIONS(CASE)
        CASE(store_ref)
        CASE(put_any)
        CASE(raw_get_ref)
        CASE(raw_put_ref)
        CASE(raw_compare_and_set_ref)
        CASE(raw_exchange_ref)
    default: return handlers[operation];
    }
}

Handler handlers_fuse_with_barriers(Operation first, Operation second, const Instruction *pair) {
    if (reads_referent(first, &pair[0]) || reads_referent(second, &pair[1]))
        return NULL;
    Handler plain = handlers_fuse(first, second);
#define X(name)                                              \
    if (plain && first == OP_##name && needs_guard(first))   \
        return name##_before[second];                        \
    if (plain && second == OP_##name && needs_guard(second)) \
        return name##_after[first];
    GUARDED_OPERATIONS(X)
#undef X
    return plain;
}
