// Fills the blocks with nodes, by running the register code in the abstract with a node in each slot.
#include "jvm/compiler/building/builder.h"

#include "jvm/options/options.h"
#include "kernel/panic.h"

#include <string.h>

Node *build_node(Builder *builder, NodeKind kind, BasicType type, int64_t number, unsigned input_count,
                 Node *const *inputs) {
    Node *node = node_new(builder->graph, kind, type, input_count, inputs);
    node->number = number;
    node->instruction = builder->index;
    node->block = builder->block;
    return *APPEND(builder->graph, *(kind == NODE_PHI ? &builder->block->phis : &builder->block->nodes)) =
               node;
}

static uint32_t slot_words(const Builder *builder) {
    return code_map_words(builder->graph->code->frame_size);
}

static State *capture(Builder *builder, const uint32_t *live) {
    Graph *graph = builder->graph;
    uint32_t count = 0;
    for (uint32_t word = 0; word < slot_words(builder); word++)
        count += (uint32_t)__builtin_popcount(live[word]);
    State *state = SCRATCH(graph, State, 1);
    *state = (State){0, SCRATCH(graph, uint16_t, count), SCRATCH(graph, Node *, count)};
    FOR_EACH_BIT (slot, live, slot_words(builder)) {
        state->slots[state->count] = (uint16_t)slot;
        state->values[state->count++] = builder->slots[slot];
    }
    return state;
}

State *state_before(Builder *builder) {
    if (!builder->state)
        builder->state = capture(builder, builder->source->live);
    return builder->state;
}

Node *build_throwing(Builder *builder, Node *node) {
    const uint32_t *live = source_live_on_throw(builder->graph, builder->index);
    node->state = live ? capture(builder, live) : NULL;
    return node;
}

Node *build_guard(Builder *builder, Test test, Node *left, Node *right) {
    Node *guard = BUILD(builder, GUARD, TYPE_VOID, SAFEPOINT_FAILED_CHECK, left, right);
    guard->test = test;
    guard->state = state_before(builder);
    return guard;
}

void build_expectation(Builder *builder, Test test, Node *left, Node *right) {
    build_guard(builder, test, left, right)->number = SAFEPOINT_UNEXPECTED;
}

Node *build_non_zero(Builder *builder, Node *value) {
    if (!value->is_non_null)
        build_guard(builder, IS_NOT_EQUAL, value, graph_constant(builder->graph, value->type, VALUE_VOID));
    return value;
}

Node *build_result(Builder *builder, Node *value) {
    if (value->type != TYPE_VOID)
        OPERAND(builder, a) = value;
    return value;
}

Node *build_number(Builder *builder, int32_t value) {
    return graph_constant(builder->graph, TYPE_INT, value_int(value));
}

Node *build_null(Builder *builder) {
    return graph_constant(builder->graph, TYPE_REFERENCE, VALUE_VOID);
}

Node *build_test(Builder *builder, Test test, Node *left, Node *right) {
    Node *node = BUILD(builder, TEST, TYPE_INT, 0, left, right);
    node->test = test;
    return node;
}

Node *build_is_non_zero(Builder *builder, Node *value) {
    return build_test(builder, IS_NOT_EQUAL, value, graph_constant(builder->graph, value->type, VALUE_VOID));
}

Node *build_field(Builder *builder, BasicType type, Node *object, uint32_t offset) {
    Node *load = BUILD(builder, LOAD_FIELD, stack_type(type), offset, object);
    load->memory_type = type;
    return load;
}

Node *build_type_test(Builder *builder, Node *object, Node *class_of_null, Node *super) {
    Node *class = BUILD(builder, CLASS_OF, TYPE_LONG, 0, object, class_of_null);
    return BUILD(builder, IS_SUBTYPE, TYPE_INT, 0, class, super);
}

Node *build_metadata(Builder *builder, BasicType type, Node *address, size_t offset) {
    Node *node = BUILD(builder, METADATA, stack_type(type), (int64_t)offset, address);
    node->memory_type = type;
    return node;
}

// A collection changes a root, but never from null or to it.
Node *build_root(Builder *builder, const Ref *root) {
    if (!__atomic_load_n(root, __ATOMIC_RELAXED))
        return graph_constant(builder->graph, TYPE_REFERENCE, VALUE_VOID);
    Node *object = build_metadata(builder, TYPE_REFERENCE, graph_pointer(builder->graph, root), 0);
    object->is_non_null = true;
    return object;
}

Node *build_class_of(Builder *builder, Node *object) {
    build_non_zero(builder, object);
    return BUILD(builder, CLASS_OF, TYPE_LONG, 0, object);
}

static void move_to(Builder *builder, uint32_t index) {
    builder->index = index;
    builder->source = &builder->graph->source[index];
    builder->state = NULL;
}

// -XX:+DeoptimizeALot: a check that fails for about one value in four, at a scattering of instructions.
static void build_failing_check(Builder *builder) {
    Graph *graph = builder->graph;
    const State *state = state_before(builder);
    Node *value = state->count ? state->values[builder->index % state->count] : NULL;
    if ((builder->index * 7 + graph->code->instruction_count) % 11 || !value || value->type != TYPE_INT ||
        builder->source->operation == OP_count_to_compile)
        return;
    Node *low_bits =
        BUILD(builder, BINARY, TYPE_INT, OP_and_int, value, graph_constant(graph, TYPE_INT, value_int(3)));
    build_guard(builder, IS_NOT_EQUAL, low_bits, graph_constant(graph, TYPE_INT, value_int(1)));
}

// The interpreter goes on where the branch would have led.
static void build_guarded_branch(Builder *builder) {
    build_terminator(builder);
    Node *guard = block_last(builder->block);
    move_to(builder, source_successor(builder->graph, builder->index, !builder->block->expected_way));
    guard->kind = NODE_GUARD;
    guard->test.is_negated ^= builder->block->expected_way;
    guard->number = SAFEPOINT_UNEXPECTED;
    guard->instruction = builder->index;
    guard->state = state_before(builder);
    build_node(builder, NODE_JUMP, TYPE_VOID, 0, 0, NULL);
}

static void build_instructions(Builder *builder) {
    Block *block = builder->block;
    for (uint32_t index = block->start; index < block->end; index++) {
        move_to(builder, index);
        if (options.deoptimize_a_lot)
            build_failing_check(builder);
        if (operation_traits(builder->source->operation) & (JUMPS | ENDS))
            return block->is_guarded ? build_guarded_branch(builder) : build_terminator(builder);
        if (!build_memory_access(builder) && !build_arithmetic(builder) && !build_call(builder) &&
            !build_object_operation(builder))
            graph_refuse(builder->graph, "an instruction is not supported");
        if (builder->source->is_caught)
            return build_exception_test(builder);
    }
    move_to(builder, block->end);
    if (block->is_unexpected)
        build_node(builder, NODE_DEOPTIMIZE, TYPE_VOID, SAFEPOINT_UNEXPECTED, 0, NULL)->state =
            state_before(builder);
    else
        build_node(builder, NODE_JUMP, TYPE_VOID, 0, 0, NULL)->state =
            block->successors.items[0]->preheader == block ? state_before(builder) : NULL;
}

static Node *build_frame_slot(Builder *builder, uint32_t slot) {
    SlotOrigin origin = source_slot_origin(builder->graph, builder->index, slot);
    return origin.constant ?: build_node(builder, NODE_FRAME_SLOT, origin.type, slot, 0, NULL);
}

static void build_entry(Builder *builder) {
    const Graph *graph = builder->graph;
    bool is_at_loop = builder->index != 0;
    FOR_EACH_BIT (slot, builder->source->live, slot_words(builder))
        builder->slots[slot] =
            is_at_loop ? build_frame_slot(builder, slot)
                       : build_node(builder, NODE_PARAMETER, graph->parameter_types[slot], slot, 0, NULL);
    if (is_at_loop)
        return;
    if (!method_is_static(graph->code->scopes[0].method) && builder->slots[0])
        builder->slots[0]->is_non_null = true;
    build_node(builder, NODE_ENTRY_POLL, TYPE_VOID, 0, 0, NULL);
}

// A loop's header gets a phi for every live slot. Simplification removes those that the loop leaves alone.
static void merge_slot(Builder *builder, Node **const *frames, uint32_t slot) {
    const Block *block = builder->block;
    Node *value = NULL;
    bool needs_phi = block_is_loop_header(block);
    FOR_EACH (predecessor, block->predecessors)
        if (!is_back_edge(predecessor, block)) {
            needs_phi |= value && value != frames[predecessor->index][slot];
            value = frames[predecessor->index][slot];
        }
    ASSERT(value); // a live slot is set on every path
    builder->slots[slot] =
        needs_phi ? build_node(builder, NODE_PHI, value->type, slot, block->predecessors.count, NULL) : value;
}

static void fill_phis(const Graph *graph, Node **const *frames) {
    FOR_EACH (block, graph->blocks)
        FOR_EACH (phi, block->phis) {
            for (unsigned i = 0; i < phi->input_count; i++)
                phi->inputs[i] = frames[block->predecessors.items[i]->index][phi->number];
        }
}

static void build_block(Builder *builder, Node ***frames) {
    Graph *graph = builder->graph;
    const Block *block = builder->block;
    size_t size = graph->code->frame_size + FRAME_HEADER_SLOTS;
    Node **before = block->index ? frames[block->predecessors.items[0]->index] : NULL;
    // An empty block changes nothing, so it shares its predecessor's frame.
    bool is_arm = block->start == block->end && block->predecessors.count == 1 && block->role == ORDINARY;
    builder->slots = frames[block->index] = is_arm ? before : SCRATCH(graph, Node *, size);
    if (before && block->role != ORDINARY) {
        memcpy(builder->slots, before, size * sizeof(Node *));
        return build_catching(builder);
    }
    if (block->index == 0)
        build_entry(builder);
    else if (!is_arm)
        FOR_EACH_BIT (slot, builder->source->live, slot_words(builder))
            merge_slot(builder, frames, slot);
    if (block_is_loop_header(block))
        build_throwing(builder, build_node(builder, NODE_LOOP_POLL, TYPE_VOID, 0, 0, NULL));
    build_instructions(builder);
}

void graph_build(Graph *graph) {
    Builder builder = {.graph = graph};
    Node ***frames = SCRATCH(graph, Node **, graph->blocks.count);
    FOR_EACH (block, graph->blocks) {
        builder.block = block;
        move_to(&builder, block->start);
        build_block(&builder, frames);
    }
    fill_phis(graph, frames);
}
