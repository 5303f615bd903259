// Machine code for loads and stores, with the running collector's barrier.
#include "jvm/compiler/x86_64/emit_barriers.h"

static const struct {
    unsigned load, store;
} encodings[] = {
    [TYPE_BYTE] = {X86_MOVSX_BYTE, X86_STORE_BYTE},
    [TYPE_CHAR] = {X86_MOVZX_SHORT, X86_STORE_SHORT},
    [TYPE_SHORT] = {X86_MOVSX_SHORT, X86_STORE_SHORT},
    [TYPE_INT] = {X86_LOAD, X86_STORE},
    [TYPE_REFERENCE] = {X86_LOAD, X86_STORE},
    [TYPE_LONG] = {X86_LOAD | WIDE, X86_STORE | WIDE},
    [TYPE_FLOAT] = {X86_SSE_LOAD | PREFIX_F3, X86_SSE_STORE | PREFIX_F3},
    [TYPE_DOUBLE] = {X86_SSE_LOAD | PREFIX_F2, X86_SSE_STORE | PREFIX_F2},
};

// An address can scale only one register, so a wider element takes rcx for the array's.
static Place element_place(Generator *generator, const Node *node) {
    Register array = use_register(generator, node->inputs[0]);
    Node *index = node->inputs[1];
    unsigned size = type_size(node->memory_type);
    int32_t base = (int32_t)((int64_t)array_base_offset(size) + node->number * size); // see rewrite_index
    unsigned scale = (unsigned)__builtin_ctz(size);
    if (node->inputs[0]->kind == NODE_ARRAY_BASE)
        return memory_indexed(array, use_register(generator, index), scale, base);
    if (node_is_constant(index) && fits_32_bits(base + constant_number(index) * size))
        return in_object(array, (int32_t)(base + constant_number(index) * size));
    Register index_register = use_register(generator, index);
    if (size == 1)
        return memory_indexed(index_register, array, REF_SHIFT, base);
    if (generator->array_in_rcx != node->inputs[0])
        ASSEMBLE(generator, X86_LEA | WIDE, RCX, in_object(array, 0));
    generator->array_in_rcx = node->inputs[0];
    return memory_indexed(RCX, index_register, scale, base);
}

// The only constant object is null, with which the offset is an address.
static Place raw_place(Generator *generator, const Node *node) {
    if (node_is_constant(node->inputs[0]) && node->memory_type != TYPE_REFERENCE)
        return memory_at(use_register(generator, node->inputs[1]), 0);
    Register object = use_register(generator, node->inputs[0]);
    if (is_immediate(node->inputs[1]))
        return in_object(object, (int32_t)node->inputs[1]->number);
    return memory_indexed(use_register(generator, node->inputs[1]), object, REF_SHIFT, 0);
}

static Place accessed_place(Generator *generator, const Node *node) {
    switch (node->kind) {
    case NODE_LOAD_FIELD:
    case NODE_STORE_FIELD: return in_object(use_register(generator, node->inputs[0]), (int32_t)node->number);
    case NODE_LOAD_ELEMENT:
    case NODE_STORE_ELEMENT: return element_place(generator, node);
    case NODE_ARRAY_LENGTH: return in_object(use_register(generator, node->inputs[0]), ARRAY_LENGTH_OFFSET);
    case NODE_CURRENT_THREAD: return THREAD_FIELD(object);
    case NODE_PENDING_EXCEPTION: return THREAD_FIELD(exception);
    case NODE_METADATA:
        if (!node_is_constant(node->inputs[0]))
            return memory_at(use_register(generator, node->inputs[0]), (int32_t)node->number);
        emit_move(generator, in_register(RAX), node->inputs[0]);
        return memory_at(RAX, (int32_t)node->number);
    default: return raw_place(generator, node);
    }
}

static void emit_load(Generator *generator, Node *node, BasicType type) {
    Place place = accessed_place(generator, node);
    bool has_barrier = load_has_barrier(generator, node); // which needs the place again
    if (!has_barrier && defer_load(generator, node, type, place))
        return;
    Register result = has_barrier ? take_register(generator, node) : take_any_register(generator, node);
    ASSEMBLE(generator, encodings[type].load, result, place);
    if (has_barrier)
        emit_after_load(generator, node, place, result);
    define(generator, node, result);
}

static void emit_store(Generator *generator, const Node *node) {
    Node *value = node->inputs[node->input_count - 1];
    unsigned size = type_size(node->memory_type);
    if (is_immediate(value)) {
        unsigned encoding = size == 1 ? X86_STORE_NUMBER_BYTE
                                      : X86_STORE_NUMBER | (size == 2   ? PREFIX_66
                                                            : size == 8 ? WIDE
                                                                        : 0);
        Place place = accessed_place(generator, node);
        emit_before_store(generator, node, place);
        return ASSEMBLE_WITH(generator, encoding, 0, place, (int32_t)value->number, MIN(size, 4));
    }
    Register reg = use_register(generator, value);
    Place place = accessed_place(generator, node);
    emit_before_store(generator, node, place);
    ASSEMBLE(generator, encodings[node->memory_type].store, reg, place);
    if (!initializes_instance(generator, node))
        emit_after_store(generator, place, value);
}

static void emit_compare_and_set(Generator *generator, Node *node) {
    Register value = use_register(generator, node->inputs[3]);
    Place place = raw_place(generator, node);
    Register result = take_register(generator, node);
    emit_before_update(generator, node, place, result);
    emit_move(generator, in_register(RAX), node->inputs[2]);
    ASSEMBLE(generator, X86_LOCK_CMPXCHG | width_of(node->memory_type), value, place);
    ASSEMBLE(generator, X86_SET + IF_EQUAL, 0, in_register(RAX));
    ASSEMBLE(generator, X86_MOVZX_BYTE, result, in_register(RAX));
    emit_after_store(generator, place, node->inputs[3]);
    define(generator, node, result);
}

static void emit_update(Generator *generator, Node *node, Encoding encoding) {
    Place place = raw_place(generator, node);
    Register result = take_register(generator, node);
    emit_before_update(generator, node, place, result);
    emit_move(generator, in_register(RAX), node->inputs[2]);
    ASSEMBLE(generator, encoding | width_of(node->memory_type), RAX, place);
    assemble_move(&generator->assembler, in_register(result), in_register(RAX));
    emit_after_store(generator, place, node->inputs[2]);
    define(generator, node, result);
}

bool emit_access(Generator *generator, Node *node) {
    switch (node->kind) {
    case NODE_CURRENT_THREAD:
    case NODE_PENDING_EXCEPTION:
    case NODE_ARRAY_LENGTH: emit_load(generator, node, node->type); break;
    case NODE_METADATA:
    case NODE_LOAD_FIELD ... NODE_LOAD_RAW: emit_load(generator, node, node->memory_type); break;
    case NODE_STORE_FIELD ... NODE_STORE_RAW: emit_store(generator, node); break;
    case NODE_ARRAY_BASE: emit_array_base(generator, node); break;
    case NODE_COMPARE_AND_SET: emit_compare_and_set(generator, node); break;
    case NODE_EXCHANGE: emit_update(generator, node, X86_XCHG); break;
    case NODE_FETCH_AND_ADD: emit_update(generator, node, X86_LOCK_XADD); break;
    case NODE_CLEAR_EXCEPTION:
        ASSEMBLE_WITH(generator, X86_STORE_NUMBER, 0, THREAD_FIELD(exception), 0, sizeof(Ref));
        break;
    case NODE_COMPILER_FENCE: break;
    // Cheaper than mfence, and on a word that nothing is about to read.
    case NODE_FENCE:
        assemble_arithmetic(&generator->assembler, X86_ADD | LOCKED, memory_at(RSP, -64), 0);
        break;
    default: return false;
    }
    return true;
}
