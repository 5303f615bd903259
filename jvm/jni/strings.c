// JNI's functions for strings. Native code always gets a copy of the characters.
#include "jvm/runtime/strings.h"
#include "jvm/jni/functions.h"
#include "jvm/runtime/native_memory.h"

static jstring NewString(JNIEnv *env, const jchar *units, jsize length) {
    ENTER_JVM(env);
    return jni_local(thread, string_from_utf16(thread, units, MAX(length, 0)));
}

static jstring NewStringUTF(JNIEnv *env, const char *text) {
    ENTER_JVM(env);
    return jni_local(thread, string_from_utf8(thread, text));
}

static jsize GetStringLength(JNIEnv *env, jstring string) {
    ENTER_JVM(env);
    return (jsize)string_view(jni_ref(string)).length;
}

static jsize GetStringUTFLength(JNIEnv *env, jstring string) {
    ENTER_JVM(env);
    size_t size = string_view_modified_utf8_size(string_view(jni_ref(string)));
    return (jsize)MIN(size, INT32_MAX);
}

// It ends with a NUL, which JNI does not promise but HotSpot provides.
static const jchar *GetStringChars(JNIEnv *env, jstring string, jboolean *is_copy) {
    ENTER_JVM(env);
    StringView view = string_view(jni_ref(string));
    jchar *units = native_allocate(thread, (view.length + 1) * sizeof *units);
    if (!units)
        return NULL;
    string_view_to_utf16(view, units);
    units[view.length] = 0;
    jni_report_copy(is_copy, true);
    return units;
}

static const char *GetStringUTFChars(JNIEnv *env, jstring string, jboolean *is_copy) {
    ENTER_JVM(env);
    jni_report_copy(is_copy, true);
    return string_to_modified_utf8(thread, jni_ref(string));
}

static void ReleaseStringChars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *units) {
    free((void *)units);
}

static void ReleaseStringUTFChars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text) {
    free((void *)text);
}

static bool find_region(JavaThread *thread, jstring string, jsize start, jsize length, StringView *region) {
    StringView view = string_view(jni_ref(string));
    if (start < 0 || length < 0 || (int64_t)start + length > view.length) {
        THROW(thread, StringIndexOutOfBoundsException, NULL);
        return false;
    }
    *region = string_view_part(view, start, length);
    return true;
}

static void GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize length, jchar *buffer) {
    ENTER_JVM(env);
    StringView region;
    if (find_region(thread, string, start, length, &region))
        string_view_to_utf16(region, buffer);
}

static void GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize length, char *buffer) {
    ENTER_JVM(env);
    StringView region;
    if (find_region(thread, string, start, length, &region) && buffer)
        string_view_to_modified_utf8(region, buffer);
}

void jni_install_strings(JniTable *table) {
    INSTALL(NewString);
    INSTALL(NewStringUTF);
    INSTALL(GetStringLength);
    INSTALL(GetStringUTFLength);
    table->GetStringCritical = INSTALL(GetStringChars);
    table->ReleaseStringCritical = INSTALL(ReleaseStringChars);
    INSTALL(GetStringUTFChars);
    INSTALL(ReleaseStringUTFChars);
    INSTALL(GetStringRegion);
    INSTALL(GetStringUTFRegion);
}
