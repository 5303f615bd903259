// JNI's functions that read and write fields. A jclass is a jobject, and a Field knows whether it is static,
// so one function serves both kinds.
#include "jvm/jni/functions.h"

ALWAYS_INLINE jvalue get(JNIEnv *env, jobject object, const Field *field, BasicType type) {
    ENTER_JVM(env);
    Ref holder = jni_ref(object);
    return jni_from_value(thread, type, value_load_any(holder, field_location(field, holder), type));
}

// Unlike an argument, a boolean is cut to its lowest bit here.
ALWAYS_INLINE void set(JNIEnv *env, jobject object, const Field *field, BasicType type, jvalue value) {
    ENTER_JVM(env);
    field_set(field, jni_ref(object), jni_to_value(type == TYPE_BOOLEAN ? TYPE_BYTE : type, value));
}

#define X(Name, type, descriptor, jni_type, member)                                             \
    static jni_type Get##Name##Field(JNIEnv *env, jobject object, jfieldID field) {             \
        return get(env, object, (Field *)field, type).member;                                   \
    }                                                                                           \
    static void Set##Name##Field(JNIEnv *env, jobject object, jfieldID field, jni_type value) { \
        set(env, object, (Field *)field, type, (jvalue){.member = value});                      \
    }
ACCESSOR_TYPES_AND(X, Object)
#undef X

void jni_install_fields(JniTable *table) {
#define X(Name, ...)                                           \
    table->GetStatic##Name##Field = INSTALL(Get##Name##Field); \
    table->SetStatic##Name##Field = INSTALL(Set##Name##Field);
    ACCESSOR_TYPES_AND(X, Object)
#undef X
}
