// Turns the values of a loop into steps that work on all lanes at once.
//
// A reduction, such as a sum, has a partial result in each lane. So nothing may be done with it but to join
// more to it, always by the same operation, or to choose between such results.
#include "jvm/compiler/loops/vectorizer.h"

uint16_t vector_input(Vectorizer *vectorizer, Node *value) {
    for (uint32_t i = VECTOR_LIMIT + 1; i < vectorizer->inputs.count; i++)
        if (vectorizer->inputs.items[i] == value)
            return (uint16_t)i;
    *APPEND(vectorizer->graph, vectorizer->inputs) = value;
    return (uint16_t)(vectorizer->inputs.count - 1);
}

static VectorStep *refuse(Vectorizer *vectorizer) {
    vectorizer->is_refused = true;
    return vectorizer->program->steps;
}

VectorStep *vector_add_step(Vectorizer *vectorizer, VectorStep step) {
    VectorProgram *program = vectorizer->program;
    if (vectorizer->is_refused || program->step_count == VECTOR_STEP_LIMIT || step.type == TYPE_REFERENCE)
        return refuse(vectorizer);
    program->widest_size = (uint8_t)MAX(program->widest_size, lane_size(program, step.type));
    program->steps[program->step_count] = step;
    return &program->steps[program->step_count++];
}

void vector_note_lanes(Vectorizer *vectorizer, Node *value, const VectorStep *step) {
    *APPEND(vectorizer->graph, vectorizer->known) = (KnownLanes){value, step};
}

static VectorStep *combine(Vectorizer *vectorizer, LaneOperation operation, const VectorStep *left,
                           const VectorStep *right) {
    return vector_add_step(vectorizer,
                           (VectorStep){operation, .type = left->type, .operands = {left, right}});
}

static const VectorStep *convert(Vectorizer *vectorizer, BasicType type, const VectorStep *operand) {
    return vector_add_step(vectorizer, (VectorStep){LANES_CONVERT, .type = type, .operands = {operand}});
}

static const VectorStep *constant(Vectorizer *vectorizer, BasicType type, int64_t bits) {
    return vector_lanes_of(vectorizer, graph_constant(vectorizer->graph, type, value_long(bits)));
}

static const VectorStep *shift(Vectorizer *vectorizer, LaneOperation operation, const VectorStep *operand,
                               int64_t distance) {
    VectorStep *step = combine(vectorizer, operation, operand, NULL);
    step->number = (int32_t)(distance & (type_size(operand->type) * 8 - 1));
    return step;
}

// For an operand that must be whole in each lane.
static const VectorStep *plain_lanes(Vectorizer *vectorizer, Node *value) {
    const VectorStep *step = vector_lanes_of(vectorizer, value);
    return step->reduction ? refuse(vectorizer) : step;
}

// For the operations by which a reduction may go on.
static const VectorStep *join(Vectorizer *vectorizer, LaneOperation operation, Node *left, Node *right) {
    const VectorStep *first = vector_lanes_of(vectorizer, left), *second = vector_lanes_of(vectorizer, right);
    VectorStep *step = combine(vectorizer, operation, first, second);
    VectorStep *reduction = (VectorStep *)(first->reduction ?: second->reduction);
    LaneOperation joined_by = operation == LANES_SUBTRACT && first->reduction ? LANES_ADD : operation;
    if (!reduction)
        return step;
    if ((first->reduction && second->reduction) || joined_by == LANES_SUBTRACT ||
        (reduction->joined_by && reduction->joined_by != joined_by))
        return refuse(vectorizer);
    reduction->joined_by = joined_by;
    step->reduction = reduction;
    return step;
}

static const VectorStep *shift_by_operand(Vectorizer *vectorizer, LaneOperation operation, const Node *node) {
    const VectorStep *operand = plain_lanes(vectorizer, node->inputs[0]);
    if (node_is_constant(node->inputs[1]))
        return shift(vectorizer, operation, operand, node->inputs[1]->number);
    const VectorStep *distance = plain_lanes(vectorizer, node->inputs[1]);
    distance = combine(vectorizer, LANES_AND, distance,
                       constant(vectorizer, distance->type, type_size(node->type) * 8 - 1));
    return combine(vectorizer, operation, operand,
                   distance->type == node->type ? distance : convert(vectorizer, node->type, distance));
}

// Keeps `size` bytes of an int, and extends them by the given shift. A narrow lane holds no more anyway.
static const VectorStep *cut_down(Vectorizer *vectorizer, const VectorStep *operand, unsigned size,
                                  LaneOperation extension) {
    int64_t distance = 8 * (int64_t)(sizeof(int32_t) - size);
    return vectorizer->program->int_size <= size
               ? operand
               : shift(vectorizer, extension, shift(vectorizer, LANES_SHIFT_LEFT, operand, distance),
                       distance);
}

// With both orders tried, the bits of two zeros or of a NaN can be joined as Java wants them.
static const VectorStep *floating_extreme(Vectorizer *vectorizer, LaneOperation operation,
                                          const VectorStep *left, const VectorStep *right) {
    const VectorStep *one = combine(vectorizer, operation, left, right),
                     *other = combine(vectorizer, operation, right, left);
    if (operation == LANES_MINIMUM)
        return combine(vectorizer, LANES_OR, one, other);
    const VectorStep *both = combine(vectorizer, LANES_AND, one, other);
    return combine(vectorizer, LANES_OR, both, combine(vectorizer, LANES_UNORDERED, left, right));
}

// A NaN becomes zero. What is too large is a double that is capped, or a float whose result is inverted.
static const VectorStep *truncate(Vectorizer *vectorizer, const VectorStep *operand) {
    const VectorStep *number =
        combine(vectorizer, LANES_AND, operand, combine(vectorizer, LANES_EQUAL, operand, operand));
    if (operand->type == TYPE_DOUBLE)
        return convert(vectorizer, TYPE_INT,
                       combine(vectorizer, LANES_MINIMUM, number,
                               constant(vectorizer, TYPE_DOUBLE, value_double(INT32_MAX).l)));
    const VectorStep *is_large = combine(vectorizer, LANES_LESS_EQUAL,
                                         constant(vectorizer, TYPE_FLOAT, value_float(0x1p31F).i), number);
    return combine(vectorizer, LANES_XOR, convert(vectorizer, TYPE_INT, number), is_large);
}

static const VectorStep *unary_lanes(Vectorizer *vectorizer, const Node *node) {
    const VectorStep *operand = plain_lanes(vectorizer, node->inputs[0]);
    int64_t sign = node->type == TYPE_DOUBLE ? INT64_MIN : INT32_MIN;
    switch (node->number) {
    case EITHER_WIDTH(neg):
        return combine(vectorizer, LANES_SUBTRACT, constant(vectorizer, node->type, 0), operand);
    case EITHER_PRECISION(neg):
        return combine(vectorizer, LANES_XOR, operand, constant(vectorizer, node->type, sign));
    case EITHER_PRECISION(abs):
        return combine(vectorizer, LANES_AND, operand, constant(vectorizer, node->type, ~sign));
    case OP_sqrt_double: return combine(vectorizer, LANES_SQRT, operand, NULL);
    case OP_floor_double ... OP_ceil_double:
        return vector_add_step(vectorizer,
                               (VectorStep){LANES_ROUND, .type = node->type, .number = (int32_t)node->number,
                                            .operands = {operand}});
    case OP_int_to_byte: return cut_down(vectorizer, operand, sizeof(int8_t), LANES_SHIFT_RIGHT_SIGNED);
    case OP_int_to_short: return cut_down(vectorizer, operand, sizeof(int16_t), LANES_SHIFT_RIGHT_SIGNED);
    case OP_int_to_char: return cut_down(vectorizer, operand, sizeof(uint16_t), LANES_SHIFT_RIGHT);
    case OP_int_to_long:
    case OP_long_to_int:
    case EITHER_PRECISION(int_to):
    case OP_float_to_double:
    case OP_double_to_float: return convert(vectorizer, node->type, operand);
    case OP_float_to_int:
    case OP_double_to_int: return truncate(vectorizer, operand);
    default: return refuse(vectorizer);
    }
}

static const VectorStep *apply(Vectorizer *vectorizer, LaneOperation operation, Node *left, Node *right) {
    const VectorStep *first = plain_lanes(vectorizer, left), *second = plain_lanes(vectorizer, right);
    return combine(vectorizer, operation, first, second);
}

static const VectorStep *binary_lanes(Vectorizer *vectorizer, const Node *node) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    switch (node->number) {
    case EITHER_WIDTH(add): return join(vectorizer, LANES_ADD, left, right);
    case EITHER_WIDTH(sub): return join(vectorizer, LANES_SUBTRACT, left, right);
    case EITHER_WIDTH(and): return join(vectorizer, LANES_AND, left, right);
    case EITHER_WIDTH(or): return join(vectorizer, LANES_OR, left, right);
    case EITHER_WIDTH(xor): return join(vectorizer, LANES_XOR, left, right);
    case EITHER_WIDTH(shl): return shift_by_operand(vectorizer, LANES_SHIFT_LEFT, node);
    case EITHER_WIDTH(shr): return shift_by_operand(vectorizer, LANES_SHIFT_RIGHT_SIGNED, node);
    case EITHER_WIDTH(ushr): return shift_by_operand(vectorizer, LANES_SHIFT_RIGHT, node);
    case EITHER_WIDTH(mul):
    case EITHER_PRECISION(mul): return apply(vectorizer, LANES_MULTIPLY, left, right);
    case EITHER_PRECISION(add): return apply(vectorizer, LANES_ADD, left, right);
    case EITHER_PRECISION(sub): return apply(vectorizer, LANES_SUBTRACT, left, right);
    case EITHER_PRECISION(div): return apply(vectorizer, LANES_DIVIDE, left, right);
    case EITHER_PRECISION(min):
    case EITHER_PRECISION(max): {
        const VectorStep *first = plain_lanes(vectorizer, left), *second = plain_lanes(vectorizer, right);
        bool is_minimum = node->number == OP_min_float || node->number == OP_min_double;
        return floating_extreme(vectorizer, is_minimum ? LANES_MINIMUM : LANES_MAXIMUM, first, second);
    }
    default: return refuse(vectorizer);
    }
}

// The same bits as another type of their size.
static const VectorStep *reinterpret(Vectorizer *vectorizer, BasicType type, const VectorStep *operand) {
    if (lane_size(vectorizer->program, type) != lane_size(vectorizer->program, operand->type))
        return refuse(vectorizer);
    return vector_add_step(vectorizer, (VectorStep){LANES_OR, .type = type, .operands = {operand, operand}});
}

// All ones where the relation holds, in lanes as wide as the node's own.
static const VectorStep *mask_of(Vectorizer *vectorizer, const Node *node) {
    static const LaneOperation operations[] = {
        [EQUAL] = LANES_EQUAL, [LESS] = LANES_LESS, [LESS_EQUAL] = LANES_LESS_EQUAL};
    if (node->test.relation == BELOW)
        return refuse(vectorizer);
    const VectorStep *mask =
        apply(vectorizer, operations[node->test.relation], node->inputs[0], node->inputs[1]);
    if (type_size(mask->type) == type_size(node->type))
        return mask;
    bool widens = type_size(node->type) == sizeof(int64_t);
    return convert(vectorizer, widens ? TYPE_LONG : TYPE_INT,
                   reinterpret(vectorizer, widens ? TYPE_INT : TYPE_LONG, mask));
}

static const VectorStep *selection_lanes(Vectorizer *vectorizer, const Node *node) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    Node *chosen = node->inputs[2 + node->test.is_negated], *other = node->inputs[3 - node->test.is_negated];
    if (node->test.relation == LESS && node->type != TYPE_LONG &&
        ((chosen == left && other == right) || (chosen == right && other == left)))
        return join(vectorizer, chosen == left ? LANES_MINIMUM : LANES_MAXIMUM, chosen, other);
    const VectorStep *mask = mask_of(vectorizer, node);
    const VectorStep *first = vector_lanes_of(vectorizer, chosen),
                     *second = vector_lanes_of(vectorizer, other);
    const VectorStep *difference =
        combine(vectorizer, LANES_AND, combine(vectorizer, LANES_XOR, first, second), mask);
    VectorStep *step = combine(vectorizer, LANES_XOR, difference, second);
    step->reduction = first->reduction;
    return first->reduction == second->reduction ? step : refuse(vectorizer);
}

static const VectorStep *outcome_lanes(Vectorizer *vectorizer, const Node *node) {
    const VectorStep *mask = mask_of(vectorizer, node), *one = constant(vectorizer, TYPE_INT, 1);
    return combine(vectorizer, node->test.is_negated ? LANES_ADD : LANES_AND, one, mask);
}

static const VectorStep *rotation_lanes(Vectorizer *vectorizer, const Node *node) {
    const VectorStep *operand = plain_lanes(vectorizer, node->inputs[0]);
    const VectorStep *up = shift(vectorizer, LANES_SHIFT_LEFT, operand, node->number);
    return combine(vectorizer, LANES_OR, up, shift(vectorizer, LANES_SHIFT_RIGHT, operand, -node->number));
}

static const VectorStep *multiply_add_lanes(Vectorizer *vectorizer, const Node *node) {
    VectorStep step = {LANES_MULTIPLY_ADD, .type = node->type};
    for (unsigned i = 0; i < COUNT_OF(step.operands); i++)
        step.operands[i] = plain_lanes(vectorizer, node->inputs[i]);
    return vector_add_step(vectorizer, step);
}

// Of the phis, only the counter and those that count along with it are not known beforehand.
static const VectorStep *counter_lanes(Vectorizer *vectorizer, Node *phi) {
    if (phi == vectorizer->counter)
        return vector_add_step(vectorizer, (VectorStep){LANES_COUNTER, .type = TYPE_INT});
    return apply(vectorizer, LANES_ADD, vectorizer->counter, vector_lead_of(vectorizer, phi));
}

static const VectorStep *make_lanes(Vectorizer *vectorizer, Node *value) {
    if (is_invariant(vectorizer, value))
        return vector_add_step(vectorizer, (VectorStep){LANES_BROADCAST, .type = value->type,
                                                        .input = vector_input(vectorizer, value)});
    switch (value->kind) {
    case NODE_PHI: return counter_lanes(vectorizer, value);
    case NODE_UNARY: return unary_lanes(vectorizer, value);
    case NODE_BINARY: return binary_lanes(vectorizer, value);
    case NODE_SELECT: return selection_lanes(vectorizer, value);
    case NODE_TEST: return outcome_lanes(vectorizer, value);
    case NODE_ROTATE: return rotation_lanes(vectorizer, value);
    case NODE_MULTIPLY_ADD: return multiply_add_lanes(vectorizer, value);
    case NODE_REINTERPRET:
        return reinterpret(vectorizer, value->type, plain_lanes(vectorizer, value->inputs[0]));
    default: return refuse(vectorizer);
    }
}

const VectorStep *vector_lanes_of(Vectorizer *vectorizer, Node *value) {
    if (vectorizer->is_refused)
        return refuse(vectorizer);
    for (uint32_t i = 0; i < vectorizer->known.count; i++)
        if (vectorizer->known.items[i].value == value)
            return vectorizer->known.items[i].step;
    const VectorStep *step = make_lanes(vectorizer, value);
    vector_note_lanes(vectorizer, value, step);
    return step;
}

// A reduction's next value is read at the end of the round.
static bool is_needed_after(const VectorProgram *program, const VectorStep *value, const VectorStep *now) {
    for (const VectorStep *step = program->steps; step < program->steps + program->step_count; step++)
        if (step->next == value || (step > now && (step->operands[0] == value || step->operands[1] == value ||
                                                   step->operands[2] == value)))
            return true;
    return step_is_invariant(value);
}

// No step shares a register with its operands.
void vector_assign_registers(Vectorizer *vectorizer) {
    VectorProgram *program = vectorizer->program;
    VectorStep *end = program->steps + program->step_count;
    for (VectorStep *step = program->steps; step < end; step++)
        if (step_is_invariant(step))
            step->lanes = program->register_count++;
    uint64_t busy = (UINT64_C(1) << program->register_count) - 1;
    for (VectorStep *step = program->steps; step < end; step++) {
        if (step_is_invariant(step))
            continue;
        step->lanes = (uint8_t)__builtin_ctzll(~busy);
        program->register_count = MAX(program->register_count, step->lanes + 1);
        busy |= (uint64_t)is_needed_after(program, step, step) << step->lanes;
        for (unsigned i = 0; i < COUNT_OF(step->operands); i++)
            if (step->operands[i] && !is_needed_after(program, step->operands[i], step))
                busy &= ~(UINT64_C(1) << step->operands[i]->lanes);
    }
    vectorizer->is_refused |= program->register_count > VECTOR_REGISTER_LIMIT;
}
