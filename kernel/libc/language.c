// What compiled C and C++ call without being asked: new and delete, thread-local destructors and non-local
// jumps. For the rest of C++, a library brings the host's libstdc++.
#include <setjmp.h>
#include <stdlib.h>

#include "kernel/elf.h"
#include "kernel/libc/exports.h"
#include "kernel/panic.h"
#include "kernel/thread_storage.h"

static void *libc_new(size_t size) {
    void *block = malloc(MAX(size, 1));
    if (block == NULL)
        libc_abort_with("std::bad_alloc");
    return block;
}

static void libc___cxa_pure_virtual(void) {
    libc_abort_with("pure virtual method called");
}

typedef struct Destructor {
    struct Destructor *next;
    void (*function)(void *);
    void *object;
} Destructor;

static StorageKey destructors_key; // for the thread_local objects that a thread has constructed

static void run_destructors(void *latest) {
    for (Destructor *destructor = latest, *next; destructor != NULL; destructor = next) {
        next = destructor->next;
        destructor->function(destructor->object);
        free(destructor);
    }
}

void libc_start_language(void) {
    ASSERT(thread_storage_create_key(&destructors_key, run_destructors) == STATUS_OK);
}

static int libc___cxa_thread_atexit_impl(void (*function)(void *), void *object, const void *library) {
    Destructor *destructor = libc_new(sizeof *destructor);
    *destructor = (Destructor){thread_storage_get(destructors_key), function, object};
    elf_pin_at(library);
    return thread_storage_set(destructors_key, destructor);
}

// glibc's headers let C++ skip atomic instructions while this is set.
static const char is_single_threaded = false;

// No signal is ever blocked, so no jump has a mask to save.
const Export language_exports[] = {
    EXPORT_AS(_Znwm, new),
    EXPORT_AS(_Znam, new),
    BORROW_AS(_ZnwmRKSt9nothrow_t, malloc),
    BORROW_AS(_ZnamRKSt9nothrow_t, malloc),
    BORROW_AS(_ZdlPv, free),
    BORROW_AS(_ZdlPvm, free),
    BORROW_AS(_ZdaPv, free),
    BORROW_AS(_ZdaPvm, free),
    EXPORT(__cxa_pure_virtual),
    EXPORT(__cxa_thread_atexit_impl),
    BORROW_AS(__libc_single_threaded, &is_single_threaded),
    BORROW(_setjmp),
    BORROW_AS(setjmp, _setjmp),
    BORROW_AS(__sigsetjmp, _setjmp),
    BORROW(_longjmp),
    BORROW_AS(longjmp, _longjmp),
    BORROW_AS(siglongjmp, _longjmp),
    BORROW_AS(__longjmp_chk, _longjmp),
    {0},
};
