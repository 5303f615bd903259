#include "jvm/classfile/attributes.h"

enum { HEADER_SIZE = 6 }; // the index of the name, and the length

const AttributeRule attribute_rules[] = {
#define X(name, owners, since, may_repeat) {#name, owners, since, may_repeat},
    ATTRIBUTES(X)
#undef X
};

// Kept for ever. Threads that race to intern them store the same pointers, in the same order.
static const Symbol *volatile names[ATTRIBUTE_UNKNOWN];

bool attributes_intern_names(void) {
    for (AttributeKind kind = 0; !names[ATTRIBUTE_UNKNOWN - 1]; kind++) {
        const Symbol *name = symbol_from(attribute_rules[kind].name);
        if (!name)
            return false;
        names[kind] = name;
    }
    return true;
}

static bool is_known_to(const Class *class, AttributeKind kind) {
    return class->major_version >= attribute_rules[kind].since;
}

AttributeKind attribute_kind(const Class *class, const Symbol *name, AttributeOwner owner) {
    for (AttributeKind kind = 0; kind < ATTRIBUTE_UNKNOWN; kind++)
        if (names[kind] == name)
            return attribute_rules[kind].owners & owner && is_known_to(class, kind) ? kind
                                                                                    : ATTRIBUTE_UNKNOWN;
    return ATTRIBUTE_UNKNOWN;
}

static Bytes step(AttributeWalk *walk) {
    Bytes body = {walk->at + HEADER_SIZE, bytes_u4(walk->at + 2)};
    walk->at = body.data + body.length;
    walk->remaining--;
    return body;
}

Bytes attributes_next(AttributeWalk *walk, AttributeKind kind) {
    while (walk->remaining) {
        const Symbol *name = pool_utf8(&walk->class->pool, bytes_u2(walk->at));
        Bytes body = step(walk);
        if (name == names[kind] && is_known_to(walk->class, kind))
            return body;
    }
    return (Bytes){0};
}

Bytes attributes_find(const Class *class, const uint8_t *list, AttributeKind kind) {
    AttributeWalk walk = attributes_walk(class, list);
    return attributes_next(&walk, kind);
}

const uint8_t *attributes_end(const uint8_t *list) {
    AttributeWalk walk = attributes_walk(NULL, list);
    while (walk.remaining)
        step(&walk);
    return walk.at;
}

Symbol *attributes_signature(const Class *class, const uint8_t *list) {
    Bytes body = attributes_find(class, list, ATTRIBUTE_Signature);
    return body.data ? pool_utf8(&class->pool, bytes_u2(body.data)) : NULL;
}
