// What each operation does. Only the handlers include this.
//
// A *step* carries out one instruction and then calls `next` for the following one. With `dispatch` as
// `next` it is that operation's handler, and with another step inlined as `next` it is a fused handler. All
// these calls are in tail position, so they compile to jumps, with the three arguments fixed in registers.
#pragma once

#include "jvm/heap/allocate.h"
#include "jvm/interpreter/arithmetic.h"
#include "jvm/interpreter/site.h"
#include "jvm/interpreter/slow_paths.h"
#include "jvm/jni/values.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/boxes.h"
#include "jvm/threads/monitor.h"

ALWAYS_INLINE HANDLER(dispatch) {
    return pc->handler(pc, frame, thread);
}

#define STEP(name)                                                                           \
    ALWAYS_INLINE Value step_##name(const Instruction *pc, Value *frame, JavaThread *thread, \
                                    UNUSED Handler next)

// With this as `next`, branches and switches count the ways that they go. Cores may race on a count, which
// loses a little of it. One that is full stays so.
ALWAYS_INLINE HANDLER(dispatch_counted) {
    return dispatch(pc, frame, thread);
}
#define COUNT(counter) \
    (next == dispatch_counted ? (void)(*(uint16_t *)&(counter) += (counter) < UINT16_MAX) : (void)0)

#define SLOT(operand) (frame[pc->operand])
#define CONTINUE() return next(pc + 1, frame, thread)
// A result fills its whole slot, so that a later move of the slot is forwarded from one store.
#define PRODUCE(result)     \
    do {                    \
        SLOT(a) = (result); \
        CONTINUE();         \
    } while (0)
#define SLOWLY_IF(condition, path)                         \
    do {                                                   \
        if (UNLIKELY(condition))                           \
            return handle_slowly(pc, frame, thread, path); \
    } while (0)
#define POLL() SLOWLY_IF((uintptr_t)frame >= thread->stack_limit, slow_poll)
#define BRANCH_IF(condition)                            \
    do {                                                \
        if (condition) {                                \
            POLL();                                     \
            COUNT(pc->d);                               \
            return dispatch(pc->target, frame, thread); \
        }                                               \
        COUNT(pc->e);                                   \
        CONTINUE();                                     \
    } while (0)

// Moves

STEP(move) {
    PRODUCE(SLOT(b));
}
STEP(constant) {
    PRODUCE(pc->wide);
}
STEP(load_root) {
    PRODUCE(value_ref(*pc->root));
}
STEP(unbox) {
    PRODUCE(box_value(SLOT(b).ref));
}
STEP(current_thread) {
    PRODUCE(value_ref(thread->object));
}

// Arithmetic

// A long shift reads its int distance as a long, of which it uses only the lowest bits.
#define X(name, type, ...)                                                            \
    STEP(name##_##type) {                                                             \
        PRODUCE(arithmetic_##name##_##type(AS_##type(SLOT(b)), AS_##type(SLOT(c))));  \
    }                                                                                 \
    STEP(name##_##type##_constant) {                                                  \
        PRODUCE(arithmetic_##name##_##type(AS_##type(SLOT(b)), AS_##type(pc->wide))); \
    }
OPERATORS(X)
#undef X

#define X(name, result)          \
    STEP(name) {                 \
        Value operand = SLOT(b); \
        PRODUCE(result);         \
    }
UNARY_OPERATORS(X)
#undef X

// The processor faults on the least value divided by -1. A constant divisor is neither that nor zero.
#define DIVISION(name, type, operator, by_minus_one)                                         \
    STEP(name##_##type) {                                                                    \
        __auto_type left = AS_##type(SLOT(b));                                               \
        __auto_type right = AS_##type(SLOT(c));                                              \
        SLOWLY_IF(right == 0, slow_division_by_zero);                                        \
        PRODUCE(value_##type(UNLIKELY(right == -1) ? (by_minus_one) : left operator right)); \
    }                                                                                        \
    STEP(name##_##type##_constant) {                                                         \
        PRODUCE(value_##type(AS_##type(SLOT(b)) operator AS_##type(pc->wide)));              \
    }
DIVISION(div, int, /, -left)
DIVISION(rem, int, %, 0)
DIVISION(div, long, /, -left)
DIVISION(rem, long, %, 0)

STEP(multiply_high) {
    PRODUCE(value_long((int64_t)((__int128)SLOT(b).l * SLOT(c).l >> 64)));
}

STEP(compare_long) {
    PRODUCE(value_int(COMPARE(SLOT(b).l, SLOT(c).l, 0)));
}
STEP(compare_float) {
    PRODUCE(value_int(COMPARE(SLOT(b).f, SLOT(c).f, pc->number)));
}
STEP(compare_double) {
    PRODUCE(value_int(COMPARE(SLOT(b).d, SLOT(c).d, pc->number)));
}

// Branches. References compare as ints.

#define COMPARISONS(suffix, member)                     \
    STEP(if_eq##suffix) {                               \
        BRANCH_IF(SLOT(b).member == SLOT(c).member);    \
    }                                                   \
    STEP(if_ne##suffix) {                               \
        BRANCH_IF(SLOT(b).member != SLOT(c).member);    \
    }                                                   \
    STEP(if_lt##suffix) {                               \
        BRANCH_IF(SLOT(b).member < SLOT(c).member);     \
    }                                                   \
    STEP(if_le##suffix) {                               \
        BRANCH_IF(SLOT(b).member <= SLOT(c).member);    \
    }                                                   \
    STEP(unless_lt##suffix) {                           \
        BRANCH_IF(!(SLOT(b).member < SLOT(c).member));  \
    }                                                   \
    STEP(unless_le##suffix) {                           \
        BRANCH_IF(!(SLOT(b).member <= SLOT(c).member)); \
    }
COMPARISONS(, i)
COMPARISONS(_long, l)
COMPARISONS(_float, f)
COMPARISONS(_double, d)

STEP(if_eq_constant) {
    BRANCH_IF(SLOT(b).i == pc->number);
}
STEP(if_ne_constant) {
    BRANCH_IF(SLOT(b).i != pc->number);
}
STEP(if_lt_constant) {
    BRANCH_IF(SLOT(b).i < pc->number);
}
STEP(if_ge_constant) {
    BRANCH_IF(SLOT(b).i >= pc->number);
}

STEP(unless_class) {
    Ref object = SLOT(b).ref;
    BRANCH_IF(UNLIKELY(!object || ref_object(object)->class != (uint32_t)pc->number));
}

// `number` is a class, and `c` the index of one of its methods.
STEP(if_overridden) {
    BRANCH_IF(UNLIKELY(instruction_method(pc)->is_overridden));
}

STEP(jump) {
    return dispatch(pc->target, frame, thread);
}
STEP(loop) {
    BRANCH_IF(true);
}

STEP(table_switch) {
    POLL();
    const SwitchTable *table = pc->table;
    uint32_t index = (uint32_t)(SLOT(b).i - pc->number);
    const SwitchArm *arm = &table->arms[MIN(index, table->count)];
    COUNT(arm->count);
    return dispatch(arm->target, frame, thread);
}

STEP(lookup_switch) {
    POLL();
    const SwitchTable *table = pc->table;
    const SwitchArm *arm = table->arms;
    int32_t key = SLOT(b).i;
    for (uint32_t count = table->count; count > 1; count -= count / 2)
        if (arm[count / 2].match <= key)
            arm += count / 2;
    arm = arm->match == key ? arm : &table->arms[table->count];
    COUNT(arm->count);
    return dispatch(arm->target, frame, thread);
}

// Fields and arrays

#define NON_NULL(name)      \
    Ref name = SLOT(b).ref; \
    SLOWLY_IF(!name, slow_null_pointer)

#define ELEMENT(name, element_type)                                                \
    NON_NULL(array);                                                               \
    uint32_t index = (uint32_t)SLOT(c).i;                                          \
    SLOWLY_IF(index >= (uint32_t)array_length(array), slow_index_out_of_bounds);   \
    void *name = field_address(array, array_base_offset(type_size(element_type)) + \
                                          (size_t)index * type_size(element_type))

// References are left to barrier_steps.h under a collector that needs more than cards.
ALWAYS_INLINE Value heap_load(const void *address, BasicType type) {
    return type == TYPE_REFERENCE ? value_ref(plain_load(address)) : value_load(address, type);
}

ALWAYS_INLINE void heap_store(void *address, BasicType type, Value value) {
    if (type == TYPE_REFERENCE)
        plain_store(address, value.ref);
    else
        value_store(address, type, value);
}

#define ACCESSES(name, type)                                                    \
    STEP(get_##name) {                                                          \
        NON_NULL(object);                                                       \
        PRODUCE(heap_load(field_address(object, (uint32_t)pc->number), type));  \
    }                                                                           \
    STEP(put_##name) {                                                          \
        NON_NULL(object);                                                       \
        heap_store(field_address(object, (uint32_t)pc->number), type, SLOT(a)); \
        CONTINUE();                                                             \
    }                                                                           \
    STEP(load_##name) {                                                         \
        ELEMENT(element, type);                                                 \
        PRODUCE(heap_load(element, type));                                      \
    }
ACCESSES(byte, TYPE_BYTE)
ACCESSES(char, TYPE_CHAR)
ACCESSES(short, TYPE_SHORT)
ACCESSES(int, TYPE_INT)
ACCESSES(long, TYPE_LONG)
ACCESSES(ref, TYPE_REFERENCE)

#define ARRAY_STORE(name, type)              \
    STEP(store_##name) {                     \
        ELEMENT(element, type);              \
        value_store(element, type, SLOT(a)); \
        CONTINUE();                          \
    }
ARRAY_STORE(short, TYPE_SHORT)
ARRAY_STORE(int, TYPE_INT)
ARRAY_STORE(long, TYPE_LONG)

// bastore serves boolean arrays too, which keep only the lowest bit. `number` is their class.
STEP(store_byte) {
    ELEMENT(element, TYPE_BYTE);
    int32_t value = SLOT(a).i;
    if (UNLIKELY(ref_object(array)->class == (uint32_t)pc->number))
        value &= 1;
    *(int8_t *)element = (int8_t)value;
    CONTINUE();
}

STEP(store_ref) {
    ELEMENT(element, TYPE_REFERENCE);
    Ref value = SLOT(a).ref;
    const Class *component = ref_class(array)->component;
    if (UNLIKELY(value && ref_class(value)->display[component->display_index] != component))
        return handle_store_ref_fully(pc, frame, thread);
    plain_store(element, value);
    CONTINUE();
}

// For a volatile field that was not resolved when the method was translated. `d` is its type.
STEP(put_any) {
    NON_NULL(object);
    heap_store(field_address(object, (uint32_t)pc->number), (BasicType)pc->d, SLOT(a));
    __atomic_thread_fence(__ATOMIC_SEQ_CST); // partner: any later volatile load
    CONTINUE();
}

STEP(fence) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST); // partner: any later volatile load
    CONTINUE();
}

STEP(array_length) {
    NON_NULL(array);
    PRODUCE(value_int(array_length(array)));
}

// Unsafe's accesses, at offset `c` from `b`. With null as `b`, that is an absolute address.

#define RAW_ADDRESS() ((void *)((uintptr_t)ref_object(SLOT(b).ref) + SLOT(c).bits))
#define RAW_GET_STEP(name, type)                 \
    STEP(raw_get_##name) {                       \
        PRODUCE(heap_load(RAW_ADDRESS(), type)); \
    }
#define RAW_STEPS(name, type)                     \
    RAW_GET_STEP(name, type)                      \
    STEP(raw_put_##name) {                        \
        heap_store(RAW_ADDRESS(), type, SLOT(a)); \
        CONTINUE();                               \
    }
// The operand of an exchange or an addition is both `d` and `e`.
#define RAW_NUMBER_STEPS(name, type, c_type, member)                                                       \
    RAW_STEPS(name, type)                                                                                  \
    STEP(raw_compare_and_set_##name) {                                                                     \
        PRODUCE(value_int(                                                                                 \
            __sync_bool_compare_and_swap((c_type *)RAW_ADDRESS(), SLOT(d).member, SLOT(e).member)));       \
    }                                                                                                      \
    STEP(raw_exchange_##name) {                                                                            \
        PRODUCE(                                                                                           \
            value_##name(__atomic_exchange_n((c_type *)RAW_ADDRESS(), SLOT(d).member, __ATOMIC_SEQ_CST))); \
    }                                                                                                      \
    STEP(raw_add_##name) {                                                                                 \
        PRODUCE(value_##name(__sync_fetch_and_add((c_type *)RAW_ADDRESS(), SLOT(d).member)));              \
    }
RAW_GET_STEP(boolean, TYPE_BOOLEAN)
RAW_GET_STEP(char, TYPE_CHAR)
RAW_STEPS(byte, TYPE_BYTE)
RAW_STEPS(short, TYPE_SHORT)
RAW_STEPS(ref, TYPE_REFERENCE)
RAW_NUMBER_STEPS(int, TYPE_INT, int32_t, i)
RAW_NUMBER_STEPS(long, TYPE_LONG, int64_t, l)

STEP(raw_compare_and_set_ref) {
    Ref expected = SLOT(d).ref;
    PRODUCE(value_int(plain_compare_exchange(RAW_ADDRESS(), expected, SLOT(e).ref) == expected));
}

STEP(raw_exchange_ref) {
    PRODUCE(value_ref(plain_exchange(RAW_ADDRESS(), SLOT(d).ref)));
}

// StringUTF16.getChar and putChar, whose callers have checked the index.
#define UTF16_UNIT() (((uint16_t *)ARRAY_ELEMENTS(uint8_t, SLOT(b).ref))[SLOT(c).i])

STEP(load_utf16) {
    PRODUCE(value_int(UTF16_UNIT()));
}

STEP(store_utf16) {
    UTF16_UNIT() = (uint16_t)SLOT(a).i;
    CONTINUE();
}

// On x86-64 every load acquires and every store releases, unless the compiler has dropped it.
STEP(compiler_fence) {
    CONTINUE();
}

// Objects. In a type test, `d` is the class's display index.

// Reference.reachabilityFence, which matters only to the compiler.
STEP(keep_alive) {
    CONTINUE();
}

STEP(null_check) {
    NON_NULL(object);
    CONTINUE();
}

STEP(check_cast) {
    Ref object = SLOT(b).ref;
    if (UNLIKELY(object && ref_class(object)->display[pc->d] != pc->class))
        return handle_check_cast_fully(pc, frame, thread);
    CONTINUE();
}

STEP(instance_of) {
    Ref object = SLOT(b).ref;
    if (object && pc->d == CLASS_NOT_IN_DISPLAY)
        return handle_instance_of_fully(pc, frame, thread);
    PRODUCE(value_int(object && ref_class(object)->display[pc->d] == pc->class));
}

STEP(class_of) {
    NON_NULL(object);
    PRODUCE(value_ref(*ref_class(object)->mirror));
}

STEP(new_instance) {
    Ref object = allocate_in_tlab(pc->class, (uint32_t)pc->number);
    SLOWLY_IF(!object, slow_new_instance);
    PRODUCE(value_ref(object));
}

STEP(new_array) {
    int32_t length = SLOT(b).i;
    Ref array = length < 0 ? 0 : allocate_in_tlab(pc->class, array_size(pc->class, (uint32_t)length));
    SLOWLY_IF(!array, slow_new_array);
    FIELD_AT(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    PRODUCE(value_ref(array));
}

// Integer.valueOf or Long.valueOf. `c` is the type, `number` the class, and `root` the cache of small values.
STEP(box) {
    int64_t value = pc->c == TYPE_INT ? SLOT(b).i : SLOT(b).l;
    uint64_t index = (uint64_t)value - LEAST_CACHED_BOX;
    if (index < (uint64_t)instruction_root_length(pc)) {
        Ref cached = plain_load(ARRAY_ELEMENTS(Ref, *pc->root) + index);
        SLOWLY_IF(barrier_is_stale(cached), slow_box);
        PRODUCE(value_ref(cached));
    }
    const Class *class = (const Class *)(uintptr_t)(uint32_t)pc->number;
    Ref box = allocate_in_tlab(class, class->instance_size);
    SLOWLY_IF(!box, slow_box);
    if (pc->c == TYPE_INT)
        KNOWN_FIELD(int32_t, box, Integer, value) = (int32_t)value;
    else
        KNOWN_FIELD(int64_t, box, Long, value) = value;
    PRODUCE(value_ref(box));
}

STEP(new_multi_array) {
    return handle_slowly(pc, frame, thread, slow_new_multi_array);
}

STEP(register_finalizer) {
    SLOWLY_IF(ref_class(SLOT(b).ref)->has_finalizer, slow_register_finalizer);
    CONTINUE();
}

STEP(monitor_enter) {
    NON_NULL(object);
    SLOWLY_IF(!monitor_enter_quickly(thread, object, frame), slow_monitor_enter);
    CONTINUE();
}

STEP(monitor_exit) {
    NON_NULL(object);
    SLOWLY_IF(!monitor_exit_quickly(thread, object), slow_monitor_exit);
    CONTINUE();
}

STEP(throw) {
    NON_NULL(exception);
    return handle_slowly(pc, frame, thread, slow_throw);
}

// Calls

ALWAYS_INLINE void pass_arguments(const Instruction *pc, const Value *frame, Value *callee, CallShape shape) {
    if (shape == SHAPE_RANGE) {
        // Volatile, so that the compiler does not make this short loop a call to memmove.
        for (unsigned i = 0; i < pc->c; i++)
            ((volatile Value *)callee)[i].bits = frame[pc->b + i].bits;
        return;
    }
    callee[0] = SLOT(b);
    if (shape >= SHAPE_2)
        callee[1] = SLOT(c);
    if (shape >= SHAPE_4) {
        callee[2] = SLOT(d);
        callee[3] = SLOT(e);
    }
}

// `selection` yields the method, or NULL if the call must throw. It may use `receiver` and `callee`.
#define CALL_STEP(name, shape, selection)                                             \
    STEP(name) {                                                                      \
        Value *callee = frame + pc->callee_frame;                                     \
        SLOWLY_IF((uintptr_t)callee >= thread->stack_limit, slow_make_room_for_call); \
        UNUSED Ref receiver = SLOT(b).ref;                                            \
        pass_arguments(pc, frame, callee, shape);                                     \
        Method *method;                                                               \
        selection;                                                                    \
        frame_header(callee)->method = method;                                        \
        ((volatile FrameHeader *)frame_header(callee))->caller_frame = frame;         \
        frame_header(callee)->caller_pc = pc;                                         \
        return dispatch(method->entry, callee, thread);                               \
    }
#define CALL_STEPS(kind, selection)         \
    CALL_STEP(kind##_1, SHAPE_1, selection) \
    CALL_STEP(kind##_2, SHAPE_2, selection) \
    CALL_STEP(kind##_4, SHAPE_4, selection) \
    CALL_STEP(kind##_range, SHAPE_RANGE, selection)

CALL_STEPS(call_static, method = pc->method)
CALL_STEPS(call_direct, SLOWLY_IF(!receiver, slow_null_pointer); method = pc->method)
CALL_STEPS(call_virtual, SLOWLY_IF(!receiver, slow_null_pointer);
           method = ref_class(receiver)->vtable[pc->number])
CALL_STEPS(call_interface, SLOWLY_IF(!receiver, slow_null_pointer);
           const ItableRow *row = class_itable_row(ref_class(receiver), pc->class);
           SLOWLY_IF(!row, slow_call_failure); method = row->methods[pc->number])
CALL_STEPS(call_selected, method = site_select(pc->site, callee); SLOWLY_IF(!method, slow_call_failure))

ALWAYS_INLINE Value return_to_caller(Value result, Value *frame, JavaThread *thread) {
    const Instruction *pc = frame_header(frame)->caller_pc;
    frame = frame_header(frame)->caller_frame;
    SLOT(a) = result;
    return dispatch(pc + 1, frame, thread);
}

// A void method returns whatever is in slot `b`, to a slot that nothing reads.
STEP(return_value) {
    return return_to_caller(SLOT(b), frame, thread);
}

Value steps_call_builtin(const Instruction *pc, Value *frame, JavaThread *thread);

STEP(call_builtin) {
    Value result = steps_call_builtin(pc, frame, thread);
    SLOWLY_IF(thread->exception, slow_unwind);
    PRODUCE(result);
}

// Prologues and counters

STEP(try_intrinsic) {
    Value result = steps_call_builtin(pc, frame, thread);
    SLOWLY_IF(thread->exception, slow_unwind);
    if (LIKELY(result.bits != INTRINSIC_DECLINED.bits))
        return return_to_caller(result, frame, thread);
    CONTINUE();
}

STEP(reserve_frame) {
    SLOWLY_IF((uintptr_t)(frame + pc->number) >= thread->stack_limit, slow_reserve_frame);
    CONTINUE();
}

// Cores may race on a count, which only delays a translation.
STEP(count_entry) {
    SLOWLY_IF(--pc->translation->countdown < 0, slow_hot_method);
    CONTINUE();
}

STEP(count_loop) {
    SLOWLY_IF(--pc->counter->countdown < 0, slow_hot_loop);
    CONTINUE();
}

STEP(count_to_compile) {
    SLOWLY_IF(--((Instruction *)pc)->number < 0, slow_wants_compiling);
    CONTINUE();
}
