// A hash set that keeps the checks for duplicates linear.
#include "jvm/classfile/parse.h"

#include <stdlib.h>

typedef struct KeySlot {
    Key key;
    bool is_used;
} KeySlot;

void parse_keys_clear(Parser *parser, size_t room) {
    free(parser->keys);
    parser->key_capacity = 2 * room + 1;
    parser->keys = calloc(parser->key_capacity, sizeof(KeySlot));
    class_require_memory(&parser->refusal, parser->keys);
}

static KeySlot *find_slot(const Parser *parser, Key key) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t hash = (key.first * golden_ratio + key.second) * golden_ratio;
    for (size_t i = (hash >> 32) * parser->key_capacity >> 32;; i = (i + 1) % parser->key_capacity) {
        KeySlot *slot = &parser->keys[i];
        if (!slot->is_used || (slot->key.first == key.first && slot->key.second == key.second))
            return slot;
    }
}

bool parse_keys_add(Parser *parser, Key key) {
    KeySlot *slot = find_slot(parser, key);
    bool is_new = !slot->is_used;
    *slot = (KeySlot){key, true};
    return is_new;
}

bool parse_keys_contain(const Parser *parser, Key key) {
    return find_slot(parser, key)->is_used;
}
