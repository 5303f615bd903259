// Which access flags may go together (JVMS 4.1, 4.5 and 4.6).
#include "jvm/classfile/parse.h"

enum {
    VISIBILITY = JVM_ACC_PUBLIC | JVM_ACC_PRIVATE | JVM_ACC_PROTECTED,
    CLASS_FLAGS = JVM_ACC_PUBLIC | JVM_ACC_FINAL | JVM_ACC_SUPER | JVM_ACC_INTERFACE | JVM_ACC_ABSTRACT |
                  JVM_ACC_SYNTHETIC | JVM_ACC_ANNOTATION | JVM_ACC_ENUM,
    MEMBER_FLAGS = VISIBILITY | JVM_ACC_STATIC | JVM_ACC_FINAL | JVM_ACC_SYNTHETIC,
    FIELD_FLAGS = MEMBER_FLAGS | JVM_ACC_VOLATILE | JVM_ACC_TRANSIENT | JVM_ACC_ENUM,
    METHOD_FLAGS = MEMBER_FLAGS | JVM_ACC_SYNCHRONIZED | JVM_ACC_BRIDGE | JVM_ACC_VARARGS | JVM_ACC_NATIVE |
                   JVM_ACC_ABSTRACT | JVM_ACC_STRICT,
};

static bool has_all(unsigned flags, unsigned wanted) {
    return (flags & wanted) == wanted;
}

static bool has_one_visibility(unsigned flags) {
    flags &= VISIBILITY;
    return (flags & (flags - 1)) == 0;
}

static unsigned since(const Parser *parser, unsigned version, unsigned flags) {
    return parse_since(parser, version) ? flags : 0;
}

static bool is_legal_class(const Parser *parser, unsigned flags) {
    if (has_all(flags, JVM_ACC_ABSTRACT | JVM_ACC_FINAL))
        return false;
    if (flags & JVM_ACC_INTERFACE)
        return flags & JVM_ACC_ABSTRACT && !(flags & since(parser, JAVA_5, JVM_ACC_SUPER | JVM_ACC_ENUM));
    return !(flags & since(parser, JAVA_5, JVM_ACC_ANNOTATION));
}

uint16_t parse_class_access(Parser *parser, uint16_t flags, bool is_inner) {
    if (flags & since(parser, JAVA_9, JVM_ACC_MODULE))
        class_refuse(&parser->refusal, "java/lang/NoClassDefFoundError",
                     "%s is not a class because access_flag ACC_MODULE is set", parser->class_name);
    flags &= CLASS_FLAGS | (is_inner ? VISIBILITY | JVM_ACC_STATIC : 0);
    if (flags & JVM_ACC_INTERFACE && !parse_since(parser, JAVA_6))
        flags |= JVM_ACC_ABSTRACT; // old compilers left it out
    if (parser->is_strict && !is_legal_class(parser, flags))
        PARSE_FAIL(parser, "Illegal class modifiers in class %s: 0x%X", parser->class_name, flags);
    return flags;
}

static bool is_legal_field(const Parser *parser, unsigned flags) {
    if (!has_one_visibility(flags) || has_all(flags, JVM_ACC_FINAL | JVM_ACC_VOLATILE))
        return false;
    return !class_is_interface(parser->class) ||
           (has_all(flags, JVM_ACC_PUBLIC | JVM_ACC_STATIC | JVM_ACC_FINAL) &&
            !(flags & (JVM_ACC_TRANSIENT | since(parser, JAVA_5, JVM_ACC_ENUM))));
}

uint16_t parse_field_access(Parser *parser, uint16_t flags) {
    flags &= FIELD_FLAGS;
    if (parser->is_strict && !is_legal_field(parser, flags))
        PARSE_FAIL(parser, "Illegal field modifiers in class %s: 0x%X", parser->class_name, flags);
    return flags;
}

static unsigned forbidden_if_abstract(const Parser *parser) {
    unsigned strict = parse_since(parser, JAVA_17) ? 0 : JVM_ACC_STRICT;
    return JVM_ACC_FINAL | JVM_ACC_NATIVE | JVM_ACC_STATIC |
           since(parser, JAVA_5, JVM_ACC_SYNCHRONIZED | strict);
}

static bool is_legal_interface_method(const Parser *parser, unsigned flags) {
    if (flags & JVM_ACC_ABSTRACT)
        return flags & JVM_ACC_PUBLIC && !(flags & forbidden_if_abstract(parser)) &&
               (has_one_visibility(flags) || !parse_since(parser, JAVA_5));
    unsigned visibility = flags & VISIBILITY;
    return parse_since(parser, JAVA_8) && (visibility == JVM_ACC_PUBLIC || visibility == JVM_ACC_PRIVATE) &&
           !(flags & (JVM_ACC_NATIVE | JVM_ACC_FINAL | JVM_ACC_SYNCHRONIZED));
}

static bool is_legal_method(const Parser *parser, unsigned flags, const Symbol *name) {
    if (class_is_interface(parser->class))
        return is_legal_interface_method(parser, flags);
    unsigned forbidden = 0;
    if (symbol_equals(name, "<init>"))
        forbidden = JVM_ACC_STATIC | JVM_ACC_FINAL | JVM_ACC_SYNCHRONIZED | JVM_ACC_NATIVE |
                    JVM_ACC_ABSTRACT | since(parser, JAVA_5, JVM_ACC_BRIDGE);
    else if (flags & JVM_ACC_ABSTRACT)
        forbidden = JVM_ACC_PRIVATE | forbidden_if_abstract(parser);
    return has_one_visibility(flags) && !(flags & forbidden);
}

uint16_t parse_method_access(Parser *parser, uint16_t flags, const Symbol *name) {
    if (name->text[0] == '<' && symbol_equals(name, "<clinit>")) {
        PARSE_CHECK(parser, flags & JVM_ACC_STATIC || !parse_since(parser, JAVA_7),
                    "Method <clinit> is not static");
        return JVM_ACC_STATIC;
    }
    if (parser->is_strict && !is_legal_method(parser, flags, name))
        PARSE_FAIL(parser, "Method %s in class %s has illegal modifiers: 0x%X", name->text,
                   parser->class_name, flags);
    return flags & METHOD_FLAGS;
}
