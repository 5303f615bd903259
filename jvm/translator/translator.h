// The state of one translation, shared by the files of this folder.
//
// The translator runs the bytecode in the abstract. For each slot of the frame it keeps an Operand that says
// where the slot's value is. Loading a local or a constant emits nothing: it pushes an operand that points
// there, and the instruction that uses it reads from there. An operand whose value is in its own slot is
// *at home*. The references at home are exactly the frame's roots, which makes the reference maps.
//
// Invariant: an operand points only to a lower slot, and that slot's operand is at home.
#pragma once

#include "jvm/classfile/bytecode.h"
#include "jvm/compiler/compiler.h"
#include "jvm/interpreter/profile.h"
#include "jvm/translator/translate.h"

typedef struct {
    BasicType type; // INT, LONG, FLOAT, DOUBLE or REFERENCE; VOID if unusable, as a long's second half is
    bool is_constant;
    bool is_non_null;
    bool is_boolean;    // an int that is 0 or 1
    bool is_stable;     // a constant array whose elements are set at most once
    uint16_t slot;      // unless constant
    const Class *exact; // of the object, if known
    Value value;
    const Ref *root; // of a constant object, if it has one
    Ref call_site;   // a constant one, whose target this is
} Operand;

typedef uint32_t Label;

// An instruction whose place is not yet known.
typedef struct {
    Instruction instruction;
    InstructionInfo info;
    Label target;
    bool is_dropped, is_target;
    bool uses_up_b; // a branch or a move, after which nothing reads that slot
} Node;

typedef struct {
    uint32_t start, end;
    uint32_t predecessor_count;
    uint16_t first_site, end_site;
    uint16_t first_handler, end_handler; // no entry of the exception table outside these covers it
    bool is_loop_header, throws;
    uint32_t *references; // the locals that hold one on every path to here; NULL if there is no path

    // The rest belongs to one Activation.
    bool is_reached, is_translated;
    Label label;
    uint32_t stack_depth;
    BasicType *stack_types;
} Block;

typedef struct Flow {
    Block *blocks; // in bytecode order
    uint32_t block_count, site_count;
    uint16_t *block_indexes; // by the bci of a block's start
    uint8_t *store_counts;   // by local: 0, 1, or 2 for more
    bool has_subroutines;
} Flow;

// Where the arms of an inlined call meet, with the result in `slot`.
typedef struct {
    BasicType type;
    uint32_t slot;
    bool is_only_arm, is_reached;
    Label label;
    float frequency; // of the current arm, for each call of the outermost method
} Join;

// A method that is being translated: the outermost one, or one inlined into it.
typedef struct Activation {
    struct Activation *caller;
    Method *method;
    Flow flow;
    uint32_t scope, depth;
    uint32_t locals, stack_base; // slots
    Operand *fixed_locals;       // those that never change; the others have type VOID
    uint32_t bci, next_bci;
    Block *block;
    Site *site;                            // none before this one is still to come in the block
    uint32_t *outer_map;                   // of the callers' slots, which stay as they are meanwhile
    uint32_t first_pending, pending_count; // of the blocks that are reached and not translated
    bool is_cold;
    Join *join;
    Context context; // in older code
    float frequency; // as in Join
} Activation;

typedef struct {
    uint16_t bci;
    Label label;
} LoopLabel;

typedef struct {
    Method *method;
    uint32_t generation;
    Activation *current;

    Operand *slots;
    uint32_t top, slot_capacity, frame_size;
    bool is_reachable, is_cold, is_outside_body;
    bool can_retarget; // the last node wrote a temporary, and nothing jumps to what follows it

    VECTOR(Node) nodes;
    VECTOR(uint32_t) labels; // the node that each is bound to
    VECTOR(uint32_t) maps;   // each is its number of words, and then those
    uint32_t map_count, last_map;
    VECTOR(Scope) scopes;
    VECTOR(LoopLabel) loops;
    CodeHoldings holdings;
    VECTOR(Label *) catchers; // by scope, and then by entry of its exception table
    VECTOR(uint32_t) order;   // the nodes as they are laid out

    Scratch scratch;
} Translator;

enum {
    NO_LABEL = 0,
    // Beyond max_stack: the lock, the operands that the translator itself pushes, and a void result.
    SPARE_STACK_SLOTS = 6,
};

static inline _Noreturn void translator_fail(Translator *translator, TranslationFailure failure) {
    scratch_abandon(&translator->scratch, failure);
}

// Zeroed memory, and a root, that last as long as the code.
void *lasting_allocate(Translator *translator, size_t size);
const Ref *lasting_root(Translator *translator, Ref object);
#define LASTING(translator, type, count) ((type *)lasting_allocate(translator, sizeof(type) * (count)))

static inline bool is_hot(const Translator *translator) {
    return translator->generation > 0;
}

// Whether this code is to gather a profile and be compiled.
static inline bool is_for_compiler(const Translator *translator) {
    return is_hot(translator) && compiler_is_enabled();
}

// flow.c

Flow flow_of(Translator *translator, const Method *method);
// Code that has never run, or that ends in a throw, is kept out of the way of the rest.
bool flow_block_is_cold(const Translator *translator, const Block *block);
bool flow_is_site(const Method *method, const Bytecode *bytecode);

static inline Block *flow_block_at(const Flow *flow, uint32_t bci) {
    return &flow->blocks[flow->block_indexes[bci]];
}

// The entries of the exception table that cover the block.
#define FOR_EACH_HANDLER(i, method, block)                                   \
    for (unsigned i = (block)->first_handler; i < (block)->end_handler; i++) \
        if ((block)->start >= (method)->handlers[i].start && (block)->start < (method)->handlers[i].end)

#define FOR_EACH_BYTECODE(bytecode, bci, method, start, end)                                       \
    for (uint32_t bci = (start); bci < (end) && bytecode_decode((method)->code, bci, &(bytecode)); \
         bci += (bytecode).length)

// emit.c

Label label_new(Translator *translator);
void label_bind(Translator *translator, Label label);
// The references below the slot `end`, as they are now.
uint32_t *map_below(Translator *translator, uint32_t end);
// Call it while the operands are still on the stack, so that they are in the reference map. The node is good
// until the next is emitted.
Node *emit(Translator *translator, Operation operation, Instruction instruction);
// Also replaces `consumed` slots of the stack with the result, which it returns.
Operand *emit_result(Translator *translator, Operation operation, Instruction instruction, unsigned consumed,
                     BasicType type);
void emit_jump(Translator *translator, Operation operation, Label target);

static inline Node *last_node(const Translator *translator) {
    return &translator->nodes.items[translator->nodes.count - 1];
}

// operands.c

static inline Operand operand_in_slot(BasicType type, uint32_t slot) {
    return (Operand){.type = stack_type(type), .slot = (uint16_t)slot};
}

Operand operand_constant(BasicType type, Value value);
// The operand whose first slot is `depth` from the top of the stack: 1 for an int on top, 2 for a long.
Operand *operand_at(Translator *translator, unsigned depth);
Operand *operand_push(Translator *translator, Operand operand);
Operand *operand_push_result(Translator *translator, BasicType type);
void operand_drop(Translator *translator, unsigned slot_count);
// The slot that holds the operand at `depth`. A constant is brought home for that.
uint16_t operand_use(Translator *translator, unsigned depth);
void operand_bring_home(Translator *translator, uint32_t slot);
// The operand stack, but for its top `kept` slots.
void operands_bring_stack_home(Translator *translator, unsigned kept);
// Brings home the locals that change, before control leaves the block.
void operands_finish_stores(Translator *translator);
// Pops an operand of `type` into `slot`, which no other operand may still need.
void operand_pop_into(Translator *translator, BasicType type, uint32_t slot);
// The operand at `depth` has passed a null check.
void operand_note_non_null(Translator *translator, unsigned depth);
void translate_load(Translator *translator, BasicType type, uint32_t local);
void translate_store(Translator *translator, BasicType type, uint32_t local);
void translate_shuffle(Translator *translator, uint8_t opcode);

// blocks.c

// Translates the body of `method`, whose arguments start at the join's slot, or at slot 0 without one.
void translate_body(Translator *translator, Method *method, Flow flow, Join *join);
// The label of the block at `bci`, which is to start with the stack as it is, less `consumed` slots.
Label block_reach(Translator *translator, uint32_t bci, unsigned consumed);
void translate_goto(Translator *translator, uint32_t bci);
void translate_return(Translator *translator, BasicType type);
// A synchronized method keeps its lock in `slot`, after its locals, since it may overwrite `this`.
void translate_locking(Translator *translator, const Method *method, uint32_t locals, uint32_t slot);
void translate_unlocking(Translator *translator, const Scope *scope);
void translate_return_to_caller(Translator *translator, BasicType type);

// The families of bytecodes.

void translate_bytecode(Translator *translator, const Bytecode *bytecode);
void translate_arithmetic(Translator *translator, uint8_t opcode);
void translate_unary(Translator *translator, Operation operation, BasicType from, BasicType to);
// Cuts the int on top down to a boolean, byte, char or short. Does nothing for other types.
void translate_narrowing(Translator *translator, BasicType type);
void translate_comparison(Translator *translator, uint8_t opcode);
void translate_branch(Translator *translator, const Bytecode *bytecode);
void translate_switch(Translator *translator, const Bytecode *bytecode);
void translate_subroutine_return(Translator *translator, uint32_t local);
void translate_constant(Translator *translator, const Bytecode *bytecode);
void translate_field(Translator *translator, const Bytecode *bytecode);
void translate_array_load(Translator *translator, BasicType type);
void translate_array_store(Translator *translator, BasicType type);
void translate_array_length(Translator *translator);
void translate_new(Translator *translator, const Bytecode *bytecode);
void translate_type_test(Translator *translator, Operation operation, Class *class);
void translate_null_check(Translator *translator, unsigned depth);
void translate_call(Translator *translator, const Bytecode *bytecode);
// False if `method`, whose arguments are on the stack, is not one that the translator carries out itself.
bool translate_intrinsic(Translator *translator, const Method *method);

// objects.c

Site *current_site(const Translator *translator);
// Gives the last node what it needs from the current site, or leaves that to its first execution.
void bind_to_site(Translator *translator);

// inlining.c

bool should_inline(const Translator *translator, const Method *callee, unsigned argument_slots,
                   const Join *join);
// Ends one arm of a call, whose result is on top of the stack.
void join_arm(Translator *translator, Join *join);
void join_finish(Translator *translator, const Join *join);

// layout.c and assemble.c

// Simplifies jumps and fills in `order`.
void layout(Translator *translator);
Code *assemble_code(Translator *translator);
