// Calling a native method by the System V calling convention, which C can do for any signature: arguments go
// to six integer and eight vector registers, a large structure passed by value is the arguments on the stack,
// and a structure of an integer and a double is returned in both result registers.
#include "jvm/classfile/descriptor.h"
#include "jvm/jni/critical.h"
#include "jvm/jni/functions.h"
#include "jvm/jni/native.h"
#include "jvm/linker/loader.h"

// The places of arguments: the integer registers, the vector registers, and then the stack.
enum { FIRST_VECTOR = 6, FIRST_ON_STACK = FIRST_VECTOR + 8, PARAMETER_LIMIT = 255, FEW_WORDS = 8 };

typedef struct {
    Value words[PARAMETER_LIMIT];
} Stack;

typedef union {
    Value places[FIRST_ON_STACK + PARAMETER_LIMIT];
    struct {
        Value integers[FIRST_VECTOR], vectors[FIRST_ON_STACK - FIRST_VECTOR];
        Stack stack;
    };
} Arguments;

typedef struct {
    int64_t integer;
    double vector;
} Result;

typedef Result NativeFunction(uint64_t, ...);

const JniShape *jni_make_shape(JavaThread *thread, Method *method) {
    JniShape *shape = loader_allocate(thread, method->holder->loader,
                                      sizeof *shape + method->argument_slots * sizeof(JniParameter));
    if (!shape)
        return NULL;
    unsigned slot = !method_is_static(method), next_integer = 2, next_vector = FIRST_VECTOR;
    FOR_EACH_PARAMETER (parameter, method->descriptor->text) {
        BasicType type = descriptor_type(*parameter);
        bool is_vector = type == TYPE_FLOAT || type == TYPE_DOUBLE;
        unsigned *next = is_vector ? &next_vector : &next_integer,
                 limit = is_vector ? FIRST_ON_STACK : FIRST_VECTOR;
        unsigned place = *next < limit ? (*next)++ : FIRST_ON_STACK + (unsigned)shape->stack_word_count++;
        shape->parameters[shape->parameter_count++] = (JniParameter){type, slot, place};
        slot += type_slot_count(type);
    }
    shape->uses_only_integer_registers = next_vector == FIRST_VECTOR && !shape->stack_word_count;
    __atomic_store_n(&method->jni_shape, shape, __ATOMIC_RELEASE); // partner: jni_shape
    return shape;
}

#define SIX(from, member) \
    (from)[0].member, (from)[1].member, (from)[2].member, (from)[3].member, (from)[4].member, (from)[5].member
#define EIGHT(from, member) SIX(from, member), (from)[6].member, (from)[7].member
#define REGISTERS(arguments) SIX((arguments)->integers, bits), EIGHT((arguments)->vectors, d)

static __attribute__((noinline)) Result call_with_stack(NativeFunction *function, const Arguments *arguments,
                                                        unsigned word_count) {
    if (word_count <= FEW_WORDS)
        return function(REGISTERS(arguments), EIGHT(arguments->stack.words, bits));
    return function(REGISTERS(arguments), arguments->stack);
}

ALWAYS_INLINE Value result_value(const JavaThread *thread, BasicType type, Result result) {
    if (UNLIKELY(thread->exception))
        return VALUE_VOID;                     // a reference may be anything then
    if (type == TYPE_INT || type == TYPE_VOID) // the commonest, without a jump through a table
        return value_int((int32_t)result.integer);
    if (type == TYPE_FLOAT || type == TYPE_DOUBLE)
        return value_narrow(type, value_double(result.vector));
    return jni_to_value(type, (jvalue){.j = result.integer});
}

ALWAYS_INLINE Locals leave_jvm(JavaThread *thread) {
    Locals mark = locals_open(&thread->jni_locals);
    java_thread_enter_native(thread);
    return mark;
}

ALWAYS_INLINE Value return_to_jvm(JavaThread *thread, const Method *method, const Locals *mark,
                                  Result result) {
    while (UNLIKELY(thread->critical_depth)) // it was left open
        jni_critical_leave(thread);
    java_thread_leave_native(thread);
    Value value = result_value(thread, method->return_type, result);
    locals_close(&thread->jni_locals, mark);
    return value;
}

// A reference is passed as the address of its local variable, which is a root.
ALWAYS_INLINE uint64_t argument_of(JniParameter parameter, const Value *locals) {
    const Value *local = &locals[parameter.slot];
    return parameter.type != TYPE_REFERENCE ? local->bits : local->ref ? (uintptr_t)&local->ref : 0;
}

ALWAYS_INLINE uint64_t receiver_of(const Method *method, const Value *locals) {
    return (uintptr_t)(method_is_static(method) ? method->holder->mirror : &locals->ref);
}

static __attribute__((noinline)) Value call_any(JavaThread *thread, Method *method, const Value *locals) {
    NativeFunction *function = method->native_function ?: jni_link(thread, method);
    const JniShape *shape = function ? jni_shape(thread, method) : NULL;
    if (UNLIKELY(!shape))
        return VALUE_VOID;
    Arguments arguments;
    arguments.integers[0].bits = (uintptr_t)jni_env(thread);
    arguments.integers[1].bits = receiver_of(method, locals);
    for (unsigned i = 0, count = shape->parameter_count; i < count; i++)
        arguments.places[shape->parameters[i].place].bits = argument_of(shape->parameters[i], locals);
    Locals mark = leave_jvm(thread);
    Result result = shape->stack_word_count ? call_with_stack(function, &arguments, shape->stack_word_count)
                                            : function(REGISTERS(&arguments));
    return return_to_jvm(thread, method, &mark, result);
}

// Most methods have a few integers and references, which need not pass through memory.
Value jni_call_native(JavaThread *thread, Method *method, Value *locals) {
    NativeFunction *function = method->native_function;
    const JniShape *shape = __atomic_load_n(&method->jni_shape, __ATOMIC_ACQUIRE); // partner: jni_make_shape
    if (UNLIKELY(!function || !shape || !shape->uses_only_integer_registers))
        return call_any(thread, method, locals);
#define ARGUMENT(i) (shape->parameter_count > (i) ? argument_of(shape->parameters[i], locals) : 0)
    uint64_t receiver = receiver_of(method, locals), a = ARGUMENT(0), b = ARGUMENT(1), c = ARGUMENT(2),
             d = ARGUMENT(3);
#undef ARGUMENT
    Locals mark = leave_jvm(thread);
    return return_to_jvm(thread, method, &mark, function((uintptr_t)jni_env(thread), receiver, a, b, c, d));
}
