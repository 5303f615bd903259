// The linker's start-up, which has to tie a knot: every class has a mirror, and a mirror is an instance of a
// class.
#include "jvm/linker/load.h"

#include "jvm/heap/fatal.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/boot_path.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/mirror.h"
#include "jvm/linker/module.h"

static void create_first_mirrors(JavaThread *thread) {
    HANDLE_SCOPE(thread);
    Symbol *name = symbol_from("java/lang/Class");
    if (!name || !class_load_boot_if_present(thread, name))
        fatal_at_start("The run-time image has no java.lang.Class");
    for (Class *class = boot_loader.classes; class; class = class->next_in_loader)
        if (!mirror_create(thread, class, NULL, NULL))
            fatal_at_start("The heap is too small for the first classes");
}

// The JVM makes strings, arrays and mirrors without asking whether their classes are ready.
static void link_early_classes(JavaThread *thread) {
    for (Class *class = boot_loader.classes; class; class = class->next_in_loader)
        if (!class_link(thread, class))
            fatal_at_start("Could not link %s", class->name->text);
}

void linker_start(JavaThread *thread, const char *java_home) {
    module_natives_start();
    well_known_start();
    modules_start();
    boot_path_start(thread, java_home);
    create_first_mirrors(thread);
    well_known_load_early_classes(thread);
    link_early_classes(thread);
    arrays_start(thread);
}
