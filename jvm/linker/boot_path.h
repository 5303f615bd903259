// Where the boot loader finds class files: --patch-module, the run-time image, and -Xbootclasspath/a.
#pragma once

#include "jvm/classfile/class.h"

typedef struct {
    uint8_t *contents; // the caller frees it
    uint32_t size;
    const char *source; // lives for ever
    bool is_from_image;
} BootFile;

void boot_path_start(JavaThread *thread, const char *java_home);

// False if there is no such class, or with OutOfMemoryError pending. A safepoint.
bool boot_path_read(JavaThread *thread, const Symbol *class_name, BootFile *file);
