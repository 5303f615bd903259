// Unsafe's loads, stores and atomic updates, and the unchecked accesses to a string's characters.
#include "jvm/translator/intrinsics.h"

// After any receiver, the arguments are an object, an offset or index, and none, one or two values.
static bool emit_access(Translator *translator, const Intrinsic *intrinsic, const Method *method,
                        unsigned offset_slots) {
    unsigned count = method->argument_slots, object = count - !method_is_static(method);
    unsigned value_slots = object - 1 - offset_slots;
    Instruction instruction = {.b = operand_use(translator, object), .number = intrinsic->ordering != PLAIN};
    instruction.c = operand_use(translator, object - 1);
    if (method->return_type == TYPE_VOID) {
        BasicType type = operand_at(translator, value_slots)->type;
        instruction.a = operand_use(translator, value_slots);
        emit(translator, intrinsic->operation, instruction)->info.type = stack_type(type);
        operand_drop(translator, count);
        if (intrinsic->ordering == VOLATILE)
            emit(translator, OP_fence, (Instruction){0});
        return true;
    }
    if (value_slots) {
        instruction.d = operand_use(translator, value_slots);
        instruction.e = operand_use(translator, type_slot_count(operand_at(translator, value_slots)->type));
    }
    emit_result(translator, intrinsic->operation, instruction, count, method->return_type);
    return true;
}

static bool access_raw(Translator *translator, const Intrinsic *intrinsic, const Method *method) {
    translate_null_check(translator, method->argument_slots);
    return emit_access(translator, intrinsic, method, type_slot_count(TYPE_LONG));
}

static bool access_utf16(Translator *translator, const Intrinsic *intrinsic, const Method *method) {
    return emit_access(translator, intrinsic, method, type_slot_count(TYPE_INT));
}

// clang-format off
#define RAW(method, values, result, operation, ordering) \
    {UNSAFE, method, "(" J_OBJECT "J" values ")" result, access_raw, OP_raw_##operation, ordering}
#define RAW_ACCESSORS(Name, loaded, stored, type)                \
    RAW("get" Name, "", type, get_##loaded, PLAIN),              \
    RAW("get" Name "Volatile", "", type, get_##loaded, ORDERED), \
    RAW("put" Name, type, "V", put_##stored, PLAIN),             \
    RAW("put" Name "Release", type, "V", put_##stored, ORDERED), \
    RAW("put" Name "Opaque", type, "V", put_##stored, ORDERED),  \
    RAW("put" Name "Volatile", type, "V", put_##stored, VOLATILE)
#define RAW_UNALIGNED(Name, loaded, stored, type)               \
    RAW("get" Name "Unaligned", "", type, get_##loaded, PLAIN), \
    RAW("put" Name "Unaligned", type, "V", put_##stored, PLAIN)
#define RAW_UPDATES(method, type, operation)           \
    RAW(method, type, type, operation, ORDERED),           \
    RAW(method "Acquire", type, type, operation, ORDERED), \
    RAW(method "Release", type, type, operation, ORDERED)
#define RAW_ATOMICS_OF(Name, name, type)                                        \
    RAW("compareAndSet" Name, type type, "Z", compare_and_set_##name, ORDERED), \
    RAW_UPDATES("getAndSet" Name, type, exchange_##name)
// clang-format on

const Intrinsic raw_accesses[] = {
    {"java/lang/StringUTF16", "getChar", "([BI)C", access_utf16, OP_load_utf16, PLAIN},
    {"java/lang/StringUTF16", "putChar", "([BII)V", access_utf16, OP_store_utf16, PLAIN},
    RAW_ACCESSORS("Boolean", boolean, byte, "Z"),
    RAW_ACCESSORS("Byte", byte, byte, "B"),
    RAW_ACCESSORS("Char", char, short, "C"),
    RAW_ACCESSORS("Short", short, short, "S"),
    RAW_ACCESSORS("Int", int, int, "I"),
    RAW_ACCESSORS("Long", long, long, "J"),
    RAW_ACCESSORS("Float", int, int, "F"),
    RAW_ACCESSORS("Double", long, long, "D"),
    RAW_ACCESSORS("Reference", ref, ref, J_OBJECT),
    RAW_UNALIGNED("Char", char, short, "C"),
    RAW_UNALIGNED("Short", short, short, "S"),
    RAW_UNALIGNED("Int", int, int, "I"),
    RAW_UNALIGNED("Long", long, long, "J"),
    RAW_ATOMICS_OF("Int", int, "I"),
    RAW_ATOMICS_OF("Long", long, "J"),
    RAW_ATOMICS_OF("Reference", ref, J_OBJECT),
    RAW_UPDATES("getAndAddInt", "I", add_int),
    RAW_UPDATES("getAndAddLong", "J", add_long),
    {0},
};
