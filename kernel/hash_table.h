// A hash table whose nodes are embedded in its members. It knows only their hashes, so its user compares the
// keys, and locks it. Empty when zeroed. Nothing here fails or blocks: short of memory, it gets slower.
#pragma once

#include "kernel/list.h"

typedef struct {
    ListNode in_bucket;
    uint64_t hash;
} HashNode;

typedef struct {
    List *buckets; // NULL while `only_bucket` serves
    List only_bucket;
    unsigned bucket_bits;
    size_t count;
} HashTable;

void hash_table_add(HashTable *table, HashNode *node, uint64_t hash);
void hash_table_remove(HashTable *table, HashNode *node);
// The node with this hash that was added last, and the one added before `node`; or NULL.
HashNode *hash_table_find(HashTable *table, uint64_t hash);
HashNode *hash_table_find_earlier(const HashNode *node);
// All nodes in no order: the first if `node` is NULL, and NULL after the last.
HashNode *hash_table_next(HashTable *table, const HashNode *node);

// The table must not change meanwhile.
#define FOR_EACH_WITH_HASH(node, table, hash)                           \
    for (HashNode *node = hash_table_find(table, hash); (node) != NULL; \
         (node) = hash_table_find_earlier(node))

// For a key that is a number and some bytes. A number alone can be its own hash.
uint64_t hash_of_bytes(uint64_t number, const void *bytes, size_t size);
