// Machine code for entries, checks and the ends of blocks.
#include "jvm/compiler/x86_64/generator.h"
#include "kernel/panic.h"
#include "kernel/virtual.h"

enum { SMALLEST_JUMP_TABLE = 5, JUMP_TABLE_SPARSENESS = 4 };

static void emit_parameter(Generator *generator, Node *node) {
    unsigned slot = (unsigned)node->number;
    // Those in registers come first, so nothing has taken their registers yet.
    Place from =
        slot < ARGUMENT_REGISTER_COUNT ? in_register(argument_registers[slot]) : thread_argument(slot);
    bool stays = !from.is_memory && !type_is_floating(node->type);
    emit_conversion_of_bits(generator, node, stays ? from.base : take_register(generator, node), from);
}

static void emit_frame_slot(Generator *generator, Node *node) {
    assemble_move(&generator->assembler, in_register(RAX), THREAD_FIELD(frame));
    emit_conversion_of_bits(generator, node, take_register(generator, node),
                            memory_at(RAX, (int32_t)(node->number * (int64_t)sizeof(Value))));
}

// An interrupt that wants the core sets the limit to the maximum.
static void compare_stack_with_limit(Generator *generator) {
    ASSEMBLE(generator, X86_CMP | WIDE, RSP, THREAD_FIELD(native_stack_limit));
}

// A method that calls nothing cannot recurse, and its frame fits in the stack's reserve.
static void emit_entry_poll(Generator *generator, const Node *node) {
    if (!generator->has_calls)
        return;
    CodeLabel done = assembler_new_label(&generator->assembler);
    CodeLabel slow = begin_slow_path(generator);
    emit_runtime_call(generator, node, runtime_enter_method, 0);
    emit_throw_if_pending(generator, node);
    end_slow_path(generator, done);
    compare_stack_with_limit(generator);
    assemble_jump(&generator->assembler, IF_BELOW, slow);
    assembler_bind(&generator->assembler, done);
}

// Whether the guard tests for null an object that the very next instruction loads from. A fault is slow, so
// it serves only where there has never been a null.
static bool is_checked_by_fault(const Generator *generator, const Node *guard) {
    const Node *object = guard->inputs[0];
    const Node *next = generator->values.items[guard->id + 1];
    bool loads = next->kind == NODE_LOAD_FIELD || next->kind == NODE_ARRAY_LENGTH ||
                 (next->kind == NODE_CLASS_OF && next->input_count == 1);
    return loads && next->inputs[0] == object && next->number < (int64_t)SMALL_PAGE_SIZE &&
           !node_is_constant(object) && node_is_constant(guard->inputs[1]) && guard->test.is_negated &&
           guard->test.relation == EQUAL && !generator->graph->source[guard->instruction].has_met_null;
}

static void emit_guard(Generator *generator, const Node *node) {
    bool is_implicit = is_checked_by_fault(generator, node);
    if (is_implicit) {
        use_register(generator, node->inputs[0]);
        // To free a register for the load would put a store in front of it.
        is_implicit = has_free_register(generator, generator->values.items[node->id + 1]->type);
    }
    Flags holds = is_implicit ? ALWAYS : emit_test(generator, node);
    CodeLabel failed = begin_slow_path(generator);
    emit_deoptimization(generator, node, is_implicit ? SAFEPOINT_UNEXPECTED : (SafepointKind)node->number);
    end_slow_path(generator, 0);
    if (is_implicit)
        record_detour(generator, NULL, failed);
    else
        assemble_jump(&generator->assembler, holds ^ 1, failed);
}

static const Block *past_empty_blocks(const Generator *generator, const Block *block) {
    while (generator->is_final_walk && block_plan(generator, block)->is_empty)
        block = block->successors.items[0];
    return block;
}

static CodeLabel label_of(const Generator *generator, const Block *block) {
    return block_plan(generator, past_empty_blocks(generator, block))->label;
}

static bool comes_next(const Generator *generator, const Block *block) {
    return block_plan(generator, generator->block)->next == past_empty_blocks(generator, block);
}

static void go_to(Generator *generator, const Block *block) {
    if (!comes_next(generator, block))
        assemble_jump(&generator->assembler, ALWAYS, label_of(generator, block));
}

// The poll is the loop's own jump back, so it costs one comparison.
static void emit_back_edge(Generator *generator, const Block *header) {
    compare_stack_with_limit(generator);
    assemble_jump(&generator->assembler, IF_ABOVE_EQUAL, label_of(generator, header));
    CodeLabel poll = assembler_new_label(&generator->assembler);
    assemble_jump(&generator->assembler, ALWAYS, poll);
    generator->assembler.section = SECTION_SLOW_PATHS;
    assembler_bind(&generator->assembler, poll);
    allocator_enter_block(generator, header);
    generator->is_at_back_edge = true;
    emit_runtime_call(generator, header->nodes.items[0], runtime_poll, 0);
    generator->is_at_back_edge = false;
    refresh_array_bases(generator);
    assemble_jump(&generator->assembler, IF_CARRY ^ 1, label_of(generator, header));
    emit_throw(generator, header->nodes.items[0]); // Thread.stop
}

static void emit_jump(Generator *generator) {
    const Block *block = generator->block;
    const Block *successor = block->successors.items[0];
    BlockPlan *plan = block_plan(generator, block);
    uint32_t before = assembler_position(&generator->assembler).offset;
    emit_edge(generator, successor);
    if (is_back_edge(block, successor))
        return emit_back_edge(generator, successor);
    if (!generator->is_final_walk)
        plan->is_empty = block->index && plan->start == plan->end &&
                         before == assembler_position(&generator->assembler).offset;
    if (!plan->is_empty)
        go_to(generator, successor);
}

static void plan_arms(Generator *generator) {
    FOR_EACH (arm, generator->block->successors)
        plan_entry(generator, arm);
}

static void emit_branch(Generator *generator, const Node *node) {
    Block *const *arms = generator->block->successors.items;
    Flags holds = emit_test(generator, node);
    plan_arms(generator);
    bool is_swapped = comes_next(generator, arms[0]) || (arms[1]->is_cold && !comes_next(generator, arms[1]));
    assemble_jump(&generator->assembler, holds ^ is_swapped, label_of(generator, arms[is_swapped]));
    go_to(generator, arms[!is_swapped]);
}

static void emit_override_test(Generator *generator, const Node *node) {
    Block *const *arms = generator->block->successors.items;
    plan_arms(generator);
    record_detour(generator, (Method *)node->number, label_of(generator, arms[0]));
    assemble_number(&generator->assembler, X86_NOP_OF_JUMP_SIZE, JUMP_SIZE);
    go_to(generator, arms[1]);
}

static CodeLabel case_label(const Generator *generator, const KeyedSuccessor *arm) {
    return label_of(generator, generator->block->successors.items[arm->successor]);
}

static void emit_jump_table(Generator *generator, Register key, const KeyedSuccessor *cases, uint32_t count,
                            CodeLabel otherwise) {
    Assembler *assembler = &generator->assembler;
    int32_t span = cases[count - 1].match - cases[0].match;
    CodeLabel table = assembler_new_label(assembler);
    assemble(assembler, X86_LEA, RAX, memory_at(key, -cases[0].match));
    assemble_arithmetic(assembler, X86_CMP, in_register(RAX), span);
    assemble_jump(assembler, IF_ABOVE, otherwise);
    assemble(assembler, X86_LEA | WIDE, RCX, memory_at_label(table));
    assemble(assembler, X86_LEA | WIDE, RCX, memory_indexed(RCX, RAX, 2, sizeof(int32_t)));
    assemble(assembler, X86_MOVSXD, RAX, memory_at(RCX, -(int32_t)sizeof(int32_t)));
    assemble(assembler, X86_ADD | WIDE, RAX, in_register(RCX));
    assemble(assembler, X86_INDIRECT, VARIANT_JUMP, in_register(RAX));
    assembler_bind(assembler, table);
    for (int32_t offset = 0, first = cases->match; offset <= span; offset++)
        assemble_distance(assembler,
                          cases->match == first + offset ? case_label(generator, cases++) : otherwise);
}

// A binary search, down to a stretch of cases that is short or dense.
static void emit_cases(Generator *generator, Register key, const KeyedSuccessor *cases, uint32_t count,
                       CodeLabel otherwise) {
    Assembler *assembler = &generator->assembler;
    if (count < SMALLEST_JUMP_TABLE) {
        for (uint32_t i = 0; i < count; i++) {
            assemble_arithmetic(assembler, X86_CMP, in_register(key), cases[i].match);
            assemble_jump(assembler, IF_EQUAL, case_label(generator, &cases[i]));
        }
        return assemble_jump(assembler, ALWAYS, otherwise);
    }
    if ((int64_t)cases[count - 1].match - cases[0].match < (int64_t)count * JUMP_TABLE_SPARSENESS)
        return emit_jump_table(generator, key, cases, count, otherwise);
    CodeLabel upper = assembler_new_label(assembler);
    assemble_arithmetic(assembler, X86_CMP, in_register(key), cases[count / 2].match);
    assemble_jump(assembler, IF_GREATER_EQUAL, upper);
    emit_cases(generator, key, cases, count / 2, otherwise);
    assembler_bind(assembler, upper);
    emit_cases(generator, key, cases + count / 2, count - count / 2, otherwise);
}

static void emit_switch(Generator *generator, const Node *node) {
    Register key = use_register(generator, node->inputs[0]);
    plan_arms(generator);
    emit_cases(generator, key, node->cases, (uint32_t)node->number,
               case_label(generator, &node->cases[node->number]));
}

bool emit_control(Generator *generator, Node *node) {
    switch (node->kind) {
    case NODE_PARAMETER: emit_parameter(generator, node); break;
    case NODE_FRAME_SLOT: emit_frame_slot(generator, node); break;
    case NODE_ENTRY_POLL: emit_entry_poll(generator, node); break;
    case NODE_LOOP_POLL: break;
    case NODE_GUARD: emit_guard(generator, node); break;
    case NODE_JUMP: emit_jump(generator); break;
    case NODE_BRANCH: emit_branch(generator, node); break;
    case NODE_IF_OVERRIDDEN: emit_override_test(generator, node); break;
    case NODE_SWITCH: emit_switch(generator, node); break;
    case NODE_THROW:
        ASSEMBLE(generator, X86_STORE, use_register(generator, node->inputs[0]), THREAD_FIELD(exception));
        emit_throw(generator, node);
        break;
    case NODE_DEOPTIMIZE: emit_deoptimization(generator, node, (SafepointKind)node->number); break;
    default: return false;
    }
    return true;
}
