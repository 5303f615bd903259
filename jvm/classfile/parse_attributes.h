// Walking a list of attributes (JVMS 4.7), for the parts of the parser.
#pragma once

#include "jvm/classfile/parse.h"

typedef enum {
    OF_CLASS = 1 << 0,
    OF_FIELD = 1 << 1,
    OF_STATIC_FIELD = 1 << 2,
    OF_METHOD = 1 << 3,
    OF_CODE = 1 << 4,
    OF_COMPONENT = 1 << 5,
    OF_MEMBER = OF_CLASS | OF_FIELD | OF_STATIC_FIELD | OF_METHOD,
    OF_DECLARATION = OF_MEMBER | OF_COMPONENT,
} AttributeOwner;

// name, where it counts, since which version, whether it may repeat. The commonest come first.
#define ATTRIBUTES(X)                                                 \
    X(Code, OF_METHOD, 0, false)                                      \
    X(LineNumberTable, OF_CODE, 0, true)                              \
    X(LocalVariableTable, OF_CODE, 0, true)                           \
    X(StackMapTable, OF_CODE, JAVA_6, false)                          \
    X(Signature, OF_DECLARATION, JAVA_5, false)                       \
    X(LocalVariableTypeTable, OF_CODE, JAVA_5, true)                  \
    X(Exceptions, OF_METHOD, 0, false)                                \
    X(RuntimeVisibleAnnotations, OF_DECLARATION, JAVA_5, false)       \
    X(ConstantValue, OF_STATIC_FIELD, 0, false)                       \
    X(SourceFile, OF_CLASS, 0, false)                                 \
    X(InnerClasses, OF_CLASS, 0, false)                               \
    X(NestHost, OF_CLASS, JAVA_11, false)                             \
    X(NestMembers, OF_CLASS, JAVA_11, false)                          \
    X(BootstrapMethods, OF_CLASS, JAVA_7, false)                      \
    X(EnclosingMethod, OF_CLASS, JAVA_5, false)                       \
    X(MethodParameters, OF_METHOD, 0, false)                          \
    X(Deprecated, OF_MEMBER, 0, true)                                 \
    X(Synthetic, OF_MEMBER, 0, true)                                  \
    X(Record, OF_CLASS, JAVA_16, false)                               \
    X(PermittedSubclasses, OF_CLASS, JAVA_17, false)                  \
    X(SourceDebugExtension, OF_CLASS, 0, false)                       \
    X(AnnotationDefault, OF_METHOD, JAVA_5, false)                    \
    X(RuntimeInvisibleAnnotations, OF_DECLARATION, JAVA_5, false)     \
    X(RuntimeVisibleParameterAnnotations, OF_METHOD, JAVA_5, false)   \
    X(RuntimeInvisibleParameterAnnotations, OF_METHOD, JAVA_5, false) \
    X(RuntimeVisibleTypeAnnotations, OF_DECLARATION, JAVA_5, false)   \
    X(RuntimeInvisibleTypeAnnotations, OF_DECLARATION, JAVA_5, false)

typedef enum {
#define X(name, ...) ATTRIBUTE_##name,
    ATTRIBUTES(X)
#undef X
        ATTRIBUTE_UNKNOWN
} AttributeKind;

typedef struct {
    AttributeOwner owner;
    unsigned remaining;
    uint32_t seen; // a bit for each kind
    bool is_synthetic;
    // Where the attributes that every declaration may have go.
    Symbol **generic_signature;
    Bytes *annotations, *type_annotations;

    AttributeKind kind; // of the current one
    uint32_t length;
} AttributeList;

// The list of a class, field or method, whose count is next in the file.
#define ATTRIBUTES_OF(parser, which_owner, declaration)                      \
    ((AttributeList){.owner = (which_owner),                                 \
                     .remaining = parse_u2(parser),                          \
                     .generic_signature = &(declaration)->generic_signature, \
                     .annotations = &(declaration)->annotations,             \
                     .type_annotations = &(declaration)->type_annotations})

// Stops at the start of the body of the next attribute that is peculiar to this kind of owner. The caller
// must read all of that body.
bool parse_next_attribute(Parser *parser, AttributeList *list);

// Beyond the MethodFlags.
enum { MARK_STABLE = 1 << 16, MARK_CONTENDED = 1 << 17 };
// Which of the JDK's own annotations are among these; none unless the class is privileged.
uint32_t parse_marks(const Parser *parser, Bytes annotations);
