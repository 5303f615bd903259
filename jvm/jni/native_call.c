// Calling a native method by the System V calling convention, which C can do for any signature: arguments go
// to six integer and eight vector registers, a large structure passed by value is the arguments on the stack,
// and a structure of an integer and a double is returned in both result registers.
#include "jvm/classfile/descriptor.h"
#include "jvm/jni/functions.h"
#include "jvm/jni/native.h"
#include "jvm/linker/loader.h"

#include <string.h>

enum { INTEGER_REGISTERS = 6, VECTOR_REGISTERS = 8, PARAMETER_LIMIT = 255 };

typedef struct {
    uint64_t words[8];
} FewWords;

typedef struct {
    uint64_t words[PARAMETER_LIMIT];
} ManyWords;

typedef struct {
    uint64_t integers[INTEGER_REGISTERS];
    double vectors[VECTOR_REGISTERS];
    unsigned integer_count, vector_count, stack_count;
    union {
        FewWords few;
        ManyWords many;
    } stack;
} Arguments;

typedef struct {
    int64_t integer;
    double vector;
} Result;

typedef Result NativeFunction(uint64_t, ...);

const BasicType *jni_parameter_types(JavaThread *thread, Method *method) {
    const BasicType *known = __atomic_load_n(&method->parameter_types, __ATOMIC_ACQUIRE);
    if (LIKELY(known))
        return known;
    BasicType *types =
        loader_allocate(thread, method->holder->loader, (method->argument_slots + 1) * sizeof *types);
    if (!types)
        return NULL;
    BasicType *next = types;
    FOR_EACH_PARAMETER (parameter, method->descriptor->text)
        *next++ = descriptor_type(*parameter);
    *next = TYPE_VOID;
    __atomic_store_n(&method->parameter_types, types, __ATOMIC_RELEASE);
    return types;
}

static inline void pass(Arguments *arguments, BasicType type, const Value *local) {
    uint64_t word = type != TYPE_REFERENCE ? local->bits : local->ref ? (uintptr_t)&local->ref : 0;
    bool is_vector = type == TYPE_FLOAT || type == TYPE_DOUBLE;
    if (!is_vector && arguments->integer_count < INTEGER_REGISTERS)
        arguments->integers[arguments->integer_count++] = word;
    else if (is_vector && arguments->vector_count < VECTOR_REGISTERS)
        arguments->vectors[arguments->vector_count++] = local->d;
    else
        arguments->stack.many.words[arguments->stack_count++] = word;
}

#define INTEGERS(from) (from)[0], (from)[1], (from)[2], (from)[3], (from)[4], (from)[5]
#define VECTORS(from) INTEGERS(from), (from)[6], (from)[7]

static __attribute__((noinline)) Result call_with_stack(NativeFunction *function,
                                                        const Arguments *arguments) {
    if (arguments->stack_count <= COUNT_OF(arguments->stack.few.words))
        return function(INTEGERS(arguments->integers), VECTORS(arguments->vectors), arguments->stack.few);
    return function(INTEGERS(arguments->integers), VECTORS(arguments->vectors), arguments->stack.many);
}

static inline Result call_in_native_code(JavaThread *thread, NativeFunction *function,
                                         const Arguments *arguments) {
    unsigned deferrals = thread->kernel_thread->preemption_deferrals;
    java_thread_enter_native(thread);
    Result result = UNLIKELY(arguments->stack_count)
                        ? call_with_stack(function, arguments)
                        : function(INTEGERS(arguments->integers), VECTORS(arguments->vectors));
    java_thread_leave_native(thread);
    thread->kernel_thread->preemption_deferrals = deferrals; // ends any critical section that was left open
    return result;
}

static inline Value result_value(const JavaThread *thread, BasicType type, Result result) {
    if (UNLIKELY(thread->exception))
        return VALUE_VOID; // a reference may be anything then
    if (type == TYPE_FLOAT || type == TYPE_DOUBLE)
        return value_narrow(type, value_double(result.vector));
    return jni_to_value(type, (jvalue){.j = result.integer});
}

Value jni_call_native(JavaThread *thread, Method *method, Value *locals) {
    void *function = method->native_function;
    if (UNLIKELY(!function) && !(function = jni_link(thread, method)))
        return VALUE_VOID;
    const BasicType *type = jni_parameter_types(thread, method);
    if (UNLIKELY(!type))
        return VALUE_VOID;

    Arguments arguments;
    arguments.integers[0] = (uintptr_t)jni_env(thread);
    arguments.integers[1] = (uintptr_t)(method_is_static(method) ? method->holder->mirror : &locals++->ref);
    arguments.integer_count = 2;
    arguments.vector_count = arguments.stack_count = 0;
    for (; *type != TYPE_VOID; locals += type_slot_count(*type++))
        pass(&arguments, *type, locals);

    Locals mark = locals_open(&thread->jni_locals);
    Result result = call_in_native_code(thread, (NativeFunction *)function, &arguments);
    Value value = result_value(thread, method->return_type, result);
    locals_close(&thread->jni_locals, &mark);
    return value;
}
