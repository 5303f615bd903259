// Hands each bytecode to the function for its family.
#include "jvm/translator/translator.h"

// The JVMS numbers typed bytecodes in this order.
static const BasicType types[] = {TYPE_INT,       TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE,
                                  TYPE_REFERENCE, TYPE_BYTE, TYPE_CHAR,  TYPE_SHORT};

static void push_constant(Translator *translator, BasicType type, Value value) {
    operand_push(translator, operand_constant(type, value));
}

static void translate_increment(Translator *translator, const Bytecode *bytecode) {
    translate_load(translator, TYPE_INT, bytecode->index);
    push_constant(translator, TYPE_INT, value_int(bytecode->value));
    translate_arithmetic(translator, JVM_OPC_iadd);
    translate_store(translator, TYPE_INT, bytecode->index);
}

static void translate_conversion(Translator *translator, uint8_t opcode) {
    static const Operation operations[] = {
        OP_int_to_long,    OP_int_to_float,    OP_int_to_double, OP_long_to_int,     OP_long_to_float,
        OP_long_to_double, OP_float_to_int,    OP_float_to_long, OP_float_to_double, OP_double_to_int,
        OP_double_to_long, OP_double_to_float, OP_int_to_byte,   OP_int_to_char,     OP_int_to_short};
    unsigned index = opcode - JVM_OPC_i2l;
    unsigned from = opcode >= JVM_OPC_i2b ? 0 : index / 3;
    unsigned to = opcode >= JVM_OPC_i2b ? 0 : index % 3 + (index % 3 >= from);
    translate_unary(translator, operations[index], types[from], types[to]);
}

static void consume_object(Translator *translator, Operation operation) {
    emit(translator, operation, (Instruction){.b = operand_use(translator, 1)});
    operand_drop(translator, 1);
}

void translate_bytecode(Translator *translator, const Bytecode *bytecode) {
    uint8_t opcode = bytecode->opcode;
    switch (opcode) {
    case JVM_OPC_aconst_null: return push_constant(translator, TYPE_REFERENCE, value_ref(0));
    case JVM_OPC_sipush: return push_constant(translator, TYPE_INT, value_int(bytecode->value));
    case JVM_OPC_lconst_0 ... JVM_OPC_lconst_1:
        return push_constant(translator, TYPE_LONG, value_long(opcode - JVM_OPC_lconst_0));
    case JVM_OPC_fconst_0 ... JVM_OPC_fconst_2:
        return push_constant(translator, TYPE_FLOAT, value_float((float)(opcode - JVM_OPC_fconst_0)));
    case JVM_OPC_dconst_0 ... JVM_OPC_dconst_1:
        return push_constant(translator, TYPE_DOUBLE, value_double(opcode - JVM_OPC_dconst_0));
    case JVM_OPC_ldc:
    case JVM_OPC_ldc2_w: return translate_constant(translator, bytecode);
    case JVM_OPC_iload ... JVM_OPC_aload:
        return translate_load(translator, types[opcode - JVM_OPC_iload], bytecode->index);
    case JVM_OPC_istore ... JVM_OPC_astore:
        return translate_store(translator, types[opcode - JVM_OPC_istore], bytecode->index);
    case JVM_OPC_iaload ... JVM_OPC_saload:
        return translate_array_load(translator, types[opcode - JVM_OPC_iaload]);
    case JVM_OPC_iastore ... JVM_OPC_sastore:
        return translate_array_store(translator, types[opcode - JVM_OPC_iastore]);
    case JVM_OPC_pop ... JVM_OPC_swap: return translate_shuffle(translator, opcode);
    case JVM_OPC_iadd ... JVM_OPC_lxor: return translate_arithmetic(translator, opcode);
    case JVM_OPC_iinc: return translate_increment(translator, bytecode);
    case JVM_OPC_i2l ... JVM_OPC_i2s: return translate_conversion(translator, opcode);
    case JVM_OPC_lcmp ... JVM_OPC_dcmpg: return translate_comparison(translator, opcode);
    case JVM_OPC_ifeq ... JVM_OPC_if_acmpne:
    case JVM_OPC_ifnull:
    case JVM_OPC_ifnonnull: return translate_branch(translator, bytecode);
    case JVM_OPC_jsr:
        push_constant(translator, TYPE_INT, value_int((int32_t)translator->current->next_bci));
        __attribute__((fallthrough));
    case JVM_OPC_goto: return translate_goto(translator, (uint32_t)bytecode->target);
    case JVM_OPC_ret: return translate_subroutine_return(translator, bytecode->index);
    case JVM_OPC_tableswitch:
    case JVM_OPC_lookupswitch: return translate_switch(translator, bytecode);
    case JVM_OPC_ireturn ... JVM_OPC_return:
        return translate_return(translator, translator->current->method->return_type);
    case JVM_OPC_getstatic ... JVM_OPC_putfield: return translate_field(translator, bytecode);
    case JVM_OPC_invokevirtual ... JVM_OPC_invokedynamic: return translate_call(translator, bytecode);
    case JVM_OPC_new ... JVM_OPC_anewarray:
    case JVM_OPC_multianewarray: return translate_new(translator, bytecode);
    case JVM_OPC_arraylength: return translate_array_length(translator);
    case JVM_OPC_athrow: return consume_object(translator, OP_throw);
    case JVM_OPC_checkcast: return translate_type_test(translator, OP_check_cast, NULL);
    case JVM_OPC_instanceof: return translate_type_test(translator, OP_instance_of, NULL);
    case JVM_OPC_monitorenter: return consume_object(translator, OP_monitor_enter);
    case JVM_OPC_monitorexit: return consume_object(translator, OP_monitor_exit);
    default: return; // nop
    }
}
