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

// Where the parts of an instruction lie in the four bytes after its opcode. Each method is decoded several
// times before it first runs, and a table does that without a branch on the opcode.
typedef struct {
    uint8_t general_opcode;                                   // zero if the opcode is its own general form
    uint8_t index_size, target_size, value_start, value_size; // in bytes; an index or a target comes first
    bool is_value_unsigned;
    uint8_t implied_index;
    int8_t implied_value;
} Form;

#define SHORT_FORM(name, index) [JVM_OPC_##name##_##index] = {JVM_OPC_##name, .implied_index = index}
#define LOCAL_FORMS(name)                                                                                \
    [JVM_OPC_##name] = {.index_size = 1}, SHORT_FORM(name, 0), SHORT_FORM(name, 1), SHORT_FORM(name, 2), \
    SHORT_FORM(name, 3)
#define NUMBER_FORM(suffix, value) [JVM_OPC_iconst_##suffix] = {JVM_OPC_sipush, .implied_value = value}

// clang-format off
static const Form forms[JVM_OPC_MAX + 1] = {
    NUMBER_FORM(m1, -1), NUMBER_FORM(0, 0), NUMBER_FORM(1, 1), NUMBER_FORM(2, 2),
    NUMBER_FORM(3, 3), NUMBER_FORM(4, 4), NUMBER_FORM(5, 5),
    LOCAL_FORMS(iload), LOCAL_FORMS(lload), LOCAL_FORMS(fload), LOCAL_FORMS(dload), LOCAL_FORMS(aload),
    LOCAL_FORMS(istore), LOCAL_FORMS(lstore), LOCAL_FORMS(fstore), LOCAL_FORMS(dstore), LOCAL_FORMS(astore),
    [JVM_OPC_bipush] = {JVM_OPC_sipush, .value_size = 1},
    [JVM_OPC_sipush] = {.value_size = 2},
    [JVM_OPC_ldc] = {.index_size = 1},
    [JVM_OPC_ldc_w] = {JVM_OPC_ldc, .index_size = 2},
    [JVM_OPC_ldc2_w] = {.index_size = 2},
    [JVM_OPC_iinc] = {.index_size = 1, .value_start = 1, .value_size = 1},
    [JVM_OPC_ifeq ... JVM_OPC_jsr] = {.target_size = 2},
    [JVM_OPC_ret] = {.index_size = 1},
    [JVM_OPC_getstatic ... JVM_OPC_invokestatic] = {.index_size = 2},
    [JVM_OPC_invokeinterface] = {.index_size = 2, .value_start = 2, .value_size = 1, .is_value_unsigned = true},
    [JVM_OPC_invokedynamic ... JVM_OPC_new] = {.index_size = 2},
    [JVM_OPC_newarray] = {.value_size = 1, .is_value_unsigned = true},
    [JVM_OPC_anewarray] = {.index_size = 2},
    [JVM_OPC_checkcast ... JVM_OPC_instanceof] = {.index_size = 2},
    [JVM_OPC_multianewarray] = {.index_size = 2, .value_start = 2, .value_size = 1, .is_value_unsigned = true},
    [JVM_OPC_ifnull ... JVM_OPC_ifnonnull] = {.target_size = 2},
    [JVM_OPC_goto_w] = {JVM_OPC_goto, .target_size = 4},
    [JVM_OPC_jsr_w] = {JVM_OPC_jsr, .target_size = 4},
};
// clang-format on

// The four bytes from `start` on, with zeros for those beyond the end.
static uint32_t read_operands(Bytes code, uint32_t start) {
    if (LIKELY(start + 4 <= code.length))
        return bytes_u4(code.data + start);
    uint32_t operands = 0;
    for (uint32_t at = start; at < start + 4; at++)
        operands = operands << 8 | (at < code.length ? code.data[at] : 0);
    return operands;
}

// The first `size` bytes, as a number. Both give zero for none.
static uint32_t leading_unsigned(uint32_t operands, unsigned size) {
    return (uint32_t)((uint64_t)operands << 8 * size >> 32);
}

static int32_t leading_signed(uint32_t operands, unsigned size) {
    return (int32_t)((int64_t)(int32_t)operands >> (32 - 8 * size)) & -(size > 0);
}

bool bytecode_decode(Bytes code, uint32_t bci, Bytecode *decoded) {
    if (bci >= code.length || code.data[bci] > JVM_OPC_MAX)
        return false;
    uint8_t opcode = code.data[bci];
    const Form *form = &forms[opcode];
    uint32_t operands = read_operands(code, bci + 1);
    int32_t value = leading_signed(operands << 8 * form->value_start, form->value_size) + form->implied_value;
    *decoded = (Bytecode){
        .opcode = form->general_opcode ?: opcode,
        .length = fixed_lengths[opcode],
        .index = leading_unsigned(operands, form->index_size) + form->implied_index,
        .value = form->is_value_unsigned ? (uint8_t)value : value,
        .target = (int32_t)bci + leading_signed(operands, form->target_size),
    };
    if (UNLIKELY(opcode == JVM_OPC_wide))
        return decode_wide(code, bci, decoded);
    if (UNLIKELY(opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch))
        return decode_switch(code, bci, decoded);
    return bci + decoded->length <= code.length;
}

uint32_t bytecode_length(Bytes code, uint32_t bci) {
    uint8_t opcode = code.data[bci];
    if (LIKELY(opcode < JVM_OPC_wide && opcode != JVM_OPC_tableswitch && opcode != JVM_OPC_lookupswitch))
        return bci + fixed_lengths[opcode] <= code.length ? fixed_lengths[opcode] : 0;
    Bytecode decoded;
    return bytecode_decode(code, bci, &decoded) ? decoded.length : 0;
}

SwitchCase bytecode_switch_case(Bytes code, uint32_t bci, uint32_t case_index) {
    const uint8_t *operands = code.data + switch_operands(bci);
    size_t i = case_index;
    if (code.data[bci] == JVM_OPC_tableswitch)
        return (SwitchCase){(int32_t)(bytes_u4(operands + 4) + i),
                            (int32_t)(bci + bytes_u4(operands + 12 + 4 * i))};
    return (SwitchCase){signed_u4(operands + 8 + 8 * i), (int32_t)(bci + bytes_u4(operands + 12 + 8 * i))};
}
