// What the passes that move work out of loops share.
//
// The jump into a loop has the state at its header, so a check can be made there, once, in place of one in
// every round. That is a guess, since the loop might never have come to the check. If it fails, the
// interpreter runs the loop, and the next compilation does not guess there.
#pragma once

#include "jvm/compiler/passes.h"

typedef struct {
    Graph *graph;
    Block *header;
    Node *entry;          // the jump into it
    uint32_t instruction; // at which a failed guess goes on, and which is then marked as visited
} Loop;

// loops.c. These put a node in front of the loop.

Node *loop_prepend(const Loop *loop, Node *node);
Node *loop_compute(const Loop *loop, NodeKind kind, BasicType type, int64_t number, Node *left, Node *right);
void loop_guess(const Loop *loop, Test test, Node *left, Node *right);

// Each returns whether it has changed the loop.
bool hoist_invariants(const Loop *loop);
bool predicate_range_checks(const Loop *loop);
