#include "jvm/interpreter/arithmetic.h"

bool arithmetic_evaluate(Operation operation, Value operand, Value right, Value *result) {
    switch (operation) {
#define X(name, type, ...)                                                          \
    case OP_##name##_##type:                                                        \
        *result = arithmetic_##name##_##type(AS_##type(operand), AS_##type(right)); \
        return true;
        OPERATORS(X)
#undef X
#define X(name, expression) \
    case OP_##name: *result = expression; return true;
        UNARY_OPERATORS(X)
#undef X
    default: return false;
    }
}
