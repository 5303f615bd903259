// Loaders: the owners of classes and of all their metadata, which lives and dies with them.
//
// There is one for the boot loader, one for each java.lang.ClassLoader that the JVM has met, and one for each
// hidden class that may be unloaded by itself.
//
// All that a loader keeps alive is in its `roots`: its ClassLoader, its classes' mirrors, resolved constants,
// and an object of each loader that it depends on. A loader in turn is kept alive by any instance or mirror
// of one of its classes, by its ClassLoader, and by a frame of one of its methods.
#pragma once

#include "jvm/classfile/arena.h"
#include "jvm/linker/address_map.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/handles.h"

struct Loader {
    bool is_marked;        // the collector's
    bool is_permanent;     // never unloaded, so its roots are always strong
    bool is_dying;         // set only while it is being unloaded
    bool is_trusted;       // the boot or platform loader, whose classes may use the JDK's private annotations
    Loader *next_to_trace; // the collector's
    bool has_compiled_code; // the compiler's
    RootTable roots;
    Arena arena;
    Loader *host;      // the loader whose name space it uses: itself, unless it is a hidden class's
    const Ref *object; // the java.lang.ClassLoader, or null for the boot loader; never NULL

    // Guarded by linker_lock.
    Loader *next;
    Class *classes;        // those it defined, array classes included, linked by `next_in_loader`
    AddressMap name_space; // Class: those it defined or initiated, but no array or hidden class
    AddressMap packages;   // Package
    struct Module *modules;
    struct Module *unnamed_module;
    AddressMap dependencies; // by Loader: those that it keeps alive
    AddressMap constraints;  // by name; see constraints.c
};

// Guards the tables of all loaders, modules and constraints. Nothing that can collect is called under it.
extern SpinLock linker_lock;
extern Loader boot_loader;
// Linked by `next`. To be read in a stopped world or under linker_lock.
extern Loader *loaders;

// Of a java.lang.ClassLoader, or of null. Can collect only when it fails, for lack of memory.
Loader *loader_of(JavaThread *thread, Ref class_loader);
// For one hidden class. It is permanent until the definer, holding the mirror, says otherwise.
Loader *loader_create_hidden(JavaThread *thread, Loader *host);
void loader_allow_unloading(Loader *loader);

// Never collects. NULL if the ClassLoader has no Loader yet.
static inline Loader *loader_of_object(Ref class_loader) {
    return KNOWN_FIELD(Loader *, class_loader, ClassLoader, record);
}

static inline bool class_is_boot(const Class *class) {
    return class->loader->host == &boot_loader;
}

// The java.lang.ClassLoader, or null.
static inline Ref class_loader_object(const Class *class) {
    return *class->loader->object;
}

// Under linker_lock, for a class that is complete.
void loader_add_class(Class *class);
// For a hidden class that could not be defined.
void loader_discard(Loader *loader);

// Keeps `class` alive for as long as `loader` is. False, with OutOfMemoryError pending, if it cannot.
bool loader_depend_on(JavaThread *thread, Loader *loader, const Class *class);
// Zeroed memory in the arena, or a new root. NULL with OutOfMemoryError pending.
void *loader_allocate(JavaThread *thread, Loader *loader, size_t size);
Ref *loader_add_root(JavaThread *thread, Loader *loader, Ref value);

// For a collector that has traced the whole heap, in the stopped world: frees every loader that is neither
// permanent nor marked, and clears the marks. No dead object's class may be read afterwards.
void loaders_unload(void);
// The same in two steps, which may be taken in a running world. The dead are linked by `next`.
Loader *loaders_unlink_dead(void);
void loader_destroy(Loader *loader);

typedef struct {
    uint64_t loaded, unloaded;
} ClassCounts;
extern ClassCounts class_counts;
