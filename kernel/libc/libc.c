#include "kernel/libc/libc.h"

#include <string.h>

#include "kernel/elf.h"
#include "kernel/libc/exports.h"
#include "kernel/panic.h"

enum { SLOT_COUNT = 2048 };

static const Export *slots[SLOT_COUNT]; // open addressing; filled once, at start

static const Export **slot_for(const char *name) {
    size_t hash = 0;
    for (const char *next = name; *next != '\0'; next++)
        hash = (hash * 131) + (uint8_t)*next;
    while (slots[hash % SLOT_COUNT] != NULL && strcmp(slots[hash % SLOT_COUNT]->name, name) != 0)
        hash++;
    return &slots[hash % SLOT_COUNT];
}

static void add_exports(const Export *export) {
    for (; export->name != NULL; export ++) {
        const Export **slot = slot_for(export->name);
        ASSERT(*slot == NULL);
        *slot = export;
    }
}

void *libc_symbol(const char *name) {
    const Export *export = *slot_for(name);
    return export == NULL ? NULL : export->address;
}

void libc_start(const Launch *launch) {
    static const char *const provided[] = {"libc.so.6",       "libm.so.6",  "libdl.so.2",
                                           "libpthread.so.0", "librt.so.1", "ld-linux-x86-64.so.2",
                                           "libz.so.1"};
#define ADD_TABLE(topic) add_exports(topic##_exports);
    EXPORT_TABLES(ADD_TABLE)
    libc_start_environment(launch->environment);
    libc_start_streams();
    libc_start_linking();
    libc_start_locale();
    libc_start_language();
    elf_set_search_path(libc_environment_variable("LD_LIBRARY_PATH"));
    for (size_t i = 0; i < COUNT_OF(provided); i++)
        elf_provide(provided[i], libc_symbol);
}

void libc_flush(void) {
    libc_run_exit_handlers();
    libc_flush_streams();
}
