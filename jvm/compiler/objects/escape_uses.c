// Which uses of an object can do without it.
#include "jvm/compiler/objects/escape.h"
#include "jvm/heap/object.h"

// An element at a constant index is as good as a field.
static bool is_element(const Node *node) {
    return (node->kind == NODE_LOAD_ELEMENT || node->kind == NODE_STORE_ELEMENT) &&
           node_is_constant(node->inputs[1]) && (uint64_t)node->inputs[1]->number < FIELD_LIMIT;
}

static bool is_access(const Node *node) {
    return ((node->kind == NODE_LOAD_FIELD || node->kind == NODE_STORE_FIELD) &&
            node->number <= UINT16_MAX) ||
           is_element(node) || node_is_monitor(node);
}

static FieldShape shape_of(const Node *access) {
    if (is_element(access)) {
        size_t size = type_size(access->memory_type);
        return (FieldShape){(uint16_t)(array_base_offset(size) + size * (size_t)access->inputs[1]->number),
                            access->memory_type};
    }
    return node_is_monitor(access) ? (FieldShape){LOCK_COUNT_FIELD, TYPE_INT}
                                   : (FieldShape){(uint16_t)access->number, access->memory_type};
}

unsigned candidate_field_index(const Candidate *candidate, const Node *access) {
    unsigned index = 0;
    while (index < candidate->field_count && candidate->fields[index].offset != shape_of(access).offset)
        index++;
    return index;
}

// A box may be shared, so its lock is a real one.
void candidate_add_field(Candidate *candidate, const Node *access) {
    if (is_access(access) && candidate->allocation->kind != NODE_BOX &&
        candidate->field_count < FIELD_LIMIT &&
        candidate_field_index(candidate, access) == candidate->field_count)
        candidate->fields[candidate->field_count++] = shape_of(access);
}

// An object that has not escaped differs from all others, unless both are boxes that the cache has. Two that
// it lacks would look alike as CACHED_BOXes.
static bool is_comparison_with_other(const Escapes *escapes, const Node *user, unsigned input) {
    if (user->kind != NODE_TEST && user->kind != NODE_GUARD && user->kind != NODE_BRANCH)
        return false;
    const Node *member = user->inputs[input], *other = user->inputs[!input];
    if (candidate_of(escapes, member)->allocation->kind != NODE_BOX)
        return other != member;
    const Candidate *others = candidate_of(escapes, other);
    NodeKind kind = others ? others->allocation->kind : other->kind;
    return kind != NODE_BOX && kind != NODE_CACHED_BOX;
}

Use escape_use(const Escapes *escapes, const Node *user, unsigned input) {
    const Candidate *candidate = candidate_of(escapes, user->inputs[input]);
    if (input == 0 && is_access(user) && candidate_field_index(candidate, user) < candidate->field_count)
        return ACCESSES_FIELD;
    return user->kind == NODE_KEEP_ALIVE                    ? KEEPS_ALIVE
           : is_comparison_with_other(escapes, user, input) ? COMPARES
                                                            : NEEDS_OBJECT;
}

bool escape_needs_object(const Escapes *escapes, const Node *user, const Node *member) {
    for (unsigned i = 0; i < user->input_count; i++)
        if (user->inputs[i] == member && escape_use(escapes, user, i) == NEEDS_OBJECT)
            return true;
    return false;
}

bool escape_flows_to_phi(const Escapes *escapes, const Block *block, const Node *member, bool is_own) {
    FOR_EACH (successor, block->successors)
        FOR_EACH (phi, successor->phis)
            if (phi_input_from(phi, block) == member &&
                (candidate_of(escapes, phi) == candidate_of(escapes, member)) == is_own)
                return true;
    return false;
}
