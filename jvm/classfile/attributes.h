// Attributes (JVMS 4.7). Those of fields and methods stay as the class file has them, already checked for
// format, and are looked up when they are wanted: most never are. Nothing here blocks or collects.
#pragma once

#include "jvm/classfile/class.h"

// The class-file versions that changed the format.
enum { JAVA_1_4 = 48, JAVA_5, JAVA_6, JAVA_7, JAVA_8, JAVA_9, JAVA_11 = 55, JAVA_12, JAVA_16 = 60, JAVA_17 };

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
    const char *name;
    AttributeOwner owners;
    uint8_t since;
    bool may_repeat;
} AttributeRule;

extern const AttributeRule attribute_rules[ATTRIBUTE_UNKNOWN];

// For the parser, before each class. False when memory has run out.
bool attributes_intern_names(void);
// ATTRIBUTE_UNKNOWN too for one that means nothing to this owner, or in this version of the format.
AttributeKind attribute_kind(const Class *class, const Symbol *name, AttributeOwner owner);

typedef struct {
    const Class *class;
    const uint8_t *at; // the next attribute, or at last the end of the list
    unsigned remaining;
} AttributeWalk;

// `list` is the address of the count of attributes, or NULL for none.
static inline AttributeWalk attributes_walk(const Class *class, const uint8_t *list) {
    return (AttributeWalk){class, list ? list + 2 : NULL, list ? bytes_u2(list) : 0};
}

// The body of the next attribute of this kind. Its `data` is NULL if there is none.
Bytes attributes_next(AttributeWalk *walk, AttributeKind kind);
Bytes attributes_find(const Class *class, const uint8_t *list, AttributeKind kind);
const uint8_t *attributes_end(const uint8_t *list);
// The text of the Signature attribute, or NULL.
Symbol *attributes_signature(const Class *class, const uint8_t *list);

// The list within the Code attribute. It follows the code and the table of handlers.
static inline const uint8_t *method_code_attributes(const Method *method) {
    const uint8_t *code = method->code.data;
    return code ? code + method->code.length + 2 + method->handler_count * sizeof(ExceptionHandler) : NULL;
}

// Of a Field or a Method.
#define MEMBER_ATTRIBUTE(member, name) \
    attributes_find((member)->holder, (member)->attributes, ATTRIBUTE_##name)
#define MEMBER_SIGNATURE(member) attributes_signature((member)->holder, (member)->attributes)
