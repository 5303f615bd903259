// -XX:+PrintIdeal and -XX:+PrintAssembly: the graph and the code as text.
#include "jvm/classfile/names.h"
#include "jvm/compiler/passes.h"
#include "kernel/system.h"

static const char *const kind_names[] = {
#define X(name, traits) #name,
    NODE_KINDS(X)
#undef X
};

static const char *const operation_names[] = {
#define X(_, name, traits) #name,
    OPERATIONS(X, )
#undef X
};

static void print_input(Node *input, UNUSED void *argument) {
    if (!input)
        system_print(1, " -");
    else if (node_is_constant(input))
        system_print(1, " #%ld", constant_number(input));
    else
        system_print(1, " v%u", input->id);
}

static void print_node(const Node *node) {
    static const char *const relations[][2] = {{"==", "!="}, {"<", "!<"}, {"<=", "!<="}, {"<u", "!<u"}};
    bool is_arithmetic = node->kind == NODE_UNARY || node->kind == NODE_BINARY;
    system_print(1, "  v%-4u %-6s %s", node->id,
                 node->type == TYPE_REFERENCE ? "ref" : names_primitive(node->type),
                 is_arithmetic ? operation_names[node->number] : kind_names[node->kind]);
    if (node->kind == NODE_TEST || node->kind == NODE_SELECT || node->kind == NODE_GUARD ||
        node->kind == NODE_BRANCH)
        system_print(1, " %s", relations[node->test.relation][node->test.is_negated]);
    else if (node->number && !is_arithmetic && node->kind != NODE_PHI)
        system_print(1, " [%ld]", node->number);
    for (unsigned i = 0; i < node->input_count; i++)
        print_input(node->inputs[i], NULL);
    if (node->state)
        system_print(1, "   state:");
    state_visit(node->state, print_input, NULL);
    system_print(1, "\n");
}

void graph_print(const Graph *graph) {
    system_print(1, "graph of %s\n", names_method(graph->code->scopes[0].method).text);
    FOR_EACH (block, graph->blocks) {
        system_print(1, "b%u%s%s ->", block->index, block_is_loop_header(block) ? " loop" : "",
                     block->is_cold ? " cold" : "");
        FOR_EACH (successor, block->successors)
            system_print(1, " b%u", successor->index);
        system_print(1, "\n");
        FOR_EACH (phi, block->phis)
            print_node(phi);
        FOR_EACH (node, block->nodes)
            print_node(node);
    }
}

// The lines are assembler source, so `as` and `objdump -d` turn them into a listing.
void code_print(const CompiledCode *code) {
    enum { BYTES_PER_LINE = 16 };
    system_print(1, "# code of %s at %p\n", names_method(code->source->scopes[0].method).text,
                 (void *)code->start);
    for (uint32_t i = 0; i < code->size; i++)
        system_print(1, "%s0x%02x%s", i % BYTES_PER_LINE ? "," : ".byte ", code->start[i],
                     (i + 1) % BYTES_PER_LINE && i + 1 < code->size ? "" : "\n");
}
