// Class unloading: frees a loader with all that it owns, and removes it from every table that does not keep
// it alive.
#include "jvm/linker/loader.h"

#include "jvm/linker/class_log.h"
#include "jvm/linker/class_space.h"
#include "jvm/linker/constraints.h"
#include "jvm/linker/module.h"

#include <stdlib.h>

void loader_destroy(Loader *loader) {
    modules_destroy(loader);
    address_map_destroy(&loader->name_space);
    address_map_destroy(&loader->dependencies);
    root_table_destroy(&loader->roots);
    for (Class *class = loader->classes; class; class = class->next_in_loader) {
        if (!class_is_array(class)) {
            class_log_note_unload(class);
            class_counts.unloaded++;
        }
    }
    // The arena's cleanups may still read the classes.
    arena_destroy(&loader->arena);
    while (loader->classes) {
        Class *class = loader->classes;
        loader->classes = class->next_in_loader;
        class_space_free(class);
    }
    free(loader);
}

// A collector that relocates concurrently walks the list without a lock, so it is left to remove the loader.
void loader_discard(Loader *loader) {
    if (barrier_kind & BARRIER_LOAD)
        return loader_allow_unloading(loader);
    spin_lock(&linker_lock);
    Loader **link = &loaders;
    while (*link != loader)
        link = &(*link)->next;
    *link = loader->next;
    spin_unlock(&linker_lock);
    loader_destroy(loader);
}

// Takes the dead loaders off the list, and returns them.
static Loader *gather_dying(void) {
    Loader *dying = NULL;
    for (Loader **link = &loaders; *link;) {
        Loader *loader = *link;
        loader->is_dying = !loader->is_permanent && !loader->is_marked;
        loader->is_marked = false;
        if (loader->is_dying) {
            *link = loader->next;
            loader->next = dying;
            dying = loader;
        } else {
            link = &loader->next;
        }
    }
    return dying;
}

Loader *loaders_unlink_dead(void) {
    SPIN_GUARD(&linker_lock);
    Loader *dying = gather_dying();
    for (Loader *loader = dying; loader; loader = loader->next)
        constraints_forget(loader);
    if (dying)
        modules_forget_dying();
    return dying;
}

void loaders_unload(void) {
    for (Loader *dying = loaders_unlink_dead(), *next; dying; dying = next) {
        next = dying->next;
        loader_destroy(dying);
    }
}
