// The interpreter's instruction set: the one list that yields the enum, the handlers and the traits.
//
// Operands a to e name slots of the frame. `a` is the result, or the value that a store writes; `b` is the
// left operand, object or array; `c` is the right operand or index. A name that ends in _constant takes its
// right operand from the instruction. float travels as int, and double as long, wherever no sum is done.
#pragma once

#include "kernel/base.h"

typedef enum {
    WRITES = 1 << 0,    // slot `a`
    SAFEPOINT = 1 << 1, // may throw, call or poll, so it has a reference map
    JUMPS = 1 << 2,     // to `target`
    ENDS = 1 << 3,      // never reaches the next instruction

    READS_A = 1 << 4,
    READS_B = 1 << 5,
    READS_C = 1 << 6,
    READS_DE = 1 << 7,

    READS_AB = READS_A | READS_B,
    READS_BC = READS_B | READS_C,
    READS_ABC = READS_A | READS_BC,
    READS_BCDE = READS_BC | READS_DE,
    PURE = WRITES,
    CHECKED = WRITES | SAFEPOINT,
    BRANCH = JUMPS | SAFEPOINT,
} OperationTrait;

// Each row is X(context, name, traits). The frequent operations, of which any two fuse into one handler.
#define FREQUENT_OPERATIONS(X, _)            \
    X(_, move, PURE | READS_B)               \
    X(_, constant, PURE)                     \
    X(_, load_root, PURE)                    \
    X(_, add_int, PURE | READS_BC)           \
    X(_, sub_int, PURE | READS_BC)           \
    X(_, mul_int, PURE | READS_BC)           \
    X(_, and_int, PURE | READS_BC)           \
    X(_, or_int, PURE | READS_BC)            \
    X(_, xor_int, PURE | READS_BC)           \
    X(_, add_int_constant, PURE | READS_B)   \
    X(_, mul_int_constant, PURE | READS_B)   \
    X(_, and_int_constant, PURE | READS_B)   \
    X(_, shl_int_constant, PURE | READS_B)   \
    X(_, shr_int_constant, PURE | READS_B)   \
    X(_, ushr_int_constant, PURE | READS_B)  \
    X(_, add_long, PURE | READS_BC)          \
    X(_, xor_long, PURE | READS_BC)          \
    X(_, mul_long_constant, PURE | READS_B)  \
    X(_, and_long_constant, PURE | READS_B)  \
    X(_, ushr_long_constant, PURE | READS_B) \
    X(_, int_to_long, PURE | READS_B)        \
    X(_, long_to_int, PURE | READS_B)        \
    X(_, add_float, PURE | READS_BC)         \
    X(_, sub_float, PURE | READS_BC)         \
    X(_, mul_float, PURE | READS_BC)         \
    X(_, add_double, PURE | READS_BC)        \
    X(_, sub_double, PURE | READS_BC)        \
    X(_, mul_double, PURE | READS_BC)        \
    X(_, get_byte, CHECKED | READS_B)        \
    X(_, get_int, CHECKED | READS_B)         \
    X(_, get_long, CHECKED | READS_B)        \
    X(_, get_ref, CHECKED | READS_B)         \
    X(_, put_int, SAFEPOINT | READS_AB)      \
    X(_, put_long, SAFEPOINT | READS_AB)     \
    X(_, put_ref, SAFEPOINT | READS_AB)      \
    X(_, array_length, CHECKED | READS_B)    \
    X(_, load_byte, CHECKED | READS_BC)      \
    X(_, load_int, CHECKED | READS_BC)       \
    X(_, load_long, CHECKED | READS_BC)      \
    X(_, load_ref, CHECKED | READS_BC)       \
    X(_, store_byte, SAFEPOINT | READS_ABC)  \
    X(_, store_int, SAFEPOINT | READS_ABC)   \
    X(_, store_long, SAFEPOINT | READS_ABC)  \
    X(_, null_check, SAFEPOINT | READS_B)    \
    X(_, check_cast, SAFEPOINT | READS_B)    \
    X(_, unless_class, BRANCH | READS_B)     \
    X(_, if_overridden, BRANCH)              \
    X(_, if_eq, BRANCH | READS_BC)           \
    X(_, if_ne, BRANCH | READS_BC)           \
    X(_, if_lt, BRANCH | READS_BC)           \
    X(_, if_le, BRANCH | READS_BC)           \
    X(_, if_eq_constant, BRANCH | READS_B)   \
    X(_, if_ne_constant, BRANCH | READS_B)   \
    X(_, if_lt_constant, BRANCH | READS_B)   \
    X(_, if_ge_constant, BRANCH | READS_B)

// These fuse only with what comes before them. `jump` goes forward in the bytecode, so it need not poll.
#define CLOSING_OPERATIONS(X, _)       \
    X(_, jump, JUMPS | ENDS)           \
    X(_, loop, BRANCH | ENDS)          \
    X(_, return_value, ENDS | READS_B) \
    X(_, table_switch, SAFEPOINT | ENDS | READS_B)

// A call's shape says how its arguments reach the callee's frame: up to 1, 2 or 4 slots from b, c, d and e,
// or `c` consecutive slots from `b`. See call_argument in code.h.
#define CALL_SHAPES(X, _, kind) \
    X(_, kind##_1, CHECKED) X(_, kind##_2, CHECKED) X(_, kind##_4, CHECKED) X(_, kind##_range, CHECKED)

#define CALL_OPERATIONS(X, _)         \
    CALL_SHAPES(X, _, call_static)    \
    CALL_SHAPES(X, _, call_direct)    \
    CALL_SHAPES(X, _, call_virtual)   \
    CALL_SHAPES(X, _, call_interface) \
    CALL_SHAPES(X, _, call_selected)

#define FLOATING_BRANCHES(X, _, type)         \
    X(_, if_eq_##type, BRANCH | READS_BC)     \
    X(_, if_ne_##type, BRANCH | READS_BC)     \
    X(_, if_lt_##type, BRANCH | READS_BC)     \
    X(_, if_le_##type, BRANCH | READS_BC)     \
    X(_, unless_lt_##type, BRANCH | READS_BC) \
    X(_, unless_le_##type, BRANCH | READS_BC)

// At offset `c` from the object `b`, which may be null. A load or store orders others if `number` is not
// zero.
#define RAW_ACCESSES(X, _, type) X(_, raw_get_##type, PURE | READS_BC) X(_, raw_put_##type, READS_ABC)
#define RAW_ATOMICS(X, _, type) \
    RAW_ACCESSES(X, _, type)    \
    X(_, raw_compare_and_set_##type, PURE | READS_BCDE) X(_, raw_exchange_##type, PURE | READS_BCDE)

#define OTHER_OPERATIONS(X, _)                      \
    X(_, div_int, CHECKED | READS_BC)               \
    X(_, rem_int, CHECKED | READS_BC)               \
    X(_, shl_int, PURE | READS_BC)                  \
    X(_, shr_int, PURE | READS_BC)                  \
    X(_, ushr_int, PURE | READS_BC)                 \
    X(_, neg_int, PURE | READS_B)                   \
    X(_, or_int_constant, PURE | READS_B)           \
    X(_, xor_int_constant, PURE | READS_B)          \
    X(_, div_int_constant, PURE | READS_B)          \
    X(_, rem_int_constant, PURE | READS_B)          \
    X(_, sub_long, PURE | READS_BC)                 \
    X(_, mul_long, PURE | READS_BC)                 \
    X(_, div_long, CHECKED | READS_BC)              \
    X(_, rem_long, CHECKED | READS_BC)              \
    X(_, and_long, PURE | READS_BC)                 \
    X(_, or_long, PURE | READS_BC)                  \
    X(_, shl_long, PURE | READS_BC)                 \
    X(_, shr_long, PURE | READS_BC)                 \
    X(_, ushr_long, PURE | READS_BC)                \
    X(_, neg_long, PURE | READS_B)                  \
    X(_, add_long_constant, PURE | READS_B)         \
    X(_, div_long_constant, PURE | READS_B)         \
    X(_, rem_long_constant, PURE | READS_B)         \
    X(_, or_long_constant, PURE | READS_B)          \
    X(_, xor_long_constant, PURE | READS_B)         \
    X(_, shl_long_constant, PURE | READS_B)         \
    X(_, shr_long_constant, PURE | READS_B)         \
    X(_, div_float, PURE | READS_BC)                \
    X(_, rem_float, PURE | READS_BC)                \
    X(_, neg_float, PURE | READS_B)                 \
    X(_, div_double, PURE | READS_BC)               \
    X(_, rem_double, PURE | READS_BC)               \
    X(_, neg_double, PURE | READS_B)                \
    X(_, abs_float, PURE | READS_B)                 \
    X(_, abs_double, PURE | READS_B)                \
    X(_, min_float, PURE | READS_BC)                \
    X(_, min_double, PURE | READS_BC)               \
    X(_, max_float, PURE | READS_BC)                \
    X(_, max_double, PURE | READS_BC)               \
    X(_, sqrt_double, PURE | READS_B)               \
    X(_, bit_count_int, PURE | READS_B)             \
    X(_, bit_count_long, PURE | READS_B)            \
    X(_, leading_zeros_int, PURE | READS_B)         \
    X(_, leading_zeros_long, PURE | READS_B)        \
    X(_, trailing_zeros_int, PURE | READS_B)        \
    X(_, trailing_zeros_long, PURE | READS_B)       \
    X(_, reverse_bytes_int, PURE | READS_B)         \
    X(_, reverse_bytes_long, PURE | READS_B)        \
    X(_, floor_double, PURE | READS_B)              \
    X(_, rint_double, PURE | READS_B)               \
    X(_, ceil_double, PURE | READS_B)               \
    X(_, multiply_high, PURE | READS_BC)            \
    X(_, int_to_byte, PURE | READS_B)               \
    X(_, int_to_char, PURE | READS_B)               \
    X(_, int_to_short, PURE | READS_B)              \
    X(_, int_to_float, PURE | READS_B)              \
    X(_, int_to_double, PURE | READS_B)             \
    X(_, long_to_float, PURE | READS_B)             \
    X(_, long_to_double, PURE | READS_B)            \
    X(_, float_to_int, PURE | READS_B)              \
    X(_, float_to_long, PURE | READS_B)             \
    X(_, float_to_double, PURE | READS_B)           \
    X(_, double_to_int, PURE | READS_B)             \
    X(_, double_to_long, PURE | READS_B)            \
    X(_, double_to_float, PURE | READS_B)           \
    X(_, compare_long, PURE | READS_BC)             \
    X(_, compare_float, PURE | READS_BC)            \
    X(_, compare_double, PURE | READS_BC)           \
    X(_, if_eq_long, BRANCH | READS_BC)             \
    X(_, if_ne_long, BRANCH | READS_BC)             \
    X(_, if_lt_long, BRANCH | READS_BC)             \
    X(_, if_le_long, BRANCH | READS_BC)             \
    FLOATING_BRANCHES(X, _, float)                  \
    FLOATING_BRANCHES(X, _, double)                 \
    X(_, lookup_switch, SAFEPOINT | ENDS | READS_B) \
    X(_, get_char, CHECKED | READS_B)               \
    X(_, get_short, CHECKED | READS_B)              \
    X(_, put_byte, SAFEPOINT | READS_AB)            \
    X(_, put_short, SAFEPOINT | READS_AB)           \
    X(_, put_any, SAFEPOINT | READS_AB)             \
    X(_, fence, 0)                                  \
    X(_, load_char, CHECKED | READS_BC)             \
    X(_, load_short, CHECKED | READS_BC)            \
    X(_, store_short, SAFEPOINT | READS_ABC)        \
    X(_, store_ref, SAFEPOINT | READS_ABC)          \
    X(_, instance_of, CHECKED | READS_B)            \
    X(_, new_instance, CHECKED)                     \
    X(_, new_array, CHECKED | READS_B)              \
    X(_, new_multi_array, CHECKED)                  \
    X(_, register_finalizer, SAFEPOINT | READS_B)   \
    X(_, box, CHECKED | READS_B)                    \
    X(_, unbox, PURE | READS_B)                     \
    X(_, monitor_enter, SAFEPOINT | READS_B)        \
    X(_, monitor_exit, SAFEPOINT | READS_B)         \
    X(_, throw, SAFEPOINT | ENDS | READS_B)         \
    X(_, class_of, CHECKED | READS_B)               \
    X(_, current_thread, PURE)                      \
    X(_, raw_get_boolean, PURE | READS_BC)          \
    X(_, raw_get_char, PURE | READS_BC)             \
    RAW_ACCESSES(X, _, byte)                        \
    RAW_ACCESSES(X, _, short)                       \
    RAW_ATOMICS(X, _, int)                          \
    RAW_ATOMICS(X, _, long)                         \
    RAW_ATOMICS(X, _, ref)                          \
    X(_, raw_add_int, PURE | READS_BCDE)            \
    X(_, raw_add_long, PURE | READS_BCDE)           \
    X(_, load_utf16, PURE | READS_BC)               \
    X(_, store_utf16, READS_ABC)                    \
    X(_, compiler_fence, 0)                         \
    X(_, call_builtin, CHECKED)                     \
    X(_, try_intrinsic, SAFEPOINT)                  \
    X(_, keep_alive, READS_B)                       \
    X(_, count_to_compile, SAFEPOINT)               \
    X(_, reserve_frame, SAFEPOINT)                  \
    X(_, count_entry, SAFEPOINT)                    \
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

static inline bool operation_is_switch(Operation operation) {
    return operation == OP_table_switch || operation == OP_lookup_switch;
}

static inline bool operation_is_call(Operation operation) {
    return operation >= OP_call_static_1 && operation <= OP_call_selected_range;
}

static inline CallShape operation_shape(Operation call) {
    return (call - OP_call_static_1) % SHAPE_COUNT;
}
