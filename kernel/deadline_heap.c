#include "kernel/deadline_heap.h"

static void attach(DeadlineNode **link, DeadlineNode *node) {
    *link = node;
    if (node)
        node->link = link;
}

static DeadlineNode *meld(DeadlineNode *a, DeadlineNode *b) {
    if (!a || !b)
        return a ? a : b;
    DeadlineNode *parent = b->deadline < a->deadline ? b : a, *child = parent == a ? b : a;
    attach(&child->next_sibling, parent->first_child);
    attach(&parent->first_child, child);
    return parent;
}

// Melds them in pairs from the left, and then the pairs from the right.
static DeadlineNode *meld_siblings(DeadlineNode *first) {
    DeadlineNode *pairs = NULL, *root = NULL;
    while (first) {
        DeadlineNode *second = first->next_sibling, *rest = second ? second->next_sibling : NULL;
        DeadlineNode *pair = meld(first, second);
        pair->next_sibling = pairs;
        pairs = pair;
        first = rest;
    }
    while (pairs) {
        DeadlineNode *pair = pairs;
        pairs = pair->next_sibling;
        pair->next_sibling = NULL;
        root = meld(root, pair);
    }
    return root;
}

void deadline_heap_insert(DeadlineHeap *heap, DeadlineNode *node, uint64_t deadline) {
    *node = (DeadlineNode){.deadline = deadline};
    attach(&heap->root, meld(heap->root, node));
}

void deadline_heap_remove(DeadlineHeap *heap, DeadlineNode *node) {
    if (!node->link)
        return;
    attach(node->link, node->next_sibling);
    node->link = NULL;
    attach(&heap->root, meld(heap->root, meld_siblings(node->first_child)));
}
