// The types of the locals and the operand stack at the current instruction.
#include "jvm/verifier/checker.h"

ALWAYS_INLINE bool is_assignable(Checker *checker, Type from, Type to) {
    return from == to || checker_is_assignable(checker, from, to);
}

void frame_push_slot(Checker *checker, Type type) {
    MethodState *now = &checker->now;
    VERIFY(checker, now->stack_size < now->method->max_stack, "Operand stack overflow");
    now->stack[now->stack_size++] = type;
}

Type frame_pop_slot(Checker *checker) {
    VERIFY(checker, checker->now.stack_size > 0, "Operand stack underflow");
    return checker->now.stack[--checker->now.stack_size];
}

void frame_push(Checker *checker, Type type) {
    frame_push_slot(checker, type);
    if (type_is_wide(type))
        frame_push_slot(checker, type_second_half(type));
}

static Type pop_assignable(Checker *checker, Type wanted) {
    Type found = frame_pop_slot(checker);
    if (!is_assignable(checker, found, wanted))
        checker_refuse_type(checker, "Bad type on operand stack", found, wanted);
    return found;
}

Type frame_pop(Checker *checker, Type wanted) {
    if (type_is_wide(wanted))
        pop_assignable(checker, type_second_half(wanted));
    return pop_assignable(checker, wanted);
}

// Stores and stack maps keep the halves of a long or double together, so the first speaks for both.
Type frame_load(Checker *checker, uint32_t index, Type wanted) {
    const MethodState *now = &checker->now;
    VERIFY(checker, !type_is_wide(wanted) || index + 1 < now->local_count,
           "get long/double overflows locals");
    VERIFY(checker, index < now->method->max_locals, "Local variable table overflow");
    if (!is_assignable(checker, now->locals[index], wanted))
        checker_refuse_type(checker, "Bad local variable type", now->locals[index], wanted);
    return now->locals[index];
}

void frame_store(Checker *checker, uint32_t index, Type type) {
    MethodState *now = &checker->now;
    Type *locals = now->locals;
    uint32_t last = index + type_is_wide(type);
    VERIFY(checker, last < now->method->max_locals, "Local variable table overflow");
    if (locals[index] == type)
        return;
    if (type_is_second_half(locals[index]))
        locals[index - 1] = KIND_TOP;
    if (type_is_wide(locals[last]))
        locals[last + 1] = KIND_TOP;
    locals[last] = type_second_half(type);
    locals[index] = type;
    now->local_count = MAX(now->local_count, last + 1);
    now->locals_version++;
}

static void replace(Checker *checker, Type *types, uint32_t count, Type old, Type new) {
    checker_spend(checker, count);
    for (uint32_t i = 0; i < count; i++)
        if (types[i] == old)
            types[i] = new;
}

void frame_initialize(Checker *checker, Type uninitialized, Type initialized) {
    MethodState *now = &checker->now;
    replace(checker, now->locals, now->local_count, uninitialized, initialized);
    replace(checker, now->stack, now->stack_size, uninitialized, initialized);
    now->locals_version++;
}

static uint32_t count_of(const Slots *slots) {
    return slots ? slots->count : 0;
}

static uint32_t copy_slots(Checker *checker, Type *types, const Slots *slots) {
    checker_spend(checker, count_of(slots));
    for (const Slots *slot = slots; slot; slot = slot->previous)
        types[slot->count - 1] = slot->type;
    return count_of(slots);
}

void frame_become(Checker *checker, const DeclaredFrame *frame) {
    MethodState *now = &checker->now;
    checker_spend(checker, now->local_count);
    while (now->local_count > count_of(frame->locals))
        now->locals[--now->local_count] = KIND_TOP;
    now->local_count = copy_slots(checker, now->locals, frame->locals);
    now->stack_size = copy_slots(checker, now->stack, frame->stack);
    now->is_this_uninitialized = frame->is_this_uninitialized;
    now->locals_version++;
}

static bool slots_match(Checker *checker, const Type *types, const Slots *slots) {
    checker_spend(checker, count_of(slots));
    for (; slots; slots = slots->previous)
        if (!is_assignable(checker, types[slots->count - 1], slots->type))
            return false;
    return true;
}

bool frame_locals_match(Checker *checker, DeclaredFrame *frame) {
    const MethodState *now = &checker->now;
    if (frame->matched_locals_version != now->locals_version &&
        !slots_match(checker, now->locals, frame->locals))
        return false;
    frame->matched_locals_version = now->locals_version;
    return frame->is_this_uninitialized || !now->is_this_uninitialized;
}

bool frame_matches(Checker *checker, DeclaredFrame *frame) {
    return checker->now.stack_size == count_of(frame->stack) && frame_locals_match(checker, frame) &&
           slots_match(checker, checker->now.stack, frame->stack);
}

DeclaredFrame *frame_at_target(Checker *checker, int32_t target) {
    DeclaredFrame *frame =
        (uint32_t)target < checker->now.method->code.length ? checker->now.frame_at[target] : NULL;
    VERIFY(checker, frame, "Expecting a stackmap frame at branch target %d", target);
    return frame;
}

void frame_check_branch(Checker *checker, int32_t target) {
    int32_t offset = (int32_t)(target - checker->now.bci);
    VERIFY(checker, offset > -UINT16_MAX && offset < UINT16_MAX,
           "Illegal target of jump or branch (bci %u + offset %d)", checker->now.bci, offset);
    VERIFY(checker, frame_matches(checker, frame_at_target(checker, target)),
           "Inconsistent stackmap frames at branch target %d", target);
}
