// Arithmetic and conversions, folded where the operands are constants.
#include "jvm/interpreter/arithmetic.h"
#include "jvm/linker/loader.h"
#include "jvm/translator/translator.h"

typedef struct {
    BasicType type;
    Operation general, with_constant; // OP_move if there is no such form
    bool is_commutative;
} Operator;

#define INTEGER_OPERATOR(opcode, name, is_commutative)                                           \
    [JVM_OPC_i##opcode] = {TYPE_INT, OP_##name##_int, OP_##name##_int_constant, is_commutative}, \
    [JVM_OPC_l##opcode] = {TYPE_LONG, OP_##name##_long, OP_##name##_long_constant, is_commutative}
#define FLOATING_OPERATOR(name) \
    [JVM_OPC_f##name] = {TYPE_FLOAT, OP_##name##_float}, [JVM_OPC_d##name] = {TYPE_DOUBLE, OP_##name##_double}

static const Operator operators[] = {
    INTEGER_OPERATOR(add, add, true),
    INTEGER_OPERATOR(mul, mul, true),
    INTEGER_OPERATOR(div, div, false),
    INTEGER_OPERATOR(rem, rem, false),
    INTEGER_OPERATOR(shl, shl, false),
    INTEGER_OPERATOR(shr, shr, false),
    INTEGER_OPERATOR(ushr, ushr, false),
    INTEGER_OPERATOR(and, and, true),
    INTEGER_OPERATOR(or, or, true),
    INTEGER_OPERATOR(xor, xor, true),
    [JVM_OPC_isub] = {TYPE_INT, OP_sub_int},
    [JVM_OPC_lsub] = {TYPE_LONG, OP_sub_long},
    [JVM_OPC_ineg] = {TYPE_INT, OP_neg_int},
    [JVM_OPC_lneg] = {TYPE_LONG, OP_neg_long},
    FLOATING_OPERATOR(add),
    FLOATING_OPERATOR(sub),
    FLOATING_OPERATOR(mul),
    FLOATING_OPERATOR(div),
    FLOATING_OPERATOR(rem),
    FLOATING_OPERATOR(neg),
};

static void replace_with_constant(Translator *translator, unsigned consumed, BasicType type, Value value) {
    operand_drop(translator, consumed);
    operand_push(translator, operand_constant(type, value));
}

void translate_unary(Translator *translator, Operation operation, BasicType from, BasicType to) {
    unsigned size = type_slot_count(from);
    const Operand *operand = operand_at(translator, size);
    Value result;
    if (operand->is_constant && arithmetic_evaluate(operation, operand->value, VALUE_VOID, &result))
        replace_with_constant(translator, size, to, result);
    else
        emit_result(translator, operation, (Instruction){.b = operand_use(translator, size)}, size, to);
}

static bool suits_constant_form(const Operator *operator, const Operand * right) {
    if (!right->is_constant || operator->with_constant == OP_move)
        return false;
    int64_t value = right->type == TYPE_INT ? right->value.i : right->value.l;
    return !(operation_traits(operator->general) & SAFEPOINT) || (value != 0 && value != -1);
}

static void translate_binary(Translator *translator, const Operator *operator, unsigned right_depth) {
    unsigned size = right_depth + type_slot_count(operator->type);
    unsigned left_depth = size;
    const Operand *left = operand_at(translator, left_depth);
    const Operand *right = operand_at(translator, right_depth);
    Value result;
    if (left->is_constant && right->is_constant &&
        arithmetic_evaluate(operator->general, left->value, right->value, &result))
        return replace_with_constant(translator, size, operator->type, result);
    if (left->is_constant && operator->is_commutative) {
        left_depth = right_depth;
        right_depth = size;
        right = left;
    }
    Instruction instruction = {.b = operand_use(translator, left_depth), .wide = right->value};
    bool has_constant = suits_constant_form(operator, right);
    if (!has_constant)
        instruction.c = operand_use(translator, right_depth);
    emit_result(translator, has_constant ? operator->with_constant : operator->general, instruction, size, operator->type);
}

void translate_arithmetic(Translator *translator, uint8_t opcode) {
    BasicType type = operators[opcode].type;
    if (opcode >= JVM_OPC_ineg && opcode <= JVM_OPC_dneg)
        return translate_unary(translator, operators[opcode].general, type, type);
    bool is_shift = opcode >= JVM_OPC_ishl && opcode <= JVM_OPC_lushr;
    unsigned right_depth = is_shift ? 1 : type_slot_count(type);
    Operand *right = operand_at(translator, right_depth);
    if (right->is_constant && (opcode == JVM_OPC_isub || opcode == JVM_OPC_lsub)) {
        right->value = type == TYPE_INT ? value_int(-right->value.i) : value_long(-right->value.l);
        opcode -= JVM_OPC_isub - JVM_OPC_iadd;
    }
    translate_binary(translator, &operators[opcode], right_depth);
}

// javac never leaves a value out of range, so the JDK's own classes are spared the instruction.
void translate_narrowing(Translator *translator, BasicType type) {
    if (stack_type(type) == type || translator->current->method->holder->loader->is_trusted)
        return;
    if (type == TYPE_BOOLEAN) {
        if (operand_at(translator, 1)->is_boolean)
            return;
        operand_push(translator, operand_constant(TYPE_INT, value_int(1)));
        translate_arithmetic(translator, JVM_OPC_iand);
    } else {
        translate_unary(translator,
                        type == TYPE_BYTE   ? OP_int_to_byte
                        : type == TYPE_CHAR ? OP_int_to_char
                                            : OP_int_to_short,
                        TYPE_INT, TYPE_INT);
    }
}
