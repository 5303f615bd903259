// A doubly linked list whose nodes are embedded in its members. Empty when zeroed.
#pragma once

#include "kernel/base.h"

typedef struct ListNode {
    struct ListNode *previous, *next;
} ListNode;

typedef struct {
    ListNode *first, *last;
} List;

static inline void list_append(List *list, ListNode *node) {
    *node = (ListNode){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = node;
    list->last = node;
}

static inline void list_remove(List *list, ListNode *node) {
    *(node->previous ? &node->previous->next : &list->first) = node->next;
    *(node->next ? &node->next->previous : &list->last) = node->previous;
}

// NULL if the list is empty.
static inline ListNode *list_take_first(List *list) {
    ListNode *node = list->first;
    if (node)
        list_remove(list, node);
    return node;
}
