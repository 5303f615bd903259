#include "jvm/translator/intrinsics.h"

#include "jvm/heap/barrier.h"
#include "jvm/interpreter/builtins.h"
#include "jvm/jdk/caller.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/members.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/boxes.h"

static bool as_operation(Translator *translator, const Intrinsic *intrinsic, const Method *method) {
    unsigned count = method->argument_slots;
    if (!method_is_static(method))
        translate_null_check(translator, count);
    Instruction instruction = {.b = count ? operand_use(translator, count) : 0};
    if (operation_traits(intrinsic->operation) & READS_C)
        instruction.c = operand_use(translator, count / 2);
    Operand *result = emit_result(translator, intrinsic->operation, instruction, count, method->return_type);
    if (result)
        result->is_non_null = method->return_type == TYPE_REFERENCE;
    return true;
}

static bool get_class(Translator *translator, const Intrinsic *intrinsic, const Method *method) {
    Operand *object = operand_at(translator, 1);
    if (!object->exact || !object->is_non_null)
        return as_operation(translator, intrinsic, method);
    const Ref *mirror = object->exact->mirror;
    *object = operand_constant(TYPE_REFERENCE, value_ref(*mirror));
    return true;
}

// NULL unless the operand is the constant mirror of a class or interface.
static Class *constant_class(Translator *translator, unsigned depth) {
    const Operand *mirror = operand_at(translator, depth);
    Class *class = mirror->is_constant && mirror->is_non_null ? mirror_class(mirror->value.ref) : NULL;
    if (!class || class_is_primitive(class))
        return NULL;
    if (!class->loader->is_permanent)
        lasting_root(translator, mirror->value.ref);
    return class;
}

// Unsafe.allocateInstance, with which a constructor's method handle, and so a lambda that captures, makes its
// object.
static bool allocate_constant(Translator *translator, const Intrinsic *intrinsic, const Method *method) {
    Class *class = constant_class(translator, 1);
    if (!class || !class_is_initialized(class) || class_is_array(class) || class == LOADED_CLASS(Class) ||
        class->access & (JVM_ACC_ABSTRACT | JVM_ACC_INTERFACE))
        return false;
    translate_null_check(translator, method->argument_slots);
    Operand *object = emit_result(translator, intrinsic->operation,
                                  (Instruction){.number = (int32_t) class->instance_size, .class = class},
                                  method->argument_slots, TYPE_REFERENCE);
    object->is_non_null = true;
    object->exact = class;
    return true;
}

// Class.isInstance, on a constant class.
static bool test_type(Translator *translator, const Intrinsic *intrinsic, UNUSED const Method *method) {
    Class *class = constant_class(translator, 2);
    if (!class)
        return false;
    Operand *object = operand_at(translator, 1);
    if (object->is_constant || object->slot < translator->top - 2) {
        object[-1] = *object;
        operand_drop(translator, 1);
    } else {
        operand_pop_into(translator, TYPE_REFERENCE, translator->top - 2);
    }
    translate_type_test(translator, intrinsic->operation, class);
    return true;
}

// A native method that asks about constant classes is run now.
static bool ask_constant_classes(Translator *translator, UNUSED const Intrinsic *intrinsic,
                                 const Method *method) {
    unsigned count = method->argument_slots;
    Value arguments[2];
    for (unsigned i = 0; i < count; i++) {
        const Operand *mirror = operand_at(translator, count - i);
        if (!mirror->is_constant || !mirror->is_non_null)
            return false;
        arguments[i] = mirror->value;
    }
    operand_drop(translator, count);
    operand_push(translator, operand_constant(method->return_type, builtins_find(method)(NULL, arguments)));
    return true;
}

// Integer.valueOf and Long.valueOf. As one instruction, a box can be left out whether it is cached or new.
static bool box_value_on_top(Translator *translator, const Intrinsic *intrinsic, const Method *method) {
    unsigned size = method->argument_slots;
    const Operand *value = operand_at(translator, size);
    BasicType type = size == 1 ? TYPE_INT : TYPE_LONG;
    Ref cache = box_cache(type), cached = value->is_constant ? box_cached(type, value->value) : 0;
    if (!cache)
        return false;
    if (cached) {
        operand_drop(translator, size);
        operand_push(translator, operand_constant(TYPE_REFERENCE, value_ref(cached)));
        return true;
    }
    Instruction instruction = {.b = operand_use(translator, size),
                               .c = type,
                               .d = (uint16_t)array_length(cache),
                               .e = (uint16_t)(array_length(cache) >> 16),
                               .number = (int32_t)(uintptr_t)method->holder,
                               .root = lasting_root(translator, cache)};
    Operand *box = emit_result(translator, intrinsic->operation, instruction, size, TYPE_REFERENCE);
    box->is_non_null = true;
    box->exact = method->holder;
    return true;
}

// Reflection.getCallerClass, where the caller is among the methods that this one is inlined into.
static bool get_caller_class(Translator *translator, UNUSED const Intrinsic *intrinsic,
                             UNUSED const Method *method) {
    const Activation *caller = translator->current->caller;
    while (caller && caller_is_go_between(caller->method))
        caller = caller->caller;
    if (!caller || !(translator->current->method->flags & METHOD_CALLER_SENSITIVE))
        return false;
    const Ref *mirror = caller->method->holder->mirror;
    operand_push(translator, operand_constant(TYPE_REFERENCE, value_ref(*mirror)))->root = mirror;
    return true;
}

// MethodHandleImpl.profileBoolean(boolean result, int[] counters), whose counts nothing here reads.
static bool profile_boolean(Translator *translator, UNUSED const Intrinsic *intrinsic,
                            UNUSED const Method *method) {
    operand_drop(translator, 1);
    translator->can_retarget = false;
    return true;
}

static bool is_compile_constant(Translator *translator, UNUSED const Intrinsic *intrinsic,
                                UNUSED const Method *method) {
    Operand *object = operand_at(translator, 1);
    *object = operand_constant(TYPE_INT, value_int(object->is_constant));
    return true;
}

// VarForm.getMemberName(int mode). In its bytecode the constant meets the slow path's result and is lost, and
// with it the inlining of every access through a VarHandle.
static bool get_member_name(Translator *translator, UNUSED const Intrinsic *intrinsic, const Method *method) {
    const Operand *form = operand_at(translator, 2), *mode = operand_at(translator, 1);
    if (!form->is_constant || !form->is_non_null || !mode->is_constant)
        return false;
    const Field *field = class_lookup_field_named(method->holder, "memberName_table", "[" J_MEMBER_NAME);
    Ref table = field ? field_get_ref(form->value.ref, field->offset) : 0;
    bool is_in_table = table && (uint32_t)mode->value.i < (uint32_t)array_length(table);
    Ref member_name = is_in_table ? array_get_ref(table, mode->value.i) : 0;
    if (!member_name)
        return false;
    operand_drop(translator, 2);
    operand_push(translator, operand_constant(TYPE_REFERENCE, value_ref(member_name)));
    return true;
}

#define BIT_OPERATIONS(Class, type, descriptor)                                                      \
    {"java/lang/" Class, "bitCount", "(" descriptor ")I", as_operation, OP_bit_count_##type, PLAIN}, \
        {"java/lang/" Class, "numberOfLeadingZeros",  "(" descriptor ")I",                           \
         as_operation,       OP_leading_zeros_##type, PLAIN},                                        \
        {"java/lang/" Class, "numberOfTrailingZeros",  "(" descriptor ")I",                          \
         as_operation,       OP_trailing_zeros_##type, PLAIN},                                       \
    {                                                                                                \
        "java/lang/" Class, "reverseBytes", "(" descriptor ")" descriptor, as_operation,             \
            OP_reverse_bytes_##type, PLAIN                                                           \
    }

static const Intrinsic intrinsics[] = {
    BIT_OPERATIONS("Integer", int, "I"),
    BIT_OPERATIONS("Long", long, "J"),
    {"jdk/internal/reflect/Reflection", "getCallerClass", "()Ljava/lang/Class;", get_caller_class, OP_move,
     PLAIN},
    {"java/lang/Math", "abs", "(F)F", as_operation, OP_abs_float, PLAIN},
    {"java/lang/Math", "abs", "(D)D", as_operation, OP_abs_double, PLAIN},
    {"java/lang/Math", "min", "(FF)F", as_operation, OP_min_float, PLAIN},
    {"java/lang/Math", "max", "(FF)F", as_operation, OP_max_float, PLAIN},
    {"java/lang/Math", "min", "(DD)D", as_operation, OP_min_double, PLAIN},
    {"java/lang/Math", "max", "(DD)D", as_operation, OP_max_double, PLAIN},
    {"java/lang/Math", "floor", "(D)D", as_operation, OP_floor_double, PLAIN},
    {"java/lang/Math", "ceil", "(D)D", as_operation, OP_ceil_double, PLAIN},
    {"java/lang/Math", "rint", "(D)D", as_operation, OP_rint_double, PLAIN},
    {"java/lang/Math", "multiplyHigh", "(JJ)J", as_operation, OP_multiply_high, PLAIN},
    {"java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", box_value_on_top, OP_box, PLAIN},
    {"java/lang/Long", "valueOf", "(J)Ljava/lang/Long;", box_value_on_top, OP_box, PLAIN},
    {"java/lang/Object", "getClass", "()Ljava/lang/Class;", get_class, OP_class_of, PLAIN},
    {"java/lang/Class", "isArray", "()Z", ask_constant_classes, OP_move, PLAIN},
    {"java/lang/Class", "isPrimitive", "()Z", ask_constant_classes, OP_move, PLAIN},
    {"java/lang/Class", "isInterface", "()Z", ask_constant_classes, OP_move, PLAIN},
    {"java/lang/Class", "isHidden", "()Z", ask_constant_classes, OP_move, PLAIN},
    {"java/lang/Class", "getModifiers", "()I", ask_constant_classes, OP_move, PLAIN},
    {"java/lang/Class", "getSuperclass", "()Ljava/lang/Class;", ask_constant_classes, OP_move, PLAIN},
    {"java/lang/Class", "isAssignableFrom", "(Ljava/lang/Class;)Z", ask_constant_classes, OP_move, PLAIN},
    {"java/lang/Class", "isInstance", "(" J_OBJECT ")Z", test_type, OP_instance_of, PLAIN},
    {"java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", as_operation, OP_current_thread, PLAIN},
    {"java/lang/Math", "sqrt", "(D)D", as_operation, OP_sqrt_double, PLAIN},
    {"java/lang/StrictMath", "sqrt", "(D)D", as_operation, OP_sqrt_double, PLAIN},
    {"java/lang/Float", "floatToRawIntBits", "(F)I", as_operation, OP_move, PLAIN},
    {"java/lang/Float", "intBitsToFloat", "(I)F", as_operation, OP_move, PLAIN},
    {"java/lang/Double", "doubleToRawLongBits", "(D)J", as_operation, OP_move, PLAIN},
    {"java/lang/Double", "longBitsToDouble", "(J)D", as_operation, OP_move, PLAIN},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(" J_OBJECT ")Z", is_compile_constant,
     OP_move, PLAIN},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "(Z[I)Z", profile_boolean, OP_move, PLAIN},
    {"java/lang/invoke/VarForm", "getMemberName", "(I)" J_MEMBER_NAME, get_member_name, OP_move, PLAIN},
    {"java/lang/ref/Reference", "reachabilityFence", "(" J_OBJECT ")V", as_operation, OP_keep_alive, PLAIN},
    {UNSAFE, "allocateInstance", "(Ljava/lang/Class;)" J_OBJECT, allocate_constant, OP_new_instance, PLAIN},
    {UNSAFE, "loadFence", "()V", as_operation, OP_compiler_fence, PLAIN},
    {UNSAFE, "storeFence", "()V", as_operation, OP_compiler_fence, PLAIN},
    {UNSAFE, "fullFence", "()V", as_operation, OP_fence, PLAIN},
    {0},
};

static const Intrinsic *find(const Intrinsic *table, const Method *method) {
    while (table->name && !method_is_named(method, table->holder, table->name, table->descriptor))
        table++;
    return table->name ? table : NULL;
}

bool translate_intrinsic(Translator *translator, const Method *method) {
    if (!(method->flags & (METHOD_INTRINSIC_CANDIDATE | METHOD_FORCE_INLINE)) ||
        method->holder->loader != &boot_loader)
        return false;
    const Intrinsic *intrinsic = find(intrinsics, method) ?: find(raw_accesses, method);
    return intrinsic && intrinsic->translate(translator, intrinsic, method);
}
