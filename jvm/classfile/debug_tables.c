#include "jvm/classfile/debug_tables.h"

// Entries come in any order. Among equals, HotSpot takes the first exact match and otherwise the last.
int method_line_number(const Method *method, uint32_t bci) {
    if (method->access & JVM_ACC_NATIVE)
        return LINE_NATIVE;
    Bytes table = method->line_numbers;
    int line = LINE_UNKNOWN;
    uint32_t nearest = 0;
    for (uint32_t at = 0; at < table.length; at += LINE_NUMBER_ENTRY_SIZE) {
        uint32_t start = bytes_u2(table.data + at);
        if (start > bci || start < nearest)
            continue;
        nearest = start;
        line = bytes_u2(table.data + at + 2);
        if (start == bci)
            break;
    }
    return line;
}

Symbol *method_local_name(const Method *method, unsigned slot, uint32_t bci) {
    const ConstantPool *pool = &method->holder->pool;
    Bytes table = method->local_variables;
    for (uint32_t at = 0; at < table.length; at += LOCAL_VARIABLE_ENTRY_SIZE) {
        LocalVariable local = local_variable_at(table.data + at);
        if (local.slot == slot && bci >= local.start && bci - local.start < local.length)
            return pool_tag(pool, local.name_index) == JVM_CONSTANT_Utf8 ? pool_utf8(pool, local.name_index)
                                                                         : NULL;
    }
    return NULL;
}
