// The interpreter's instruction set: the one list that yields the enum, the handlers and the traits.
//
// Operands a to e name slots of the frame. `a` is the result, or the value that a store writes; `b` is the
// left operand, object or array; `c` is the right operand or index. A name that ends in _constant takes its
// right operand from the instruction. float travels as int, and double as long, wherever no sum is done.
#pragma once

typedef enum {
    WRITES = 1 << 0,    // slot `a`
    SAFEPOINT = 1 << 1, // may throw, call or poll, so it has a reference map
    JUMPS = 1 << 2,     // to `target`
    ENDS = 1 << 3,      // never reaches the next instruction

    PURE = WRITES,
    CHECKED = WRITES | SAFEPOINT,
    BRANCH = JUMPS | SAFEPOINT,
} OperationTrait;

// Each row is X(context, name, traits). The frequent operations, of which any two fuse into one handler.
#define FREQUENT_OPERATIONS(X, _) \
    X(_, move, PURE)              \
    X(_, constant, PURE)          \
    X(_, load_root, PURE)         \
    X(_, add_int, PURE)           \
    X(_, sub_int, PURE)           \
    X(_, mul_int, PURE)           \
    X(_, and_int, PURE)           \
    X(_, or_int, PURE)            \
    X(_, xor_int, PURE)           \
    X(_, add_int_constant, PURE)  \
    X(_, mul_int_constant, PURE)  \
    X(_, and_int_constant, PURE)  \
    X(_, shl_int_constant, PURE)  \
    X(_, shr_int_constant, PURE)  \
    X(_, ushr_int_constant, PURE) \
    X(_, add_long, PURE)          \
    X(_, xor_long, PURE)          \
    X(_, mul_long_constant, PURE) \
    X(_, int_to_long, PURE)       \
    X(_, add_double, PURE)        \
    X(_, sub_double, PURE)        \
    X(_, mul_double, PURE)        \
    X(_, get_byte, CHECKED)       \
    X(_, get_int, CHECKED)        \
    X(_, get_long, CHECKED)       \
    X(_, get_ref, CHECKED)        \
    X(_, put_int, SAFEPOINT)      \
    X(_, put_long, SAFEPOINT)     \
    X(_, put_ref, SAFEPOINT)      \
    X(_, array_length, CHECKED)   \
    X(_, load_byte, CHECKED)      \
    X(_, load_int, CHECKED)       \
    X(_, load_long, CHECKED)      \
    X(_, load_ref, CHECKED)       \
    X(_, store_byte, SAFEPOINT)   \
    X(_, store_int, SAFEPOINT)    \
    X(_, store_long, SAFEPOINT)   \
    X(_, null_check, SAFEPOINT)   \
    X(_, check_cast, SAFEPOINT)   \
    X(_, unless_class, BRANCH)    \
    X(_, if_eq, BRANCH)           \
    X(_, if_ne, BRANCH)           \
    X(_, if_lt, BRANCH)           \
    X(_, if_le, BRANCH)           \
    X(_, if_eq_constant, BRANCH)  \
    X(_, if_ne_constant, BRANCH)  \
    X(_, if_lt_constant, BRANCH)  \
    X(_, if_ge_constant, BRANCH)

// These fuse only with what comes before them. `jump` goes forward in the bytecode, so it need not poll.
#define CLOSING_OPERATIONS(X, _) \
    X(_, jump, JUMPS | ENDS)     \
    X(_, loop, BRANCH | ENDS)    \
    X(_, return_value, ENDS)     \
    X(_, table_switch, SAFEPOINT | ENDS)

// A call's shape says how its arguments reach the callee's frame: up to 1, 2 or 4 slots from b, c, d and e,
// or `c` consecutive slots from `b`.
#define CALL_SHAPES(X, _, kind) \
    X(_, kind##_1, CHECKED) X(_, kind##_2, CHECKED) X(_, kind##_4, CHECKED) X(_, kind##_range, CHECKED)

#define CALL_OPERATIONS(X, _)         \
    CALL_SHAPES(X, _, call_static)    \
    CALL_SHAPES(X, _, call_direct)    \
    CALL_SHAPES(X, _, call_virtual)   \
    CALL_SHAPES(X, _, call_interface) \
    CALL_SHAPES(X, _, call_selected)

#define FLOATING_BRANCHES(X, _, type) \
    X(_, if_eq_##type, BRANCH)        \
    X(_, if_ne_##type, BRANCH)        \
    X(_, if_lt_##type, BRANCH)        \
    X(_, if_le_##type, BRANCH)        \
    X(_, unless_lt_##type, BRANCH)    \
    X(_, unless_le_##type, BRANCH)

#define RAW_ACCESSES(X, _, type) \
    X(_, raw_get_##type, PURE) X(_, raw_put_##type, 0) X(_, raw_compare_and_set_##type, PURE)

#define OTHER_OPERATIONS(X, _)            \
    X(_, div_int, CHECKED)                \
    X(_, rem_int, CHECKED)                \
    X(_, shl_int, PURE)                   \
    X(_, shr_int, PURE)                   \
    X(_, ushr_int, PURE)                  \
    X(_, neg_int, PURE)                   \
    X(_, or_int_constant, PURE)           \
    X(_, xor_int_constant, PURE)          \
    X(_, div_int_constant, PURE)          \
    X(_, rem_int_constant, PURE)          \
    X(_, sub_long, PURE)                  \
    X(_, mul_long, PURE)                  \
    X(_, div_long, CHECKED)               \
    X(_, rem_long, CHECKED)               \
    X(_, and_long, PURE)                  \
    X(_, or_long, PURE)                   \
    X(_, shl_long, PURE)                  \
    X(_, shr_long, PURE)                  \
    X(_, ushr_long, PURE)                 \
    X(_, neg_long, PURE)                  \
    X(_, add_long_constant, PURE)         \
    X(_, div_long_constant, PURE)         \
    X(_, rem_long_constant, PURE)         \
    X(_, and_long_constant, PURE)         \
    X(_, or_long_constant, PURE)          \
    X(_, xor_long_constant, PURE)         \
    X(_, shl_long_constant, PURE)         \
    X(_, shr_long_constant, PURE)         \
    X(_, ushr_long_constant, PURE)        \
    X(_, add_float, PURE)                 \
    X(_, sub_float, PURE)                 \
    X(_, mul_float, PURE)                 \
    X(_, div_float, PURE)                 \
    X(_, rem_float, PURE)                 \
    X(_, neg_float, PURE)                 \
    X(_, div_double, PURE)                \
    X(_, rem_double, PURE)                \
    X(_, neg_double, PURE)                \
    X(_, sqrt_double, PURE)               \
    X(_, int_to_byte, PURE)               \
    X(_, int_to_char, PURE)               \
    X(_, int_to_short, PURE)              \
    X(_, int_to_float, PURE)              \
    X(_, int_to_double, PURE)             \
    X(_, long_to_int, PURE)               \
    X(_, long_to_float, PURE)             \
    X(_, long_to_double, PURE)            \
    X(_, float_to_int, PURE)              \
    X(_, float_to_long, PURE)             \
    X(_, float_to_double, PURE)           \
    X(_, double_to_int, PURE)             \
    X(_, double_to_long, PURE)            \
    X(_, double_to_float, PURE)           \
    X(_, compare_long, PURE)              \
    X(_, compare_float, PURE)             \
    X(_, compare_double, PURE)            \
    X(_, if_eq_long, BRANCH)              \
    X(_, if_ne_long, BRANCH)              \
    X(_, if_lt_long, BRANCH)              \
    X(_, if_le_long, BRANCH)              \
    FLOATING_BRANCHES(X, _, float)        \
    FLOATING_BRANCHES(X, _, double)       \
    X(_, lookup_switch, SAFEPOINT | ENDS) \
    X(_, get_char, CHECKED)               \
    X(_, get_short, CHECKED)              \
    X(_, put_byte, SAFEPOINT)             \
    X(_, put_short, SAFEPOINT)            \
    X(_, put_any, SAFEPOINT)              \
    X(_, fence, 0)                        \
    X(_, load_char, CHECKED)              \
    X(_, load_short, CHECKED)             \
    X(_, store_short, SAFEPOINT)          \
    X(_, store_ref, SAFEPOINT)            \
    X(_, instance_of, CHECKED)            \
    X(_, new_instance, CHECKED)           \
    X(_, new_array, CHECKED)              \
    X(_, new_multi_array, CHECKED)        \
    X(_, register_finalizer, SAFEPOINT)   \
    X(_, unbox, PURE)                     \
    X(_, monitor_enter, SAFEPOINT)        \
    X(_, monitor_exit, SAFEPOINT)         \
    X(_, throw, SAFEPOINT | ENDS)         \
    X(_, class_of, CHECKED)               \
    X(_, current_thread, PURE)            \
    RAW_ACCESSES(X, _, int)               \
    RAW_ACCESSES(X, _, long)              \
    RAW_ACCESSES(X, _, ref)               \
    X(_, call_builtin, CHECKED)           \
    X(_, try_intrinsic, SAFEPOINT)        \
    X(_, reserve_frame, SAFEPOINT)        \
    X(_, count_entry, SAFEPOINT)          \
    X(_, count_loop, SAFEPOINT)

#define OPERATIONS(X, _) \
    FREQUENT_OPERATIONS(X, _) CLOSING_OPERATIONS(X, _) CALL_OPERATIONS(X, _) OTHER_OPERATIONS(X, _)

typedef enum __attribute__((packed)) {
#define X(_, name, traits) OP_##name,
    OPERATIONS(X, )
#undef X
        OPERATION_COUNT
} Operation;

typedef enum { SHAPE_1, SHAPE_2, SHAPE_4, SHAPE_RANGE, SHAPE_COUNT } CallShape;

static inline unsigned operation_traits(Operation operation) {
    static const unsigned char traits_of[] = {
#define X(_, name, traits) traits,
        OPERATIONS(X, )
#undef X
    };
    return traits_of[operation];
}
