// The compiler's intermediate form: a graph of blocks, each a list of nodes in static single assignment.
//
// Nodes stay in the order in which they were built, so a load needs no tie to the check that guards it. Only
// hoist.c moves loads, and gives them new checks.
// A block with several successors is the only predecessor of each.
#pragma once

#include "jvm/compiler/compiled_code.h"
#include "jvm/compiler/graph/bits.h"
#include "jvm/runtime/scratch.h"

typedef enum {
    NUMBERED = 1 << 0,   // the same inputs always give the same result
    HAS_EFFECT = 1 << 1, // kept even if nothing uses it
    CLOBBERS = 1 << 2,   // may change any field, or orders memory accesses
    ENDS_BLOCK = HAS_EFFECT | 1 << 3,
} NodeTrait;

// Pointers to metadata are longs. `number` is noted where it has a meaning.
#define NODE_KINDS(X)                                                                                        \
    X(CONSTANT, NUMBERED)      /* in no block; number: the bits */                                           \
    X(OBJECT, 0)               /* in no block; see Node */                                                   \
    X(PARAMETER, 0)            /* number: the slot */                                                        \
    X(FRAME_SLOT, 0)           /* of the interpreted frame, on entry to a loop; number: the slot */          \
    X(PHI, 0)                  /* an input for each predecessor */                                           \
    X(UNARY, NUMBERED)         /* number: the Operation */                                                   \
    X(BINARY, NUMBERED)        /* the same */                                                                \
    X(MULTIPLY_HIGH, NUMBERED) /* the upper half of the product of two longs */                              \
    X(ROTATE, NUMBERED)        /* to the left; number: the distance */                                       \
    X(MULTIPLY_ADD, 0)         /* with one rounding */                                                       \
    X(C_FUNCTION, NUMBERED)    /* of one or two doubles, and nothing else; number: its address */            \
    X(REINTERPRET, NUMBERED)                                                                                 \
    X(TEST, NUMBERED) /* two inputs and a condition; 1 if that holds, and 0 if not */                        \
    X(SELECT, 0)      /* the same, but the third input if that holds, and the fourth if not */               \
    X(CURRENT_THREAD, NUMBERED)                                                                              \
    X(METADATA, NUMBERED)   /* an unchanging word, or root, at an address; number: the offset */             \
    X(CLASS_OF, NUMBERED)   /* object, and the result for null if it may be null */                          \
    X(IS_SUBTYPE, NUMBERED) /* class, supertype */                                                           \
    X(ITABLE_ROW, NUMBERED) /* class, interface; its methods, or zero */                                     \
    X(IDENTITY_HASH, NUMBERED)                                                                               \
    X(ARRAY_LENGTH, NUMBERED)                                                                                \
    X(LOAD_FIELD, 0)           /* object; number: the offset */                                              \
    X(LOAD_ELEMENT, 0)         /* array, index */                                                            \
    X(LOAD_RAW, HAS_EFFECT)    /* object, offset */                                                          \
    X(STORE_FIELD, HAS_EFFECT) /* the inputs of the load, and then the value */                              \
    X(STORE_ELEMENT, HAS_EFFECT)                                                                             \
    X(STORE_RAW, HAS_EFFECT)                  /* clobbers too, unless it is outside the heap */              \
    X(COMPARE_AND_SET, CLOBBERS | HAS_EFFECT) /* object, offset, expected, value */                          \
    X(EXCHANGE, CLOBBERS | HAS_EFFECT)        /* object, offset, value */                                    \
    X(FETCH_AND_ADD, CLOBBERS | HAS_EFFECT)                                                                  \
    X(COMPILER_FENCE, CLOBBERS | HAS_EFFECT)                                                                 \
    X(FENCE, CLOBBERS | HAS_EFFECT)                                                                          \
    X(NEW_INSTANCE, 0)       /* class */                                                                     \
    X(NEW_ARRAY, HAS_EFFECT) /* class, length */                                                             \
    X(BOX, 0)                /* class, value; as valueOf does */                                             \
    X(CACHED_BOX, NUMBERED)  /* the same, but it stands in for a box that is only compared */                \
    X(MONITOR_ENTER, CLOBBERS | HAS_EFFECT)                                                                  \
    X(MONITOR_EXIT, CLOBBERS | HAS_EFFECT)                                                                   \
    X(VECTOR_LOOP, HAS_EFFECT) /* see vectorize.h; yields the counter at its end */                          \
    X(VECTOR_RESULT, 0)        /* of the VECTOR_LOOP just before it; number: which reduction */              \
    X(RETYPE, 0)               /* between int and long, where the upper half is known to be clear */         \
    X(AND_NOT, 0)              /* the complement of the first input, and the second */                       \
    X(ARRAY_BASE, 0)           /* array; its address, which an access to an element may have in its place */ \
    X(PENDING_EXCEPTION, HAS_EFFECT)                                                                         \
    X(CLEAR_EXCEPTION, HAS_EFFECT)                                                                           \
    X(KEEP_ALIVE, HAS_EFFECT)                                                                                \
    X(ENTRY_POLL, HAS_EFFECT)                                                                                \
    X(LOOP_POLL, HAS_EFFECT)            /* first in a header; its code is on the back edges */               \
    X(GUARD, HAS_EFFECT)                /* two inputs and a condition; deoptimises unless that holds */      \
    X(RUNTIME_CALL, HAS_EFFECT)         /* number: the RuntimeFunction */                                    \
    X(CALL, CLOBBERS | HAS_EFFECT)      /* the callee's locals, NULL where unused, and then the method */    \
    X(BUILTIN, CLOBBERS | HAS_EFFECT)   /* its locals; number: the function */                               \
    X(INTRINSIC, CLOBBERS | HAS_EFFECT) /* the same, and returns from the method unless it declines */       \
    X(JUMP, ENDS_BLOCK)                                                                                      \
    X(BRANCH, ENDS_BLOCK)        /* two inputs and a condition; to the first successor if that holds */      \
    X(IF_OVERRIDDEN, ENDS_BLOCK) /* to the first successor if so; number: the method */                      \
    X(SWITCH, ENDS_BLOCK)        /* key; to the last successor by default */                                 \
    X(RETURN, ENDS_BLOCK)                                                                                    \
    X(THROW, ENDS_BLOCK)                                                                                     \
    X(DEOPTIMIZE, ENDS_BLOCK) /* number: the SafepointKind */

typedef enum __attribute__((packed)) {
#define X(name, traits) NODE_##name,
    NODE_KINDS(X)
#undef X
} NodeKind;

// LESS_EQUAL is only for floating point, where it is not the opposite of LESS. BELOW is unsigned.
typedef enum __attribute__((packed)) { EQUAL, LESS, LESS_EQUAL, BELOW } Relation;

typedef struct {
    Relation relation;
    bool is_negated;
} Test;

typedef struct Node Node;
typedef struct Block Block;
typedef VECTOR(Node *) NodeList;
typedef VECTOR(Block *) BlockList;

// What the interpreter needs in order to go on: the values of the frame's live slots.
typedef struct {
    uint32_t count;
    uint16_t *slots;
    Node **values;
} State;

typedef struct {
    int32_t match;
    uint32_t successor;
} KeyedSuccessor;

typedef struct {
    uint16_t offset;
    BasicType type;
} FieldShape;

struct Node {
    NodeKind kind;
    BasicType type;        // INT, LONG, FLOAT, DOUBLE, REFERENCE or VOID
    BasicType memory_type; // of what is loaded or stored
    Test test;
    bool is_non_null, is_volatile;
    bool is_caught; // a call after which the graph tests for an exception
    uint16_t input_count;
    uint32_t id;
    uint32_t instruction; // of the register code
    int64_t number;
    Node **inputs;
    // For a guard or DEOPTIMIZE, the state before the instruction. For a node that can throw, the state that
    // the method's handlers need, or NULL if the exception just leaves the method. For a jump, see loops.h.
    State *state;
    Block *block;
    Node *replacement; // set once the node has been found redundant
    union {
        KeyedSuccessor *cases; // SWITCH: `number` of them, sorted
        // An OBJECT stands in a State for an allocation that was removed, whose id is `number`. Its inputs
        // are the fields that have these shapes, and then the class.
        const FieldShape *fields;
        const Class *exact_class; // PHI: of all its inputs, which are then not null
        const struct VectorProgram *program;
        const Instruction *root_load; // METADATA: if it describes the object. BOX: of the cache
    };
};

// After an instruction that has been seen to throw, a chain of blocks tries its catchers in turn. Each of
// them is empty, and starts at that instruction.
typedef enum __attribute__((packed)) {
    ORDINARY,
    TAKES_EXCEPTION,
    TESTS_EXCEPTION,
    ENTERS_HANDLER,
    RETHROWS
} BlockRole;

struct Block {
    BlockRole role;
    const struct Catcher *catcher;
    uint32_t index;      // in Graph.blocks
    uint32_t start, end; // instructions of the register code
    float frequency;     // for each entry to the graph
    bool is_cold;        // reached much less often than what it branches off from
    BlockList predecessors, successors;
    NodeList phis, nodes;

    // A loop is known by its header, which lies in it.
    Block *loop;       // the innermost one, or NULL
    Block *outer_loop; // of a header
    uint32_t loop_depth;
    BlockList side_entrances; // of a header: they jump into the middle of its loop
    Block *dominator;
    uint32_t dominator_depth;

    const Block *original; // of which this is a copy
    uint32_t first_rounds; // a bit for each depth of loop whose first round this copy belongs to
    uint32_t round;        // of a loop that is unrolled, or peeled several times
    Block *next_copy;
    Block *preheader;   // of a header's copy: where all ways into the loop meet
    bool is_unexpected; // never reached so far, so it only deoptimises
    bool is_guarded;    // its branch has only ever gone one way, and so becomes a guard
    uint8_t expected_way;
    uint32_t count; // of an arm: how often the register code has taken it
    uint32_t mark;  // for whichever pass is running
};

typedef struct {
    Scratch scratch;
    const char *refusal;
    const Code *code;
    Instruction *counter;
    struct SourceInstruction *source;
    BasicType *parameter_types; // by slot

    // The entry first; a block after its predecessors, back edges aside; a loop in one piece.
    BlockList blocks;
    NodeList nodes;   // by id
    Node **constants; // a hash table
    uint32_t constant_capacity, constant_count;
} Graph;

#define FOR_EACH(item, list)                                                     \
    for (__typeof__(*(list).items) *item##_cursor = (list).items, item;          \
         item##_cursor != NULL && item##_cursor < (list).items + (list).count && \
         (item = *item##_cursor, true);                                          \
         item##_cursor++)

// Two labels of a switch on an Operation.
// clang-format off
#define EITHER_WIDTH(name) OP_##name##_int: case OP_##name##_long
#define EITHER_PRECISION(name) OP_##name##_float: case OP_##name##_double
// clang-format on

// graph.c

_Noreturn void graph_refuse(Graph *graph, const char *reason);
unsigned node_traits(const Node *node);
// In no block yet. `inputs` may be NULL, to leave them unset.
Node *node_new(Graph *graph, NodeKind kind, BasicType type, unsigned input_count, Node *const *inputs);
Node *graph_constant(Graph *graph, BasicType type, Value value);
Block *block_new(Graph *graph, uint32_t start, uint32_t end);
void block_link(Graph *graph, Block *from, Block *to);
// Drops the matching input of each phi too.
void block_remove_predecessor(Block *block, const Block *predecessor);
unsigned block_predecessor_index(const Block *block, const Block *predecessor);
// Moves the nodes from `position` on, and the successors, to a new block. The blocks must be ordered again.
Block *block_split(Graph *graph, Block *block, uint32_t position);
// Returns the node.
Node *block_add_before_end(Graph *graph, Block *block, Node *node);
// Does nothing if the list lacks it.
void node_list_remove(NodeList *list, const Node *node);
// NULL unless the way that it is made tells its class, and that it is not null.
const Class *node_exact_class(const Node *object);
// An int as another plus a constant.
typedef struct {
    Node *base; // NULL if it is the constant alone
    int64_t offset;
} Index;
Index node_as_index(Node *value);
bool node_uses(const Node *user, const Node *value);
// As an input, or in its state.
bool node_mentions(const Node *user, const Node *value);
// Makes the node's inputs and state name the replacements of what they named.
void node_update_inputs(Node *node);
// Visits the values of the state, and in place of an OBJECT its fields. `state` may be NULL.
void state_visit(const State *state, void (*visit)(Node *value, void *argument), void *argument);

bool state_mentions(const State *state, const Node *value);
// A copy, since states and the OBJECTs in them are shared.
State *state_substitute(Graph *graph, const State *state, const Node *old, Node *new);

static inline Node *node_current(Node *node) {
    while (node && node->replacement)
        node = node->replacement;
    return node;
}

static inline bool node_is_constant(const Node *node) {
    return node->kind == NODE_CONSTANT;
}

static inline bool node_is_operation(const Node *node, Operation operation) {
    return (node->kind == NODE_UNARY || node->kind == NODE_BINARY) && node->number == operation;
}

static inline bool node_is_monitor(const Node *node) {
    return node->kind == NODE_MONITOR_ENTER || node->kind == NODE_MONITOR_EXIT;
}

static inline Node *phi_input_from(const Node *phi, const Block *predecessor) {
    return phi->inputs[block_predecessor_index(phi->block, predecessor)];
}

// An int is sign-extended.
static inline int64_t constant_number(const Node *node) {
    return node->type == TYPE_INT ? (int32_t)node->number : node->number;
}

static inline Node *graph_pointer(Graph *graph, const void *pointer) {
    return graph_constant(graph, TYPE_LONG, value_long((intptr_t)pointer));
}

static inline Node *block_last(const Block *block) {
    return block->nodes.items[block->nodes.count - 1];
}

static inline bool type_is_floating(BasicType type) {
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

// order.c

// Makes `blocks` those that can be reached from `entry`, in order, and finds their loops and dominators.
void graph_order(Graph *graph, Block *entry);
// Joins each block to its only predecessor, if it is that one's only successor. Keeps the order.
void graph_join_blocks(Graph *graph);
bool block_dominates(const Block *dominator, const Block *block);
Block *block_common_dominator(Block *first, Block *second);
bool loop_contains(const Block *header, const Block *block);

static inline bool block_is_loop_header(const Block *block) {
    return block->loop == block;
}

#define FOR_EACH_IN_LOOP(block, graph, header)                                     \
    for (Block **block##_cursor = (graph)->blocks.items + (header)->index, *block; \
         block##_cursor < (graph)->blocks.items + (graph)->blocks.count &&         \
         loop_contains(header, block = *block##_cursor);                           \
         block##_cursor++)

static inline bool loop_is_invariant(const Block *header, const Node *value) {
    return node_is_constant(value) || !loop_contains(header, value->block);
}

static inline bool is_back_edge(const Block *from, const Block *to) {
    return from->index >= to->index;
}

// frequency.c

// Needs the loops, and each block after its predecessors.
void estimate_frequencies(const Graph *graph);
