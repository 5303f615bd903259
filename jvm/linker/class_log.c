#include "jvm/linker/class_log.h"

#include "jvm/classfile/names.h"
#include "jvm/linker/module.h"
#include "jvm/runtime/log.h"
#include "kernel/clock.h"

#include <stdlib.h>

typedef struct Unload {
    struct Unload *next;
    uint64_t time;
    uintptr_t address;
    char name[];
} Unload;

static Unload *unloads;

void class_log_load(const Class *class, const char *source) {
    if (!log_begin())
        return;
    const Module *module = class_module(class);
    log_line(clock_monotonic(), "class+load", LOG_INFO, "%s source: %s%s", names_class(class).text,
             source ? "" : "jrt:/", source ?: module->name->text);
    log_end();
}

void class_log_note_unload(const Class *class) {
    if (!options_log_selection(&options, "class+unload", LOG_INFO))
        return;
    Unload *unload = malloc(sizeof(Unload) + class->name->length + 1);
    if (!unload)
        return; // the log goes without the line, as it does when it cannot be written
    *unload = (Unload){unloads, clock_monotonic(), (uintptr_t) class};
    names_write_class(unload->name, class);
    unloads = unload;
}

void class_log_write_unloads(void) {
    Unload *unload = __atomic_exchange_n(&unloads, NULL, __ATOMIC_RELAXED);
    if (!unload || !log_begin())
        return;
    for (Unload *next; unload; unload = next) {
        next = unload->next;
        log_line(unload->time, "class+unload", LOG_INFO, "unloading class %s 0x%016lx", unload->name,
                 unload->address);
        free(unload);
    }
    log_end();
}
