#include "jvm/classfile/parse_attributes.h"

// The words in which HotSpot's messages differ from owner to owner.
typedef struct {
    const char *noun, *suffix, *bad_name;
} Wording;

static Wording wording(AttributeOwner owner) {
    switch (owner) {
    case OF_CLASS: return (Wording){"classfile", "", "Attribute name has bad constant pool"};
    case OF_METHOD: return (Wording){"method", " for method", "Invalid method attribute name"};
    case OF_CODE: return (Wording){"code", "", "Invalid code attribute name"};
    case OF_COMPONENT:
        return (Wording){"component", " for Record component", "Invalid Record attribute name"};
    default: return (Wording){"field", " for field", "Invalid field attribute"};
    }
}

static void check_not_repeated(Parser *parser, AttributeList *list) {
    AttributeKind kind = list->kind;
    bool is_repeated = list->seen >> kind & 1 && !attribute_rules[kind].may_repeat;
    list->seen |= 1U << kind;
    if (LIKELY(!is_repeated))
        return;
    PARSE_CHECK(parser, kind != ATTRIBUTE_ConstantValue, "Duplicate ConstantValue attribute");
    bool names_owner = kind == ATTRIBUTE_Signature || kind >= ATTRIBUTE_AnnotationDefault;
    PARSE_CHECK(parser, false, "Multiple %s attributes%s", attribute_rules[kind].name,
                names_owner ? wording(list->owner).suffix : "");
}

static Symbol *read_signature(Parser *parser, AttributeOwner owner, uint32_t length) {
    if (owner == OF_CLASS) {
        PARSE_CHECK(parser, length == 2, "Wrong Signature attribute length %u", length);
        return PARSE_UTF8(parser, "Invalid constant pool index %u in Signature attribute");
    }
    PARSE_CHECK(parser, length == 2 || owner & (OF_METHOD | OF_COMPONENT),
                "Wrong size %u for field's Signature attribute", length);
    PARSE_CHECK(parser, length == 2, "Invalid Signature attribute length %u%s", length,
                owner == OF_COMPONENT ? " in Record component" : "");
    return PARSE_UTF8(parser, "Invalid Signature attribute at constant pool index %u");
}

// False if the attribute is for the caller to read.
static bool read_common(Parser *parser, AttributeList *list) {
    switch (list->kind) {
    case ATTRIBUTE_Signature:
        list->generic_signature = read_signature(parser, list->owner, list->length);
        return true;
    case ATTRIBUTE_RuntimeVisibleAnnotations:
        list->annotations = parse_bytes(parser, list->length);
        return true;
    case ATTRIBUTE_RuntimeVisibleTypeAnnotations:
        list->type_annotations = parse_bytes(parser, list->length);
        return true;
    case ATTRIBUTE_Synthetic:
    case ATTRIBUTE_Deprecated:
        PARSE_CHECK(parser, list->length == 0, "Invalid %s %s attribute length %u",
                    attribute_rules[list->kind].name, wording(list->owner).noun, list->length);
        list->is_synthetic |= list->kind == ATTRIBUTE_Synthetic;
        return true;
    case ATTRIBUTE_SourceDebugExtension:
    case ATTRIBUTE_RuntimeInvisibleAnnotations:
    case ATTRIBUTE_RuntimeInvisibleParameterAnnotations:
    case ATTRIBUTE_RuntimeInvisibleTypeAnnotations:
    case ATTRIBUTE_UNKNOWN: parse_bytes(parser, list->length); return true;
    default: return false;
    }
}

bool parse_next_attribute(Parser *parser, AttributeList *list) {
    while (list->remaining > 0) {
        list->remaining--;
        unsigned name_index = parse_u2(parser);
        list->length = parse_u4(parser);
        PARSE_CHECK(parser, parse_is(parser, name_index, JVM_CONSTANT_Utf8), "%s index %u",
                    wording(list->owner).bad_name, name_index);
        list->kind = attribute_kind(parser->class, pool_utf8(&parser->class->pool, name_index), list->owner);
        if (list->kind != ATTRIBUTE_UNKNOWN)
            check_not_repeated(parser, list);
        if (list->kind <= ATTRIBUTE_StackMapTable || !read_common(parser, list))
            return true;
    }
    return false;
}
