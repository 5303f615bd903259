// A pairing heap (Fredman, Sedgewick, Sleator and Tarjan, 1986) of embedded nodes, earliest deadline at the
// root. It needs no allocation, so going to sleep cannot fail.
#pragma once

#include "kernel/base.h"

typedef struct DeadlineNode {
    uint64_t deadline;
    struct DeadlineNode *first_child, *next_sibling;
    struct DeadlineNode **link; // what points at this node; NULL once it is out of the heap
} DeadlineNode;

typedef struct {
    DeadlineNode *root;
} DeadlineHeap;

void deadline_heap_insert(DeadlineHeap *heap, DeadlineNode *node, uint64_t deadline);
// Does nothing if the node is not in the heap.
void deadline_heap_remove(DeadlineHeap *heap, DeadlineNode *node);
