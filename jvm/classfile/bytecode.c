#include "jvm/classfile/bytecode.h"

// Meaningless for wide and the switches.
static const uint8_t fixed_lengths[JVM_OPC_MAX + 1] = JVM_OPCODE_LENGTH_INITIALIZER;

static int32_t signed_u4(const uint8_t *at) {
    return (int32_t)bytes_u4(at);
}

// A switch's operands start at a multiple of four.
static uint32_t switch_operands(uint32_t bci) {
    return align_up(bci + 1, 4);
}

static bool decode_switch(Bytes code, uint32_t bci, Bytecode *decoded) {
    bool is_table = decoded->opcode == JVM_OPC_tableswitch;
    const uint8_t *operands = code.data + switch_operands(bci);
    int64_t cases_start = switch_operands(bci) + (is_table ? 12 : 8);
    if (cases_start > code.length)
        return false;
    int64_t count =
        is_table ? (int64_t)signed_u4(operands + 8) - signed_u4(operands + 4) + 1 : signed_u4(operands + 4);
    int64_t end = cases_start + count * (is_table ? 4 : 8);
    if (count < 0 || end > code.length)
        return false;
    decoded->length = (uint32_t)(end - bci);
    decoded->value = (int32_t)count;
    decoded->target = (int32_t)(bci + bytes_u4(operands));
    return true;
}

static bool decode_wide(Bytes code, uint32_t bci, Bytecode *decoded) {
    const uint8_t *at = code.data + bci;
    if (bci + 4 > code.length)
        return false;
    *decoded = (Bytecode){.opcode = at[1], .length = 4, .index = bytes_u2(at + 2)};
    switch (decoded->opcode) {
    case JVM_OPC_iload ... JVM_OPC_aload:
    case JVM_OPC_istore ... JVM_OPC_astore:
    case JVM_OPC_ret: return true;
    case JVM_OPC_iinc:
        if (bci + 6 > code.length)
            return false;
        decoded->length = 6;
        decoded->value = (int16_t)bytes_u2(at + 4);
        return true;
    default: return false;
    }
}

// The short forms come in runs of four for each type, in the order of the general forms.
static void decode_short_form(Bytecode *decoded, uint8_t first_short, uint8_t first_general) {
    unsigned distance = decoded->opcode - first_short;
    decoded->opcode = first_general + distance / 4;
    decoded->index = distance % 4;
}

static void decode_number(Bytecode *decoded, int32_t value) {
    decoded->opcode = JVM_OPC_sipush;
    decoded->value = value;
}

static void decode_operands(const uint8_t *at, uint32_t bci, Bytecode *decoded) {
    switch (at[0]) {
    case JVM_OPC_iconst_m1 ... JVM_OPC_iconst_5: decode_number(decoded, at[0] - JVM_OPC_iconst_0); break;
    case JVM_OPC_bipush: decode_number(decoded, (int8_t)at[1]); break;
    case JVM_OPC_sipush: decode_number(decoded, (int16_t)bytes_u2(at + 1)); break;
    case JVM_OPC_iload_0 ... JVM_OPC_aload_3:
        decode_short_form(decoded, JVM_OPC_iload_0, JVM_OPC_iload);
        break;
    case JVM_OPC_istore_0 ... JVM_OPC_astore_3:
        decode_short_form(decoded, JVM_OPC_istore_0, JVM_OPC_istore);
        break;
    case JVM_OPC_ldc:
    case JVM_OPC_iload ... JVM_OPC_aload:
    case JVM_OPC_istore ... JVM_OPC_astore:
    case JVM_OPC_ret: decoded->index = at[1]; break;
    case JVM_OPC_iinc:
        decoded->index = at[1];
        decoded->value = (int32_t)(int8_t)at[2];
        break;
    case JVM_OPC_ldc_w:
        decoded->opcode = JVM_OPC_ldc;
        decoded->index = bytes_u2(at + 1);
        break;
    case JVM_OPC_ldc2_w:
    case JVM_OPC_getstatic ... JVM_OPC_invokestatic:
    case JVM_OPC_invokedynamic:
    case JVM_OPC_new:
    case JVM_OPC_anewarray:
    case JVM_OPC_checkcast:
    case JVM_OPC_instanceof: decoded->index = bytes_u2(at + 1); break;
    case JVM_OPC_invokeinterface:
    case JVM_OPC_multianewarray:
        decoded->index = bytes_u2(at + 1);
        decoded->value = at[3];
        break;
    case JVM_OPC_newarray: decoded->value = at[1]; break;
    case JVM_OPC_ifeq ... JVM_OPC_jsr:
    case JVM_OPC_ifnull:
    case JVM_OPC_ifnonnull: decoded->target = (int32_t)bci + (int16_t)bytes_u2(at + 1); break;
    case JVM_OPC_goto_w:
    case JVM_OPC_jsr_w:
        decoded->opcode = at[0] == JVM_OPC_goto_w ? JVM_OPC_goto : JVM_OPC_jsr;
        decoded->target = (int32_t)(bci + bytes_u4(at + 1));
        break;
    default: break;
    }
}

bool bytecode_decode(Bytes code, uint32_t bci, Bytecode *decoded) {
    if (bci >= code.length || code.data[bci] > JVM_OPC_MAX)
        return false;
    uint8_t opcode = code.data[bci];
    *decoded = (Bytecode){.opcode = opcode, .length = fixed_lengths[opcode]};
    if (opcode == JVM_OPC_wide)
        return decode_wide(code, bci, decoded);
    if (opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch)
        return decode_switch(code, bci, decoded);
    if (bci + decoded->length > code.length)
        return false;
    decode_operands(code.data + bci, bci, decoded);
    return true;
}

SwitchCase bytecode_switch_case(Bytes code, uint32_t bci, uint32_t case_index) {
    const uint8_t *operands = code.data + switch_operands(bci);
    size_t i = case_index;
    if (code.data[bci] == JVM_OPC_tableswitch)
        return (SwitchCase){(int32_t)(bytes_u4(operands + 4) + i),
                            (int32_t)(bci + bytes_u4(operands + 12 + 4 * i))};
    return (SwitchCase){signed_u4(operands + 8 + 8 * i), (int32_t)(bci + bytes_u4(operands + 12 + 8 * i))};
}
