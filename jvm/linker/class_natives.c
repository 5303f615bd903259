// The JVM_* functions through which libjava and libverify find and define classes.
#include "jvm/jni/entry.h"
#include "jvm/linker/access.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/load.h"
#include "jvm/runtime/strings.h"

// MethodHandleNatives.Constants
enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4, ACCESS_VM_ANNOTATIONS = 8 };

static jclass result(JavaThread *thread, Class *class, bool initialize) {
    return class && (!initialize || class_initialize(thread, class)) ? jni_local_mirror(thread, class) : NULL;
}

JVM_FUNCTION(jclass, JVM_FindPrimitiveClass, JNIEnv *env, const char *name) {
    ENTER_JVM(env);
    for (int type = 0; type < TYPE_COUNT; type++)
        if (primitive_classes[type] && symbol_equals(primitive_classes[type]->name, name))
            return jni_local_mirror(thread, primitive_classes[type]);
    THROW(thread, ClassNotFoundException, "%s", name);
    return NULL;
}

JVM_FUNCTION(jclass, JVM_FindClassFromBootLoader, JNIEnv *env, const char *name) {
    ENTER_JVM(env);
    SCOPED_SYMBOL symbol = or_out_of_memory(thread, symbol_from(name));
    return symbol ? jni_local_mirror(thread, class_load_boot_if_present(thread, symbol)) : NULL;
}

JVM_FUNCTION(jclass, JVM_FindClassFromCaller, JNIEnv *env, const char *name, jboolean initialize,
             jobject class_loader, jclass caller) {
    ENTER_JVM(env);
    Loader *loader = loader_of(thread, jni_ref(class_loader));
    Class *class = loader ? class_for_name(thread, loader, name) : NULL;
    if (class && caller && !class_check_package_access(thread, jni_class(caller), loader, class))
        return NULL;
    return result(thread, class, initialize);
}

JVM_FUNCTION(jclass, JVM_FindClassFromClass, JNIEnv *env, const char *name, jboolean initialize,
             jclass from) {
    ENTER_JVM(env);
    return result(thread, class_load_named(thread, jni_class(from)->loader, name), initialize);
}

JVM_FUNCTION(jclass, JVM_FindLoadedClass, JNIEnv *env, jobject class_loader, jstring binary_name) {
    ENTER_JVM(env);
    Loader *loader = loader_of(thread, jni_ref(class_loader));
    SCOPED_SYMBOL name = loader ? name_from_binary(thread, jni_ref(binary_name)) : NULL;
    return name ? jni_local_mirror(thread, class_find_loaded(loader, name)) : NULL;
}

JVM_FUNCTION(jclass, JVM_DefineClassWithSource, JNIEnv *env, const char *name, jobject class_loader,
             const jbyte *bytes, jsize length, jobject protection_domain, const char *source) {
    ENTER_JVM(env);
    ClassDefinition definition = {.name = name,
                                  .bytes = {(const uint8_t *)bytes, length},
                                  .protection_domain = jni_handle(protection_domain),
                                  .source = source};
    Loader *loader = loader_of(thread, jni_ref(class_loader));
    return loader ? jni_local_mirror(thread, class_define(thread, loader, &definition)) : NULL;
}

JVM_FUNCTION(jclass, JVM_LookupDefineClass, JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes,
             jsize length, jobject protection_domain, jboolean initialize, int flags, jobject class_data) {
    ENTER_JVM(env);
    Class *lookup_class = jni_class(lookup);
    ClassDefinition definition = {.name = name,
                                  .bytes = {(const uint8_t *)bytes, length},
                                  .protection_domain = jni_handle(protection_domain),
                                  .class_data = jni_handle(class_data),
                                  .source = "__JVM_LookupDefineClass__",
                                  .is_hidden = flags & HIDDEN_CLASS,
                                  .is_strong = flags & STRONG_LOADER_LINK,
                                  .is_privileged = flags & ACCESS_VM_ANNOTATIONS};
    if ((flags & NESTMATE_CLASS) && !(definition.nest_host = class_nest_host(thread, lookup_class)))
        return NULL;
    Class *class = class_define(thread, lookup_class->loader, &definition);
    return class && class_link(thread, class) ? result(thread, class, initialize) : NULL;
}
