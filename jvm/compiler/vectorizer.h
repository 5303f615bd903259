// What the two files of the vectoriser share: vectorize.c, which judges a loop and makes sure of its rounds,
// and vector_steps.c, which turns its values into steps. Neither changes the graph until the loop is
// accepted.
#pragma once

#include "jvm/compiler/vectorize.h"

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
    Graph *graph;
    Block *header;
    unsigned entry; // the index of the predecessor that enters the loop
    Node *counter;
    bool is_refused;
    NodeList preparation; // new nodes, for the block before the loop
    NodeList inputs;      // of the VECTOR_LOOP
    VECTOR(KnownLanes) known;
    VectorProgram *program;
} Vectorizer;

static inline bool is_invariant(const Vectorizer *vectorizer, const Node *value) {
    return !value->block || !loop_contains(vectorizer->header, value->block);
}

// vectorize.c

Offset offset_of(Vectorizer *vectorizer, Node *value);

// vector_steps.c. Each sets `is_refused` if it cannot do its work, and returns some step all the same.

uint16_t vector_input(Vectorizer *vectorizer, Node *value);
VectorStep *vector_add_step(Vectorizer *vectorizer, VectorStep step);
void vector_note_lanes(Vectorizer *vectorizer, Node *value, const VectorStep *step);
// Adds steps for the value and for what it is computed from, unless they are there already.
const VectorStep *vector_lanes_of(Vectorizer *vectorizer, Node *value);
void vector_assign_registers(Vectorizer *vectorizer);
