// Nodes for catching an exception in compiled code. See BlockRole.
#include "jvm/compiler/building/builder.h"

// Beyond the frame's own slots, so that it can be carried from block to block with them.
static Node **exception_slot(const Builder *builder) {
    return &builder->slots[builder->graph->code->frame_size];
}

void build_caught_throw(Builder *builder, Node *exception) {
    *exception_slot(builder) = exception;
    build_node(builder, NODE_JUMP, TYPE_VOID, 0, 0, NULL);
}

void build_exception_test(Builder *builder) {
    Node *pending = *exception_slot(builder) =
        build_node(builder, NODE_PENDING_EXCEPTION, TYPE_REFERENCE, 0, 0, NULL);
    BUILD(builder, BRANCH, TYPE_VOID, 0, pending, build_null(builder))->test = IS_NOT_EQUAL;
}

// The call's result must not be in its slot, which may be a local that the handler reads.
static void take_exception(Builder *builder) {
    const Block *caller = builder->block->predecessors.items[0];
    Node *call = caller->nodes.items[caller->nodes.count - 3];
    for (uint32_t i = 0; i < call->state->count; i++)
        builder->slots[call->state->slots[i]] = call->state->values[i];
    call->state = NULL;
    call->is_caught = true;
    build_node(builder, NODE_CLEAR_EXCEPTION, TYPE_VOID, 0, 0, NULL);
}

static void test_catcher(Builder *builder, const Class *type) {
    Graph *graph = builder->graph;
    Node *class = BUILD(builder, CLASS_OF, TYPE_LONG, 0, *exception_slot(builder));
    Node *matches = BUILD(builder, IS_SUBTYPE, TYPE_INT, 0, class, graph_pointer(graph, type));
    BUILD(builder, BRANCH, TYPE_VOID, 0, matches, build_number(builder, 0))->test = IS_NOT_EQUAL;
}

void build_catching(Builder *builder) {
    const Block *block = builder->block;
    switch (block->role) {
    case TESTS_EXCEPTION: return test_catcher(builder, block->catcher->type);
    case RETHROWS:
        build_throwing(builder, BUILD(builder, THROW, TYPE_VOID, 0, *exception_slot(builder)));
        return;
    case TAKES_EXCEPTION: take_exception(builder); break;
    default: builder->slots[block->catcher->slot] = *exception_slot(builder);
    }
    build_node(builder, NODE_JUMP, TYPE_VOID, 0, 0, NULL);
}
