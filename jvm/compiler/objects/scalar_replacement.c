// Replaces an object by the values of its fields. See escape.h.
#include "jvm/compiler/objects/escape.h"

// The object at a place.
typedef struct {
    Node **values; // by field, and then the class
    Node *made;    // once a path has needed it
} Contents;

// Of one member.
typedef struct {
    const Escapes *escapes;
    Graph *graph;
    const Candidate *candidate;
    Node *member;
    Contents *after; // by block
    Contents now;
    Node *description; // of the object as it is now, or NULL if a store has outdated that
    Block *block;
    NodeList nodes; // of that block, so far
    NodeList phis;  // of fields, whose index is their `number`
} Replacement;

static Node *add_node(Replacement *replacement, const Node *next, NodeKind kind, BasicType type, Node *first,
                      Node *second) {
    Node *node = node_new(replacement->graph, kind, type, second ? 2 : 1, (Node *[]){first, second});
    node->block = replacement->block;
    node->instruction = next->instruction;
    node->is_non_null = type == TYPE_REFERENCE;
    return *APPEND(replacement->graph, replacement->nodes) = node;
}

static Node *add_box(Replacement *replacement, const Node *next, NodeKind kind) {
    const Node *original = replacement->candidate->allocation;
    Node *box =
        add_node(replacement, next, kind, TYPE_REFERENCE, original->inputs[0], replacement->now.values[0]);
    box->root_load = original->root_load;
    return box;
}

static Node *make_object(Replacement *replacement, const Node *next) {
    const Candidate *candidate = replacement->candidate;
    if (candidate->allocation->kind == NODE_BOX)
        return add_box(replacement, next, NODE_BOX);
    Node *object = add_node(replacement, next, NODE_NEW_INSTANCE, TYPE_REFERENCE,
                            candidate->allocation->inputs[0], NULL);
    for (unsigned i = 0; i < candidate->field_count; i++) {
        Node *store =
            add_node(replacement, next, NODE_STORE_FIELD, TYPE_VOID, object, replacement->now.values[i]);
        store->number = candidate->fields[i].offset;
        store->memory_type = candidate->fields[i].type;
    }
    return object;
}

static Node *describe(Replacement *replacement) {
    static const FieldShape boxed[] = {
        [TYPE_INT] = {BOXED_FIELD, TYPE_INT}, [TYPE_LONG] = {BOXED_FIELD, TYPE_LONG}};
    const Candidate *candidate = replacement->candidate;
    if (!replacement->description) {
        Node *object = replacement->description =
            node_new(replacement->graph, NODE_OBJECT, TYPE_REFERENCE, candidate->field_count + 1,
                     replacement->now.values);
        object->number = replacement->member->id;
        object->fields =
            candidate->allocation->kind == NODE_BOX ? &boxed[candidate->fields[0].type] : candidate->fields;
    }
    return replacement->description;
}

static Node *number(const Replacement *replacement, int32_t value) {
    return graph_constant(replacement->graph, TYPE_INT, value_int(value));
}

// A load of a narrow field cuts the value down, as the store would have.
static void replace_load(Replacement *replacement, Node *load, Node *value) {
    load->replacement = value;
    if (stack_type(load->memory_type) == load->memory_type)
        return;
    load->replacement = add_node(replacement, load, NODE_UNARY, TYPE_INT, value, NULL);
    load->replacement->number = load->memory_type == TYPE_BYTE   ? OP_int_to_byte
                                : load->memory_type == TYPE_CHAR ? OP_int_to_char
                                                                 : OP_int_to_short;
}

static void replace_access(Replacement *replacement, Node *access) {
    Node **value = &replacement->now.values[candidate_field_index(replacement->candidate, access)];
    if (access->type != TYPE_VOID)
        return replace_load(replacement, access, *value);
    replacement->description = NULL;
    if (node_is_monitor(access)) {
        *value = add_node(replacement, access, NODE_BINARY, TYPE_INT, *value,
                          number(replacement, access->kind == NODE_MONITOR_ENTER ? 1 : -1));
        (*value)->number = OP_add_int;
        return;
    }
    // The uses of what was stored are about to change, so it waits for the next round.
    Candidate *held = candidate_of(replacement->escapes, *value = access->inputs[access->input_count - 1]);
    if (held)
        held->is_pinned = true;
}

static void replace_comparison(Replacement *replacement, Node *test, unsigned input) {
    if (replacement->candidate->allocation->kind == NODE_BOX) {
        test->inputs[input] = add_box(replacement, test, NODE_CACHED_BOX);
    } else {
        test->inputs[0] = number(replacement, 0);
        test->inputs[1] = number(replacement, 1);
    }
}

// Returns whether the node stays.
static bool rewrite_node(Replacement *replacement, Node *node) {
    const Node *member = replacement->member;
    Contents *now = &replacement->now;
    if (!now->made && escape_needs_object(replacement->escapes, node, member))
        now->made = make_object(replacement, node);
    for (unsigned i = 0; i < node->input_count; i++) {
        if (node->inputs[i] != member)
            continue;
        Use use = escape_use(replacement->escapes, node, i);
        if (now->made) {
            node->inputs[i] = now->made;
        } else if (use == COMPARES) {
            replace_comparison(replacement, node, i);
        } else {
            if (use == ACCESSES_FIELD)
                replace_access(replacement, node);
            return false;
        }
    }
    if (state_mentions(node->state, member))
        node->state =
            state_substitute(replacement->graph, node->state, member, now->made ?: describe(replacement));
    return true;
}

static Node *initial_value(const Replacement *replacement, unsigned field) {
    const Node *allocation = replacement->member;
    return field == 0 && allocation->kind != NODE_NEW_INSTANCE
               ? allocation->inputs[1]
               : graph_constant(replacement->graph, stack_type(replacement->candidate->fields[field].type),
                                VALUE_VOID);
}

static Node *add_phi(Replacement *replacement, unsigned field) {
    Graph *graph = replacement->graph;
    Block *block = replacement->block;
    Node *phi = node_new(graph, NODE_PHI, stack_type(replacement->candidate->fields[field].type),
                         block->predecessors.count, NULL);
    phi->block = block;
    phi->number = field;
    return *APPEND(graph, block->phis) = *APPEND(graph, replacement->phis) = phi;
}

// Every merge gets a phi for every field. Simplification removes those that are not needed.
static void enter_block(Replacement *replacement, Block *block) {
    unsigned count = replacement->candidate->field_count;
    bool is_home = block == replacement->member->block;
    Contents before = is_home ? (Contents){0} : replacement->after[block->dominator->index];
    Node **values = SCRATCH(replacement->graph, Node *, count + 1);
    replacement->now = (Contents){values, before.made};
    replacement->block = block;
    replacement->nodes = (NodeList){0};
    replacement->description = NULL;
    for (unsigned i = 0; i < count; i++)
        values[i] = is_home && replacement->member->kind != NODE_PHI ? initial_value(replacement, i)
                    : !is_home && block->predecessors.count == 1     ? before.values[i]
                                                                     : add_phi(replacement, i);
    values[count] = replacement->candidate->allocation->inputs[0];
}

// The phis of its own candidate take its fields instead.
static void rewrite_phi_inputs(Replacement *replacement, const Node *jump) {
    const Block *block = replacement->block;
    if (!escape_flows_to_phi(replacement->escapes, block, replacement->member, false))
        return;
    replacement->now.made = replacement->now.made ?: make_object(replacement, jump);
    const Block *merge = block->successors.items[0];
    unsigned input = block_predecessor_index(merge, block);
    FOR_EACH (phi, merge->phis)
        if (phi->inputs[input] == replacement->member)
            phi->inputs[input] = replacement->now.made;
}

static void rewrite_block(Replacement *replacement, Block *block) {
    enter_block(replacement, block);
    FOR_EACH (node, block->nodes) {
        if (node->kind == NODE_JUMP)
            rewrite_phi_inputs(replacement, node);
        if (node != replacement->member && rewrite_node(replacement, node))
            *APPEND(replacement->graph, replacement->nodes) = node;
    }
    block->nodes = replacement->nodes;
    replacement->after[block->index] = replacement->now;
}

// At a member that is a phi, the fields come from the members that it merges.
static void fill_phi(const Replacement *replacements, const Replacement *own, Node *phi) {
    for (unsigned i = 0; i < phi->input_count; i++) {
        const Node *member = phi->block == own->member->block ? own->member->inputs[i] : own->member;
        const Replacement *source = replacements;
        while (source->member != member)
            source++;
        phi->inputs[i] = source->after[phi->block->predecessors.items[i]->index].values[phi->number];
    }
}

void candidate_replace(const Escapes *escapes, const Candidate *candidate) {
    Graph *graph = escapes->graph;
    Replacement *replacements = SCRATCH(graph, Replacement, candidate->members.count), *end = replacements;
    FOR_EACH (member, candidate->members) {
        *end = (Replacement){escapes, graph, candidate, member,
                             .after = SCRATCH(graph, Contents, graph->blocks.count)};
        FOR_EACH (block, graph->blocks)
            if (block == member->block || (block->dominator && end->after[block->dominator->index].values))
                rewrite_block(end, block);
        end++;
    }
    for (const Replacement *replacement = replacements; replacement < end; replacement++) {
        FOR_EACH (phi, replacement->phis)
            fill_phi(replacements, replacement, phi);
        node_list_remove(&replacement->member->block->phis, replacement->member);
    }
}
