#include "jvm/heap/metaspace.h"

#include "jvm/classfile/arena.h"
#include "jvm/heap/pause.h"
#include "jvm/linker/loader.h"
#include "jvm/measuring/heap_dump.h"
#include "jvm/options/options.h"

static size_t survived; // the last collection

size_t metaspace_used(void) {
    spin_lock(&boot_loader.arena.lock);
    size_t used = metaspace_size() - boot_loader.arena.size;
    spin_unlock(&boot_loader.arena.lock);
    return used;
}

void metaspace_after_collection(void) {
    survived = metaspace_used();
}

static bool exceeds(size_t limit, size_t size) {
    return metaspace_used() + size > limit;
}

bool metaspace_make_room(JavaThread *thread, size_t size) {
    size_t threshold =
        MIN(MAX(options.metaspace_size, survived + survived * 2 / 3), options.max_metaspace_size);
    if (exceeds(threshold, size))
        pause_collect(CAUSE_METADATA_THRESHOLD, EFFORT_FULL);
    if (exceeds(options.max_metaspace_size, size))
        pause_collect(CAUSE_METADATA_CLEAR_SOFT, EFFORT_UTMOST);
    if (!exceeds(options.max_metaspace_size, size))
        return true;
    heap_dump_on_out_of_memory(OUT_OF_METASPACE);
    throw_out_of_memory(thread, OUT_OF_METASPACE);
    return false;
}
