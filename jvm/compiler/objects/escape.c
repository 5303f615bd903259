// Escape analysis: finds the objects that can be left out. See escape.h.
#include "jvm/compiler/objects/escape.h"

#include "jvm/heap/object.h"
#include "jvm/runtime/boxes.h"

enum { REPLACEMENT_LIMIT = 64 };
static const float WORTHWHILE_ESCAPES = 0.8F; // for each allocation

// A Reference's referent would become a strong root.
static bool is_replaceable(const Node *node) {
    switch (node->kind) {
    case NODE_BOX: return true;
    case NODE_NEW_INSTANCE: return ((const Class *)node->inputs[0]->number)->layout != LAYOUT_WEAK_REFERENCE;
    case NODE_NEW_ARRAY:
        return node_is_constant(node->inputs[1]) && (uint64_t)node->inputs[1]->number < FIELD_LIMIT;
    default: return false;
    }
}

// The first field of an array is its length, and that of a box its value.
static Candidate *candidate_new(Graph *graph, Node *allocation) {
    Candidate *candidate = SCRATCH(graph, Candidate, 1);
    candidate->allocation = allocation;
    if (allocation->kind == NODE_NEW_INSTANCE)
        return candidate;
    BasicType type = allocation->inputs[1]->type;
    candidate->fields[candidate->field_count++] =
        (FieldShape){allocation->kind == NODE_BOX ? box_value_offset(type) : ARRAY_LENGTH_OFFSET, type};
    return candidate;
}

static void note_member(const Escapes *escapes, Node *node) {
    Candidate *candidate = candidate_of(escapes, node);
    if (!candidate)
        return;
    *APPEND(escapes->graph, candidate->members) = node;
    candidate->allocations += node->kind == NODE_PHI ? 0 : node->block->frequency;
}

// Most later escapes follow the most frequent one, and so make no further object.
static void note_escape(Candidate *candidate, const Block *block) {
    candidate->escapes = MAX(candidate->escapes, MAX(block->frequency, __FLT_MIN__));
    candidate->is_pinned |= candidate->allocation->kind == NODE_NEW_ARRAY;
}

static void note_phi(const Escapes *escapes, const Node *phi) {
    for (unsigned i = 0; i < phi->input_count; i++) {
        Candidate *candidate = candidate_of(escapes, phi->inputs[i]);
        if (candidate && candidate != candidate_of(escapes, phi))
            note_escape(candidate, phi->block->predecessors.items[i]);
    }
}

static void pin(Node *value, void *escapes) {
    Candidate *candidate = candidate_of(escapes, value);
    if (candidate)
        candidate->is_pinned = true;
}

static void note_uses(Escapes *escapes, const Node *user) {
    for (unsigned i = 0; i < user->input_count; i++) {
        Candidate *candidate = candidate_of(escapes, user->inputs[i]);
        if (candidate && i == 0)
            candidate_add_field(candidate, user);
        if (candidate && escape_use(escapes, user, i) == NEEDS_OBJECT)
            note_escape(candidate, user->block);
    }
    // A handler of OutOfMemoryError must find its objects, and by then there may be no room to make them.
    if (escapes->graph->source[user->instruction].catches_lack_of_memory && user->kind != NODE_GUARD &&
        user->kind != NODE_DEOPTIMIZE && user->kind != NODE_JUMP)
        state_visit(user->state, pin, escapes);
}

static bool has_field(const Class *class, FieldShape shape) {
    for (; class; class = class->super)
        for (const Field *field = class->fields; field < class->fields + class->field_count; field++)
            if (field->offset == shape.offset && !(field->access & JVM_ACC_STATIC))
                return type_size(field->type) == type_size(shape.type) &&
                       stack_type(field->type) == stack_type(shape.type);
    return false;
}

// A lock is no field that could be stored, and nor is what is read behind a type test that the object fails.
static bool can_be_made_later(const Candidate *candidate) {
    for (unsigned i = 0; i < candidate->field_count; i++)
        if (!has_field(node_exact_class(candidate->allocation), candidate->fields[i]))
            return false;
    return true;
}

static bool should_replace(const Escapes *escapes, const Candidate *candidate) {
    if (candidate->is_pinned || candidate->escapes == 0)
        return !candidate->is_pinned;
    if (candidate->escapes > candidate->allocations * WORTHWHILE_ESCAPES || !can_be_made_later(candidate))
        return false;
    FOR_EACH (member, candidate->members)
        if (!escape_can_defer(escapes, member))
            return false;
    return true;
}

bool escape_analysis(Graph *graph) {
    Escapes escapes = {graph, SCRATCH(graph, Candidate *, graph->nodes.count), graph->nodes.count};
    VECTOR(Candidate *) candidates = {0};
    FOR_EACH (block, graph->blocks)
        FOR_EACH (node, block->nodes)
            if (is_replaceable(node))
                *APPEND(graph, candidates) = escapes.candidates[node->id] = candidate_new(graph, node);
    if (!candidates.count)
        return false;
    escape_join_at_phis(&escapes);
    FOR_EACH (block, graph->blocks) {
        FOR_EACH (phi, block->phis) {
            note_member(&escapes, phi);
            note_phi(&escapes, phi);
        }
        FOR_EACH (node, block->nodes) {
            note_member(&escapes, node);
            note_uses(&escapes, node);
        }
    }
    unsigned replaced = 0;
    FOR_EACH (candidate, candidates)
        if (!candidate->merged_into && replaced < REPLACEMENT_LIMIT && should_replace(&escapes, candidate)) {
            candidate_replace(&escapes, candidate);
            replaced++;
        }
    return replaced;
}
