// The constant pool (JVMS 4.4), in four passes: reading, interning, indexes, and names.
#include "jvm/classfile/parse.h"

// Until it is interned, a Utf8 entry has this tag, and holds the address of its length in the file.
enum { TAG_RAW_UTF8 = 0xff };

static void require_version(Parser *parser, uint8_t tag, unsigned version) {
    PARSE_CHECK(parser, parse_since(parser, version), "Class file version does not support constant tag %u",
                tag);
}

ALWAYS_INLINE void read_pair(Parser *parser, Constant *entry) {
    const uint8_t *pair = parse_bytes(parser, 4).data;
    entry->member.class_index = bytes_u2(pair);
    entry->member.name_and_type_index = bytes_u2(pair + 2);
}

// The entries that Java 7 and later added.
static void read_newer_entry(Parser *parser, uint8_t tag, Constant *entry) {
    switch (tag) {
    case JVM_CONSTANT_MethodHandle:
        require_version(parser, tag, JAVA_7);
        entry->method_handle.kind = parse_u1(parser);
        entry->method_handle.member_index = parse_u2(parser);
        break;
    case JVM_CONSTANT_MethodType:
        require_version(parser, tag, JAVA_7);
        entry->index = parse_u2(parser);
        break;
    case JVM_CONSTANT_Dynamic:
    case JVM_CONSTANT_InvokeDynamic:
        require_version(parser, tag, tag == JVM_CONSTANT_Dynamic ? JAVA_11 : JAVA_7);
        read_pair(parser, entry);
        parser->bootstraps_used = MAX(parser->bootstraps_used, entry->dynamic.bootstrap_index + 1U);
        break;
    default:
        // A module-info file gets an error of its own, once its access flags have been read.
        PARSE_CHECK(parser,
                    (tag == JVM_CONSTANT_Module || tag == JVM_CONSTANT_Package) &&
                        parse_since(parser, JAVA_9),
                    "Unknown constant tag %u", tag);
        parse_u2(parser);
        parser->module_tag = parser->module_tag ? parser->module_tag : tag;
    }
}

static void read_entries(Parser *parser, ConstantPool *pool) {
    for (unsigned i = 1; i < pool->count; i++) {
        uint8_t tag = parse_u1(parser);
        Constant *entry = &pool->entries[i];
        pool->tags[i] = tag;
        if (tag == JVM_CONSTANT_Utf8) {
            pool->tags[i] = TAG_RAW_UTF8;
            entry->number.bits = (uintptr_t)parser->at;
            Bytes text = parse_bytes(parser, parse_u2(parser));
            if (parser->is_strict)
                parse_check_utf8(parser, text);
        } else if (tag >= JVM_CONSTANT_Fieldref && tag <= JVM_CONSTANT_NameAndType) {
            read_pair(parser, entry);
        } else if (tag == JVM_CONSTANT_Class || tag == JVM_CONSTANT_String) {
            entry->index = parse_u2(parser);
        } else if (tag == JVM_CONSTANT_Integer || tag == JVM_CONSTANT_Float) {
            entry->number.bits = parse_u4(parser);
        } else if (tag == JVM_CONSTANT_Long || tag == JVM_CONSTANT_Double) {
            PARSE_CHECK(parser, i + 1 < pool->count, "Invalid constant pool entry %u", i);
            entry->number.bits = (uint64_t)parse_u4(parser) << 32;
            entry->number.bits |= parse_u4(parser);
            i++;
        } else {
            read_newer_entry(parser, tag, entry);
        }
    }
}

// The indexes of the next few entries with this tag, from `*next` on. Returns how many.
static size_t next_batch(const ConstantPool *pool, uint8_t tag, unsigned *next, uint16_t *indexes) {
    size_t count = 0;
    for (; *next < pool->count && count < SYMBOL_BATCH_LIMIT; ++*next) {
        indexes[count] = *next;
        count += pool->tags[*next] == tag;
    }
    return count;
}

static void release_symbols(void *argument) {
    const ConstantPool *pool = argument;
    uint16_t indexes[SYMBOL_BATCH_LIMIT];
    Symbol *symbols[SYMBOL_BATCH_LIMIT];
    for (unsigned next = 1; next < pool->count;) {
        size_t count = next_batch(pool, JVM_CONSTANT_Utf8, &next, indexes);
        for (size_t i = 0; i < count; i++)
            symbols[i] = pool->entries[indexes[i]].utf8;
        symbols_release(symbols, count);
    }
}

static bool intern_batch(ConstantPool *pool, unsigned *next) {
    uint16_t indexes[SYMBOL_BATCH_LIMIT];
    Bytes texts[SYMBOL_BATCH_LIMIT];
    Symbol *symbols[SYMBOL_BATCH_LIMIT];
    size_t count = next_batch(pool, TAG_RAW_UTF8, next, indexes);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *raw = (const uint8_t *)pool->entries[indexes[i]].number.bits;
        texts[i] = (Bytes){raw + 2, bytes_u2(raw)};
    }
    bool has_memory = count == 0 || symbols_intern(symbols, texts, count);
    for (size_t i = 0; i < count; i++) {
        pool->entries[indexes[i]].utf8 = symbols[i];
        pool->tags[indexes[i]] = JVM_CONSTANT_Utf8;
    }
    return has_memory;
}

static void intern_symbols(Parser *parser, ConstantPool *pool) {
    // The Class may be gone by the time its arena is destroyed.
    ConstantPool *copy = PARSE_NEW(parser, ConstantPool, 1);
    *copy = *pool;
    bool has_memory = arena_on_destroy(&parser->arena, release_symbols, copy);
    for (unsigned next = 1; next < pool->count && has_memory;)
        has_memory = intern_batch(pool, &next);
    class_require_memory(&parser->refusal, has_memory ? pool : NULL);
}

ALWAYS_INLINE void check_index(Parser *parser, unsigned index, uint8_t tag) {
    PARSE_CHECK(parser, parse_is(parser, index, tag), "Invalid constant pool index %u", index);
}

static void check_method_handle_target(Parser *parser, unsigned index) {
    const ConstantPool *pool = &parser->class->pool;
    unsigned kind = pool->entries[index].method_handle.kind;
    unsigned member = pool->entries[index].method_handle.member_index;
    PARSE_CHECK(parser, member > 0 && member < pool->count, "Invalid constant pool index %u", member);
    PARSE_CHECK(parser, kind >= JVM_REF_getField && kind <= JVM_REF_invokeInterface,
                "Bad method handle kind at constant pool index %u", index);
    uint8_t tag = pool->tags[member];
    bool is_interface_method = tag == JVM_CONSTANT_InterfaceMethodref;
    const char *missing;
    if (kind <= JVM_REF_putStatic)
        missing = tag == JVM_CONSTANT_Fieldref ? NULL : "a field";
    else if (kind == JVM_REF_invokeInterface)
        missing = is_interface_method ? NULL : "an interface method";
    else if (is_interface_method && (kind == JVM_REF_invokeStatic || kind == JVM_REF_invokeSpecial))
        missing = parse_since(parser, JAVA_8) ? NULL : "a method";
    else
        missing = tag == JVM_CONSTANT_Methodref ? NULL : "a method";
    if (missing)
        PARSE_FAIL(parser, "Invalid constant pool index %u in class file %s (not %s)", member,
                   parser->class_name, missing);
}

static void check_indexes(Parser *parser, const ConstantPool *pool) {
    for (unsigned i = 1; i < pool->count; i++) {
        uint8_t tag = pool->tags[i];
        Constant entry = pool->entries[i];
        if (tag < JVM_CONSTANT_Class)
            continue;
        if (tag <= JVM_CONSTANT_String || tag == JVM_CONSTANT_MethodType) {
            check_index(parser, entry.index, JVM_CONSTANT_Utf8);
        } else if (tag <= JVM_CONSTANT_InterfaceMethodref) {
            check_index(parser, entry.member.class_index, JVM_CONSTANT_Class);
            check_index(parser, entry.member.name_and_type_index, JVM_CONSTANT_NameAndType);
        } else if (tag == JVM_CONSTANT_NameAndType) {
            check_index(parser, entry.name_and_type.name_index, JVM_CONSTANT_Utf8);
            check_index(parser, entry.name_and_type.descriptor_index, JVM_CONSTANT_Utf8);
        } else if (tag == JVM_CONSTANT_MethodHandle) {
            check_method_handle_target(parser, i);
        } else {
            check_index(parser, entry.dynamic.name_and_type_index, JVM_CONSTANT_NameAndType);
        }
    }
}

static const Symbol *nonempty_utf8(Parser *parser, unsigned index) {
    const Symbol *text = pool_utf8(&parser->class->pool, index);
    if (text->length == 0)
        PARSE_FAIL(parser, "Illegal zero length constant pool entry at %u in class %s", index,
                   parser->class_name);
    return text;
}

static void check_name_and_type(Parser *parser, Constant entry) {
    const Symbol *descriptor = nonempty_utf8(parser, entry.name_and_type.descriptor_index);
    const Symbol *name = nonempty_utf8(parser, entry.name_and_type.name_index);
    if (descriptor->text[0] == '(') {
        parse_check_method_name(parser, name);
        parse_check_method_descriptor(parser, name->text, descriptor);
    } else {
        parse_check_field_name(parser, name);
        parse_check_field_descriptor(parser, name, descriptor);
    }
}

static unsigned member_name_index(const ConstantPool *pool, unsigned index) {
    return pool->entries[pool->entries[index].member.name_and_type_index].name_and_type.name_index;
}

static void check_member(Parser *parser, const ConstantPool *pool, unsigned index) {
    uint8_t tag = pool->tags[index];
    const Symbol *name = pool_member_name(pool, index), *descriptor = pool_member_descriptor(pool, index);
    const char *field_kind = tag == JVM_CONSTANT_Fieldref  ? "Field"
                             : tag == JVM_CONSTANT_Dynamic ? "CONSTANT_Dynamic"
                                                           : NULL;
    if ((descriptor->text[0] == '(') == (field_kind != NULL))
        parse_refuse_descriptor(parser, field_kind ? field_kind : "Method", name->text, descriptor);
    if (tag == JVM_CONSTANT_Methodref && name->text[0] == '<') {
        PARSE_CHECK(parser, symbol_equals(name, "<init>"), "Bad method name at constant pool index %u",
                    member_name_index(pool, index));
        // Its NameAndType may come later in the pool.
        parse_check_method_descriptor(parser, name->text, descriptor);
        parse_check_special_method(parser, name, descriptor);
    }
}

static void check_method_handle_name(Parser *parser, const ConstantPool *pool, Constant entry) {
    unsigned kind = entry.method_handle.kind,
             name_index = member_name_index(pool, entry.method_handle.member_index);
    if (kind < JVM_REF_invokeVirtual || kind == JVM_REF_invokeInterface)
        return;
    bool constructs = kind == JVM_REF_newInvokeSpecial;
    PARSE_CHECK(parser, symbol_equals(pool_utf8(pool, name_index), "<init>") == constructs,
                "Bad %s name at constant pool index %u", constructs ? "constructor" : "method", name_index);
}

static void check_names(Parser *parser, const ConstantPool *pool) {
    for (unsigned i = 1; i < pool->count; i++) {
        switch (pool->tags[i]) {
        case JVM_CONSTANT_Class: parse_check_class_name(parser, pool_text(pool, i)); break;
        case JVM_CONSTANT_NameAndType: check_name_and_type(parser, pool->entries[i]); break;
        case JVM_CONSTANT_Fieldref ... JVM_CONSTANT_InterfaceMethodref:
        case JVM_CONSTANT_Dynamic:
        case JVM_CONSTANT_InvokeDynamic: check_member(parser, pool, i); break;
        case JVM_CONSTANT_MethodHandle: check_method_handle_name(parser, pool, pool->entries[i]); break;
        case JVM_CONSTANT_MethodType:
            parse_check_method_descriptor(parser, "type", pool_text(pool, i));
            break;
        default: break;
        }
    }
}

// Compilers leave most Utf8 entries to the end.
static unsigned resolvable_count(const ConstantPool *pool) {
    unsigned count = pool->count;
    while (count > 0 && pool->tags[count - 1] == TAG_RAW_UTF8)
        count--;
    return count;
}

void parse_pool(Parser *parser) {
    ConstantPool *pool = &parser->class->pool;
    pool->count = parse_u2(parser);
    PARSE_CHECK(parser, pool->count > 0, "Illegal constant pool size 0");
    // One more entry than the file has, for a hidden class's name.
    size_t room = pool->count + 1;
    pool->entries = (Constant *)PARSE_NEW(parser, char, (sizeof(Constant) + 1) * room);
    pool->tags = (uint8_t *)(pool->entries + room);
    read_entries(parser, pool);
    pool->resolved = PARSE_NEW(parser, void *, resolvable_count(pool));
    if (parser->module_tag)
        return;
    intern_symbols(parser, pool);
    check_indexes(parser, pool);
    if (parser->is_strict)
        check_names(parser, pool);
}
