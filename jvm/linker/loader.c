#include "jvm/linker/loader.h"

#include "jvm/heap/marking.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/mirror.h"
#include "jvm/linker/module.h"
#include "jvm/linker/subtype.h"

#include <stdlib.h>

static const Ref null_object;

SpinLock linker_lock;
Loader boot_loader = {.is_permanent = true, .is_trusted = true, .host = &boot_loader, .object = &null_object};
Loader *loaders = &boot_loader;
ClassCounts class_counts;

static bool is_being_traced(void) {
    return barrier_guards_weak() || marking_is_active;
}

// A trace that runs beside the program looks at no object made since it began, so it might miss the loader.
static void enlist(Loader *loader) {
    loader->is_marked = is_being_traced();
    loader->next = loaders;
    __atomic_store_n(&loaders, loader, __ATOMIC_RELEASE); // partner: a concurrent collector
}

// Under linker_lock.
static Loader *create_for(Ref class_loader) {
    Loader *loader = calloc(1, sizeof(Loader));
    if (!loader)
        return NULL;
    loader->host = loader;
    loader->is_trusted = ref_class(class_loader) == LOADED_CLASS(PlatformClassLoader);
    loader->is_permanent = loader->is_trusted || ref_class(class_loader) == LOADED_CLASS(AppClassLoader);
    loader->object = root_add(&loader->roots, class_loader);
    if (!loader->object ||
        !module_create_unnamed(loader, GET_REF(class_loader, ClassLoader, unnamedModule))) {
        root_table_destroy(&loader->roots);
        arena_destroy(&loader->arena);
        free(loader);
        return NULL;
    }
    enlist(loader);
    // Partner: the unlocked read in loader_of.
    __atomic_store_n(&KNOWN_FIELD(Loader *, class_loader, ClassLoader, record), loader, __ATOMIC_RELEASE);
    return loader;
}

Loader *loader_of(JavaThread *thread, Ref class_loader) {
    Loader *loader = class_loader ? loader_of_object(class_loader) : &boot_loader;
    if (loader)
        return loader;
    spin_lock(&linker_lock);
    loader = loader_of_object(class_loader) ?: create_for(class_loader);
    spin_unlock(&linker_lock);
    return or_out_of_memory(thread, loader);
}

Loader *loader_create_hidden(JavaThread *thread, Loader *host) {
    Loader *loader = or_out_of_memory(thread, calloc(1, sizeof(Loader)));
    if (!loader)
        return NULL;
    // The mirror's classLoader field will keep the host, and so the host's root, alive.
    *loader =
        (Loader){.is_permanent = true, .is_trusted = host->is_trusted, .host = host, .object = host->object};
    spin_lock(&linker_lock);
    enlist(loader);
    spin_unlock(&linker_lock);
    return loader;
}

static void log_root(UNUSED RootVisitor *visitor, Ref *slot) {
    satb_log(*slot);
}

// A trace that is under way began with this loader among its roots.
void loader_allow_unloading(Loader *loader) {
    if (satb_is_on)
        root_table_visit_running(&loader->roots, &(RootVisitor){.reference = log_root});
    if (is_being_traced())
        loader->is_marked = true;
    __atomic_store_n(&loader->is_permanent, false, __ATOMIC_RELEASE); // partner: a concurrent unloading
}

void loader_add_class(Class *class) {
    class->next_in_loader = class->loader->classes;
    class->loader->classes = class;
    if (class->pool.count)
        class_counts.loaded++;
    // Under the lock, so that a module which gets its object just now does not miss the class.
    mirror_set_module(class);
}

// Under linker_lock.
static bool add_dependency(Loader *loader, const Class *class) {
    AddressMap *known = &loader->dependencies;
    return address_map_get(known, class->loader) || (root_add(&loader->roots, class_mirror(class)) &&
                                                     address_map_put(known, class->loader, class->loader));
}

bool loader_depend_on(JavaThread *thread, Loader *loader, const Class *class) {
    if (class->loader == loader || class->loader->is_permanent)
        return true;
    spin_lock(&linker_lock);
    bool succeeded = add_dependency(loader, class);
    spin_unlock(&linker_lock);
    return succeeded_or_out_of_memory(thread, succeeded);
}

void *loader_allocate(JavaThread *thread, Loader *loader, size_t size) {
    return or_out_of_memory(thread, arena_allocate(&loader->arena, size));
}

Ref *loader_add_root(JavaThread *thread, Loader *loader, Ref value) {
    return or_out_of_memory(thread, root_add(&loader->roots, value));
}
