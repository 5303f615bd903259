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

static inline Result call_in_native_code(JavaThread *thread, NativeFunction *function,
                                         const Arguments *arguments, unsigned stack_word_count) {
    java_thread_enter_native(thread);
    Result result = UNLIKELY(stack_word_count) ? call_with_stack(function, arguments, stack_word_count)
                                               : function(REGISTERS(arguments));
    while (UNLIKELY(thread->critical_depth)) // it was left open
        jni_critical_leave(thread);
    java_thread_leave_native(thread);
    return result;
}

static inline Value result_value(const JavaThread *thread, BasicType type, Result result) {
    if (UNLIKELY(thread->exception))
        return VALUE_VOID;                     // a reference may be anything then
    if (type == TYPE_INT || type == TYPE_VOID) // the commonest, without a jump through a table
        return value_int((int32_t)result.integer);
    if (type == TYPE_FLOAT || type == TYPE_DOUBLE)
        return value_narrow(type, value_double(result.vector));
    return jni_to_value(type, (jvalue){.j = result.integer});
}

Value jni_call_native(JavaThread *thread, Method *method, Value *locals) {
    void *function = method->native_function;
    if (UNLIKELY(!function) && !(function = jni_link(thread, method)))
        return VALUE_VOID;
    const JniShape *shape = jni_shape(thread, method);
    if (UNLIKELY(!shape))
        return VALUE_VOID;

    Arguments arguments;
    arguments.integers[0].bits = (uintptr_t)jni_env(thread);
    arguments.integers[1].bits =
        (uintptr_t)(method_is_static(method) ? method->holder->mirror : &locals->ref);
    for (unsigned i = 0, count = shape->parameter_count; i < count; i++) {
        JniParameter parameter = shape->parameters[i];
        const Value *local = &locals[parameter.slot];
        arguments.places[parameter.place].bits = parameter.type != TYPE_REFERENCE ? local->bits
                                                 : local->ref                     ? (uintptr_t)&local->ref
                                                                                  : 0;
    }

    Locals mark = locals_open(&thread->jni_locals);
    Result result =
        call_in_native_code(thread, (NativeFunction *)function, &arguments, shape->stack_word_count);
    Value value = result_value(thread, method->return_type, result);
    locals_close(&thread->jni_locals, &mark);
    return value;
}
