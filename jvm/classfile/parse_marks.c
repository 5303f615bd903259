// The annotations through which the JDK speaks to the JVM. Malformed annotations are no format error
// (JVMS 4.8): they just end the search.
#include "jvm/classfile/parse_attributes.h"

#include <string.h>

enum { NESTING_LIMIT = 32 };

#define MARK(type, flag) \
    { "L" type ";", sizeof(type) + 1, flag }
static const struct {
    const char *descriptor;
    uint32_t length, flag;
} marks[] = {
    MARK("jdk/internal/vm/annotation/ForceInline", METHOD_FORCE_INLINE),
    MARK("jdk/internal/vm/annotation/IntrinsicCandidate", METHOD_INTRINSIC_CANDIDATE),
    MARK("jdk/internal/vm/annotation/Hidden", METHOD_HIDDEN),
    MARK("jdk/internal/vm/annotation/Stable", MARK_STABLE),
    MARK("jdk/internal/vm/annotation/DontInline", METHOD_DONT_INLINE),
    MARK("jdk/internal/vm/annotation/Contended", MARK_CONTENDED),
    MARK("jdk/internal/vm/annotation/ReservedStackAccess", METHOD_RESERVED_STACK_ACCESS),
    MARK("jdk/internal/reflect/CallerSensitive", METHOD_CALLER_SENSITIVE),
    MARK("jdk/internal/misc/ScopedMemoryAccess$Scoped", METHOD_SCOPED),
    MARK("java/lang/invoke/LambdaForm$Compiled", METHOD_LAMBDA_FORM),
};

// Past the end it reads zeros.
static unsigned take(Bytes *rest, unsigned size) {
    unsigned value = 0;
    for (; size > 0 && rest->length > 0; size--, rest->length--)
        value = value << 8 | *rest->data++;
    return size ? 0 : value;
}

// A counted list of element values, which have names in an annotation and none in an array.
static void skip_elements(Bytes *rest, bool are_named, unsigned depth) {
    if (depth > NESTING_LIMIT)
        rest->length = 0;
    for (unsigned count = take(rest, 2); count > 0 && rest->length > 0; count--) {
        take(rest, are_named ? 2 : 0);
        unsigned tag = take(rest, 1);
        take(rest, tag == 'e' ? 4 : tag == '[' ? 0 : 2);
        if (tag == '@' || tag == '[')
            skip_elements(rest, tag == '@', depth + 1);
    }
}

static uint32_t mark_of(const Symbol *type) {
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (type->length == marks[i].length && memcmp(type->text, marks[i].descriptor, type->length) == 0)
            return marks[i].flag;
    return 0;
}

uint32_t parse_marks(const Parser *parser, Bytes annotations) {
    if (!annotations.length || !parser->source->is_privileged)
        return 0;
    uint32_t found = 0;
    for (unsigned count = take(&annotations, 2); count > 0; count--) {
        unsigned type_index = take(&annotations, 2);
        if (!parse_is(parser, type_index, JVM_CONSTANT_Utf8))
            break;
        found |= mark_of(pool_utf8(&parser->class->pool, type_index));
        skip_elements(&annotations, true, 0);
    }
    return found;
}
