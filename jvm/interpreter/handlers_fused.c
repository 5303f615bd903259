// Handlers that carry out two instructions with one dispatch, for every pair of frequent operations.
#include "jvm/interpreter/steps.h"

enum { FIRST_COUNT = OP_jump, SECOND_COUNT = OP_call_static_1 };

// A macro cannot expand within itself, so the inner list waits for RESCAN's second look.
#define NOTHING()
#define SECOND_OPERATIONS_LATER() SECOND_OPERATIONS
#define FOR_EACH_SECOND(X, first) SECOND_OPERATIONS_LATER NOTHING()()(X, first)
#define RESCAN(...) __VA_ARGS__

#define CONTINUATION(_, name, traits)                    \
    ALWAYS_INLINE HANDLER(then_##name) {                 \
        return step_##name(pc, frame, thread, dispatch); \
    }
SECOND_OPERATIONS(CONTINUATION, )

#define PAIR(first, second, traits)                            \
    static HANDLER(handle_##first##_then_##second) {           \
        return step_##first(pc, frame, thread, then_##second); \
    }
#define PAIRS(_, first, traits) FOR_EACH_SECOND(PAIR, first)
RESCAN(FREQUENT_OPERATIONS(PAIRS, ))

#define ENTRY(first, second, traits) handle_##first##_then_##second,
#define ROW(_, first, traits) {FOR_EACH_SECOND(ENTRY, first)},
static const Handler pairs[FIRST_COUNT][SECOND_COUNT] = {RESCAN(FREQUENT_OPERATIONS(ROW, ))};

Handler handlers_fuse(Operation first, Operation second) {
    return (int)first < FIRST_COUNT && (int)second < SECOND_COUNT ? pairs[first][second] : NULL;
}
