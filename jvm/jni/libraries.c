// libjvm.so as native libraries see it, and the loading of those libraries.
#include "jvm/jni/functions.h"
#include "jvm/jni/native.h"
#include "jvm/options/options.h"
#include "jvm/runtime/exceptions.h"
#include "kernel/files/file.h"
#include "kernel/libc/libc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ERROR_SIZE = 512 };

extern const JvmExport *__start_jvm_exports[], *__stop_jvm_exports[]; // NOLINT(*reserved-identifier)

static JniTable functions;
const void *const jni_function_table = &functions;
static ElfLibrary *libjava;

static size_t export_count(void) {
    return __stop_jvm_exports - __start_jvm_exports;
}

static int compare_name_with_export(const void *name, const void *export) {
    return strcmp(name, (*(const JvmExport *const *)export)->name);
}

static int compare_exports(const void *first, const void *second) {
    return compare_name_with_export((*(const JvmExport *const *)first)->name, second);
}

static void *find_export(const char *name) {
    const JvmExport **found =
        bsearch(name, __start_jvm_exports, export_count(), sizeof(void *), compare_name_with_export);
    return found ? (*found)->function : NULL;
}

static ElfLibrary *open_jdk_library(const char *name) {
    char path[PATH_SIZE], error[ERROR_SIZE];
    snprintf(path, sizeof path, "%s/lib/lib%s.so", options.java_home, name);
    ElfLibrary *library = elf_open(path, error, sizeof error);
    if (!library) {
        system_print(2, "Error: cannot load the JDK's lib%s.so: %s\n", name, error);
        system_exit(1);
    }
    return library;
}

void *jni_jdk_function(const char *library, const char *name) {
    void *function = elf_symbol(open_jdk_library(library), name);
    if (!function) {
        system_print(2, "Error: the JDK's lib%s.so has no %s\n", library, name);
        system_exit(1);
    }
    return function;
}

void *jni_libjava_function(const char *name) {
    return elf_symbol(libjava, name);
}

void jni_start(void) {
    jni_install_arrays(&functions);
    jni_install_calls(&functions);
    jni_install_classes(&functions);
    jni_install_exceptions(&functions);
    jni_install_fields(&functions);
    jni_install_machine(&functions);
    jni_install_references(&functions);
    jni_install_registration(&functions);
    jni_install_strings(&functions);
    qsort(__start_jvm_exports, export_count(), sizeof(void *), compare_exports);
    elf_provide("libjvm.so", find_export);
    libjava = open_jdk_library("java");
}

JVM_FUNCTION(void *, JVM_LoadLibrary, const char *path, jboolean throws_on_failure) {
    char error[ERROR_SIZE];
    ElfLibrary *library = elf_open(path, error, sizeof error);
    if (!library && throws_on_failure) {
        ENTER_JVM(jni_env(java_thread_current()));
        THROW(thread, UnsatisfiedLinkError, "%s: %s", path, error);
    }
    return library;
}

JVM_FUNCTION(void, JVM_UnloadLibrary, void *library) {
    elf_close(library);
}

// `library` may also be RTLD_DEFAULT, or come from dlopen.
JVM_FUNCTION(void *, JVM_FindLibraryEntry, void *library, const char *name) {
    void *(*find)(void *, const char *) = libc_symbol("dlsym");
    return find(library, name);
}
