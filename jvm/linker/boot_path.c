#include "jvm/linker/boot_path.h"

#include "jvm/heap/fatal.h"
#include "jvm/jni/native.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/module.h"
#include "jvm/options/options.h"
#include "kernel/files/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A directory or a jar.
typedef struct Entry {
    struct Entry *next;
    const char *module; // that it patches, or NULL if it is appended
    const char *path;
    void *jar;
} Entry;

// The interfaces of libjimage and libzip, whose headers the JDK does not install.
static int64_t (*image_find)(void *image, const char *module, const char *version, const char *name,
                             int64_t *size);
static int64_t (*image_read)(void *image, int64_t location, uint8_t *buffer, int64_t size);
static void *(*jar_find)(void *jar, const char *name, int32_t *size, int32_t *name_length);
static uint8_t (*jar_read)(void *jar, void *member, uint8_t *buffer, char *name);

static void *image;
static char image_path[PATH_SIZE];
static Entry *entries, **last_link = &entries;

static void *open_jar(const char *path) {
    void *(*jar_open)(const char *path, char **error) = jni_jdk_function("zip", "ZIP_Open");
    jar_find = jni_jdk_function("zip", "ZIP_FindEntry");
    jar_read = jni_jdk_function("zip", "ZIP_ReadEntry");
    char *error = NULL;
    return jar_open(path, &error);
}

// Like the class path, these skip whatever is missing or no jar.
static void add_entry(const char *module, const char *path) {
    struct stat attributes;
    if (file_status(path, &attributes) != STATUS_OK)
        return;
    void *jar = NULL;
    if (!S_ISDIR(attributes.st_mode) && !(jar = open_jar(path)))
        return;
    Entry *entry = malloc(sizeof(Entry));
    if (!entry)
        fatal_at_start("Out of memory for the boot class path");
    *entry = (Entry){.module = module, .path = path, .jar = jar};
    *last_link = entry;
    last_link = &entry->next;
}

// `text` is PATHS, or MODULE=PATHS for a patch.
static void add_entries(const char *text, bool is_patch) {
    char *rest = arena_copy(&boot_loader.arena, text, strlen(text) + 1);
    if (!rest)
        fatal_at_start("Out of memory for the boot class path");
    const char *module = is_patch ? strsep(&rest, "=") : NULL;
    while (rest)
        add_entry(module, strsep(&rest, ":"));
}

void boot_path_start(JavaThread *thread, const char *java_home) {
    void *(*image_open)(const char *path, int32_t *error) = jni_jdk_function("jimage", "JIMAGE_Open");
    image_find = jni_jdk_function("jimage", "JIMAGE_FindResource");
    image_read = jni_jdk_function("jimage", "JIMAGE_GetResource");
    snprintf(image_path, sizeof(image_path), "%s/lib/modules", java_home);

    java_thread_enter_native(thread);
    int32_t error = 0;
    image = image_open(image_path, &error);
    if (!image)
        fatal_at_start("%s is missing, or is not a run-time image", image_path);
    for (size_t i = 0; i < options.patch_modules.count; i++)
        add_entries(options.patch_modules.items[i], true);
    if (options.boot_class_path)
        add_entries(options.boot_class_path, false);
    java_thread_leave_native(thread);
}

static Status allocate_contents(BootFile *file, uint32_t size) {
    file->size = size;
    file->contents = malloc((size_t)size + 1);
    return file->contents ? STATUS_OK : ENOMEM;
}

static Status read_from_image(const char *module, const char *name, BootFile *file) {
    int64_t size = 0;
    int64_t location = image_find(image, module, "17.0", name, &size);
    if (!location)
        return ENOENT;
    Status status = allocate_contents(file, size);
    if (status == STATUS_OK)
        image_read(image, location, file->contents, size);
    file->source = image_path;
    file->is_from_image = true;
    return status;
}

static Status read_from_jar(void *jar, const char *name, BootFile *file) {
    int32_t size = 0;
    int32_t name_length = 0;
    void *member = jar_find(jar, name, &size, &name_length);
    if (!member || name_length >= PATH_SIZE)
        return ENOENT;
    Status status = allocate_contents(file, size);
    char found_name[PATH_SIZE];
    if (status != STATUS_OK || jar_read(jar, member, file->contents, found_name))
        return status;
    free(file->contents);
    return EIO;
}

static Status read_from_directory(const char *directory, const char *name, BootFile *file) {
    char path[PATH_SIZE];
    if (snprintf(path, sizeof(path), "%s/%s", directory, name) >= (int)sizeof(path))
        return ENAMETOOLONG;
    size_t size = 0;
    Status status = file_read_whole(path, (char **)&file->contents, &size);
    file->size = size;
    return status;
}

// `module` is NULL for a class of the unnamed module.
static Status search(const char *module, const char *name, BootFile *file) {
    for (const Entry *entry = entries; entry; entry = entry->next) {
        if (module && entry->module ? strcmp(module, entry->module) != 0 : module != entry->module)
            continue;
        file->source = entry->path;
        Status status =
            entry->jar ? read_from_jar(entry->jar, name, file) : read_from_directory(entry->path, name, file);
        if (status == STATUS_OK || status == ENOMEM)
            return status;
    }
    return module ? read_from_image(module, name, file) : ENOENT;
}

static const char *module_of_class(const Symbol *class_name) {
    if (!modules_have_java_base)
        return module_java_base.name->text;
    const Module *module = module_of_boot_class(class_name);
    return module ? module->name->text : NULL;
}

bool boot_path_read(JavaThread *thread, const Symbol *class_name, BootFile *file) {
    const char *module = module_of_class(class_name);
    char name[PATH_SIZE];
    if ((!module && !entries) || class_name->length + sizeof(".class") > sizeof(name))
        return false;
    memcpy(mempcpy(name, class_name->text, class_name->length), ".class", sizeof(".class"));
    *file = (BootFile){0};
    java_thread_enter_native(thread);
    Status status = search(module, name, file);
    java_thread_leave_native(thread);
    return succeeded_or_out_of_memory(thread, status != ENOMEM) && status == STATUS_OK;
}
