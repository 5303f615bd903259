// The native half of Natives.java. It reports through Natives.show, so that one stream holds all output.
#include <jni.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define NATIVE(type, name, ...)                                             \
    JNIEXPORT type Java_Natives_##name(__attribute__((unused)) JNIEnv *env, \
                                       __attribute__((unused)) jclass class, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)

// name, C type, descriptor, member of jvalue
#define TYPES(X)                 \
    X(Boolean, jboolean, "Z", z) \
    X(Byte, jbyte, "B", b)       \
    X(Char, jchar, "C", c)       \
    X(Short, jshort, "S", s)     \
    X(Int, jint, "I", i) X(Long, jlong, "J", j) X(Float, jfloat, "F", f) X(Double, jdouble, "D", d)

static JavaVM *machine;
static jclass natives;
static jmethodID show_method;

// Also reports and clears a pending exception.
static void show_object(JNIEnv *env, const char *label, jobject value) {
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    jstring text = JNI(NewStringUTF, label);
    JNI(CallStaticVoidMethod, natives, show_method, text, thrown ? thrown : value);
    JNI(DeleteLocalRef, text);
}

static __attribute__((format(printf, 3, 4))) void show(JNIEnv *env, const char *label, const char *format,
                                                       ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    show_object(env, label, (*env)->ExceptionCheck(env) ? NULL : JNI(NewStringUTF, text));
}

static void collect(JNIEnv *env) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loader, __attribute__((unused)) void *reserved) {
    JNIEnv *env;
    machine = loader;
    if ((*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    natives = JNI(NewGlobalRef, JNI(FindClass, "Natives"));
    show_method = JNI(GetStaticMethodID, natives, "show", "(Ljava/lang/String;Ljava/lang/Object;)V");
    return JNI_VERSION_10;
}

NATIVE(jstring, mixed, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d,
       jstring text, jobject none) {
    char result[200];
    const char *characters = JNI(GetStringUTFChars, text, NULL);
    snprintf(result, sizeof result, "%d %d %d %d %d %lld %g %g %s %d", z, b, c, s, i, (long long)j, f, d,
             characters, none == NULL);
    JNI(ReleaseStringUTFChars, text, characters);
    return JNI(NewStringUTF, result);
}

#define FOUR(n) jint i##n, jfloat f##n, jlong j##n, jdouble d##n
#define FOLD(n) sum = (((sum * 3 + i##n) * 3 + f##n) * 3 + (double)j##n) * 3 + d##n

NATIVE(jdouble, spilled, FOUR(0), FOUR(1), FOUR(2), FOUR(3), FOUR(4), FOUR(5), FOUR(6)) {
    double sum = 0;
    FOLD(0), FOLD(1), FOLD(2), FOLD(3), FOLD(4), FOLD(5), FOLD(6);
    return sum;
}

// Java declares these with narrower results, so the bits above those must not show.
NATIVE(jlong, asBoolean, jlong bits) {
    return bits;
}
NATIVE(jlong, asByte, jlong bits) {
    return bits;
}
NATIVE(jlong, asChar, jlong bits) {
    return bits;
}
NATIVE(jlong, asShort, jlong bits) {
    return bits;
}
NATIVE(jfloat, halved, jfloat value) {
    return value / 2;
}

NATIVE(jint, overloaded__I, jint value) {
    return value + 1;
}
NATIVE(jint, overloaded___3Ljava_lang_String_2, jobjectArray array) {
    return JNI(GetArrayLength, array);
}
NATIVE(jint, odd_1name_000e9) {
    return 7;
}

JNIEXPORT jobject Java_Natives_00024Base_self(JNIEnv *env, jobject self) {
    collect(env);
    return self;
}

static jint registered(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass class) {
    return 42;
}

NATIVE(jint, register, jclass holder, jstring name) {
    char text[64];
    JNI(GetStringUTFRegion, name, 0, JNI(GetStringLength, name), text);
    return JNI(RegisterNatives, holder, &(JNINativeMethod){text, "()I", (void *)registered}, 1);
}

NATIVE(jint, unregister, jclass holder) {
    return JNI(UnregisterNatives, holder);
}

#define X(Name, type, descriptor, member)                                                      \
    static type call_##Name##_with_list(JNIEnv *env, jobject object, jmethodID method, ...) {  \
        va_list arguments;                                                                     \
        va_start(arguments, method);                                                           \
        type result = JNI(Call##Name##MethodV, object, method, arguments);                     \
        va_end(arguments);                                                                     \
        return result;                                                                         \
    }                                                                                          \
    static void try_##Name(JNIEnv *env, jclass base, jobject derived) {                        \
        jfieldID field = JNI(GetFieldID, base, #member, descriptor);                           \
        jfieldID shared = JNI(GetStaticFieldID, base, "shared" #Name, descriptor);             \
        jvalue value = {.member = JNI(Get##Name##Field, derived, field)};                      \
        JNI(SetStatic##Name##Field, base, shared, value.member);                               \
        JNI(Set##Name##Field, derived, field, 0);                                              \
        show(env, #Name " fields", "%g %g", (double)JNI(GetStatic##Name##Field, base, shared), \
             (double)JNI(Get##Name##Field, derived, field));                                   \
        jmethodID echo = JNI(GetMethodID, base, "echo", "(" descriptor ")" descriptor);        \
        jmethodID copy = JNI(GetStaticMethodID, base, "copy", "(" descriptor ")" descriptor);  \
        show(env, #Name " calls", "%g %g %g %g %g",                                            \
             (double)JNI(Call##Name##Method, derived, echo, value.member),                     \
             (double)JNI(Call##Name##MethodA, derived, echo, &value),                          \
             (double)call_##Name##_with_list(env, derived, echo, value.member),                \
             (double)JNI(CallNonvirtual##Name##Method, derived, base, echo, value.member),     \
             (double)JNI(CallStatic##Name##Method, base, copy, value.member));                 \
        jarray array = JNI(New##Name##Array, 4);                                               \
        JNI(Set##Name##ArrayRegion, array, 1, 1, &value.member);                               \
        type *elements = JNI(Get##Name##ArrayElements, array, NULL), region[2];                \
        elements[2] = elements[1];                                                             \
        JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT);                        \
        elements[3] = 1;                                                                       \
        JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT);                         \
        JNI(Get##Name##ArrayRegion, array, 2, 2, region);                                      \
        elements = JNI(GetPrimitiveArrayCritical, array, NULL);                                \
        elements[0] = (type)(region[1] + 1);                                                   \
        JNI(ReleasePrimitiveArrayCritical, array, elements, 0);                                \
        show_object(env, #Name " array", array);                                               \
    }
TYPES(X)
#undef X

NATIVE(void, types, jclass base, jobject derived) {
#define X(Name, ...) try_##Name(env, base, derived);
    TYPES(X)
#undef X
    jfieldID field = JNI(GetFieldID, base, "text", "Ljava/lang/Object;");
    JNI(SetObjectField, derived, field, JNI(NewStringUTF, "stored"));
    collect(env);
    show_object(env, "Object field", JNI(GetObjectField, derived, field));
    jmethodID name = JNI(GetMethodID, base, "name", "()Ljava/lang/String;");
    show_object(env, "virtual", JNI(CallObjectMethod, derived, name));
    show_object(env, "nonvirtual", JNI(CallNonvirtualObjectMethodA, derived, base, name, NULL));
    show_object(env, "null receiver", JNI(CallObjectMethod, NULL, name));
    jclass supplier = JNI(FindClass, "java/util/function/Supplier");
    show_object(env, "interface",
                JNI(CallObjectMethod, derived, JNI(GetMethodID, supplier, "get", "()Ljava/lang/Object;")));
    show_object(env, "private",
                JNI(CallObjectMethod, derived, JNI(GetMethodID, base, "secret", "()Ljava/lang/String;")));
}

NATIVE(void, classes, jclass base, jclass derived, jclass primitive) {
    jclass list = JNI(FindClass, "java/util/List");
    show_object(env, "array class", JNI(FindClass, "[[Ljava/lang/String;"));
    show_object(env, "missing class", JNI(FindClass, "no/Such"));
    show_object(env, "superclass", JNI(GetSuperclass, derived));
    show_object(env, "superclass of an interface", JNI(GetSuperclass, list));
    show_object(env, "superclass of a primitive", JNI(GetSuperclass, primitive));
    show(env, "assignable", "%d %d %d %d", JNI(IsAssignableFrom, derived, base),
         JNI(IsAssignableFrom, base, derived), JNI(IsAssignableFrom, primitive, primitive),
         JNI(IsAssignableFrom, primitive, base));
    show_object(env, "module", JNI(GetModule, list));
    show(env, "missing method", "%d", JNI(GetMethodID, base, "neverDeclaredAnywhere", "()V") != NULL);
    show(env, "missing field", "%d", JNI(GetFieldID, base, "absent", "I") != NULL);
    show(env, "field that is not static", "%d", JNI(GetStaticFieldID, base, "i", "I") != NULL);
    show_object(env, "abstract", JNI(AllocObject, list));
    jobject blank = JNI(AllocObject, derived);
    jfieldID field = JNI(GetFieldID, derived, "i", "I");
    show(env, "unconstructed", "%d %d %d", JNI(GetIntField, blank, field), JNI(IsInstanceOf, blank, base),
         JNI(IsInstanceOf, NULL, base));
    show(env, "unconstructed string", "%d",
         JNI(GetStringLength, JNI(AllocObject, JNI(FindClass, "java/lang/String"))));
    jmethodID constructor = JNI(GetMethodID, derived, "<init>", "(I)V");
    show(env, "constructed", "%d", JNI(GetIntField, JNI(NewObject, derived, constructor, 5), field));
    show_object(env, "failed constructor", JNI(NewObjectA, derived, constructor, &(jvalue){.i = -1}));
    jobject reflected = JNI(ToReflectedMethod, derived, constructor, JNI_FALSE);
    show_object(env, "reflected constructor", reflected);
    jobject reflected_field = JNI(ToReflectedField, derived, field, JNI_FALSE);
    show_object(env, "reflected field", reflected_field);
    show(env, "round trips", "%d %d", JNI(FromReflectedMethod, reflected) == constructor,
         JNI(FromReflectedField, reflected_field) == field);
}

NATIVE(jclass, define, jobject loader, jbyteArray bytes) {
    jbyte *contents = JNI(GetByteArrayElements, bytes, NULL);
    jclass defined = JNI(DefineClass, NULL, loader, contents, JNI(GetArrayLength, bytes));
    JNI(ReleaseByteArrayElements, bytes, contents, 0);
    return defined;
}

NATIVE(void, strings, jstring string) {
    jsize length = JNI(GetStringLength, string);
    const char *text = JNI(GetStringUTFChars, string, NULL);
    show(env, "lengths", "%d %d %zu", length, JNI(GetStringUTFLength, string), strlen(text));
    show_object(env, "through UTF-8", JNI(NewStringUTF, text));
    JNI(ReleaseStringUTFChars, string, text);
    const jchar *units = JNI(GetStringChars, string, NULL);
    show_object(env, "through UTF-16", JNI(NewString, units, length));
    JNI(ReleaseStringChars, string, units);
    jchar region[2];
    units = JNI(GetStringCritical, string, NULL);
    jchar last = units[length - 1];
    JNI(ReleaseStringCritical, string, units);
    JNI(GetStringRegion, string, 1, 2, region);
    show(env, "units", "%x %x %x", region[0], region[1], last);
    JNI(GetStringRegion, string, length - 1, 2, region);
    show_object(env, "bad region", NULL);
}

NATIVE(void, arrays) {
    jclass string = JNI(FindClass, "java/lang/String");
    jobjectArray array = JNI(NewObjectArray, 3, string, JNI(NewStringUTF, "same"));
    JNI(SetObjectArrayElement, array, 1, NULL);
    show_object(env, "objects", array);
    show_object(env, "element", JNI(GetObjectArrayElement, array, 2));
    show_object(env, "beyond the end", JNI(GetObjectArrayElement, array, 3));
    JNI(SetObjectArrayElement, array, 2, string);
    show_object(env, "wrong type", NULL);
    JNI(SetObjectArrayElement, JNI(NewObjectArray, 2, JNI(GetObjectClass, array), NULL), 1, string);
    show_object(env, "wrong type in a matrix", NULL);
    show_object(env, "negative size", JNI(NewIntArray, -1));
    jint region[2];
    JNI(GetIntArrayRegion, JNI(NewIntArray, 2), INT32_MAX, 2, region);
    show_object(env, "bad region", NULL);
    JNI(GetIntArrayRegion, JNI(NewIntArray, 2), 0, -1, region);
    show_object(env, "negative region", NULL);
}

NATIVE(void, reverse, jlongArray array) {
    jlong *elements = JNI(GetLongArrayElements, array, NULL);
    for (jsize i = 0, j = JNI(GetArrayLength, array) - 1; i < j; i++, j--) {
        jlong first = elements[i];
        elements[i] = elements[j];
        elements[j] = first;
    }
    JNI(ReleaseLongArrayElements, array, elements, 0);
}

NATIVE(void, references, jobject argument) {
    enum { MANY = 300 };
    jobject local = JNI(NewStringUTF, "kept"), global = JNI(NewGlobalRef, local), many[MANY];
    jweak strong_too = JNI(NewWeakGlobalRef, local);
    show(env, "kinds", "%d %d %d %d %d", JNI(GetObjectRefType, argument), JNI(GetObjectRefType, local),
         JNI(GetObjectRefType, global), JNI(GetObjectRefType, strong_too), JNI(GetObjectRefType, NULL));
    JNI(DeleteLocalRef, local);
    JNI(PushLocalFrame, MANY);
    for (int i = 0; i < MANY; i++)
        many[i] = JNI(NewIntArray, i);
    jweak only_weak = JNI(NewWeakGlobalRef, many[5]);
    for (int i = 0; i < MANY; i += 2) {
        JNI(DeleteLocalRef, many[i]);
        many[i] = JNI(NewLocalRef, many[i + 1]);
    }
    collect(env);
    int total = 0;
    for (int i = 0; i < MANY; i++)
        total += JNI(GetArrayLength, many[i]);
    show(env, "locals", "%d %d", total, JNI(IsSameObject, only_weak, many[4]));
    jobject survivor = JNI(PopLocalFrame, many[3]);
    collect(env);
    show_object(env, "survivor", survivor);
    show_object(env, "weak and global", strong_too);
    show(env, "only weak", "%d %d", JNI(IsSameObject, only_weak, NULL), JNI(NewLocalRef, only_weak) == NULL);
    JNI(DeleteGlobalRef, global);
    collect(env);
    show(env, "after the global", "%d", JNI(IsSameObject, strong_too, NULL));
    JNI(DeleteWeakGlobalRef, strong_too);
    JNI(DeleteWeakGlobalRef, only_weak);
    jobject outer = JNI(NewIntArray, 1);
    JNI(PushLocalFrame, 1);
    JNI(DeleteLocalRef, outer);
    jweak inner = JNI(NewWeakGlobalRef, JNI(NewIntArray, 1));
    JNI(PopLocalFrame, NULL);
    collect(env);
    show(env, "made after deleting an outer one", "%d", JNI(IsSameObject, inner, NULL));
    JNI(DeleteWeakGlobalRef, inner);
    show(env, "capacity", "%d %d", JNI(EnsureLocalCapacity, 1000), JNI(EnsureLocalCapacity, -1));
    JNI(PushLocalFrame, 1); // the return must pop it
}

NATIVE(jobject, raise, jthrowable throwable) {
    if (throwable)
        JNI(Throw, throwable);
    else
        JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "from C");
    return NULL;
}

NATIVE(void, locked, jobject lock, jobject action) {
    jmethodID run = JNI(GetMethodID, JNI(GetObjectClass, action), "run", "()V");
    JNI(MonitorEnter, lock);
    JNI(CallVoidMethod, action, run);
    show(env, "exit", "%d", JNI(MonitorExit, lock));
    int status = JNI(MonitorExit, lock);
    (*env)->ExceptionClear(env);
    show(env, "exit again", "%d", status);
}

NATIVE(jint, recurse, jint depth) {
    return JNI(CallStaticIntMethod, class, JNI(GetStaticMethodID, class, "descend", "(I)I"), depth);
}

NATIVE(jobject, buffers, jobject direct, jobject in_heap) {
    static char memory[] = "native";
    memcpy(JNI(GetDirectBufferAddress, direct), "abcd", 4);
    show(env, "buffers", "%d %d %d", (int)JNI(GetDirectBufferCapacity, direct),
         (int)JNI(GetDirectBufferCapacity, in_heap), JNI(GetDirectBufferAddress, in_heap) == NULL);
    return JNI(NewDirectByteBuffer, memory, strlen(memory));
}

NATIVE(void, machine) {
    JavaVM *found;
    void *other;
    JNI(GetJavaVM, &found);
    int bad_version = (*machine)->GetEnv(machine, &other, 0x7f0000);
    int attached = (*machine)->AttachCurrentThread(machine, &other, NULL);
    show(env, "machine", "%x %d %d %d %d %d", (*env)->GetVersion(env), found == machine, bad_version,
         attached, other == env, (*machine)->DetachCurrentThread(machine));
}

static void *visit(void *name) {
    JNIEnv *env;
    jint before = (*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_10);
    JavaVMAttachArgs arguments = {JNI_VERSION_10, name, NULL};
    (name ? (*machine)->AttachCurrentThread : (*machine)->AttachCurrentThreadAsDaemon)(machine, (void **)&env,
                                                                                       &arguments);
    jclass found = JNI(FindClass, "Natives");
    collect(env);
    JNI(CallStaticVoidMethod, found, JNI(GetStaticMethodID, found, "greet", "(I)V"), before);
    JNI(MonitorEnter, found); // detaching releases it
    (*machine)->DetachCurrentThread(machine);
    return NULL;
}

NATIVE(void, attach, jboolean is_named) {
    pthread_t visitor;
    if (pthread_create(&visitor, NULL, visit, is_named ? "visitor" : NULL) == 0)
        pthread_join(visitor, NULL);
}

NATIVE(void, fillSlowly, jintArray array) {
    jsize length = JNI(GetArrayLength, array);
    jint *elements = JNI(GetPrimitiveArrayCritical, array, NULL);
    for (jint i = 0; i < length; i++) {
        usleep(2000);
        elements[i] = i + 1;
    }
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
}
