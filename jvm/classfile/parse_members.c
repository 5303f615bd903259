// Fields and methods (JVMS 4.5 and 4.6).
#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/parse_attributes.h"

static void check_unique(Parser *parser, const char *kind, const Symbol *name, const Symbol *descriptor) {
    PARSE_CHECK(parser, parse_keys_add(parser, (Key){(uintptr_t)name, (uintptr_t)descriptor}),
                "Duplicate %s name \"%s\" with signature \"%s\"", kind, name->text, descriptor->text);
}

static uint8_t constant_tag(BasicType type) {
    switch (type) {
    case TYPE_LONG: return JVM_CONSTANT_Long;
    case TYPE_FLOAT: return JVM_CONSTANT_Float;
    case TYPE_DOUBLE: return JVM_CONSTANT_Double;
    default: return JVM_CONSTANT_Integer;
    }
}

static void read_constant_value(Parser *parser, Field *field, uint32_t length) {
    PARSE_CHECK(parser, length == 2, "Invalid ConstantValue field attribute length %u", length);
    unsigned index = field->constant_value_index = parse_u2(parser);
    PARSE_CHECK(parser, index > 0 && index < parser->class->pool.count,
                "Bad initial value index %u in ConstantValue attribute", index);
    if (field->type != TYPE_REFERENCE) {
        PARSE_CHECK(parser, parse_is(parser, index, constant_tag(field->type)),
                    "Inconsistent constant value type");
        return;
    }
    PARSE_CHECK(parser, field->descriptor->text[0] != '[', "Unable to set initial value %u", index);
    PARSE_CHECK(parser,
                parse_is(parser, index, JVM_CONSTANT_String) &&
                    symbol_equals(field->descriptor, "Ljava/lang/String;"),
                "Bad string initial value");
}

static void read_field(Parser *parser, Field *field) {
    parse_expect(parser, 8);
    field->holder = parser->class;
    field->access = parse_field_access(parser, parse_u2(parser));
    field->name = PARSE_UTF8(parser, "Invalid constant pool index %u for field name");
    parse_check_field_name(parser, field->name);
    field->descriptor = PARSE_UTF8(parser, "Invalid constant pool index %u for field signature");
    parse_check_field_descriptor(parser, field->name, field->descriptor);
    field->type = descriptor_type(field->descriptor->text[0]);

    field->attributes = parser->at;
    AttributeList list =
        parse_attribute_list(parser, field->access & JVM_ACC_STATIC ? OF_STATIC_FIELD : OF_FIELD);
    while (parse_next_attribute(parser, &list))
        read_constant_value(parser, field, list.length);
    field->access |= list.is_synthetic ? JVM_ACC_SYNTHETIC : 0;
    uint32_t marks = parse_marks(parser, list.annotations);
    field->is_stable = marks & MARK_STABLE;
    field->is_contended = marks & MARK_CONTENDED;
}

void parse_fields(Parser *parser) {
    Class *class = parser->class;
    class->field_count = parse_u2(parser);
    class->fields = PARSE_NEW(parser, Field, class->field_count + parser->source->spare_field_count);
    for (unsigned i = 0; i < class->field_count; i++)
        read_field(parser, &class->fields[i]);
    if (!parser->is_strict)
        return;
    parse_keys_clear(parser, class->field_count);
    for (unsigned i = 0; i < class->field_count; i++)
        check_unique(parser, "field", class->fields[i].name, class->fields[i].descriptor);
}

static void read_checked_exceptions(Parser *parser, uint32_t length) {
    unsigned count = parse_u2(parser);
    parse_expect(parser, (size_t)2 * count);
    for (unsigned i = 0; i < count; i++)
        PARSE_INDEX(parser, Class, "Exception name has bad type at constant pool %u");
    PARSE_CHECK(parser, length == 2 + 2 * count, "Exceptions attribute has wrong length");
}

// Reflection checks the contents, and throws MalformedParametersException.
static void read_parameters(Parser *parser, uint32_t length) {
    parse_expect(parser, 1);
    if (length != 1U + 4 * *parser->at)
        PARSE_FAIL(parser, "Invalid MethodParameters method attribute length %u in class file", length);
    parse_bytes(parser, length);
}

static void read_method_attributes(Parser *parser, Method *method) {
    bool has_code = !(method->access & (JVM_ACC_NATIVE | JVM_ACC_ABSTRACT));
    method->attributes = parser->at;
    AttributeList list = parse_attribute_list(parser, OF_METHOD);
    while (parse_next_attribute(parser, &list)) {
        if (list.kind == ATTRIBUTE_Code) {
            PARSE_CHECK(parser, has_code, "Code attribute in native or abstract methods");
            parse_code(parser, method, list.length);
        } else if (list.kind == ATTRIBUTE_Exceptions) {
            read_checked_exceptions(parser, list.length);
        } else if (list.kind == ATTRIBUTE_MethodParameters) {
            read_parameters(parser, list.length);
        } else {
            parse_bytes(parser, list.length);
        }
    }
    PARSE_CHECK(parser, method->code.data || !has_code,
                "Absent Code attribute in method that is not native or abstract");
    method->access |= list.is_synthetic ? JVM_ACC_SYNTHETIC : 0;
    method->flags =
        (uint16_t)parse_marks(parser, list.annotations) | (parser->source->is_hidden ? METHOD_HIDDEN : 0);
}

static void read_method(Parser *parser, Method *method) {
    parse_expect(parser, 8);
    uint16_t flags = parse_u2(parser);
    method->holder = parser->class;
    method->name = PARSE_UTF8(parser, "Illegal constant pool index %u for method name");
    parse_check_method_name(parser, method->name);
    method->descriptor = PARSE_UTF8(parser, "Illegal constant pool index %u for method signature");
    method->access = parse_method_access(parser, flags, method->name);
    if (class_is_interface(parser->class) && symbol_equals(method->name, "<init>"))
        PARSE_FAIL(parser, "Interface cannot have a method named <init>, class file %s", parser->class_name);
    parse_check_method_descriptor(parser, method->name->text, method->descriptor);
    parse_check_special_method(parser, method->name, method->descriptor);

    const char *descriptor = method->descriptor->text;
    unsigned slots = descriptor_argument_slots(descriptor) + !method_is_static(method);
    PARSE_CHECK(parser, slots <= 255, "Too many arguments in method signature");
    method->argument_slots = slots;
    // Only a reference type ends in ';', and only an array's element follows '['.
    const char *last = descriptor + method->descriptor->length - 1;
    method->return_type = last[-1] == '[' ? TYPE_REFERENCE : descriptor_type(*last);
    read_method_attributes(parser, method);
}

void parse_methods(Parser *parser) {
    Class *class = parser->class;
    class->method_count = parse_u2(parser);
    class->methods = PARSE_NEW(parser, Method, class->method_count);
    for (unsigned i = 0; i < class->method_count; i++)
        read_method(parser, &class->methods[i]);
    if (!parser->is_strict)
        return;
    parse_keys_clear(parser, class->method_count);
    for (unsigned i = 0; i < class->method_count; i++)
        check_unique(parser, "method", class->methods[i].name, class->methods[i].descriptor);
}
