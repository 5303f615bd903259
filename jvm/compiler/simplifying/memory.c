// Load elimination: remembers what fields and elements hold.
//
// Two fields can be the same only if their offsets are, and two elements only if their types are. A set of
// such alias classes is a bit mask, which tells at a loop's header what the loop may change.
#include "jvm/compiler/simplifying/simplifier.h"

enum { FIELD_CLASSES = 64 - TYPE_COUNT };

static Content content_of(const Node *access) {
    bool is_element = access->kind == NODE_LOAD_ELEMENT || access->kind == NODE_STORE_ELEMENT;
    return (Content){access->inputs[0], is_element ? access->inputs[1] : NULL, (int32_t)access->number,
                     access->memory_type, NULL};
}

static uint64_t alias_class(Content content) {
    // A store does not say whether it is of a char or a short.
    BasicType type = content.type == TYPE_CHAR ? TYPE_SHORT : content.type;
    return 1ULL << (content.index ? (uint32_t)FIELD_CLASSES + type
                                  : (uint32_t)content.offset / 4 % FIELD_CLASSES);
}

static bool is_same_place(Content first, Content second) {
    return first.object == second.object && first.offset == second.offset && first.index == second.index &&
           first.type == second.type;
}

static bool is_store(const Node *node) {
    return node->kind == NODE_STORE_FIELD || node->kind == NODE_STORE_ELEMENT;
}

uint64_t memory_writes(const Node *node) {
    return node_traits(node) & CLOBBERS ? UINT64_MAX : is_store(node) ? alias_class(content_of(node)) : 0;
}

static bool is_load(const Node *node) {
    return node->kind == NODE_LOAD_FIELD || node->kind == NODE_LOAD_ELEMENT;
}

uint64_t memory_reads(const Node *node) {
    return is_load(node) ? alias_class(content_of(node)) : 0;
}

static bool is_usual_in(const Block *header, const Node *access) {
    return access->block->loop == header && !access->block->is_cold;
}

static bool loop_stores_to(const Graph *graph, const Block *header, Content place) {
    FOR_EACH_IN_LOOP (block, graph, header)
        FOR_EACH (node, block->nodes)
            if (is_store(node) && is_usual_in(header, node) && is_same_place(content_of(node), place))
                return true;
    return false;
}

bool loop_carries_memory(const Graph *graph, const Block *header) {
    FOR_EACH_IN_LOOP (block, graph, header)
        FOR_EACH (node, block->nodes)
            if (is_load(node) && is_usual_in(header, node) && loop_is_invariant(header, node->inputs[0]) &&
                loop_is_invariant(header, node->inputs[node->input_count - 1]) &&
                loop_stores_to(graph, header, content_of(node)))
                return true;
    return false;
}

void memory_start(Simplifier *simplifier) {
    Graph *graph = simplifier->graph;
    simplifier->memory_after = SCRATCH(graph, Memory *, graph->blocks.count);
    simplifier->loop_writes = SCRATCH(graph, uint64_t, graph->blocks.count);
    FOR_EACH (block, graph->blocks) {
        uint64_t writes = 0;
        FOR_EACH (node, block->nodes)
            writes |= memory_writes(node);
        for (const Block *loop = block->loop; loop; loop = loop->outer_loop)
            simplifier->loop_writes[loop->index] |= writes;
    }
}

static Node *known_value(const Memory *memory, Content wanted) {
    for (const Content *content = memory->items; content < memory->items + memory->count; content++)
        if (is_same_place(*content, wanted))
            return content->value;
    return NULL;
}

#define FORGET_IF(memory, content, condition)                                                \
    for (Content *content = (memory)->items + (memory)->count; content-- > (memory)->items;) \
        if (condition)                                                                       \
    *content = (memory)->items[--(memory)->count]

// What a loop keeps storing to one place goes round in a phi, so that no round waits for its own last store.
static bool carry(Simplifier *simplifier, Content *content) {
    Graph *graph = simplifier->graph;
    Block *header = simplifier->block;
    if (simplifier->loop_writes[header->index] == UINT64_MAX || stack_type(content->type) != content->type ||
        content->type == TYPE_REFERENCE || !loop_stores_to(graph, header, *content))
        return false;
    Node *phi = *APPEND(graph, header->phis) =
        node_new(graph, NODE_PHI, content->type, header->predecessors.count, NULL);
    for (unsigned i = 0; i < phi->input_count; i++)
        phi->inputs[i] = content->value; // until finish_round
    phi->block = header;
    content->value = phi;
    *APPEND(graph, simplifier->carried) = *content;
    return true;
}

// The place was used in front of the loop, so it is safe to load from.
static Node *load_before_jump(Simplifier *simplifier, Content content) {
    Block *block = simplifier->block;
    Node *load =
        node_new(simplifier->graph, content.index ? NODE_LOAD_ELEMENT : NODE_LOAD_FIELD, content.type,
                 content.index ? 2 : 1, (Node *[]){(Node *)content.object, (Node *)content.index});
    load->number = content.offset;
    load->memory_type = content.type;
    load->instruction = block_last(block)->instruction;
    return block_add_before_end(simplifier->graph, block, load);
}

static void finish_round(Simplifier *simplifier) {
    const Block *block = simplifier->block;
    FOR_EACH (content, simplifier->carried) {
        const Block *header = content.value->block;
        if (block->successors.count == 1 && block->successors.items[0] == header &&
            is_back_edge(block, header))
            content.value->inputs[block_predecessor_index(header, block)] =
                known_value(&simplifier->memory, content) ?: load_before_jump(simplifier, content);
    }
}

void memory_enter_block(Simplifier *simplifier) {
    const Block *block = simplifier->block;
    Memory *memory = &simplifier->memory;
    bool is_first = true;
    FOR_EACH (predecessor, block->predecessors) {
        if (is_back_edge(predecessor, block))
            continue;
        const Memory *before = simplifier->memory_after[predecessor->index];
        if (is_first)
            for (memory->count = 0; memory->count < before->count; memory->count++)
                memory->items[memory->count] = before->items[memory->count];
        else
            FORGET_IF(memory, content, known_value(before, *content) != content->value);
        is_first = false;
    }
    if (block_is_loop_header(block))
        FORGET_IF(memory, content,
                  alias_class(*content) & simplifier->loop_writes[block->index] &&
                      !carry(simplifier, content));
}

void memory_leave_block(Simplifier *simplifier) {
    const Memory *memory = &simplifier->memory;
    finish_round(simplifier);
    // Only as long as it needs to be.
    Memory *copy = scratch_allocate(&simplifier->graph->scratch,
                                    offsetof(Memory, items) + memory->count * sizeof(Content));
    for (; copy->count < memory->count; copy->count++)
        copy->items[copy->count] = memory->items[copy->count];
    simplifier->memory_after[simplifier->block->index] = copy;
}

static bool is_allocation(const Node *node) {
    return node->kind == NODE_NEW_INSTANCE || node->kind == NODE_NEW_ARRAY;
}

static bool may_alias(Content first, Content second) {
    if (alias_class(first) != alias_class(second) ||
        (first.object != second.object && is_allocation(first.object) && is_allocation(second.object)))
        return false;
    if (first.index)
        return first.index == second.index || !node_is_constant(first.index) ||
               !node_is_constant(second.index);
    return first.offset == second.offset && type_size(first.type) == type_size(second.type);
}

static void remember(Memory *memory, Content content, Node *value) {
    content.value = value;
    memory->items[memory->count < CONTENT_LIMIT ? memory->count++ : value->id % CONTENT_LIMIT] = content;
}

Node *memory_apply(Simplifier *simplifier, Node *node) {
    Memory *memory = &simplifier->memory;
    if (node_traits(node) & CLOBBERS) {
        memory->count = 0;
    } else if (is_store(node)) {
        Content stored = content_of(node);
        FORGET_IF(memory, content, may_alias(*content, stored));
        if (stack_type(stored.type) == stored.type) // a narrower store cuts the value down
            remember(memory, stored, node->inputs[node->input_count - 1]);
    } else if (is_load(node)) {
        Node *known = known_value(memory, content_of(node));
        if (known)
            return known;
        remember(memory, content_of(node), node);
    }
    return node;
}
