// Modules and run-time packages (JVMS 5.3.6). They live in their loader's arena, and linker_lock guards what
// changes in them. Nothing here collects.
#pragma once

#include "jvm/linker/loader.h"

// Each member maps to itself. They are not kept alive: unloading removes them.
typedef AddressMap ModuleSet;

typedef struct Module {
    Symbol *name;             // NULL for an unnamed module
    char *version, *location; // may be NULL
    Loader *loader;
    Ref *object; // the java.lang.Module; null for the boot loader's until Java has made it
    bool is_open, reads_all_unnamed;
    ModuleSet reads;
    struct Module *next; // of the same loader
} Module;

typedef struct Package {
    Symbol *name; // internal; empty for the unnamed package
    Module *module;
    bool is_exported, is_exported_to_unnamed;
    ModuleSet exported_to;
    const char *boot_source; // where the boot loader found one of its classes, or NULL if it has not
} Package;

extern Module module_java_base;

// An array class is in its element's package, and a primitive class in java.lang.
static inline Module *class_module(const Class *class) {
    return class->package->module;
}

// The package of the class with this name, which is made if need be. NULL when memory has run out.
Package *package_of_class_name(Loader *loader, const char *class_name);
// NULL if the loader has no such package.
Package *package_find(Loader *loader, const char *name, size_t length);

// The named module of the boot loader that has the package of a class with this name, or NULL.
Module *module_of_boot_class(const Symbol *class_name);

bool module_reads(const Module *module, const Module *other);
bool package_is_exported_to(const Package *package, const Module *module);

// For the rest of the linker.

// Registers the native methods of Module and BootLoader.
void module_natives_start(void);
void modules_start(void);
// Until then, every class of the boot loader is in java.base.
extern bool modules_have_java_base;
// Under linker_lock. These return NULL or false when memory has run out.
Module *module_create(Loader *loader, Ref object);
bool module_create_unnamed(Loader *loader, Ref object);
Package *package_create(Loader *loader, Symbol *name, Module *module);
bool module_set_add(ModuleSet *set, Module *module);

// In the stopped world.
void modules_forget_dying(void);
void modules_destroy(Loader *loader);
