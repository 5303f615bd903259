// Nodes in place of calls of Math's functions, which have no effects and so can be numbered or dropped.
#include "jvm/compiler/building/builder.h"
#include "jvm/jdk/intrinsics/elementary.h"
#include "jvm/runtime/features.h"

#define X(name)                                                                                    \
    static Node *math_##name(Builder *builder, Node *const *arguments) {                           \
        return BUILD(builder, C_FUNCTION, TYPE_DOUBLE, (intptr_t)elementary_##name, arguments[0]); \
    }
ELEMENTARY_FUNCTIONS(X)
#undef X

static Node *power(Builder *builder, Node *const *arguments) {
    Node *base = arguments[0], *exponent = arguments[2];
    if (node_is_constant(exponent) && exponent->number == value_double(2).l)
        return BUILD(builder, BINARY, TYPE_DOUBLE, OP_mul_double, base, base);
    return BUILD(builder, C_FUNCTION, TYPE_DOUBLE, (intptr_t)elementary_pow, base, exponent);
}

static Node *multiply_add(Builder *builder, Node *const *arguments) {
    BasicType type = arguments[0]->type;
    size_t slots = type_slot_count(type);
    return processor_features().fma
               ? BUILD(builder, MULTIPLY_ADD, type, 0, arguments[0], arguments[slots], arguments[2 * slots])
               : NULL;
}

#define X(name) {"java/lang/Math", #name, "(D)D", math_##name},
const KnownMethod known_math[] = {
    {"java/lang/Math", "pow", "(DD)D", power},
    {"java/lang/Math", "fma", "(DDD)D", multiply_add},
    {"java/lang/Math", "fma", "(FFF)F", multiply_add},
    ELEMENTARY_FUNCTIONS(X){0},
};
#undef X
