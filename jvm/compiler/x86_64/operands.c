// A value that only the very next node needs may never get a register: that node's instruction reads the
// memory itself, or tests the bits. Nothing is emitted between the two, so a load can still serve as a check
// for null.
#include "jvm/compiler/x86_64/generator.h"

// NULL unless the next node is the only one that needs the value, once, as one of its first two inputs.
static const Node *sole_user(const Generator *generator, const Node *value) {
    const Node *next = generator->values.items[value->id + 1];
    bool is_input = next->input_count >= 2 && (next->inputs[0] == value || next->inputs[1] == value);
    return is_input && plan_of(generator, value)->uses.count == 1 && dies_at(generator, value, next) &&
                   !state_mentions(next->state, value)
               ? next
               : NULL;
}

static bool is_test(const Node *node) {
    return node->kind == NODE_GUARD || node->kind == NODE_BRANCH || node->kind == NODE_TEST;
}

static bool is_in_register(const Generator *generator, const Node *value) {
    return !node_is_constant(value) && plan_of(generator, value)->reg != NO_REGISTER;
}

// Whether the operation has an instruction that overwrites its other operand.
static bool can_work_in_place(const Node *operation, const Node *load) {
    switch (operation->number) {
    case EITHER_WIDTH(add):
    case EITHER_WIDTH(mul):
    case EITHER_WIDTH(and):
    case EITHER_WIDTH(or):
    case EITHER_WIDTH(xor):
    case EITHER_PRECISION(add):
    case EITHER_PRECISION(mul): return true;
    case EITHER_WIDTH(sub):
    case EITHER_PRECISION(sub):
    case EITHER_PRECISION(div): return operation->inputs[1] == load;
    default: return false;
    }
}

static bool can_take_memory(const Generator *generator, const Node *user, const Node *load, BasicType type) {
    const Node *other = user->inputs[user->inputs[0] == load];
    if (user->kind == NODE_BINARY && user->number == OP_and_int && other == user->inputs[1] &&
        node_is_constant(other))
        return (type == TYPE_BYTE && other->number == UINT8_MAX) ||
               (type == TYPE_SHORT && other->number == UINT16_MAX);
    if (load->kind == NODE_CLASS_OF) // which has 32 bits in memory
        return is_test(user) && user->test.relation == EQUAL && is_immediate(other) && other->number >= 0;
    if (type != load->type)
        return false;
    if (is_test(user))
        return !type_is_floating(type) &&
               (is_in_register(generator, other) || (is_immediate(other) && other->number));
    return user->kind == NODE_BINARY && can_work_in_place(user, load) && is_in_register(generator, other) &&
           dies_at(generator, other, user);
}

static bool defer(Generator *generator, const Node *value, Place place) {
    generator->deferred = value;
    generator->deferred_place = place;
    return true;
}

bool defer_load(Generator *generator, const Node *load, BasicType type, Place place) {
    const Node *user = load->is_volatile ? NULL : sole_user(generator, load);
    return user && can_take_memory(generator, user, load, type) && defer(generator, load, place);
}

bool defer_mask(Generator *generator, const Node *mask) {
    const Node *user = sole_user(generator, mask);
    return user && (is_test(user) || user->kind == NODE_SELECT) && user->test.relation == EQUAL &&
           user->inputs[0] == mask && node_is_constant(user->inputs[1]) && user->inputs[1]->number == 0 &&
           is_immediate(mask->inputs[1]) && generator->deferred != mask->inputs[0] &&
           defer(generator, mask, use_place(generator, mask->inputs[0]));
}
