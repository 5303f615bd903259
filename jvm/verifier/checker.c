// Type checking a class: each method's tables, and then its code from top to bottom.
#include "jvm/verifier/checker.h"

#include "jvm/classfile/debug_tables.h"
#include "jvm/threads/java_thread.h"

#include <string.h>

// Comparing frames can take time cubic in a method's size: instructions, by handlers, by locals. A limit
// that grows with the size keeps it linear, and lies far above what compilers' output needs.
enum { STEPS_PER_BYTE = 4096 };
enum { METHOD_ROOM_SIZE = 4000 }; // enough for most

void checker_spend(Checker *checker, uint32_t steps) {
    checker->now.steps += steps;
    VERIFY(checker, checker->now.steps <= checker->now.step_limit, "Method is too complex to verify");
    java_thread_poll(checker->thread);
}

static void find_instructions(Checker *checker, MethodState *now) {
    Bytes code = now->method->code;
    uint32_t length;
    for (now->bci = 0; now->bci < code.length; now->bci += length) {
        length = bytecode_length(code, now->bci);
        VERIFY(checker, length > 0, "Bad instruction");
        now->starts_instruction[now->bci] = true;
    }
    now->starts_instruction[code.length] = true; // where a range may end
    now->bci = 0;
}

static void check_boundary(Checker *checker, uint32_t bci, const char *what, unsigned shown) {
    if (!checker->now.starts_instruction[bci])
        checker_refuse_format(checker, "Illegal %s %u", what, shown);
}

static void check_handler_table(Checker *checker, const Method *method) {
    for (unsigned i = 0; i < method->handler_count; i++) {
        ExceptionHandler entry = method->handlers[i];
        check_boundary(checker, entry.start, "exception table start_pc", entry.start);
        check_boundary(checker, entry.end, "exception table end_pc", entry.end);
        check_boundary(checker, entry.handler, "exception table handler_pc", entry.handler);
        VERIFY(checker,
               !entry.catch_type_index ||
                   checker_is_assignable(checker, checker_class_type(checker, entry.catch_type_index),
                                         checker->throwable_type),
               "Catch type is not a subclass of Throwable in exception handler %u", entry.handler);
    }
}

static void check_variable_table(Checker *checker, const Method *method) {
    DebugTable table = debug_table_open(method, ATTRIBUTE_LocalVariableTable);
    for (const uint8_t *entry; (entry = debug_table_next(&table));) {
        LocalVariable local = local_variable_at(entry);
        check_boundary(checker, local.start, "local variable table start_pc", local.start);
        check_boundary(checker, local.start + local.length, "local variable table length", local.length);
    }
}

static void arrive(Checker *checker, bool falls_through) {
    DeclaredFrame *frame = checker->now.frame_at[checker->now.bci];
    if (!frame) {
        VERIFY(checker, falls_through, "Expecting a stack map frame");
        return;
    }
    VERIFY(checker, !falls_through || frame_matches(checker, frame),
           "Instruction type does not match stack map");
    frame_become(checker, frame);
}

static void check_code(Checker *checker, MethodState *now) {
    Bytes code = now->method->code;
    bool falls_through = true;
    for (now->bci = 0; now->bci < code.length; now->bci += now->instruction.length) {
        bytecode_decode(code, now->bci, &now->instruction);
        arrive(checker, falls_through);
        handlers_arrive(checker);
        // A handler sees the locals as they were before the instruction.
        bool is_store =
            now->instruction.opcode >= JVM_OPC_istore && now->instruction.opcode <= JVM_OPC_astore;
        if (is_store)
            handlers_check(checker);
        falls_through = instruction_check(checker);
        if (!is_store)
            handlers_check(checker);
    }
    VERIFY(checker, !falls_through, "Control flow falls through code end");
}

static void check_method(Checker *checker, const Method *method) {
    MethodState *now = &checker->now;
    Bytes stack_map =
        attributes_find(method->holder, method_code_attributes(method), ATTRIBUTE_StackMapTable);
    size_t size = method->code.length + stack_map.length + method->handler_count * sizeof(ExceptionHandler);
    char *room = checker->method_room;
    *now = (MethodState){.method = method,
                         .arena = {.top = room, .end = room + METHOD_ROOM_SIZE},
                         .step_limit = STEPS_PER_BYTE * size};
    now->locals = CHECKER_NEW(checker, &now->arena, Type, method->max_locals + method->max_stack);
    now->stack = now->locals + method->max_locals;
    now->frame_at = CHECKER_NEW(checker, &now->arena, DeclaredFrame *, method->code.length);
    now->starts_instruction = CHECKER_NEW(checker, &now->arena, bool, method->code.length + 1);
    find_instructions(checker, now);
    check_handler_table(checker, method);
    handlers_prepare(checker);
    check_variable_table(checker, method);
    DeclaredFrame entry = stack_map_read(checker, stack_map);
    frame_become(checker, &entry);
    check_code(checker, now);
    memset(room, 0, now->arena.chunks ? METHOD_ROOM_SIZE : (size_t)(now->arena.top - room));
    arena_destroy(&now->arena);
}

static void check_methods(Checker *checker, const Class *class) {
    checker->class_types = CHECKER_NEW(checker, &checker->arena, Type, class->pool.count);
    checker->signatures = CHECKER_NEW(checker, &checker->arena, const Signature *, class->pool.count);
    checker->method_room = CHECKER_NEW(checker, &checker->arena, char, METHOD_ROOM_SIZE);
    checker->this_type = type_named(class->name);
    checker->object_type = checker_named_type(checker, "java/lang/Object");
    checker->string_type = checker_named_type(checker, "java/lang/String");
    checker->throwable_type = checker_named_type(checker, "java/lang/Throwable");
    for (unsigned i = 0; i < class->method_count; i++)
        if (class->methods[i].code.data)
            check_method(checker, &class->methods[i]);
}

// Apart from its caller, whose variables longjmp would leave indeterminate.
__attribute__((noinline)) static bool try_check_methods(Checker *checker) {
    if (setjmp(checker->refusal.exit))
        return false;
    check_methods(checker, checker->class);
    return true;
}

bool checker_check_class(JavaThread *thread, Class *class, ClassError *error) {
    Checker checker = {.thread = thread, .class = class, .pool = &class->pool, .refusal.error = error};
    bool is_accepted = try_check_methods(&checker);
    checker_release_names(&checker);
    arena_destroy(&checker.now.arena);
    arena_destroy(&checker.arena);
    return is_accepted;
}
