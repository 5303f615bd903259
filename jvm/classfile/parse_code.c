// The Code attribute (JVMS 4.7.3) and those within it. The instructions themselves are the verifier's.
#include "jvm/classfile/debug_tables.h"
#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/parse_attributes.h"

static void read_handlers(Parser *parser, Method *method) {
    method->handler_count = parse_u2(parser);
    if (method->handler_count == 0)
        return;
    Bytes table = parse_bytes(parser, 8 * method->handler_count);
    method->handlers = PARSE_NEW(parser, ExceptionHandler, method->handler_count);
    for (size_t i = 0; i < method->handler_count; i++) {
        ExceptionHandler entry = {bytes_u2_at(table, 4 * i), bytes_u2_at(table, 4 * i + 1),
                                  bytes_u2_at(table, 4 * i + 2), bytes_u2_at(table, 4 * i + 3)};
        PARSE_CHECK(parser, entry.start < entry.end && entry.end <= method->code.length,
                    "Illegal exception table range");
        PARSE_CHECK(parser, entry.handler < method->code.length, "Illegal exception table handler");
        PARSE_CHECK(parser,
                    entry.catch_type_index == 0 ||
                        parse_is(parser, entry.catch_type_index, JVM_CONSTANT_Class),
                    "Catch type in exception table has bad constant type");
        method->handlers[i] = entry;
    }
}

static Bytes read_entries(Parser *parser, const char *table_name, uint32_t length, uint32_t entry_size) {
    uint32_t size = parse_u2(parser) * entry_size;
    PARSE_CHECK(parser, length == 2 + size, "%s has wrong length", table_name);
    return parse_bytes(parser, size);
}

static void read_line_numbers(Parser *parser, const Method *method, uint32_t length) {
    Bytes entries = read_entries(parser, "LineNumberTable attribute", length, LINE_NUMBER_ENTRY_SIZE);
    for (uint32_t at = 0; parser->is_strict && at < entries.length; at += LINE_NUMBER_ENTRY_SIZE)
        PARSE_CHECK(parser, bytes_u2(entries.data + at) < method->code.length,
                    "Invalid pc in LineNumberTable");
}

static const char *variable_table_name(bool is_generic) {
    return is_generic ? "LocalVariableTypeTable" : "LocalVariableTable";
}

static void check_variable(Parser *parser, const Method *method, LocalVariable local, bool is_generic) {
    const char *table = variable_table_name(is_generic);
    PARSE_CHECK(parser, local.start < method->code.length, "Invalid start_pc %u in %s", local.start, table);
    PARSE_CHECK(parser, local.length <= method->code.length - local.start, "Invalid length %u in %s",
                local.length, table);
    PARSE_CHECK(parser, parse_is(parser, local.name_index, JVM_CONSTANT_Utf8),
                "Name index %u in %s has bad constant type", local.name_index, table);
    PARSE_CHECK(parser, parse_is(parser, local.descriptor_index, JVM_CONSTANT_Utf8),
                "Signature index %u in %s has bad constant type", local.descriptor_index, table);
    const Symbol *name = pool_utf8(&parser->class->pool, local.name_index);
    parse_check_field_name(parser, name);
    unsigned size = 1;
    if (!is_generic) {
        const Symbol *descriptor = pool_utf8(&parser->class->pool, local.descriptor_index);
        parse_check_field_descriptor(parser, name, descriptor);
        size = type_slot_count(descriptor_type(descriptor->text[0]));
    }
    PARSE_CHECK(parser, local.slot + size <= method->max_locals, "Invalid index %u in %s", local.slot, table);
}

// Returns how many there are.
static size_t read_variables(Parser *parser, const Method *method, uint32_t length, bool is_generic) {
    Bytes entries = read_entries(parser, variable_table_name(is_generic), length, LOCAL_VARIABLE_ENTRY_SIZE);
    for (uint32_t at = 0; parser->is_strict && at < entries.length; at += LOCAL_VARIABLE_ENTRY_SIZE)
        check_variable(parser, method, local_variable_at(entries.data + at), is_generic);
    return entries.length / LOCAL_VARIABLE_ENTRY_SIZE;
}

static Key variable_key(LocalVariable local, bool is_generic) {
    return (Key){(uint64_t)local.start << 48 | (uint64_t)local.length << 32 |
                     (uint64_t)local.name_index << 16 | local.slot,
                 is_generic};
}

static void add_variable_keys(Parser *parser, const Method *method, bool is_generic) {
    DebugTable table = debug_table_open(method, is_generic ? ATTRIBUTE_LocalVariableTypeTable
                                                           : ATTRIBUTE_LocalVariableTable);
    for (const uint8_t *entry; (entry = debug_table_next(&table));) {
        LocalVariable local = local_variable_at(entry);
        const char *name = pool_utf8(&parser->class->pool, local.name_index)->text;
        if (is_generic && !parse_keys_contain(parser, variable_key(local, false)))
            PARSE_FAIL(parser, "LVTT entry for '%s' in class file %s does not match any LVT entry", name,
                       parser->class_name);
        if (!parse_keys_add(parser, variable_key(local, is_generic)))
            PARSE_FAIL(parser, "Duplicated %s attribute entry for '%s' in class file %s",
                       variable_table_name(is_generic), name, parser->class_name);
    }
}

static void read_code_attributes(Parser *parser, const Method *method) {
    size_t variable_count = 0, generic_count = 0;
    AttributeList list = parse_attribute_list(parser, OF_CODE);
    while (parse_next_attribute(parser, &list)) {
        if (list.kind == ATTRIBUTE_LineNumberTable)
            read_line_numbers(parser, method, list.length);
        else if (list.kind == ATTRIBUTE_LocalVariableTable)
            variable_count += read_variables(parser, method, list.length, false);
        else if (list.kind == ATTRIBUTE_LocalVariableTypeTable)
            generic_count += read_variables(parser, method, list.length, true);
        else
            parse_bytes(parser, list.length);
    }
    if (parser->is_strict && parse_since(parser, JAVA_5) && variable_count > 0) {
        parse_keys_clear(parser, variable_count + generic_count);
        add_variable_keys(parser, method, false);
        if (generic_count > 0)
            add_variable_keys(parser, method, true);
    }
}

void parse_code(Parser *parser, Method *method, uint32_t length) {
    const uint8_t *start = parser->at;
    method->max_stack = parse_u2(parser);
    method->max_locals = parse_u2(parser);
    uint32_t code_length = parse_u4(parser);
    PARSE_CHECK(parser, method->argument_slots <= method->max_locals, "Arguments can't fit into locals");
    PARSE_CHECK(parser, code_length > 0 && code_length <= UINT16_MAX, "Invalid method Code length %u",
                code_length);
    method->code = parse_bytes(parser, code_length);
    read_handlers(parser, method);
    read_code_attributes(parser, method);
    PARSE_CHECK(parser, parse_bytes_since(parser, start).length == length, "Code segment has wrong length");
}
