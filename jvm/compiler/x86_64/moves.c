// Moving values between registers and the frame, several at once.
#include "jvm/compiler/x86_64/generator.h"

typedef struct {
    Place to, from;
} Transfer;

static bool is_same_place(Place first, Place second) {
    return first.is_memory == second.is_memory && first.base == second.base &&
           first.displacement == second.displacement;
}

static void transfer(Assembler *assembler, Place to, Place from) {
    if (to.is_memory && from.is_memory) {
        assemble_move(assembler, in_register(RCX), from);
        from = in_register(RCX);
    }
    assemble_move(assembler, to, from);
}

static void move_constant(Assembler *assembler, Place to, int64_t bits) {
    if (to.is_memory && fits_32_bits(bits)) {
        assemble_with(assembler, X86_STORE_NUMBER | WIDE, 0, to, (int32_t)bits, 4);
    } else if (!to.is_memory && !is_vector_register(to.base)) {
        assemble_constant(assembler, to.base, (uint64_t)bits);
    } else if (bits == 0) {
        assemble(assembler, X86_XORPS, to.base, to);
    } else if (!to.is_memory) {
        assemble_move(assembler, to, assembler_constant(assembler, bits));
    } else {
        assemble_constant(assembler, RCX, (uint64_t)bits);
        assemble_move(assembler, to, in_register(RCX));
    }
}

void emit_move(Generator *generator, Place to, Node *value) {
    if (node_is_constant(value))
        move_constant(&generator->assembler, to, value->number);
    else
        transfer(&generator->assembler, to, place_of(generator, value));
}

static bool is_read(const Transfer *transfers, unsigned count, Place place) {
    for (unsigned i = 0; i < count; i++)
        if (is_same_place(transfers[i].from, place))
            return true;
    return false;
}

// When every destination has yet to be read, the transfers form cycles, and one is broken with xmm15.
static void emit_transfers(Assembler *assembler, Transfer *transfers, unsigned count) {
    while (count) {
        unsigned before = count;
        for (unsigned i = count; i-- > 0;)
            if (!is_read(transfers, count, transfers[i].to)) {
                transfer(assembler, transfers[i].to, transfers[i].from);
                transfers[i] = transfers[--count];
            }
        if (count == before) {
            assemble_move(assembler, in_register(XMM15), transfers[0].from);
            transfers[0].from = in_register(XMM15);
        }
    }
}

void emit_moves(Generator *generator, const Move *moves, unsigned count) {
    Transfer transfers[count + 1];
    unsigned transfer_count = 0;
    for (const Move *move = moves; move < moves + count; move++)
        if (!node_is_constant(move->value) && !is_same_place(move->to, place_of(generator, move->value)))
            transfers[transfer_count++] = (Transfer){move->to, place_of(generator, move->value)};
    emit_transfers(&generator->assembler, transfers, transfer_count);
    for (const Move *move = moves; move < moves + count; move++)
        if (node_is_constant(move->value))
            emit_move(generator, move->to, move->value);
}

static bool is_held(Node *const *holders, const Node *value) {
    for (unsigned reg = 0; reg < REGISTER_COUNT; reg++)
        if (holders[reg] == value)
            return true;
    return false;
}

void emit_edge(Generator *generator, const Block *successor) {
    plan_entry(generator, successor);
    const BlockPlan *plan = block_plan(generator, successor);
    unsigned input = block_predecessor_index(successor, generator->block);
    Move moves[2 * REGISTER_COUNT + successor->phis.count];
    unsigned count = 0;
    for (Register reg = RAX; reg < NO_REGISTER; reg++) {
        Node *wanted = plan->holders[reg];
        Node *held = generator->holders[reg];
        if (wanted)
            moves[count++] = (Move){in_register(reg), wanted->kind == NODE_PHI && wanted->block == successor
                                                          ? wanted->inputs[input]
                                                          : wanted};
        if (!held || held == wanted || !bit_is_set(plan->live_in, held->id) || is_held(plan->holders, held))
            continue;
        *APPEND(generator->graph, block_plan(generator, generator->block)->evicted) = held;
        if (note_eviction(generator, held))
            moves[count++] = (Move){frame_word(plan_of(generator, held)->word), held};
    }
    FOR_EACH (phi, successor->phis)
        if (!is_held(plan->holders, phi)) {
            plan_of(generator, phi)->is_spilled = true;
            moves[count++] = (Move){frame_word(plan_of(generator, phi)->word), phi->inputs[input]};
        }
    emit_moves(generator, moves, count);
}
