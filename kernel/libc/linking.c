// dlopen and its kin.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/elf.h"
#include "kernel/elf_image.h"
#include "kernel/libc/exports.h"
#include "kernel/panic.h"

typedef struct {
    bool is_unreported;
    char text[512];
} Failure;

static StorageKey failure_key;

void libc_start_linking(void) {
    ASSERT(thread_storage_create_key(&failure_key, free) == STATUS_OK);
}

static void remember(const Failure *failure) {
    Failure *kept = thread_storage_get(failure_key) ?: malloc(sizeof *kept);
    if (kept != NULL && thread_storage_set(failure_key, kept) == STATUS_OK)
        *kept = *failure;
    else
        free(kept);
}

static char *libc_dlerror(void) {
    Failure *failure = thread_storage_get(failure_key);
    if (failure == NULL || !failure->is_unreported)
        return NULL;
    failure->is_unreported = false;
    return failure->text;
}

static ElfLibrary *libc_dlopen(const char *path, int flags) {
    Failure failure = {.is_unreported = true};
    ElfLibrary *library = path == NULL ? elf_process() : elf_open(path, failure.text, sizeof failure.text);
    if (library == NULL)
        remember(&failure);
    else if (flags & RTLD_GLOBAL)
        elf_make_global(library);
    return library;
}

static int libc_dlclose(ElfLibrary *library) {
    elf_close(library);
    return 0;
}

static void *libc_dlsym(void *library, const char *name) {
    void *address =
        elf_symbol(library == RTLD_DEFAULT || library == RTLD_NEXT ? elf_process() : library, name);
    if (address == NULL) {
        Failure failure = {.is_unreported = true};
        snprintf(failure.text, sizeof failure.text, "undefined symbol: %s", name);
        remember(&failure);
    }
    return address;
}

static int libc_dladdr(const void *address, Dl_info *information) {
    const ElfImage *image = elf_image_at(address);
    if (image != NULL)
        *information = (Dl_info){.dli_fname = image->name, .dli_fbase = image->base};
    return image != NULL;
}

// glibc's struct dl_find_object, by which libgcc finds the unwinding tables for a C++ exception.
typedef struct {
    uint64_t flags;
    const void *start, *end, *library, *unwinding_tables;
} FoundObject;

static int libc__dl_find_object(const void *address, FoundObject *found) {
    const ElfImage *image = elf_image_at(address);
    if (image == NULL)
        return -1;
    *found = (FoundObject){.start = image->base, .end = image->base + image->size};
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == PT_GNU_EH_FRAME)
            found->unwinding_tables =
                elf_image_range(image, image->segments[i].p_vaddr, image->segments[i].p_memsz);
    return 0;
}

const Export linking_exports[] = {
    EXPORT(dlerror),
    EXPORT(dlopen),
    EXPORT(dlclose),
    EXPORT(dlsym),
    EXPORT(dladdr),
    EXPORT(_dl_find_object),
    BORROW_AS(__tls_get_addr, elf_image_thread_variable),
    {0},
};
