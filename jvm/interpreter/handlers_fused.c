// Handlers that carry out two instructions with one dispatch, for every pair of frequent operations.
#include "jvm/interpreter/steps.h"

Handler handlers_fuse(Operation first, Operation second) {
    return first == OP_call_builtin && second == OPERATION_COUNT ? handle_exit : NULL;
}
