#include "kernel/elf.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/elf_image.h"
#include "kernel/files/file.h"
#include "kernel/lock.h"
#include "kernel/panic.h"

#define SYSTEM_DIRECTORIES "/usr/lib/x86_64-linux-gnu:/usr/local/lib:/usr/lib64:/usr/lib"
#define ORIGIN "$ORIGIN"

enum { SCOPE_LIMIT = 64, DEPTH_LIMIT = 16 };

struct ElfLibrary {
    ElfLibrary *next;
    char *path;
    const char *name;                  // by which other libraries ask for it
    void *(*find)(const char *symbol); // NULL unless it is provided
    unsigned references;
    bool is_global, is_pinned, is_initialized;
    ElfLibrary *needed[SCOPE_LIMIT]; // a reference to each that it needs, directly or not
    size_t needed_count;
    ElfImage image;
};

typedef struct {
    char *text;
    size_t size;
    unsigned depth;
} Attempt;

typedef void Hook(void);

static Mutex lock; // taken again by a library that opens another as it is initialized
static unsigned lock_depth;
static ElfLibrary *libraries;
static ElfLibrary process = {.is_global = true};
static const char *search_path = "";

static void enter(void) {
    if (lock.holder != thread_current())
        mutex_lock(&lock);
    lock_depth++;
}

static void leave(void) {
    if (--lock_depth == 0)
        mutex_unlock(&lock);
}

// Symbols

static bool find_in(const ElfLibrary *library, const char *name, ElfDefinition *definition) {
    if (library->find == NULL)
        return elf_image_find(&library->image, name, definition);
    *definition = (ElfDefinition){NULL, (uintptr_t)library->find(name)};
    return definition->value != 0;
}

static bool find_global(const char *name, ElfDefinition *definition) {
    void *(*latest_asked)(const char *) = NULL; // one function may provide several libraries
    for (const ElfLibrary *library = libraries; library != NULL; library = library->next) {
        if (!library->is_global || (library->find != NULL && library->find == latest_asked))
            continue;
        latest_asked = library->find;
        if (find_in(library, name, definition))
            return true;
    }
    return false;
}

static bool find_needed(const ElfLibrary *library, const char *name, ElfDefinition *definition) {
    for (size_t i = 0; i < library->needed_count; i++)
        if (find_in(library->needed[i], name, definition))
            return true;
    return false;
}

static bool resolve_import(void *library, const char *name, ElfDefinition *definition) {
    return find_needed(library, name, definition) || find_global(name, definition);
}

void *elf_symbol(ElfLibrary *library, const char *name) {
    ElfDefinition definition;
    bool is_found;
    if (library == &process) {
        enter();
        is_found = find_global(name, &definition);
        leave();
    } else {
        is_found = find_in(library, name, &definition) || find_needed(library, name, &definition);
    }
    return is_found ? (void *)definition.value : NULL;
}

// Initializing and finalizing

static Hook **hook_array(const ElfImage *image, int64_t address_tag, int64_t size_tag, size_t *count) {
    uint64_t address = elf_image_tag(image, address_tag);
    *count = elf_image_tag(image, size_tag) / sizeof(Hook *);
    return address % sizeof(Hook *) == 0 ? elf_image_range(image, address, *count * sizeof(Hook *)) : NULL;
}

static Hook *single_hook(const ElfImage *image, int64_t tag) {
    uint64_t address = elf_image_tag(image, tag);
    return address == 0 ? NULL : (Hook *)((uintptr_t)image->base + address);
}

static bool is_code(const ElfImage *image, Hook *hook) {
    for (size_t i = 0; i < image->segment_count; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            (uintptr_t)hook - (uintptr_t)image->base - segment->p_vaddr < segment->p_filesz)
            return true;
    }
    return false;
}

static bool hooks_are_code(const ElfImage *image, int64_t single_tag, int64_t array_tag, int64_t size_tag) {
    size_t count;
    Hook **hooks = hook_array(image, array_tag, size_tag, &count);
    Hook *single = single_hook(image, single_tag);
    bool is_valid = hooks != NULL && (single == NULL || is_code(image, single));
    for (size_t i = 0; is_valid && i < count; i++)
        is_valid = is_code(image, hooks[i]);
    return is_valid;
}

static void initialize(ElfLibrary *library) {
    size_t count;
    Hook **hooks = hook_array(&library->image, DT_INIT_ARRAY, DT_INIT_ARRAYSZ, &count);
    Hook *first = single_hook(&library->image, DT_INIT);
    library->is_initialized = true;
    if (first != NULL)
        first();
    for (size_t i = 0; i < count; i++)
        hooks[i]();
}

static void finalize(const ElfLibrary *library) {
    size_t count;
    Hook **hooks = hook_array(&library->image, DT_FINI_ARRAY, DT_FINI_ARRAYSZ, &count);
    Hook *last = single_hook(&library->image, DT_FINI);
    while (count > 0)
        hooks[--count]();
    if (last != NULL)
        last();
}

// Loading

static void release(ElfLibrary *library) {
    if (library->is_global || library->is_pinned || --library->references > 0)
        return;
    if (library->is_initialized)
        finalize(library);
    ElfLibrary **link = &libraries;
    while (*link != library)
        link = &(*link)->next;
    *link = library->next;
    for (size_t i = 0; i < library->needed_count; i++)
        release(library->needed[i]);
    elf_image_destroy(&library->image);
    free(library->path);
    free(library);
}

static const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash == NULL ? path : slash + 1;
}

static ElfLibrary *add_library(const char *path) {
    ElfLibrary *library = calloc(1, sizeof *library);
    if (library == NULL || (library->path = strdup(path)) == NULL) {
        free(library);
        return NULL;
    }
    library->next = libraries;
    library->name = last_name(library->path);
    library->references = 1;
    library->image.name = library->path;
    libraries = library;
    return library;
}

// `wanted` is a real path, or a name without a slash.
static ElfLibrary *retain_loaded(const char *wanted) {
    for (ElfLibrary *library = libraries; library != NULL; library = library->next)
        if (strcmp(library->path, wanted) == 0 ||
            strcmp(library->name, library->find ? last_name(wanted) : wanted) == 0) {
            library->references++;
            return library;
        }
    return NULL;
}

static ElfLibrary *fail(const Attempt *attempt, const char *name, const char *reason) {
    snprintf(attempt->text, attempt->size, "%s: %s", name, reason);
    return NULL;
}

static ElfLibrary *fail_to_open(const Attempt *attempt, const char *name, Status status) {
    snprintf(attempt->text, attempt->size, "%s: cannot open shared object file: %s", name, strerror(status));
    return NULL;
}

static bool search(const char *directories, const char *name, const ElfLibrary *user, char path[PATH_SIZE]) {
    for (size_t length; directories != NULL && *directories != '\0';
         directories += length + (directories[length] == ':')) {
        length = strcspn(directories, ":");
        size_t skipped =
            user != NULL && strncmp(directories, ORIGIN, strlen(ORIGIN)) == 0 ? strlen(ORIGIN) : 0;
        int origin_length = skipped == 0 ? 0 : (int)(last_name(user->path) - user->path);
        char candidate[PATH_SIZE];
        snprintf(candidate, sizeof candidate, "%.*s%.*s/%s", origin_length, skipped == 0 ? "" : user->path,
                 (int)(length - skipped), directories + skipped, name);
        if (length > 0 && file_real_path(candidate, path) == STATUS_OK)
            return true;
    }
    return false;
}

static const char *own_directories(const ElfLibrary *user) {
    uint64_t offset = user == NULL ? 0 : elf_image_tag(&user->image, DT_RUNPATH) ?: elf_image_tag(&user->image, DT_RPATH);
    return offset == 0 ? NULL : elf_image_string(&user->image, offset);
}

static Status locate(const char *name, const ElfLibrary *user, char path[PATH_SIZE]) {
    if (strchr(name, '/') != NULL)
        return file_real_path(name, path);
    bool is_found = search(own_directories(user), name, user, path) ||
                    search(search_path, name, NULL, path) || search(SYSTEM_DIRECTORIES, name, NULL, path);
    return is_found ? STATUS_OK : ENOENT;
}

static bool add_needed(ElfLibrary *library, ElfLibrary *needed) {
    for (size_t i = 0; i < library->needed_count; i++)
        if (library->needed[i] == needed)
            return true;
    if (needed == library || library->needed_count == SCOPE_LIMIT)
        return needed == library;
    library->needed[library->needed_count++] = needed;
    needed->references++;
    return true;
}

// Of these two the JDK's libjimage uses only new and delete, which the C library layer has. To load them
// would add megabytes to every start.
static bool can_do_without(const ElfLibrary *library, const char *name) {
    return strcmp(library->name, "libjimage.so") == 0 &&
           (strcmp(name, "libstdc++.so.6") == 0 || strcmp(name, "libgcc_s.so.1") == 0);
}

static ElfLibrary *open_library(const char *name, const ElfLibrary *user, Attempt attempt);

static bool open_needed(ElfLibrary *library, Attempt attempt) {
    const ElfImage *image = &library->image;
    bool has_room = ++attempt.depth <= DEPTH_LIMIT;
    for (size_t i = 0; has_room && i < image->dynamic_count; i++) {
        if (image->dynamic[i].d_tag != DT_NEEDED)
            continue;
        const char *name = elf_image_string(image, image->dynamic[i].d_un.d_val);
        if (name != NULL && can_do_without(library, name))
            continue;
        ElfLibrary *needed = name == NULL ? fail(&attempt, library->path, "damaged dynamic section")
                                          : open_library(name, library, attempt);
        if (needed == NULL)
            return false;
        has_room = add_needed(library, needed);
        release(needed);
    }
    for (size_t i = 0; has_room && i < library->needed_count; i++)
        for (size_t j = 0; has_room && j < library->needed[i]->needed_count; j++)
            has_room = add_needed(library, library->needed[i]->needed[j]);
    if (!has_room)
        fail(&attempt, library->path, "needs too many libraries");
    return has_room;
}

static bool load(ElfLibrary *library, Attempt attempt) {
    ElfImage *image = &library->image;
    char *file;
    size_t file_size;
    Status status = file_read_whole(library->path, &file, &file_size);
    if (status != STATUS_OK)
        return fail_to_open(&attempt, library->path, status) != NULL;
    const char *failure = elf_image_load(image, file, file_size);
    free(file);
    if (failure == NULL) {
        uint64_t name = elf_image_tag(image, DT_SONAME);
        library->name = (name == 0 ? NULL : elf_image_string(image, name)) ?: library->name;
        if (!open_needed(library, attempt))
            return false;
        failure = elf_image_relocate(image, resolve_import, library);
    }
    if (failure == NULL && !(hooks_are_code(image, DT_INIT, DT_INIT_ARRAY, DT_INIT_ARRAYSZ) &&
                             hooks_are_code(image, DT_FINI, DT_FINI_ARRAY, DT_FINI_ARRAYSZ)))
        failure = "damaged initializers";
    if (failure != NULL)
        fail(&attempt, library->path, failure);
    return failure == NULL;
}

// Not inlined, so that the path is off the stack before the recursion.
static __attribute__((noinline)) ElfLibrary *find_or_add(const char *name, const ElfLibrary *user,
                                                         const Attempt *attempt, bool *is_new) {
    char path[PATH_SIZE];
    Status status = locate(name, user, path);
    if (status != STATUS_OK)
        return fail_to_open(attempt, name, status);
    ElfLibrary *library = retain_loaded(path);
    *is_new = library == NULL;
    return library ?: add_library(path) ?: fail_to_open(attempt, name, ENOMEM);
}

static ElfLibrary *open_library(const char *name, const ElfLibrary *user, Attempt attempt) {
    bool is_new = false;
    ElfLibrary *library = retain_loaded(name) ?: find_or_add(name, user, &attempt, &is_new);
    if (library == NULL || !is_new)
        return library;
    if (!load(library, attempt)) {
        release(library);
        return NULL;
    }
    initialize(library);
    return library;
}

ElfLibrary *elf_open(const char *path, char *error, size_t error_size) {
    enter();
    ElfLibrary *library = open_library(path, NULL, (Attempt){error, error_size, 0});
    leave();
    return library;
}

void elf_close(ElfLibrary *library) {
    enter();
    release(library);
    leave();
}

void elf_provide(const char *name, void *(*find)(const char *symbol)) {
    enter();
    ElfLibrary *library = add_library(name);
    ASSERT(library != NULL);
    library->find = find;
    library->is_global = true;
    leave();
}

void elf_set_search_path(const char *directories) {
    search_path = directories;
}

ElfLibrary *elf_process(void) {
    return &process;
}

void elf_make_global(ElfLibrary *library) {
    enter();
    library->is_global = true;
    leave();
}

static ElfLibrary *library_at(const void *address) {
    ElfLibrary *library = libraries;
    while (library != NULL && (uintptr_t)address - (uintptr_t)library->image.base >= library->image.size)
        library = library->next;
    return library;
}

const ElfImage *elf_image_at(const void *address) {
    enter();
    const ElfLibrary *library = library_at(address);
    leave();
    return library == NULL ? NULL : &library->image;
}

void elf_pin_at(const void *address) {
    enter();
    ElfLibrary *library = library_at(address);
    if (library != NULL)
        library->is_pinned = true;
    leave();
}
