// What a compiler recorded about a method's source. Nothing here blocks or collects.
#pragma once

#include "jvm/classfile/attributes.h"

enum { LINE_UNKNOWN = -1, LINE_NATIVE = -2 }; // as StackTraceElement takes them

int method_line_number(const Method *method, uint32_t bci);
// NULL if none is recorded.
Symbol *method_local_name(const Method *method, unsigned slot, uint32_t bci);

// The entries of all of a method's LineNumberTables, LocalVariableTables or LocalVariableTypeTables.
typedef struct {
    AttributeWalk walk;
    AttributeKind kind;
    unsigned entry_size;
    const uint8_t *at, *end;
} DebugTable;

DebugTable debug_table_open(const Method *method, AttributeKind kind);
// NULL after the last.
const uint8_t *debug_table_next(DebugTable *table);

enum { LINE_NUMBER_ENTRY_SIZE = 4, LOCAL_VARIABLE_ENTRY_SIZE = 10 };

typedef struct {
    uint16_t start, length, name_index, descriptor_index, slot;
} LocalVariable;

static inline LocalVariable local_variable_at(const uint8_t *entry) {
    return (LocalVariable){bytes_u2(entry), bytes_u2(entry + 2), bytes_u2(entry + 4), bytes_u2(entry + 6),
                           bytes_u2(entry + 8)};
}
