// The two walks over the blocks.
#include "jvm/compiler/x86_64/generate.h"

#include "jvm/compiler/x86_64/generator.h"
#include "kernel/panic.h"

#include <string.h>

enum { LOOP_ALIGNMENT = 32, FRAME_WORD_LIMIT = 1024 }; // the second fits the native stack's reserve

static bool binary_keeps_rcx(const Node *node) {
    switch (node->number) {
    case EITHER_WIDTH(shl):
    case EITHER_WIDTH(shr):
    case EITHER_WIDTH(ushr): return node_is_constant(node->inputs[1]);
    case EITHER_WIDTH(div):
    case EITHER_WIDTH(rem):
    case EITHER_PRECISION(min):
    case EITHER_PRECISION(max): return false;
    default: return true;
    }
}

// Only the commonest nodes between two accesses to an array.
static bool keeps_rcx(const Node *node) {
    switch (node->kind) {
    case NODE_LOAD_FIELD:
    case NODE_LOAD_ELEMENT:
    case NODE_ARRAY_LENGTH:
    case NODE_RETYPE:
    case NODE_AND_NOT:
    case NODE_ROTATE: return true;
    case NODE_STORE_FIELD:
    case NODE_STORE_ELEMENT: return node->memory_type != TYPE_REFERENCE;
    case NODE_GUARD: return !type_is_floating(node->inputs[0]->type);
    case NODE_UNARY: return node->number == OP_long_to_int || node->number == OP_int_to_long;
    case NODE_BINARY: return binary_keeps_rcx(node);
    default: return false;
    }
}

static void emit_block(Generator *generator, const Block *block) {
    Assembler *assembler = &generator->assembler;
    assembler->section = block->is_cold ? SECTION_COLD : SECTION_HOT;
    if (block_is_loop_header(block) && !block->is_cold && !block_plan(generator, block)->has_calls)
        assemble_alignment(assembler, LOOP_ALIGNMENT);
    assembler_bind(assembler, block_plan(generator, block)->label);
    allocator_enter_block(generator, block);
    FOR_EACH (phi, block->phis)
        if (plan_of(generator, phi)->reg != NO_REGISTER)
            define(generator, phi, plan_of(generator, phi)->reg);
    FOR_EACH (node, block->nodes) {
        generator->position = node->id;
        ASSERT(emit_access(generator, node) || emit_control(generator, node) ||
               emit_arithmetic(generator, node) || emit_call_or_return(generator, node) ||
               emit_object_operation(generator, node));
        finish_node(generator, node);
        if (!keeps_rcx(node))
            generator->array_in_rcx = NULL;
    }
}

static void start_walk(Generator *generator) {
    Graph *graph = generator->graph;
    generator->assembler = (Assembler){.scratch = &graph->scratch};
    memset(generator->holders, 0, sizeof generator->holders);
    FOR_EACH (value, generator->values)
        plan_of(generator, value)->reg = NO_REGISTER;
    const Block *next[2] = {0}; // hot and cold
    for (uint32_t i = graph->blocks.count; i-- > 0;) {
        const Block *block = graph->blocks.items[i];
        BlockPlan *plan = block_plan(generator, block);
        plan->holders = NULL;
        plan->label = assembler_new_label(&generator->assembler);
        plan->next = next[block->is_cold];
        if (!plan->is_empty)
            next[block->is_cold] = block;
    }
    generator->block = graph->blocks.items[0];
}

static void walk(Generator *generator) {
    Assembler *assembler = &generator->assembler;
    start_walk(generator);
    generator->unwind = begin_slow_path(generator);
    emit_epilogue(generator);
    assemble_number(assembler, X86_STC | X86_RET << 8, 2);
    end_slow_path(generator, 0);
    if (generator->frame_slots)
        assemble_arithmetic(assembler, X86_SUB | WIDE, in_register(RSP),
                            (int32_t)(generator->frame_slots * sizeof(Value)));
    FOR_EACH (block, generator->graph->blocks)
        emit_block(generator, block);
}

static void choose_late_stores(const Generator *generator) {
    FOR_EACH (value, generator->values) {
        ValuePlan *plan = plan_of(generator, value);
        plan->is_stored_late = plan->is_spilled && plan->stores_if_late < plan->stores_if_early;
    }
    FOR_EACH (block, generator->graph->blocks)
        FOR_EACH (value, block_plan(generator, block)->evicted)
            block_plan(generator, block)->is_empty &= !plan_of(generator, value)->is_stored_late;
}

CompiledCode *generate(Graph *graph) {
    apply_peepholes(graph);
    find_array_bases(graph);
    Generator generator = {.graph = graph};
    lifetimes_find(&generator);
    walk(&generator);
    choose_late_stores(&generator);
    lifetimes_assign_words(&generator);
    if (generator.frame_slots > FRAME_WORD_LIMIT)
        graph_refuse(graph, "too large");
    generator.is_final_walk = true;
    walk(&generator);
    return install_code(&generator);
}
