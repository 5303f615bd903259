#include "jvm/linker/module.h"

#include "jvm/heap/fatal.h"
#include "jvm/linker/failure.h"

#include <stdlib.h>
#include <string.h>

Module module_java_base;
bool modules_have_java_base;

static bool adopt(Loader *loader, Module *module, Ref object) {
    module->object = root_add(&loader->roots, object);
    if (!module->object)
        return false;
    module->loader = loader;
    module->next = loader->modules;
    loader->modules = module;
    return true;
}

Module *module_create(Loader *loader, Ref object) {
    Module *module = ARENA_NEW(&loader->arena, Module, 1);
    return module && adopt(loader, module, object) ? module : NULL;
}

bool module_create_unnamed(Loader *loader, Ref object) {
    loader->unnamed_module = module_create(loader, object);
    return loader->unnamed_module;
}

void modules_start(void) {
    module_java_base.name = symbol_from("java.base");
    if (!module_java_base.name || !adopt(&boot_loader, &module_java_base, 0) ||
        !module_create_unnamed(&boot_loader, 0))
        fatal_at_start("Out of memory for java.base");
}

Package *package_create(Loader *loader, Symbol *name, Module *module) {
    Package *package = ARENA_NEW(&loader->arena, Package, 1);
    if (!package || !address_map_put(&loader->packages, name, package))
        return NULL;
    package->name = symbol_retain(name);
    package->module = module;
    return package;
}

Package *package_of_class_name(Loader *loader, const char *class_name) {
    const char *slash = strrchr(class_name, '/');
    SCOPED_SYMBOL name = symbol_intern(class_name, slash ? slash - class_name : 0);
    if (!name)
        return NULL;
    spin_lock(&linker_lock);
    bool is_early = loader == &boot_loader && !modules_have_java_base;
    Package *package =
        address_map_get(&loader->packages, name)
            ?: package_create(loader, name, is_early ? &module_java_base : loader->unnamed_module);
    spin_unlock(&linker_lock);
    return package;
}

Package *package_find(Loader *loader, const char *name, size_t length) {
    SCOPED_SYMBOL symbol = symbol_intern(name, length);
    spin_lock(&linker_lock);
    Package *package = address_map_get(&loader->packages, symbol);
    spin_unlock(&linker_lock);
    return package;
}

Module *module_of_boot_class(const Symbol *class_name) {
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    Package *package = slash ? package_find(&boot_loader, class_name->text, slash - class_name->text) : NULL;
    return package && package->module->name ? package->module : NULL;
}

static bool set_contains(const ModuleSet *set, const Module *module) {
    SPIN_GUARD(&linker_lock);
    return address_map_get(set, module);
}

bool module_set_add(ModuleSet *set, Module *module) {
    return address_map_put(set, module, module);
}

bool module_reads(const Module *module, const Module *other) {
    return module == other || !module->name || other == &module_java_base ||
           (!other->name && module->reads_all_unnamed) || set_contains(&module->reads, other);
}

bool package_is_exported_to(const Package *package, const Module *module) {
    const Module *owner = package->module;
    return owner == module || !owner->name || owner->is_open || package->is_exported ||
           (!module->name && package->is_exported_to_unnamed) || set_contains(&package->exported_to, module);
}

static void set_forget_dying(ModuleSet *set) {
    bool has_dying = false;
    FOR_EACH_SLOT(slot, set) {
        if (((Module *)slot->key)->loader->is_dying) {
            slot->value = NULL;
            has_dying = true;
        }
    }
    if (has_dying)
        address_map_remove_null_values(set);
}

void modules_forget_dying(void) {
    for (Loader *loader = loaders; loader; loader = loader->next) {
        for (Module *module = loader->modules; module; module = module->next)
            set_forget_dying(&module->reads);
        FOR_EACH_SLOT(slot, &loader->packages) {
            set_forget_dying(&((Package *)slot->value)->exported_to);
        }
    }
}

void modules_destroy(Loader *loader) {
    for (Module *module = loader->modules; module; module = module->next) {
        address_map_destroy(&module->reads);
        free(module->version);
        free(module->location);
        symbol_release(module->name);
    }
    FOR_EACH_SLOT(slot, &loader->packages) {
        address_map_destroy(&((Package *)slot->value)->exported_to);
        symbol_release(slot->key);
    }
    address_map_destroy(&loader->packages);
}
