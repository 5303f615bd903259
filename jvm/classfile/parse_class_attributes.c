// The attributes of the class itself.
#include "jvm/classfile/parse_attributes.h"

// As in HotSpot, the bodies of these are read after all other attributes.
typedef struct {
    Bytes inner_classes, nest_members, record, permitted_subclasses;
} Postponed;

static bool is_absent_or(const Parser *parser, unsigned index, uint8_t tag) {
    return index == 0 || parse_is(parser, index, tag);
}

static Key read_inner_class(Parser *parser) {
    unsigned inner = PARSE_INDEX(parser, Class, "inner_class_info_index %u has bad constant type");
    unsigned outer = parse_u2(parser), name = parse_u2(parser);
    PARSE_CHECK(parser, is_absent_or(parser, outer, JVM_CONSTANT_Class),
                "outer_class_info_index %u has bad constant type", outer);
    PARSE_CHECK(parser, !outer || pool_text(&parser->class->pool, outer)->text[0] != '[',
                "Outer class is an array class");
    PARSE_CHECK(parser, is_absent_or(parser, name, JVM_CONSTANT_Utf8),
                "inner_name_index %u has bad constant type", name);
    PARSE_CHECK(parser, inner != outer, "Class is both outer and inner class");
    return (Key){inner << 16 | outer, name << 16 | parse_class_access(parser, parse_u2(parser), true)};
}

static void read_inner_classes(Parser *parser) {
    unsigned count = parse_u2(parser);
    parse_expect(parser, (size_t)8 * count);
    bool refuses_duplicates = parser->is_strict && parse_since(parser, JAVA_5);
    if (refuses_duplicates)
        parse_keys_clear(parser, count);
    while (count--) {
        Key entry = read_inner_class(parser);
        PARSE_CHECK(parser, !refuses_duplicates || parse_keys_add(parser, entry),
                    "Duplicate entry in InnerClasses attribute");
    }
}

static void read_nest_members(Parser *parser) {
    for (unsigned count = parse_u2(parser); count > 0; count--)
        PARSE_INDEX(parser, Class, "Nest member class_info_index %u has bad constant type");
}

static void read_permitted_subclasses(Parser *parser) {
    for (unsigned count = parse_u2(parser); count > 0; count--)
        PARSE_INDEX(parser, Class, "Permitted subclass class_info_index %u has bad constant type");
}

static void read_record(Parser *parser) {
    for (unsigned count = parse_u2(parser); count > 0; count--) {
        const Symbol *name =
            PARSE_UTF8(parser, "Invalid constant pool index %u for name in Record attribute");
        parse_check_field_name(parser, name);
        const Symbol *descriptor =
            PARSE_UTF8(parser, "Invalid constant pool index %u for descriptor in Record attribute");
        parse_check_field_descriptor(parser, name, descriptor);
        // A component has only the common attributes, so one step passes them all.
        AttributeList list = parse_attribute_list(parser, OF_COMPONENT);
        parse_next_attribute(parser, &list);
    }
}

// Returns the bytes that `read` took, which may be more or fewer than the body has.
static Bytes read_postponed(Parser *parser, Bytes body, void (*read)(Parser *)) {
    if (!body.data)
        return body;
    const uint8_t *resume = parser->at;
    parser->at = body.data;
    read(parser);
    Bytes taken = parse_bytes_since(parser, body.data);
    parser->at = resume;
    return taken;
}

static void read_all_postponed(Parser *parser, Class *class, const Postponed *bodies) {
    class->inner_classes = read_postponed(parser, bodies->inner_classes, read_inner_classes);
    PARSE_CHECK(parser,
                class->inner_classes.length == bodies->inner_classes.length || !parse_since(parser, JAVA_5),
                "Wrong InnerClasses attribute length");
    class->nest_members = read_postponed(parser, bodies->nest_members, read_nest_members);
    PARSE_CHECK(parser, class->nest_members.length == bodies->nest_members.length,
                "Wrong NestMembers attribute length");
    class->record = read_postponed(parser, bodies->record, read_record);
    PARSE_CHECK(parser, class->record.length == bodies->record.length, "Record attribute has wrong length");
    class->permitted_subclasses =
        read_postponed(parser, bodies->permitted_subclasses, read_permitted_subclasses);
    PARSE_CHECK(parser, class->permitted_subclasses.length == bodies->permitted_subclasses.length,
                "Wrong PermittedSubclasses attribute length");
}

static Bytes read_enclosing_method(Parser *parser, uint32_t length) {
    PARSE_CHECK(parser, length == 4, "Wrong EnclosingMethod attribute length %u", length);
    Bytes body = parse_bytes(parser, length);
    PARSE_CHECK(parser, bytes_u2_at(body, 0) != 0, "Invalid class index in EnclosingMethod attribute");
    PARSE_CHECK(parser, parse_is(parser, bytes_u2_at(body, 0), JVM_CONSTANT_Class),
                "Invalid or out-of-bounds class index in EnclosingMethod attribute");
    PARSE_CHECK(parser, is_absent_or(parser, bytes_u2_at(body, 1), JVM_CONSTANT_NameAndType),
                "Invalid or out-of-bounds method index in EnclosingMethod attribute");
    return body;
}

static bool is_loadable(uint8_t tag) {
    return (tag >= JVM_CONSTANT_Integer && tag <= JVM_CONSTANT_String) ||
           (tag >= JVM_CONSTANT_MethodHandle && tag <= JVM_CONSTANT_Dynamic);
}

static void read_bootstrap_method(Parser *parser, BootstrapMethod *bootstrap, const uint8_t *end) {
    parse_expect(parser, 4);
    bootstrap->method_handle_index =
        PARSE_INDEX(parser, MethodHandle, "bootstrap_method_index %u has bad constant type");
    bootstrap->argument_count = parse_u2(parser);
    PARSE_CHECK(parser, 2L * bootstrap->argument_count <= end - parser->at,
                "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    bootstrap->arguments = PARSE_NEW(parser, uint16_t, bootstrap->argument_count);
    for (unsigned i = 0; i < bootstrap->argument_count; i++) {
        unsigned index = bootstrap->arguments[i] = parse_u2(parser);
        PARSE_CHECK(parser, is_loadable(pool_tag(&parser->class->pool, index)),
                    "argument_index %u has bad constant type", index);
    }
}

static void read_bootstrap_methods(Parser *parser, ConstantPool *pool, uint32_t length) {
    PARSE_CHECK(parser, length >= 2, "Invalid BootstrapMethods attribute length %u", length);
    parse_expect(parser, length);
    const uint8_t *end = parser->at + length;
    pool->bootstrap_count = parse_u2(parser);
    PARSE_CHECK(parser, pool->bootstrap_count >= parser->bootstraps_used, "Short length on BootstrapMethods");
    pool->bootstraps = PARSE_NEW(parser, BootstrapMethod, pool->bootstrap_count);
    for (unsigned i = 0; i < pool->bootstrap_count; i++)
        read_bootstrap_method(parser, &pool->bootstraps[i], end);
    PARSE_CHECK(parser, parser->at == end, "Bad length on BootstrapMethods");
}

static Bytes read_nest_host(Parser *parser, uint32_t length) {
    PARSE_CHECK(parser, length == 2, "Wrong NestHost attribute length");
    PARSE_INDEX(parser, Class, "Nest-host class_info_index %u has bad constant type");
    return parse_bytes_since(parser, parser->at - length);
}

static void read_attribute(Parser *parser, AttributeKind kind, uint32_t length, Postponed *postponed) {
    Class *class = parser->class;
    switch (kind) {
    case ATTRIBUTE_SourceFile:
        PARSE_CHECK(parser, length == 2, "Wrong SourceFile attribute length");
        class->source_file = PARSE_UTF8(parser, "Invalid SourceFile attribute at constant pool index %u");
        break;
    case ATTRIBUTE_InnerClasses: postponed->inner_classes = parse_bytes(parser, length); break;
    case ATTRIBUTE_EnclosingMethod: class->enclosing_method = read_enclosing_method(parser, length); break;
    case ATTRIBUTE_BootstrapMethods: read_bootstrap_methods(parser, &class->pool, length); break;
    case ATTRIBUTE_NestHost:
        PARSE_CHECK(parser, !postponed->nest_members.data, "Conflicting NestMembers and NestHost attributes");
        class->nest_host_attribute = read_nest_host(parser, length);
        break;
    case ATTRIBUTE_NestMembers:
        PARSE_CHECK(parser, !class->nest_host_attribute.data,
                    "Conflicting NestHost and NestMembers attributes");
        postponed->nest_members = parse_bytes(parser, length);
        break;
    case ATTRIBUTE_Record: postponed->record = parse_bytes(parser, length); break;
    default:
        if (class->access & JVM_ACC_FINAL)
            PARSE_FAIL(parser, "PermittedSubclasses attribute in final class file %s", parser->class_name);
        postponed->permitted_subclasses = parse_bytes(parser, length);
    }
}

void parse_class_attributes(Parser *parser) {
    Class *class = parser->class;
    Postponed postponed = {0};
    AttributeList list = parse_attribute_list(parser, OF_CLASS);
    while (parse_next_attribute(parser, &list))
        read_attribute(parser, list.kind, list.length, &postponed);
    read_all_postponed(parser, class, &postponed);
    PARSE_CHECK(parser, class->pool.bootstraps || parser->bootstraps_used == 0,
                "Missing BootstrapMethods attribute");
    class->access |= list.is_synthetic ? JVM_ACC_SYNTHETIC : 0;
    class->generic_signature = list.generic_signature;
    class->annotations = list.annotations;
    class->type_annotations = list.type_annotations;
    class->is_contended = parse_marks(parser, class->annotations) & MARK_CONTENDED;
}
