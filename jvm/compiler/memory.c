// Load elimination: remembers what fields and elements hold.
//
// Two fields can be the same only if their offsets are, and two elements only if their types are. A set of
// such alias classes is a bit mask, which tells at a loop's header what the loop may change.
#include "jvm/compiler/simplifier.h"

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

static bool is_store(const Node *node) {
    return node->kind == NODE_STORE_FIELD || node->kind == NODE_STORE_ELEMENT;
}

static uint64_t writes_of(const Node *node) {
    return node_traits(node) & CLOBBERS ? UINT64_MAX : is_store(node) ? alias_class(content_of(node)) : 0;
}

void memory_start(Simplifier *simplifier) {
    Graph *graph = simplifier->graph;
    simplifier->memory_after = SCRATCH(graph, Memory *, graph->blocks.count);
    simplifier->loop_writes = SCRATCH(graph, uint64_t, graph->blocks.count);
    FOR_EACH (block, graph->blocks) {
        uint64_t writes = 0;
        FOR_EACH (node, block->nodes)
            writes |= writes_of(node);
        for (const Block *loop = block->loop; loop; loop = loop->outer_loop)
            simplifier->loop_writes[loop->index] |= writes;
    }
}

static Node *known_value(const Memory *memory, Content wanted) {
    for (const Content *content = memory->items; content < memory->items + memory->count; content++)
        if (content->object == wanted.object && content->offset == wanted.offset &&
            content->index == wanted.index && content->type == wanted.type)
            return content->value;
    return NULL;
}

#define FORGET_IF(memory, content, condition)                                                \
    for (Content *content = (memory)->items + (memory)->count; content-- > (memory)->items;) \
        if (condition)                                                                       \
    *content = (memory)->items[--(memory)->count]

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
        FORGET_IF(memory, content, alias_class(*content) & simplifier->loop_writes[block->index]);
}

void memory_leave_block(Simplifier *simplifier) {
    const Memory *memory = &simplifier->memory;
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
    } else if (node->kind == NODE_LOAD_FIELD || node->kind == NODE_LOAD_ELEMENT) {
        Node *known = known_value(memory, content_of(node));
        if (known)
            return known;
        remember(memory, content_of(node), node);
    }
    return node;
}
