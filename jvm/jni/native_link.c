// Binding native methods to functions: by the names of the JNI specification, or by RegisterNatives.
#include "jvm/classfile/names.h"
#include "jvm/jni/functions.h"
#include "jvm/linker/loader.h"
#include "jvm/linker/members.h"
#include "jvm/runtime/native_memory.h"
#include "jvm/runtime/strings.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_ESCAPE = sizeof "_0ffff" - 1 };

static unsigned next_unit(const uint8_t **text) {
    unsigned lead = *(*text)++;
    if (lead < 0x80)
        return lead;
    unsigned unit = (lead & 0x1f) << 6 | (*(*text)++ & 0x3f);
    return lead < 0xe0 ? unit : unit << 6 | (*(*text)++ & 0x3f);
}

// NULL if a part of the name starts with a digit that would read as an escape.
static char *mangle(char *cursor, const char *text, size_t size) {
    static const char escaped[] = "_;[";
    bool starts_part = true;
    for (const uint8_t *next = (const uint8_t *)text; cursor && next < (const uint8_t *)text + size;) {
        unsigned unit = next_unit(&next);
        const char *escape = unit && unit < 0x80 ? strchr(escaped, (int)unit) : NULL;
        if (starts_part && unit >= '0' && unit <= '3')
            return NULL;
        if (unit == '/' || (unit < 0x80 && isalnum(unit)))
            *cursor++ = (char)(unit == '/' ? '_' : unit);
        else if (escape)
            cursor += sprintf(cursor, "_%d", (int)(escape - escaped) + 1);
        else
            cursor += sprintf(cursor, "_0%04x", unit);
        starts_part = unit == '/';
    }
    if (cursor)
        *cursor = '\0';
    return cursor;
}

static char *append(char *cursor, const char *text) {
    return cursor ? stpcpy(cursor, text) : NULL;
}

static bool write_name(char *name, const Method *method, bool with_parameters) {
    const Symbol *class_name = method->holder->name;
    const char *parameters = method->descriptor->text + 1;
    char *cursor = mangle(append(name, "Java_"), class_name->text, class_name->length);
    cursor = mangle(append(cursor, "_"), method->name->text, method->name->length);
    if (with_parameters)
        cursor = mangle(append(cursor, "__"), parameters, strcspn(parameters, ")"));
    return cursor != NULL;
}

static void *find_in_libjava(UNUSED JavaThread *thread, const Class *holder, const char *name) {
    return class_is_boot(holder) ? jni_libjava_function(name) : NULL;
}

static void *find_in_loaded_libraries(JavaThread *thread, const Class *holder, const char *name) {
    Ref string = string_from_utf8(thread, name);
    if (!string)
        return NULL;
    Value address = CALL(thread, LOADED_METHOD(ClassLoader, findNative),
                         value_ref(class_loader_object(holder)), value_ref(string));
    return thread->exception ? NULL : (void *)address.l;
}

static void *find_by_name(JavaThread *thread, const Method *method, char *name,
                          void *(*find)(JavaThread *, const Class *, const char *)) {
    void *function = write_name(name, method, false) ? find(thread, method->holder, name) : NULL;
    if (!function && !thread->exception && write_name(name, method, true))
        function = find(thread, method->holder, name);
    return function;
}

void *jni_link(JavaThread *thread, Method *method) {
    size_t text_size = method->holder->name->length + method->name->length + method->descriptor->length;
    char *name = native_allocate(thread, sizeof "Java____" + LONGEST_ESCAPE * text_size);
    if (!name)
        return NULL;
    void *function = find_by_name(thread, method, name, find_in_libjava);
    if (!function)
        function = find_by_name(thread, method, name, find_in_loaded_libraries);
    free(name);
    if (function)
        method->native_function = function;
    else if (!thread->exception)
        THROW(thread, UnsatisfiedLinkError, "'%s'", names_method(method).text);
    return function;
}

static bool register_native(JavaThread *thread, const Class *class, const JNINativeMethod *row) {
    Method *method = class_lookup_method_named(class, row->name, row->signature);
    if (!method)
        THROW(thread, NoSuchMethodError, "Method '%s.%s%s' name or signature does not match",
              names_class(class).text, row->name, row->signature);
    else if (!(method->access & JVM_ACC_NATIVE))
        THROW(thread, NoSuchMethodError, "Method '%s' is not declared as native", names_method(method).text);
    else
        method->native_function = row->fnPtr;
    return method && (method->access & JVM_ACC_NATIVE);
}

static jint RegisterNatives(JNIEnv *env, jclass class, const JNINativeMethod *rows, jint count) {
    ENTER_JVM(env);
    for (jint i = 0; i < count; i++)
        if (!register_native(thread, jni_class(class), &rows[i]))
            return JNI_ERR;
    return JNI_OK;
}

static jint UnregisterNatives(JNIEnv *env, jclass mirror) {
    ENTER_JVM(env);
    Class *class = jni_class(mirror);
    for (unsigned i = 0; i < class->method_count; i++)
        if (class->methods[i].access & JVM_ACC_NATIVE)
            class->methods[i].native_function = NULL;
    return JNI_OK;
}

void jni_install_registration(JniTable *table) {
    INSTALL(RegisterNatives);
    INSTALL(UnregisterNatives);
}
