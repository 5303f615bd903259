// The rule for each instruction (JVMS 4.10.1.9), but for those that use fields and methods.
#include "jvm/classfile/names.h"
#include "jvm/classfile/stack_effect.h"
#include "jvm/linker/arrays.h"
#include "jvm/verifier/checker.h"

static Type effect_type(char letter) {
    switch (letter) {
    case 'I': return KIND_INTEGER;
    case 'J': return KIND_LONG;
    case 'F': return KIND_FLOAT;
    case 'D': return KIND_DOUBLE;
    default: return KIND_REFERENCE;
    }
}

// Loads, stores and returns each come in this order of types.
static Type type_in_family(uint8_t opcode, uint8_t integer_opcode) {
    return effect_type("IJFDA"[opcode - integer_opcode]);
}

static void check_by_effect(Checker *checker, uint8_t opcode) {
    const char *effect = stack_effect_of(opcode), *colon = effect;
    while (*colon != ':')
        colon++;
    for (const char *operand = colon; operand > effect; operand--)
        frame_pop(checker, effect_type(operand[-1]));
    if (colon[1])
        frame_push(checker, effect_type(colon[1]));
}

void instruction_check_constant(Checker *checker, unsigned index, uint32_t tags) {
    VERIFY(checker, index > 0 && index < checker->pool->count, "Illegal constant pool index %u in class %s",
           index, names_class(checker->class).text);
    VERIFY(checker, tags >> checker->pool->tags[index] & 1,
           "Illegal type at constant pool entry %u in class %s", index, names_class(checker->class).text);
}

static Type class_operand(Checker *checker) {
    instruction_check_constant(checker, checker->now.instruction.index, TAG(Class));
    return checker_class_type(checker, checker->now.instruction.index);
}

static Type constant_type(Checker *checker, unsigned index) {
    switch (checker->pool->tags[index]) {
    case JVM_CONSTANT_Integer: return KIND_INTEGER;
    case JVM_CONSTANT_Float: return KIND_FLOAT;
    case JVM_CONSTANT_Long: return KIND_LONG;
    case JVM_CONSTANT_Double: return KIND_DOUBLE;
    case JVM_CONSTANT_String: return checker->string_type;
    case JVM_CONSTANT_Class: return checker_named_type(checker, "java/lang/Class");
    case JVM_CONSTANT_MethodHandle: return checker_named_type(checker, "java/lang/invoke/MethodHandle");
    case JVM_CONSTANT_MethodType: return checker_named_type(checker, "java/lang/invoke/MethodType");
    default: return checker_member_signature(checker, index)->result;
    }
}

static void check_ldc(Checker *checker, unsigned index, bool is_wide) {
    uint32_t tags =
        is_wide ? TAG(Long) | TAG(Double)
                : TAG(Integer) | TAG(Float) | TAG(String) | TAG(Class) | TAG(MethodHandle) | TAG(MethodType);
    if (pool_tag(checker->pool, index) == JVM_CONSTANT_Dynamic &&
        type_is_wide(constant_type(checker, index)) == is_wide)
        tags |= TAG(Dynamic);
    instruction_check_constant(checker, index, tags);
    frame_push(checker, constant_type(checker, index));
}

// `family_index` counts from iaload or iastore. Returns the type of an element as a value.
static Type pop_array_and_index(Checker *checker, unsigned family_index, const char *verb) {
    static const Kind elements[] = {KIND_INTEGER,   KIND_LONG, KIND_FLOAT, KIND_DOUBLE,
                                    KIND_REFERENCE, KIND_BYTE, KIND_CHAR,  KIND_SHORT};
    Type wanted = elements[family_index];
    frame_pop(checker, KIND_INTEGER);
    Type array = frame_pop(checker, KIND_REFERENCE);
    Type element = type_dimensions(array) ? array - ONE_DIMENSION : KIND_TOP;
    bool suits = wanted == KIND_REFERENCE
                     ? type_is_reference(element)
                     : element == wanted || (element == KIND_BOOLEAN && wanted == KIND_BYTE);
    VERIFY(checker, suits || array == KIND_NULL, "Bad type on operand stack in %ca%s",
           "ilfdabcs"[family_index], verb);
    if (wanted == KIND_REFERENCE)
        return array == KIND_NULL ? KIND_NULL : element;
    return wanted >= KIND_BOOLEAN ? KIND_INTEGER : wanted;
}

static void check_array_store(Checker *checker, uint8_t opcode) {
    frame_pop(checker,
              opcode == JVM_OPC_aastore ? checker->object_type : effect_type(stack_effect_of(opcode)[2]));
    pop_array_and_index(checker, opcode - JVM_OPC_iastore, "store");
}

static void check_array_length(Checker *checker) {
    Type array = frame_pop(checker, KIND_REFERENCE);
    VERIFY(checker, array == KIND_NULL || type_dimensions(array) > 0,
           "Bad type on operand stack in arraylength");
    frame_push(checker, KIND_INTEGER);
}

static bool is_category_1(Type type) {
    return type != KIND_TOP && !type_is_wide(type) && !type_is_second_half(type);
}

// Takes one or two slots that hold whole values.
static void pop_values(Checker *checker, const char *instruction, Type *slots, unsigned count) {
    if (count == 0)
        return;
    Type top = slots[count - 1] = frame_pop_slot(checker);
    if (count == 1) {
        VERIFY(checker, is_category_1(top), "Bad type on operand stack");
        return;
    }
    VERIFY(checker, is_category_1(top) || type_is_second_half(top), "Bad type on operand stack in %s",
           instruction);
    slots[0] = frame_pop_slot(checker);
    VERIFY(checker, is_category_1(top) ? is_category_1(slots[0]) : type_is_wide(slots[0]),
           "Bad type on operand stack");
}

static void check_shuffle(Checker *checker, const StackShuffle *shuffle) {
    Type upper[2] = {0}, lower[2] = {0};
    pop_values(checker, shuffle->name, upper, shuffle->upper);
    pop_values(checker, shuffle->name, lower, shuffle->lower);
    for (const char *part = shuffle->result; *part; part++)
        for (unsigned i = 0; i < (*part == 'U' ? shuffle->upper : shuffle->lower); i++)
            frame_push_slot(checker, *part == 'U' ? upper[i] : lower[i]);
}

static void check_switch(Checker *checker, const Bytecode *instruction) {
    enum { FIRST_VERSION_WITH_FREE_PADDING = 51 };
    Bytes code = checker->now.method->code;
    uint32_t bci = checker->now.bci;
    for (uint32_t at = bci + 1;
         at % 4 != 0 && checker->class->major_version < FIRST_VERSION_WITH_FREE_PADDING; at++)
        VERIFY(checker, code.data[at] == 0, "Nonzero padding byte in lookupswitch or tableswitch");
    frame_pop(checker, KIND_INTEGER);
    bool is_table = instruction->opcode == JVM_OPC_tableswitch;
    VERIFY(checker, !is_table || instruction->value > 0,
           "low must be less than or equal to high in tableswitch");
    for (int32_t i = 1; i < instruction->value; i++)
        VERIFY(checker,
               bytecode_switch_case(code, bci, i - 1).match < bytecode_switch_case(code, bci, i).match,
               "Bad lookupswitch instruction");
    frame_check_branch(checker, instruction->target);
    for (int32_t i = 0; i < instruction->value; i++)
        frame_check_branch(checker, bytecode_switch_case(code, bci, i).target);
}

static void check_return(Checker *checker, uint8_t opcode) {
    const MethodState *now = &checker->now;
    if (opcode == JVM_OPC_return) {
        VERIFY(checker, now->result == KIND_TOP, "Method expects a return value");
        VERIFY(checker, !now->is_this_uninitialized || !symbol_equals(now->method->name, "<init>"),
               "Constructor must call super() or this() before return");
        return;
    }
    Type value = frame_pop(checker, type_in_family(opcode, JVM_OPC_ireturn));
    VERIFY(checker, now->result != KIND_TOP, "Method does not expect a return value");
    if (!checker_is_assignable(checker, value, now->result))
        checker_refuse_type(checker, "Bad return type", value, now->result);
}

static void check_new(Checker *checker) {
    VERIFY(checker, type_is_class(class_operand(checker)), "Illegal new instruction");
    frame_push(checker, type_with_detail(KIND_UNINITIALIZED, checker->now.bci));
}

static void check_newarray(Checker *checker, int32_t type_code) {
    VERIFY(checker, type_code >= JVM_T_BOOLEAN && type_code <= JVM_T_LONG, "Illegal newarray instruction");
    frame_pop(checker, KIND_INTEGER);
    frame_push(checker,
               checker_element_type(checker, &"ZCFDBSIJ"[type_code - JVM_T_BOOLEAN]) + ONE_DIMENSION);
}

static void check_anewarray(Checker *checker) {
    Type component = class_operand(checker);
    frame_pop(checker, KIND_INTEGER);
    VERIFY(checker, type_dimensions(component) < ARRAY_DIMENSION_LIMIT,
           "Illegal anewarray instruction, array has more than 255 dimensions");
    frame_push(checker, component + ONE_DIMENSION);
}

static void check_multianewarray(Checker *checker, unsigned dimensions) {
    Type array = class_operand(checker);
    VERIFY(checker, type_dimensions(array) > 0, "Illegal constant pool index in multianewarray instruction");
    VERIFY(checker, dimensions > 0 && dimensions <= type_dimensions(array),
           "Illegal dimension in multianewarray instruction: %u", dimensions);
    while (dimensions--)
        frame_pop(checker, KIND_INTEGER);
    frame_push(checker, array);
}

static void check_type_test(Checker *checker, uint8_t opcode) {
    Type tested = class_operand(checker);
    frame_pop(checker, checker->object_type);
    frame_push(checker, opcode == JVM_OPC_checkcast ? tested : KIND_INTEGER);
}

// The instructions after which the next one runs.
static void check_straight(Checker *checker, const Bytecode *instruction) {
    uint8_t opcode = instruction->opcode;
    uint32_t index = instruction->index;
    switch (opcode) {
    case JVM_OPC_aconst_null: frame_push(checker, KIND_NULL); break;
    case JVM_OPC_ldc:
    case JVM_OPC_ldc2_w: check_ldc(checker, index, opcode == JVM_OPC_ldc2_w); break;
    case JVM_OPC_iload ... JVM_OPC_aload:
        frame_push(checker, frame_load(checker, index, type_in_family(opcode, JVM_OPC_iload)));
        break;
    case JVM_OPC_istore ... JVM_OPC_astore:
        frame_store(checker, index, frame_pop(checker, type_in_family(opcode, JVM_OPC_istore)));
        break;
    case JVM_OPC_iinc: frame_load(checker, index, KIND_INTEGER); break;
    case JVM_OPC_iaload ... JVM_OPC_saload:
        frame_push(checker, pop_array_and_index(checker, opcode - JVM_OPC_iaload, "load"));
        break;
    case JVM_OPC_iastore ... JVM_OPC_sastore: check_array_store(checker, opcode); break;
    case JVM_OPC_arraylength: check_array_length(checker); break;
    case JVM_OPC_pop ... JVM_OPC_swap: check_shuffle(checker, stack_shuffle_of(opcode)); break;
    case JVM_OPC_getstatic ... JVM_OPC_putfield: member_check_field_access(checker); break;
    case JVM_OPC_invokevirtual ... JVM_OPC_invokedynamic: member_check_invocation(checker); break;
    case JVM_OPC_new: check_new(checker); break;
    case JVM_OPC_newarray: check_newarray(checker, instruction->value); break;
    case JVM_OPC_anewarray: check_anewarray(checker); break;
    case JVM_OPC_multianewarray: check_multianewarray(checker, instruction->value); break;
    case JVM_OPC_checkcast:
    case JVM_OPC_instanceof: check_type_test(checker, opcode); break;
    default: check_by_effect(checker, opcode);
    }
}

// Only the old verifier knows subroutines.
static _Noreturn void refuse_subroutine(Checker *checker) {
    uint8_t first_byte = checker->now.method->code.data[checker->now.bci];
    VERIFY(checker, first_byte != JVM_OPC_wide, "Bad wide instruction");
    checker_refuse(checker, "Bad instruction: %02x", first_byte);
}

bool instruction_check(Checker *checker) {
    const Bytecode *instruction = &checker->now.instruction;
    switch (instruction->opcode) {
    case JVM_OPC_ifeq ... JVM_OPC_goto:
    case JVM_OPC_ifnull:
    case JVM_OPC_ifnonnull:
        check_by_effect(checker, instruction->opcode);
        frame_check_branch(checker, instruction->target);
        return instruction->opcode != JVM_OPC_goto;
    case JVM_OPC_tableswitch:
    case JVM_OPC_lookupswitch: check_switch(checker, instruction); return false;
    case JVM_OPC_ireturn ... JVM_OPC_return: check_return(checker, instruction->opcode); return false;
    case JVM_OPC_athrow: frame_pop(checker, checker->throwable_type); return false;
    case JVM_OPC_jsr:
    case JVM_OPC_ret: refuse_subroutine(checker);
    default: check_straight(checker, instruction); return true;
    }
}
