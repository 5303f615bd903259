// What the command line tells the JDK: system properties, the JVM's arguments and the status of assertions.
#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/jni/entry.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/loader.h"
#include "jvm/options/options.h"
#include "jvm/runtime/native_memory.h"
#include "jvm/runtime/strings.h"
#include "kernel/files/file.h"
#include "kernel/libc/libc.h"

#include <stdio.h>
#include <string.h>

// Where Debian's OpenJDK looks for a user's libraries, after LD_LIBRARY_PATH.
#define LIBRARY_PATH                                                                                        \
    "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:" \
    "/usr/lib/jni:/lib:/usr/lib"

// Names and values by turns. Of two with one name, the later wins.
static Ref property_array(JavaThread *thread, const char *const (*defaults)[2], size_t default_count) {
    size_t count = 2 * (default_count + options.property_count);
    const char **texts = native_allocate(thread, count * sizeof *texts);
    if (!texts)
        return 0;
    memcpy(texts, defaults, default_count * sizeof *defaults);
    for (size_t i = 0; i < options.property_count; i++) {
        texts[2 * (default_count + i)] = options.properties[i].name;
        texts[2 * (default_count + i) + 1] = options.properties[i].value;
    }
    Ref array = string_array_from_utf8(thread, texts, count);
    free(texts);
    return array;
}

JVM_FUNCTION(jobjectArray, JVM_GetProperties, JNIEnv *env) {
    char *(*get_variable)(const char *) = libc_symbol("getenv");
    const char *user_path = get_variable("LD_LIBRARY_PATH");
    char boot_path[PATH_SIZE], library_path[2 * PATH_SIZE], direct_limit[sizeof "-9223372036854775808"];
    snprintf(boot_path, sizeof boot_path, "%s/lib", options.java_home);
    snprintf(library_path, sizeof library_path, "%s%s" LIBRARY_PATH, user_path ?: "", user_path ? ":" : "");
    snprintf(direct_limit, sizeof direct_limit, "%lld",
             options.is_set.max_direct_memory_size ? (long long)options.max_direct_memory_size : -1);
    const char *const defaults[][2] = {
        {"java.vm.specification.name", "Java Virtual Machine Specification"},
        {"java.vm.specification.vendor", "Oracle Corporation"},
        {"java.vm.specification.version", "17"},
        {"java.vm.name", "Ibrik 64-Bit VM"},
        {"java.vm.vendor", "Ibrik"},
        {"java.vm.version", "17-ibrik"},
        {"java.vm.info", options.interpret_only ? "interpreted mode" : "mixed mode"},
        {"jdk.debug", "release"},
        {"java.home", options.java_home},
        {"sun.boot.library.path", boot_path},
        {"java.library.path", library_path},
        {"sun.java.launcher", "SUN_STANDARD"},
        {"sun.nio.MaxDirectMemorySize", direct_limit},
        {"sun.management.compiler", "Ibrik 64-Bit Compiler"}, // last, to be left out if there is none
    };
    ENTER_JVM(env);
    return jni_local(thread, property_array(thread, defaults, COUNT_OF(defaults) - options.interpret_only));
}

JVM_FUNCTION(jobjectArray, JVM_GetVmArguments, JNIEnv *env) {
    ENTER_JVM(env);
    const TextList *arguments = &options.vm_arguments;
    return jni_local(thread,
                     string_array_from_utf8(thread, (const char *const *)arguments->items, arguments->count));
}

// How closely the rule names the class: zero if it does not apply, and most if it names the class itself.
static size_t closeness(const AssertionRule *rule, const char *class_name) {
    size_t length = strlen(rule->name);
    if (!rule->is_package)
        return strcmp(rule->name, class_name) == 0 ? SIZE_MAX : 0;
    if (length == 0)
        return !strchr(class_name, '.');
    return strncmp(rule->name, class_name, length) == 0 && class_name[length] == '.' ? length : 0;
}

JVM_FUNCTION(jboolean, JVM_DesiredAssertionStatus, JNIEnv *env, UNUSED jclass unused, jclass mirror) {
    ENTER_JVM(env);
    const Class *class = jni_class(mirror);
    if (class_is_primitive(class) || class_is_array(class))
        return false;
    bool is_enabled = class_is_boot(class) ? options.system_assertions : options.user_assertions;
    size_t best = 1;
    for (size_t i = 0; i < options.assertion_rule_count; i++) {
        size_t found = closeness(&options.assertion_rules[i], names_class(class).text);
        if (found >= best) {
            best = found;
            is_enabled = options.assertion_rules[i].is_enabled;
        }
    }
    return is_enabled;
}

static bool store_rules(JavaThread *thread, Handle directives, bool of_packages, size_t names_offset,
                        size_t switches_offset) {
    const char **names = native_allocate(thread, options.assertion_rule_count * sizeof *names);
    if (!names)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < options.assertion_rule_count; i++)
        if (options.assertion_rules[i].is_package == of_packages)
            names[count++] = options.assertion_rules[i].name;
    Handle strings = handle_new(thread, string_array_from_utf8(thread, names, count));
    free(names);
    Ref switches = *strings ? allocate_array(thread, array_classes[TYPE_BOOLEAN], (int32_t)count) : 0;
    if (!switches)
        return false;
    bool *next = ARRAY_ELEMENTS(bool, switches);
    for (size_t i = 0; i < options.assertion_rule_count; i++)
        if (options.assertion_rules[i].is_package == of_packages)
            *next++ = options.assertion_rules[i].is_enabled;
    field_set_ref(*directives, names_offset, *strings);
    field_set_ref(*directives, switches_offset, switches);
    return true;
}

JVM_FUNCTION(jobject, JVM_AssertionStatusDirectives, JNIEnv *env, UNUSED jclass unused) {
    ENTER_JVM(env);
    Handle directives = handle_new(thread, KNOWN_INSTANCE(thread, AssertionStatusDirectives));
    if (!*directives ||
        !store_rules(thread, directives, false, OFFSET_OF(AssertionStatusDirectives, classes),
                     OFFSET_OF(AssertionStatusDirectives, classEnabled)) ||
        !store_rules(thread, directives, true, OFFSET_OF(AssertionStatusDirectives, packages),
                     OFFSET_OF(AssertionStatusDirectives, packageEnabled)))
        return NULL;
    KNOWN_FIELD(bool, *directives, AssertionStatusDirectives, deflt) = options.user_assertions;
    return jni_local(thread, *directives);
}
