// What the files of the code generator share.
//
// Registers are allocated in the same walk that emits the code: a node asks for its inputs in registers, and
// the value that is needed last makes way. A value that ever has to leave its register has its own word of
// the frame. It is stored there once, where it is defined, or each time that it leaves if that is rarer. The
// walk is made twice, the first time only to learn this. Nothing that the allocator decides may depend on
// that.
//
// rax, rcx and xmm15 are never allocated, and any node may use them.
#pragma once

#include "jvm/compiler/passes.h"
#include "jvm/compiler/runtime.h"
#include "jvm/heap/allocate.h"

typedef struct {
    Register reg; // for now
    bool is_spilled;
    bool is_stored_late;                   // so its word is good only while it has no register
    float stores_if_late, stores_if_early; // as frequencies
    uint32_t word;                         // of the frame
    uint32_t first, last;                  // the positions between which that word is its own
    VECTOR(uint32_t) uses;                 // positions, falling; those in states do not count
    NodeList dying;                        // the values that this node is the last to need
    const Node *phi;                       // one that it flows into
} ValuePlan;

// How many values are live at once, for general registers and for vector ones.
typedef struct {
    int counts[2];
} Pressure;

typedef struct {
    uint32_t *live_in;   // by id, without its own phis
    uint32_t start, end; // positions
    uint32_t loop_end;   // of a header
    // These are of a header, and about the loop's usual paths.
    bool has_calls, calls_c;
    Pressure own_pressure, pressure; // without the loops inside it, and with them
    bool is_empty;                   // it only jumps forward, so branches go past it
    NodeList evicted;                // on the way out
    Node **holders;                  // by register, on entry; NULL until a predecessor has decided
    CodeLabel label;
    const Block *next; // in its section
} BlockPlan;

typedef struct {
    Method *method;
    CodePosition from;
    CodeLabel to;
} PlannedDetour;

typedef struct {
    Graph *graph;
    Assembler assembler;
    NodeList values; // by id
    uint32_t words;  // in a set of values
    ValuePlan *plans;
    BlockPlan *block_plans;
    uint32_t frame_slots;
    bool has_calls, is_final_walk, is_at_back_edge;

    const Block *block;
    uint32_t position;
    uint32_t *live;
    Node *holders[REGISTER_COUNT];
    uint32_t locked;      // the registers that the current node uses
    const Node *deferred; // see operands.c
    Place deferred_place;
    const Node *array_in_rcx; // whose address is still there

    CodeLabel unwind; // returns with the exception pending
    VECTOR(Safepoint) safepoints;
    VECTOR(CodePosition) return_addresses; // of each safepoint
    VECTOR(uint16_t) reference_words;
    VECTOR(ValueLocation) locations;
    VECTOR(Value) constants;
    VECTOR(PlannedDetour) detours;
} Generator;

#define ASSEMBLE(generator, ...) assemble(&(generator)->assembler, __VA_ARGS__)
#define ASSEMBLE_WITH(generator, ...) assemble_with(&(generator)->assembler, __VA_ARGS__)

static inline ValuePlan *plan_of(const Generator *generator, const Node *node) {
    return &generator->plans[node->id];
}

static inline BlockPlan *block_plan(const Generator *generator, const Block *block) {
    return &generator->block_plans[block->index];
}

static inline Place frame_word(uint32_t word) {
    return memory_at(RSP, (int32_t)(word * sizeof(Value)));
}

#define TLAB_FIELD(member) memory_per_core(offsetof(Cpu, guest) + offsetof(Tlab, member))

// At an offset in the object whose reference is in the register.
static inline Place in_object(Register ref, int32_t offset) {
    return memory_indexed(NO_REGISTER, ref, REF_SHIFT, offset);
}

static inline unsigned width_of(BasicType type) {
    return type_slot_count(type) == 2 ? WIDE : 0;
}

static inline unsigned precision_of(BasicType type) {
    return type == TYPE_DOUBLE ? PREFIX_F2 : PREFIX_F3;
}

static inline bool is_immediate(const Node *node) {
    return node_is_constant(node) && !type_is_floating(node->type) && fits_32_bits(constant_number(node));
}

// The `number` of such a CALL is the leaf.
static inline bool is_leaf_call(const Node *node) {
    return node->kind == NODE_CALL && node->number;
}

#define BIT(reg) (1U << (reg))
#define ALL_REGISTERS \
    (~(BIT(RAX) | BIT(RCX) | BIT(RSP) | BIT(THREAD_REGISTER) | BIT(XMM15))) // that are allocated
#define CLOBBERED_BY_C (ALL_REGISTERS & ~(BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13) | BIT(R14)))

#define FOR_EACH_REGISTER(reg, set)                                                                      \
    for (uint32_t reg##_set = (set), reg; reg##_set && (reg = (uint32_t)__builtin_ctz(reg##_set), true); \
         reg##_set &= reg##_set - 1)

static inline uint32_t registers_for(BasicType type) {
    return ALL_REGISTERS & (type_is_floating(type) ? ~(BIT(XMM0) - 1) : BIT(XMM0) - 1);
}

// peepholes.c

void apply_peepholes(Graph *graph);

// array_bases.c

bool cannot_reach_safepoint(const Node *node);
// Adds the ARRAY_BASEs.
void find_array_bases(Graph *graph);
void emit_array_base(Generator *generator, Node *node);
// After a loop's poll, at which the arrays may have moved. Leaves the flags alone.
void refresh_array_bases(Generator *generator);

// lifetimes.c

// Numbers the values afresh, and makes the plans.
void lifetimes_find(Generator *generator);
void lifetimes_assign_words(Generator *generator);

// allocator.c. An int or a reference always has the upper half of its register or word clear.

// Where the value is now. It is no constant.
Place place_of(const Generator *generator, const Node *value);
// These lock the register until the node ends, and leave the flags alone.
Register use_register(Generator *generator, Node *value);
Place use_place(Generator *generator, Node *value);
// A register for the node's result that is apart from those of its inputs.
Register take_register(Generator *generator, const Node *node);
// The same, but it may be that of an input which is not needed again.
Register take_any_register(Generator *generator, const Node *node);
// The same, and it holds a copy of `input`.
Register take_copy(Generator *generator, const Node *node, Node *input);
bool has_free_register(const Generator *generator, BasicType type);
// Empties and locks it.
void claim_register(Generator *generator, Register reg);
void define(Generator *generator, Node *node, Register reg);
bool dies_at(const Generator *generator, const Node *value, const Node *node);
void finish_node(Generator *generator, const Node *node);
// The value is about to lose its register. Returns whether it must be stored first.
bool note_eviction(Generator *generator, const Node *value);
// Before the arguments are put in place.
void save_for_call(Generator *generator, const Node *call, uint32_t clobbered);
// Once the arguments are in place.
void give_up_registers(Generator *generator, uint32_t clobbered);

// A slow path that gives up registers puts the values back, since the usual path expects them there.
typedef struct {
    Node *holders[REGISTER_COUNT];
    uint32_t locked;
} Holdings;

Holdings remember_registers(const Generator *generator);
void restore_registers(Generator *generator, const Holdings *holdings);

void allocator_enter_block(Generator *generator, const Block *block);
// How many uses the value has at the position or after it.
unsigned uses_from(const ValuePlan *plan, uint32_t position);
uint32_t free_registers(Node *const *holders, uint32_t candidates);
// Where an edge that is still to come will want the value, which saves a move; or NO_REGISTER.
Register wanted_register(const Generator *generator, const Node *value);

// entries.c

// Unless an earlier predecessor has, decides which values are in registers on entry to the successor.
void plan_entry(Generator *generator, const Block *successor);

// operands.c. If one of these returns true, the node is done, and use_place gives the next one its operand.

// `type` is that in memory.
bool defer_load(Generator *generator, const Node *load, BasicType type, Place place);
// For an `and` that is only compared with zero.
bool defer_mask(Generator *generator, const Node *mask);

// moves.c

typedef struct {
    Place to;
    Node *value;
} Move;

// As if all at once. Uses rcx and xmm15, and leaves the flags alone.
void emit_moves(Generator *generator, const Move *moves, unsigned count);
void emit_move(Generator *generator, Place to, Node *value);
// Brings the values to where the successor expects them.
void emit_edge(Generator *generator, const Block *successor);

// safepoints.c

// Code between these two is out of line. The first returns its label, and the second jumps to `resume`, if
// any.
CodeLabel begin_slow_path(Generator *generator);
void end_slow_path(Generator *generator, CodeLabel resume);
// For the call just emitted. `builtin` is NULL unless the frame holds the locals of that one.
void record_call(Generator *generator, SafepointKind kind, uint32_t instruction, const Node *builtin);
// Passes the inputs, from the argument `first` on. The result is in rax.
void emit_runtime_call(Generator *generator, const Node *node, RuntimeFunction function, unsigned first);
void emit_deoptimization(Generator *generator, const Node *node, SafepointKind kind);
// Leaves with the exception that is pending: always, or if the carry flag is set.
void emit_throw(Generator *generator, const Node *node);
void emit_throw_if_pending(Generator *generator, const Node *node);
// From the next instruction. `method` is as in Detour.
void record_detour(Generator *generator, Method *method, CodeLabel to);
void emit_epilogue(Generator *generator);

// emit_shortcuts.c

// Code in place of a call of a leaf. It may change rax, rcx and `result`, and leave for `general` instead.
typedef struct {
    Register inputs[4], result;
    CodeLabel general, done;
} Shortcut;

typedef void ShortcutEmitter(Assembler *assembler, const Shortcut *shortcut);
// For a method that has a leaf. NULL if there is none.
ShortcutEmitter *shortcut_for(const Method *method);

// install.c

CompiledCode *install_code(Generator *generator);

// The families of nodes. Each returns false for another's.

bool emit_arithmetic(Generator *generator, Node *node);
bool emit_access(Generator *generator, Node *node);
bool emit_object_operation(Generator *generator, Node *node);
bool emit_call_or_return(Generator *generator, Node *node);
bool emit_control(Generator *generator, Node *node);

// For one or two kinds each.

void emit_choice(Generator *generator, Node *node);
void emit_floating_operation(Generator *generator, Node *node);
void emit_multiply_add(Generator *generator, Node *node);
void emit_vector_loop(Generator *generator, Node *node);

// What they share.

// Defines the node by one instruction.
void emit_simple(Generator *generator, Node *node, unsigned encoding, Place operand);
// The same, for an instruction that overwrites its left operand.
void emit_in_place(Generator *generator, Node *node, unsigned encoding, Node *left, Node *right);
void emit_commutative(Generator *generator, Node *node, unsigned encoding);
// Lets the runtime compute an operation, and leaves the result in rax.
void emit_evaluation(Generator *generator, const Node *node);
// The same, and defines the node. It serves where a processor lacks the instruction.
void emit_evaluated(Generator *generator, Node *node);
int32_t rounding_mode(Operation operation);
// Compares the first two inputs, and returns the flags on which the node's test holds.
Flags emit_test(Generator *generator, const Node *node);
// Makes the bits in `from` the node's value.
void emit_conversion_of_bits(Generator *generator, Node *node, Register to, Place from);
