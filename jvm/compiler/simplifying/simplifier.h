// What the files of the simplifying pass share.
#pragma once

#include "jvm/compiler/passes.h"

typedef struct {
    NodeKind kind;
    BasicType type;
    Test test;
    int64_t number;
    const Node *left, *right;
} Expression;

// Holds in `block`, from where it was learnt, and in the blocks that this dominates.
typedef struct Knowledge {
    Expression expression;
    Node *value;
    const Block *block;
    struct Knowledge *next;
} Knowledge;

// What a field or an element is known to hold.
typedef struct {
    const Node *object, *index; // `index` is NULL for a field
    int32_t offset;
    BasicType type;
    Node *value;
} Content;

enum { CONTENT_LIMIT = 32 };

typedef struct {
    uint32_t count;
    Content items[CONTENT_LIMIT];
} Memory;

typedef struct {
    Graph *graph;
    Block *block;
    NodeList nodes; // of that block, so far
    uint32_t instruction;
    bool has_cut_edges;
    Knowledge **table;
    uint32_t table_size;
    Memory memory;
    Memory **memory_after;   // by block
    uint64_t *loop_writes;   // by header
    VECTOR(Content) carried; // round a loop, by the phi that is the value
} Simplifier;

typedef enum { IS_FALSE, IS_TRUE, IS_UNKNOWN } Truth;

// simplify.c

// A new node, or the simpler one that it comes down to.
Node *simplifier_make(Simplifier *simplifier, NodeKind kind, BasicType type, int64_t number, Node *left,
                      Node *right);

// knowledge.c

// NULL unless an equal node is available.
Node *knowledge_find(const Simplifier *simplifier, const Node *node);
void knowledge_add(Simplifier *simplifier, const Node *node, Node *value);
// These take a TEST, GUARD or BRANCH. The first also brings it into its usual form.
Truth knowledge_decide(Simplifier *simplifier, Node *test);
void knowledge_learn(Simplifier *simplifier, const Node *test, bool outcome);
bool knowledge_is_non_null(const Simplifier *simplifier, const Node *object);
bool knowledge_is_non_negative(const Simplifier *simplifier, const Node *value);

// The largest that an int can be, taken as unsigned, by the way that it is made.
uint32_t knowledge_maximum(const Node *value);

// phis.c. The facts of a phi are `is_non_null` and `exact_class`.

// Returns whether the block had any.
bool phis_remove_redundant(Block *block);
void phis_remove_all_redundant(Graph *graph);
// Those of one input.
void phi_assume_facts(Node *phi);
// To what all inputs have. Returns whether that is less.
bool phi_narrow_facts(Node *phi);
void phis_find_facts(Graph *graph);

// fold.c and fold_division.c

// What the node comes down to, which may be itself, perhaps changed.
Node *fold(Simplifier *simplifier, Node *node);
// Whether a power of two divides a number does not depend on its sign.
void fold_divisibility_test(Simplifier *simplifier, Node *test);

// memory.c

void memory_start(Simplifier *simplifier);
void memory_enter_block(Simplifier *simplifier);
void memory_leave_block(Simplifier *simplifier);
// Notes what the node does. Returns the known value if it is a load that has one, and otherwise the node.
Node *memory_apply(Simplifier *simplifier, Node *node);
