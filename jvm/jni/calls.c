// JNI's functions that call methods and constructors.
#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/jni/functions.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/members.h"
#include "jvm/linker/well_known.h"

typedef enum { DISPATCH_VIRTUAL, DISPATCH_DIRECT, DISPATCH_NEW } Dispatch;

typedef struct {
    const jvalue *array; // NULL if the arguments are in the list
    va_list list;
} ArgumentSource;

// A list holds them as C's default promotions leave them.
static jvalue next_argument(ArgumentSource *source, BasicType type) {
    if (source->array)
        return *source->array++;
    switch (type) {
    case TYPE_LONG: return (jvalue){.j = va_arg(source->list, jlong)};
    case TYPE_FLOAT: return (jvalue){.f = (jfloat)va_arg(source->list, jdouble)};
    case TYPE_DOUBLE: return (jvalue){.d = va_arg(source->list, jdouble)};
    case TYPE_REFERENCE: return (jvalue){.l = va_arg(source->list, jobject)};
    case TYPE_BOOLEAN: return (jvalue){.z = va_arg(source->list, jint) != 0};
    default: return (jvalue){.i = va_arg(source->list, jint)};
    }
}

static Method *select_target(JavaThread *thread, Method *method, Ref receiver, Dispatch dispatch) {
    if (method_is_static(method))
        return class_initialize(thread, method->holder) ? method : NULL;
    if (!receiver) {
        THROW(thread, NullPointerException, NULL);
        return NULL;
    }
    if (dispatch != DISPATCH_VIRTUAL || method->table_index == NO_TABLE_INDEX)
        return method;
    Method *selected = class_select_method(ref_class(receiver), method);
    if (!selected)
        THROW(thread, IncompatibleClassChangeError, "Class %s does not implement the requested interface %s",
              names_class(ref_class(receiver)).text, names_class(method->holder).text);
    return selected;
}

static Value call(JavaThread *thread, Method *method, Handle receiver, Dispatch dispatch,
                  ArgumentSource *source) {
    const JniShape *shape = jni_shape(thread, method);
    Method *target = shape ? select_target(thread, method, *receiver, dispatch) : NULL;
    if (!target)
        return VALUE_VOID;
    Value arguments[method->argument_slots + 1], *next = arguments;
    if (!method_is_static(method))
        *next++ = value_ref(*receiver);
    for (const JniParameter *parameter = shape->parameters;
         parameter < shape->parameters + shape->parameter_count; parameter++)
        *next++ = jni_to_value(parameter->type, next_argument(source, parameter->type));
    Value result = call_method(thread, target, arguments);
    return thread->exception ? VALUE_VOID : result;
}

Ref jni_allocate_instance(JavaThread *thread, Class *class) {
    if (class_is_primitive(class))
        THROW(thread, InstantiationException, NULL);
    else if (class_is_array(class) || (class->access & (JVM_ACC_ABSTRACT | JVM_ACC_INTERFACE)))
        THROW(thread, InstantiationException, "%s", names_class(class).text);
    else if (class == LOADED_CLASS(Class))
        THROW(thread, IllegalAccessException, "java.lang.Class");
    else if (class_initialize(thread, class))
        return allocate_instance(thread, class);
    return 0;
}

// For DISPATCH_NEW, `object` is the class.
static jvalue invoke(JNIEnv *env, jobject object, jmethodID id, Dispatch dispatch, ArgumentSource *source) {
    ENTER_JVM(env);
    KEEP_EXCEPTION(thread);
    Method *method = (Method *)id;
    if (dispatch != DISPATCH_NEW)
        return jni_from_value(thread, method->return_type,
                              call(thread, method, jni_handle(object), dispatch, source));
    Handle instance = handle_new(thread, jni_allocate_instance(thread, jni_class(object)));
    if (*instance)
        call(thread, method, instance, dispatch, source);
    return (jvalue){.l = thread->exception ? NULL : jni_local(thread, *instance)};
}

static jvalue invoke_with_list(JNIEnv *env, jobject object, jmethodID method, Dispatch dispatch,
                               va_list list) {
    ArgumentSource source = {0};
    va_copy(source.list, list);
    jvalue result = invoke(env, object, method, dispatch, &source);
    va_end(source.list);
    return result;
}

static jobject AllocObject(JNIEnv *env, jclass class) {
    ENTER_JVM(env);
    return jni_local(thread, jni_allocate_instance(thread, jni_class(class)));
}

// Every call comes in three forms: with C arguments, a va_list or an array.
#define DEFINE_FORMS(name, jni_type, member, dispatch, ...)                                               \
    static jni_type name(JNIEnv *env, __VA_ARGS__, jmethodID method, ...) {                               \
        ArgumentSource source = {0};                                                                      \
        va_start(source.list, method);                                                                    \
        jvalue result = invoke(env, object, method, dispatch, &source);                                   \
        va_end(source.list);                                                                              \
        return (jni_type)result.member;                                                                   \
    }                                                                                                     \
    static jni_type name##V(JNIEnv *env, __VA_ARGS__, jmethodID method, va_list list) {                   \
        return (jni_type)invoke_with_list(env, object, method, dispatch, list).member;                    \
    }                                                                                                     \
    static jni_type name##A(JNIEnv *env, __VA_ARGS__, jmethodID method, const jvalue *array) {            \
        return (jni_type)invoke(env, object, method, dispatch, &(ArgumentSource){.array = array}).member; \
    }

#define RESULT_TYPES(X) ACCESSOR_TYPES_AND(X, Object) X(Void, TYPE_VOID, "V", void, j)

#define X(Name, type, descriptor, jni_type, member)                                               \
    DEFINE_FORMS(Call##Name##Method, jni_type, member, DISPATCH_VIRTUAL, jobject object)          \
    DEFINE_FORMS(CallStatic##Name##Method, jni_type, member, DISPATCH_DIRECT, jclass object)      \
    DEFINE_FORMS(CallNonvirtual##Name##Method, jni_type, member, DISPATCH_DIRECT, jobject object, \
                 UNUSED jclass class)
RESULT_TYPES(X)
#undef X
DEFINE_FORMS(NewObject, jobject, l, DISPATCH_NEW, jclass object)

#define INSTALL_FORMS(name) (INSTALL(name), INSTALL(name##V), INSTALL(name##A))

void jni_install_calls(JniTable *table) {
#define X(Name, ...)                         \
    INSTALL_FORMS(Call##Name##Method);       \
    INSTALL_FORMS(CallStatic##Name##Method); \
    INSTALL_FORMS(CallNonvirtual##Name##Method);
    RESULT_TYPES(X)
#undef X
    INSTALL_FORMS(NewObject);
    INSTALL(AllocObject);
}
