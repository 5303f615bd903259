// Methods of the JDK that hot code carries out with an instruction of its own, in place of a call.
#include "jvm/linker/arrays.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/mirror.h"
#include "jvm/translator/translator.h"

#include <string.h>

typedef struct Intrinsic {
    const char *holder, *name, *descriptor;
    bool (*translate)(Translator *translator, const struct Intrinsic *intrinsic, const Method *method);
    Operation operation;
    bool is_volatile;
} Intrinsic;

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

// Class.isInstance, on a constant class.
static bool test_type(Translator *translator, const Intrinsic *intrinsic, UNUSED const Method *method) {
    const Operand *mirror = operand_at(translator, 2);
    Class *class = mirror->is_constant && mirror->is_non_null ? mirror_class(mirror->value.ref) : NULL;
    if (!class || class_is_primitive(class))
        return false;
    if (!class->loader->is_permanent)
        lasting_root(translator, mirror->value.ref);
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

static bool is_compile_constant(Translator *translator, UNUSED const Intrinsic *intrinsic,
                                UNUSED const Method *method) {
    Operand *object = operand_at(translator, 1);
    *object = operand_constant(TYPE_INT, value_int(object->is_constant));
    return true;
}

// The arguments are the Unsafe, an object, an offset, and none, one or two values.
static bool access_raw(Translator *translator, const Intrinsic *intrinsic, const Method *method) {
    unsigned count = method->argument_slots;
    unsigned value_slots = count - 4;
    translate_null_check(translator, count);
    Instruction instruction = {.b = operand_use(translator, count - 1)};
    instruction.c = operand_use(translator, count - 2);
    if (method->return_type == TYPE_VOID) {
        instruction.a = operand_use(translator, value_slots);
        emit(translator, intrinsic->operation, instruction);
        operand_drop(translator, count);
        if (intrinsic->is_volatile)
            emit(translator, OP_fence, (Instruction){0});
        return true;
    }
    if (value_slots) {
        instruction.d = operand_use(translator, value_slots);
        instruction.e = operand_use(translator, value_slots / 2);
    }
    emit_result(translator, intrinsic->operation, instruction, count, method->return_type);
    return true;
}

#define UNSAFE "jdk/internal/misc/Unsafe"
#define OBJECT "Ljava/lang/Object;"
#define RAW_ACCESSORS(Name, name, type)                                                                   \
    {UNSAFE, "get" Name, "(" OBJECT "J)" type, access_raw, OP_raw_get_##name, false},                     \
        {UNSAFE, "get" Name "Volatile", "(" OBJECT "J)" type, access_raw, OP_raw_get_##name, false},      \
        {UNSAFE, "put" Name, "(" OBJECT "J" type ")V", access_raw, OP_raw_put_##name, false},             \
        {UNSAFE, "put" Name "Release", "(" OBJECT "J" type ")V", access_raw, OP_raw_put_##name, false},   \
        {UNSAFE, "put" Name "Opaque", "(" OBJECT "J" type ")V", access_raw, OP_raw_put_##name, false},    \
        {UNSAFE, "put" Name "Volatile", "(" OBJECT "J" type ")V", access_raw, OP_raw_put_##name, true}, { \
        UNSAFE, "compareAndSet" Name, "(" OBJECT "J" type type ")Z", access_raw,                          \
            OP_raw_compare_and_set_##name, false                                                          \
    }

#define BIT_OPERATIONS(Class, type, descriptor)                                                      \
    {"java/lang/" Class, "bitCount", "(" descriptor ")I", as_operation, OP_bit_count_##type, false}, \
        {"java/lang/" Class, "numberOfLeadingZeros",  "(" descriptor ")I",                           \
         as_operation,       OP_leading_zeros_##type, false},                                        \
        {"java/lang/" Class, "numberOfTrailingZeros",  "(" descriptor ")I",                          \
         as_operation,       OP_trailing_zeros_##type, false},                                       \
    {                                                                                                \
        "java/lang/" Class, "reverseBytes", "(" descriptor ")" descriptor, as_operation,             \
            OP_reverse_bytes_##type, false                                                           \
    }

static const Intrinsic intrinsics[] = {
    BIT_OPERATIONS("Integer", int, "I"),
    BIT_OPERATIONS("Long", long, "J"),
    {"java/lang/Math", "floor", "(D)D", as_operation, OP_floor_double, false},
    {"java/lang/Math", "ceil", "(D)D", as_operation, OP_ceil_double, false},
    {"java/lang/Math", "multiplyHigh", "(JJ)J", as_operation, OP_multiply_high, false},
    {"java/lang/Object", "getClass", "()Ljava/lang/Class;", get_class, OP_class_of, false},
    {"java/lang/Class", "isInstance", "(" OBJECT ")Z", test_type, OP_instance_of, false},
    {"java/lang/Thread", "currentThread", "()Ljava/lang/Thread;", as_operation, OP_current_thread, false},
    {"java/lang/Math", "sqrt", "(D)D", as_operation, OP_sqrt_double, false},
    {"java/lang/StrictMath", "sqrt", "(D)D", as_operation, OP_sqrt_double, false},
    {"java/lang/Float", "floatToRawIntBits", "(F)I", as_operation, OP_move, false},
    {"java/lang/Float", "intBitsToFloat", "(I)F", as_operation, OP_move, false},
    {"java/lang/Double", "doubleToRawLongBits", "(D)J", as_operation, OP_move, false},
    {"java/lang/Double", "longBitsToDouble", "(J)D", as_operation, OP_move, false},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "(" OBJECT ")Z", is_compile_constant, OP_move,
     false},
    {"java/lang/ref/Reference", "reachabilityFence", "(" OBJECT ")V", as_operation, OP_keep_alive, false},
    RAW_ACCESSORS("Int", int, "I"),
    RAW_ACCESSORS("Long", long, "J"),
    RAW_ACCESSORS("Reference", ref, OBJECT),
};

bool translate_intrinsic(Translator *translator, const Method *method) {
    if (!(method->flags & (METHOD_INTRINSIC_CANDIDATE | METHOD_FORCE_INLINE)) ||
        method->holder->loader != &boot_loader)
        return false;
    for (const Intrinsic *intrinsic = intrinsics; intrinsic < intrinsics + COUNT_OF(intrinsics); intrinsic++)
        if (symbol_equals(method->name, intrinsic->name) &&
            symbol_equals(method->holder->name, intrinsic->holder) &&
            symbol_equals(method->descriptor, intrinsic->descriptor))
            return intrinsic->translate(translator, intrinsic, method);
    return false;
}
