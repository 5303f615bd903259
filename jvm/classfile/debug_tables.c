#include "jvm/classfile/debug_tables.h"

DebugTable debug_table_open(const Method *method, AttributeKind kind) {
    return (DebugTable){
        .walk = attributes_walk(method->holder, method_code_attributes(method)),
        .kind = kind,
        .entry_size = kind == ATTRIBUTE_LineNumberTable ? LINE_NUMBER_ENTRY_SIZE : LOCAL_VARIABLE_ENTRY_SIZE,
    };
}

const uint8_t *debug_table_next(DebugTable *table) {
    while (table->at == table->end) {
        Bytes body = attributes_next(&table->walk, table->kind);
        if (!body.data)
            return NULL;
        table->at = body.data + 2; // past the count
        table->end = body.data + body.length;
    }
    table->at += table->entry_size;
    return table->at - table->entry_size;
}

// Entries come in any order. Among equals, HotSpot takes the first exact match and otherwise the last.
__attribute__((flatten)) int method_line_number(const Method *method, uint32_t bci) {
    if (method->access & JVM_ACC_NATIVE)
        return LINE_NATIVE;
    DebugTable table = debug_table_open(method, ATTRIBUTE_LineNumberTable);
    int line = LINE_UNKNOWN;
    uint32_t nearest = 0;
    for (const uint8_t *entry; (entry = debug_table_next(&table));) {
        uint32_t start = bytes_u2(entry);
        if (start > bci || start < nearest)
            continue;
        nearest = start;
        line = bytes_u2(entry + 2);
        if (start == bci)
            break;
    }
    return line;
}

Symbol *method_local_name(const Method *method, unsigned slot, uint32_t bci) {
    const ConstantPool *pool = &method->holder->pool;
    DebugTable table = debug_table_open(method, ATTRIBUTE_LocalVariableTable);
    for (const uint8_t *entry; (entry = debug_table_next(&table));) {
        LocalVariable local = local_variable_at(entry);
        if (local.slot == slot && bci >= local.start && bci - local.start < local.length)
            return pool_tag(pool, local.name_index) == JVM_CONSTANT_Utf8 ? pool_utf8(pool, local.name_index)
                                                                         : NULL;
    }
    return NULL;
}
