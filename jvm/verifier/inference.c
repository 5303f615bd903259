#include "jvm/verifier/inference.h"

#include "jvm/classfile/attributes.h"
#include "jvm/jni/entry.h"
#include "jvm/jni/native.h"
#include "jvm/linker/access.h"
#include "jvm/linker/members.h"
#include "jvm/runtime/exceptions.h"

#include <string.h>

enum { LIBVERIFY_REFUSED, LIBVERIFY_ACCEPTED, LIBVERIFY_OUT_OF_MEMORY, LIBVERIFY_MALFORMED };

typedef jboolean VerifyFunction(JNIEnv *env, jclass class, char *message, jint message_size,
                                jint major_version);

static unsigned call_libverify(JavaThread *thread, Class *class, char *message, size_t message_size) {
    static VerifyFunction *verify; // threads that race store the same pointer
    if (!verify)
        verify = (VerifyFunction *)jni_jdk_function("verify", "VerifyClassForMajorVersion");
    Locals mark = locals_open(&thread->jni_locals);
    jclass mirror = jni_local_mirror(thread, class);
    java_thread_enter_native(thread);
    unsigned outcome =
        mirror ? verify(jni_env(thread), mirror, message, (jint)message_size, class->major_version)
               : LIBVERIFY_OUT_OF_MEMORY;
    java_thread_leave_native(thread);
    locals_close(&thread->jni_locals, &mark);
    return outcome;
}

bool inference_verify_class(JavaThread *thread, Class *class, const char *complaint) {
    char message[1024] = "";
    unsigned outcome = call_libverify(thread, class, message, sizeof message);
    if (thread->exception) // from loading a class
        return false;
    if (outcome == LIBVERIFY_REFUSED)
        THROW(thread, VerifyError, "%s", complaint ? complaint : message);
    else if (outcome == LIBVERIFY_MALFORMED)
        THROW(thread, ClassFormatError, "%s", complaint ? complaint : message);
    else if (outcome == LIBVERIFY_OUT_OF_MEMORY)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return outcome == LIBVERIFY_ACCEPTED;
}

// The caller's reference keeps the class alive, and metadata never moves, so the rest is read in native code.
static const Class *class_of(JNIEnv *env, jclass mirror) {
    ENTER_JVM(env);
    return jni_class(mirror);
}

JVM_FUNCTION(jboolean, JVM_IsInterface, JNIEnv *env, jclass mirror) {
    return class_is_interface(class_of(env, mirror));
}

JVM_FUNCTION(jboolean, JVM_IsSameClassPackage, JNIEnv *env, jclass first, jclass second) {
    return class_is_in_same_package(class_of(env, first), class_of(env, second));
}

JVM_FUNCTION(const char *, JVM_GetClassNameUTF, JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->name->text;
}

// All the text handed out here is the class's own symbols.
JVM_FUNCTION(void, JVM_ReleaseUTF, const char *text UNUSED) {}

JVM_FUNCTION(jint, JVM_GetClassFieldsCount, JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->field_count;
}

JVM_FUNCTION(jint, JVM_GetClassMethodsCount, JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->method_count;
}

JVM_FUNCTION(jint, JVM_GetFieldIxModifiers, JNIEnv *env, jclass mirror, jint index) {
    return class_of(env, mirror)->fields[index].access;
}

// Methods, by their index in the class.

#define METHOD_QUERY(type, name, answer)                               \
    JVM_FUNCTION(type, name, JNIEnv *env, jclass mirror, jint index) { \
        const Method *method = &class_of(env, mirror)->methods[index]; \
        return answer;                                                 \
    }

static jint checked_exception_count(const Method *method) {
    Bytes list = MEMBER_ATTRIBUTE(method, Exceptions);
    return list.data ? bytes_u2_at(list, 0) : 0;
}

METHOD_QUERY(jint, JVM_GetMethodIxModifiers, method->access)
METHOD_QUERY(jint, JVM_GetMethodIxArgsSize, method->argument_slots)
METHOD_QUERY(jint, JVM_GetMethodIxLocalsCount, method->max_locals)
METHOD_QUERY(jint, JVM_GetMethodIxMaxStack, method->max_stack)
METHOD_QUERY(jint, JVM_GetMethodIxByteCodeLength, (jint)method->code.length)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionTableLength, method->handler_count)
METHOD_QUERY(jint, JVM_GetMethodIxExceptionsCount, checked_exception_count(method))
METHOD_QUERY(const char *, JVM_GetMethodIxNameUTF, method->name->text)
METHOD_QUERY(const char *, JVM_GetMethodIxSignatureUTF, method->descriptor->text)
METHOD_QUERY(jboolean, JVM_IsConstructorIx, symbol_equals(method->name, "<init>"))
METHOD_QUERY(jboolean, JVM_IsVMGeneratedMethodIx, method->failure_class != NULL)

JVM_FUNCTION(void, JVM_GetMethodIxByteCode, JNIEnv *env, jclass mirror, jint index, unsigned char *buffer) {
    Bytes code = class_of(env, mirror)->methods[index].code;
    if (code.data)
        memcpy(buffer, code.data, code.length);
}

JVM_FUNCTION(void, JVM_GetMethodIxExceptionIndexes, JNIEnv *env, jclass mirror, jint index,
             unsigned short *indexes) {
    const Method *method = &class_of(env, mirror)->methods[index];
    for (jint i = 0; i < checked_exception_count(method); i++)
        indexes[i] = bytes_u2_at(MEMBER_ATTRIBUTE(method, Exceptions), 1 + i);
}

typedef struct {
    jint start, end, handler, catch_type_index;
} ExceptionTableEntry;

JVM_FUNCTION(void, JVM_GetMethodIxExceptionTableEntry, JNIEnv *env, jclass mirror, jint index,
             jint entry_index, ExceptionTableEntry *entry) {
    ExceptionHandler handler = class_of(env, mirror)->methods[index].handlers[entry_index];
    *entry = (ExceptionTableEntry){handler.start, handler.end, handler.handler, handler.catch_type_index};
}

// The constant pool. libverify checks an entry's tag before it asks about it.

JVM_FUNCTION(jint, JVM_GetClassCPEntriesCount, JNIEnv *env, jclass mirror) {
    return class_of(env, mirror)->pool.count;
}

JVM_FUNCTION(void, JVM_GetClassCPTypes, JNIEnv *env, jclass mirror, unsigned char *tags) {
    const ConstantPool *pool = &class_of(env, mirror)->pool;
    if (pool->count > 0)
        memcpy(tags, pool->tags, pool->count);
}

#define POOL_QUERY(name, symbol)                                               \
    JVM_FUNCTION(const char *, name, JNIEnv *env, jclass mirror, jint index) { \
        const ConstantPool *pool = &class_of(env, mirror)->pool;               \
        return (symbol)->text;                                                 \
    }

POOL_QUERY(JVM_GetCPClassNameUTF, pool_text(pool, index))
POOL_QUERY(JVM_GetCPFieldClassNameUTF, pool_text(pool, pool->entries[index].member.class_index))
POOL_QUERY(JVM_GetCPMethodClassNameUTF, pool_text(pool, pool->entries[index].member.class_index))
POOL_QUERY(JVM_GetCPMethodNameUTF, pool_member_name(pool, index))
POOL_QUERY(JVM_GetCPFieldSignatureUTF, pool_member_descriptor(pool, index))
POOL_QUERY(JVM_GetCPMethodSignatureUTF, pool_member_descriptor(pool, index))

// The flags of the member that the entry names, if `holder` declares it, and otherwise -1.
#define MODIFIERS_QUERY(name, Member, find_declared)                                               \
    JVM_FUNCTION(jint, name, JNIEnv *env, jclass mirror, jint index, jclass holder) {              \
        const ConstantPool *pool = &class_of(env, mirror)->pool;                                   \
        const Member *member = find_declared(class_of(env, holder), pool_member_name(pool, index), \
                                             pool_member_descriptor(pool, index));                 \
        return member ? member->access : -1;                                                       \
    }

MODIFIERS_QUERY(JVM_GetCPFieldModifiers, Field, class_declared_field)
MODIFIERS_QUERY(JVM_GetCPMethodModifiers, Method, class_declared_method)
