// Machine code for classes, allocation and locks.
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/threads/monitor.h"

static void emit_class_of(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    Register object = use_register(generator, node->inputs[0]);
    Place class = in_object(object, offsetof(Object, class));
    if (node->input_count == 1) {
        if (!defer_load(generator, node, TYPE_INT, class))
            emit_simple(generator, node, X86_LOAD, class);
        return;
    }
    Register result = take_register(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    emit_move(generator, in_register(result), node->inputs[1]);
    assemble(assembler, X86_TEST, object, in_register(object));
    assemble_jump(assembler, IF_EQUAL, done);
    assemble(assembler, X86_LOAD, result, class);
    assembler_bind(assembler, done);
    define(generator, node, result);
}

// Leaves rax just past the interface's row.
static void search_itable(Generator *generator, Register class, Register interface, CodeLabel missing) {
    Assembler *assembler = &generator->assembler;
    CodeLabel next = assembler_new_label(assembler);
    assemble(assembler, X86_LOAD, RCX, memory_at(class, offsetof(Class, itable_length)));
    assemble_move(assembler, in_register(RAX), memory_at(class, offsetof(Class, itable)));
    assembler_bind(assembler, next);
    assemble_arithmetic(assembler, X86_SUB, in_register(RCX), 1);
    assemble_jump(assembler, IF_BELOW, missing);
    assemble(assembler, X86_CMP | WIDE, interface, memory_at(RAX, offsetof(ItableRow, interface)));
    assemble(assembler, X86_LEA | WIDE, RAX, memory_at(RAX, sizeof(ItableRow)));
    assemble_jump(assembler, IF_NOT_EQUAL, next);
}

static void emit_itable_row(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    Register class = use_register(generator, node->inputs[0]);
    Register interface = use_register(generator, node->inputs[1]);
    Register result = take_register(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    assemble_constant(assembler, result, 0);
    search_itable(generator, class, interface, done);
    assemble_move(assembler, in_register(result),
                  memory_at(RAX, (int32_t)offsetof(ItableRow, methods) - (int32_t)sizeof(ItableRow)));
    assembler_bind(assembler, done);
    define(generator, node, result);
}

// For a supertype that is not in the display, and is not the class itself.
static void emit_slow_subtype_test(Generator *generator, const Node *node, Register super, CodeLabel no) {
    ASSEMBLE_WITH(generator, X86_UNARY, VARIANT_TEST, memory_at(super, offsetof(Class, access)),
                  JVM_ACC_INTERFACE, sizeof(int32_t));
    assemble_jump(&generator->assembler, IF_NOT_EQUAL, no);
    emit_runtime_call(generator, node, runtime_is_subtype, 0);
}

// As class_is_subtype does. Only an array of interfaces or a very deep class needs the runtime's answer.
static void emit_subtype_test(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    Register class = use_register(generator, node->inputs[0]);
    Register super = use_register(generator, node->inputs[1]);
    Register result = take_register(generator, node);
    bool is_interface =
        node_is_constant(node->inputs[1]) && class_is_interface((Class *)node->inputs[1]->number);
    CodeLabel yes = assembler_new_label(assembler), no = assembler_new_label(assembler), missing = no;
    assemble_constant(assembler, result, false);
    if (!is_interface) {
        missing = begin_slow_path(generator);
        emit_slow_subtype_test(generator, node, super, no);
        assemble(assembler, X86_LOAD, result, in_register(RAX));
        end_slow_path(generator, no);
        assemble(assembler, X86_MOVZX_BYTE, RAX, memory_at(super, offsetof(Class, display_index)));
        assemble(assembler, X86_CMP | WIDE, super, memory_indexed(class, RAX, 3, offsetof(Class, display)));
        assemble_jump(assembler, IF_EQUAL, yes);
        assemble_arithmetic(assembler, X86_CMP, in_register(RAX), CLASS_NOT_IN_DISPLAY);
        assemble_jump(assembler, IF_NOT_EQUAL, no);
    }
    assemble(assembler, X86_CMP | WIDE, super, in_register(class));
    assemble_jump(assembler, IF_EQUAL, yes);
    search_itable(generator, class, super, missing);
    assembler_bind(assembler, yes);
    assemble_constant(assembler, result, true);
    assembler_bind(assembler, no);
    define(generator, node, result);
}

// As object_identity_hash does.
static void emit_identity_hash(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    Register object = use_register(generator, node->inputs[0]);
    Register result = take_register(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel unset = begin_slow_path(generator);
    emit_runtime_call(generator, node, runtime_identity_hash, 0);
    assemble(assembler, X86_LOAD, result, in_register(RAX));
    end_slow_path(generator, done);
    assemble(assembler, X86_LOAD, result, in_object(object, offsetof(Object, status)));
    assemble_with(assembler, X86_SHIFT_BY_NUMBER, VARIANT_SHR, in_register(result), STATUS_HASH_SHIFT, 1);
    assemble_jump(assembler, IF_EQUAL, unset);
    assembler_bind(assembler, done);
    define(generator, node, result);
}

// Zero for an array whose length is not a small constant.
static int32_t fixed_size(const Node *allocation) {
    const Class *class = (const Class *)allocation->inputs[0]->number;
    if (allocation->kind == NODE_NEW_INSTANCE)
        return (int32_t) class->instance_size;
    const Node *length = allocation->inputs[1];
    return node_is_constant(length) && length->number <= UINT16_MAX
               ? (int32_t)array_size(class, (uint32_t)length->number)
               : 0;
}

// Leaves the end of the object that would start at `start` in rax. A negative length counts as a huge one.
static void emit_object_end(Generator *generator, const Node *node, Register start, Register length) {
    const Class *class = (const Class *)node->inputs[0]->number;
    if (length == NO_REGISTER)
        return ASSEMBLE(generator, X86_LEA | WIDE, RAX, memory_at(start, fixed_size(node)));
    ASSEMBLE(generator, X86_LEA | WIDE, RAX,
             memory_indexed(start, length, class->element_shift,
                            (int32_t) class->instance_size + OBJECT_ALIGNMENT - 1));
    assemble_arithmetic(&generator->assembler, X86_AND | WIDE, in_register(RAX), -OBJECT_ALIGNMENT);
}

// As allocate_in_tlab does. No other thread runs on the core between safepoints, so nothing is atomic.
static void emit_allocation(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    bool is_array = node->kind == NODE_NEW_ARRAY;
    Register length = fixed_size(node) ? NO_REGISTER : use_register(generator, node->inputs[1]);
    Register result = take_register(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel no_room = begin_slow_path(generator);
    emit_runtime_call(generator, node, is_array ? runtime_new_array : runtime_new_instance, 0);
    emit_throw_if_pending(generator, node);
    assemble(assembler, X86_LOAD, result, in_register(RAX));
    end_slow_path(generator, done);
    assemble_move(assembler, in_register(result), TLAB_FIELD(top));
    emit_object_end(generator, node, result, length);
    assemble(assembler, X86_CMP | WIDE, RAX, TLAB_FIELD(end));
    assemble_jump(assembler, IF_ABOVE, no_room);
    assemble_move(assembler, TLAB_FIELD(top), in_register(RAX));
    emit_move(generator, memory_at(result, 0), node->inputs[0]);
    if (length != NO_REGISTER)
        assemble(assembler, X86_STORE, length, memory_at(result, ARRAY_LENGTH_OFFSET));
    else if (is_array)
        assemble_with(assembler, X86_STORE_NUMBER, 0, memory_at(result, ARRAY_LENGTH_OFFSET),
                      (int32_t)node->inputs[1]->number, sizeof(int32_t));
    assemble_with(assembler, X86_SHIFT_BY_NUMBER | WIDE, VARIANT_SHR, in_register(result), REF_SHIFT, 1);
    assembler_bind(assembler, done);
    define(generator, node, result);
}

static Place lock_record_field(int index, size_t offset) {
    return memory_at(RCX, index * (int32_t)sizeof(LockRecord) + (int32_t)offset);
}

// As monitor_enter_quickly does, with rcx at the top of the lock stack.
static void emit_lock(Generator *generator, Register object, CodeLabel slow, CodeLabel done) {
    Assembler *assembler = &generator->assembler;
    CodeLabel recursive = begin_slow_path(generator);
    assemble_arithmetic(assembler, X86_ADD, lock_record_field(-1, offsetof(LockRecord, recursions)), 1);
    end_slow_path(generator, done);
    assemble(assembler, X86_CMP, object, lock_record_field(-1, offsetof(LockRecord, object)));
    assemble_jump(assembler, IF_EQUAL, recursive);
    assemble(assembler, X86_CMP | WIDE, RCX, THREAD_FIELD(locks.end));
    assemble_jump(assembler, IF_EQUAL, slow);
    assemble_with(assembler, X86_BIT_BY_NUMBER | LOCKED, VARIANT_BTS,
                  in_object(object, offsetof(Object, status)), __builtin_ctz(STATUS_LOCKED), 1);
    assemble_jump(assembler, IF_CARRY, slow);
    _Static_assert(offsetof(LockRecord, object) == 0 && offsetof(LockRecord, recursions) == 4,
                   "one store sets both");
    assemble_move(assembler, lock_record_field(0, 0), in_register(object));
    assemble_move(assembler, lock_record_field(0, offsetof(LockRecord, frame)), in_register(RSP));
    assemble_arithmetic(assembler, X86_ADD | WIDE, THREAD_FIELD(locks.top), sizeof(LockRecord));
}

static void emit_unlock(Generator *generator, Register object, CodeLabel slow, CodeLabel done) {
    Assembler *assembler = &generator->assembler;
    Place status = in_object(object, offsetof(Object, status));
    CodeLabel not_plain = begin_slow_path(generator);
    assemble(assembler, X86_CMP, object, lock_record_field(-1, offsetof(LockRecord, object)));
    assemble_jump(assembler, IF_NOT_EQUAL, slow);
    assemble_arithmetic(assembler, X86_SUB, lock_record_field(-1, offsetof(LockRecord, recursions)), 1);
    end_slow_path(generator, done);
    assemble(assembler, X86_CMP | WIDE, object, lock_record_field(-1, 0));
    assemble_jump(assembler, IF_NOT_EQUAL, not_plain);
    assemble(assembler, X86_MOVSX_BYTE, RCX, status); // as monitor_unlock does
    assemble(assembler, X86_LEA, RAX, memory_at(RCX, -STATUS_LOCKED));
    assemble_arithmetic(assembler, X86_AND, in_register(RCX), STATUS_CONTENDED);
    assemble_jump(assembler, IF_NOT_EQUAL, slow);
    assemble(assembler, X86_STORE_BYTE, RAX, status);
    assemble_arithmetic(assembler, X86_SUB | WIDE, THREAD_FIELD(locks.top), sizeof(LockRecord));
}

static void emit_monitor(Generator *generator, const Node *node) {
    Assembler *assembler = &generator->assembler;
    bool is_entering = node->kind == NODE_MONITOR_ENTER;
    Register object = use_register(generator, node->inputs[0]);
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel slow = begin_slow_path(generator);
    emit_runtime_call(generator, node, is_entering ? runtime_monitor_enter : runtime_monitor_exit, 0);
    emit_throw_if_pending(generator, node);
    end_slow_path(generator, done);
    assemble_move(assembler, in_register(RCX), THREAD_FIELD(locks.top));
    (is_entering ? emit_lock : emit_unlock)(generator, object, slow, done);
    assembler_bind(assembler, done);
}

bool emit_object_operation(Generator *generator, Node *node) {
    switch (node->kind) {
    case NODE_CLASS_OF: emit_class_of(generator, node); break;
    case NODE_IS_SUBTYPE: emit_subtype_test(generator, node); break;
    case NODE_ITABLE_ROW: emit_itable_row(generator, node); break;
    case NODE_IDENTITY_HASH: emit_identity_hash(generator, node); break;
    case NODE_NEW_INSTANCE:
    case NODE_NEW_ARRAY: emit_allocation(generator, node); break;
    case NODE_MONITOR_ENTER:
    case NODE_MONITOR_EXIT: emit_monitor(generator, node); break;
    case NODE_KEEP_ALIVE: break;
    default: return false;
    }
    return true;
}
