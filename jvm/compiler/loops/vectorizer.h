// What the files of the vectoriser share. vectorize.c judges a loop, vector_steps.c turns its values into
// steps, and vector_limits.c makes sure of its rounds. None changes the graph until the loop is accepted.
#pragma once

#include "jvm/compiler/loops/vectorize.h"

typedef struct {
    Node *value;
    const VectorStep *step;
} KnownLanes;

// The counter, plus an int that the loop does not change, plus a constant.
typedef struct {
    bool exists;
    Node *variable; // or NULL
    int64_t constant;
} Offset;

typedef struct {
    const Node *node;
    Offset offset;
    Node *stream; // the address of the element at the offset's variable
} Access;

typedef struct {
    Offset offset;
    Node *end; // an int that the counter and the offset stay below; NULL if they just must not be negative
    bool includes_end;
} Bound;

typedef struct {
    Graph *graph;
    Block *header;
    unsigned entry; // the index of the predecessor that enters the loop
    Node *counter;
    bool is_refused;
    NodeList preparation; // new nodes, for the block before the loop
    NodeList inputs;      // of the VECTOR_LOOP
    VECTOR(KnownLanes) known, reductions;
    VECTOR(Access) accesses;
    VECTOR(Bound) bounds;
    VectorProgram *program;
} Vectorizer;

static inline bool is_invariant(const Vectorizer *vectorizer, const Node *value) {
    return !value->block || !loop_contains(vectorizer->header, value->block);
}

static inline Node *start_of(const Vectorizer *vectorizer, const Node *phi) {
    return phi->inputs[vectorizer->entry];
}

static inline bool counts_up(const Vectorizer *vectorizer, const Node *phi) {
    const Node *next = phi->inputs[!vectorizer->entry];
    return next->kind == NODE_BINARY && next->number == OP_add_int && next->inputs[0] == phi &&
           node_is_constant(next->inputs[1]) && next->inputs[1]->number == 1;
}

// vector_limits.c

Offset vector_offset_of(Vectorizer *vectorizer, Node *value);
// For a phi that counts along with the counter: how far it is ahead, and what it is when that is `count`.
Node *vector_lead_of(Vectorizer *vectorizer, const Node *phi);
Node *vector_add_offset(Vectorizer *vectorizer, Node *count, Node *phi);
Node *vector_stream(Vectorizer *vectorizer, Node *array, Node *variable, unsigned size);
// Sets the input VECTOR_LIMIT. False if no round could ever be done.
bool vector_find_limit(Vectorizer *vectorizer);

// vector_steps.c. Each sets `is_refused` if it cannot do its work, and returns some step all the same.

uint16_t vector_input(Vectorizer *vectorizer, Node *value);
VectorStep *vector_add_step(Vectorizer *vectorizer, VectorStep step);
void vector_note_lanes(Vectorizer *vectorizer, Node *value, const VectorStep *step);
// Adds steps for the value and for what it is computed from, unless they are there already.
const VectorStep *vector_lanes_of(Vectorizer *vectorizer, Node *value);
void vector_assign_registers(Vectorizer *vectorizer);
