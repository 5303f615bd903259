// Walking a list of attributes (JVMS 4.7), for the parts of the parser.
#pragma once

#include "jvm/classfile/parse.h"

typedef struct {
    AttributeOwner owner;
    unsigned remaining;
    uint32_t seen; // a bit for each kind
    bool is_synthetic;
    // The attributes that every declaration may have.
    Symbol *generic_signature;
    Bytes annotations, type_annotations;

    AttributeKind kind; // of the current one
    uint32_t length;
} AttributeList;

// Its count is next in the file.
static inline AttributeList parse_attribute_list(Parser *parser, AttributeOwner owner) {
    return (AttributeList){.owner = owner, .remaining = parse_u2(parser)};
}

// Stops at the start of the body of the next attribute that is peculiar to this kind of owner. The caller
// must read all of that body.
bool parse_next_attribute(Parser *parser, AttributeList *list);

// Beyond the MethodFlags.
enum { MARK_STABLE = 1 << 16, MARK_CONTENDED = 1 << 17 };
// Which of the JDK's own annotations are among these; none unless the class is privileged.
uint32_t parse_marks(const Parser *parser, Bytes annotations);
