// Exception handlers (JVMS 4.10.1.6): each instruction that one covers must suit its frame. Only those that
// cover the current instruction are looked at, and only when the locals have changed.
#include "jvm/verifier/checker.h"

void handlers_prepare(Checker *checker) {
    MethodState *now = &checker->now;
    const Method *method = now->method;
    if (method->handler_count == 0)
        return;
    now->first_starting = CHECKER_NEW(checker, &now->arena, uint16_t, method->code.length);
    now->next_starting = CHECKER_NEW(checker, &now->arena, uint16_t, method->handler_count + 1);
    now->active = CHECKER_NEW(checker, &now->arena, uint16_t, method->handler_count);
    for (unsigned number = method->handler_count; number > 0; number--) {
        uint16_t *first = &now->first_starting[method->handlers[number - 1].start];
        now->next_starting[number] = *first;
        *first = number;
    }
}

static void activate(Checker *checker, uint16_t number) {
    MethodState *now = &checker->now;
    uint32_t at = now->active_count++;
    for (; at > 0 && now->active[at - 1] > number; at--)
        now->active[at] = now->active[at - 1];
    now->active[at] = number;
    now->handlers_version = 0;
    checker_spend(checker, now->active_count - at);
}

void handlers_arrive(Checker *checker) {
    const MethodState *now = &checker->now;
    if (now->first_starting)
        for (uint16_t number = now->first_starting[now->bci]; number; number = now->next_starting[number])
            activate(checker, number);
}

static void check_handler(Checker *checker, const ExceptionHandler *handler) {
    Type caught = handler->catch_type_index ? checker_class_type(checker, handler->catch_type_index)
                                            : checker->throwable_type;
    VERIFY(checker, checker->now.method->max_stack > 0, "Operand stack overflow");
    DeclaredFrame *frame = frame_at_target(checker, handler->handler);
    VERIFY(checker,
           frame->stack && frame->stack->count == 1 && frame_locals_match(checker, frame) &&
               checker_is_assignable(checker, caught, frame->stack->type),
           "Stack map does not match the one at exception handler %u", handler->handler);
}

void handlers_check(Checker *checker) {
    MethodState *now = &checker->now;
    if (now->active_count == 0 || now->handlers_version == now->locals_version)
        return;
    now->handlers_version = now->locals_version;
    checker_spend(checker, now->active_count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < now->active_count; i++) {
        const ExceptionHandler *handler = &now->method->handlers[now->active[i] - 1];
        if (now->bci < handler->end) {
            check_handler(checker, handler);
            now->active[kept++] = now->active[i];
        }
    }
    now->active_count = kept;
}
