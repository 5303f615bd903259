// Comparisons, branches and switches.
#include "jvm/interpreter/arithmetic.h"
#include "jvm/translator/translator.h"

// In the order of the JVMS's bytecodes.
typedef enum { EQUAL, NOT_EQUAL, LESS, GREATER_OR_EQUAL, GREATER, LESS_OR_EQUAL } Relation;

static bool holds(Relation relation, int ordering) {
    const bool results[] = {ordering == 0, ordering != 0, ordering<0, ordering >= 0, ordering> 0,
                            ordering <= 0};
    return results[relation];
}

// The same relation, seen from the right operand.
static Relation mirrored(Relation relation) {
    static const Relation mirrors[] = {EQUAL, NOT_EQUAL, GREATER, LESS_OR_EQUAL, LESS, GREATER_OR_EQUAL};
    return mirrors[relation];
}

static void emit_branch(Translator *translator, Operation operation, Instruction instruction,
                        unsigned consumed, uint32_t target) {
    Label label = block_reach(translator, target, consumed);
    Node *node = emit(translator, operation, instruction);
    node->target = label;
    node->uses_up_b = instruction.b >= translator->top - consumed;
    operand_drop(translator, consumed);
}

// Each type has the operations eq, ne, lt and le in a row, and a floating type then the negations of lt and
// le. `unordered` is the ordering that a NaN yields.
static void branch_on_slots(Translator *translator, Operation first, Relation relation, unsigned size,
                            int unordered, uint32_t target) {
    enum { EQ, NE, LT, LE, UNLESS_LT, UNLESS_LE };
    uint16_t left = operand_use(translator, 2 * size);
    uint16_t right = operand_use(translator, size);
    bool is_swapped = relation == GREATER || relation == GREATER_OR_EQUAL;
    bool is_strict = relation == LESS || relation == GREATER;
    unsigned offset = relation <= NOT_EQUAL ? relation : is_strict ? LT : LE;
    if (relation > NOT_EQUAL && unordered && holds(relation, unordered)) {
        offset = is_strict ? UNLESS_LE : UNLESS_LT;
        is_swapped = !is_swapped;
    }
    emit_branch(translator, first + offset,
                (Instruction){.b = is_swapped ? right : left, .c = is_swapped ? left : right}, 2 * size,
                target);
}

// An object can move, so its reference is no number to compare with.
static bool is_number(const Operand *operand) {
    return operand->is_constant && (operand->type != TYPE_REFERENCE || !operand->value.ref);
}

static bool branch_on_constant(Translator *translator, Relation relation, uint32_t target) {
    unsigned constant_depth = is_number(operand_at(translator, 1)) ? 1 : 2;
    const Operand *constant = operand_at(translator, constant_depth);
    if (!is_number(constant) || constant->value.i == INT32_MAX)
        return false;
    static const Operation operations[] = {OP_if_eq_constant, OP_if_ne_constant, OP_if_lt_constant,
                                           OP_if_ge_constant, OP_if_ge_constant, OP_if_lt_constant};
    relation = constant_depth == 1 ? relation : mirrored(relation);
    Instruction instruction = {.b = operand_use(translator, 3 - constant_depth),
                               .number = constant->value.i + (relation >= GREATER)};
    emit_branch(translator, operations[relation], instruction, 2, target);
    return true;
}

static void branch_on_known(Translator *translator, bool is_taken, unsigned consumed, uint32_t target) {
    operand_drop(translator, consumed);
    if (is_taken)
        translate_goto(translator, target);
}

static void branch_on_ints(Translator *translator, Relation relation, uint32_t target) {
    const Operand *left = operand_at(translator, 2);
    const Operand *right = operand_at(translator, 1);
    if (left->is_constant && right->is_constant)
        branch_on_known(translator, holds(relation, COMPARE(left->value.i, right->value.i, 0)), 2, target);
    else if (left->is_non_null && is_number(right))
        branch_on_known(translator, relation == NOT_EQUAL, 2, target);
    else if (!branch_on_constant(translator, relation, target))
        branch_on_slots(translator, OP_if_eq, relation, 1, 0, target);
}

void translate_branch(Translator *translator, const Bytecode *bytecode) {
    uint8_t opcode = bytecode->opcode;
    bool tests_null = opcode >= JVM_OPC_ifnull;
    if (tests_null || opcode <= JVM_OPC_ifle)
        operand_push(translator, operand_constant(tests_null ? TYPE_REFERENCE : TYPE_INT, value_int(0)));
    Relation relation = tests_null ? opcode - JVM_OPC_ifnull : (opcode - JVM_OPC_ifeq) % 6;
    branch_on_ints(translator, relation, (uint32_t)bytecode->target);
}

// A comparison and the branch that follows it become one instruction.
void translate_comparison(Translator *translator, uint8_t opcode) {
    static const struct {
        Operation comparison, first_branch;
        uint8_t size;
        int8_t unordered;
    } kinds[] = {{OP_compare_long, OP_if_eq_long, 2, 0},
                 {OP_compare_float, OP_if_eq_float, 1, -1},
                 {OP_compare_float, OP_if_eq_float, 1, 1},
                 {OP_compare_double, OP_if_eq_double, 2, -1},
                 {OP_compare_double, OP_if_eq_double, 2, 1}};
    const __auto_type kind = &kinds[opcode - JVM_OPC_lcmp];
    Activation *current = translator->current;
    Bytecode next;
    if (current->next_bci < current->block->end &&
        bytecode_decode(current->method->code, current->next_bci, &next) && next.opcode >= JVM_OPC_ifeq &&
        next.opcode <= JVM_OPC_ifle) {
        current->next_bci += next.length;
        branch_on_slots(translator, kind->first_branch, next.opcode - JVM_OPC_ifeq, kind->size,
                        kind->unordered, (uint32_t)next.target);
        return;
    }
    Instruction instruction = {.b = operand_use(translator, 2U * kind->size), .number = kind->unordered};
    instruction.c = operand_use(translator, kind->size);
    emit_result(translator, kind->comparison, instruction, 2U * kind->size, TYPE_INT);
}

static SwitchTable *new_table(Translator *translator, uint32_t count) {
    return lasting_allocate(translator, sizeof(SwitchTable) + (count + 1) * sizeof(SwitchArm));
}

static void emit_switch(Translator *translator, Operation operation, SwitchTable *table) {
    Instruction instruction = {
        .b = operand_use(translator, 1), .number = table->arms[0].match, .table = table};
    emit(translator, operation, instruction);
}

static uint32_t target_of_key(const Activation *current, const Bytecode *bytecode, int32_t key) {
    for (uint32_t i = 0; i < (uint32_t)bytecode->value; i++) {
        SwitchCase arm = bytecode_switch_case(current->method->code, current->bci, i);
        if (arm.match == key)
            return (uint32_t)arm.target;
    }
    return (uint32_t)bytecode->target;
}

void translate_switch(Translator *translator, const Bytecode *bytecode) {
    const Activation *current = translator->current;
    const Operand *key = operand_at(translator, 1);
    if (key->is_constant)
        return branch_on_known(translator, true, 1, target_of_key(current, bytecode, key->value.i));
    SwitchTable *table = new_table(translator, (uint32_t)bytecode->value);
    for (; table->count < (uint32_t)bytecode->value; table->count++) {
        SwitchCase arm = bytecode_switch_case(current->method->code, current->bci, table->count);
        table->arms[table->count] =
            (SwitchArm){.match = arm.match, .label = block_reach(translator, (uint32_t)arm.target, 1)};
    }
    table->arms[table->count].label = block_reach(translator, (uint32_t)bytecode->target, 1);
    emit_switch(translator, bytecode->opcode == JVM_OPC_tableswitch ? OP_table_switch : OP_lookup_switch,
                table);
}

// Compilers start a subroutine by storing its return address, which tells which `ret` is its own.
static bool may_return_through(const Method *method, const Bytecode *call, uint32_t local) {
    Bytecode first;
    return call->opcode == JVM_OPC_jsr && bytecode_decode(method->code, (uint32_t)call->target, &first) &&
           (first.opcode != JVM_OPC_astore || first.index == local);
}

// A return address is the bci to return to, so `ret` is a switch over the calls of its subroutine.
void translate_subroutine_return(Translator *translator, uint32_t local) {
    const Method *method = translator->current->method;
    const Flow *flow = &translator->current->flow;
    SwitchTable *table = new_table(translator, flow->block_count);
    translate_load(translator, TYPE_INT, local);
    Bytecode call;
    FOR_EACH_BYTECODE (call, bci, method, 0, method->code.length) {
        uint32_t after = bci + call.length;
        if (may_return_through(method, &call, local) && after < method->code.length &&
            flow_block_at(flow, after)->references)
            table->arms[table->count++] =
                (SwitchArm){(int32_t)after, .label = block_reach(translator, after, 1)};
    }
    if (!table->count)
        translator_fail(translator, TRANSLATION_INCONSISTENT_STACK);
    table->arms[table->count] = table->arms[0]; // verification rules out any other address
    emit_switch(translator, OP_lookup_switch, table);
}
