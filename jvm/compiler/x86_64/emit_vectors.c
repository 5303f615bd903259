// Machine code for a VECTOR_LOOP: with AVX2 where there is that, and otherwise with SSE.
//
// The widest lanes fill a vector. With AVX2 a loop can also have lanes of half that width, in half a vector.
#include "jvm/compiler/loops/vectorize.h"
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/runtime/features.h"

#define PACKED(opcode) ((opcode) | ESCAPED | PREFIX_66)
#define PACKED_38(opcode) ((opcode) | ESCAPED_38 | PREFIX_66)
#define PACKED_3A(opcode) ((opcode) | ESCAPED_3A | PREFIX_66)
#define FLOATING(encoding) encoding, (encoding) | PREFIX_66

enum {
    NONE = 0,
    PSHUFD = PACKED(0x70),
    PACKUSWB = PACKED(0x67),
    PACKUSDW = PACKED_38(0x2b),
    PMOVZXBD = PACKED_38(0x31),
    VPERMQ = PACKED_3A(0x00) | WIDE,
    VEXTRACTI128 = PACKED_3A(0x39),
};

enum {
    HALF_VECTOR = 16,
    SMALL_BODY = 8,
    ROUNDS_OF_SMALL_BODY = 4
}; // bytes, steps and rounds between two tests

// For lanes of 1, 2, 4 and 8 bytes, and of floats and doubles. In lanes narrower than an int, only what never
// carries from high bits to low ones gives the same result.
static const unsigned encodings[][6] = {
    [LANES_BROADCAST] = {PACKED_38(0x78), PACKED_38(0x79), PACKED_38(0x58), PACKED_38(0x59), PACKED_38(0x58),
                         PACKED_38(0x59)},
    [LANES_SQRT] = {[4] = FLOATING(X86_SSE_SQRT)},
    [LANES_ROUND] = {[5] = PACKED_3A(0x09)},
    [LANES_SHIFT_LEFT] = {NONE, PACKED(0x71), PACKED(0x72), PACKED(0x73)},
    [LANES_SHIFT_RIGHT] = {[2] = PACKED(0x72), PACKED(0x73)},
    [LANES_SHIFT_RIGHT_SIGNED] = {[2] = PACKED(0x72)},
    [LANES_ADD] = {PACKED(0xfc), PACKED(0xfd), PACKED(0xfe), PACKED(0xd4), FLOATING(X86_SSE_ADD)},
    [LANES_SUBTRACT] = {PACKED(0xf8), PACKED(0xf9), PACKED(0xfa), PACKED(0xfb), FLOATING(X86_SSE_SUB)},
    [LANES_MULTIPLY] = {NONE, PACKED(0xd5), PACKED_38(0x40), NONE, FLOATING(X86_SSE_MUL)},
    [LANES_DIVIDE] = {[4] = FLOATING(X86_SSE_DIV)},
    [LANES_AND] = {[0 ... 3] = PACKED(0xdb), FLOATING(X86_ANDPS)},
    [LANES_OR] = {[0 ... 3] = PACKED(0xeb), FLOATING(X86_ORPS)},
    [LANES_XOR] = {[0 ... 3] = PACKED(0xef), FLOATING(X86_XORPS)},
    [LANES_MINIMUM] = {[2] = PACKED_38(0x39), NONE, FLOATING(X86_SSE_MIN)},
    [LANES_MAXIMUM] = {[2] = PACKED_38(0x3d), NONE, FLOATING(X86_SSE_MAX)},
    [LANES_EQUAL] = {[2] = PACKED(0x76), PACKED_38(0x29), FLOATING(X86_SSE_COMPARE)},
    [LANES_LESS] = {[2] = PACKED(0x66), PACKED_38(0x37), FLOATING(X86_SSE_COMPARE)}, // of integers, "greater"
    [LANES_LESS_EQUAL] = {[4] = FLOATING(X86_SSE_COMPARE)},
    [LANES_UNORDERED] = {[4] = FLOATING(X86_SSE_COMPARE)},
    [LANES_MULTIPLY_ADD] = {[4] = PACKED_38(0xb8), PACKED_38(0xb8) | WIDE},
};

// From a type and to one. A long becomes an int by two shuffles.
static const unsigned conversions[TYPE_COUNT][TYPE_COUNT] = {
    [TYPE_BYTE] = {[TYPE_INT] = PACKED_38(0x21)},
    [TYPE_SHORT] = {[TYPE_INT] = PACKED_38(0x23)},
    [TYPE_CHAR] = {[TYPE_INT] = PACKED_38(0x33)},
    [TYPE_INT] = {[TYPE_LONG] = PACKED_38(0x25),
                  [TYPE_FLOAT] = 0x5b | ESCAPED,
                  [TYPE_DOUBLE] = 0xe6 | ESCAPED | PREFIX_F3},
    [TYPE_LONG] = {[TYPE_INT] = PSHUFD},
    [TYPE_FLOAT] = {[TYPE_INT] = 0x5b | ESCAPED | PREFIX_F3, [TYPE_DOUBLE] = X86_SSE_CONVERT},
    [TYPE_DOUBLE] = {[TYPE_INT] = PACKED(0xe6), [TYPE_FLOAT] = X86_SSE_CONVERT | PREFIX_66},
};

static unsigned encoding_for(const VectorProgram *program, LaneOperation operation, BasicType type) {
    return encodings[operation][type == TYPE_FLOAT    ? 4
                                : type == TYPE_DOUBLE ? 5
                                                      : __builtin_ctz(lane_size(program, type))];
}

static bool is_shift(const VectorStep *step) {
    return step->operation >= LANES_SHIFT_LEFT && step->operation <= LANES_SHIFT_RIGHT_SIGNED;
}

unsigned vector_lane_count(const VectorProgram *program) {
    return (processor_features().avx2 ? 2 * HALF_VECTOR : HALF_VECTOR) / program->widest_size;
}

bool vector_step_is_supported(const VectorProgram *program, const VectorStep *step) {
    Features features = processor_features();
    bool has_whole_ints = program->int_size == sizeof(int32_t),
         can_mix_widths = features.avx2 && has_whole_ints;
    if (lane_size(program, step->type) != program->widest_size && !can_mix_widths)
        return false;
    switch (step->operation) {
    case LANES_BROADCAST: return true;
    case LANES_REDUCTION: return has_whole_ints && !type_is_floating(step->type);
    case LANES_LOAD:
    case LANES_STORE: return type_size(step->memory_type) == lane_size(program, step->type) || can_mix_widths;
    case LANES_COUNTER: return can_mix_widths;
    case LANES_CONVERT: return has_whole_ints && conversions[step->operands[0]->type][step->type];
    default: break;
    }
    unsigned encoding = encoding_for(program, step->operation, step->type);
    if (is_shift(step) && step->operands[1])
        return encoding && can_mix_widths;
    if (!(encoding & (ESCAPED_38 | ESCAPED_3A)))
        return encoding;
    return step->type == TYPE_LONG ? features.avx2 : features.sse4_1;
}

typedef struct {
    Generator *generator;
    const Node *node;
    const VectorProgram *program;
    bool has_avx;
    int32_t lane_count;
    Register index;
    Register registers[VECTOR_REGISTER_LIMIT];
} VectorLoop;

#define FOR_EACH_STEP(step, loop)                         \
    for (const VectorStep *step = (loop)->program->steps; \
         step < (loop)->program->steps + (loop)->program->step_count; step++)

static Register lanes_of(const VectorLoop *loop, const VectorStep *step) {
    return loop->registers[step->lanes];
}

static unsigned length_for(const VectorLoop *loop, BasicType type) {
    return loop->lane_count * lane_size(loop->program, type) > HALF_VECTOR ? VEX_256 : 0;
}

static void emit_unary(const VectorLoop *loop, unsigned encoding, Register reg, Place place) {
    if (loop->has_avx)
        assemble_vex(&loop->generator->assembler, encoding, reg, NO_REGISTER, place);
    else
        ASSEMBLE(loop->generator, encoding, reg, place);
}

// Without AVX, `result` must not be `right` alone.
static void emit_binary(const VectorLoop *loop, unsigned encoding, Register result, Register left,
                        Register right) {
    if (loop->has_avx)
        return assemble_vex(&loop->generator->assembler, encoding, result, left, in_register(right));
    assemble_move(&loop->generator->assembler, in_register(result), in_register(left));
    ASSEMBLE(loop->generator, encoding, result, in_register(right));
}

static void emit_unary_with(const VectorLoop *loop, unsigned encoding, Register reg, Register other,
                            int32_t number) {
    emit_unary(loop, encoding, reg, in_register(other));
    assemble_number(&loop->generator->assembler, number, 1);
}

static unsigned encoding_of(const VectorLoop *loop, LaneOperation operation, BasicType type) {
    return encoding_for(loop->program, operation, type) | length_for(loop, type);
}

static void emit_shift(const VectorLoop *loop, LaneOperation operation, BasicType type, Register result,
                       Register operand, int32_t distance) {
    Assembler *assembler = &loop->generator->assembler;
    unsigned variant = operation == LANES_SHIFT_LEFT ? 6 : operation == LANES_SHIFT_RIGHT ? 2 : 4;
    if (loop->has_avx) {
        assemble_vex(assembler, encoding_of(loop, operation, type), variant, result, in_register(operand));
    } else {
        assemble_move(assembler, in_register(result), in_register(operand));
        assemble(assembler, encoding_of(loop, operation, type), variant, in_register(result));
    }
    assemble_number(assembler, distance, 1);
}

static void emit_shift_step(const VectorLoop *loop, const VectorStep *step) {
    Register result = lanes_of(loop, step), operand = lanes_of(loop, step->operands[0]);
    if (!step->operands[1])
        return emit_shift(loop, step->operation, step->type, result, operand, step->number);
    unsigned opcode = step->operation == LANES_SHIFT_LEFT    ? 0x47
                      : step->operation == LANES_SHIFT_RIGHT ? 0x45
                                                             : 0x46;
    emit_binary(loop, PACKED_38(opcode) | width_of(step->type) | length_for(loop, step->type), result,
                operand, lanes_of(loop, step->operands[1]));
}

// `ahead` counts elements.
static Place element_place(const VectorLoop *loop, const VectorStep *step, int32_t ahead) {
    unsigned size = type_size(step->memory_type);
    return memory_indexed(place_of(loop->generator, loop->node->inputs[step->input]).base, loop->index,
                          (unsigned)__builtin_ctz(size), step->displacement + ahead * (int32_t)size);
}

static void emit_load(const VectorLoop *loop, const VectorStep *step, Place place) {
    bool widens = type_size(step->memory_type) < lane_size(loop->program, step->type);
    emit_unary(loop,
               (widens ? conversions[step->memory_type][TYPE_INT] : X86_SSE_LOAD) |
                   length_for(loop, step->type),
               lanes_of(loop, step), place);
}

// Packing saturates, so the upper bits are cleared first.
static void emit_store(const VectorLoop *loop, const VectorStep *step, Place place) {
    Register value = lanes_of(loop, step->operands[0]), packed = lanes_of(loop, step);
    int32_t size = (int32_t)type_size(step->memory_type), excess = 32 - 8 * size;
    unsigned length = length_for(loop, step->type);
    if (size == (int32_t)lane_size(loop->program, step->type))
        return emit_unary(loop, X86_SSE_STORE | length, value, place);
    emit_shift(loop, LANES_SHIFT_LEFT, TYPE_INT, packed, value, excess);
    emit_shift(loop, LANES_SHIFT_RIGHT, TYPE_INT, packed, packed, excess);
    if (length)
        emit_unary_with(loop, VEXTRACTI128 | VEX_256, packed, XMM15, 1);
    emit_binary(loop, PACKUSDW, packed, packed, length ? XMM15 : packed);
    if (size == 1)
        emit_binary(loop, PACKUSWB, packed, packed, packed);
    int32_t bytes = size * loop->lane_count;
    emit_unary(loop,
               X86_SSE_STORE | (bytes == sizeof(float)    ? PREFIX_F3
                                : bytes == sizeof(double) ? PREFIX_F2
                                                          : 0),
               packed, place);
}

static void emit_counter(const VectorLoop *loop, Register result, int32_t ahead) {
    enum { EACH_BYTE = 0x01010101 };
    int64_t offsets = 0x0706050403020100 + ahead * ((int64_t)EACH_BYTE << 32 | EACH_BYTE);
    emit_unary(loop, X86_MOVD_TO_VECTOR, result, in_register(loop->index));
    emit_unary(loop, encoding_of(loop, LANES_BROADCAST, TYPE_INT), result, in_register(result));
    emit_unary(loop, PMOVZXBD | length_for(loop, TYPE_INT), XMM15,
               assembler_constant(&loop->generator->assembler, offsets));
    emit_binary(loop, encoding_of(loop, LANES_ADD, TYPE_INT), result, result, XMM15);
}

static void emit_conversion(const VectorLoop *loop, const VectorStep *step) {
    enum { EVEN_LANES = 0x08 };
    BasicType from = step->operands[0]->type;
    Register result = lanes_of(loop, step);
    emit_unary(loop, conversions[from][step->type] | length_for(loop, from) | length_for(loop, step->type),
               result, in_register(lanes_of(loop, step->operands[0])));
    if (from == TYPE_LONG) {
        assemble_number(&loop->generator->assembler, EVEN_LANES, 1);
        emit_unary_with(loop, VPERMQ | VEX_256, result, result, EVEN_LANES);
    }
}

static void emit_computation(const VectorLoop *loop, const VectorStep *step) {
    unsigned encoding = encoding_of(loop, step->operation, step->type);
    Register result = lanes_of(loop, step), left = lanes_of(loop, step->operands[0]);
    if (step->operation == LANES_SQRT)
        return emit_unary(loop, encoding, result, in_register(left));
    if (step->operation == LANES_ROUND)
        return emit_unary_with(loop, encoding, result, left, rounding_mode((Operation)step->number));
    Register right = lanes_of(loop, step->operands[1]);
    if (step->operation == LANES_MULTIPLY_ADD)
        emit_unary(loop, X86_MOVAPS | VEX_256 * loop->has_avx, result,
                   in_register(lanes_of(loop, step->operands[2])));
    bool is_swapped = step->operation == LANES_LESS && !type_is_floating(step->type);
    emit_binary(loop, encoding, result, is_swapped ? right : left, is_swapped ? left : right);
    if ((encoding & ~(PREFIX_66 | VEX_256)) == X86_SSE_COMPARE) // whose predicates are in the same order
        assemble_number(&loop->generator->assembler, step->operation - LANES_EQUAL, 1);
}

static void emit_round(const VectorLoop *loop, int32_t ahead) {
    FOR_EACH_STEP (step, loop) {
        switch (step->operation) {
        case LANES_BROADCAST:
        case LANES_REDUCTION: break;
        case LANES_LOAD: emit_load(loop, step, element_place(loop, step, ahead)); break;
        case LANES_STORE: emit_store(loop, step, element_place(loop, step, ahead)); break;
        case LANES_COUNTER: emit_counter(loop, lanes_of(loop, step), ahead); break;
        case LANES_CONVERT: emit_conversion(loop, step); break;
        case LANES_SHIFT_LEFT ... LANES_SHIFT_RIGHT_SIGNED: emit_shift_step(loop, step); break;
        default: emit_computation(loop, step);
        }
    }
    FOR_EACH_STEP (step, loop)
        if (step->next)
            emit_unary(loop, X86_MOVAPS | length_for(loop, step->type), lanes_of(loop, step),
                       in_register(lanes_of(loop, step->next)));
}

// A reduction's result waits in the thread for its VECTOR_RESULT.
static void take_registers(VectorLoop *loop) {
    Generator *generator = loop->generator;
    FOR_EACH_STEP (step, loop) {
        if (step->operation == LANES_LOAD || step->operation == LANES_STORE)
            use_register(generator, loop->node->inputs[step->input]);
        if (step->operation == LANES_REDUCTION)
            emit_move(generator, thread_argument((unsigned)step->number), loop->node->inputs[step->input]);
    }
    for (unsigned i = 0; i < loop->program->register_count; i++)
        loop->registers[i] =
            take_register(generator, graph_constant(generator->graph, TYPE_DOUBLE, VALUE_VOID));
    loop->index = take_register(generator, loop->node);
}

// All SSE instructions come before the first of 256 bits, since mixing them is slow. Moving an integer clears
// the other lanes, so it counts once in a sum.
static void emit_invariants(const VectorLoop *loop) {
    static const unsigned interleavings[] = {PACKED(0x60), PACKED(0x61), PACKED(0x62), PACKED(0x6c)};
    FOR_EACH_STEP (step, loop)
        if (step_is_invariant(step))
            emit_move(loop->generator, in_register(lanes_of(loop, step)), loop->node->inputs[step->input]);
    FOR_EACH_STEP (step, loop) {
        if (!step_is_invariant(step))
            continue;
        Register lanes = lanes_of(loop, step);
        if (step->joined_by == LANES_ADD || step->joined_by == LANES_XOR)
            emit_unary(loop, X86_MOVAPS, lanes, in_register(lanes));
        else if (loop->has_avx)
            emit_unary(loop, encoding_of(loop, LANES_BROADCAST, step->type), lanes, in_register(lanes));
        else
            for (unsigned log = (unsigned)__builtin_ctz(loop->program->widest_size);
                 log < COUNT_OF(interleavings); log++)
                emit_binary(loop, interleavings[log], lanes, lanes, lanes);
    }
}

// Joins the upper half of what is left to the lower, until one lane remains.
static void emit_reduction(const VectorLoop *loop, const VectorStep *step) {
    enum { SWAP_LONGS = 0x4e, SWAP_INTS = 0xb1 };
    Register lanes = lanes_of(loop, step);
    unsigned size = type_size(step->type);
    for (unsigned half = loop->lane_count * size / 2; half >= size; half /= 2) {
        if (half == HALF_VECTOR)
            emit_unary_with(loop, VEXTRACTI128 | VEX_256, lanes, XMM15, 1);
        else
            emit_unary_with(loop, PSHUFD, XMM15, lanes, half == sizeof(int64_t) ? SWAP_LONGS : SWAP_INTS);
        emit_binary(loop, encoding_for(loop->program, step->joined_by, step->type), lanes, lanes, XMM15);
    }
    emit_unary(loop, X86_SSE_STORE | PREFIX_F2, lanes, thread_argument((unsigned)step->number));
}

// rcx holds the last index at which a whole vector fits.
static void jump_on_room(const VectorLoop *loop, int32_t rounds, Flags flags, CodeLabel to) {
    Assembler *assembler = &loop->generator->assembler;
    if (rounds > 1)
        assemble(assembler, X86_LEA | WIDE, RAX, memory_at(loop->index, (rounds - 1) * loop->lane_count));
    assemble(assembler, X86_CMP | WIDE, rounds > 1 ? RAX : loop->index, in_register(RCX));
    assemble_jump(assembler, flags, to);
}

// When an interrupt wants the core, the loop stops early, and the ordinary one soon reaches its poll.
static void emit_rounds(const VectorLoop *loop, int32_t rounds, CodeLabel ending) {
    Assembler *assembler = &loop->generator->assembler;
    CodeLabel again = assembler_new_label(assembler), after = assembler_new_label(assembler);
    jump_on_room(loop, rounds, IF_GREATER, after);
    assembler_bind(assembler, again);
    for (int32_t round = 0; round < rounds; round++)
        emit_round(loop, round * loop->lane_count);
    assemble_arithmetic(assembler, X86_ADD, in_register(loop->index), rounds * loop->lane_count);
    assemble(assembler, X86_CMP | WIDE, RSP, THREAD_FIELD(native_stack_limit));
    assemble_jump(assembler, IF_BELOW, ending);
    jump_on_room(loop, rounds, IF_LESS_EQUAL, again);
    assembler_bind(assembler, after);
}

void emit_vector_loop(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    VectorLoop loop = {generator, node, node->program, processor_features().avx2,
                       .lane_count = (int32_t)vector_lane_count(node->program)};
    CodeLabel ending = assembler_new_label(assembler), done = assembler_new_label(assembler);
    take_registers(&loop);
    emit_move(generator, in_register(loop.index), node->inputs[VECTOR_START]);
    emit_move(generator, in_register(RCX), node->inputs[VECTOR_LIMIT]);
    assemble_arithmetic(assembler, X86_SUB | WIDE, in_register(RCX), loop.lane_count);
    jump_on_room(&loop, 1, IF_GREATER, done);
    emit_invariants(&loop);
    unsigned body = 0;
    FOR_EACH_STEP (step, &loop)
        body += !step_is_invariant(step);
    if (body <= SMALL_BODY)
        emit_rounds(&loop, ROUNDS_OF_SMALL_BODY, ending);
    emit_rounds(&loop, 1, ending);
    assembler_bind(assembler, ending);
    FOR_EACH_STEP (step, &loop)
        if (step->operation == LANES_REDUCTION)
            emit_reduction(&loop, step);
    if (loop.has_avx)
        assemble_number(assembler, X86_VZEROUPPER, 3);
    assembler_bind(assembler, done);
    define(generator, node, loop.index);
}
