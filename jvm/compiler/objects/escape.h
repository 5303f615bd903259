// What the files of escape analysis share.
//
// An object that is only read and written through its own reference need not be allocated: its fields become
// values, and states describe how to make it after all. If it escapes on a rare path, it is made there. No
// other thread can lock it either, so how often it is locked becomes one more field.
#pragma once

#include "jvm/compiler/passes.h"

enum { FIELD_LIMIT = 24 };

// An allocation, or several of one class together with the phis at which they meet. No two of its members
// that are live at once are the same object.
typedef struct Candidate {
    struct Candidate *merged_into;
    Node *allocation;           // one of them
    NodeList members;           // in the order of their blocks
    bool is_pinned;             // must be allocated where it is
    float allocations, escapes; // how often
    unsigned field_count;
    FieldShape fields[FIELD_LIMIT];
} Candidate;

typedef struct {
    Graph *graph;
    Candidate **candidates; // by the id of a member
    uint32_t node_count;    // later nodes are no members
} Escapes;

static inline Candidate *candidate_of(const Escapes *escapes, const Node *node) {
    Candidate *candidate = node && node->id < escapes->node_count ? escapes->candidates[node->id] : NULL;
    while (candidate && candidate->merged_into)
        candidate = candidate->merged_into;
    return candidate;
}

// escape_uses.c

typedef enum { ACCESSES_FIELD, COMPARES, KEEPS_ALIVE, NEEDS_OBJECT } Use;

// What a node other than a phi does with the member that is its `input`.
Use escape_use(const Escapes *escapes, const Node *user, unsigned input);
// Gives the candidate the field that `access` reads, writes or locks, if there is one and it has room.
void candidate_add_field(Candidate *candidate, const Node *access);
unsigned candidate_field_index(const Candidate *candidate, const Node *access);
bool escape_needs_object(const Escapes *escapes, const Node *user, const Node *member);
// Whether the member goes from the block's end into a phi that is, or is not, of its own candidate.
bool escape_flows_to_phi(const Escapes *escapes, const Block *block, const Node *member, bool is_own);

// escape_merges.c

// Makes phis members, and joins the candidates that meet at them.
void escape_join_at_phis(Escapes *escapes);

// escape_paths.c

// Whether the object can be made just where it is first needed, on each path that needs it.
bool escape_can_defer(const Escapes *escapes, const Node *member);

// scalar_replacement.c

void candidate_replace(const Escapes *escapes, const Candidate *candidate);
