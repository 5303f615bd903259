// Machine code for a VECTOR_LOOP: with AVX2 where there is that, and otherwise with SSE2.
#include "jvm/compiler/vectorize.h"
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/runtime/features.h"

#define PACKED(opcode) ((opcode) | ESCAPED | PREFIX_66)

enum {
    NONE = 0,
    COPY = X86_MOVAPS, // the lanes stay as they are
    PSHUFD = PACKED(0x70),
    PXOR = PACKED(0xef),
    VEXTRACTI128 = 0x39 | ESCAPED_3A | PREFIX_66,
    SHIFT_LEFT = 6,
    SHIFT_RIGHT = 2,
    SHIFT_RIGHT_SIGNED = 4, // variants
};

// By the logarithm of the element's size.
static const unsigned additions[] = {PACKED(0xfc), PACKED(0xfd), PACKED(0xfe), PACKED(0xd4)};
static const unsigned subtractions[] = {PACKED(0xf8), PACKED(0xf9), PACKED(0xfa), PACKED(0xfb)};
static const unsigned multiplications[] = {NONE, PACKED(0xd5), 0x40 | ESCAPED_38 | PREFIX_66, NONE};
static const unsigned shifts[] = {NONE, PACKED(0x71), PACKED(0x72), PACKED(0x73)};
static const unsigned interleavings[] = {PACKED(0x60), PACKED(0x61), PACKED(0x62), PACKED(0x6c)};
static const uint8_t broadcasts[] = {0x78, 0x79, 0x58, 0x59}; // VPBROADCAST

// In lanes narrower than an int, only what never carries from high bits to low ones gives the same result.
static unsigned encoding_of(const VectorStep *step, unsigned element_size) {
    unsigned log = (unsigned)__builtin_ctz(element_size);
    bool is_narrow = step->type == TYPE_INT && element_size < sizeof(int32_t);
    unsigned precision = step->type == TYPE_DOUBLE ? PREFIX_66 : 0;
    if (is_narrow ? step->kind == VECTOR_ACCUMULATE : type_size(step->type) != element_size)
        return NONE;
    switch (step->operation) {
    case EITHER_WIDTH(add): return additions[log];
    case EITHER_WIDTH(sub): return subtractions[log];
    case EITHER_WIDTH(mul):
        return element_size == sizeof(int32_t) && !processor_features().sse4_1 ? NONE : multiplications[log];
    case EITHER_WIDTH(and): return PACKED(0xdb);
    case EITHER_WIDTH(or): return PACKED(0xeb);
    case EITHER_WIDTH(xor): return PXOR;
    case EITHER_WIDTH(shl): return shifts[log];
    case OP_shr_int:
    case EITHER_WIDTH(ushr): return is_narrow ? NONE : shifts[log];
    case EITHER_PRECISION(add): return X86_SSE_ADD | precision;
    case EITHER_PRECISION(sub): return X86_SSE_SUB | precision;
    case EITHER_PRECISION(mul): return X86_SSE_MUL | precision;
    case EITHER_PRECISION(div): return X86_SSE_DIV | precision;
    case OP_sqrt_double: return X86_SSE_SQRT | precision;
    case OP_int_to_byte: return element_size == 1 ? COPY : NONE;
    case OP_int_to_char:
    case OP_int_to_short: return is_narrow ? COPY : NONE;
    default: return NONE;
    }
}

bool vector_step_is_supported(const VectorStep *step, unsigned element_size) {
    return element_size && encoding_of(step, element_size) != NONE;
}

typedef struct {
    Generator *generator;
    const Node *node;
    const VectorProgram *program;
    bool is_wide;
    unsigned log;
    Register index;
    Register lanes[VECTOR_STEP_LIMIT]; // by step; a load or store has its array's in `arrays`
    Register arrays[VECTOR_STEP_LIMIT];
} VectorLoop;

static void emit_unary(const VectorLoop *loop, unsigned encoding, Register reg, Place place) {
    if (loop->is_wide)
        assemble_vex(&loop->generator->assembler, encoding | VEX_256, reg, NO_REGISTER, place);
    else
        ASSEMBLE(loop->generator, encoding, reg, place);
}

static void emit_binary(const VectorLoop *loop, unsigned encoding, Register result, Register left,
                        Register right) {
    if (loop->is_wide)
        return assemble_vex(&loop->generator->assembler, encoding | VEX_256, result, left,
                            in_register(right));
    assemble_move(&loop->generator->assembler, in_register(result), in_register(left));
    ASSEMBLE(loop->generator, encoding, result, in_register(right));
}

static void emit_shift(const VectorLoop *loop, const VectorStep *step, Register result) {
    Assembler *assembler = &loop->generator->assembler;
    unsigned variant = step->operation == OP_shr_int                                     ? SHIFT_RIGHT_SIGNED
                       : step->operation == OP_shl_int || step->operation == OP_shl_long ? SHIFT_LEFT
                                                                                         : SHIFT_RIGHT;
    if (loop->is_wide) {
        assemble_vex(assembler, shifts[loop->log] | VEX_256, variant, result,
                     in_register(loop->lanes[step->left]));
    } else {
        assemble_move(assembler, in_register(result), in_register(loop->lanes[step->left]));
        assemble(assembler, shifts[loop->log], variant, in_register(result));
    }
    assemble_number(assembler, step->distance, 1);
}

static Place element_place(const VectorLoop *loop, unsigned step) {
    ASSEMBLE(loop->generator, X86_LEA | WIDE, RAX, in_object(loop->arrays[step], 0));
    return memory_indexed(RAX, loop->index, loop->log,
                          (int32_t)array_base_offset(loop->program->element_size));
}

static void emit_step(const VectorLoop *loop, unsigned number) {
    const VectorStep *step = &loop->program->steps[number];
    Register result = loop->lanes[number];
    unsigned encoding = step->kind >= VECTOR_COMPUTE ? encoding_of(step, loop->program->element_size) : NONE;
    if (step->kind == VECTOR_LOAD)
        emit_unary(loop, X86_SSE_LOAD, result, element_place(loop, number));
    else if (step->kind == VECTOR_STORE)
        emit_unary(loop, X86_SSE_STORE, loop->lanes[step->right], element_place(loop, number));
    else if (step->kind == VECTOR_ACCUMULATE)
        emit_binary(loop, encoding, result, result, loop->lanes[step->left]);
    else if (encoding == COPY || step->operation == OP_sqrt_double)
        emit_unary(loop, encoding, result, in_register(loop->lanes[step->left]));
    else if (step->kind == VECTOR_COMPUTE && operation_is_shift(step->operation))
        emit_shift(loop, step, result);
    else if (step->kind == VECTOR_COMPUTE)
        emit_binary(loop, encoding, result, loop->lanes[step->left], loop->lanes[step->right]);
}

// All SSE instructions come before the first AVX one, since mixing them is slow.
static void prepare_steps(VectorLoop *loop) {
    Generator *generator = loop->generator;
    for (unsigned i = 0; i < loop->program->step_count; i++) {
        const VectorStep *step = &loop->program->steps[i];
        if (step->kind == VECTOR_LOAD || step->kind == VECTOR_STORE)
            loop->arrays[i] = use_register(generator, loop->node->inputs[step->left]);
        if (step->kind != VECTOR_STORE)
            loop->lanes[i] =
                take_register(generator, graph_constant(generator->graph, TYPE_DOUBLE, VALUE_VOID));
        if (step->kind == VECTOR_BROADCAST)
            emit_move(generator, in_register(loop->lanes[i]), loop->node->inputs[step->left]);
        if (step->kind == VECTOR_ACCUMULATE)
            ASSEMBLE(generator, PXOR, loop->lanes[i], in_register(loop->lanes[i]));
    }
}

static void emit_broadcasts(const VectorLoop *loop) {
    for (unsigned i = 0; i < loop->program->step_count; i++) {
        Register lanes = loop->lanes[i];
        if (loop->program->steps[i].kind == VECTOR_ACCUMULATE && loop->is_wide)
            emit_binary(loop, PXOR, lanes, lanes, lanes);
        if (loop->program->steps[i].kind != VECTOR_BROADCAST)
            continue;
        if (loop->is_wide)
            emit_unary(loop, broadcasts[loop->log] | ESCAPED_38 | PREFIX_66, lanes, in_register(lanes));
        for (unsigned log = loop->log; !loop->is_wide && log < COUNT_OF(interleavings); log++)
            emit_binary(loop, interleavings[log], lanes, lanes, lanes);
    }
}

// Leaves in rcx the last index at which a whole vector fits. In 64 bits nothing overflows.
static void emit_limit(const VectorLoop *loop, int32_t lane_count) {
    Assembler *assembler = &loop->generator->assembler;
    assemble_constant(assembler, RCX, INT32_MAX);
    for (unsigned i = 0; i < loop->node->input_count; i++)
        if (loop->program->bounds >> i & 1) {
            emit_move(loop->generator, in_register(RAX), loop->node->inputs[i]);
            assemble(assembler, X86_CMP, RAX, in_register(RCX));
            assemble(assembler, X86_CMOV + IF_LESS, RCX, in_register(RAX));
        }
    assemble(assembler, X86_MOVSXD, RCX, in_register(RCX));
    assemble_arithmetic(assembler, X86_SUB | WIDE, in_register(RCX), lane_count);
}

// Leaves the sum of the lanes in rax, for the VECTOR_SUM that follows.
static void emit_ending(const VectorLoop *loop) {
    Assembler *assembler = &loop->generator->assembler;
    Register sum = NO_REGISTER;
    for (unsigned i = 0; i < loop->program->step_count; i++)
        if (loop->program->steps[i].kind == VECTOR_ACCUMULATE)
            sum = loop->lanes[i];
    if (loop->is_wide && sum != NO_REGISTER) {
        emit_unary(loop, VEXTRACTI128, sum, in_register(XMM15));
        assemble_number(assembler, 1, 1);
        emit_binary(loop, additions[loop->log], sum, sum, XMM15);
    }
    if (loop->is_wide)
        assemble_number(assembler, X86_VZEROUPPER, 3);
    // The first order swaps the halves, and the second the ints within each.
    static const uint8_t orders[] = {0x4e, 0xb1};
    for (unsigned i = 0; sum != NO_REGISTER && i < 4 - loop->log; i++) {
        assemble_with(assembler, PSHUFD, XMM15, in_register(sum), orders[i], 1);
        assemble(assembler, additions[loop->log], sum, in_register(XMM15));
    }
    if (sum != NO_REGISTER)
        assemble_move(assembler, in_register(RAX), in_register(sum));
}

// When an interrupt wants the core, the loop stops early, and the ordinary one soon reaches its poll.
void emit_vector_loop(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    VectorLoop loop = {generator, node, node->program, processor_features().avx2,
                       .log = (unsigned)__builtin_ctz(node->program->element_size)};
    int32_t lane_count = (loop.is_wide ? 32 : 16) >> loop.log;
    prepare_steps(&loop);
    loop.index = take_register(generator, node);
    emit_move(generator, in_register(loop.index), node->inputs[0]);
    emit_limit(&loop, lane_count);
    CodeLabel round = assembler_new_label(assembler);
    CodeLabel ending = assembler_new_label(assembler);
    CodeLabel done = assembler_new_label(assembler);
    assemble_constant(assembler, RAX, 0);
    assemble(assembler, X86_CMP | WIDE, loop.index,
             in_register(RCX)); // a negative index counts as a huge one
    assemble_jump(assembler, IF_GREATER, done);
    emit_broadcasts(&loop);
    assembler_bind(assembler, round);
    for (unsigned i = 0; i < loop.program->step_count; i++)
        emit_step(&loop, i);
    assemble_arithmetic(assembler, X86_ADD, in_register(loop.index), lane_count);
    assemble(assembler, X86_CMP | WIDE, RSP, THREAD_FIELD(native_stack_limit));
    assemble_jump(assembler, IF_BELOW, ending);
    assemble(assembler, X86_CMP | WIDE, loop.index, in_register(RCX));
    assemble_jump(assembler, IF_LESS_EQUAL, round);
    assembler_bind(assembler, ending);
    emit_ending(&loop);
    assembler_bind(assembler, done);
    define(generator, node, loop.index);
}
