#include "kernel/hash_table.h"

#include <stdlib.h>

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)
enum { FEWEST_BUCKET_BITS = 6 };

static size_t bucket_count(const HashTable *table) {
    return (size_t)1 << table->bucket_bits;
}

static List *first_bucket(HashTable *table) {
    return table->buckets ?: &table->only_bucket;
}

// The product's highest bits depend on all of the hash's.
static List *bucket_for(HashTable *table, uint64_t hash) {
    return first_bucket(table) + (hash * GOLDEN_RATIO >> 1 >> (63 - table->bucket_bits));
}

static void resize(HashTable *table, unsigned bucket_bits) {
    HashTable resized = {calloc((size_t)1 << bucket_bits, sizeof(List)), {0}, bucket_bits, table->count};
    if (!resized.buckets)
        return;
    for (size_t i = 0; i < bucket_count(table); i++)
        for (ListNode *node; (node = list_take_first(first_bucket(table) + i));)
            list_append(bucket_for(&resized, ((HashNode *)node)->hash), node);
    free(table->buckets);
    *table = resized;
}

void hash_table_add(HashTable *table, HashNode *node, uint64_t hash) {
    if (++table->count > bucket_count(table))
        resize(table, MAX(table->bucket_bits + 1, FEWEST_BUCKET_BITS));
    node->hash = hash;
    list_append(bucket_for(table, hash), &node->in_bucket);
}

void hash_table_remove(HashTable *table, HashNode *node) {
    list_remove(bucket_for(table, node->hash), &node->in_bucket);
    if (--table->count < bucket_count(table) / 8 && table->bucket_bits > FEWEST_BUCKET_BITS)
        resize(table, table->bucket_bits - 1);
}

static HashNode *search_back(ListNode *node, uint64_t hash) {
    while (node && ((HashNode *)node)->hash != hash)
        node = node->previous;
    return (HashNode *)node;
}

HashNode *hash_table_find(HashTable *table, uint64_t hash) {
    return search_back(bucket_for(table, hash)->last, hash);
}

HashNode *hash_table_find_earlier(const HashNode *node) {
    return search_back(node->in_bucket.previous, node->hash);
}

HashNode *hash_table_next(HashTable *table, const HashNode *node) {
    ListNode *next = node ? node->in_bucket.next : NULL;
    List *bucket = node ? bucket_for(table, node->hash) + 1 : first_bucket(table);
    for (; !next && bucket < first_bucket(table) + bucket_count(table); bucket++)
        next = bucket->first;
    return (HashNode *)next;
}

uint64_t hash_of_bytes(uint64_t number, const void *bytes, size_t size) {
    uint64_t hash = number * GOLDEN_RATIO;
    for (size_t i = 0; i < size; i++)
        hash = (hash * 131) + ((const uint8_t *)bytes)[i];
    return hash;
}
