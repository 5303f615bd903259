// JNI's functions for classes and their members.
#include "jvm/classfile/names.h"
#include "jvm/interpreter/stack_walk.h"
#include "jvm/jdk/reflection.h"
#include "jvm/jni/functions.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/load.h"
#include "jvm/linker/members.h"
#include "jvm/linker/mirror.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/exceptions.h"

Class *jni_class(jclass mirror) {
    return mirror_class(jni_ref(mirror));
}

static jclass DefineClass(JNIEnv *env, const char *name, jobject class_loader, const jbyte *bytes,
                          jsize size) {
    ENTER_JVM(env);
    Loader *loader = loader_of(thread, jni_ref(class_loader));
    ClassDefinition definition = {.name = name, .bytes = {(const uint8_t *)bytes, MAX(size, 0)}};
    return loader ? jni_local_mirror(thread, class_define(thread, loader, &definition)) : NULL;
}

// That of the running native method. In JNI_OnLoad it is that of the class which asked for the library.
static Loader *loader_of_caller(JavaThread *thread) {
    StackWalk walk = stack_walk_start(thread);
    if (!stack_walk_next(&walk)) {
        Ref system_loader = call_method(thread, LOADED_METHOD(ClassLoader, getSystemClassLoader), NULL).ref;
        return thread->exception ? NULL : loader_of(thread, system_loader);
    }
    if (walk.method->holder != LOADED_CLASS(NativeLibraries))
        return walk.method->holder->loader->host;
    Ref mirror = call_method(thread, LOADED_METHOD(NativeLibraries, getFromClass), NULL).ref;
    if (thread->exception)
        return NULL;
    return mirror ? mirror_class(mirror)->loader->host : &boot_loader;
}

static jclass FindClass(JNIEnv *env, const char *name) {
    ENTER_JVM(env);
    KEEP_EXCEPTION(thread);
    if (!name) {
        THROW(thread, NoClassDefFoundError, "No class name given");
        return NULL;
    }
    Loader *loader = loader_of_caller(thread);
    Class *class = loader ? class_load_named(thread, loader, name) : NULL;
    return class && class_initialize(thread, class) ? jni_local_mirror(thread, class) : NULL;
}

static jclass GetSuperclass(JNIEnv *env, jclass mirror) {
    ENTER_JVM(env);
    const Class *class = jni_class(mirror);
    return class_is_interface(class) ? NULL : jni_local_mirror(thread, class->super);
}

static jboolean IsAssignableFrom(JNIEnv *env, jclass from, jclass to) {
    ENTER_JVM(env);
    const Class *class = jni_class(from), *super = jni_class(to);
    return class_is_primitive(class) || class_is_primitive(super) ? class == super
                                                                  : class_is_subtype(class, super);
}

static jclass GetObjectClass(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    return jni_local_mirror(thread, ref_class(jni_ref(object)));
}

static jboolean IsInstanceOf(JNIEnv *env, jobject object, jclass class) {
    ENTER_JVM(env);
    return !jni_ref(object) || object_is_instance(jni_ref(object), jni_class(class));
}

static jobject GetModule(JNIEnv *env, jclass mirror) {
    ENTER_JVM(env);
    if (!jni_ref(mirror))
        THROW(thread, NullPointerException, "class is null");
    else if (ref_class(jni_ref(mirror)) != LOADED_CLASS(Class))
        THROW(thread, IllegalArgumentException, "Invalid class");
    else
        return jni_local(thread, GET_REF(jni_ref(mirror), Class, module));
    return NULL;
}

// A jmethodID is a Method, and a jfieldID a Field.
static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             bool is_static) {
    ENTER_JVM(env);
    KEEP_EXCEPTION(thread);
    Class *class = jni_class(mirror);
    if (!class_initialize(thread, class))
        return NULL;
    name = name ? name : "<init>";
    Method *method = class_lookup_method_named(class, name, descriptor);
    if (method && method_is_static(method) == is_static && (name[0] != '<' || method->holder == class))
        return (jmethodID)method;
    THROW(thread, NoSuchMethodError, "%s", name);
    return NULL;
}

static jmethodID GetMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_method(env, class, name, descriptor, false);
}

static jmethodID GetStaticMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_method(env, class, name, descriptor, true);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           bool is_static) {
    ENTER_JVM(env);
    KEEP_EXCEPTION(thread);
    Class *class = jni_class(mirror);
    if (!class_initialize(thread, class))
        return NULL;
    for (const Class *start = class; start; start = start->super) { // one of the other kind does not hide it
        Field *field = class_lookup_field_named(start, name, descriptor);
        if (field && (bool)(field->access & JVM_ACC_STATIC) == is_static)
            return (jfieldID)field;
    }
    if (is_static)
        THROW(thread, NoSuchFieldError, "%s", name);
    else
        THROW(thread, NoSuchFieldError, "%s.%s %s", names_class(class).text, name, descriptor);
    return NULL;
}

static jfieldID GetFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_field(env, class, name, descriptor, false);
}

static jfieldID GetStaticFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_field(env, class, name, descriptor, true);
}

static jmethodID FromReflectedMethod(JNIEnv *env, jobject executable) {
    ENTER_JVM(env);
    Method *method = reflection_method_of(jni_ref(executable));
    return class_initialize(thread, method->holder) ? (jmethodID)method : NULL;
}

static jfieldID FromReflectedField(JNIEnv *env, jobject reflected) {
    ENTER_JVM(env);
    Field *field = reflection_field_of(jni_ref(reflected));
    return class_initialize(thread, field->holder) ? (jfieldID)field : NULL;
}

static jobject ToReflectedMethod(JNIEnv *env, UNUSED jclass class, jmethodID method,
                                 UNUSED jboolean is_static) {
    ENTER_JVM(env);
    return jni_local(thread, reflection_new_executable(thread, (Method *)method));
}

static jobject ToReflectedField(JNIEnv *env, UNUSED jclass class, jfieldID field, UNUSED jboolean is_static) {
    ENTER_JVM(env);
    return jni_local(thread, reflection_new_field(thread, (Field *)field));
}

void jni_install_classes(JniTable *table) {
    INSTALL(DefineClass);
    INSTALL(FindClass);
    INSTALL(GetSuperclass);
    INSTALL(IsAssignableFrom);
    INSTALL(GetObjectClass);
    INSTALL(IsInstanceOf);
    INSTALL(GetModule);
    INSTALL(GetMethodID);
    INSTALL(GetStaticMethodID);
    INSTALL(GetFieldID);
    INSTALL(GetStaticFieldID);
    INSTALL(FromReflectedMethod);
    INSTALL(FromReflectedField);
    INSTALL(ToReflectedMethod);
    INSTALL(ToReflectedField);
}
