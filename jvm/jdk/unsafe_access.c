// Unsafe's loads, stores and atomic updates. The arguments are the receiver, the object, the offset (two
// slots), and then the operands.
#include "jvm/jdk/unsafe.h"
#include "jvm/jni/values.h"

enum { PLACE = 1, OPERAND = 4 };

BUILTIN(full_fence) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST); // partner: whatever the Java code pairs it with
    return VALUE_VOID;
}

#define X(Name, type, ...)                                                                    \
    BUILTIN(get_##Name) {                                                                     \
        return value_load_any(arguments[PLACE].ref, unsafe_address(arguments + PLACE), type); \
    }                                                                                         \
    BUILTIN(put_##Name) {                                                                     \
        value_store(unsafe_address(arguments + PLACE), type, arguments[OPERAND]);             \
        return VALUE_VOID;                                                                    \
    }                                                                                         \
    BUILTIN(put_volatile_##Name) {                                                            \
        put_##Name(thread, arguments);                                                        \
        return full_fence(thread, arguments);                                                 \
    }
ACCESSOR_TYPES_AND(X, Reference)
#undef X

// Returns what was there.
ALWAYS_INLINE Value compare_and_exchange(const Value *arguments, BasicType type) {
    void *address = unsafe_address(arguments + PLACE);
    Value expected = arguments[OPERAND], value = arguments[OPERAND + type_slot_count(type)];
    if (type == TYPE_REFERENCE)
        return value_ref(barrier_compare_exchange(address, expected.ref, value.ref));
    if (type == TYPE_INT)
        return value_int(__sync_val_compare_and_swap((int32_t *)address, expected.i, value.i));
    return value_long(__sync_val_compare_and_swap((int64_t *)address, expected.l, value.l));
}

#define ATOMIC_TYPES(X) X(Int, TYPE_INT, "I") X(Long, TYPE_LONG, "J") X(Reference, TYPE_REFERENCE, J_OBJECT)

#define X(Name, type, descriptor)                                      \
    BUILTIN(compare_and_exchange_##Name) {                             \
        return compare_and_exchange(arguments, type);                  \
    }                                                                  \
    BUILTIN(compare_and_set_##Name) {                                  \
        return value_int(compare_and_exchange(arguments, type).bits == \
                         value_narrow(type, arguments[OPERAND]).bits); \
    }
ATOMIC_TYPES(X)
#undef X

BUILTIN(get_and_add_int) {
    return value_int(
        __sync_fetch_and_add((int32_t *)unsafe_address(arguments + PLACE), arguments[OPERAND].i));
}

BUILTIN(get_and_add_long) {
    return value_long(
        __sync_fetch_and_add((int64_t *)unsafe_address(arguments + PLACE), arguments[OPERAND].l));
}

#define GETTER(Name, suffix, descriptor) {"get" #Name suffix, "(" J_OBJECT "J)" descriptor, get_##Name},
#define SETTER(Name, suffix, descriptor, put) \
    {"put" #Name suffix, "(" J_OBJECT "J" descriptor ")V", put##_##Name},
// The JDK's own Release and Opaque stores are volatile ones, and its unaligned accesses go byte by byte.
#define ACCESSORS(Name, type, descriptor, ...) \
    GETTER(Name, "", descriptor)               \
    GETTER(Name, "Volatile", descriptor)       \
    SETTER(Name, "", descriptor, put)          \
    SETTER(Name, "Release", descriptor, put)   \
    SETTER(Name, "Opaque", descriptor, put)    \
    SETTER(Name, "Volatile", descriptor, put_volatile)
#define UNALIGNED(Name, descriptor)       \
    GETTER(Name, "Unaligned", descriptor) \
    SETTER(Name, "Unaligned", descriptor, put)
#define ATOMICS(Name, type, descriptor)                                                           \
    {"compareAndSet" #Name, "(" J_OBJECT "J" descriptor descriptor ")Z", compare_and_set_##Name}, \
        {"compareAndExchange" #Name, "(" J_OBJECT "J" descriptor descriptor ")" descriptor,       \
         compare_and_exchange_##Name},

// clang-format off
const Builtin unsafe_access_builtins[] = {
    ACCESSOR_TYPES_AND(ACCESSORS, Reference)
    UNALIGNED(Char, "C") UNALIGNED(Short, "S") UNALIGNED(Int, "I") UNALIGNED(Long, "J")
    ATOMIC_TYPES(ATOMICS)
    {"getAndAddInt", "(" J_OBJECT "JI)I", get_and_add_int},
    {"getAndAddLong", "(" J_OBJECT "JJ)J", get_and_add_long},
    {"loadFence", "()V", natives_do_nothing}, // on x86-64 every load acquires
    {"storeFence", "()V", natives_do_nothing}, // and every store releases
    {"fullFence", "()V", full_fence},
    {0},
};
// clang-format on
