// The -XX flags, for HotSpotDiagnosticMXBean.getVMOption. None can be changed once the JVM runs.
#include "jvm/jdk/management/management.h"
#include "jvm/options/flag_rows.h"
#include "jvm/runtime/strings.h"

#include <stdlib.h>
#include <string.h>

struct FlagValue {
    jstring name; // NULL if there is no such flag
    jvalue value;
    enum { VALUE_BOOLEAN = 1, VALUE_STRING, VALUE_LONG, VALUE_DOUBLE } type;
    enum { ORIGIN_DEFAULT = 1, ORIGIN_COMMAND_LINE } origin;
    unsigned is_writeable : 1, is_external : 1;
    void *reserved[2];
};

static size_t row_count(const FlagRow *rows) {
    size_t count = 0;
    while (rows[count].name)
        count++;
    return count;
}

size_t management_flag_count(void) {
    return row_count(options_flags) + row_count(options_collectors);
}

// The collectors follow the other flags.
static const FlagRow *row_at(size_t index) {
    size_t first_collector = row_count(options_flags);
    return index < first_collector ? &options_flags[index] : &options_collectors[index - first_collector];
}

static FlagValue value_of_flag(JavaThread *thread, const FlagRow *row) {
    const void *field = options_flag_field(&options, row);
    FlagValue flag = {.type = VALUE_LONG};
    if (row->type == FLAG_BOOLEAN)
        flag = (FlagValue){.type = VALUE_BOOLEAN, .value.z = *(const bool *)field};
    else if (row->type == FLAG_REAL)
        flag = (FlagValue){.type = VALUE_DOUBLE, .value.d = *(const double *)field};
    else if (row->type == FLAG_TEXT)
        flag =
            (FlagValue){.type = VALUE_STRING,
                        .value.l = jni_local(thread, string_from_utf8(thread, *(const char *const *)field))};
    else
        flag.value.j = *(const jlong *)field;
    flag.origin = options_flag_is_set(&options, row) ? ORIGIN_COMMAND_LINE : ORIGIN_DEFAULT;
    return flag;
}

static FlagValue value_of_collector(const FlagRow *row) {
    bool is_chosen = row == &options_collectors[options.collector];
    return (FlagValue){.type = VALUE_BOOLEAN,
                       .value.z = is_chosen,
                       .origin =
                           is_chosen && options.is_set.collector ? ORIGIN_COMMAND_LINE : ORIGIN_DEFAULT};
}

static FlagValue describe(JavaThread *thread, size_t index) {
    const FlagRow *row = row_at(index);
    FlagValue flag = index < row_count(options_flags) ? value_of_flag(thread, row) : value_of_collector(row);
    flag.name = jni_local(thread, natives_interned(thread, row->name));
    flag.is_external = true;
    return flag;
}

// These are no choice here, but libraries ask for them to estimate the sizes of objects.
static FlagValue describe_layout(const char *name) {
    if (strcmp(name, "UseCompressedOops") == 0)
        return (FlagValue){
            .type = VALUE_BOOLEAN, .value.z = sizeof(Ref) < sizeof(void *), .origin = ORIGIN_DEFAULT};
    if (strcmp(name, "ObjectAlignmentInBytes") == 0)
        return (FlagValue){.type = VALUE_LONG, .value.j = OBJECT_ALIGNMENT, .origin = ORIGIN_DEFAULT};
    return (FlagValue){0};
}

static FlagValue describe_named(JavaThread *thread, Ref string) {
    char *name = natives_require(thread, string) ? string_to_utf8(thread, string) : NULL;
    FlagValue flag = name ? describe_layout(name) : (FlagValue){0};
    if (flag.type)
        flag.name = jni_local(thread, string);
    for (size_t i = 0; name && i < management_flag_count(); i++)
        if (strcmp(row_at(i)->name, name) == 0)
            flag = describe(thread, i);
    free(name);
    return flag;
}

static jint GetVMGlobals(JNIEnv *env, jobjectArray names, FlagValue *values, jint count) {
    ENTER_JVM(env);
    jint available = names ? array_length(jni_ref(names)) : (jint)management_flag_count(), found = 0;
    for (jint i = 0; i < MIN(count, available) && !thread->exception; i++) {
        values[i] = names ? describe_named(thread, array_get_ref(jni_ref(names), i)) : describe(thread, i);
        found += values[i].name != NULL;
    }
    return thread->exception ? 0 : found;
}

static jobjectArray GetVMGlobalNames(JNIEnv *env) {
    ENTER_JVM(env);
    Handle names =
        handle_new(thread, natives_new_array(thread, LOADED_CLASS(String), (int32_t)management_flag_count()));
    for (size_t i = 0; *names && i < management_flag_count(); i++)
        SET_ELEMENT(*names, i, natives_interned(thread, row_at(i)->name));
    return jni_local(thread, *names);
}

void management_install_flags(ManagementTable *table) {
    INSTALL(GetVMGlobals);
    INSTALL(GetVMGlobalNames);
}
