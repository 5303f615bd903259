// The native methods through which java.lang.Module and BootLoader tell the JVM about modules. Their callers
// in the JDK have checked all but whether a module or a package exists already.
#include "jvm/linker/module.h"

#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/load.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/strings.h"

#include <stdlib.h>
#include <string.h>

static Module *module_of(JavaThread *thread, Ref object) {
    Module *module = KNOWN_FIELD(Module *, object, Module, record);
    if (module)
        return module;
    if (GET_REF(object, Module, name)) {
        THROW(thread, IllegalArgumentException, "module is not defined");
        return NULL;
    }
    Loader *loader = loader_of(thread, GET_REF(object, Module, loader));
    return loader ? loader->unnamed_module : NULL;
}

// Under linker_lock. The boot loader has classes before Java has made their modules.
static void give_object(Module *module, Ref object) {
    root_set(module->object, object);
    for (Loader *loader = loaders; loader; loader = loader->next)
        for (Class *class = loader->classes; class; class = class->next_in_loader)
            if (class_module(class) == module)
                mirror_set_module(class);
}

typedef struct {
    Loader *loader;
    Symbol *name, **packages;
    size_t package_count;
    char *version, *location;
} Declaration;

static void declaration_destroy(Declaration *declaration) {
    for (size_t i = 0; i < declaration->package_count; i++)
        symbol_release(declaration->packages[i]);
    symbol_release(declaration->name);
    free(declaration->packages);
    free(declaration->version);
    free(declaration->location);
}

static bool check_package_name(JavaThread *thread, const Loader *loader, const Symbol *name) {
    if (loader->is_trusted || strncmp(name->text, "java", 4) != 0 || (name->text[4] && name->text[4] != '/'))
        return true;
    THROW(thread, IllegalArgumentException,
          "Class loader (instance of): %s tried to define prohibited package name: %s",
          names_class(ref_class(*loader->object)).text, names_dotted(name->text).text);
    return false;
}

static bool read_packages(JavaThread *thread, Declaration *declaration, Ref names) {
    size_t count = names ? array_length(names) : 0;
    declaration->packages = or_out_of_memory(thread, malloc((count + 1) * sizeof(Symbol *)));
    if (!declaration->packages)
        return false;
    for (size_t i = 0; i < count; i++) {
        Symbol *name = name_from_binary(thread, array_get_ref(names, i));
        if (!name)
            return false;
        declaration->packages[declaration->package_count++] = name;
        if (!check_package_name(thread, declaration->loader, name))
            return false;
    }
    return true;
}

// Nothing in it collects unless it fails.
static bool read_declaration(JavaThread *thread, Declaration *declaration, Ref object, Ref version,
                             Ref location, Ref packages) {
    return (declaration->loader = loader_of(thread, GET_REF(object, Module, loader))) &&
           (declaration->name = string_to_symbol(thread, GET_REF(object, Module, name))) &&
           (!version || (declaration->version = string_to_utf8(thread, version))) &&
           (!location || (declaration->location = string_to_utf8(thread, location))) &&
           read_packages(thread, declaration, packages);
}

static bool is_first_java_base(const Declaration *declaration) {
    return declaration->loader == &boot_loader && declaration->name == module_java_base.name &&
           !modules_have_java_base;
}

static bool is_defined(const Declaration *declaration) {
    for (Module *module = declaration->loader->modules; module; module = module->next)
        if (module->name == declaration->name)
            return true;
    return false;
}

static Package *find_taken_package(const Declaration *declaration) {
    Package *taken = NULL;
    for (size_t i = 0; i < declaration->package_count && !taken; i++)
        taken = address_map_get(&declaration->loader->packages, declaration->packages[i]);
    return taken;
}

// Under linker_lock. False when memory has run out.
static bool install(Declaration *declaration, Ref object, bool is_open) {
    Loader *loader = declaration->loader;
    Module *module = &module_java_base;
    if (is_first_java_base(declaration)) {
        give_object(module, object);
        modules_have_java_base = true;
    } else {
        module = module_create(loader, object);
        if (!module)
            return false;
        module->name = symbol_retain(declaration->name);
    }
    module->is_open = is_open;
    module->version = declaration->version;
    module->location = declaration->location;
    declaration->version = declaration->location = NULL;
    KNOWN_FIELD(Module *, object, Module, record) = module;
    for (size_t i = 0; i < declaration->package_count; i++) {
        Symbol *name = declaration->packages[i];
        if (!address_map_get(&loader->packages, name) && !package_create(loader, name, module))
            return false;
    }
    return true;
}

static void throw_taken(JavaThread *thread, const Declaration *declaration, const Package *taken) {
    if (taken->module->name)
        THROW(thread, IllegalStateException,
              "Package %s for module %s is already in another module, %s, defined to the class loader",
              taken->name->text, declaration->name->text, taken->module->name->text);
    else
        THROW(thread, IllegalStateException,
              "Package %s for module %s is already in the unnamed module defined to the class loader",
              taken->name->text, declaration->name->text);
}

static void define(JavaThread *thread, Declaration *declaration, Ref object, bool is_open) {
    spin_lock(&linker_lock);
    bool is_first = is_first_java_base(declaration);
    bool is_duplicate = !is_first && is_defined(declaration);
    Package *taken = is_first ? NULL : find_taken_package(declaration);
    bool is_installed = !is_duplicate && !taken && install(declaration, object, is_open);
    spin_unlock(&linker_lock);
    if (is_duplicate)
        THROW(thread, IllegalStateException, "Module %s is already defined", declaration->name->text);
    else if (taken)
        throw_taken(thread, declaration, taken);
    else
        succeeded_or_out_of_memory(thread, is_installed);
}

static Value define_module(JavaThread *thread, Value *arguments) {
    Declaration declaration = {0};
    if (read_declaration(thread, &declaration, arguments[0].ref, arguments[2].ref, arguments[3].ref,
                         arguments[4].ref))
        define(thread, &declaration, arguments[0].ref, arguments[1].i);
    declaration_destroy(&declaration);
    return VALUE_VOID;
}

static void add_to_set(JavaThread *thread, ModuleSet *set, Ref object) {
    Module *module = module_of(thread, object);
    if (!module)
        return;
    spin_lock(&linker_lock);
    bool succeeded = module_set_add(set, module);
    spin_unlock(&linker_lock);
    succeeded_or_out_of_memory(thread, succeeded);
}

static Value add_reads(JavaThread *thread, Value *arguments) {
    Module *module = module_of(thread, arguments[0].ref);
    if (module && arguments[1].ref)
        add_to_set(thread, &module->reads, arguments[1].ref);
    else if (module)
        module->reads_all_unnamed = true;
    return VALUE_VOID;
}

// From a module and a package's name. NULL with no exception if the module exports everything anyway.
static Package *package_to_export(JavaThread *thread, const Value *arguments) {
    Module *module = module_of(thread, arguments[0].ref);
    if (!module || !module->name || module->is_open)
        return NULL;
    SCOPED_SYMBOL name = name_from_binary(thread, arguments[1].ref);
    if (!name)
        return NULL;
    spin_lock(&linker_lock);
    Package *package = address_map_get(&module->loader->packages, name);
    spin_unlock(&linker_lock);
    if (package && package->module == module)
        return package;
    THROW(thread, IllegalArgumentException, "Package %s not found in module %s", name->text,
          module->name->text);
    return NULL;
}

static Value add_exports(JavaThread *thread, Value *arguments) {
    Package *package = package_to_export(thread, arguments);
    if (package)
        add_to_set(thread, &package->exported_to, arguments[2].ref);
    return VALUE_VOID;
}

static Value add_exports_to_all(JavaThread *thread, Value *arguments) {
    Package *package = package_to_export(thread, arguments);
    if (package)
        package->is_exported = true;
    return VALUE_VOID;
}

static Value add_exports_to_all_unnamed(JavaThread *thread, Value *arguments) {
    Package *package = package_to_export(thread, arguments);
    if (package)
        package->is_exported_to_unnamed = true;
    return VALUE_VOID;
}

static Value set_boot_unnamed_module(JavaThread *thread UNUSED, Value *arguments) {
    spin_lock(&linker_lock);
    give_object(boot_loader.unnamed_module, arguments[0].ref);
    spin_unlock(&linker_lock);
    return VALUE_VOID;
}

static Value get_system_package_location(JavaThread *thread, Value *arguments) {
    SCOPED_SYMBOL name = string_to_symbol(thread, arguments[0].ref);
    Package *package = name ? package_find(&boot_loader, name->text, name->length) : NULL;
    if (!package || !package->boot_source)
        return value_ref(0);
    return value_ref(string_from_utf8(thread, package->module->location ?: package->boot_source));
}

static Value get_system_package_names(JavaThread *thread, Value *arguments UNUSED) {
    size_t count = 0;
    spin_lock(&linker_lock);
    const char **names = malloc(boot_loader.packages.count * sizeof(char *));
    FOR_EACH_SLOT(slot, &boot_loader.packages) {
        const Package *package = slot->value;
        if (names && package->name->length && package->boot_source)
            names[count++] = package->name->text;
    }
    spin_unlock(&linker_lock);
    Ref array = or_out_of_memory(thread, names) ? string_array_from_utf8(thread, names, count) : 0;
    free(names);
    return value_ref(array);
}

static const Builtin module_builtins[] = {
    {"defineModule0", "(" J_MODULE "Z" J_STRING J_STRING "[" J_OBJECT ")V", define_module},
    {"addReads0", "(" J_MODULE J_MODULE ")V", add_reads},
    {"addExports0", "(" J_MODULE J_STRING J_MODULE ")V", add_exports},
    {"addExportsToAll0", "(" J_MODULE J_STRING ")V", add_exports_to_all},
    {"addExportsToAllUnnamed0", "(" J_MODULE J_STRING ")V", add_exports_to_all_unnamed},
    {0},
};

static const Builtin boot_loader_builtins[] = {
    {"setBootLoaderUnnamedModule0", "(" J_MODULE ")V", set_boot_unnamed_module},
    {"getSystemPackageLocation", "(" J_STRING ")" J_STRING, get_system_package_location},
    {"getSystemPackageNames", "()[" J_STRING, get_system_package_names},
    {0},
};

void module_natives_start(void) {
    builtins_register("java/lang/Module", module_builtins);
    builtins_register("jdk/internal/loader/BootLoader", boot_loader_builtins);
}
