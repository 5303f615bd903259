#include "jvm/heap/metaspace.h"

#include "jvm/classfile/arena.h"
#include "jvm/heap/pause.h"
#include "jvm/linker/loader.h"
#include "jvm/measuring/heap_dump.h"
#include "jvm/options/options.h"

enum { LASTING_LOADERS = 2 }; // the platform's and the application's

static size_t survived; // the last collection, of the bytes that can be unloaded
static const Loader *lasting[LASTING_LOADERS];

size_t metaspace_used(void) {
    spin_lock(&boot_loader.arena.lock);
    size_t used = metaspace_size() - boot_loader.arena.size;
    spin_unlock(&boot_loader.arena.lock);
    return used;
}

static void find_lasting_loaders(void) {
    SPIN_GUARD(&linker_lock);
    for (const Loader *loader = loaders; loader; loader = loader->next)
        if (loader->is_permanent && loader->host == loader && loader != &boot_loader)
            lasting[!loader->is_trusted] = loader;
}

static size_t unloadable_bytes(void) {
    size_t kept = 0;
    for (size_t i = 0; i < LASTING_LOADERS; i++)
        kept += lasting[i] ? __atomic_load_n(&lasting[i]->arena.size, __ATOMIC_RELAXED) : 0;
    size_t used = metaspace_used();
    return used - MIN(kept, used);
}

void metaspace_after_collection(void) {
    survived = unloadable_bytes();
}

static bool exceeds(size_t limit, size_t size) {
    return metaspace_used() + size > limit;
}

// Classes that can never be unloaded are no reason to collect.
static bool is_collection_due(size_t size) {
    if (!lasting[0] || !lasting[1])
        find_lasting_loaders();
    size_t threshold = MAX(options.metaspace_size, survived + survived * 2 / 3);
    return unloadable_bytes() + size > threshold || exceeds(options.max_metaspace_size, size);
}

bool metaspace_make_room(JavaThread *thread, size_t size) {
    if (is_collection_due(size))
        pause_collect(CAUSE_METADATA_THRESHOLD, EFFORT_FULL);
    if (exceeds(options.max_metaspace_size, size))
        pause_collect(CAUSE_METADATA_CLEAR_SOFT, EFFORT_UTMOST);
    if (!exceeds(options.max_metaspace_size, size))
        return true;
    heap_dump_on_out_of_memory(OUT_OF_METASPACE);
    throw_out_of_memory(thread, OUT_OF_METASPACE);
    return false;
}
